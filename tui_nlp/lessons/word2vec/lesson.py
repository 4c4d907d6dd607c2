"""The word2vec lesson: its input, and which kind of run that asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tui_nlp.engines.meaning.negative_sampling import update_pair
from tui_nlp.engines.meaning.skipgram import Settings
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.models import magnifier_class
from tui_nlp.lessons.word2vec.trainer import CHANGES, Recipe, Trainer, read_change, trainer_for
from tui_nlp.lessons.word2vec.training_run import TrainingRun, remarks_on
from tui_nlp.lessons.word2vec.vectors_run import Loaded, LoadedRun, VectorsRun
from tui_nlp.lessons.word2vec.vocabulary import Query, Vocabulary, make_query
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Matrix, Number, Numbers, Origin, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

MOST_GIVEN, LARGEST_GIVEN = 50, 1e6  # vectors and dimensions typed in; the size of each number
# What an example sets to suit its own corpus or vectors, and another would be wrong to inherit.
GIVEN = ("centre", "context_vectors", "positive", "words", "negatives", "learning_rate", "nudge")
TRAINED = ("repeat", "dimensions", "window", "epochs", "min_count", "subsample")
SHOWN = ("text", "analogy", "map", "axes", "magnify")


class Negatives(Numbers):
    """How many to draw or, with given vectors, the rows that were drawn."""

    metavar = "N"

    def write(self, value: Sequence[int], folder: Path) -> object:
        return value[0] if len(value) == 1 else value


class Models(Choice):
    def read(self, raw: object, origin: Origin) -> str:
        return super().read("skip-gram" if str(raw).strip().lower() in ("skipgram", "sgns") else raw, origin)


@dataclass(frozen=True)
class Input:
    train: Data | None = setting(File(), None, own_input=True, replaces=("load", *GIVEN), retunes=(*TRAINED, *SHOWN))
    load: Data | None = setting(File(), None, own_input=True, replaces=("train", *GIVEN, *TRAINED, *SHOWN, "bootstrap"))
    text: str = setting(Line(), "", hotkey="t", display_only=True, replaces=("sentence",))
    analogy: str = setting(Line(), "", hotkey="a", display_only=True, replaces=("sentence",))
    map: str = setting(Line(), "", hotkey="m", display_only=True)
    axes: str = setting(Choice("pca", "analogy"), "pca", hotkey="v", display_only=True)
    view: str = setting(
        Choice("map", "tsne", "tree", "bias", "pmi", "costs", "window"), "map", hotkey="d", display_only=True
    )
    model: str = setting(
        Models("skip-gram", "cbow", "fasttext", "glove"), "skip-gram", hotkey="n", replaces=("objective", "vectors")
    )
    objective: str = setting(Choice("negative", "softmax", "hierarchical"), "negative")
    vectors: str = setting(Choice("centre", "sum", "joined"), "centre", display_only=True)
    dimensions: int | None = setting(Integer(2, 1000), None)
    window: int | None = setting(Integer(1, 25), None)
    negatives: tuple[int, ...] | None = setting(Negatives(Integer(0, MOST_GIVEN)), None)
    epochs: int | None = setting(Integer(1, 10_000), None)
    learning_rate: float = setting(CHANGES["learning_rate"], 0.05)
    min_count: int | None = setting(Integer(0, 10**9), None)
    subsample: float | None = setting(Number(0, 1), None)
    tokens: str = setting(Choice("words", "spaces", "characters"), "words")
    repeat: int = setting(Integer(1, 1000), 1)
    seed: int = setting(Integer(0, 2**32), 1)
    test: Data | None = setting(File(), None, display_only=True, replaces=("sentence",))
    sentence: int | None = setting(Integer(1), None, display_only=True)
    magnify: int | None = setting(Integer(1), None, display_only=True)
    bootstrap: int | None = setting(Integer(2, 12), None)
    centre: tuple[float, ...] = setting(Numbers(), (), own_input=True, replaces=("train", "load", "bootstrap"))
    context_vectors: tuple[tuple[float, ...], ...] = setting(Matrix(), (), own_input=True)
    positive: int = setting(Integer(0, MOST_GIVEN), 0)
    words: tuple[str, ...] = setting(Words(), ())
    nudge: float | None = setting(Number(1e-12, 10), None, display_only=True)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    by_hand = bool(given.centre or given.context_vectors)
    if by_hand + bool(given.train) + bool(given.load) > 1:
        raise InputError(say("error.one_source"))
    model = given.model if given.objective == "negative" else given.objective
    if given.vectors != "centre" and (by_hand or given.load or model not in ("skip-gram", "cbow", "softmax")):
        raise InputError(say("kept.error"))
    if given.bootstrap and (by_hand or given.load or given.test or given.magnify):
        raise InputError(say("bootstrap.error"))
    if by_hand:
        return _one_update(given, forks)
    if given.nudge:
        raise InputError(say("check.error"))
    if given.load:
        if forks or given.magnify:
            raise InputError(say("error.not_trained"))
        loaded = _load(given.load, given.seed)
        return _viewed(LoadedRun(loaded, given.load.name, _query(given, loaded.vocabulary), given.test), given.view)
    data = given.train or Data.starter("english")
    if given.objective != "negative" and given.model != "skip-gram":
        raise InputError(say("error.objective", objective=given.objective, model=given.model))
    recipe = Recipe(data, given.tokens, given.repeat, _settings(given), model)
    if given.bootstrap:
        return _bootstrapped(given, trainer_for(recipe, ()), forks)
    trainer = trainer_for(recipe, forks)
    query = _query(given, trainer.vocabulary)
    if given.magnify:
        return magnifier_class(model)(trainer, given.magnify, query.watched[0] if query.watched else None)
    if model == "fasttext":
        from tui_nlp.lessons.word2vec.unseen import SubwordRun

        return _viewed(SubwordRun(trainer, data, query, given.test, given.vectors), given.view)
    return _viewed(TrainingRun(trainer, data, query, given.test, given.vectors), given.view)


def _bootstrapped(given: Input, trainer: Trainer, forks: Sequence[Fork]) -> Run:
    from tui_nlp.lessons.word2vec.bootstrap_run import BootstrapRun

    assert given.bootstrap
    query = _query(given, trainer.vocabulary)
    if not query.watched:
        raise InputError(say("missing.word", word=query.unknown[0][:40]))
    run = BootstrapRun(trainer, given.bootstrap, given.vectors, query.watched[0], forks)
    run.remarks = remarks_on(trainer, given.train or Data.starter("english"))
    run.idle_settings = ("analogy", "map", "axes", "view")
    return run


def _viewed(run: VectorsRun, view: str) -> Run:
    if view != "map":
        from tui_nlp.lessons.word2vec.lenses import lens_for

        run.lens = lens_for(run, view)
    return run


def _settings(given: Input) -> tuple[object, ...]:
    values = {name: getattr(given, name) for name in Settings._fields}
    if given.negatives is not None:
        if len(given.negatives) != 1 or not given.negatives[0]:
            raise InputError(say("error.negatives", limit=MOST_GIVEN))
        values["negatives"] = given.negatives[0]
    if given.min_count == 0:
        values["min_count"] = 1
    return tuple(values.values())


@lru_cache(maxsize=1)
def _load(data: Data, seed: int) -> Loaded:
    from tui_nlp.formats.word_vectors.vectors import read_vectors

    vectors = read_vectors(data)
    if min(vectors.table.shape) < 2:
        raise InputError(say("error.too_few_vectors", file=data.name))
    return Loaded(vectors, seed)


def _query(given: Input, vocabulary: Vocabulary) -> Query:
    shown = {"text": given.text, "analogy": given.analogy}
    if given.sentence:
        from tui_nlp.lessons.word2vec.evaluation import options_for, questions_in

        questions = questions_in(given.test) if given.test else []
        if given.sentence > len(questions):
            key = "error.sentence" if given.test else "error.sentence_needs_test"
            raise InputError(say(key, number=given.sentence, count=len(questions)))
        shown |= options_for(questions[given.sentence - 1])
    return make_query(vocabulary, shown["text"], shown["analogy"], given.map, given.axes)


def _one_update(given: Input, forks: Sequence[Fork]) -> Run:
    from tui_nlp.lessons.word2vec.given_run import GivenRun

    centre, contexts, rate = given.centre, given.context_vectors, given.learning_rate
    if (given.model, given.objective) != ("skip-gram", "negative"):
        raise InputError(say("error.by_hand_model"))
    if given.test or given.magnify:
        raise InputError(say("error.by_hand"))
    if not centre or not contexts:
        raise InputError(say("error.both_vectors"))
    if max(len(centre), len(contexts), len(given.negatives or ())) > MOST_GIVEN:
        raise InputError(say("error.given_size", limit=MOST_GIVEN, largest=LARGEST_GIVEN))
    for row, vector in enumerate(contexts):
        if len(vector) != len(centre):
            raise InputError(say("error.ragged", row=row, found=len(vector), wanted=len(centre)))
    if max(abs(number) for vector in (centre, *contexts) for number in vector) > LARGEST_GIVEN:
        raise InputError(say("error.given_size", limit=MOST_GIVEN, largest=LARGEST_GIVEN))
    draws = [given.positive, *(given.negatives or (row for row in range(len(contexts)) if row != given.positive))]
    if max(draws) >= len(contexts):
        raise InputError(say("error.row", row=max(draws), last=len(contexts) - 1))
    words = given.words or ("c", *(f"w{row}" for row in range(len(contexts))))
    if len(words) != 1 + len(contexts):
        raise InputError(say("error.names", found=len(words), wanted=1 + len(contexts)))
    for fork in forks:
        if fork.change != "learning_rate" or fork.target:
            raise InputError(say("error.fork", change=fork.change, changes=("learning_rate",)))
        rate = read_change(fork)
    update = update_pair(centre, contexts, draws, rate)
    if given.nudge:
        from tui_nlp.lessons.word2vec.checked_run import CheckedRun

        return CheckedRun(update, words, given.nudge)
    return GivenRun(update, words)


LESSON = Lesson(card(say.package), say, Input, build, saves="vectors.txt")

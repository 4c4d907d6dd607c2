"""The lesson's input, and the run that is built from it."""

from __future__ import annotations

import dataclasses
import importlib
import math
from collections.abc import Sequence

from tui_nlp.engines.words.ngram import METHODS, Smoothing
from tui_nlp.engines.words.ngram_counts import SPELLINGS, UNKNOWN
from tui_nlp.engines.words.ngram_model import likeliest
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons import card
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.changes import SETTINGS, SHARE, Changes, K
from tui_nlp.lessons.ngram.facts import Facts
from tui_nlp.lessons.ngram.models import Learned, Recipe, learn, load
from tui_nlp.lessons.ngram.run import Setup, WithoutCounts
from tui_nlp.lessons.ngram.scored import Scored
from tui_nlp.lessons.text.sentences import Sentences, read_file, read_typed
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Numbers, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

PARTS = {  # and the module of each
    "count": "counting", "score": "scoring", "smooth": "smoothing", "estimate": "estimating", "sample": "sampling",
    "sweep": "sweeping", "shrink": "shrinking", "entropy": "entropy",
}  # fmt: skip
BY_HAND = 5_000  # tokens; a larger corpus is meant for new text, so it always has <UNK>
USUAL_LENGTH = 25  # of the training sentence that stands in for a text


@dataclasses.dataclass(frozen=True)
class Input:
    text: str | None = setting(Line(), None, own_input=True, replaces=("sentence", "context", "words"), hotkey="t")
    corpus: Data | None = setting(File(), None, own_input=True, replaces=("train", "load", "context", "words"))
    part: str = setting(Choice(*PARTS), "score", hotkey="m")
    order: int = setting(SETTINGS["order"], 3, replaces=("weights",), hotkey="n")
    smoothing: str | None = setting(Choice(*METHODS), None, hotkey="v")
    k: float | None = setting(K, None, replaces=("smoothing", "discount", "weights", "factor"), hotkey="k")
    discount: float | None = setting(SHARE, None, replaces=("smoothing", "k", "weights", "factor"), hotkey="d")
    weights: tuple[float, ...] = setting(Numbers(SHARE), (), replaces=("smoothing", "k", "discount", "factor"))
    factor: float | None = setting(SHARE, None, replaces=("smoothing", "k", "discount", "weights"))
    end_marker: bool = setting(Flag(), True)
    unknown: str = setting(Choice("auto", "unk", "zero"), "auto")
    min_count: int = setting(Integer(1, 10**9), 1)
    tokens: str = setting(Choice("auto", "spaces", "words", "characters"), "auto")
    context: str | None = setting(Line(), None, hotkey="a")
    words: tuple[str, ...] = setting(Words(), ())
    length: int = setting(Integer(1, 500), 24)
    seed: int = setting(Integer(0, 2**32), 1, hotkey="r")
    train: Data | None = setting(File(), None, own_input=True, replaces=("corpus", "load", "context", "words"))
    load: Data | None = setting(File(), None, own_input=True, replaces=("corpus", "train", "context", "words"))
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "sentence"))
    sentence: int | None = setting(Integer(1), None, replaces=("text",))


def build(given: Input, forks: Sequence[Fork]) -> Run:
    sources = tuple(name for name in ("corpus", "train", "load") if getattr(given, name) is not None)
    if len(sources) > 1:
        raise InputError(say("error.sources", names=sources))
    if given.sentence and (given.test is None or given.text is not None):
        raise InputError(say("error.sentence"))
    changes = Changes(forks)
    learned, cut, remarks = _loaded(given, given.load) if given.load else _trained(given, changes)
    facts = Facts(learned)
    test = Scored("test", facts, read_file(given.test, cut)) if given.test else None
    sentences = _text(given, learned, cut, test)
    events = len(sentences.tokens) + len(sentences.lengths) * facts.vocabulary.end_marker
    text = Scored("text", facts, sentences, changes.at("word", range(1, events + 1)))
    setup = Setup(given, changes, facts, text, test)
    if learned.counted or given.part in ("score", "sample"):
        run = importlib.import_module(f"tui_nlp.lessons.ngram.parts.{PARTS[given.part]}").start(setup)
    else:
        run = WithoutCounts(setup)
    model = say("heading.model", order=facts.order, method=say(f"method.{learned.how.method}"))
    part = say(f"part.{given.part}")
    run.heading = part if given.part in ("count", "sweep") else say("heading.both", part=part, model=model)
    run.remarks = [*run.remarks, *_remarks(given, learned, test or text), *remarks]
    run.idle_settings = _idle(given.part, learned)
    return run


def _idle(part: str, learned: Learned) -> set[str]:
    method, smooths = learned.how.method, bool(learned.counted) and part not in ("count", "sweep")
    matters = {
        "text": part in ("score", "smooth"),
        "order": learned.counted and part != "sweep",
        "smoothing": smooths,
        "k": smooths and method == "add-k" and part != "estimate",
        "discount": part == "sweep" or (smooths and method == "kneser-ney" and part != "estimate"),
        "context": part in ("smooth", "entropy"),
        "seed": part in ("sample", "entropy"),
    }
    return {name for name, holds in matters.items() if not holds}


def _loaded(given: Input, data: Data) -> tuple[Learned, str, list[Text]]:
    learned = load(data)
    words = learned.model.vocabulary.words[3:2000]
    by_character = 2 * sum(len(word) == 1 and word >= "\u3400" for word in words) > len(words)
    return learned, "spaces" if given.tokens == "auto" and not by_character else given.tokens, []


def _trained(given: Input, changes: Changes) -> tuple[Learned, str, list[Text]]:
    data, cut = given.corpus or given.train, given.tokens
    if data is None:
        is_chinese = any("\u3400" <= character <= "\u9fff" for character in given.text or "")
        data = Data.starter("chinese" if is_chinese else "english")
        cut = "characters" if is_chinese and cut == "auto" else cut
    corpus, order = read_file(data, cut), changes.settings.get("order", given.order)
    how = _smoothing(given, changes, order)
    recipe = Recipe(data, cut, order, given.min_count, given.end_marker, _has_unknown(given, corpus))
    learned = learn(recipe, how)
    weights = learned.how.weights
    for length, weight in changes.at("weight", range(order + 1)).items() if weights else ():
        if weight != weights[length]:  # the others keep their proportions
            others = [0.0 if place == length else old for place, old in enumerate(weights)]
            others = others if sum(others) else [float(place != length) for place in range(order + 1)]
            scale = (1 - weight) / sum(others)
            weights = tuple(weight if place == length else old * scale for place, old in enumerate(others))
    if weights != learned.how.weights:
        learned = learn(recipe, how._replace(weights=weights))
    own = [remark for remark in corpus.remarks if remark not in data.remarks]
    return learned, corpus.cut, [*own, *[say("remark.starter")] * data.is_starter]


def _method(given: Input) -> str:
    """The smoothing that was named, or else the one whose parameter was given."""
    implied = {
        "add-k": given.k, "kneser-ney": given.discount, "stupid-backoff": given.factor,
        "interpolated": given.weights or None,
    }  # fmt: skip
    return given.smoothing or next((name for name in implied if implied[name] is not None), "modified-kneser-ney")


def _smoothing(given: Input, changes: Changes, order: int) -> Smoothing:
    values = {name: changes.settings.get(name, getattr(given, name)) for name in ("k", "discount", "factor")}
    method = changes.settings.get("smoothing", _method(given))
    how = Smoothing(method, **{name: value for name, value in values.items() if value is not None})
    if method != "interpolated" or not given.weights or order != given.order:
        return how
    if len(given.weights) not in (order, order + 1):
        raise InputError(say("error.weights", order=order, found=len(given.weights)))
    if not math.isclose(total := math.fsum(given.weights), 1, abs_tol=0.011):
        raise InputError(say("error.weights_sum", total=total))
    return how._replace(weights=tuple(weight / total for weight in (*given.weights, 0.0)[order::-1]))


def _has_unknown(given: Input, corpus: Sentences) -> bool:
    """Whether <UNK> is one of the outcomes."""
    known = corpus.present(given.min_count)
    if len(known) < (corpus.counts > 0).sum() or "<unk>" in known or "<UNK>" in known:
        return True
    if given.unknown != "auto":
        return given.unknown == "unk"
    if len(corpus.tokens) > BY_HAND or _method(given) == "modified-kneser-ney":
        return True
    texts = [read_typed(given.text, corpus.cut, known)] if given.text is not None else []
    texts += [read_file(given.test, corpus.cut)] if given.test else []
    return any(not set(known).issuperset(text.present()) for text in texts)


def _text(given: Input, learned: Learned, cut: str, test: Scored | None) -> Sentences:
    if given.text is not None:
        return read_typed(given.text, cut, learned.model.vocabulary.words)
    if test:
        lengths, index = test.sentences.lengths, (given.sentence or 1) - 1
        if index >= len(lengths):
            raise InputError(say("error.no_sentence", number=index + 1, last=len(lengths)))
        return test.sentences.one(int(lengths[:index].sum()), int(lengths[index]))
    if learned.counted:
        corpus = learned.counted.sentences
        return corpus.one(0, min(int(corpus.lengths[0]), USUAL_LENGTH))
    words = [learned.model.vocabulary.words[word] for word in likeliest(learned.model.next_word(), 4).tolist()]
    return read_typed(next((word for word in words if word not in SPELLINGS), "<UNK>"), "spaces", words)


def _remarks(given: Input, learned: Learned, text: Scored) -> list[Text]:
    is_scored, has_unknown = given.part == "score", (text.stream == UNKNOWN).any()
    uses_model = given.part not in ("count", "sweep")
    applies = {
        "not_distribution": uses_model and not learned.is_distribution,
        "unknown": is_scored and has_unknown and learned.model.vocabulary.unknown,
        "closed": is_scored and has_unknown and not learned.model.vocabulary.unknown,
        "no_end": not learned.model.vocabulary.end_marker,
        "seen_text": is_scored and given.text is None and given.test is None and learned.counted,
        "guessed": uses_model and any(level.guessed for level in learned.estimates[-1:]),
    }
    return [say(f"remark.{key}", size=learned.model.vocabulary.size) for key, holds in applies.items() if holds]


LESSON = Lesson(card(say.package), say, Input, build, saves="model.arpa")

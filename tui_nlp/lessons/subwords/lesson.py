"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tui_nlp.engines.words import bpe, unigram, wordpiece
from tui_nlp.engines.words.unigram import Unigram
from tui_nlp.engines.words.wordpiece import WordPiece
from tui_nlp.engines.words.wordpiece_training import SCORES
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons import card
from tui_nlp.lessons.bpe.corpus import Source
from tui_nlp.lessons.bpe.models import Training
from tui_nlp.lessons.subwords import models, say
from tui_nlp.lessons.subwords.models import Changes, Model
from tui_nlp.lessons.subwords.run import Outcome, SubwordsRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Counts, File, Flag, Integer, Line, Numbers, Words
from tui_nlp.steps.lesson import Lesson, setting

MOST_TOKENS = 50_000
ALWAYS_COMPARED = 1_000  # symbols in the distinct words; past this, the other two are trained only when asked for
SOURCES = ("word_counts", "train", "load", "vocabulary")


def _others(source: str, *more: str) -> tuple[str, ...]:
    return (*(name for name in SOURCES if name != source), *more)


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", display_only=True)
    word_counts: tuple[tuple[str, int], ...] | None = setting(
        Counts(), None, own_input=True, replaces=_others("word_counts", "probabilities")
    )
    train: Data | None = setting(
        File(), None, own_input=True, replaces=_others("train", "probabilities", "size", "score")
    )
    load: Data | None = setting(File(), None, own_input=True, replaces=_others("load", "probabilities", "method"))
    vocabulary: tuple[str, ...] = setting(Words(), (), own_input=True, replaces=_others("vocabulary"))
    probabilities: tuple[float, ...] = setting(Numbers(models.PROBABILITY), ())
    method: str | None = setting(Choice("wordpiece", "unigram"), None, hotkey="m")
    size: int | None = setting(Integer(1, MOST_TOKENS), None, hotkey="n")
    score: str = setting(Choice(*SCORES), "likelihood", hotkey="v")
    compare: bool = setting(Flag(), False, display_only=True)


def build(given: Input, forks: Sequence[Fork]) -> SubwordsRun:
    if len(sources := [name for name in SOURCES if getattr(given, name) not in (None, ())]) > 1:
        raise InputError(say("error.two_sources", first=sources[0], second=sources[1]))
    if given.probabilities and not given.vocabulary:
        raise InputError(say("error.probabilities", found=len(given.probabilities), wanted=0))
    changes, edits = models.read_forks(forks)
    method, source = given.method or ("unigram" if given.probabilities else "wordpiece"), _corpus(given)
    if source is not None:
        model = models.trained(source, method, given.size, given.score, changes)
    elif changes != Changes():
        raise InputError(say("error.fork_method"))
    else:
        model = (
            models.loaded(given.load) if given.load else models.typed_in(given.vocabulary, given.probabilities, method)
        )
    model = models.with_edits(model, edits)
    text = given.text if model.reading == "spaces" else wordpiece.as_bert_reads(given.text, model.reading == "uncased")
    compared = source is not None and (given.compare or len(_training(model).history.symbols) <= ALWAYS_COMPARED)
    if model.method == "unigram" or compared:
        models.check_runs(text.split(), "text")
    outcomes = _compared(source, model, text, given.score, changes) if source is not None and compared else {}
    run = SubwordsRun(model, text, outcomes)
    run.remarks = _remarks(given, model)
    trains = model.training is not None
    matters = {"method": trains or bool(given.probabilities), "size": trains, "score": bool(model.score)}
    run.idle_settings = {name for name, holds in matters.items() if not holds}
    return run


def _training(model: Model) -> Training:
    assert model.training
    return model.training


def _corpus(given: Input) -> Source | None:
    if given.load or given.vocabulary:
        return None
    if given.word_counts is not None:
        return given.word_counts
    return given.train or Data.starter("chinese" if wordpiece.IDEOGRAPH.search(given.text) else "english")


def _remarks(given: Input, model: Model) -> list[Text]:
    remarks = list(model.training.corpus.remarks if model.training else ())
    if model.training and model.training.corpus.starter:
        chinese = model.training.corpus.name.endswith("chinese")
        remarks.append(say("remark.starter", corpus="gsdsimp-dev" if chinese else "shakespeare"))
    if model.training and model.size > model.training.asked:
        remarks.append(say("remark.size", size=model.size))
    if model.reading != "spaces":
        remarks.append(say(f"remark.{model.reading}"))
    if given.load and given.method not in (None, model.method):
        remarks.append(say("remark.loaded"))
    if given.probabilities and model.method == "unigram" and sum(given.probabilities) < 0.98:
        remarks.append(say("remark.excerpt", total=sum(given.probabilities)))
    return remarks


def _compared(source: Source, model: Model, text: str, score: str, changes: Changes) -> dict[str, Outcome]:
    """All three, from the same words and to the same size."""
    training, changes = _training(model), Changes(recounted=changes.recounted)
    history, tokenizer = training.history, models.trained_bpe(source, training.asked, changes)
    corpus = tuple(history.words), tuple(history.frequencies.tolist())
    tokens = [tokenizer.vocabulary[number] for number in bpe.encode(tokenizer, text).tolist()]
    outcomes = {"bpe": Outcome(tokens, len(tokenizer.vocabulary) - 1, _corpus_tokens(tokenizer, *corpus))}
    for method in ("wordpiece", "unigram"):
        other = model if method == model.method else models.trained(source, method, training.asked, score, changes)
        outcomes[method] = Outcome(other.tokens_of(text), other.size, _corpus_tokens(other.vocabulary, *corpus))
    return outcomes


@lru_cache(maxsize=3)
def _corpus_tokens(model: bpe.Tokenizer | WordPiece | Unigram, words: tuple[str, ...], counts: tuple[int, ...]) -> int:
    """The length of the training corpus, cut as new text would be."""
    if isinstance(model, WordPiece):
        return sum(len(wordpiece.cut(model, word)) * count for word, count in zip(words, counts, strict=True))
    if isinstance(model, Unigram):
        lattice = unigram.lattice_of(words, model)
        firsts = np.searchsorted(unigram.viterbi(lattice, model).path.source, lattice.starts)
    else:
        history = bpe.replay(model, " ".join(words)).history
        firsts = np.searchsorted(history.cut(len(history), 0, len(words)).starts, history.starts)
    return int(np.diff(firsts) @ np.array(counts))


LESSON = Lesson(card(say.package), say, Input, build, saves="tokenizer.json")

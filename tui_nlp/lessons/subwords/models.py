"""Training, loading or typing in a vocabulary, and the forks that change it. New text never trains again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_nlp.engines.words import bpe, unigram, unigram_training, wordpiece, wordpiece_training
from tui_nlp.engines.words.unigram import Unigram
from tui_nlp.engines.words.wordpiece import UNKNOWN, WordPiece
from tui_nlp.engines.words.wordpiece_training import UNMARKED
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.bpe.corpus import Corpus, Source, read_corpus
from tui_nlp.lessons.bpe.models import Training
from tui_nlp.lessons.subwords import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Integer, Number, Origin
from tui_nlp.steps.watching import reporter

if TYPE_CHECKING:
    from tui_nlp.engines.words.unigram_training import Stage

USUAL_GROWTH = 500  # tokens beyond the starting symbols, where no size is given
MOST_SYMBOLS = 2_000_000  # in the distinct words, each counted once
LONGEST_RUN, LONGEST_TYPED = 10_000, 100  # characters in a word of a lattice; in a typed piece
PROBABILITY = Number(1e-300, 1)


class Changes(NamedTuple):
    """The forks that bear on training."""

    forced: tuple[tuple[int, tuple[str, str]], ...] = ()
    recounted: tuple[tuple[str, int], ...] = ()
    kept: tuple[str, ...] = ()


class Model(NamedTuple):
    vocabulary: WordPiece | Unigram
    training: Training | None = None  # for the unigram model, its history has the words and no merges
    stages: Sequence[Stage] = ()
    score: str = ""
    reading: str = "spaces"
    file: str = ""  # the text of a loaded tokenizer.json
    edited: Mapping[str, float] = {}  # the probabilities that forks gave; 0 for a token that they removed

    @property
    def method(self) -> str:
        return "unigram" if isinstance(self.vocabulary, Unigram) else "wordpiece"

    def tokens_of(self, text: str) -> list[str]:
        found = self.vocabulary
        if isinstance(found, Unigram):
            names, ids = (*found.pieces, found.unknown), unigram.encode(found, text)
            return [names[number] for number in ids.tolist()]
        return [found.tokens[number] for number in wordpiece.encode(found, text).tolist()]

    @property
    def size(self) -> int:
        """Without the unknown token."""
        found = self.vocabulary
        return int(np.isfinite(found.scores).sum()) if isinstance(found, Unigram) else len(found.tokens) - 1


def read_forks(forks: Sequence[Fork]) -> tuple[Changes, dict[str, float | None]]:
    """What they change in training, and in the finished vocabulary: a probability, 0 to remove, None to leave."""
    forced, recounted, kept, edits = {}, {}, [], dict[str, float | None]()
    for fork in forks:
        target = str(fork.target[0]) if len(fork.target) == 1 else None
        if fork.change == "merge" and len(parts := str(fork.value).split(" ")) == 2:
            forced[fork.step] = (parts[0], parts[1])
        elif fork.change == "count" and target:
            recounted[target] = Integer(1, 10**12).read(fork.value, Origin())
        elif fork.change == "keep" and target:
            kept.append(target)
        elif fork.change == "token" and target:
            edits[target] = None if Choice("keep", "remove").read(fork.value, Origin()) == "keep" else 0
        elif fork.change == "probability" and target:
            edits[target] = PROBABILITY.read(fork.value, Origin())
        else:
            raise InputError(say("error.fork", step=fork.step))
    return Changes(tuple(forced.items()), tuple(recounted.items()), tuple(kept)), edits


def check_runs(words: Sequence[str] | Mapping[str, int], source: str) -> None:
    if max(map(len, words), default=0) > LONGEST_RUN:
        raise InputError(say("error.long_word", source=source, limit=LONGEST_RUN))


def _counts(corpus: Corpus, changes: Changes) -> dict[str, int]:
    for word, _ in changes.recounted:
        if word not in corpus.counts:
            raise InputError(say("error.fork_target", target=word[:30]))
    counts = {**corpus.counts, **dict(changes.recounted)}
    symbols = sum(map(len, counts))
    if symbols > MOST_SYMBOLS or sum(len(word) * count for word, count in counts.items()) > 2**52:
        raise InputError(say("error.too_large", source=corpus.name, limit=MOST_SYMBOLS))
    return counts


@lru_cache(maxsize=4)
def trained(source: Source, method: str, size: int | None, score: str, changes: Changes) -> Model:
    corpus = read_corpus(source)
    counts, forced = _counts(corpus, changes), dict(changes.forced)
    if size is None:
        size = len({word[0] for word in counts}) + len(set("".join(word[1:] for word in counts))) + USUAL_GROWTH
    if changes.forced if method == "unigram" else changes.kept:
        raise InputError(say("error.fork_method"))
    if method == "unigram":
        check_runs(counts, corpus.name)
        stages = unigram_training.train(counts, size, changes.kept, reporter(say("progress.unigram")))
        if missing := [piece for piece in changes.kept if piece not in stages[0].model.pieces]:
            raise InputError(say("error.fork_target", target=missing[0][:30]))
        training = Training(corpus, bpe.train(counts, 0, UNMARKED), size, {}, dict(changes.recounted))
        return Model(unigram_training.final_model(stages), training, stages)
    try:
        history = wordpiece_training.train(counts, size, score, forced, reporter(say("progress.wordpiece")))
    except bpe.NoSuchPair as error:
        raise InputError(say("error.fork_pair", step=error.step, pair=" ".join(forced[error.step])[:40])) from None
    if outside := [step for step in forced if not 1 <= step <= len(history)]:
        raise InputError(say("error.fork_pair", step=outside[0], pair=" ".join(forced[outside[0]])[:40]))
    training = Training(corpus, history, size, forced, dict(changes.recounted))
    return Model(wordpiece_training.vocabulary_of(history), training, score=score)


@lru_cache(maxsize=2)
def trained_bpe(source: Source, size: int, changes: Changes) -> bpe.Tokenizer:
    counts = _counts(read_corpus(source), changes)
    return bpe.tokenizer_of(bpe.train(counts, max(size - len(set("".join(counts))), 0), UNMARKED))


@lru_cache(maxsize=1)
def loaded(data: Data) -> Model:
    from tui_nlp.formats.tokenizer_json.subwords import read_subwords

    text = data.text()
    vocabulary, reading = read_subwords(text, data.name)
    return Model(vocabulary, reading=reading, file=text if text.lstrip().startswith("{") and '"model"' in text else "")


def typed_in(tokens: tuple[str, ...], probabilities: tuple[float, ...], method: str) -> Model:
    """Probabilities are used as given: an exercise lists only the pieces that it needs."""
    seen = set[str]()
    for token in tokens:
        if token in seen or token.split() != [token] or len(token) > LONGEST_TYPED:
            raise InputError(say("error.token", token=token[:30], limit=LONGEST_TYPED))
        seen.add(token)
    if method == "wordpiece":
        return Model(WordPiece(tuple(dict.fromkeys([*tokens, UNKNOWN]))))
    if len(probabilities) != len(tokens):
        raise InputError(say("error.probabilities", found=len(probabilities), wanted=len(tokens)))
    if sum(probabilities) > 1.02:
        raise InputError(say("error.over_one", total=sum(probabilities)))
    return Model(Unigram(tokens, np.log(probabilities)))


def with_edits(model: Model, edits: Mapping[str, float | None]) -> Model:
    found = model.vocabulary
    for token, value in edits.items():
        if token == found.unknown or token not in (found.pieces if isinstance(found, Unigram) else found.ids):
            raise InputError(say("error.fork_target", target=token[:30]))
        if value and not isinstance(found, Unigram):
            raise InputError(say("error.fork_method"))
    edited = {token: value for token, value in edits.items() if value is not None}
    if not edited:
        return model
    if isinstance(found, WordPiece):
        found = WordPiece([token for token in found.tokens if token not in edited], found.unknown, found.longest_word)
    else:
        scores = found.scores.copy()
        for piece, value in edited.items():
            number = found.pieces.index(piece)
            if value != np.exp(scores[number]):
                scores[number] = np.log(value) if value else -np.inf
        found = Unigram(found.pieces, scores, found.unknown)
    return model._replace(vocabulary=found, edited=edited, file="")

"""Training or loading a tokenizer. Both are cached, so new text never trains again."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from tui_nlp.engines.words.bpe import NoSuchPair, Scheme, Tokenizer, tokenizer_of, train
from tui_nlp.engines.words.bpe_history import History
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.corpus import Corpus, Source, read_corpus
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Integer, Origin
from tui_nlp.steps.watching import reporter

MOST_SYMBOLS = 10_000_000  # in the distinct words, each counted once
LONGEST_MARKER = 12


class Training(NamedTuple):
    corpus: Corpus
    history: History
    asked: int  # merges
    forced: Mapping[int, tuple[str, str]]
    recounted: Mapping[str, int]  # words whose frequency a fork changed


class Model(NamedTuple):
    tokenizer: Tokenizer
    training: Training | None  # None for a loaded one
    file: str = ""  # the text of a loaded one, when it is used whole


@lru_cache(maxsize=3)
def trained(
    source: Source, merges: int, convention: str, marker: str | None, use_bytes: bool, forks: tuple[Fork, ...]
) -> Model:
    corpus = read_corpus(source)
    words = " ".join(corpus.counts)
    symbols = len(words.encode() if use_bytes else words)
    if symbols > MOST_SYMBOLS or symbols * max(corpus.counts.values()) > 2**59:
        raise InputError(say("error.too_large", source=corpus.name, limit=MOST_SYMBOLS))
    scheme = _scheme(convention, marker, use_bytes, words)
    forced, recounted = _read_forks(forks, corpus)
    try:
        history = train({**corpus.counts, **recounted}, merges, scheme, forced, reporter(say("progress")))
    except NoSuchPair as error:
        raise InputError(say("error.fork_pair", step=error.step, pair=" ".join(forced[error.step])[:40])) from None
    if outside := [step for step in forced if not 1 <= step <= len(history)]:
        raise InputError(say("error.fork_step", step=outside[0], last=len(history)))
    return Model(tokenizer_of(history), Training(corpus, history, merges, forced, recounted))


@lru_cache(maxsize=2)
def loaded(data: Data, merges: int | None) -> Model:
    from tui_nlp.formats.tokenizer_json import read_tokenizer

    text = data.text()
    tokenizer = read_tokenizer(text, data.name)
    if merges is None or merges >= len(tokenizer.merges):
        return Model(tokenizer, None, text)
    return Model(dataclasses.replace(tokenizer, merges=tokenizer.merges[:merges]), None)


def _scheme(convention: str, marker: str | None, use_bytes: bool, words: str) -> Scheme:
    """A marker must differ from all text. Left open, it is the convention's usual one, or the next that does."""
    if convention == "huggingface":
        return Scheme(convention, "", use_bytes)
    if marker is None:
        usual = chain(["_"] * (convention == "textbook" and not use_bytes), ["</w>"], (f"</w{n}>" for n in count(1)))
        marker = next(candidate for candidate in usual if candidate not in words)
    try:
        scheme = Scheme(convention, marker.strip(), use_bytes).checked()
    except ValueError:
        raise InputError(say("error.marker", limit=LONGEST_MARKER)) from None
    if len(scheme.marker) > LONGEST_MARKER:
        raise InputError(say("error.marker", limit=LONGEST_MARKER))
    if (at := words.find(scheme.marker)) >= 0:
        word = words[words.rfind(" ", 0, at) + 1 : at + 30].partition(" ")[0][-40:]
        raise InputError(say("error.marker_in_words", marker=scheme.marker, word=word))
    return scheme


def _read_forks(forks: Sequence[Fork], corpus: Corpus) -> tuple[dict[int, tuple[str, str]], dict[str, int]]:
    forced, recounted = {}, {}
    for fork in forks:
        if fork.change == "merge" and len(parts := str(fork.value).split(" ")) == 2:
            forced[fork.step] = (parts[0], parts[1])
        elif fork.change == "count" and len(fork.target) == 1 and (word := str(fork.target[0])) in corpus.counts:
            recounted[word] = Integer(1, max(10**9, corpus.counts[word])).read(fork.value, Origin())
        else:
            raise InputError(say("error.fork", step=fork.step))
    return forced, recounted

"""From a probability down to its counts, and from a count to the lines of the corpus."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.sequences.counting import Counts
from tui_nlp.engines.sequences.viterbi import Indices
from tui_nlp.language import Text
from tui_nlp.lessons.trellis import say
from tui_nlp.steps.formula import Evidence, Fact, Term
from tui_nlp.steps.views import Lazy, Ref


class Corpus:
    """Labelled sentences as numbers, laid end to end, with the line of the file at which each begins."""

    def __init__(self, states: Indices, symbols: Indices, lengths: Indices, lines: Indices) -> None:
        self.states, self.symbols, self.lengths, self.lines = states, symbols, lengths, lines
        self.ends = np.cumsum(lengths)
        self.first = np.zeros(len(states), bool)  # (tokens,): whether it begins a sentence
        self.first[(self.ends - lengths)[lengths > 0]] = True


class Tally:
    """The facts of a model's counts. Without the corpus, as after loading a saved model, they end at the counts.

    Refs are ("count", what, …): "starts" j, "sentences", "pairs" i j, "followed" i, "emits" j symbol, "state" j.
    """

    def __init__(
        self, states: Sequence[str], symbols: Sequence[str], counts: Counts, corpus: Corpus | None, separator: str = " "
    ) -> None:
        self.states, self.symbols, self.counts, self.corpus, self.separator = states, symbols, counts, corpus, separator

    def term(self, *what: str | int) -> Term:
        name, value = self._count(what)
        return Term(value, name, ("count", *what))

    def explain(self, ref: Ref) -> Fact:
        what = ref[1:]
        name, value = self._count(what)
        if self.corpus is None or not value:
            return Fact(ref, name, value, note=say("count.saved" if value else "count.never"))
        evidence = self.evidence(self._tokens(self.corpus, what), pairs=what[0] in ("pairs", "followed"))
        return Fact(ref, name, value, note=say(f"count.{what[0]}"), evidence=evidence)

    def _count(self, what: Ref) -> tuple[Text, int]:
        kind, counts = what[0], self.counts
        if kind == "sentences":
            return say("count.sentences_name"), int(counts.start.sum())
        i, j = int(what[1]), int(what[-1])
        state = self.states[i]
        if kind == "starts":
            return f"C(<s> {state})", int(counts.start[i])
        if kind == "pairs":
            return f"C({state} {self.states[j]})", int(counts.transition[i, j])
        if kind == "followed":
            return f"C({state} *)", int(counts.transition[i].sum())
        if kind == "emits":
            return f"C({self.symbols[j][:20]}/{state})", int(counts.emission[i, j])
        return f"C({state})", int(counts.emission[i].sum())

    @staticmethod
    def _tokens(corpus: Corpus, what: Ref) -> NDArray[np.bool_]:
        """(tokens,): those that were counted; of a pair, the first."""
        kind = what[0]
        if kind == "sentences":
            return corpus.first
        found = corpus.states == what[1]
        if kind in ("pairs", "followed"):
            found &= ~np.roll(corpus.first, -1)
        if kind == "pairs":
            return found & (np.roll(corpus.states, -1) == what[2])
        if kind == "emits":
            return found & (corpus.symbols == what[2])
        return found & corpus.first if kind == "starts" else found

    def evidence(self, counted: NDArray[np.bool_], pairs: bool = False) -> Sequence[Evidence]:
        """The sentences that hold a counted token, which is shown with its label."""
        corpus = self.corpus
        assert corpus is not None
        sentences = np.searchsorted(corpus.ends, np.flatnonzero(counted), side="right")
        sentences = sentences[np.diff(sentences, prepend=-1) > 0]

        def line(position: int) -> Evidence:
            sentence = sentences[position]
            span = slice(corpus.ends[sentence] - corpus.lengths[sentence], corpus.ends[sentence])
            hits = sorted({int(t) + step for t in np.flatnonzero(counted[span]) for step in range(1 + pairs)})
            tokens = [self.symbols[symbol] for symbol in corpus.symbols[span].tolist()]
            for t in hits:
                tokens[t] += f"/{self.states[corpus.states[span][t]]}"
            return Evidence(int(corpus.lines[sentence]), tokens, hits, self.separator)

        return Lazy(len(sentences), line)


def estimate(ref: Ref, name: Text, value: float, part: Term, whole: Term, k: float = 0, outcomes: int = 0) -> Fact:
    """A probability as (part + k) / (whole + k × outcomes). `value` is the engine's."""
    assert isinstance(part.value, int) and isinstance(whole.value, int)
    top, bottom = part.value + k, whole.value + k * outcomes
    if not bottom:
        return Fact(ref, name, value, note=say("count.nothing"))
    exact = f"{top:.10g}/{bottom:.10g}"
    if not k:
        return Fact(ref, name, value, part / whole, exact=exact)
    added = Term(k, "k")
    expression = (part + added) / (whole + added * Term(outcomes))
    return Fact(ref, name, value, expression, exact=exact if k == int(k) else "")

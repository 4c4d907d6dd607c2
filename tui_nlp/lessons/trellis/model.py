"""What a trellis needs to know about a hidden Markov model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from tui_nlp.engines.sequences.viterbi import Scores
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Ref

LONGEST_WORD = 20  # characters of an observation in a formula or a sentence


class Hmm(ABC):
    """A model with the observations that it is to explain. The tables hold probabilities.

    Its parameters have the refs ("start", j), ("transition", i, j), ("emission", t, j) and ("end", j).
    """

    states: Sequence[str]
    observations: Sequence[str]
    start: Scores  # (states,)
    transition: Scores  # (from, to)
    emission: Scores  # (time, states)
    end: Scores | None = None  # (states,): 1 where a path may end and 0 where it may not
    gold: Sequence[str] | None = None  # the right state at each position, if that is known
    baseline: Sequence[str] | None = None  # each word's commonest tag, explained under ("baseline", position)
    conditional = False  # whether to write P(bill | NOUN) rather than B(NOUN, bill)

    @abstractmethod
    def explain(self, ref: Ref) -> Fact:
        """A parameter, under the name that `name` gives it, or anything that such a fact refers to."""

    def changeable(self, ref: Ref) -> bool:
        """Whether a fork may change this parameter. One that the task itself rules out may not be."""
        return True

    def about(self, t: int) -> Text:
        """A short sentence on observation t, if it is out of the ordinary: that it was never seen, for instance."""
        return ""

    def word(self, t: int) -> str:
        """Observation t, short enough for a sentence."""
        word = self.observations[t]
        return short(word, LONGEST_WORD)

    def name(self, ref: Ref) -> str:
        """How a parameter is written."""
        kind, first, last = ref[0], int(ref[1]), self.states[int(ref[-1])]
        if kind == "transition":
            return self.transition_name(self.states[first], last)
        if kind == "emission":
            return self.emission_name(last, first)
        return f"π({last})" if kind == "start" else f"end({last})"

    def transition_name(self, source: str, target: str) -> str:
        return f"P({target} | {source})" if self.conditional else f"A({source}, {target})"

    def emission_name(self, state: str, t: int) -> str:
        return f"P({self.word(t)} | {state})" if self.conditional else f"B({state}, {self.word(t)})"

    def probability(self, ref: Ref) -> float:
        return float(getattr(self, str(ref[0]))[ref[1:]])

"""Facts that are counts, each with the corpus lines behind it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import TypeVar, cast

import numpy as np

from tui_nlp.engines.words.ngram_counts import START, Gram, Ints, node_of, occurrences
from tui_nlp.engines.words.ngram_smoothing import counts_of_counts
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.models import Counted, Learned
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Evidence, Fact, Term, apply, evaluate
from tui_nlp.steps.views import Lazy, Ref

Method = TypeVar("Method", bound=Callable[..., Fact])

MOST_REMEMBERED = 2_000
REACH = 12  # words shown on each side of a hit


def remembered(method: Method) -> Method:
    """A picture asks for the same few facts many times over."""

    @wraps(method)
    def recall(self: Tallies, *arguments: int) -> Fact:
        key: Ref = (method.__name__, *arguments)
        if (fact := self.known.get(key)) is None:
            if len(self.known) > MOST_REMEMBERED:
                self.known.clear()
            fact = self.known[key] = method(self, *arguments)
        return fact

    return cast(Method, recall)


class Tallies:
    """A ref is a method's name and then its arguments, which are word numbers unless they are named otherwise."""

    def __init__(self, learned: Learned) -> None:
        self.learned, self.model, self.how = learned, learned.model, learned.how
        self.vocabulary, self.order = learned.model.vocabulary, learned.model.order
        self.known: dict[Ref, Fact] = {}
        self._frequencies: dict[int, Ints] = {}

    @property
    def counted(self) -> Counted:
        assert self.learned.counted
        return self.learned.counted

    def spell(self, gram: Sequence[int]) -> str:
        return " ".join(short(self.vocabulary.words[word]) for word in gram)

    def node(self, gram: Gram) -> int:
        return node_of(self.model.keys, gram)

    def is_whole(self, gram: Gram) -> bool:
        return len(gram) == self.order or (len(gram) > 1 and gram[0] == START)

    def continues(self, gram: Gram) -> bool:
        """Whether the smoothing counts this n-gram by the different words before it."""
        return "kneser-ney" in self.how.method and not self.is_whole(gram)

    def size(self) -> Fact:
        vocabulary = self.vocabulary
        parts = [Term(len(vocabulary.words) - 3, say("name.types"))]
        parts += [Term(1, "</s>")] * vocabulary.end_marker + [Term(1, "<UNK>")] * vocabulary.unknown
        return Fact(("size",), "V", vocabulary.size, apply("+", *parts), note=say("note.size"))

    @remembered
    def count(self, *gram: int) -> Fact:
        node = self.node(gram)
        value = int(self.counted.levels[len(gram) - 1].counts[node]) if node >= 0 else 0
        note = say("note.count" if value else "note.never", gram=self.spell(gram))
        lines = self.lines(value, len(gram), lambda: occurrences(self.counted.stream, gram))
        return Fact(("count", *gram), f"C({self.spell(gram)})", value, note=note, evidence=lines)

    @remembered
    def total(self, *context: int) -> Fact:
        """How often a context was followed by anything."""
        level, stream, words = self.counted.levels[len(context)], self.counted.stream, len(self.vocabulary.words)
        if not context:
            note = say("note.tokens" if self.vocabulary.end_marker else "note.tokens_bare")
            return Fact(("total",), "N", len(stream) - len(self.counted.starts), note=note)
        first = self.node(context) * words
        value = int(level.counts[slice(*level.keys.searchsorted([first, first + words]))].sum())

        def find() -> Ints:
            at = occurrences(stream[:-1], context)
            return at[stream[at + len(context)] != START]

        note = say("note.total" if value else "note.never", gram=self.spell(context))
        lines = self.lines(value, len(context) + 1, find)
        return Fact(("total", *context), f"C({self.spell(context)} ·)", value, note=note, evidence=lines)

    @remembered
    def ratio(self, *gram: int) -> Fact:
        count, total = self.count(*gram).term(), self.total(*gram[:-1]).term()
        assert isinstance(count.value, int) and isinstance(total.value, int)
        ref: Ref = ("ratio", *gram)
        name = self.name("f", gram)
        if not total.value:
            return Fact(ref, name, 0.0, note=say("note.never", gram=self.spell(gram[:-1])))
        return Fact(ref, name, count.value / total.value, count / total, exact=f"{count.value}/{total.value}")

    @remembered
    def used(self, *gram: int) -> Fact:
        """The count that the smoothing works with."""
        if not self.continues(gram):
            return self.count(*gram)
        node = self.node(gram)
        value = int(self.learned.estimates[len(gram) - 1].counts[node]) if node >= 0 else 0

        def find() -> Ints:
            at = occurrences(self.counted.stream, gram) - 1
            return np.sort(at[np.unique(self.counted.stream[at], return_index=True)[1]])

        note, lines = say("note.different", gram=self.spell(gram)), self.lines(value, len(gram) + 1, find)
        return Fact(("used", *gram), f"N₁₊(· {self.spell(gram)})", value, note=note, evidence=lines)

    @remembered
    def used_total(self, *context: int) -> Fact:
        if not self.continues((*context, 1)):
            return self.total(*context)
        node = self.node(context)
        value = int(self.learned.estimates[len(context)].totals[node]) if node >= 0 else 0
        pattern = " ".join(["·", *self.spell(context).split(), "·"])
        note = say("note.different_total", pattern=pattern, length=len(context) + 2)
        return Fact(("used_total", *context), f"N₁₊({pattern})", value, note=note)

    @remembered
    def others(self, length: int, *numbers: int) -> Fact:
        """What is left of a context's total after some words. The context is the first `length` numbers."""
        context, words = numbers[:length], numbers[length:]
        left = apply("-", self.used_total(*context).term(), *(self.used(*context, word).term() for word in words))
        return Fact(("others", length, *numbers), say("name.others"), evaluate(left), left, say("rule.others"))

    def frequency(self, length: int, times: int) -> Fact:
        """How many n-grams of a length were seen so many times."""
        if length not in self._frequencies:
            self._frequencies[length] = counts_of_counts(self.learned.estimates[length - 1].counts)
        note, value = say("note.frequency", length=length, times=times), int(self._frequencies[length][times])
        return Fact(("frequency", length, times), f"N({times})", value, note=note)

    def name(self, symbol: str, gram: Gram) -> str:
        return f"{symbol}({self.spell(gram[-1:])}{f' | {self.spell(gram[:-1])}' * (len(gram) > 1)})"

    def lines(self, how_many: int, length: int, find: Callable[[], Ints]) -> Sequence[Evidence]:
        """Searches the corpus only when a line is asked for."""
        found = cache(find)
        return Lazy(how_many, lambda index: self.line(int(found()[index]), length))

    def line(self, at: int, length: int) -> Evidence:
        counted = self.counted
        sentence = int(counted.starts.searchsorted(at, side="right")) - 1
        start = int(counted.starts[sentence])
        end = start + int(counted.sentences.lengths[sentence]) + 1 + self.vocabulary.end_marker
        start, end = max(start, at - REACH), min(end, at + length + REACH)
        tokens = [self.vocabulary.words[word] for word in counted.stream[start:end].tolist()]
        return Evidence(int(counted.sentences.lines[sentence]), tokens, range(at - start, at - start + length))

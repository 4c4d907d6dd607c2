"""What these parts share: facts found by name, typed words and forks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.words.wordpiece import as_bert_reads
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.texts import with_masks
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Ref, Role

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input


class ExplainedRun(Run):
    """The ref `("kind", 1, 2)` is explained by the method `why_kind(1, 2)`."""

    forks_depend_on_history = False

    def explain(self, ref: Ref) -> Fact:
        fact: Fact = getattr(self, f"why_{ref[0]}")(*ref[1:])
        return fact._replace(ref=ref)

    def term(self, *ref: Any) -> Term:
        return self.explain(ref).term()

    def value(self, *ref: Any) -> Any:
        return self.explain(ref).value

    def cell(self, ref: Ref, role: Role = Role.PLAIN, places: int = 2) -> Cell:
        return Cell(round(self.value(*ref), places), role, ref)

    def why_length(self, *vector: Any) -> Fact:
        u = self.term(*vector)
        return quantity(say("name.length", u=u.name), np.linalg.norm(np.array(u.value)), apply("norm", u))

    def why_dot(self, split: int, *vectors: Any) -> Fact:
        """`vectors` is two refs in a row, the first of them `split` long."""
        u, v = self.term(*vectors[:split]), self.term(*vectors[split:])
        return quantity(say("name.dot", u=u.name, v=v.name), np.array(u.value) @ np.array(v.value), apply("dot", u, v))

    def cosine(self, value: float, u: Ref, v: Ref) -> Fact:
        name = say("name.cosine", u=self.explain(u).name, v=self.explain(v).name)
        lengths = self.term("length", *u), self.term("length", *v)
        if not all(length.value for length in lengths):
            return quantity(name, 0.0, note=say("note.zero_vector"))
        return quantity(name, value, self.term("dot", len(u), *u, *v) / apply("*", *lengths))


def quantity(name: Text, value: Any, expression: Expression | None = None, **more: Any) -> Fact:
    """A fact that has yet to be given its ref. An array becomes a number or a vector."""
    plain = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    return Fact((), name, tuple(plain) if isinstance(plain, list) else plain, expression, **more)


def share(name: Text, part: Term, whole: int) -> Fact:
    top: Any = part.value
    return quantity(name, top / whole, part / Term(whole, say("name.all"))) if whole else quantity(name, 0.0, part)


def words_of(text: str) -> list[str]:
    """Words, punctuation marks and Chinese characters, as they were typed."""
    return as_bert_reads(with_masks(text), lower_case=False).split()


def two_sentences(given: Input, example: str) -> list[str]:
    if not (given.text.strip() and given.second.strip()):
        raise InputError(say("error.two_sentences", example=example))
    return [given.text, given.second]


def read_numbers(forks: Sequence[Fork], kinds: Mapping[str, Number]) -> dict[str, Any]:
    """The value that each kind of fork was last given."""
    numbers = {}
    for fork in forks:
        if fork.change not in kinds or fork.target:
            raise InputError(say("error.fork", change=fork.change[:30], changes=tuple(kinds)))
        numbers[fork.change] = kinds[fork.change].read(fork.value, Origin())
    return numbers

"""What the metrics' walks share: a list of moments, each of which works out one quantity."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

from tui_nlp.language import Text
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import Facts, quantity
from tui_nlp.lessons.bleu.pair import Changes, Pair
from tui_nlp.steps.forks import Decision, Fork, Knob
from tui_nlp.steps.formula import Evidence, Fact
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Ref, Role, TokenLine, Tokens, View

Moment: TypeAlias = tuple[Any, ...]  # a fact's kind and place
START: Moment = ("length", 0)
WRAPPED_ROWS, LINE_ROOM = 5, 62


def figures(fact: Fact, role: Role, scale: int = 1) -> Bar:
    """A row of the running score sheet."""
    value: Any = fact.value
    if role is Role.PENDING:
        return Bar([Cell(fact.name, Role.MUTED), Cell(""), Cell("·", role)], 0)
    return Bar([Cell(fact.name), Cell(fact.exact, Role.MUTED), Cell(value, role, fact.ref)], value / scale, role)


def score_sheet(title: Text, bars: Sequence[Bar], focus: int = 0, exact_width: int = 5) -> Bars:
    return Bars(title, bars, maximum=1, focus=focus, widths=(5, exact_width, 6), note_width=0)


class Walk(Facts, ABC):
    """The moment `("kind", 1)` shows `why_kind(1)` as its formula, and is narrated by `tell_kind(1)`."""

    name: str
    scale = 1  # a perfect score
    knobs: dict[str, Moment] = {}  # noqa: RUF012  # the numbers that a fork can change, and when each first shows
    sides: list[list[str]]  # the tokens of the candidate, then of each reference
    by_character = False

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        self.pair, self.settings, self.changes, self.prefix = pair, pair.settings, changes, prefix

    @abstractmethod
    def plan(self) -> list[Moment]:
        """The moments after the start."""

    @abstractmethod
    def lines(self, index: int) -> Tokens:
        """The sentences, with what matches lit."""

    @abstractmethod
    def working(self, index: int) -> View:
        """The table in which the matches are found."""

    @abstractmethod
    def entries(self) -> list[Moment]:
        """The quantities of the score sheet."""

    @abstractmethod
    def anchor(self, moment: Moment) -> Anchor: ...

    @abstractmethod
    def signature(self) -> str: ...

    @abstractmethod
    def result(self) -> dict[str, Any]: ...

    def decision(self, index: int) -> Decision | None:
        return None

    @cached_property
    def moments(self) -> list[Moment]:
        return [START, *self.plan()]

    @cached_property
    def step_of(self) -> dict[Moment, int]:
        return {moment: index for index, moment in enumerate(self.moments)}

    def phases(self) -> list[int]:
        return sorted({0, *(self.step_of[entry] for entry in self.entries())})

    def role(self, index: int, moment: Moment) -> Role:
        at = self.step_of[moment]
        return Role.PENDING if index < at else Role.ACTIVE if index == at else Role.PLAIN

    def narration(self, index: int) -> Text:
        kind, *place = self.moments[index]
        told: Text = getattr(self, f"tell_{kind}")(*place) if index else say(f"start.{self.prefix[-1]}")
        return told

    def sheet(self, index: int) -> View:
        entries = self.entries()
        bars = [figures(self.fact(*e), self.role(index, e), self.scale if e == ("score",) else 1) for e in entries]
        reached = sum(self.step_of[entry] <= index for entry in entries)
        return score_sheet(self.name, bars, min(reached, len(bars) - 1))

    def knob(self, name: str, value: float) -> Knob:
        return Knob(say(f"knob.{name}"), Fork(self.step_of[self.knobs[name]], name, (), value))

    def setting(self, name: str, symbol: str, usual: float) -> Fact:
        value = self.changes.numbers.get(name, usual)
        return quantity(symbol, value, note=say(f"knob.{name}"), knob=self.knob(name, value))

    def side_name(self, side: int) -> Text:
        return say("side.numbered", number=side) if side and len(self.sides) > 2 else say(f"side.{min(side, 1)}")

    def evidence(self, side: int, hits: Sequence[int]) -> list[Evidence]:
        return [Evidence(self.pair.number, self.sides[side], hits, "" if self.by_character else " ")] * bool(hits)

    def why_length(self, side: int) -> Fact:
        size = len(self.sides[side])
        name = "c" if not side else "r" if len(self.sides) == 2 else f"r({side})"
        note = say("note.length", side=self.side_name(side))
        return quantity(name, size, note=note, evidence=self.evidence(side, range(size)))

    def lit(
        self,
        title: Text,
        cell: Callable[[int, int], Cell],
        focus: dict[int, int],
        tags: Callable[[int, int], Cell] | None = None,
    ) -> Tokens:
        """The sides that are keys of `focus`, each kept at that token. Long lines scroll, so that all stay in sight."""
        lines = []
        for side, at in focus.items():
            size = len(self.sides[side])
            under = Lazy(size, partial(tags, side)) if tags else ()
            lines.append(TokenLine(Cell(self.side_name(side)), Lazy(size, partial(cell, side)), at, under))
        return Tokens(
            title,
            lines,
            wrap=sum(map(self.rows_of, focus)) * (1 + bool(tags)) <= WRAPPED_ROWS,
            tape=self.by_character,
            airy=True,
            most_height=2 * len(lines) + len(lines) * bool(tags) - 1,
        )

    def rows_of(self, side: int) -> int:
        return (len("".join(self.sides[side]).encode()) + 3 * len(self.sides[side])) // LINE_ROOM + 1

    def words_signature(self) -> str:
        return f"nrefs:{len(self.sides) - 1}|case:lc|tok:{self.settings.tokenizer.replace('13a', 'words')}"

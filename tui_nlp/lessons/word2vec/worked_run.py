"""One update of a model that draws no negatives, as a chain of named quantities, each revealed by a step."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.magnifier import Magnifier
from tui_nlp.lessons.word2vec.update_run import component, figure, show_vector
from tui_nlp.steps.formula import Term, terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Picture, Ref, Role, Table


class WorkedRun(Magnifier):
    stages: Sequence[Ref]  # the quantity that each step works out
    results: dict[str, Ref]
    forks_depend_on_history = False

    @abstractmethod
    def picture(self, index: int) -> Picture: ...

    @abstractmethod
    def anchor(self, kind: str) -> Anchor: ...

    @abstractmethod
    def narration(self, index: int) -> Text: ...

    def __len__(self) -> int:
        return len(self.stages)

    def term(self, *ref: str | int) -> Term:
        return self.explain(ref).term()

    def step(self, index: int) -> Step:
        fact = self.explain(self.stages[index])
        shown = component(fact) if isinstance(fact.value, tuple) else fact
        return Step(self.picture(index), self.narration(index), shown, self.anchor(str(fact.ref[0])))

    def cell(self, index: int, ref: Ref, since: Ref | None = None) -> Cell:
        """A quantity at a step: pending until its own stage, or until the stage `since`."""
        if self.stages.index(since or ref) > index:
            return Cell(role=Role.PENDING)
        read = any(term.ref == ref for term in terms_of(self.explain(self.stages[index]).expression))
        role = Role.ACTIVE if ref == self.stages[index] else Role.READ if read else Role.PLAIN
        value: Any = self.explain(ref).value
        text = show_vector(value) if isinstance(value, tuple) else value if isinstance(value, int) else figure(value)
        return Cell(text, role, ref)

    def ledger(self, index: int, rows: Sequence[tuple[Text, Ref]]) -> Table:
        cells = [[self.cell(index, ref)] for _, ref in rows]
        focus = max((row for row, [cell] in enumerate(cells) if cell.role != Role.PENDING), default=0)
        return Table(say("title.worked"), (), [Cell(name) for name, _ in rows], cells, (focus, 0), 19)

    def outcome(self) -> Text:
        before, after = (self.term("loss", time).value for time in (0, 1))
        assert isinstance(before, float) and isinstance(after, float)
        key = "fell" if after < before else "same" if after == before else "rose"
        return say(f"update.{key}", before=before, after=after)

    def result(self) -> dict[str, Any]:
        return {name: self.explain(ref).value for name, ref in self.results.items()}

    def saved(self) -> str:
        raise InputError(say("error.nothing_to_save"))

    def cost(self, original: Any, index: int) -> Cost:
        if type(original) is not type(self) or not (self.finished and original.finished):
            return Cost(say("cost.none"))
        before, ours, theirs = (run.term("loss", time).value for run, time in ((self, 0), (self, 1), (original, 1)))
        return Cost(say("cost.update", before=before, ours=ours, theirs=theirs))

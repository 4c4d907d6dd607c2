"""The steps: the two borders, every cell row by row, the way back, and the answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.words import edit_distance as engine
from tui_nlp.engines.words.edit_distance import BACK, COUNTLESS, MOVES, Place
from tui_nlp.language import Text
from tui_nlp.lessons.edit_distance import say
from tui_nlp.lessons.edit_distance.files import Scored
from tui_nlp.lessons.edit_distance.picture import SMALL, Panels, neighbours
from tui_nlp.lessons.edit_distance.solution import COST_NAMES, FIRST_CELL, MOVE_NAMES, Solution, tidy
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Column, Extra, Picture, Ref, Role, Row, Table


class EditRun(Run):
    pace = 3.0

    def __init__(self, solution: Solution, files: Scored | None = None) -> None:
        self.solution, self.files, self.panels = solution, files, Panels(solution)
        self.heading = say("heading", **{name: tidy(getattr(solution.costs, name)) for name in COST_NAMES})
        if max(solution.corner) > SMALL:
            _ = solution.ways  # counted now, so that the last step opens at once

    def __len__(self) -> int:
        return self.solution.filled_at + len(self.solution.edits) + 2

    def phases(self) -> Sequence[int]:
        filled = self.solution.filled_at
        return sorted({0, *range(FIRST_CELL, filled + 1, len(self.solution.target) or 1), filled + 1, len(self) - 1})

    def step(self, index: int) -> Step:
        if index <= self.solution.filled_at:
            step = self._filling(index)
        else:
            step = self._tracing(index) if index < len(self) - 1 else self._answer(index)
        return step._replace(
            knobs=[self.solution.knob(name, min(index, self.solution.filled_at)) for name in COST_NAMES]
        )

    def _picture(self, index: int, table: Table, side: Table, alignment: Table) -> Picture:
        small = max(self.solution.corner) <= SMALL
        counts = [Extra(self.panels.counts(index, table.focus))] if small else []
        return Column(Row(table, side, *counts), Extra(alignment))

    def _filling(self, index: int) -> Step:
        solution, panels = self.solution, self.panels
        row, column = place = solution.cell_at(index)
        roles = neighbours(solution, row, column)
        if index < FIRST_CELL:
            roles = {(i, j): Role.ACTIVE for i in range(bool(row), row + 1) for j in range(bool(column), column + 1)}
        edits = engine.backtrace(solution.found, place)
        prefixes = {"source": solution.prefix(solution.source, row), "target": solution.prefix(solution.target, column)}
        alignment = panels.alignment(say("title.prefixes", **prefixes), edits, focus=max(len(edits) - 1, 0))
        picture = self._picture(index, panels.table(index, place, roles), panels.candidates(row, column), alignment)
        anchor = Anchor(engine.fill, "table", solution.solve, max(row + column - 1, 0), 2 if row or column else 1)
        if index < FIRST_CELL:
            key = ("start", "column", "row")[index] if row or column or not index else "no_border"
            return Step(picture, say(f"step.{key}", **prefixes), solution.cell(row, column), anchor)
        decision = self._decision(index, "cell", place, solution.pointers(row, column)[0])
        return Step(picture, self._verdict(row, column, prefixes), solution.cell(row, column), anchor, decision)

    def _verdict(self, row: int, column: int, prefixes: dict[str, str]) -> Text:
        solution = self.solution
        pointers = solution.pointers(row, column)
        edit = solution.edit(row, column, pointers[0])
        facts = {"action": solution.action(edit), "value": solution.value(row, column), **prefixes}
        if excess := solution.excess(row, column, edit.move):
            return say("step.forced", excess=excess, **facts)
        if len(pointers) > 1:
            return say("step.tie", count=len(pointers), **facts)
        return say("step.match" if edit.letter == "=" else "step.cell", **facts)

    def _decision(self, index: int, change: str, place: Place, taken: int) -> Decision:
        options = []
        for move in MOVES:
            excess = self.solution.excess(*place, move)
            note = say("choice.dearer", excess=excess) if excess else say("choice.cheapest")
            fork = Fork(index, change, place, MOVE_NAMES[move])
            label = self.solution.action(self.solution.edit(*place, move))
            options.append(Option(label, fork, note, chosen=move == taken, best=not excess))
        return Decision(say(f"choice.{change}", row=place[0], column=place[1]), options)

    def _path(self, steps: int) -> dict[Place, Role]:
        edits = self.solution.edits
        roles = {(edit.row, edit.column): Role.CHOSEN for edit in edits[len(edits) - steps :]}
        wrong = (place for place, move in self.solution.turns.items() if self.solution.excess(*place, move))
        return roles | {place: Role.WRONG for place in wrong if place in roles}

    def _tracing(self, index: int) -> Step:
        solution, panels = self.solution, self.panels
        steps = index - solution.filled_at
        first, edit = len(solution.edits) - steps, solution.edits[-steps]
        row, column = place = edit.row, edit.column
        behind = (row - BACK[edit.move][0], column - BACK[edit.move][1])
        table = panels.table(index, place, self._path(steps) | {place: Role.ACTIVE, behind: Role.READ})
        alignment = panels.alignment(say("title.alignment"), solution.edits, first, first)
        excess, tied = solution.excess(row, column, edit.move), len(solution.pointers(row, column))
        key = "detour" if excess else "back_tie" if tied > 1 else "back"
        narration = say(
            f"step.{key}", row=row, column=column, action=solution.action(edit), excess=excess, count=tied,
            way=say(f"way.{MOVE_NAMES[edit.move]}"),
        )  # fmt: skip
        free = row and column and place not in solution.forced
        return Step(
            self._picture(index, table, panels.script(steps, active=True), alignment),
            narration,
            solution.spent_after(steps),
            Anchor(engine.backtrace, "move", solution.trace, steps - 1),
            self._decision(index, "turn", place, edit.move) if free else None,
        )

    def _answer(self, index: int) -> Step:
        solution, panels = self.solution, self.panels
        steps, used = len(solution.edits), Counter(edit.letter for edit in solution.edits)
        table = panels.table(index, solution.corner, self._path(steps) | {(0, 0): Role.CHOSEN}, lit=False)
        alignment = panels.alignment(say("title.alignment"), solution.edits)
        ways, spent = int(solution.ways[-1, -1]), tidy(solution.spent[-1])
        if spent > solution.value(*solution.corner) * engine.TIE:
            others = say("others.dearer", spent=spent)
        elif any(solution.excess(*place, move) for place, move in solution.forced.items()):
            others = say("others.forced")
        else:
            others = say(
                "others.countless" if ways == COUNTLESS else "others.many" if ways > 1 else "others.none", ways=ways
            )
        narration = say("step.answer", s=used["s"], d=used["d"], i=used["i"], others=others)
        picture = self._picture(index, table, panels.script(steps, active=False), alignment)
        return Step(picture, narration, solution.distance(), Anchor(engine.backtrace, "return", solution.trace))

    def explain(self, ref: Ref) -> Fact:
        return self.files.explain(ref) if self.files and ref[0] == "files" else self.solution.explain(ref)

    def result(self) -> dict[str, Any]:
        solution = self.solution
        values, where = np.unique(solution.found.table, return_inverse=True)
        ways = int(solution.ways[-1, -1])
        return {
            "distance": solution.value(*solution.corner),
            "table": np.array([tidy(value) for value in values], object)[where].tolist(),
            "one_alignment": "".join(edit.letter for edit in solution.edits),
            "alignment_cost": tidy(solution.spent[-1]),
            "optimal_alignments": ways if ways < COUNTLESS else None,
            **(self.files.result() if self.files else {}),
        }

    def report(self) -> Report | None:
        return self.files.report() if self.files else None

    def _changed(self, original: EditRun) -> np.ndarray:
        return ~np.isclose(self.solution.found.table, original.solution.found.table, rtol=1e-10, atol=0)

    def divergence(self, original: EditRun) -> int | None:
        changed = self._changed(original)
        if changed[:, 0].any() or changed[0].any():
            return 1 if changed[:, 0].any() else 2
        return self.solution.step_of(*divmod(int(changed.argmax()), changed.shape[1])) if changed.any() else None

    def cost(self, original: EditRun, index: int) -> Cost:
        ours, theirs = self.solution, original.solution
        changed = int(self._changed(original).sum())
        if changed:
            now, before = ours.value(*ours.corner), theirs.value(*theirs.corner)
            return Cost(say("fork.same" if now == before else "fork.table", cells=changed, now=now, before=before))
        now, before = tidy(ours.spent[-1]), tidy(theirs.spent[-1])
        key = "nothing" if ours.edits == theirs.edits else "tie" if now == before else "path"
        return Cost(say(f"fork.{key}", now=now, before=before))

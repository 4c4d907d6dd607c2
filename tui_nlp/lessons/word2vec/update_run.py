"""One update as small steps: dot products, σ, the loss, the gradients, the move, and the loss again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import gradients, update_pair
from tui_nlp.errors import InputError
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.update_facts import UpdateFacts
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.formula import Expression, Fact, Operation, Term, terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Picture, Ref, Role, Row, Table

WALKED = 3  # up to this many words get a step each; of more, the first two do, and the rest follow with the second
MOST_COMPONENTS = 4
# For each kind of step, the statement of the engine that computes it.
STATEMENTS: dict[str, tuple[Callable[..., object], str]] = {
    "score": (gradients, "scores"), "sigma": (gradients, "sigmoids"), "loss": (gradients, "loss"),
    "error": (gradients, "errors"), "grad_v": (gradients, "grad_centres"), "grad_u": (gradients, "grad_contexts"),
    "v": (update_pair, "centre_after"), "u": (update_pair, "context_after"),
}  # fmt: skip


class Stage(NamedTuple):
    ref: Ref  # of its formula
    reveals: Sequence[Ref]


def figure(value: float, decimals: int = 4) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}" if abs(value) < 10 else format_number(value, decimals)


def show_vector(vector: Sequence[float]) -> str:
    if len(vector) > MOST_COMPONENTS:
        return f"({figure(vector[0], 3)}, {figure(vector[1], 3)}, …)"
    return f"({', '.join(format_number(round(part, 4)) for part in vector)})"


def component(fact: Fact, dimension: int = 0) -> Fact:
    """One dimension of a formula of vectors. With long vectors, no more fits a caption."""

    def only(part: Expression) -> Expression:
        if isinstance(part, Operation):
            return Operation(part.operator, tuple(map(only, part.operands)))
        assert isinstance(part, Term)
        return Term(part.value[dimension], part.name) if isinstance(part.value, tuple) else part

    assert isinstance(fact.value, tuple) and fact.expression
    name = say("name.component", name=fact.name, number=dimension + 1)
    return fact._replace(name=name, value=fact.value[dimension], expression=only(fact.expression))


class UpdateRun(UpdateFacts):
    """Subclasses put steps of their own before these, and after."""

    opening: Sequence[Stage]
    closing: Sequence[Stage] = ()
    forks_depend_on_history = False

    @cached_property
    def stages(self) -> list[Stage]:
        draws, rows = range(len(self.draws)), sorted(set(self.draws), key=self.draws.index)

        def walk(prefix: Ref, items: Sequence[int]) -> list[Stage]:
            refs = [(*prefix, item) for item in items]
            last = len(refs) - 1 if len(refs) <= WALKED else 1
            return [Stage(ref, refs[at:] if at == last else [ref]) for at, ref in enumerate(refs[: last + 1])]

        def column(*prefix: str | int) -> list[Ref]:
            return [(*prefix, draw) for draw in draws]

        return [
            *self.opening,
            *walk(("score", 0), draws),
            *walk(("sigma", 0), draws),
            *walk(("part", 0), draws[:1]),
            Stage(("loss", 0), [("loss", 0), *column("part", 0)[1:]]),
            *walk(("error",), draws),
            Stage(("grad_v",), [("grad_v",)]),
            *walk(("grad_u",), rows),
            Stage(("v", 1), [("v", 1)]),
            *walk(("u", 1), rows),
            Stage(("loss", 1), [("loss", 1), *column("sigma", 1), *column("part", 1)]),
            *self.closing,
        ]

    @cached_property
    def revealed_at(self) -> dict[Ref, int]:
        return {ref: index for index, stage in enumerate(self.stages) for ref in stage.reveals}

    def __len__(self) -> int:
        return len(self.stages)

    def phases(self) -> Sequence[int]:
        kinds = [stage.ref[0] for stage in self.stages]
        return [index for index, kind in enumerate(kinds) if not index or kind != kinds[index - 1]]

    def result(self) -> dict[str, Any]:
        names = ("scores", "sigmoids", "loss", "errors", "grad_centre", "grad_context", "centre_after", "context_after")
        return {name: np.asarray(getattr(self.update, name)).tolist() for name in names} | {
            "loss_after": self.after.loss
        }

    def saved(self) -> str:
        raise InputError(say("error.nothing_to_save"))

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, UpdateRun) or not (self.finished and original.finished):
            return Cost(say("cost.none"))
        return Cost(say("cost.update", before=self.update.loss, ours=self.after.loss, theirs=original.after.loss))

    def step(self, index: int) -> Step:
        kind, *where = self.stages[index].ref
        fact = self.explain(self.stages[index].ref)
        function, variable = STATEMENTS["loss" if kind == "part" else str(kind)]
        update = self.after if (kind, *where) == ("loss", 1) else self.update
        anchor = Anchor(function, variable, lambda: update_pair(*update[:2], self.draws, update.rate, self.weights))
        picture = self.picture(index, fact)
        if len(update.centre) * len(self.draws) > 6 and kind in ("grad_v", "grad_u", "v", "u"):
            fact = component(fact)
        return Step(picture, self._narration(index), fact, anchor, knobs=self.knobs())

    def knobs(self) -> list[Knob]:
        return []

    def _narration(self, index: int) -> Text:
        stage, update = self.stages[index], self.update
        kind, item = stage.ref[0], stage.ref[-1]
        if kind == "loss":
            key = "loss" if not item else "fell" if self.after.loss < update.loss else "rose"
            key = "same" if item and self.after.loss == update.loss else key
            return say(f"update.{key}", before=update.loss, after=self.after.loss, count=len(self.draws) - 1)
        if kind in ("grad_v", "v"):
            return say(f"update.{kind}", centre=self.centre_word, word=self.word(0), rate=update.rate)
        assert isinstance(item, int)
        draw = self.draws.index(item) if kind in ("grad_u", "u") else item
        times = self.draws.count(self.draws[draw])
        key = "repeated" if kind == "grad_u" and times > 1 else f"{kind}_{'negative' if draw else 'real'}"
        told = say(
            f"update.{key}",
            centre=self.centre_word,
            word=self.word(draw),
            times=times,
            sigma=float(update.sigmoids[draw]),
        )
        return say("update.and_rest", told=told) if len(stage.reveals) > 1 else told

    def picture(self, index: int, fact: Fact | None, *above: Picture) -> Picture:
        read = {term.ref for term in terms_of(fact.expression)} if fact else set()

        def cell(*ref: str | int) -> Cell:
            at = self.revealed_at.get(ref, 0)
            if at > index:
                return Cell(role=Role.PENDING)
            role = Role.ACTIVE if fact and ref == fact.ref else Role.READ if ref in read else Role.PLAIN
            value: Any = self.explain(ref).value
            text = (
                show_vector(value) if isinstance(value, tuple) else value if isinstance(value, int) else figure(value)
            )
            return Cell(text, role, ref)

        stage = self.stages[index].ref
        moving = stage[0] in ("grad_v", "grad_u", "v", "u")
        item = stage[-1] if stage[0] not in ("loss", "v") and isinstance(stage[-1], int) else 0
        scores, vectors = (
            self._scores(cell, 0 if moving else item),
            self._vectors(cell, item + 1 if stage[0] in ("grad_u", "u") else 0),
        )
        tables: list[Picture] = [scores, vectors]
        if len(self.draws) + len(self.context_words) + 2 * len(above) > 7:  # too tall for a small screen
            tables = [Extra(scores), vectors] if moving else [scores, Extra(vectors)]
        return Row(Column(*above, *tables), Extra(self.beside(index)))

    def _scores(self, cell: Any, focus: int) -> Table:
        columns: list[tuple[Text, Ref]] = [("y", ("label",)), ("s = u·v", ("score", 0)), ("σ(s)", ("sigma", 0))]
        columns += [
            (say("column.loss"), ("part", 0)),
            (say("column.error"), ("error",)),
            (say("column.sigma_after"), ("sigma", 1)),
        ]
        if set(self.weights) == {1}:
            columns.append((say("column.loss_after"), ("part", 1)))
        else:
            columns.insert(1, ("w", ("weight",)))
        rows = [[cell(*prefix, draw) for _, prefix in columns] for draw in range(len(self.draws))]
        rows.append([cell("loss", prefix[1]) if prefix[0] == "part" else Cell() for _, prefix in columns])
        labels = [*(self.label(draw) for draw in range(len(self.draws))), Cell("Σ")]
        title = say("title.scores", centre=self.centre_word)
        return Table(title, [Cell(name) for name, _ in columns], labels, rows, (focus, 0), 7, least_rows=4)

    def label(self, draw: int) -> Cell:
        return Cell(self.word(draw), tint=self.tint(self.draws[draw]))

    def tint(self, row: int) -> int:
        return 2 if row == self.draws[0] else 1

    def _vectors(self, cell: Any, focus: int) -> Table:
        rows = [[cell("v", 0), cell("grad_v"), cell("v", 1)]]
        for row in range(len(self.context_words)):
            moved = (
                [cell("grad_u", row), cell("u", 1, row)]
                if row in self.draws
                else [Cell(), Cell(say("cell.not_drawn"), Role.MUTED)]
            )
            rows.append([cell("u", 0, row), *moved])
        labels = [Cell(f"v({self.centre_word})", tint=0)]
        labels += [Cell(f"u({word})", tint=self.tint(row)) for row, word in enumerate(self.context_words)]
        columns = [Cell(say(f"column.{name}")) for name in ("before", "gradient", "after")]
        return Table(say("title.vectors", rate=self.rate().value), columns, labels, rows, (focus, 0), 19, least_rows=4)

    def beside(self, index: int) -> Picture:
        """Each σ before the update, and after."""
        bars = []
        for draw in range(len(self.draws)):
            for time, name in enumerate(("before", "after")):
                known = self.revealed_at["sigma", time, draw] <= index
                cells = [Cell() if time else self.label(draw), Cell(say(f"column.{name}"), Role.MUTED)]
                value = float(self.at(time).sigmoids[draw]) if known else 0
                bars.append(Bar(cells, value, Role.ACTIVE if time else Role.READ))
        return Bars(say("title.sigmas"), bars, maximum=1, note_width=0)

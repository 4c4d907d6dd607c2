"""Two files compared line by line, as for a word or character error rate."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.words.edit_distance import Costs, distances
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.edit_distance import say
from tui_nlp.lessons.edit_distance.solution import symbols, tidy
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy, Ref

MOST_LINES, MOST_CELLS = 1_000_000, 10**9


class Scored(NamedTuple):
    sources: Sequence[str]
    targets: Sequence[str]
    unit: str
    distances: np.ndarray
    length: int  # of all the targets

    def pair(self, number: int | None) -> tuple[str, str]:
        if (number := number or 1) > len(self.sources):
            raise InputError(say("error.no_line", line=number, count=len(self.sources)))
        return self.sources[number - 1], self.targets[number - 1]

    def explain(self, ref: Ref) -> Fact:
        total = Fact(("files", "total"), say("files.total"), tidy(self.distances.sum()), note=say("files.summed"))
        length = Fact(("files", "length"), say("files.length"), self.length, note=say("files.counted"))
        if ref[1] != "rate":
            return total if ref[1] == "total" else length
        rate = float(self.distances.sum()) / self.length
        return Fact(ref, say(f"files.{self.unit}"), rate, total.term() / length.term())

    def result(self) -> dict[str, Any]:
        total, rate = (self.explain(("files", name)).value for name in ("total", "rate"))
        return {"lines": len(self.sources), "total_distance": total, "error_rate": rate}

    def _item(self, position: int) -> Item:
        distance, text = tidy(self.distances[position]), f"{self.sources[position]} → {self.targets[position]}"
        link = partial(Link, say("files.line", line=position + 1), {"sentence": position + 1}, -1)
        return Item(position + 1, text, distance, say("files.distance", distance=distance), link)

    def report(self) -> Report:
        facts: list[Any] = [self.explain(("files", name)) for name in ("rate", "total", "length")]
        scores = [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in facts]
        return Report(say("files.title"), scores, Lazy(len(self.sources), self._item))


def _lines(data: Data) -> list[str]:
    text = data.text().rstrip()
    if text.count("\n") >= MOST_LINES:
        raise InputError(say("error.many_lines", file=data.name, limit=MOST_LINES))
    return [line.strip() for line in text.split("\n")] if text else []


@lru_cache(maxsize=2)
def scored(
    test: Data, reference: Data, unit: str, insert: float, delete: float, substitute: float,
    pairs: tuple[tuple[tuple[Hashable, Hashable], float], ...],
) -> Scored:  # fmt: skip
    sources, targets = _lines(test), _lines(reference)
    if not targets:
        raise InputError(say("error.empty", file=reference.name))
    if len(sources) != len(targets):  # an empty line is an empty string only where the files pair up that way
        counts = {"test": test.name, "reference": reference.name, "ours": len(sources), "theirs": len(targets)}
        sources, targets = [*filter(None, sources)], [*filter(None, targets)]
        if len(sources) != len(targets):
            raise InputError(say("error.unequal", **counts))
    old, new = _cut(sources, unit, test.name), _cut(targets, unit, reference.name)
    if sum(len(a) * len(b) for a, b in zip(old, new, strict=True)) > MOST_CELLS:
        raise InputError(say("error.many_cells", limit=MOST_CELLS))
    found = distances(old, new, Costs(insert, delete, substitute, dict(pairs)))
    return Scored(sources, targets, unit, found, sum(map(len, new)))


def _cut(lines: Sequence[str], unit: str, name: str) -> list[Sequence[str]]:
    found: list[Sequence[str]] = []
    try:
        found.extend(symbols(line, unit, "") for line in lines)
    except InputError:
        symbols(lines[len(found)], unit, say("files.place", file=name, line=len(found) + 1))
    return found

"""A file, searched a line at a time as grep does, each line under the step limit."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

from tui_nlp.engines.words.regex import Groups, expand
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.regex import say
from tui_nlp.lessons.regex.prose import short
from tui_nlp.lessons.regex.trace import Query, check_replacement
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Item, Progress, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Bar, Bars, Cell, Ref

MOST_STOPPED = 10  # lines that may hit the limit before the search is given up
SLICE_SECONDS, COMMONEST, CONTEXT = 0.004, 20, 200


class Survey:
    def __init__(self, query: Query, data: Data) -> None:
        self.query, self.name = query, data.name
        self.lines = data.text().removesuffix("\n").split("\n")
        if self.lines == [""]:
            raise InputError(say("error.empty_file", file=data.name))
        self.searched = self.steps = 0
        self.found: dict[int, list[Groups]] = {}  # by line, from 0
        self.stopped: list[int] = []

    def line(self, number: int | None) -> str:
        if number is None:
            return next((line for line in self.lines if line.strip()), "")
        if number > len(self.lines):
            raise InputError(say("error.line", number=number, file=self.name, count=len(self.lines)))
        return self.lines[number - 1]

    @property
    def finished(self) -> bool:
        return self.searched == len(self.lines) or len(self.stopped) == MOST_STOPPED

    def work(self, seconds: float = SLICE_SECONDS) -> None:
        deadline = time.perf_counter() + seconds
        while not self.finished and time.perf_counter() < deadline:
            matches, steps, stopped = self.query.search(self.lines[self.searched])
            if matches:
                self.found[self.searched] = matches
            if stopped:
                self.stopped.append(self.searched)
            self.searched, self.steps = self.searched + 1, self.steps + steps

    def progress(self) -> Progress:
        return Progress(self.searched / len(self.lines), say("report.progress", line=self.searched))

    def _texts(self, line: int) -> list[str]:
        return [expand([0], self.lines[line], groups) for groups in self.found.get(line, ())]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(text for line in self.found for text in self._texts(line))

    def totals(self) -> dict[str, int]:
        return {
            "count": self.counts.total(),
            "matching_lines": len(self.found),
            "lines": self.searched,
            "steps": self.steps,
        }

    def result(self) -> dict[str, Any]:
        stopped = {"stopped": bool(self.stopped), "stopped_lines": [line + 1 for line in self.stopped]}
        return self.totals() | stopped | {"commonest": self.counts.most_common(COMMONEST)}

    def explain(self, ref: Ref) -> Fact:
        if ref[1] == "text":
            text, count = self.counts.most_common(COMMONEST)[int(ref[2])]
            return Fact(ref, f"“{short(text)}”", count, note=say("fact.file", file=self.name))
        name = str(ref[1])
        return Fact(ref, say(f"report.{name}"), self.totals()[name], note=say("fact.file", file=self.name))

    def report(self, link: Callable[[int], Link]) -> Report:
        scores = [(say(f"report.{name}"), Cell(total, ref=("file", name))) for name, total in self.totals().items()]
        items = [self._item(line, link) for line in sorted({*self.found, *self.stopped})]
        bars = [
            Bar([Cell(short(text, 24) or "“”"), Cell(count, ref=("file", "text", rank))], count)
            for rank, (text, count) in enumerate(self.counts.most_common(COMMONEST))
        ]
        key = "report.stopped_title" if self.stopped else "report.title"
        title = say(key, file=self.name, pattern=short(self.query.source, 24), count=len(self.stopped))
        return Report(title, scores, items, Bars(say("report.commonest"), bars) if bars else None)

    def _item(self, line: int, link: Callable[[int], Link]) -> Item:
        count, stopped = len(self.found.get(line, ())), line in self.stopped
        summary = say("report.stopped") if stopped else say("report.matches", count=count)
        return Item(line + 1, self.lines[line][:CONTEXT], stopped, summary, partial(link, line + 1))

    def written(self) -> Iterator[str]:
        """The file after substitution or, with no replacement, each match on a line of its own."""
        if self.stopped:
            raise InputError(say("error.stopped", file=self.name, line=self.stopped[0] + 1))
        if self.query.replacement is None:
            return (text + "\n" for line in self.found for text in self._texts(line))
        for matches in self.found.values():
            check_replacement(self.query, matches)
        return (self.query.replace(text, self.found.get(line, ())) + "\n" for line, text in enumerate(self.lines))


survey_of = lru_cache(2)(Survey)

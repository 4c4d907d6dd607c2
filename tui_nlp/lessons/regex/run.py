"""The steps of a search."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.words import regex
from tui_nlp.engines.words.regex_tree import Either, Repeat
from tui_nlp.language import Text
from tui_nlp.lessons.regex import facts, prose, say
from tui_nlp.lessons.regex.picture import Pictures
from tui_nlp.lessons.regex.survey import Survey
from tui_nlp.lessons.regex.trace import CHOICES, Trace
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Progress, Report, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Ref

# The function behind each kind of move, and which of its assignments to `after`.
SOURCES: dict[str, tuple[Callable[..., object], int]] = {
    "test": (regex.compare, 0), "stop": (regex.repeat, 0), "more": (regex.repeat, 1), "take": (regex.repeat, 2),
    "full": (regex.repeat, 2), "left": (regex.either, 0), "right": (regex.either, 0), "look": (regex.look_around, 0),
    "no_room": (regex.look_around, 0), "close": (regex.close, 0), "match": (regex.accept, 0), "seen": (regex.accept, 0),
}  # fmt: skip


class RegexRun(Run):
    def __init__(self, trace: Trace, survey: Survey | None = None, line: int | None = None) -> None:
        self.trace, self.survey, self.pictures = trace, survey, Pictures(trace)
        self.line, self.heading = line, f"(?{trace.query.flags})" if trace.query.flags else ""
        if survey:
            self.heading = say("heading.line", file=survey.name, line=line) if line else survey.name
            self.pace = self.pace if line or survey.finished else math.inf

    @property
    def remarks(self) -> Sequence[Text]:  # type: ignore[override]
        if self.survey and self.survey.stopped:
            return [say("remark.stopped_lines", line=self.survey.stopped[0] + 1)]
        return [say("remark.stopped", limit=self.trace.limit)] if self.trace.stopped else []

    def __len__(self) -> int:
        return self.trace.last + 2

    def step(self, index: int) -> Step:
        trace, picture = self.trace, self.pictures.of(index)
        knobs = [facts.limit_knob(trace)]
        if index == 0:
            anchor = Anchor(regex.begin, "state", partial(regex.begin, trace.pattern, 0))
            whole_file = self.survey and not self.line
            return Step(picture, say("step.file") if whole_file else prose.opening(trace), None, anchor, knobs=knobs)
        if index > trace.last:
            again = partial(regex.search, trace.moves, trace.limit, trace.query.first)
            anchor = Anchor(regex.search, "return", again, occurrence=int(not trace.stopped))
            return Step(picture, prose.closing(trace), facts.steps(trace), anchor, knobs=knobs)
        move = trace.move(index)
        formula = facts.position(trace, index) if trace.state(index).position != move.before.position else None
        if move.kind == "match":
            formula = facts.length(trace, trace.found_by(index) - 1)
        return Step(picture, prose.narration(trace, index), formula, self._anchor(index), self._decision(index))

    def _anchor(self, step: int) -> Anchor:
        trace, move = self.trace, self.trace.move(step)
        if move.kind == "back" and move.before.saved:
            return Anchor(regex.backtrack, "after", partial(regex.backtrack, move.before.saved, move.before))
        function, occurrence = SOURCES[move.kind]
        again = partial(regex.advance, move.before, trace.text, step, step in trace.flipped)
        return Anchor(function, "after", again, occurrence=occurrence)

    def _decision(self, step: int) -> Decision | None:
        move, flipped = self.trace.move(step), step in self.trace.flipped
        if move.kind not in CHOICES:
            return None
        assert isinstance(move.node, Repeat | Either)
        ways = (
            ("left", "right") if isinstance(move.node, Either) else ("more", "stop")[:: 1 if move.node.greedy else -1]
        )
        options = [
            Option(
                say(f"choice.{way}"),
                Fork(step, "way", value=order),
                say(f"choice.{order}"),
                flipped == other,
                not other,
            )
            for way, order, other in zip(ways, ("usual", "other"), (False, True), strict=True)
        ]
        return Decision(say("choice.question", piece=prose.written(self.trace, move.node.piece)), options)

    def explain(self, ref: Ref) -> Fact:
        return self.survey.explain(ref) if self.survey and ref[0] == "file" else facts.explain(self.trace, ref)

    def phases(self) -> Sequence[int]:
        """Each attempt that gets past its first step, and each match."""
        trace = self.trace
        return sorted({0, *(step for step in trace.attempts if trace.move(step).after), *trace.match_steps})

    def result(self) -> dict[str, Any]:
        if self.survey:
            return self.survey.result()
        trace = self.trace
        matches = [trace.matched(match) for match in range(len(trace.matches))]
        result = {
            "first_match": matches[0] if matches else None,
            "matches": matches,
            "count": len(matches),
            "spans": [groups[0] for groups in trace.matches],
            "groups": [[span and trace.text[slice(*span)] for span in groups[1:]] for groups in trace.matches],
            "steps": trace.last,
            "backtracks": len(trace.backs),
            "stopped": trace.stopped,
        }
        if trace.query.replacement is not None:
            result["substituted"] = None if trace.stopped else trace.query.replace(trace.text, trace.matches)
        return result

    def cost(self, original: RegexRun, index: int) -> Cost:
        ours, theirs = self.trace, original.trace
        spans = [[groups[0] for groups in trace.matches] for trace in (ours, theirs)]
        if ours.stopped != theirs.stopped:
            return Cost(say("cost.stopped" if ours.stopped else "cost.finished", steps=ours.last))
        if spans[0] == spans[1]:
            return Cost(say("cost.same", steps=ours.last, before=theirs.last))
        match = next(n for n in range(len(spans[0]) + 1) if spans[0][n : n + 1] != spans[1][n : n + 1])
        now, before = (
            f"“{prose.short(trace.matched(match))}”" if match < len(trace.matches) else say("cost.none")
            for trace in (ours, theirs)
        )
        return Cost(say("cost.differs", number=match + 1, now=now, before=before, steps=ours.last, were=theirs.last))

    def divergence(self, original: RegexRun) -> int | None:
        return min([*self.trace.flipped, len(self) - 1, len(original) - 1])

    @property
    def finished(self) -> bool:
        return self.survey is None or self.survey.finished

    def work(self) -> None:
        if self.survey:
            self.survey.work()

    def landing(self) -> int:
        self.pace = 1.0
        return 0

    def progress(self) -> Progress:
        return self.survey.progress() if self.survey else super().progress()

    def report(self) -> Report | None:
        return self.survey.report(self._link) if self.survey else None

    def _link(self, line: int) -> Link:
        """Opens a line at the attempt that first succeeds."""
        assert self.survey
        trace = Trace(self.trace.query, self.survey.line(line), ())
        goal = trace.match_steps[0] if trace.matches and not trace.stopped else trace.last
        return Link(say("report.open"), {"sentence": line}, max(step for step in trace.attempts if step <= goal))

    def labelled(self) -> Iterable[str]:
        assert self.survey
        return self.survey.written()

"""A run of the lesson: one method's search, then the comparison of all three."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.sequences import spans
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.alignment import Alignment
from tui_nlp.lessons.segment.comparison import Comparison
from tui_nlp.lessons.segment.entries import entry
from tui_nlp.lessons.segment.task import Search, Task, spelled
from tui_nlp.lessons.trellis.narration import joined
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Ref

if TYPE_CHECKING:
    from tui_nlp.lessons.segment.evaluation import Evaluation


def search_of(task: Task, method: str, forks: Sequence[Fork] = (), logs: bool = True) -> Search:
    if method == "hmm":
        from tui_nlp.lessons.segment.tagging import Tagging

        return Tagging(task, forks, logs)
    from tui_nlp.lessons.segment.scanning import Scanning

    return Scanning(task, forks, method == "backward")


class SegmentRun(Run):
    def __init__(self, task: Task, method: str, search: Search, evaluation: Evaluation | None) -> None:
        self.task, self.method, self.search, self.evaluation = task, method, search, evaluation
        self.comparison = Comparison(task, method, search.words)
        self.heading, self.forks_depend_on_history = say(f"heading.{method}"), method != "hmm"

    def __len__(self) -> int:
        return len(self.search) + len(self.comparison)

    def phases(self) -> Sequence[int]:
        return [*self.search.phases(), len(self.search)]

    def step(self, index: int) -> Step:
        closing = index - len(self.search)
        return self.search.step(index) if closing < 0 else self.comparison.step(closing)

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "entry":
            return entry(self.task.segmenter, str(ref[1]))
        if ref[0] == "test" and self.evaluation:
            return self.evaluation.explain(ref)
        return (self.comparison if ref[0] in ("text", "tally") else self.search).explain(ref)

    def result(self) -> dict[str, Any]:
        result = {"words": self.search.words, "method": self.method, **self.search.result()}
        score = spans.score(self.search.words, self.task.gold)._asdict() if self.task.gold else {}
        if self.evaluation is None:
            return result | score
        result |= {"sentences": len(self.evaluation.texts)} | ({"sentence_score": score} if score else {})
        return result | (self.evaluation.score(self.method)._asdict() if self.evaluation.has_gold else {})

    def divergence(self, original: Any) -> int | None:
        return self.search.divergence(original.search)

    def cost(self, original: Any, index: int) -> Cost:
        before, after, gold = original.search.words, self.search.words, self.task.gold
        words = {"original": before, "fork": after}
        changes, summary = Alignment(words), self.search.price(original.search)
        if changes.disputes:
            old, new = (spelled(changes.words_in(name, changes.disputes[0]), 4) for name in words)
            summary = joined(say("cost.changed", old=old, new=new), summary)
        if gold and changes.disputes:
            summary = joined(summary, say("cost.f1", old=spans.score(before, gold).f1, new=spans.score(after, gold).f1))
        if index < min(len(self.search), len(original.search)):
            return Cost(summary)
        return Cost(summary, Alignment(words | ({"gold": gold} if gold else {})).view(say("title.fork")))

    def report(self) -> Report | None:
        return self.evaluation.report(self.method, self._link) if self.evaluation else None

    def _link(self, number: int) -> Link:
        assert self.evaluation
        search = search_of(Task(self.task.segmenter, *self.evaluation.sentence(number)), self.method)
        return Link(say("report.open"), {"sentence": number}, search.first_mistake() if self.evaluation.has_gold else 0)

    def saved(self) -> bytes:
        return self.task.segmenter.saved()

    def labelled(self) -> Iterable[str]:
        assert self.evaluation
        return self.evaluation.labelled(self.method)

"""Scoring one sentence of another parser's output, a gold word a step."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from tui_nlp.engines.syntax.alignment import NO_MATCH, f1, right_heads
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.scoring import Scoring, Side
from tui_nlp.lessons.parse.sentence import quoted
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Arc, Arcs, Bar, Bars, Cell, Column, Picture, Ref, Role, Row


class ScoringRun(Run):
    def __init__(self, scoring: Scoring, number: int | None) -> None:
        self.scoring, self.whole_file = scoring, number is None
        self.heading = say("heading.scoring", file=scoring.system.name)
        self.golds = scoring.span(number or 1)
        start, end = scoring.gold.words[self.golds[0]].start, scoring.gold.words[self.golds[-1]].end
        words = scoring.system.words
        self.ours = range(
            bisect_right(words, start, key=lambda w: w.end), bisect_left(words, end, key=lambda w: w.start)
        )
        self.same_words = [scoring.matches[word] for word in self.golds] == list(self.ours)

    def __len__(self) -> int:
        return len(self.golds) + 1

    def phases(self) -> Sequence[int]:
        return [0, *(step for step, word in enumerate(self.golds, 1) if not self.scoring.labelled[word])]

    def step(self, index: int) -> Step:
        found = self.scoring
        anchor = Anchor(right_heads, "right", lambda: right_heads(found.matches, found.gold.heads, found.system.heads))
        narration = (
            self._verdict(self.golds[index - 1])
            if index
            else say("scoring.start" if self.same_words else "scoring.unlike")
        )
        return Step(self._picture(index), narration, self.explain(("f1", index, "LAS")), anchor)

    def _picture(self, index: int) -> Picture:
        found, judged = self.scoring, self.golds[:index]
        roles = {word: Role.CHOSEN if found.labelled[word] else Role.WRONG for word in judged}
        current = judged[-1] if judged else NO_MATCH
        match = found.matches[current] if judged else NO_MATCH
        gold = _tree(found.gold, self.golds, roles, current)
        ours = _tree(found.system, self.ours, {found.matches[word]: role for word, role in roles.items()}, match)
        shares = {name: f1(self._right(index, name), len(self.golds), len(self.ours)) for name in ("UAS", "LAS")}
        bars = [Bar([Cell(f"{name} {x:4.0%}", ref=("f1", index, name))], x, Role.READ) for name, x in shares.items()]
        scores = Bars("", bars, maximum=1, note_width=0)
        if self.same_words:
            return Column(
                ours._replace(mirror=gold.arcs, mirror_title=say("panel.gold"), arcs_title=say("panel.built")), scores
            )
        ours = ours._replace(title=say("panel.built"), focus=ours.focus or gold.focus)
        return Column(Row(gold._replace(title=say("panel.gold")), ours), scores)

    def _verdict(self, word: int) -> Text:
        found, match = self.scoring, self.scoring.matches[word]
        names = {"word": quoted(found.gold.words[word].form), "label": quoted(found.gold.labels[word])}
        names["head"] = _head(found.gold, word)
        if match == NO_MATCH:
            return say("scoring.unmatched", **names)
        if not found.attached[word]:
            return say("scoring.head", **names, found=_head(found.system, match))
        if not found.labelled[word]:
            return say("scoring.label", **names, found=quoted(found.labels[word]))
        return say("scoring.right", **names)

    def _right(self, index: int, name: str) -> int:
        outcomes = self.scoring.attached if name == "UAS" else self.scoring.labelled
        return sum(outcomes[word] for word in self.golds[:index])

    def explain(self, ref: Ref) -> Fact:
        _, index, name = ref
        right = self._right(int(index), str(name))
        sizes = Term(len(self.golds), say("name.gold_words")) + Term(len(self.ours), say("name.predicted_words"))
        expression = Term(2) * Term(right, say("name.right_so_far")) / sizes
        return Fact(ref, str(name), f1(right, len(self.golds), len(self.ours)), expression, note=say("note.f1"))

    def result(self) -> dict[str, Any]:
        if self.whole_file:
            return self.scoring.result()
        return {name.lower(): self.explain(("f1", len(self.golds), name)).value for name in ("UAS", "LAS")}

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("error.predicted_alone"))

    def report(self) -> Report:
        return self.scoring.report

    def saved(self) -> bytes:
        raise InputError(say("error.nothing_to_save"))

    def labelled(self) -> Iterable[str]:
        raise InputError(say("error.predicted_alone"))


def _head(side: Side, word: int) -> str:
    head = side.heads[word]
    return "ROOT" if head is None else quoted(side.words[head].form)


def _tree(side: Side, span: range, roles: dict[int, Role], current: int) -> Arcs:
    """A stretch of one file. An arc whose head lies outside it is not drawn."""
    words = [Cell(side.words[word].form, Role.ACTIVE if word == current else Role.PLAIN) for word in span]
    arcs = [
        Arc(0 if head is None else head - span.start + 1, place, side.labels[word], roles.get(word, Role.MUTED))
        for place, word in enumerate(span, 1)
        if (head := side.heads[word]) is None or head in span
    ]
    return Arcs("", [Cell("ROOT"), *words], arcs, focus=current - span.start + 1 if current in span else 0)

"""The closing steps: the three methods side by side and, given gold, precision, recall and F1."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from tui_nlp.engines.sequences import spans
from tui_nlp.language import Text
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.alignment import Alignment
from tui_nlp.lessons.segment.models import METHODS
from tui_nlp.lessons.segment.scores import SYMBOLS, score_fact, score_table
from tui_nlp.lessons.segment.task import Task, quoted, spelled
from tui_nlp.lessons.trellis.narration import joined
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Ref, Role, Table, TokenLine, Tokens

TALLIES = ("words", "singles", "unlisted")
OPERANDS = {"precision": ("correct", "predicted"), "recall": ("correct", "gold"), "f1": ("precision", "recall")}


class Comparison:
    """`words` are those that `method` found, forks included. The other two methods run as they are."""

    def __init__(self, task: Task, method: str, words: list[str]) -> None:
        self.task, self.method, self.words, self.gold = task, method, words, task.gold

    def __len__(self) -> int:
        return 1 + len(SYMBOLS) * (self.gold is not None)

    @cached_property
    def found(self) -> dict[str, Sequence[str]]:
        segment, text = self.task.segmenter.segment, self.task.text
        return {method: self.words if method == self.method else segment([text], method)[0] for method in METHODS}

    @cached_property
    def scores(self) -> dict[str, spans.Score]:
        return {method: spans.score(words, self.gold) for method, words in self.found.items()} if self.gold else {}

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.found | ({"gold": self.gold} if self.gold else {}))

    def step(self, index: int) -> Step:
        aligned, gold = self.alignment.view(say("title.compare")), self.gold
        if index == 0 or gold is None:
            anchor = Anchor(spans.boundaries, "return", lambda: spans.boundaries(self.words))
            below = [self._scores(""), Extra(self._bars("f1"))] if gold else [self._tallies]
            return Step(Column(aligned, *below), self._verdict(), anchor=anchor)
        measure = list(SYMBOLS)[index - 1]
        anchor = Anchor(spans.score, measure, lambda: spans.score(self.words, gold))
        picture = Column(self._spans(measure, gold), self._scores(measure), Extra(self._bars(measure)), Extra(aligned))
        return Step(picture, self._scoring(measure, gold), self.explain(("text", self.method, measure)), anchor)

    def _verdict(self) -> Text:
        alignment = self.alignment
        if not alignment.disputes:
            return say("compare.all_right" if self.gold else "compare.agree", words=spelled(self.words))
        stretch = alignment.disputes[0]
        by_cut: dict[str, list[Text]] = {}
        for method in METHODS:
            by_cut.setdefault(spelled(alignment.words_in(method, stretch), 4), []).append(say(f"method.{method}"))
        if len(by_cut) == 1:
            by_cut = {words: [say("compare.all")] for words in by_cut}
        cuts = tuple(say("compare.cut", words=words, methods=tuple(methods)) for words, methods in by_cut.items())
        found = say("compare.differ", count=len(alignment.disputes), cuts=cuts)
        if self.gold:
            return joined(found, say("compare.gold", words=spelled(alignment.words_in("gold", stretch), 4)))
        return joined(found, say("compare.no_gold"))

    def _scores(self, measure: str) -> Table:
        def role(method: str, column: str) -> Role:
            if method != self.method or not measure:
                return Role.PLAIN
            return Role.ACTIVE if column == measure else Role.READ if column in OPERANDS[measure] else Role.PLAIN

        return score_table("text", self.scores, role)

    def _bars(self, measure: str) -> Bars:
        def bar(method: str) -> Bar:
            value, role = getattr(self.scores[method], measure), Role.READ if method == self.method else Role.PLAIN
            figure = Cell(f"{SYMBOLS[measure]} {value:.3f}", ref=("text", method, measure))
            return Bar([Cell(say(f"method.{method}"), Role.MUTED), figure], value, role)

        return Bars("", list(map(bar, METHODS)), maximum=1, widths=(0, 8), note_width=0)

    @cached_property
    def _tallies(self) -> Table:
        rows = [
            [Cell(self._tally(method, what), ref=("tally", method, what)) for what in TALLIES] for method in METHODS
        ]
        labels = [Cell(say(f"method.{method}")) for method in METHODS]
        return Table("", [Cell(say(f"name.{what}")) for what in TALLIES], labels, rows)

    def _tally(self, method: str, what: str) -> int:
        words, listed = self.found[method], self.task.segmenter.dictionary.words
        if what == "words":
            return len(words)
        return sum(len(word) == 1 if what == "singles" else word not in listed for word in words)

    def _spans(self, measure: str, gold: Sequence[str]) -> Tokens:
        """Both segmentations with each word's span. The one that the measure counts over is marked."""
        lines = [
            self._span_line(self.method, self.words, gold, measure != "recall"),
            self._span_line("gold", gold, self.words, measure != "precision"),
        ]
        return Tokens(say("title.spans"), lines, width=76)

    def _span_line(self, name: str, words: Sequence[str], others: Sequence[str], marked: bool) -> TokenLine:
        right, cuts = spans.found_in(words, others), self.alignment.cuts[name]

        def chip(place: int) -> Cell:
            role = Role.PLAIN if not marked else Role.CHOSEN if right[place] else Role.WRONG
            return Cell(words[place], role, ("entry", words[place]))

        under = Lazy(len(words), lambda place: Cell(f"{cuts[place]}–{cuts[place + 1]}", Role.MUTED))
        return TokenLine(Cell(say(f"method.{name}")), Lazy(len(words), chip), int(right.argmin()), under)

    def _scoring(self, measure: str, gold: Sequence[str]) -> Text:
        score = self.scores[self.method]
        if measure == "f1":
            top = max(other.f1 for other in self.scores.values())
            best = tuple(say(f"method.{method}") for method, other in self.scores.items() if other.f1 > top - 1e-12)
            return joined(say("score.f1"), say("score.tie" if len(best) == len(METHODS) else "score.best", best=best))
        words, others = (self.words, gold) if measure == "precision" else (gold, self.words)
        found = say(f"score.{measure}", correct=score.correct, total=len(words))
        if score.correct == len(words):
            return found
        return joined(
            found, say(f"score.{measure}_miss", word=quoted(words[int(spans.found_in(words, others).argmin())]))
        )

    def explain(self, ref: Ref) -> Fact:
        method, what = str(ref[1]), str(ref[2])
        if ref[0] == "text":
            return score_fact(ref, self.scores[method])
        return Fact(ref, say(f"name.{what}"), self._tally(method, what), note=say(f"fact.{what}"))

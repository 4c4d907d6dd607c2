"""The text as it is cut, over the rules that are being tried and the types found so far."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from tui_nlp.engines.words import split
from tui_nlp.engines.words.sentences import QUESTIONS
from tui_nlp.lessons.tokenize import say
from tui_nlp.lessons.tokenize.facts import explain, short
from tui_nlp.lessons.tokenize.passage import Moment, Passage
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Lazy, Picture, Role, Row, Series, Table, TokenLine, Tokens

ROWS = 8  # of the panels beneath the text
CURVE_POINTS = 200
TINTS = {"clitic": 1, "compound": 1, "number": 2, "price": 2, "abbreviation": 3, "address": 4, "tag": 4, "emoji": 5}
TINTS |= {"word": 0, "chunk": 0, "chinese": 2}


class Pictures:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.chunk_ends = [chunk.end() for chunk in re.finditer(r"\S+", passage.text)]

    def of(self, step: int) -> Picture:
        moment = self.passage.moment(step)
        panels = {"end": self._questions, "fold": self._folds, "done": self._summary}
        work = panels.get(moment.phase, self.rules)(moment)
        return Column(self.text(moment), Row(work, self._types(step, moment)), Extra(self._curve(moment)))

    def text(self, moment: Moment) -> Tokens:
        """One line until sentences are found, and then a line for each."""
        passage = self.passage
        done = set(passage.folds[: moment.folded])
        verdict = passage.verdicts[moment.judged - 1] if moment.phase == "end" else None
        form = passage.folds[moment.folded - 1] if moment.phase == "fold" else None
        focus = (
            verdict.mark if verdict else passage.words.index(form) if form else (moment.cut - 1) * (not moment.judged)
        )

        def cell(number: int) -> Cell:
            if number >= moment.cut:
                return Cell(self._uncut(moment.cut, number - moment.cut), Role.MUTED if moment.cut else Role.PLAIN)
            token, role = passage.tokens[number], Role.PLAIN
            if token.text == form or (number == focus and moment.phase in ("cut", "end")):
                role = Role.ACTIVE
            elif verdict and number == verdict.end:
                role = Role.READ
            elif number in passage.gold:
                role = Role.WRONG
            elif token.start in passage.forced_rules or (token.start in passage.forced_ends and moment.judged):
                role = Role.AT_RISK
            shown = token.text.casefold() if token.text in done else token.text
            return Cell(shown, role, ("token", number), TINTS.get(token.rule))

        total = moment.cut + len(self.chunk_ends) - self._chunks_before(moment.cut)
        known = bisect_right(passage.bounds, passage.verdicts[moment.judged - 1].end) if moment.judged else 1
        bounds = passage.bounds[:known] + [total] * (passage.bounds[known - 1] < total)

        def line(number: int) -> TokenLine:
            first, label = bounds[number], str(number + 1) if number + 1 < known else ""
            cells = Lazy(bounds[number + 1] - first, lambda offset: cell(first + offset))
            return TokenLine(Cell(label), cells, min(max(focus - first, 0), len(cells) - 1))

        lines, at = Lazy(len(bounds) - 1, line), max(bisect_right(bounds, focus) - 1, 0)
        rows = max(min(len(passage.text) // 40 + len(passage.bounds) - 1, 8), 3)
        width = len(str(len(passage.bounds) - 1))
        title = say(f"panel.{moment.phase}")
        return Tokens(title, lines, at, True, 76, 3, 200, rows + 2, label_width=width, airy=True)

    def _chunks_before(self, cut: int) -> int:
        return bisect_right(self.chunk_ends, self.passage.tokens[cut - 1].end) if cut else 0

    def _uncut(self, cut: int, offset: int) -> str:
        """What still lies between two spaces."""
        chunk = self._chunks_before(cut) + offset
        start = self.chunk_ends[chunk - 1] if offset else self.passage.tokens[cut - 1].end if cut else 0
        return self.passage.text[start : self.chunk_ends[chunk]].lstrip()

    def rules(self, moment: Moment) -> Table:
        """Those above the winner have failed. Those below are not tried, but show what they would have taken."""
        rules, token = self.passage.recipe.rules, self.passage.tokens[moment.cut - 1] if moment.cut else None
        offers = split.offers(self.passage.text, token.start, rules) if token else {}
        winner = rules.index(token.rule) if token else -1
        rows = []
        for place, name in enumerate(rules):
            outcome = Cell(short(offers.get(name, ""), 12), Role.CHOSEN if place == winner else Role.MUTED)
            if place < winner and name not in offers:
                outcome = Cell(say("no_match"), Role.MUTED)
            label = Cell(say(f"rule.{name}"), Role.ACTIVE if place == winner else Role.PLAIN, tint=TINTS.get(name))
            rows.append([label, Cell(say(f"sample.{name}"), Role.MUTED), outcome])
        return _table("panel.rules", rows, max(winner, 0))

    def _questions(self, moment: Moment) -> Table:
        reason = list(QUESTIONS).index(self.passage.verdicts[moment.judged - 1].reason)
        rows = []
        for place, (question, ends) in enumerate(QUESTIONS.items()):
            outcome = Cell(say("no") if place < reason else "", Role.MUTED)
            if place == reason:
                outcome = Cell(say("yes_ends" if ends else "yes_goes_on"), Role.CHOSEN)
            rows.append([Cell(say(f"question.{question}"), Role.ACTIVE if place == reason else Role.PLAIN), outcome])
        return _table("panel.questions", rows, reason)

    def _folds(self, moment: Moment) -> Table:
        def row(number: int) -> list[Cell]:
            form, now = self.passage.folds[number], number == moment.folded - 1
            role = Role.ACTIVE if now else Role.PLAIN if number < moment.folded else Role.PENDING
            return [Cell(short(form, 20), Role.READ if now else Role.PLAIN), Cell(short(form.casefold(), 20), role)]

        return _table("panel.folds", Lazy(len(self.passage.folds), row), moment.folded - 1)

    def _summary(self, moment: Moment) -> Table:
        refs = [("chunks",), ("tokens",), ("types", self.passage.last), ("ratio",), ("sentences",)]
        facts = [explain(self.passage, ref) for ref in refs]
        return _table("panel.summary", [[Cell(fact.name), Cell(fact.term().value, ref=fact.ref)] for fact in facts], 0)  # type: ignore[arg-type]

    def _types(self, step: int, moment: Moment) -> Tokens:
        passage, counts = self.passage, self.passage.counts(step)
        names = sorted(counts, key=counts.__getitem__, reverse=True) if moment.phase == "done" else list(counts)
        now = passage.words[moment.cut - 1] if moment.phase == "cut" else None
        now = passage.folds[moment.folded - 1].casefold() if moment.phase == "fold" else now

        def cell(number: int) -> Cell:
            name, count = names[number], counts[names[number]]
            role = Role.ACTIVE if name == now else Role.PLAIN
            text = short(name, 14) + f" ×{count:,}" * (count > 1)
            return Cell(text, role, ("count", step, name), 1 if count > 1 else None)

        line = TokenLine(Cell(), Lazy(len(names), cell), names.index(now) if now else 0)
        title = say("panel.types", tokens=moment.cut, types=len(names))
        return Tokens(title, [line], wrap=True, width=28, height=ROWS, most_width=200)

    def _curve(self, moment: Moment) -> Curve:
        seen, total = self.passage.seen, len(self.passage.tokens)
        places = [*range(0, moment.cut, total // CURVE_POINTS + 1), moment.cut]
        series = [
            Series(say("name.types"), places, [seen[place] for place in places], Role.READ, ("types", moment.cut))
        ]
        return Curve(
            say("panel.curve"), series, (0, total), (0, seen[-1] + seen[-1] % 2), say("name.tokens"), height=10
        )


def _table(title: str, rows: Sequence[Sequence[Cell]], focus: int) -> Table:
    """Every phase's table is as wide as the others, so that the types beside it stand still."""
    width = {2: 22, 3: 14}[len(rows[0])]
    return Table(say(title), (), (), rows, (focus, 0), width, "l", height=ROWS)

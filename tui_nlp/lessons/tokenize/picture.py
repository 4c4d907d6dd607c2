"""The text as it is cut, over the rules that are being tried and the types found so far."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property

from tui_nlp.engines.words import split
from tui_nlp.engines.words.sentences import QUESTIONS
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.tokenize import say
from tui_nlp.lessons.tokenize.facts import explain
from tui_nlp.lessons.tokenize.passage import Moment, Passage
from tui_nlp.lessons.tokenize.pieces import Pieces
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Lazy, Picture, Role, Row, Series, Table, TokenLine, Tokens

ROWS = 8  # of the panels beneath the text
CURVE_POINTS = 200
AHEAD, COMPARED = 18, 300  # characters shown under a rule, and cut in every style
TINTS = {"clitic": 1, "compound": 1, "number": 2, "price": 2, "abbreviation": 3, "address": 4, "tag": 4, "emoji": 5}
TINTS |= {"word": 0, "chunk": 0, "chinese": 2}


class Pictures:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.pieces = Pieces(passage)

    def of(self, step: int) -> Picture:
        moment = self.passage.moment(step)
        panels = {"end": self._questions, "normal": self._standards, "fold": self._folds, "done": self._summary}
        work = Row(panels.get(moment.phase, self.rules)(moment), self._types(step, moment))
        focus, cell = self._cells(moment)
        is_cutting = moment.phase in ("start", "cut")
        main = self.pieces.tree(moment.cut, cell) if is_cutting else self._sentences(moment, focus, cell)
        return Column(main, work, Extra(self._styles), Extra(self._curve(moment)))

    def _cells(self, moment: Moment) -> tuple[int, Callable[[int], Cell]]:
        """The token in question, and how each token looks."""
        passage, words = self.passage, self.passage.spelled(moment.normalized)
        done = set(passage.folds[: moment.folded])
        verdict = passage.verdicts[moment.judged - 1] if moment.phase == "end" else None
        form = passage.folds[moment.folded - 1] if moment.phase == "fold" else None
        focus = verdict.mark if verdict else words.index(form) if form else (moment.cut - 1) * (not moment.judged)
        focus = passage.places[moment.normalized - 1] if moment.phase == "normal" else focus

        def cell(number: int) -> Cell:
            token, word, role = passage.tokens[number], words[number], Role.PLAIN
            is_overruled = token.start in passage.forced_ends or token.start in passage.forced_forms
            if word == form or (number == focus and moment.phase in ("cut", "end", "normal")):
                role = Role.ACTIVE
            elif verdict and number == verdict.end:
                role = Role.READ
            elif number in passage.gold:
                role = Role.WRONG
            elif token.start in passage.forced_rules or (is_overruled and moment.judged):
                role = Role.AT_RISK
            return Cell(word.casefold() if word in done else word, role, ("token", number), TINTS.get(token.rule))

        return focus, cell

    def _sentences(self, moment: Moment, focus: int, cell: Callable[[int], Cell]) -> Tokens:
        """A line for each sentence that has been found, and one for the rest."""
        passage, total = self.passage, len(self.passage.tokens)
        known = bisect_right(passage.bounds, passage.verdicts[moment.judged - 1].end)
        bounds = passage.bounds[:known] + [total] * (passage.bounds[known - 1] < total)

        def line(number: int) -> TokenLine:
            first, label = bounds[number], str(number + 1) if number + 1 < known else ""
            cells = Lazy(bounds[number + 1] - first, lambda offset: cell(first + offset))
            return TokenLine(Cell(label), cells, min(max(focus - first, 0), len(cells) - 1))

        lines, at = Lazy(len(bounds) - 1, line), max(bisect_right(bounds, focus) - 1, 0)
        rows = max(min(len(passage.text) // 100 + 2 * len(passage.bounds) - 3, 7), 3)
        width = len(str(len(passage.bounds) - 1))
        title = say(f"panel.{moment.phase}")
        return Tokens(title, lines, at, True, 76, 3, 200, rows, label_width=width, airy=True)

    def rules(self, moment: Moment) -> Tokens:
        """Each rule that matches is laid over the text ahead. Those below the winner are never tried."""
        passage = self.passage
        rules, token = passage.recipe.rules, passage.tokens[moment.cut - 1] if moment.cut else None
        offers = split.offers(passage.text, token.start, rules) if token else {}
        winner, lines = rules.index(token.rule) if token else -1, []
        for place, name in enumerate(rules):
            cells = [Cell(say(f"sample.{name}"), Role.PENDING if 0 <= winner < place else Role.MUTED)]
            if token and name in offers:
                end = token.start + len(offers[name])
                ahead = re.sub(r"\s", "␣", passage.text[end : end + max(AHEAD - len(offers[name]), 0)])
                taken = Cell(short(offers[name], AHEAD), Role.CHOSEN if place == winner else Role.AT_RISK)
                cells = [taken, *[Cell(ahead, Role.MUTED)] * bool(ahead)]
            elif place < winner:
                cells = [Cell(say("no_match", sample=say(f"sample.{name}")), Role.MUTED)]
            label = Cell(say(f"rule.{name}"), Role.ACTIVE if place == winner else Role.PLAIN)
            lines.append(TokenLine(label, cells))
        rows = max(len(rules), ROWS)
        return Tokens(say("panel.rules"), lines, max(winner, 0), False, 48, ROWS, 48, rows, 12, tape=True)

    def _standards(self, moment: Moment) -> Table:
        def row(place: int) -> list[Cell]:
            number, now = self.passage.places[place], place == moment.normalized - 1
            role = Role.ACTIVE if now else Role.PLAIN if place < moment.normalized else Role.PENDING
            form = self.passage.standard[number]
            others = [other for other in self.passage.doubts[number] if other not in (form, self.passage.words[number])]
            token = Cell(short(self.passage.words[number], 14), Role.READ if now else Role.PLAIN)
            return [token, Cell(short(form, 14), role), Cell(short(" ".join(others), 14), Role.MUTED)]

        return _table("panel.standards", Lazy(len(self.passage.places), row), moment.normalized - 1)

    @cached_property
    def _styles(self) -> Tokens:
        """The start of the text under each set of rules."""
        lines, text = [], self.passage.text[:COMPARED]
        for style in split.STYLES:
            cells = [Cell(token.text, tint=TINTS.get(token.rule)) for token in split.scan(text, split.STYLES[style])]
            role = Role.READ if style == self.passage.recipe.style else Role.PLAIN
            lines.append(TokenLine(Cell(say(f"style.{style}"), role), cells))
        return Tokens(say("panel.styles"), lines, width=76, most_width=200)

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
        now = passage.standard[passage.places[moment.normalized - 1]] if moment.phase == "normal" else now

        def cell(number: int) -> Cell:
            name, count = names[number], counts[names[number]]
            role = Role.ACTIVE if name == now else Role.PLAIN
            text = short(name, 22) + f" ×{count:,}" * (count > 1)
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
        return Curve(say("panel.curve"), series, (0, total), (0, seen[-1] + seen[-1] % 2), say("name.tokens"), height=7)


def _table(title: str, rows: Sequence[Sequence[Cell]], focus: int) -> Table:
    """Every phase's table is as wide as the others, so that the types beside it stand still."""
    width = {2: 22, 3: 14}[len(rows[0])]
    return Table(say(title), (), (), rows, (focus, 0), width, "l", height=ROWS)

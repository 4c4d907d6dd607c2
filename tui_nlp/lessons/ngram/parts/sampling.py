"""Sampling: the next words share a line from 0 to 1, and a random number picks one."""

from __future__ import annotations

from functools import partial
from random import Random
from typing import Any, NamedTuple

from rich.cells import cell_len

from tui_nlp.engines.words import ngram_model as engine
from tui_nlp.engines.words.ngram_counts import END, START, Floats, Gram
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.concordance import concordance
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.run import NgramRun, Setup
from tui_nlp.lessons.ngram.scored import outcome
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply, evaluate
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Picture, Role, Row, TokenLine, Tokens

LEADING, LINES = 5, 6
RULER = 70  # cells for the line from 0 to 1
NARROWEST, WIDEST = 3, 24  # cells for one chip of it


class Draw(NamedTuple):
    context: Gram
    dart: float
    hit: int
    word: int  # the one that was hit, unless a fork took another
    is_seen: bool  # whether the model lists the whole n-gram


def _stretch(label: str, width: int, blank: Cell) -> list[Cell]:
    """Touching chips that are `width` cells wide in all, with as much of the label as the first can hold."""
    if width < 2:
        return []
    count = -(-width // WIDEST)
    inner = [(width + chip) // count - 2 for chip in reversed(range(count))]
    while cell_len(label) > inner[0]:
        label = label[:-1]
    texts = [label + " " * (inner[0] - cell_len(label)), *(" " * size for size in inner[1:])]
    return [blank._replace(content=text) for text in texts]


class Sampling(NgramRun):
    forks_depend_on_history = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        random, history, self.draws = Random(self.given.seed), [START], list[Draw]()
        picks = self.changes.at("pick", range(1, self.given.length + 1))
        for place in range(1, self.given.length + 1):
            context, dart = tuple(history[max(len(history) + 1 - self.model.order, 0) :]), random.random()
            hit = engine.draw(self._distribution(context), dart, LEADING)
            word = outcome(self.facts, picks[place]) if place in picks else hit
            self.draws.append(Draw(context, dart, hit, word, self.facts.node((*context, word)) >= 0))
            history = [START] if word == END else [*history, word]

    def _distribution(self, context: Gram) -> Floats:
        p = engine.distribution(self.model, context)
        return p if p.any() else self.vocabulary.outcomes / self.vocabulary.size

    def __len__(self) -> int:
        return len(self.draws) + 1

    def phases(self) -> list[int]:
        return [0, *(place + 2 for place, draw in enumerate(self.draws[:-1]) if draw.word == END)]

    def edge(self, place: int, rank: int) -> Fact:
        """Where the stretch of the word of a rank ends."""
        context = self.draws[place].context
        p = self._distribution(context)
        terms = [self.facts.p(*context, word).term() for word in engine.likeliest(p, LEADING)[: rank + 1].tolist()]
        total = apply("+", *terms)
        total = total if self.facts.learned.is_distribution else total / Term(float(p.sum()), "Σ S")
        return Fact(("part", "edge", place, rank), say("column.up_to"), evaluate(total), total, "Σ P")

    def step(self, index: int) -> Step:
        place = max(index - 1, 0)
        draw, spell = self.draws[place], self.facts.spell
        p = self._distribution(draw.context)
        candidates: Picture = self._line(index, draw, p)
        if self.facts.learned.counted:
            lines = concordance(self.facts, draw.context, draw.word if index else None, LINES)
            candidates = Row(candidates, Extra(lines._replace(most_width=50)))
        picture = Column(self._text(index), self._ruler(index, draw, p), candidates)
        anchor = Anchor(engine.draw, "hit", partial(engine.draw, p, draw.dart, LEADING))
        if not index:
            return Step(picture, say("sample.start"), anchor=anchor)
        fact = self.facts.p(*draw.context, draw.word)
        key = "forced" if draw.word != draw.hit else "end" if draw.word == END else "seen" if draw.is_seen else "new"
        key = "certain" if key == "seen" and number(fact) > 1 - 1e-9 else key
        words = {"word": spell([draw.word]), "hit": spell([draw.hit]), "context": spell(draw.context)}
        options = [
            Option(
                spell([word]),
                Fork(index, "pick", (index,), self.vocabulary.words[word]),
                say("option_note", p=float(p[word])),
                chosen=word == draw.word,
            )
            for word in dict.fromkeys([*engine.likeliest(p, LEADING).tolist(), draw.hit, draw.word])
        ]
        narration, decision = say(f"sample.{key}", dart=draw.dart, **words), Decision(say("ask.pick"), options)
        return Step(picture, narration, fact, anchor, decision, self.facts.knobs(index))

    def _text(self, index: int) -> Tokens:
        reach = len(self.draws[index - 1].context) if index else 0
        cells = [Cell("<s>", Role.READ if index <= reach else Role.MUTED)]
        for place, draw in enumerate(self.draws[:index], 1):
            role = Role.WRONG if draw.word != draw.hit else Role.PLAIN if draw.is_seen else Role.AT_RISK
            role = Role.ACTIVE if place == index else Role.READ if place >= index - reach else role
            cells.append(Cell(self.facts.spell([draw.word]), role, ("p", *draw.context, draw.word)))
        line = TokenLine(Cell(""), cells, len(cells) - 1)
        return Tokens(say("sample.title"), [line], wrap=True, width=76, height=2, most_width=130, compact=True)

    def _ruler(self, index: int, draw: Draw, p: Floats) -> Tokens:
        """The line from 0 to 1, to scale, and where the random number lands. The narrow stretches are drawn as one."""
        leading = engine.likeliest(p, LEADING).tolist()
        ends = (p[leading].cumsum() / p.sum() * RULER).round().astype(int).tolist()
        stretches, start = [], 0
        for rank, (word, end) in enumerate(zip(leading, ends, strict=True)):
            if end - start < NARROWEST:
                break
            stretches += _stretch(self.facts.spell([word]), end - start, Cell(tint=rank))
            start = end
        stretches += [*_stretch("…", RULER - start, Cell()), Cell("1", Role.MUTED)]
        at = int(draw.dart * RULER)
        is_left = at < RULER // 2
        dart = f"▴ {draw.dart:.3f}" if is_left else f"{draw.dart:.3f} ▴"
        gap = _stretch("", at - 1 if is_left else at - len(dart), Cell(role=Role.MUTED))
        under = [*gap, Cell(dart, Role.ACTIVE)] if index else []
        return Tokens("", [TokenLine(Cell("0"), stretches), TokenLine(Cell(""), under)], width=78, height=2, tape=True)

    def _line(self, index: int, draw: Draw, p: Floats) -> Bars:
        leading, total, bars, edge = engine.likeliest(p, LEADING).tolist(), float(p.sum()), [], 0.0
        landed = say("sample.dart", dart=draw.dart) if index else ""
        for rank, word in enumerate(leading):
            edge += float(p[word]) / total
            role = Role.CHOSEN if index and word == draw.word else Role.PLAIN
            cells = [
                Cell(self.facts.spell([word]), role, tint=rank),
                Cell(float(p[word]), ref=("p", *draw.context, word)),
            ]
            cells.append(Cell(edge, Role.MUTED, ("part", "edge", max(index - 1, 0), rank)))
            bars.append(Bar(cells, float(p[word]) / total, role, landed if word == draw.hit else "", rank))
        if others := int((p > 0).sum()) - len(leading):
            role = Role.CHOSEN if index and draw.word not in leading else Role.MUTED
            cells = [Cell(say("sample.others", count=others), role), Cell((1 - edge) * total), Cell(1, Role.MUTED)]
            bars.append(Bar(cells, 1 - edge, role, "" if draw.hit in leading else landed))
        title = say("score.after", context=self.facts.spell(draw.context)) if draw.context else say("score.next")
        focus = leading.index(draw.word) if draw.word in leading else len(bars) - 1
        return Bars("", bars, (title, "P", say("column.up_to")), 1.0, focus, (24, 8, 8), LEADING + 1, 8)

    def result(self) -> dict[str, Any]:
        return super().result() | {"sample": [self.vocabulary.words[draw.word] for draw in self.draws]}

    def cost(self, original: Any, index: int) -> Cost:
        pairs = zip(self.draws[:index], original.draws, strict=False)
        return Cost(say("cost.sample", changed=sum(a.word != b.word for a, b in pairs), words=index))


start = Sampling

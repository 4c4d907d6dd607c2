"""What the two heads make of the last layer: the token at a place, and whether the second sentence follows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert_pretraining import FOLLOWS
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.cutting import SEGMENTS
from tui_nlp.lessons.bert.guesses import Guesses
from tui_nlp.lessons.bert.reading.passes import TOKEN, Pass
from tui_nlp.lessons.bert.texts import SCREEN, chip, named, token_line
from tui_nlp.lessons.text.width import MORE
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Box,
    Cell,
    Column,
    Diagram,
    Extra,
    Lazy,
    Ref,
    Role,
    TokenLine,
    Tokens,
    Wire,
)

MOST_ECHOED, MOST_OFFERED = 12, 8  # tokens
ANSWERS = ("follows", "stranger")


class Filling:
    """`places` are those that hold a mask, or did before a fork filled it; with none, some round the `watched` one.

    `unmet` is a word of the text that the tiny model has never read, if that is the model and there is one.
    """

    def __init__(self, done: Pass, tokens: Sequence[str], masks: Sequence[int], watched: int, unmet: str) -> None:
        self.done, self.tokens, self.watched, self.unmet = done, tokens, watched, unmet
        start = max(min(watched - MOST_ECHOED // 2, len(tokens) - 1 - MOST_ECHOED), 1)
        self.places = list(masks) or [*range(start, min(start + MOST_ECHOED, len(tokens) - 1))] or [0]
        self.lens = (watched if watched in masks else masks[0]) if masks else None
        self.guesses = Guesses(done.model, done.guesses(tuple(self.places), self.lens))

    def masked(self) -> list[list[list[object]]]:
        return [self.guesses.pairs(self.places.index(place)) for place in self.done.masks]

    def _anchor(self, row: int) -> Anchor:
        vector = self.done.top[self.places[row]][None]
        return Anchor(bert.match, "scores", partial(bert.guess, self.done.model, vector))

    def lens_bars(self) -> Bars:
        """Each layer's favourite, and what it gives to the last layer's."""
        assert self.lens is not None
        guesses, last = self.guesses, self.places.index(self.lens)
        final, rows = guesses.best(last), [*range(len(self.places), len(guesses.found)), last]

        def bar(layer: int) -> Bar:
            row, best = rows[layer], guesses.found[rows[layer]].best
            names = [Cell(guesses.name(token), Role.CHOSEN if token == final else Role.PLAIN) for token in best[:2]]
            role = Role.ACTIVE if row == last else Role.PLAIN
            return Bar(
                [Cell(str(layer + 1), Role.MUTED), *names, guesses.cell(row, final)], guesses.chance(row, final), role
            )

        columns = (say("column.layer"), say("column.first"), say("column.second"), f"P({guesses.name(final)})")
        return Bars(say("title.lens"), Lazy(len(rows), bar), columns, 1, len(rows) - 1, note_width=0)

    def lens_step(self) -> Step:
        assert self.lens is not None
        guesses, last = self.guesses, self.places.index(self.lens)
        final, earlier = guesses.best(last), range(len(self.places), len(guesses.found))
        settled = max((layer + 2 for layer, row in enumerate(earlier) if guesses.best(row) != final), default=1)
        narration = say("tell.lens", token=guesses.name(final), layer=settled, layers=len(earlier) + 1)
        picture = self.lens_bars()
        return Step(picture, narration, guesses.probability(last, final), self._anchor(last))

    def mask_step(self, index: int, row: int) -> Step:
        guesses, place = self.guesses, self.places[row]
        best, second = guesses.best(row), guesses.best(row, 1)
        bars = guesses.bars(row, say("title.guess", place=place), count=MOST_OFFERED)
        picture = Column(bars, self._sentence(place), Extra(self.lens_bars()))
        values = {"first": guesses.name(best), "p": guesses.chance(row, best), "size": len(guesses.tokens)}
        case = "filled" if self.tokens[place] != MASK else "several" if len(self.done.masks) > 1 else "one"
        if self.unmet and case != "filled":
            case, values["word"] = "unmet", named(self.unmet)
        values |= {"second": guesses.name(second), "q": guesses.chance(row, second), "token": named(self.tokens[place])}
        offered = dict.fromkeys([MASK, *(guesses.tokens[token] for token in guesses.found[row].best[:MOST_OFFERED])])
        options = [
            Option(named(token), Fork(index, TOKEN, (place,), token), chosen=token == self.tokens[place])
            for token in offered
        ]
        narration, decision = say(f"tell.mask.{case}", **values), Decision(say("decision.fill"), options)
        return Step(picture, narration, guesses.probability(row, best), self._anchor(row), decision)

    def _sentence(self, place: int) -> Tokens:
        """The input, with the best guess beneath each mask."""

        def under(at: int) -> Cell:
            if self.tokens[at] != MASK:
                return Cell()
            return Cell(self.guesses.name(self.guesses.best(self.places.index(at))), Role.CHOSEN)

        view = token_line(self.tokens, place)
        return view._replace(lines=[view.lines[0]._replace(under=Lazy(len(self.tokens), under))])

    def echo_step(self, index: int) -> Step:
        """With nothing hidden, the head mostly reads each token back."""
        guesses, ids = self.guesses, self.done.ids.tolist()

        def bar(row: int) -> Bar:
            place, best = self.places[row], guesses.best(row)
            said = Cell(guesses.name(best), Role.CHOSEN if best == ids[place] else Role.WRONG)
            role = Role.ACTIVE if place == self.watched else Role.PLAIN
            return Bar(
                [chip(self.tokens[place]), said, guesses.cell(row, ids[place])], guesses.chance(row, ids[place]), role
            )

        row = self.places.index(self.watched) if self.watched in self.places else 0
        columns = (say("column.token"), say("column.first"), say("column.own"))
        bars = Bars(say("title.echo"), Lazy(len(self.places), bar), columns, 1, row, note_width=0)
        same = sum(guesses.best(row) == ids[place] for row, place in enumerate(self.places))
        narration = say("tell.echo", same=same, count=len(self.places))
        fact, decision = guesses.probability(row, ids[self.places[row]]), hiding(index, self.tokens, self.places)
        return Step(Column(bars, Extra(token_line(self.tokens))), narration, fact, self._anchor(row), decision)


def hiding(index: int, tokens: Sequence[str], places: Sequence[int]) -> Decision | None:
    """Put a mask in the place of a token."""
    places = [place for place in places if tokens[place] != MASK and 0 < place < len(tokens) - 1]
    options = [
        Option(say("decision.hide", token=named(tokens[place])), Fork(index, TOKEN, (place,), MASK))
        for place in places[:MOST_ECHOED]
    ]
    return Decision(say("decision.hiding"), options) if options else None


class Pairing:
    def __init__(self, done: Pass, tokens: Sequence[str], unmet: str) -> None:
        self.done, self.tokens, self.unmet = done, tokens, unmet

    def step(self) -> Step:
        done, split = self.done, int((self.done.segments == 0).sum())
        chips = [chip(token, Role.PLAIN if at else Role.READ) for at, token in enumerate(self.tokens)]
        lines = [
            TokenLine(Cell(name), half) for name, half in zip(SEGMENTS, (chips[:split], chips[split:]), strict=True)
        ]
        pair = Tokens(say("title.next"), lines, wrap=True, width=SCREEN, most_width=136)
        winner, call = (
            int(done.next_chances.argmax()),
            partial(bert.next_sentence_scores, done.model, constant(done.top)),
        )
        caveat = say("tell.next.unmet", word=named(self.unmet)) if self.unmet else say("tell.next.topic")
        narration = say(f"tell.next.{ANSWERS[winner]}", p=_percent(float(done.next_chances[winner])), caveat=caveat)
        anchor = Anchor(bert.next_sentence_scores, "scores", call)
        return Step(Column(self._route(winner), pair), narration, self.fact("chance", FOLLOWS), anchor)

    def _route(self, winner: int) -> Diagram:
        """From the vector of [CLS] to the answer."""

        def vector(kind: str, column: int) -> Box:
            numbers = [Cell(round(value, 2), ref=("next", kind, 0)) for value in self._vector(kind)[:4].tolist()]
            return Box(
                [*numbers, MORE],
                0,
                column,
                Cell(say(f"route.{kind}"), Role.READ if not column else Role.PLAIN),
            )

        roles = [Role.ACTIVE if answer == winner else Role.PLAIN for answer in range(2)]
        scores = [
            Cell(round(score, 2), ref=("next", "score", at)) for at, score in enumerate(self.done.next_scores.tolist())
        ]
        chances = [Cell(p, roles[at], ("next", "chance", at)) for at, p in enumerate(self.done.next_chances.tolist())]
        boxes = [
            vector("cls", 0),
            vector("pooled", 1),
            Box(scores, 0, 2, Cell("z")),
            Box(chances, 0, 3, Cell("P"), gauge=4),
        ]
        boxes.append(Box([Cell(say(f"name.{name}"), role) for name, role in zip(ANSWERS, roles, strict=True)], 0, 4))
        wires = [Wire(at, at + 1, label=label) for at, label in enumerate(("W, tanh", "W", "softmax"))]
        return Diagram("", boxes, wires)

    def _vector(self, kind: str) -> Array:
        first = constant(self.done.top[0])
        return (first if kind == "cls" else bert.pool(self.done.model, first)).data

    def explain(self, ref: Ref) -> Fact:
        return self.fact(str(ref[1]), int(ref[2]))

    def fact(self, kind: str, answer: int) -> Fact:
        done, ref, name = self.done, ("next", kind, answer), say(f"name.{ANSWERS[answer]}")
        if kind == "chance":
            gap = self.fact("score", answer).term() - self.fact("score", 1 - answer).term()
            label, value = say("name.chance", answer=name), float(done.next_chances[answer])
            return Fact(ref, label, value, apply("σ", gap), note=say("why.two_scores"))
        weights = done.model.weights
        if kind == "score":
            dot = apply("dot", self.fact("pooled", 0).term(), self.fact("column", answer).term())
            bias = Term(float(weights["next.bias"].data[answer]), "b")
            return Fact(ref, say("name.score", answer=name), float(done.next_scores[answer]), dot + bias)
        if kind == "column":
            return Fact(ref, "w", tuple(weights["next"].data[:, answer].tolist()), note=say("why.learned"))
        return Fact(ref, say(f"route.{kind}"), tuple(self._vector(kind).tolist()), note=say(f"why.{kind}"))


def _percent(chance: float) -> str:
    return f"{chance:.1%}" if chance < 0.999 else f"{chance:.3%}"

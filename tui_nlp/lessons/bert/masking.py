"""The masking recipe on one text: which tokens are chosen, what becomes of each, and the model's loss on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert import Bert, Guess
from tui_nlp.engines.neural.bert_pretraining import Fate, Recipe, corrupt, draw, fates_of, how_many
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.errors import InputError
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.guesses import Guesses
from tui_nlp.lessons.bert.texts import SCREEN, check_changes, chip, is_chinese, model_for, named, place_of, with_masks
from tui_nlp.lessons.live.given import Explained
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply, evaluate
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Ref, Role, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

CHANGE = "fate"
FATES = {fate.name.lower(): fate for fate in (Fate.MASKED, Fate.SWAPPED, Fate.KEPT)}
BEFORE = 2  # steps before the first token's fate: the start, and the lots


@lru_cache(maxsize=8)
def _guesses(model: Bert, ids: tuple[int, ...], segments: tuple[int, ...], places: tuple[int, ...]) -> list[Guess]:
    with np.errstate(all="ignore"):
        for block in bert.read(model, np.array(ids), np.array(segments)):
            stream = block.output.data
        return bert.guess(model, stream[list(places)])


class MaskingRun(Explained):
    idle_settings = ("head", "watch")

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        first, second = with_masks(given.text), with_masks(given.second)
        check_changes(forks, (CHANGE,))
        chosen, model = model_for(given.model, is_chinese(first, second))
        if not model.fills_masks:
            raise InputError(say("error.no_masked_head", name=chosen.name))
        self.name, self.remarks, self.wanted_model = chosen.name, chosen.remarks, chosen.wanted_model
        self.heading, self.model, self.recipe = (
            say("heading.masking", name=chosen.name),
            model,
            Recipe(given.share, given.mask_share),
        )
        self.ids, segments = model.tokenizer.pack(first, second if second.strip() else None)
        chosen.check_length(len(self.ids), model.config.positions)
        if segments.max() >= model.config.segments:
            raise InputError(say("error.one_segment", name=chosen.name))
        self.vocabulary, self.mask = model.tokenizer.pieces.tokens, model.tokenizer.pieces.ids[MASK]
        self.words = model.tokenizer.are_words(self.ids) & (self.ids != self.mask)
        if not self.words.any():
            raise InputError(say("error.nothing_to_mask"))
        self.draws = draw(self.ids.shape, len(self.vocabulary), np.random.default_rng(given.seed))
        self.due = fates_of(self.words, self.draws, self.recipe)
        self.places: list[int] = np.flatnonzero(self.due).tolist()
        self.fates = self.due.copy()
        for fork in forks:
            if fork.value not in FATES:
                raise InputError(say("error.fate", fates=tuple(FATES)))
            self.fates[place_of(fork, self.places)] = FATES[str(fork.value)]
        self.shown = corrupt(self.ids, self.fates, self.draws, self.mask)
        self.asked = (*self.places, *np.flatnonzero(self.ids == self.mask).tolist())  # and any that were typed
        found = _guesses(model, tuple(self.shown.tolist()), tuple(segments.tolist()), self.asked)
        chosen.check_finite(np.array([guess.log_total for guess in found]))
        self.guesses = Guesses(model, found)

    def __len__(self) -> int:
        return BEFORE + 2 * len(self.places) + 1

    def phases(self) -> Sequence[int]:
        return 0, BEFORE, BEFORE + len(self.places), len(self) - 1

    def token(self, place: int) -> str:
        return named(self.vocabulary[self.ids[place]])

    def fate(self, place: int) -> str:
        return Fate(self.fates[place]).name.lower()

    def step(self, index: int) -> Step:
        if index < BEFORE:
            return self._choosing(lots=bool(index))
        if index == len(self) - 1:
            return self._mean()
        guessing, row = divmod(index - BEFORE, len(self.places))
        return self._guessing(row) if guessing else self._deciding(index, row)

    def _anchor(self, function: Any, variable: str) -> Anchor:
        return Anchor(function, variable, partial(fates_of, self.words, self.draws, self.recipe))

    def text(self, decided: int, active: int | None = None) -> Tokens:
        """The text once this many chosen tokens have met their fate, each with the right answer beneath it."""
        done = set(self.places[:decided])

        def cell(place: int) -> Cell:
            role = Role.ACTIVE if place == active else Role.READ if self.due[place] else Role.PLAIN
            return chip(self.vocabulary[(self.shown if place in done else self.ids)[place]], role)

        under = Lazy(len(self.ids), lambda at: Cell(self.token(at) if self.due[at] else "", _answer_role(at in done)))
        return self._line(say("title.shown"), Lazy(len(self.ids), cell), under, active or self.places[0])

    def _line(self, title: Any, cells: Sequence[Cell], under: Sequence[Cell], focus: int) -> Tokens:
        return Tokens(title, [TokenLine(Cell(), cells, focus, under)], wrap=True, width=SCREEN, most_width=136)

    def lots(self, drawn: bool = True) -> Tokens:
        def lot(place: int) -> Cell:
            if not (drawn and self.words[place]):
                return Cell("    ")
            role = Role.CHOSEN if self.due[place] else Role.MUTED
            return Cell(f"{self.draws.lots[place]:.5f}"[1:5], role, ("lot", place))

        def cell(place: int) -> Cell:
            chosen = drawn and self.due[place]
            return chip(self.vocabulary[self.ids[place]], Role.READ if chosen else Role.PLAIN)

        return self._line(
            say("title.lots" if drawn else "title.text"), Lazy(len(self.ids), cell), Lazy(len(self.ids), lot), 0
        )

    def shares(self, die: float | None = None) -> Bars:
        """The three fates, each with its stretch of the die."""
        recipe, bars = self.recipe, []
        edges = (0, recipe.masked, recipe.masked + recipe.swapped, 1)
        for name, low, high in zip(FATES, edges, edges[1:], strict=False):
            hit = die is not None and low <= die < high
            role, span = Role.ACTIVE if hit else Role.PLAIN, Cell(f"{low:.2f} – {high:.2f}", Role.MUTED)
            note = f"◂ {die:.3f}" if hit else ""
            bars.append(Bar([Cell(say(f"fate.{name}"), role), span], high - low, role, note))
        return Bars(say("title.fates"), bars, maximum=1, note_width=8)

    def overall(self) -> Bars:
        def bar(fate: Fate) -> Bar:
            term = self.term("overall", int(fate))
            cells = [Cell(say(f"fate.{fate.name.lower()}")), Cell(f"{term.value:.1%}", ref=term.ref)]
            return Bar(cells, float(term.value), Role.READ if fate else Role.PLAIN)  # type: ignore[arg-type]

        return Bars(say("title.overall"), [*map(bar, Fate)], maximum=1, note_width=0)

    def _choosing(self, lots: bool) -> Step:
        picture = Column(self.lots(lots), self.overall())
        if not lots:
            narration = say("tell.masking.start", count=int(self.words.sum()))
            return Step(picture, narration, anchor=self._anchor(fates_of, "ranks"))
        narration = say("tell.masking.lots", count=len(self.places), share=self.recipe.chosen)
        return Step(picture, narration, self.explain(("count",)), self._anchor(how_many, "count"))

    def _deciding(self, index: int, row: int) -> Step:
        place, name = self.places[row], self.fate(self.places[row])
        die = float(self.draws.dice[place])
        options = [
            Option(say(f"fate.{each}"), Fork(index, CHANGE, (place,), each), "", each == name, fate == self.due[place])
            for each, fate in FATES.items()
        ]
        forced = self.fates[place] != self.due[place]
        lead = say("tell.fate.forced" if forced else "tell.fate.die", die=die)
        narration = say(
            f"tell.fate.{name}", lead=lead, token=self.token(place), new=named(self.vocabulary[self.shown[place]])
        )
        picture = Column(self.text(row + 1, place), self.shares(die), Extra(self.lots()))
        decision = Decision(say("decision.fate", token=self.token(place)), options)
        return Step(picture, narration, self.explain(("die", place)), self._anchor(fates_of, "fates"), decision)

    def _guessing(self, row: int) -> Step:
        guesses, place = self.guesses, self.places[row]
        right, best = int(self.ids[place]), self.guesses.best(row)
        bars = guesses.bars(row, say("title.guess", place=place), right, 5)
        picture = Column(bars, self.text(len(self.places), place), Extra(self.losses(row + 1)))
        values = {"token": self.token(place), "p": guesses.chance(row, right), "best": guesses.name(best)}
        seen = named(self.vocabulary[self.shown[place]])
        narration = say("tell.restore.right" if best == right else "tell.restore.wrong", seen=seen, **values)
        return Step(picture, narration, guesses.loss(row, right), self._loss_anchor(row))

    def _loss_anchor(self, row: int) -> Anchor:
        call = partial(bert.surprise, self.model, self.guesses.found[row], int(self.ids[self.places[row]]))
        return Anchor(bert.surprise, "loss", call)

    def loss(self, row: int) -> Fact:
        return self.guesses.loss(row, int(self.ids[self.places[row]]))

    def losses(self, known: int) -> Bars:
        def bar(row: int) -> Bar:
            place, loss = self.places[row], self.loss(row).term()
            cells = [Cell(self.token(place)), Cell(say(f"brief.{self.fate(place)}"), Role.MUTED)]
            if row >= known:
                return Bar([*cells, Cell("", Role.PENDING), Cell("", Role.PENDING)], 0)
            chance = self.guesses.cell(row, int(self.ids[place]))
            return Bar([*cells, chance, Cell(f"{loss.value:.2f}", ref=loss.ref)], float(loss.value))  # type: ignore[arg-type]

        columns, blind = (say("column.token"), "", "P", say("name.loss")), float(np.log(len(self.vocabulary)))
        return Bars(say("title.losses"), Lazy(len(self.places), bar), columns, blind, known - 1, note_width=0)

    def _mean(self) -> Step:
        picture: Picture = Column(self.losses(len(self.places)), self.text(len(self.places)), Extra(self.overall()))
        values = {"count": len(self.places), "tokens": int(self.words.sum()), "blind": np.log(len(self.vocabulary))}
        return Step(picture, say("tell.masking.end", **values), self.explain(("mean",)), self._loss_anchor(0))

    def why_guess(self, ref: Ref, *_: object) -> Fact:
        return self.guesses.explain(ref)

    def why_lot(self, ref: Ref, place: int) -> Fact:
        return Fact(
            ref, say("name.lot", token=self.token(place)), float(self.draws.lots[place]), note=say("why.random")
        )

    def why_die(self, ref: Ref, place: int) -> Fact:
        return Fact(
            ref, say("name.die", token=self.token(place)), float(self.draws.dice[place]), note=say("why.random")
        )

    def why_count(self, ref: Ref) -> Fact:
        count, share = int(self.words.sum()), self.recipe.chosen
        expression = Term(share, say("name.share")) * Term(count, say("name.tokens"))
        return Fact(ref, say("name.to_choose"), share * count, expression, note=say("why.count"))

    def why_overall(self, ref: Ref, fate: int) -> Fact:
        chosen, masked = Term(self.recipe.chosen, say("name.share")), Term(self.recipe.masked, say("name.mask_share"))
        formula = (Term(1) - chosen, chosen * masked, chosen * (Term(1) - masked) / 2)[min(fate, Fate.SWAPPED)]
        return Fact(ref, say(f"brief.{Fate(fate).name.lower()}"), evaluate(formula), formula)

    def why_mean(self, ref: Ref) -> Fact:
        terms = [self.loss(row).term() for row in range(len(self.places))]
        formula = apply("+", *terms) / len(terms)
        return Fact(ref, say("name.loss"), evaluate(formula), formula, say("rule.mean_loss"))

    def result(self) -> dict[str, Any]:
        tokens, shown = ([self.vocabulary[number] for number in ids] for ids in (self.ids, self.shown))
        found: dict[str, Any] = {"model": self.name, "tokens": tokens, "shown": shown, "chosen": self.places}
        masks = np.flatnonzero(self.shown == self.mask).tolist()
        found["masked"] = [self.guesses.pairs(self.asked.index(place)) for place in masks]
        return found | {"fates": [*map(self.fate, self.places)], "loss": self.explain(("mean",)).value}

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, MaskingRun):
            return Cost(say("cost.none"))
        return Cost(say("cost.loss", was=original.explain(("mean",)).value, now=self.explain(("mean",)).value))


def _answer_role(known: bool) -> Role:
    return Role.CHOSEN if known else Role.MUTED

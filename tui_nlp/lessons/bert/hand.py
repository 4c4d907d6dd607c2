"""BERT on paper: a small vocabulary to cut the text with, and given scores for the mask to turn into a loss."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural.functions import cross_entropy, softmax
from tui_nlp.engines.words.bert_tokens import CLS, MASK, PAD, SEP, BertTokenizer
from tui_nlp.engines.words.wordpiece import UNKNOWN, WordPiece
from tui_nlp.errors import InputError
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.cutting import Cutting
from tui_nlp.lessons.bert.guesses import share
from tui_nlp.lessons.bert.texts import SCREEN, check_changes, chip, named, place_of, token_line, with_masks
from tui_nlp.lessons.live.given import Explained
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Extra, Ref, Role, Series, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

SPECIALS = (PAD, UNKNOWN, CLS, SEP, MASK)
CHANGE, SCORE = "score", Number(-100, 100)
MOST_TOKENS, MOST_CANDIDATES = 512, 12
HIGHEST_LOSS = 4  # on the plot


class HandRun(Explained):
    """The first of `candidates` is the token that was hidden."""

    idle_settings = ("head", "watch")

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        check_changes(forks, (CHANGE,))
        if not given.text.strip():
            raise InputError(say("error.no_text"))
        if len(given.candidates) != len(given.scores) or len(given.scores) == 1 or len(given.scores) > MOST_CANDIDATES:
            raise InputError(say("error.scores", limit=MOST_CANDIDATES))
        self.known = [token for token in dict.fromkeys(given.vocabulary) if token not in SPECIALS]
        uncased = all(token == token.lower() for token in self.known)
        tokenizer = BertTokenizer(WordPiece((*SPECIALS, *self.known)), uncased)
        self.cutting = Cutting(tokenizer, with_masks(given.text), with_masks(given.second))
        self.heading, self.tokens = say("heading.hand"), self.cutting.names(self.cutting.ids.tolist())
        if len(self.tokens) > MOST_TOKENS:
            raise InputError(say("error.hand_long", limit=MOST_TOKENS))
        self.candidates, self.scores = given.candidates, np.array(given.scores)
        for fork in forks:
            self.scores[place_of(fork, range(len(self.scores)))] = SCORE.read(fork.value, Origin(None))
        self.packed = len(self.cutting.cut_words) + 1  # the step that shows the model's input
        self.guessing = MASK in self.tokens and bool(self.candidates)
        self.chances = softmax(self.scores).data if self.guessing else self.scores

    def __len__(self) -> int:
        return self.packed + 1 + 2 * self.guessing

    def phases(self) -> Sequence[int]:
        return 0, self.packed

    def step(self, index: int) -> Step:
        if index == 0:
            return self.cutting.words_step(self.vocabulary())
        if index < self.packed:
            return self.cutting.cut_step(index - 1)
        if index == self.packed:
            return self.cutting.pack_step(self.cutting.ids.tolist())
        picture = Column(self.bars(), token_line(self.tokens, self.tokens.index(MASK)), Extra(self._slope()))
        knobs = [knob for at in range(len(self.scores)) if (knob := self.explain(("score", at)).knob)]
        values = {"token": named(self.candidates[0]), "p": self.chances[0], "count": len(self.scores)}
        if index == self.packed + 1:
            anchor = Anchor(softmax, "y", partial(softmax, self.scores))
            return Step(picture, say("tell.hand.softmax", **values), self.explain(("chance", 0)), anchor, knobs=knobs)
        anchor = Anchor(cross_entropy, "loss", self._loss)
        return Step(picture, say("tell.hand.loss", **values), self.explain(("loss",)), anchor, knobs=knobs)

    def vocabulary(self) -> Tokens:
        line = TokenLine(Cell(), [chip(token) for token in self.known])
        return Tokens(say("title.vocabulary"), [line], wrap=True, width=SCREEN)

    def bars(self, worked: bool = True) -> Bars:
        def bar(at: int) -> Bar:
            role, chance = Role.PLAIN if at else Role.ACTIVE, float(self.chances[at])
            cells = [Cell(named(self.candidates[at]), role), Cell(float(self.scores[at]), ref=("score", at))]
            if not worked:
                return Bar([*cells, Cell("", Role.PENDING), Cell("", Role.PENDING)], 0)
            power = Cell(float(np.exp(self.scores[at])), ref=("power", at))
            return Bar([*cells, power, share(chance, ("chance", at))], chance, role)

        columns = ("", say("column.score"), "exp(z)", "P")
        title = say("title.candidates", token=named(self.candidates[0]))
        return Bars(title, [bar(at) for at in range(len(self.scores))], columns, 1, note_width=0)

    def _slope(self) -> Curve:
        chances = np.geomspace(np.exp(-HIGHEST_LOSS), 1, 60)
        line = Series("−ln P", chances.tolist(), (-np.log(chances)).tolist(), Role.READ)
        return Curve(
            say("title.slope"), [line], (0, 1), (0, HIGHEST_LOSS), "P", [float(self.chances[0])], last_values=False
        )

    def _loss(self) -> float:
        return cross_entropy(self.scores, np.array(0)).item()

    def why_id(self, ref: Ref, place: int) -> Fact:
        return self.cutting.id_fact(ref, self.cutting.ids[place])

    def why_score(self, ref: Ref, at: int) -> Fact:
        name, value = f"z({named(self.candidates[at])})", float(self.scores[at])
        knob = Knob(name, Fork(self.packed + 1, CHANGE, (at,), value))
        return Fact(ref, name, value, note=say("why.given_score"), knob=knob)

    def why_power(self, ref: Ref, at: int) -> Fact:
        name = f"exp(z({named(self.candidates[at])}))"
        return Fact(ref, name, float(np.exp(self.scores[at])), apply("exp", self.term("score", at)))

    def why_chance(self, ref: Ref, at: int) -> Fact:
        powers = [apply("exp", self.term("score", other)) for other in range(len(self.scores))]
        name = f"P({named(self.candidates[at])})"
        return Fact(ref, name, float(self.chances[at]), powers[at] / apply("+", *powers), "exp(z) / Σ exp(z)")

    def why_loss(self, ref: Ref) -> Fact:
        return Fact(ref, say("name.loss"), self._loss(), -apply("ln", self.term("chance", 0)))

    def result(self) -> dict[str, Any]:
        found = {"tokens": self.tokens, "ids": self.cutting.ids.tolist(), "segments": self.cutting.segments.tolist()}
        if not self.guessing:
            return found | {"masked": []}
        pairs = sorted(zip(self.candidates, self.chances.tolist(), strict=True), key=lambda pair: -pair[1])
        return found | {"masked": [[*map(list, pairs)]], "probability": float(self.chances[0]), "loss": self._loss()}

    def cost(self, original: Any, index: int) -> Cost:
        if not (self.guessing and isinstance(original, HandRun) and original.guessing):
            return Cost(say("cost.none"))
        return Cost(say("cost.loss", was=original._loss(), now=self._loss()))

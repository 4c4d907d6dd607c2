"""The tiny BERT, pre-trained while the reader watches: on the built-in passages, or on a file of plain text."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert_pretraining import FOLLOWS, PAIRS_A_BATCH, Pretraining, Recipe
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.engines.words.sentences import split_sentences
from tui_nlp.engines.words.wordpiece import CONTINUES
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.guesses import Guesses
from tui_nlp.lessons.bert.texts import SCREEN, chip, is_chinese, with_masks
from tui_nlp.lessons.live.run import LiveRun, round_above
from tui_nlp.lessons.live.trainer import trainer_for
from tui_nlp.lessons.pretrained.choosing import Chosen
from tui_nlp.lessons.pretrained.tiny_bert import PASSAGES, UPDATES, pretraining_on, schedule_for, usual_pretraining
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Cell, Column, Extra, Picture, Ref, Role, Row, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

STEPS, UPDATES_FOR_A_FILE = 20, 3_000
MOST_CHARACTERS = 20_000_000
TESTED = 10  # without a test file, one passage in this many is held out
SCORES = ("masked_loss", "next_loss", "masked_accuracy", "next_accuracy")


def passages_in(data: Data) -> list[list[str]]:
    """Paragraphs, which blank lines part, as lists of sentences. A line's end also ends a sentence."""
    if len(text := data.text()) > MOST_CHARACTERS:
        raise InputError(say("error.large", file=data.name, limit=MOST_CHARACTERS))
    paragraphs = (paragraph.split("\n") for paragraph in re.split(r"\n\s*\n", text))
    found = [[part for line in lines for part in split_sentences(line) if part.strip()] for lines in paragraphs]
    if all(len(passage) < 2 for passage in found):  # a blank line after every sentence
        found = [[sentence for passage in found for sentence in passage]]
    return [list(pair) for passage in found for pair in pairwise(passage)]


@lru_cache(maxsize=4)
def _network(train: Data | None, test: Data | None, chinese: bool, recipe: Recipe) -> Pretraining:
    if train is None:
        return usual_pretraining(chinese, recipe)
    pairs = passages_in(train)
    kept = len(pairs) if test else len(pairs) - max(len(pairs) // TESTED, 2)
    held_out = passages_in(test) if test else pairs[kept:]
    if kept < 2 or len(held_out) < 2:
        raise InputError(say("error.few_sentences", file=(test if test and kept >= 2 else train).name))
    network = pretraining_on(pairs[:kept], held_out, recipe)
    if not network.exam.scored.any():  # nothing but characters that BERT drops
        raise InputError(say("error.few_sentences", file=(test or train).name))
    return network


class PretrainingRun(LiveRun):
    compared, idle_settings = "masked_loss", ("head", "watch", "second")

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        text = with_masks(given.text)
        if given.test and not given.train:
            raise InputError(say("error.test_alone"))
        self.network = _network(
            given.train, given.test, not given.train and is_chinese(text), Recipe(given.share, given.mask_share)
        )
        updates = given.updates or (UPDATES_FOR_A_FILE if given.train else UPDATES)
        super().__init__(trainer_for(self.network, schedule_for(updates, given.seed), STEPS, forks))
        self.heading = say("heading.pretrain")
        self.remarks = [] if given.train else [say("remark.templates", count=PASSAGES)]
        self.vocabulary = self.network.tokenizer.pieces.tokens
        self.ids, self.places = self._question(text)
        Chosen("tiny", None).check_length(len(self.ids), self.network.config.positions)
        self.guesses = lru_cache(maxsize=STEPS + 1)(self._guesses)

    def _question(self, text: str) -> tuple[Array, list[int]]:
        """The text or a held-out sentence, and its masks; without one, its longest token is hidden."""
        tokenizer = self.network.tokenizer
        ids = tokenizer.batch([[tokenizer.encode(text) if text.strip() else self.network.held_out[0][0]]]).ids[0]
        tokens = [self.vocabulary[number] for number in ids]
        longest = max(range(1, len(ids) - 1), key=lambda place: len(tokens[place]), default=0)
        places = [place for place, token in enumerate(tokens) if token == MASK] or [longest]
        ids[places] = tokenizer.pieces.ids[MASK]
        return ids, places

    def _guesses(self, index: int) -> Guesses:
        model = self.network.model(self.trainer.weights(index))
        with np.errstate(all="ignore"):
            *_, last = bert.read(model, self.ids)
            return Guesses(model, bert.guess(model, last.output.data[self.places]), ("guess", index))

    def score_name(self, name: str) -> Text:
        return say(f"name.{name}") if name in SCORES else super().score_name(name)

    def y_range(self, name: str) -> tuple[float, float]:
        return (0, 1) if name.endswith("accuracy") else (0, round_above(math.log(len(self.vocabulary))))

    def picture(self, index: int) -> Picture:
        accuracy = self.curve(index, SCORES[2:], say("title.accuracy"), 9)._replace(last_values=False)
        near = [self.vocabulary[number] for number in self.ids[max(self.places[0] - 3, 1) : -1][:7]]
        asked = short(("" if is_chinese(*near) else " ").join(near).replace(f" {CONTINUES}", ""), 34)
        bars, loss = self.guesses(index).bars(0, asked, count=8), self.curve(index, SCORES[:2], say("title.loss"), 9)
        return Column(Row(accuracy, bars), self._exercise(index), Extra(loss))

    def _exercise(self, index: int) -> Tokens:
        """A pair from the last update of this step, as the model was shown it, with the answers beneath."""
        update = max(self.updates_done(index) - 1, 0)
        exercise = self.network.batch(update)
        ids, scored = exercise.shown.ids[0, exercise.shown.real[0]], exercise.scored[0]
        answers = dict(zip(np.flatnonzero(scored).tolist(), exercise.originals.tolist(), strict=False))
        cells = [
            chip(self.vocabulary[number], Role.READ if scored[at] else Role.PLAIN) for at, number in enumerate(ids)
        ]
        under = [
            Cell(self.guesses(0).name(answers[at]), Role.CHOSEN) if at in answers else Cell() for at in range(len(ids))
        ]
        answer = say("name.follows" if exercise.follows[0] == FOLLOWS else "name.stranger")
        title = say("title.exercise", update=update + 1, answer=answer)
        line = TokenLine(Cell(), cells, min(answers, default=0), under)
        return Tokens(title, [line], width=SCREEN, most_width=136, compact=True)

    def narration(self, index: int) -> Text:
        guesses, case = self.guesses(index), "start" if not index else "end" if index == len(self) - 1 else "going"
        values = {
            "token": guesses.name(guesses.best(0)),
            "p": guesses.chance(0, guesses.best(0)),
            "pairs": PAIRS_A_BATCH,
        }
        scores = {name: self.score(index, name) for name in SCORES[2:]}
        return say(
            f"tell.pretrain.{case}", size=len(self.vocabulary), updates=self.updates_done(index), **values, **scores
        )

    def formula(self, index: int) -> Fact:
        return self.explain(("both", index))

    def anchor(self, index: int) -> Anchor:
        return Anchor(Pretraining.loss, "loss", lambda: self.trainer.redo(index))

    def why_both(self, ref: Ref, index: int) -> Fact:
        words, follows = (self.term("score", index, name) for name in SCORES[:2])
        return Fact(
            ref,
            say("name.held_out_loss"),
            sum(self.score(index, name) for name in SCORES[:2]),
            apply("+", words, follows),
        )

    def why_guess(self, ref: Ref, index: int, *_: object) -> Fact:
        return self.guesses(index).explain(ref)

    def result(self) -> dict[str, Any]:
        tokens = [self.vocabulary[number] for number in self.ids]
        masked = [*map(self.guesses(len(self) - 1).pairs, range(len(self.places)))]
        return {"model": "tiny", "tokens": tokens, "masked": masked, **super().result()}

"""`--view window`: skip-gram as a classifier, judging a real window of the text and one of words drawn at random."""

from __future__ import annotations

from typing import Any

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Gradients, window_probability
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.lens import Lens
from tui_nlp.lessons.word2vec.training_run import TrainingRun
from tui_nlp.lessons.word2vec.vectors_run import WORD_WIDTH, as_value
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.training import State
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Picture, Ref, Role

REACH, PLACES_TRIED = 2, 50  # words shown on each side; occurrences among which the fullest window is taken
REAL, DRAWN = 0, 1


class WindowLens(Lens):
    """The first watched word is the centre. Any others are its window, in place of one from the text."""

    def __init__(self, run: TrainingRun) -> None:
        self.run, self.plan = run, run.trainer.plan
        self.centre, *typed = run.query.watched
        real = typed or self._from_text()
        drawn = np.random.default_rng(self.plan.settings.seed).choice(self.plan.noise_table, len(real)).tolist()
        self.windows, self.titles = (real, drawn), ("typed" if typed else "real", "drawn")

    def _from_text(self) -> list[int]:
        corpus, reach, windows = self.plan.corpus, min(self.plan.settings.window, REACH), []
        for place in np.flatnonzero(corpus.tokens == self.centre)[:PLACES_TRIED].tolist():
            near = np.arange(max(place - reach, 0), min(place + reach + 1, len(corpus.tokens)))
            words = corpus.tokens[near[(near != place) & (corpus.sentences[near] == corpus.sentences[place])]]
            windows.append(words[words < self.plan.vocabulary].tolist())
        return max(windows, key=len)

    def _vectors(self, step: int, side: int) -> tuple[Floats, Floats]:
        centre, windows = self.centre, self.windows

        def read(state: State) -> list[tuple[Floats, Floats]]:
            return [(state[0][centre].astype(float), state[1][words].astype(float)) for words in windows]

        return self.run.timeline.read(step, ("window", centre, *windows[REAL]), read)[side]

    def _judged(self, step: int, side: int) -> tuple[Gradients, float]:
        return window_probability(*self._vectors(step, side))

    def _term(self, *ref: str | int) -> Term:
        return self.explain(("lens", *ref)).term()

    def view(self, step: int) -> Picture:
        return Column(self._bars(step, REAL), self._bars(step, DRAWN))

    def _bars(self, step: int, side: int) -> Bars:
        (found, probability), bars = self._judged(step, side), []
        for at, word in enumerate(self.windows[side]):
            score, sigma = float(found.scores[0, 0, at]), float(found.sigmoids[0, 0, at])
            cells = [Cell(f"{score:.2f}", ref=("lens", "score", step, side, at))]
            cells.append(Cell(f"{sigma:.3f}", ref=("lens", "sigma", step, side, at)))
            bars.append(Bar([Cell(self.run.words[word]), *cells], sigma, Role.MUTED if side else Role.READ))
        role = Role.PLAIN if side else Role.ACTIVE
        product = Cell(float(f"{probability:.2g}"), role, ("lens", "product", step, side))
        bars.append(Bar([Cell(say("window.all"), Role.MUTED), Cell(), product], probability, role))
        title = say(f"window.{self.titles[side]}", word=self.run.words[self.centre])
        return Bars(title, bars, ("", "u·v", "σ"), 1, widths=(WORD_WIDTH, 5, 7), note_width=0)

    def _why_score(self, ref: Ref, step: int, side: int, at: int) -> Fact:
        (centre, contexts), word = self._vectors(step, side), self.run.words[self.windows[side][at]]
        u, v = Term(as_value(contexts[at]), f"u({word})"), Term(as_value(centre), f"v({self.run.words[self.centre]})")
        return Fact(ref, f"s({word})", float(self._judged(step, side)[0].scores[0, 0, at]), apply("dot", u, v))

    def _why_sigma(self, ref: Ref, step: int, side: int, at: int) -> Fact:
        name, value = f"σ({self.run.words[self.windows[side][at]]})", self._judged(step, side)[0].sigmoids[0, 0, at]
        return Fact(ref, name, float(value), apply("σ", self._term("score", step, side, at)))

    def _why_product(self, ref: Ref, step: int, side: int) -> Fact:
        factors = apply("*", *(self._term("sigma", step, side, at) for at in range(len(self.windows[side]))))
        return Fact(
            ref, say("window.name"), self._judged(step, side)[1], factors, say("window.rule"), say("window.why")
        )

    def retell(self, told: Step, step: int) -> Step:
        real, drawn = (self._judged(step, side)[1] for side in (REAL, DRAWN))
        return told._replace(
            narration=say("window.tell", real=real, drawn=drawn) if step else say("window.start"),
            formula=self.explain(("lens", "product", step, REAL)),
            anchor=Anchor(window_probability, "probability", lambda: self._judged(step, REAL)),
        )

    def result(self, step: int) -> dict[str, Any]:
        return {
            "window": {
                name: {"words": [self.run.words[word] for word in words], "probability": self._judged(step, side)[1]}
                for side, (name, words) in enumerate(zip(("real", "drawn"), self.windows, strict=True))
            }
        }

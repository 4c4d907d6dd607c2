"""Do reading times follow surprisal? Least squares, first alone and then beyond word length and frequency."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation.regression import Fit, Floats, least_squares
from tui_nlp.engines.words.token_words import words_of
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.run import HOTKEYED, GptRun
from tui_nlp.lessons.gpt.study import Measured
from tui_nlp.lessons.pretrained.heads.views import figure
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Progress
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Lazy,
    Point,
    Ref,
    Role,
    Row,
    Scatter,
    Segment,
    Table,
    TokenLine,
    Tokens,
)

SENTENCES = (  # model-written, for the simulation
    "The cat sat on the floor and watched the rain.", "She poured a cup of tea for her grandmother.",
    "The keys to the cabinet are on the table.", "A carpenter repaired the staircase in two days.",
    "We walked past the barn and down to the river.", "He cut a slice of bread and gave it to the dog.",
    "The committee postponed its decision until Friday.", "My sister keeps a tortoise in her kitchen.",
    "The train was late because of the snow.", "Nobody expected the librarian to sing.",
    "The children put their boots by the door.", "An old man sold umbrellas outside the station.",
)  # fmt: skip
PREDICTORS = ("length", "frequency", "ngram", "gpt")
BASE, TRUE_SLOPES, NOISE = 220, (9, -4, 0, 5), 20  # of the simulated times, in ms
CONTROLS = {"both": ("length", "frequency"), "length": ("length",), "frequency": ("frequency",), "none": ()}
STAGES = ("alone", "controls", "ngram", "gpt")
BEFORE_FITS = 2  # steps: the sentences, and the table of words
FEWEST_WORDS, MOST_POINTS, MOST_LABELS = 10, 250, 4


class TimesRun(GptRun):
    part, changes = "times", ("controls",)

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        self.simulated = given.times is None
        sentences = given.times or given.test or Data.from_lines(SENTENCES)
        super().__init__(dataclasses.replace(given, times=sentences, text=None), forks)
        self.controls = str(forks[-1].value) if forks else "both"
        if self.controls not in CONTROLS:
            raise InputError(say("error.controls", choices=tuple(CONTROLS)))
        study, baseline = self.study, self.baseline
        counted = baseline.score([[word.text for word in words] for words in study.words])
        usable = sum(
            bool(found.grams and (self.simulated or not math.isnan(time)))
            for row, stimulus in zip(counted, study.stimuli, strict=True)
            for found, time in list(zip(row, stimulus.times or [math.nan] * len(row), strict=False))[1:]
        )
        if usable < FEWEST_WORDS:
            raise InputError(say("error.few_times", file=sentences.name, count=usable, least=FEWEST_WORDS))
        self.remarks = [*[say("remark.simulated")] * self.simulated, *self.remarks, *baseline.remarks]
        self.idle_settings = HOTKEYED - ({"start_token", "seed"} if self.simulated else {"start_token"})

    @property
    def ready(self) -> int:
        return len(self) if self.study.finished else 1

    @property
    def pace(self) -> float:  # type: ignore[override]
        return 1.0 if self.finished else math.inf

    def __len__(self) -> int:
        return BEFORE_FITS + len(STAGES)

    def work(self) -> None:
        self.study.work()

    def progress(self) -> Progress:
        return self.study.progress()

    def landing(self) -> int:
        return 0

    @cached_property
    def cases(self) -> list[Measured]:
        rows = (row for row in self.study.measured(self.baseline) if row.position and row.counted.grams)
        return [row for row in rows if self.simulated or not math.isnan(row.time)]

    @cached_property
    def columns(self) -> dict[str, Floats]:
        table = np.array([(c.length, math.log2(c.counted.frequency + 1), c.counted.bits, c.bits) for c in self.cases])
        times = np.array([case.time for case in self.cases])
        if self.simulated:
            times = (
                BASE + table @ TRUE_SLOPES + np.random.default_rng(self.given.seed).normal(0, NOISE, len(table))
            ).round()
        return dict(zip(PREDICTORS, table.T, strict=True)) | {"time": times}

    def _predictors(self, stage: str) -> tuple[str, ...]:
        return ("gpt",) if stage == "alone" else CONTROLS[self.controls] + (stage,) * (stage != "controls")

    def _regress(self, stage: str) -> Fit:
        names, times = self._predictors(stage), self.columns["time"]
        return least_squares(np.array([self.columns[name] for name in names]).reshape(len(names), len(times)).T, times)

    @cached_property
    def fits(self) -> dict[str, Fit]:
        return {stage: self._regress(stage) for stage in STAGES}

    def slope(self, stage: str, name: str) -> float:
        return float(self.fits[stage].slopes[self._predictors(stage).index(name)])

    def explain_own(self, ref: Ref) -> Fact:
        kind, name = str(ref[0]), str(ref[1])
        if kind == "case":
            note = say("why.simulated" if name == "time" and self.simulated else f"why.case.{name}")
            return Fact(ref, say(f"predictor.{name}"), float(self.columns[name][int(ref[2])]), note=note)
        if kind == "slope":
            title = say("name.slope", predictor=say(f"predictor.{ref[2]}"))
            return Fact(ref, title, self.slope(name, str(ref[2])), note=say("why.slope"))
        fit = self.fits[name]
        if kind == "gain":
            after, before = (self.explain(("fit", stage)).term() for stage in (name, "controls"))
            return Fact(ref, "ΔR²", fit.r_squared - self.fits["controls"].r_squared, after - before, say("rule.gain"))
        share = Term(fit.unexplained, say("name.unexplained")) / Term(fit.total, say("name.variation"))
        return Fact(ref, "R²", fit.r_squared, Term(1) - share if fit.total else None, note=say("why.fit"))

    def step(self, index: int) -> Step:
        if index < BEFORE_FITS:
            return self._data() if index else self._sentences()
        stage, fits = STAGES[index - BEFORE_FITS], self.fits
        gains = {name: fits[name].r_squared - fits["controls"].r_squared for name in ("ngram", "gpt")}
        slopes = {"alone": self.slope("alone", "gpt"), "slope": self.slope("gpt", "gpt")}
        key = "no_controls" if (stage, self.controls) == ("controls", "none") else stage
        narration = say(f"tell.times.{key}", fit=fits[stage].r_squared, model=self.baseline.name, **gains, **slopes)
        fact = self.explain(("gain" if stage in gains else "fit", stage))
        picture = Row(self._scatter(stage), Column(self._explained(index), self._slopes(stage)))
        anchor = Anchor(least_squares, "slopes", partial(self._regress, stage))
        options = [
            Option(
                say(f"controls.{name}"), Fork(index, "controls", (), name), "", name == self.controls, name == "both"
            )
            for name in CONTROLS
        ]
        return Step(picture, narration, fact, anchor, Decision(say("controls.question"), options))

    def _sentences(self) -> Step:
        stimuli = self.study.stimuli
        lines = Lazy(len(stimuli), lambda at: TokenLine(Cell(str(at + 1)), [*map(Cell, stimuli[at].text.split())]))
        anchor = Anchor(words_of, "edges", partial(words_of, self.passage.text, self.passage.tokens))
        view = Tokens(say("title.sentences"), lines, compact=True)
        return Step(view, say("tell.times.sentences", count=len(stimuli)), None, anchor)

    def _data(self) -> Step:
        names = ("time", *PREDICTORS)

        def row(case: int) -> list[Cell]:
            return [figure(self.columns[name][case], ("case", name, case)) for name in names]

        count = len(self.cases)
        labels = Lazy(count, lambda case: Cell(short(self.cases[case].word.text)))
        table = Table(say("title.cases"), [Cell(say(f"predictor.{name}")) for name in names], labels, Lazy(count, row))
        anchor = Anchor(least_squares, "centred", partial(self._regress, "gpt"))
        narration = say(
            "tell.times.simulated" if self.simulated else "tell.times.data", count=count, slope=TRUE_SLOPES[-1]
        )
        return Step(table, narration, None, anchor)

    def _scatter(self, stage: str) -> Scatter:
        """The times against one predictor, less what the others explain; so the line has that predictor's slope."""
        names, fit, times = self._predictors(stage), self.fits[stage], self.columns["time"]
        name = names[0] if stage == "controls" and names else names[-1] if names else "length"
        x, slope = self.columns[name], self.slope(stage, name) if names else 0.0
        line = times.mean() + slope * (x - x.mean())
        y, ends = line + fit.residuals, (int(x.argmin()), int(x.argmax()))
        order = np.argsort(-x, stable=True)[:: -(-len(x) // MOST_POINTS)].tolist()
        labels = {case: short(self.cases[case].word.text) for case in order[:MOST_LABELS]}
        points = [Point(x[case], line[case], Cell(role=Role.PENDING)) for case in ends]
        points += [Point(x[case], y[case], Cell(labels.get(case, ""), ref=("case", name, case))) for case in order]
        title = say("title.against" if len(names) < 2 else "title.adjusted", predictor=say(f"predictor.{name}"))
        return Scatter(title, points, _span(x), _span(np.append(y, line)), [Segment(0, 1, Role.ACTIVE)])

    def _explained(self, index: int) -> Bars:
        bars = []
        for number, stage in enumerate(STAGES, BEFORE_FITS):
            share, role = self.fits[stage].r_squared, Role.ACTIVE if number == index else Role.PLAIN
            figures = figure(share, ("fit", stage)) if number <= index else Cell()
            bars.append(
                Bar(
                    [Cell(say(f"stage.{stage}"), role if number <= index else Role.MUTED), figures],
                    share * (number <= index),
                    role,
                )
            )
        return Bars(say("title.explained"), bars, maximum=1, widths=(10, 4), note_width=0)

    def _slopes(self, stage: str) -> Table:
        names = self._predictors(stage)
        rows = [[figure(self.slope(stage, name), ("slope", stage, name))] for name in names]
        return Table(
            say("title.slopes"), (), [Cell(say(f"predictor.{name}")) for name in names], rows, width=6, height=3
        )

    def result(self) -> dict[str, Any]:
        fits = {
            stage: {"r_squared": fit.r_squared, "intercept": fit.intercept}
            | {"slopes": dict(zip(self._predictors(stage), fit.slopes.tolist(), strict=True))}
            for stage, fit in self.fits.items()
        }
        return super().result() | {"cases": len(self.cases), "simulated": self.simulated, "fits": fits}

    def cost(self, original: Any, index: int) -> Cost:
        if not (self.finished and original.finished):
            return Cost(say("scoring"))
        return Cost(say("cost.slope", before=original.slope("gpt", "gpt"), after=self.slope("gpt", "gpt")))


def _span(values: Floats) -> tuple[float, float]:
    margin = float(np.ptp(values)) / 20 or 1.0
    return float(values.min()) - margin, float(values.max()) + margin


start = TimesRun

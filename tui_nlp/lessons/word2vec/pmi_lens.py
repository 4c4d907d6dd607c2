"""`--view pmi`: each frequent pair's dot product against the shifted PMI that it should converge to."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.shifted_pmi import correlation, count_pairs, shifted_pmi
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.corpus_facts import noise_fact
from tui_nlp.lessons.word2vec.lens import Lens
from tui_nlp.lessons.word2vec.training_run import TrainingRun
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.training import State
from tui_nlp.steps.views import Cell, Picture, Point, Ref, Role, Scatter, Segment

PLOTTED, NAMED = 120, 3

_counted = lru_cache(maxsize=1)(count_pairs)


class PmiLens(Lens):
    def __init__(self, run: TrainingRun) -> None:
        self.run, self.plan = run, run.trainer.plan
        self.counted = _counted(self.plan)
        size, watched = len(self.counted.words), run.query.watched[:1]
        self.named = np.flatnonzero(np.isin(self.counted.words, watched))[:NAMED].tolist() or list(range(size))[:1]
        self.plotted = list(dict.fromkeys([*self.named, *range(0, size, size // PLOTTED + 1)]))

    def _negatives(self, step: int) -> int:
        return self.run.trainer.plan_at(max(step, 1)).settings.negatives

    def _wanted(self, step: int) -> Floats:
        return shifted_pmi(self.counted, self.plan.noise, self._negatives(step))

    def _dots(self, step: int) -> Floats:
        words, contexts = self.counted[:2]

        def read(state: State) -> Floats:
            return np.einsum("pd,pd->p", state[0][words], state[1][contexts]).astype(float)

        return self.run.timeline.read(step, "pmi", read)

    def _name(self, pair: int) -> str:
        return f"{self.run.words[self.counted.words[pair]]}, {self.run.words[self.counted.contexts[pair]]}"

    def view(self, step: int) -> Picture:
        wanted, dots = self._wanted(step), self._dots(step)
        low, high = float(wanted.min(initial=0)) - 0.5, float(wanted.max(initial=0)) + 0.5
        points = []
        for pair in self.plotted:
            label = Cell(self._name(pair), Role.ACTIVE) if pair in self.named else Cell("", tint=0)
            ref = ("lens", "gap", step, pair) if pair in self.named else None
            points.append(Point(float(wanted[pair]), float(dots[pair].clip(low, high)), label._replace(ref=ref)))
        corners = [Point(end, end, Cell(role=Role.PENDING)) for end in (low, high)]
        diagonal = Segment(len(points), len(points) + 1)
        return Scatter(say("pmi.title"), points + corners, (low, high), (low, high), [diagonal], axes=True)

    def _why_shifted(self, ref: Ref, step: int, pair: int) -> Fact:
        counted = self.counted
        share = Term(float(counted.counts[pair]), "C(w, c)") / Term(float(counted.totals[pair]), "C(w)")
        noise = noise_fact(self.run.trainer, int(counted.contexts[pair])).term()
        expression = apply("ln", share / noise) - apply("ln", Term(self._negatives(step), "k"))
        return Fact(ref, "PMI − ln k", float(self._wanted(step)[pair]), expression, note=say("pmi.why"))

    def _why_dot(self, ref: Ref, step: int, pair: int) -> Fact:
        return Fact(ref, "u·v", float(self._dots(step)[pair]), note=say("pmi.why_dot", pair=self._name(pair)))

    def _why_gap(self, ref: Ref, step: int, pair: int) -> Fact:
        dot, shifted = (self.explain(("lens", kind, step, pair)).term() for kind in ("dot", "shifted"))
        value = float(self._dots(step)[pair] - self._wanted(step)[pair])
        return Fact(ref, say("pmi.gap", pair=self._name(pair)), value, dot - shifted, "u·v − (PMI − ln k)")

    def _measured(self, step: int) -> dict[str, Any]:
        wanted, dots = self._wanted(step), self._dots(step)
        gap = float(abs(dots - wanted).sum()) / max(len(dots), 1)
        return {"pairs": len(dots), "correlation": correlation(dots, wanted), "mean_gap": gap}

    def retell(self, told: Step, step: int) -> Step:
        if not self.named:
            return told._replace(narration=say("pmi.none"))
        return told._replace(
            narration=say("pmi.tell", **self._measured(step)),
            formula=self.explain(("lens", "gap", step, self.named[0])),
            anchor=Anchor(shifted_pmi, "shifted", lambda: self._wanted(step)),
        )

    def result(self, step: int) -> dict[str, Any]:
        return {"shifted_pmi": self._measured(step)}

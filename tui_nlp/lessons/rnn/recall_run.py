"""The three cells race to remember a key across noise, with the gradient that reaches each distance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.recall import HELD_OUT, KEYS, Recall
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import trainer_for
from tui_nlp.lessons.rnn import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Picture, Ref, Role, Row, Series, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.rnn.lesson import Input

STEPS, UPDATES, RATE, KEEP, WIDTH, MOST_UNITS = 20, 60, 0.02, 4.0, 12, 64
ROLES = {"rnn": Role.AT_RISK, "lstm": Role.ACTIVE, "gru": Role.READ}
SYMBOLS = "ABCDuvwxyz"  # the keys, then the noise
LEARNED, FLOOR = 0.9, -12  # an accuracy; and the power of ten below which a gradient is off the plot


def recall_run(given: Input, forks: Sequence[Fork]) -> RecallRun:
    if (given.hidden or 0) > MOST_UNITS:
        raise InputError(say("error.units", limit=MOST_UNITS))
    network = Recall(given.distance, given.hidden or WIDTH, KEEP if given.keep is None else given.keep)
    rate = RATE if given.learning_rate is None else given.learning_rate
    run = RecallRun(trainer_for(network, Schedule(given.updates or UPDATES, rate, seed=given.seed), STEPS, forks))
    run.network, run.heading = network, say("heading.recall", distance=given.distance)
    run.idle_settings = ("text", "cell", "layers", "bidirectional", "watch")
    run.remarks = [say("remark.race")] * bool(
        given.layers > 1 or given.bidirectional or given.cell != "lstm" or given.text
    )
    return run


class RecallRun(LiveRun):
    network: Recall

    def saved(self) -> bytes:
        raise InputError(say("error.race_saved"))

    def result(self) -> dict[str, Any]:
        found, distance = super().result(), self.network.distance
        gradients = {kind: [found[f"{kind}.{back}"] for back in range(distance, -1, -1)] for kind in ROLES}
        own = {"accuracy": {kind: found[kind] for kind in ROLES}, "gradient_lengths": gradients}
        return own | {name: found[name] for name in ("loss", "updates", "diverged")}

    def at_key(self, index: int, kind: str) -> float:
        return self.score(index, f"{kind}.{self.network.distance}")

    def narration(self, index: int) -> Text:
        reach = {kind: float(f"{self.at_key(index, kind):.2g}") for kind in ROLES}
        if not index:
            return say("tell.recall_start", distance=self.network.distance, keep=self.network.keep, **reach)
        learned = tuple(kind.upper() for kind in ROLES if self.score(index, kind) >= LEARNED)
        if not learned:
            return say("tell.recall_none", **reach)
        if "RNN" in learned:
            return say("tell.recall_all", learned=learned, distance=self.network.distance)
        return say(
            "tell.recall_gated", learned=learned, right=self.score(index, "rnn"), chance=1 / KEYS, rnn=reach["rnn"]
        )

    def picture(self, index: int) -> Picture:
        curves = [self.series(index, kind, role, kind.upper()) for kind, role in ROLES.items()]
        chance = Series("", (0, self.trainer.schedule.updates), [1 / KEYS] * 2, Role.PENDING)
        accuracy = self.plot(say("title.recall"), [chance, *curves], (0, 1))._replace(last_values=False)
        return Column(Row(Column(accuracy, self._scores(index)), self._fading(index)), self._sequence())

    def _scores(self, index: int) -> Bars:
        bars = []
        for kind, role in ROLES.items():
            right = self.score(index, kind)
            bars.append(Bar([Cell(kind.upper()), Cell(f"{right:.0%}", ref=("score", index, kind))], right, role))
        return Bars("", bars, maximum=1, widths=(4, 4), note_width=0)

    def _fading(self, index: int) -> Curve:
        backs = range(self.network.distance + 1)
        series = [
            Series(
                kind.upper(),
                backs,
                [power_of(self.score(index, f"{kind}.{back}")) for back in backs],
                role,
                ("reach", index, kind),
            )
            for kind, role in ROLES.items()
        ]
        return Curve(say("title.reach"), series, (0, backs[-1]), (FLOOR, 2), say("axis.back"), last_values=False)

    def _sequence(self) -> Tokens:
        key, *noise = (SYMBOLS[token] for token in self.network.held_out[1].tolist())
        cells = [
            Cell(key, Role.READ),
            Cell(" ".join(noise[:20]) + " …" * (len(noise) > 20), Role.MUTED),
            Cell("?", Role.ACTIVE),
        ]
        return Tokens("", [TokenLine(Cell(say("label.task")), cells)])

    def score_fact(self, step: int, name: str) -> Fact:
        fact, (kind, _, back) = super().score_fact(step, name), name.partition(".")
        if kind not in ROLES:
            return fact._replace(name=say("name.mean_loss")) if name == "loss" else fact
        if back:
            return fact._replace(
                name=f"|∂L/∂x| ({kind.upper()})", note=say("why.reach", back=int(back), count=HELD_OUT)
            )
        right = Term(round(self.score(step, name) * HELD_OUT), say("name.right")) / Term(HELD_OUT, say("name.asked"))
        return fact._replace(name=say("name.accuracy", cell=kind.upper()), expression=right, note=say("why.recall"))

    def why_reach(self, ref: Ref, step: int, kind: str) -> Fact:
        length = self.term("score", step, f"{kind}.{self.network.distance}")
        power = apply("min", apply("max", apply("log₁₀", length), FLOOR), 2)
        return Fact(ref, say("name.reach", cell=kind.upper()), power_of(self.at_key(step, kind)), power)


def power_of(length: float) -> float:
    return min(math.log10(length), 2) if length > 10**FLOOR else FLOOR

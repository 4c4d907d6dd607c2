"""A run whose steps are stretches of training. A lesson adds its picture, its narration and its own facts."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from tui_nlp.engines.neural.training import Learner
from tui_nlp.language import Text
from tui_nlp.lessons.live import say
from tui_nlp.lessons.live.given import Explained, weight_name
from tui_nlp.lessons.live.outcome import Outcome
from tui_nlp.lessons.live.trainer import Trainer
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost, Progress
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Curve, Picture, Ref, Role, Series

WATCHING_SECONDS = 15  # how long a whole training takes under Space
PHASES = 10
MOST_LOSSES_LISTED = 50
SERIES_ROLES = (Role.ACTIVE, Role.READ, Role.CHOSEN, Role.AT_RISK)


class LiveRun(Explained):
    compared = "loss"  # the score by which a fork is judged

    def __init__(self, trainer: Trainer, hurried: bool = False) -> None:
        """A `hurried` run starts by itself, at full speed."""
        self.trainer = trainer
        self.pace = math.inf if hurried else max(trainer.steps / WATCHING_SECONDS, 1)

    @abstractmethod
    def picture(self, index: int) -> Picture: ...

    @abstractmethod
    def narration(self, index: int) -> Text:
        """What to say of an ordinary step. A fork and a divergence have words of their own."""

    def formula(self, index: int) -> Fact | None:
        return self.score_fact(index, "loss")

    def link(self, index: int) -> Link | None:
        return None

    def score_name(self, name: str) -> Text:
        """Extend this, and `score_fact`, for the network's own scores."""
        return say(f"name.{name}") if f"name.{name}" in say else name

    def __len__(self) -> int:
        return self.trainer.steps + 1

    @property
    def ready(self) -> int:
        return self.trainer.timeline.ready

    def prepare(self, index: int) -> None:
        self.trainer.timeline.prepare(index)

    def reach(self, index: int = -1, watch: Callable[[Progress], None] | None = None) -> None:
        if index:  # the start is always at hand
            self.prepare(index)
        super().reach(index, watch)

    def work(self) -> None:
        self.trainer.timeline.work()

    def progress(self) -> Progress:
        trained, total = self.trainer.timeline.trained, self.trainer.schedule.updates
        return Progress(trained / self.trainer.steps, say("progress", update=self.updates_done(trained), total=total))

    def phases(self) -> Sequence[int]:
        return range(0, len(self), math.ceil(self.trainer.steps / PHASES))

    def updates_done(self, index: int) -> int:
        return self.trainer.updates(index).stop

    def score(self, index: int, name: str = "loss") -> float:
        return self.trainer.first_loss if (index, name) == (0, "loss") else self.trainer.outcome(index).scores[name]

    def step(self, index: int) -> Step:
        trainer, ahead = self.trainer, max(index, 1)
        knobs = [
            self.setting_fact(ahead, name).knob for name in ("learning_rate", "clip")[: 1 + bool(trainer.schedule.clip)]
        ]
        narration, formula = self._event(index) or self.narration(index), self.formula(index)
        return Step(
            self.picture(index), narration, formula, self.anchor(index), None, [*filter(None, knobs)], self.link(index)
        )

    def anchor(self, index: int) -> Anchor:
        return Anchor(Learner.update, "norm", lambda: self.trainer.redo(index))

    def _event(self, index: int) -> Text:
        if (at := self.trainer.diverged_at(index)) is not None:
            return say("tell.diverged", step=at, rate=self.trainer.schedule_at(at).learning_rate)
        for fork in self.trainer.forks:
            if fork.step == index:
                name = weight_name(*fork.target) if fork.target else ""
                return say(f"tell.{fork.change}", value=fork.value, name=name)
        return ""

    def result(self) -> dict[str, Any]:
        """`loss` by step, and the last value of each of the network's own scores."""
        last = self.trainer.outcome(self.trainer.steps)
        own = {name: value for name, value in last.scores.items() if name not in ("loss", "norm")}
        losses = [self.score(step) for step in range(len(self))]
        return {"loss": losses, **own, "updates": self.trainer.schedule.updates, "diverged": last.diverged}

    def series(self, index: int, name: str = "loss", role: Role = Role.ACTIVE, label: Text | None = None) -> Series:
        steps = range(int(name == "norm"), index + 1)
        role = Role.WRONG if index and self.trainer.outcome(index).diverged else role
        across, up = [self.updates_done(step) for step in steps], [self.score(step, name) for step in steps]
        return Series(self.score_name(name) if label is None else label, across, up, role, ("score", index, name))

    def y_range(self, name: str) -> tuple[float, float]:
        """From 0 to a round number above the untrained value, so that the axes stand still."""
        return 0, round_above(self.score(0, name))

    def curve(self, index: int, names: Sequence[str] = ("loss",), title: Text = "", height: int = 0) -> Curve:
        """Up to four scores so far, on the axes of the first."""
        label = "" if len(names) == 1 else None
        series = [self.series(index, name, role, label) for name, role in zip(names, SERIES_ROLES, strict=False)]
        return self.plot(title or self.score_name(names[0]), series, self.y_range(names[0]), height)

    def plot(self, title: Text, series: Sequence[Series], y_range: tuple[float, float], height: int = 0) -> Curve:
        marks = [self.trainer.updates(fork.step).start for fork in self.trainer.forks]
        return Curve(title, series, (0, self.trainer.schedule.updates), y_range, say("axis"), marks, height)

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, LiveRun):
            return Cost(say("cost.none"))
        index, name = min(index, self.ready - 1, original.ready - 1), self.compared
        theirs = original.series(index, name, Role.READ, say("series.original"))._replace(ref=None)
        ours = self.series(index, name, Role.ACTIVE, say("series.fork"))
        values = {"name": self.score_name(name), "theirs": original.score(index, name)}
        summary = say("cost.score", **values, ours=self.score(index, name), updates=self.updates_done(index))
        if (at := self.trainer.diverged_at(index)) is not None:
            summary = say("cost.diverged", **values, step=at)
        title = say("title.both", name=self.score_name(name))
        return Cost(summary, self.plot(title, [theirs, ours], original.y_range(name)))

    def score_fact(self, step: int, name: str) -> Fact:
        outcome = self.trainer.outcome(step) if step else Outcome({})
        fact = Fact(("score", step, name), self.score_name(name), self.score(step, name))
        if outcome.diverged and name in ("loss", "norm"):
            return fact._replace(note=say("why.diverged"))
        if name != "loss":
            return fact._replace(
                note=say("why.norm" if name == "norm" else "why.score", updates=self.updates_done(step))
            )
        count = len(outcome.losses)
        if count < 2:
            return fact._replace(note=say("why.batch", update=max(self.updates_done(step), 1)))
        if count > MOST_LOSSES_LISTED:
            total: Any = Term(math.fsum(outcome.losses))
        else:
            total = apply("+", *(self.term("batch", step, place) for place in range(count)))
        return fact._replace(expression=total / count, rule=say("rule.mean", count=count), note=say("why.mean"))

    def setting_fact(self, step: int, name: str) -> Fact:
        value = getattr(self.trainer.schedule_at(step), name)
        knob = Knob(say(f"knob.{name}"), Fork(step, name, (), value))
        falls = name == "learning_rate" and self.trainer.schedule.decay
        note = say("why.falling" if falls else "why.setting")
        return Fact(("setting", step, name), say(f"name.{name}"), value, note=note, knob=knob)

    def why_score(self, ref: Ref, step: int, name: str) -> Fact:
        return self.score_fact(step, name)

    def why_setting(self, ref: Ref, step: int, name: str) -> Fact:
        return self.setting_fact(step, name)

    def why_batch(self, ref: Ref, step: int, place: int) -> Fact:
        update, loss = self.trainer.updates(step)[place] + 1, self.trainer.outcome(step).losses[place]
        return Fact(ref, say("name.batch", update=update), loss, note=say("why.batch", update=update))

    def why_weight(self, ref: Ref, step: int, name: str, *place: int) -> Fact:
        """One weight, which the reader can change; with fewer indices than it has axes, a whole row."""
        value = self.trainer.learner.arrays(self.trainer.timeline.state(step)[0])[name][place]
        note = say("why.learned", updates=self.updates_done(step)) if step else say("why.initial")
        if value.ndim:
            return Fact(ref, weight_name(name, *place), tuple(value.ravel().tolist()), note=note)
        knob = Knob(weight_name(name, *place), Fork(step, "weight", (name, *place), float(value)))
        return Fact(ref, knob.label, float(value), note=note, knob=knob)


def round_above(value: float) -> float:
    """The next round number, with a little room to spare."""
    if not 1e-300 < value < 1e300:
        return 1.0
    unit = 10.0 ** math.floor(math.log10(value))
    return next(size * unit for size in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if size * unit >= 1.04 * value)

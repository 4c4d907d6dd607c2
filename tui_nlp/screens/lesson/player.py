"""Moving through a run: stepping, seeking and playing, with training done only as far as it is wanted."""

from __future__ import annotations

import math
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.page import Command
from tui_nlp.steps.run import Run
from tui_nlp.steps.step import Step

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 64, 256)
FRAME_SECONDS = 1 / 20  # playing faster than this skips steps
TRAINING_FRAME_SECONDS = 0.2  # drawing takes time from training
REPLAY_PACE = 8.0  # steps a second through a finished run that trained at full speed


class Player:
    def __init__(self, run: Run, step: int | None = None, speed: float = 1) -> None:
        self.run, self.speed = run, speed
        self.index, self.playing = 0, False
        self.target: int | None = None  # a step that is wanted but not ready; negative counts from the end
        self._shown: tuple[int, Step] | None = None
        self._due = self._drawn = 0.0
        self._started = (0.0, 0.0)  # the time and the progress when this stretch of training began
        if step is not None:
            self.go(step, from_end=step < 0)
        elif math.isinf(run.pace):
            self.go(run.landing()) if run.finished else self.toggle()

    @property
    def step(self) -> Step:
        if self._shown is None or self._shown[0] != self.index:
            self._shown = (self.index, self.run.step(self.index))
        return self._shown[1]

    @property
    def training(self) -> bool:
        return not self.run.finished and (self.target is not None or (self.playing and math.isinf(self.run.pace)))

    def commands(self) -> list[Command]:
        play = say("hint.pause" if self.playing or self.training else "hint.play")
        return [
            Command("right l", say("command.next"), lambda: self.go(self.index + 1), say("hint.step"), "← →"),
            Command("left h", say("command.previous"), lambda: self.go(self.index - 1)),
            Command("pagedown", say("command.next_phase"), self._next_phase),
            Command("pageup", say("command.previous_phase"), self._previous_phase),
            Command("home g", say("command.first"), lambda: self.go(0)),
            Command("end G", say("command.last"), lambda: self.go(-1, from_end=True)),
            Command("space", say("command.play"), self.toggle, play),
            Command("+ =", say("command.faster"), lambda: self._change_speed(1)),
            Command("-", say("command.slower"), lambda: self._change_speed(-1)),
        ]

    def go(self, index: int, from_end: bool = False) -> None:
        """Pause at a step, training up to it if need be."""
        self.playing = False
        self.target = index if from_end else max(index, 0)
        self.run.prepare(self.target % len(self.run) if from_end else min(self.target, len(self.run) - 1))
        self._started = (time.monotonic(), self.run.progress().done)
        self._approach()

    def _approach(self) -> None:
        assert self.target is not None
        run = self.run
        if run.finished:
            self.index = max(len(run) + self.target, 0) if self.target < 0 else min(self.target, len(run) - 1)
        else:
            self.index = run.ready - 1 if self.target < 0 else min(self.target, run.ready - 1)
        if run.finished or self.index == self.target:
            self.target = None

    def _next_phase(self) -> None:
        phases = self.run.phases()
        after = bisect_right(phases, self.index)
        self.go(phases[after]) if after < len(phases) else self.go(-1, from_end=True)

    def _previous_phase(self) -> None:
        phases = self.run.phases()
        before = bisect_left(phases, self.index)
        self.go(phases[before - 1] if before else 0)

    def toggle(self) -> None:
        if self.playing or self.target is not None:
            self.playing, self.target = False, None
            return
        self.go(0 if self.run.finished and self.index == len(self.run) - 1 else self.index)
        self.playing, self._due = True, time.monotonic()

    def _change_speed(self, by: int) -> None:
        self.speed = SPEEDS[max(min(SPEEDS.index(self.speed) + by, len(SPEEDS) - 1), 0)]
        self._due = min(self._due, time.monotonic() + 1 / self._rate())

    def _rate(self) -> float:
        return self.speed * (REPLAY_PACE if math.isinf(self.run.pace) else self.run.pace)

    def tick(self, redraw: Callable[[], object]) -> float | None:
        """Train a slice or play a step. Returns the seconds until the next is due."""
        if self.training:
            self._train()
            if not self.training or time.monotonic() - self._drawn > TRAINING_FRAME_SECONDS:
                redraw()
                self._drawn = time.monotonic()
            return 0
        if self.target is not None:  # a run that shares this one's model has finished the training
            self._approach()
            redraw()
        if not self.playing:
            return None
        interval = max(1 / self._rate(), FRAME_SECONDS)
        wanted = self.index + round(interval * self._rate())
        if not self.run.finished and wanted >= self.run.ready:
            self.run.work()
            return 0
        if time.monotonic() >= self._due:
            self.index, self._due = min(wanted, len(self.run) - 1), time.monotonic() + interval
            self.playing = self.index < len(self.run) - 1
            redraw()
        return self._due - time.monotonic()

    def _train(self) -> None:
        self.run.work()
        if self.target is not None:
            self._approach()
        elif self.run.finished:
            self.go(self.run.landing())
        else:
            self.index = self.run.ready - 1

    def status(self) -> Text:
        """What stands at the end of the timeline."""
        if not self.training:
            return f"{'▶' if self.playing else '‖'} {self.speed:g}×".rjust(7)
        (since, done_then), done = self._started, self.run.progress().done
        elapsed = time.monotonic() - since
        if done <= done_then or elapsed < 0.3:
            return f"▶ {done:.0%}"
        return say("training", done=done, seconds=math.ceil(elapsed * (1 - done) / (done - done_then)))

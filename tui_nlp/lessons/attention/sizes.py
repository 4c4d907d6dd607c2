"""Runs that reckon with a model's sizes, any of which a fork can change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tui_nlp.errors import InputError
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.live.given import Explained
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.kinds import Integer, Origin
from tui_nlp.steps.views import Ref

SIZES = {
    "layers": Integer(1, 10_000), "hidden": Integer(1, 10**6), "heads": Integer(1, 10_000),
    "feed_forward": Integer(1, 10**7), "vocabulary": Integer(1, 10**8), "positions": Integer(0, 10**8),
    "segments": Integer(0, 1000), "length": Integer(2, 10**7), "kernel": Integer(1, 1000),
}  # fmt: skip
TRAINABLE = {"layers": 4, "hidden": 128, "heads": 8, "feed_forward": 512, "positions": 128}  # at most


class SizesRun(Explained):
    def __init__(self, sizes: Mapping[str, int], forks: Sequence[Fork]) -> None:
        self.sizes = dict(sizes)
        for fork in forks:
            if fork.change != "size" or len(fork.target) != 1 or fork.target[0] not in sizes:
                raise InputError(say("error.size_fork", names=tuple(sizes)))
            name = str(fork.target[0])
            self.sizes[name] = SIZES[name].read(fork.value, Origin(None))

    def knob(self, name: str, step: int = 0) -> Knob:
        return Knob(say(f"size.{name}"), Fork(step, "size", (name,), self.sizes[name]))

    def saved(self) -> bytes:
        raise InputError(say("error.no_model"))

    def why_size(self, ref: Ref, name: str) -> Fact:
        return Fact(ref, say(f"size.{name}"), self.sizes[name], note=say("why.size"), knob=self.knob(name))

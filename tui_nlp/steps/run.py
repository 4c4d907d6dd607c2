"""A run: a lazy sequence of steps with random access."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Cell, Picture, Ref


class Progress(NamedTuple):
    done: float  # from 0 to 1
    label: Text


class Cost(NamedTuple):
    """What a fork cost, against the original run."""

    summary: Text
    picture: Picture | None = None  # shown in place of the two main views, as both loss curves on one plot


class Item(NamedTuple):
    """One sentence or question of a test file."""

    number: int  # in the file, from 1
    text: str  # shown, and searched
    errors: float  # sorts the worst first
    summary: Text  # a few cells wide: "3 of 12 wrong"
    link: Callable[[], Link] | None  # opens it at its first wrong decision


class Report(NamedTuple):
    """How a model did on a test file."""

    title: Text
    scores: Sequence[tuple[Text, Cell]]
    items: Sequence[Item]
    breakdown: Picture | None = None  # a confusion matrix, or scores by label


class Run(ABC):
    """Step 0 is the start. Building a run checks its input and does the work that needs no watching."""

    heading: Text = ""  # beside the lesson's name: "arc-standard"
    remarks: Sequence[Text] = ()  # standing cautions: "a starter model is weak"
    pace: float = 1.0  # steps a second when playing; infinite for a run that starts by itself, at full speed
    forks_depend_on_history = True  # whether a new fork discards those at later steps
    idle_settings: Collection[str] = ()  # those that play no part in this run, so that their keys are not offered
    wanted_model: str = ""  # a pretrained model that this run would use if it were here; a key offers to fetch it

    @abstractmethod
    def __len__(self) -> int:
        """The number of steps. It may be an estimate until the run is `finished`."""

    @abstractmethod
    def step(self, index: int) -> Step:
        """Step `index`, below `ready`: the same whatever was asked for before."""

    @abstractmethod
    def explain(self, ref: Ref) -> Fact:
        """The origin of any quantity that this run's views and formulas refer to."""

    @abstractmethod
    def result(self) -> dict[str, Any]:
        """The outcome of a finished run, under the names of `--result`."""

    @abstractmethod
    def cost(self, original: Any, index: int) -> Cost:
        """What this run's forks have cost by step `index`, against `original`, the same input with no forks."""

    def divergence(self, original: Any) -> int | None:
        """The first step that differs from `original`, or None to take the step of the earliest fork."""
        return None

    def phases(self) -> Sequence[int]:
        """The steps, in order, at which a column, epoch or other phase begins."""
        return (0,)

    @property
    def ready(self) -> int:
        """How many steps can be shown now, at least one. Training makes more through `work`."""
        return len(self)

    @property
    def finished(self) -> bool:
        return self.ready >= len(self)

    def work(self) -> None:  # noqa: B027
        """Train for about 4 ms, so that keys are answered in between."""

    def prepare(self, index: int) -> None:  # noqa: B027
        """The reader is about to go to this step. A run restored from the cache may lower `ready` and train again."""

    def landing(self) -> int:
        """The step to show once a run at full speed has finished."""
        return len(self) - 1

    def progress(self) -> Progress:
        return Progress(self.ready / len(self), "")

    def report(self) -> Report | None:
        """The scores and items of `--test`, once the run is finished."""
        return None

    def saved(self) -> str | bytes | Iterable[str]:
        """What `--save` writes, for a lesson that `saves`."""
        raise NotImplementedError

    def labelled(self) -> Iterable[str]:
        """What `--output` writes, for a lesson that `labels`."""
        raise NotImplementedError

    def reach(self, index: int = -1, watch: Callable[[Progress], None] | None = None) -> None:
        """Work until step `index` is ready; a negative index counts from the end, so it finishes the run."""
        while not self.finished and not 0 <= index < self.ready:
            self.work()
            if watch:
                watch(self.progress())

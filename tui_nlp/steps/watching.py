"""Progress from inside `build`, for slow work that must be over before a run can exist."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tui_nlp.language import Text
from tui_nlp.steps.run import Progress

_watcher: ContextVar[Callable[[Progress], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watch: Callable[[Progress], None]) -> Iterator[None]:
    """Hear of the progress of whatever this thread builds meanwhile."""
    token = _watcher.set(watch)
    try:
        yield
    finally:
        _watcher.reset(token)


def reporter(label: Text) -> Callable[[float], None]:
    """What to give an engine, which calls it with the share of its work that is done."""
    watch = _watcher.get()
    return lambda done: watch(Progress(done, label)) if watch else None

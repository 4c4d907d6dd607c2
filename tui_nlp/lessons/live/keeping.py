"""The end of a training from a file, kept on disk so that the second launch can go straight there."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from tui_nlp.engines.neural.training import State
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored
from tui_nlp.lessons.live.outcome import Outcome

VERSION = 1  # goes up when the same file and settings would train differently

Ending = tuple[State, Sequence[Outcome]]


def entry_for(kind: str, data: Data, settings: Sequence[object]) -> CacheEntry:
    """A file among the settings counts by its content."""
    contents = [(value.encoding, value.raw()) if isinstance(value, Data) else value for value in settings]
    return CacheEntry(f"{kind}-training", VERSION, data, contents)


def keep(entry: CacheEntry, state: State, outcomes: Sequence[Outcome]) -> None:
    names = list(outcomes[0].scores)
    arrays = {f"state{n}": part for n, part in enumerate(state)}
    arrays["scores"] = np.array([[outcome.scores[name] for name in names] for outcome in outcomes])
    arrays["losses"] = np.concatenate([outcome.losses for outcome in outcomes])
    header = {"scores": names, "updates": [len(outcome.losses) for outcome in outcomes]}
    entry.store(Stored(entry.kind, VERSION, header, arrays))


def kept(entry: CacheEntry, start: State, steps: int) -> Ending | None:
    """If there is one, and it is shaped like this training."""

    def restore(stored: Stored) -> Ending:
        state, losses = tuple(stored.arrays[f"state{n}"] for n in range(len(start))), stored.arrays["losses"].tolist()
        edges = [0, *accumulate(stored.header["updates"])]
        outcomes = [
            Outcome(dict(zip(stored.header["scores"], row, strict=True)), tuple(losses[edges[n] : edges[n + 1]]))
            for n, row in enumerate(stored.arrays["scores"].tolist())
        ]
        if len(outcomes) != steps or [part.shape for part in state] != [part.shape for part in start]:
            raise ValueError("another training")
        return state, outcomes

    return entry.load(restore)

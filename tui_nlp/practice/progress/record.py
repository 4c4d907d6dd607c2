"""The record of progress, how two records add up, and its JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

VERSION = 1

Row = TypeVar("Row", "Done", "Place")


class Done(NamedTuple):
    """What has been done in a lesson that was opened."""

    finished: bool = False  # whether a run was stepped to its end
    problems: int = 0  # practised
    right: int = 0  # entries, over all of those problems
    asked: int = 0
    level: int = 0  # the highest at which a fresh problem was all right

    def plus(self, later: Done) -> Done:
        counts = (self.problems + later.problems, self.right + later.right, self.asked + later.asked)
        return Done(self.finished or later.finished, *counts, max(self.level, later.level))


class Place(NamedTuple):
    """Where a lesson was left."""

    problem: dict[str, Any] = {}  # noqa: RUF012  # the keys of a problem file; none if it was too large to keep
    step: int = 0
    example: str = ""


class Record(NamedTuple):
    """All that has been done, or only what was done since the last save. It is never changed in place."""

    lessons: Mapping[str, Done] = {}
    places: Mapping[str, Place] = {}
    answers: Mapping[str, bool] = {}  # whether each review question was right when it was last answered
    last: str = ""  # the lesson to continue
    own: Mapping[str, Place] = {}  # the last place that was not an example, which opening an example must not lose

    def plus(self, later: Record) -> Record:
        added = {name: self.lessons.get(name, Done()).plus(done) for name, done in later.lessons.items()}
        return Record(
            {**self.lessons, **added},
            {**self.places, **later.places},
            {**self.answers, **later.answers},
            later.last or self.last,
            {**self.own, **later.own},
        )


class NewerError(Exception):
    """The record is in a format from a later release."""


def to_json(record: Record) -> str:
    rows = {
        part: {name: row._asdict() for name, row in getattr(record, part).items()}
        for part in ("lessons", "places", "own")
    }
    return json.dumps({"version": VERSION, **record._asdict(), **rows}, default=str) + "\n"


def from_json(raw: bytes) -> Record:
    """Raises `ValueError` if the record is damaged."""
    try:
        table = json.loads(raw)
        if _typed(table["version"], int) > VERSION:
            raise NewerError
        return Record(
            {name: _row(Done, row) for name, row in table["lessons"].items()},
            {name: _row(Place, row) for name, row in table["places"].items()},
            {name: _typed(right, bool) for name, right in table["answers"].items()},
            _typed(table["last"], str),
            {name: _row(Place, row) for name, row in table["own"].items()},
        )
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(error) from None


def _row(kind: type[Row], row: Mapping[str, Any]) -> Row:
    return kind(*(_typed(row[name], type(default)) for name, default in kind._field_defaults.items()))


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind or (isinstance(value, int) and not 0 <= value < 2**63):
        raise TypeError(value)
    return value

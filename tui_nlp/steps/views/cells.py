"""What every view is made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeAlias, TypeVar, overload

from tui_nlp.language import Text

Item = TypeVar("Item")

Ref: TypeAlias = tuple[str | int, ...]  # names one quantity of a run, as ("delta", 2, 1); `Run.explain` knows it


class Role(StrEnum):
    """What a thing means at this step. Each has one colour and one marker in every lesson."""

    PLAIN = "plain"
    MUTED = "muted"  # labels and background detail
    ACTIVE = "active"  # [being computed]
    READ = "read"  # ‹read from›
    CHOSEN = "chosen"  # chosen ✓
    WRONG = "wrong"  # wrong or lost ✗
    AT_RISK = "at_risk"  # at risk, tied or doubtful ?
    PENDING = "pending"  # not yet: a table shows only a dot


class Cell(NamedTuple):
    """A word or a number. With a `ref`, the reader can ask why it is what it is."""

    content: Text | float = ""
    role: Role = Role.PLAIN
    ref: Ref | None = None
    tint: int | None = None  # an identity colour, for telling tokens or groups apart; it carries no meaning


class Lazy(Sequence[Item]):
    """A sequence whose items are made on demand, so that a view of 30,000 rows costs only the visible ones."""

    def __init__(self, length: int, item: Callable[[int], Item]) -> None:
        self._indices, self._item = range(length), item

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self._item(position) for position in self._indices[index]]
        return self._item(self._indices[index])

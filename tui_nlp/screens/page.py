"""A page: something that draws itself and answers keys."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import Look
from tui_nlp.language import Text

if TYPE_CHECKING:
    from tui_nlp.screens.desk import Desk


class Command(NamedTuple):
    """One thing a page can do. Key help, the command palette and the key bar all come from these."""

    keys: str  # separated by spaces: characters, or names such as "right" and "ctrl+s"
    label: Text
    action: Callable[[], object]
    hint: Text = ""  # a word for the key bar, if it belongs there
    shown: str = ""  # the keys as the bar writes them, if not just the first


class Page(ABC):
    overlay = False  # whether the page beneath shows around it
    typing = False  # whether letters are text here, not commands
    public = False  # whether a class sees this overlay; most name files or hold what is being typed

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    @abstractmethod
    def draw(self, pen: Pen) -> None:
        """Draw on all of the screen but its last row, which is the key bar."""

    @abstractmethod
    def commands(self) -> Sequence[Command]: ...

    def press(self, key: str) -> bool:
        """Take a key that no command wants. Says whether it was used."""
        return False

    def paste(self, text: str) -> None:  # noqa: B027
        """Take pasted text."""

    def tick(self) -> float | None:
        """Do timed work, calling `desk.redraw` if it shows. Returns the seconds until more is due, if any is."""
        return None

    def note_progress(self) -> None:  # noqa: B027
        """Tell `desk.progress` where the reader is, if this is a place to come back to."""

    def close(self) -> None:
        self.desk.close(self)

    def twin(self) -> Self:
        """A copy to draw at another size, since drawing moves scroll positions to fit."""
        twin = copy.copy(self)
        if viewports := vars(self).get("viewports"):
            vars(twin)["viewports"] = {panel: copy.copy(viewport) for panel, viewport in viewports.items()}
        return twin


class Fixture:
    """Something that stays on a desk whichever page is open: a talk, or a class that follows."""

    def amend(self, commands: list[Command]) -> list[Command]:
        """A full page's commands, with this fixture's own."""
        return commands

    def strip(self, look: Look, width: int, public: bool) -> list[tuple[Text, Text, str]]:
        """Rows to show above the key bar: a label, a line and its ink. A `public` screen is a follower's."""
        return []

    def status(self) -> Sequence[Text]:
        """Words for the right of the key bar, the longest wording first."""
        return ()

    def changed(self) -> None:
        """The desk has something new to show."""

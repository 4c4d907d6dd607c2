"""A few lines of prose inside the picture."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell


class Note(NamedTuple):
    title: Text
    paragraphs: Sequence[Cell]  # each wraps, in the colour of its role
    width: int = 36  # the width to ask for
    height: int = 0  # rows to make room for

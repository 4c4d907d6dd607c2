"""Lines of chips: a stack, a buffer, words cut into pieces."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell


class TokenLine(NamedTuple):
    label: Cell
    cells: Sequence[Cell]
    focus: int = 0  # the chip to keep in view
    under: Sequence[Cell] = ()  # a tag beneath each chip


class Tokens(NamedTuple):
    title: Text
    lines: Sequence[TokenLine]
    focus: int = 0  # the line to keep in view
    wrap: bool = False  # whether a long line folds; otherwise it scrolls sideways
    width: int = 0  # the width to ask for; give it when lines grow and shrink, so that neighbours stand still
    height: int = 0  # likewise, rows to make room for
    most_width: int = 0  # the width it can use on a large terminal, where `width` is what it needs
    most_height: int = 0  # likewise, rows
    label_width: int = 0  # labels are padded or cut to this, so that the chips stand still
    compact: bool = False  # chips without padding, for long words cut into letters
    airy: bool = False  # a blank row between lines, once the panel has its `most_height`
    tape: bool = False  # chips touch, like the squares of a tape, and the tags beneath them need no markers

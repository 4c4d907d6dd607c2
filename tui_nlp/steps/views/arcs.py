"""Words with labelled arcs between them."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Ref, Role


class Arc(NamedTuple):
    head: int  # positions in `Arcs.words`
    dependent: int
    label: str = ""
    role: Role = Role.PLAIN  # a PENDING arc is not drawn, but its place is kept so that nothing jumps
    ref: Ref | None = None


class Arcs(NamedTuple):
    """Drawn over one line of words where that fits, and otherwise with one word a row and the arcs at the side."""

    title: Text
    words: Sequence[Cell]
    arcs: Sequence[Arc]  # at most one into each word
    mirror: Sequence[Arc] = ()  # a second set on the other side of the words, such as the gold tree
    mirror_title: Text = ""
    tags: Sequence[Cell] = ()
    focus: int = 0  # the word to keep in view
    arcs_title: Text = ""  # names `arcs`, as `mirror_title` names the mirror
    levels: int = 0  # levels of arcs to make room for, where those to come are not known
    pinned: Sequence[int] = ()  # words that stay in view, at the top, when a long sentence has scrolled past them

"""What lies between two spaces, over the tokens that it is cut into."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property

from rich.cells import cell_len

from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.tokenize import say
from tui_nlp.lessons.tokenize.passage import Passage
from tui_nlp.steps.views import Branch, Cell, Role, Tree

WIDEST, WIDEST_TOKEN = 76, 26


class Pieces:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage

    def _opens(self, number: int) -> bool:
        return not number or self.passage.tokens[number - 1].end < self.passage.tokens[number].start

    def _width(self, number: int) -> int:
        return min(cell_len(self.passage.words[number]), WIDEST_TOKEN)

    @cached_property
    def _pages(self) -> list[int]:
        """The token with which each page begins. A piece is split between pages only if it is too long for one."""
        starts, used, piece, piece_width = [0], 0, 0, 0
        for number in range(len(self.passage.tokens)):
            if self._opens(number):
                piece, piece_width = number, 0
            width = self._width(number) + 2 + (not self._opens(number))  # a fork needs room for the piece's name
            used, piece_width = used + width, piece_width + width
            if used > WIDEST:
                fits = piece > starts[-1] and piece_width <= WIDEST
                starts.append(piece if fits else number)
                used = piece_width if fits else width
        return [*starts, len(self.passage.tokens)]

    def tree(self, cut: int, cell: Callable[[int], Cell]) -> Tree:
        """The page that holds the last of the first `cut` tokens."""
        tokens, page = self.passage.tokens, bisect_right(self._pages, max(cut - 1, 0)) - 1
        first, last = self._pages[page : page + 2]
        starts = [number for number in range(first, last) if number == first or self._opens(number)]
        branches, focus = list[Branch](), 0
        for start, end in zip(starts, [*starts[1:], last], strict=True):
            parent, piece = len(branches), self.passage.text[tokens[start].start : tokens[end - 1].end]
            role = Role.READ if start < cut <= end else Role.MUTED if end < cut else Role.PLAIN
            branches.append(Branch(Cell(short(piece, WIDEST_TOKEN), role)))
            for number in range(start, end):
                focus = len(branches) if number == cut - 1 else focus
                leaf = cell(number) if number < cut else Cell("·".center(self._width(number)), Role.PENDING)
                line = Role.ACTIVE if number == cut - 1 else Role.MUTED if number < cut else Role.PENDING
                branches.append(Branch(leaf._replace(content=short(str(leaf.content), WIDEST_TOKEN)), parent, line))
        whole = len(self._pages) == 2
        title = say("panel.pieces") if whole else say("panel.pieces_part", page=page + 1, pages=len(self._pages) - 1)
        return Tree(title, branches, focus, height=3)

"""The cosines behind a matching, as bars and as a heat map."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np

from tui_nlp.language import Text, format_number
from tui_nlp.lessons.bleu.bertscore import say
from tui_nlp.lessons.bleu.bertscore.matching import SIDES, Matching
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Role, Table

ROWS = 10  # bars in view


def _bar(label: str, value: float, role: Role, ref: tuple[str | int, ...]) -> Bar:
    return Bar([Cell(label), Cell(f"{value:.3f}", role, ref)], max(value, 0), role)


def _bars(matching: Matching, title: Text, bars: Lazy[Bar], focus: int) -> Bars:
    widest = max(len(matching.token(side, at)) for side in SIDES for at in range(len(matching.tokens[side])))
    return Bars(title, bars, maximum=1, focus=focus, widths=(widest, 6), note_width=0, height=ROWS)


def choices(matching: Matching, side: int, at: int) -> Bars:
    """One token's cosine with each token of the other side."""
    others, match = matching.shown(1 - side), matching.matches[side].item(at)
    chosen = Role.CHOSEN if match == matching.greedy[side][at] else Role.AT_RISK

    def bar(row: int) -> Bar:
        place, role = matching.place(side, at, others[row]), chosen if others[row] == match else Role.PLAIN
        label = matching.token(1 - side, others[row])
        return _bar(label, matching.similarity.item(place), role, (*matching.prefix, "cosine", *place))

    title = say("title.choices", token=matching.token(side, at))
    return _bars(matching, title, Lazy(len(others), bar), others.index(match))


def bests(matching: Matching, side: int) -> Bars:
    """What each token of one side earned."""

    def bar(row: int) -> Bar:
        value = matching.similarity.item(matching.place(side, row + 1))
        return _bar(matching.token(side, row + 1), value, Role.READ, (*matching.prefix, "best", side, row + 1))

    return _bars(matching, say("title.bests"), Lazy(len(matching.counted(side)), bar), 0)


def heat(
    matching: Matching, roles: Mapping[tuple[int, int], Role], focus: tuple[int, int] = (1, 1), figures: int = 0
) -> Table:
    """Every cosine, to two places unless so many `figures` are wanted."""
    down, across = (matching.shown(side) for side in SIDES)

    def cell(row: int, column: int) -> Cell:
        place = down[row], across[column]
        value = matching.similarity.item(place)
        shown = float(format_number(value, figures)) if figures else round(value, 2)
        return Cell(shown, roles.get(place, Role.PLAIN), (*matching.prefix, "cosine", *place))

    rows = Lazy(len(down), lambda row: Lazy(len(across), partial(cell, row)))
    labels, columns = ([Cell(matching.token(side, at)) for at in kept] for side, kept in enumerate((down, across)))
    row, column = (int(np.searchsorted(kept, at)) for kept, at in zip((down, across), focus, strict=True))
    title = say("title.heat", layer=matching.scorer.layer)
    return Table(title, columns, labels, rows, (row, column), max(figures + 2, 4), heat=(0, 1), least_rows=8)

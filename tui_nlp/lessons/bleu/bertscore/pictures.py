"""The matching as lines between two columns of tokens, and the cosines behind it as bars and as a heat map."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np

from tui_nlp.language import Text, format_number
from tui_nlp.lessons.bleu.bertscore import say
from tui_nlp.lessons.bleu.bertscore.matching import SIDES, Matching
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Point, Role, Scatter, Segment, Table

ROWS = 10  # tokens of each side in the drawing
COLUMN_AT = (0.3, 0.7)


def shown_tokens(matching: Matching, side: int) -> list[int]:
    """[CLS] and [SEP] show only where a token's match is one of them."""
    wanted = {matching.matches[1 - side].item(at) for at in matching.counted(1 - side)}
    return sorted(wanted | set(matching.counted(side)))


def _window(tokens: list[int], focus: int) -> list[int]:
    page = tokens.index(focus) // (ROWS // 2) * (ROWS // 2) if focus in tokens else 0
    start = max(min(page - 2, len(tokens) - ROWS), 0)
    return tokens[start : start + ROWS]


def links(matching: Matching, side: int, done: int, active: bool) -> Scatter:
    """The matches of the first `done` tokens of one side, the last of them `active`."""
    focus = {side: done, 1 - side: matching.matches[side].item(done) if done else 0}
    windows = [_window(shown_tokens(matching, own), focus[own]) for own in SIDES]
    rows, points, segments, numbers = max(2, *map(len, windows)), list[Point](), list[Segment](), {}
    taken = set(matching.matches[side][1 : done + 1].tolist())

    def point(own: int, row: float, label: Cell, outwards: float = 0) -> int:
        points.append(Point(COLUMN_AT[own] + outwards * (own - 0.5), 1 - row / (rows - 1), label))
        return len(points) - 1

    for own, window in enumerate(windows):
        for row, at in enumerate(window):
            lit = at <= done if own == side else at in taken
            role = (Role.ACTIVE if own == side else Role.READ) if active and at == focus[own] else Role.PLAIN
            ref = (*matching.prefix, "best", own, at) if own == side and 0 < at <= done else None
            numbers[own, at] = point(own, row, Cell(matching.token(own, at), role if lit else Role.MUTED, ref))
            inside = point(own, row, Cell("", Role.PENDING), -1e-6)  # a label keeps off this, and so faces outwards
            segments.append(Segment(numbers[own, at], inside))
    for at in (at for at in windows[side] if 0 < at <= done):
        other = matching.matches[side].item(at)
        if (1 - side, other) not in numbers:  # out of sight, so the line leaves by the edge
            numbers[1 - side, other] = point(
                1 - side, rows * (other > windows[1 - side][0]), Cell("", Role.PENDING), -0.2
            )
        forced = other != matching.greedy[side][at]
        role = Role.AT_RISK if forced else Role.ACTIVE if active and at == done else Role.CHOSEN
        segments.append(Segment(numbers[side, at], numbers[1 - side, other], role))
    return Scatter(say(f"title.links_{side}"), points, (0, 1), (-0.03, 1.03), segments)


def _bar(label: str, value: float, role: Role, ref: tuple[str | int, ...]) -> Bar:
    return Bar([Cell(label), Cell(f"{value:.3f}", role, ref)], max(value, 0), role)


def _bars(matching: Matching, title: Text, bars: Lazy[Bar], focus: int) -> Bars:
    widest = max(len(matching.token(side, at)) for side in SIDES for at in range(len(matching.tokens[side])))
    return Bars(title, bars, maximum=1, focus=focus, widths=(widest, 6), note_width=0, height=ROWS)


def choices(matching: Matching, side: int, at: int) -> Bars:
    """One token's cosine with each token of the other side."""
    others, match = shown_tokens(matching, 1 - side), matching.matches[side].item(at)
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
    down, across = (shown_tokens(matching, side) for side in SIDES)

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

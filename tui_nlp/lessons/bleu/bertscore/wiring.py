"""The matching as wires between two columns of tokens, the candidate's on the left."""

from __future__ import annotations

from difflib import SequenceMatcher

from tui_nlp.lessons.bleu.bertscore import say
from tui_nlp.lessons.bleu.bertscore.matching import Matching
from tui_nlp.lessons.text.width import MORE
from tui_nlp.steps.views import Box, Cell, Diagram, Role, Wire

ROWS = 10  # in view at once


def rows_of(matching: Matching, side: int) -> tuple[dict[int, int], dict[int, int]]:
    """The row of each token of one side, and of the other. Two share a row only if they match, so no wires overlap."""
    own, others = matching.counted(side), matching.shown(1 - side)
    ranked = sorted(own, key=lambda at: matching.similarity[matching.place(side, at)])
    closest = {matching.matches[side].item(at): at for at in ranked}  # of those that share a match
    partners = {at: other for other, at in closest.items()}
    wanted = [partners.get(at, -1) for at in own]
    ours, theirs, row = dict[int, int](), dict[int, int](), 0
    for tag, start, stop, first, last in SequenceMatcher(None, wanted, others, autojunk=False).get_opcodes():
        ours |= {at: row + n for n, at in enumerate(own[start:stop])}
        row += (stop - start) * (tag != "equal")
        theirs |= {at: row + n for n, at in enumerate(others[first:last])}
        row += last - first
    return ours, theirs


def lanes_of(ends: list[tuple[int, int]]) -> dict[int, int]:
    """From the (from, to) rows of the wires: the lane of those that bend into each row. Short ones go innermost."""
    spans: dict[int, set[int]] = {}
    for start, end in ends:
        if start != end:
            spans.setdefault(end, set()).update(range(min(start, end), max(start, end) + 1))
    lanes: dict[int, int] = {}
    for end in sorted(spans, key=lambda end: len(spans[end])):
        taken = {lane for other, lane in lanes.items() if spans[other] & spans[end]}
        lanes[end] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def links(matching: Matching, side: int, done: int, active: bool) -> Diagram:
    """The matches of the first `done` tokens of one side, the last of them `active`."""
    (ours, theirs), matches = rows_of(matching, side), matching.matches[side].tolist()
    count = max([*ours.values(), *theirs.values()], default=0) + 1
    top = max(min(ours.get(done, 0) // (ROWS // 2) * (ROWS // 2) - 2, count - ROWS), 0)
    seen = range(top, top + ROWS)
    ends = {at: (row, min(max(theirs[matches[at]], top - 1), seen.stop)) for at, row in ours.items() if row in seen}
    lanes = lanes_of(list(ends.values()))
    last, boxes, wires = max(lanes.values(), default=0) + 3, list[Box](), list[Wire]()

    def box(row: int, column: int, *cells: Cell) -> int:
        """Columns count from the side that is choosing: its cosines, its tokens, the lanes, and the other's tokens."""
        boxes.append(Box(cells, row - top + 1, last - column if side else column))
        return len(boxes) - 1

    taken, targets, focus = set(matches[1 : done + 1]), {}, 0
    for at in (at for at, row in theirs.items() if row in seen):
        role = Role.READ if active and at == matches[done] else Role.PLAIN if at in taken else Role.MUTED
        targets[theirs[at]] = box(theirs[at], last, Cell(matching.token(1 - side, at), role))
    for at, (row, end) in ends.items():
        now, ref = active and at == done, (*matching.prefix, "best", side, at) if at <= done else None
        cosine = f"{matching.similarity[matching.place(side, at)]:.2f}"
        box(row, 0, Cell(cosine, Role.MUTED if ref else Role.PENDING, ref))
        source = box(row, 1, Cell(matching.token(side, at), Role.ACTIVE if now else Role.PLAIN if ref else Role.MUTED))
        forced, focus = matches[at] != matching.greedy[side][at], source if at == done else focus
        role = Role.PENDING if at > done else Role.AT_RISK if forced else Role.ACTIVE if now else Role.CHOSEN
        if end not in targets:  # the match is out of sight
            targets[end] = box(end, last, MORE)
        if row == end:
            wires.append(Wire(source, targets[end], role))
        else:
            corner = box(row, 2 + lanes[end])
            wires += [Wire(source, corner, role), Wire(corner, targets[end], role, "|-")]
    return Diagram(say(f"title.links_{side}"), boxes, wires, focus)

"""Where the boxes of a diagram stand and how its wires run, in cells. The screen and LaTeX both draw from this."""

from __future__ import annotations

from itertools import accumulate
from typing import NamedTuple

from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Box, Diagram, Wire

WIDEST_TEXT = 22

Spot = tuple[int, int]


class Spacing(NamedTuple):
    padding: int = 0  # inside a frame; without any, a cell's markers stand on the frame
    across: int = 0  # added to the gaps between columns
    down: int = 0  # and between rows
    pitch: int = 1  # from one cell of a box to the next


class Frame(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> Spot:
        return self.x + self.width // 2, self.y + (self.height - 1) // 2


class Measured:
    """A diagram's texts, and the gaps that its wires need."""

    def __init__(self, view: Diagram, look: Look) -> None:
        self.view, boxes = view, view.boxes
        self.texts = [[crop(look.say(cell.content), WIDEST_TEXT) for cell in box.cells] for box in boxes]
        self.labels = [crop(look.say(box.label.content), WIDEST_TEXT) if box.label else "" for box in boxes]
        self.cell_widths = [
            max([*map(width_of, texts), view.width * holds_numbers(box)])
            for box, texts in zip(boxes, self.texts, strict=True)
        ]
        self.column_gaps = [0] * max((box.column + box.span for box in boxes), default=0)  # before each
        self.row_gaps = [0] * max((box.row + 1 for box in boxes), default=0)
        heights = [self.size(number, Spacing())[1] for number in range(len(boxes))]
        tallest = dict(sorted((box.row, height) for box, height in zip(boxes, heights, strict=True)))
        for wire in view.wires:
            source, target, route = boxes[wire.source], boxes[wire.target], self.route(wire)
            if route[-1] == "-":
                gap = target.column + target.span * (source.column > target.column)
                least = max(3 if route == "-|-" else 1, width_of(look.say(wire.label)))
                self.column_gaps[gap] = max(self.column_gaps[gap], least)
            elif source.row != target.row:
                short = any(heights[end] + 2 <= tallest[boxes[end].row] for end in wire[:2])
                apart = any((row - source.row) * (row - target.row) < 0 for row in tallest)
                if route == "|-|" or not (short or apart):  # else there is room already
                    self.row_gaps[target.row + (source.row > target.row)] = 1

    def route(self, wire: Wire) -> str:
        return wire.route or ("-" if self.view.boxes[wire.source].row == self.view.boxes[wire.target].row else "|")

    def size(self, number: int, spacing: Spacing) -> Spot:
        box = self.view.boxes[number]
        if not box.cells:
            return 1, 1
        count, width = len(box.cells), self.cell_widths[number] + 2 + box.gauge
        width, height = (width * count, 1) if box.across else (width, (count - 1) * spacing.pitch + 1)
        if box.label is None:
            return width, height
        return max(width + 2 * spacing.padding, width_of(self.labels[number]) + 2 + 2 * spacing.padding), height + 2


class Arranged:
    def __init__(self, measured: Measured, spacing: Spacing) -> None:
        self.measured, self.spacing, boxes = measured, spacing, measured.view.boxes
        sizes = [measured.size(number, spacing) for number in range(len(boxes))]
        widths, heights = [0] * len(measured.column_gaps), [0] * len(measured.row_gaps)
        gaps = [gap + spacing.across if gap else 1 + spacing.across // 3 for gap in measured.column_gaps]
        for box, (width, height) in sorted(zip(boxes, sizes, strict=True), key=lambda pair: pair[0].span):
            last = box.column + box.span - 1
            widths[last] = max(widths[last], width - sum(widths[box.column : last] + gaps[box.column + 1 : last + 1]))
            heights[box.row] = max(heights[box.row], height)
        self.columns = _ranges(widths, gaps)
        self.rows = _ranges(heights, [gap and gap + spacing.down for gap in measured.row_gaps])
        self.width, self.height = (spans[-1].stop if spans else 0 for spans in (self.columns, self.rows))
        self.frames = []
        for box, (width, height) in zip(boxes, sizes, strict=True):
            left, right = self.columns[box.column].start, self.columns[box.column + box.span - 1].stop
            y = self.rows[box.row].start + (heights[box.row] - 1) // 2 - (height - 1) // 2
            self.frames.append(Frame(left + (right - left) // 2 - width // 2, y, width, height))

    def cell_at(self, number: int, place: int) -> Spot:
        """Where the room for a cell begins, with its left marker."""
        box, frame = self.measured.view.boxes[number], self.frames[number]
        width, top = self.measured.cell_widths[number] + 2 + box.gauge, frame.y + (box.label is not None)
        if box.across:
            return frame.x + (frame.width - width * len(box.cells)) // 2 + width * place, top
        return frame.x + (frame.width - width) // 2, top + place * self.spacing.pitch

    def corners(self, wire: Wire) -> list[Spot]:
        """From the edge of the source to the edge of the target."""
        route, boxes = self.measured.route(wire), self.measured.view.boxes
        source, target = self.frames[wire.source], self.frames[wire.target]
        (x0, y0), (x1, y1) = source.middle, target.middle
        if wire.ports:
            y0, y1 = self.cell_at(wire.source, wire.ports[0])[1], self.cell_at(wire.target, wire.ports[1])[1]
        rightwards, downwards = x1 > x0, y1 > y0
        if route[0] == "-":
            x0 = source.x + (source.width - 1) * rightwards
        else:
            y0 = source.y + (source.height - 1) * downwards
        if route[-1] == "-":
            x1 = target.x + (target.width - 1) * (not rightwards)
        else:
            y1 = target.y + (target.height - 1) * (not downwards)
        if route == "-|-":
            lane = _gap_middle(self.columns, boxes[wire.target].column + (not rightwards) * boxes[wire.target].span)
            return [(x0, y0), (lane, y0), (lane, y1), (x1, y1)]
        if route == "|-|":
            lane = _gap_middle(self.rows, boxes[wire.target].row + (not downwards))
            return [(x0, y0), (x0, lane), (x1, lane), (x1, y1)]
        bends = {"-": [(x0, y1)], "|": [(x1, y0)], "-|": [(x0, y0), (x1, y0)], "|-": [(x0, y0), (x0, y1)]}
        return [*bends[route], (x1, y1)]

    def label_at(self, wire: Wire, width: int) -> Spot:
        """Over a wire that arrives level, and beside one that arrives upright."""
        corners = self.corners(wire)
        (x0, y0), (x1, y1) = corners[-2:]
        if self.measured.route(wire)[-1] == "|":
            return x1 + 2 if x1 + 2 + width <= self.width else x1 - 1 - width, y1 + (1 if y0 > y1 else -1)
        middle = x0 if wire.route == "-|-" else (x0 + x1 + 1) // 2
        return middle - width // 2, min(y for _, y in corners[-3:]) - 1


def holds_numbers(box: Box) -> bool:
    return any(isinstance(cell.content, int | float) for cell in box.cells)


def _ranges(sizes: list[int], gaps: list[int]) -> list[range]:
    stops = accumulate(size + gap for size, gap in zip(sizes, [0, *gaps[1:]], strict=False))
    return [range(stop - size, stop) for stop, size in zip(stops, sizes, strict=True)]


def _gap_middle(spans: list[range], after: int) -> int:
    return (spans[after - 1].stop + spans[after].start - 1) // 2

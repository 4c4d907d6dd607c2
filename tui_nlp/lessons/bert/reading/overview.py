"""The whole model in one picture, and two runs' answers side by side."""

from __future__ import annotations

from collections.abc import Sequence

from rich.cells import cell_len

from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.guesses import Guesses, share
from tui_nlp.lessons.bert.texts import chip, named
from tui_nlp.steps.run import Cost
from tui_nlp.steps.views import Bar, Bars, Box, Cell, Diagram, Role, Wire

ROOM, COMPARED = 67, 5  # cells for the tokens, each with three round it; and guesses


def overview(tokens: Sequence[str], watched: int, layers: int, pair: bool) -> Diagram:
    """A column for each token that fits. In every layer, the watched one reads from all of them."""
    shown, room = list[int](), ROOM
    for place in sorted(range(len(tokens)), key=lambda place: abs(place - watched)):
        if (room := room - cell_len(named(tokens[place])) - 3) < 0:
            break
        shown.append(place)
    shown.sort()
    depths = sorted({1, layers})
    names = [say("stack.tokens"), say("stack.embeddings"), *(say("stack.layer", layer=n) for n in depths)]
    rows, wires = len(names) + 1, list[Wire]()
    boxes = [Box([Cell(name, Role.MUTED)], row, 0) for row, name in enumerate([*names, say("stack.head")])]
    target = rows * (shown.index(watched) + 1)  # the top box of the watched column
    for column, place in enumerate(shown, 1):
        asked, top = tokens[place] == MASK or (pair and not place), len(boxes)
        role = Role.READ if place == watched else Role.MUTED
        cells = [chip(tokens[place]), Cell("x", Role.MUTED), *[Cell("h", role)] * len(depths)]
        boxes += [
            Box([cell], row, column) for row, cell in enumerate([*cells, Cell("?", Role.ACTIVE) if asked else Cell()])
        ]
        wires += [Wire(top + row, top + row + 1) for row in range(len(cells) - 1)]
        wires += [Wire(top + row, target + row + 1, Role.READ, "|-|") for row in range(1, len(cells) - 1)]
        wires.append(Wire(top + rows - 2, top + rows - 1, Role.ACTIVE if asked else Role.PENDING))
    title = say("title.part", count=len(shown), total=len(tokens)) if len(shown) < len(tokens) else ""
    return Diagram(title, boxes, wires, target)


def compared(ours: Guesses, our_row: int, theirs: Guesses, their_row: int) -> Cost:
    """The guesses at one place, in a fork and in the original."""
    before, after = theirs.best(their_row), ours.best(our_row)
    bars = []
    for token in dict.fromkeys([before, after, *theirs.found[their_row].best][: COMPARED + 1]):
        was, now = theirs.chance(their_row, token), ours.chance(our_row, token)
        bars.append(Bar([Cell(ours.name(token)), Cell(say("series.original"), Role.MUTED), share(was)], was, Role.READ))
        bars.append(Bar([Cell(), Cell(say("series.fork"), Role.MUTED), ours.cell(our_row, token)], now, Role.ACTIVE))
    values = {"was": theirs.chance(their_row, before), "now": ours.chance(our_row, before), "new": ours.name(after)}
    summary = say("cost.same" if before == after else "cost.other", token=ours.name(before), **values)
    return Cost(summary, Bars(say("title.both"), bars, maximum=1, note_width=0))

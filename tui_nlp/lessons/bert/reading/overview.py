"""The whole model in one picture, and two runs' answers side by side."""

from __future__ import annotations

from collections.abc import Sequence

from rich.cells import cell_len

from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.guesses import Guesses, share
from tui_nlp.lessons.bert.texts import chip, named
from tui_nlp.steps.run import Cost
from tui_nlp.steps.views import Bar, Bars, Box, Cell, Diagram, Role, Wire

ROOM, COMPARED = 70, 5  # cells for the tokens; and guesses


def overview(tokens: Sequence[str], watched: int, config: Config, pair: bool) -> Diagram:
    """The tokens that fit, round the watched one, go into the stack. A question hangs under each that a head reads."""
    shown, room = list[int](), ROOM
    for place in sorted(range(len(tokens)), key=lambda place: abs(place - watched)):
        if (room := room - cell_len(named(tokens[place])) - 2) < 0:
            break
        shown.append(place)
    shown.sort()
    lines = (say("stack.embeddings"), say("stack.layers", layers=config.layers, heads=config.heads))
    boxes = [Box([Cell(line) for line in lines], 1, 0, Cell("BERT"), len(shown))]
    wires = []
    for column, place in enumerate(shown):
        asked = tokens[place] == MASK or (pair and not place)
        cut_off = (column == 0 and place > 0) or (column == len(shown) - 1 and place < len(tokens) - 1)
        token = Cell("…", Role.MUTED) if cut_off and place != watched else chip(tokens[place])
        answer = Cell("?", Role.ACTIVE) if asked else Cell("h", Role.MUTED)
        boxes += [Box([token], 0, column), Box([answer], 2, column)]
        wires += [Wire(len(boxes) - 2, 0, Role.READ), Wire(0, len(boxes) - 1, Role.ACTIVE if asked else Role.MUTED)]
    return Diagram("", boxes, wires)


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

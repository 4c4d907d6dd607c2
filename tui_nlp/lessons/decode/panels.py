"""What stands around the search: the model's table, the line that a sample is drawn on, and the text as written."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.neural.decoding import Words
from tui_nlp.lessons.decode import say
from tui_nlp.lessons.decode.facts import Facts
from tui_nlp.lessons.decode.models import Typed
from tui_nlp.lessons.decode.trace import Scene, Trace, tail
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.views import Cell, Lazy, Role, Table, TokenLine, Tokens

MOST_COLUMNS = 8  # of a table that has a column for each word; one with more words lists them row by row
LINE, NARROWEST, WIDEST = 64, 4, 32  # cells for the line from 0 to 1, and for one stretch of it


def model_table(trace: Trace, scene: Scene, source: Typed) -> Table:
    """The typed table, with the row that this step reads."""
    rows, reading = source.table.rows, None
    if scene.phase in ("expand", "temper", "cut"):
        reading = source.table.row_for(trace.plan.prompt + trace.growing(scene.depth)[scene.place].words)
    prefixes, words = source.prefixes, source.next_words

    def label(row: int) -> Cell:
        text = say("title.otherwise") if prefixes[row] == ("*",) else tail(prefixes[row], 16)
        return Cell(text, Role.READ if prefixes[row] == reading else Role.PLAIN)

    def cells(row: int) -> list[Cell]:
        given, role = rows[prefixes[row]], Role.READ if prefixes[row] == reading else Role.PLAIN
        if len(words) <= MOST_COLUMNS:
            return [Cell(round(given[w], 3), role, ("entry", row, w)) if w in given else Cell() for w in words]
        listed = [Cell(f"{short(w, 10)} {given[w]:.3g}", role, ("entry", row, w)) for w in list(given)[:MOST_COLUMNS]]
        return listed + [Cell()] * (min(source.longest_row, MOST_COLUMNS) - len(listed))

    focus = (prefixes.index(reading) if reading is not None else 0, 0)
    table = Table(say("title.model"), (), Lazy(len(prefixes), label), Lazy(len(prefixes), cells), focus, align="l")
    if len(words) > MOST_COLUMNS:
        return table
    return table._replace(columns=[Cell(short(word, 10)) for word in words], width=4, align="", heat=(0, 1))


def dart_line(trace: Trace, words: Words) -> Tokens:
    """The kept words along a line from 0 to 1, each as long as its chance, and where the random number falls."""
    shaped, names = trace.shaped(words[:-1]), trace.vocabulary.words
    drawn = shaped.kept.tolist().index(trace.vocabulary.numbers[words[-1]])
    named = sorted({drawn, *(np.flatnonzero(shaped.shares * LINE >= NARROWEST)).tolist()})
    stretches: list[tuple[int | None, float]] = []  # neighbours that are too narrow to name share one
    for start, stop in pairwise([-1, *named, len(shaped.kept)]):
        stretches += [(None, float(shaped.shares[start + 1 : stop].sum()))] * (stop > start + 1)
        stretches += [(stop, float(shaped.shares[stop]))] if stop < len(shaped.kept) else []
    scale, dart = min(LINE, WIDEST / max(share for _, share in stretches)), Facts(trace).dart(words[:-1])
    chips, under = [], []
    for place, share in stretches:
        room = max(round(share * scale) - 2, 1)
        word = "·" * room if place is None else names[shaped.kept[place]]
        text = short(word, 12 if place == drawn else room)
        role = Role.CHOSEN if place == drawn else Role.PLAIN
        ref = None if place is None else ("share", *words[:-1], word)
        chips.append(Cell(text + " " * (room - cell_len(text)), role, ref, place))
        under.append(Cell(f"▴{dart.value:.3f}", Role.ACTIVE, dart.ref) if place == drawn else Cell())
    focus = [place for place, _ in stretches].index(drawn)
    return Tokens(say("title.line"), [TokenLine(Cell(), chips, focus, under)], tape=True)


def written(trace: Trace, words: Words) -> Tokens:
    """A hypothesis word by word, with the probability that the model gave each."""
    prompt = [Cell(word, Role.MUTED) for word in trace.plan.prompt]
    chips = [Cell(word, Role.PLAIN, tint=2) for word in words]
    path = [trace.held(words[:length]) for length in range(len(words) + 1)]
    under = [Cell(float(f"{math.exp(b.score - a.score):.2g}"), ref=("next", *b.words)) for a, b in pairwise(path)]
    line = TokenLine(Cell(), prompt + chips, len(prompt) + len(chips) - 1, [Cell()] * len(prompt) + under)
    return Tokens(say("title.written"), [line], wrap=True)

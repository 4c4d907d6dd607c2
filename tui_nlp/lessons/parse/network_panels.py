"""The learned parser's panels: what it reads, what it makes of that, and the hypotheses of its beam."""

from __future__ import annotations

import numpy as np

from tui_nlp.engines.syntax.features import FIRST_DEPENDENT, PLACES, UNKNOWN_ID, WITH_WORD
from tui_nlp.engines.syntax.transitions import NONE
from tui_nlp.lessons.parse import network_facts, say
from tui_nlp.lessons.parse.decoding import Decoding
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Role, Table, TokenLine

LIKELIEST = 4
FEATURE_ROWS = 10
ACTION_WIDTH = 19
RECALLED = 3  # actions shown of each hypothesis


def tags(decoding: Decoding) -> list[Cell]:
    gold = decoding.task.tags or decoding.tags
    pairs = zip(decoding.tags, gold, strict=True)
    return [Cell(), *(Cell(tag, Role.MUTED if tag == right else Role.WRONG) for tag, right in pairs)]


def _read(decoding: Decoding, index: int, place: int) -> tuple[str, str, str]:
    """The word, tag and label that the network is given for a place; "" where it is given none."""
    reading, trace = decoding.reading(index), decoding.trace
    word = reading.places[place]
    if word == NONE:
        return "", "", ""
    unknown = place < WITH_WORD and reading.features.words[0, place] == UNKNOWN_ID
    form = "<UNK>" if unknown else trace.names[word] if place < WITH_WORD else ""
    return form, decoding.tags[word - 1] if word else "", trace.labels[word - 1] if place >= FIRST_DEPENDENT else ""


def features_line(decoding: Decoding, index: int) -> TokenLine:
    """The places that hold a word, nearest the action first."""
    names, chips = network_facts.place_names(decoding.parser.system), []
    for place in (0, 1, 3, *range(FIRST_DEPENDENT, PLACES), 2, 4, 5) if index < len(decoding.taken) else ():
        if text := "/".join(filter(None, _read(decoding, index, place))):
            chips.append(Cell(f"{names[place]}={text}", Role.MUTED, ("feature", index, place)))
    return TokenLine(Cell(say("panel.reads")), chips)


def features(decoding: Decoding, index: int) -> Table:
    names = network_facts.place_names(decoding.parser.system)
    read = {place: _read(decoding, index, place) for place in range(PLACES if index < len(decoding.taken) else 0)}
    filled = [place for place, texts in read.items() if any(texts)]
    rows = [[Cell(text, ref=("feature", index, place) if text else None) for text in read[place]] for place in filled]
    labels = [Cell(names[place].ljust(len(names[-1]))) for place in filled]
    columns = [Cell(say(f"panel.{name}")) for name in ("word", "tag", "label")]
    return Table(say("panel.features"), columns, labels, rows, width=10, align="l", height=FEATURE_ROWS)


def probabilities(decoding: Decoding, index: int) -> Bars:
    """The likeliest next actions. With a gold tree, each is marked right or wrong."""
    bars = []
    for output in decoding.ranking(index)[:LIKELIEST] if index < len(decoding.taken) else ():
        action, chance = decoding.action(output), decoding.probability(index, output)
        role = Role.READ if output == decoding.taken[index] else Role.PLAIN
        if decoding.trace.gold and output == decoding.taken[index]:
            role = Role.WRONG if decoding.trace.is_error(index) or decoding.trace.is_wrong_arc(index) else Role.CHOSEN
        cells = [Cell(str(action), role), Cell(f"{chance:.2f}", ref=("probability", index, output))]
        bars.append(Bar(cells, chance, role))
    return Bars(say("panel.next"), bars, maximum=1, widths=(ACTION_WIDTH, 4), height=LIKELIEST, note_width=0)


def _live(decoding: Decoding, index: int) -> int:
    return int(np.isfinite(decoding.rounds[index - 1].beam.scores).sum()) if index else 0


def beam_bars(decoding: Decoding, index: int) -> Bars:
    """Each hypothesis's last action, and the probability of all of its actions."""

    def bar(place: int) -> Bar:
        beam, winner = decoding.rounds[index - 1]
        role, chance = Role.READ if place == winner else Role.PLAIN, float(np.exp(beam.scores[0, place]))
        action = f"{beam.parents[0, place] + 1}+{decoding.action(int(beam.actions[0, place]))}"
        cells = [Cell(action, role), Cell(f"{beam.scores[0, place]:.2f}", ref=("hypothesis", index, place))]
        return Bar(cells, chance, role)

    focus, rows = decoding.rounds[index - 1].winner if index else 0, min(decoding.width, 5)
    bars = Lazy(_live(decoding, index), bar)
    return Bars(say("panel.beam"), bars, maximum=1, focus=focus, widths=(ACTION_WIDTH, 6), height=rows, note_width=0)


def beam_table(decoding: Decoding, index: int) -> Table:
    """The hypotheses at length: their last actions and, with a gold tree, the best score that each can reach."""
    trace = decoding.trace

    def row(place: int) -> list[Cell]:
        beam, winner = decoding.rounds[index - 1]
        actions = " ".join(str(decoding.action(output)) for output in decoding.history(index, place, RECALLED))
        cells = [
            Cell(actions, Role.READ if place == winner else Role.PLAIN),
            Cell(f"{beam.scores[0, place]:.2f}", ref=("hypothesis", index, place)),
        ]
        if trace.gold:
            best = network_facts.prospect(decoding, index, place)
            role = Role.CHOSEN if best.value == trace.best(0) else Role.WRONG
            cells.append(Cell(f"{best.value}/{trace.length}", role, best.ref))
        return cells

    count = min(_live(decoding, index), 12)
    columns = [
        Cell(say("panel.last_actions", room=" " * 40)),
        Cell("ln P"),
        *[Cell(say("panel.possible"))] * bool(trace.gold),
    ]
    labels = [Cell(place + 1) for place in range(count)]
    return Table(
        say("panel.hypotheses"), columns, labels, Lazy(count, row), width=6, align="lr", height=min(decoding.width, 12)
    )

"""For each law a plot and the figures behind it, over the stream of tokens."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from tui_nlp.engines.words import zipf
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.zipf import say
from tui_nlp.lessons.zipf.counts import LISTED, Counts
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Bar, Bars, Cell, Curve, Role, Series, TokenLine, Tokens

RECENT, MILESTONES = 24, 9


def _cell(fact: Fact, role: Role = Role.PLAIN, places: int = 1) -> Cell:
    value = fact.value
    assert isinstance(value, int | float)
    return Cell(round(value) if value >= 100 else round(value, places), role, fact.ref)


def _current(counts: Counts, stop: int) -> int:
    """The type of the token just read, or -1."""
    return int(counts.reading.stream.tokens[counts.reading.stops[stop] - 1]) if stop else -1


def observed(counts: Counts, stop: int, law: str, name: Text, role: Role = Role.ACTIVE) -> Series:
    now = counts.at(stop)
    if law == "benford":
        shares = [count / sum(now.digits) for count in now.digits] if any(now.digits) else []
        return Series(name, range(1, len(shares) + 1), shares, role)
    heights = np.sort(now.ranked[now.ranked > 0])[::-1] if law == "zipf" else counts.reading.stream.seen[: now.tokens]
    if not len(heights):
        return Series(name, (), (), role)
    places = zipf.log_spaced(1, len(heights))
    return Series(name, places.tolist(), heights[places - 1].tolist(), role)


def curve(counts: Counts, stop: int, law: str) -> Curve:
    """Its axes are those of the whole text."""
    seen, title, label = observed(counts, stop, law, say("series.text")), say(f"title.{law}"), say(f"axis.{law}_x")
    reading = counts.reading
    if law == "benford":
        ideal = Series(say("series.law"), range(1, 10), zipf.BENFORD.tolist(), Role.READ)
        final = counts.at(counts.last).digits
        top = 0.5 if 2 * max(final) <= sum(final) else 1.0
        return Curve(title, [ideal, seen], (1, 9), (0, top), label, last_values=False)
    types = len(reading.counts[-1])
    size = (types, int(reading.counts[-1].max())) if law == "zipf" else (reading.stops[-1], types)
    width, height = max(size[0], 2), max(2 * size[1], 2)
    series = [seen]
    if fitted := counts.at(stop).laws.get(law):
        x = np.geomspace(1, width if law == "heaps" else max(seen.x), 60)
        y = fitted.at(x)
        inside, fact = (y >= 1 - 1e-9) & (y <= height), counts.exponent(stop, law)
        name = f"{fact.name} = {abs(fitted.exponent):.2f}"
        series.insert(0, Series(name, x[inside].tolist(), y[inside].tolist(), Role.READ, fact.ref))
    limit = counts.most_ranks if law == "zipf" else counts.most_tokens
    marks = [limit] if limit and limit < width else []
    return Curve(title, series, (1, width), (1, height), label, marks, log=True, last_values=False)


def ranks(counts: Counts, stop: int) -> Bars:
    now, current, bars = counts.at(stop), _current(counts, stop), []
    for rank, word in enumerate(now.leaders, 1):
        role = Role.ACTIVE if word == current and stop < counts.last else Role.PLAIN
        cells = [Cell(f"{rank:>2} {short(counts.word(word))}"), _cell(counts.count(stop, word), role)]
        bars.append(Bar([*cells, _cell(counts.predicted(stop, rank), Role.MUTED)], int(now.counts[word]), role))
    digits = len(format_number(int(counts.reading.counts[-1].max())))
    headings, height = (say("column.word"), "f", "f₁/r"), min(LISTED, len(counts.reading.counts[-1]))
    return Bars(say("title.ranks"), bars, headings, widths=(10, digits, digits), height=height, note_width=0)


def growth(counts: Counts, stop: int) -> Bars:
    """Tokens and types at a few stops, with the share of new types since the one before."""
    stride = -(-counts.last // MILESTONES)
    stops = sorted({0, stop, *(early for early in range(counts.last, 0, -stride) if early < stop)})
    bars = []
    for start, end in pairwise(stops):
        role, new = Role.ACTIVE if end == stop else Role.PLAIN, counts.new(start, end)
        share = new.term().value
        assert isinstance(share, float)
        cells = [_cell(counts.tokens(end)), _cell(counts.types(end), role), Cell(f"{share:.0%}", Role.MUTED, new.ref)]
        bars.append(Bar(cells, share, role))
    widths = [len(format_number(size)) for size in (counts.reading.stops[-1], len(counts.reading.counts[-1]))]
    headings = ("N", "V", say("column.new"))
    return Bars(say("title.growth"), bars, headings, 1, len(bars) - 1, (*widths, 4), MILESTONES, note_width=0)


def digits(counts: Counts, stop: int) -> Bars:
    current, bars = _current(counts, stop), []
    for digit, count in enumerate(counts.at(stop).digits, 1):
        lit = 0 < stop < counts.last and counts.digits[current] == digit
        role = Role.ACTIVE if lit else Role.PLAIN
        cells = [
            Cell(digit),
            Cell(count, role, ("digit", stop, digit)),
            _cell(counts.expected(stop, digit), Role.MUTED),
        ]
        bars.append(Bar(cells, count, role))
    width = len(format_number(sum(counts.at(counts.last).digits)))
    headings = ("d", "n(d)", say("series.law"))
    return Bars(say("title.digits"), bars, headings, widths=(1, width, max(width, 4)), note_width=0)


def ticker(counts: Counts, stop: int) -> Tokens:
    """The tokens just read or, before the first, those to come. A first appearance is tinted."""
    stream, length = counts.reading.stream, counts.reading.stops[stop]
    whole = len(stream.tokens) == counts.last
    start = 0 if whole else max(length - RECENT, 0)
    cells = []
    for position in range(start, len(stream.tokens) if whole else length or RECENT):
        first = position == 0 or stream.seen[position] > stream.seen[position - 1]
        role = Role.PENDING if position >= length else Role.ACTIVE if position == length - 1 else Role.PLAIN
        cells.append(
            Cell(short(counts.word(stream.tokens[position])), role, tint=2 if first and position < length else None)
        )
    return Tokens("", [TokenLine(Cell(), cells, max(length - 1 - start, 0))], height=1)


FIGURES = {"zipf": ranks, "heaps": growth, "benford": digits}

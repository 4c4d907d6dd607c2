"""The histogram of the resampled differences. Its bins are fixed for the run, with an edge where a tail begins."""

from __future__ import annotations

import math

import numpy as np

from tui_nlp.language import Text, format_number
from tui_nlp.lessons.bleu.facts import quantity
from tui_nlp.lessons.significance import say
from tui_nlp.lessons.significance.trial import Trial
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Bar, Bars, Cell, Role

MOST_BINS, LEAST_SCALE = 13, 10


def _spacing(values: np.ndarray, tie: float) -> float:
    """The gap between the values that a difference can take, as accuracy's are; 0 if they are not evenly spaced."""
    gaps = np.diff(np.sort(values))
    gaps = gaps[gaps > tie]
    if not len(gaps):
        return 0.0
    multiples = gaps / gaps.min()
    return float(gaps.min()) if multiples.max() < 1e3 and np.abs(multiples - multiples.round()).max() < 1e-4 else 0.0


class Histogram:
    def __init__(self, trial: Trial) -> None:
        self.trial, values, tie = trial, trial.outcome.differences, trial.tie or 1e-12
        self.low, self.high = trial.bounds()
        left_out = len(values) // 200
        first, last = np.sort(values)[[left_out, -1 - left_out]].tolist()
        self.gap = _spacing(np.append(values, self.high), tie)
        span = last - first if last - first > tie else abs(self.high) or 1.0
        if self.gap:
            self.width = self.gap * math.ceil(round(span / self.gap + 1) / MOST_BINS)
        else:
            self.width = span / (MOST_BINS - 3)
            if self.width < self.high - self.low < math.inf:  # then both tails begin at an edge
                self.width = (self.high - self.low) / ((self.high - self.low) // self.width)
        steps = np.arange(
            math.floor((first + tie - self.high) / self.width), math.floor((last + tie - self.high) / self.width)
        )
        edges = (self.high + (steps + 1) * self.width).tolist()  # each bin holds its lower edge
        edges += [self.high] * all(abs(edge - self.high) > tie for edge in edges)
        if -math.inf < (lower_tail := self.low + (self.gap or 2 * tie)) < min(edges) - tie:
            edges.append(lower_tail)
        # The lower tail holds its own bound, so an edge there moves just above it.
        self.edges = sorted(edge + 2 * tie * (abs(edge - self.low) <= tie < self.high - self.low) for edge in edges)
        self.bin_of = np.searchsorted(np.array(self.edges) - tie, values, "right")
        self.places = max(-math.floor(math.log10(self.width)), 0) + 1
        self.labels = [self._label(number) for number in range(len(self.edges) + 1)]

    def _number(self, value: float) -> str:
        return format_number(round(value, self.places), 5)

    def _label(self, number: int) -> str:
        if number == len(self.edges):
            return f"≥ {self._number(self.edges[-1])}"
        top = self._number(self.edges[number] - self.gap)
        if not number:
            return f"{'≤' if self.gap else '<'} {top}"
        return " … ".join(dict.fromkeys([self._number(self.edges[number - 1]), top]))

    def _tail(self, number: int) -> Text:
        """Whether all of a bin's differences are extreme, some, or none."""
        start, stop = [-math.inf, *self.edges, math.inf][number : number + 2]
        tie = 4 * (self.trial.tie or 1e-12)
        if start >= self.high - tie or stop - self.gap <= self.low + tie or self.low == self.high:
            return say("bin.tail")
        return say("bin.part") if start <= self.low + (tie if self.gap else -tie) and self.low > -math.inf else ""

    def fact(self, done: int, number: int) -> Fact:
        note = say("note.bin", done=done, range=self.labels[number])
        fact = quantity(say("name.resamples"), np.sum(self.bin_of[:done] == number), note=note)
        return fact._replace(ref=("bin", done, number))

    def view(self, done: int, newest: bool = False, title: Text = "") -> Bars:
        counts = np.bincount(self.bin_of[:done], minlength=len(self.labels)).tolist()
        active = int(self.bin_of[done - 1]) if newest else None
        bars, width = [], max(map(len, self.labels))
        for number, (label, count) in enumerate(zip(self.labels, counts, strict=True)):
            tail, lit = self._tail(number), number == active
            figure = Cell(count, Role.ACTIVE if lit else Role.PLAIN if count else Role.MUTED, ("bin", done, number))
            role = (
                Role.ACTIVE if lit else Role.WRONG if tail == say("bin.tail") else Role.AT_RISK if tail else Role.READ
            )
            bars.append(Bar([Cell(label.rjust(width), Role.MUTED), figure], count, role, tail))
        return Bars(
            title or say("title.histogram", done=done),
            bars,
            maximum=LEAST_SCALE if max(counts) < LEAST_SCALE else None,
            focus=len(bars) // 2 if active is None else active,
            widths=(width, len(format_number(int(np.bincount(self.bin_of).max())))),
            note_width=4,
        )

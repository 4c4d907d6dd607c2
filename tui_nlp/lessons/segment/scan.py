"""One pass of maximum matching over the text, and the text as that pass has cut it so far."""

from __future__ import annotations

from tui_nlp.engines.sequences import matching
from tui_nlp.engines.sequences.matching import Match
from tui_nlp.lessons.segment.task import Task
from tui_nlp.steps.views import Cell, Lazy, Role, TokenLine


class Scan:
    def __init__(self, task: Task, backward: bool, forced: dict[int, int]) -> None:
        self.task, self.backward, self.forced, self.dictionary = task, backward, forced, task.segmenter.dictionary
        self.found = self.again()

    def again(self) -> list[Match]:
        return list(matching.matches(self.task.units, self.dictionary, self.backward, self.forced))

    def word(self, match: Match) -> str:
        return "".join(self.task.pieces[slice(*match.span)])

    def candidates(self, match: Match) -> list[tuple[int, str]]:
        window = max(self.task.segmenter.window, self.longest(match))
        return list(matching.candidates(self.task.pieces, match.at, match.goal, window))

    def longest(self, match: Match) -> int:
        return matching.longest_match(self.task.pieces, match.at, match.goal, self.dictionary)

    def failed(self, match: Match) -> list[str]:
        longest = self.longest(match)
        return [candidate for size, candidate in self.candidates(match) if size > longest]

    def line(self, count: int, active: bool) -> TokenLine:
        """The text once `count` words are found. If `active`, the last is marked, and what else its window read."""
        pieces, found, count = self.task.pieces, self.found, min(count, len(self.found))
        left = len(pieces)  # units that are not yet in a word
        if count:
            start, stop = found[count - 1].span
            left = start if self.backward else left - stop
        latest = found[count - 1] if active and count else None
        read = len(self.candidates(latest)) - latest.size if latest else 0

        def chip(place: int) -> Cell:
            order = count + left - 1 - place if self.backward else place  # in the order of the pass
            if order < count:
                role = Role.ACTIVE if found[order] is latest else Role.PLAIN
                is_forced = found[order].at in self.forced and found[order].size != self.longest(found[order])
                word = self.word(found[order])
                return Cell(word, Role.AT_RISK if is_forced and role is Role.PLAIN else role, ("entry", word), order)
            unit = place if self.backward else len(pieces) - left + order - count
            return Cell(pieces[unit], Role.READ if order - count < read else Role.MUTED)

        focus = max(count - 1, 0)
        return TokenLine(Cell(""), Lazy(count + left, chip), count + left - 1 - focus if self.backward else focus)

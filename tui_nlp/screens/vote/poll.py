"""Counting the answers to a question."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.language import LANGUAGES, Text, render
from tui_nlp.practice.arithmetic import Written, read_written
from tui_nlp.practice.rounding import fits
from tui_nlp.screens.vote import say
from tui_nlp.talks.question import Question

LONGEST_ANSWER = 40  # characters
FIGURES = 3  # numbers that agree to so many share a bar


class Row(NamedTuple):
    """One bar of the histogram."""

    label: Text | float
    votes: int
    right: bool


class Poll:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.votes: dict[Hashable, int | Written | str] = {}  # by voter: an option's position, a number or a word
        self.electorate: int | None = None  # how many could vote; None where no class is connected
        self.closed = False

    def cast(self, voter: Hashable, typed: str) -> Text | float:
        """Take a vote in place of the voter's last one, and return it as it was understood."""
        question, typed = self.question, typed.strip()[:LONGEST_ANSWER]
        if self.closed:
            raise InputError(say("closed"))
        if question.options:
            position = self.position_of(typed)
            option = question.options[position]
            if not option.legal:
                raise InputError(say("illegal", option=option.label, reason=option.note))
            self.votes[voter] = position
            return option.label
        if question.numeric:
            number = self.votes[voter] = read_written(typed)
            return number.value
        self.votes[voter] = typed
        return typed

    def position_of(self, digit: str) -> int:
        digits = [str(number) for number in range(1, len(self.question.options) + 1)]
        if digit not in digits:
            raise InputError(say("no_option", last=len(digits)))
        return digits.index(digit)

    def rows(self) -> list[Row]:
        """The options in their order, or else the answers given, the commonest first."""
        if options := self.question.options:
            counts = Counter(self.votes.values())
            has_best = any(option.best for option in options)
            return [Row(o.label, counts[n], o.best if has_best else o.chosen) for n, o in enumerate(options)]
        groups: dict[object, list[Any]] = {}
        for vote in self.votes.values():
            key = f"{vote.value:.{FIGURES}g}" if isinstance(vote, Written) else str(vote).casefold()
            groups.setdefault(key, []).append(vote)
        return sorted((self._row(votes) for votes in groups.values()), key=lambda row: -row.votes)

    def _row(self, votes: list[Any]) -> Row:
        assert self.question.fact
        truth: Any = self.question.fact.value
        usual = Counter(votes).most_common(1)[0][0]
        if isinstance(usual, Written):
            return Row(usual.value, len(votes), fits([usual], [truth], None))
        return Row(
            usual, len(votes), usual.casefold() in [render(truth, language).casefold() for language in LANGUAGES]
        )

    def leader(self) -> int | None:
        """The row with most votes; of several, the first."""
        counts = [row.votes for row in self.rows()]
        return counts.index(max(counts)) if self.votes else None

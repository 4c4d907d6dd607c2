"""A pattern with its options, and every step that it takes over one text."""

from __future__ import annotations

import dataclasses
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice

from tui_nlp.engines.words import regex
from tui_nlp.engines.words.regex import Groups, Move, Search, State
from tui_nlp.engines.words.regex_syntax import DEEPEST_GROUP, LONGEST_PATTERN, PatternError, parse, parse_replacement
from tui_nlp.engines.words.regex_tree import Pattern
from tui_nlp.errors import InputError
from tui_nlp.lessons.regex import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Integer, Origin

HIGHEST_LIMIT = 500_000
MOST_CAPTURES = 20_000_000  # groups × steps, since each kept state may hold every group
LONGEST_RESULT = 20_000_000  # characters that the replacements in one text may come to
CHOICES = ("take", "full", "more", "stop", "left", "right")  # the moves that could have gone the other way
GROWTH_SIZES, GROWTH_LIMIT = 40, 8_000


@dataclasses.dataclass(frozen=True, eq=False)
class Query:
    source: str
    flags: str
    pattern: Pattern
    replacement: Sequence[str | int] | None
    first: bool
    limit: int

    def search(self, text: str) -> Search:
        return regex.search(regex.moves(self.pattern, text), self.limit, self.first)

    def replace(self, text: str, matches: Sequence[Groups]) -> str:
        return regex.replace(self.replacement or (), text, matches)


@lru_cache(4)
def query_of(source: str, flags: str, replacement: str | None, first: bool, limit: int) -> Query:
    field = "pattern"
    try:
        pattern, field = parse(source, flags), "replacement"
        if replacement and len(replacement) > LONGEST_PATTERN:
            raise PatternError("too_long", replacement[-1], len(replacement))
        parts = None if replacement is None else parse_replacement(replacement, pattern)
    except PatternError as error:
        reason = say(f"fault.{error.reason}", found=error.found[:20], longest=LONGEST_PATTERN, deepest=DEEPEST_GROUP)
        raise InputError(say("error.syntax", field=field, position=error.position, reason=reason)) from None
    return Query(source, flags, pattern, parts, first, min(limit, MOST_CAPTURES // (pattern.groups + 1)))


def check_replacement(query: Query, matches: Sequence[Groups]) -> None:
    """Refuse a substitution that would not fit in memory, before making it."""
    recalls = [part for part in query.replacement or () if isinstance(part, int)]
    spans = (span for groups in matches for span in groups if span) if recalls else ()
    size = len(query.replacement or ()) * len(matches) + len(recalls) * sum(end - start for start, end in spans)
    if size > LONGEST_RESULT:
        raise InputError(say("error.long_result", limit=LONGEST_RESULT))


class Trace:
    """Step 0 is the start, steps 1 to `last` are the moves, and one more sums up."""

    def __init__(self, query: Query, text: str, forks: Sequence[Fork]) -> None:
        self.query, self.pattern, self.text = query, query.pattern, text
        self.flipped: set[int] = set()
        self.limit = query.limit
        for fork in forks:
            self._apply(fork)
        self.moves: list[Move] = []
        for move in islice(regex.moves(self.pattern, text, self.flipped), self.limit + 1):
            self.moves.append(move)
            if query.first and move.kind == "match":
                break
        self.matches, self.last, self.stopped = regex.search(self.moves, self.limit, query.first)
        check_replacement(query, self.matches)
        for step in self.flipped:
            if step <= self.limit and not (0 < step <= self.last and self.move(step).kind in CHOICES):
                raise InputError(say("error.no_choice", step=step))
        self._index()

    def _apply(self, fork: Fork) -> None:
        if fork.change == "limit":
            highest = min(HIGHEST_LIMIT, MOST_CAPTURES // (self.pattern.groups + 1))
            self.limit = Integer(1, highest).read(fork.value, Origin())
        elif fork.change != "way" or fork.value not in ("usual", "other"):
            raise InputError(say("error.fork"))
        elif fork.value == "other":
            self.flipped.add(fork.step)

    def _index(self) -> None:
        self.attempts: list[int] = []  # the step at which each start position is first tried
        self.match_steps: list[int] = []
        self.backs: list[int] = []
        self.parents = [0]  # the step that each one goes on from, or 0
        for step, move in enumerate(self.moves[: self.last], 1):
            if move.kind == "back":
                assert move.before.saved
                self.backs.append(step)
                self.parents.append(self.parents[move.before.saved.step])
            elif step == 1 or self.move(step - 1).after is None or self.move(step - 1).kind == "match":
                self.attempts.append(step)
                self.parents.append(0)
            else:
                self.parents.append(step - 1)
            if move.kind == "match":
                self.match_steps.append(step)

    def move(self, step: int) -> Move:
        return self.moves[step - 1]

    def state(self, step: int) -> State:
        """How things stand after a step or, if it failed, as it failed."""
        return self.move(step).after or self.move(step).before

    def start(self, step: int) -> int:
        """Where in the text the attempt that holds this step began."""
        return self.move(self.attempts[bisect_right(self.attempts, step) - 1]).before.position

    def found_by(self, step: int) -> int:
        return bisect_right(self.match_steps, step)

    def span(self, match: int) -> tuple[int, int]:
        return self.matches[match][0] or (0, 0)

    def matched(self, match: int) -> str:
        return self.text[slice(*self.span(match))]

    def takers(self, step: int, most: int) -> dict[int, int]:
        """For the last `most` characters taken on the way to a step, the step that took each."""
        takers: dict[int, int] = {}
        here = self.state(step).position
        for _ in range(4 * most):
            if not step or len(takers) >= most:
                break
            move = self.move(step)
            if move.after and move.kind in ("test", "take"):
                for position in range(max(move.before.position, here - most), min(move.after.position, here)):
                    takers.setdefault(position, step)
            step = self.parents[step]
        return takers

    @property
    def blew_up(self) -> bool:
        """Whether the limit went on backtracking, rather than on the sheer length of the text."""
        return self.stopped and 2 * len(self.backs) > len(self.attempts)

    @cached_property
    def growth(self) -> dict[int, int]:
        """The steps needed, by length, when the text that hit the limit is shortened but keeps its last character."""
        start, steps = self.start(self.last), dict[int, int]()
        for size in range(2, min(len(self.text) - start, GROWTH_SIZES) + 1):
            found = regex.search(regex.moves(self.pattern, self.shortened(size)), min(self.limit, GROWTH_LIMIT))
            if found.stopped or sum(steps.values()) > 2 * GROWTH_LIMIT:
                break
            steps[size] = found.steps
        return steps

    def shortened(self, size: int) -> str:
        start = self.start(self.last)
        return self.text[start : start + size - 1] + self.text[-1]

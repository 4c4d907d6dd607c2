"""Maximum matching's search: a word a step, with the candidates tried from the longest down."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tui_nlp.engines.sequences import matching, spans
from tui_nlp.engines.sequences.matching import Match
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.entries import entry, length_fact
from tui_nlp.lessons.segment.scan import Scan
from tui_nlp.lessons.segment.task import Task, quoted, spelled
from tui_nlp.lessons.trellis.narration import joined
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.kinds import Integer, Origin
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table, TokenLine, Tokens

SMALL_DICTIONARY = 60  # words; of a larger one, only those that could match here are shown
MOST_OPTIONS = 9  # one for each digit key
WIDEST_CANDIDATE = 8  # characters


class Scanning:
    def __init__(self, task: Task, forks: Sequence[Fork], backward: bool) -> None:
        self.task, self.backward, self.dictionary = task, backward, task.segmenter.dictionary
        self.way, self.other_way = ("backward", "forward") if backward else ("forward", "backward")
        self.scan = self._checked_scan(dict(map(self._read_fork, forks)))
        self.words = task.words(matching.match_ends(task.units, self.scan.found))

    def _read_fork(self, fork: Fork) -> tuple[int, int]:
        """The boundary and the size. A fork names the unit at which the search stands, counting from 1."""
        if fork.change != "length" or len(fork.target) != 1:
            raise InputError(say("error.fork_kind", change=fork.change[:30]))
        within = Integer(1, len(self.task.pieces))
        try:
            return within.read(fork.target[0], Origin()) - (not self.backward), within.read(fork.value, Origin())
        except InputError as error:
            raise InputError(say("error.fork_number", problem=error.message)) from None

    def _checked_scan(self, forced: dict[int, int]) -> Scan:
        try:
            scan = Scan(self.task, self.backward, forced)
        except ValueError:
            raise InputError(say("error.fork_reach")) from None
        words = {match.at: scan.word(match) for match in scan.found if match.at in forced}
        for at, size in forced.items():
            if at not in words:
                raise InputError(say("error.fork_position", position=at + (not self.backward)))
            if size > 1 and words[at] not in self.dictionary.words:
                raise InputError(say("error.fork_word", word=quoted(words[at])))
        return scan

    @cached_property
    def other(self) -> Scan:
        return Scan(self.task, not self.backward, {})

    def __len__(self) -> int:
        return len(self.scan.found) + 1

    def phases(self) -> Sequence[int]:
        return (0, 1)

    def step(self, index: int) -> Step:
        match = self.scan.found[max(index - 1, 0)]
        picture = self._picture(index, match)
        anchor = Anchor(matching.matches, "size", self.scan.again, visit=max(index - 1, 0))
        if index == 0:
            words, longest = len(self.dictionary.words), self.task.segmenter.window
            return Step(picture, say(f"match.start_{self.way}", words=words, longest=longest), anchor=anchor)
        return Step(picture, self._narration(match), self._size(index), anchor, self._decision(index, match))

    def _picture(self, index: int, match: Match) -> Picture:
        main = Tokens(say(f"title.{self.way}"), [self.scan.line(index, True)], width=76)
        other = Tokens(say(f"title.beside_{self.other_way}"), [self.other.line(index, False)], width=36, most_width=90)
        middle = Row(self._candidates(index, match), self._entries(index, match))
        return Column(main, middle, Extra(Row(other, Extra(self._log(index)))))

    def _log(self, index: int) -> Table:
        """The words found so far, each with the longer candidates that failed."""

        def row(place: int) -> list[Cell]:
            match = self.scan.found[place]
            word, failed = self.scan.word(match), self.scan.failed(match)
            shown = "  ".join(["…"] * (len(failed) > 3) + [quoted(candidate) for candidate in failed[-3:]])
            role = Role.ACTIVE if place == index - 1 else Role.PLAIN
            return [Cell(word, role, ("entry", word), place), Cell(shown, Role.MUTED)]

        columns = [Cell(say("column.word")), Cell(say("column.failed"))]
        labels, focus = Lazy(index, lambda place: Cell(place + 1)), (max(index - 1, 0), 0)
        return Table("", columns, labels, Lazy(index, row), focus, 12, "l", height=len(self.scan.found))

    def _hits(self, match: Match) -> list[tuple[int, str]]:
        return [(size, word) for size, word in self.scan.candidates(match) if word in self.dictionary.words]

    def _candidates(self, index: int, match: Match) -> Table:
        candidates, longest = self.scan.candidates(match), self.scan.longest(match)

        def verdict(size: int, is_word: bool) -> tuple[Role, Text]:
            if index == 0:
                return Role.PLAIN, ""
            if size == match.size:
                key = "forced" if size != longest else "match" if is_word else "alone"
                return Role.CHOSEN if key == "match" else Role.AT_RISK, say(f"verdict.{key}")
            if size > longest:
                return Role.WRONG, say("verdict.missing")
            key = "passed" if size == longest else "shorter" if is_word else "untried"
            return Role.MUTED, say(f"verdict.{key}")

        rows = []
        for size, word in candidates:
            role, note = verdict(size, word in self.dictionary.words)
            shown = word
            if len(word) > WIDEST_CANDIDATE:  # the end that shrinks stays in view
                shown = word[: WIDEST_CANDIDATE - 1] + "…" if self.backward else "…" + word[1 - WIDEST_CANDIDATE :]
            rows.append(
                [Cell(shown, role, ("entry", word)), Cell(note, Role.PLAIN if size == match.size else Role.MUTED)]
            )
        window = min(self.task.segmenter.window, len(self.task.pieces))
        return Table(
            say("title.candidates"),
            [],
            [Cell(f"{size:>{len(str(window))}}") for size, _ in candidates],
            rows,
            focus=(len(rows) - match.size if index else 0, 0),
            width=2 * WIDEST_CANDIDATE,
            align="rl" if self.backward else "l",
            height=window,
        )

    @cached_property
    def _by_edge(self) -> dict[str, list[str]]:
        """The dictionary's words by the character at which a search meets them."""
        groups: dict[str, list[str]] = {}
        edges = {piece[-1 if self.backward else 0] for piece in self.task.pieces}
        for word in self.dictionary.words:
            if (edge := word[-1 if self.backward else 0]) in edges:
                groups.setdefault(edge, []).append(word)
        return groups

    def _entries(self, index: int, match: Match) -> Tokens:
        hits = [word for _, word in self._hits(match)] if index else []
        if len(self.dictionary.words) <= SMALL_DICTIONARY:
            title, words = say("title.dictionary"), sorted(self.dictionary.words, key=lambda word: (-len(word), word))
        else:
            edge = self.scan.word(match)[-1 if self.backward else 0]
            words = sorted(self._by_edge.get(edge, ()), key=lambda word: (word not in hits, len(word), word))
            title = say(f"title.entries_{self.way}", edge=edge, count=len(words), total=len(self.dictionary.words))

        def chip(place: int) -> Cell:
            return Cell(words[place], Role.READ if words[place] in hits else Role.PLAIN, ("entry", words[place]))

        line = TokenLine(Cell(""), Lazy(len(words), chip), words.index(hits[0]) if hits else 0)
        return Tokens(title, [line], wrap=True, width=36, height=5)

    def _narration(self, match: Match) -> Text:
        word, hits, longest = quoted(self.scan.word(match)), self._hits(match), self.scan.longest(match)
        missed = len(self.scan.failed(match))
        if match.size != longest:
            found: Text = say("match.forced", word=word, longest=quoted(hits[0][1]))
        elif not hits:
            found = say("match.alone", word=word)
        else:
            found = say("match.after" if missed else "match.first", word=word, missed=missed)
            found = joined(found, say("match.shorter", word=quoted(hits[1][1]))) if len(hits) > 1 else found
        return joined(found, self._against_gold(match))

    @cached_property
    def _right(self) -> list[bool]:
        """Whether each word, in the order found, is a gold word."""
        right = spans.found_in(self.words, self.task.gold).tolist() if self.task.gold else [True] * len(self.words)
        return right[::-1] if self.backward else right

    def _against_gold(self, match: Match) -> Text:
        gold = self.task.gold
        if gold is None or self._right[self.scan.found.index(match)]:
            return ""
        start, stop = self.task.offsets[list(match.span)]
        cuts = spans.boundaries(gold)
        return say(
            "match.wrong", gold=spelled(gold[cuts.searchsorted(start, "right") - 1 : cuts.searchsorted(stop)], 4)
        )

    def _size(self, index: int) -> Fact:
        match, ref = self.scan.found[index - 1], ("size", index)
        hits, fact = self._hits(match), Fact(ref, say("name.size"), match.size)
        if match.size != self.scan.longest(match) or not hits:
            return fact._replace(note=say("fact.forced" if hits else "fact.alone"))
        terms = [length_fact(word, size).term() for size, word in hits[:3]]
        return fact._replace(expression=apply("max", *terms) if len(terms) > 1 else terms[0])

    def _decision(self, index: int, match: Match) -> Decision:
        """The options run from the shortest up, so that a digit key is the length it takes."""
        longest, options = self.scan.longest(match), []
        for size, word in reversed(self.scan.candidates(match)):
            is_word = word in self.dictionary.words
            if size <= MOST_OPTIONS or is_word:
                key = "missing" if size > 1 and not is_word else "alone" if not is_word else "shorter"
                note = say("verdict.match" if is_word and size == longest else f"verdict.{key}")
                fork = Fork(index, "length", (match.at + (not self.backward),), size)
                options.append(Option(quoted(word), fork, note, size == match.size, size == longest, key != "missing"))
        return Decision(say("match.question"), options)

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "size":
            return self._size(int(ref[1]))
        return length_fact(str(ref[1]), int(ref[2])) if ref[0] == "length" else entry(self.task.segmenter, str(ref[1]))

    def result(self) -> dict[str, Any]:
        return {"matches": [self.scan.word(match) for match in self.scan.found]}

    def divergence(self, original: Any) -> int | None:
        pairs = zip(self.scan.found, original.scan.found, strict=False)
        return next((index for index, (ours, theirs) in enumerate(pairs, 1) if ours != theirs), None)

    def price(self, original: Any) -> Text:
        return say("cost.words", words=len(self.words), before=len(original.words))

    def first_mistake(self) -> int:
        return self._right.index(False) + 1 if False in self._right else len(self)

"""The steps of cutting text with WordPiece: one for each longest match."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from tui_nlp.engines.words import wordpiece
from tui_nlp.engines.words.wordpiece import CONTINUES, WordPiece
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.models import Model
from tui_nlp.lessons.subwords.panels import chip
from tui_nlp.lessons.text.width import MORE, short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Lazy, Role, Row, TokenLine, Tokens

MOST_TRIES = 8  # rows; of more, the middle ones are left out
LETTERS = 20  # of a word, shown at each try


class Matching:
    def __init__(self, model: Model, words: Sequence[str], first: int) -> None:
        assert isinstance(model.vocabulary, WordPiece)
        self.model, self.vocabulary, self.first = model, model.vocabulary, first
        self.matches = {
            word: list(wordpiece.longest_matches(self.vocabulary, word))
            if len(word) <= self.vocabulary.longest_word
            else [(0, 0)]
            for word in words
        }
        self.listed = list(self.matches)
        self.script = [(word, turn) for word, matches in self.matches.items() for turn in range(len(matches))]

    def __len__(self) -> int:
        return len(self.script)

    def phases(self) -> Sequence[int]:
        return [index for index, (_, turn) in enumerate(self.script) if not turn]

    def step(self, index: int) -> Step:
        word, turn = self.script[index]
        (start, end), known = self.matches[word][turn], self.vocabulary
        too_long, token = len(word) > known.longest_word, _token(word, start, end)
        found = token if end > start else ""
        picture = Column(Row(self._tries(word, start, end), self.halves(found)), self.words(index))
        if too_long:
            narration = say("step.match.too_long", limit=known.longest_word, unknown=known.unknown)
            return Step(picture, narration, anchor=Anchor(wordpiece.cut, "matches", lambda: wordpiece.cut(known, word)))
        anchor = Anchor(wordpiece.longest_matches, "match", lambda: wordpiece.cut(known, word), turn)
        names = {"word": short(word, 20), "token": short(token, 20), "rest": short(word[end:], 20)}
        case = "stuck" if end == start else "more" if end < len(word) else "last" if start else "whole"
        narration = say(f"step.match.{case}", unknown=known.unknown, misses=len(word) - end, **names)
        if end == start or token == known.unknown:
            return Step(picture, narration, anchor=anchor)
        fork = Fork(self.first + index, "token", (token,), "keep")
        options = [
            Option(say("decision.take"), fork, chosen=True, best=True),
            Option(say("decision.remove"), fork._replace(value="remove")),
        ]
        return Step(picture, narration, None, anchor, Decision(say("decision.token", token=short(token)), options))

    def words(self, index: int) -> Tokens:
        """Each word of the text, cut as far as a step has got; none is at −1, and all are at the last step + 1."""
        word, turn = self.script[index] if 0 <= index < len(self) else ("", 0)
        now = self.listed.index(word) if word else len(self.listed) if index >= 0 else -1

        def line(row: int) -> TokenLine:
            word = self.listed[row]
            matches = self.matches[word] if row < now else self.matches[word][: turn + 1] if row == now else []
            cells = [chip(_token(word, start, end)) for start, end in matches if end > start]
            rest = short(word[matches[-1][1] :] if matches else word, 30)
            if len(cells) < len(matches):
                unknown = self.vocabulary.unknown
                cells += [Cell(rest, Role.WRONG), Cell("→", Role.MUTED), chip(unknown, unknown=unknown)]
            else:
                cells[-1:] = [last._replace(role=Role.ACTIVE) if row == now else last for last in cells[-1:]]
                cells += [Cell(rest, Role.MUTED)] * bool(rest)
            return TokenLine(Cell(short(word, 14), Role.READ if row == now else Role.PLAIN), cells, turn * (row == now))

        rows, lines = len(self.listed), Lazy(len(self.listed), line)
        return Tokens(
            say("view.text"), lines, max(now, 0) % rows, width=76, height=min(rows, 3), most_height=min(rows, 12)
        )

    @cached_property
    def _sides(self) -> tuple[list[str], list[str]]:
        tokens = [token for token in self.vocabulary.tokens if token != self.vocabulary.unknown]
        return [t for t in tokens if not t.startswith(CONTINUES)], [t for t in tokens if t.startswith(CONTINUES)]

    def halves(self, found: str = "") -> Column:
        """The vocabulary: the tokens that open a word, and those that continue one."""

        def half(tokens: list[str], title: str) -> Tokens:
            at = tokens.index(found) if found in tokens else -1
            cells = Lazy(len(tokens), lambda place: chip(tokens[place], Role.READ if place == at else Role.PLAIN))
            line, rows = TokenLine(Cell(), cells, max(at, 0)), min(len(tokens) // 8 + 3, 9)
            return Tokens(say(title), [line], wrap=True, width=34, height=3, most_width=90, most_height=rows)

        return Column(*map(half, self._sides, ("view.opening", "view.continuing")))

    def _tries(self, word: str, start: int, end: int) -> Tokens:
        """The window over the rest of the word, a letter shorter each time."""
        stops = range(len(word), max(end, start + 1) - 1, -1) if len(word) <= self.vocabulary.longest_word else ()
        lines = []
        for stop in list(stops) if len(stops) <= MOST_TRIES else [*stops[:3], None, *stops[4 - MOST_TRIES :]]:
            if stop is None:
                lines.append(TokenLine(Cell(), [MORE]))
                continue
            token, rest = _token(word, start, stop), short(word[stop:], max(LETTERS + start - stop, 2))
            tried = chip(token, Role.CHOSEN) if stop == end else Cell(short(token, LETTERS + 2), Role.WRONG)
            cells = [tried, *[Cell(rest, Role.MUTED)] * bool(rest)]
            lines.append(
                TokenLine(Cell(), cells + [Cell(say("view.removed"), Role.AT_RISK)] * (token in self.model.edited))
            )
        title = say("view.tries", word=short(word, 18))
        return Tokens(title, lines, max(len(lines) - 1, 0), width=42, height=MOST_TRIES, tape=True)


def _token(word: str, start: int, end: int) -> str:
    return CONTINUES * (start > 0) + word[start:end]

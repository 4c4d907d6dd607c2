"""The steps of cutting text with WordPiece: one for each longest match."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.engines.words import wordpiece
from tui_nlp.engines.words.wordpiece import CONTINUES, WordPiece
from tui_nlp.lessons.bpe.chips import MORE, short
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.models import Model
from tui_nlp.lessons.subwords.panels import chip, vocabulary_view
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Role, Row, Table, TokenLine, Tokens

MOST_TRIES = 7  # rows; of more, the middle ones are left out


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
        self.script = [(word, turn) for word, matches in self.matches.items() for turn in range(len(matches))]

    def __len__(self) -> int:
        return len(self.script)

    def phases(self) -> Sequence[int]:
        return [index for index, (_, turn) in enumerate(self.script) if not turn]

    def step(self, index: int) -> Step:
        word, turn = self.script[index]
        (start, end), known = self.matches[word][turn], self.vocabulary
        too_long, token = len(word) > known.longest_word, _token(word, start, end)
        vocabulary = vocabulary_view(known.tokens, len(known.tokens))._replace(width=36, height=7, most_height=20)
        picture = Column(self._progress(word, turn), Row(self._tries(word, start, end), vocabulary))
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

    def _progress(self, word: str, turn: int) -> Tokens:
        *done, (start, end) = self.matches[word][: turn + 1]
        cells = [chip(_token(word, *match)) for match in done]
        if end > start:
            cells += [
                chip(_token(word, start, end), Role.ACTIVE),
                *[Cell(short(word[end:], 30), Role.MUTED)] * (end < len(word)),
            ]
        else:
            cells += [
                Cell(short(word[start:], 30), Role.WRONG),
                Cell("→", Role.MUTED),
                chip(self.vocabulary.unknown),
            ]
        return Tokens(say("view.cutting", word=short(word, 30)), [TokenLine(Cell(), cells, turn)], width=76)

    def _tries(self, word: str, start: int, end: int) -> Table:
        stops = range(len(word), max(end, start + 1) - 1, -1) if len(word) <= self.vocabulary.longest_word else ()
        shown = list(stops) if len(stops) <= MOST_TRIES else [*stops[:3], None, *stops[-3:]]
        rows = []
        for stop in shown:
            token = _token(word, start, stop or 0)
            if stop is None:
                rows.append([MORE, Cell()])
            elif stop == end:
                rows.append([chip(token, Role.CHOSEN), Cell(say("view.found"), Role.MUTED)])
            else:
                removed = token in self.model.edited
                rows.append(
                    [
                        Cell(short(token, 40), Role.WRONG),
                        Cell(say("view.removed") if removed else "", Role.AT_RISK if removed else Role.MUTED),
                    ]
                )
        return Table(say("view.tries"), (), (), rows, (max(len(rows) - 1, 0), 0), 17, "l", height=MOST_TRIES)


def _token(word: str, start: int, end: int) -> str:
    return CONTINUES * (start > 0) + word[start:end]

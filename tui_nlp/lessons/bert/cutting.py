"""From text to BERT's input: words, their pieces, and the special tokens round them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial

from rich.cells import cell_len

from tui_nlp.engines.words import wordpiece
from tui_nlp.engines.words.bert_tokens import BertTokenizer
from tui_nlp.engines.words.wordpiece import CONTINUES, IDEOGRAPH, WordPiece, as_bert_reads
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.texts import SCREEN, chip, named, token_line
from tui_nlp.lessons.text.width import MORE, short
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Lazy, Note, Ref, Role, Row, Table, TokenLine, Tokens

MOST_CUTS = 8  # words whose cutting is replayed
MOST_TRIES, TRY_ROOM = 7, 14  # rows, of which the middle ones are left out if there are more; and cells
SAMPLE_ROOM = 26  # cells
SEGMENTS = "AB"


class Cutting:
    def __init__(self, tokenizer: BertTokenizer, first: str, second: str) -> None:
        self.tokenizer, self.pieces = tokenizer, tokenizer.pieces
        self.sentences = [first, second] if second.strip() else [first]
        self.ids, self.segments = tokenizer.pack(*self.sentences)
        self.words = [as_bert_reads(text, tokenizer.lower_case).split() for text in self.sentences]
        every = [word for words in self.words for word in words]
        self.missing = sum(word not in self.pieces.ids for word in every)
        self.cut_words = [word for word in dict.fromkeys(every) if word not in self.pieces.ids][:MOST_CUTS]

    def names(self, ids: Sequence[int]) -> list[str]:
        return [self.pieces.tokens[number] for number in ids]

    def words_step(self, vocabulary: Tokens | None = None) -> Step:
        """Without a `vocabulary` small enough to show whole, it shows what kinds of token there are."""
        typed = Note(say("title.typed"), [Cell(short(text, 400)) for text in self.sentences], SCREEN)
        picture = Column(self._words(()), typed, vocabulary or self._makeup())
        case = "cut" if self.missing else "whole"
        values = {"words": sum(map(len, self.words)), "missing": self.missing, "size": len(self.pieces.tokens)}
        narration = say(f"tell.words.{case}", how=say(f"tell.{'un' * self.tokenizer.lower_case}cased"), **values)
        call = partial(self.tokenizer.encode, self.sentences[0])
        return Step(picture, narration, anchor=Anchor(BertTokenizer.encode, "ids", call))

    def _words(self, done: Sequence[str]) -> Tokens:
        """Each sentence, with the words of `done` in pieces and the last of them marked."""
        lines, focus = [], 0
        for segment, words in enumerate(self.words):
            cells, at = list[Cell](), None
            for word in words:
                if word in done:
                    active = word == done[-1]
                    at = len(cells) if active and at is None else at
                    cells += [chip(p, Role.ACTIVE if active else Role.PLAIN) for p in wordpiece.cut(self.pieces, word)]
                else:
                    cells.append(chip(word, Role.PLAIN if word in self.pieces.ids else Role.AT_RISK))
            lines.append(TokenLine(Cell(SEGMENTS[segment] * (len(self.words) > 1)), cells, at or 0))
            focus = segment if at is not None else focus
        return Tokens(say("title.words"), lines, focus, wrap=True, width=SCREEN, most_width=136)

    def near_tokens(self, words: Sequence[str] = ()) -> Tokens:
        """For each word that must be cut, the tokens of the vocabulary that spell some part of it."""
        words = words or self.cut_words or list(dict.fromkeys(self.words[0]))

        def line(row: int) -> TokenLine:
            word = words[row][: self.pieces.longest_word]
            spans = ((start, end) for start in range(len(word)) for end in range(start + 1, len(word) + 1))
            found = dict.fromkeys(_spelled(word, *span) for span in spans)
            return TokenLine(
                Cell(named(word) * (len(words) > 1)), [chip(token) for token in found if token in self.pieces.ids]
            )

        return Tokens(say("title.near"), Lazy(min(len(words), MOST_CUTS), line), wrap=True, width=SCREEN)

    def _makeup(self) -> Bars:
        bars = []
        for kind, tokens in _by_kind(self.pieces).items():
            cells = [
                Cell(say(f"kind.{kind}")),
                Cell(_samples(tokens), Role.MUTED),
                Cell(len(tokens), ref=("kind", kind)),
            ]
            bars.append(Bar(cells, len(tokens)))
        return Bars(say("title.vocabulary"), bars, maximum=len(self.pieces.tokens), note_width=0)

    def kind_fact(self, ref: Ref) -> Fact:
        return Fact(ref, say(f"kind.{ref[1]}"), len(_by_kind(self.pieces)[str(ref[1])]), note=say("why.kind"))

    def cut_step(self, number: int) -> Step:
        word, known = self.cut_words[number], self.pieces
        pieces, too_long = wordpiece.cut(known, word), len(word) > known.longest_word
        matches = [] if too_long else list(wordpiece.longest_matches(known, word))
        columns = [self._tries(word, *match) for match in matches]
        rows = [[column[row] if row < len(column) else Cell() for column in columns] for row in range(MOST_TRIES)]
        headings = [Cell(say("column.piece", number=at + 1)) for at in range(len(columns))]
        tries = Table(say("title.tries"), headings, (), rows, align="l", least_rows=MOST_TRIES)
        near = self.near_tokens([word])._replace(width=36, most_width=70)
        case = "too_long" if too_long else "unknown" if pieces == [known.unknown] else "pieces"
        values = {"first": named(pieces[0]), "count": len(pieces), "limit": known.longest_word}
        narration = say(f"tell.cut.{case}", word=short(word, 20), **values)
        anchor = Anchor(wordpiece.cut, "matches", partial(wordpiece.cut, known, word))
        return Step(Column(self._words(self.cut_words[: number + 1]), Row(tries, near)), narration, anchor=anchor)

    def _tries(self, word: str, start: int, end: int) -> list[Cell]:
        """Ever shorter beginnings of what is left, down to the first that is a token."""
        tries = [
            Cell(short(_spelled(word, start, stop), TRY_ROOM), Role.CHOSEN if stop == end else Role.WRONG)
            for stop in range(len(word), max(end, start + 1) - 1, -1)
        ]
        return tries if len(tries) <= MOST_TRIES else [*tries[:3], MORE, *tries[-3:]]

    def pack_step(self, ids: Sequence[int], focus: int = 0) -> Step:
        """`ids` differ from those of the text where the reader has changed a token."""
        tokens, pair = self.names(ids), len(self.sentences) > 1

        def row(at: int) -> list[Cell]:
            segment = int(self.segments[at])
            token = chip(tokens[at], Role.PLAIN if ids[at] == self.ids[at] else Role.AT_RISK)
            return [token, Cell(str(ids[at]), ref=("id", at)), Cell(SEGMENTS[segment], tint=3 + segment), Cell(str(at))]

        columns = [Cell(say(f"column.{name}")) for name in ("token", "id", "segment", "position")]
        table = Table("", columns, (), Lazy(len(ids), row), (focus, 0), align="lr", least_rows=11)
        notes = Note("", [Cell(say(f"note.{name}")) for name in ("cls", "sep", "mask")], 30)
        narration = say("tell.pack.pair" if pair else "tell.pack.one", count=len(ids))
        anchor = Anchor(BertTokenizer.batch, "return", partial(self.tokenizer.pack, *self.sentences))
        return Step(Column(token_line(tokens), Row(table, notes)), narration, anchor=anchor)

    def id_fact(self, ref: Ref, number: int) -> Fact:
        note = say("why.id", size=len(self.pieces.tokens))
        return Fact(ref, f"id({named(self.pieces.tokens[number])})", int(number), note=note)


@lru_cache(maxsize=4)
def _by_kind(pieces: WordPiece) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {"opening": [], "continuing": [], "single": [], "special": []}
    for token in pieces.tokens:
        kind = "single" if len(token) == 1 else "special" if token[:1] in "[<" else "opening"
        found["continuing" if token.startswith(CONTINUES) else kind].append(token)
    return found


def _samples(tokens: Sequence[str]) -> str:
    """A few that fit, in scripts that every terminal draws from left to right."""
    plain = [token for token in tokens[:: len(tokens) // 200 + 1] if token.isascii() or IDEOGRAPH.match(token)]
    plain = [token for token in plain if len(token) <= SAMPLE_ROOM // 3] or plain
    shown = ""
    for token in plain[:: len(plain) // 6 + 1]:
        shown += f"{token} " * (cell_len(shown + token) <= SAMPLE_ROOM)
    return shown.rstrip()


def _spelled(word: str, start: int, end: int) -> str:
    return CONTINUES * (start > 0) + word[start:end]

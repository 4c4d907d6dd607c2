"""The model's own tokenizer at work: words, then bytes, then each merge in the order in which it was learned."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import bpe, byte_level
from tui_nlp.engines.words.byte_level import END_OF_TEXT, bytes_of, in_bytes, split
from tui_nlp.language import Text
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.names import name_of, names_in_text
from tui_nlp.lessons.gpt.reading import Reading
from tui_nlp.lessons.gpt.run import GptRun
from tui_nlp.lessons.gpt.swapping import swap_decision, swap_knob
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Ref, Role, Row, Table, TokenLine, Tokens

BEFORE_MERGES = 2  # steps: the words, and their bytes
PAIR_ROOM = 8
ONLY_BYTES = re.compile("^⟨([^⟨⟩]+)⟩$")  # needs no brackets where the characters are written beneath


def id_of(reading: Reading, at: int) -> Fact:
    return Fact(("id", at), f"id({reading.label(at)})", reading.ids[at], note=say("why.id", count=len(reading.table)))


def with_ids(reading: Reading, title: Text, focus: int = 0) -> Tokens:
    """The text as tokens, over their ids. The tokens of one word share a colour."""
    tints = [number for number, word in enumerate(reading.words) for _ in word.tokens]
    chips = Lazy(len(tints), lambda at: Cell(reading.labels[at], tint=tints[at]))
    ids = Lazy(len(tints), lambda at: Cell(str(reading.ids[at]), Role.MUTED, ("id", at)))
    return Tokens(title, [TokenLine(Cell(), chips, focus, ids)], wrap=True)


class TokensRun(GptRun):
    part = "tokens"

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        self.tokenizer, text = self.model.tokenizer, self.passage.text
        parts = text.split(END_OF_TEXT) if END_OF_TEXT in self.tokenizer.ids else [text]
        self.cuts = [word for part in parts for word in split(part)] or split(text)
        self.distinct = list(dict.fromkeys(self.cuts))
        self.history, self.ranks, _ = self.tokenizer.replay(self.distinct)
        self.size = len(text.encode())

    def __len__(self) -> int:
        return BEFORE_MERGES + len(self.ranks) + 1

    def phases(self) -> Sequence[int]:
        return sorted({0, 1, BEFORE_MERGES, len(self) - 1})

    def explain_own(self, ref: Ref) -> Fact:
        if ref[0] == "id":
            return id_of(self.passage, int(ref[1]))
        return self._rank(int(ref[1])) if ref[0] == "rank" else self._yield()

    def _rank(self, rank: int) -> Fact:
        name, note = say("name.rank", pair=self._pair(rank)), say("why.rank", count=len(self.tokenizer.merges))
        return Fact(("rank", rank), name, rank + 1, note=note)

    def _yield(self) -> Fact:
        ratio = Term(self.size, say("name.bytes")) / Term(len(self.passage.ids), say("name.tokens"))
        return Fact(("yield",), say("name.yield"), self.size / len(self.passage.ids), ratio)

    def _pair(self, rank: int) -> str:
        return " + ".join(short(name_of(part), PAIR_ROOM) for part in self.tokenizer.merges[rank])

    def _line(self, merges: int, number: int) -> TokenLine:
        ids, history = self.history.cut(merges, number).tokens.tolist(), self.history
        tokens, new = [history.tokens[token] for token in ids], history.base + merges - 1 if merges else -1

        def chip(at: int) -> Cell:
            name, tint = name_of(tokens[at]), ids[at] - history.base if ids[at] >= history.base else None
            return Cell(ONLY_BYTES.sub(r"\1", name), Role.ACTIVE if ids[at] == new else Role.PLAIN, tint=tint)

        under = [] if self.distinct[number].isascii() else [Cell(name, Role.MUTED) for name in names_in_text(tokens)]
        label = Cell(short(name_of(in_bytes(self.distinct[number][:40])), 10))
        return TokenLine(label, Lazy(len(ids), chip), ids.index(new) if new in ids else 0, under)

    def _applicable(self, merges: int) -> list[int]:
        """The ranks of the merges that apply after so many have been made."""
        tokens, starts = self.history.cut(merges, 0, len(self.distinct))
        inside = ~np.isin(starts[1:], self.history.starts)
        pairs = set(zip(tokens[:-1][inside].tolist(), tokens[1:][inside].tolist(), strict=True))
        names, ranks = self.history.tokens, self.tokenizer.merger.ranks
        return sorted(ranks[pair] for left, right in pairs if (pair := (names[left], names[right])) in ranks)

    def _ranked(self, title: str, ranks: Sequence[int], lit: int) -> Table:
        def row(place: int) -> list[Cell]:
            role, rank = Role.ACTIVE if place == lit else Role.PLAIN, ranks[place]
            return [Cell(rank + 1, Role.MUTED, ("rank", rank)), Cell(self._pair(rank), role)]

        columns = [Cell(say("column.rank")), Cell(say("column.pair"))]
        return Table(say(f"title.{title}"), columns, (), Lazy(len(ranks), row), (max(lit, 0), 0), 6, "rl", height=12)

    def _cut(self, made: int) -> Row:
        lines = Lazy(len(self.distinct), partial(self._line, made))
        words = Tokens(say("title.words"), lines, self._holder(made), True, 52, most_width=74, airy=True)
        waiting = self._ranked("applicable", self._applicable(max(made - 1, 0)), min(made - 1, 0))
        return Row(words, waiting, Extra(self._ranked("merges", self.ranks[:made], made - 1)))

    def _holder(self, made: int) -> int:
        """The first word in which a merge was made."""
        return int(self.history.words_at((self.history.closed == made).argmax())) if made else 0

    def step(self, index: int) -> Step:
        made = min(max(index - BEFORE_MERGES + 1, 0), len(self.ranks))
        holder, passage, cut = self._holder(made), self.passage, self._cut(made)
        anchor = Anchor(bpe.replay, "earliest", partial(self.tokenizer.replay, self.distinct), made - 1)
        if index == 0:
            chips = Lazy(len(self.cuts), lambda at: Cell(name_of(in_bytes(self.cuts[at][:40])), tint=at))
            words = Tokens(say("title.split"), [TokenLine(Cell(), chips)], wrap=True)
            anchor = Anchor(split, "words", partial(split, passage.text))
            step = Step(Column(words, cut.parts[0]), say("tell.split", count=len(self.cuts)), None, anchor)
        elif index < len(self) - 1:
            step = self._merge(made, cut, anchor) if made else self._bytes(cut)
        else:
            narration = say("tell.ids", size=self.size, count=len(passage.ids), merges=len(self.ranks))
            anchor = Anchor(byte_level.ByteLevel.encode, "ids", partial(self.tokenizer.encode, passage.text))
            link = Link(say("link.predict"), {"part": "predict"})
            step = Step(
                Column(with_ids(passage, say("title.ids")), Extra(cut.parts[0])),
                narration,
                self._yield(),
                anchor,
                link=link,
            )
        start = passage.text.find(self.distinct[holder].strip())
        word = max((number for number, word in enumerate(passage.words) if word.start <= start), default=0)
        knobs = [swap_knob(index, passage.words, word)]
        return step._replace(decision=swap_decision(index, passage, word, expected=False), knobs=knobs)

    def _bytes(self, cut: Row) -> Step:
        wide = next((letter for letter in self.passage.text if letter.isprintable() and not letter.isascii()), "")
        narration = say("tell.wide", letter=wide, size=len(bytes_of(in_bytes(wide)))) if wide else say("tell.bytes")
        return Step(cut, narration, None, Anchor(in_bytes, "return", partial(in_bytes, self.distinct[0])))

    def _merge(self, made: int, cut: Row, anchor: Anchor) -> Step:
        new = name_of("".join(self.history.merges[made - 1]))
        key = "tell.merge" if made == 1 else "tell.merge_partial" if "⟨" in new else "tell.merge_next"
        values = {"pair": self._pair(self.ranks[made - 1]), "new": short(new)}
        return Step(cut, say(key, count=len(self.tokenizer.merges), **values), self._rank(self.ranks[made - 1]), anchor)

    def cost(self, original: Any, index: int) -> Cost:
        summary = say("cost.tokens", before=len(original.passage.ids), after=len(self.passage.ids))
        return Cost(
            summary, Column(*(_plain(run.passage, title) for run, title in ((original, "original"), (self, "fork"))))
        )


def _plain(reading: Reading, title: str) -> Tokens:
    view = with_ids(reading, say(f"title.{title}"))
    return view._replace(lines=[view.lines[0]._replace(under=())])


start = TokensRun

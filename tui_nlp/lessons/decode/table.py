"""A table of next-word probabilities, as it is typed or written in a problem file."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import TypeAlias

from tui_nlp.engines.neural.decoding import STOP
from tui_nlp.errors import InputError
from tui_nlp.lessons.decode import say
from tui_nlp.steps.kinds import Kind, Line, Number, Origin, show_number

Entries: TypeAlias = tuple[tuple[str, float], ...]
Rows: TypeAlias = tuple[tuple[str, Entries], ...]

MOST_ROWS, MOST_ENTRIES, LONGEST_WORD = 2_000, 500, 100
ROUNDING = 0.011  # how far from 1 a row of rounded numbers may sum
ENTRY = re.compile(r"(\S{1,100}?)(?:\s*+[:=：]\s*+|\s++)([-+]?[\d.][\d./eE%+-]*+)(?:[\s,，、;；]++|$)")
ENDINGS = ("</s>", "<eos>", "</eos>", "<end>")
PROBABILITY = Number(0, 1)


class Distribution(Kind):
    """Words with their probabilities: a TOML table, or typed as `yes 0.5, ok 0.4, </s> 0.1`."""

    metavar = "WORD P…"

    def read(self, raw: object, origin: Origin) -> Entries:
        row: dict[str, float] = {}
        for written, number in raw.items() if isinstance(raw, dict) else self._typed(Line().read(raw, origin).strip()):
            word = STOP if written.lower() in ENDINGS else written
            if word in row or word.split() != [word] or word in ("<s>", "<unk>") or len(word) > LONGEST_WORD:
                raise InputError(say("error.word", word=word[:30]))
            row[word] = PROBABILITY.read(number, origin)
        if not 0 < (total := math.fsum(row.values())) <= 1 + ROUNDING:
            raise InputError(say("error.sum", total=total))
        if len(row) > MOST_ENTRIES:
            raise InputError(say("error.size", rows=MOST_ROWS, entries=MOST_ENTRIES))
        return tuple(row.items())

    def _typed(self, text: str) -> list[tuple[str, str]]:
        pairs, position = [], 0
        while position < len(text):
            if (entry := ENTRY.match(text, position)) is None:
                raise InputError(say("error.entry", found=text[position : position + 30]))
            pairs.append((entry[1], entry[2]))
            position = entry.end()
        return pairs

    def write(self, value: Entries, folder: Path) -> object:
        return dict(value)

    def show(self, value: Entries) -> str:
        return ", ".join(f"{word} {show_number(p)}" for word, p in value)


class Distributions(Kind):
    """A distribution for each prefix, typed a row a line (or with semicolons between) as `yes -> ok 0.3, </s> 0.7`."""

    metavar = "ROWS"
    multiline = True

    def read(self, raw: object, origin: Origin) -> Rows:
        rows: dict[str, Entries] = {}
        for written, entries in raw.items() if isinstance(raw, dict) else self._typed(raw, origin):
            prefix = " ".join(written.strip().removeprefix("<s>").split())
            if prefix in rows:
                raise InputError(say("error.twice", prefix=prefix[:40] or "<s>"))
            try:
                rows[prefix] = Distribution().read(entries, origin)
            except InputError as error:
                raise InputError(say("error.row", prefix=prefix[:40] or "<s>", problem=error.message)) from None
        if not 0 < len(rows) <= MOST_ROWS:
            raise InputError(say("error.size", rows=MOST_ROWS, entries=MOST_ENTRIES))
        return tuple(rows.items())

    def _typed(self, raw: object, origin: Origin) -> list[list[str]]:
        text = "\n".join(map(str, raw)) + "\n" if isinstance(raw, list) else Line().read(raw, origin)
        lines = [line for line in re.split("\n" if "\n" in text else "[;；]", text) if line.strip()]
        rows = [re.split("->|→" if re.search("->|→", line) else "[:：]", line, maxsplit=1) for line in lines]
        if bare := next((row for row in rows if len(row) < 2), None):
            raise InputError(say("error.arrow", found=bare[0].strip()[:30]))
        return rows

    def write(self, value: Rows, folder: Path) -> object:
        return {prefix: dict(entries) for prefix, entries in value}

    def show(self, value: Rows) -> str:
        return "".join(f"{prefix or '<s>'} -> {Distribution().show(entries)}\n" for prefix, entries in value)

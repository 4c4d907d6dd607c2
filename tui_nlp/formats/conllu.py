"""CoNLL-U, the treebank format of Universal Dependencies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats import say
from tui_nlp.formats.conllu_tidy import first_word, tidy
from tui_nlp.formats.data import Data

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")
WORD_NUMBER = re.compile(r"\d{1,6}")
DATE = re.compile(r"\d{1,2}-[A-Za-z]{3}|[A-Za-z]{3}-\d{1,2}|\d{1,2}月\d{1,2}日|\d{1,4}([-/.])\d{1,2}\1\d{1,4}")


class Sentence(NamedTuple):
    """The syntactic words of one sentence. Multiword ranges and empty nodes stay in `block` alone."""

    words: tuple[str, ...]
    lemmas: tuple[str, ...]
    tags: tuple[str, ...]  # UPOS
    fine_tags: tuple[str, ...]  # XPOS
    heads: tuple[int, ...] | None  # from 1, with 0 for ROOT; None in a file without trees
    labels: tuple[str, ...]
    line: int  # where the sentence starts in its file
    block: str  # its lines, comments included


def is_conllu(text: str) -> bool:
    """Whether the text opens like a treebank rather than like plain lines."""
    return first_word(text) is not None


def read_conllu(data: Data) -> list[Sentence]:
    return parse_conllu(data.text(), data.name)


def parse_conllu(text: str, name: str) -> list[Sentence]:
    """Every sentence of the text. Whether its heads form a tree is for the reader of trees to check."""
    return [sentence for line, lines in _blocks(tidy(text)) if (sentence := _sentence(lines, line, name))]


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each sentence's first line number and lines. A stray blank line inside one stays in it, as ""."""
    block: list[str] = []
    first = blanks = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line or line.isspace():
            blanks += 1
        elif block and not blanks:
            block.append(line)
        elif block and _counts_on(block[-1], line):
            block += [*[""] * blanks, line]
            blanks = 0
        else:
            yield first, block
            first, block, blanks = number, [line], 0
    yield first, block


def _counts_on(previous: str, line: str) -> bool:
    before, after = WORD_NUMBER.match(previous), WORD_NUMBER.match(line)
    return bool(before and after and int(after[0]) > 1 and int(after[0]) - int(before[0]) in (0, 1))


def _fields(line: str) -> list[str]:
    return line.split("\t") if "\t" in line else line.split()


def _sentence(lines: list[str], first_line: int, name: str) -> Sentence | None:
    rows: list[list[str]] = []
    for number, line in enumerate(lines, first_line):
        if not line or line[0] == "#":
            continue
        row = _fields(line)
        if row[0] != str(len(rows) + 1):
            if RANGE_OR_EMPTY_NODE.fullmatch(row[0]):
                continue
            if DATE.fullmatch(row[0]):
                raise InputError(say("conllu.date", file=name, line=number, found=row[0]))
            raise InputError(say("conllu.id", file=name, line=number, found=row[0][:20], expected=len(rows) + 1))
        if not 8 <= len(row) <= 10 and (len(row) < 8 or any(row[10:])):
            raise InputError(say("conllu.columns", file=name, line=number, found=len(row)))
        if not row[1]:
            raise InputError(say("conllu.no_word", file=name, line=number))
        no_tree = (rows[0] if rows else row)[6] == "_"
        if not (row[6] == "_" if no_tree else row[6].isdecimal() and len(row[6]) < 7):
            raise InputError(say("conllu.head", file=name, line=number, found=row[6][:20]))
        rows.append(row)
    if not rows:
        return None
    _, words, lemmas, tags, fine_tags, _, heads, labels, *_ = zip(*rows, strict=False)
    tree = None if heads[0] == "_" else tuple(map(int, heads))
    return Sentence(words, lemmas, tags, fine_tags, tree, labels, first_line, "\n".join(filter(None, lines)))


def write_conllu(sentences: Iterable[Sentence], changes: Iterable[Mapping[str, Sequence[object]]]) -> Iterator[str]:
    """Each sentence as it was read, with the columns that its change names (`head`, `upos`…) replaced."""
    for sentence, change in zip(sentences, changes, strict=True):
        lines = sentence.block.split("\n")
        for position, line in enumerate(lines):
            row = _fields(line)
            if row[0].isdecimal():
                row = [*row, "_", "_"][:10]
                for column, values in change.items():
                    row[COLUMNS.index(column)] = str(values[int(row[0]) - 1])
                lines[position] = "\t".join(row)
        yield "\n".join(lines) + "\n\n"

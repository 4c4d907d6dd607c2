"""Reading tagged sentences, and writing them back with other tags."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.formats.columns import say
from tui_nlp.formats.conllu import is_conllu, parse_conllu, write_conllu
from tui_nlp.formats.data import Data

SAMPLE = 2_000  # lines that settle the separator and the number of columns
TITLE_LINES = 4
LONGEST_TAG = 40
BLANK = " \t\u3000\xa0"
ENTITY_TAG = re.compile(r"O|[BIESMLU][-_]\S+|[BI]", re.IGNORECASE)
COMMENT = re.compile(r"#\s[^\t]*\s=(\s|$)|-DOCSTART-")
QUOTED = re.compile(r'"[^\t]*"(\t"[^\t]*")+')  # every cell, as some spreadsheets save them
SLASHED = re.compile(r"\s*(\S+/[^\s/]+(\s+|$))+")
WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text", "char", "词", "词语", "单词", "字"}
TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "bio", "entity", "gold", "标签", "标注"}
POS_HEADINGS = {"pos", "upos", "predicted", "prediction", "词性"}


class Tagged(NamedTuple):
    words: list[Sequence[str]]  # by sentence
    tags: list[Sequence[str]]  # empty for a file of words alone
    lines: list[int]  # where each sentence starts
    write: Callable[[Sequence[str]], Iterable[str]]  # the file with other tags, given for all its words in a row
    earlier_tags: Sequence[str] = ()  # a column of entity tags just before the last, as in a file of word, gold, output


def read_tagged(data: Data) -> Tagged:
    return parse_tagged(data.text(), data.name)


def parse_tagged(text: str, name: str) -> Tagged:
    if is_conllu(text):
        return _treebank(text, name)
    lines = text.split("\n")
    sample = list(islice((line for line in lines if line.strip(BLANK + ",;")), SAMPLE))
    if not sample:
        raise InputError(say("empty", file=name))
    if 2 * sum(bool(SLASHED.fullmatch(line)) for line in sample) > len(sample):
        return _slashed(lines, name)
    return _columns(lines, sample, name)


def respelled(tags: Sequence[str]) -> Sequence[str]:
    """Entity tags in capitals, `b-per` as `B-PER`, and any others in the commonest of their spellings."""
    counts, spellings = Counter(tags), dict[str, str]()
    if all(map(ENTITY_TAG.fullmatch, counts)) and any(len(tag) > 2 for tag in counts):
        types = {tag[2:].casefold(): tag[2:] for tag, _ in reversed(counts.most_common())}
        new = {tag: tag[:2].upper() + types[tag[2:].casefold()] for tag in counts}
    else:
        new = {tag: spellings.setdefault(_folded(tag), tag) for tag, _ in counts.most_common()}
    return tags if all(old == tag for old, tag in new.items()) else [new[tag] for tag in tags]


def _folded(label: str) -> str:
    """Without what typing adds by accident: letter case, full width and a full stop."""
    return normalize("NFKC", label).casefold().rstrip(".。") or label


def _cut(items: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    rest = iter(items)
    return [tuple(islice(rest, len(sentence))) for sentence in sentences]


def _checked(found: Tagged, name: str) -> Tagged:
    distinct = set(chain.from_iterable(found.tags))
    if distinct <= {"_", ""}:
        return found._replace(tags=[])
    if bad := {tag for tag in distinct if tag in ("_", "") or len(tag) > LONGEST_TAG}:
        at = next(at for at, tags in enumerate(found.tags) if not bad.isdisjoint(tags))
        word = next(word for word, tag in zip(found.words[at], found.tags[at], strict=True) if tag in bad)
        raise InputError(say("untagged", file=name, line=found.lines[at], word=word[:30], limit=LONGEST_TAG))
    return found


def _treebank(text: str, name: str) -> Tagged:
    sentences = parse_conllu(text, name)
    words: list[Sequence[str]] = [sentence.words for sentence in sentences]

    def write(tags: Sequence[str]) -> Iterator[str]:
        return write_conllu(sentences, ({"upos": own} for own in _cut(tags, words)))

    return _checked(Tagged(words, [s.tags for s in sentences], [s.line for s in sentences], write), name)


def _slashed(lines: list[str], name: str) -> Tagged:
    kept = {number: line for number, line in enumerate(lines, 1) if line.strip() and not line.startswith("# ")}
    for number, line in kept.items():
        if not SLASHED.fullmatch(line):
            raise InputError(say("slashes", file=name, line=number))
    pairs = [[token.rpartition("/") for token in line.split()] for line in kept.values()]
    words: list[Sequence[str]] = [[normalize("NFC", word) for word, _, _ in sentence] for sentence in pairs]

    def write(tags: Sequence[str]) -> Iterator[str]:
        for sentence, own in zip(words, _cut(tags, words), strict=True):
            yield " ".join(map("/".join, zip(sentence, own, strict=True))) + "\n"

    tags = respelled([tag for sentence in pairs for _, _, tag in sentence])
    return _checked(Tagged(words, _cut(tags, words), list(kept), write), name)


def _separator(sample: list[str]) -> str:
    """A tab, comma or semicolon that most lines have, or else a space."""
    body = [line.strip(BLANK) for line in sample if not COMMENT.match(line)]
    return next((mark for mark in "\t,;" if 2 * sum(mark in line for line in body) > len(body)), " ")


def _fields(separator: str, line: str) -> list[str]:
    if separator == " " or separator not in line or line.isspace():
        return line.split()
    if separator == "\t" and not QUOTED.fullmatch(line):
        return line.rstrip(BLANK).split("\t")
    cells = next(csv.reader([line[:100_000]], delimiter=separator)) if '"' in line else line.split(separator)
    return cells if any(cells) else []


class Grid(NamedTuple):
    numbers: list[int]  # the line of each row
    columns: list[list[str]]


def _grid(lines: list[str], sample: list[str], separator: str, name: str) -> Grid:
    """A line with # is a comment only if it is not shaped like the rest."""
    widths = Counter(len(_fields(separator, line)) for line in reversed(sample) if not COMMENT.match(line))
    width, numbers, flat = max(widths, key=widths.__getitem__, default=0), list[int](), list[str]()
    mark = None if separator == " " else separator
    for number, line in enumerate(lines, 1):
        cells = line.split(mark)
        if not (len(cells) == width > 0 and cells[-1].strip() and line[0] not in "#-" and '"' not in line):
            cells = _fields(separator, line)
            if not cells or COMMENT.match(line):
                continue
            separated = separator in line or not mark or (numbers and line[0] != "#")
            if len(cells) != width or not separated:
                if line[0] != "#" and (numbers or number > TITLE_LINES):  # what stands above the first row is a title
                    raise InputError(say("ragged", file=name, line=number, found=len(cells), width=width))
                continue
        numbers.append(number)
        flat += cells
    if not numbers:
        raise InputError(say("empty", file=name))
    return Grid(numbers, [list(map(str.strip, flat[at::width])) for at in range(width)])


def _places(grid: Grid) -> tuple[int, list[int]]:
    """The column of the words, and those that may hold the tags, the likeliest last. A header is taken off."""
    for top in range(min(TITLE_LINES, len(grid.numbers))):
        headings = [column[top].casefold() for column in grid.columns]
        named = [at for names in (POS_HEADINGS, TAG_HEADINGS) for at, cell in enumerate(headings) if cell in names]
        if named and (word := [at for at, cell in enumerate(headings) if cell in WORD_HEADINGS]):
            del grid.numbers[: top + 1]
            for column in grid.columns:
                del column[: top + 1]
            return word[-1], named[-1:]
    distinct = [set(column[:SAMPLE]) for column in grid.columns]
    marks_entities = [all(map(ENTITY_TAG.fullmatch, column)) for column in distinct]
    if marks_entities == [True, False] and any(len(tag) > 2 for tag in distinct[0]):
        return 1, [0]
    first = int(len(distinct) > 2 and all(map(str.isdecimal, distinct[0])))
    others = [at for at in range(first + 1, len(distinct)) if not distinct[at] <= {"-", "_", ""}]
    return first, [at for at in others if marks_entities[at]] or others[-1:]


def sentence_edges(numbers: Sequence[int]) -> list[int]:
    """Where sentences begin and end, among rows that stand on these lines: wherever a line was skipped."""
    return [0, *(np.flatnonzero(np.diff(numbers) > 1) + 1).tolist(), len(numbers)]


def _columns(lines: list[str], sample: list[str], name: str) -> Tagged:
    separator = _separator(sample)
    numbers, columns = grid = _grid(lines, sample, separator, name)
    word, places = _places(grid)
    if not numbers:  # it was all header
        raise InputError(say("empty", file=name))
    edges = sentence_edges(numbers)

    def write(tags: Sequence[str]) -> Iterator[str]:
        written, place = list(lines), places[-1] if places else len(columns)
        for number, *row in zip(numbers, *columns[:place], tags, *columns[place + 1 :], strict=True):
            if separator in ",;":
                row = ['"' + cell.replace('"', '""') + '"' if {separator, '"'} & {*cell} else cell for cell in row]
            written[number - 1] = (separator if len(columns) > 1 else "\t").join(row)
        yield "\n".join(written)

    def sentences(cells: Sequence[str]) -> list[Sequence[str]]:
        return [cells[first:end] for first, end in pairwise(edges)]

    words = sentences([normalize("NFC", text) or "_" for text in columns[word]])
    tags = sentences(respelled(columns[places[-1]])) if places else []
    earlier = respelled(columns[places[-2]]) if len(places) > 1 and places[-2] + 1 == places[-1] else ()
    return _checked(Tagged(words, tags, [numbers[first] for first in edges[:-1]], write, earlier), name)

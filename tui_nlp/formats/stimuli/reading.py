"""Sentences, one a line or a row or in a treebank; or words, one a row, perhaps with the time each took to read."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence, is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.rows import rows_of
from tui_nlp.formats.stimuli import say
from tui_nlp.formats.stimuli.writing import unguarded

MOST_CHARACTERS, TITLE_LINES = 20_000_000, 6
NAMES = {
    "text": ("text", "stimulus", "sentence", "sentences", "句子", "文本"),
    "word": ("word", "词"),
    "item": ("sentence", "sentence_id", "item", "story", "句子"),
    "position": ("position", "zone", "word_number", "位置"),
    "reader": ("reader", "participant", "subject", "workerid", "被试"),
    "time": ("time", "rt", "reading_time", "time_ms", "rt_ms", "阅读时间"),
}
NO_TIME = ("", "na", "n/a", "nan", "-", ".")
STOPS = (".", "!", "?", "。", "！", "？")  # a line that ends in one is no heading
LONGEST_TIME = 1e9
Row = tuple[int, list[str]]  # its line, and its cells


class Stimulus(NamedTuple):
    line: int
    text: str
    columns: Mapping[str, str] = {}  # the rest of its row, such as an item and a condition
    times: Sequence[float] = ()  # where a row is a word: the mean for each, or NaN


def read_stimuli(data: Data) -> list[Stimulus]:
    text = data.text()
    if len(text) > MOST_CHARACTERS:
        raise InputError(say("too_large", file=data.name, limit=MOST_CHARACTERS))
    text = unicodedata.normalize("NFC", text)
    if is_conllu(text):
        found = [Stimulus(found.line, _as_written(found)) for found in parse_conllu(text, data.name)]
    else:
        found = _from_table(text.split("\n"), data.name)
    if not found:
        raise InputError(say("empty", file=data.name))
    return [stimulus._replace(text=" ".join(stimulus.text.split())) for stimulus in found]  # odd spaces are tokens


def _as_written(sentence: Sentence) -> str:
    comment = re.search(r"(?m)^# *text *= *(\S.*)", sentence.block)
    return comment[1].strip() if comment else " ".join(sentence.words)


def _column(names: Sequence[str], kind: str) -> int | None:
    plain = [re.sub(r"\W+", "_", name.lower()).strip("_") for name in names]
    return next((plain.index(name) for name in NAMES[kind] if name in plain), None)


def _from_table(lines: list[str], file: str) -> list[Stimulus]:
    for top, separator in ((top, sign) for top in range(min(TITLE_LINES, len(lines))) for sign in "\t,;"):
        names = [name.strip(' "') for name in lines[top].rstrip(f"{separator} ").split(separator)]
        worded = _column(names, "word") is not None
        prose = lines[top].rstrip(' "').endswith(STOPS) or (len(names) == 1 and not names[0].isalpha())
        if not prose and (worded or _column(names, "text") is not None):
            if len(names) == 1 and not worded:
                return _from_lines(lines, top + 1, file)
            rows = _rows("\n" * (top + 1) + "\n".join(lines[top + 1 :]), separator, len(names), file)
            return (_from_words if worded else _from_sentences)(names, rows, file)
    return _from_lines(lines, 0, file)


def _from_lines(lines: list[str], first: int, file: str) -> list[Stimulus]:
    found = {number: line.strip() for number, line in enumerate(lines[first:], first + 1) if line.strip(" \t,;")}
    found = {number: line for number, line in found.items() if line}
    if 2 * sum(bool(re.search(r"\t|^\d+[,;](?![ \d])", line)) for line in found.values()) > len(found):
        raise InputError(say("no_heading", file=file))
    quoted = {number for number, line in found.items() if re.fullmatch(r'"(?:[^"]|"")++"', line)}
    if all(number in quoted for number, line in found.items() if re.search('[,"]', line)):  # as spreadsheets save
        found |= {number: found[number][1:-1].replace('""', '"').strip() for number in quoted}
    return [Stimulus(number, line) for number, line in found.items() if line]


def _rows(text: str, separator: str, width: int, file: str) -> Iterator[Row]:
    rows = rows_of(text, separator)
    for line, cells in zip(rows.lines, rows.cells, strict=True):
        if len(cells) > width:
            raise InputError(say("long_row", file=file, line=line, found=len(cells), wanted=width))
        yield line, [cell.strip() for cell in cells] + [""] * (width - len(cells))


def _from_sentences(names: list[str], rows: Iterator[Row], file: str) -> list[Stimulus]:
    place, found = _column(names, "text") or 0, []
    for line, cells in rows:
        if not cells[place]:
            raise InputError(say("no_sentence", file=file, line=line, column=names[place]))
        others = {name: cell for at, (name, cell) in enumerate(zip(names, cells, strict=True)) if name and at != place}
        found.append(Stimulus(line, cells[place], others))
    return found


def _from_words(names: list[str], rows: Iterator[Row], file: str) -> list[Stimulus]:
    """A word that several people read has several rows, and gets the mean of their times."""
    places = [_column(names, kind) for kind in ("word", "item", "position", "reader", "time")]
    items: dict[str, dict[int, tuple[int, str, list[float]]]] = {}
    counted = Counter[tuple[str, str]]()
    for line, cells in rows:
        word, item, position, reader, time = ("" if place is None else cells[place] for place in places)
        counted[item, reader] += 1
        if len(word.split()) != 1 or not (places[2] is None or re.fullmatch("[0-9]{1,9}", position)):
            raise InputError(say("bad_word", file=file, line=line))
        at, word = int(position or counted[item, reader]), unguarded(word)
        first_line, known, times = items.setdefault(item, {}).setdefault(at, (line, word, []))
        if word != known:
            raise InputError(say("two_words", file=file, line=line, word=word[:30], other=first_line))
        times += [] if time.lower() in NO_TIME else [_time(time, file, line)]
    found = []
    for item, by_position in items.items():
        if gap := next((at for at in sorted(by_position)[1:] if at - 1 not in by_position), 0):
            raise InputError(say("gap", file=file, line=by_position[gap][0], position=gap - 1))
        lines, words, all_times = zip(*(by_position[at] for at in sorted(by_position)), strict=True)
        means = [math.fsum(times) / len(times) if times else math.nan for times in all_times]
        found.append(Stimulus(lines[0], " ".join(words), {"item": item} if item else {}, means))
    return found


def _time(cell: str, file: str, line: int) -> float:
    try:
        time = math.nan if re.fullmatch(r"\d+,\d{3}", cell) else float(cell.replace(",", "."))  # 1,200 is ambiguous
    except ValueError:
        time = math.nan
    if not abs(time) < LONGEST_TIME:
        raise InputError(say("bad_time", file=file, line=line, found=cell[:30]))
    return time

"""Reading labelled lines, and writing them back with other labels."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled import say
from tui_nlp.formats.labelled.columns import FASTTEXT, Columns, Hints, columns_of
from tui_nlp.formats.labelled.rows import LONGEST_LABEL, Rows, rows_of, separator_of
from tui_nlp.language import Text

NO_HINTS = Hints()
TOTAL = re.compile(r"((grand |sub)?totals?|sum|count|合计|总计|总数|小计|共计)[\s:：]*", re.IGNORECASE)
AMOUNT = re.compile(r"[-+\d.,\s%]*(rows?|lines?|examples?|texts?|条|行)?", re.IGNORECASE)


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[str]  # empty for a test file of bare texts
    lines: list[int]  # of each text in its file, from 1
    remarks: list[Text]
    rows: Rows  # the file as it was cut, and how its columns were understood
    columns: Columns


def read_labelled(data: Data, hints: Hints = NO_HINTS, known: Sequence[str] = ()) -> Labelled:
    """With `known`, a model's labels, it is a test file: labels take their spelling, and may be missing altogether."""
    text, spellings = data.text(), {_key(label): label for label in known}
    if text[:4].lower() == "sep=" and text[5:6] == "\n":  # a spreadsheet's note of its separator
        text = text[5:]
    rows = rows_of(text, separator_of(text))
    if not rows.cells:
        raise InputError(say("empty", file=data.name))
    whole, rows = rows, _without_totals(rows)
    columns = columns_of(rows, data.name, hints, spellings)
    if columns.label is None and not known:
        raise InputError(say("no_labels", file=data.name))
    if columns.label is None and not columns.header:
        lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        rows, columns = Rows([[line] for line in lines.values()], list(lines), "\t", False), Columns(0, (), None)
    found = _gather(rows, columns, data.name)
    if not found.texts:
        raise InputError(say("empty", file=data.name))
    if columns.first and not columns.header:
        found.remarks.append(say("title", file=data.name, line=found.lines[0]))
    if len(rows.lines) < len(whole.lines) and columns.label is not None:
        found.remarks.append(say("totals", file=data.name, line=whole.lines[-1]))
        found = found._replace(rows=whole)
    return found._replace(labels=_respelled(found, data.name, spellings))


def _without_totals(rows: Rows) -> Rows:
    """A last row such as “Total, 120” is no example, unless other rows begin as it does."""
    *body, last = rows.cells
    line = " ".join(last).strip()
    word = TOTAL.match(line)
    if not (body and word and AMOUNT.fullmatch(line, word.end())):
        return rows
    is_example = any(row[0].strip().casefold() == last[0].strip().casefold() != "" for row in body)
    is_example |= len(last) == 2 and last[0].islower() and any(row[-1] == last[-1] for row in body)  # a text: total,0
    return rows if is_example else rows._replace(cells=body, lines=rows.lines[:-1])


def _gather(rows: Rows, columns: Columns, name: str) -> Labelled:
    found, label, join = Labelled([], [], [], [], rows, columns), columns.label, rows.separator.join
    header = rows.cells[columns.first - 1] if columns.header else None
    left_out = {*columns.skipped} | ({label} if label is not None else set())
    width = len(columns.header) or len(left_out) + 1
    simple = slice(1, None) if left_out == {0} else slice(-1) if left_out == {-1} else None
    short = []
    for cells, line in zip(rows.cells[columns.first :], rows.lines[columns.first :], strict=True):
        if cells == header or (cells[0].startswith("#") and len(cells) == 1):
            continue
        if len(cells) < width:
            short.append(len(found.lines))
            cells += [""] * (width - len(cells))
        if simple:
            found.texts.append(join(cells[simple]).strip())
        else:
            kept = (cell for at, cell in enumerate(cells) if at not in left_out and at - len(cells) not in left_out)
            found.texts.append(join(kept).strip())
        found.lines.append(line)
        if label is not None:
            found.labels.append(cells[label].strip())
    counts = Counter(found.labels)
    for index in short if counts else ():  # a label alone is an empty text, if other lines have that label
        if counts[found.labels[index]] == 1 and not found.texts[index]:
            raise InputError(say("no_label", file=name, line=found.lines[index]))
    return found


def _key(label: str) -> str:
    """The same for Spam, spam. and ｓｐａｍ, and for 1 and 1.0."""
    return normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")


def _respelled(found: Labelled, name: str, known: dict[str, str]) -> list[str]:
    """Labels that differ only in how they were typed take their commonest spelling."""
    spellings, respelled = dict(known), {}
    for label, _ in Counter(found.labels).most_common():
        bare = label.removeprefix(FASTTEXT)
        if not 0 < len(bare) <= LONGEST_LABEL:
            line = found.lines[found.labels.index(label)]
            raise InputError(say("long_label" if bare else "no_label", file=name, line=line, limit=LONGEST_LABEL))
        respelled[label] = spellings.setdefault(_key(bare), bare)
    if known and respelled and not set(respelled.values()) & set(known.values()):
        ours, theirs = tuple(known.values())[:5], tuple(respelled)[:5]
        raise InputError(say("other_labels", file=name, found=theirs, known=ours))
    return [respelled[label] for label in found.labels]


def write_labelled(source: Labelled, labels: Sequence[str]) -> str:
    """The file with these labels in place of its own. A file that had none gains a first column."""
    rows, place, new = source.rows, source.columns.label, dict(zip(source.lines, labels, strict=True))
    written = []
    for index, (cells, line) in enumerate(zip(rows.cells, rows.lines, strict=True)):
        row = list(cells)
        if place is None and (line in new or index == source.columns.first - 1):
            row.insert(0, new.get(line, "label"))
        elif place is not None and line in new:
            row[place] = FASTTEXT * row[place].startswith(FASTTEXT) + new[line]
        written.append(row)
    if not rows.quoted:
        return "".join(rows.separator.join(row) + "\n" for row in written)
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=rows.separator, lineterminator="\n").writerows(written)
    return buffer.getvalue()

"""The labels of a file that is to be scored: one a line, beside their texts, or as the tags of sentences."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.columns import say
from tui_nlp.formats.columns.tagged import (
    ENTITY_TAG,
    LONGEST_TAG,
    SAMPLE,
    SLASHED,
    TITLE_LINES,
    parse_tagged,
    respelled,
    sentence_edges,
)
from tui_nlp.formats.conllu import is_conllu
from tui_nlp.formats.data import Data

GOLD = re.compile(r"(y[ _]?)?(gold|true|truth|actual|reference)([ _]?(labels?|class|tags?))?|(真实|标准)(标签|答案)?")
PREDICTED = re.compile(
    r"(y[ _]?)?(pred|predicted|predictions?|system|output)([ _]?(labels?|class|tags?))?|预测(标签|结果)?"
)
LABEL = re.compile("labels?|class|tags?|y|category|标签|类别")
FASTTEXT = "__label__"


class Labels(NamedTuple):
    labels: Sequence[str]  # of the whole file, in a row
    lengths: Sequence[int]  # of its sentences; all 1 where the items are whole texts
    lines: Sequence[int]  # where each sentence starts
    texts: Sequence[str] = ()  # the word or text of each label, if the file has them
    gold: Sequence[str] = ()  # where the file has a column of gold labels too, and `labels` are a system's


def read_labels(data: Data) -> Labels:
    text = data.text()
    sample = [line for _, line in islice(_lines(text), SAMPLE)]
    if not sample:
        raise InputError(say("no_labels", file=data.name))
    if found := _side_by_side(text, data.name):
        return found
    if _is_bare(sample):
        return _bare(dict(_lines(text)), data.name)
    if _is_tagged(text, sample):
        tagged = parse_tagged(text, data.name)
        if not tagged.tags:
            raise InputError(say("no_labels", file=data.name))
        tags, words = (list(chain.from_iterable(part)) for part in (tagged.tags, tagged.words))
        return Labels(tags, list(map(len, tagged.words)), tagged.lines, words, tagged.earlier_tags)
    from tui_nlp.formats.labelled.lines import read_labelled

    labelled = read_labelled(data)
    return Labels(labelled.labels, [1] * len(labelled.labels), labelled.lines, labelled.texts)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    return ((number, line.strip()) for number, line in enumerate(io.StringIO(text), 1) if not line.isspace())


def _lengths(numbers: Sequence[int], labels: Sequence[str]) -> tuple[list[int], list[int]]:
    """The length and first line of each sentence. Empty lines matter only among entity tags."""
    spans = all(map(ENTITY_TAG.fullmatch, set(labels)))
    if not spans:
        return [1] * len(numbers), list(numbers)
    edges = sentence_edges(numbers)
    return [end - first for first, end in pairwise(edges)], [numbers[first] for first in edges[:-1]]


def _side_by_side(text: str, name: str) -> Labels | None:
    """A table whose header names a gold and a predicted column."""
    for top, line in islice(_lines(text), TITLE_LINES):
        separator = next((mark for mark in "\t,;" if mark in line), " ")
        headings = [cell.strip(' "').casefold() for cell in line.split(separator) if cell or separator != " "]
        gold, label, predicted = ([*map(bool, map(kind.fullmatch, headings))] for kind in (GOLD, LABEL, PREDICTED))
        if any(predicted) and (any(gold) or any(label)):
            places = (gold if any(gold) else label).index(True), predicted.index(True)
            rows = {n: _cells(row, separator) for n, row in _lines(text) if n > top and row.strip(separator)}
            for number, cells in rows.items():
                if len(cells) != len(headings) or not all(cells[place] for place in places):
                    raise InputError(say("two_labels", file=name, line=number, width=len(headings)))
            if not rows:
                raise InputError(say("no_labels", file=name))
            golds, labels = ([cells[place] for cells in rows.values()] for place in places)
            others = [at for at in range(len(headings)) if at not in places]
            texts = [" ".join(cells[at] for at in others) for cells in rows.values()] if others else []
            return Labels(labels, *_lengths(list(rows), labels), texts, golds)
    return None


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    cells = line.split("\t") if separator == "\t" else next(csv.reader([line[:100_000]], delimiter=separator))
    return [cell.strip().strip('"') for cell in cells]


def _only_tags(lines: Sequence[str]) -> bool:
    """Whether these are sentences of entity tags with no words."""
    return all(map(ENTITY_TAG.fullmatch, {tag for line in lines for tag in line.split()}))


def _is_bare(sample: list[str]) -> bool:
    """Labels and nothing else. They may have spaces in them only if they repeat as labels do."""
    body = sample[1:] or sample
    if any(" " in line and SLASHED.fullmatch(line) for line in sample):
        return False
    if _only_tags(body) or all(len(line.split()) == 1 and not re.search("[,;]", line) for line in body):
        return True
    plain = not any(re.search("[\t,;]", line) or ENTITY_TAG.fullmatch(line.split()[-1]) for line in body)
    return plain and 2 * len(set(body)) <= len(body) and max(map(len, body)) <= LONGEST_TAG


def _bare(lines: dict[int, str], name: str) -> Labels:
    first = next(iter(lines))
    heading = lines[first].strip('"').casefold()
    if any(kind.fullmatch(heading) for kind in (GOLD, LABEL, PREDICTED)) and heading not in ("y", "true"):
        del lines[first]
    if not lines:
        raise InputError(say("no_labels", file=name))
    distinct = list(set(lines.values()))
    if any(len(line.split()) > 1 for line in distinct) and _only_tags(distinct):
        sentences = [line.split() for line in lines.values()]
        return Labels(respelled(list(chain.from_iterable(sentences))), list(map(len, sentences)), list(lines))
    bare = {line: line.strip('"').removeprefix(FASTTEXT) for line in distinct}
    labels = respelled([bare[line] for line in lines.values()])
    return Labels(labels, *_lengths(list(lines), labels))


def _is_tagged(text: str, sample: list[str]) -> bool:
    """A word a line: it has entity tags, or is cut into sentences and has no cell of several words."""
    body = [line for line in sample if not line.startswith("#")]
    if is_conllu(text) or 2 * sum(bool(SLASHED.fullmatch(line)) for line in body) > len(body):
        return True
    cells = [re.split(r"[\t,;]" if re.search("\t|^\\S+$", line) else r"\s+", line) for line in body]
    if 10 * sum(any(map(ENTITY_TAG.fullmatch, row[1:])) for row in cells) >= 8 * len(cells):
        return True
    breaks = len(re.findall(r"\S\n\s*\n(?=\S)", "\n".join(text.split("\n", SAMPLE)[:SAMPLE])))
    short = all(len(row) <= 5 and not any(" " in cell for cell in row) for row in cells)
    return short and len(body) / 100 < breaks < len(body) / 2

"""Segmented text: a sentence a line, a word or a tagged character a line, or CoNLL-U."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.formats.segmented import say

MAX_CHARACTERS = 25_000_000
SAMPLE = 200  # lines from which the layout is told
LONGEST_MEAN_WORD = 4.5  # Chinese words average under two characters; above this, the text has not been cut
SHORTEST_MEAN_CLAUSE = 2.8
HAN = re.compile("[\u3400-\u9fff\U00020000-\U000323af]")
COLUMN_NAME = r"id|sentences?|text|segmented|words?|tokens?|char(?:acter)?s?|tags?|label|pos|freq(?:uency)?|count"
HEADER = re.compile(  # one Chinese name alone could be a word of a dictionary
    rf"(?:{COLUMN_NAME}|分词结果)[,;]*|(?:(?:{COLUMN_NAME}|序号|句子|文本|词语?|词频|词性)(?: *[\t,;，|]+ *|$)){{2,}}"
    rf"|(?:(?:{COLUMN_NAME})(?: +|$))+",
    re.IGNORECASE,
)
COMMENT = re.compile(r"^#.*\n", re.MULTILINE)
HASHTAG = re.compile(f"# ?{HAN.pattern}[^#]*#")  # #话题# opens a sentence, not a comment
QUOTED_CELL = re.compile(r'"(\S(?:[^"]|"")*)"[,;]*')
SEPARATORS = {"/": r"\s*[/／]\s*", "|": r"\s*[|｜]\s*", ",": r"(?<![\s,]),+\s*", ";": r"(?<![\s;]);+\s*"}
TAGGED = re.compile(r"(?:\[(?=[^/_]))?(.+?)[/_]([A-Za-z]+\d?)(?:\]/?[A-Za-z]+)?")  # 北京/ns, [中央/n 电视台/n]nt
LINE_ID = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}/m\s+")  # opens each line of the People's Daily corpus
CHARACTER_ROW = re.compile(r"(\S+)\s+([BMIES])(?:-\S+)?")
NUMBERED_ROW = re.compile(r"\d+\t([^\t]+)(?:\t.*)?")

Layout = Literal["lines", "characters", "numbered", "conllu"]


class Segmented(NamedTuple):
    lines: Sequence[str]  # a sentence each, with one space between its words
    numbers: Sequence[int]  # the line of the file at which each begins
    layout: Layout = "lines"
    separator: str = " "
    comments: Mapping[int, str] = {}  # of a treebank's sentences, by line number

    @property
    def is_cut(self) -> bool:
        """False for running Chinese text."""
        sample = " ".join(self.lines[:: max(len(self.lines) // SAMPLE, 1)])[:100_000]
        return len(HAN.findall(sample)) <= LONGEST_MEAN_WORD * len(sample.split())


def read_segmented(data: Data) -> Segmented:
    text = data.text()
    if is_conllu(text):
        sentences = parse_conllu(text, data.name)
        lines = [" ".join(" ".join(sentence.words).split()) for sentence in sentences]
        comments = {sentence.line: "".join(COMMENT.findall(sentence.block)) for sentence in sentences}
        corpus = Segmented(lines, list(comments), "conllu", comments=comments)
    else:
        corpus = _read_rows(rows_of(text, data.name))
    kept = [place for place, line in enumerate(corpus.lines) if line]
    if not kept:
        raise InputError(say("empty", file=data.name))
    return corpus._replace(lines=[corpus.lines[i] for i in kept], numbers=[corpus.numbers[i] for i in kept])


def rows_of(text: str, name: str) -> list[tuple[int, str]]:
    """The numbered lines that hold something, less comments, a header and a spreadsheet's quotes."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(say("too_large", file=name, limit=MAX_CHARACTERS))
    stripped = map(str.strip, text.replace("\ufeff", "").replace("\u200b", " ").split("\n"))
    rows = [(number, line) for number, line in enumerate(stripped, 1) if line.strip(",;") and not _is_comment(line)]
    if rows and all(QUOTED_CELL.fullmatch(line) for _, line in rows[:SAMPLE] if line[0] == '"'):
        rows = [(number, _unquoted(line)) if line[0] == '"' else (number, line) for number, line in rows]
    is_chinese = HAN.search(text, 0, 20_000)
    tops = [line.replace('"', "") for _, line in rows[:-1][:3]] if is_chinese else []
    headers = [place for place, line in enumerate(tops) if HEADER.fullmatch(line)]
    if not headers:
        return rows
    above = rows[: headers[0]]  # a title, unless it is data and the header only a word like “text”
    is_data = rows[headers[0]][1].isalpha() and any(HAN.search(line) for _, line in above)
    return rows if is_data else rows[headers[0] + 1 :]


def _is_comment(line: str) -> bool:
    return line.startswith(("#", "```")) and not HASHTAG.match(line) and not CHARACTER_ROW.fullmatch(line)


def _unquoted(line: str) -> str:
    return cell[1].replace('""', '"') if (cell := QUOTED_CELL.fullmatch(line)) else line


def _read_rows(rows: list[tuple[int, str]]) -> Segmented:
    sample = [line for _, line in rows[:SAMPLE]]
    if all(map(CHARACTER_ROW.fullmatch, sample)):
        blocks = _blocks(rows)
        lines = [_joined([(line.split()[0], line.split()[-1][0]) for _, line in block]) for block in blocks]
        return Segmented(lines, [block[0][0] for block in blocks], "characters")
    if all(map(NUMBERED_ROW.fullmatch, sample)):
        rows = [(number, row[1] if (row := NUMBERED_ROW.fullmatch(line)) else line) for number, line in rows]
        if sum(" " in word for _, word in rows[:SAMPLE]) < len(sample) / 2:  # words are numbered, not sentences
            blocks = _blocks(rows)
            lines = [" ".join(part for _, word in block for part in word.split()) for block in blocks]
            return Segmented(lines, [block[0][0] for block in blocks], "numbered")
        sample = [line for _, line in rows[:SAMPLE]]
    numbers, tokens = [number for number, _ in rows], " ".join(sample).split()
    tags = [tagged[2] for token in tokens if (tagged := TAGGED.fullmatch(token))]
    if len(tags) > 0.8 * len(tokens):
        by_character = set(tags) <= set("BMIES") or {"b", "e"} <= set(tags) <= set("bmies")
        return Segmented([_untagged(line, by_character) for _, line in rows], numbers)
    separator = next((mark for mark in SEPARATORS if _separates(mark, sample)), " ")
    if separator == " ":
        return Segmented([" ".join(line.split()) for _, line in rows], numbers)
    pattern = re.compile(SEPARATORS[separator])
    return Segmented([" ".join(pattern.sub(" ", line).split()) for _, line in rows], numbers, "lines", separator)


def _separates(mark: str, lines: Sequence[str]) -> bool:
    """Whether the mark stands between more words than spaces do. Commas may part clauses, which are longer."""
    parts = [re.split(SEPARATORS[mark], line) for line in lines]
    if mark in ",;" and len(HAN.findall("".join(lines))) > SHORTEST_MEAN_CLAUSE * sum(map(len, parts)):
        return False
    return sum(len(line) - 1 for line in parts) > sum(len(part.split()[1:]) for line in parts for part in line)


def _blocks(rows: list[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    """Rows on consecutive lines of the file."""
    return [[row for _, row in block] for _, block in groupby(enumerate(rows), lambda item: item[1][0] - item[0])]


def _untagged(line: str, by_character: bool) -> str:
    tokens = LINE_ID.sub("", line).split()
    pairs = [(found[1], found[2].upper()) if (found := TAGGED.fullmatch(token)) else (token, "S") for token in tokens]
    return _joined(pairs) if by_character else " ".join(word for word, _ in pairs)


def _joined(tagged: Sequence[tuple[str, str]]) -> str:
    """Characters with BMES (or BI) tags as words."""
    return " ".join("".join(" " * (tag in "BS") + piece + " " * (tag in "ES") for piece, tag in tagged).split())


def write_segmented(corpus: Segmented, sentences: Sequence[Sequence[str]]) -> Iterator[str]:
    """Other words for the corpus's sentences, in its layout. A sentence a line keeps its line number."""
    for place, (number, words) in enumerate(zip(corpus.numbers, sentences, strict=True)):
        if corpus.layout == "lines":
            yield (
                "\n" * (number - (corpus.numbers[place - 1] if place else 0) - 1) + corpus.separator.join(words) + "\n"
            )
        elif corpus.layout == "characters":
            tags = "".join("B" + "M" * (len(word) - 2) + "E" if len(word) > 1 else "S" for word in words)
            yield "".join(f"{character}\t{tag}\n" for character, tag in zip("".join(words), tags, strict=True)) + "\n"
        else:
            rest = "\t_" * 8 if corpus.layout == "conllu" else ""
            yield corpus.comments.get(number, "")
            yield "".join(f"{index}\t{word}{rest}\n" for index, word in enumerate(words, 1)) + "\n"

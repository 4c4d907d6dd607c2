"""Cutting lines into the tokens that a metric counts. Scores compare only when the tokens were cut the same way.

`13a` and `zh` give the tokens of WMT's scorers, oddities included. Left out: tokenizers that need a dictionary.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np

TOKENIZERS = ("13a", "zh", "char", "none")
# What `zh` takes for a Chinese character. As in sacreBLEU, that includes curly quotes, dashes and other symbols.
CHINESE = (
    "\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb"
    "\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef"
)
ENTITIES = (("<skipped>", ""), ("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
SYMBOL = re.compile(r"""([!"#$%&()*+/:;<=>?@\[\\\]^_`{|}~])""")
STOP_AFTER_WORD, STOP_BEFORE_WORD = re.compile(r"([^0-9])([.,])"), re.compile(r"([.,])([^0-9])")
DASH_AFTER_DIGIT = re.compile(r"(?<=[0-9])(-)")
PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


class Numbered(NamedTuple):
    """Parallel texts, called sides, with a number for each distinct token."""

    tokens: np.ndarray  # every line of the first side, then every line of the second…
    lengths: np.ndarray  # [side, line]


def choose_tokenizer(references: Sequence[str]) -> str:
    """`zh` for Chinese, `char` for other scripts written without spaces, and otherwise `13a`."""
    sample = " ".join(references[:: len(references) // 200 + 1])
    if sample.isascii():
        return "13a"
    codes, words = _code_points(sample), len(sample.split())
    han = np.sum((codes >= 0x3400) & (codes <= 0x9FFF))
    kana_or_thai = np.sum(((codes >= 0x3040) & (codes <= 0x30FF)) | ((codes >= 0xE00) & (codes <= 0xEFF)))
    return "13a" if 10 * (han + kana_or_thai) <= words else "char" if 4 * kana_or_thai > han else "zh"


def set_apart(text: str) -> str:
    """Put spaces around punctuation, except inside numbers such as 3.14, and hyphens and apostrophes in words."""
    text = " ".join(SYMBOL.split(text))
    text = STOP_AFTER_WORD.sub(lambda found: f"{found[1]} {found[2]} ", text)
    text = STOP_BEFORE_WORD.sub(lambda found: f" {found[1]} {found[2]}", text)
    return " ".join(DASH_AFTER_DIGIT.split(text))


@cache
def _chinese_token() -> re.Pattern[str]:
    return re.compile(rf"[^\s{CHINESE}]+|\S")


def _pieces(words: Iterable[str]) -> list[list[str]]:
    """The `13a` tokens of each word."""
    text = " " + " \n ".join(words) + " "
    for entity, character in ENTITIES:
        text = text.replace(entity, character)
    return [word.split() for word in set_apart(text).split("\n")]


def tokenize(line: str, tokenizer: str = "13a") -> list[str]:
    """`tokenize("Hi, 3.5 cats.")` is `["Hi", ",", "3.5", "cats", "."]`."""
    if tokenizer == "13a":
        return list(chain.from_iterable(_pieces(line.split())))
    if tokenizer == "zh":
        return _chinese_token().findall(set_apart(line.strip()) if PUNCTUATION.search(line) else line)
    if tokenizer not in TOKENIZERS:
        raise ValueError(f"the tokenizer must be one of {TOKENIZERS}, not {tokenizer!r}")
    return line.split() if tokenizer == "none" else list("".join(line.split()))


def plain_words(lines: Sequence[str], tokenizer: str = "13a") -> list[list[str]]:
    """The tokens of ROUGE and METEOR: in lower case and, unless the tokenizer is `char` or `none`, unpunctuated."""
    lowered = [line.lower() for line in lines]
    if tokenizer not in ("13a", "zh"):
        return [tokenize(line, tokenizer) for line in lowered]
    kept = {ord(mark): mark if unicodedata.category(mark)[0] in "LMN" else " " for mark in set("".join(lowered))}
    return [tokenize(line.translate(kept), "zh" if tokenizer == "zh" else "none") for line in lowered]


def number_tokens(sides: Sequence[Sequence[Sequence[str]]]) -> Numbered:
    """Number lines that are already cut, given as [side][line][token]."""
    check_parallel(sides)
    tokens, lengths, _ = _number(chain(*sides))
    return Numbered(tokens, lengths.reshape(len(sides), -1))


def number_lines(sides: Sequence[Sequence[str]], tokenizer: str) -> Numbered:
    """Cut and number lines, given as [side][line]. Under `13a`, each distinct word is cut only once."""
    check_parallel(sides)
    if tokenizer == "char":
        lines = ["".join(line.split()) for line in chain(*sides)]
        codes, lengths = _code_points("".join(lines)), np.fromiter(map(len, lines), int)
        return Numbered((np.cumsum(np.bincount(codes) > 0) - 1)[codes], lengths.reshape(len(sides), -1))
    if tokenizer != "13a":
        return number_tokens([[tokenize(line, tokenizer) for line in side] for side in sides])
    words, words_in_line, distinct = _number(map(str.split, chain(*sides)))
    pieces, sizes, _ = _number(_pieces(distinct))
    ends = np.concatenate([[0], np.cumsum(sizes[words])])  # of each word of the text, in tokens
    tokens = pieces[np.repeat(np.cumsum(sizes)[words] - ends[1:], sizes[words]) + np.arange(ends[-1])]
    return Numbered(tokens, np.diff(ends[np.cumsum(words_in_line)], prepend=0).reshape(len(sides), -1))


def _number(lines: Iterable[Sequence[str]]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    tokens, lengths = list[int](), []
    for line in lines:
        tokens += map(numbers.__getitem__, line)
        lengths.append(len(line))
    return np.fromiter(tokens, int, len(tokens)), np.array(lengths, int), list(numbers)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def check_parallel(sides: Sequence[Sequence[object]]) -> None:
    if len(sides) < 2 or any(isinstance(side, str) for side in sides):
        raise ValueError("give a list of candidates, and a list of one or more lists of references")
    if len({len(side) for side in sides}) > 1 or not len(sides[0]):
        raise ValueError(f"the texts need equal numbers of lines, and have {[len(side) for side in sides]}")

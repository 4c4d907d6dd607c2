"""What a segmenter reads: characters, except that a run such as `iPhone`, `3.14` or a URL is one unit."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.sequences.viterbi import Indices

Flags: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.uint32]

LETTERS, NUMBER = ord("A"), ord("0")  # every run of letters is one symbol to a model, and so is every number
ALPHANUMERIC = "0-9０-９A-Za-zＡ-Ｚａ-ｚÀ-ÖØ-öø-ɏͰ-ԯḀ-ỿ"
_MARK = "\u0300-\u036f\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"  # accents and emoji modifiers
_FLAG = "\U0001f1e6-\U0001f1ff"
RUN = re.compile(
    rf"""[^\s\u4e00-\u9fff，。、]  # the first character, which each branch looks back at; this order scans fastest
    (?: (?<=[{ALPHANUMERIC}])(?P<alphanumeric>)
        (?:(?<=[hw])(?:ttps?://|ww\.)[!-~]*[A-Za-z0-9/])?                                 # a URL
        (?:[{ALPHANUMERIC}{_MARK}] | [.'’_@&][{ALPHANUMERIC}]                             # 3.14  don't  a@b.cn
          | (?<=[A-Za-z])-[{ALPHANUMERIC}] | (?<=\d)(?:[:．]\d|,\d{{3}}(?!\d)))*+         # Wi-Fi  10:30  1,000
        (?:(?<=\d)[%％] | (?<=[A-Za-z])(?:\+\+|\#))?                                      # 50%  C++
      | (?<=…)…+ | (?<=—)—+ | (?<=\.)\.+ | (?<=[{_FLAG}])[{_FLAG}]
      | (?:[{_MARK}]|\u200d\S)+                                                           # an emoji stays whole
    )""",
    re.VERBOSE,
)
_NUMERALS = "0123456789０１２３４５６７８９.．,:%％"
_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # the last space is U+3000


class Units(NamedTuple):
    """The units of many lines, laid end to end. Spaces are no units: they only close a word."""

    text: str  # the lines, each ended by a line break
    starts: Indices  # (units,): where each begins in `text`
    stops: Indices  # (units,)
    symbols: Codes  # (units,): a code point, LETTERS or NUMBER
    closed: Flags  # (units,): a space or the end of the line follows
    lengths: Indices  # (lines,): units in each

    def pieces(self) -> list[str]:
        return [self.text[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True)]


def read_units(lines: Sequence[str], runs: bool = True) -> Units:
    """Without `runs`, each letter and digit is a unit of its own, as for English with its spaces taken out."""
    if isinstance(lines, str):
        raise ValueError("expected a list of lines, not one string")
    text = "\n".join([*lines, ""]).replace("\u200b", " ").replace("\ufeff", " ")  # zero-width spaces too
    codes = _code_points(text).copy()
    is_space = _IS_SPACE.take(codes, mode="clip")
    begins = np.ones(len(codes), bool)  # (characters,): it begins a unit or is a space
    for run in RUN.finditer(text) if runs else ():
        start, piece = run.start(), run[0]
        if len(piece) > 1:
            begins[start + 1 : start + len(piece)] = False
        if run["alphanumeric"] is not None:
            codes[start] = LETTERS if piece.strip(_NUMERALS) else NUMBER
    bounds = np.flatnonzero(begins)
    kept = np.flatnonzero(~is_space[bounds])
    starts, stops = bounds[kept], bounds[kept + 1]
    line_ends = np.cumsum(np.fromiter(map(len, lines), np.intp, len(lines)) + 1)
    lengths = np.diff(np.searchsorted(starts, line_ends), prepend=0)
    return Units(text, starts, stops, codes[starts], is_space[stops], lengths)


def cut(units: Units, last: Flags) -> list[list[str]]:
    """The words of each line, where `last` marks the units that end one."""
    codes, stops = _code_points(units.text), units.stops[np.flatnonzero(last)]
    shifts = np.zeros(len(codes), np.intp)
    shifts[stops] = 1  # each character moves along by one for every space put in before it
    spaced = np.full(len(codes) + len(stops), ord(" "), np.uint32)
    spaced[np.cumsum(shifts + 1) - 1] = codes
    words = str(spaced.data, "utf-32-le", "surrogatepass").split()
    ended = np.concatenate([[0], np.flatnonzero(last | units.closed) + 1])  # (words + 1,): units read by then
    firsts = np.searchsorted(ended, np.cumsum(units.lengths)).tolist()
    return [words[first:following] for first, following in zip([0, *firsts], firsts, strict=False)]


def unspaced(line: str, runs: bool = True) -> str:
    """A segmented line as it was written: a space stays only where two runs would fuse, as in `New York`."""
    return re.sub(f"(?<![{ALPHANUMERIC}\u0300-\u036f]) | (?![{ALPHANUMERIC}])" if runs else " ", "", line)


def has_unspaced_script(text: str) -> bool:
    """Whether some letter is of a script such as Chinese or Thai, in which Latin runs are guests."""
    return re.search(f"[^\\W_{ALPHANUMERIC}\x00-\u052f]", text) is not None


def _code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)

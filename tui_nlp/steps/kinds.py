"""The kinds of value an option takes. Each reads TOML and typed text alike, and writes both back."""

from __future__ import annotations

import math
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.data import DOWNLOAD_PREFIX, STARTER_PREFIX, Data
from tui_nlp.steps import say
from tui_nlp.steps.forks import Fork

MAX_TEXT = 200_000  # characters in one typed value
NUMBER_SEPARATORS = re.compile(r"[\s,，、\[\]()]+")
ROW_SEPARATORS = re.compile(r"[\n;；]|\]\s*+,?\s*\[")
WORD_AND_COUNT = re.compile(r"(\S+?)(?:\s*+[:=：]\s*+|\s++)(\d++)(?:[\s,，;]+|$)")
QUOTED_COUNT = re.compile(r"""(["'])(\S{1,200}?)\1\s*+[:=]\s*+(\d++)""")
# In TOML's double quotes, "data\train.txt" holds a tab and "data\news.txt" a line break.
ESCAPES_AS_SLASHES = str.maketrans({"\\": "/", "\t": "/t", "\n": "/n", "\r": "/r", "\b": "/b", "\f": "/f"})
WINDOWS_PATH_WITH_NEWLINE = re.compile(r"[^ ]{1,250}\.(?:txt|conllu?|tsv|csv|iob2|gz|npz|json|vec)")


class Origin(NamedTuple):
    """Where values were written, which decides what the file names among them mean."""

    folder: Path | None = Path()  # paths are relative to it; None forbids files altogether
    encoding: str | None = None
    stdin: bool = False  # whether "-" is standard input


class Kind(ABC):
    metavar = "TEXT"
    multiline = False  # the edit form gives it several lines
    repeatable = False  # the command line takes it several times

    @abstractmethod
    def read(self, raw: object, origin: Origin) -> Any:
        """A hashable value from TOML or from text, or an `InputError`."""

    def write(self, value: Any, folder: Path) -> object:
        """The value for a problem file in `folder`."""
        return value

    def show(self, value: Any) -> str:
        """The value as text that `read` takes back."""
        return str(value)


class Line(Kind):
    """Free text."""

    def read(self, raw: object, origin: Origin) -> str:
        if isinstance(raw, bool) or not isinstance(raw, str | int | float):
            raise InputError(say("expected.text"))
        text = str(raw)
        if len(text) > MAX_TEXT:
            raise InputError(say("too_long", limit=MAX_TEXT))
        return _unicode(text)


class Words(Kind):
    """A list of strings, typed with spaces between. Double quotes keep an item with spaces whole."""

    metavar = "WORDS"

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        if not isinstance(raw, list | tuple):
            found = re.finditer(r'"(?=[^"\s]++\s)([^"\s][^"]*[^"\s])"(?!\S)|(\S+)', Line().read(raw, origin))
            raw = [match[1] or match[2] for match in found]
        return tuple(Line().read(item, origin) for item in raw)

    def show(self, value: Sequence[str]) -> str:
        return " ".join(f'"{word}"' if len(word.split()) > 1 else word for word in value)


class Names(Words):
    """Tags or labels, which may also be typed with a comma after each."""

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        if isinstance(raw, str) and re.fullmatch(r"\s*[^\s,，、]++(?:[,，、]\s*+[^\s,，、]++)+\s*", raw):
            raw = re.sub("[,，、]", " ", raw)
        return super().read(raw, origin)


class Number(Kind):
    """A decimal or a fraction such as 1/3, within bounds."""

    metavar = "X"

    def __init__(self, low: float = -math.inf, high: float = math.inf) -> None:
        self.low, self.high = low, high

    def read(self, raw: object, origin: Origin) -> float:
        value = read_number(raw)
        if not self.low <= value <= self.high:
            raise InputError(say("out_of_range", value=value, low=self.low, high=self.high))
        return value

    def show(self, value: float) -> str:
        return show_number(value)


class Integer(Number):
    metavar = "N"

    def read(self, raw: object, origin: Origin) -> int:
        value = super().read(raw, origin)
        if value != int(value):
            raise InputError(say("expected.integer", found=str(raw)[:30]))
        return int(value)


class Numbers(Kind):
    """A list of numbers, typed with spaces or commas between."""

    metavar = "NUMBERS"

    def __init__(self, each: Number | None = None) -> None:
        self.each = each or Number()

    def read(self, raw: object, origin: Origin) -> tuple[float, ...]:
        if isinstance(raw, dict):
            raise InputError(say("expected.numbers"))
        if not isinstance(raw, list | tuple):
            raw = NUMBER_SEPARATORS.sub(" ", Line().read(raw, origin)).split()
        return tuple(self.each.read(item, origin) for item in raw)

    def show(self, value: Sequence[float]) -> str:
        return " ".join(map(show_number, value))


class Matrix(Kind):
    """Rows of numbers, typed a row a line or with semicolons between. The lesson checks its shape."""

    metavar = "ROWS"
    multiline = True

    def read(self, raw: object, origin: Origin) -> tuple[tuple[float, ...], ...]:
        if isinstance(raw, dict):
            raise InputError(say("expected.rows"))
        if not isinstance(raw, list | tuple):
            raw = [row for row in ROW_SEPARATORS.split(Line().read(raw, origin)) if row.strip(" \t[],")]
        rows = []
        for number, row in enumerate(raw, 1):
            try:
                rows.append(Numbers().read(row, origin))
            except InputError as error:
                raise InputError(say("in_row", row=number, problem=error.message)) from None
        return tuple(rows)

    def show(self, value: Sequence[Sequence[float]]) -> str:
        return "\n".join(map(Numbers().show, value))


class Counts(Kind):
    """Words with their counts, in order: a TOML table or list of pairs, or typed as `low:5 newer:6`."""

    metavar = "WORD:N…"

    def read(self, raw: object, origin: Origin) -> tuple[tuple[str, int], ...]:
        if isinstance(raw, dict):
            pairs = list(raw.items())
        else:
            entries = raw if isinstance(raw, list | tuple) else [raw]
            text = " ".join(
                " ".join(Words().read(item, origin)) if isinstance(item, list) else Line().read(item, origin)
                for item in entries
            ).strip()
            if not QUOTED_COUNT.sub("", text).strip("{} ,\n"):  # a dictionary, pasted from a program
                text = " ".join(f"{word}:{count}" for _, word, count in QUOTED_COUNT.findall(text))
            pairs, position = [], 0
            while position < len(text):
                entry = WORD_AND_COUNT.match(text, position)
                if entry is None:
                    raise InputError(say("expected.counts", found=text[position:].split()[0][:30]))
                pairs.append((entry[1], entry[2]))
                position = entry.end()
        counts: dict[str, int] = {}
        for word, count in pairs:
            counts[word] = counts.get(word, 0) + Integer(1, 10**12).read(count, origin)
        return tuple(counts.items())

    def write(self, value: Sequence[tuple[str, int]], folder: Path) -> object:
        return dict(value)

    def show(self, value: Sequence[tuple[str, int]]) -> str:
        return " ".join(f"{word}:{count}" for word, count in value)


class Choice(Kind):
    def __init__(self, *choices: str) -> None:
        self.choices, self.metavar = choices, "|".join(choices)

    def read(self, raw: object, origin: Origin) -> str:
        typed = re.sub("[_ ]", "-", unicodedata.normalize("NFKC", str(raw)).strip().lower())
        if typed not in self.choices:
            raise InputError(say("expected.choice", found=str(raw)[:30], choices=self.choices))
        return typed


class Flag(Kind):
    choices = ("no", "yes")

    def read(self, raw: object, origin: Origin) -> bool:
        typed = str(raw).strip().lower()
        if typed not in ("true", "yes", "on", "1", "是", "false", "no", "off", "0", "否"):
            raise InputError(say("expected.choice", found=str(raw)[:30], choices=("true", "false")))
        return typed in ("true", "yes", "on", "1", "是")

    def show(self, value: bool) -> str:
        return self.choices[value]


class File(Kind):
    """A `Data`: a string is a path, and a list (or several typed lines) is the data itself."""

    metavar = "FILE"
    multiline = True

    def read(self, raw: object, origin: Origin) -> Data:
        if isinstance(raw, list | tuple):
            return Data.from_lines([self._line(line, origin) for line in raw])
        if isinstance(raw, str) and "\n" in raw and not WINDOWS_PATH_WITH_NEWLINE.fullmatch(raw):
            return Data.from_lines(
                [_unicode(line) for line in re.split("\r\n?|\n", raw.removesuffix("\n").rstrip("\r"))]
            )
        name = raw if isinstance(raw, str) else Line().read(raw, origin)
        if name.startswith(STARTER_PREFIX):
            return Data.starter(name.removeprefix(STARTER_PREFIX))
        if origin.folder is None:
            raise InputError(say("no_files"))
        if name.startswith(DOWNLOAD_PREFIX):
            return Data.downloaded(name.removeprefix(DOWNLOAD_PREFIX))
        if name == "-" and origin.stdin:
            return Data.from_stdin(origin.encoding)
        return Data.from_file(_path(origin.folder, name), origin.encoding)

    def _line(self, raw: object, origin: Origin) -> str:
        """A line of any length, since it may have been saved from standard input; or a list of its words."""
        return _unicode(raw) if isinstance(raw, str) else " ".join(Words().read(raw, origin))

    def write(self, value: Data, folder: Path) -> object:
        if value.path is None:
            return value.text().split("\n")
        if value.by_name:
            return value.name
        name = relative_name(value.path, folder)
        return f"./{name}" if name.startswith((STARTER_PREFIX, DOWNLOAD_PREFIX, "~")) or name == "-" else name

    def show(self, value: Data) -> str:
        return value.text() + "\n" if value.path is None else str(self.write(value, Path()))


class Forks(Kind):
    """Forks in a lesson's own shorthand, such as `3:SHIFT`. They join the problem's forks, not its input."""

    repeatable = True

    def __init__(self, metavar: str, parse: Callable[[str], Fork]) -> None:
        self.metavar, self.parse = metavar, parse

    def read(self, raw: object, origin: Origin) -> tuple[Fork, ...]:
        return tuple(self.parse(item) for item in Words().read(raw, origin))


def relative_name(path: Path, folder: Path) -> str:
    """`path` as a problem file in `folder` names it."""
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(path)


def _unicode(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):  # bytes of a command line that the locale could not decode
        raise InputError(say("expected.unicode"))
    return text


def _path(folder: Path, name: str) -> Path:
    """The file as named or, failing that, as Windows writes it: in quotes, and with backslashes."""
    from_windows = name.strip(" ").strip('"').translate(ESCAPES_AS_SLASHES)
    paths = [folder / os.path.expanduser(way) for way in (name, from_windows)]  # noqa: PTH111
    return next((path for path in paths if os.path.exists(path)), paths[1])  # noqa: PTH110


def read_number(raw: object) -> float:
    """A finite number from TOML or from text such as `0.25`, `1/4`, `25%` or `2.5e-1`."""
    try:
        if isinstance(raw, str):
            text = raw.strip().replace("−", "-").replace("．", ".").replace("／", "/")
            top, _, bottom = text.removesuffix("%").partition("/")
            value = float(top) / float(bottom or 1) / (100 if text.endswith("%") else 1)
        elif isinstance(raw, int | float) and not isinstance(raw, bool):
            value = float(raw)
        else:
            value = math.nan
    except (ValueError, ArithmeticError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(say("expected.number", found=str(raw)[:30]))
    return value


def show_number(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    decimal = repr(value).removesuffix(".0")
    fraction = Fraction(value).limit_denominator(1000)
    return str(fraction) if len(decimal) > 12 and float(fraction) == value else decimal

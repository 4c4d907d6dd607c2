"""Settings that hold several sentences, files or synonyms, and reading files that run parallel, line for line."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.bleu import say
from tui_nlp.steps.kinds import File, Kind, Line, Origin, Words

MOST_REFERENCES, MOST_LINES, MOST_CHARACTERS = 16, 200_000, 20_000_000
MOST_SYNONYMS = 2_000  # groups
DIVIDER = "\n---\n"  # between files, in the edit form
HEADING = re.compile(
    r"(?i)(ref(erence)?|hyp(othesis)?|candidate|system|output|prediction|translation|target|(参考)?译文)s?[ _]?\d?"
)


class Sentences(Kind):
    """A list of sentences, typed one a line."""

    multiline = repeatable = True

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        items = raw if isinstance(raw, list | tuple) else [raw]
        return _few(tuple(line for item in items for line in Line().read(item, origin).splitlines() if line.strip()))

    def show(self, value: Sequence[str]) -> str:
        return "\n".join(value)


class Synonyms(Kind):
    """Groups of words that mean the same, typed as `film=movie kid=child=youngster`."""

    metavar = "WORD=WORD…"

    def read(self, raw: object, origin: Origin) -> tuple[tuple[str, ...], ...]:
        items = raw if isinstance(raw, list | tuple) else [raw]
        text = " ".join(
            "=".join(Words().read(item, origin)) if isinstance(item, list) else Line().read(item, origin)
            for item in items
        )
        joined = "=".join(part.strip() for part in text.lower().replace("＝", "=").split("="))
        groups = tuple(tuple(group.split("=")) for group in re.findall(r"[^\s,;，；、]+", joined))
        if odd := next((group for group in groups if len(group) < 2 or not all(group)), None):
            raise InputError(say("error.synonyms", found="=".join(odd)[:30]))
        if len(groups) > MOST_SYNONYMS:
            raise InputError(say("error.many_synonyms", limit=MOST_SYNONYMS))
        return groups

    def write(self, value: Any, folder: Path) -> object:
        return self.show(value)

    def show(self, value: Any) -> str:
        return " ".join("=".join(group) for group in value)


class Files(File):
    """Several `Data`: a repeated option, or `{ files = [...] }`. A plain list is one text, unless it names files."""

    repeatable = True

    def read(self, raw: object, origin: Origin) -> Any:
        items: Sequence[object]
        if isinstance(raw, dict) and set(raw) == {"files"} and isinstance(raw["files"], list):
            items = raw["files"]
        elif isinstance(raw, str) and DIVIDER in raw:
            items = raw.split(DIVIDER)
        else:
            lines = raw.splitlines() if isinstance(raw, str) else raw if isinstance(raw, list) else []
            named = 1 < len(lines) <= MOST_REFERENCES and any(_is_file(line, origin) for line in lines)
            items = raw if isinstance(raw, tuple) else lines if named else [raw]
        return tuple(File().read(item, origin) for item in _few(items))

    def write(self, value: Any, folder: Path) -> object:
        files = [File().write(data, folder) for data in value]
        return files[0] if len(files) == 1 and isinstance(files[0], str) else {"files": files}

    def show(self, value: Any) -> str:
        return DIVIDER.join(map(File().show, value))


def _few(items: Any) -> Any:
    if len(items) > MOST_REFERENCES:
        raise InputError(say("error.many_references", limit=MOST_REFERENCES))
    return items


def _is_file(name: object, origin: Origin) -> bool:
    return isinstance(name, str) and origin.folder is not None and os.path.isfile(origin.folder / name)  # noqa: PTH113


def parallel_lines(systems: Sequence[Data], references: Sequence[Data]) -> list[list[str]]:
    """The lines of each file, systems first. An empty line in a system's output is a translation."""
    files = [*systems, *references]
    sides = [_lines(data) for data in files]
    for data, lines in zip(references, sides[len(systems) :], strict=True):
        if not any(lines):
            raise InputError(say("error.empty", file=data.name))
    headless = [lines[bool(lines and HEADING.fullmatch(lines[0])) :] for lines in sides]
    for found in (headless, sides):
        last = max(len(lines) - next((n for n, line in enumerate(lines[::-1]) if line), len(lines)) for lines in found)
        if last and min(map(len, found)) >= last:  # they differ at most in the blank lines at their ends
            rows = [row for row in zip(*found, strict=False) if any(row)]
            return [list(side) for side in zip(*rows, strict=True)]
    filled = [[line for line in lines if line] for lines in headless]
    wanted = len(filled[-1])
    fitted = [lines if len(lines) == wanted else full for lines, full in zip(headless, filled, strict=True)]
    if wanted and all(len(lines) == wanted for lines in fitted):  # blank lines that only space a file out
        return fitted
    odd = next((number for number, lines in enumerate(sides) if len(lines) != len(sides[-1])), 0)
    names = {"file": files[odd].name, "reference": files[-1].name}
    raise InputError(say("error.unequal", ours=len(sides[odd]), theirs=len(sides[-1]), **names))


def _lines(data: Data) -> list[str]:
    text = data.text()
    if text.count("\n") > MOST_LINES or len(text) > MOST_CHARACTERS:
        raise InputError(say("error.large", file=data.name, lines=MOST_LINES, characters=MOST_CHARACTERS))
    return [line.strip() for line in (text.removesuffix("\n") if data.path else text).split("\n")]

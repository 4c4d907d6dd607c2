"""The `[answer]` table of a problem file, as entries by key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.practice import say
from tui_nlp.practice.arithmetic import Written, read_written
from tui_nlp.steps.homework import SEVERAL_LINES, Homework, Key, Shape

MOST_ENTRIES = 5_000
BLANKS = ("", "?", "？", "-", "–", "_", "·")
LINE_ENDS = re.compile(r"[\n;；]|\]\s*,\s*\[")
# Spaces and commas divide entries, except inside round brackets: LEFT-ARC(det), max(0.1, 0.2), (0.3, 0.4).
ENTRY = re.compile(r"(?:\([^()]*\)|[^\s,，、\[\]])+")
NAMED = re.compile(r"([^\s=:,;，；{}][^\s=:;；{}]{0,80})\s*[=:]\s*((?:\([^()]*\)|[^\s,;，；{}])+)")
NAMED_LINE = re.compile(r"([^=＝{]++)[=＝]([^=＝:]*+)")  # alone on a line, both sides may hold spaces: 0,2 = S VP
AROUND_NAMED = ' \t"“”,;，；'


def is_begun(answer: Mapping[str, Any]) -> bool:
    """Whether it holds more than the blanks that a sheet leaves."""
    return any(str(raw).strip() for raw in answer.values())


def shaped(answer: Mapping[str, Any], homework: Homework) -> dict[str, Any]:
    """The answer with its parts under their proper names, and typed text divided into lists."""
    parts = {}
    for typed, raw in answer.items():
        name = typed.strip().lower().replace("-", "_")
        if name not in homework.parts:
            raise InputError(say("unknown_part", part=typed, parts=tuple(homework.parts)))
        divider = homework.dividers.get(name) if isinstance(raw, str) else None
        parts[name] = _divide(divider(raw) if divider else raw, homework.parts[name], name)
    return parts


def _divide(raw: Any, shape: Shape, name: str) -> Any:
    if shape == "whole":
        return raw
    if shape == "named":
        if isinstance(raw, str):
            lines = [NAMED_LINE.fullmatch(line) for line in raw.split("\n") if line.strip()]
            if all(lines):
                return {line[1].strip(AROUND_NAMED): line[2].strip(AROUND_NAMED) for line in lines if line}
            if not NAMED.sub("", raw).strip(" \n,;，；{}"):
                return dict(NAMED.findall(raw))
        if not isinstance(raw, dict):
            raise InputError(say("not_named", part=name))
        return raw
    if isinstance(raw, str):
        raw = ENTRY.findall(raw) if shape == "list" else [line for line in LINE_ENDS.split(raw) if line.strip()]
    if not isinstance(raw, list | tuple):
        raise InputError(say("not_a_table" if shape == "table" else "not_a_list", part=name))
    if shape == "table" and not all(isinstance(row, str | list | tuple) for row in raw):
        raise InputError(say("not_a_table", part=name))
    return [_divide(row, "list", name) for row in raw] if shape == "table" else list(raw)


def entries(parts: Mapping[str, Any], homework: Homework) -> dict[Key, Any]:
    """Every entry that was filled in."""
    found: dict[Key, Any] = {}
    for name, raw in parts.items():
        if homework.parts[name] == "whole":
            found[(name,)] = raw
        elif homework.parts[name] == "named":
            found |= {(name, label): item for label, item in raw.items()}
        elif homework.parts[name] == "table":
            found |= {(name, row, column): item for row, items in enumerate(raw) for column, item in enumerate(items)}
        else:
            found |= {(name, position): item for position, item in enumerate(raw)}
    if len(found) > MOST_ENTRIES:
        raise InputError(say("too_many", limit=MOST_ENTRIES))
    return {key: raw for key, raw in found.items() if not _is_blank(key, raw)}


def _is_blank(key: Key, raw: Any) -> bool:
    """A dash fills a gap in a list. Alone it is an answer: the class of negative reviews, for one."""
    return isinstance(raw, str) and raw.strip() in (BLANKS if key[1:] else ("", "?", "？"))


def nested(found: Mapping[Key, Any]) -> dict[str, Any]:
    """The reverse of `entries`, with "" wherever nothing was filled in."""
    parts: dict[str, Any] = {}
    for (name, *positions), raw in found.items():
        holder: Any = parts
        place = name
        if positions and isinstance(positions[0], str):
            parts.setdefault(name, {})[positions[0]] = raw
            continue
        for position in positions:
            items = holder[place] = (holder.get(place) if isinstance(holder, dict) else holder[place]) or []
            items += [""] * (position + 1 - len(items))
            holder, place = items, position
        holder[place] = raw
    return parts


def read_numbers(raw: Any, vector: bool) -> list[Written]:
    if vector and isinstance(raw, str):
        raw = ENTRY.findall(re.sub(r"^\s*[(（](.*)[)）]\s*$", r"\1", raw))
    return [read_written(item) for item in (raw if vector and isinstance(raw, list | tuple) else [raw])]


def kept_decimals(found: Mapping[Key, Any]) -> int | None:
    """The decimal places that the student seems to round to, which makes 0.003 a rounding of 0.0032."""
    numbers = []
    for raw in found.values():
        for item in raw if isinstance(raw, list | tuple) else [raw]:
            try:
                numbers.append(read_written(item))
            except InputError:
                continue  # a word, not a number
    places = max((-number.place for number in numbers if number.figures), default=0)
    return places if places >= 2 and any((number.figures or 0) >= 2 for number in numbers) else None


def as_typed(raw: Any, shape: Shape) -> str:
    """A part as text that `shaped` divides again in the same way."""
    if isinstance(raw, dict):
        return "\n".join(f"{name} = {as_typed([item], 'list')}" for name, item in raw.items())
    if not isinstance(raw, list | tuple):
        return str(raw)
    if shape in SEVERAL_LINES:
        return "\n".join(as_typed(line, "list") or "?" for line in raw)
    return " ".join(f"({', '.join(map(str, item))})" if isinstance(item, list) else str(item) or "?" for item in raw)

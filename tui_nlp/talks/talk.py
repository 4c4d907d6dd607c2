"""A talk, and its file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.writing import write_atomically
from tui_nlp.language import LANGUAGES, Bilingual, Text
from tui_nlp.lessons import find_lesson
from tui_nlp.steps.kinds import Choice, Integer, Line, Origin
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import (
    plain_keys,
    problem_from_table,
    problem_table,
    read_problem,
    read_table,
    toml_text,
)
from tui_nlp.talks import say

VERSION = 1
SHIPPED = Path(__file__).parent / "shipped"
MOST_STOPS = 500
LONGEST = {"title": 200, "caption": 300, "vote": 200, "note": 1_000}  # characters
VIEWS = ("why", "compare", "source")
TALK_KEYS = ("version", "title", "stop")
STOP_KEYS = ("problem", "step", "view", "caption", "note", "vote")


class Stop(NamedTuple):
    problem: Problem  # at the stop's step
    caption: Text = ""
    note: Text = ""  # for the presenter alone
    vote: Text | None = None  # the question to ask the room; "" asks the step's own
    view: str = ""  # one of VIEWS, in place of the lesson's picture


class Talk(NamedTuple):
    title: Text
    stops: Sequence[Stop]
    path: Path | None = None  # a shipped talk has none, so nothing is ever added to it


def shipped_talks() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def read_talk_or_problem(path: Path, encoding: str | None = None) -> Talk | Problem:
    """What a file holds. A name that is no file's may be that of a shipped talk."""
    if (shipped := shipped_talks().get(str(path).lower())) and not path.is_file():
        return _talk_in(Data.from_file(shipped, "utf-8"), shipped.parent)._replace(path=None)
    data = Data.from_file(path, encoding)
    table = read_table(data)
    if "lesson" not in table and table.keys() & {"stop", "stops", "title"}:
        return _talk_in(data, path.parent)
    if data.path is None:  # a pipe, which cannot be read again
        return problem_from_table(table, find_lesson, Origin(path.parent, encoding))
    return read_problem(path, find_lesson, encoding)


def read_talk(path: Path, encoding: str | None = None) -> Talk:
    """A talk; a problem file is a talk of one stop."""
    found = read_talk_or_problem(path, encoding)
    return found if isinstance(found, Talk) else Talk(found.lesson.card.title, [Stop(found)])


def _talk_in(data: Data, folder: Path) -> Talk:
    table = read_table(data)
    try:
        entries = _entries(table)
        stops: list[Stop] = []
        for number, entry in enumerate(entries, 1):
            try:
                stops.append(_stop(entry, stops[-1].problem if stops else None, Origin(folder, data.encoding)))
            except InputError as error:
                raise InputError(say("in_stop", number=number, problem=error.message)) from None
        return Talk(_text(table, "title") or Path(data.name).stem, stops, data.path)
    except InputError as error:
        raise InputError(say("in", place=data.name, problem=error.message)) from None


def _entries(table: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The `[[stop]]` tables, once the keys around them have been checked."""
    if _value(table, "version", Integer(1), VERSION) > VERSION:
        raise InputError(say("newer", version=table["version"]))
    _refuse_unknown(table, TALK_KEYS)
    entries = table.get("stop")
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(say("no_stops"))
    if len(entries) > MOST_STOPS:
        raise InputError(say("too_many", limit=MOST_STOPS))
    return entries


def _stop(entry: Mapping[str, Any], previous: Problem | None, origin: Origin) -> Stop:
    entry = plain_keys(entry)
    _refuse_unknown(entry, STOP_KEYS)
    raw = entry.get("problem")
    if isinstance(raw, dict):
        problem = problem_from_table(plain_keys(raw), find_lesson, origin)
    elif isinstance(raw, str) and origin.folder:
        problem = read_problem(origin.folder / os.path.expanduser(raw), find_lesson, origin.encoding)  # noqa: PTH111
    elif raw is None and previous:
        problem = previous
    else:
        raise InputError(say("no_problem"))
    vote = entry.get("vote", False)
    stop = Stop(
        problem.at(_value(entry, "step", Integer(), problem.step)),
        _text(entry, "caption"),
        _text(entry, "note"),
        None if vote is False else "" if vote is True else _text(entry, "vote"),
        _value(entry, "view", Choice(*VIEWS), ""),
    )
    if stop.view == "compare" and not problem.forks:
        raise InputError(say("nothing_to_compare"))
    return stop


def _refuse_unknown(table: Mapping[str, Any], known: tuple[str, ...]) -> None:
    if unknown := [key for key in table if key not in known]:
        raise InputError(say("unknown_key", key=unknown[0][:40], keys=known))


def _value(table: Mapping[str, Any], key: str, kind: Integer | Choice | Line, default: Any) -> Any:
    try:
        return kind.read(table[key], Origin(None)) if key in table else default
    except InputError as error:
        raise InputError(say("in", place=key, problem=error.message)) from None


def _text(table: Mapping[str, Any], key: str) -> Text:
    """A string, or a table by language in which either stands in for the other."""
    raw = table.get(key, "")
    by_language = plain_keys(raw) if isinstance(raw, dict) else {"en": raw}
    _refuse_unknown(by_language, LANGUAGES)
    en, zh = (_value({key: by_language.get(language, "")}, key, Line(), "").strip() for language in LANGUAGES)
    if max(len(en), len(zh)) > LONGEST[key]:
        raise InputError(say("too_long", key=key, limit=LONGEST[key]))
    return Bilingual(en, zh) if en and zh else en or zh


def add_stop(path: Path, stop: Stop) -> Talk:
    """Add a stop at the end of a talk's file, or start one. What the file holds stays as it was written."""
    entry = {"view": stop.view, "caption": stop.caption, "note": stop.note, "vote": stop.vote is not None}
    entry = {key: value for key, value in entry.items() if value}
    problem = {"problem": problem_table(stop.problem, path.parent)}
    addition = "\n[[stop]]\n" + toml_text(entry) + "\n" + toml_text({"stop": problem})
    text = Data.from_file(path).text().rstrip() if path.exists() else ""
    if text and not read_table(Data(path.name, inline=text)).keys() <= set(TALK_KEYS):
        raise InputError(say("not_a_talk", file=path.name))
    whole = (text or f"version = {VERSION}") + "\n" + addition
    draft = Data(path.name, inline=whole)
    try:
        read_table(draft)
    except InputError:
        raise InputError(say("cannot_extend", file=path.name)) from None
    talk = _talk_in(draft, path.parent)
    write_atomically(path, whole)
    return talk._replace(path=path.resolve())

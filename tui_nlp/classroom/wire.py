"""What passes between the server and a guest's process: a JSON list a line, whose first item names it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tui_nlp.formats.data import Data
from tui_nlp.formats.pretrained import Source
from tui_nlp.formats.pretrained.shelf import Files
from tui_nlp.language import LANGUAGES, Bilingual, Text, render
from tui_nlp.lessons import find_lesson
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem import Problem
from tui_nlp.talks.talk import Stop, Talk

LONGEST_LINE = 64 * 2**20


def encoded(*message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"


def pack_text(text: Text) -> list[str]:
    return [render(text, language) for language in LANGUAGES]


def unpack_text(packed: list[str]) -> Text:
    return Bilingual(*packed) if any(packed) else ""


def pack_problem(problem: Problem) -> dict[str, Any]:
    """A problem without its `answer`. Its files are named apart from its other values, which can name none."""
    settings, values, files = problem.lesson.settings, {}, dict[str, Any]()
    for name, value in problem.values.items():
        if isinstance(value, Source):
            files[name] = value.name  # `pack_models` says where it is
        elif isinstance(value, Data) and value.path:
            files[name] = _pack_data(value)
        elif value and isinstance(value, tuple) and isinstance(value[0], Data):
            files[name] = list(map(_pack_data, value))
        else:
            values[name] = settings[name].kind.write(value, Path())
    place = {"forks": problem.forks, "step": problem.step, "example": problem.example}
    return {"lesson": problem.lesson.card.name, "values": values, "files": files, **place}


def unpack_problem(packed: dict[str, Any]) -> Problem:
    lesson = find_lesson(packed["lesson"])
    values = {name: lesson.settings[name].kind.read(raw, Origin(None)) for name, raw in packed["values"].items()}
    for name, file in packed["files"].items():
        if isinstance(file, str):
            values[name] = Source(file)
        else:
            values[name] = tuple(map(_unpack_data, file)) if isinstance(file, list) else _unpack_data(file)
    forks = tuple(Fork(step, change, tuple(target), value) for step, change, target, value in packed["forks"])
    return Problem(lesson, values, forks, packed["step"], example=packed["example"])


def _pack_data(data: Data) -> dict[str, Any]:
    path = data.path and str(data.path)
    return {"name": data.name, "path": path, "inline": data.inline, "encoding": data.encoding, "stamp": data.stamp}


def _unpack_data(packed: dict[str, Any]) -> Data:
    """`by_name`, so that forms show a file's name and not where the host keeps it."""
    path = packed["path"] and Path(packed["path"])
    return Data(packed["name"], path, packed["inline"], packed["encoding"], tuple(packed["stamp"]), by_name=bool(path))


def pack_models(models: Iterable[Files]) -> list[Any]:
    return [[files.name, list(map(str, files.paths)), files.stamp] for files in models]


def unpack_models(packed: list[Any]) -> list[Files]:
    return [
        Files(name, Path(config), Path(weights), tuple(map(Path, tokenizer)), tuple(stamp))
        for name, (config, weights, *tokenizer), stamp in packed
    ]


def pack_talk(talk: Talk) -> dict[str, Any]:
    """A talk without its private notes, which never leave the server."""
    stops = [
        [
            pack_problem(stop.problem),
            pack_text(stop.caption),
            None if stop.vote is None else pack_text(stop.vote),
            stop.view,
        ]
        for stop in talk.stops
    ]
    return {"title": pack_text(talk.title), "stops": stops}


def unpack_talk(packed: dict[str, Any]) -> Talk:
    stops = [
        Stop(unpack_problem(problem), unpack_text(caption), "", vote and unpack_text(vote), view)
        for problem, caption, vote, view in packed["stops"]
    ]
    return Talk(unpack_text(packed["title"]), stops)

"""Problem files: a `Problem` as TOML."""

from __future__ import annotations

import dataclasses
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import LANGUAGES
from tui_nlp.steps import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Flag, Integer, Line, Origin
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.problem import Problem

VERSION = 1
ENDINGS = (".toml", ".toml.txt")  # Notepad adds the second
# Options that choose where output goes. A file from someone else must not write to the reader's disk.
COMMAND_LINE_ONLY = ("save", "output", "print", "result", "problem")
FAULTS = {  # our message for each way in which tomllib's begins
    "repeated": ("Cannot overwrite", "Cannot declare"),
    "open_list": ("Unclosed array",),
    "open_quote": ("Unterminated string",),
}
# A list as tomli_w writes it, an item a line, of numbers or single words.
TALL_LIST = re.compile(r"\[\n((?: ++[^\s\[\]{}]++\n)++) *+\]")
WIDEST_LIST = 100  # characters


def read_table(data: Data) -> dict[str, Any]:
    """A TOML file's keys, in lower case and with `_` for `-`."""
    text = data.text()
    try:
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            from tui_nlp.steps.typed_toml import mend

            table = tomllib.loads(mend(text))
    except (ValueError, RecursionError) as error:
        raise _not_toml(data.name, text, error) from None
    try:
        return plain_keys(table)
    except InputError as error:
        raise InputError(say("in_key", key=data.name, problem=error.message)) from None


def _not_toml(name: str, text: str, error: Exception) -> InputError:
    place = re.fullmatch(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", str(error))
    if place is None:
        return InputError(say("file.too_deep", file=name))
    lines = text.rstrip().split("\n")
    number = min(int(place[2] or len(lines)), len(lines))
    line = lines[number - 1].strip()
    otherwise = "open_quote" if len(re.findall('["“”]', line)) % 2 else "not_toml"
    key = next((key for key, starts in FAULTS.items() if place[1].startswith(starts)), otherwise)
    return InputError(say(f"file.{key}", file=name, line=number, found=line[:40]))


def plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        name = re.sub("[- ]", "_", key.strip().lower())
        if name in plain:
            raise InputError(say("file.twice", key=name))
        plain[name] = value
    return plain


def read_problem(path: Path, find_lesson: Callable[[str], Lesson], encoding: str | None = None) -> Problem:
    data = Data.from_file(path, encoding)
    table = read_table(data)
    try:
        problem = problem_from_table(table, find_lesson, Origin(path.parent, encoding))
    except InputError as error:
        raise InputError(say("in_key", key=data.name, problem=error.message)) from None
    return dataclasses.replace(problem, path=data.path, file_remarks=tuple(data.remarks))


def example_problem(lesson: Lesson, name: str | None = None) -> Problem:
    """A built-in example or experiment; by default the first example."""
    names = (*lesson.card.examples, *lesson.card.experiments)
    name = Choice(*names).read(name or names[0], Origin())
    table = tomllib.loads((lesson.card.folder / "examples" / f"{name}.toml").read_text("utf-8"))
    problem = problem_from_table(table, lambda _: lesson, Origin(lesson.card.folder / "examples", "utf-8"))
    return dataclasses.replace(problem, example=name)


def problem_from_table(table: Mapping[str, Any], find_lesson: Callable[[str], Lesson], origin: Origin) -> Problem:
    options = dict(table)
    if "answers" in options and "answer" not in options:
        options["answer"] = options.pop("answers")

    def take(key: str, read: Callable[[object, Origin], Any]) -> Any:
        try:
            return read(options.pop(key), origin) if key in options else None
        except InputError as error:
            raise InputError(say("in_key", key=key, problem=error.message)) from None

    if (take("version", Integer(1).read) or VERSION) > VERSION:
        raise InputError(say("file.newer", version=table["version"]))
    if "lesson" not in options:
        raise InputError(say("file.no_lesson"))
    if forbidden := [key for key in COMMAND_LINE_ONLY if key in options]:
        raise InputError(say("file.command_line_only", key=forbidden[0]))
    lesson = find_lesson(take("lesson", Line().read))
    example, step, forks = take("example", Line().read), take("step", Integer().read), take("forks", _read_forks)
    answer = take("answer", _read_answer) or {}
    origin = origin._replace(encoding=take("encoding", Line().read) or origin.encoding)
    take("lang", Choice(*LANGUAGES).read)  # these two belong to the reader, not to the problem
    take("ascii", Flag().read)
    if "seed" not in lesson.settings:
        take("seed", Integer().read)
    problem = starting_point(lesson, example, options).with_options(options, origin)
    step = problem.step if step is None else step
    return dataclasses.replace(problem, forks=(*problem.forks, *(forks or ())), step=step, answer=answer)


def starting_point(lesson: Lesson, example: str | None, options: Mapping[str, object]) -> Problem:
    """What `options` override: the named example, nothing if they bring their own input, or the first example."""
    if example is None and any(lesson.settings[name].own_input for name in options if name in lesson.settings):
        return Problem(lesson)
    return example_problem(lesson, example)


def _read_answer(raw: object, origin: Origin) -> dict[str, Any]:
    if not isinstance(raw, dict):
        raise InputError(say("file.answer"))
    return plain_keys(raw)


def _read_forks(raw: Any, origin: Origin) -> list[Fork]:
    try:
        forks = [Fork(**plain_keys(entry)) for entry in raw]
    except (TypeError, AttributeError):
        raise InputError(say("file.forks")) from None
    forks = [fork._replace(target=_as_tuple(fork.target)) for fork in forks]
    for fork in forks:
        types_hold = type(fork.step) is int and type(fork.change) is str and type(fork.value) in (str, int, float)
        if not types_hold or fork.step < 0 or any(type(part) not in (str, int) for part in fork.target):
            raise InputError(say("file.forks"))
    return forks


def _as_tuple(raw: Any) -> tuple[Any, ...]:
    return tuple(raw) if isinstance(raw, list | tuple) else (raw,)


def problem_table(problem: Problem, folder: Path) -> dict[str, Any]:
    """The keys of a problem file in `folder`. It holds the whole input, so it outlives changes to the examples."""
    settings = problem.lesson.settings
    table: dict[str, Any] = {"lesson": problem.lesson.card.name, "version": VERSION}
    table |= {name: settings[name].kind.write(value, folder) for name, value in problem.values.items()}
    if encodings := [data.encoding for data in problem.data() if data.encoding and not data.by_name]:
        table["encoding"] = encodings[0]
    if problem.step is not None:
        table["step"] = problem.step
    if problem.forks:
        table["forks"] = [{k: v for k, v in fork._asdict().items() if v not in ("", ())} for fork in problem.forks]
    if problem.answer:
        table["answer"] = dict(problem.answer)
    return table


def problem_text(problem: Problem, folder: Path) -> str:
    return toml_text(problem_table(problem, folder))


def toml_text(table: Mapping[str, Any]) -> str:
    """TOML in which a short list takes one line, so that a matrix looks like one."""
    import tomli_w

    def joined(tall: re.Match[str]) -> str:
        items = " ".join(line.strip() for line in tall[1].split("\n")).removesuffix(", ")
        return f"[{items}]" if len(items) <= WIDEST_LIST else tall[0]

    return TALL_LIST.sub(joined, tomli_w.dumps(table))

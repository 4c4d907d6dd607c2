"""`--help` and misuse, in the reader's language. A command's words are here, and a lesson's in its own catalog."""

from __future__ import annotations

import re
from collections.abc import Iterator

import click

from tui_nlp import lessons
from tui_nlp.drawing.text import Look, width_of, wrap
from tui_nlp.language import Catalog, Text
from tui_nlp.steps.kinds import Flag

say = Catalog(__name__)

WIDTH, LONGEST_NAME = 80, 24


def about_command(name: str) -> Text:
    if name in lessons.names():
        return say("lesson", title=lessons.card(name).title, question=lessons.card(name).question)
    return say(f"command.{name}")


def about_option(command: str, name: str) -> Text:
    if command not in lessons.names():
        return say(f"{command}.{name}" if f"{command}.{name}" in say else f"option.{name}")
    lesson = lessons.find_lesson(command)
    if (setting := lesson.settings.get(name)) is None:
        examples = (*lesson.card.examples, *lesson.card.experiments)
        return say(f"option.{name}", examples=examples, what=lesson.saved_as, file=lesson.saves)
    if isinstance(setting.kind, Flag) or setting.default in (None, "", ()):
        return lesson.describe(name)
    return say("with_default", about=lesson.describe(name), default=setting.kind.show(setting.default))


def name_of(context: click.Context) -> str:
    """`sheet`, `data-get`, or `main` for the program itself."""
    return "-".join(context.command_path.split()[1:]) or "main"


def page(context: click.Context, look: Look) -> Iterator[str]:
    command, name = context.command, name_of(context)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield look.say(say("usage", usage=usage)) + "\n\n"
    yield "".join(f"  {line}\n" for line in wrap(look.say(about_command(name)), WIDTH - 2))
    options = {p.name or "": p.get_help_record(context) for p in command.params if isinstance(p, click.Option)}
    rows = [(shown[0], about_option(name, key)) for key, shown in options.items() if shown]
    yield from _table("options", rows, look)
    if isinstance(command, click.Group):
        prefix = "" if name == "main" else f"{name}-"
        parts = command.list_commands(context)
        yield from _table("commands", [(part, about_command(prefix + part)) for part in parts], look)


def misuse(error: click.ClickException) -> Text:
    """A mistake on the command line, and where to read more."""
    command = getattr(getattr(error, "ctx", None), "command_path", "tui-nlp")
    return say("see", problem=_mistake(error), command=command)


def _mistake(error: click.ClickException) -> Text:
    if isinstance(error, click.NoSuchOption):
        near = tuple(sorted(set(error.possibilities or ()) - {"--help"}))  # every message ends with that
        return say("misuse.near_option" if near else "misuse.no_option", name=error.option_name, near=near)
    if isinstance(error, click.BadOptionUsage):
        return say("misuse.needs_value" if "requires" in error.message else "misuse.no_value", name=error.option_name)
    if isinstance(error, click.BadParameter) and error.param:
        kind = error.param.type
        name = error.param.opts[0] if isinstance(error.param, click.Option) else error.param.human_readable_name
        if isinstance(error, click.MissingParameter):
            return say("misuse.missing", name=name)
        if isinstance(kind, click.Choice):
            return say("misuse.choice", name=name, choices=tuple(kind.choices))
        if isinstance(kind, click.IntRange):
            return say("misuse.range", name=name, low=str(kind.min), high=str(kind.max))
        if kind is click.INT:
            return say("misuse.integer", name=name)
    if unknown := re.match("No such command '(.*?)'", error.message):
        return say("misuse.no_command", name=unknown[1])
    if extra := re.fullmatch(r"Got unexpected extra arguments? \((.*)\)", error.message, re.DOTALL):
        return say("misuse.extra", words=extra[1])
    return error.format_message()


def _table(heading: str, rows: list[tuple[str, Text]], look: Look) -> Iterator[str]:
    column = 4 + max(width_of(name) for name, _ in rows if width_of(name) <= LONGEST_NAME)
    yield f"\n{look.say(say(heading))}\n"
    for name, about in rows:
        start = f"  {name}".ljust(column) if len(name) <= LONGEST_NAME else f"  {name}\n{' ' * column}"
        yield start + f"\n{' ' * column}".join(wrap(look.say(about), WIDTH - column)) + "\n"

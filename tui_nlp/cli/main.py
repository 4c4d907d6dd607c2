"""The commands, and how their errors reach the user."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tui_nlp import lessons
from tui_nlp.cli import say
from tui_nlp.cli.lesson import Wishes, lesson_command, output_options, show
from tui_nlp.cli.terminal import Reader, current_look, emit, look_options, on_terminal, warn
from tui_nlp.drawing.text import width_of
from tui_nlp.errors import InputError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Commands with a module of their own in this package, which holds a `command` and is imported only when it is used.
LAZY_COMMANDS: tuple[str, ...] = (
    "check",
    "sheet",
    "serve",
    "data",
)


class Commands(click.Group):
    """The fixed commands, and one for each lesson."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*(card.name for card in lessons.course()), *self.commands, *LAZY_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not ctx.resilient_parsing:
            return self._command(cmd_name)
        from tui_nlp.cli.completion import with_offers

        return with_offers(self._command(cmd_name)) if cmd_name in self.list_commands(ctx) else None

    def _command(self, name: str) -> click.Command:
        if name in LAZY_COMMANDS:
            return importlib.import_module(f"tui_nlp.cli.{name}").command
        if name.lower().endswith(".toml"):
            raise InputError(say("is_a_file", file=name))
        return self.commands.get(name) or lesson_command(lessons.find_lesson(name))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from tui_nlp.cli.completion import described, lesson_names
        from tui_nlp.cli.help import about_command

        fixed = {name: about_command(name) for name in (*self.commands, *LAZY_COMMANDS)}
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*lesson_names(incomplete), *described(fixed, incomplete), *options]


@look_options
@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": []})
@click.version_option(package_name="tui-nlp")
@click.pass_context
def cli(context: click.Context) -> None:
    if context.invoked_subcommand is None and on_terminal():
        from tui_nlp.cli.screen import open_screen

        open_screen()
    elif context.invoked_subcommand is None:
        context.invoke(list_lessons)


@look_options
@cli.command("list")
@click.option("--json", "as_json", is_flag=True)
def list_lessons(as_json: bool) -> None:
    look, cards = current_look(), lessons.course()
    if as_json:
        from tui_nlp.export.json import dumps

        chapters = lessons.chapters()
        rows = [
            {"name": c.name, "title": c.title, "chapter": chapters[c.chapter], "examples": c.examples} for c in cards
        ]
        emit([dumps(rows, look), "\n"])
        return
    widest = max(width_of(look.say(card.title)) for card in cards)
    for card in cards:
        title = look.say(card.title)
        emit([f"{card.name:<14}{title}{' ' * (widest - width_of(title))}  {look.say(card.question)}\n"])


@look_options
@cli.command("open", params=output_options())
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--notes", is_flag=True)
def open_file(file: Path, encoding: str | None, notes: bool, **wishes: Any) -> None:
    from tui_nlp.cli.talk import show_talk
    from tui_nlp.talks.talk import Talk, read_talk_or_problem

    found = read_talk_or_problem(file, encoding)
    show_talk(found, Wishes(**wishes), notes) if isinstance(found, Talk) else show(found, Wishes(**wishes))


def run() -> None:
    """Exit with 0 for success and 2 for bad input or usage, which get a line or two and no traceback."""
    reader = Reader()
    if "_TUI_NLP_COMPLETE" in os.environ:
        importlib.import_module("tui_nlp.cli.completion")  # it registers its own reader of bash's words
    # On Windows click expands * ~ $ and % in the shell's place, which suits file names but not a pattern or a text.
    wildcards = "check" in sys.argv[1:2]
    try:
        sys.exit(cli.main(prog_name="tui-nlp", obj=reader, standalone_mode=False, windows_expand_args=wildcards))
    except InputError as error:
        warn(error.message, reader.look)
    except click.ClickException as error:
        from tui_nlp.cli.help import misuse

        warn(misuse(error), reader.look)
    except click.Abort:
        sys.exit(130)
    sys.exit(2)

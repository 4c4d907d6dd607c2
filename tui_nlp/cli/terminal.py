"""What every command shares: the reader's language, standard output, and progress on standard error."""

from __future__ import annotations

import errno
import locale
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from tui_nlp.cli import say
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError, reason_of
from tui_nlp.language import LANGUAGES
from tui_nlp.steps.run import Progress

Command = TypeVar("Command", bound=Callable[..., Any] | click.Command)


class Reader:
    """`--lang`, `--ascii` and `--theme` as given so far, before or after the command's name."""

    def __init__(self) -> None:
        named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
        name = named or locale.setlocale(locale.LC_CTYPE)  # Windows sets no variable: "Chinese (Simplified)_China.936"
        self.look = Look("zh" if name.lower().startswith(("zh", "chinese")) else "en")
        self.dark = not os.environ.get("COLORFGBG", "").endswith((";7", ";15"))  # a terminal's word for light paper


def current_reader() -> Reader:
    return click.get_current_context().ensure_object(Reader)


def current_look() -> Look:
    return current_reader().look


def look_options(command: Command) -> Command:
    """Add `--lang`, `--ascii` and `--theme`, which set `current_reader`, and a `--help` that follows them."""

    def remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
        reader = context.ensure_object(Reader)
        if value and parameter.name == "theme":
            reader.dark = value == "dark"
        elif value:
            reader.look = reader.look._replace(**{"ascii" if parameter.name == "ascii" else "language": value})

    shared: dict[str, Any] = {"callback": remember, "expose_value": False, "is_eager": True}
    languages = click.Choice(LANGUAGES, case_sensitive=False)
    themes = click.Choice(("dark", "light"), case_sensitive=False)
    command = click.option("-h", "--help", is_flag=True, expose_value=False, callback=_show_help)(command)
    command = click.option("--theme", type=themes, **shared)(command)
    command = click.option("--ascii", is_flag=True, **shared)(command)
    return click.option("--lang", type=languages, **shared)(command)


def _show_help(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from tui_nlp.cli.help import page

        emit(page(context, context.ensure_object(Reader).look))
        context.exit()


def on_terminal() -> bool:
    return sys.stdout.isatty()


def emit(pieces: Iterable[str]) -> None:
    """Write to standard output as UTF-8, whatever the locale."""
    try:
        for piece in pieces:
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains once more as it exits
        closed = isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)
        if not closed:  # a reader such as `head` may stop when it has had enough
            raise InputError(say("stdout_failed", reason=reason_of(error))) from None


def warn(text: object, look: Look) -> None:
    click.echo(look.say(text), err=True)


class ProgressLine:
    """Progress on standard error: one line that rewrites itself on a terminal, and a line now and then in a log."""

    def __init__(self, look: Look) -> None:
        self.look, self.live = look, sys.stderr.isatty()
        self.started = self.shown = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if now - self.shown > (0.25 if self.live else 5):
            self.shown = now
            left = (now - self.started) * (1 - progress.done) / max(progress.done, 1e-3)
            line = f"{progress.done:4.0%}  ETA {left:.0f} s  {self.look.say(progress.label)}"
            click.echo(f"\r{line}\x1b[K" if self.live else line, err=True, nl=not self.live)

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *_: object) -> None:
        if self.live and self.shown != self.started:
            click.echo("\r\x1b[K", err=True, nl=False)

"""`tui-nlp serve`: presenting while a class follows over SSH."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tui_nlp.classroom import say
from tui_nlp.cli.terminal import current_reader, look_options, on_terminal
from tui_nlp.errors import InputError

if TYPE_CHECKING:
    from tui_nlp.talks.talk import Talk

FILE = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1, 5_000)


@look_options
@click.command("serve")
@click.argument("talk", type=FILE, required=False)
@click.option("--host", default="127.0.0.1")
@click.option("--port", type=click.IntRange(0, 65_535), metavar="N", default=2222)
@click.option("--code", envvar="TUI_NLP_CODE")
@click.option("--address", metavar="NAME")
@click.option("--headless", is_flag=True)
@click.option("--presenter-keys", type=FILE, metavar="FILE")
@click.option("--host-key", type=FILE, metavar="FILE")
@click.option("--max-guests", type=COUNT, metavar="N", default=500)
@click.option("--max-alone", type=COUNT, metavar="N", default=100)
@click.option("--encoding", metavar="NAME")
def command(talk: Path | None, headless: bool, encoding: str | None, **settings: Any) -> None:
    if os.name != "posix":
        raise InputError(say("error.needs_posix"))
    if settings["presenter_keys"] and not headless:
        raise InputError(say("error.keys_need_headless"))
    from tui_nlp.talks.talk import read_talk

    stops = read_talk(talk, encoding) if talk else None
    if not headless:
        from tui_nlp.cli.screen import take_keyboard

        if not on_terminal():
            raise InputError(say("error.needs_terminal"))
        take_keyboard()
    import asyncio

    from tui_nlp.classroom.running import present_here, serve_headless
    from tui_nlp.classroom.server import Settings

    _share_models(stops)
    settings["host"] = settings["host"].strip() or "127.0.0.1"  # an empty host would mean every address
    reader, wanted = current_reader(), Settings(**settings)
    if headless:
        asyncio.run(serve_headless(wanted, reader.look, stops))
    else:
        sys.exit(asyncio.run(present_here(wanted, reader.look, reader.dark, stops)))


def _share_models(talk: Talk | None) -> None:
    """Guests may use the usual models that have been downloaded, the talk's, and any that the presenter opens."""
    from tui_nlp.formats.pretrained import KNOWN, TINY, Source
    from tui_nlp.formats.pretrained.checkpoint import share

    values = [value for stop in (talk.stops if talk else ()) for value in stop.problem.values.values()]
    share([*map(Source, KNOWN), *(value for value in values if isinstance(value, Source) and value != TINY)])

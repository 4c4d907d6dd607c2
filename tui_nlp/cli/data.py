"""`tui-nlp data`: public corpora to download."""

from __future__ import annotations

import click

from tui_nlp.cli.terminal import ProgressLine, current_look, emit, look_options, warn
from tui_nlp.drawing.text import wrap
from tui_nlp.formats import downloads
from tui_nlp.formats.downloads import Download, say
from tui_nlp.steps.run import Progress

WIDTH, INDENT = 80, "    "


@look_options
@click.group("data", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List and download public corpora. data:NAME then works wherever a file does."""
    if context.invoked_subcommand is None:
        context.invoke(list_downloads)


@look_options
@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Write a JSON list.")
def list_downloads(as_json: bool) -> None:
    """List the corpora, with their licences and credits."""
    look, catalogue = current_look(), downloads.catalogue()
    if as_json:
        from tui_nlp.export.json import dumps

        emit([dumps([d._asdict() | {"fetched": downloads.is_fetched(d.name)} for d in catalogue], look), "\n"])
        return
    emit("\n".join(_description(download)) + "\n\n" for download in catalogue)
    emit([look.say(say("hint", folder=str(downloads.folder()))), "\n"])


@look_options
@command.command("get")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def get_downloads(names: tuple[str, ...]) -> None:
    """Download corpora into the cache, and print their paths."""
    look = current_look()
    for download in [downloads.find(name) for name in names]:
        click.echo("\n".join(_description(download)), err=True)
        with ProgressLine(look) as line:
            path = downloads.fetch(download.name, lambda done, size: line(Progress(done / size, _size(done))))
        warn(say("ready", name=download.name), look)
        emit([f"{path}\n"])


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e5 else f"{count / 1e3:.0f} kB"


def _description(download: Download) -> list[str]:
    look = current_look()
    state = [say("fetched")] * downloads.is_fetched(download.name)
    lines = [line for text in (download.about, *download.terms) for line in wrap(look.say(text), WIDTH - len(INDENT))]
    return ["  ".join(map(look.say, [download.name, _size(download.size), *state])), *(INDENT + line for line in lines)]

"""`tui-nlp data`: public corpora and pretrained models to download."""

from __future__ import annotations

import click

from tui_nlp.cli.terminal import ProgressLine, current_look, emit, look_options, warn
from tui_nlp.drawing.text import wrap
from tui_nlp.formats import downloads, pretrained
from tui_nlp.formats.downloads import Download, say
from tui_nlp.formats.pretrained import hub
from tui_nlp.steps.run import Progress

WIDTH, INDENT = 80, "    "


@look_options
@click.group("data", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_downloads)


@look_options
@command.command("list")
@click.option("--json", "as_json", is_flag=True)
def list_downloads(as_json: bool) -> None:
    look, catalogue = current_look(), downloads.catalogue()
    if as_json:
        from tui_nlp.export.json import dumps

        emit([dumps([d._asdict() | {"fetched": downloads.is_fetched(d.name)} for d in catalogue], look), "\n"])
        return
    everything: list[Download | hub.Offer] = [*catalogue, *map(hub.known_offer, pretrained.KNOWN)]
    emit("\n".join(_description(download)) + "\n\n" for download in everything)
    emit([look.say(say("hint", folder=str(downloads.folder()))), "\n"])


@look_options
@command.command("get")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def get_downloads(names: tuple[str, ...]) -> None:
    look = current_look()
    for download in list(map(_find, names)):
        click.echo("\n".join(_description(download)), err=True)
        with ProgressLine(look) as line:
            path = download.fetch(lambda done, size: line(Progress(done / size, _size(done))))
        warn((say if isinstance(download, Download) else pretrained.say)("ready", name=download.name), look)
        emit([f"{path}\n"])


def _find(name: str) -> Download | hub.Offer:
    typed = name.strip().removeprefix(pretrained.PREFIX)
    if typed == name.strip() and "/" not in typed and typed.lower() not in pretrained.KNOWN:
        return downloads.find(name)
    return hub.offer(pretrained.hub_name(typed))


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e5 else f"{count / 1e3:.0f} kB"


def _description(download: Download | hub.Offer) -> list[str]:
    look = current_look()
    state = [say("fetched")] * download.is_fetched()
    lines = [line for text in (download.about, *download.terms) for line in wrap(look.say(text), WIDTH - len(INDENT))]
    return ["  ".join(map(look.say, [download.name, _size(download.size), *state])), *(INDENT + line for line in lines)]

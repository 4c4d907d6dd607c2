"""Public corpora, pinned by checksum. Nothing is fetched unless the reader asks."""

from __future__ import annotations

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from tui_nlp.errors import InputError
from tui_nlp.language import Catalog, Text

say = Catalog(__name__)


class Download(NamedTuple):
    name: str
    about: Text
    size: int  # in bytes
    licence: str
    credit: str
    url: str
    checksum: str
    confirm: bool = False  # the licence is what its makers are known to give; this copy does not state it

    @property
    def path(self) -> Path:
        return folder() / f"{self.name}{Path(self.url).suffix}"

    @property
    def title(self) -> str:
        return f"data:{self.name}"

    def is_fetched(self) -> bool:
        return is_fetched(self.name)

    def fetch(self, watch: Callable[[int, int], None] | None = None) -> Path:
        return fetch(self.name, watch)

    @property
    def terms(self) -> list[Text]:
        """The licence and the credit, a line each."""
        licence = say("licence_to_confirm" if self.confirm else "licence", licence=self.licence)
        return [licence, say("credit", credit=self.credit)]


def folder() -> Path:
    return user_cache_path("tui-nlp") / "data"


def catalogue() -> list[Download]:
    table = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
    return [Download(name, say(f"about.{name}"), **entry) for name, entry in table.items()]


def find(name: str) -> Download:
    downloads = {download.name: download for download in catalogue()}
    wanted = name.strip().lower().replace("_", "-").removeprefix("data:")
    if wanted not in downloads:
        raise InputError(say("unknown", name=name[:40], names=tuple(downloads)))
    return downloads[wanted]


def is_fetched(name: str) -> bool:
    """Whether it is in the cache at its full size. Only `fetch` reads it all to check its checksum."""
    download = find(name)
    try:
        return download.path.stat().st_size == download.size
    except OSError:
        return False


def fetched_path(name: str) -> Path:
    if not is_fetched(name):
        raise InputError(say("missing", name=find(name).name))
    return find(name).path


def fetch(name: str, watch: Callable[[int, int], None] | None = None) -> Path:
    """The file, downloaded unless the cache holds it whole.

    `watch` gets the bytes so far and the total. Whatever it raises cancels the download and reaches the caller.
    """
    from tui_nlp.formats.downloads.transfer import transfer

    return transfer(find(name), watch)

"""Pretrained GPT-2 and BERT models, from a folder or from the Hugging Face hub's cache.

`load("gpt2")` gives a model for the engines. Nothing is fetched unless the reader asks: see `hub`.
"""

from __future__ import annotations

import contextlib
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.language import Catalog

if TYPE_CHECKING:
    from tui_nlp.engines.neural.bert import Bert
    from tui_nlp.engines.neural.gpt import Gpt

say = Catalog(__name__)

EXTRA = ("huggingface_hub", "safetensors")
PREFIX = "model:"  # tells `data get` that a bare name is not a corpus
HUB_NAME = re.compile(r"(?!.*(?:--|\.\.))(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95}(?<![.-])(?<!\.git)", re.ASCII)


class Known(NamedTuple):
    repository: str
    size: int  # in bytes
    licence: str
    credit: str


KNOWN = {
    "distilgpt2": Known("distilbert/distilgpt2", 354_180_431, "Apache 2.0", "Hugging Face"),
    "gpt2": Known("openai-community/gpt2", 549_461_092, "MIT", "OpenAI"),
    "bert-base-uncased": Known("google-bert/bert-base-uncased", 440_916_400, "Apache 2.0", "Google"),
    "bert-base-multilingual-cased": Known(
        "google-bert/bert-base-multilingual-cased", 716_253_135, "Apache 2.0", "Google"
    ),
}


class Source(NamedTuple):
    """Where a model is: in `folder` or, with none, under `name` on the hub."""

    name: str
    folder: Path | None = None


TINY = Source("tiny")  # the stand-in that a lesson trains for itself


class NotDownloaded(InputError):
    """A model that has to be fetched first. The screen offers to do so."""

    def __init__(self, name: str) -> None:
        known = KNOWN.get(name)
        size = say("size", megabytes=known.size / 1e6) if known else ""
        word = name if known or "/" in name else PREFIX + name
        key = "missing" if has_extra() else "missing_with_extra"
        super().__init__(say(key, name=name, size=size, word=word, pip=pip()))
        self.name = name


def pip() -> str:
    """The pip to name in a message: `make run` uses its .venv without activating it."""
    return ".venv/bin/pip" if Path(sys.prefix).name == ".venv" and "VIRTUAL_ENV" not in os.environ else "pip"


def has_extra() -> bool:
    return all(map(importlib.util.find_spec, EXTRA))


def need_extra() -> None:
    if not has_extra():
        raise InputError(say("no_extra", pip=pip()))


def hub_name(name: str) -> str:
    """The short name of one of our usual models, or any other name that the hub could have."""
    if not HUB_NAME.fullmatch(name):
        raise InputError(say("no_folder", name=name[:200], names=tuple(KNOWN)))
    return next((key for key, known in KNOWN.items() if name.lower() in (key, known.repository)), name)


def source_of(name: str, folder: Path = Path()) -> Source:
    """A model as people name it: a folder or a file in it, relative to `folder`, or a name on the hub."""
    typed = name.strip().strip('"')
    with contextlib.suppress(OSError, ValueError, RuntimeError):  # no folder can have this name
        path = folder / Path(typed).expanduser()
        place = path.parent if path.is_file() and path.suffix in (".json", ".safetensors") else path
        # A folder that merely shares a usual model's name does not hide that model.
        if typed and ((place / "config.json").is_file() or (place.is_dir() and typed not in KNOWN)):
            return Source(place.resolve().name, place.resolve())
    return Source(hub_name(typed))


def load(model: str | Path | Source) -> Gpt | Bert:
    """A model that is on this machine. Its weights are mapped from their file, so processes share one copy."""
    from tui_nlp.formats.pretrained.checkpoint import open_model
    from tui_nlp.formats.pretrained.shelf import files_of

    return open_model(files_of(model if isinstance(model, Source) else source_of(str(model))))

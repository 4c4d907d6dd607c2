"""The `model` setting, and the model that a run gets."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.formats import pretrained
from tui_nlp.formats.pretrained import TINY, NotDownloaded, Source
from tui_nlp.formats.pretrained.shelf import SHELF
from tui_nlp.language import Text
from tui_nlp.lessons.pretrained import say
from tui_nlp.steps.kinds import Kind, Line, Origin, relative_name

if TYPE_CHECKING:
    from tui_nlp.engines.neural.bert import Bert
    from tui_nlp.engines.neural.gpt import Gpt
    from tui_nlp.engines.neural.tensor import Array

USUAL = {"gpt2": ("distilgpt2", "gpt2"), "bert": ("bert-base-uncased", "bert-base-multilingual-cased")}
USUAL_FOR_CHINESE = USUAL | {"bert": ("bert-base-multilingual-cased",)}
FAMILY_NAMES = {"gpt2": "GPT-2", "bert": "BERT"}


class Model(Kind):
    """A `Source`: a name on the hub, a folder, or `tiny`."""

    metavar = "NAME_OR_FOLDER"

    def read(self, raw: object, origin: Origin) -> Source:
        name = Line().read(raw, origin).strip()
        if name.lower() == TINY.name:
            return TINY
        if origin.folder is None:
            raise InputError(say("guest"))
        return pretrained.source_of(name, origin.folder)

    def write(self, value: Source, folder: Path) -> object:
        if value.folder is None:
            return value.name
        name = relative_name(value.folder, folder)
        return name if os.path.isabs(name) or name.startswith(".") else f"./{name}"  # noqa: PTH117

    def show(self, value: Source) -> str:
        return str(self.write(value, Path()))


class Chosen(NamedTuple):
    """With no `model`, the lesson trains its tiny one. A run shows `remarks`, and passes `wanted_model` on."""

    name: str
    model: Gpt | Bert | None
    remarks: tuple[Text, ...] = ()
    wanted_model: str = ""

    def check_finite(self, numbers: Array) -> None:
        """A file can be whole and still hold nonsense, which shows only in what the model computes."""
        if not np.isfinite(numbers).all():
            raise InputError(pretrained.say("not_finite", name=self.name))

    def check_length(self, tokens: int, most: int) -> None:
        if tokens > most:
            raise InputError(say("too_long", name=self.name, tokens=tokens, most=most))


def choose(named: Source | None, family: str, chinese: bool = False) -> Chosen:
    """The model named; or else the first usual one of the family, "gpt2" or "bert", that is here; or the tiny one."""
    if named == TINY:
        return Chosen(TINY.name, None, (say("tiny"),))
    if named:
        model = pretrained.load(named)
        if _family_of(model) != family:
            found, wanted = FAMILY_NAMES[_family_of(model)], FAMILY_NAMES[family]
            raise InputError(say("other_family", name=named.name, found=found, wanted=wanted, usual=USUAL[family][0]))
        return Chosen(named.name, model)
    usual = (USUAL_FOR_CHINESE if chinese else USUAL)[family]
    if SHELF.for_guest:
        return _shared(family, usual)
    for name in usual:
        try:
            return choose(Source(name), family)
        except NotDownloaded:
            continue
    remark = say("stand_in" if pretrained.has_extra() else "stand_in_no_extra", name=usual[0], pip=pretrained.pip())
    return Chosen(TINY.name, None, (remark,), usual[0])


def _shared(family: str, usual: tuple[str, ...]) -> Chosen:
    """The model that the presenter would get or, failing that, the last of this family that the presenter named."""
    others = [name for name in reversed(SHELF.models) if name not in USUAL[family]]
    for name in [*filter(SHELF.models.__contains__, usual), *others]:
        if _family_of(model := pretrained.load(Source(name))) == family:
            return Chosen(name, model)
    return choose(TINY, family)


def _family_of(model: Gpt | Bert) -> str:
    return "bert" if model.config.embedding_norm else "gpt2"

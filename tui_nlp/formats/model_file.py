"""Models with no format of the ecosystem's: arrays and a JSON header in one `.npz`, never a pickle."""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tui_nlp.errors import InputError
from tui_nlp.formats import say
from tui_nlp.formats.data import MAX_BYTES

Model = TypeVar("Model")


class Stored(NamedTuple):
    kind: str  # "tagger", "parser"
    version: int  # of this kind's fields
    header: Mapping[str, Any]  # whatever JSON can hold: vocabularies, parameters
    arrays: Mapping[str, NDArray[Any]]


def model_bytes(stored: Stored) -> bytes:
    header = json.dumps({"kind": stored.kind, "version": stored.version, "header": stored.header}).encode()
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, _header=np.frombuffer(header, np.uint8), **stored.arrays)
    return buffer.getvalue()


def read_model(raw: bytes, name: str, kind: str, version: int, restore: Callable[[Stored], Model]) -> Model:
    """The model that `restore` makes of the file. It checks shapes, and raises `ValueError` for any that is off."""
    import zipfile

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(raw)).infolist()) > MAX_BYTES:
            raise InputError(say("too_large", file=name, limit=MAX_BYTES // 2**20))
        with np.load(io.BytesIO(raw), allow_pickle=False) as archive:
            arrays = dict(archive)
        stored = Stored(**json.loads(arrays.pop("_header").tobytes()), arrays=arrays)
        if stored.kind != kind:
            raise InputError(say("model.other_kind", file=name, found=stored.kind, wanted=kind))
        if stored.version > version:
            raise InputError(say("model.newer", file=name, version=stored.version))
        return restore(stored)
    except InputError:
        raise
    except Exception:  # zipfile and numpy report damage with a dozen kinds of error, tokenize's among them
        raise InputError(say("model.damaged", file=name)) from None

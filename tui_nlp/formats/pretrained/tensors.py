"""The arrays of a safetensors file, mapped into memory: nothing is read until it is used, and processes share it."""

from __future__ import annotations

import contextlib
import hashlib
import math
import mmap
import os
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import say
from tui_nlp.formats.pretrained.shelf import Files

MOST_BYTES = 8 * 2**30  # of one file, and of all the copies together
TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4", "U8": "u1", "BOOL": "?"}


def mapped(path: Path, name: str) -> dict[str, Array]:
    """safetensors checks the header, and that the arrays fill the rest of the file. It would copy them, so we map."""
    from safetensors import SafetensorError, safe_open

    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(say("too_large", name=name, limit=MOST_BYTES // 2**30))
        with safe_open(path, "numpy") as file:
            slices = {key: file.get_slice(key) for key in file.offset_keys()}
            layout = {key: (part.get_dtype(), part.get_shape()) for key, part in slices.items()}
        with path.open("rb") as raw:
            memory = mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ)
    except SafetensorError:
        raise InputError(say("damaged", name=name, file=path.name)) from None
    except OSError as error:
        raise InputError(say("unreadable", name=name, reason=error.strerror or str(error))) from None
    arrays, end = {}, len(memory)
    for key, (kind, shape) in reversed(layout.items()):
        if kind not in TYPES:
            raise InputError(say("variant", name=name, parts=(kind,)))
        end -= math.prod(shape) * np.dtype(TYPES[kind]).itemsize
        arrays[key] = np.frombuffer(memory, TYPES[kind], math.prod(shape), end).reshape(shape)
    return arrays


def ready(files: Files) -> tuple[Path, dict[str, Array]]:
    """The weights as aligned 32-bit floats, and the file that holds them so.

    numpy copies any other array for every product, and GPT-2's published files are not aligned. Such a file is
    therefore written again, once, into the cache; where that fails, its arrays are converted in memory.
    """
    arrays = _floats(mapped(files.weights, files.name))
    if all(array.dtype == np.float32 and array.flags.aligned for array in arrays.values()):
        return files.weights, arrays
    digest = hashlib.sha256(repr((files.weights.resolve(), files.stamp)).encode()).hexdigest()[:32]
    copy = user_cache_path("tui-nlp") / "weights" / f"{digest}.safetensors"
    with contextlib.suppress(InputError):
        return copy, mapped(copy, files.name)
    arrays = {key: _as_float32(array) for key, array in arrays.items()}
    with contextlib.suppress(OSError, InputError):
        _write(copy, arrays)
        return copy, mapped(copy, files.name)
    return files.weights, {key: np.require(array, requirements="A") for key, array in arrays.items()}


def _floats(arrays: dict[str, Array]) -> dict[str, Array]:
    """Without the masks and counters that some files keep among their weights."""
    return {key: array for key, array in arrays.items() if array.dtype.char in "efdH" and array.ndim < 3}


def _as_float32(array: Array) -> Array:
    if array.dtype == np.uint16:  # bfloat16 is the upper half of a float32
        return (array.astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float32, copy=False)


def _write(copy: Path, arrays: dict[str, Array]) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    total = sum(array.nbytes for array in arrays.values())
    for old in sorted(copy.parent.iterdir(), key=lambda path: -path.stat().st_mtime):
        total += old.stat().st_size
        if total > MOST_BYTES:
            old.unlink()
    draft = copy.with_suffix(f".{os.urandom(6).hex()}.tmp")
    try:
        save_file(arrays, draft)
        draft.replace(copy)
    except SafetensorError as error:
        raise OSError(str(error)) from None
    finally:
        draft.unlink(missing_ok=True)

"""Models trained from a file, kept by content and parameters so that the second launch is instant."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Model, Stored, model_bytes, read_model
from tui_nlp.formats.writing import write_atomically

MOST_BYTES = 2**30  # past this, the models used longest ago are removed


class CacheEntry:
    """The place of one model. The cache is only a saving of time: a failure to read or write it is a miss."""

    def __init__(self, kind: str, version: int, data: Data, parameters: object) -> None:
        """`repr(parameters)` must cover all that training depends on; `version` goes up when training changes."""
        from platformdirs import user_cache_path

        digest = hashlib.sha256(repr((version, data.encoding, parameters)).encode())
        digest.update(data.raw())
        self.kind, self.version = kind, version
        self.path = user_cache_path("tui-nlp") / "models" / f"{kind}-{digest.hexdigest()[:32]}.npz"

    def load(self, restore: Callable[[Stored], Model]) -> Model | None:
        try:
            model = read_model(self.path.read_bytes(), self.path.name, self.kind, self.version, restore)
        except (OSError, InputError):
            return None
        with contextlib.suppress(OSError):
            self.path.touch()
        return model

    def store(self, stored: Stored) -> None:
        with contextlib.suppress(OSError, InputError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.path, model_bytes(stored))
            _trim(self.path.parent)


def _trim(folder: Path) -> None:
    total = 0
    for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > MOST_BYTES:
            path.unlink()

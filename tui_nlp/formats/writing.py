"""Writing a file so that a failure leaves the old one whole."""

import os
from collections.abc import Iterable
from pathlib import Path

from tui_nlp.errors import InputError, reason_of
from tui_nlp.formats import say


def refuse_to_overwrite(path: Path, inputs: Iterable[Path]) -> None:
    """Stop if `path` is one of `inputs`, under any name."""
    try:
        is_input = path.exists() and any(other.exists() and path.samefile(other) for other in inputs)
    except OSError as error:
        raise _unwritable(path, error) from None
    if is_input:
        raise InputError(say("is_input", file=str(path)))


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Write beside `path`, then rename over it. Text is UTF-8 with `\\n` line ends."""
    chunks = [content] if isinstance(content, str | bytes) else content
    encoded = (chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
    try:
        if path.exists() and not path.is_file():  # a device or pipe, which a rename would destroy
            with path.open("wb") as file:
                file.writelines(encoded)
        else:
            _replace(Path(os.path.realpath(path)), encoded)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(say("unwritable", file=str(path), reason=reason_of(error)))


def _replace(target: Path, chunks: Iterable[bytes]) -> None:
    draft = target.with_name(f".tui-nlp-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

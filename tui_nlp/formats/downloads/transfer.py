"""Fetching one file with pooch, which keeps it only if its checksum is right."""

from __future__ import annotations

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import pooch  # type: ignore[import-untyped]
import requests

from tui_nlp.errors import InputError, reason_of
from tui_nlp.formats.downloads import Download, say

CHUNK = 2**15
PATIENCE = 15  # seconds of silence from the server


class _Cancelled(Exception):
    """Carries what `watch` raised past the handlers of network errors."""


class _Receiver:
    """Counts the bytes on their way to the file, since pooch's own progress counts whole chunks."""

    file: BinaryIO

    def __init__(self, size: int, watch: Callable[[int, int], None] | None) -> None:
        self.size, self.watch, self.done = size, watch, 0

    def __call__(self, url: str, draft: str, *_: object) -> None:
        self._report()
        with Path(draft).open("wb") as self.file:
            pooch.HTTPDownloader(chunk_size=CHUNK, timeout=PATIENCE)(url, self, None)

    def write(self, chunk: bytes) -> None:
        self.done += len(chunk)
        if self.done > self.size:
            raise ValueError("longer than the pinned file")
        self.file.write(chunk)
        self._report()

    def flush(self) -> None:
        self.file.flush()

    def _report(self) -> None:
        try:
            if self.watch:
                self.watch(self.done, self.size)
        except Exception as error:
            raise _Cancelled(error) from None


def transfer(download: Download, watch: Callable[[int, int], None] | None) -> Path:
    name, path, host = download.name, download.path, urlsplit(download.url).netloc
    receiver: Any = _Receiver(download.size, watch)
    pooch.get_logger().setLevel(logging.ERROR)  # it would write over the screen
    try:
        pooch.retrieve(download.url, download.checksum, path.name, path.parent, downloader=receiver)
    except _Cancelled as cancelled:
        raise cancelled.args[0] from None
    except requests.HTTPError as error:
        raise InputError(
            say("refused", name=name, host=host, status=getattr(error.response, "status_code", "?"))
        ) from None
    except requests.RequestException as error:
        if receiver.done or isinstance(error, requests.exceptions.ChunkedEncodingError):
            raise InputError(say("cut", name=name, done=receiver.done, size=download.size)) from None
        raise InputError(say("unreachable", name=name, host=host, url=download.url, path=str(path))) from None
    except ValueError:
        raise InputError(say("wrong", name=name)) from None
    except OSError as error:
        reason = reason_of(error)
        raise InputError(say("unwritable", name=name, folder=str(path.parent), reason=reason)) from None
    return path

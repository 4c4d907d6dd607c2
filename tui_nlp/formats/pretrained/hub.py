"""Models of the Hugging Face hub, kept in its usual cache. Only `offer` and `fetch` use the network."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats import downloads
from tui_nlp.formats.pretrained import KNOWN, NotDownloaded, has_extra, need_extra, say
from tui_nlp.formats.pretrained.shelf import CONFIG, TOKENIZERS, WEIGHTS, Files, files_in, needed
from tui_nlp.language import Text

PATIENCE = 10  # seconds to wait for the hub's first answer


class Offer(NamedTuple):
    """What the reader is told before a download."""

    name: str
    about: Text
    size: int  # in bytes
    terms: list[Text]
    files: tuple[str, ...] = (CONFIG, *TOKENIZERS[0], WEIGHTS)

    @property
    def title(self) -> str:
        return self.name

    def is_fetched(self) -> bool:
        return cached(self.name) is not None

    def fetch(self, watch: Callable[[int, int], None] | None = None) -> Path:
        """The model's folder, downloaded unless the cache holds it whole. Whatever `watch` raises cancels this."""
        need_extra()
        if not self.is_fetched():
            done = 0
            for file in self.files:
                done += _download(self.name, file, watch, done, self.size).stat().st_size
        if (found := cached(self.name)) is None:
            raise InputError(say("cut", name=self.name))
        return found.config.parent


def repository_of(name: str) -> str:
    return KNOWN[name].repository if name in KNOWN else name


def cached(name: str) -> Files | None:
    """The model's files, if the cache has them all, under its full name or its short one."""
    if not has_extra():
        return None
    from huggingface_hub import constants

    # The hub documents this layout. Its own look-up imports an HTTP client, which would double the time to launch.
    for repository in dict.fromkeys((repository_of(name), name)):
        home = Path(constants.HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))
        with contextlib.suppress(OSError, ValueError):
            return files_in(home / "snapshots" / (home / "refs" / "main").read_text("utf-8").strip(), name)
    return None


def known_offer(name: str) -> Offer:
    known = KNOWN[name]
    terms = [downloads.say("licence", licence=known.licence), downloads.say("credit", credit=known.credit)]
    return Offer(name, say(f"about.{name}"), known.size, list(terms))


def offer(name: str) -> Offer:
    """For a model that is not one of ours this asks the hub, and refuses one that could not be run."""
    if not has_extra():
        raise InputError(NotDownloaded(name).message)
    if name in KNOWN:
        return known_offer(name)
    if found := cached(name):
        return Offer(name, say("about.other"), sum(found.stamp[::2]), [say("own_licence")])
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    from tui_nlp.formats.pretrained.architectures import read_config

    read_config(_download(name, CONFIG), name)
    sizes = {CONFIG: 0}
    with _explained(name):
        for file in (WEIGHTS, *(file for files in TOKENIZERS for file in files)):
            with contextlib.suppress(EntryNotFoundError):
                sizes[file] = get_hf_file_metadata(hf_hub_url(name, file), timeout=PATIENCE).size or 0
    files = sorted(needed(set(sizes), name), key=sizes.__getitem__)
    return Offer(name, say("about.other"), sum(map(sizes.__getitem__, files)), [say("own_licence")], tuple(files))


def _download(
    name: str, file: str, watch: Callable[[int, int], None] | None = None, before: int = 0, total: int = 0
) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Watched(tqdm):  # type: ignore[misc]
        """Takes the place of the hub's progress bar, and draws nothing."""

        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)
            self.received = before + initial

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            if watch:
                watch(min(self.received, total), total)

    with _explained(name):
        return Path(hf_hub_download(repository_of(name), file, etag_timeout=PATIENCE, tqdm_class=Watched))


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn the hub's failures into messages, and keep its log off the screen."""
    from huggingface_hub import errors, logging

    logging.set_verbosity(logging.CRITICAL)
    try:
        yield
    except InputError:
        raise
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        raise InputError(say("absent" if status in (401, 403, 404) else "refused", name=name, status=status)) from None
    except Exception as error:  # each version of the hub has another HTTP client, with errors of its own
        if isinstance(error, OSError) and error.strerror:
            raise InputError(say("unwritable", name=name, reason=error.strerror)) from None
        raise InputError(say("unreachable", name=name)) from None

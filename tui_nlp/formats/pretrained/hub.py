"""Models of the Hugging Face hub, kept in its usual cache. Only `offer` and `fetch` use the network."""

from __future__ import annotations

import contextlib
import logging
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
            _size(self.name, CONFIG)  # with no network this fails at once, where a download tries for 20 seconds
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
    from tui_nlp.formats.pretrained.architectures import read_config

    wanted = (CONFIG, WEIGHTS, *(file for files in TOKENIZERS for file in files))
    sizes = {file: size for file in wanted if (size := _size(name, file))}
    read_config(_download(name, CONFIG), name)
    files = sorted(needed(set(sizes), name), key=sizes.__getitem__)
    return Offer(name, say("about.other"), sum(map(sizes.__getitem__, files)), [say("own_licence")], tuple(files))


def _size(name: str, file: str) -> int | None:
    """None if the model has no such file. One with no configuration is no model."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    with _explained(name):
        try:
            return get_hf_file_metadata(hf_hub_url(repository_of(name), file), timeout=PATIENCE).size
        except errors.HfHubHTTPError as error:
            if file == CONFIG or error.response.status_code not in (403, 404):  # mirrors answer with either
                raise
            return None


def _download(
    name: str, file: str, watch: Callable[[int, int], None] | None = None, before: int = 0, total: int = 0
) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    furthest = 0

    class Watched(tqdm):
        """Takes the place of the hub's progress bars, of which a file may have two, and draws nothing."""

        def __init__(self, **given: Any) -> None:
            super().__init__(**given | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            nonlocal furthest
            self.n += int(n or 0)
            furthest = max(furthest, self.n)
            if watch:
                watch(min(before + furthest, total), total)

    with _explained(name):
        return Path(hf_hub_download(repository_of(name), file, etag_timeout=PATIENCE, tqdm_class=Watched))


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn the hub's failures into messages, and keep its log off the screen."""
    from huggingface_hub import errors

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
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

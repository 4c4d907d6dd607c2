"""Finding a model's files, and the models that a classroom shares."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import NotDownloaded, Source, need_extra, say

CONFIG, WEIGHTS = "config.json", "model.safetensors"
TOKENIZERS = (("tokenizer.json",), ("vocab.json", "merges.txt"), ("vocab.txt",))  # any one of these will do


class Files(NamedTuple):
    """Equal values hold equal models, so this is a safe cache key."""

    name: str
    config: Path
    weights: Path
    tokenizer: tuple[Path, ...]
    stamp: tuple[int, ...]  # the files' sizes and modification times

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.config, self.weights, *self.tokenizer)


class Shelf:
    """The models that this process has opened, by name, the latest last. A guest may open only the presenter's."""

    def __init__(self) -> None:
        self.models: dict[str, Files] = {}
        self.for_guest = False

    def add(self, files: Files) -> None:
        if not self.for_guest:  # a new dictionary, since the server may be reading the old one
            self.models = {name: old for name, old in self.models.items() if name != files.name} | {files.name: files}


SHELF = Shelf()


def files_of(source: Source) -> Files:
    if SHELF.for_guest:
        if source.name not in SHELF.models:
            raise InputError(say("not_shared", name=source.name))
        return SHELF.models[source.name]
    if source.folder:
        need_extra()
        return files_in(source.folder, source.name)
    from tui_nlp.formats.pretrained.hub import cached

    found = cached(source.name)
    if found is None:
        raise NotDownloaded(source.name)
    return found


def files_in(folder: Path, name: str) -> Files:
    try:
        present = {path.name for path in folder.iterdir() if path.is_file()}
        paths = [folder / file for file in needed(present, name)]
        stamp = tuple(number for path in paths for number in (path.stat().st_size, path.stat().st_mtime_ns))
    except OSError as error:
        raise InputError(say("unreadable", name=name, reason=error.strerror)) from None
    return Files(name, paths[0], paths[1], tuple(paths[2:]), stamp)


def needed(present: set[str], name: str) -> list[str]:
    """Which of a model's files are read: its configuration, its weights, and those of its tokenizer."""
    tokenizer = next((files for files in TOKENIZERS if present.issuperset(files)), None)
    if CONFIG not in present:
        raise InputError(say("lacks", name=name, file=CONFIG))
    if WEIGHTS not in present:
        pickled = any(file.endswith((".bin", ".pt", ".pth", ".ckpt")) for file in present)
        key = "sharded" if f"{WEIGHTS}.index.json" in present else "pickled" if pickled else "lacks"
        raise InputError(say(key, name=name, file=WEIGHTS))
    if tokenizer is None:
        raise InputError(say("lacks", name=name, file=TOKENIZERS[0][0]))
    return [CONFIG, WEIGHTS, *tokenizer]

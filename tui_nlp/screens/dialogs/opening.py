"""Opening a file: a problem file, or data for a lesson."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tui_nlp import lessons
from tui_nlp.formats import downloads
from tui_nlp.screens import say
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.fetching import Fetching
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.screens.home import open_problem
from tui_nlp.screens.page import Command
from tui_nlp.screens.talk.playing import play
from tui_nlp.steps.kinds import File
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import ENDINGS
from tui_nlp.talks.talk import Talk, read_talk_or_problem

MOST_FILES = 2_000


class FileChooser(Menu):
    """What is typed is a path: its folder is listed, and its last part filters the list."""

    def __init__(self, desk: Desk, current: Problem | None) -> None:
        self.current, self.catalogue = current, downloads.catalogue()
        super().__init__(desk, say("open.title"), (), searchable=True)

    def commands(self) -> list[Command]:
        return [Command("tab", "", self._complete, say("hint.complete")), *super().commands()]

    def matching(self) -> Sequence[Entry]:
        typed = self.query.text.strip().strip("'\"")
        folder, stem = os.path.split(typed)
        found = _listing(Path(os.path.expanduser(folder)), stem)  # noqa: PTH111
        self.paths = [os.path.join(folder, name) for name, _ in found]  # noqa: PTH118
        entries = [
            Entry(name, partial(self._enter if size is None else self._open, path), _size(size))
            for path, (name, size) in zip(self.paths, found, strict=True)
        ]
        return [*entries, *self._downloads(typed)]

    def _downloads(self, typed: str) -> list[Entry]:
        entries = [
            Entry(
                name,
                partial(self._fetch, download),
                say("fetch.entry", size=_size(download.size), about=download.about),
            )
            for download in self.catalogue
            if typed.casefold() in (name := f"data:{download.name}")
        ]
        return [Entry(say("fetch.heading")), *entries] if entries else []

    def _fetch(self, download: downloads.Download) -> None:
        use = partial(self._open, f"data:{download.name}")
        use() if downloads.is_fetched(download.name) else self.desk.open(Fetching(self.desk, download, use))

    def _complete(self) -> None:
        if self.selected < len(self.paths):
            self.query.set(self.paths[self.selected], selected=False)
            self.refilter()

    def choose(self, position: int) -> None:
        self.selected = position
        if self.entry and self.entry.action:  # the chooser stays open until the file has been read
            self.entry.action()

    def _enter(self, folder: str) -> None:
        self.query.set(folder, selected=False)
        self.refilter()

    def _open(self, name: str) -> None:
        if name.lower().endswith(ENDINGS):
            found = read_talk_or_problem(Path(name).expanduser())
            play(self.desk, found) if isinstance(found, Talk) else open_problem(self.desk, found)
        elif self.current:
            self._choose_use(self.current, name)
        else:
            self._choose_lesson(lambda lesson: self._choose_use(Problem(lessons.find_lesson(lesson)), name))

    def _choose_lesson(self, then: Callable[[str], object]) -> None:
        entries = [Entry(card.title, partial(then, card.name), card.question) for card in lessons.course()]
        self.desk.open(Menu(self.desk, say("open.which_lesson"), entries))

    def _choose_use(self, problem: Problem, name: str) -> None:
        lesson = problem.lesson
        base = Problem(lesson) if problem.example else problem  # an example's parameters suit only its own data

        def use(option: str) -> None:
            open_problem(self.desk, base.with_options({option: name}, self.desk.origin))

        options = [option for option, setting in lesson.settings.items() if isinstance(setting.kind, File)]
        entries = [Entry(option, partial(use, option), lesson.describe(option)) for option in options]
        self.desk.open(Menu(self.desk, say("open.which_use", file=Path(name).name), entries))


def _listing(folder: Path, stem: str) -> list[tuple[str, int | None]]:
    """Names that hold `stem`, with their sizes; a folder has none, and ends in a separator."""
    found: list[tuple[str, int | None]] = [(".." + os.sep, None)] if stem in ("", "..") else []
    try:
        names = [path.name for path in folder.iterdir() if stem.casefold() in path.name.casefold()]
        for name in sorted(names, key=lambda name: (name != stem, name.casefold()))[:MOST_FILES]:
            path = folder / name
            if name.startswith(".") and not stem.startswith("."):
                continue
            if path.is_dir() or path.is_file():
                found.append((name + os.sep, None) if path.is_dir() else (name, path.stat().st_size))
    except (OSError, ValueError):
        pass  # a folder that cannot be listed shows as empty
    return found


def _size(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"

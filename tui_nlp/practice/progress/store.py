"""Keeping the record in a file that other copies of the app may be writing too."""

from __future__ import annotations

import dataclasses
import itertools
import json
import threading
from pathlib import Path

from tui_nlp import lessons
from tui_nlp.errors import InputError, reason_of
from tui_nlp.formats.writing import write_atomically
from tui_nlp.language import Text
from tui_nlp.practice.progress import say
from tui_nlp.practice.progress.record import Done, NewerError, Place, Record, from_json, to_json
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import problem_from_table, problem_table

SAVE_DELAY = 0.5  # seconds from a change to its save, which is all that a kill can lose
LOCK_PATIENCE = 2.0  # seconds
LARGEST_PLACE = 1_000_000  # characters of typed or piped input; a file is kept as its path


class Progress:
    """Changes show in `record` at once. A timer's thread adds them to whatever the file holds by then."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.trouble: Text = ""  # what the reader should know about the file
        self._damage: Text = ""  # the one trouble that a later save does not end
        self._unsaved = Record()
        self._changing, self._saving = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._seen: tuple[Problem | None, Place, bool] = (None, Place(), False)
        self._root = Path(self.path.anchor)  # paths are kept relative to it, so the working folder does not matter
        try:
            self.record = self._read(set_aside=False)
        except (OSError, NewerError) as error:
            self.record, self.trouble = Record(), self._explain(error)

    @classmethod
    def of_user(cls) -> Progress:
        from platformdirs import user_data_path

        return cls(user_data_path("tui-nlp", appauthor=False) / "progress.json")

    def visited(self, problem: Problem, step: int, at_end: bool) -> None:
        """Note the step on screen. Noting the same one again costs nothing."""
        seen, place, was_at_end = self._seen
        if problem is not seen:
            table = problem_table(problem.at(None), self._root)
            fits = len(json.dumps(table, ensure_ascii=False, default=str)) <= LARGEST_PLACE
            place = Place(table if fits else {}, step, problem.example or "")
        elif (step, at_end) == (place.step, was_at_end):
            return
        name, place = problem.lesson.card.name, place._replace(step=step)
        self._seen = (problem, place, at_end)
        own = {name: place} if place.problem and not place.example else {}
        self._add(Record({name: Done(at_end)}, {name: place}, last=name, own=own))

    def practised(self, lesson: str, right: int, asked: int, level: int | None) -> None:
        """Note a finished problem; `level` is None unless it was a fresh one."""
        self._add(Record({lesson: Done(False, 1, right, asked, (level or 0) if right == asked else 0)}))

    def answered(self, question: str, right: bool) -> None:
        self._add(Record(answers={question: right}))

    def left_off(self, lesson: str) -> Problem:
        """The problem on which a lesson was left, or an `InputError` if, say, its file has gone."""
        return self._problem(lesson, self.record.places[lesson])

    def own_input(self, lesson: str) -> Problem | None:
        """What the user last entered in a lesson, if it can still be read."""
        try:
            return self._problem(lesson, self.record.own.get(lesson, Place()))
        except InputError:
            return None

    def _problem(self, lesson: str, place: Place) -> Problem:
        if not place.problem:
            raise InputError(say("too_large"))
        problem = problem_from_table({**place.problem, "lesson": lesson}, lessons.find_lesson, Origin(self._root))
        return dataclasses.replace(problem, step=place.step, example=place.example or None)

    def _add(self, change: Record) -> None:
        with self._changing:
            self.record, self._unsaved = self.record.plus(change), self._unsaved.plus(change)
            if self._timer is None:
                self._timer = threading.Timer(SAVE_DELAY, self.save)
                self._timer.start()

    def save(self) -> None:
        """Write what is unsaved, if anything is. What cannot be written waits for the next save."""
        with self._saving:
            with self._changing:
                if self._timer:
                    self._timer.cancel()
                changes, self._unsaved, self._timer = self._unsaved, Record(), None
            if changes == Record():
                return
            try:
                stored = self._write(changes)
            except (OSError, InputError, NewerError) as error:
                with self._changing:
                    self._unsaved, self.trouble = changes.plus(self._unsaved), self._explain(error)
            else:
                with self._changing:
                    self.record = stored.plus(self._unsaved)

    def _write(self, changes: Record) -> Record:
        from filelock import FileLock

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds what the user typed
        with FileLock(self.path.with_suffix(".lock"), timeout=LOCK_PATIENCE):
            self.trouble = self._damage
            stored = self._read(set_aside=True).plus(changes)
            write_atomically(self.path, to_json(stored))
        return stored

    def _read(self, set_aside: bool) -> Record:
        """Reading needs no lock, as the file is only ever replaced whole. Setting it aside does."""
        try:
            return from_json(self.path.read_bytes())
        except FileNotFoundError:
            return Record()
        except ValueError:
            if set_aside:
                names = (self.path.with_suffix(f".damaged-{number}.json") for number in itertools.count(1))
                self.path.rename(next(name for name in names if not name.exists()))
            self.trouble = self._damage = say("damaged", folder=str(self.path.parent))
            return Record()

    def _explain(self, error: Exception) -> Text:
        if isinstance(error, InputError):
            return error.message
        if isinstance(error, NewerError):
            return say("newer", file=str(self.path))
        return say("unsaved", file=str(self.path), reason=reason_of(error))

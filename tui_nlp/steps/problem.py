"""A problem: a lesson, its input, its forks and a step. It is all there is to save, share or reopen."""

from __future__ import annotations

import dataclasses
import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.steps import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Forks, Origin
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.run import Run
from tui_nlp.steps.step import Link

MAX_FORKS = 2_000


@dataclasses.dataclass(frozen=True)
class Problem:
    lesson: Lesson
    values: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # the settings that were given
    forks: tuple[Fork, ...] = ()
    step: int | None = None  # None where no step was asked for
    answer: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # a student's work
    example: str | None = None  # the built-in example that this still is
    path: Path | None = None  # the file it came from
    file_remarks: tuple[Text, ...] = dataclasses.field(default=(), compare=False)  # from reading that file

    def run(self) -> Run:
        if len(self.forks) > MAX_FORKS:
            raise InputError(say("too_many_forks", limit=MAX_FORKS))
        return self.lesson.build(self.lesson.input_type(**self.values), self.forks)

    def value(self, name: str) -> Any:
        return self.values.get(name, self.lesson.settings[name].default)

    def with_options(self, options: Mapping[str, object], origin: Origin) -> Problem:
        """This problem with options as they were typed or written; None puts one back to its default.

        Old forks and the step belong to the old input, so only a change of display keeps them.
        """
        settings, changes, forks = self.lesson.settings, {}, list[Fork]()
        for name, raw in options.items():
            if name not in settings:
                close = difflib.get_close_matches(name, settings, 1) or list(settings)
                raise InputError(say("unknown_key", key=name, lesson=self.lesson.card.name, keys=tuple(close)))
            try:
                value = settings[name].default if raw is None else settings[name].kind.read(raw, origin)
            except InputError as error:
                raise InputError(say("in_key", key=name, problem=error.message)) from None
            if isinstance(settings[name].kind, Forks):
                forks += value
            else:
                changes[name] = value
        changed = [name for name, value in changes.items() if value != self.value(name)]
        given = [settings[name] for name in changed if options[name] is not None]
        dropped = {name for setting in given for name in setting.replaces + setting.retunes * bool(self.example)}
        values = {name: value for name, value in self.values.items() if name not in dropped} | changes
        values = {name: value for name, value in values.items() if options.get(name, value) is not None}
        if all(settings[name].display_only for name in changed):
            return dataclasses.replace(self, values=values, forks=(*self.forks, *forks))
        return dataclasses.replace(self, values=values, forks=tuple(forks), step=None, example=None)

    def with_fork(self, fork: Fork, discard_later: bool = True) -> Problem:
        """This problem with one more fork, which takes the place of an earlier change to the same thing."""
        kept = [old for old in self.forks if old[:3] != fork[:3] and not (discard_later and old.step > fork.step)]
        return dataclasses.replace(self, forks=(*kept, fork), step=fork.step)

    def following(self, link: Link) -> Problem:
        return self.with_options(link.options, Origin(folder=None)).at(link.step)

    def at(self, step: int | None) -> Problem:
        return dataclasses.replace(self, step=step)

    def original(self) -> Problem:
        return dataclasses.replace(self, forks=())

    def data(self) -> list[Data]:
        """Every file or inline text among the values, some of which hold several."""
        groups = (value if isinstance(value, tuple) else (value,) for value in self.values.values())
        return [value for group in groups for value in group if isinstance(value, Data)]

    def input_paths(self) -> list[Path]:
        return [data.path for data in self.data() if data.path]

    def remarks(self, run: Run) -> list[Text]:
        """What the reader should know about this run and the files it read."""
        return [*self.file_remarks, *(remark for data in self.data() for remark in data.remarks), *run.remarks]

    def title(self) -> Text:
        """The example's name, if this is one."""
        return self.lesson.say(f"example.{self.example}") if self.example in self.lesson.card.examples else ""

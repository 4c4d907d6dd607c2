"""What a lesson declares. Its command-line options, problem-file keys and edit form all derive from this."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tui_nlp.language import Bilingual, Catalog, Text
from tui_nlp.steps import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Kind
from tui_nlp.steps.run import Run


class Setting(NamedTuple):
    """One field of a lesson's input."""

    kind: Kind
    default: Any
    own_input: bool  # giving it starts from nothing, not from the first example
    replaces: tuple[str, ...]  # inherited settings that it makes meaningless, as new text does an old gold tree
    retunes: tuple[str, ...]  # parameters that a built-in example chose for its own data; a user's are kept
    hotkey: str  # a key that cycles a choice or asks for a value, without the edit form
    display_only: bool  # changing it keeps the step and the forks


def setting(
    kind: Kind,
    default: Any,
    *,
    own_input: bool = False,
    replaces: tuple[str, ...] = (),
    retunes: tuple[str, ...] = (),
    hotkey: str = "",
    display_only: bool = False,
) -> Any:
    """Declare a field of an input dataclass. The lesson's catalog describes it under `option.<name>`."""
    declared = Setting(kind, default, own_input, replaces, retunes, hotkey, display_only)
    return dataclasses.field(default=default, metadata={"setting": declared})


class Card(NamedTuple):
    """A lesson's `lesson.toml`: what the course map shows without importing the lesson."""

    name: str
    folder: Path
    chapter: str
    order: int
    title: Bilingual
    question: Bilingual
    examples: tuple[str, ...]  # problem files in `examples/`; the first is the default
    experiments: tuple[str, ...]  # likewise, for "try this"
    needs: tuple[str, ...]  # lessons to take first
    preview: int  # the step of the first example that the course map shows


@dataclasses.dataclass(frozen=True)
class Lesson:
    """The `LESSON` of a lesson's package.

    Its catalog holds `intro`, `limits`, `option.<name>`, `example.<name>`, and `try.<name>.question` and `.look`.
    """

    card: Card
    say: Catalog
    input_type: type
    build: Callable[[Any, Sequence[Fork]], Run]
    saves: str = ""  # a usual name for the file of `--save`, if there is one
    labels: bool = False  # whether it offers `--output`
    labels_from: tuple[str, ...] = ("test",)  # the settings of which `--output` needs one

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(self.input_type)}

    def describe(self, name: str) -> Text:
        """What a setting means: the lesson's own words, or the usual ones for `seed`, `sentence` and the like."""
        return self._own_or_usual(f"option.{name}")

    @property
    def saved_as(self) -> Text:
        """A word or two for what `--save` writes."""
        return self._own_or_usual("save.as")

    def _own_or_usual(self, key: str) -> Text:
        return self.say(key) if key in self.say else say(key)

"""What Tab offers in a shell. It is imported only while click is completing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial

import click
from click.shell_completion import BashComplete, CompletionItem, add_completion_class

from tui_nlp import lessons
from tui_nlp.cli.help import about_command, about_option
from tui_nlp.formats import downloads
from tui_nlp.formats.data import DOWNLOAD_PREFIX, STARTER_FOLDER, STARTER_PREFIX
from tui_nlp.formats.pretrained import KNOWN, TINY
from tui_nlp.language import Text, render
from tui_nlp.steps.kinds import Choice, File
from tui_nlp.steps.lesson import Lesson

Offer = Callable[[str], list[CompletionItem]]  # from what has been typed of a word


class Offered(click.types.StringParamType):
    def __init__(self, offer: Offer) -> None:
        self.offer = offer

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return self.offer(incomplete)


def with_offers(command: click.Command, prefix: str = "") -> click.Command:
    """A copy of the command that knows the values of those parameters which click takes as any text."""
    if command.name in lessons.names():
        offers = _lesson_offers(lessons.find_lesson(command.name))
    else:
        offers = {"lesson": lesson_names, "names": _fetchable, "file": _talks, "talk": _talks}
    command = copy(command)
    command.params = list(map(copy, command.params))
    name = f"{prefix}{command.name}"
    command.help = render(about_command(name))
    for parameter in command.params:
        if isinstance(parameter, click.Option) and not parameter.hidden:
            parameter.help = render(about_option(name, parameter.name or ""))
        if parameter.name in offers:
            parameter.type = Offered(offers[parameter.name])
    if isinstance(command, click.Group):
        command.commands = {key: with_offers(part, f"{name}-") for key, part in command.commands.items()}
    return command


def lesson_names(typed: str) -> list[CompletionItem]:
    """From the cards, so that no lesson is imported."""
    return described({card.name: card.title for card in lessons.course()}, typed)


def _lesson_offers(lesson: Lesson) -> dict[str, Offer]:
    titles = {name: lesson.say(f"example.{name}") for name in lesson.card.examples}
    titles |= {name: lesson.say(f"try.{name}.question") for name in lesson.card.experiments}
    offers: dict[str, Offer] = {"example": partial(described, titles)}
    for name, setting in lesson.settings.items():
        if isinstance(setting.kind, Choice):
            offers[name] = partial(_plain, setting.kind.choices)
        elif isinstance(setting.kind, File):
            offers[name] = _data
        elif "FOLDER" in setting.kind.metavar:
            offers[name] = _models
    return offers


def _plain(names: Iterable[str], typed: str) -> list[CompletionItem]:
    return described(dict.fromkeys(names, ""), typed)


def described(names: Mapping[str, Text], typed: str) -> list[CompletionItem]:
    # Commas go, since fish's script ends a description at the first.
    return [
        CompletionItem(name, help=render(about).replace(",", ""))
        for name, about in names.items()
        if name.startswith(typed)
    ]


def _downloads(typed: str, prefix: str = "") -> list[CompletionItem]:
    return described({prefix + download.name: download.about for download in downloads.catalogue()}, typed)


def _fetchable(typed: str) -> list[CompletionItem]:
    return [*_downloads(typed), *_plain(KNOWN, typed)]


def _data(typed: str) -> list[CompletionItem]:
    if typed.startswith(DOWNLOAD_PREFIX):
        return _downloads(typed, DOWNLOAD_PREFIX)
    if typed.startswith(STARTER_PREFIX):
        return _plain(sorted(STARTER_PREFIX + path.stem for path in STARTER_FOLDER.glob("*.conllu")), typed)
    return [CompletionItem(typed, "file")]


def _models(typed: str) -> list[CompletionItem]:
    return _plain([*KNOWN, TINY.name], typed) or [CompletionItem(typed, "dir")]


def _talks(typed: str) -> list[CompletionItem]:
    """Files, and the talks that come with the app. Bash turns to files only when there is nothing else."""
    from tui_nlp.talks.talk import shipped_talks

    shipped = _plain(shipped_talks(), typed) if len(typed) > 2 else []
    return [CompletionItem(typed, "file"), *shipped]


@add_completion_class
class Bash(BashComplete):
    """Bash takes `data:ewt` for three words, and replaces only the last."""

    kept = ""

    def get_completion_args(self) -> tuple[list[str], str]:
        words, typed = super().get_completion_args()
        if words and typed == ":":
            self.kept, typed = words.pop() + ":", ""
        elif words[1:] and words[-1] == ":":
            words, self.kept = words[:-2], words[-2] + ":"
        return words, self.kept + typed

    def format_completion(self, item: CompletionItem) -> str:
        return super().format_completion(CompletionItem(item.value.removeprefix(self.kept), item.type))

"""Key help and the command palette, both made from the commands of the page beneath."""

from __future__ import annotations

from functools import partial

from tui_nlp import lessons
from tui_nlp.drawing.canvas import MARKERS, Pen
from tui_nlp.drawing.text import crop, width_of
from tui_nlp.screens import say
from tui_nlp.screens.chrome import key_name
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.screens.dialogs.reading import WIDTH, Reading
from tui_nlp.screens.page import Command
from tui_nlp.steps.views import Role

LEGEND = (Role.ACTIVE, Role.READ, Role.CHOSEN, Role.WRONG, Role.AT_RISK, Role.PENDING)
KEY_COLUMN = 11


def _keys(command: Command) -> str:
    return " ".join(map(key_name, command.keys.split()))


class KeyHelp(Reading):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, say("command.keys"), ())
        self.described = [command for command in desk.commands() if command.label and command.keys]

    def lines(self, pen: Pen) -> list[list[tuple[int, str, str]]]:
        look, half = pen.look, (len(self.described) + 1) // 2
        lines: list[list[tuple[int, str, str]]] = [[] for _ in range(half + 2)]
        for position, command in enumerate(self.described):
            x = position // half * (WIDTH // 2)
            label = crop(look.say(command.label), WIDTH // 2 - KEY_COLUMN - 1)
            lines[position % half] += [(x, look.say(_keys(command)), "accent"), (x + KEY_COLUMN, label, "plain")]
        x = 0
        for role in LEGEND:
            text = look.say(say(f"role.{role}")).join(MARKERS[role]).strip()
            lines[-1].append((x, text, role))
            x += width_of(text) + 2
        return lines


class Palette(Menu):
    def __init__(self, desk: Desk) -> None:
        from tui_nlp.screens.home import course_commands, open_lesson

        commands = [*desk.commands(), *course_commands(desk)]
        entries = [Entry(command.label, command.action, _keys(command)) for command in commands if command.label]
        entries += [
            Entry(say("command.lesson", title=card.title), partial(open_lesson, desk, card.name), card.name)
            for card in lessons.course()
        ]
        super().__init__(desk, say("command.palette"), entries, searchable=True)

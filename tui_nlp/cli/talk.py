"""`tui-nlp open` on a talk: playing it, or printing its handout."""

from __future__ import annotations

from functools import partial

from tui_nlp.cli.lesson import Wishes
from tui_nlp.cli.terminal import ProgressLine, current_look, emit, on_terminal
from tui_nlp.errors import InputError
from tui_nlp.talks import say
from tui_nlp.talks.talk import Talk


def show_talk(talk: Talk, wishes: Wishes, notes: bool) -> None:
    """`wishes.step` names a stop, counting from 1."""
    number, count = wishes.step, len(talk.stops)
    if wishes.result or wishes.form == "json":
        raise InputError(say("no_result"))
    if number is not None and not -count <= number <= count:
        raise InputError(say("no_stop", number=number, last=count))
    position = (number - 1 if number > 0 else number % count) if number else 0
    if on_terminal() and not wishes.form and not notes:
        from tui_nlp.cli.screen import run_app
        from tui_nlp.screens.talk.playing import play

        run_app(partial(play, talk=talk, position=position))
    else:
        from tui_nlp.talks.handout import handout

        look, positions = current_look(), None if number is None else [position]
        with ProgressLine(look) as progress:
            pieces = handout(talk, wishes.form or "text", look, positions, notes, progress)
        emit(pieces)

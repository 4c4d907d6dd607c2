"""What each piece of a pattern means, and what each step does."""

from __future__ import annotations

import math
import re

from tui_nlp.engines.words import regex
from tui_nlp.engines.words.regex import Close, Move, Saved
from tui_nlp.engines.words.regex_tree import Backreference, Characters, Group, Piece, Place, Repeat
from tui_nlp.language import Text
from tui_nlp.lessons.regex import say
from tui_nlp.lessons.regex.trace import Trace

END_SPACES = re.compile(r"\A[ \u3000]+|[ \u3000]+\Z")


def short(text: str, room: int = 16) -> str:
    """Text with the spaces at its ends made visible, and its middle left out if it is long."""
    shown = text if len(text) <= room else f"{text[: room // 2]}…{text[1 - room // 2 :]}"
    return END_SPACES.sub(lambda spaces: "␣" * len(spaces[0]), shown)


def meaning(piece: Piece) -> Text:
    """A few words for the key beside the pattern."""
    key = f"shorthand_{piece.text[1]}" if piece.kind == "shorthand" else piece.kind
    key = "negated" if piece.text.startswith("[^") else "close_group" if key == "close" and piece.number else key
    what = say(f"piece.{key}", number=piece.number)
    if piece.repeat is None:
        return what
    least, most = piece.repeat.least, piece.repeat.most
    times = "exactly" if least == most else "or_more" if math.isinf(most) else "between"
    possessive = piece.text.endswith(("*+", "++", "?+", "}+")) and not piece.text.startswith("\\" + piece.text[-2])
    manner = "fixed" if least == most else "possessive" if possessive else "greedy" if piece.repeat.greedy else "lazy"
    return say(f"manner.{manner}", what=what, times=say(f"times.{times}", least=least, most=most))


def written(trace: Trace, piece: int) -> str:
    pieces = trace.pattern.pieces
    return short(pieces[piece].text) if piece < len(pieces) else ""


def piece_of(move: Move) -> int:
    piece: int = getattr(move.node, "piece", 0)
    return piece


def way_back(trace: Trace, saved: Saved) -> Text:
    return say(f"way.{saved.way}", piece=written(trace, saved.node.piece))


def opening(trace: Trace) -> Text:
    return say("step.start", pattern=short(trace.query.source, 30))


def closing(trace: Trace) -> Text:
    count, steps = len(trace.matches), trace.last
    if trace.stopped:
        return say("step.stopped" if trace.blew_up else "step.too_long", limit=trace.limit)
    if not count:
        return say("step.nothing", steps=steps)
    key = "step.first" if trace.query.first else "step.done"
    return say(key, count=count, steps=steps, backs=len(trace.backs), match=short(trace.matched(0)))


def narration(trace: Trace, step: int) -> Text:
    move = trace.move(step)
    said = _move(trace, step, move)
    if move.after is None:
        return say("step.and", first=said, second=_after_failure(trace, step))
    return say("step.and", first=say("step.forced"), second=said) if step in trace.flipped else said


def _after_failure(trace: Trace, step: int) -> Text:
    if step == len(trace.moves):
        return say("then.over")
    if trace.move(step + 1).kind == "back":
        return say("then.back")
    return say("then.next", position=trace.start(step) + 1)


def _move(trace: Trace, step: int, move: Move) -> Text:
    node, position, text = move.node, move.before.position, trace.text
    piece, fits = written(trace, piece_of(move)), "fits" if move.after else "fails"
    here = say("character", character=short(text[position])) if position < len(text) else say("the_end")
    if move.kind == "back":
        return _back(trace, move)
    if move.kind == "match":
        return _match(trace, trace.found_by(step) - 1)
    if isinstance(node, Characters):
        return say(f"step.character_{fits}", piece=piece, here=here, position=position)
    if isinstance(node, Place):
        if node.name == "anywhere":
            return say("step.empty")
        return say(f"step.place_{fits}", piece=piece, position=position, place=say(f"piece.{node.name}"))
    if isinstance(node, Backreference):
        span = move.before.groups[node.number]
        wanted = short(text[slice(*span)]) if span else ""
        return say(f"step.recall_{fits if span else 'unset'}", piece=piece, wanted=wanted, number=node.number)
    if isinstance(node, Close):
        taken = short(text[node.position : position])
        kind = node.group.kind if node.group.kind in ("capture", "atomic") else "found" if move.after else "forbidden"
        return say(f"step.{kind}", number=node.group.number, taken=taken, position=node.position)
    if isinstance(node, Group):
        return say(f"step.{'no_room' if move.kind == 'no_room' else node.kind}", position=position, width=node.width)
    forced = "_forced" if isinstance(node, Repeat) and step in trace.flipped and move.kind != "full" else ""
    return say(f"step.{move.kind}{forced}", piece=piece, here=here)


def _back(trace: Trace, move: Move) -> Text:
    saved = move.before.saved
    assert saved
    given = trace.text[saved.state.position : move.before.position]
    way = saved.way
    if way == "stop" and given and isinstance(saved.node, Repeat):  # later pieces may have read further than it took
        way, given = "give_back" if isinstance(saved.node.body, Characters) else "undo", given[0]
    piece = written(trace, saved.node.piece)
    return say(f"back.{way}", piece=piece, given=short(given), step=saved.step, position=saved.state.position)


def _match(trace: Trace, match: int) -> Text:
    start, end = trace.span(match)
    said = say("step.match" if end > start else "step.empty_match", match=short(trace.matched(match)), start=start)
    if trace.query.replacement is not None:
        new = short(regex.expand(trace.query.replacement, trace.text, trace.matches[match]))
        return say("step.and", first=said, second=say("then.replace", new=new))
    saved = trace.move(trace.match_steps[match]).before.saved
    return say("step.and", first=said, second=say("then.dropped", count=saved.depth)) if saved else said

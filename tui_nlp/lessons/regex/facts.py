"""Why: where the matcher stands, and how it came there."""

from __future__ import annotations

from tui_nlp.engines.words.regex import Close
from tui_nlp.engines.words.regex_tree import Group
from tui_nlp.language import subscript
from tui_nlp.lessons.regex import say
from tui_nlp.lessons.regex.prose import meaning, narration, short, way_back
from tui_nlp.lessons.regex.trace import Trace
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Ref


def explain(trace: Trace, ref: Ref) -> Fact:
    number = int(ref[1]) if len(ref) > 1 else 0
    match ref[0]:
        case "position":
            return position(trace, number)
        case "start":
            return Fact(ref, say("name.start"), trace.start(number), note=say("fact.start"))
        case "piece":
            piece = trace.pattern.pieces[number]
            return Fact(ref, short(piece.text, 30), meaning(piece), note=say("fact.piece"))
        case "length":
            return length(trace, number)
        case "saved":
            saved = trace.state(number).saved
            assert saved
            note = say("fact.saved", step=number, way=way_back(trace, saved))
            return Fact(ref, say("name.saved", step=number), saved.state.position, _before(trace, number), note=note)
        case "group":
            start, end = trace.state(number).groups[int(ref[2])] or (0, 0)
            note = say("fact.group", start=start, end=end)
            return Fact(ref, say("name.group", number=ref[2]), f"“{short(trace.text[start:end], 30)}”", note=note)
        case "growth":
            note = say("fact.growth", text=short(trace.shortened(number), 42))
            return Fact(ref, say("name.growth", size=number), trace.growth[number], note=note)
        case "limit":
            return Fact(ref, say("name.limit"), trace.limit, note=say("fact.limit"), knob=limit_knob(trace))
    return steps(trace)


def limit_knob(trace: Trace) -> Knob:
    return Knob(say("name.limit"), Fork(0, "limit", value=trace.limit))


def _name(step: int) -> str:
    return "p" + subscript(step)


def _before(trace: Trace, step: int) -> Term:
    """The position that a step goes on from."""
    if parent := trace.parents[step]:
        return Term(trace.state(parent).position, _name(parent), ("position", parent))
    return Term(trace.start(step), say("name.start"), ("start", step))


def position(trace: Trace, step: int) -> Fact:
    move, now = trace.move(step), trace.state(step).position
    fact = Fact(("position", step), say("name.position", symbol=_name(step)), now, note=narration(trace, step))
    if move.kind == "back" and (saved := move.before.saved):
        return fact._replace(expression=Term(now, say("name.saved", step=saved.step), ("saved", saved.step)))
    before, moved = _before(trace, step), now - move.before.position
    if not moved:
        return fact._replace(expression=before)
    distance = Term(abs(moved), say("name.looked") if isinstance(move.node, Close | Group) else "")
    return fact._replace(expression=before + distance if moved > 0 else before - distance)


def length(trace: Trace, match: int) -> Fact:
    step, (start, end) = trace.match_steps[match], trace.span(match)
    span = Term(end, say("name.end"), ("position", step)) - Term(start, say("name.start"), ("start", step))
    note = say("fact.match", match=short(trace.matched(match), 30), step=step)
    return Fact(("length", match), say("name.length"), end - start, span, note=note)


def steps(trace: Trace) -> Fact:
    backs = len(trace.backs)
    parts = Term(trace.last - backs, say("name.tries")) + Term(backs, say("name.backs"))
    return Fact(("steps",), say("name.steps"), trace.last, parts, note=say("fact.steps"))

"""What each action does, and the oracle's reason for it."""

from __future__ import annotations

from tui_nlp.engines.syntax.transitions import (
    ARC_EAGER,
    LEFT_ARC,
    MOVE_NAMES,
    NONE,
    REDUCE,
    RIGHT_ARC,
    SHIFT,
    SWAP,
    WITH_SWAP,
)
from tui_nlp.engines.syntax.trees import ROOT, crossings
from tui_nlp.language import Text
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.actions import Action
from tui_nlp.lessons.parse.trace import Trace


def joined(first: Text, second: Text) -> Text:
    return say("both", first=first, second=second)


def opening(trace: Trace) -> Text:
    start = say("start.buffer", count=trace.length)
    if not trace.gold:
        return joined(start, say("start.by_hand"))
    if trace.best(0) < trace.length:
        return say("start.crossing", **crossing_arcs(trace), best=trace.best(0), count=trace.length)
    return joined(start, say(f"start.{trace.system}", actions=2 * trace.length))


def crossing_arcs(trace: Trace) -> dict[str, Text]:
    one, other = trace.gold_arrows(list(crossings(trace.gold)[0]))
    return {"one": one, "other": other, "system": trace.system}


def effect(trace: Trace, index: int) -> Text:
    """What the action after step `index` does."""
    action, configuration, names = trace.actions[index], trace.configurations[index], trace.names
    left, right = (names[word] for word in trace.pair(configuration))
    if action.move == SHIFT:
        return say("does.shift", word=names[configuration.buffer[0]])
    if not action.builds_arc:
        return say("does.reduce" if action.move == REDUCE else "does.swap", left=left, right=right)
    head, dependent = trace.arc(index, action.move)
    key = "does.push" if trace.system == ARC_EAGER and action.move == RIGHT_ARC else "does.attach"
    return say(key, action=str(action), head=names[head], dependent=names[dependent])


def reason(trace: Trace, index: int) -> Text:
    """Why the oracle makes the action after step `index`."""
    move, configuration, gold, names = trace.moves[index], trace.configurations[index], trace.gold, trace.names
    left, right = trace.pair(configuration)
    words = {"left": names[left], "right": names[right]}
    if move in (LEFT_ARC, RIGHT_ARC):
        head, dependent = trace.arc(index, move)
        if gold[dependent - 1] != head:
            return _lesser_evil(trace, index)
        if trace.system == ARC_EAGER:
            return say("why.eager_arc")
        missing = _missing(trace, index, dependent)
        return say("why.gives_up", word=names[missing[0]]) if missing else say("why.complete", word=names[dependent])
    if move == SWAP:
        return say("why.swap", **words)
    if move == REDUCE:
        deeper = (word for word in configuration.stack[:-1] if _linked(gold, word, right))
        found = next(deeper, None)
        return _lesser_evil(trace, index) if found is None else say("why.reduce", **words, word=names[found])
    if trace.system != ARC_EAGER and left == ROOT:
        return say("why.nothing_to_join" if right == ROOT else "why.root_last")
    if not _linked(gold, left, right):
        return say("why.no_arc", **words)
    head, dependent = (left, right) if gold[right - 1] == left else (right, left)
    if trace.system != ARC_EAGER and (missing := _missing(trace, index, dependent)):
        return say("why.incomplete", arc=trace.arrow(head, dependent), word=names[dependent], missing=names[missing[0]])
    return say("why.not_now", arc=trace.arrow(head, dependent))


def _linked(gold: tuple[int, ...], left: int, right: int) -> bool:
    return gold[right - 1] == left or (left != ROOT and gold[left - 1] == right)


def _missing(trace: Trace, index: int, head: int) -> list[int]:
    """The gold dependents that a word has yet to be given."""
    built = trace.configurations[index].heads
    return [word for word, wanted in enumerate(trace.gold, 1) if wanted == head and built[word - 1] == NONE]


def _lesser_evil(trace: Trace, index: int) -> Text:
    tied = [move for move in trace.legal(index) if move != trace.moves[index] and trace.cost(index, move) <= 0]
    return say("why.tie", others=tuple(MOVE_NAMES[move] for move in tied)) if tied else say("why.least_harm")


def verdict(trace: Trace, index: int) -> Text:
    """What an action that was not the oracle's did to the best score."""
    action, before, now = trace.actions[index], trace.best(index), trace.best(index + 1)
    due = str(trace.labelled(index, Action(trace.due[index])))
    if now < before:
        return say("verdict.drop", due=due, before=before, now=now, count=trace.length)
    if trace.is_error(index):
        return say("verdict.label", label=trace.task.labels[trace.arc(index, action.move)[1] - 1] or "_")
    if action.move == trace.due[index]:
        return say("verdict.same")
    return say("verdict.harmless", due=due, now=now, count=trace.length)


def ending(trace: Trace) -> Text:
    if not trace.gold:
        return say("end.tree", count=trace.last)
    score = trace.score
    if score.labelled == score.words:
        return say("end.gold", count=trace.last)
    return say("end.scores", heads=score.heads, labelled=score.labelled, count=score.words)


def price(trace: Trace, index: int, move: int) -> Text:
    """A legal move's cost, as the list of choices gives it."""
    cost = trace.cost(index, move)
    key = "choice.free" if cost <= 0 else "choice.costs_about" if trace.system == WITH_SWAP else "choice.costs"
    return say(key, cost=cost, best=trace.best_after(index, move), count=trace.length)


def preview(trace: Trace, index: int, move: int) -> Text:
    """What a legal move would do, in a few words."""
    configuration, action = trace.configurations[index], Action(move)
    if action.builds_arc:
        return trace.arrow(*trace.arc(index, move))
    word = configuration.buffer[0] if move == SHIFT else trace.pair(configuration)[0]
    return say(f"choice.{MOVE_NAMES[move].lower()}", word=trace.names[word])

"""What each step of Viterbi says."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.sequences.viterbi import TIE
from tui_nlp.language import Text
from tui_nlp.lessons.trellis import say
from tui_nlp.lessons.trellis.lattice import Lattice, leaders, ranked, ratio
from tui_nlp.lessons.trellis.picture import Scene

MOST_NAMES = 12  # of a path that is spelled out


def joined(first: Text, second: Text) -> Text:
    return say("joined", first=first, second=second) if first and second else first or second


def names(lattice: Lattice, states: Sequence[int]) -> tuple[str, ...]:
    return (*(lattice.states[state] for state in states[:3]), *["…"] * (len(states) > 3))


def opening(lattice: Lattice) -> Text:
    count, length = len(lattice.states), lattice.length
    paths = count**length if length * np.log10(count) < 9 else f"{count}^{length}"
    return say("start", states=count, length=length, paths=paths, cells=count * length)


def column_opening(lattice: Lattice, t: int, state: int) -> Text:
    """What to know about an observation, said at the first cell of its column."""
    if lattice.stepped[t, :state].any():
        return ""
    able, count = int(np.count_nonzero(lattice.free_emission[t] > -np.inf)), len(lattice.states)
    some = say("cell.some", able=able, states=count, word=lattice.hmm.word(t))
    return lattice.hmm.about(t) or (some if able and not lattice.stepped[t].all() else "")


def dead_cell(lattice: Lattice, t: int, state: int) -> Text:
    """Why no path passes through a cell."""
    words = {"state": lattice.states[state], "word": lattice.hmm.word(t)}
    if t in lattice.changes.forced and not lattice.changes.allowed[t, state]:
        return say("cell.other_forced", forced=lattice.states[lattice.changes.forced[t]], **words)
    if not lattice.changes.allowed[t, state]:
        return say("cell.forbidden", **words)
    if lattice.emission[t, state] == -np.inf:
        return say("cell.silent" if (lattice.free_emission[t] > -np.inf).any() else "cell.all_silent", **words)
    return say("cell.unreachable" if t else "cell.no_start", **words)


def cell(lattice: Lattice, t: int, state: int) -> Text:
    words = {"state": lattice.states[state], "word": lattice.hmm.word(t)}
    lead = column_opening(lattice, t, state)
    if lattice.delta[t, state] == -np.inf:
        return joined(lead, dead_cell(lattice, t, state))
    if t in lattice.changes.forced:
        lead = say("cell.forced", **words)
    if t == 0:
        return joined(lead, say("cell.first", **words))
    ways = lattice.ways_into(t, state)
    order, tied = ranked(ways), leaders(ways)
    source = lattice.states[order[0]]
    if len(tied) > 1:
        return joined(lead, say("cell.tie", sources=names(lattice, tied), source=source, **words))
    if len(order) == 1:
        return joined(lead, say("cell.only", source=source, **words))
    margin = ratio(ways[order[0]] - ways[order[1]])
    best = say("cell.best", source=source, runner=lattice.states[order[1]], ratio=margin, **words)
    return joined(lead, best) if lead else joined(best, say("cell.dropped", n=len(order) - 1))


def traced(scene: Scene) -> Text:
    """A step of the backtrace."""
    lattice, t, state = scene.lattice, scene.t, scene.state
    words = {"state": lattice.states[state], "word": lattice.hmm.word(t)}
    after = scene.traced(t + 1) if scene.phase == "back" else None
    if after is None:
        tied, core = leaders(lattice.delta[t] + lattice.end), say("end", **words)
    else:
        tied, core = leaders(lattice.ways_into(t + 1, after)), say("back", after=lattice.states[after], **words)
    if t in lattice.changes.forced:
        return joined(core, say("trace.forced"))
    if len(tied) > 1:
        return joined(core, say("trace.tie", states=names(lattice, tied)))
    if lattice.hmm.gold and lattice.hmm.gold[t] != lattice.states[state]:
        return joined(core, mistake(lattice, t))
    if (leader := scene.misleads(t)) is None:
        return core
    if after is None:
        return joined(core, say("trace.cannot_end", leader=lattice.states[leader]))
    margin = ratio(lattice.delta[t, leader] - lattice.delta[t, state])
    key = "trace.overtaken" if lattice.transition[leader, after] > -np.inf else "trace.blocked"
    return joined(core, say(key, leader=lattice.states[leader], ratio=margin, after=lattice.states[after]))


def mistake(lattice: Lattice, t: int) -> Text:
    assert lattice.hmm.gold
    gold = lattice.hmm.gold[t]
    possible = gold in lattice.states and lattice.free_emission[t, lattice.states.index(gold)] > -np.inf
    return say("trace.wrong" if possible else "trace.impossible", gold=gold, word=lattice.hmm.word(t))


def no_path(lattice: Lattice) -> Text:
    t = lattice.reached
    if t == lattice.length:
        return say("none.end")
    if not (lattice.free_emission[t] > -np.inf).any():
        cause = "none.silent"
    else:
        cause = "none.unreachable" if lattice.changes.allowed[t].all() else "none.forbidden"
    return joined(say("none.dies", position=t + 1), say(cause, word=lattice.hmm.word(t)))


def closing(lattice: Lattice, greedy: Sequence[int], greedy_score: float, parting: int | None) -> Text:
    path = lattice.path_names()
    if path is None:
        return no_path(lattice)
    best = say("done.best", path=" ".join(path[:MOST_NAMES]) + " …" * (len(path) > MOST_NAMES))
    if lattice.hmm.gold:
        wrong = [t for t, gold in enumerate(lattice.hmm.gold) if gold != path[t]]
        if not wrong:
            return joined(best, say("done.right"))
        t = wrong[0]
        first = {"word": lattice.hmm.word(t), "state": path[t], "gold": lattice.hmm.gold[t]}
        return say("done.wrong", wrong=len(wrong), length=len(path), **first)
    if parting is None:
        return joined(best, say("done.same"))
    if greedy_score == -np.inf:
        return joined(best, say("done.stuck", word=lattice.hmm.word(len(greedy))))
    key = "done.parts" if greedy_score < lattice.score - TIE else "done.ties"
    hasty = {"state": lattice.states[greedy[parting]], "word": lattice.hmm.word(parting)}
    return joined(best, say(key, ratio=ratio(greedy_score - lattice.score), **hasty))

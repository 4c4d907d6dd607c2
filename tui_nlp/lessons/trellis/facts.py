"""Where each number of a Viterbi trellis comes from."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tui_nlp.language import subscript
from tui_nlp.lessons.trellis import say
from tui_nlp.lessons.trellis.lattice import Lattice, leaders, ranked
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Ref

MOST_WAYS = 2  # written out in a cell's formula; of more, only the winner is


def explain(lattice: Lattice, ref: Ref) -> Fact:
    if ref[0] in FACTS:
        return FACTS[str(ref[0])](lattice, *ref[1:])
    return lattice.explain(ref)


def delta_term(lattice: Lattice, t: int, state: int) -> Term:
    return lattice.term(lattice.delta[t, state], lattice.symbol("δ", t, state), ("delta", t, state))


def delta(lattice: Lattice, t: int, state: int) -> Fact:
    fact = lattice.fact(lattice.delta[t, state], lattice.symbol("δ", t, state), ("delta", t, state))
    if not lattice.changes.allowed[t, state]:
        return fact._replace(note=say("fact.forbidden"))
    emission = lattice.factor(("emission", t, state))
    if t == 0:
        return fact._replace(expression=lattice.product(lattice.factor(("start", state)), emission))
    sources = ranked(lattice.ways_into(t, state)) or [int(lattice.delta[t - 1].argmax())]
    sources = sorted(sources) if len(sources) <= MOST_WAYS else sources[:1]
    ways = [(delta_term(lattice, t - 1, i), lattice.factor(("transition", i, state))) for i in sources]
    if len(ways) == 1:
        return fact._replace(expression=lattice.product(*ways[0], emission))
    best = apply("max", *(lattice.product(*way) for way in ways))
    return fact._replace(expression=lattice.product(best, emission), rule=delta_rule(lattice, t, state))


def _way_rule(lattice: Lattice, t: int, state: int) -> str:
    move = lattice.logged(lattice.hmm.transition_name("s", lattice.states[state]))
    return lattice.product_rule(lattice.symbol("δ", t - 1), move)


def delta_rule(lattice: Lattice, t: int, state: int) -> str:
    emission = lattice.logged(lattice.hmm.emission_name(lattice.states[state], t))
    return lattice.product_rule(f"max({_way_rule(lattice, t, state)})", emission)


def way(lattice: Lattice, t: int, source: int, state: int) -> Fact:
    """One candidate for a cell."""
    name = f"{lattice.states[source]}{subscript(t)} → {lattice.states[state]}{subscript(t + 1)}"
    expression = lattice.product(delta_term(lattice, t - 1, source), lattice.factor(("transition", source, state)))
    return lattice.fact(lattice.ways_into(t, state)[source], name, ("way", t, source, state), expression)


def pointer(lattice: Lattice, t: int, state: int) -> Fact:
    ref, name = ("psi", t, state), lattice.symbol("ψ", t, state)
    if t == 0 or lattice.psi[t - 1, state] < 0:
        return Fact(ref, name, "–", note=say("fact.no_pointer" if t else "fact.first_pointer"))
    ways, source = lattice.ways_into(t, state), lattice.states[lattice.psi[t - 1, state]]
    note = say("fact.tied_pointer" if len(leaders(ways)) > 1 else "fact.pointer", source=source)
    rule = f"argmax({_way_rule(lattice, t, state)})"
    return Fact(ref, name, source, rule=rule, note=note)


def best(lattice: Lattice) -> Fact:
    """The score of the best path."""
    last, name = lattice.length - 1, lattice.logged("P*")
    if lattice.path is None:
        return lattice.fact(-math.inf, name, ("best",))._replace(note=say("fact.no_path"))
    finals = sorted(ranked(lattice.delta[last] + lattice.end)[:4])
    cells = [delta_term(lattice, last, state) for state in finals]
    expression = apply("max", *cells) if len(cells) > 1 else cells[0]
    return lattice.fact(lattice.score, name, ("best",), expression, f"max {lattice.symbol('δ', last)}")


def path_score(lattice: Lattice, ref: Ref, name: str, path: list[int], score: float) -> Fact:
    """A whole path as the product of its parameters, where it is short enough to write out."""
    fact = lattice.fact(score, lattice.logged(name), ref)
    if len(path) > 50 or not np.isfinite(score):
        return fact._replace(note=say("fact.product" if np.isfinite(score) else "fact.dead_end"))
    moves: list[Ref] = [("start", path[0]), *(("transition", *pair) for pair in pairwise(path))]
    refs = [part for t, move in enumerate(moves) for part in (move, ("emission", t, path[t]))]
    return fact._replace(expression=lattice.product(*map(lattice.factor, refs)))


FACTS: dict[str, Callable[..., Fact]] = {"delta": delta, "way": way, "psi": pointer, "best": best}

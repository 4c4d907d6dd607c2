"""The questions: δ and ψ cell by cell and the path from its end, or α, the likelihood, β and γ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from tui_nlp.engines.sequences.viterbi import Scores, greedy
from tui_nlp.errors import InputError
from tui_nlp.lessons.trellis import facts, marking
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice, leaders, ranked
from tui_nlp.lessons.viterbi.lesson import HmmRun
from tui_nlp.lessons.viterbi.parameters import START_COLUMN, matrix
from tui_nlp.lessons.viterbi.practice import say
from tui_nlp.lessons.viterbi.practice.generate import generate
from tui_nlp.lessons.viterbi.practice.notation import (
    BEST_PARTS,
    CONVENTIONS,
    NOTHING,
    SUM_PARTS,
    divide_path,
    read_state,
)
from tui_nlp.lessons.viterbi.practice.sheet import Sheet
from tui_nlp.lessons.viterbi.typed import TypedHmm
from tui_nlp.steps.formula import Expression, Fact, apply
from tui_nlp.steps.homework import Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture

MOST_CELLS = 1_000


def questions(work: Work) -> Iterator[Question]:
    """The method at hand is asked on screen. The other's tables are marked if they are handed in."""
    marking.match_scale(work)
    run, handed_in = work.run, marking.handed_in(work)
    assert isinstance(run, HmmRun)
    if run.given.method not in ("viterbi", "forward"):
        raise InputError(say("other_method"))
    if run.lattice.delta.size > MOST_CELLS:
        raise InputError(say("too_large", cells=MOST_CELLS))
    for method, parts, asking in (("viterbi", BEST_PARTS, _best_path), ("forward", SUM_PARTS, _sums)):
        if method == run.given.method:
            yield from asking(run, work)
        elif handed_in & set(parts):
            yield from (question._replace(asked=False, step=0) for question in asking(run, work))


def _best_path(run: HmmRun, work: Work) -> Iterator[Question]:
    lattice, sheet, last = run.lattice, Sheet(run.lattice), len(run) - 1
    tables = marking.handed_in(work) & {"viterbi", "log_viterbi"}
    part = "log_viterbi" if lattice.logs and "log_viterbi" in tables else "viterbi"
    for t, state in np.ndindex(lattice.delta.shape):
        step, asked = lattice.step_of(t, state), bool(lattice.stepped[t, state]) and t <= lattice.reached
        fact, slips = _cell(lattice, t, state)
        yield Sum((part, t, state), fact, step, slips, partial(sheet.for_delta, t, state), asked)
        if t:
            yield _pointer(lattice, t, state, step)._replace(picture=partial(sheet.for_pointer, t, state))
    for other in tables - {part}:
        yield from marking.rescaled(lattice, other)
    if lattice.path is None:
        hints = [say("hint.last"), say("hint.no_path", position=min(lattice.reached + 1, lattice.length))]
        read = partial(read_state, lattice.states)
        yield Pick(("path", 0), say("name.path"), last, [NOTHING], hints, read=read, picture=partial(sheet.for_path, 0))
    for t in reversed(range(0 if lattice.path is None else lattice.length)):
        step = min(len(lattice.cells) + lattice.length - t, last)
        yield _state(lattice, work, t, step)._replace(picture=partial(sheet.for_path, t))
    yield from _probabilities(lattice, last)


def _sources(lattice: Lattice, t: int) -> list[int]:
    """The states of column t that a student would weigh."""
    few = len(lattice.states) <= FEW_STATES
    return list(range(len(lattice.states))) if few else sorted(ranked(lattice.delta[t])) or [0]


def _way(lattice: Lattice, t: int, source: int, state: int, transposed: bool = False) -> Expression:
    move = ("transition", state, source) if transposed else ("transition", source, state)
    return lattice.product(facts.delta_term(lattice, t - 1, source), lattice.factor(move))


def _cell(lattice: Lattice, t: int, state: int) -> tuple[Fact, dict[str, Expression]]:
    """δ with every way in written out, since a slip earlier on may change which of them wins."""
    fact = facts.delta(lattice, t, state)
    if fact.expression is None:
        return fact, {}
    emission = lattice.factor(("emission", t, state))
    bases = marking.path_in_other_bases(lattice, t, state) if lattice.logs else {}
    if t == 0:
        return fact, {"emission-forgotten": lattice.factor(("start", state)), **bases}
    sources = _sources(lattice, t - 1)
    ways = [_way(lattice, t, source, state) for source in sources]
    best, mirrored = apply("max", *ways), apply("max", *(_way(lattice, t, i, state, True) for i in sources))
    summed = apply("ln", apply("+", *(apply("exp", way) for way in ways))) if lattice.logs else apply("+", *ways)
    slips = {
        "sum-for-max": lattice.product(summed, emission),
        "transposed": lattice.product(mirrored, emission),
        "emission-forgotten": best,
        "greedy": lattice.product(_way(lattice, t, int(lattice.delta[t - 1].argmax()), state), emission),
        **bases,
    }
    return fact._replace(expression=lattice.product(best, emission), rule=facts.delta_rule(lattice, t, state)), slips


def _names(lattice: Lattice, states: Sequence[int]) -> list[str]:
    return [lattice.states[state] for state in states]


def _figures(lattice: Lattice, scores: Scores) -> tuple[object, ...]:
    return tuple(say("figure", state=lattice.states[i], value=lattice.shown(scores[i])) for i in ranked(scores)[:4])


def _pointer(lattice: Lattice, t: int, state: int, step: int) -> Pick:
    ways, name = lattice.ways_into(t, state), lattice.symbol("ψ", t, state)
    key, read = ("backpointers", t - 1, state), partial(read_state, lattice.states)
    if lattice.psi[t - 1, state] < 0:  # where no path passes, a blank is right, and so is the best way in
        right = [NOTHING, *(_names(lattice, leaders(ways)) or lattice.states)]
        return Pick(key, name, step, right, [say("hint.dead")] * 2, read=read, asked=False)
    slips = {
        "transposed": _names(lattice, leaders(lattice.delta[t - 1] + lattice.transition[state])),
        "greedy": _names(lattice, leaders(lattice.delta[t - 1])),
    }
    hints = [say("hint.pointer", state=lattice.states[state]), say("hint.ways", figures=_figures(lattice, ways))]
    scores = {lattice.states[i]: _way(lattice, t, i, state) for i in _sources(lattice, t - 1)}
    right = _names(lattice, leaders(ways))
    return Pick(key, name, step, right, hints, lattice.states, scores, slips, ref=("psi", t, state))


def _state(lattice: Lattice, work: Work, t: int, step: int) -> Pick:
    """Any state that continues the student's own path, so long as that is one of the best, is right."""
    assert lattice.path is not None
    states, name = lattice.states, say("name.state", position=t + 1, word=lattice.hmm.word(t))
    hasty = {*leaders(lattice.delta[t]), *greedy(*lattice.scores)[0][t : t + 1].tolist()}
    pick = Pick(("path", t), name, step, (), (), states, slips={"greedy": _names(lattice, sorted(hasty))})
    if t == lattice.length - 1:
        hints = [say("hint.last"), say("hint.column", figures=_figures(lattice, lattice.delta[t]))]
        scores: dict[str, Expression] = {states[j]: facts.delta_term(lattice, t, j) for j in _sources(lattice, t)}
        return pick._replace(right=_names(lattice, leaders(lattice.delta[t])), hints=hints, scores=scores)
    after = states.index(work.chosen["path", t + 1])
    onward = _names(lattice, leaders(lattice.ways_into(t + 1, after)))
    sound = _on_a_best_path(lattice, [states.index(work.chosen["path", u]) for u in range(t + 1, lattice.length)])
    right = onward if sound else [states[lattice.path[t]]]
    cell = lattice.symbol("ψ", t + 1, after if sound else int(lattice.path[t + 1]))
    hints = [say("hint.back", cell=cell), say("hint.points", cell=cell, state=right[0])]
    scores = {states[i]: _way(lattice, t + 1, i, after) for i in _sources(lattice, t)} if sound else {}
    follows = [*onward, work.chosen.get(("backpointers", t, after), "")]
    return pick._replace(right=right, hints=hints, scores=scores, follows=follows)


def _on_a_best_path(lattice: Lattice, tail: Sequence[int]) -> bool:
    first = lattice.length - len(tail)
    moves = (tail[u - 1] in leaders(lattice.ways_into(first + u, tail[u])) for u in range(1, len(tail)))
    return tail[-1] in leaders(lattice.delta[-1]) and all(moves)


def _probabilities(lattice: Lattice, step: int) -> Iterator[Sum]:
    """The best path's score on both scales. The one that the table is not in has a ref of its own."""
    best, logged = marking.best(lattice), marking.log_probability(lattice, step)
    if lattice.logs:
        plain = Fact(("best", "exp"), "P*", math.exp(lattice.score), apply("exp", best.term()))
        yield from (logged, Sum(("path_probability",), plain, step, asked=False))
    else:
        slips = {"sum-for-max": apply("+", *marking.last_cells(lattice))}
        yield from (Sum(("path_probability",), best, step, slips, asked=False), logged)


def _sums(run: HmmRun, work: Work) -> Iterator[Question]:
    lattice, sums, sheet, last = run.lattice, run.sums, Sheet(run.lattice), len(run) - 1
    count, places = len(lattice.cells), list(np.ndindex(lattice.delta.shape))

    def ask(part: str, name: str, t: int, state: int, step: int, slips: Mapping[str, Expression]) -> Sum:
        asked = bool(lattice.stepped[t, state]) and t <= lattice.reached and (name, t) != ("beta", lattice.length - 1)
        picture = partial(sheet.for_sums, sums, name, t, state)
        return Sum((part, t, state), sums.explain((name, t, state)), min(step, last), slips, picture, asked)

    for t, state in places:
        before = sums.inflow(t, state).term() if t else lattice.factor(("start", state))
        yield ask("forward", "alpha", t, state, lattice.step_of(t, state), {"emission-forgotten": before})
    yield from _likelihoods(run, min(count + 1, last), partial(sheet.for_sums, sums, "total", lattice.length - 1, 0))
    if lattice.path is None:
        return
    for t, state in sorted(places, key=lambda place: -place[0]):
        step = count + 2 + int(lattice.stepped[t + 1 :].sum() + lattice.stepped[t, :state].sum())
        yield ask("backward", "beta", t, state, step, {})
    for t, state in places:
        yield ask("posteriors", "gamma", t, state, 2 * count + 2 + t, {})


def _likelihoods(run: HmmRun, step: int, picture: Callable[[], Picture]) -> Iterator[Sum]:
    """On both scales, that of the tables first."""
    plain = logged = total = run.sums.total()
    score = run.sums.sums.total
    if run.lattice.logs:
        plain = Fact(("total", "exp"), "P(O)", math.exp(score), apply("exp", total.term()))
    else:
        logged = Fact(("total", "ln"), "ln P(O)", score, apply("ln", total.term()))
    both = [
        Sum(("likelihood",), plain, step, {}, picture),
        Sum(("log_likelihood",), logged, step, marking.other_bases(score), asked=False),
    ]
    yield from reversed(both) if run.lattice.logs else both


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, HmmRun) and isinstance(run.lattice.hmm, TypedHmm)
    hmm = run.lattice.hmm
    moves = np.column_stack([hmm.start, hmm.transition])
    givens = Column(
        matrix(say("moves"), [START_COLUMN, *hmm.states], hmm.states, lambda i, j: Cell(float(moves[i, j])), (0, 0), 0),
        matrix(say("emissions"), hmm.symbols, hmm.states, lambda i, j: Cell(float(hmm.table[i, j])), (0, 0), 0),
    )
    parts = ("viterbi", "backpointers", "path", "path_probability")
    return Task(say("task", observations=tuple(hmm.observations)), givens, parts)


HOMEWORK = Homework(
    say,
    BEST_PARTS | SUM_PARTS,
    questions,
    generate,
    task,
    slips=("sum-for-max", "transposed", "emission-forgotten", "greedy", *marking.BASES),
    conventions=CONVENTIONS,
    dividers={"path": divide_path},
    unbroken=("path",),
)

"""What can be worked by hand: the blended vectors and their cosines, a tree's score, and a probe's selectivity."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import ExplainedRun
from tui_nlp.lessons.bert.probing.blend import MOMENTS, SENTENCES, BlendRun
from tui_nlp.lessons.bert.probing.mix import MixRun
from tui_nlp.lessons.bert.probing.probe_run import ProbeRun
from tui_nlp.lessons.bert.probing.studies import REAL, TASKS
from tui_nlp.lessons.bert.probing.trees import TreeRun
from tui_nlp.steps.formula import Term, apply, terms_of
from tui_nlp.steps.homework import Sum
from tui_nlp.steps.views import Arcs, Cell, Column, Note, Picture, Role, Table


def questions(run: ExplainedRun) -> Iterator[Sum]:
    if isinstance(run, BlendRun):
        yield from _blend(run)
    elif isinstance(run, ProbeRun) and not isinstance(run, MixRun):
        run.reach(2)  # only layer 0 is asked about, which needs no wait
        if isinstance(run, TreeRun) and run.shown.heads:
            yield from _tree(run)
        yield Sum(("selectivity", 0), run.explain(("selectivity", 0)), 2, picture=partial(_counts, run))


def _blend(run: BlendRun) -> Iterator[Sum]:
    for number in SENTENCES:
        neighbours = [run.term("given", word) for word in run.neighbours[number]]
        step = MOMENTS.index(("mean", number))
        yield Sum(("means", number - 1), run.explain(("mean", number)), step, {"no-mean": apply("+", *neighbours)})

        def weighed(step: int = step) -> Picture:
            return Column(Note("", [Cell(say("ask.weight", weight=run.weight))], 76), run.picture(step).parts[0])

        weight, own, mean = run.term("weight"), run.term("mixed", 0), run.term("mean", number)
        slips = {"weights-swapped": (Term(1) - weight) * own + weight * mean}
        yield Sum(("vectors", number - 1), run.explain(("mixed", number)), step + 1, slips, weighed)
        for landmark in SENTENCES:
            fact = run.explain(("cosine", number, landmark))
            dot = {"no-norms": terms_of(fact.expression)[0]} if fact.expression else {}
            yield Sum(("cosines", number - 1, landmark - 1), fact, MOMENTS.index(fact.ref), dot)


def _tree(run: TreeRun) -> Iterator[Sum]:
    def unmarked() -> Arcs:
        arcs = run.arcs(0, REAL)
        return arcs._replace(arcs=[arc._replace(role=Role.PLAIN) for arc in arcs.arcs])

    yield Sum(("path",), run.explain(("path", 0, len(run.words) - 1)), 0, picture=partial(run.arcs, 0, REAL, -1))
    slips = {"per-word": run.term("found", 0) / len(run.words)}
    yield Sum(("sentence_uuas",), run.explain(("sentence", 0)), 1, slips, unmarked)


def _counts(run: ProbeRun) -> Table:
    rows = [[Cell(run.value("right", 0, task)), Cell(run.study.total(task))] for task in TASKS]
    labels = [Cell(say(f"name.real_{run.labels}")), Cell(say("name.control"))]
    return Table(say("ask.counts"), [Cell(say("name.right")), Cell(say("name.all"))], labels, rows)

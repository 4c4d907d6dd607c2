"""The questions: each tag's score, the gold path's, the forward table, ln Z and the path's probability."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.lessons.crf.facts import Facts, log_sum
from tui_nlp.lessons.crf.lesson import CrfRun
from tui_nlp.lessons.crf.practice import say
from tui_nlp.lessons.crf.practice.generate import generate
from tui_nlp.lessons.crf.walk import Moment
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Convention, Homework, Question, Sum, Task, Work
from tui_nlp.steps.kinds import read_number
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Row, Table

MOST_WORDS = 12
Place = tuple[int, int]
NOTHING, EVERYTHING = (0, 0), (MOST_WORDS, 0)


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, CrfRun)
    if run.trainer or len(run.subject.sentence.words) > MOST_WORDS or not run.walk.chain.few:
        raise InputError(say("too_large", words=MOST_WORDS))
    facts, chain = run.walk.facts, run.walk.chain
    cells, total = list(product(range(chain.length), range(len(chain.states)))), run.index_of(Moment("total"))
    for t, tag in cells:
        picture, asked = partial(_asking, run, (t, tag), NOTHING), bool(chain.weights[chain.firing.at(t), tag].any())
        step = run.index_of(Moment("score", t))
        yield Sum(("scores", t, tag), facts.score(t, tag), step, _score_slips(facts, t, tag), picture, asked)
    if chain.gold:
        picture = partial(_asking, run, EVERYTHING, NOTHING)
        alone = apply("+", *(facts.term("score", t, tag) for t, tag in enumerate(chain.gold)))
        yield Sum(("gold_score",), facts.path(), run.index_of(Moment("path")), {"no-transitions": alone}, picture)
    for t, tag in cells:
        picture, step = partial(_asking, run, EVERYTHING, (t, tag)), run.index_of(Moment("alpha", t, tag))
        yield Sum(("log_forward", t, tag), facts.alpha(t, tag), step, _forward_slips(facts, t, tag), picture)
    last = [facts.term("alpha", chain.length - 1, tag) for tag in range(len(chain.states))]
    slips = {"max-for-sum": apply("max", *last), "added-logs": apply("+", *last)}
    yield Sum(("log_z",), facts.log_z(), total, slips, partial(_asking, run, EVERYTHING, EVERYTHING))
    if chain.gold:
        slip = {"divided-scores": facts.path().term() / facts.log_z().term()}
        yield Sum(("gold_probability",), facts.probability(), total, slip, partial(_totals, run))
    for t, tag in cells[::-1]:
        yield Sum(("log_backward", t, tag), facts.beta(t, tag), run.index_of(Moment("marginal")), asked=False)


def _score_slips(facts: Facts, t: int, tag: int) -> dict[str, Expression]:
    rows, names = facts.chain.firing.at(t), facts.chain.firing.names
    own = [facts.weight_term(row, tag) for row in rows if names[row].partition("=")[0][-2:] not in ("-1", "+1")]
    return {"no-neighbours": apply("+", *own or [Term(0.0)])} if len(own) < len(rows) else {}


def _forward_slips(facts: Facts, t: int, tag: int) -> dict[str, Expression]:
    score, tags = facts.term("score", t, tag), range(len(facts.chain.states))
    if not t:
        return {"no-transitions": score}
    before = [facts.term("alpha", t - 1, other) for other in tags]
    ways = [apply("+", *facts.parts("alpha", t, tag, other)) for other in tags]
    backwards = [before[other] + facts.move_term(t, tag, other) for other in tags]
    return {
        "max-for-sum": apply("max", *ways) + score,
        "added-logs": apply("+", *ways) + score,
        "transposed": log_sum(backwards) + score,
        "no-transitions": log_sum(before) + score,
    }


def _asking(run: CrfRun, scores: Place, alpha: Place) -> Picture:
    """The weights, and each table up to a cell."""
    panels = run.walk.panels
    tables = [
        panels.table(kind, filled=partial(_is_before, upto))._replace(spaced=False)
        for kind, upto in (("score", scores), ("alpha", alpha))
    ]
    gold = [panels.paths({})._replace(columns=())] if run.walk.chain.gold else []
    return Row(Column(*tables, *gold), panels.all_weights())


def _is_before(place: Place, t: int, tag: int) -> bool:
    return (t, tag) < place


def _totals(run: CrfRun) -> Picture:
    facts = run.walk.facts.path(), run.walk.facts.log_z()
    values = run.walk.chain.path_score(), run.walk.chain.sums.total
    return Table("", (), [Cell(fact.name) for fact in facts], [[Cell(value)] for value in values])


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, CrfRun)
    words, gold, _ = run.subject.sentence
    text = say("task", words=" ".join(words), gold=" ".join(gold or ()))
    return Task(
        text, run.walk.panels.all_weights(), ("scores", "gold_score", "log_forward", "log_z", "gold_probability")
    )


def _logged(problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    """A forward table of plain sums of exponentials."""
    try:
        table = [[f"{math.log(read_number(item)):.2f}" for item in row] for row in answer["log_forward"]]
    except (KeyError, ValueError):
        return None
    return problem, {**answer, "log_forward": table}


HOMEWORK = Homework(
    say,
    {
        "scores": "table",
        "gold_score": "whole",
        "log_forward": "table",
        "log_z": "whole",
        "gold_probability": "whole",
        "log_backward": "table",
    },
    questions,
    generate,
    task,
    slips=("no-neighbours", "no-transitions", "max-for-sum", "added-logs", "transposed", "divided-scores"),
    conventions={"not-logged": Convention(_logged, accepted=True)},
)

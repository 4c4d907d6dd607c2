"""The questions: each idf or the total, each weight, the cosines with the query, and the nearest vector."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.lessons.vectors.facts import IDF_RULES, TF_RULES, log10, whole
from tui_nlp.lessons.vectors.model import SEARCH
from tui_nlp.lessons.vectors.pictures import as_text, number
from tui_nlp.lessons.vectors.practice import say
from tui_nlp.lessons.vectors.practice.generate import generate
from tui_nlp.lessons.vectors.run import VectorsRun
from tui_nlp.steps.formula import Expression, Fact, apply
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Role, Table


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if not isinstance(run, VectorsRun) or not run.pictures.is_whole or run.method == "one-hot":
        raise InputError(say("not_by_hand"))
    steps = {entry: index for index, entry in enumerate(run.script)}
    yield from _tf_idf(run, steps) if run.method == "tf-idf" else _ppmi(run, steps)
    for vector in run.vectors:
        if vector != SEARCH:
            yield _cosine(run, vector, steps)
    if len(run.others) > 1 and max(run.model.cosines("weights")[run.others]) > 0:
        yield _nearest(run)


def _tf_idf(run: VectorsRun, steps: Mapping[Any, int]) -> Iterator[Sum]:
    facts, recipe = run.facts, run.recipe
    for term in run.dimensions:
        size, df = facts.documents().term(), facts.df(term).term()
        slips: dict[str, Expression] = {}
        if df.value and recipe.idf == "log":
            slips = {"natural-log": apply("ln", size / df), "upside-down": log10(df / size)}
        yield Sum(("idf", term), facts.idf(term), steps["margin", term], slips, partial(_counts, run, term))
    for document in range(len(run.source.names)):
        for term in run.dimensions:
            count, idf = facts.count(document, term).term(), facts.idf(term).term()
            slips = {"raw-count": count * idf} if recipe.tf == "log" else {}
            step = steps.get(("weigh", document, term), steps["keywords",])
            fact, picture = facts.weight(document, term), partial(_counts, run, len(run.dimensions))
            yield Sum(("tf_idf", term, document), fact, step, slips, picture, asked=bool(count.value))


def _ppmi(run: VectorsRun, steps: Mapping[Any, int]) -> Iterator[Sum]:
    facts = run.facts
    yield Sum(("total",), facts.total(), steps["totals",], picture=run.pictures.counts)
    for word in run.vectors:
        for context in run.dimensions:
            slips: dict[str, Expression] = {}
            seen = math.isfinite(facts.pmi_of(word, context))
            if seen:
                ratio = facts.ratio(word, context)
                slips = {"natural-log": apply("max", 0, apply("ln", ratio)), "not-clipped": apply("log₂", ratio)}
            step = steps.get(("weigh", word, context), steps["keywords",])
            picture = partial(run.pictures.counts, margins=len(run.dimensions) * (run.recipe.context_power != 1))
            yield Sum(("ppmi", word, context), facts.weight(word, context), step, slips, picture, asked=seen)


def _counts(run: VectorsRun, known: int) -> Picture:
    """The counts with each df, the first so many idfs, and N."""
    table = run.pictures.counts(margins=known)
    rules = {"tf": TF_RULES[run.recipe.tf], "idf": IDF_RULES[run.recipe.idf]}
    return table._replace(title=say("counts", size=run.space.size, **rules))


def _cosine(run: VectorsRun, other: int, steps: Mapping[Any, int]) -> Sum:
    facts, query = run.facts, run.query
    fact, slips = facts.cosine("weights", query, other), dict[str, Expression]()
    if fact.expression:
        dot = _spelled_out(facts.dot("weights", query, other))
        first, second = (_spelled_out(facts.squares("weights", vector)) for vector in (query, other))
        fact = fact._replace(expression=dot / (apply("√", first) * apply("√", second)))
        slips = {"no-lengths": dot, "no-root": dot / (first * second)}
    step = len(run) - 1 if other == query else steps["compare", run.others.index(other)]
    return Sum(("cosines", other), fact, step, slips, run.pictures.weights, asked=other != query)


def _spelled_out(fact: Fact) -> Expression:
    return fact.expression or fact.term()


def _nearest(run: VectorsRun) -> Pick:
    names, cosines, facts = run.source.names, run.model.cosines("weights"), run.facts
    best, raw = run.model.ranking(1)[0], run.model.ranking(1, "counts")[0]
    right = [names[other] for other in run.others if math.isclose(cosines[other], cosines[best], abs_tol=1e-12)]
    return Pick(
        ("nearest",),
        say("nearest", name=facts.name(run.query)),
        len(run) - 1,
        right,
        [say("hint.nearest"), say("hint.best", name=facts.name(best), cosine=float(cosines[best]))],
        options=[names[other] for other in run.others],
        scores={names[other]: facts.cosine("weights", run.query, other).term() for other in run.others},
        slips={"unweighted": [names[raw]]},
        picture=partial(_cosines, run),
    )


def _cosines(run: VectorsRun) -> Picture:
    cosines, labels = run.model.cosines("weights"), [run.pictures.label(other) for other in run.others]
    cells = [as_text(number(cosines[other], ("cosine", "weights", run.query, other))) for other in run.others]
    return Column(Table("", labels, [Cell("cos", Role.MUTED)], [cells]), run.pictures.weights())


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, VectorsRun)
    recipe, table, name = run.recipe, run.pictures.counts()._replace(title="", heat=None), run.facts.name(run.query)
    if run.method == "ppmi":
        text = say("task.ppmi", name=name, k=whole(recipe.add_k), power=whole(recipe.context_power))
        return Task(text, table, ("total", "ppmi", "cosines"))
    rows = [[*row, Cell(whole(df))] for row, df in zip(table.rows, run.space.df, strict=True)]
    text = say("task.tf-idf", name=name, size=run.space.size, tf=TF_RULES[recipe.tf], idf=IDF_RULES[recipe.idf])
    return Task(text, table._replace(columns=[*table.columns, Cell("df")], rows=rows), ("idf", "tf_idf", "cosines"))


def _under(
    options: Mapping[str, str], problem: Problem, answer: Mapping[str, Any]
) -> tuple[Problem, Mapping[str, Any]] | None:
    if not {"idf", "tf_idf"} & answer.keys() or all(problem.value(name) == options[name] for name in options):
        return None
    return dataclasses.replace(problem, values={**problem.values, **options}, forks=()), answer


HOMEWORK = Homework(
    say,
    {"idf": "list", "tf_idf": "table", "total": "whole", "ppmi": "table", "cosines": "list", "nearest": "whole"},
    questions,
    generate,
    task,
    slips=("natural-log", "upside-down", "raw-count", "not-clipped", "no-lengths", "no-root", "unweighted"),
    conventions={
        "scikit-learn": Convention(partial(_under, {"tf": "raw", "idf": "smooth"}), accepted=False),
        "relative": Convention(partial(_under, {"tf": "relative", "idf": "plus-one"}), accepted=False),
    },
)

"""The questions: precision, recall and F, for each class where they are averaged, and then accuracy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tui_nlp.errors import InputError
from tui_nlp.lessons.f1.facts import MEASURES, Facts, mean
from tui_nlp.lessons.f1.lesson import F1Run
from tui_nlp.lessons.f1.practice import say
from tui_nlp.lessons.f1.practice.generate import generate
from tui_nlp.lessons.f1.scoring import Scope
from tui_nlp.lessons.f1.walk import Moment
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Key, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Row, Table

MOST_CLASSES, MOST_TAGS = 8, 60


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, F1Run)
    scoring, facts = run.scoring, run.facts
    if len(scoring.classes) > MOST_CLASSES or (scoring.entities and scoring.by_token.sum() > MOST_TAGS):
        raise InputError(say("too_large", classes=MOST_CLASSES, tags=MOST_TAGS))
    names = {"precision": "precision", "recall": "recall", "f": "f1" if scoring.beta == 1 else "f_beta"}
    headline, known = scoring.headline, list[Term]()

    def question(key: Key, kind: str, scope: Scope, asked: bool) -> Sum:
        step = run.moments.index(Moment(kind, scope) if isinstance(scope, int) else Moment(scope))
        picture = partial(_asking, run, [term for term in known if term.ref and _needs(kind, scope, term.ref)])
        known.extend([facts.term(kind, scope)] * asked)
        return Sum(key, facts.measure(kind, scope), step, _slips(facts, kind, scope), picture, asked)

    for label in range(len(scoring.classes)):
        for kind in MEASURES if label != headline else ():
            yield question((f"class_{names[kind]}", label), kind, label, headline == "macro")
    for kind in MEASURES:
        yield question((names[kind],), kind, headline, headline != "macro" or kind == "f")
    for average in ("micro", "macro"):
        for kind in MEASURES if average != headline else ():
            yield question((f"{average}_{names[kind]}",), kind, average, False)
    key = "token_accuracy" if scoring.entities else "accuracy"
    yield Sum((key,), facts.accuracy(), len(run) - 1, picture=partial(_asking, run, []))


def _needs(kind: str, scope: Scope, ref: tuple[str | int, ...]) -> bool:
    """Whether a measure is made from an earlier one."""
    return ref[1] == kind if scope == "macro" else kind == "f" and ref[2] == scope


def _slips(facts: Facts, kind: str, scope: Scope) -> dict[str, Expression]:
    precision, recall = facts.term("precision", scope), facts.term("recall", scope)
    if not (precision.value and recall.value):
        return {}
    if scope == "macro":
        pooled: dict[str, Expression] = {"pooled": facts.term(kind, "micro")}
        return pooled | ({"f-of-means": Term(2) * precision * recall / (precision + recall)} if kind == "f" else {})
    if kind == "f":
        return {"arithmetic-mean": mean([precision, recall]), "geometric-mean": apply("√", precision * recall)}
    tp = facts.final("tp", scope)
    slips: dict[str, Expression] = {"swapped": tp / (tp + facts.final("fn" if kind == "precision" else "fp", scope))}
    if facts.scoring.entities and facts.scoring.source and scope == "micro":
        inside = [at for at, tag in enumerate(facts.scoring.source.tokens.classes) if tag != "O"]
        tags = facts.scoring.by_token.T if kind == "precision" else facts.scoring.by_token
        slips["by-token"] = Term(int(tags.diagonal()[inside].sum())) / int(tags[inside].sum())
    return slips


def _asking(run: F1Run, known: list[Term]) -> Picture:
    """The tags or the matrix, and the earlier answers that this one needs."""
    panels, rows = run.walk.panels, [[Cell(term.value)] for term in known if isinstance(term.value, float)]
    earlier = [Table("", (), [Cell(term.name) for term in known], rows)] if known else []
    if not (run.scoring.entities and run.scoring.source):
        return Row(panels.matrix(run.scoring.size)._replace(heat=None), *earlier)
    tags = panels.labels(None)
    parts = [
        tags._replace(columns=tags.columns[at : at + 8], rows=[row[at : at + 8] for row in tags.rows])
        for at in range(0, len(tags.columns), 8)
    ]
    return Column(*(parts if len(parts) <= 3 else [tags]), *earlier)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, F1Run)
    scoring, scores = run.scoring, ("precision", "recall", "f1")
    if scoring.entities:
        return Task(say("task.entities"), _asking(run, []), (*scores, "token_accuracy"))
    if scoring.headline == "macro":
        return Task(say("task.macro"), _asking(run, []), (*(f"class_{name}" for name in scores), "f1", "accuracy"))
    return Task(say("task.one", label=scoring.scope_name(scoring.headline)), _asking(run, []), (*scores, "accuracy"))


PARTS: dict[str, Shape] = {
    prefix + name: "list" if prefix == "class_" else "whole"
    for prefix in ("class_", "", "micro_", "macro_")
    for name in ("precision", "recall", "f1", "f_beta")
}
HOMEWORK = Homework(
    say,
    {**PARTS, "accuracy": "whole", "token_accuracy": "whole"},
    questions,
    generate,
    task,
    slips=("swapped", "arithmetic-mean", "geometric-mean", "pooled", "f-of-means", "by-token"),
)

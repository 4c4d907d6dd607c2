"""The questions: scores, σ, the loss, errors, gradients and the moved vectors, each with its usual slips."""

from __future__ import annotations

from collections.abc import Iterator

from tui_nlp.errors import InputError
from tui_nlp.lessons.word2vec.given_run import GivenRun
from tui_nlp.lessons.word2vec.practice import say
from tui_nlp.lessons.word2vec.practice.generate import generate
from tui_nlp.lessons.word2vec.update_run import show_vector
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Key, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Ref, Table

PARTS: dict[str, Shape] = {
    "scores": "list", "sigmoids": "list", "loss": "whole", "errors": "list", "grad_centre": "whole",
    "grad_context": "lines", "centre_after": "whole", "context_after": "lines", "loss_after": "whole",
}  # fmt: skip
SLIPS = ("gradient-sign", "log-base", "negative-as-real", "moved-first", "repeat-once", "rate-forgotten")


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if not isinstance(run, GivenRun):
        raise InputError(say("not_by_hand"))
    term, rate = run.term, run.rate().term()
    draws, rows = range(len(run.draws)), range(len(run.context_words))

    def ask(key: Key, ref: Ref, slips: dict[str, Expression] | None = None) -> Sum:
        asked = ref in run.revealed_at and ref != ("loss", 1)  # that is all of the work over again
        return Sum(key, run.explain(ref), run.revealed_at.get(ref, len(run) - 1), slips or {}, asked=asked)

    def stepping(old: Term, gradient: Term) -> dict[str, Expression]:
        return {"gradient-sign": old + rate * gradient, "rate-forgotten": old - gradient}

    def pull(vectors: list[Expression]) -> Expression:
        return apply("+", *(term("error", draw) * vectors[row] for draw, row in enumerate(run.draws)))

    for draw in draws:
        yield ask(("scores", draw), ("score", 0, draw))
    for draw in draws:
        yield ask(("sigmoids", draw), ("sigma", 0, draw))
    real, *negatives = (term("sigma", 0, draw) for draw in draws)
    chances = [real, *(Term(1) - sigma for sigma in negatives)]
    slips: dict[str, Expression] = {
        "log-base": -apply("+", *(apply("log₂", chance) for chance in chances)),
        "negative-as-real": -apply("+", *(apply("ln", sigma) for sigma in (real, *negatives))),
    }
    yield ask(("loss",), ("loss", 0), slips)
    for draw in draws:
        yield ask(("errors", draw), ("error", draw), {"gradient-sign": term("label", draw) - term("sigma", 0, draw)})
    before: list[Expression] = [term("u", 0, row) for row in rows]
    moved: list[Expression] = [before[row] - rate * term("grad_u", row) for row in rows]
    yield ask(("grad_centre",), ("grad_v",), {"gradient-sign": -pull(before), "moved-first": pull(moved)})
    for row in rows:
        ones = [term("error", draw) * term("v", 0) for draw in draws if run.draws[draw] == row]
        slips = {"gradient-sign": -apply("+", *ones)} if ones else {}
        yield ask(("grad_context", row), ("grad_u", row), slips | ({"repeat-once": ones[0]} if len(ones) > 1 else {}))
    slips = stepping(term("v", 0), term("grad_v")) | {"moved-first": term("v", 0) - rate * pull(moved)}
    yield ask(("centre_after",), ("v", 1), slips)
    for row in rows:
        slips = stepping(term("u", 0, row), term("grad_u", row))
        if run.draws.count(row) > 1:
            slips["repeat-once"] = before[row] - rate * term("error", run.draws.index(row)) * term("v", 0)
        yield ask(("context_after", row), ("u", 1, row), slips)
    yield ask(("loss_after",), ("loss", 1))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, GivenRun)
    labels = [Cell(f"v({run.centre_word})"), *(Cell(f"u({word})") for word in run.context_words)]
    vectors = [[Cell(show_vector(vector.tolist()))] for vector in (run.update.centre, *run.update.contexts)]
    negatives = tuple(run.word(draw) for draw in range(1, len(run.draws)))
    text = say("task", centre=run.centre_word, word=run.word(0), negatives=negatives, rate=run.update.rate)
    parts = ("sigmoids", "loss", "grad_centre", "grad_context", "centre_after", "context_after")
    return Task(text, Table("", (), labels, vectors), parts)


HOMEWORK = Homework(say, PARTS, questions, generate, task, slips=SLIPS)

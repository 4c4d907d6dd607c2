"""The questions. By hand: each score, probability and surprisal. With a model: the surprisal of tokens and words."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from tui_nlp.errors import InputError
from tui_nlp.lessons.gpt.odds import value_of
from tui_nlp.lessons.gpt.parts.by_hand import UNKNOWN, ByHandRun, written
from tui_nlp.lessons.gpt.passage import Passage
from tui_nlp.lessons.gpt.practice import say
from tui_nlp.lessons.gpt.practice.generate import generate
from tui_nlp.lessons.gpt.run import GptRun
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Picture, Row, Table

MOST_TOKENS = 40


def questions(work: Work) -> Iterator[Question]:
    if isinstance(work.run, ByHandRun):
        return _by_hand(work.run)
    assert isinstance(work.run, GptRun)
    if not 1 < len(work.run.passage.ids) <= MOST_TOKENS:
        raise InputError(say("size", most=MOST_TOKENS))
    return _with_model(work.run)


def _surprisal(text: Passage, at: int, step: int) -> Sum:
    p = text.actual(at).term()
    slips: dict[str, Expression] = {"nats": -apply("ln", p), "no-minus": apply("log₂", p)}
    return Sum(("surprisal", at - 1), text.surprisal(at), step, slips)


def _word(text: Passage, number: int, step: int) -> Sum:
    terms = [text.surprisal(at).term() for at in text.words[number].tokens]
    slips: dict[str, Expression] = {"averaged": apply("+", *terms) / Term(len(terms))} if terms[1:] else {}
    return Sum(("word_surprisal", number - 1), text.word(number), step, slips, asked=len(terms) > 1)


def _with_model(run: GptRun) -> Iterator[Question]:
    text = run.passage
    for number, word in enumerate(text.words):
        step = number if run.part == "surprisal" else 0
        for at in filter(None, word.tokens):
            yield _surprisal(text, at, step)._replace(picture=partial(_probabilities, text, at, at))
        if number:
            yield _word(text, number, step)._replace(
                picture=partial(_probabilities, text, word.tokens.stop, word.tokens[-1])
            )


def _probabilities(text: Passage, known: int, focus: int) -> Table:
    """Each token's probability, and the surprisals before token `known`."""
    places, columns = range(1, len(text.ids)), [Cell(say("word")), Cell("P"), Cell(say("bits"))]
    words = [word.text if at == word.tokens.start else "" for word in text.words for at in word.tokens]
    rows = [
        [Cell(words[at]), Cell(value_of(text.actual(at))), Cell(text.bits[at]) if at < known else UNKNOWN]
        for at in places
    ]
    return Table(
        say("title.tokens"), columns, [Cell(text.label(at)) for at in places], rows, (focus - 1, 0), align="lr"
    )


def _by_hand(run: ByHandRun) -> Iterator[Question]:
    text, closing = run.passage, {word.tokens[-1]: n for n, word in enumerate(run.passage.words) if n}
    for index, (scene, at, token) in enumerate(run.scenes):
        picture = partial(run.picture, index, True)
        if scene == "score":
            yield Sum(("scores", at, token), text.score(token, at), index, picture=picture)
        elif scene == "softmax":
            yield Sum(("probability", at), text.actual(at + 1), index, _softmax_slips(run, at), picture)
        elif scene == "surprisal":
            yield _surprisal(text, at + 1, index)._replace(picture=picture)
            if number := closing.get(at + 1):
                step = index + (len(text.words[number].tokens) > 1)
                yield _word(text, number, step)._replace(picture=partial(run.picture, step, True))
        elif scene == "next":
            yield _best(run, at, index)._replace(picture=picture)


def _softmax_slips(run: ByHandRun, at: int) -> dict[str, Expression]:
    text = run.passage
    scores = [text.score(token, at).term() for token in range(len(text.vocabulary))]
    own = apply("exp", scores[text.ids[at]]) / apply("+", *(apply("exp", score) for score in scores))
    slips: dict[str, Expression] = {"own-token": own}
    if sum(text.prediction(at).scores.values()):
        slips["no-exponential"] = scores[text.ids[at + 1]] / apply("+", *scores)
    return slips


def _best(run: ByHandRun, at: int, step: int) -> Pick:
    text, scores = run.passage, run.passage.prediction(at).scores
    right = [text.name(token) for token in scores if math.isclose(scores[token], max(scores.values()), abs_tol=1e-9)]
    listed = tuple(f"{text.brief(token)}: {scores[token]:g}" for token in text.leaders(at, most=4))
    terms = {text.name(token): text.score(token, at).term() for token in scores}
    hints = [say("hint.best"), say("hint.scores", scores=listed)]
    return Pick(("best",), say("name.best"), step, right, hints, text.vocabulary, terms)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, ByHandRun | GptRun)
    if not isinstance(run, ByHandRun):
        return Task(say("task.model"), _probabilities(run.passage, 0, 1), ("surprisal", "word_surprisal"))
    text = run.passage

    def table(title: str, names: list[str], rows: list[list[float]]) -> Table:
        return Table(say(f"title.{title}"), (), [Cell(name) for name in names], [[Cell(written(row))] for row in rows])

    givens: Picture = Row(
        table("embeddings", list(text.vocabulary), text.table.tolist()),
        table("vectors", list(text.labels), text.vectors.tolist()),
    )
    return Task(say("task.by_hand", pieces=problem.value("pieces")), givens, tuple(HOMEWORK.parts))


HOMEWORK = Homework(
    say,
    {"scores": "table", "probability": "list", "surprisal": "list", "word_surprisal": "list", "best": "whole"},
    questions,
    generate,
    task,
    slips=("no-exponential", "own-token", "nats", "no-minus", "averaged"),
)

"""The questions: V, the probability of each word of the text, and its perplexity."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from tui_nlp.engines.words.ngram_counts import Gram
from tui_nlp.errors import InputError
from tui_nlp.language import Text, render
from tui_nlp.lessons.ngram import say as lesson_say
from tui_nlp.lessons.ngram.facts import Facts
from tui_nlp.lessons.ngram.practice import say
from tui_nlp.lessons.ngram.practice.generate import generate
from tui_nlp.lessons.ngram.run import NgramRun
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Convention, Homework, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Lazy, Note, Picture, Role, Row, Table, TokenLine, Tokens

MOST_WORDS = 30


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, NgramRun)
    text, facts, events = run.text, run.facts, len(run.text)
    if facts.learned.counted is None or events > MOST_WORDS + 1:
        raise InputError(say("too_large", words=MOST_WORDS))

    def step(index: int) -> int:
        return index if run.given.part == "score" else 0

    size = facts.size()
    yield Sum(("vocabulary",), size, 0, _wrong_sizes(facts), partial(_picture, run, -1))
    for event in range(events):
        slips, picture = _slips(facts, text.gram(event)), partial(_picture, run, event)
        yield Sum(("probabilities", event), text.probability(event), step(event + 1), slips, picture)
    for event in range(events):
        slips = {"natural-log": -apply("ln", text.term(event))}
        yield Sum(("bits", event), text.surprisal(event), step(event + 1), slips, asked=False)
    yield Sum(("sentence_probability",), text.product(), step(events + 1), asked=False)
    yield Sum(("mean_bits",), text.cross_entropy(), step(events + 2), asked=False)
    inverse = Term(1) / text.product().term()
    slips = {"no-root": inverse}
    if facts.vocabulary.end_marker:
        slips["end-not-in-length"] = _root(inverse, text.words())
    fact = text.perplexity()
    if text.product().value:
        fact = fact._replace(expression=_root(inverse, events), rule="(1 / P)^(1/T)")
    yield Sum(("perplexity",), fact, step(events + 3), slips, partial(_picture, run, events))


def _root(value: Expression, degree: int) -> Expression:
    return value ** Term(1 / degree, exact=f"1/{degree}")


def _wrong_sizes(facts: Facts) -> dict[str, Expression]:
    sizes: dict[str, Expression] = {"start-in-v": Term(facts.vocabulary.size + 1)}
    return sizes | ({"end-not-in-v": Term(facts.vocabulary.size - 1)} if facts.vocabulary.end_marker else {})


def _slips(facts: Facts, gram: Gram) -> dict[str, Expression]:
    count, total, tokens = facts.count(*gram).term(), facts.total(*gram[:-1]).term(), facts.total().term()
    if facts.how.method == "add-k" and facts.how.k:
        k = facts.parameter("k").term()
        slips: dict[str, Expression] = {name: (count + k) / (total + k * v) for name, v in _wrong_sizes(facts).items()}
        slips["k-added-once"] = (count + k) / (total + k)
        return slips | {"divided-by-all": (count + k) / (tokens + k * facts.size().term())}
    if facts.how.method == "kneser-ney" and facts.order == 2 and total.value:
        given = facts.weight(*gram[:-1]).term() * facts.ratio(gram[-1]).term()
        return {"frequency-for-continuation": facts.kept(*gram).term() + given}
    return {"divided-by-all": count / tokens} if facts.how.method == "mle" else {}


def _model(run: NgramRun) -> Text:
    method: Text = lesson_say(f"method.{run.facts.how.method}")
    if knobs := run.facts.knobs(0):
        parameters = tuple(f"{render(knob.label)} = {render(knob.fork.value)}" for knob in knobs)
        method = say("with_parameters", method=method, parameters=parameters)
    marker = say("marker.yes" if run.vocabulary.end_marker else "marker.no")
    marker = say("with_unknown", marker=marker) if run.vocabulary.unknown else marker
    return say("model", order=run.model.order, method=method, marker=marker)


def _corpus(run: NgramRun) -> Tokens:
    counted = run.facts.counted

    def line(sentence: int) -> TokenLine:
        length = counted.sentences.lengths[sentence] + 1 + run.vocabulary.end_marker
        words = counted.stream[counted.starts[sentence] :][:length]
        return TokenLine(Cell(""), Lazy(len(words), lambda place: Cell(run.vocabulary.words[words[place]])))

    return Tokens(say("corpus"), Lazy(len(counted.starts), line), wrap=True)


def _picture(run: NgramRun, event: int) -> Picture:
    """The corpus, the rules, and the text with the probabilities before this one."""
    text, rows = run.text, []
    for other in range(len(text)):
        role = Role.PLAIN if other < event else Role.PENDING
        name = Cell(text.term(other).name, Role.ACTIVE if other == event else Role.PLAIN)
        rows.append([name, Cell(float(text.p[other]) if other < event else "", role)])
    table = Table(say("sentence"), (), (), rows, (min(max(event, 0), len(text) - 1), 0), 7, "lr")
    return Column(Row(_corpus(run), table), Note("", [Cell(_model(run), Role.MUTED)], 76))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, NgramRun)
    sentences = run.text.sentences
    words = " ".join(sentences.words[token] for token in sentences.tokens.tolist())
    parts = ("vocabulary", "probabilities", "perplexity")
    return Task(say("task", text=words, model=_model(run)), _corpus(run), parts)


def _other_marker(problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]]:
    values = {**problem.values, "end_marker": not problem.value("end_marker")}
    return dataclasses.replace(problem, values=values, forks=()), answer


HOMEWORK = Homework(
    say,
    {
        "vocabulary": "whole", "probabilities": "list", "bits": "list", "sentence_probability": "whole",
        "mean_bits": "whole", "perplexity": "whole",
    },
    questions,
    generate,
    task,
    slips=(
        "end-not-in-v", "start-in-v", "k-added-once", "divided-by-all", "frequency-for-continuation",
        "end-not-in-length", "no-root", "natural-log",
    ),
    conventions={"other-end-marker": Convention(_other_marker, accepted=False)},
)  # fmt: skip

"""The questions: priors, totals, likelihoods, joint probabilities and the label, each with its usual slips."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.lessons.naive_bayes import picture
from tui_nlp.lessons.naive_bayes.practice import say
from tui_nlp.lessons.naive_bayes.practice.generate import generate
from tui_nlp.lessons.naive_bayes.run import BayesRun
from tui_nlp.lessons.naive_bayes.weighing import Weighing
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Lazy, Picture, Role, Table

PARTS: dict[str, Shape] = {
    "prior": "list", "vocabulary": "whole", "tokens": "list", "likelihoods": "table", "joint": "list",
    "log_joint": "list", "label": "whole", "posterior": "list",
}  # fmt: skip
SLIPS = (
    "prior-by-words",
    "unsmoothed",
    "denominator",
    "class-vocabulary",
    "no-prior",
    "unknown-word",
    "repeats",
    "log-base-10",
)
MOST_TEXTS = 12  # that the screen asks anyone to count


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, BayesRun)
    weighing, last = run.weighing, len(run) - 1
    if weighing.label is None:
        raise InputError(say("no_label"))
    term, end, labels = weighing.term, weighing.end, range(len(run.classes))
    countable = weighing.source.corpus is not None and len(weighing.source.corpus.labels) <= MOST_TEXTS
    counting = partial(picture.counting, weighing)
    for label in labels:
        slip = term("tokens", label) / sum(weighing.source.tokens)
        fact = run.explain(("prior", label))
        yield Sum(("prior", label), fact, label + 1, {"prior-by-words": slip}, partial(counting, 0), countable)
    before_totals = partial(counting, run.totals - 1)
    yield Sum(("vocabulary",), run.explain(("vocabulary",)), run.totals, {}, before_totals, countable)
    for label in labels:
        yield Sum(("tokens", label), run.explain(("tokens", label)), run.totals, {}, before_totals, countable)
    for row, feature in enumerate(dict.fromkeys(weighing.counted.tolist())):
        time = weighing.features.index(feature) + 1
        shown = partial(counting, run.totals) if countable else partial(picture.count_table, weighing, time)
        for label in labels:
            fact, slips = run.explain(("likelihood", feature, label)), _likelihood_slips(weighing, feature, label)
            yield Sum(("likelihoods", row, label), fact, run.totals + time, slips, shown)
    factors = partial(_factors, weighing)
    for label in labels:
        if weighing.is_short:
            yield Sum(
                ("joint", label), run.explain(("joint", end, label)), last, _joint_slips(weighing, label), factors
            )
        logs = [apply("ln", factor) for factor in _counted(weighing, label)]
        fact = run.explain(("score", end, label))._replace(expression=apply("+", *logs))
        slip = apply("+", *(apply("log₁₀", factor) for factor in _counted(weighing, label)))
        yield Sum(("log_joint", label), fact, last, {"log-base-10": slip}, factors, asked=not weighing.is_short)
    kind, shown = "joint" if weighing.is_short else "score", partial(picture.count_table, weighing, end + 1)
    scores = {name: term(kind, end, label) for label, name in enumerate(run.classes)}
    right = [run.classes[label] for label in weighing.tied]
    hints = [
        say("hint.rule"),
        say("hint.scores", classes=tuple(scores), scores=tuple(s.value for s in scores.values())),
    ]
    yield Pick(("label",), say("label"), last, right, hints, run.classes, scores, picture=shown)
    for label in labels:
        fact = run.explain(("posterior", end, label))
        yield Sum(("posterior", label), fact, last, picture=shown, asked=label == weighing.label)


def _counted(weighing: Weighing, label: int) -> list[Term]:
    """The prior, and the likelihood of each word that counts."""
    return [weighing.term("prior", label), *(weighing.term("likelihood", w, label) for w in weighing.counted.tolist())]


def _likelihood_slips(weighing: Weighing, feature: int, label: int) -> dict[str, Expression]:
    count, tokens, alpha = (
        weighing.term("count", feature, label),
        weighing.term("tokens", label),
        weighing.term("alpha"),
    )
    own = int((weighing.source.counts.features[label] > 0).sum())
    return {
        "unsmoothed": count / tokens,
        "denominator": (count + alpha) / tokens,
        "class-vocabulary": (count + alpha) / (tokens + alpha * own),
    }


def _joint_slips(weighing: Weighing, label: int) -> dict[str, Expression]:
    prior, *factors = _counted(weighing, label)
    slips: dict[str, Expression] = {"no-prior": apply("*", *factors)} if factors else {}
    if unknown := weighing.fates.count("unknown"):
        smoothed = weighing.term("alpha") / weighing.term("denominator", label)
        slips["unknown-word"] = apply("*", prior, *factors, *[smoothed] * unknown)
    repeats = [weighing.factor(time, label) for time, fate in enumerate(weighing.fates, 1) if fate == "repeated"]
    if repeats or len(set(factors)) < len(factors):
        slips["repeats"] = apply("*", prior, *([*factors, *repeats] if repeats else dict.fromkeys(factors)))
    return slips


def _lines(weighing: Weighing) -> Table:
    """The training texts as they were written."""
    corpus = weighing.source.corpus
    if corpus is None:
        raise InputError(say("no_texts"))
    count = len(corpus.labels)
    labels = Lazy(count, lambda row: corpus.scheme.cell(int(corpus.labels[row])))
    return Table("", (), labels, Lazy(count, lambda row: [Cell(corpus.source.texts[row])]), align="l", least_rows=6)


def _factors(weighing: Weighing) -> Picture:
    """The priors and the likelihoods of the text's known words, with nothing multiplied yet."""
    labels, known = range(len(weighing.classes)), list(dict.fromkeys(weighing.counted.tolist()))
    refs = [("prior",), *(("likelihood", feature) for feature in known)]
    names = [Cell("P(c)", Role.MUTED), *(Cell(f"P({weighing.scheme.vocabulary[feature]} | c)") for feature in known)]
    rows = Lazy(len(refs), lambda row: [picture.figure(weighing, (*refs[row], label)) for label in labels])
    table = Table("", [weighing.scheme.cell(label) for label in labels], names, rows)
    return Column(picture.text_line(weighing), table)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, BayesRun)
    weighing = run.weighing
    key = "binary_task" if weighing.scheme.recipe.binary else "task"
    text = say(key, text=weighing.text, alpha=weighing.classifier.alpha, classes=tuple(run.classes))
    return Task(text, _lines(weighing), ("prior", "likelihoods", "joint", "label"))


def _other_order(problem: Problem, parts: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    """Work that lists the classes the other way round."""
    turned = {name: value[::-1] if PARTS[name] == "list" else value for name, value in parts.items()}
    if "likelihoods" in parts:
        turned["likelihoods"] = [row[::-1] for row in parts["likelihoods"]]
    return problem, turned


CONVENTIONS = {"class-order": Convention(_other_order, accepted=False)}
HOMEWORK = Homework(say, PARTS, questions, generate, task, SLIPS, CONVENTIONS)

"""The questions: clipped matches, totals, precisions, the penalty and the score; or those of the metric on show."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from tui_nlp.errors import InputError
from tui_nlp.lessons.bleu.practice import say
from tui_nlp.lessons.bleu.practice.generate import generate
from tui_nlp.lessons.bleu.run import Scores
from tui_nlp.lessons.bleu.walks.bleu import BleuWalk
from tui_nlp.lessons.bleu.walks.walk import Moment, Walk
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Convention, Homework, Key, Question, Shape, Sum, Task, Work
from tui_nlp.steps.kinds import read_number
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Row, Table

OTHERS: dict[str, dict[str, Moment]] = {
    "rouge-n": {"rouge_1": ("f", 1), "rouge_2": ("f", 2)},
    "rouge-l": {"lcs_length": ("matches",), "rouge_l": ("score",)},
    "chrf": {"chrf": ("score",)},
    "meteor": {"chunks": ("chunks",), "meteor": ("score",)},
}
BERTSCORE = ("bertscore_precision", "bertscore_recall", "bertscore")
PARTS: dict[str, Shape] = {"matches": "list", "totals": "list", "precisions": "list"}
PARTS |= dict.fromkeys(["brevity_penalty", "bleu", *(part for parts in OTHERS.values() for part in parts)], "whole")
PARTS |= dict.fromkeys(BERTSCORE, "whole")
SLIPS = ("no-clipping", "references-added", "words-not-ngrams", "arithmetic-mean", "no-penalty", "penalty-inverted")


def _scores(run: Run) -> Scores:
    """Only the run of one sentence has them."""
    if not isinstance(scores := getattr(run, "scores", None), Scores):
        raise InputError(say("not_by_hand"))
    return scores


def _bleu(walk: BleuWalk, shown: bool) -> Iterator[Sum]:
    def ask(key: Key, moment: Moment, at: Moment, slips: Mapping[str, Expression]) -> Sum:
        step = walk.step_of[at]

        def picture() -> Picture:  # the sentences unlit, since the lights are the answer
            return Column(walk.lines(0)._replace(title=""), Row(walk.sheet(step - 1)))

        fact = walk.fact(*moment)
        if key[0] in ("matches", "totals"):
            fact = fact._replace(name=say(f"ask.{key[0]}", n=moment[1]))
        return Sum(key, fact, step if shown else 0, slips, picture, shown)

    for n, tally in walk.tallies.items():
        ours, theirs, at = tally.counts[0], tally.counts[1:].sum(axis=0), ("precision", n)
        unclipped, added = Term(int(ours[theirs > 0].sum())), Term(int(ours.clip(max=theirs).sum()))
        yield ask(("matches", n - 1), ("matches", n), at, {"no-clipping": unclipped, "references-added": added})
        words = walk.term("length", 0)
        yield ask(("totals", n - 1), ("total", n), at, {"words-not-ngrams": words})
        total, matches = walk.term("total", n), walk.term("matches", n)
        slips = {
            "no-clipping": unclipped / total,
            "references-added": added / total,
            "words-not-ngrams": matches / words,
        }
        yield ask(("precisions", n - 1), at, at, slips)
    inverted = apply("exp", Term(1) - walk.term("length", 0) / walk.term("closest"))
    yield ask(("brevity_penalty",), ("penalty",), ("mean",), {"no-penalty": Term(1.0), "penalty-inverted": inverted})
    precisions = [walk.term("precision", n) for n in walk.counted_orders()]
    average = apply("*", 100, walk.term("penalty"), apply("+", *precisions) / len(precisions))
    yield ask(
        ("bleu",), ("score",), ("mean",), {"arithmetic-mean": average, "no-penalty": Term(100) * walk.term("mean")}
    )


def _others(walk: Walk, parts: Mapping[str, Moment], shown: bool) -> Iterator[Sum]:
    for part, moment in parts.items():
        if moment in walk.step_of:
            step = walk.step_of[moment]
            yield Sum((part,), walk.fact(*moment), step if shown else 0, asked=shown)


def _bertscore(run: Any) -> Iterator[Sum]:
    from tui_nlp.lessons.bleu.bertscore.pictures import heat

    matching = run.matching
    precision, recall = (matching.term("mean", side) for side in (0, 1))
    asked: dict[Moment, dict[str, Expression]] = {
        ("mean", 0): {"other-direction": recall},
        ("mean", 1): {"other-direction": precision},
        ("score",): {"plain-f": (precision + recall) / 2},
    }
    for part, (moment, slips) in zip(BERTSCORE, asked.items(), strict=True):
        step = run.moments.index(moment)

        def picture(step: int = step) -> Picture:
            return Column(heat(matching, {}, figures=3)._replace(title=say("ask.cosines")), run.sheet(step - 1))

        yield Sum((part,), matching.fact(*moment), step, slips, picture)


def questions(work: Work) -> Iterator[Question]:
    scores, handed_in = _scores(work.run), {str(part).lower().replace("-", "_") for part in work.problem.answer}
    shown, walk = work.problem.value("metric"), scores["bleu"]
    assert isinstance(walk, BleuWalk)
    yield from _bleu(walk, shown == "bleu")
    for metric, parts in OTHERS.items():
        if metric == shown or handed_in & set(parts):
            yield from _others(scores[metric], parts, metric == shown)
    if shown == "bertscore":
        yield from _bertscore(work.run)


def _out_of_100(problem: Problem, parts: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    if "bleu" not in parts:
        return None
    return problem, {**parts, "bleu": f"{100 * read_number(parts['bleu']):.10g}"}


def task(problem: Problem, run: Run) -> Task:
    walk = _scores(run)["bleu"]
    labels = [Cell(walk.side_name(side)) for side in range(len(walk.sides))]
    givens = Table("", (), labels, [[Cell(" ".join(side))] for side in walk.sides], align="l")
    return Task(say("task", order=walk.settings.order or 4), givens, ("matches", "totals", "brevity_penalty", "bleu"))


HOMEWORK = Homework(say, PARTS, questions, generate, task, SLIPS, {"fraction": Convention(_out_of_100, accepted=True)})

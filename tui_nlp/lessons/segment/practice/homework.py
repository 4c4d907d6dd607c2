"""The questions: the method's own work, then the words, then their scores against gold."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.sequences import spans
from tui_nlp.errors import InputError
from tui_nlp.lessons.segment import say as lesson_say
from tui_nlp.lessons.segment.alignment import Alignment
from tui_nlp.lessons.segment.practice import cells, say
from tui_nlp.lessons.segment.practice.generate import generate
from tui_nlp.lessons.segment.run import SegmentRun
from tui_nlp.lessons.segment.scanning import Scanning
from tui_nlp.lessons.segment.scores import score_fact
from tui_nlp.lessons.segment.tagging import Tagging
from tui_nlp.lessons.trellis import marking
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Term
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, TokenLine, Tokens

MOST_UNITS, MOST_ENTRIES = 100, 40  # of a text marked by hand, and of a dictionary that is shown whole


def _run(work: Work) -> SegmentRun:
    assert isinstance(work.run, SegmentRun)
    return work.run


def questions(work: Work) -> Iterator[Question]:
    if len(_run(work).task.pieces) > MOST_UNITS:
        raise InputError(say("too_large", limit=MOST_UNITS))
    marking.match_scale(work)
    search = _run(work).search
    if isinstance(search, Tagging):
        yield from cells.questions(search, marking.handed_in(work))
        right = [" ".join(cells.words_of(search, tags)) for tags in cells.best_tags(search)]
        follows = [" ".join(cells.words_of(search, work.chosen.get(("tags",), "")))]
        words = _words(_run(work), right)._replace(follows=follows, picture=partial(cells.tags_picture, search))
    else:
        step = 1
        while step < len(search := _run(work).search):  # a wrong word changes those after it
            assert isinstance(search, Scanning)
            yield _match(search, step)
            step += 1
        words = _words(_run(work), [" ".join(search.words)])._replace(asked=False)
    yield words
    if gold := _run(work).task.gold:
        found = work.chosen[words.key].split()
        yield from _scores(_run(work), found if "".join(found) == "".join(gold) else search.words, gold)


def _dictionary(search: Scanning) -> Tokens:
    """All of a small dictionary; of a large one, the words that occur in the text."""
    words, title = sorted(search.dictionary.words), lesson_say("title.dictionary")
    if len(words) > MOST_ENTRIES:
        words, title = [word for word in words if word in search.task.text], say("entries_in_text")
    return Tokens(title, [TokenLine(Cell(""), [Cell(word) for word in words])], wrap=True, width=76)


def _match(search: Scanning, step: int) -> Pick:
    scan = search.scan
    match = scan.found[step - 1]
    sizes = {word: size for size, word in scan.candidates(match)}
    hits = [word for word in sizes if word in search.dictionary.words]

    def picture() -> Picture:
        return Column(Tokens(lesson_say(f"title.{search.way}"), [scan.line(step - 1, False)]), _dictionary(search))

    def fork(word: str) -> Fork | None:
        return Fork(step, "length", (match.at + (not search.backward),), sizes[word]) if word in sizes else None

    return Pick(
        ("matches", step - 1),
        say("name.match", step=step),
        step,
        [scan.word(match)],
        [say(f"hint.{search.way}"), say("hint.hits", words=tuple(hits)) if hits else say("hint.no_hits")],
        options=list(sizes)[::-1],
        slips={"shorter-match": hits[1:]},
        fork=fork,
        picture=picture,
    )


def _words(run: SegmentRun, right: Sequence[str]) -> Pick:
    def read(raw: object) -> str:
        typed = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
        marks = "".join(mark for mark in "/／|,，、" if mark not in run.task.text)
        return " ".join(re.sub(f"[ {marks}]", " ", typed).split())

    hints = [say("hint.words"), say("hint.tags_to_words" if run.method == "hmm" else "hint.reading_order")]
    return Pick(("words",), say("name.words"), len(run.search) - 1, list(dict.fromkeys(right)), hints, read=read)


def _scores(run: SegmentRun, words: Sequence[str], gold: Sequence[str]) -> Iterator[Sum]:
    """They are worked out from the student's own words."""
    score = spans.score(words, gold)
    facts = {measure: score_fact(("text", run.method, measure), score) for measure in score._fields}
    term = {measure: fact.term() for measure, fact in facts.items()}
    slips: dict[str, dict[str, Expression]] = {
        "precision": {"swapped": term["correct"] / term["gold"]},
        "recall": {"swapped": term["correct"] / term["predicted"]},
        "f1": {"arithmetic-mean": (term["precision"] + term["recall"]) / Term(2)},
    }

    def picture() -> Picture:
        return Alignment({run.method: words, "gold": gold}).view(say("against_gold"), judged=False)

    facts["correct"] = facts["correct"]._replace(name=say("part.correct"))
    for measure, fact in facts.items():
        step = len(run) - {"f1": 1, "recall": 2, "gold": 2}.get(measure, 3)
        asked = measure not in ("predicted", "gold")
        yield Sum((measure,), fact, step, slips.get(measure, {}), picture, asked, share=measure in slips)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, SegmentRun)
    search, text, gold = run.search, run.task.text, run.task.gold
    if isinstance(search, Tagging):
        asked, givens, parts = say("task.hmm", text=text), cells.givens(search), [cells.part(search), "tags", "words"]
    else:
        assert isinstance(search, Scanning)
        asked, givens, parts = say(f"task.{search.way}", text=text), _dictionary(search), ["words"]
    if gold is None:
        return Task(asked, givens, parts)
    return Task(say("task.score", task=asked, gold=" / ".join(gold)), givens, [*parts, "precision", "recall", "f1"])


def _under(
    change: Mapping[str, object], problem: Problem, answer: Mapping[str, Any]
) -> tuple[Problem, Mapping[str, Any]] | None:
    """The same work with the other direction of matching, or with no constraint on the tags."""
    is_same = all(problem.value(name) == value for name, value in change.items())
    if is_same or (problem.value("method") == "hmm") == ("method" in change):
        return None
    return dataclasses.replace(problem, values={**problem.values, **change}, forks=()), answer


def _read_from_left(problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    if problem.value("method") != "backward" or "matches" not in answer:
        return None
    return problem, {**answer, "matches": answer["matches"][::-1]}


STEPWISE: dict[str, Shape] = {"matches": "list", "log_viterbi": "table", "viterbi": "table"}
WHOLE: dict[str, Shape] = dict.fromkeys(("tags", "log_probability", "words", *spans.Score._fields), "whole")
HOMEWORK = Homework(
    say,
    STEPWISE | WHOLE,
    questions,
    generate,
    task,
    slips=("shorter-match", "swapped", "arithmetic-mean", "emission-forgotten", "ends-inside-a-word", *marking.BASES),
    conventions={
        "reading-order": Convention(_read_from_left, accepted=True),
        "forward": Convention(partial(_under, {"method": "forward"}), accepted=False),
        "backward": Convention(partial(_under, {"method": "backward"}), accepted=False),
        "unconstrained": Convention(partial(_under, {"legal": False}), accepted=False),
    },
)

"""The questions: how many matches there are, each of them, and the text after substitution."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tui_nlp.engines.words import regex
from tui_nlp.engines.words.regex_tree import Chain, Either, Group, Node, Pattern, Repeat
from tui_nlp.errors import InputError
from tui_nlp.lessons.regex.practice import say
from tui_nlp.lessons.regex.practice.generate import generate
from tui_nlp.lessons.regex.prose import short
from tui_nlp.lessons.regex.run import RegexRun
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.homework import Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Table

LONGEST_TEXT, MOST_STEPS = 200, 5_000
QUOTES = ('""', "“”")


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, RegexRun)
    trace, picture = run.trace, partial(_unsolved, run)
    if run.survey or trace.stopped or len(trace.text) > LONGEST_TEXT or trace.last > MOST_STEPS:
        raise InputError(say("too_large", characters=LONGEST_TEXT, steps=MOST_STEPS))
    patterns = {"greedy-as-lazy": _all(trace.pattern, False), "lazy-as-greedy": _all(trace.pattern, True)}
    mistaken = {slip: _matches(pattern, trace.text) for slip, pattern in patterns.items()}
    mistaken["overlapping"] = _overlapping(trace.pattern, trace.text)
    count = len(trace.matches)
    if not trace.query.first or not count:
        fact = Fact(("count",), say("name.count"), count, note=say("hint.count"))
        slips = {slip: Term(len(found)) for slip, found in mistaken.items() if len(found) != count}
        yield Sum(("count",), fact, len(run) - 1, slips, picture)
    position = 0  # where the student's own last match ends
    for match in range(count):
        yield Pick(
            ("matches", match),
            say("name.match", number=match + 1),
            trace.match_steps[match],
            [_spelled(trace.matched(match))],
            [say("hint.match"), say("hint.span", start=trace.span(match)[0], end=trace.span(match)[1])],
            slips={slip: found[match : match + 1] for slip, found in mistaken.items()},
            read=_read,
            follows=_matches(trace.pattern, trace.text, position)[:1] if match else (),
            picture=picture,
        )
        chosen, (start, end) = work.chosen[("matches", match)], trace.span(match)
        place = trace.text.find(
            _bare(chosen), min(start, position) if chosen != _spelled(trace.matched(match)) else start
        )
        position = place + len(_bare(chosen)) if place >= 0 else end
    if trace.query.replacement is not None:
        result = trace.query.replace(trace.text, trace.matches)
        hints = [say("hint.substituted"), say("hint.result", result=short(result, 60))]
        name = say("name.substituted", replacement=short(work.problem.value("replacement"), 24))
        yield Pick(("substituted",), name, len(run) - 1, [_spelled(result)], hints, read=_read, picture=picture)


def _spelled(text: str) -> str:
    """Quotes keep an answer that is empty, or has a space at an end, from being lost."""
    return text if text and text == text.strip() and text[0] + text[-1] not in QUOTES else f'"{text}"'


def _bare(answer: str) -> str:
    return answer[1:-1] if len(answer) > 1 and answer[0] + answer[-1] in QUOTES else answer


def _read(raw: object) -> str:
    return _spelled(_bare(str(raw).strip()).replace("␣", " "))


def _matches(pattern: Pattern, text: str, start: int = 0) -> list[str]:
    found = regex.search(regex.moves(pattern, text, start=start), MOST_STEPS)
    return [_spelled(regex.expand([0], text, groups)) for groups in found.matches]


def _overlapping(pattern: Pattern, text: str) -> list[str]:
    """What is found by starting again one character after the start of each match."""
    found, start = [], 0
    while matches := regex.search(regex.moves(pattern, text, start=start), MOST_STEPS, True).matches:
        found.append(_spelled(regex.expand([0], text, matches[0])))
        start = (matches[0][0] or (0, 0))[0] + 1
    return found


def _all(pattern: Pattern, greedy: bool) -> Pattern:
    """The pattern with every repeat greedy, or every one lazy."""

    def changed(node: Node) -> Node:
        match node:
            case Chain():
                return Chain(tuple(map(changed, node.parts)))
            case Either():
                return node._replace(branches=tuple(map(changed, node.branches)))
            case Repeat():
                return node._replace(body=changed(node.body), greedy=greedy)
            case Group():
                return node._replace(body=changed(node.body))
        return node

    return pattern._replace(tree=changed(pattern.tree))


def _unsolved(run: RegexRun) -> Picture:
    return Column(run.pictures.tapes(0), run.pictures.key(0))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, RegexRun)
    givens = {"pattern": run.trace.query.source, "text": run.trace.text, "replacement": problem.value("replacement")}
    rows = [[Cell(say(f"given.{name}")), Cell(value)] for name, value in givens.items() if value is not None]
    replaces = givens["replacement"] is not None
    parts = ("count", "matches", "substituted")[: 2 + replaces]
    return Task(say("task_replace" if replaces else "task"), Table("", (), (), rows, align="l"), parts)


HOMEWORK = Homework(
    say,
    {"count": "whole", "matches": "lines", "substituted": "whole"},
    questions,
    generate,
    task,
    slips=("greedy-as-lazy", "lazy-as-greedy", "overlapping"),
)

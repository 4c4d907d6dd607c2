"""What a lesson declares for practice: its questions, their known slips, and a generator of fresh problems."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias

from tui_nlp.language import Catalog, Text
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Fact
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Picture, Ref

Key: TypeAlias = tuple[Any, ...]  # a place in `[answer]`: a result's name, then positions from 0, as ("viterbi", 1, 0)
# How a part of `[answer]` divides into entries: not at all, at spaces, at line ends, at both, or by name (a=1 b=2).
Shape: TypeAlias = Literal["whole", "list", "lines", "table", "named"]
SEVERAL_LINES = ("lines", "table", "named")  # the shapes in which a line end divides


class Sum(NamedTuple):
    """A number or a vector to work out. It is marked by its fact's formula, with the student's own earlier entries."""

    key: Key
    fact: Fact
    step: int  # the step that shows the answer
    slips: Mapping[str, Expression] = {}  # the formula under each known mistake
    picture: Callable[[], Picture] | None = None  # what practice shows while it asks; by default, the step before
    asked: bool = True  # whether practice on screen asks it, or it is only marked when handed in
    share: bool = False  # a score from 0 to 1, so that an answer above 1 is a percentage


class Pick(NamedTuple):
    """A choice to make. Answers are compared as strings, once `read` has put them in one spelling."""

    key: Key
    name: Text  # "ψ₂(HOT)", "action 3"
    step: int
    right: Sequence[str]  # every valid answer, the engine's own first
    hints: Sequence[Text]  # the rule, then its numbers; the last also explains the answer
    options: Sequence[str] = ()  # offered on screen by digit; without them the answer is typed
    scores: Mapping[str, Expression] = {}  # if the answer is the largest of these, so that it can follow from a slip
    slips: Mapping[str, Collection[str]] = {}  # the answers that each known mistake leads to
    read: Callable[[object], str] | None = None  # by default, text matched to an option in any letter case
    fork: Callable[[str], Fork | None] | None = None  # makes the run take an answer; None if it cannot be taken
    follows: Collection[str] = ()  # answers that are wrong, but right given the student's earlier choices
    ref: Ref | None = None  # its place in the picture
    picture: Callable[[], Picture] | None = None
    asked: bool = True
    correction: Callable[[str], str | None] | None = None  # what to set against an answer, if not `right[0]`


Question: TypeAlias = Sum | Pick


class Work:
    """A student's way through a problem. A lesson reads it between questions, since later ones depend on it."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self.run = problem, run  # forked wherever the student chose otherwise than the engine
        self.chosen: dict[Key, str] = {}  # each `Pick` so far: the student's answer, or the engine's if none was given


class Convention(NamedTuple):
    """Another way of doing or writing the same work. `restate` turns such work into work under ours."""

    restate: Callable[[Problem, Mapping[str, Any]], tuple[Problem, Mapping[str, Any]] | None]
    accepted: bool  # a matter of layout is right as it stands; another algorithm's answer is not what was asked


class Task(NamedTuple):
    """A problem as a sheet prints it, with nothing that gives its answer away."""

    text: Text
    givens: Picture
    parts: Sequence[str]  # of `[answer]`, that the task asks for


class Homework(NamedTuple):
    """The `HOMEWORK` of a lesson's `practice/homework.py`.

    Its catalog holds `slip.<name>`, `convention.<name>` and `part.<name>` for each part of the answer.
    """

    say: Catalog
    parts: Mapping[str, Shape]
    questions: Callable[[Work], Iterator[Question]]  # in the order of the work; `InputError` if the run has none
    generate: Callable[[Random, int, str], Mapping[str, object]]  # a problem's keys, for a level (1–3) and a language
    task: Callable[[Problem, Run], Task]
    slips: Sequence[str] = ()
    conventions: Mapping[str, Convention] = {}
    ties_are_natural: bool = False  # as several derivations of one tree are; otherwise fresh problems have none
    dividers: Mapping[str, Callable[[str], Sequence[str]]] = {}  # for typed parts that their shape alone divides badly
    unbroken: Collection[str] = ()  # lists that are wrong if they stop short, as a path or a derivation is

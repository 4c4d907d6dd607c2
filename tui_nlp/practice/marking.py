"""Marking a student's work, one question at a time or all at once."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons import find_homework
from tui_nlp.practice import say
from tui_nlp.practice.answers import entries, kept_decimals, read_numbers, shaped
from tui_nlp.practice.rounding import HABITS, Ledger, components, fits, plausible
from tui_nlp.steps.formula import Term, Value
from tui_nlp.steps.homework import Convention, Key, Pick, Question, Sum, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run

MOST_QUESTIONS = 20_000


class Verdict(StrEnum):
    RIGHT = "right"
    FOLLOWS = "follows"  # correctly, from an earlier slip
    WRONG = "wrong"
    UNMARKED = "unmarked"  # it comes after a move that cannot be made


class Mark(NamedTuple):
    key: Key
    name: Text
    step: int
    given: Value | str
    expected: Value | str | None  # None where no such entry belongs
    verdict: Verdict
    slips: Sequence[str] = ()  # the known mistakes that give this answer
    too_coarse: bool = False  # whether it is the right value, rounded to a single figure


def name_of(question: Question) -> Text:
    return question.fact.name if isinstance(question, Sum) else question.name


def expected_of(question: Question) -> Any:
    return question.fact.value if isinstance(question, Sum) else question.right[0]


class Marker:
    """Goes through a problem's questions, keeping what the student has entered."""

    def __init__(self, problem: Problem, run: Run | None = None, decimals: int | None = None) -> None:
        self.homework, self.decimals = find_homework(problem.lesson), decimals
        self.work, self.ledger = Work(problem, problem.run() if run is None else run), Ledger()
        self.slipped = False  # whether any entry so far was wrong
        self.strayed = False  # whether the run has taken a wrong choice of the student's
        self.stuck = False  # whether it met one that cannot be taken at all

    def questions(self) -> Iterator[Question]:
        """Each must be settled before the next is asked for."""
        for count, question in enumerate(self.homework.questions(self.work)):
            if count == MOST_QUESTIONS:
                raise InputError(say("too_long", limit=MOST_QUESTIONS))
            yield question

    def judge(self, question: Question, raw: Any) -> Mark:
        """Mark one answer, changing nothing."""
        raw = _as_share(raw) if isinstance(question, Sum) and question.share else raw
        judge = self._judge_sum if isinstance(question, Sum) else self._judge_pick
        given, verdict, slips = judge(question, raw)  # type: ignore[arg-type]
        if self.stuck or (self.strayed and verdict is Verdict.RIGHT):
            verdict, slips = Verdict.UNMARKED if self.stuck else Verdict.FOLLOWS, []
        mark = Mark(question.key, name_of(question), question.step, given, expected_of(question), verdict, slips)
        if verdict is Verdict.WRONG and isinstance(question, Sum) and _is_coarse(raw, question.fact.value):
            exact = [name for name in slips if math.isclose(self._mistaken(question, name)[0], given)]  # type: ignore[arg-type]
            return mark._replace(slips=exact, too_coarse=not exact)
        if isinstance(question, Pick) and question.correction:
            return mark._replace(expected=question.correction(str(given)) or mark.expected)
        return mark

    def _mistaken(self, question: Sum, slip: str) -> Sequence[Value]:
        return self.ledger.redo(question.slips[slip], self.work.run).values

    def _judge_sum(self, question: Sum, raw: Any) -> tuple[Value, Verdict, list[str]]:
        truth: Any = question.fact.value
        written = read_numbers(raw, isinstance(truth, tuple))
        given = tuple(number.value for number in written) if isinstance(truth, tuple) else written[0].value
        if fits(written, [truth], self.decimals):
            return given, Verdict.RIGHT, []
        redone = self.ledger.redo(question.fact.expression or Term(truth), self.work.run)
        values = plausible(redone.values, written)
        if not redone.tainted and fits(written, [truth, *values], self.decimals):
            return given, Verdict.RIGHT, []
        if redone.tainted and fits(written, values, self.decimals):
            return given, Verdict.FOLLOWS, []
        mistaken = {name: plausible(self._mistaken(question, name), written) for name in question.slips}
        slips = [name for name, values in mistaken.items() if fits(written, values, self.decimals)]
        return given, Verdict.WRONG, slips

    def _judge_pick(self, question: Pick, raw: Any) -> tuple[str, Verdict, list[str]]:
        given = question.read(raw) if question.read else _spelled(raw, [*question.options, *question.right])
        best, tainted = self._best(question)
        if given in question.right or (given in best and not tainted):
            return given, Verdict.RIGHT, []
        if given in best or given in question.follows:  # with no slip, it follows a near-tie that rounding decided
            return given, Verdict.FOLLOWS if self.slipped else Verdict.RIGHT, []
        return given, Verdict.WRONG, [name for name, answers in question.slips.items() if given in answers]

    def _best(self, question: Pick) -> tuple[set[str], bool]:
        """The options that score highest by the student's own figures."""
        redone = {option: self.ledger.redo(score, self.work.run) for option, score in question.scores.items()}
        best = set()
        # With no figures handed in, rounding is no excuse for the second best.
        for habit in range(sum(not habit.places_of_logs for habit in HABITS) if self.ledger.entered else 1):
            scores = {option: components(found.values[habit])[0] for option, found in redone.items()}
            top = max(scores.values(), default=0)
            best |= {option for option, score in scores.items() if math.isclose(score, top, rel_tol=1e-9)}
        return best, any(found.tainted for found in redone.values())

    def settle(self, question: Question, mark: Mark | None) -> None:
        """Go on from the student's answer, or from the engine's if there is none."""
        self.slipped |= mark is not None and mark.verdict is Verdict.WRONG
        if isinstance(question, Pick):
            self._take(question, mark)
        elif mark is not None and not isinstance(mark.given, str) and _same_size(mark.given, mark.expected):
            self.ledger.enter(question.fact.ref, mark.given, mark.verdict is not Verdict.RIGHT)
        else:
            formula = question.fact.expression or Term(expected_of(question))
            self.ledger.assume(question.fact.ref, self.ledger.redo(formula, self.work.run))

    def _take(self, question: Pick, mark: Mark | None) -> None:
        work = self.work
        answer = question.right[0] if mark is None or self.stuck else str(mark.given)
        if answer != question.right[0] and question.fork:
            try:
                fork = question.fork(answer)
                problem = work.problem.with_fork(fork, work.run.forks_depend_on_history) if fork else None
                if problem:
                    work.problem, work.run = problem, problem.run()
            except InputError:
                problem = None
            if problem is None:
                self.stuck = True
                answer = question.right[0]
            elif mark and mark.verdict is Verdict.WRONG:
                self.strayed = True
        elif question.options and not question.read and answer not in question.options:
            answer = question.right[0]
        work.chosen[question.key] = answer


def _as_share(raw: Any) -> Any:
    [written] = read_numbers(raw, vector=False)
    if not 1 < written.value <= 100:
        return raw
    return f"{written.value:.{max(-written.place, 0)}f}%" if written.figures else f"{written.value} / 100"


def _is_coarse(raw: Any, truth: object) -> bool:
    if not isinstance(truth, float):
        return False
    [written] = read_numbers(raw, vector=False)
    return written.figures == 1 and written.place < 0 and fits([written], [truth], -written.place)


def _same_size(given: Any, expected: Any) -> bool:
    return len(components(given)) == len(components(expected))


def _spelled(raw: object, known: Sequence[str]) -> str:
    text = str(raw).strip()
    return text if text in known else next((name for name in known if name.casefold() == text.casefold()), text)


class Marks(NamedTuple):
    """A whole piece of work, marked."""

    marks: Sequence[Mark]
    left_out: int  # entries missing from the parts that were begun
    convention: str | None = None  # the other convention under which all of it is right
    notations: Sequence[str] = ()  # the accepted conventions that it was read under, right or not
    forks: int = 0  # how many of the problem's own forks the work had to follow

    @property
    def first_error(self) -> Mark | None:
        faults = [mark for mark in self.marks if mark.verdict is not Verdict.RIGHT]
        return next((mark for mark in faults if mark.verdict is Verdict.WRONG), faults[0] if faults else None)

    @property
    def slip(self) -> str | None:
        """Of the mistakes that give the first error, the one that explains most of the others too."""
        votes = Counter(slip for mark in self.marks for slip in mark.slips)
        return max(self.first_error.slips, key=votes.__getitem__, default=None) if self.first_error else None

    def tally(self, verdict: Verdict) -> int:
        return sum(mark.verdict is verdict for mark in self.marks)


def mark_work(problem: Problem) -> Marks:
    """Mark a problem's `answer`."""
    homework = find_homework(problem.lesson)
    parts = shaped(problem.answer, homework)
    marked = best = _mark(problem, parts)
    # Wrong work may be right under another convention, or have its real slip in a table that is laid out otherwise.
    for other in _readings(problem, parts, list(homework.conventions.items())) if marked.first_error else ():
        name = other.notations[-1]
        accepted = homework.conventions[name].accepted
        if not other.first_error:
            best = (other if accepted else marked)._replace(convention=name)
            break
        if accepted and _sense(other) >= _sense(best) + 1:
            best = other
    return best._replace(forks=len(problem.forks))


def _readings(problem: Problem, parts: Mapping[str, Any], conventions: list[tuple[str, Convention]]) -> Iterator[Marks]:
    """The work marked under each convention, and then under each combination of the accepted ones."""
    queue = [(problem, parts, tuple[str, ...](), conventions)]
    for given, work, names, untried in queue:
        for position, (name, convention) in enumerate(untried, 1):
            try:
                restated = convention.restate(given, work)
                marks = restated and _mark(*restated)
            except InputError:
                continue
            if restated and marks:
                yield marks._replace(notations=(*names, name))
                if convention.accepted:
                    queue.append((*restated, (*names, name), [pair for pair in untried[position:] if pair[1].accepted]))


def _sense(marks: Marks) -> float:
    """How many entries make sense. One that a known slip explains counts half."""
    return marks.tally(Verdict.RIGHT) + marks.tally(Verdict.FOLLOWS) + sum(bool(mark.slips) for mark in marks.marks) / 2


def _mark(problem: Problem, parts: Mapping[str, Any]) -> Marks:
    given = entries(parts, find_homework(problem.lesson))
    if not given:
        raise InputError(say("no_answer", parts=tuple(find_homework(problem.lesson).parts)))
    marker, marks, left_out = Marker(problem, decimals=kept_decimals(given)), [], 0
    for question in marker.questions():
        mark = None
        if question.key in given:
            try:
                mark = marker.judge(question, given.pop(question.key))
            except InputError as error:
                raise InputError(say("in_entry", entry=name_of(question), problem=error.message)) from None
            marks.append(mark)
        else:
            left_out += question.key[0] in parts
            part = question.key[0]
            if (
                part in marker.homework.unbroken
                and 0 < len(parts.get(part, ())) == question.key[1]
                and not marker.stuck
            ):
                marks.append(
                    Mark(question.key, name_of(question), question.step, "–", expected_of(question), Verdict.WRONG)
                )
        marker.settle(question, mark)
    last = len(marker.work.run) - 1
    for key, raw in given.items():
        name = (
            say("entry", part=key[0], place=tuple(at + 1 if isinstance(at, int) else at for at in key[1:]))
            if key[1:]
            else key[0]
        )
        marks.append(Mark(key, name, last, str(raw), None, Verdict.UNMARKED if marker.stuck else Verdict.WRONG))
    return Marks(marks, left_out)


def model_answer(problem: Problem, run: Run | None = None) -> list[Question]:
    """Every question, as the engine itself answers them."""
    marker, questions = Marker(problem, run), []
    for question in marker.questions():
        questions.append(question)
        if isinstance(question, Pick):
            marker.settle(question, None)
    return questions

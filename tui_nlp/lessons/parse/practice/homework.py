"""The questions: each action, then the tree that the actions build and its scores. Any derivation is right."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.syntax.transitions import ARC_EAGER, LEFT_ARC, MOVE_NAMES, MOVES, NONE, RIGHT_ARC, SHIFT
from tui_nlp.engines.syntax.trees import relation
from tui_nlp.errors import InputError
from tui_nlp.lessons.parse import facts, panels, prose
from tui_nlp.lessons.parse.actions import Action, action_fork, divide_actions, read_action
from tui_nlp.lessons.parse.practice import say
from tui_nlp.lessons.parse.practice.generate import generate
from tui_nlp.lessons.parse.run import ParseRun
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Arc, Arcs, Cell, Column, Picture

MOST_WORDS = 80
MIRRORED = {LEFT_ARC: RIGHT_ARC, RIGHT_ARC: LEFT_ARC}


def _trace(run: Run) -> Trace:
    if type(run) is not ParseRun or not run.trace.gold or run.trace.length > MOST_WORDS:
        raise InputError(say("needs_gold", words=MOST_WORDS))
    return run.trace


def questions(work: Work) -> Iterator[Question]:
    index = 0
    while index < _trace(work.run).last:
        yield _action(_trace(work.run), index, work.problem)
        index += 1
    trace = _trace(work.run)
    if trace.system == ARC_EAGER:  # some books go on to empty the stack
        for extra in range(index, index + len(trace.configurations[-1].stack) - 1):
            if len(_written(work.problem.answer.get("actions", ()))) > extra:
                hints = [say("hint.closing")] * 2
                yield Pick(
                    ("actions", extra),
                    say("name.action", number=extra + 1),
                    index,
                    ["REDUCE"],
                    hints,
                    read=_move,
                    asked=False,
                )
    for part, values in (("heads", trace.heads), ("labels", trace.labels if any(trace.labels) else ())):
        for word, value in enumerate(values, 1):
            name, built = say(f"name.{part}", word=trace.names[word]), facts.arc(trace, word)
            read = partial(_head, trace.task.words) if part == "heads" else partial(_label, str(value))
            step, stages = trace.built_by[word], [say(f"hint.{part}"), built.note]
            yield Pick((part, word - 1), name, step, [str(value)], stages, read=read, ref=built.ref, asked=False)
    yield Sum(("uas",), facts.uas(trace), trace.last, asked=False, share=True)
    yield Sum(("las",), facts.las(trace), trace.last, asked=False, share=True)


def _written(actions: Any) -> list[Any]:
    return list(actions) if isinstance(actions, list | tuple) else divide_actions(str(actions))


def _move(raw: object) -> str:
    try:
        return str(read_action(str(raw)))
    except InputError:
        return str(raw).strip()


def _label(wanted: str, raw: object) -> str:
    given = str(raw).strip()
    return wanted if relation(given).lower() == relation(wanted).lower() else given


def _head(words: Sequence[str], raw: object) -> str:
    """A head by its number or, if no other is spelt alike, as the word itself."""
    given = str(raw).strip()
    numbers = [number for number, word in enumerate(("ROOT", *words)) if word.casefold() == given.casefold()]
    return str(numbers[0]) if len(numbers) == 1 and not given.isdecimal() else given


def _action(trace: Trace, index: int, problem: Problem) -> Pick:
    """Answers are moves without their labels. A label is kept only where it is wrong, so that it is marked so."""
    legal = trace.legal(index)
    free = [move for move in dict.fromkeys((trace.moves[index], *legal)) if trace.cost(index, move) <= 0]
    forced_wrong = trace.moves[index] not in free  # by the problem itself, so the work must follow it
    right = [trace.moves[index]] if forced_wrong or any(fork.step > index for fork in problem.forks) else free
    left, top = trace.pair(trace.configurations[index])
    costs = tuple(say("cost", action=MOVE_NAMES[move], cost=trace.cost(index, move)) for move in legal)
    return Pick(
        ("actions", index),
        say("name.action", number=index + 1),
        index + 1,
        [MOVE_NAMES[move] for move in right],
        [
            say(
                "hint.eager" if trace.system == ARC_EAGER else "hint.action",
                left=trace.names[left],
                right=trace.names[top],
            ),
            prose.joined("" if forced_wrong else prose.reason(trace, index), say("hint.costs", costs=costs)),
        ],
        options=[MOVE_NAMES[move] for move in MOVES[trace.system]],
        slips={name: [MOVE_NAMES[move] for move in moves] for name, moves in _slips(trace, index, right).items()},
        read=partial(_read, trace, index),
        fork=partial(_fork, index + 1),
        picture=partial(_position, trace, index),
        correction=partial(_relabelled, trace, index, right),
    )


def _slips(trace: Trace, index: int, right: list[int]) -> dict[str, list[int]]:
    def is_gold(move: int) -> bool:
        head, word = trace.arc(index, move)
        return word > 0 and trace.gold[word - 1] == head and trace.configurations[index].heads[word - 1] == NONE

    gold = [move for move in MIRRORED if is_gold(move)]
    due = [move for move in gold if move in right]
    return {
        "mirrored": [MIRRORED[move] for move in due],
        "too-early": [move for move in gold if move not in right],
        "shifted-past": [SHIFT] if due else [],
    }


def _read(trace: Trace, index: int, raw: object) -> str:
    try:
        action = read_action(str(raw).strip(" ,，"))
    except InputError:
        return str(raw).strip()
    if action.label and action.move in trace.legal(index):
        head, word = trace.arc(index, action.move)
        gold = trace.task.labels[word - 1]
        if gold and trace.gold[word - 1] == head and relation(action.label).lower() != relation(gold).lower():
            return str(action)
    return MOVE_NAMES[action.move]


def _relabelled(trace: Trace, index: int, right: list[int], answer: str) -> str | None:
    """A right move that has the wrong label, with the gold one."""
    move = next((move for move in right if answer.startswith(f"{MOVE_NAMES[move]}(")), None)
    return None if move is None else str(Action(move, trace.task.labels[trace.arc(index, move)[1] - 1]))


def _fork(number: int, answer: str) -> Fork:
    return action_fork(number, read_action(answer))


def _position(trace: Trace, index: int) -> Picture:
    return Column(panels.trees(trace, index), panels.machine(trace, index, (), narrow=False))


def task(problem: Problem, run: Run) -> Task:
    trace = _trace(run)
    arcs = [Arc(head, word, trace.task.labels[word - 1]) for word, head in enumerate(trace.gold, 1)]
    tree = Arcs("", [Cell(word) for word in ("ROOT", *trace.task.words)], arcs)
    return Task(say("task", system=trace.system), tree, ("actions",))


def _as_eager(problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    if problem.value("system") == ARC_EAGER or len(_written(answer.get("actions", ()))) < len(problem.value("heads")):
        return None
    return Problem(problem.lesson, {**problem.values, "system": ARC_EAGER}, answer=answer), answer


HOMEWORK = Homework(
    say,
    {"actions": "list", "heads": "list", "labels": "list", "uas": "whole", "las": "whole"},
    questions,
    generate,
    task,
    slips=("mirrored", "too-early", "shifted-past"),
    conventions={"arc-eager": Convention(_as_eager, accepted=False)},
    ties_are_natural=True,
    dividers={"actions": divide_actions},
    unbroken=("actions", "heads"),
)

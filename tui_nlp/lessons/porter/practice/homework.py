"""The questions: each word's measure, its form after every step, and its stem."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from tui_nlp.engines.words.porter import CONDITIONS, STAGES, TIDY, Stage, pattern, trace
from tui_nlp.errors import InputError
from tui_nlp.lessons.porter import say as lesson_say
from tui_nlp.lessons.porter.picture import brief, measure_fact, written
from tui_nlp.lessons.porter.practice import say
from tui_nlp.lessons.porter.practice.generate import generate
from tui_nlp.lessons.porter.run import NUMBERED, PorterRun, forms
from tui_nlp.steps.formula import Term
from tui_nlp.steps.homework import Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Picture, Role, TokenLine, Tokens

MOST_WORDS = 200
PARTS = [[stage for stage in STAGES if stage.name.rstrip("+") == name] for name in NUMBERED]


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if not isinstance(run, PorterRun):
        raise InputError(say("only_stems"))
    if len(run.words) > MOST_WORDS:
        raise InputError(say("too_large", limit=MOST_WORDS))
    for position, word in enumerate(run.words):
        yield _measure(word, position, run.starts[position])
        theirs, right = word, [word, *forms(word, run.traces[position])]
        for column, stages in enumerate(PARTS):
            question = _form(run, position, column, right[column], right[column + 1], _after(theirs, stages))
            yield question
            given = work.chosen[question.key]  # a step left blank carries the student's own word on
            theirs = _after(theirs, stages) if given == right[column + 1] and not question.asked else given
        yield Pick(
            ("stems", position),
            say("name.stem", word=brief(word)),
            run.starts[position + 1] - 1,
            [right[-1]],
            [say("hint.stem"), say("hint.chain", forms=" → ".join(map(brief, dict.fromkeys(right))))],
            follows=[theirs],
            asked=False,
        )


def _after(word: str, stages: Sequence[Stage]) -> str:
    attempts = trace(word, stages=stages)
    return attempts[-1].after if attempts else word


def _measure(word: str, position: int, step: int) -> Sum:
    slips = {
        "syllables": Term(len(re.findall("V+", pattern(word)))),
        "y-consonant": Term(len(re.findall("[aeiou][^aeiou]", word))),
    }
    picture = partial(Column, _word(word), Note("", [Cell(say("measure"))], 76))
    return Sum(("measures", position), measure_fact(word), step, slips, picture)


def _form(run: PorterRun, position: int, column: int, before: str, after: str, follows: str) -> Pick:
    stages, attempts = PARTS[column], run.traces[position]
    tried = [number for number, attempt in enumerate(attempts) if attempt.stage in stages]
    slips, hint = dict[str, list[str]](), say("hint.no_match")
    if tried:
        first = attempts[tried[0]]
        rule, others = first.rule, (rule for rule in first.stage.rules if len(rule.suffix) < len(first.rule.suffix))
        shorter = [other for other in others if before.endswith(other.suffix)]
        unchecked = [rule.rewrite(before)] * (not first.holds)
        slips = {
            "tested-whole-word": unchecked * CONDITIONS[rule.condition](before),
            "condition-ignored": unchecked,
            "shorter-suffix": [r.rewrite(before) for r in shorter if CONDITIONS[r.condition](r.stem_of(before))],
            "not-mended": [first.after] * (len(tried) > 1),
        }
        fact, condition = measure_fact(rule.stem_of(before)), lesson_say(f"condition.{rule.condition}")
        hint = say("hint.rule", rule=written(rule), condition=condition, measure=fact.name, m=fact.value)
    return Pick(
        ("forms", position, column),
        say("name.form", word=brief(before), stage=NUMBERED[column]),
        run.starts[position] + (tried[-1] + 1 if tried else 0),
        [after],
        [say("hint.form"), hint],
        slips=slips,
        follows=[follows],
        picture=partial(_asking, before, stages),
        asked=bool(tried),
    )


def _word(word: str) -> Tokens:
    return Tokens("", [TokenLine(Cell(lesson_say("column.word")), [Cell(word, Role.READ)])])


def _rules(stages: Sequence[Stage]) -> Note:
    paragraphs = []
    for stage in stages:
        paragraphs += [Cell(say("mending"), Role.MUTED)] * (stage is TIDY)
        for name, group in groupby(stage.rules, lambda rule: rule.condition):
            condition, listed = lesson_say(f"condition.{name}"), tuple(written(rule, "→") for rule in group)
            paragraphs.append(Cell(say("rules", stage=stage.name, condition=condition, rules=listed)))
    return Note(say("title"), [*paragraphs, Cell(say("notation"), Role.MUTED)], 76)


def _asking(word: str, stages: Sequence[Stage]) -> Picture:
    return Column(_word(word), _rules(stages))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, PorterRun)
    return Task(
        say("task", words=tuple(run.words), stages=tuple(NUMBERED)),
        Column(Note("", [Cell(say("measure"))], 76), _rules(STAGES)),
        ("measures", "forms", "stems"),
    )


HOMEWORK = Homework(
    say,
    {"measures": "list", "forms": "table", "stems": "list"},
    questions,
    generate,
    task,
    slips=("syllables", "y-consonant", "tested-whole-word", "condition-ignored", "shorter-suffix", "not-mended"),
)

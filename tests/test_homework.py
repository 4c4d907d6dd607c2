"""What must hold for the practice of every lesson, over hundreds of generated problems."""

import dataclasses
import math
import random
import shutil
import subprocess
from collections import Counter
from functools import cache
from itertools import islice

import pytest

from tests.screen import Seat
from tests.support import command
from tui_nlp import lessons
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.language import LANGUAGES, render
from tui_nlp.practice.answers import as_typed, nested
from tui_nlp.practice.feedback import hints
from tui_nlp.practice.fresh import LEVELS, fresh_problems
from tui_nlp.practice.marking import Marker, Verdict, expected_of, mark_work, model_answer
from tui_nlp.practice.sheet import sheet_files
from tui_nlp.steps.formula import Term, evaluate
from tui_nlp.steps.homework import Pick, Sum
from tui_nlp.steps.problem_file import read_problem
from tui_nlp.steps.views import views_of

PER_LEVEL = {1: 130, 2: 50, 3: 20}
every_lesson = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(f"homework-{name}")) for name in lessons.names()]
)


@cache
def solved(name):
    """Two hundred problems, each with its questions."""
    lesson = lessons.find_lesson(name)
    found = [
        problem
        for level, count in PER_LEVEL.items()
        for language in LANGUAGES
        for problem in islice(fresh_problems(lesson, LANGUAGES.index(language), level, language), count // 2)
    ]
    return [(problem, model_answer(problem)) for problem in found]


def written(value):
    if isinstance(value, tuple):
        return [written(part) for part in value]
    return value if isinstance(value, int | str) else float(value)


def marks(problem, entries):
    return mark_work(dataclasses.replace(problem, answer=nested({key: written(v) for key, v in entries.items()})))


def three_figures(value):
    if isinstance(value, tuple):
        return tuple(map(three_figures, value))
    return value if isinstance(value, int) else float(f"{float(value):.3g}")


def by_hand(expression, known):
    """A formula redone from earlier, rounded entries, with every operation rounded too."""
    if isinstance(expression, Term):
        return known.get(expression.ref, expression.value)
    operands = tuple(Term(by_hand(operand, known)) for operand in expression.operands)
    return three_figures(evaluate(dataclasses.replace(expression, operands=operands)))


def far_apart(a, b):
    pairs = zip(a, b, strict=True) if isinstance(a, tuple) else [(a, b)]
    return any(not math.isclose(x, y, rel_tol=0.08, abs_tol=0.02 * isinstance(a, tuple)) for x, y in pairs)


def upto(questions, position, answer):
    """Right work as far as one question, and then `answer` to it."""
    return {q.key: expected_of(q) for q in questions[:position]} | {questions[position].key: answer}


@every_lesson
def test_the_engines_answer_is_accepted_also_when_rounded_at_every_step(name):
    for problem, questions in solved(name):
        exact = {question.key: expected_of(question) for question in questions}
        known, rounded = {}, dict(exact)
        for question in (question for question in questions if isinstance(question, Sum)):
            value = by_hand(question.fact.expression or Term(question.fact.value), known)
            known[question.fact.ref] = rounded[question.key] = three_figures(value)
        for entries in (exact, rounded) if rounded != exact else (exact,):
            found = marks(problem, entries)
            assert (found.first_error, found.left_out, found.convention) == (None, 0, None), problem.values


@every_lesson
def test_each_slip_is_located_and_named(name):
    homework, named = lessons.find_homework(lessons.find_lesson(name)), set()
    chance, tried = random.Random(0), Counter()
    for problem, questions in solved(name):
        injections = []
        for position, question in enumerate(questions):
            for slip, outcome in question.slips.items():
                if isinstance(question, Pick):
                    injections += [(position, slip, answer) for answer in outcome if answer not in question.right]
                elif far_apart(evaluate(outcome), question.fact.value):
                    injections.append((position, slip, evaluate(outcome)))
        chance.shuffle(injections)
        for position, slip, answer in sorted(injections, key=lambda injection: tried[injection[1]])[:1]:
            tried[slip] += 1
            found = marks(problem, upto(questions, position, answer))
            if found.convention is None:
                assert found.first_error.key == questions[position].key, (problem.values, slip)
                assert slip in found.first_error.slips, (problem.values, slip)
                named.add(found.slip)
    assert named == set(homework.slips)
    assert len(homework.slips) >= 2


@every_lesson
def test_a_random_wrong_entry_is_never_marked_right(name):
    chance, tried = random.Random(1), 0
    for problem, questions in solved(name):
        position = chance.randrange(len(questions))
        question = questions[position]
        if isinstance(question, Pick):
            wrong = chance.choice([o for o in question.options if o not in question.right] or ["nonsense"])
        elif isinstance(value := question.fact.value, tuple):
            wrong = (value[0] + chance.choice([-1, 1]) * (0.05 + 0.1 * abs(value[0])), *value[1:])
        elif isinstance(value, int):
            wrong = value + chance.choice([-1, 1, 2])
        else:
            wrong = value * chance.choice([0.5, 0.9, 0.97, 1.03, 1.1, -1]) if 0 < abs(value) < math.inf else 0.123
        entries = {other.key: expected_of(other) for other in questions} | {question.key: wrong}
        found = marks(problem, entries)
        assert found.first_error.key == question.key, (problem.values, question.key, wrong)
        assert found.first_error.verdict is Verdict.WRONG
        tried += 1
    assert tried >= 200


@every_lesson
def test_fresh_problems_repeat_by_seed_and_differ_from_each_other(name):
    lesson = lessons.find_lesson(name)
    for level in LEVELS:
        first, again = ([p.values for p in islice(fresh_problems(lesson, 7, level, "en"), 5)] for _ in range(2))
        assert first == again
        assert len(set(map(repr, first))) == 5


@every_lesson
@pytest.mark.parametrize("language", LANGUAGES)
def test_questions_have_words_and_pictures_that_fit(name, language):
    homework, look = lessons.find_homework(lessons.find_lesson(name)), Look(language)
    keys = [f"slip.{slip}" for slip in homework.slips] + [f"part.{part}" for part in homework.parts]
    assert all(render(homework.say(key), language) for key in keys + [f"convention.{c}" for c in homework.conventions])
    for problem, questions in solved(name)[::40]:
        assert set(homework.task(problem, problem.run()).parts) <= {question.key[0] for question in questions}
        for question in questions[:: max(len(questions) // 6, 1)]:
            stages = hints(question, look)
            assert len(stages) >= 2
            assert all(len(wrap(look.say(stage), 76)) <= 4 for stage in stages)
            assert Marker(problem).work.run.step(question.step).narration
            if question.picture:
                layout = Layout(question.picture(), look)
                layout.draw(Canvas(78, 14, look).pen())
                assert len(layout.placed) >= len(views_of(question.picture(), extras=False))


@every_lesson
async def test_practice_can_be_finished_from_the_keyboard(name):
    seat = Seat(name)
    await seat.press("p ctrl+n tab")
    assert "level 1, seed 5" in await seat.type("5")
    page = seat.desk.page
    assert "✗" in await seat.type("-12345")
    while page.exercise.question is not None:
        answer = expected_of(page.exercise.question)
        assert "✓" in await seat.type(answer if isinstance(answer, str) else str(written(answer)))
    assert "1 with a hint or a second try, 0 shown" in " ".join(seat.text.split())


@every_lesson
def test_a_sheet_gives_nothing_away_and_its_files_can_be_marked(name, tmp_path):
    assert command("sheet", name, "--count", 2, "--seed", 3, "--out", tmp_path).returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "key.md",
        "problem-01.toml",
        "problem-02.toml",
        "sheet.md",
    ]
    problem = read_problem(tmp_path / "problem-01.toml", lessons.find_lesson)
    assert {blank.strip() for blank in problem.answer.values()} == {""}
    shapes = lessons.find_homework(problem.lesson).parts
    work = nested({question.key: written(expected_of(question)) for question in model_answer(problem)})
    filled = {part: as_typed(work[part], shapes[part]) for part in problem.answer}
    whole = mark_work(dataclasses.replace(problem, answer=filled))
    assert (whole.first_error, whole.left_out) == (None, 0)
    for part in filled:  # the blanks that are left count as work left out
        begun = mark_work(dataclasses.replace(problem, answer={**problem.answer, part: filled[part]}))
        assert (begun.first_error, len(begun.marks) + begun.left_out) == (None, len(whole.marks))
    assert "✓" not in (tmp_path / "sheet.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")
def test_latex_sheets_compile(tmp_path):
    look, preamble, bodies = Look("zh"), "", []
    for name in lessons.names():
        problem = next(fresh_problems(lessons.find_lesson(name), 0, 1, "zh"))
        for text in (text for file, text in sheet_files([problem], "latex", look, "").items() if file.endswith(".tex")):
            preamble, body = text.removesuffix("\\end{document}\n").split("\\begin{document}")
            bodies.append(body)
    (tmp_path / "all.tex").write_text(f"{preamble}\\begin{{document}}{''.join(bodies)}\\end{{document}}\n", "utf-8")
    done = subprocess.run(
        ["xelatex", "-halt-on-error", "-no-pdf", "all.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout.decode()[-2000:]

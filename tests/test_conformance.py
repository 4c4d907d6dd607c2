"""What must hold for every lesson, example and experiment. `-k viterbi` runs one lesson's share."""

import json
import math
import string
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

import pytest

import tui_nlp
from tui_nlp import lessons
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.formula import formula_lines, sides
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.export import json as json_export
from tui_nlp.export.document import SUFFIXES, Document, export
from tui_nlp.language import LANGUAGES, render, templates
from tui_nlp.screens.lesson.source import describe
from tui_nlp.steps.formula import evaluate, terms_of
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem_file import example_problem, problem_from_table, problem_text
from tui_nlp.steps.source import listing, variables
from tui_nlp.steps.views import views_of

PACKAGE = Path(tui_nlp.__file__).parent
CASES = [(card.name, name) for card in lessons.course() for name in (*card.examples, *card.experiments)]
PICTURE, CAPTION_ROWS = (78, 14), 5  # what an 80×24 screen leaves for each
RESERVED_KEYS = set("lhgG:+-exwfucCpisoLqbyTADF? 123456789")

every_case = pytest.mark.parametrize(  # one process takes all of a lesson, so that it trains each example once
    "case", [pytest.param(case, id="/".join(case), marks=pytest.mark.xdist_group(case[0])) for case in CASES]
)
every_lesson = pytest.mark.parametrize("name", lessons.names())


def problem_of(case):
    return example_problem(lessons.find_lesson(case[0]), case[1])


def finish(problem):
    run = problem.run()
    run.reach()
    return run


@cache
def run_of(case):
    return finish(problem_of(case))


def sample(run, count):
    """Every step of a short run; the first few, the last and an even spread of a long one."""
    stride = max(len(run) // count, 1) | 1  # odd, so that steps which alternate are all met
    return sorted({*range(min(len(run), 4)), *range(0, len(run), stride), len(run) - 1})


def as_data(run, index):
    return json_export.dumps(json_export.step_data(run.step(index), index, Look()), Look())


def drawn(picture, look, size=PICTURE):
    canvas, layout = Canvas(*size, look), Layout(picture, look)
    layout.draw(canvas.pen())
    return canvas, layout


def turned(fork):
    """Half the number, or another word."""
    return fork._replace(value="the" if isinstance(fork.value, str) else fork.value // 2 or fork.value / 2)


def agree(a, b):
    if isinstance(a, tuple):
        return len(a) == len(b) and all(map(agree, a, b))
    return a == b or math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-6 if max(abs(a), abs(b)) > 1e-7 else 0)


@pytest.mark.parametrize("folder", sorted(p.parent.relative_to(PACKAGE) for p in PACKAGE.rglob("en.toml")), ids=str)
def test_both_languages_have_the_same_keys_and_placeholders(folder):
    def placeholders(language):
        catalog = templates(".".join(("tui_nlp", *folder.parts)), language)
        return {key: {field for _, field, _, _ in string.Formatter().parse(t) if field} for key, t in catalog.items()}

    assert placeholders("en") == placeholders("zh")


@every_lesson
def test_lesson_declares_what_every_lesson_has(name):
    lesson = lessons.find_lesson(name)
    card = lesson.card
    assert len(card.examples) >= 3
    assert 2 <= len(card.experiments) <= 4
    assert {path.stem for path in (card.folder / "examples").glob("*.toml")} == {*card.examples, *card.experiments}
    assert set(card.needs) <= set(lessons.names())
    keys = ["intro", "limits", *(f"example.{example}" for example in card.examples)]
    keys += [f"try.{experiment}.{part}" for experiment in card.experiments for part in ("question", "look")]
    assert [key for key in keys if key not in lesson.say] == []
    assert all(render(lesson.describe(option), language) for option in lesson.settings for language in LANGUAGES)
    hotkeys = [setting.hotkey for setting in lesson.settings.values() if setting.hotkey]
    assert len(set(hotkeys) - RESERVED_KEYS) == len(hotkeys)
    assert all(f"key.{option}" in lesson.say for option, setting in lesson.settings.items() if setting.hotkey)


@every_case
def test_seeking_equals_stepping(case):
    indices = sample(run_of(case), 12)
    forwards = [as_data(run_of(case), index) for index in indices]
    again = finish(problem_of(case))
    assert [as_data(again, index) for index in reversed(indices)] == forwards[::-1]
    assert list(again.phases()) == sorted(set(again.phases()) & set(range(len(again))))


@every_case
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_step_draws_within_80_by_24(case, language):
    run, look = run_of(case), Look(language)
    for index in sample(run, 60):
        step = run.step(index)
        _, layout = drawn(step.picture, look)
        views = views_of(step.picture)
        shown = [views[number] for number in layout.placed]
        assert all(any(view is other for other in shown) for view in views_of(step.picture, extras=False)), index
        caption = formula_lines(step.formula, look, PICTURE[0] - 2) if step.formula else []
        caption += wrap(look.say(step.narration), PICTURE[0] - 2)
        assert caption[-1]
        assert len(caption) <= CAPTION_ROWS, (index, caption)


@every_case
def test_ascii_leaves_only_the_words_themselves(case):
    document = Document(problem_of(case), run_of(case), sample(run_of(case), 10), Look("en", ascii=True))
    symbols = {c for c in "".join(export(document, "text")) if not c.isascii() and not c.isalpha()}
    assert {c for c in symbols if unicodedata.east_asian_width(c) not in "WF"} == set()


@every_case
def test_every_number_can_be_followed_to_its_origin(case):
    run = run_of(case)
    for index in sample(run, 8):
        step = run.step(index)
        spots = drawn(step.picture, Look(), (200, 60))[0].spots
        facts = [run.explain(spot.ref) for spot in spots[:: max(len(spots) // 20, 1)]]
        facts += [step.formula] if step.formula else []
        seen = set()
        while facts and len(seen) < 150:
            fact = facts.pop()
            assert fact.expression is not None or fact.note or len(fact.evidence), fact.ref
            assert all([*sides(fact, Look(language)), render(fact.note, language)] for language in LANGUAGES)
            assert all(line.line > 0 and max(line.hits) < len(line.tokens) for line in fact.evidence[:3])
            if fact.expression is not None:
                assert agree(evaluate(fact.expression), fact.value), fact
            for term in terms_of(fact.expression):
                if term.ref is not None and term.ref not in seen:
                    seen.add(term.ref)
                    facts.append(run.explain(term.ref))
                    assert facts[-1].ref == term.ref
                    assert agree(facts[-1].value, term.value), (term, facts[-1])


@every_case
def test_anchors_resolve_to_a_statement_of_an_engine(case):
    run = run_of(case)
    anchors = [run.step(index).anchor for index in sample(run, 8)]
    before = as_data(run, len(run) - 1)
    for anchor in anchors:
        assert listing(anchor).name.startswith("tui_nlp.engines.")
        assert describe(variables(anchor), anchor.variable), anchor
    assert as_data(run, len(run) - 1) == before


@every_case
def test_forcing_the_original_choice_changes_nothing(case):
    problem, run = problem_of(case), run_of(case)
    steps = [run.step(index) for index in sample(run, 12)]
    forks = [option.fork for step in steps if step.decision for option in step.decision.options if option.chosen]
    forks += [knob.fork for step in steps for knob in step.knobs]
    for fork in forks[:: max(len(forks) // 3, 1)]:
        forced = finish(problem.with_fork(fork, discard_later=False))
        assert json_export.dumps(forced.result(), Look()) == json_export.dumps(run.result(), Look()), fork


@every_case
def test_a_fork_runs_and_states_its_cost(case):
    problem, run = problem_of(case), run_of(case)
    steps = [run.step(index) for index in sample(run, 12)]
    options = [option for step in steps if step.decision for option in step.decision.options]
    forks = [option.fork for option in options if option.legal and not option.chosen]
    forks += [turned(knob.fork) for step in steps for knob in step.knobs]
    assert forks or len(run) <= 2
    original = finish(problem.original())
    for fork in forks[:: max(len(forks) // 2, 1)]:
        forked = finish(problem.with_fork(fork, run.forks_depend_on_history))
        assert 0 <= (forked.divergence(original) or 0) < len(forked)
        for index in (min(fork.step, len(forked) - 1), len(forked) - 1):
            cost = forked.cost(original, index)
            for language in LANGUAGES:
                assert render(cost.summary, language)
                assert render(forked.step(index).narration, language)
                assert drawn(cost.picture or forked.step(index).picture, Look(language))[1].placed


@every_case
def test_a_saved_problem_reopens_the_same(case, tmp_path):
    problem = problem_of(case).at(1)
    reopened = problem_from_table(tomllib.loads(problem_text(problem, tmp_path)), lessons.find_lesson, Origin(tmp_path))
    assert (reopened.values, reopened.forks, reopened.step) == (problem.values, problem.forks, 1)


@every_case
def test_the_edit_form_reads_back_what_it_shows(case):
    problem = problem_of(case)
    for name, value in problem.values.items():
        kind = problem.lesson.settings[name].kind
        assert kind.read(kind.show(value), Origin()) == value


@every_case
def test_links_open(case):
    run = run_of(case)
    links = [link for index in sample(run, 6) if (link := run.step(index).link)]
    links += [item.link() for item in run.report().items[:2] if item.link] if run.report() else []
    for link in links[:3]:
        closer = problem_of(case).following(link).run()
        closer.reach(link.step)
        assert closer.step(link.step).narration


@every_case
@pytest.mark.parametrize("form", SUFFIXES)
def test_every_format_exports(case, form):
    run = run_of(case)
    for language in LANGUAGES:
        indices = sample(run, 4)
        written = "".join(export(Document(problem_of(case), run, indices, Look(language)), form))
        assert "\x1b" not in written
        if form == "json":
            assert [step["step"] for step in json.loads(written, parse_constant=pytest.fail)["steps"]] == indices
        else:
            assert render(problem_of(case).lesson.card.title, language) in written

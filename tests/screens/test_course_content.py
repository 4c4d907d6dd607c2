"""Every review question and glossary term, of whichever lesson, in both languages."""

import re
import string
from functools import reduce

import pytest

from tests.screen import Seat
from tui_nlp import lessons
from tui_nlp.practice.glossary import glossary, search, terms_in
from tui_nlp.practice.review import questions_of, review_of
from tui_nlp.screens.home import open_glossary, open_review

QUESTIONS = [question for card in lessons.course() for question in questions_of(card)]
every_question = pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.key)
CHINESE = re.compile("[\u4e00-\u9fff]")


def shows(seat, *texts):
    """Whether the screen holds all of each text, however it was wrapped."""
    screen, look = "".join(seat.text.split()), seat.desk.look
    return all("".join(look.say(line).split()) in screen for text in texts for line in look.lines(text))


@pytest.mark.parametrize("card", lessons.course(), ids=lambda card: card.name)
def test_every_lesson_brings_questions_and_terms(card):
    assert len(questions_of(card)) >= 2
    assert terms_in(card.folder)


@every_question
def test_a_question_says_the_same_in_both_languages(question):
    def placeholders(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    def decimals(text):
        return set(re.findall(r"\d+\.\d+", text))

    for text in (question.ask, question.explain):
        assert CHINESE.search(text.zh)
        assert decimals(text.en) == decimals(text.zh)
    assert placeholders(question.explain.en) == placeholders(question.explain.zh)
    if question.answer:
        assert not question.options()
        assert re.search(r"[-+*/^(]", question.answer[1:]), "an answer is worked out, not written down"
        assert "answer" in placeholders(question.explain.en)
    else:
        options = question.options()
        assert 2 <= len(options) == len({option.en for option in options}) == len({option.zh for option in options})


@every_question
def test_a_question_agrees_with_its_lesson(question):
    assert question.problem is not None or not (question.result or question.holds)
    if question.problem is not None:
        run = question.as_problem().run()
        run.reach()
        result = run.result()
        assert {name: result[name] for name in question.holds} == question.holds
        if question.result:
            path = question.result.split(".")
            found = reduce(lambda part, key: part[int(key) if isinstance(part, list) else key], path, result)
            assert question.worked()["answer"] == pytest.approx(found, rel=1e-5)


@pytest.mark.parametrize("question", [q for q in QUESTIONS if q.answer], ids=lambda question: question.key)
def test_a_calculation_allows_for_rounding_and_no_more(question):
    answer = question.worked()["answer"]
    assert question.accepts(str(answer))
    assert question.accepts(str(answer) if isinstance(answer, int) else f"{question.worked(3)['answer']:.3g}")
    assert not any(question.accepts(f"{answer * factor + 1e-9 * (answer == 0):.5g}") for factor in (0.97, 1.03, -1))


@every_question
@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("right", [True, False])
async def test_a_question_is_marked_and_explained_within_80_by_24(question, language, right):
    seat = Seat(language=language)
    open_review(seat.desk, question.card.chapter)
    seat.desk.page.index = review_of(question.card.chapter).index(question)
    if question.answer:
        await seat.type(str(question.worked()["answer"]) if right else "-987654")
    else:
        await seat.press(str(question.options().index(question.right if right else question.wrong[0]) + 1))
    assert ("─ ✓" if right else "─ ✗") in seat.text
    assert shows(seat, question.ask, *question.options(), question.explanation())


def test_no_two_lessons_define_one_term():
    names = [term.name.en.casefold() for card in lessons.course() for term in terms_in(card.folder)]
    assert {name for name in names if names.count(name) > 1} == set()


def test_every_term_is_found_first_by_its_name_in_either_language():
    for term in glossary():
        assert CHINESE.search(term.definition.zh), term
        for name in (term.name.en.upper(), term.name.zh, *term.also):
            first = search(name)[0]
            assert term in search(name)
            assert name.casefold() in {other.casefold() for other in (first.name.en, first.name.zh, *first.also)}


async def test_every_definition_fits_80_by_24():
    seat = Seat()
    open_glossary(seat.desk)
    for index, term in enumerate(glossary()):
        seat.desk.page.selected = index
        assert shows(seat, term.definition.en, term.definition.zh, *term.also), term

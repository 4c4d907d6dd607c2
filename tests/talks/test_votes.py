"""Votes on every lesson, and whatever a guest may type."""

import contextlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.screen import Seat
from tests.support import finished_run
from tui_nlp import lessons
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.screens.vote.page import VotePage, open_vote
from tui_nlp.screens.vote.poll import Poll
from tui_nlp.talks.question import MOST_OPTIONS, question_at

TRELLIS = finished_run("viterbi")


@pytest.mark.parametrize("name", lessons.names())
async def test_any_lessons_decisions_and_cells_can_be_put_to_the_vote(name):
    seat, asked = Seat(name, step=0), 0
    for index, keys in [(1, ""), (2, "w"), (min(len(seat.desk.page.run) // 2, 12), "")]:
        lesson = seat.desk.pages[1]
        del seat.desk.pages[2:]
        lesson.run.reach(index)
        lesson.player.go(index)
        await seat.press(keys)
        seat.desk.act(lambda: open_vote(seat.desk))
        if isinstance(page := seat.desk.page, VotePage):
            options, asked = page.question.options, asked + 1
            legal = [number for number, option in enumerate(options, 1) if option.legal]
            page.poll.electorate = 2
            page.poll.cast("ann", str(legal[-1]) if legal else "1")
            assert "2 人中 1 人已投票" in "".join(seat.desk.public_frame(140, 40, Look("zh")).text())
            assert "100%" in seat.text
            await seat.press("enter")
            assert seat.desk.page is not page or page.poll.closed
    seat.desk.stop()
    assert asked


def test_a_trellis_cell_is_asked_for_before_it_is_shown():
    question = question_at(TRELLIS, 3)
    assert (question.options, question.step) == ((), 2)
    assert question.fact.value == pytest.approx(0.0384)


def test_a_long_ranking_is_cut_and_reordered_but_keeps_its_right_answer():
    run = finished_run("bpe")
    ballot = question_at(run, 3).options
    assert len(run.step(3).decision.options) > len(ballot) == MOST_OPTIONS
    assert [option.label for option in ballot] == sorted(option.label for option in ballot)
    assert {option.label for option in ballot if option.best} == {"n + e", "e + w"}


@given(st.lists(st.text("0123456789.e-+*/()^inf²٣ \x1b", max_size=12), max_size=6), st.booleans())
@example(["1e999", "-inf", "1e-323", "9e307", "0", "(-1)^.5", "9^9^9"], False)
def test_whatever_is_typed_is_counted_once_or_refused(answers, on_decision):
    poll = Poll(question_at(TRELLIS, 8) if on_decision else question_at(TRELLIS, 4, TRELLIS.step(4).formula))
    for voter, answer in enumerate(answers * 2):
        with contextlib.suppress(InputError):
            poll.cast(voter % len(answers), answer)
    assert sum(row.votes for row in poll.rows()) == len(poll.votes) <= len(answers)

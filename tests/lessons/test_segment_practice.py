import dataclasses
from itertools import islice

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import problem_of
from tui_nlp.lessons import find_lesson
from tui_nlp.practice.fresh import fresh_problems
from tui_nlp.practice.marking import Verdict, mark_work

LIFE = {"method": "forward", "dictionary": ["研究", "研究生", "生命", "起源"], "gold": "研究 生命 起源"}


def marked(options, **answer):
    return mark_work(problem_of("segment", **options, answer=answer))


@pytest.mark.parametrize(
    "words", [["研究生", "命", "起源"], "研究生/命/起源", "研究生\u3000命 起源", "研究生，命，起源"]
)
def test_words_are_right_however_they_are_separated(words):
    assert marked(LIFE, words=words, precision="1/3", recall=0.333, f1=0.33).first_error is None


def test_the_other_direction_is_named():
    marks = marked(LIFE, words="研究 生命 起源")
    assert (marks.first_error.key, marks.convention) == (("words",), "backward")


def test_later_matches_follow_from_a_shorter_one():
    marks = marked(LIFE, matches="研究 生命 起源", f1=1, words="研究 生命 起源", correct=3, recall=1, precision=1)
    assert marks.first_error.key == ("matches", 0)
    assert marks.slip == "shorter-match"
    assert (marks.tally(Verdict.WRONG), marks.tally(Verdict.FOLLOWS)) == (1, 7)


def test_the_plain_mean_is_named():
    options = {"method": "forward", "dictionary": ["我", "爱"], "gold": "我 爱 天安门"}  # 2 of 5 found, of 3 gold
    assert marked(options, precision=0.4, recall=0.667, f1=0.533).slip == "arithmetic-mean"
    assert marked(options, precision=0.667, recall=0.4).slip == "swapped"


def test_a_path_that_ends_inside_a_word_is_named():
    assert marked({"example": "beijing", "text": "我们喜欢看书"}, tags="b e b e b m").slip == "ends-inside-a-word"


@pytest.mark.parametrize(("tags", "words"), [("SBE", "哈 哈哈"), ("BES", "哈哈 哈")])
def test_every_tied_path_is_right(tags, words):
    options = {"corpus": ["哈 哈哈", "哈哈 哈"], "text": "哈哈哈", "k": 0}
    assert marked(options, tags=tags, words=words).first_error is None


async def test_keys_type_a_text_change_the_method_and_take_a_shorter_match():
    seat = Seat("segment", example="origin-of-life")
    assert "[研究生]" in await seat.press("right")
    assert "You took “研究”" in await seat.press("2")
    assert "backward matching" in await seat.press("m")
    await seat.press("t ctrl+u")
    await seat.type("我们喜欢音乐")
    assert "[音乐]" in await seat.press("right")


def test_gold_may_be_a_list_and_backward_matches_may_be_in_reading_order():
    words = ["研究", "生命", "的", "起源"]
    problem = problem_of("segment", dictionary=words, gold=words, method="backward", answer={"matches": words, "f1": 1})
    found = mark_work(problem)
    assert (found.first_error, found.convention) == (None, "reading-order")


def test_the_sheets_printed_figures_may_be_added_exactly():
    for problem in islice(fresh_problems(find_lesson("segment"), 1, 3, "en"), 10):
        lattice = problem.run().search.lattice
        start, moves, emitted = (
            np.vectorize(lambda score: float(f"{score:.4g}"))(table)
            for table in (lattice.start, lattice.transition, lattice.emission)
        )
        table = [start + emitted[0]]
        for scores in emitted[1:]:
            table.append((table[-1][:, None] + moves).max(axis=0) + scores)
        rows = [[f"{score:.4f}" if score > -np.inf else "?" for score in row] for row in table]
        assert mark_work(dataclasses.replace(problem, answer={"log_viterbi": rows})).first_error is None


@pytest.mark.parametrize("logs", [False, True])
def test_the_hmms_scores_can_be_handed_in_on_either_scale(logs):
    options = {"corpus": ["研究 生命", "生命 的 起源"], "text": "生命的", "logs": logs}
    result = problem_of("segment", **options).run().result()
    answer = {name: result[name] for name in ("viterbi", "log_viterbi", "log_probability")}
    assert marked(options, **answer).first_error is None
    assert marked(options, log_probability=round(result["log_probability"] / np.log(10), 3)).slip == "log-base-10"


def test_scores_may_be_percentages():
    assert marked(LIFE, precision=33.3, recall="100/3").first_error is None
    assert marked(LIFE, precision=43.3).first_error.key == ("precision",)

"""Marking merges and tokens as students write them."""

import pytest

from tests.support import problem_of
from tui_nlp.practice.marking import mark_work

COUNTS = {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2}


def marked(text="lower newer", **answer):
    return mark_work(problem_of("bpe", word_counts=COUNTS, merges=4, text=text, answer=answer))


@pytest.mark.parametrize(
    "merges",
    [
        "e r, er _, n e, ne w",
        "er er_ ne new",
        "(e, r) (er, _) (n, e) (ne, w)",
        "1. e r\n2. er + _ = er_\n3) n, e\n4. ne w -> new",
        "r _; e r_; e w; n ew",
    ],
)
def test_merges_in_any_notation(merges):
    found = marked(merges=merges)
    assert (found.first_error, found.left_out) == (None, 0)


@pytest.mark.parametrize(
    "tokens", ["[l, o, w, er_, new, er_]", "l|o|w|er_ new|er_", [["l", "o", "w", "er_"], ["new", "er_"]]]
)
def test_tokens_in_any_notation(tokens):
    assert marked(tokens=tokens).first_error is None
    assert marked("lower", tokens=tokens).first_error.key == ("tokens",)


@pytest.mark.parametrize("unseen", ["z", "[UNK]"])
def test_an_unseen_character_may_stand_for_itself(unseen):
    assert marked("lowz", tokens=f"l o w {unseen} _").first_error is None


def test_a_slip_is_located_under_another_end_marker():
    found = marked(merges=["e r", "er </w>", "l o"])
    assert (found.first_error.key, found.notations) == (("merges", 2), ("word-end-tag",))


@pytest.mark.parametrize(
    "merges", [["E7 8C", "E7·8C + AB"], ["E7 8C", "E78C AB"], ["8C AB", "E7 8CAB"], ["ç Į", "çĮ «"]]
)
def test_bytes_are_answered_as_the_screen_or_the_result_writes_them(merges):
    for tokens in ("猫 E7 8B BC", "çĮ« ç ĭ ¼"):
        problem = problem_of("bpe", example="bytes", merges=2, answer={"merges": merges, "tokens": tokens})
        assert mark_work(problem).first_error is None

"""Marking a trellis, with the slips worked out by hand."""

from itertools import product

import pytest

from tests.support import problem_of
from tui_nlp.practice.marking import Verdict, mark_work

DELTA = [[0.32, 0.02], [0.0384, 0.064], [0.0128, 0.0032]]


def marked(example="ice-cream", **answer):
    return mark_work(problem_of("viterbi", example=example, answer=answer))


def test_right_work_is_right_in_any_layout():
    found = marked(
        viterbi=DELTA, path=["HOT", "COLD", "HOT"], likelihood=0.0286, forward=[[0.32, 0.02], [0.0404, 0.069]]
    )
    assert (found.first_error, found.convention) == (None, None)
    for convention, answer in {
        "row-per-state": {"viterbi": [list(row) for row in zip(*DELTA, strict=True)]},
        "logs": {"viterbi": [[-1.139, -3.912], [-3.26, -2.749], [-4.358, -5.745]]},
        "first-step": {"backpointers": [["-", "-"], ["HOT", "HOT"], ["COLD", "COLD"]]},
    }.items():
        found = marked(**answer)
        assert (found.first_error, found.convention) == (None, convention)


@pytest.mark.parametrize(
    ("slip", "key", "answer"),
    [
        ("sum-for-max", ("viterbi", 1, 0), {"viterbi": [[0.32, 0.02], [0.0404, 0.069], [0.0235, 0.00507]]}),
        ("transposed", ("viterbi", 1, 1), {"viterbi": [[0.32, 0.02], [0.0384, 0.08]]}),
        ("emission-forgotten", ("viterbi", 1, 0), {"viterbi": [[0.32, 0.02], [0.192, 0.128]]}),
        ("log-base-10", ("log_probability",), {"log_probability": -1.893}),
        ("greedy", ("path", 2), {"example": "janet", "path": "NNP MD RB DT NN"}),
    ],
)
def test_a_slip_is_found_and_named(slip, key, answer):
    found = marked(**answer)
    assert (found.first_error.key, found.slip) == (key, slip)


def test_work_that_follows_from_a_slip_gets_credit():
    found = marked(viterbi=[[0.32, 0.02], [0.0384, 0.0064], [0.009216, 0.001536]], path="HOT HOT HOT")
    assert (found.first_error.key, found.tally(Verdict.WRONG), found.tally(Verdict.FOLLOWS)) == (
        ("viterbi", 1, 1),
        1,
        3,
    )


def test_all_eight_tied_paths_are_accepted():
    assert [marked("ties", path=list(path)).first_error for path in product("XY", repeat=3)] == [None] * 8


def test_no_path_is_an_answer():
    assert marked("no-path", viterbi=[[1, 0], [0, 0]], path="none").first_error is None
    assert marked("no-path", path="X Y").first_error

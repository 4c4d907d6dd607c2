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


@pytest.mark.parametrize(
    ("table", "key", "slip", "notations"),
    [
        ([[0.32, 0.0384, 0.0128], [0.02, 0.064, 0.0042]], (2, 1), None, {"row-per-state"}),
        ([[0.32, 0.0404, 0.0235], [0.02, 0.069, 0.00507]], (1, 0), "sum-for-max", {"row-per-state"}),
        ([[-1.139, -3.912], [-3.26, -2.749], [-4.358, -5.145]], (2, 1), None, {"logs"}),
        ([[-1.139, -3.26, -4.358], [-3.912, -2.749, -5.145]], (2, 1), None, {"logs", "row-per-state"}),
        ([[-0.495, -1.699], [-1.416, -1.194], [-1.893, -2.495]], (0, 0), "log-base-10", {"logs"}),
    ],
)
def test_a_slip_is_located_in_a_table_of_another_layout(table, key, slip, notations):
    found = marked(viterbi=table)
    assert (found.first_error.key, found.slip, set(found.notations)) == (("viterbi", *key), slip, notations)


@pytest.mark.parametrize("path", ["HOT -> COLD -> HOT", "HOT→COLD→HOT", "H C H", [1, 2, 1], [0, 1, 0]])
def test_a_path_may_be_written_with_arrows_initials_or_numbers(path):
    assert marked(path=path).first_error is None


def test_a_wrong_path_stays_wrong_in_any_notation():
    assert marked(path="H H H").first_error.key == marked(path=[1, 1, 1]).first_error.key == ("path", 1)


def test_a_coarse_rounding_is_not_taken_for_a_slip():
    found = marked(viterbi=[["0.8*0.4 = 0.32", 0.02], [0.04, 0.064]])
    assert (found.first_error.key, found.first_error.too_coarse, found.slip) == (("viterbi", 1, 0), True, None)


@pytest.mark.parametrize(
    ("entry", "is_right"), [("-1.28", True), ("-1.27", True), ("-1.29", False), ("-1.2800", False)]
)
def test_logarithms_may_be_rounded_to_decimal_places_before_they_are_added(entry, is_right):
    model = {"states": "A", "symbols": "x", "start": [0.4], "transition": [[1]], "emission": [[0.7]], "text": "x"}
    found = mark_work(problem_of("viterbi", **model, logs=True, answer={"viterbi": [[entry]]}))  # -0.92 and -0.36
    assert (found.first_error is None) == is_right


def test_a_path_may_follow_a_tie_that_only_rounding_made():
    model = {"states": "A B", "symbols": "x", "start": [0.501, 0.499], "transition": "1 0; 0 1", "emission": "1; 1"}
    answer = {"viterbi": [["0.50", "0.50"], ["0.50", "0.50"]], "path": "B B"}
    assert mark_work(problem_of("viterbi", **model, text="x x", answer=answer)).first_error is None
    assert mark_work(problem_of("viterbi", **model, text="x x", answer={"path": "B B"})).first_error.key == ("path", 1)


LOG_DELTA = [[-1.139, -3.912], [-3.26, -2.749], [-4.358, -5.745]]


@pytest.mark.parametrize("logs", [False, True])
@pytest.mark.parametrize("tables", [{}, {"viterbi": DELTA}])
def test_the_logarithms_of_the_result_can_be_handed_in(logs, tables):
    answer = {**tables, "log_viterbi": LOG_DELTA, "log_likelihood": -3.556}
    found = mark_work(problem_of("viterbi", example="ice-cream", logs=logs, answer=answer))
    assert (found.first_error, len(found.marks)) == (None, 7 + 6 * len(tables))


def test_a_slip_among_logarithms_is_followed():
    found = marked(log_viterbi=[[-1.0, -3.912], [-3.12, -2.609]])
    assert (found.first_error.key, found.tally(Verdict.FOLLOWS)) == (("log_viterbi", 0, 0), 2)


@pytest.mark.parametrize(
    "answer",
    [
        {"log_probability": "-1.90"},  # the six logarithms, each to two places
        {"log_viterbi": [["-0.50", "-1.70"], [-1.42, "-1.20"]]},
        {"log_viterbi": [[], [], [-1.893, -2.495]]},
        {"viterbi": [[-0.495, -1.699], [-1.416, -1.194]]},
        {"log_likelihood": -1.544},
    ],
)
def test_base_ten_is_named_wherever_it_shows(answer):
    assert marked(**answer).slip == "log-base-10"


@pytest.mark.parametrize("path", ["HOT-COLD-HOT", "hot–cold–hot", "H-C-H", "HCH", "HOT - COLD - HOT"])
def test_a_path_may_be_run_together(path):
    assert marked(path=path).first_error is None


def test_a_wrong_state_is_found_among_dashes():
    assert marked(path="HOT-HOT-HOT").first_error.key == ("path", 1)

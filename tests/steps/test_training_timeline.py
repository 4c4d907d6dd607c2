import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tui_nlp.steps.training import BUDGET, LONGEST_REPLAY, Timeline, steps_for, stride_for


class Summing:
    """A training whose state after step n is 1 + 2 + … + n, times a factor."""

    def __init__(self, factor=1):
        self.calls, self.factor = 0, factor

    def __call__(self, state, step):
        self.calls += 1
        for _ in range(step):
            state[0][0] += self.factor
            yield
        return step


def timeline_of(advance, stride=4):
    return Timeline(10, lambda: (np.zeros(1),), advance, stride)


def total(state):
    return int(state[0][0])


@given(st.lists(st.integers(0, 10), max_size=12), st.integers(1, 12))
def test_any_order_of_seeking_gives_the_same_states(order, stride):
    timeline = timeline_of(Summing(), stride)
    assert [total(timeline.state(n)) for n in order] == [n * (n + 1) // 2 for n in order]


def test_stepping_back_replays_nothing_for_the_watched_reader_and_each_step_once_for_a_new_one():
    timeline = timeline_of(advance := Summing())
    timeline.read(0, "old", total)
    timeline.state(10)
    assert [timeline.read(n, "old", total) for n in (9, 8, 7, 6)] == [45, 36, 28, 21]
    assert advance.calls == 10
    assert [timeline.read(n, "new", total) for n in (7, 6, 5, 4)] == [28, 21, 15, 10]
    assert advance.calls == 13


def test_a_branch_starts_from_a_checkpoint_and_leaves_the_original_alone():
    timeline = timeline_of(Summing())
    timeline.state(10)
    branch = timeline.branch(8, advance := Summing(100), 4)
    assert (total(branch.state(10)), advance.calls, total(timeline.state(9))) == (36 + 1900, 2, 45)


def test_a_restored_timeline_trains_again_only_for_an_earlier_step():
    timeline = timeline_of(advance := Summing())
    timeline.restore((np.array([55.0]),), range(1, 11))
    assert (timeline.ready, total(timeline.state(10)), advance.calls) == (11, 55, 0)
    timeline.prepare(6)
    assert timeline.ready == 1
    assert (total(timeline.state(6)), timeline.outcomes) == (21, list(range(1, 11)))
    timeline.prepare(10)
    assert timeline.ready == 11


@given(st.integers(1, 500), st.floats(0, 100), st.integers(1, 10**9))
def test_checkpoints_keep_the_budget_and_replays_their_bound(wanted, seconds, size):
    steps = steps_for(wanted, seconds, size)
    stride = stride_for(steps, size)
    assert (steps - 1) // stride * size <= BUDGET
    assert (min(stride, steps) - 1) * seconds / steps <= LONGEST_REPLAY

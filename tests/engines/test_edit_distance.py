"""The edit-distance engine against worked examples, nltk and brute force."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import data_file
from tui_nlp.engines.words import edit_distance as engine
from tui_nlp.engines.words.edit_distance import Costs, backtrace, count_alignments, distances, edit_distance

INTENTION = {
    2: """
     0  1  2  3  4  5  6  7  8  9
     1  2  3  4  5  6  7  6  7  8
     2  3  4  5  6  7  8  7  8  7
     3  4  5  6  7  8  7  8  9  8
     4  3  4  5  6  7  8  9 10  9
     5  4  5  6  7  8  9 10 11 10
     6  5  6  7  8  9  8  9 10 11
     7  6  7  8  9 10  9  8  9 10
     8  7  8  9 10 11 10  9  8  9
     9  8  9 10 11 12 11 10  9  8""",
    1: """
     0  1  2  3  4  5  6  7  8  9
     1  1  2  3  4  5  6  6  7  8
     2  2  2  3  4  5  6  7  7  7
     3  3  3  3  4  5  5  6  7  8
     4  3  4  3  4  5  6  6  7  8
     5  4  4  4  4  5  6  7  7  7
     6  5  5  5  5  5  5  6  7  8
     7  6  6  6  6  6  6  5  6  7
     8  7  7  7  7  7  7  6  5  6
     9  8  8  8  8  8  8  7  6  5""",
}
strings, prices = st.text("abc", max_size=4), st.sampled_from([0, 0.1, 0.2, 0.3, 1 / 3, 1, 2, 3])


def letters(found):
    return "".join(edit.letter for edit in backtrace(found))


@pytest.mark.parametrize(
    ("source", "target", "substitute", "distance", "ways", "alignment"),
    [
        ("intention", "execution", 2, 8, 134, "dss=is===="),
        ("intention", "execution", 1, 5, 7, "sssss===="),
        ("kitten", "sitting", 1, 3, 1, "s===s=i"),
        ("teh", "the", 1, 2, 3, "=ss"),
        ("", "abc", 1, 3, 1, "iii"),
        ("北京大学", "北京的大学生", 1, 2, 1, "==i==i"),
        ("猫", "狗", 3, 2, 2, "id"),
        ("", "", 1, 0, 1, ""),
    ],
)
def test_worked_examples(source, target, substitute, distance, ways, alignment):
    found = edit_distance(source, target, Costs(substitute=substitute))
    assert (found.distance, count_alignments(found)[-1, -1], letters(found)) == (distance, ways, alignment)


@pytest.mark.parametrize("substitute", INTENTION)
def test_every_cell_of_intention(substitute):
    table = edit_distance("intention", "execution", Costs(substitute=substitute)).table
    assert table.ravel().tolist() == list(map(int, INTENTION[substitute].split()))


def every_alignment(source, target, costs):
    if not source and not target:
        yield 0
    if source and target:
        price = 0 if source[0] == target[0] else costs.pairs.get((source[0], target[0]), costs.substitute)
        yield from (price + rest for rest in every_alignment(source[1:], target[1:], costs))
    if source:
        yield from (costs.delete + rest for rest in every_alignment(source[1:], target, costs))
    if target:
        yield from (costs.insert + rest for rest in every_alignment(source, target[1:], costs))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(strings, strings, prices, prices, prices, prices)
def test_agrees_with_trying_every_alignment(source, target, insert, delete, substitute, own):
    costs = Costs(insert, delete, substitute, {("a", "b"): own})
    totals, found = list(every_alignment(source, target, costs)), edit_distance(source, target, costs)
    assert found.distance == pytest.approx(min(totals))
    assert sum(edit.cost for edit in backtrace(found)) == pytest.approx(min(totals))
    assert count_alignments(found)[-1, -1] == sum(math.isclose(total, min(totals)) for total in totals)
    assert distances([source, "abcab"], [target, ""], costs).tolist() == pytest.approx([found.distance, 5 * delete])


def test_agrees_with_nltk_on_real_translations(monkeypatch):
    nltk = pytest.importorskip("nltk")
    monkeypatch.setattr(engine, "BATCH_CELLS", 5_000)
    files = sorted(data_file("mt").glob("wmt22.zh-en.ref*"))
    sources, targets = ([line.split() for line in path.read_text("utf-8").split("\n")[:150]] for path in files)
    expected = [nltk.edit_distance(a, b, substitution_cost=2) for a, b in zip(sources, targets, strict=True)]
    assert distances(sources, targets, Costs(substitute=2)).tolist() == expected


def test_a_forced_cell_spoils_those_that_depend_on_it():
    found = edit_distance("ab", "ab", forced={(1, 1): engine.DELETE})
    assert (found.table.tolist(), letters(found)) == ([[0, 1, 2], [1, 2, 2], [2, 2, 2]], "id=")


@pytest.mark.parametrize(
    "call",
    [
        lambda: edit_distance("a", "b", Costs(insert=-1)),
        lambda: edit_distance("a", "b", Costs(delete=math.nan)),
        lambda: edit_distance("a", "b", forced={(2, 1): 0}),
        lambda: backtrace(edit_distance("", "b"), turns={(0, 1): engine.DELETE}),
        lambda: distances(["a"], []),
    ],
)
def test_nonsense_is_refused(call):
    with pytest.raises(ValueError, match=r"costs|cannot|sources"):
        call()

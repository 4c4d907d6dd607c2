"""The edit-distance lesson: results, forks, files, keys and marking."""

import pytest

from tests.screen import Pty, Seat
from tests.support import data_file, finished_run, problem_of, result_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work


def result(**options):
    return finished_run("edit-distance", **options).result()


def marks(answer, **options):
    return mark_work(problem_of("edit-distance", **({"source": "at", "target": "ant"} | options), answer=answer))


def test_the_command_gives_the_distance_and_the_table():
    found = result_of("edit-distance", "--source", "猫", "--target", "狗", "--substitute", 3)
    assert (found["distance"], found["table"], found["one_alignment"]) == (2, [[0, 1], [1, 2]], "id")


@pytest.mark.parametrize(
    ("options", "distance"),
    [
        ({"source": "a b　c", "target": " a  c ", "unit": "words"}, 1),
        ({"source": "cafe\u0301", "target": "café"}, 0),
        ({"source": "bet", "target": "bat", "pairs": "a e 1/4"}, 0.25),
        ({"source": "bet", "target": "bat", "pairs": "a e 0.25; e a 0.5"}, 0.5),
        ({"source": "", "target": "abc", "insert": 0.1}, 0.3),
        ({"source": "abc", "target": "", "delete": 2}, 6),
        ({"source": "", "target": ""}, 0),
        ({"source": "a\xa0b\u3000c", "target": "a b c"}, 0),
    ],
)
def test_units_and_costs(options, distance):
    run = finished_run("edit-distance", **options)
    assert run.result()["distance"] == distance
    assert all(render(run.step(index).narration, "zh") for index in range(len(run)))


def test_a_turn_changes_the_alignment_but_not_the_table():
    original = finished_run("edit-distance", source="ab", target="ab")
    turn = {"step": 7, "change": "turn", "target": [2, 2], "value": "delete"}
    forked = finished_run("edit-distance", source="ab", target="ab", forks=[turn])
    assert [forked.result()[name] for name in ("distance", "one_alignment", "alignment_cost")] == [0, "=id", 2]
    assert "costs 2 instead of 0" in render(forked.cost(original, 7).summary)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"source": "a" * 2001}, "more than 2,000 characters"),
        ({"insert": -1}, "out of range"),
        ({"pairs": "ab 1"}, "two different characters"),
        ({"pairs": "a b cheap"}, "not a number"),
        ({"test": ["a"]}, "both --test and --reference"),
        ({"test": ["a"], "reference": ["a", "b"]}, "line for line"),
        ({"test": ["a", "b" * 2001], "reference": ["a", "b"]}, "line 2 has more"),
        ({"test": ["a"], "reference": ["a"], "sentence": 2}, "no line 2"),
        ({"source": "a", "forks": [{"step": 1, "change": "cell", "target": [1, 1], "value": "insert"}]}, "a row from"),
        ({"forks": [{"step": 1, "change": "swap"}]}, "no fork called"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        result(**options)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", " \r\n\r\n")])
def test_files_as_saved(tmp_path, encoding, end):
    (tmp_path / "heard.txt").write_bytes(end.join(["the cat sat", "on mat"]).encode(encoding))
    found = result(test=str(tmp_path / "heard.txt"), reference=["the cat sat", "on the red mat"], unit="words")
    assert (found["lines"], found["total_distance"], found["error_rate"]) == (2, 2, 2 / 7)


def test_stems_are_as_far_from_their_words_as_nltk_says(tmp_path):
    nltk = pytest.importorskip("nltk")
    words, stems = (data_file(f"porter/{name}.txt").read_text().split("\n")[:3000] for name in ("voc", "output"))
    assert result(test=words, reference=stems)["total_distance"] == sum(map(nltk.edit_distance, words, stems))


async def test_a_line_of_the_files_opens_from_the_browser():
    seat = Seat("edit-distance", test=["cat", "kitten"], reference=["cat", "sitting"])
    assert "character error rate" in seat.text
    assert "distance = D(6,7) = 3" in await seat.press("enter")


async def test_markup_is_shown_as_typed():
    screen = await Seat("edit-distance", source="[/ [MASK] \x1b[2J", target="<b> a|b", unit="words").press("end")
    assert all(word in screen for word in ("[/", "[MASK]", "␛[2J", "<b>", "a|b"))


def test_a_digit_forces_a_move_in_a_real_terminal():
    with Pty("edit-distance", "--step", 11) as terminal:
        terminal.sees("step 11")
        terminal.press("2")
        assert "Forced to delete i" in terminal.sees("too much")


def test_a_charged_match_is_named_and_later_cells_follow_from_it():
    found = marks({"table": [[0, 1, 2, 3], [1, 1, 2, 3], [2, 2, 2, 2]], "distance": 2})
    assert (found.first_error.key, found.slip, found.tally(Verdict.WRONG)) == (("table", 1, 1), "match-charged", 1)
    assert found.marks[-1].verdict is Verdict.FOLLOWS


@pytest.mark.parametrize(("letters", "right"), [("=ss", True), ("= d = i", True), ("MIMD", True), ("=ddii", False)])
def test_every_cheapest_alignment_is_accepted(letters, right):
    assert (marks({"one_alignment": letters}, source="teh", target="the").first_error is None) == right


def test_a_transposed_table_is_accepted():
    found = marks({"table": [[0, 1, 2], [1, 0, 1], [2, 1, 1], [3, 2, 1]]})
    assert (found.first_error, found.convention) == (None, "transposed")

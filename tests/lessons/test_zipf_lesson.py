"""The Zipf lesson: results, files, forks, keys and marking."""

import pytest

from tests.screen import Pty, Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work

HARMONIC = "a " * 12 + "b " * 6 + "c " * 4 + "d " * 3


def result(**options):
    return finished_run("zipf", **options).result()


def test_the_command_gives_counts_and_exponents():
    found = result_of("zipf", "--text", HARMONIC)
    assert (found["tokens"], found["types"], found["counts"]) == (25, 4, [12, 6, 4, 3])
    assert (found["zipf_exponent"], found["zipf_constant"]) == pytest.approx((1, 12))


@pytest.mark.parametrize("law", ["zipf", "heaps", "benford"])
@pytest.mark.parametrize("text", ["a", "7", "0 0", "a a a", "a b", "[/ \x1b[2J 😀 " + "x" * 500, "a " * 100])
def test_every_step_of_a_tiny_text_has_its_sentence(text, law):
    run = finished_run("zipf", text=text, law=law)
    assert all(render(run.step(index).narration, "zh") for index in range(len(run)))
    assert run.result()["tokens"] > 0


def test_chinese_is_counted_by_characters_unless_it_is_segmented():
    assert [
        result(text=text)["tokens"] for text in ("我们喜欢学习", "我们 喜欢 学习", "我 们 喜 欢 学 中 国 历史")
    ] == [6, 3, 9]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n\t\r\n"), ("gbk", "　")])
def test_files_as_saved(tmp_path, encoding, end):
    lines = ["我们 喜欢 学习", "我们 学习 12 天"]
    (tmp_path / "text.txt").write_bytes(end.join(lines).encode(encoding))
    assert result(train=str(tmp_path / "text.txt")) == result(train=lines)


def test_a_file_with_no_line_breaks_or_spaces_is_counted_whole():
    assert result(train=["红楼梦，" * 30_000])["counts"] == [30_000] * 3


def test_a_real_novel_and_a_treebank():
    assert result(train=str(data_file("text/hongloumeng-ch1-30.txt")))["unit"] == "characters"
    found = result(train=str(data_file("ud/en_ewt-ud-dev.conllu")))
    assert found["words"][0] == "the"
    assert 0.8 < found["zipf_exponent"] < 1.2


def test_a_count_leads_to_its_own_lines():
    run = finished_run("zipf", train=["The other", "the's them", "bathe THE cat"])
    assert [(line.line, line.hits) for line in run.explain(("count", 7, 0)).evidence] == [(1, [0]), (3, [1])]


def test_a_dropped_word_leaves_the_ranking_only():
    found = result(text=HARMONIC, forks=[{"step": 1, "change": "word", "target": ["a"], "value": "drop"}])
    assert (found["counts"], found["tokens"]) == ([6, 4, 3], 25)


def test_the_first_tokens_overestimate_the_vocabulary_of_a_book():
    found = result(
        train=str(data_file("text/tinyshakespeare.txt")), forks=[{"step": 1, "change": "tokens", "value": 200}]
    )
    assert found["heaps_constant"] * found["tokens"] ** found["heaps_exponent"] > 2 * found["types"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "?!"}, "no words"),
        ({"text": "a", "monkey": 100}, "not both"),
        ({"text": "a", "forks": [{"step": 1, "change": "word", "target": ["b"], "value": "drop"}]}, "not in the text"),
        ({"text": "a", "forks": [{"step": 1, "change": "ranks", "value": 1}]}, "out of range"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        result(**options)


async def test_log_axes_are_marked_in_powers_of_ten():
    screen = await Seat("zipf", monkey=40_000).press("end")
    assert any(line.split()[:4] == ["1", "10", "100", "1,000"] for line in screen.split("\n"))


def test_m_changes_the_law_and_keeps_the_step_in_a_real_terminal():
    with Pty("zipf", "--step", 9) as terminal:
        terminal.sees("Most frequent")
        terminal.press("m")
        assert "step 9" in terminal.sees("Growth of the vocabulary")


def test_a_slip_is_named_and_predictions_follow_from_it():
    found = mark_work(
        problem_of("zipf", text="The cat saw the dog by the door", answer={"counts": [2], "predicted": [2, 1]})
    )
    assert (found.slip, [mark.verdict for mark in found.marks[1:]]) == ("case-kept", [Verdict.FOLLOWS] * 2)
    assert mark_work(problem_of("zipf", text=HARMONIC, answer={"predicted": [12, 6, 3]})).slip == "halving"


def test_a_table_of_counts_is_not_counted_as_running_text(tmp_path):
    (table := tmp_path / "counts.csv").write_text("word,count\nthe,120\nof,61\ncat,19\n")
    refused = command("zipf", "--train", table, "--result")
    assert "counts.csv is a table of words and counts" in refused.stderr
    assert result_of("zipf", "--train", table, "--law", "benford")["first_digits"] == [2, 0, 0, 0, 0, 1, 0, 0, 0]

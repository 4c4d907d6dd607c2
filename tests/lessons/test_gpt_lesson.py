"""The lesson on its tiny model: the screens, the examples, and the files of a reading-time study."""

import csv
import dataclasses
import io
import math
import re

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.engines.evaluation.regression import least_squares
from tui_nlp.engines.words import ngram
from tui_nlp.engines.words.byte_level import in_bytes
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.stimuli.reading import read_stimuli
from tui_nlp.language import render
from tui_nlp.lessons.gpt.names import name_of, names_in_text, text_of
from tui_nlp.practice.marking import Verdict, mark_work

SENTENCES = ["The cat sat on the floor and the dog sat down.", "She poured a cup of tea, and drank it."]


def rows_of(run):
    return list(csv.DictReader(io.StringIO("".join(run.saved()).removeprefix("\ufeff"), newline="")))


def written(folder, text, name="study.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_the_output_layer_by_hand():
    found = finished_run("gpt", example="by-hand").result()
    assert found["scores"] == [[-2, 2, -1, -3], [-1, 1, 2, 1], [1, -1, 2, 3]]
    cat = math.exp(2) / sum(map(math.exp, (-2, 2, -1, -3)))
    s = math.exp(2) / sum(map(math.exp, (-1, 1, 2, 1)))
    assert found["word_surprisal"] == [None, pytest.approx(-math.log2(cat * s))]
    assert found["best"] == "sleep"


def test_the_garden_path_surprises_gpt_and_not_the_trigram():
    run = finished_run("gpt", example="garden-path")
    found = run.result()
    assert found["word_surprisal"][-1] > found["control"]["word_surprisal"][-1] + 3
    assert re.search("“fell.”.* more surprising.* 3-gram finds no gap", render(run.step(len(run) - 1).narration))


def test_normalising_chooses_by_ln_p_per_token():
    differing = 0
    for text in ("The dog walked past the barn", "The cat raced past the house", "The horse raced past", "我爱北京"):
        raw, mean = (finished_run("gpt", text=text, beam_width=6, normalise=flag).result() for flag in (False, True))
        assert raw["log_probability"] >= mean["log_probability"]
        assert raw["log_probability"] / len(raw["generated"]) <= mean["log_probability"] / len(mean["generated"])
        differing += raw["text"] != mean["text"]
    assert differing


def test_the_ngram_is_that_of_its_own_lesson():
    lines, text = ["the cat sat", "the dog sat down", "a cat ran"], "the cat sat down"
    found = finished_run("gpt", text="The cat, sat down", train=lines, order=2).result()["ngram_surprisal"]
    model = ngram.train([line.split() for line in lines], order=2, smoothing="kneser-ney")
    words = text.split()
    wanted = [model.next_word(words[:at])[model.vocabulary.numbers[word]] for at, word in enumerate(words)]
    assert found == pytest.approx(-np.log2(wanted))


@pytest.mark.parametrize("example", ["bytes", "tea", "every-head", "writing", "garden-path", "reading-times"])
def test_every_part_marks_the_surprisal_of_its_text(example):
    problem, bits = problem_of("gpt", example=example), finished_run("gpt", example=example).result()["surprisal"][1:]
    for slip, verdict in ((1, Verdict.RIGHT), (math.log(2), Verdict.WRONG)):
        marks = mark_work(dataclasses.replace(problem, answer={"surprisal": [value * slip for value in bits]})).marks
        assert marks[int(np.argmax(bits))].verdict is verdict


def test_pieces_of_a_character_are_named():
    cat = in_bytes("猫")
    assert names_in_text(["a", cat[:2], cat[2:]]) == ["a", "猫₁", "猫₂"]
    assert name_of("Ġ" + cat[:2]) == "␣⟨E7·8C⟩"
    assert text_of([cat, cat[:1]]) == "猫⟨E7⟩"


@pytest.mark.parametrize("part", ["tokens", "predict", "heads", "write", "surprisal"])
async def test_chinese_is_never_a_replacement_character(part):
    seat = Seat("gpt", text="猫在河边", part=part, length=2 if part == "write" else None)
    screens = [await seat.sees("step 0 of")] + [await seat.press("right") for _ in range(7)] + [await seat.press("end")]
    assert not any("\ufffd" in screen for screen in screens)
    assert any("边₃" in screen for screen in screens)


async def test_a_short_heat_map_has_its_words_and_weights_in_line():
    lines = (await Seat("gpt", text="She poured a cup of", layer=1).press("right")).split("\n")
    top = next(at for at, line in enumerate(lines) if "layer 1, head 2" in line)
    ends = [[found.end() for found in re.finditer(r"[\w.…]+", line[:46])] for line in lines[top + 1 : top + 7]]
    assert len(ends[0]) == 5
    assert [row[1:] for row in ends[1:]] == [ends[0][:count] for count in range(1, 6)]


async def test_a_long_heat_map_goes_by_numbers():
    screen = Seat("gpt", text="The horse raced past the barn and the cat sat on the mat.", layer=1).text
    assert re.search(r" 1 2 3 4 5 6 7 8 9( +1\d){2}", screen)
    assert re.search(r"6  barn", screen)


async def test_switching_a_head_off_and_comparing():
    seat = Seat("gpt", example="one-head")
    assert "layer 1, head 1: switched off" in await seat.press("2")
    assert "next token, in the fork" in await seat.press("c")
    assert "switched off" not in await seat.press("escape u")


async def test_forcing_a_token_stays_at_its_step():
    seat = Seat("gpt", example="writing")
    await seat.press("right")
    await seat.sees("step 1 of")
    await seat.press("right 2")
    await seat.sees("step 2 of")
    await seat.press("c")
    assert re.search("forked at step 2 +step 2 of", await seat.sees("The fork writes"))


async def test_a_head_leads_to_its_query_and_key():
    seat = Seat("gpt", example="one-head")
    assert "terms of q·k" in await seat.press("right enter")
    assert "÷√8" in await seat.press("right")


async def test_the_start_token_has_a_key():
    seat = Seat("gpt", text="The cat sat", part="surprisal")
    assert "Nothing comes before “The”" in seat.text
    assert "(start)" in await seat.press("z")


@pytest.mark.parametrize("start_token", [False, True])
def test_the_csv_has_the_surprisal_on_screen_and_the_files_own_columns(tmp_path, start_token):
    path = written(tmp_path, f'item,Sentence,word count\n007,{SENTENCES[0]},a\n8,"{SENTENCES[1]}",b\n')
    run = finished_run("gpt", test=path, start_token=start_token)
    rows, alone = rows_of(run), finished_run("gpt", text=SENTENCES[1], part="surprisal", start_token=start_token)
    assert [row["word"] for row in rows] == " ".join(SENTENCES).split()
    assert [(row["sentence"], row["position"], row["item"]) for row in rows[10:12]] == [
        ("1", "11", "007"),
        ("2", "1", "8"),
    ]
    for column, name in (("surprisal", "word_surprisal"), ("ngram_surprisal", "ngram_surprisal")):
        found = [float(row[column]) if row[column] else None for row in rows[11:]]
        assert found == pytest.approx(alone.result()[name][start_token:], abs=1e-3)
    assert [row["surprisal"] for row in rows_of(alone)][:1] == [rows[11]["surprisal"]]
    link = run.report().items[1].link()
    assert link.step == 1 + np.argmax(alone.result()["word_surprisal"][1:])


def test_the_csv_keeps_text_as_text(tmp_path):
    path = written(tmp_path, 'sentence,=A1\n"=1+2 @SUM(A1) -3 +x ""a,b"" 猫","-2+3\nx"\n')
    run = finished_run("gpt", test=path)
    rows = rows_of(run)
    assert [row["word"] for row in rows] == ["'=1+2", "'@SUM(A1)", "-3", "'+x", '"a,b"', "猫"]
    assert rows[0]["'=A1"] == "'-2+3\nx"
    saved = "".join(run.saved())
    assert saved.startswith("\ufeff")
    assert read_stimuli(Data.from_file(written(tmp_path, saved)))[0].text == '=1+2 @SUM(A1) -3 +x "a,b" 猫'


@pytest.mark.parametrize(
    "text",
    [
        "The café shut.\nWe left, sadly.",
        "\ufeffThe\u00a0cafe\u0301  shut.\r\n\r\nWe left, sadly.\r\n",
        'sentence\nThe café shut.\n"We left, sadly."\n',
        "My study;\nItem;Sentence\n1;The café shut.\n;\n2;We left, sadly.\n",
        "item\tword\n1\tThe\n1\tcafé\n1\tshut.\n2\tWe\n2\tleft,\n2\tsadly.\n",
    ],
)
def test_sentences_as_people_save_them(tmp_path, text):
    found = read_stimuli(Data.from_file(written(tmp_path, text)))
    assert [stimulus.text for stimulus in found] == ["The café shut.", "We left, sadly."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no sentences"),
        ("1\tThe cat\n2\tThe dog\n", "no heading"),
        ("item,sentence\n1,We left, sadly\n", "line 2: there are 3 cells"),
        ("word,time\nThe,fast\n", "line 2: “fast” is not a reading time"),
        ("word,position\nThe,1\ncat,3\n", "no word at position 2"),
        ("word,position\nThe,1\nA,1\n", "line 3: “A” has the sentence and position of another"),
        ("word,time\nThe,200\ncat,300\n", "at least 10 are needed"),
    ],
)
def test_a_bad_study_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        finished_run("gpt", times=written(tmp_path, text))


@pytest.mark.parametrize("start_token", [False, True])
def test_the_regression_finds_the_slopes_that_made_the_times(tmp_path, start_token):
    rows = rows_of(finished_run("gpt", test=SENTENCES, start_token=start_token))
    times = [200 + 7 * int(row["length"]) + 3 * float(row["surprisal"] or 0) for row in rows]
    lines = [
        f"{reader}\t{row['sentence']}\t{row['word']}\t{time + lag}"
        for reader, lag in (("ann", -20), ("bo", 20))
        for row, time in zip(rows, times, strict=True)
    ]
    path = written(tmp_path, "\n".join(["reader\tsentence\tword\tRT", *lines]))
    found = finished_run("gpt", times=path, start_token=start_token).result()
    assert found["cases"] == len(rows) - 2
    assert found["fits"]["gpt"]["slopes"] == pytest.approx({"length": 7, "frequency": 0, "gpt": 3}, abs=1e-3)
    assert found["fits"]["gpt"]["intercept"] == pytest.approx(200, abs=1e-2)


def test_least_squares_agrees_with_the_correlation():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    fit = least_squares(x[:, None], y)
    assert [fit.slopes[0], fit.intercept] == pytest.approx(np.polyfit(x, y, 1))
    assert fit.r_squared == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2)

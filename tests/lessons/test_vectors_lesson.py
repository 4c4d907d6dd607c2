"""The vectors lesson: the textbook's tables, own documents, bad input and marking."""

import dataclasses
import math

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import data_file, finished_run, problem_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.lessons import find_lesson
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.problem_file import example_problem

PLAYS = {
    "terms": ["battle", "good", "fool", "wit"],
    "counts": [[1, 0, 7, 13], [114, 80, 62, 89], [36, 58, 1, 4], [20, 15, 2, 3]],
    "collection_size": 37,
    "document_frequency": [21, 37, 36, 34],
}
CHERRY = {
    "words": ["cherry", "strawberry", "digital", "information"],
    "contexts": ["computer", "data", "result", "pie", "sugar"],
    "counts": [[2, 8, 9, 442, 25], [0, 0, 1, 60, 19], [1670, 1683, 85, 5, 4], [3325, 3982, 378, 5, 13]],
}
PETS = ["The cat chased the mouse.", "The dog ate.", "A mouse ate the cheese."]


def result(**options):
    return finished_run("vectors", **options).result()


def close(table):
    return pytest.approx(np.array(table), rel=1e-5)


def test_the_four_plays():
    found = result(**PLAYS)
    assert found["idf"] == close([0.245982, 0, 0.0118992, 0.0367228])
    assert found["tf_idf"] == close(
        [[0.0740481, 0, 0.222144, 0.281927], [0, 0, 0, 0], [0.0186604, 0.0210718, 0.00358202, 0.0083172],
         [0.0485556, 0.0442187, 0.0175212, 0.0221093]]
    )  # fmt: skip
    assert found["from_counts"][:2] == close([[1, 0.949913, 0.94491, 0.949043], [0.949913, 1, 0.808979, 0.821581]])
    assert found["from_tf_idf"][1:3] == close([[0.573089, 1, 0.0778867, 0.0831943], [0.861134, 0.0778867, 1, 0.999911]])


def test_the_variant_with_df_plus_one_goes_negative_and_says_so():
    run = finished_run("vectors", **PLAYS, tf="relative", idf="plus-one")
    assert run.result()["tf_idf"][1][0] == pytest.approx(114 / 171 * math.log10(37 / 38))
    assert "negative idf" in render(run.step(2).narration)


def test_a_count_of_ten_has_a_tf_of_1_04():
    assert result(counts=[[10]], idf="none")["tf_idf"] == close([[1.04139]])


@pytest.mark.parametrize(
    ("options", "sweet", "digital", "information"),
    [
        ({}, [[4.37928, 3.3045], [4.10115, 5.51145]], [0.183853, 0.0119902], [0.0172799, 0.0943691, 0.281534]),
        ({"add_k": 2}, [[4.33896, 3.21328], [3.96109, 5.31305]], [0.18401, 0.0124084], [0.018885, 0.096106, 0.267996]),
        (
            {"context_power": 0.75},
            [[3.64339, 1.80129], [3.36527, 4.00825]],
            [0.269675, 0.143575],
            [0.103103, 0.225954, 0],
        ),
    ],
)
def test_ppmi(options, sweet, digital, information):
    found = result(**CHERRY, **options)
    assert found["ppmi"] == close([*([0, 0, 0, *row] for row in sweet), [*digital, 0, 0, 0], [*information, 0, 0]])
    assert found["total"] == 11716 + 20 * options.get("add_k", 0)


def test_cosines_of_raw_counts():
    found = result(contexts="pie data computer", counts=[[442, 8, 2], [5, 1683, 1670], [5, 3982, 3325]])
    assert found["from_counts"][2][:2] == close([0.0177539, 0.996321])


def test_one_hot_words_have_no_neighbours_until_their_contexts_are_counted():
    options = {"train": ["a cheap hotel room", "a cheap motel room", "ripe pear"], "text": "Hotel"}
    assert result(**options, method="one-hot")["nearest"] is None
    assert result(**options, method="ppmi")["nearest"] == "motel"


def test_search_keywords_and_unknown_words():
    found = result(train=PETS, text="The CHEESE, please!")
    assert (found["nearest"], found["unknown"], found["keywords"]["d2"]) == ("d3", ["please"], ["dog", "ate"])
    assert result(train=PETS, text="zebra")["ranking"] == []
    assert result(train=["猫 喜欢 鱼", "狗 喜欢 骨头"], text="骨头和狗")["nearest"] == "d2"


def test_documents_are_named_by_line_and_may_be_paragraphs():
    lines = ["a b", "c", "", "d a"]
    assert result(train=lines)["documents"] == ["d1", "d2", "d4"]
    assert result(train=lines, split="paragraphs")["documents"] == ["d1", "d4"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_as_saved(tmp_path, encoding):
    lines = ["我 的 猫 喜欢 吃 鱼", "河 里 的 鱼 很 多"]
    (tmp_path / "a.txt").write_bytes("\r\n".join(lines).replace(" ", "\u3000").encode(encoding))
    assert result(train=str(tmp_path / "a.txt")) == result(train=lines)


@pytest.mark.parametrize("method", ["tf-idf", "ppmi"])
def test_a_count_has_one_line_of_evidence_for_each_time(method):
    run = finished_run("vectors", train=[*PETS, "the the the"], method=method)
    for vector in run.vectors:
        for word in run.dimensions:
            fact = run.explain(("count", vector, word))
            assert len(fact.evidence) == fact.value


@pytest.mark.parametrize("method", ["tf-idf", "ppmi", "one-hot"])
@pytest.mark.parametrize(
    "options",
    [
        {"train": ["one"]},
        {"train": ["[/ [MASK] \x1b[2J <b>", "50% 👩‍👩‍👧 a|b [/"], "tokens": "spaces", "text": "[/"},
        {"counts": [[0, 0], [0, 0]]},
        {"counts": [[1e12, 0, 0.5], [0, 0, 1]], "add_k": 0.5, "context_power": 0.75, "tf": "sublinear"},
        {"train": [f"w{n} w{n // 2} the" for n in range(40)], "tf": "binary", "idf": "plus-one", "add_k": 1},
    ],
)
def test_odd_input_draws_and_explains_every_step(method, options):
    run = finished_run("vectors", method=method, **options)
    for index in range(0, len(run), 1 + len(run) // 20):
        canvas = Canvas(120, 30, Look())
        Layout(run.step(index).picture, canvas.look).draw(canvas.pen())
        assert render(run.step(index).narration)
        assert all(run.explain(spot.ref).ref for spot in canvas.spots[::7])
    assert not np.isnan(run.result()["cosines"]).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": [[1, 2], [3]]}, "row 2"),
        ({"counts": [[1, -2]]}, "row 1"),
        ({"counts": [[1]], "terms": "a b"}, "terms: 2 given"),
        ({"counts": [[1]], "document_frequency": [5]}, "collection_size"),
        ({"train": ["..."]}, "no words"),
        ({"train": PETS, "method": "ppmi", "text": "zebra"}, "zebra"),
        ({"train": PETS, "forks": [{"step": 0, "change": "count", "target": ["cat", "d9"], "value": 1}]}, "d9"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        finished_run("vectors", **options)


def test_a_real_collection():
    found = result(train=str(data_file("classify/sms-spam.tsv")), text="free ringtone")
    lines = data_file("classify/sms-spam.tsv").read_text("utf-8").split("\n")
    assert found["vectors"] == 5574
    assert "ringtone" in lines[int(found["nearest"][1:]) - 1].lower()


def marked(answer, **options):
    return mark_work(dataclasses.replace(problem_of("vectors", **options), answer=answer))


def test_a_slip_is_named_and_later_work_follows_from_it():
    idf = round(math.log(37 / 21), 3)
    found = marked({"idf": [idf], "tf_idf": [[round(idf * math.log10(2), 3)]]}, **PLAYS)
    assert (found.slip, [mark.verdict for mark in found.marks]) == ("natural-log", [Verdict.WRONG, Verdict.FOLLOWS])
    assert marked({"ppmi": [[round(math.log2(2 * 11716 / (486 * 4997)), 2)]]}, **CHERRY).slip == "not-clipped"


@pytest.mark.parametrize("answer", ["d2", "d3"])
def test_either_of_two_tied_documents_is_nearest(answer):
    assert marked({"nearest": answer}, counts=[[1, 1, 0], [1, 0, 1]]).first_error is None


async def test_searching_from_the_keyboard():
    seat = Seat("vectors")
    await seat.press("t")
    await seat.type("battle")
    await seat.press("end")
    assert "Cosine with query" in seat.text
    assert "the nearest to query is Julius Caesar" in seat.text


def test_without_idf_the_commonest_word_decides():
    problem = example_problem(find_lesson("vectors"), "no-idf")
    assert [run.result()["nearest"] for run in (problem.run(), problem.original().run())] == ["d1", "d2"]


def test_a_term_is_its_row_of_the_term_document_table():
    plays = finished_run("vectors", example="shakespeare").result()
    result = finished_run("vectors", example="term-vectors").result()
    rows = np.array([plays["tf_idf"][plays["terms"].index(term)] for term in result["texts"]])
    assert np.allclose(result["centroids"], rows)
    assert result["cosines"] == pytest.approx(rows @ rows[0] / np.linalg.norm(rows, axis=1) / np.linalg.norm(rows[0]))


def test_centroids_match_texts_that_share_no_word():
    words = finished_run("vectors", example="company").result()
    row = {word: np.array(weights) for word, weights in zip(words["words"], words["ppmi"], strict=True)}
    first, second = 2 * row["clean"] + row["hotel"], row["cheap"] + row["motel"]
    typed = {"example": "centroid", "compare": "Clean, clean hotel!；cheap zebra motel | ripe pear"}
    cosines = finished_run("vectors", **typed).result()["cosines"]
    assert cosines[1] == pytest.approx(first @ second / np.linalg.norm(first) / np.linalg.norm(second))
    assert cosines[1] > 10 * cosines[2]
    assert finished_run("vectors", **typed, method="one-hot").result()["cosines"][1] == 0


@pytest.mark.parametrize(("texts", "message"), [("hotel", "2 to 6"), ("hotel; zebra", "“zebra” has 0 words")])
def test_texts_that_cannot_be_compared(texts, message):
    with pytest.raises(InputError, match=message):
        finished_run("vectors", example="centroid", compare=texts)


def test_a_search_by_summed_weights():
    result = finished_run("vectors", example="search", text="mouse ate ate").result()
    rows = [result["tf_idf"][result["terms"].index(term)] for term in ("mouse", "ate")]
    assert result["summed"] == pytest.approx(np.sum(rows, axis=0))


def test_a_narrow_window_finds_the_role_and_a_wide_one_the_topic():
    for example, nearer, farther in (("narrow-window", "pilot", "oven"), ("wide-window", "oven", "pilot")):
        result = finished_run("vectors", example=example).result()
        cosines = dict(zip(result["words"], result["cosines"], strict=True))
        assert cosines[nearer] > cosines[farther] + 0.2


def test_the_largest_dot_product_need_not_be_the_nearest():
    run = finished_run("vectors", counts=[[1, 1, 9], [1, 1, 0]], tf="raw", idf="none")
    step = run.step(run.script.index(("dots",)))
    assert step.formula.value == 9
    assert "largest with d3" in render(step.narration) and "d2 will come first" in render(step.narration)

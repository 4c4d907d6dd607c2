import dataclasses
import math

import numpy as np
import pytest

from tests.screen import Pty, Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.text import Look
from tui_nlp.engines.classifying.features import Recipe, extract
from tui_nlp.errors import InputError
from tui_nlp.export.document import Document, export
from tui_nlp.formats.model_file import Stored, model_bytes
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work

TINY = {"training": [["neg", "dull dull plot"], ["pos", "fun plot"], ["pos", "fun"]], "text": "fun plot"}


def result(**options):
    return finished_run("naive-bayes", **options).result()


def test_the_textbook_example():
    found = result(example="predictable")
    assert (found["label"], found["classes"], found["vocabulary"], found["ignored"]) == ("-", ["-", "+"], 20, ["with"])
    assert (found["prior"], found["tokens"]) == ([0.6, 0.4], [14, 9])
    assert np.allclose(found["likelihoods"], [[2 / 34, 1 / 29], [2 / 34, 1 / 29], [1 / 34, 2 / 29]])
    assert found["joint"] == pytest.approx([6.10625e-5, 3.28017e-5], rel=1e-5)
    assert found["posterior"][0] == pytest.approx(0.650541)


def test_binary_counts_apply_to_the_test_text_too():
    found = result(example="binary")
    assert (found["label"], found["vocabulary"], found["tokens"]) == ("-", 16, [14, 8])
    assert np.allclose(found["likelihoods"], [[1 / 15, 1 / 8], [1 / 15, 1 / 24], [1 / 10, 1 / 12]])
    assert found["joint"] == pytest.approx([0.000222222, 0.000217014], rel=1e-5)
    assert found["posterior"][0] == pytest.approx(0.505929)


@pytest.mark.parametrize(
    ("example", "change", "labels"),
    [
        ("no-smoothing", {"alpha": 1}, (None, "-")),
        ("negation", {"negation": True}, ("pos", "neg")),
        ("repetition", {"binary": True}, ("pos", "neg")),
        ("prior", {"alpha": 1}, ("+", "-")),
        ("languages", {"text": "the window"}, ("German", "English")),
    ],
)
def test_examples_show_what_they_promise(example, change, labels):
    assert (result(example=example)["label"], result(example=example, **change)["label"]) == labels


def test_a_lexicon_speaks_for_words_that_training_never_saw():
    assert result(example="lexicon")["posterior"][1] > 0.95 > result(example="lexicon", positive=[])["posterior"][1]


@pytest.mark.parametrize("binary", [False, True])
def test_it_agrees_with_scikit_learn_on_the_sms_file(binary, tmp_path):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    lines = data_file("classify/sms-spam.tsv").read_text("utf-8").removesuffix("\n").split("\n")
    for name, part in (("train", lines[:4500]), ("test", lines[4500:])):
        (tmp_path / name).write_text("\n".join(part), "utf-8")
    run = finished_run("naive-bayes", train=str(tmp_path / "train"), test=str(tmp_path / "test"), binary=binary)
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    counter = CountVectorizer(token_pattern=r"\w+(?:'\w+)*|\S", binary=binary)
    texts = [text.replace("’", "'") for text in texts]
    peer = MultinomialNB().fit(counter.fit_transform(texts[:4500]), labels[:4500])
    unseen = counter.transform(texts[4500:])
    assert run.evaluation.labels == peer.predict(unseen).tolist()
    assert np.allclose(run.evaluation.chances, peer.predict_proba(unseen), atol=1e-3)
    assert run.result()["accuracy"] == peer.score(unseen, labels[4500:]) > 0.98


def test_a_long_text_does_not_underflow():
    found = result(**TINY | {"text": "fun plot " * 2000})
    assert found["log_joint"][1] == pytest.approx(math.log(2 / 3) + 2000 * math.log(3 / 6 * 2 / 6))
    assert found["label"] == "pos"


def test_a_tie_is_shown_and_either_label_is_right():
    tie = {"training": [["a", "x y y"], ["b", "x z z"]], "text": "x", "label_column": "first"}
    assert "A tie" in render(finished_run("naive-bayes", **tie).step(5).narration)
    assert [mark_work(problem_of("naive-bayes", **tie, answer={"label": name})).first_error for name in "ab"] == [
        None
    ] * 2


def test_chinese_with_and_without_spaces():
    assert [result(text=text)["label"] for text in ("故事很精彩", "剧情 无聊")] == ["好评", "差评"]
    found = result(training=["好评,这部电影很精彩", "差评,这部电影太无聊", "好评,演员真出色"], text="无聊")
    assert (found["label"], found["words"]) == ("差评", ["无", "聊"])


@pytest.mark.parametrize("text", ["", "[/ [MASK] \x1b[2J 50% & $x_1$ <b> 👩‍🔬", "fun dull"])
@pytest.mark.parametrize("form", ["text", "latex", "json"])
def test_any_text_can_be_stepped(text, form):
    problem = problem_of("naive-bayes", **TINY | {"text": text, "alpha": 0})
    run = problem.run()
    assert "\x1b" not in "".join(export(Document(problem, run, range(len(run)), Look()), form))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"training": ["a\tone two", "a\tthree four"]}, "1 label"),
        ({"characters": 2, "negation": True}, "n-grams"),
        ({"sentence": 2}, "--test"),
        ({"forks": [{"step": 0, "change": "prior", "target": ["x"], "value": 0.5}]}, "“x”"),
        ({"forks": [{"step": 0, "change": "alpha", "value": "-1"}]}, "out of range"),
        ({"load": ["not a model", ""]}, "not a model"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        result(**options)


def test_a_saved_model_labels_a_file_in_its_own_format(tmp_path):
    (tmp_path / "test.csv").write_text('text,label\n"not good, sadly",pos\ngood fun,pos\n')
    assert command("naive-bayes", "--text", "x", "--negation", "--alpha", 0.5, "--save", tmp_path / "m").returncode == 0
    found = result_of(
        "naive-bayes", "--load", tmp_path / "m", "--test", tmp_path / "test.csv", "--output", tmp_path / "o"
    )
    assert found["posterior"] == result(text="not good, sadly", negation=True, alpha=0.5)["posterior"]
    assert (found["accuracy"], (tmp_path / "o").read_text()) == (
        0.5,
        'text,label\n"not good, sadly",neg\ngood fun,pos\n',
    )


def test_why_leads_to_the_lines_that_were_counted():
    run = finished_run("naive-bayes", **TINY)
    fact = run.explain(("count", extract(["dull"], Recipe()).vocabulary.index("dull"), 0))
    assert (fact.value, [(line.line, line.hits) for line in fact.evidence]) == (2, [(1, [1, 2])])


def test_a_slip_is_named_and_what_follows_from_it_is_credited():
    answer = {"likelihoods": [["1/3", "3/6"], ["2/6", "2/6"]], "joint": ["1/3 * 1/3 * 2/6", "2/3 * 3/6 * 2/6"]}
    marks = mark_work(dataclasses.replace(problem_of("naive-bayes", **TINY), answer=answer))
    assert (marks.first_error.key, marks.slip, marks.tally(Verdict.FOLLOWS)) == (
        ("likelihoods", 0, 0),
        "denominator",
        1,
    )


def test_a_minus_sign_is_marked_as_a_label():
    marks = [mark_work(problem_of("naive-bayes", answer={"label": label})) for label in "-+"]
    assert [found.tally(Verdict.RIGHT) for found in marks] == [1, 0]


async def test_ignoring_a_word_weakens_the_verdict():
    seat = Seat("naive-bayes")
    assert "2/34" in await seat.press("right right right right")
    assert "- (65.1%) becomes - (52.2%)" in await seat.press("2 c")


async def test_the_browser_opens_the_worst_error_at_the_word_to_blame():
    seat = Seat("naive-bayes", example="test-set")
    assert "pos → neg" in seat.text
    await seat.press("enter")
    assert "[dull]" in await seat.sees("the balance")


def test_in_a_real_terminal():
    with Pty("naive-bayes") as terminal:
        terminal.sees("training texts")
        terminal.press("G")
        assert "65.1%" in terminal.sees("The label is")


def test_phrases_and_signs_catch_spam_that_its_words_let_through():
    runs = [finished_run("naive-bayes", example="spam", **plain) for plain in ({}, {"signs": False, "phrases": []})]
    assert [run.result()["label"] for run in runs] == ["spam", "ham"]


def test_a_saved_model_keeps_its_stop_list_and_phrases(tmp_path):
    run = finished_run("naive-bayes", example="spam", stop_commonest=1, phrases="act now，click here")
    (tmp_path / "model").write_bytes(run.saved())
    again = finished_run("naive-bayes", load=str(tmp_path / "model"), text=run.weighing.text).result()
    assert again == run.result()
    assert ("PHRASE_act_now" in again["words"], "act" in again["words"] + again["ignored"]) == (True, False)


def test_a_model_of_the_first_version_loads(tmp_path):
    header = {"classes": ["a", "b"], "vocabulary": ["x", "y"], "characters": 0, "positive": [], "negative": []}
    header |= {"binary": False, "negation": False, "spaced": False}
    arrays = {"texts": np.array([1, 1]), "features": np.array([[3, 0], [0, 1]]), "alpha": np.array(1.0)}
    (tmp_path / "model").write_bytes(model_bytes(Stored("naive-bayes", 1, header, arrays)))
    assert finished_run("naive-bayes", load=str(tmp_path / "model"), text="x").result()["joint"] == pytest.approx(
        [0.4, 1 / 6]
    )

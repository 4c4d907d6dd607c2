"""The trained tagger: its counts, unseen words, the test report, and its files."""

import dataclasses

import conllu
import pytest

from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.engines.sequences import tagger as engine
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import render
from tui_nlp.lessons.viterbi import models
from tui_nlp.steps.formula import terms_of


def treebank(*sentences):
    return [
        line
        for sentence in sentences
        for line in (
            *(
                "\t".join([str(n), pair.split("/")[0], "_", pair.split("/")[1], *"______"])
                for n, pair in enumerate(sentence.split(), 1)
            ),
            "",
        )
    ]


TRAIN = treebank("they/PRON fish/VERB", "they/PRON eat/VERB fish/NOUN", "cats/NOUN eat/VERB fish/NOUN")


@pytest.fixture
def train(tmp_path):
    path = tmp_path / "train.conllu"
    path.write_text("\n".join(TRAIN), "utf-8")
    return path


def test_why_leads_from_a_cell_to_the_lines_that_were_counted():
    run = finished_run("viterbi", train=TRAIN, text="they eat fish")
    emission = terms_of(run.explain(("delta", 2, 0)).expression)[-1]
    assert (emission.name, emission.exact) == ("P(fish | NOUN)", "2/3")
    lines = run.explain(terms_of(run.explain(emission.ref).expression)[0].ref).evidence
    assert [(line.line, " ".join(line.tokens)) for line in lines] == [
        (4, "they eat fish/NOUN"),
        (8, "cats eat fish/NOUN"),
    ]


def test_counting_gives_the_add_one_estimates():
    result = finished_run("viterbi", example="counting").result()
    assert result["counts"]["transition"] == [[0, 0, 1], [0, 0, 2], [2, 0, 0]]
    assert result["estimated"]["start"] == pytest.approx([2 / 6, 3 / 6, 1 / 6])


def test_an_unseen_word_with_and_without_smoothing():
    problem = problem_of("viterbi", example="unsmoothed")
    run = problem.run()
    assert (run.result()["path"], problem.step) == (None, len(run) - 1)
    assert problem.following(run.step(problem.step).link).run().result()["path"][2] == "VERB"
    smoothed = finished_run("viterbi", train=TRAIN, text="dogs", unknown="add-k", k=1)
    assert smoothed.explain(("emission", 0, 0)).value == pytest.approx(1 / (3 + 4 + 1))


def test_an_unseen_word_is_scored_by_its_ending_then_by_its_shape():
    words = [f"{letter}oting" for letter in "bcdfghjklm"] + ["cat", "Rome", "12"]
    tagger = engine.train([[word] for word in words], [[tag] for tag in ["VERB"] * 10 + ["NOUN", "PROPN", "NUM"]])
    assert tagger.source("zapping") == ("lower", "ing")
    assert tagger.tag([["zapping"], ["Oslo"], ["3.5"], ["CAT"], []]) == [("VERB",), ("PROPN",), ("NUM",), ("NOUN",), ()]
    assert dataclasses.replace(tagger, unknown="none").tag([["Oslo"]]) == [("_",)]


def test_typed_chinese_is_segmented_unless_it_has_spaces():
    assert finished_run("viterbi", text="他的研究很重要。").result()["observations"] == [
        "他",
        "的",
        "研究",
        "很",
        "重要",
        "。",
    ]
    assert finished_run("viterbi", text="他的 研究").result()["observations"] == ["他的", "研究"]


def test_the_report_opens_a_sentence_at_its_first_error():
    problem = problem_of("viterbi", train=TRAIN, test=treebank("they/PRON fish/VERB", "they/PRON fish/NOUN"))
    run = problem.run()
    assert (run.result()["accuracy"], run.result()["baseline_accuracy"]) == (0.75, 0.75)
    assert [item.errors for item in run.report().items] == [0, 1]
    closer = problem.following(run.report().items[1].link())
    assert "the gold label is NOUN" in render(closer.run().step(closer.step).narration)


def test_a_saved_model_keeps_its_settings_and_none_of_its_sentences(train, tmp_path):
    model, text = tmp_path / "tagger.npz", ("--text", "dogs eat fish")
    first = result_of("viterbi", "--train", train, "--k", 2, "--unknown", "add-k", *text, "--save", model)
    run = finished_run("viterbi", load=str(model), text=text[1])
    assert run.result()["viterbi"] == first["viterbi"]
    assert not run.explain(("count", "state", 0)).evidence
    model.write_bytes(model.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged"):
        finished_run("viterbi", load=str(model), text="a")


def test_the_second_launch_reads_the_cache(train, monkeypatch):
    data = Data.from_file(train)
    first = models.tag_sentences([["cats", "fish"]], data)
    models.trained.cache_clear()
    monkeypatch.setattr(models, "read_sentences", pytest.fail)
    assert models.tag_sentences([["cats", "fish"]], data) == first == [("NOUN", "VERB")]


def test_a_file_without_tags_is_tagged_but_cannot_train():
    bare = treebank("they/_ fish/_")
    run = finished_run("viterbi", train=TRAIN, test=bare)
    assert run.result()["accuracy"] is None
    assert "".join(run.labelled()) == "\n".join(treebank("they/PRON fish/VERB")) + "\n"
    with pytest.raises(InputError, match="line 1: “they” has no tag"):
        finished_run("viterbi", train=bare)


def test_a_typed_model_cannot_be_saved_as_a_tagger(tmp_path):
    done = command("viterbi", "--save", tmp_path / "model.npz")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])


@pytest.mark.parametrize(
    ("train", "test", "least"),
    [
        ("en_ewt-ud-train", "en_ewt-ud-dev", 0.91),
        ("la_circse-ud-train", "la_circse-ud-dev", 0.85),
        (None, "zh_gsdsimp-ud-dev", 0.5),
    ],
)
def test_accuracy_on_treebanks_agrees_with_an_independent_count(train, test, least):
    path = data_file(f"ud/{test}.conllu")
    run = finished_run("viterbi", test=str(path), **({"train": str(data_file(f"ud/{train}.conllu"))} if train else {}))
    gold, given = (
        [
            word["upos"]
            for sentence in conllu.parse(text, fields=["id", "form", "lemma", "upos"])
            for word in sentence
            if isinstance(word["id"], int)
        ]
        for text in (path.read_text("utf-8"), "".join(run.labelled()))
    )
    result = run.result()
    assert result["accuracy"] == sum(a == b for a, b in zip(gold, given, strict=True)) / len(gold) >= least
    assert result["accuracy"] > result["baseline_accuracy"]

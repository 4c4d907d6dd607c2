"""The parts of the BERT lesson that look into its layers: senses, the mix, and the probes for tags and trees."""

import dataclasses

import numpy as np
import pytest

from tests.checkpoints import LAYERS, write_bert
from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.engines.neural.contextual import word_vectors
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import load
from tui_nlp.language import render
from tui_nlp.lessons.bert.probing.probe_run import ProbeRun
from tui_nlp.practice.marking import mark_work

NOUNS = ("cat", "dog", "mat", "bank", "river")
TAGS, HEADS = ("DET", "NOUN", "VERB", "ADP", "DET", "NOUN", "PUNCT"), (2, 3, 0, 6, 6, 3, 3)


def conllu(words, tags=TAGS, heads=HEADS):
    rows = enumerate(zip(words.split(), tags, heads, strict=True), 1)
    return [*(f"{at}\t{word}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_" for at, (word, tag, head) in rows), ""]


TREEBANK = [line for a in NOUNS for b in NOUNS for line in conllu(f"the {a} sat on the {b} .")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(write_bert(tmp_path_factory.mktemp("bert")))


def told(run, index=-1):
    return render(run.step(index % len(run)).narration, "en")


def test_bank_by_hand_gives_the_worked_numbers():
    found = finished_run("bert", example="bank-by-hand").result()
    assert np.allclose(found["vectors"], [[0.7, 0.275, 0.175, 0.075], [0.275, 0.725, 0.05, 0.2]])
    assert found["static_cosines"] == pytest.approx([0.698758, 0.715358], abs=1e-6)
    assert np.allclose(found["cosines"], [[0.929004, 0.3673], [0.348313, 0.937126]], atol=1e-6)


def test_a_word_that_keeps_all_of_its_vector_does_not_move():
    forks = [{"step": 4, "change": "own_weight", "value": 1}]
    assert finished_run("bert", example="bank-by-hand", forks=forks).result()["cosine"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("answer", "slip"),
    [({"means": [[1.8, 0.1, 0.5, 0]]}, "no-mean"), ({"cosines": [[0.735, 0.2975], [0.285, 0.785]]}, "no-norms")],
)
def test_slips_in_the_blend_are_named(answer, slip):
    found = mark_work(dataclasses.replace(problem_of("bert", example="bank-by-hand"), answer=answer))
    assert found.slip == slip


def test_the_drift_is_the_cosine_of_the_words_vectors_at_each_layer(folder):
    run = finished_run("bert", model=folder, part="senses", text="the river bank", second="Bank on the cat")
    model = load(folder)
    u, v = word_vectors(model, ["the", "river", "bank"])[:, 2], word_vectors(model, ["bank", "on", "the", "cat"])[:, 0]
    expected = (u * v).sum(axis=1) / np.linalg.norm(u, axis=1) / np.linalg.norm(v, axis=1)
    assert run.result()["cosines"] == pytest.approx(expected, abs=1e-5)


def test_hiding_a_neighbour_changes_every_layer_but_the_first(folder):
    options = {"model": folder, "text": "river bank", "second": "the bank", "word": "bank"}
    before = finished_run("bert", **options)
    after = finished_run("bert", **options, forks=[{"step": 0, "change": "hide", "value": 1}])
    assert np.isclose(before.result()["cosines"], after.result()["cosines"]).tolist() == [True] + [False] * LAYERS
    assert "the two vectors are equal" in told(before, 0)


def test_scores_are_of_held_out_sentences_and_match_the_one_on_show(folder):
    test = conllu("the dog sat on the dog .", ("DET", "VERB", *TAGS[2:]))  # one tag that training contradicts
    run = finished_run("bert", model=folder, part="tags", train=TREEBANK, test=test)
    found = run.result()
    assert (found["train_words"], found["test_words"], found["baseline"]) == (175, 7, 6 / 7)
    assert found["tags"] == list(TAGS)
    assert found["accuracy"][found["best_layer"]] == 6 / 7
    assert found["selectivity"] == pytest.approx(np.subtract(found["accuracy"], found["control"]))
    assert [item.errors for item in run.report().items] == [1]
    assert "a look-up gets 85.7%. So the probe shows no" in told(run)


def test_the_tree_probe_leaves_out_punctuation_and_beats_a_chain(folder):
    run = finished_run("bert", model=folder, part="trees", train=conllu("the cat sat on a mat .") * 200)
    found = run.result()
    assert found["baseline"] == 3 / 5
    assert found["uuas"][found["best_layer"]] == 1
    assert found["edges"] == [[1, 2], [2, 3], [3, 6], [4, 6], [5, 6]]
    assert "gives the best trees: 100.0%" in told(run)


def test_a_mix_uses_only_the_layers_that_it_may(folder):
    forks = [{"step": 0, "change": "top", "value": 0}]
    whole, lowest = (finished_run("bert", model=folder, part="mix", train=TREEBANK, forks=f) for f in ([], forks))
    assert len(whole.result()["shares"]) == LAYERS + 1
    assert sum(whole.result()["shares"]) == pytest.approx(1)
    assert lowest.result()["shares"] == [1]
    assert lowest.result()["accuracy"] == lowest.result()["top_layer_accuracy"]


def test_a_sample_says_that_it_is_one(folder):
    run = finished_run("bert", model=folder, part="tags", train=TREEBANK, words=56)
    assert (run.result()["train_words"], run.result()["test_words"]) == (42, 14)
    assert "8 of the 25 sentences" in render(run.remarks[0], "en")


@pytest.mark.parametrize("part", ["tags", "trees", "mix"])
@pytest.mark.parametrize("text", ["cat", "! ?", "[/ \x1b 猫 the the"])
def test_odd_sentences_step_to_the_end(folder, part, text):
    run = finished_run("bert", model=folder, part=part, train=TREEBANK, text=text)
    assert all(render(run.step(index).narration, "zh") for index in range(len(run)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"part": "senses", "text": "a cat"}, "two sentences"),
        ({"part": "senses", "text": "a cat", "second": "the dog"}, "no word in common"),
        ({"word": "cat", "text": "a cat", "second": "the dog"}, "Sentence 2 does not have"),
        ({"example": "bank-by-hand", "word": "shore"}, "no vector for “shore”"),
        ({"part": "tags", "train": TREEBANK[:16]}, "fewer than 5 sentences"),
        ({"part": "tags", "train": TREEBANK, "test": conllu("a", ["Q"], [0])}, "No tag of"),
        ({"part": "tags", "train": TREEBANK, "sentence": 6}, "there are 5"),
        ({"part": "trees", "train": ["a\tDET", ""] * 5}, "has no tree"),
        ({"part": "trees", "train": TREEBANK, "test": conllu("a b", "XX", (2, 1))}, "line 1: "),
        ({"part": "trees", "train": TREEBANK, "forks": [{"step": 0, "change": "top", "value": 1}]}, "sentences.*rank"),
    ],
)
def test_bad_input_names_its_cause(folder, options, cause):
    with pytest.raises(InputError, match=cause):
        finished_run("bert", model=folder, **options)


async def test_the_last_legend_gives_the_layer_that_is_told_of(folder):
    options = {"model": folder, "part": "trees", "train": TREEBANK}
    found, seat = finished_run("bert", **options).result(), Seat("bert", **options)
    layer, screen = found["best_layer"], await seat.press("end")
    assert layer < LAYERS
    assert f"Layer {layer}: % of held-out edges" in screen
    assert f"[trees {100 * found['uuas'][layer]:.1f}]" in screen
    assert f"‹control {100 * found['control'][layer]:.1f}›" in screen


async def test_practice_may_end_before_the_probes_are_trained(folder, monkeypatch):
    monkeypatch.setattr(ProbeRun, "work", lambda run: next(run.study.job, None))  # as slowly as with a real model
    monkeypatch.setattr(ProbeRun, "pace", 1)
    seat = Seat("bert", model=folder, part="trees", train=TREEBANK, seed=7, step=0)
    run = seat.desk.page.player.run
    assert "selectivity" in await seat.press("p pagedown pagedown pagedown")
    assert not run.finished


async def test_the_hand_sized_bank_leads_on_to_the_model(folder):
    seat = Seat("bert", example="bank-by-hand", model=folder)
    assert "One word now has two vectors" in await seat.press("end")
    assert "Layer 0 has not seen the context" in await seat.press("enter")


@pytest.mark.pretrained
def test_the_real_models_bear_out_the_examples(real_model):
    english, multilingual = (str(real_model(f"bert-base-{name}")) for name in ("uncased", "multilingual-cased"))
    bank, tags, trees, mix = (
        finished_run("bert", example=name, model=english).result()
        for name in ("bank", "nonsense", "tree-probe", "layer-mix")
    )
    assert bank["cosines"][0] > 0.9 > 0.6 > bank["cosines"][-1]
    assert (bank["nearer"], finished_run("bert", example="apple", model=multilingual).result()["nearer"]) == (2, 1)
    assert tags["control"][0] == pytest.approx(0.75, abs=0.03)
    assert tags["control"][-1] < 0.6 < 0.89 < min(tags["accuracy"])
    assert max(trees["uuas"]) > trees["baseline"] + 0.3
    assert np.argmax(mix["control_shares"]) < 2 < np.argmax(mix["shares"])

import math

import numpy as np
import pytest

from tests.support import finished_run
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.formula import formula_lines
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors.vectors import read_vectors
from tui_nlp.language import render
from tui_nlp.lessons.word2vec import trainer
from tui_nlp.lessons.word2vec.costs import FULL_SCALE, Costs
from tui_nlp.steps.formula import evaluate, terms_of
from tui_nlp.steps.source import variables

pytestmark = pytest.mark.filterwarnings("error")
MODELS = [{"model": name} for name in ("cbow", "fasttext", "glove")]
MODELS += [{"objective": name} for name in ("softmax", "hierarchical")]
QUICK = {"epochs": 20, "subsample": 0, "repeat": 1}
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: next(iter(model.values())))


def run_of(**options):
    return finished_run("word2vec", **options)


def check_steps(run, indices):
    """Each step fits its caption, and each number is what its formula gives."""
    seen = set()
    for index in indices:
        step = run.step(index)
        for look in (Look("en"), Look("zh")):
            caption = (formula_lines(step.formula, look, 76) if step.formula else []) + wrap(
                look.say(step.narration), 76
            )
            assert len(caption) <= 5, caption
            Layout(step.picture, look).draw((canvas := Canvas(136, 29, look)).pen())
        facts = [step.formula] if step.formula else []
        facts += [run.explain(spot.ref) for spot in canvas.spots if spot.ref not in seen]
        while facts:
            fact = facts.pop()
            seen.add(fact.ref)
            assert render(fact.note) or fact.expression is not None or len(fact.evidence), fact
            if fact.expression is not None:
                assert evaluate(fact.expression) == pytest.approx(fact.value, rel=1e-4, abs=1e-6), fact.ref
            facts += [run.explain(term.ref) for term in terms_of(fact.expression) if term.ref and term.ref not in seen]
        assert variables(step.anchor)


@every_model
def test_a_magnified_update_adds_up_and_lowers_its_loss(model):
    run = run_of(**model, **QUICK, magnify=3)
    check_steps(run, range(len(run)))
    assert run.result()["loss_after"] < run.result()["loss"]


@every_model
def test_a_large_corpus_is_magnified_and_cached(model, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "topics.txt"
    path.write_text("\n".join(" ".join(f"{'ab'[n % 2]}{w}" for w in rng.integers(70, size=4)) for n in range(4200)))
    options = {**model, "train": str(path), "epochs": 1, "dimensions": 8, "text": "a1"}
    first, close = run_of(**options).result(), run_of(**options, magnify=2)
    check_steps(close, [0, 1, 2, len(close) - 1])
    trainer._original.cache_clear()
    again = run_of(**options)
    assert (again.result(), again.timeline.trained) == (first, 0)


@pytest.mark.parametrize("view", ["tsne", "tree", "bias", "pmi", "costs"])
def test_every_view_adds_up_on_trained_loaded_and_tiny_input(view, tmp_path):
    run = run_of(**QUICK, view=view)
    check_steps(run, [0, len(run) - 1])
    (path := tmp_path / "vectors.txt").write_text("".join(run.saved()))
    check_steps(run_of(load=str(path), view=view), [0])
    check_steps(run_of(train=["a b", "b a"], epochs=1, view=view), [1])


@every_model
@pytest.mark.parametrize("options", [{"subsample": 1e-9}, {"learning_rate": 100}, {"learning_rate": 0}])
def test_hopeless_settings_still_show_every_step(model, options):
    run = run_of(train=["a b c a", "b a"], epochs=4, **model, **options)
    assert all(render(run.step(index).narration) for index in range(len(run)))
    assert run.result()["vocabulary"] == 3


def test_the_views_find_what_the_corpus_holds():
    bias = run_of(view="bias").result()["bias"]
    assert (
        max(bias[word] for word in ("king", "boy", "monk")) < 0 < min(bias[word] for word in ("queen", "girl", "nun"))
    )
    assert [{"king"}, {"queen"}] in [[set(a), set(b)] for a, b, _ in run_of(view="tree").result()["clusters"]]
    assert run_of(example="shifted-pmi").result()["shifted_pmi"]["correlation"] > 0.9


def test_fasttext_places_an_unseen_word_by_its_spelling():
    neighbours = run_of(example="fasttext", text="Princesses zzz").result()["neighbours"]
    assert {word for word, _ in neighbours["Princesses"][:2]} == {"prince", "princess"}
    assert neighbours["zzz"] is None


def test_cost_worked_example():
    def value(quantity, method):
        return Costs(FULL_SCALE, "negative").fact(quantity, 0, method).value

    assert [value("operations", "softmax"), value("operations", "negative")] == [30_000_000, 3600]
    assert [value("seconds", "softmax"), value("seconds", "negative")] == [30_000, 3.6]
    assert value("saving", "negative") == pytest.approx(8333.33, abs=0.01)
    assert value("scored", "hierarchical") == math.log2(50_000)


def test_options_that_do_not_go_together_are_refused():
    with pytest.raises(InputError, match="is for skip-gram"):
        run_of(model="cbow", objective="softmax")
    with pytest.raises(InputError, match="by hand is skip-gram"):
        run_of(example="one-update", model="glove")


@pytest.mark.parametrize("name", ["vectors.bin", "vectors.bin.gz", "vectors.txt"])
def test_files_that_gensim_writes_are_read(name, tmp_path):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors

    theirs = KeyedVectors(5)
    theirs.add_vectors(["</s>", "King", "国王"], np.random.default_rng(0).normal(size=(3, 5)).astype("f"))
    theirs.save_word2vec_format(str(tmp_path / name), binary="bin" in name)
    ours = read_vectors(Data.from_file(tmp_path / name))
    assert ours.words == theirs.index_to_key
    assert (ours.table == theirs.vectors).all()


def test_binary_with_line_ends_is_read_and_a_damaged_one_refused(tmp_path):
    def read(raw):
        (path := tmp_path / "vectors").write_bytes(raw)
        return read_vectors(Data.from_file(path))

    row = np.array([0.1, -2], "<f4").tobytes()
    whole = b"2 2\na " + row + b"\nb " + row + b"\n"
    assert read(whole).words == ["a", "b"]
    with pytest.raises(InputError, match="ends after 1"):
        read(whole[:-3])
    for damaged in (whole + b"more", whole[:-5] + b"\xff" * 4):
        with pytest.raises(InputError, match="finite float32"):
            read(damaged)


def test_the_odd_words_of_published_files_are_kept():
    found = read_vectors(Data.from_lines(["the 1 2 ", ". . . 3 4", "\xa0 5 6", "\x85 7 8"]))
    assert found.words == ["the", ". . .", "\xa0", "\x85"]
    assert found.table[1].tolist() == [3, 4]

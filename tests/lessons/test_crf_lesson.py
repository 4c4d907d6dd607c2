"""The CRF lesson: results, files, forks, keys and marking."""

import math
from itertools import product

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.engines.sequences import crf
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.lessons.crf.corpus import corpus_of
from tui_nlp.lessons.crf.trainer import trainer_for
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate

SMALL = {"text": "a b", "tags": "N V", "weights": ["word=a N 1", "word=b V 2", "word-1=a N 1", "tag-1=N V 0.5"]}
SCORES = {"NN": 2, "NV": 3.5, "VN": 1, "VV": 2}
LOG_Z = math.log(sum(map(math.exp, SCORES.values())))
CORPUS = "Anna\tB-PER\nsaw\tO\nNew\tB-LOC\nYork\tI-LOC\n\nwe\tO\nsaw\tO\nAnna\tB-PER\n"


def result(**options):
    return finished_run("crf", **options).result()


def test_a_typed_model_by_enumeration():
    found, share = result(**SMALL), {path: math.exp(score - LOG_Z) for path, score in SCORES.items()}
    assert (found["scores"], found["path"], found["gold_score"]) == ([[1, 0], [1, 2]], ["N", "V"], 3.5)
    assert (found["log_z"], found["gold_probability"]) == pytest.approx((LOG_Z, share["NV"]))
    assert found["gradient"]["tag-1=N"] == pytest.approx([-share["NN"], 1 - share["NV"]])
    assert found["gradient"]["word=b"][1] == pytest.approx(1 - share["NV"] - share["VV"])


PAIRED = ["tag-1=N&word=b V 2", "tag-1=V & word-1=b N -1", "tag-1=<s>&word=a V 1.5", "tag-1=N&word=a N 0.7"]


def test_features_of_both_tags_and_the_words_by_enumeration():
    words, gold, weights = "a b a b", "NVNN", [*SMALL["weights"], *PAIRED]

    def counts(path):
        """How often each line of weights fires along a path."""
        places = zip(("<s>", *path), path, ("<s>", *words.split()), words.split(), strict=False)
        seen = [({f"tag-1={before}", f"word-1={last}", f"word={word}"}, tag) for before, tag, last, word in places]
        return np.array(
            [sum(set(name.split("&")) <= has and tag == own for has, tag in seen) for name, own, _ in lines]
        )

    lines = [line.replace(" & ", "&").split() for line in weights]
    paths = {"".join(path): counts(path) for path in product("NV", repeat=4)}
    sizes = {path: math.exp(fired @ [float(line[2]) for line in lines]) for path, fired in paths.items()}
    z, options = sum(sizes.values()), {"text": words, "tags": list(gold), "weights": weights}
    found = result(**options)
    assert (found["log_z"], found["gold_probability"]) == pytest.approx((math.log(z), sizes[gold] / z))
    assert found["path"] == list(max(sizes, key=sizes.get))
    slopes = paths[gold] - sum(paths[path] * size / z for path, size in sizes.items())
    assert [found["gradient"][name]["NV".index(tag)] for name, tag, _ in lines] == pytest.approx(slopes)
    facts = finished_run("crf", **options).walk.facts
    for place in product(facts.chain.firing.paired, range(2)):
        assert evaluate(facts.expected(*place).expression) == pytest.approx(facts.expected(*place).value)
    assert facts.chain.rivals[0][2] == pytest.approx(math.log(sorted(sizes.values())[-2]))


def test_a_transition_that_sees_the_words_decides_the_language(tmp_path):
    assert result(example="paired")["path"] == ["DE", "DE", "EN", "EN"]
    assert result(example="paired", features="spelling")["path"] == ["DE"] * 4
    (test := tmp_path / "test.txt").write_text("Danke/DE ./DE Die/EN hard/EN\nhard/EN Die/EN\n")
    command("crf", "--example", "paired", "--save", tmp_path / "model.npz", "--result")
    assert result_of("crf", "--load", tmp_path / "model.npz", "--test", test)["accuracy"] == 1


@pytest.mark.parametrize("feature", ["word=a&tag-1=N", "word=a&shape=lower", "tag-1=N&tag-1=V"])
def test_other_conjunctions_are_not_taken_for_a_word(feature):
    with pytest.raises(InputError, match="& joins tag-1 to one feature"):
        result(text="a", weights=[f"{feature} N 1"])


def test_peking_university_is_one_organisation():
    found = result(example="chinese")
    assert (found["path"][2:], found["entities"]) == (["B-ORG", "I-ORG"], [["ORG", 2, 3]])


def test_the_examples_show_what_they_promise():
    for example in ("names", "unseen"):
        gold, found = list(problem_of("crf", example=example).value("tags")), result(example=example)
        assert found["hmm_path"] != found["path"] == gold
    assert result(example="word-only")["path"] != gold
    assert result(example="stray-inside")["path"] == ["O", "I-LOC", "I-LOC"]
    assert "“China” is also" in render(finished_run("crf", example="nested").step(57).narration)


def test_forcing_a_tag_binds_viterbi_and_leaves_z_alone():
    found = result(**SMALL, forks=[{"step": 0, "change": "force", "target": [1, "V"]}])
    assert (found["path"], found["log_z"]) == (["V", "V"], pytest.approx(LOG_Z))


@pytest.mark.parametrize(
    "options",
    [
        {"text": "[/] \x1b[2J 😀", "weights": ["word=[/] X 1000"]},
        {"text": "a " * 30, "weights": ["word=a N 1000", "word=a V -1000"]},
        {"text": "a", "train": ["a/O"]},
        {"example": "names", "learning_rate": 20},
        {
            "example": "new-york",
            "forks": [{"step": 0, "change": "forbid", "target": [2, tag]} for tag in ("O", "B-LOC", "I-LOC")],
        },
        {"train": CORPUS, "test": "x\tO\ny\tB-NEW\n"},
    ],
)
def test_odd_inputs_step_through(options):
    run = finished_run("crf", **options)
    for index, language in product(range(len(run)), ("en", "zh")):
        step = run.step(index)
        assert render(step.narration, language)
        if step.formula and step.formula.expression:
            assert evaluate(step.formula.expression) == pytest.approx(step.formula.value, abs=1e-6)
    assert math.isfinite(run.result()["log_z"])


def test_save_load_output_and_the_cache(tmp_path):
    train, model, output = tmp_path / "train.tsv", tmp_path / "crf.npz", tmp_path / "out.tsv"
    train.write_text(CORPUS)
    trained = result_of("crf", "--train", train, "--test", train, "--save", model)
    assert command("crf", "--load", model, "--test", train, "--output", output).returncode == 0
    assert (output.read_text(), trained["f1"]) == (CORPUS, 1)
    assert result(load=str(model), test=str(train))["log_z"] == trained["log_z"]
    corpus_of.cache_clear()
    trainer_for.cache_clear()
    cached = problem_of("crf", train=str(train), test=str(train)).run()
    assert cached.finished
    assert cached.result() == trained
    cached.prepare(2)
    cached.reach(2)
    assert "After 2 updates" in render(cached.step(2).narration)


def test_entities_on_real_files_agree_with_seqeval():
    metrics = pytest.importorskip("seqeval.metrics")
    from tui_nlp.formats.columns.tagged import parse_tagged

    train, test = (data_file(f"ner/zh_gsdsimp-ud-{part}.iob2") for part in ("train", "dev"))
    run = finished_run("crf", train=str(train), test=str(test), epochs=2)
    texts = test.read_text("utf-8"), "".join(run.labelled())
    gold, predicted = ([list(tags) for tags in parse_tagged(text, "f").tags] for text in texts)
    assert 0.5 < run.result()["f1"] == pytest.approx(metrics.f1_score(gold, predicted))
    worst = max(run.report().items, key=lambda item: item.errors)
    assert worst.errors == sum(a != b for a, b in zip(gold[worst.number - 1], predicted[worst.number - 1], strict=True))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": ["word=a N"], "text": "a"}, "line 1"),
        ({"weights": ["colour=a N 1"], "text": "a"}, "colour"),
        ({**SMALL, "tags": "N"}, "1 tags for 2 words"),
        ({**SMALL, "tags": "N X"}, "“X” is not a tag"),
        ({"example": "nested", "entities": "ORG:1-9"}, "from 1 to 4"),
        ({"train": "a\nb\n"}, "no tags"),
        ({"train": CORPUS, "test": ["a/NOUN"]}, "same tags"),
        ({"train": CORPUS, "test": CORPUS, "sentence": 3}, "no sentence 3"),
        ({**SMALL, "forks": [{"step": 0, "change": "weight", "target": ["word=z", "N"], "value": 1}]}, "word=z"),
        ({**SMALL, "forks": [{"step": 0, "change": "emission"}]}, "emission"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        problem_of("crf", **options).run()


def test_a_max_is_named_and_later_work_follows_through():
    wrong = [[1, 0], [2, round(math.log(math.exp(1.5) + 1) + 2, 3)]]  # max(1, 0) + 1 for ln(e + 1) + 1
    log_z = round(math.log(sum(map(math.exp, wrong[1]))), 3)
    marks = mark_work(problem_of("crf", **SMALL, answer={"log_forward": wrong, "log_z": log_z}))
    assert (marks.first_error.key, marks.slip) == (("log_forward", 1, 0), "max-for-sum")
    assert [mark.key for mark in marks.marks if mark.verdict is Verdict.WRONG] == [("log_forward", 1, 0)]


def test_a_forward_table_without_logarithms_is_accepted():
    table = [[2.718, 1], [10.11, 40.5]]
    assert mark_work(problem_of("crf", **SMALL, answer={"log_forward": table})).first_error is None


def test_a_tie_goes_to_the_first_tag_and_says_so():
    run = finished_run("crf", text="a b", weights=["word=a N 1", "word=a V 1"])
    assert run.result()["path"] == ["N", "N"]
    assert "tie" in render(run.step(len(run) - 2).narration)


async def test_keys():
    seat = Seat("crf")
    assert "3 features fire at “New”" in await seat.press("right right")
    await seat.press("t ctrl+u")
    await seat.type("in York")
    assert "these tags spell 1 entity" in " ".join((await seat.press("end")).split())


def test_the_first_rival_is_the_second_best_of_all_paths():
    run = finished_run("crf")
    scores = [crf.path_score(*run.walk.chain.arguments, np.array(path)) for path in product(range(3), repeat=3)]
    assert run.explain(("rival", 0)).value == pytest.approx(sorted(scores)[-2])

"""The F1 lesson: results, files, forks, keys and marking."""

import pytest

from tests.screen import Seat
from tests.support import data_file, finished_run, problem_of, result_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work

LABELS = {
    "gold": ["spam", "ham", "ham", "spam", "ham", "ham"],
    "predicted": ["spam", "spam", "ham", "ham", "ham", "ham"],
}
TEXTS = ["win a prize", "see you at six", "call me, please", "free cash now", "ok then", "on my way"]
TAGS = {"gold": "B-PER I-PER O|B-LOC", "predicted": "B-PER I-PER I-LOC|I-LOC"}
LABEL_FILES = {
    "bare": "\n".join,
    "header and gaps": lambda labels: "Label\n" + "\n\n".join(labels).upper() + "\n",
    "with texts": lambda labels: "\n".join(map("{}\t{}".format, labels, TEXTS)),
    "csv": lambda labels: "text,label\n" + "\n".join(map('"{}",{}'.format, TEXTS, labels)),
    "numbered": lambda labels: "id,label\n" + "\n".join(map("{},{}".format, range(6), labels)),
    "fasttext": lambda labels: "\n".join(f"__label__{label}" for label in labels),
}
TAG_FILES = {
    "bare": lambda tags: tags.replace("|", "\n\n").replace(" ", "\n"),
    "lines": lambda tags: tags.replace("|", "\n"),
    "columns": lambda tags: "#词\t" + tags.replace(" ", "\n北京\t").replace("|", "\n\t\n大学\t"),
    "slashes": lambda tags: "w/" + tags.replace(" ", " w/").replace("|", "\nw/").lower(),
}


def result(**options):
    return finished_run("f1", **options).result()


def files(folder, gold, predicted, encoding="utf-8"):
    for name, text in (("gold", gold), ("predicted", predicted)):
        (folder / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return {"test": str(folder / "gold"), "predicted": str(folder / "predicted")}


def test_entities_against_tokens():
    found = result_of("f1", "--gold", "B-PER I-PER O B-ORG O B-LOC", "--predicted", "B-PER,I-PER,O,B-ORG,I-ORG,O")
    assert found["gold_spans"] == [["PER", 0, 1], ["ORG", 3, 3], ["LOC", 5, 5]]
    assert found["predicted_spans"] == [["PER", 0, 1], ["ORG", 3, 4]]
    names = ("precision", "recall", "f1", "token_accuracy", "all_o_accuracy")
    assert [found[name] for name in names] == pytest.approx([1 / 2, 1 / 3, 0.4, 2 / 3, 1 / 3])


def test_three_classes():
    found = result(example="three-classes")
    assert found["class_precision"] == pytest.approx([0.421053, 0.521739, 0.858369], abs=1e-6)
    assert found["class_recall"] == pytest.approx([0.5, 0.6, 0.796813], abs=1e-6)
    assert found["class_f1"] == pytest.approx([0.457143, 0.55814, 0.826446], abs=1e-6)
    names = ("macro_precision", "macro_recall", "macro_f1", "micro_f1")
    assert [found[name] for name in names] == pytest.approx([0.600387, 0.632271, 0.61391, 0.730245], abs=1e-6)


def test_beta_changes_f_beta_alone():
    found = result(example="lopsided", beta=2)
    assert (found["f1"], found["f_beta"]) == pytest.approx((0.18, 0.121622), abs=1e-6)


@pytest.mark.parametrize(("mode", "score"), [("strict", 0), ("lenient", 1)])
def test_an_entity_that_opens_with_i(mode, score):
    run = finished_run("f1", gold="B-LOC I-LOC", predicted="I-LOC I-LOC", mode=mode)
    assert (run.result()["f1"], run.result()["mode"], render(run.heading)) == (score, mode, mode)


@pytest.mark.parametrize("way", LABEL_FILES)
def test_label_files_as_saved(tmp_path, way):
    for gold in (way, "with texts"):
        given = files(tmp_path, LABEL_FILES[gold](LABELS["gold"]), LABEL_FILES[way](LABELS["predicted"]), "utf-8-sig")
        assert result(**given)["matrix"] == [[3, 1], [1, 1]]


@pytest.mark.parametrize("way", TAG_FILES)
@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_tag_files_keep_their_sentences_apart(tmp_path, way, encoding):
    found = result(**files(tmp_path, *map(TAG_FILES[way], TAGS.values()), encoding))
    assert (found["precision"], found["recall"]) == (2 / 3, 1)


@pytest.mark.parametrize(
    "text", ["in O O\nNew B-LOC B-LOC\nYork I-LOC O\n\nRome B-LOC B-LOC", "Results\ny_pred;y_true\nb;a\na;a\na;b\nb;b"]
)
def test_one_file_with_both_columns(text):
    assert result(test=text)["f1"] == 0.5


@pytest.mark.parametrize("name", ["ner/wnut17-train.conll", "classify/sms-spam.tsv", "ud/zh_gsdsimp-ud-dev.conllu"])
def test_a_real_file_agrees_with_itself(name):
    found = result(test=str(data_file(name)), predicted=str(data_file(name)))
    assert (found["f1"], sum(found["tp"])) == (1, {"n": 1975, "c": 5574, "u": 12663}[name[0]])


def test_the_browser_opens_a_sentence_at_its_first_error():
    gold = "B-X O\n" * 99
    problem = problem_of("f1", test=gold + "B-X B-X\n", predicted=gold + "B-X O\n")
    worst = max(problem.run().report().items, key=lambda item: item.errors)
    closer = problem.following(worst.link()).run()
    assert (worst.number, closer.landing()) == (100, worst.link().step)
    assert "no entity at “#200”" in render(closer.step(closer.landing()).narration)


def test_folds_pool_into_one_matrix():
    found = result(example="folds")
    assert (len(found["fold_scores"]), sum(map(sum, found["matrix"]))) == (4, 16)
    assert min(found["fold_scores"]) < found["fold_mean"] < max(found["fold_scores"])


def test_a_forked_prediction_changes_the_entities():
    assert (
        result(example="entities", forks=[{"step": 2, "change": "predict", "target": [5], "value": "O"}])["f1"] == 0.8
    )


@pytest.mark.parametrize(
    "options",
    [
        {"gold": "O O", "predicted": "O O"},
        {"gold": "I-X", "predicted": "I-X", "mode": "strict"},
        {"gold": ["[/]", "\x1b[2J", "😀"], "predicted": ["a", "a", "a"], "beta": 100},
        {"matrix": [[0]]},
        {"gold": "B I O", "predicted": "B O O", "average": "macro"},
        {"train": ["label,text", "a,x y", "b,y z", "c,z z"], "positive": "a"},
    ],
)
def test_odd_inputs_step_through(options):
    run = finished_run("f1", **options)
    assert all(render(run.step(index).narration, "zh") for index in range(len(run)))
    assert 0 <= run.result()["f1"] <= 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gold": "a b", "predicted": "a"}, "2 labels and predicted has 1"),
        ({"gold": "B-X O O", "predicted": "B-X O 0"}, "predicted, label 3"),
        ({"test": "a\nb\n"}, "--predicted"),
        ({"test": "a\nb\n", "predicted": "absent.txt"}, "absent.txt"),
        ({"test": "a\nb\n", "predicted": "0\n1\n"}, "none in common"),
        ({"test": "x\tB-X\ny\tO\n", "predicted": "y\tO\nx\tB-X\n"}, "same order"),
        ({"matrix": [[1, 2], [3]]}, "2 rows"),
        ({"matrix": [[0.5]]}, "whole numbers"),
        ({"example": "folds", "folds": 17}, "17 folds"),
        ({"positive": "eggs"}, "eggs"),
        ({"forks": [{"step": 1, "change": "predict", "target": [99], "value": "ham"}]}, "position 99"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        problem_of("f1", **options).run()


def test_a_swap_is_named_and_f_follows_through():
    given = {"matrix": [[6, 9], [4, 81]], "classes": ["spam", "ham"], "positive": "spam"}
    marks = mark_work(problem_of("f1", **given, answer={"precision": "6/15", "recall": 0.4, "f1": 0.4}))
    assert marks.slip == "swapped"
    assert [mark.key for mark in marks.marks if mark.verdict is Verdict.WRONG] == [("precision",)]
    assert mark_work(problem_of("f1", **given, answer={"f1": 0.5})).slip == "arithmetic-mean"


def test_labels_typed_unevenly_are_one_class():
    assert result(gold="spam spam ham café", predicted="Spam. ｓｐａｍ HAM cafe\u0301")["accuracy"] == 1


async def test_the_mode_key_keeps_the_step():
    assert "step 7 of 7" in await Seat("f1", example="opens-inside").press("m")


async def test_keys():
    seat = Seat("f1")
    assert "“offer” is spam, but the system says ham" in await seat.press("right right right")
    assert "a true positive for spam" in " ".join((await seat.press("2")).split())

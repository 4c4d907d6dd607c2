import itertools

import pytest

from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import LANGUAGES, render
from tui_nlp.lessons.segment.models import METHODS, segment_text
from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.kinds import Origin

LIFE = {"dictionary": ["研究", "研究生", "生命", "命", "起源"], "text": "研究生命起源"}


def result(**options):
    return finished_run("segment", **options).result()


def said(run, index):
    return render(run.step(index).narration)


def test_the_first_example_is_the_worked_one():
    outcome = result()
    assert (outcome["words"], outcome["tags"], outcome["f1"]) == (["我", "爱", "北京", "大学"], "SSBEBE", 1)
    assert outcome["log_probability"] == pytest.approx(-14.7591, abs=1e-4)


@pytest.mark.parametrize(("method", "words"), [("forward", "研究生 命 起源"), ("backward", "研究 生命 起源")])
def test_a_dictionary_is_enough_for_matching(method, words):
    assert result(**LIFE, method=method)["words"] == words.split()


def test_words_typed_on_the_command_line_are_a_dictionary():
    outcome = result_of("segment", "--dictionary", "研究 研究生 生命", "--text", "研究生命", "--method", "backward")
    assert outcome["words"] == ["研究", "生命"]


@pytest.mark.parametrize(
    ("method", "scores"), [("hmm", (0.944444, 0.894737, 0.918919)), ("forward", (0.842105, 0.842105, 0.842105))]
)
def test_a_test_set_has_the_worked_scores(method, scores):
    outcome = result(example="test-set", method=method)
    assert (outcome["precision"], outcome["recall"], outcome["f1"]) == pytest.approx(scores, abs=1e-6)


def test_the_report_opens_a_sentence_at_its_first_wrong_decision():
    problem = problem_of("segment", example="test-set", method="forward")
    items = problem.run().report().items
    assert [item.errors for item in items] == [0, 0, 2, 0, 1]
    link = items[4].link()
    assert "gold has 上海" in said(problem.following(link).run(), link.step)


def test_a_probability_leads_to_the_lines_that_were_counted():
    run = finished_run("segment")
    count = terms_of(run.explain(("emission", 2, 0)).expression)[0]
    assert count.value == 5
    assert [line.line for line in run.explain(count.ref).evidence] == [1, 2, 3, 5, 6]
    assert [line.line for line in run.explain(("entry", "图书馆")).evidence] == [4, 10]


def test_an_illegal_move_says_why_and_cannot_be_changed():
    fact = finished_run("segment").explain(("transition", 0, 3))
    assert (fact.value, fact.knob) == (0, None)
    assert "leaves a word open" in render(fact.note)


def test_without_the_constraint_the_tags_are_called_illegal():
    problem = problem_of("segment", example="illegal-tags")
    assert problem.run().result()["tags"] == "BEBEBM"
    assert "not legal" in said(problem.run(), problem.step)


def test_a_forced_tag_costs_probability_and_f1():
    problem = problem_of("segment", force="3:s")
    forked = problem.run()
    assert forked.result()["words"] == ["我", "爱", "北", "京", "大学"]
    summary = render(forked.cost(problem.original().run(), 0).summary)
    assert "北京 becomes 北/京" in summary
    assert "F1 goes from 1.000 to 0.667" in summary
    assert result(forbid="5:B")["tags"][4] != "B"


def test_taking_a_shorter_match_mends_the_sentence():
    problem = problem_of("segment", **LIFE, gold="研究/生命/起源", method="forward")
    options = problem.run().step(1).decision.options
    assert [(option.label, option.best) for option in options] == [("研", False), ("研究", False), ("研究生", True)]
    forked = problem.with_fork(options[1].fork).run()
    assert (forked.result()["f1"], forked.divergence(problem.run())) == (1, 1)
    assert result(**LIFE, method="backward", force="4:1")["words"] == ["研究生", "命", "起源"]


def test_with_no_path_each_character_stands_alone():
    run = finished_run("segment", example="beijing", text="我爱上海", k=0)
    assert (run.result()["tags"], run.result()["words"]) == (None, list("我爱上海"))
    assert "No path: every path dies at position 3" in said(run, len(run) - 2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "options",
    [
        {"text": "犇"},
        {"text": "[/ \x1b[2J 50% & $x_1$ <b>a|b 👨‍👩‍👧\n北京"},
        {"gold": "New York 3 . 5 很 大"},
        {"text": "我爱abc", "gold": "我 爱a bc"},
        {"text": "a" * 500 + "北京", "max_length": 1},
        {"text": "北京", "gold": "北 京", "k": 0, "legal": False, "corpus": ["我"]},
        {"text": "我们" * 500, "logs": False},
    ],
)
def test_odd_text_steps_draws_and_explains(method, options):
    run = finished_run("segment", method=method, **options)
    assert "".join(run.result()["words"]) == "".join(options.get("text", options.get("gold")).split())
    for index in {*range(0, len(run), len(run) // 6 + 1), *range(max(len(run) - 5, 0), len(run))}:
        step, look = run.step(index), Look(LANGUAGES[index % 2])
        canvas = Canvas(136, 29, look)
        Layout(step.picture, look).draw(canvas.pen())
        assert look.say(step.narration)
        assert all(run.explain(spot.ref).ref == spot.ref for spot in canvas.spots[::9])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " \u3000"}, "no text"),
        ({"text": "我" * 50_001}, "limit of 50,000"),
        ({"text": "我爱北京", "gold": "我 爱 南京"}, "at character 3"),
        ({"corpus": ["我爱北京天安门"]}, "not cut into words"),
        ({"corpus": ["我 爱"], "train": "starter:chinese"}, "only one of"),
        ({"sentence": 2}, "--test too"),
        ({"example": "test-set", "sentence": 6}, "no sentence 6"),
        ({"force": "1:2"}, "only in maximum matching"),
        ({"force": "9:S"}, "from 1 to 6"),
        ({"force": "1:S", "method": "forward"}, "no fork"),
        ({"force": "1:2", "method": "forward"}, "“我爱”, which is not in the dictionary"),
        ({"force": "4:1", "method": "forward"}, "inside another word"),
        ({"force": "5:3", "method": "forward"}, "past a space or the end"),
        ({"load": ["not a model"]}, "not a model"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        finished_run("segment", **options)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_the_same_result(method, tmp_path):
    run = finished_run("segment", example="new-word", k=1, method=method)
    (tmp_path / "model.npz").write_bytes(run.saved())
    loaded = finished_run("segment", load=str(tmp_path / "model.npz"), gold="他 在 大学 读 语言学", method=method)
    assert loaded.result() == run.result()
    assert loaded.explain(("entry", "大学")).note


def test_running_text_is_cut_and_not_scored(tmp_path):
    (tmp_path / "raw.txt").write_text("我们研究生命的起源。\n\n他在图书馆看书。\n", "utf-8")
    done = command("segment", "--test", tmp_path / "raw.txt", "--method", "backward", "--output", tmp_path / "cut.txt")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "cut.txt").read_text("utf-8") == "我们 研究 生命 的 起源 。\n\n他 在 图书馆 看 书 。\n"
    assert "f1" not in result(test=str(tmp_path / "raw.txt"))


def test_scores_on_a_real_corpus_agree_with_a_count_of_the_output():
    def span_set(lines):
        return set(itertools.pairwise(itertools.accumulate(map(len, lines.split()), initial=0)))

    train, dev = data_file("seg/zh_gsdsimp-train.seg.txt"), data_file("seg/zh_gsdsimp-dev.seg.txt")
    run = finished_run("segment", train=str(train), test=str(dev))
    found, gold = span_set("".join(run.labelled())), span_set(dev.read_text("utf-8"))
    assert run.result()["f1"] == pytest.approx(2 * len(found & gold) / (len(found) + len(gold)))
    assert run.result()["f1"] > 0.82
    assert result(train=str(train), test=str(data_file("ud/zh_gsdsimp-ud-dev.conllu"))) == run.result()


@pytest.mark.parametrize(
    "words",
    ["研究 生命 的 起源", "咬 死 了 猎人 的 狗", "小明 喜欢 吃 苹果 。", "我 用 iPhone 看 电影", "我 看见 那个 人", ""],
)
def test_typed_chinese_is_cut_by_the_starter_corpus(words):
    assert segment_text(words.replace(" ", "")) == words.split()


def test_typed_chinese_is_cut_by_the_corpus_given():
    assert segment_text("研究生命", Data.from_lines(["研究生 命"])) == ["研究生", "命"]


def test_another_corpus_keeps_the_dictionary():
    problem = problem_of("segment", train=["的"], dictionary=["研究生", "命"], text="研究生命", method="forward")
    assert problem.with_options({"train": ["研究 生命"]}, Origin()).run().result()["words"] == ["研究生", "命"]

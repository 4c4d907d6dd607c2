"""The attention lesson: worked numbers, forks, learning, files and marking."""

import dataclasses
import math

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import finished_run, problem_of, result_of
from tui_nlp.engines.words.ngram_counts import END
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.lessons import find_lesson
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate, terms_of
from tui_nlp.steps.problem_file import example_problem

WORKED = {
    "x": [[1, 0], [0, 1], [1, 1]],
    "w_query": [[1, 0], [0, 1]],
    "w_key": [[0, 1], [1, 1]],
    "w_value": [[1, 2], [3, 0]],
}
PAIRS = [(f"the {a} saw a {b}", f"{a} {b}") for a in ("cat", "dog", "fox") for b in ("hen", "owl")]


def result(**options):
    return finished_run("attention", **options).result()


def example(name):
    run = example_problem(find_lesson("attention"), name).run()
    run.reach()
    return run


def test_the_worked_examples():
    found = result(**WORKED)
    assert found["scaled_scores"][2] == pytest.approx([0.707107, 1.41421, 2.12132], abs=1e-5)
    assert found["weights"][0] == pytest.approx([0.197776, 0.401112, 0.401112], abs=1e-5)
    assert found["output"][1] == pytest.approx([3.00698, 1.50349], abs=1e-5)
    assert result(**WORKED, causal=True)["output"][:2] == [[1, 2], [2, 1]]


def test_bert_base_from_its_sizes_on_the_command_line():
    sizes = "--layers 12 --hidden 768 --heads 12 --feed-forward 3072 --vocabulary 30522 --positions 512 --segments 2"
    found = result_of("attention", *sizes.split())
    assert (found["total"], found["embedding_layer_norm"], found["each_layer"]["qkv"]) == (109_482_240, 1536, 1_771_776)


@pytest.mark.parametrize(
    "options", [{}, {"biases": False, "tied": False, "positions": 0}, {"norm": "pre", "hidden": 50}]
)
def test_every_count_agrees_with_its_formula(options):
    run = finished_run("attention", preset="bert-large", **options)
    assert all(evaluate(run.step(n).formula.expression) == run.step(n).formula.value for n in range(1, len(run)))


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_every_cell_of_a_block_agrees_with_its_formula(norm):
    run = finished_run(
        "attention", text="a b a", block=True, heads=2, causal=True, sinusoids=True, norm=norm, by="cell"
    )
    facts = [fact for index in range(len(run)) if (fact := run.step(index).formula) and fact.expression]
    assert len(facts) > 200
    assert [evaluate(fact.expression) for fact in facts] == pytest.approx([fact.value for fact in facts])


def test_masking_one_pair_changes_only_that_row():
    plain, forked = example("self-attention").result(), example("blocked").result()
    assert forked["weights"][0] == pytest.approx([1 / (1 + math.exp(0.5**0.5)), 1 / (1 + math.exp(-(0.5**0.5))), 0])
    assert forked["output"][1:] == plain["output"][1:]


def test_huge_scores_and_a_word_that_sees_nothing_still_have_formulas():
    forks = [{"step": 0, "change": "look", "target": [0, 0], "value": "forbid"}]
    run = finished_run("attention", x=[[1e6, 0], [5, -1e6]], causal=True, forks=forks)
    facts = [fact for index in range(len(run)) if (fact := run.step(index).formula) and fact.expression]
    assert [evaluate(fact.expression) for fact in facts] == pytest.approx([fact.value for fact in facts])
    assert run.result()["output"][0] == [0, 0]


def test_shuffling_changes_nothing_until_positions_are_added():
    found = result(text="a b c d", order=[3, 1, 4, 2], block=True)
    assert found["gaps_without_positions"] == [0] * 4
    assert min(found["gaps_with_positions"]) > 0.01
    assert max(result(text="a b c", shuffle=True, causal=True)["gaps_without_positions"]) > 0.01


def test_without_scaling_most_rows_go_to_one_word():
    scaled = result(text="the old cat sat down", hidden=64)
    assert np.median(np.max(example("unscaled").result()["weights"], 1)) > 0.85
    assert np.median(np.max(scaled["weights"], 1)) < 0.5


def test_paths_and_costs():
    assert result(length=10, hidden=4, kernel=3) == {
        "rnn": {"path": 9, "sequential": 10, "multiplications": 320},
        "cnn": {"path": 5, "sequential": 1, "multiplications": 480},
        "transformer": {"path": 1, "sequential": 1, "multiplications": 1440},
    }
    assert result(length=2, kernel=1)["cnn"]["path"] == math.inf


@pytest.mark.parametrize(("name", "written"), [("summary", "fox chased hen"), ("summary-zh", "狐狸 追上 兔子")])
def test_the_summariser_learns(name, written):
    run = example(name)
    assert run.score(0, "accuracy") < 0.3 < 0.95 < run.result()["accuracy"]
    assert run.result()["written"] == written.split()
    assert not set(run.corpus.sentences) & set(run.corpus.held_out)
    assert not any(list(sentence[: len(run.history)]) == run.history for sentence in run.corpus.sentences)


@pytest.mark.parametrize(
    ("text", "verb"), [("the keys near the old door", "are"), ("the key near the old doors", "is")]
)
def test_the_language_model_agrees_with_the_far_noun(text, verb):
    word, probability = result(task="agreement", text=text)["next"][0]
    assert (word, probability > 0.9) == (verb, True)


def test_a_trained_prediction_can_be_followed_down_to_an_embedding():
    run = example("agreement")
    fact, names = run.step(len(run) - 1).formula, []
    while fact.expression:
        assert evaluate(fact.expression) == pytest.approx(fact.value)
        fact = run.explain(next(term.ref for term in terms_of(fact.expression) if term.ref))
        names.append(fact.ref)
    assert fact.ref[:3] == ("weight", len(run) - 1, "words")
    assert {ref[2] for ref in names if ref[0] == "cell"} == {0, 1}


@pytest.mark.parametrize(
    ("head", "line", "encoding"),
    [("", "{}\t{}\n", "utf-8"), ("Text\tSummary\r\n", "{}\t{}\t\r\n\r\n", "utf-16"), ("\n", "{}<SEP>{}\n", "utf-8-sig"),
     ("id,Summary,Text\n", '7,{1},"{0}"\n', "utf-8"), ("text;summary\n", "{};{}\n", "utf-8"),
     ("", '"{}"\t"{}"\n', "utf-8"),
     ("My pairs\n\ntext\tsummary\n", "{}\t{}\n", "utf-8")],
)  # fmt: skip
def test_pairs_as_people_save_them(tmp_path, head, line, encoding):
    path = tmp_path / "pairs.tsv"
    path.write_bytes((head + "".join(line.format(*pair) for pair in PAIRS)).encode(encoding))
    run = problem_of("attention", train=str(path)).run()
    assert [" ".join(words) for words in run.corpus.sentences] == [f"{text} <sep> {summary}" for text, summary in PAIRS]


def test_running_chinese_pairs_keep_their_separator():
    run = problem_of("attention", train=["昨天那只小狐狸终于追上了兔子\t狐狸追上兔子"] * 3, text="小狐狸").run()
    assert run.history == ["小", "狐", "狸", "<sep>"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": [[1, 2], [3]]}, "x, row 2"),
        ({**WORKED, "w_key": [[1, 0]]}, "w_key has 1 row"),
        ({**WORKED, "text": "two words"}, "x has 3 rows"),
        ({"text": "a b", "heads": 3}, "3 heads cannot share 4"),
        ({"text": "a " * 33}, "1 to 32 words"),
        ({"text": "a b", "order": [1, 1]}, "each number"),
        ({**WORKED, "forks": [{"step": 0, "change": "look", "target": [0, 9], "value": "forbid"}]}, "from 0 to 2"),
        ({"preset": "gpt2", "forks": [{"step": 0, "change": "size", "target": ["depth"], "value": 3}]}, "layers"),
        ({"task": "summary", "length": 5}, "only one"),
        ({"task": "summary", "text": "the " * 40}, "fewer words"),
        ({"train": ["a\tb", "c\td", "e"]}, "line 3"),
        ({"train": ["a " * 200 + "\tb"]}, "at most 128"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError) as caught:
        problem_of("attention", **options).run()
    assert message in render(caught.value.message)


def test_forgetting_to_scale_is_named_and_what_follows_gets_credit():
    total = 1 + 2 * math.e
    answer = {"scaled_scores": [[0, 1, 1]], "weights": [[round(x / total, 3) for x in (1, math.e, math.e)]]}
    found = mark_work(dataclasses.replace(problem_of("attention", **WORKED), answer=answer))
    assert (found.first_error.key, found.slip) == (("scaled_scores", 0, 1), "unscaled")
    assert {mark.verdict for mark in found.marks if mark.key[0] == "weights"} == {Verdict.FOLLOWS}


def test_tied_weights_are_both_named():
    run = example("self-attention")
    assert "“chase”, “cats”" in render(run.step(run.step_of("output", 0, 0, 0)).narration)


async def test_keys_turn_on_the_mask_and_take_new_words():
    seat = Seat("attention")
    await seat.press("m end")
    assert seat.desk.page.problem.value("causal")
    await seat.press("t ctrl+u")
    assert "[MASK]" in await seat.type("我 爱 [MASK]")


def test_a_saved_summariser_writes_word_by_word(tmp_path):
    trained, path = example("summary"), tmp_path / "model.npz"
    path.write_bytes(trained.saved())
    run = finished_run("attention", load=str(path))
    assert run.result()["written"] == trained.result()["written"]
    facts = [run.step(index).formula for index in range(len(run))]
    assert [fact.name for fact in facts] == ["P(fox)", "P(chased)", "P(hen)", "P(</s>)"]
    assert facts[0].value == pytest.approx(trained.result()["next"][0][1], rel=1e-4)
    assert result(load=str(path), text="the owl fed the big rat")["written"] == ["owl", "fed", "rat"]
    path.write_bytes(trained.saved()[:-200])
    with pytest.raises(InputError):
        result(load=str(path))


def test_only_a_trained_model_can_be_saved():
    with pytest.raises(InputError):
        example("bert-base").saved()


def test_without_roles_the_scores_are_symmetric_and_each_word_prefers_itself():
    result = finished_run("attention", example="no-roles").result()
    assert np.allclose(result["scores"], np.transpose(result["scores"]))
    assert np.argmax(result["weights"], axis=1).tolist() == [0, 1, 2]


def test_a_test_file_is_scored_as_the_model_would_score_each_word():
    lines = ["the key near the doors is red", "the zebra", "the old books by the cup are new"]
    run = finished_run("attention", example="agreement", test=lines)
    model, chances, right = run.tested_model(), [], []
    for words in map(str.split, lines):
        for at, word in enumerate([*model.vocabulary.number(words), END]):
            chances.append(model.next_word(words[:at])[word])
            right.append(model.next_word(words[:at]).argmax() == word)
    scores = run.result()["test"]
    assert scores["perplexity"] == pytest.approx(np.exp(-np.log(chances).mean()), rel=1e-4)
    assert (scores["accuracy"], scores["unknown"]) == (np.mean(right), 1 / 17)
    worst = max(run.report().items, key=lambda item: item.errors)
    opens_after = 1 if chances[9] < chances[10] else 2  # of "zebra" and the </s> that follows, the less likely is next
    assert (worst.number, worst.link().options["text"].split()) == (2, ["the", "zebra"][:opens_after])


def test_summaries_are_tested_whole_and_a_saved_model_scores_the_same(tmp_path):
    pairs = ["the dog chased the cat\tdog chased cat", "the owl saw the hen\towl fed hen", "the " * 20 + "\tdog"]
    run = finished_run("attention", example="summary", test=pairs, sentence=2)
    scores = run.result()["test"]
    assert (scores["exact"], scores["coverage"]) == (0.5, 2 / 3)
    assert run.history == ["the", "owl", "saw", "the", "hen", "<sep>"]
    (tmp_path / "model.npz").write_bytes(run.saved())
    saved = finished_run("attention", load=str(tmp_path / "model.npz"), test=pairs)
    assert saved.result()["test"] == pytest.approx(scores, rel=1e-5)  # in single precision
    for options, message in (
        ({"test": ["no pair"]}, "needs a text"),
        ({"test": ["那只狗终于看见那只猫\t狗看见猫"]}, "this Chinese has none"),
        ({"test": pairs, "sentence": 4}, "has 3"),
    ):
        with pytest.raises(InputError, match=message):
            finished_run("attention", example="summary", **options)

"""The subwords lesson: results, files, forks, bad input and marking."""

import dataclasses
import json

import pytest

from tests.screen import Seat
from tests.support import data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work

HUGS = {"word_counts": {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}, "score": "ratio", "size": 10}
ABC = {"vocabulary": "a b c ab bc", "probabilities": [0.2, 0.3, 0.1, 0.1, 0.2], "text": "abc"}
BERT = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cafe", "##s", ",", "猫"]


def result(**options):
    return finished_run("subwords", **options).result()


def test_merges_scores_and_longest_match():
    found = result(**HUGS, text="hugs bugs mug")
    assert found["merges"] == [["##g", "##s"], ["h", "##u"], ["hu", "##gs"]]
    assert found["scores"] == pytest.approx([1 / 20, 1 / 36, 1 / 15])
    assert found["tokens"] == ["hugs", "b", "##u", "##gs", "[UNK]"]


def test_all_three_methods_cut_the_same_text_with_vocabularies_of_one_size():
    compared = result(**HUGS, text="pugs")["compared"]
    assert {name: outcome["size"] for name, outcome in compared.items()} == {"bpe": 10, "wordpiece": 10, "unigram": 10}
    bpe = finished_run("bpe", word_counts=HUGS["word_counts"], merges=3, convention="huggingface", text="pugs").result()
    assert (compared["bpe"]["tokens"], compared["bpe"]["corpus_tokens"]) == (bpe["tokens"], bpe["corpus_tokens"])


def test_probabilities_that_do_not_sum_to_one_are_used_as_given():
    run = finished_run("subwords", **ABC)
    assert (run.result()["tokens"], run.result()["best"]) == (["a", "bc"], pytest.approx([0.2, 0.1, 0.04]))
    assert "used as given" in render(run.remarks[0])


def test_pairs_run_out():
    run = finished_run("subwords", word_counts={"ab": 1}, size=50)
    assert "no pairs left" in render(run.step(1).narration)


def test_forks_remove_a_token_and_save_a_piece():
    removed = [{"step": 1, "change": "token", "target": ["ab"], "value": "remove"}]
    assert result(vocabulary="a ab ##bc", text="abc", forks=removed)["tokens"] == ["a", "##bc"]
    kept = [{"step": 5, "change": "keep", "target": ["gs"]}]
    assert ["gs" in result(**HUGS, method="unigram", forks=forks)["pieces"] for forks in ([], kept)] == [False, True]


@pytest.mark.parametrize("method", ["wordpiece", "unigram"])
def test_a_real_file_trains_saves_and_loads(method, tmp_path):
    corpus, saved = tmp_path / "plays.txt", tmp_path / "tokenizer.json"
    corpus.write_text(data_file("text/tinyshakespeare.txt").read_text("utf-8")[:60_000], "utf-16", newline="\r\n")
    found = result_of("subwords", "--train", corpus, "--method", method, "--text", "the unworthy", "--save", saved)
    assert found["tokens"][0] == "the"
    assert result(load=str(saved), text="the unworthy")["tokens"] == found["tokens"]


def test_berts_vocabulary_is_used_as_bert_would_and_saved_so(tmp_path):
    import tokenizers

    (tmp_path / "vocab.txt").write_text("\n".join(BERT), "utf-8-sig", newline="\r\n")
    run = finished_run("subwords", load=str(tmp_path / "vocab.txt"), text="Cafés,猫猫")
    assert run.result()["ids"] == tokenizers.Tokenizer.from_str(run.saved()).encode("Cafés,猫猫").ids == [5, 6, 7, 8, 8]
    assert result(load=[run.saved()], text="CAFE[MASK]")["tokens"] == ["cafe", "[MASK]"]


@pytest.mark.parametrize("method", ["wordpiece", "unigram"])
@pytest.mark.parametrize(
    "options",
    [
        {"word_counts": {"a": 1}},
        {"word_counts": {"aaaa": 10**12, "##a": 2, "#": 1}, "text": "##a aaaaa [UNK]", "size": 6},
        {"train": ["[/ [MASK] \x1b[2J <b> 👩‍👩‍👧 a|b [/"], "text": "[/ \x1b 犇犇", "size": 1},
        {"train": ["我们" * 300 + "的" + "你们" * 9], "text": "我们" * 500, "size": 5},
    ],
)
def test_odd_input_draws_and_explains_every_step(method, options):
    run = finished_run("subwords", method=method, **options)
    for index in {*range(min(len(run), 8)), *range(0, len(run), 1 + len(run) // 8), len(run) - 2, len(run) - 1}:
        canvas = Canvas(120, 30, Look())
        Layout(run.step(index).picture, canvas.look).draw(canvas.pen())
        assert render(run.step(index).narration)
        assert all(run.explain(spot.ref).name for spot in canvas.spots[::11])
    assert json.dumps(run.result(), allow_nan=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vocabulary": "a a"}, "twice"),
        ({"vocabulary": "a b", "probabilities": [0.5]}, "1 given"),
        ({"vocabulary": "a b", "probabilities": [0.9, 0.9]}, "more than 1"),
        ({"vocabulary": "a", "probabilities": [-0.1]}, "out of range"),
        ({"train": ["a" * 10_001], "method": "unigram"}, "without a space"),
        ({"load": ["a", "b"]}, "vocab.txt"),
        ({"load": ['{"model": {"type": "BPE"}}']}, "bpe --load"),
        ({"load": ['{"model": 3}']}, "damaged"),
        ({"load": ['{"model": {"type": "Unigram"}, "pre_tokenizer": {"type": "Metaspace"}}']}, "pre_tokenizer"),
        ({**HUGS, "forks": [{"step": 1, "change": "merge", "value": "h ##n"}]}, "no pair there"),
        ({**ABC, "forks": [{"step": 1, "change": "probability", "target": ["z"], "value": 0.1}]}, "“z”"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        finished_run("subwords", **options)


def marked(answer, **options):
    return mark_work(dataclasses.replace(problem_of("subwords", **options), answer=answer))


def test_slips_are_named_and_later_work_follows_from_them():
    found = marked({"best": [0.2, 0.1 + 0.2 * 0.3, 0.04]}, **ABC)
    assert found.slip == "summed"
    found = marked({"merges": ["u g"], "scores": [round(20 / (36 * 20), 4)]}, **HUGS)
    assert (found.slip, [mark.verdict for mark in found.marks]) == ("most-frequent", [Verdict.WRONG, Verdict.FOLLOWS])


@pytest.mark.parametrize("cut", ["a bc", "ab c"])
def test_either_of_two_tied_cuts_is_right(cut):
    assert marked({"tokens": cut}, vocabulary="a c ab bc", probabilities=[0.1] * 4, text="abc").first_error is None


async def test_switching_method_from_the_keyboard():
    seat = Seat("subwords")
    await seat.press("m right")
    assert "E step" in seat.text
    await seat.press("end")
    assert "three ways" in seat.text

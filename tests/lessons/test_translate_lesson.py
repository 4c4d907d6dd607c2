import dataclasses
import math

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import data_file, finished_run, problem_of
from tui_nlp.engines.evaluation.bleu import corpus_bleu
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.pairs import read_pairs
from tui_nlp.lessons import find_lesson
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import evaluate
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.source import variables

PAIRS = [("Hi, Tom.", "嗨，汤姆。"), ('Say "yes".', "说“是”。"), ("Go; now", "走")]


def example(name):
    return example_problem(find_lesson("translate"), name)


def trained(name, **changes):
    problem = example(name)
    run = dataclasses.replace(problem, values={**problem.values, **changes}).run()
    run.reach()
    return run


def test_the_first_position_by_hand():
    h1 = np.tanh([1, 0])
    h2 = np.tanh([-1 - h1[0], 1])
    s = np.tanh([-1 - h2[1], h2[0] - h2[1]])
    alpha = np.exp([s @ h1, s @ h2]) / np.exp([s @ h1, s @ h2]).sum()
    z = np.array([[2, 2], [1, 0], [-1, 1], [0, -2], [2, -1]]) @ (s + alpha @ [h1, h2])
    found = trained("by-hand").result()
    assert found["alignment"][0] == pytest.approx(alpha)
    assert found["losses"][0] == pytest.approx(math.log(np.exp(z).sum()) - z[3])
    assert found["predictions"] == ["today", "去", "</s>"]


def test_a_wrong_word_harms_only_what_follows():
    right, fed = trained("by-hand").result(), trained("own-mistake").result()
    assert fed["losses"][0] == right["losses"][0]
    assert fed["loss"] > right["loss"] + 0.3


@pytest.mark.parametrize("name", ["english-chinese", "transformer", "subwords"])
def test_it_learns_and_its_alignment_sharpens(name):
    run = trained(name)
    assert run.score(0, "bleu") < 5 < 85 < run.result()["bleu"]
    first, last = (run.look(step).alignment.max(axis=1).mean() for step in (0, len(run) - 1))
    assert last > first + 0.15


def test_attention_gets_past_the_bottleneck():
    plain, attending = (trained("bottleneck", model=model).test.done for model in ("rnn", "attention"))
    assert plain.exact[plain.lengths <= 3].mean() > 0.7
    assert attending.exact[attending.lengths >= 6].mean() > plain.exact[plain.lengths >= 6].mean() + 0.25


def test_back_translation_helps():
    found = trained("back-translation").result()
    assert found["bleu_with"] > found["bleu_without"] + 5


def test_joined_and_split_sentences_are_aligned():
    assert trained("sentence-alignment").result()["beads"] == [[[1], [1]], [[2, 3], [2]], [[4], [3, 4]], [[5], [5]]]
    assert example("sentence-alignment").with_fork(Fork(6, "boundary", (3, 2), "forbid")).run().result()["beads"][
        1
    ] != [
        [2, 3],
        [2],
    ]


def test_a_test_file_is_scored_and_browsed():
    lines = ["a b c d\tw x y z", "b c d a\tx y z w"]
    run = finished_run("translate", train=lines, test=[lines[0], "b c d a\tx y z z"], updates=40)
    outputs = [line.rstrip("\n").split("\t")[1] for line in run.labelled()]
    assert outputs == ["w x y z", "x y z w"]
    assert run.result()["bleu"] == corpus_bleu(outputs, [["w x y z", "x y z z"]])
    assert max(run.report().items, key=lambda item: item.errors).link().options == {"sentence": 2}


@pytest.mark.parametrize("name", ["english-chinese", "transformer"])
def test_a_saved_model_translates_as_it_did(name, tmp_path):
    run, path = trained(name), tmp_path / "model.npz"
    path.write_bytes(run.saved())
    loaded = finished_run("translate", load=str(path), test=["\t".join(pair) for pair in run.test.pairs])
    assert list(loaded.labelled()) == list(run.labelled())
    assert loaded.step(1).narration == run.step(len(run) - 1).narration
    path.write_bytes(run.saved()[:-99])
    with pytest.raises(InputError):
        finished_run("translate", load=str(path), text="I ate fish")


def test_real_pairs_train_and_none_that_is_tested_is_trained_on():
    run = finished_run(
        "translate",
        train=str(data_file("mt/tatoeba-eng-cmn.tsv")),
        updates=8,
        width=32,
        learning_rate=0.05,
        beam_width=1,
    )
    assert run.result()["held_out"] < run.score(0, "held_out") - 1
    assert not {source for source, _ in run.corpus.pairs} & {source for source, _ in run.test.pairs}


@pytest.mark.parametrize(
    "text",
    [
        'My pairs\n\nEnglish\tChinese\nHi, Tom.\t嗨，汤姆。\t\n\nSay "yes".\t说“是”。\nGo; now \t 走',
        'Hi, Tom. ||| 嗨，汤姆。\nSay "yes". ||| 说“是”。\nGo; now ||| 走',
        'source,target\n"Hi, Tom.",嗨，汤姆。\n"Say ""yes"".",说“是”。\nGo; now,走',
        'Hi, Tom.;嗨，汤姆。\n"Say ""yes"".";说“是”。\n"Go; now";走',
        '1\tHi, Tom.\t7\t嗨，汤姆。\n2\tSay "yes".\t8\t说“是”。\n3\tGo; now\t9\t走',
        'Hi, Tom.\t嗨，汤姆。\tCC BY\nSay "yes".\t说“是”。\tCC BY\nGo; now\t走\tCC BY',
    ],
)
def test_pairs_as_people_save_them(text):
    assert read_pairs(Data.from_lines([text])).pairs == PAIRS


def test_an_accent_is_the_same_however_it_was_saved():
    assert read_pairs(Data.from_lines(["coffee\tcafe\u0301"])).pairs == [("coffee", "caf\u00e9")]


@pytest.mark.parametrize("text", ["", "just words\nand more", "a\tb\nc\nd\te", "a,b\nc,d\ne, f,g"])
def test_what_is_not_pairs_is_refused(text):
    with pytest.raises(InputError):
        read_pairs(Data.from_lines([text]))


def test_a_slip_is_named_and_what_follows_from_it_gets_credit():
    found = trained("by-hand").result()
    (a, b), h = found["scores"][0], np.array(found["encoder_states"])
    shares = [a / (a + b), b / (a + b)]
    answer = {"alignment": [shares], "contexts": [(shares @ h).tolist()]}
    marks = mark_work(dataclasses.replace(example("by-hand"), answer=answer))
    assert marks.slip == "no-exp"
    assert [mark.verdict for mark in marks.marks] == [Verdict.WRONG] * 2 + [Verdict.FOLLOWS] * 2


@pytest.mark.parametrize(
    "options", [{"source": "a"}, {"source_text": ["a"]}, {"back_translate": True}, {"sentence": 9999}]
)
def test_bad_input_is_refused(options):
    with pytest.raises(InputError):
        problem_of("translate", **options).run()


async def test_the_keys_feed_the_decoder_its_own_guess_and_take_attention_away():
    seat = Seat("translate")
    await seat.press("pagedown pagedown 2")
    assert "You made the decoder read “today”" in seat.text
    await seat.press("m home pagedown right")
    assert "the bottleneck" in " ".join(seat.text.split())


@pytest.mark.parametrize("context", ["output", "state", "first"])
def test_each_use_of_the_context_and_a_bilinear_score_by_hand(context):
    w = np.array([[1, 0.5], [-1, 2]])
    problem = example("by-hand")
    run = trained("by-hand", context=context, score_weights=tuple(map(tuple, w.tolist())))
    e, u = (np.array(problem.value(name)) for name in ("embedding", "decoder_weights"))
    h = np.array(run.result()["encoder_states"])

    def looked_at(state):
        powers = np.exp(state @ w @ h.T)
        return powers / powers.sum() @ h

    s, logits = h[-1], []
    for word in (0, 4, 5):
        s = np.tanh(e[word] + s @ u + (looked_at(s) if context == "state" else 0))
        logits.append(e[1:] @ (s + (looked_at(s) if context == "output" else 0)))
    assert np.array(run.result()["logits"]) == pytest.approx(np.array(logits))
    for step in map(run.step, range(1, len(run))):
        assert evaluate(step.formula.expression) == pytest.approx(step.formula.value)
        assert step.anchor.variable in variables(step.anchor)


async def test_the_first_picture_has_the_whole_network_and_its_attention_map():
    text = Seat("translate").text
    assert all(part in text for part in ("encoder", "decoder", "context c₁", "attention α", "h₂", "s₃"))

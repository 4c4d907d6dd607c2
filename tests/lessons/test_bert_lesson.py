"""BERT reading a text, the masking recipe and pre-training. Fine-tuning and the probes have files of their own."""

import math

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.checkpoints import POSITIONS, plain_bert, write_bert
from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert_pretraining import FOLLOWS, Fate, Recipe, corrupt, draw, fates_of, how_many
from tui_nlp.engines.neural.training import finish
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import load
from tui_nlp.language import render
from tui_nlp.lessons.bert.pretraining import passages_in
from tui_nlp.lessons.pretrained.tiny_bert import pretraining_on, tiny_bert, usual_pretraining
from tui_nlp.steps.forks import Fork

ENGLISH, MULTILINGUAL = "bert-base-uncased", "bert-base-multilingual-cased"
on_one_process = pytest.mark.xdist_group("bert")  # which trains the tiny model once


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_bert(tmp_path_factory.mktemp("bert"))


def softmax(scores):
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


def plainly(folder, ids, segments):
    """Each place's probabilities, and those of the two next-sentence answers."""
    words, follows, _ = plain_bert(load_file(folder / "model.safetensors"), ids, segments)
    return np.array([*map(softmax, words)]), softmax(follows)


def assert_best(pairs, chances, tokens, tolerance=1e-4):
    best = np.argsort(-chances)[: len(pairs)]
    assert [token for token, _ in pairs] == [tokens[number] for number in best]
    assert [chance for _, chance in pairs] == pytest.approx(chances[best], abs=tolerance)


def forked(fork, **options):
    return problem_of("bert", **options).with_fork(fork).run()


def said(run, index=-1):
    return render(run.step(index % len(run)).narration, "en")


def test_masks_and_the_next_sentence_equal_a_plain_pass(folder):
    found = finished_run("bert", model=str(folder), text="The [MASK] sat", second="on banking [MASK].").result()
    assert " ".join(found["tokens"]) == "[CLS] the [MASK] sat [SEP] on bank ##ing [MASK] . [SEP]"
    assert found["segments"] == [0] * 5 + [1] * 6
    chances, follows = plainly(folder, found["ids"], found["segments"])
    model = load(folder)
    for pairs, place in zip(found["masked"], (2, 8), strict=True):
        assert_best(pairs, chances[place], model.tokenizer.pieces.tokens)
    assert found["follows"] == pytest.approx(follows[0], abs=1e-4)
    assert_best(
        bert.fill_masks(model, "The [MASK] sat", "on banking [MASK].")[1], chances[8], model.tokenizer.pieces.tokens
    )


def test_the_input_is_the_sum_of_three_embeddings(folder):
    run, stored = (
        finished_run("bert", model=str(folder), text="cat", second="dog"),
        load_file(folder / "model.safetensors"),
    )
    rows = {"word": run.result()["ids"][3], "token_type": 1, "position": 3}
    total = sum(stored[f"bert.embeddings.{name}_embeddings.weight"][row] for name, row in rows.items())
    assert run.explain(("embed", "sum", 3, 5)).value == pytest.approx(total[5], abs=1e-6)


def test_leaving_out_the_positions_makes_it_blind_to_order(folder):
    def chances(text, value):
        run = forked(Fork(1, "embedding", ("positions",), value), model=str(folder), text=text)
        return [chance for _, chance in run.result()["masked"][0]]

    assert chances("cat [MASK] dog", "off") == pytest.approx(chances("dog cat [MASK]", "off"), abs=1e-5)
    assert chances("cat [MASK] dog", "on") != pytest.approx(chances("dog cat [MASK]", "on"), abs=1e-5)


def test_filling_one_mask_equals_typing_the_token(folder):
    filled = forked(Fork(1, "token", (1,), "cat"), model=str(folder), text="[MASK] sat [MASK]").result()
    typed = finished_run("bert", model=str(folder), text="cat sat [MASK]").result()
    wanted = pytest.approx(dict(typed["masked"][0]), abs=1e-5)
    assert [dict(pairs) for pairs in filled["masked"]] == [wanted]


@pytest.mark.parametrize("mask", ["[mask]", "[ MASK ]", "［ＭＡＳＫ］", "【MASK】", "<mask>"])
def test_a_mask_as_people_type_it(folder, mask):
    tokens = finished_run("bert", model=str(folder), text=f"我爱{mask}京").result()["tokens"]
    assert tokens == ["[CLS]", "我", "爱", "[MASK]", "京", "[SEP]"]


@pytest.mark.parametrize("part", ["read", "masking"])
def test_text_past_the_context_is_refused(folder, part):
    fits = finished_run("bert", model=str(folder), part=part, text="cat " * (POSITIONS - 2))
    assert len(fits.result()["tokens"]) == POSITIONS
    with pytest.raises(InputError, match=f"{POSITIONS + 1} tokens long.*at most {POSITIONS}"):
        finished_run("bert", model=str(folder), part=part, text="cat " * (POSITIONS - 3), second="dog")


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"head": 4}, "heads 1 to 3"), ({"watch": "dog"}, "not a token of this input"), ({"text": " "}, "no text")],
)
def test_bad_input_names_its_cause(folder, options, cause):
    with pytest.raises(InputError, match=cause):
        finished_run("bert", model=str(folder), **{"text": "the cat"} | options)


def test_a_model_without_its_heads_reads_but_cannot_guess(tmp_path):
    model = str(write_bert(tmp_path, heads=False))
    run = finished_run("bert", model=model, text="the cat", second="sat")
    assert "follows" not in run.result()
    assert "no next-sentence head" in render(run.remarks[0], "en")
    with pytest.raises(InputError, match="no masked-word head"):
        finished_run("bert", model=model, text="the [MASK]")


def test_on_paper():
    found = finished_run("bert", example="on-paper").result()
    assert " ".join(found["tokens"]) == "[CLS] the play ##er ##s saw the [MASK] . [SEP]"
    chance = math.exp(2) / (math.exp(2) + math.exp(1) + math.exp(-1))
    assert (found["probability"], found["loss"]) == pytest.approx((chance, -math.log(chance)))


def test_the_recipe_chooses_15_percent_and_splits_them_80_10_10():
    random = np.random.default_rng(0)
    ids, words = random.integers(5, 1000, (2000, 42)), np.ones((2000, 42), bool)
    words[:, [0, -1]] = False
    draws = draw(ids.shape, 1000, random)
    fates = fates_of(words, draws)
    assert set((fates > 0).sum(1)) == {6}
    assert not fates[~words].any()
    assert np.bincount(fates.ravel())[1:] / 12_000 == pytest.approx([0.8, 0.1, 0.1], abs=0.012)
    shown = corrupt(ids, fates, draws, 4)
    assert (shown[fates == Fate.MASKED] == 4).all()
    assert (shown != ids)[fates == Fate.SWAPPED].mean() > 0.99
    assert (shown == ids)[np.isin(fates, (Fate.UNCHOSEN, Fate.KEPT))].all()
    assert how_many(np.array([1, 9, 10, 30]), Recipe()).tolist() == [1, 1, 2, 5]


def test_the_loss_counts_only_the_chosen_tokens(folder):
    text = "the cat sat on the mat, [MASK] dog sat on the river bank."
    found = finished_run("bert", model=str(folder), part="masking", text=text, share=0.5, mask_share=0.4).result()
    pieces = load(folder).tokenizer.pieces
    shown = [pieces.ids[token] for token in found["shown"]]
    chances, _ = plainly(folder, shown, [0] * len(shown))
    losses = [-math.log(chances[place, pieces.ids[found["tokens"][place]]]) for place in found["chosen"]]
    assert (len(losses), found["loss"]) == (7, pytest.approx(np.mean(losses), abs=1e-4))
    masks = [place for place, token in enumerate(found["shown"]) if token == "[MASK]"]
    for pairs, place in zip(found["masked"], masks, strict=True):
        assert_best(pairs, chances[place], pieces.tokens)


def test_a_pair_is_labelled_follows_only_if_it_does():
    network = pretraining_on([[f"a{n}", f"b{n}"] for n in range(10)], recipe=Recipe(0.15, 1))
    for update in range(5):
        shown, scored, originals, follows = network.batch(update)
        ids = shown.ids.copy()
        ids[scored] = originals
        for row, answer in zip(ids, follows, strict=True):
            first, second = (network.tokenizer.pieces.tokens[row[at]] for at in (1, 3))
            assert (first[0], second[0], first[1] == second[1]) == ("a", "b", answer == FOLLOWS)


def test_no_pair_crosses_a_paragraph():
    train = problem_of(
        "bert", part="pretrain", train=["It rained. We left.", "So did he.", "", "Cats purr. Dogs bark."]
    )
    pairs = [["It rained.", "We left."], ["We left.", "So did he."], ["Cats purr.", "Dogs bark."]]
    assert passages_in(train.value("train")) == pairs


@pytest.mark.parametrize("lines", [["One sentence."], ["\u200b"] * 30])
def test_a_file_with_nothing_to_learn_is_refused(lines):
    with pytest.raises(InputError, match="too few neighbouring sentences"):
        finished_run("bert", part="pretrain", train=lines)


def test_pretraining_on_a_file_guesses_every_mask():
    lines = [f"The cat sat on mat {n}. It slept." for n in range(20)]
    found = finished_run("bert", part="pretrain", train=lines, text="The [MASK] [MASK] on mat 3.", updates=20).result()
    assert len(found["masked"]) == 2
    assert found["loss"][-1] < found["loss"][0] - 1


@on_one_process
@pytest.mark.parametrize(("example", "token"), [("fill", "cat"), ("chinese", "鱼")])
def test_the_tiny_model_learns_both_tasks(example, token):
    assert finished_run("bert", example=example).result()["masked"][0][0][0] == token
    chinese = example == "chinese"
    scores = finish(usual_pretraining(chinese).scores(tiny_bert(chinese).weights))
    assert scores["masked_accuracy"] > 0.65
    assert scores["next_accuracy"] > 0.6


@on_one_process
def test_the_tiny_model_says_when_it_is_out_of_its_depth():
    assert "never read “nurse”" in said(finished_run("bert", example="nurse"))
    assert "never read “paris”" in said(finished_run("bert", text="The dog barked.", second="Paris"))
    assert "never read" not in said(finished_run("bert", example="fill"))


@on_one_process
def test_the_masking_example_shows_every_fate():
    assert finished_run("bert", example="masking").result()["fates"] == ["masked", "swapped", "kept"]


async def test_ten_tokens_fit_the_first_picture(folder):
    seat = Seat("bert", model=str(folder), text="The [MASK] sating on the bank.")
    assert ["tokens", *["[CLS]", "the", "[MASK]", "sat", "##ing", "on", "the", "bank", ".", "[SEP]"]] in map(
        str.split, seat.text.split("\n")
    )
    assert "of the 10 tokens" not in seat.text


async def test_typing_a_text_and_filling_its_mask(folder):
    seat = Seat("bert", model=str(folder), text="cat")
    await seat.press("t ctrl+u")
    await seat.type("the [mask] sat")
    best = finished_run("bert", model=str(folder), text="the [MASK] sat").result()["masked"][0][0][0]
    assert f"“{best}” leads" in " ".join((await seat.press("end")).split())
    assert f"You put “{best}” here" in await seat.press("2")


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("name", "text", "second"),
    [
        (ENGLISH, "The [MASK] purred on the sofa.", None),
        (ENGLISH, "He lives in [MASK] [MASK], California.", "Unbelievably, he [MASK] surfs."),
        (ENGLISH, "The dog barked.", "He ate the soup."),
        (MULTILINGUAL, "我们在河边钓[MASK]。", "银行给她贷款。"),
    ],
)
def test_the_lesson_equals_transformers(real_model, name, text, second):
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(real_model(name))
    inputs = tokenizer(text, second, return_tensors="pt")
    with torch.no_grad():
        wanted = transformers.BertForPreTraining.from_pretrained(real_model(name)).eval()(**inputs)
    found = finished_run("bert", model=str(real_model(name)), text=text, second=second or "").result()
    assert found["tokens"] == inputs.tokens()
    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    masks = wanted.prediction_logits[inputs.input_ids == tokenizer.mask_token_id].softmax(-1).numpy()
    for pairs, chances in zip(found["masked"], masks, strict=True):
        assert_best(pairs, chances, tokens)
    follows = wanted.seq_relationship_logits.softmax(-1)[0, 0].item()
    assert found.get("follows") == (pytest.approx(follows, abs=1e-4) if second else None)


@pytest.mark.pretrained
async def test_what_the_examples_say_of_the_real_models(real_model):
    def best(name=ENGLISH, **options):
        return [pairs[0] for pairs in finished_run("bert", model=str(real_model(name)), **options).result()["masked"]]

    assert best(example="fill")[0][0] == "cat"
    assert best(MULTILINGUAL, example="chinese")[0][0] == "鱼"
    assert (best(example="nurse")[0][0], best(text="The doctor said that [MASK] was tired.")[0][0]) == ("she", "he")
    plain = best(text="A sparrow is a [MASK].")[0]
    assert best(example="negation") == [["bird", pytest.approx(plain[1], abs=0.03)]]
    assert plain[0] == "bird"
    assert [token for token, _ in best(example="two-masks")] == ["santa", "beach"]
    assert best(text="He lives in santa [MASK], California.")[0][0] == "monica"
    assert "of the 10 tokens" not in Seat("bert", example="fill", model=str(real_model(ENGLISH))).text

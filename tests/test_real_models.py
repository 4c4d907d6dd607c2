"""The four real models against tokenizers and transformers. Outside the default suite: `make test-pretrained`."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import logsumexp

from tests import checkpoints
from tests.support import data_file, finished_run, problem_of
from tui_nlp.engines.neural import bert, gpt
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.formats import pretrained
from tui_nlp.formats.data import Data
from tui_nlp.language import render
from tui_nlp.steps.forks import Fork

pytestmark = pytest.mark.pretrained
GPTS, BERTS = ["distilgpt2", "gpt2"], ["bert-base-uncased", "bert-base-multilingual-cased"]
CORPORA = ["text/tinyshakespeare.txt", "text/hongloumeng-ch1-30.txt", "text/udhr-zh.gb2312.txt"]
SENTENCES = ["The horse raced past the barn fell.", "我爱北京天安门，naïve café 🐈 [MASK] <|endoftext|>\n\t1,024!"]
LONG = " ".join(f"On day {n} the {n * n} cats of 北京 slept, and nobody minded." for n in range(200))
TOLERANCE = 1e-3


def theirs(kind, folder, ids, precision="float32", **more):
    import torch
    import transformers

    model = getattr(transformers, kind).from_pretrained(folder, attn_implementation="eager", dtype=precision).eval()
    with torch.no_grad():
        tensors = {name: torch.tensor([value.tolist()]) for name, value in {"input_ids": ids, **more}.items()}
        return model(**tensors, output_attentions=True)


def gap(ours, tensor):
    return np.abs(ours.data - tensor[0].numpy()).max()


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize("name", GPTS + BERTS)
def test_token_ids_equal_those_of_tokenizers(real_model, name, corpus):
    from tokenizers import Tokenizer

    text, folder = Data.from_file(data_file(corpus)).text() + " ".join(SENTENCES), real_model(name)
    wanted = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text, add_special_tokens=False).ids
    assert pretrained.load(folder).tokenizer.encode(text).tolist() == wanted


def gpt2_pass(model, ids, wanted):
    """The worst gap between attention maps, and our logits."""
    gaps = []
    for block, attention in zip(gpt.read(model, ids), wanted.attentions, strict=True):
        gaps.append(gap(block.attention.weights, attention))
    return max(gaps), gpt.next_scores(model, block.output)


@pytest.mark.parametrize("name", GPTS)
def test_gpt2_equals_transformers(real_model, name, record_property):
    model = pretrained.load(real_model(name))
    for text in SENTENCES:
        ids = model.tokenizer.encode(text)
        wanted = theirs("GPT2LMHeadModel", real_model(name), ids)
        attention, logits = gpt2_pass(model, ids, wanted)
        record_property(f"{len(ids)} tokens", worst := (attention, gap(logits, wanted.logits)))
        assert max(worst) < TOLERANCE


@pytest.mark.parametrize("name", GPTS)
def test_gpt2_gives_the_same_probabilities_over_its_whole_context(real_model, name, record_property):
    """There, 32-bit rounding shifts whole rows of gpt2's logits by up to 0.005, in transformers too."""
    model = pretrained.load(real_model(name))
    ids = model.tokenizer.encode(LONG)[: model.config.positions]
    wanted = theirs("GPT2LMHeadModel", real_model(name), ids)
    attention, logits = gpt2_pass(model, ids, wanted)
    logs = gap(constant(logits.data - logsumexp(logits.data, -1, keepdims=True)), wanted.logits.log_softmax(-1))
    record_property(f"{len(ids)} tokens", (attention, logs, gap(logits, wanted.logits)))
    assert max(attention, logs) < TOLERANCE


@pytest.mark.parametrize("name", GPTS)
def test_gpt2_gives_the_same_logits_over_its_whole_context_in_64_bits(real_model, name, record_property):
    model = pretrained.load(real_model(name))
    model = replace(model, weights={key: constant(w.data.astype(np.float64)) for key, w in model.weights.items()})
    ids = model.tokenizer.encode(LONG)[: model.config.positions]
    wanted = theirs("GPT2LMHeadModel", real_model(name), ids, "float64")
    attention, logits = gpt2_pass(model, ids, wanted)
    record_property(f"{len(ids)} tokens", worst := (attention, gap(logits, wanted.logits)))
    assert max(worst) < TOLERANCE


def their_gpt2(folder):
    import transformers

    return transformers.GPT2LMHeadModel.from_pretrained(folder).eval().requires_grad_(False)


def their_bits(model, ids):
    import torch

    log_p = model(torch.tensor([ids])).logits[0].log_softmax(-1).numpy()
    return -log_p[np.arange(len(ids) - 1), ids[1:]] / np.log(2)


@pytest.mark.parametrize("start_token", [False, True])
@pytest.mark.parametrize("name", GPTS)
def test_the_lessons_surprisal_equals_transformers(real_model, name, start_token):
    model = their_gpt2(real_model(name))
    for text in (*SENTENCES, LONG[:900]):
        found = finished_run("gpt", model=str(real_model(name)), text=text, start_token=start_token).result()
        assert (found["ids"][0] == model.config.bos_token_id) == start_token
        assert found["surprisal"][1:] == pytest.approx(their_bits(model, found["ids"]), abs=TOLERANCE)


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("name", GPTS)
def test_the_lesson_writes_what_transformers_generates(real_model, name, width):
    import torch

    options = {"model": str(real_model(name)), "text": "The old ferry left", "beam_width": width, "length": 12}
    found = finished_run("gpt", **options).result()
    wanted = their_gpt2(real_model(name)).generate(torch.tensor([found["ids"]]), max_new_tokens=12, num_beams=width)
    assert found["ids"] + found["generated_ids"] == wanted[0].tolist()


@pytest.mark.parametrize("name", GPTS)
def test_a_head_switched_off_equals_zeroing_its_output_in_transformers(real_model, name):
    problem = problem_of("gpt", model=str(real_model(name)), text=SENTENCES[0])
    found, model = problem.with_fork(Fork(0, "head", (4, 5), "off")).run().result(), their_gpt2(real_model(name))
    whole = their_bits(model, found["ids"])
    model.transformer.h[3].attn.c_proj.weight[4 * 64 : 5 * 64] = 0
    assert found["surprisal"][1:] == pytest.approx(their_bits(model, found["ids"]), abs=TOLERANCE)
    assert found["surprisal"][1:] != pytest.approx(whole, abs=10 * TOLERANCE)


@pytest.mark.parametrize("name", GPTS)
def test_what_the_gpt_lesson_says_of_both_models(real_model, name):
    def gap_at(example, word):
        found = finished_run("gpt", example=example, model=str(real_model(name))).result()
        return found["word_surprisal"][word] - found["control"]["word_surprisal"][word]

    assert gap_at("garden-path", -1) > 5
    assert gap_at("agreement", 6) > 3
    assert gap_at("in-context", -1) < -8
    assert finished_run("gpt", example="every-head", model=str(real_model(name))).result()["next"][0][0] == "by"


def test_what_the_gpt_lesson_says_of_distilgpt2(real_model):
    folder = str(real_model("distilgpt2"))
    problem = problem_of("gpt", example="one-head", model=folder)
    run = problem.run()
    forks = [run.step(index).decision.options[1].fork for index in range(len(run))]
    chances = [dict(problem.with_fork(fork).run().result()["next"])["Ġare"] for fork in forks]
    assert np.argmin(chances) == 40
    assert "still leads, at 17.0% where it had 27.2%" in render(
        problem.with_fork(forks[40]).run().cost(run, 40).summary
    )
    assert finished_run("gpt", example="loop", model=folder).result()["text"].count("the cat sat on the floor") == 2


@pytest.mark.parametrize("name", BERTS)
def test_bert_equals_transformers_up_to_its_whole_context(real_model, name, record_property):
    model = pretrained.load(real_model(name))
    for pair in (SENTENCES[:1], SENTENCES, (SENTENCES[1], LONG)):
        ids, segments = (part[: model.config.positions] for part in model.tokenizer.pack(*pair))
        wanted, gaps = theirs("BertForPreTraining", real_model(name), ids, token_type_ids=segments), []
        for block, attention in zip(bert.read(model, ids, segments), wanted.attentions, strict=True):
            gaps.append(gap(block.attention.weights, attention))
        words = gap(bert.word_scores(model, block.output), wanted.prediction_logits)
        worst = max(gaps), words, gap(bert.next_sentence_scores(model, block.output), wanted.seq_relationship_logits)
        record_property(f"{len(ids)} tokens", worst)
        assert max(worst) < TOLERANCE


def test_the_default_suites_plain_passes_equal_transformers(tmp_path):
    ids, segments = np.arange(5, 25), np.arange(20) // 10
    folder = checkpoints.write_gpt2(tmp_path / "gpt")
    logits, _ = checkpoints.plain_gpt2(load_file(folder / "model.safetensors"), ids)
    assert np.allclose(logits, theirs("GPT2LMHeadModel", folder, ids).logits[0].numpy(), atol=1e-4)
    folder = checkpoints.write_bert(tmp_path / "bert")
    logits, follows, _ = checkpoints.plain_bert(load_file(folder / "model.safetensors"), ids, segments)
    wanted = theirs("BertForPreTraining", folder, ids, token_type_ids=segments)
    assert np.allclose(logits, wanted.prediction_logits[0].numpy(), atol=1e-4)
    assert np.allclose(follows, wanted.seq_relationship_logits[0].numpy(), atol=1e-4)


@pytest.mark.parametrize("name", GPTS + BERTS)
def test_the_size_that_is_stated_is_the_size_of_the_download(real_model, name):
    files = ("config.json", "tokenizer.json", "model.safetensors")
    assert pretrained.KNOWN[name].size == sum((real_model(name) / file).stat().st_size for file in files)

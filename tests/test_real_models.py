"""The four real models against tokenizers and transformers. Outside the default suite: `make test-pretrained`."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import logsumexp

from tests import checkpoints
from tests.support import data_file
from tui_nlp.engines.neural import bert, gpt
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.formats import pretrained
from tui_nlp.formats.data import Data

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

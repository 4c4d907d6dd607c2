"""Checkpoints in a folder: the numbers, the forms that they are saved in, and what is refused."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from tests import checkpoints
from tui_nlp.engines.neural import bert, gpt
from tui_nlp.errors import InputError
from tui_nlp.formats import pretrained
from tui_nlp.formats.pretrained import TINY, NotDownloaded, Source
from tui_nlp.lessons.pretrained.choosing import Model, choose
from tui_nlp.steps.kinds import Origin

TEXT = "The cat's sitting  by the river, 我爱北京 🐈!"
ODD = [
    "the",
    " ",
    "  ",
    "\n",
    "\t",
    "'s",
    "'S",
    "'ll",
    "é",
    "e\u0301",
    "²",
    "Ⅷ",
    "猫",
    "，",
    "1984",
    "_",
    "\xa0",
    "\x1c",
]
ODD_TEXT = st.lists(st.sampled_from([*ODD, "<|endoftext|>", "[MASK]", "🐈", "\x85", "\u200b", "\0", "İ"])).map("".join)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    home = tmp_path_factory.mktemp("models")
    return {"gpt2": checkpoints.write_gpt2(home / "my-gpt"), "bert": checkpoints.write_bert(home / "my-bert")}


@pytest.fixture
def copy(originals, tmp_path):
    return lambda family: shutil.copytree(originals[family], tmp_path / "model")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes), "utf-8")


def rewrite(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors")


def logits_of(folder):
    model = pretrained.load(folder)
    if isinstance(model, gpt.Gpt):
        return gpt.next_scores(model, list(gpt.read(model, model.tokenizer.encode(TEXT)))[-1].output).data
    return bert.word_scores(model, list(bert.read(model, *model.tokenizer.pack(TEXT)))[-1].output).data


def test_gpt2_equals_a_plain_pass_with_and_without_the_cache(originals):
    model = pretrained.load(originals["gpt2"])
    ids = model.tokenizer.encode(TEXT)
    logits, maps = checkpoints.plain_gpt2(load_file(originals["gpt2"] / "model.safetensors"), ids)
    blocks = list(gpt.read(model, ids))
    assert np.allclose([block.attention.weights.data for block in blocks], maps, atol=1e-5)
    assert np.allclose(gpt.next_scores(model, blocks[-1].output).data, logits, atol=1e-4)
    *_, last = gpt.read(model, ids[5:], [block.attention for block in gpt.read(model, ids[:5])])
    assert np.allclose(gpt.next_scores(model, last.output).data, logits[5:], atol=1e-4)


def test_bert_equals_a_plain_pass(originals):
    model = pretrained.load(originals["bert"])
    ids, segments = model.tokenizer.pack("The [MASK] sat.", TEXT)
    logits, follows, maps = checkpoints.plain_bert(load_file(originals["bert"] / "model.safetensors"), ids, segments)
    blocks = list(bert.read(model, ids, segments))
    assert np.allclose([block.attention.weights.data for block in blocks], maps, atol=1e-5)
    assert np.allclose(bert.word_scores(model, blocks[-1].output).data, logits, atol=1e-4)
    assert np.allclose(bert.next_sentence_scores(model, blocks[-1].output).data, follows, atol=1e-4)


@given(ODD_TEXT)
def test_token_ids_equal_those_of_tokenizers(originals, text):
    ours = {family: pretrained.load(folder).tokenizer for family, folder in originals.items()}
    theirs = {family: Tokenizer.from_str(checkpoints.tokenizer_json(family)[0]) for family in originals}
    assert ours["gpt2"].encode(text).tolist() == theirs["gpt2"].encode(text).ids
    assert ours["gpt2"].decode(ours["gpt2"].encode(text)) == text
    pair = theirs["bert"].encode(text, "cat")
    assert [part.tolist() for part in ours["bert"].pack(text, "cat")] == [pair.ids, pair.type_ids]


def without_prefix(folder):
    rewrite(folder, lambda stored: {k.removeprefix("transformer.").removeprefix("bert."): v for k, v in stored.items()})


def with_gamma_and_beta(folder):
    def old(key):
        return key.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")

    rewrite(folder, lambda stored: {old(k): v for k, v in stored.items()} | {"bert.position_ids": np.arange(3)})


def unaligned(folder):
    raw = (folder / "model.safetensors").read_bytes()
    size = int.from_bytes(raw[:8], "little")
    (folder / "model.safetensors").write_bytes(
        (size + 1).to_bytes(8, "little") + raw[8:][:size] + b" " + raw[8:][size:]
    )


def in_double_precision(folder):
    rewrite(folder, lambda stored: {key: array.astype(float) for key, array in stored.items()})


def with_the_older_tokenizer_files(folder):
    Tokenizer.from_file(str(folder / "tokenizer.json")).model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    if (folder / "vocab.json").exists():
        edit(folder / "vocab.json", **{"<|endoftext|>": checkpoints.tokenizer_json("gpt2")[1] - 1})


def saved_by_notepad(folder):
    for path in folder.glob("*.json"):
        text = json.dumps(json.loads(path.read_text("utf-8")), indent=1, ensure_ascii=False)
        path.write_text(text, "utf-8-sig", newline="\r\n")


@pytest.mark.parametrize("family", ["gpt2", "bert"])
@pytest.mark.parametrize(
    "save",
    [
        without_prefix,
        with_gamma_and_beta,
        unaligned,
        in_double_precision,
        with_the_older_tokenizer_files,
        saved_by_notepad,
    ],
)
def test_every_usual_way_of_saving_gives_the_same_numbers(originals, copy, family, save):
    save(folder := copy(family))
    assert np.array_equal(logits_of(folder), logits_of(originals[family]))
    weights = pretrained.load(folder).weights.values()
    assert all(w.data.flags.aligned and not w.data.flags.writeable for w in weights), "mapped, and ready for BLAS"


def test_a_gap_among_the_ids_moves_no_token(copy):
    path = copy("bert") / "tokenizer.json"
    model = json.loads(path.read_text("utf-8"))["model"]
    theirs = Tokenizer.from_file(str(path)).encode(TEXT, add_special_tokens=False)
    unused = next(token for token, number in model["vocab"].items() if number > 4 and token not in theirs.tokens)
    assert model["vocab"].pop(unused) < max(theirs.ids)
    edit(path, model=model)
    assert pretrained.load(path.parent).tokenizer.encode(TEXT).tolist() == theirs.ids


def test_half_precision_is_widened(originals, copy):
    rewrite(folder := copy("gpt2"), lambda stored: {key: array.astype(np.float16) for key, array in stored.items()})
    assert np.allclose(logits_of(folder), logits_of(originals["gpt2"]), atol=0.02)
    upper = {
        k: (v.view(np.uint32) >> 16).astype(np.uint16)
        for k, v in load_file(originals["gpt2"] / "model.safetensors").items()
    }
    save_file(upper, path := folder / "model.safetensors")
    raw = path.read_bytes()
    size = int.from_bytes(raw[:8], "little")
    header = raw[8:][:size].replace(b'"U16"', b'"BF16"')
    path.write_bytes(len(header).to_bytes(8, "little") + header + raw[8:][size:])
    assert np.allclose(logits_of(folder), logits_of(originals["gpt2"]), atol=0.15)


def test_an_unaligned_file_opens_where_nothing_can_be_written(originals, copy, monkeypatch, tmp_path):
    unaligned(folder := copy("gpt2"))
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert np.array_equal(logits_of(folder), logits_of(originals["gpt2"]))


def test_a_bert_without_its_heads_still_reads(tmp_path):
    model = pretrained.load(checkpoints.write_bert(tmp_path, heads=False))
    assert not model.fills_masks
    assert not model.pairs_sentences
    assert len(list(bert.read(model, *model.tokenizer.pack("cat")))) == checkpoints.LAYERS


def cut(path):
    path.write_bytes(path.read_bytes()[:-9])


@pytest.mark.parametrize("family", ["gpt2", "bert"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: edit(f / "config.json", model_type="llama"), "model_type is “llama”"),
        (lambda f: edit(f / "config.json", tie_word_embeddings=False), "tie_word_embeddings"),
        (lambda f: edit(f / "config.json", hidden_act="silu", activation_function="silu"), "silu"),
        (lambda f: edit(f / "config.json", n_layer=3, num_hidden_layers=3), "does not fit config.json"),
        (lambda f: edit(f / "config.json", n_layer=1, num_hidden_layers=1), "does not fit config.json"),
        (lambda f: edit(f / "config.json", n_layer=10**9, num_hidden_layers=10**9), "at most 64 layers"),
        (lambda f: edit(f / "config.json", n_head=5, num_attention_heads="3"), "config.json is damaged"),
        (lambda f: cut(f / "config.json"), "config.json is damaged"),
        (lambda f: cut(f / "model.safetensors"), "model.safetensors is damaged or cut short"),
        (lambda f: (f / "model.safetensors").write_text("version git-lfs\n", "utf-8"), "model.safetensors is damaged"),
        (lambda f: (f / "model.safetensors").write_bytes(b""), "model.safetensors is damaged"),
        (lambda f: cut(f / "tokenizer.json"), "tokenizer.json is damaged"),
        (lambda f: edit(f / "tokenizer.json", pre_tokenizer={"type": "Metaspace"}), "does not cut text as"),
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "pickle"),
        (lambda f: (f / "model.safetensors").rename(f / "model.safetensors.index.json"), "several files"),
        (lambda f: (f / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda f: (f / "config.json").unlink(), "no config.json"),
    ],
)
def test_a_model_that_cannot_be_followed_is_refused_by_name(copy, family, spoil, message):
    spoil(folder := copy(family))
    with pytest.raises(InputError, match=f"^model: .*{message}"):
        pretrained.load(folder)


def test_merges_that_are_cut_short_are_refused(copy):
    with_the_older_tokenizer_files(folder := copy("gpt2"))
    lines = (folder / "merges.txt").read_text("utf-8").splitlines()
    (folder / "merges.txt").write_text("\n".join(lines[:-1]), "utf-8")
    with pytest.raises(InputError, match=r"merges\.txt is damaged or cut short"):
        pretrained.load(folder)


def test_names_and_folders(originals, tmp_path):
    folder, kind = originals["gpt2"], Model()
    (tmp_path / "gpt2").mkdir()
    for typed in ("gpt2", " GPT2 ", "openai-community/gpt2"):
        assert kind.read(typed, Origin(tmp_path)) == Source("gpt2")
    for typed in ("my-gpt", "./my-gpt/", f'"{folder}"', "my-gpt/model.safetensors"):
        assert kind.read(typed, Origin(folder.parent)) == Source("my-gpt", folder)
    assert kind.read(kind.write(Source("my-gpt", folder), tmp_path), Origin(tmp_path)) == Source("my-gpt", folder)
    for typed in ("./nowhere", "a/b/c", "../x", "a b", "", "\0", "x" * 5000):
        with pytest.raises(InputError, match="neither a folder nor"):
            kind.read(typed, Origin(tmp_path))
    assert kind.read("Tiny", Origin(None)) == TINY
    with pytest.raises(InputError, match="cannot name another"):
        kind.read("gpt2", Origin(None))


def test_the_stand_in_serves_only_where_no_model_was_named(originals):
    chosen = choose(None, "bert", chinese=True)
    assert (chosen.model, chosen.wanted_model) == (None, "bert-base-multilingual-cased")
    with pytest.raises(NotDownloaded, match=r"gpt2 \(549 MB\).*tui-nlp data get gpt2"):
        choose(Source("gpt2"), "gpt2")
    with pytest.raises(InputError, match="my-bert is a BERT model, and this needs a GPT-2"):
        choose(Source("my-bert", originals["bert"]), "gpt2")


def test_without_the_extra_the_message_says_what_to_install(originals, monkeypatch):
    monkeypatch.setattr(pretrained, "EXTRA", ("a_package_that_is_missing",))
    for model in ("gpt2", originals["gpt2"]):
        with pytest.raises(InputError, match=r'pip install "\.\[pretrained\]"'):
            pretrained.load(model)

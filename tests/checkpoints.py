"""Tiny random GPT-2 and BERT checkpoints, laid out as the published ones are, and a plain pass through each."""

import json
import math
from functools import cache

import numpy as np
from safetensors.numpy import save_file

WIDTH, HEADS, LAYERS, HIDDEN, POSITIONS = 12, 3, 2, 20, 64
TEXT = [
    "The cat sat on the mat, and it's the dog's bank.",
    "She sat by the river bank in 1984!",
    "我爱北京，猫在河边。",
]


@cache
def tokenizer_json(family):
    from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer

    if family == "gpt2":
        tokenizer = ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(TEXT * 2, 300, show_progress=False)
        tokenizer.add_special_tokens(["<|endoftext|>"])
        return tokenizer.to_str(), tokenizer.get_vocab_size()
    letters = [*"abcdefghijklmnopqrstuvwxyz0123456789"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    tokens += [*".,!'我爱北京，猫在河边。", "the", "cat", "sat", "on", "mat", "dog", "bank", "river", "##ing"]
    return BertWordPieceTokenizer({token: at for at, token in enumerate(tokens)}).to_str(), len(tokens)


def _write(folder, family, shapes, config):
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.4, shape).astype(np.float32) for name, shape in shapes.items()}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    text, size = tokenizer_json(family)
    (folder / "tokenizer.json").write_text(text, "utf-8")
    (folder / "config.json").write_text(json.dumps({"model_type": family, "vocab_size": size, **config}), "utf-8")
    return folder


def write_gpt2(folder, prefix="transformer."):
    d = WIDTH
    shapes = {"wte.weight": (tokenizer_json("gpt2")[1], d), "wpe.weight": (POSITIONS, d)}
    layers = {"ln_f": (d,)}
    for n in range(LAYERS):
        parts = {"ln_1": (d,), "attn.c_attn": (d, 3 * d), "attn.c_proj": (d, d), "ln_2": (d,)}
        parts |= {"mlp.c_fc": (d, HIDDEN), "mlp.c_proj": (HIDDEN, d)}
        layers |= {f"h.{n}.{name}": shape for name, shape in parts.items()}
        shapes[f"h.{n}.attn.bias"] = (1, 1, POSITIONS, POSITIONS)
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    config = {"n_embd": d, "n_head": HEADS, "n_layer": LAYERS, "n_inner": HIDDEN, "n_positions": POSITIONS}
    return _write(folder, "gpt2", {prefix + name: shape for name, shape in shapes.items()}, config)


def write_bert(folder, heads=True):
    d, size = WIDTH, tokenizer_json("bert")[1]
    tables = {"word": size, "position": POSITIONS, "token_type": 2}
    shapes = {f"bert.embeddings.{name}_embeddings.weight": (rows, d) for name, rows in tables.items()}
    layers = {"bert.embeddings.LayerNorm": (d,)}
    for n in range(LAYERS):
        parts = {f"attention.{name}": (d, d) for name in ("self.query", "self.key", "self.value", "output.dense")}
        parts |= {"intermediate.dense": (HIDDEN, d), "output.dense": (d, HIDDEN)}
        parts |= {"attention.output.LayerNorm": (d,), "output.LayerNorm": (d,)}
        layers |= {f"bert.encoder.layer.{n}.{name}": shape for name, shape in parts.items()}
    if heads:
        layers |= {"bert.pooler.dense": (d, d), "cls.seq_relationship": (2, d)}
        layers |= {"cls.predictions.transform.dense": (d, d), "cls.predictions.transform.LayerNorm": (d,)}
        shapes["cls.predictions.bias"] = (size,)
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    config = {"hidden_size": d, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    return _write(folder, "bert", shapes, config | {"intermediate_size": HIDDEN, "max_position_embeddings": POSITIONS})


def _norm(w, name, x, epsilon):
    unit = (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + epsilon)
    return unit * w[f"{name}.weight"] + w[f"{name}.bias"]


def _attention(q, k, v, causal):
    """A token and a head at a time."""
    size, maps, mixed = WIDTH // HEADS, np.zeros((HEADS, len(q), len(q))), np.zeros(q.shape)
    for head, at in np.ndindex(HEADS, len(q)):
        own, seen = slice(head * size, (head + 1) * size), at + 1 if causal else len(q)
        shares = np.exp(k[:seen, own] @ q[at, own] / math.sqrt(size))
        maps[head, at, :seen] = shares / shares.sum()
        mixed[at, own] = maps[head, at] @ v[:, own]
    return maps, mixed


def plain_gpt2(stored, ids):
    """Logits and attention maps, straight from the weights under their published names."""
    w = {name.removeprefix("transformer."): array.astype(float) for name, array in stored.items()}

    def dense(name, x):
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    x, maps = w["wte.weight"][ids] + w["wpe.weight"][: len(ids)], []
    for h in (f"h.{n}" for n in range(LAYERS)):
        found, mixed = _attention(*np.split(dense(f"{h}.attn.c_attn", _norm(w, f"{h}.ln_1", x, 1e-5)), 3, 1), True)
        maps.append(found)
        x = x + dense(f"{h}.attn.c_proj", mixed)
        z = dense(f"{h}.mlp.c_fc", _norm(w, f"{h}.ln_2", x, 1e-5))
        x = x + dense(f"{h}.mlp.c_proj", z / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3))))
    return _norm(w, "ln_f", x, 1e-5) @ w["wte.weight"].T, np.array(maps)


def plain_bert(stored, ids, segments):
    """Word logits, next-sentence logits and attention maps."""
    w = {name.removeprefix("bert."): array.astype(float) for name, array in stored.items()}

    def dense(name, x):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def gelu(z):
        return z / 2 * (1 + np.vectorize(math.erf)(z / math.sqrt(2)))

    words, places, kinds = (w[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type"))
    x, maps = _norm(w, "embeddings.LayerNorm", words[ids] + places[: len(ids)] + kinds[segments], 1e-12), []
    for h in (f"encoder.layer.{n}" for n in range(LAYERS)):
        found, mixed = _attention(*(dense(f"{h}.attention.self.{n}", x) for n in ("query", "key", "value")), False)
        maps.append(found)
        x = _norm(w, f"{h}.attention.output.LayerNorm", x + dense(f"{h}.attention.output.dense", mixed), 1e-12)
        fed = dense(f"{h}.output.dense", gelu(dense(f"{h}.intermediate.dense", x)))
        x = _norm(w, f"{h}.output.LayerNorm", x + fed, 1e-12)
    top = _norm(w, "cls.predictions.transform.LayerNorm", gelu(dense("cls.predictions.transform.dense", x)), 1e-12)
    follows = dense("cls.seq_relationship", np.tanh(dense("pooler.dense", x[0])))
    return top @ words.T + w["cls.predictions.bias"], follows, np.array(maps)

"""A checkpoint's `config.json` and the names of its weights, in the terms of our transformer."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.neural.transformer_shapes import check
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.pretrained import say

MOST_LAYERS = 64
ACTIVATIONS = {"gelu_new": "gelu", "gelu_pytorch_tanh": "gelu", "gelu": "exact-gelu", "relu": "relu"}
# Settings that change the computation, each with the one value that we follow.
FIXED = {
    "add_cross_attention": False,
    "tie_word_embeddings": True,
    "pruned_heads": {},
    "position_embedding_type": "absolute",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
}
GPT2_NAMES = {
    "wte": "words",
    "wpe": "positions",
    "ln_f": "final.norm",
    "h.#.ln_1": "#.attention.norm",
    "h.#.attn.c_attn": "#.attention.all",
    "h.#.attn.c_proj": "#.attention.output",
    "h.#.ln_2": "#.feed.norm",
    "h.#.mlp.c_fc": "#.feed.up",
    "h.#.mlp.c_proj": "#.feed.down",
}
BERT_NAMES = {
    "embeddings.word_embeddings": "words",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments",
    "embeddings.LayerNorm": "embedding.norm",
    "encoder.layer.#.attention.self.query": "#.attention.query",
    "encoder.layer.#.attention.self.key": "#.attention.key",
    "encoder.layer.#.attention.self.value": "#.attention.value",
    "encoder.layer.#.attention.output.dense": "#.attention.output",
    "encoder.layer.#.attention.output.LayerNorm": "#.attention.norm",
    "encoder.layer.#.intermediate.dense": "#.feed.up",
    "encoder.layer.#.output.dense": "#.feed.down",
    "encoder.layer.#.output.LayerNorm": "#.feed.norm",
    "pooler.dense": "pooler",
    "cls.seq_relationship": "next",
    "cls.predictions": "words",
    "cls.predictions.transform.dense": "masked",
    "cls.predictions.transform.LayerNorm": "masked.norm",
}


def read_config(path: Path, name: str) -> tuple[str, Config]:
    """The model's family, "gpt2" or "bert", and its sizes."""
    text = Data.from_file(path).text()
    try:
        given = json.loads(text)
        family = given.get("model_type")
        if family not in ("gpt2", "bert"):
            raise InputError(say("architecture", name=name, kind=str(family)[:30]))
        fixed = FIXED | ({"is_decoder": False} if family == "bert" else {})
        config = _gpt2_config(given) if family == "gpt2" else _bert_config(given)
        different = [key for key, usual in fixed.items() if given.get(key, usual) not in (usual, None)]
        if different or config.activation not in ACTIVATIONS:
            raise InputError(say("variant", name=name, parts=tuple(different or [config.activation[:30]])))
        if any(type(size) is not int for size in config[:7]) or min(config[4:6]) < 2 or not 0 < config.epsilon < 1:
            raise ValueError
        check(config)
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(say("damaged", name=name, file=path.name)) from None
    if config.layers > MOST_LAYERS:
        raise InputError(say("too_deep", name=name, limit=MOST_LAYERS))
    return family, config._replace(activation=ACTIVATIONS[config.activation])


def _gpt2_config(given: dict[str, Any]) -> Config:
    """A size that the file leaves out is that of the smallest published model, as in transformers."""
    width = given.get("n_embd", 768)
    return Config(
        layers=given.get("n_layer", 12),
        width=width,
        heads=given.get("n_head", 12),
        feed_forward=given.get("n_inner") or 4 * width,
        vocabulary=given.get("vocab_size", 50_257),
        positions=given.get("n_positions", 1024),
        activation=given.get("activation_function", "gelu_new"),
        epsilon=given.get("layer_norm_epsilon", 1e-5),
    )


def _bert_config(given: dict[str, Any]) -> Config:
    return Config(
        layers=given.get("num_hidden_layers", 12),
        width=given.get("hidden_size", 768),
        heads=given.get("num_attention_heads", 12),
        feed_forward=given.get("intermediate_size", 3072),
        vocabulary=given.get("vocab_size", 30_522),
        positions=given.get("max_position_embeddings", 512),
        segments=given.get("type_vocab_size", 2),
        norm="post",
        activation=given.get("hidden_act", "gelu"),
        embedding_norm=True,
        epsilon=given.get("layer_norm_eps", 1e-12),
    )


def renamed(stored: Mapping[str, Array], family: str) -> dict[str, Array]:
    """The weights under our names, as views and not copies. Those that we have no use for are left out."""
    weights, names = {}, GPT2_NAMES if family == "gpt2" else BERT_NAMES
    for key, array in stored.items():
        part, _, role = re.sub(r"^(transformer|bert)\.", "", key).rpartition(".")
        layer = re.search(r"(?<=\.)\d+(?=\.)|$", part)[0]  # type: ignore[index]
        name = names.get(part.replace(f".{layer}.", ".#."), "").replace("#", layer)
        suffix = ".bias" if role in ("bias", "beta") else ".gain" if name.endswith("norm") else ""
        if name.endswith("all") and array.ndim:  # GPT-2 keeps queries, keys and values side by side in one matrix
            for each, third in zip(("query", "key", "value"), np.array_split(array, 3, -1), strict=True):
                weights[name.removesuffix("all") + each + suffix] = third
        elif name:  # BERT keeps a linear layer as (outputs, inputs)
            weights[name + suffix] = array.T if family == "bert" and "embeddings" not in part else array
    return weights

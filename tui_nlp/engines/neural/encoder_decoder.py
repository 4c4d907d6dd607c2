"""An encoder reads the source, and a decoder writes the target a token at a time. Three designs:

rnn:          all that the decoder learns of the source is the encoder's last state: the bottleneck.
attention:    the same weights, but each target position takes its own weighted mean of all the encoder's states.
transformer:  blocks in place of recurrence, whose decoder attends to the encoder's output.

A recurrent decoder starts from the encoder's last state. Its context then joins each "output", is fed into each
"state", or is never used again after that "first" state.

One table of embeddings serves the source, the target and the output layer. Rows are padded with <s>.
Left out: a second direction in the recurrent encoder.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.attention import Attention, attend, causal_mask
from tui_nlp.engines.neural.functions import concatenate, stack
from tui_nlp.engines.neural.recurrent import Cell, State
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Job, Weights, random_weights, zeros
from tui_nlp.engines.neural.transformer import Config, Context, blocks, embed, top
from tui_nlp.engines.neural.transformer_shapes import initial_weights
from tui_nlp.engines.words.ngram_counts import END, START

MODELS = ("attention", "rnn", "transformer")
CONTEXTS = ("output", "state", "first")


class Design(NamedTuple):
    model: str = "attention"
    width: int = 64
    cell: str = "gru"
    layers: int = 1  # of a transformer, on each side
    context: str = "output"  # where a recurrent decoder uses it
    bilinear: bool = False  # whether its attention learns a score s W h, in place of s · h

    @property
    def attends(self) -> bool:
        return self.model == "transformer" or (self.model == "attention" and self.context != "first")

    @property
    def config(self) -> Config:
        return Config(self.layers, self.width, heads=2, feed_forward=2 * self.width)


class Memory(NamedTuple):
    """What the encoder leaves for the decoder."""

    states: Tensor  # (rows, source, width)
    real: Array  # (rows, source): false at padding
    last: State  # of a recurrent encoder

    def take(self, rows: Array) -> Memory:
        return Memory(self.states[rows], self.real[rows], {name: part[rows] for name, part in self.last.items()})


class Past(NamedTuple):
    """What the decoder needs in order to go on: a cell's state, or each block's keys and values."""

    state: State
    cache: Sequence[Attention]

    def take(self, rows: Array) -> Past:
        cache = [layer._replace(keys=layer.keys[rows], values=layer.values[rows]) for layer in self.cache]
        return Past({name: self.state[name][rows] for name in "hc" if name in self.state}, cache)


class Decoded(NamedTuple):
    states: Tensor  # (rows, target, width)
    attention: Attention | None  # over the source
    output: Tensor  # (rows, target, width), from which the words are scored
    past: Past


def parameters(design: Design, tokens: int, random: np.random.Generator) -> dict[str, Array]:
    if design.model not in MODELS or design.width < 1:
        raise ValueError(f"the model is one of {', '.join(MODELS)}, with a width of 1 or more")
    if design.context not in CONTEXTS:
        raise ValueError(f"the context is one of {', '.join(CONTEXTS)}")
    width, is_transformer = design.width, design.model == "transformer"
    scale = 0.7 * width**-0.5 if is_transformer else 0.3
    weights = {"words": random_weights(random, tokens, width, scale=scale), "bias": zeros(tokens - END)}
    if is_transformer:
        weights |= initial_weights(design.config, random, "encoder.")
        return weights | initial_weights(design.config._replace(cross=True), random, "decoder.")
    for side, inputs in (("encoder.", width), ("decoder.", 2 * width if design.context == "state" else width)):
        weights |= Cell(design.cell, side).initial_weights(random, inputs, width, keep=0)
    if design.context == "output":
        weights["mix"] = random_weights(random, 2 * width, width)
    if design.bilinear and design.attends:
        weights["score"] = np.eye(width, dtype=np.float32)  # it starts as the dot product
    return weights


def encode(weights: Weights, design: Design, source: Array) -> Job[Memory]:
    real = source != START
    if design.model != "transformer":
        read = yield from Cell(design.cell, "encoder.").run(weights, weights["words"][source], real)
        return Memory(read.outputs, real, read.last)
    x = embed(weights, source, design.config)
    for block in blocks(weights, x, design.config, Context(real[:, None, None]), "encoder."):
        x = block.output
        yield
    return Memory(top(weights, x, design.config, "encoder."), real, {})


def decode(weights: Weights, design: Design, memory: Memory, inputs: Array, past: Past | None = None) -> Job[Decoded]:
    """Read (rows, target) tokens: a whole translation in training, and one token at a time in a search."""
    recurrent = fed_decoder if design.context == "state" else recurrent_decoder
    return (transformer_decoder if design.model == "transformer" else recurrent)(weights, design, memory, inputs, past)


def look_back(weights: Weights, design: Design, memory: Memory, states: Tensor) -> tuple[Tensor, Attention | None]:
    """The context for each of the decoder's states, (rows, target, width), and the attention that made it."""
    if not design.attends:
        context = memory.last["h"][:, None] + zeros(*states.shape)  # the same at every position
        return context, None
    queries = states @ weights["score"] if design.bilinear else states
    attention = attend(queries, memory.states, memory.states, memory.real[:, None], scale=False)
    return attention.output, attention


def recurrent_decoder(
    weights: Weights, design: Design, memory: Memory, inputs: Array, past: Past | None
) -> Job[Decoded]:
    start = past.state if past else memory.last
    read = yield from Cell(design.cell, "decoder.").run(weights, weights["words"][inputs], state=start)
    states = read.outputs
    context, attention = look_back(weights, design, memory, states)
    output = states if design.context == "first" else concatenate([states, context]) @ weights["mix"]
    return Decoded(states, attention, output, Past(read.last, ()))


def fed_decoder(weights: Weights, design: Design, memory: Memory, inputs: Array, past: Past | None) -> Job[Decoded]:
    """Each state reads a context beside its word, so the context has to be chosen by the state before."""
    cell, states = Cell(design.cell, "decoder."), [past.state if past else memory.last]
    for words in inputs.T:
        context, _ = look_back(weights, design, memory, states[-1]["h"][:, None])
        states.append(cell.step(weights, concatenate([weights["words"][words], context[:, 0]]), states[-1]))
        yield
    every = stack([state["h"] for state in states], 1)
    _, attention = look_back(weights, design, memory, every[:, :-1])  # again, as one table to show
    return Decoded(every[:, 1:], attention, every[:, 1:], Past(states[-1], ()))


def transformer_decoder(
    weights: Weights, design: Design, memory: Memory, inputs: Array, past: Past | None
) -> Job[Decoded]:
    start, done = past.cache[0].keys.shape[-2] if past else 0, []
    context = Context(causal_mask(inputs.shape[1], start), memory.states, memory.real[:, None, None])
    x = embed(weights, inputs, design.config, start=start)
    for block in blocks(weights, x, design.config, context, "decoder.", past.cache if past else ()):
        done.append(block)
        yield
    output = top(weights, done[-1].output, design.config, "decoder.")
    return Decoded(done[-1].output, done[-1].cross, output, Past({}, [block.attention for block in done]))


def word_scores(weights: Weights, output: Tensor) -> Tensor:
    """A score for every token but <s>, so token n has score n − 1."""
    scores = output @ weights["words"][END:].transpose() + weights["bias"]
    return scores

"""What the screen reads from a model: one sentence in detail, and a whole test set."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation import bleu
from tui_nlp.engines.neural.encoder_decoder import word_scores
from tui_nlp.engines.neural.functions import softmax
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.training import Job, finish
from tui_nlp.engines.neural.translation import Model, Pairs, search, teacher_forcing
from tui_nlp.engines.words.ngram_counts import END
from tui_nlp.language import Text
from tui_nlp.lessons.translate import say
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Bar, Bars, Cell

LENGTH_GROUPS = 6


class Look(NamedTuple):
    """One sentence under one state of the weights."""

    output: Array  # the model's own translation
    target: Array  # what the decoder was made to read: the reference or, without one, the output
    chances: Array  # (target,): of each right token
    guesses: Array  # (target,): the likeliest token at each place
    attention: tuple[Array, ...]  # queries, keys, scaled scores and weights, each by head; empty without attention

    @property
    def alignment(self) -> Array:
        return self.attention[3].mean(axis=0)  # (target, source)


def look_at(model: Model, source: Array, reference: Array | None, width: int, longest: int = 10**6) -> Look:
    output = finish(search(model.weights, model.design, source[None], width, longest))[0]
    target = output if reference is None else reference
    decoded = finish(teacher_forcing(model.weights, model.design, source[None], target[None]))
    p, found = softmax(word_scores(model.weights, decoded.output[0])).data, decoded.attention
    tables = (found.queries, found.keys, found.scaled, found.weights) if found else ()
    by_head = tuple(table.data.reshape(-1, *table.shape[-2:]).astype(float) for table in tables)
    return Look(output, target, p[np.arange(len(target)), target - END], p.argmax(axis=1) + END, by_head)


class Tested(NamedTuple):
    pairs: Pairs
    outputs: Sequence[str]
    lengths: Array  # of the sources, in tokens
    statistics: Array  # BLEU's, by sentence

    @property
    def bleu(self) -> float:
        return float(bleu.bleu(self.statistics.sum(axis=0)).score)

    @property
    def exact(self) -> Array:
        return np.array([output == pair[1] for output, pair in zip(self.outputs, self.pairs, strict=True)])

    def by_length(self) -> list[tuple[str, Array]]:
        """Ranges of source length, each with its sentences."""
        groups = np.array_split(np.unique(self.lengths), min(LENGTH_GROUPS, len(set(self.lengths.tolist()))))
        names = ["-".join(map(str, dict.fromkeys(group[[0, -1]].tolist()))) for group in groups]
        return [(name, np.isin(self.lengths, group)) for name, group in zip(names, groups, strict=True)]

    def bars(self) -> Bars:
        bars = []
        for place, (name, rows) in enumerate(self.by_length()):
            share = float(self.exact[rows].mean())
            bars.append(Bar([Cell(name), Cell(round(share, 2), ref=("exact", place))], share))
        return Bars(say("title.by_length"), bars, maximum=1, note_width=0)

    def report(self, step: int) -> Report:
        scores, items = bleu.bleu(self.statistics, "exp", sentence=True).score.tolist(), []
        for number, ((source, right), output, score) in enumerate(
            zip(self.pairs, self.outputs, scores, strict=True), 1
        ):
            link = partial(Link, say("link.sentence"), {"sentence": number}, step)
            text = f"{source} → {output}" + f" ≠ {right}" * (output != right)
            items.append(Item(number, text, round(100 - score, 6), f"BLEU {score:.0f}", link))
        totals: list[tuple[Text, Cell]] = [
            ("BLEU", Cell(self.bleu)),
            (say("name.exact"), Cell(float(self.exact.mean()))),
        ]
        groups = {name: float(bleu.bleu(self.statistics[rows].sum(axis=0)).score) for name, rows in self.by_length()}
        bars = [Bar([Cell(name), Cell(round(score, 1))], score) for name, score in groups.items()]
        return Report(say("title.report", count=len(items)), totals, items, Bars(say("title.bleu_by_length"), bars))


def testing(model: Model, pairs: Pairs, width: int) -> Job[Tested]:
    sources = model.subwords.encode([source for source, _ in pairs])
    outputs = [model.subwords.decode(row) for row in (yield from model.translating(sources, width))]
    statistics = bleu.statistics([outputs], [[target for _, target in pairs]])[0]
    return Tested(pairs, outputs, np.array([len(source) - 1 for source in sources]), statistics)

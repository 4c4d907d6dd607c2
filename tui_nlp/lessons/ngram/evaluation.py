"""The report on a test file: its most surprising sentences, and how much context the model could use."""

from __future__ import annotations

from functools import partial

import numpy as np

from tui_nlp.engines.words.ngram_counts import START, UNKNOWN, look_up
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.run import cell
from tui_nlp.lessons.ngram.scored import Scored
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Role

SHOWN_WORDS = 200


def report_of(test: Scored) -> Report:
    sentences = test.sentences
    events = np.diff(test.ends, prepend=0)
    starts, first_tokens = test.ends - events, sentences.lengths.cumsum() - sentences.lengths
    means = np.add.reduceat(test.bits, starts) / events

    def link(index: int) -> Link:
        worst = int(test.bits[starts[index] : test.ends[index]].argmax())
        return Link(say("report.open"), {"sentence": index + 1, "part": "score"}, worst + 1)

    def item(index: int) -> Item:
        tokens = sentences.tokens[first_tokens[index] :][: min(sentences.lengths[index], SHOWN_WORDS)]
        text, mean = " ".join(sentences.words[token] for token in tokens.tolist()), float(means[index])
        return Item(
            index + 1, text, mean, say("report.item", bits=f"{mean:.1f}".replace("inf", "∞")), partial(link, index)
        )

    scores = [(fact.name, cell(fact)) for fact in (test.perplexity(), test.cross_entropy(), test.unknown())]
    return Report(say("report.title"), scores, Lazy(len(means), item), _by_match(test))


def _by_match(test: Scored) -> Bars:
    """The words by the longest n-gram that the model holds for them."""
    longest = np.zeros(len(test.stream), np.int8)
    for length, nodes in enumerate(look_up(test.facts.model.keys, test.stream), 1):
        longest[nodes >= 0] = length
    longest = np.where(test.stream == UNKNOWN, 0, longest)[test.stream != START]
    bars = []
    for length in reversed(range(test.facts.order + 1)):
        if len(bits := test.bits[longest == length]):
            label, mean = say("ngram", order=length) if length else "<UNK>", float(bits.mean())
            bars.append(Bar([Cell(label), Cell(len(bits)), Cell(mean)], mean, Role.PLAIN if length else Role.WRONG))
    return Bars(say("report.matches"), bars, ["", say("column.words"), say("column.bits")], note_width=0)

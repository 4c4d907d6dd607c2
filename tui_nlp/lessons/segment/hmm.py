"""The BMES model as the trellis sees it, and where each of its probabilities comes from."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from tui_nlp.engines.sequences import bmes
from tui_nlp.engines.sequences.units import LETTERS, NUMBER, read_units
from tui_nlp.language import Text
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.task import Task
from tui_nlp.lessons.trellis.counts import Corpus, Tally, estimate
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Ref

RUN_NAMES = {LETTERS: "<abc>", NUMBER: "<123>"}


class BmesHmm(Hmm):
    conditional = True

    def __init__(self, task: Task) -> None:
        self.segmenter, self.model, self.units = task.segmenter, task.segmenter.model, task.units
        self.states, self.observations, self.gold = list(bmes.TAGS), task.pieces, task.gold_tags()
        self.start, self.transition, _, self.end = tables = self.segmenter.tables
        self.rows = bmes.emission_rows(self.model, task.units)
        self.emission = np.exp(bmes.emissions(self.model, tables, task.units))
        self.possible = bmes.possible_tags(self.model)
        self.before_space = set(bmes.before_spaces(task.units).tolist())
        names = RUN_NAMES if self.model.runs else {}
        symbols = [names.get(code) or chr(code) for code in self.model.symbols.tolist()]
        self.counts = Tally(self.states, symbols, self.model.counts, None)

    @cached_property
    def counts_with_lines(self) -> Tally:
        source = self.segmenter.learned.corpus
        if source is None:
            return self.counts
        units = read_units(source.lines, self.model.runs)
        tags, rows = bmes.tags_of(units.closed), bmes.emission_rows(self.model, units)
        corpus = Corpus(tags, rows, units.lengths, np.array(source.numbers))
        return Tally(self.states, self.counts.symbols, self.model.counts, corpus)

    def is_unseen(self, t: int) -> bool:
        return bool(self.rows[t] >= len(self.model.symbols))

    def ruled_out(self, ref: Ref) -> Text:
        """Why a parameter is 0 whatever the counts say, if it is."""
        kind, first, last, legal = ref[0], int(ref[1]), int(ref[-1]), self.segmenter.legal
        tag = self.states[last]
        if kind == "start" and legal and not bmes.OPENS[last]:
            return say("illegal.start", tag=tag)
        if kind == "transition" and legal and not bmes.MAY_FOLLOW[first, last]:
            return say("illegal.closed" if bmes.CLOSES[first] else "illegal.open", source=self.states[first], tag=tag)
        if kind == "emission" and first in self.before_space and not bmes.CLOSES[last]:
            return say("illegal.space", word=self.word(first), tag=tag)
        if kind == "emission" and not self.possible[self.rows[first], last]:
            return say("illegal.sign", word=self.word(first), tag=tag)
        return ""

    def changeable(self, ref: Ref) -> bool:
        return not self.ruled_out(ref)

    def about(self, t: int) -> Text:
        return say("hmm.unseen", word=self.word(t)) if self.is_unseen(t) else ""

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "count":
            return self.counts_with_lines.explain(ref)
        name, value = self.name(ref), self.probability(ref)
        if ref[0] == "end":
            return Fact(ref, name, value, note=say("fact.end"))
        if reason := self.ruled_out(ref):
            return Fact(ref, name, value, note=reason)
        first, tag, k, count = int(ref[1]), int(ref[-1]), self.segmenter.k, self.counts.term
        if ref[0] == "start":
            return estimate(ref, name, value, count("starts", tag), count("sentences"), k, len(self.states))
        if ref[0] == "transition":
            return estimate(ref, name, value, count("pairs", first, tag), count("followed", first), k, len(self.states))
        unseen = Term(0, f"C({self.word(first)}/{self.states[tag]})")
        part = unseen if self.is_unseen(first) else count("emits", tag, int(self.rows[first]))
        fact = estimate(ref, name, value, part, count("state", tag), k, len(self.model.symbols))
        return fact._replace(note=fact.note or say("fact.emission", types=len(self.model.symbols)))

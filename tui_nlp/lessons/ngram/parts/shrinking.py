"""Shrinking: pruning, a hashed table and a Bloom filter, as bytes against wrong answers on held-out text."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.words import ngram, ngram_model
from tui_nlp.engines.words import ngram_shrinking as engine
from tui_nlp.engines.words.ngram_counts import Ints, count, gather, look_up, window
from tui_nlp.engines.words.ngram_shrinking import COUNT_BYTES, KEY_BYTES
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.parts.held_out import split
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, evaluate
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Point, Role, Scatter, Segment, TokenLine, Tokens

# The least count that is kept, the buckets for each n-gram, and the bits for each n-gram.
TRIALS = (("full", 1), ("prune", 2), ("prune", 3), ("hash", 2), ("hash", 0.5), ("bloom", 10), ("bloom", 4))
SLOTS = 11  # buckets or bits shown around the one that is read


class Trial(NamedTuple):
    kind: str
    setting: float
    entries: int  # n-grams, buckets or bits
    wrong: int
    query: int  # a held-out n-gram that it answers wrongly, if there is one
    answer: int
    inside: Tokens
    anchor: Anchor
    perplexity: float | None = None


class Shrinking(NgramRun):
    """Each step stores the longest n-grams in another way, and looks up every one of the held-out text."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        training, self.held, self.source = split(self)
        how, order = self.facts.how, self.model.order
        self.levels = count(training, len(self.vocabulary.words), order)
        how = how if how.method not in ("mle", "stupid-backoff") else ngram.Smoothing("kneser-ney")
        self.remarks = [say("remark.shrink")] * (how is not self.facts.how)
        self.full = ngram.model_of(self.vocabulary, self.levels, ngram.smooth(self.vocabulary, self.levels, how))
        self.stored = self.levels[-1].counts
        self.hashes = engine.level_hashes(self.levels)[self.stored > 0]
        self.at, self.queries = engine.window_hashes(self.held, order)
        self.truth = gather(self.stored, look_up(self.full.keys, self.held)[-1][self.at]).astype(int)
        self.stored = self.stored[self.stored > 0]
        sizes = self.changes.at("size", range(1, len(TRIALS)))
        makers: dict[str, Callable[[str, float], Trial]] = {"hash": self._hashed, "bloom": self._filtered}
        self.trials = [
            makers.get(kind, self._pruned)(kind, sizes.get(row, setting)) for row, (kind, setting) in enumerate(TRIALS)
        ]

    def _judge(self, answers: Ints, truth: Ints) -> tuple[int, int, int]:
        """How many answers are wrong, and one query with its answer."""
        wrong = np.flatnonzero(answers != truth)
        query = int(wrong[0]) if len(wrong) else int(truth.argmax()) if len(truth) else -1
        return len(wrong), query, int(answers[query]) if query >= 0 else 0

    def _pruned(self, kind: str, setting: float) -> Trial:
        least = math.ceil(setting)
        call = partial(engine.prune, self.full, self.levels, least)
        model = call() if least > 1 else self.full
        least = least if self.model.order > 1 else 1  # single words are never dropped
        perplexity = ngram_model.perplexity(ngram_model.surprisal(ngram_model.probabilities(model, self.held)))
        wrong, query, answer = self._judge(self.truth * (self.truth >= least), self.truth)
        rows = [row for row in range(max(query, 0), min(query + 200, len(self.at))) if self.truth[row]]
        near = sorted({int(self.queries[row]): row for row in reversed(rows)}.values())[:SLOTS]  # each n-gram once
        roles = [Role.PLAIN if self.truth[row] >= least else Role.WRONG for row in near]
        cells = [Cell(self._spell(row), role) for row, role in zip(near, roles, strict=True)]
        line = TokenLine(
            Cell(say("shrink.entries")), cells, 0, [Cell(int(self.truth[row]), Role.MUTED) for row in near]
        )
        anchor = Anchor(engine.prune, "keep" if self.model.order > 1 else "return", call, max(self.model.order - 2, 0))
        entries = int((self.stored >= least).sum())
        return Trial(kind, least, entries, wrong, query, answer, self._inside(line, query), anchor, perplexity)

    def _hashed(self, kind: str, setting: float) -> Trial:
        buckets = max(round(len(self.hashes) * setting), 1)
        call = partial(engine.hashed_counts, self.hashes, self.stored, buckets)
        table = call()
        wrong, query, answer = self._judge(table[self.queries % buckets], self.truth)
        place = int(self.queries[query] % buckets) if query >= 0 else 0
        slots = range(buckets)[max(place - SLOTS // 2, 0) :][:SLOTS]
        role = Role.WRONG if wrong else Role.READ
        cells = [Cell(int(table[slot]), role if slot == place else Role.PLAIN) for slot in slots]
        under = [Cell(f"#{slot}", Role.MUTED) for slot in slots]
        inside = self._inside(TokenLine(Cell(say("shrink.buckets")), cells, slots.index(place), under), query)
        return Trial(kind, setting, buckets, wrong, query, answer, inside, Anchor(engine.hashed_counts, "table", call))

    def _filtered(self, kind: str, setting: float) -> Trial:
        bloom = engine.bloom_filter(self.hashes, setting)
        wrong, query, answer = self._judge(bloom.holds(self.queries).astype(int), np.minimum(self.truth, 1))
        asked = self.queries[max(query, 0) :][:1]
        places = sorted(int(place) for probe in range(bloom.probes) for place in bloom.places(asked, probe))
        cells = [Cell(int(bloom.bits[place]), Role.WRONG if wrong else Role.READ) for place in places]
        line = TokenLine(Cell(say("shrink.bits")), cells, 0, [Cell(f"#{place}", Role.MUTED) for place in places])
        anchor = Anchor(engine.Bloom.holds, "found", lambda: engine.bloom_filter(self.hashes, setting).holds(asked))
        return Trial(kind, setting, len(bloom.bits), wrong, query, answer, self._inside(line, query), anchor)

    def _spell(self, query: int) -> str:
        return self.facts.spell(window(self.held, int(self.at[query]), self.model.order)) if query >= 0 else "–"

    def _inside(self, line: TokenLine, query: int) -> Tokens:
        return Tokens(say("shrink.look_up", gram=self._spell(query)), [line], width=76, height=2, label_width=8)

    def __len__(self) -> int:
        return len(TRIALS)

    def phases(self) -> list[int]:
        return [0, 1, 3, 5]

    def bytes(self, row: int) -> Fact:
        trial = self.trials[row]
        entries = Term(trial.entries, say(f"shrink.unit.{trial.kind}"))
        key, value = Term(KEY_BYTES, say("shrink.key")), Term(COUNT_BYTES, say("column.count"))
        size: Expression = {"hash": entries * value, "bloom": entries / 8}.get(trial.kind, entries * (key + value))
        return Fact(("part", "bytes", row), say("column.bytes"), evaluate(size), size)

    def wrong(self, row: int) -> Fact:
        share = Term(self.trials[row].wrong, say("column.wrong")) / Term(max(len(self.at), 1), say("shrink.look_ups"))
        return Fact(("part", "wrong", row), say("shrink.error_rate"), evaluate(share), share, note=self.source)

    def perplexity(self, row: int) -> Fact:
        value, note = self.trials[row].perplexity or 0.0, say("shrink.perplexity", source=self.source)
        return Fact(("part", "perplexity", row), say("name.perplexity"), value, note=note)

    def _label(self, row: int, form: str = "label") -> Text:
        return say(f"shrink.{form}.{self.trials[row].kind}", setting=self.trials[row].setting)

    def step(self, index: int) -> Step:
        trial, bars = self.trials[index], []
        sizes: list[Any] = [self.bytes(row).value for row in range(len(self))]
        rates: list[Any] = [self.wrong(row).value for row in range(len(self))]
        for row, other in enumerate(self.trials):
            role = Role.ACTIVE if row == index else Role.PLAIN
            cells = [Cell(f"{rates[row]:.1%}", ref=("part", "wrong", row))]
            cells.append(Cell("–", Role.MUTED) if other.perplexity is None else cell(self.perplexity(row)))
            cells.append(Cell(math.ceil(sizes[row]), role, ("part", "bytes", row)))
            cells = cells if row <= index else [Cell("·", Role.PENDING)] * 3
            label = Cell(self._label(row), role if row <= index else Role.MUTED)
            bars.append(Bar([label, *cells], sizes[row] * (row <= index), role))
        columns = ("", say("column.wrong"), say("name.perplexity"), say("column.bytes"))
        title = say("shrink.title", order=self.model.order)
        table = Bars(title, bars, columns, max(sizes), index, (20, 6, 8, 7), note_width=0)
        points = [
            Point(sizes[row], rates[row], Cell(self._label(row, "tag"), Role.ACTIVE if row == index else Role.PLAIN))
            for row in range(index + 1)
        ]
        segments = [Segment(row - 1, row) for row in (1, 2, 4, 6) if row <= index]
        top, right = max(rates) or 1.0, max(sizes) or 1.0
        plot = Scatter(say("shrink.plot"), points, (-right / 20, right * 1.1), (-top / 10, top * 1.1), segments, True)
        numbers = {"setting": trial.setting, "entries": trial.entries, "rate": rates[index], "answer": trial.answer}
        key = trial.kind if trial.wrong or trial.kind == "full" else "lucky"
        truth = int(self.truth[trial.query]) if trial.query >= 0 else 0
        narration = say(f"shrink.{key}", gram=self._spell(trial.query), truth=truth, **numbers)
        knobs = [Knob(say(f"shrink.knob.{trial.kind}"), Fork(index, "size", (index,), trial.setting))] if index else []
        return Step(Column(table, trial.inside, Extra(plot)), narration, self.bytes(index), trial.anchor, knobs=knobs)

    def result(self) -> dict[str, Any]:
        rows = [
            {"method": trial.kind, "setting": float(trial.setting), "perplexity": trial.perplexity}
            | {"bytes": self.bytes(row).value, "wrong": self.wrong(row).value}
            for row, trial in enumerate(self.trials)
        ]
        return super().result() | {"shrink": rows}

    def cost(self, original: Any, index: int) -> Cost:
        sizes, rates = (
            [fact(run, index).value for run in (original, self)] for fact in (Shrinking.bytes, Shrinking.wrong)
        )
        return Cost(say("cost.shrink", size=sizes[0], new_size=sizes[1], rate=rates[0], new_rate=rates[1]))


start = Shrinking

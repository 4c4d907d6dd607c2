"""Estimation by counting as a run: tally the first sentences word by word, count the rest, then divide."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.sequences import counting as engine
from tui_nlp.engines.sequences.tagger import Numbered, Tagger, from_numbers, number
from tui_nlp.engines.sequences.viterbi import log, viterbi
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.trellis import facts
from tui_nlp.lessons.trellis.counts import Corpus, Tally
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice, check_size
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.lessons.trellis.narration import joined, no_path
from tui_nlp.lessons.trellis.run import path_cost
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.parameters import START_COLUMN, Parameters, matrix, move_at, place_of
from tui_nlp.lessons.viterbi.tagged import TaggerHmm
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Ref, Role, Row, TokenLine, Tokens

WALKED = 24  # words of the corpus that get a step each
DIVIDED = 30  # words of the sentence whose probabilities get a step each


class CountingRun(Run):
    """Refs ("so_far", n, …) are the counts after n words, with the rest of the ref as `Tally` has it."""

    def __init__(self, lattice: Lattice, hmm: TaggerHmm, decodes: bool) -> None:
        self.decodes = decodes  # whether the method "viterbi" would use the model that is counted here
        self.lattice, self.hmm, self.parameters = lattice, hmm, Parameters(lattice)
        self.corpus = corpus = hmm.tally.corpus
        self.walked = 0 if corpus is None else int(max(corpus.ends[corpus.ends <= WALKED], default=WALKED))
        self.vocabulary = [] if corpus is None else list(dict.fromkeys(corpus.symbols[: self.walked].tolist()))
        self.path = viterbi(log(hmm.start), log(hmm.transition), log(hmm.emission)).path  # before any fork
        self.divided = self._divided()

    def _divided(self) -> list[Ref]:
        """Every parameter of a small model; of a large one, those along the sentence's best path."""
        hmm, states = self.hmm, range(len(self.hmm.states))
        if len(states) <= FEW_STATES:
            moves = [("start", j) for j in states], [("transition", i, j) for i in states for j in states]
            return [*moves[0], *moves[1], *(("emission", t, j) for t in self.parameters.positions[:8] for j in states)]
        path = (hmm.emission.argmax(axis=1) if self.path is None else self.path)[:DIVIDED].tolist()
        refs: list[Ref] = []
        for t, state in enumerate(path):
            refs += [("transition", path[t - 1], state) if t else ("start", state), ("emission", t, state)]
        return list(dict.fromkeys(refs))

    def __len__(self) -> int:
        return bool(self.walked) + self.walked + 1 + len(self.divided)

    @property
    def totals_step(self) -> int:
        return self.walked + bool(self.walked)

    def phases(self) -> Sequence[int]:
        firsts = [] if self.corpus is None else np.flatnonzero(self.corpus.first[: self.walked]).tolist()
        return sorted({0, *(token + 1 for token in firsts), self.totals_step, self.totals_step + 1})

    def step(self, index: int) -> Step:
        if index < self.totals_step:
            return self._tallying(index)
        return self._totals() if index == self.totals_step else self._dividing(index)

    def _prefix(self, n: int) -> tuple[Corpus, engine.Counts]:
        """The first n words of the corpus, and their counts."""
        corpus, tagger = self.corpus, self.hmm.tagger
        assert corpus is not None
        lengths = np.diff(np.minimum(corpus.ends[: n + 1], n), prepend=0)
        part = Corpus(corpus.states[:n], corpus.symbols[:n], lengths, corpus.lines)
        return part, engine.count(part.states, part.symbols, lengths, len(tagger.tags), len(tagger.words))

    def _tally(self, n: int) -> Tally:
        corpus, counts = self._prefix(n)
        return Tally(self.hmm.states, self.hmm.tagger.words, counts, corpus)

    def _tallying(self, n: int) -> Step:
        """The step that counts the nth word; for 0, the empty tables."""
        corpus, tagger, tally = self.corpus, self.hmm.tagger, self._tally(n)
        assert corpus is not None
        token = max(n - 1, 0)
        state, symbol = int(corpus.states[token]), int(corpus.symbols[token])
        move: Ref = ("start", state) if corpus.first[token] else ("transition", int(corpus.states[token - 1]), state)
        places = place_of(move), (state, self.vocabulary.index(symbol))

        def cell(term: Term, lit: bool) -> Cell:
            return _count_cell(term, lit and n > 0, ("so_far", n))

        tables = self._tables(
            lambda *place: cell(_move_count(tally, move_at(*place)), place == places[0]),
            [tagger.words[word][:20] for word in self.vocabulary],
            lambda *place: cell(tally.term("emits", place[0], self.vocabulary[place[1]]), place == places[1]),
            places,
        )
        picture = Column(tables, self._training_sentences(corpus, token, n > 0))
        anchor = Anchor(engine.count, "emission" if n else "first", lambda: self._prefix(max(n, 1)))
        if not n:
            return Step(picture, say("count.opening"), anchor=anchor)
        words = {"word": tagger.words[symbol][:20], "tag": tagger.tags[state], "before": tagger.tags[int(move[1])]}
        formula = self.explain(("so_far", n, *(_move_count(tally, move).ref or ())[1:]))
        return Step(picture, say("count.first" if move[0] == "start" else "count.next", **words), formula, anchor)

    def _tables(
        self,
        move: Callable[[int, int], Cell],
        words: Sequence[str],
        emitted: Callable[[int, int], Cell],
        places: Sequence[tuple[int, int]] = ((0, 0), (0, 0)),
    ) -> Row:
        states, width = (
            self.hmm.states,
            len(f"{self.hmm.tagger.counts.emission.sum():,}") if self.parameters.width else 0,
        )
        return Row(
            matrix(say("count.moves"), [START_COLUMN, *states], states, move, places[0], width),
            matrix(say("count.emissions"), words, states, emitted, places[1], width),
        )

    def _training_sentences(self, corpus: Corpus, token: int, begun: bool) -> Tokens:
        """All that get steps, with one token lit."""
        now, last = np.searchsorted(corpus.ends, [token, self.walked - 1], side="right").tolist()
        lines = [self._line(corpus, which, token if begun and which == now else None) for which in range(last + 1)]
        return Tokens("", lines, now)

    def _line(self, corpus: Corpus, which: int, token: int | None) -> TokenLine:
        tagger, length = self.hmm.tagger, int(corpus.lengths[which])
        first = int(corpus.ends[which]) - length
        at = -1 if token is None else token - first

        def word(t: int) -> Cell:
            return Cell(tagger.words[corpus.symbols[first + t]], Role.ACTIVE if t == at else Role.PLAIN)

        def tag(t: int) -> Cell:
            return Cell(tagger.tags[corpus.states[first + t]], Role.READ if at - 1 <= t <= at else Role.MUTED)

        label = Cell(say("count.sentence", number=which + 1))
        return TokenLine(label, Lazy(length, word), max(at, 0), Lazy(length, tag))

    def _own_sentence(self, at: int) -> Tokens:
        """The sentence to be tagged, with the tags that the model gives it."""
        lattice, path = self.lattice, self.lattice.path
        words = Lazy(lattice.length, lambda t: Cell(lattice.hmm.word(t), Role.READ if t == at else Role.PLAIN))
        tags = Lazy(lattice.length, lambda t: Cell("–" if path is None else lattice.states[path[t]], Role.MUTED))
        return Tokens("", [TokenLine(Cell(say("count.to_tag")), words, max(at, 0), tags)], height=2)

    def _all_counts(self, read: Ref = ()) -> Row:
        """With the count behind one parameter marked."""
        hmm, positions = self.hmm, self.parameters.positions

        def cell(term: Term, parameter: Ref) -> Cell:
            return _count_cell(term)._replace(role=Role.READ) if parameter == read else _count_cell(term)

        return self._tables(
            lambda *place: cell(_move_count(hmm.tally, move_at(*place)), move_at(*place)),
            self.parameters.words,
            lambda row, column: cell(hmm.emitted(positions[column], row), ("emission", positions[column], row)),
        )

    def _totals(self) -> Step:
        counts = self.hmm.tagger.counts
        sizes = {"sentences": int(counts.start.sum()), "words": int(counts.emission.sum())}
        walked = [Extra(self._training_sentences(self.corpus, 0, False))] if self.corpus else []
        picture = Column(self._all_counts(), self._own_sentence(-1), *walked)
        return Step(picture, say("count.totals", **sizes), anchor=self._add_k(counts.transition, "smoothed"))

    def _add_k(self, counts: Any, variable: str) -> Anchor:
        return Anchor(engine.add_k, variable, lambda: engine.add_k(counts, self.hmm.tagger.k))

    def _dividing(self, index: int) -> Step:
        ref, hmm = self.divided[index - self.totals_step - 1], self.hmm
        first, last, emits = int(ref[1]), int(ref[-1]), ref[0] == "emission"
        moves = self.parameters.moves(() if emits else [ref], Role.ACTIVE)
        emissions = self.parameters.emissions((first, last) if emits else None, Role.ACTIVE)
        counts = [self._all_counts(ref)] if len(hmm.states) <= FEW_STATES else []
        picture = Column(Row(moves, emissions), *counts, self._own_sentence(first if emits else -1))
        if emits:
            anchor = Anchor(Tagger.emission, "probabilities", lambda: hmm.tagger.emission(hmm.observations))
        else:
            anchor = self._add_k(getattr(hmm.tagger.counts, str(ref[0])), "probabilities")
        link = Link(say("link.decode"), {"method": "viterbi"}) if self.decodes and index == len(self) - 1 else None
        return Step(picture, self._division(ref), self.explain(ref), anchor, None, self.lattice.knobs(index, ref), link)

    def _division(self, ref: Ref) -> Text:
        hmm, first, tag = self.hmm, int(ref[1]), self.hmm.states[int(ref[-1])]
        if self.lattice.changes.probability(ref) != hmm.probability(ref):
            return say("count.changed")
        if ref[0] == "emission":
            part, whole = hmm.emitted(first, int(ref[2])).value, hmm.tally.term("state", ref[2]).value
            return hmm.about(first) or say("count.emission", part=part, whole=whole, tag=tag, word=hmm.word(first))
        part = _move_count(hmm.tally, ref).value
        whole = hmm.tally.term(*(("sentences",) if ref[0] == "start" else ("followed", first))).value
        said = say(f"count.{ref[0]}", part=part, whole=whole, tag=tag, before=hmm.states[first])
        return said if part else joined(said, say("count.smoothed" if hmm.tagger.k else "count.zero"))

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "so_far":
            return self._tally(int(ref[1])).explain(("count", *ref[2:]))._replace(ref=ref)
        return facts.explain(self.lattice, ref)

    def result(self) -> dict[str, Any]:
        counts, tables = self.hmm.tagger.counts, self.lattice.changes.tables
        estimated = {"start": tables["start"], "transition": tables["transition"]}
        estimated["emission"] = tables["emission"][self.parameters.positions].T
        words = list(self.parameters.first_seen)
        counted = {"start": counts.start, "transition": counts.transition}
        counted["emission"] = self.hmm.tagger.emission_counts(words).T
        return {
            "symbols": words,
            "counts": {name: table.tolist() for name, table in counted.items()},
            "estimated": {name: table.tolist() for name, table in estimated.items()},
        }

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(path_cost(self.lattice, original.lattice))


def counted_along_path(hmm: Hmm, k: float | None) -> TaggerHmm:
    """A typed model has no corpus, so its observations, with their gold states or its best path, are made one."""
    lattice = Lattice(hmm)
    if not (labels := hmm.gold or lattice.path_names()):
        raise InputError(say("error.cannot_learn", problem=no_path(lattice)))
    used, lengths = set(labels), np.array([len(labels)])
    check_size(len(labels), len(used))
    names = tuple(name for name in dict.fromkeys([*hmm.states, *labels]) if name in used)
    words, states = number([hmm.observations]), Numbered(names, np.array([names.index(name) for name in labels]))
    tagger = dataclasses.replace(from_numbers(words, states, [len(labels)]), k=k or 0.0)
    return TaggerHmm(tagger, Corpus(states.numbers, words.numbers, lengths, np.array([1])), hmm.observations)


def _move_count(tally: Tally, move: Ref) -> Term:
    return tally.term("starts" if move[0] == "start" else "pairs", *move[1:])


def _count_cell(count: Term, lit: bool = False, prefix: Ref = ()) -> Cell:
    assert count.ref is not None and isinstance(count.value, int)
    role = Role.ACTIVE if lit else Role.PLAIN if count.value else Role.MUTED
    return Cell(count.value, role, (*prefix, *count.ref[1:]) if prefix else count.ref)

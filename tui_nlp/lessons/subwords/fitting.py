"""The steps of training the unigram model: seeding, the two halves of EM, and pruning."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.words import unigram
from tui_nlp.engines.words import unigram_training as engine
from tui_nlp.engines.words.unigram import Floats
from tui_nlp.language import Text
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.lattice_facts import LatticeFacts
from tui_nlp.lessons.subwords.lattices import SPAN, lattice_view
from tui_nlp.lessons.subwords.panels import FEW_WORDS, chip, commonest, count_knobs, words_view
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Extra, Role, Row, Series, Tokens

LISTED = 24  # pieces in a list
LISTED_PRUNED = 8  # those that were nearest to being kept


def _least(values: Floats, count: int) -> list[int]:
    among = np.flatnonzero(values <= np.partition(values, min(count, len(values)) - 1)[:count].max())
    return among[np.argsort(values[among], kind="stable")][:count].tolist()


def _brief(value: object) -> float:
    return float(f"{value:.3g}")


class Fitting:
    def __init__(self, facts: LatticeFacts) -> None:
        self.facts, self.stages, self.history = facts, facts.subwords.stages, facts.training.history
        self.pieces = self.stages[0].model.pieces
        halves = {"seed": ("seed",), "em": ("expect", "maximise"), "prune": ("prune",)}
        self.script = [(half, number) for number, stage in enumerate(self.stages) for half in halves[stage.kind]]

    def __len__(self) -> int:
        return len(self.script)

    def phases(self) -> Sequence[int]:
        return [index for index, (half, _) in enumerate(self.script) if half in ("seed", "prune")]

    def step(self, index: int) -> Step:
        half, stage = self.script[index]
        return getattr(self, f"_{half}")(stage, index)

    @cached_property
    def shown(self) -> list[int]:
        """The words to watch: frequent ones that are long enough to have a choice of cuts."""
        words = self.history.words
        if len(words) <= FEW_WORDS:
            return commonest(self.history)
        fitting = np.array([6 <= len(word) <= SPAN for word in words])
        return _least(-self.history.frequencies * (fitting + 1e-9), FEW_WORDS)

    @cached_property
    def watched(self) -> str:
        return max((self.history.words[word] for word in self.shown[:6]), key=lambda word: min(len(word), 7))

    def _words(self, stage: int) -> Tokens:
        def cut(word: int) -> list[Cell]:
            pieces = self.facts.paths(stage, self.history.words[word][:100]).best.path.piece
            return [chip(self.pieces[piece]) for piece in pieces[:50].tolist()]

        return words_view(self.history, self.shown, cut, say("view.best_cuts"))._replace(width=30, most_width=44)

    def _curve(self, stage: int) -> Curve:
        turns = [number for number, other in enumerate(self.stages) if other.kind == "em"]
        values = [self.stages[turn].log_likelihood for turn in turns]
        done, x = sum(turn <= stage for turn in turns), list(range(1, len(turns) + 1))
        series = [Series("ln L", x[:done], values[:done], Role.ACTIVE, ("likelihood", turns[done - 1]))]
        marks = [
            at + 0.5 for at, turn in enumerate(turns[1:], 1) if self.stages[turn - 1].kind == "prune" and at < done
        ]
        limits = (min(values), max(*values, min(values) + 1e-6))
        return Curve(say("view.curve"), series, (1, len(turns)), limits, say("view.iteration"), marks)

    def _probabilities(self, stage: int, pieces: Sequence[int], lit: int) -> Bars:
        facts, bars = self.facts, []
        for piece in pieces:
            terms = [
                facts.count_term(stage, piece),
                *(facts.probability_term(at, piece) for at in (stage - 1, stage) if at >= 0),
            ]
            cells = [Cell(_brief(term.value), ref=term.ref) for term in terms]
            role = Role.ACTIVE if piece == lit else Role.PLAIN
            cells = [Cell(short(self.pieces[piece], 10)), *cells[:-1], cells[-1]._replace(role=role)]
            bars.append(Bar(cells, float(np.exp(self.stages[stage].model.scores[piece])), role))
        columns: list[Text] = [say("view.piece"), "c", *[say("view.before")] * (stage > 0), "p"]
        widths = (7, 6, 6, 6)[: len(columns)]
        return Bars(say("view.probabilities"), bars, columns, None, pieces.index(lit), widths, note_width=0)

    def _seed(self, stage: int, index: int) -> Step:
        history, counts = self.history, self.stages[0].counts
        pieces = _least(-counts, LISTED)
        picture = Row(self._probabilities(0, pieces, pieces[0]), self._words(0))
        narration = say("step.seed", pieces=len(counts), size=self.facts.training.asked)
        most = engine.SEEDS_PER_PIECE * self.facts.training.asked
        anchor = Anchor(engine.seed, "best", lambda: engine.seed(history.words, history.frequencies, most))
        return Step(picture, narration, self.facts.probability(0, pieces[0]), anchor, knobs=count_knobs(history))

    def _expect(self, stage: int, index: int) -> Step:
        word, history = self.watched, self.history
        paths = self.facts.paths(stage - 1, word)
        edges = range(paths.into(min(len(word), SPAN)).stop)
        likely = sorted(edges, key=lambda edge: -paths.shares[edge])[:LISTED]

        def share(edge: int) -> Cell:
            return Cell(round(float(paths.shares[edge]), 2), ref=("share", stage - 1, word, edge))

        def label(edge: int) -> Cell:
            return share(edge)._replace(content=f"{paths.shares[edge]:4.0%} {short(paths.text(edge), 10)}")

        lattice = lattice_view(paths, say("view.shares", word=short(word, 12)), likely, label, share)
        main = Row(lattice._replace(heat=(0, 1), height=11), self._words(stage - 1))
        picture = Column(main, Extra(self._curve(stage)))
        names = {"word": short(word), "piece": short(paths.text(likely[0])), "share": paths.shares[likely[0]]}

        def call() -> object:
            lattice = unigram.lattice_of(history.words, paths.model)
            return engine.expected_counts(lattice, lattice.reversed(), history.frequencies, paths.model)

        anchor, fact = Anchor(engine.expected_counts, "shares", call), self.facts.share(stage - 1, word, likely[0])
        return Step(picture, say("step.expect", **names), fact, anchor)

    def _maximise(self, stage: int, index: int) -> Step:
        now, before = self.stages[stage], self.stages[stage - 1]
        pieces = [piece for piece in _least(-now.counts, LISTED) if now.counts[piece]]
        gains = np.exp(now.model.scores[pieces]) - np.exp(before.model.scores[pieces])
        lit, is_settled = pieces[int(gains.argmax())], abs(gains).max() < 1e-3 * np.exp(now.model.scores[pieces[0]])
        picture = Row(self._probabilities(stage, pieces, lit), Column(self._curve(stage), Extra(self._words(stage))))
        key = "step.fitted" if stage == len(self.stages) - 1 else "step.settled" if is_settled else "step.maximise"
        narration = say(key, piece=short(self.pieces[lit]), size=int(np.count_nonzero(now.counts)))
        anchor = Anchor(engine.normalised, "probabilities", lambda: engine.normalised(self.pieces, now.counts))
        return Step(picture, narration, self.facts.probability(stage, lit), anchor)

    def _prune(self, stage: int, index: int) -> Step:
        now, before = self.stages[stage], self.stages[stage - 1]
        assert now.losses is not None
        losses, left = now.losses, int(np.count_nonzero(now.counts))
        dropped = int(np.count_nonzero(before.counts)) - left
        pieces = [piece for piece in _least(losses, dropped + LISTED // 2) if losses[piece] < np.inf]
        last, pieces = pieces[dropped - 1], pieces[max(dropped - LISTED_PRUNED, 0) :]
        owner, parts = engine.substitutes(before.model, np.array(pieces))
        bars = []
        for at, piece in enumerate(pieces):
            role, count = Role.PLAIN if now.counts[piece] else Role.WRONG, self.facts.count_term(stage, piece)
            instead = " ".join(self.pieces[part] for part in parts[owner == at].tolist())
            cells = [Cell(short(self.pieces[piece], 12), role), Cell(short(instead, 18), Role.MUTED)]
            cells += [Cell(_brief(count.value), ref=count.ref), Cell(_brief(losses[piece]), ref=("loss", stage, piece))]
            bars.append(Bar(cells, float(losses[piece]), role))
        columns = (say("view.piece"), say("view.instead"), "c", say("view.loss"))
        main = Bars(say("view.losses"), bars, columns, None, pieces.index(last), (8, 10, 7, 7), note_width=0)
        options = [
            Option(say("decision.keep", piece=short(self.pieces[piece])), Fork(index, "keep", (self.pieces[piece],)))
            for piece in reversed(pieces)
            if not now.counts[piece]
        ]
        narration = say("step.prune", dropped=dropped, left=left, piece=short(self.pieces[last]))
        anchor = Anchor(engine.prune, "dropped", lambda: engine.prune(before.counts, losses, dropped))
        decision = Decision(say("decision.prune"), options)
        picture = Row(main, Extra(Column(self._curve(stage), self._words(stage))))
        return Step(picture, narration, self.facts.loss(stage, last), anchor, decision)

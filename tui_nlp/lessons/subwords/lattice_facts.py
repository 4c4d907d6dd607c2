"""Why the unigram model's numbers are what they are: from a loss to the counts, and from those to each lattice."""

from __future__ import annotations

import math
from functools import cached_property, lru_cache

import numpy as np

from tui_nlp.engines.words import unigram, unigram_training
from tui_nlp.engines.words.unigram import Floats, Lattice, Unigram
from tui_nlp.language import subscript
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.facts import WordFacts
from tui_nlp.lessons.subwords.models import Model
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply, evaluate

FINAL = -1  # the stage of the finished model
LOGS_BELOW = -200  # a word less likely than e to this power is shown in logarithms
MOST_WORDS = 4  # spelled out in an expected count


class Paths:
    """One word's lattice, with all that is read from it."""

    def __init__(self, word: str, model: Unigram) -> None:
        self.word, self.model = word, model
        self.lattice = unigram.lattice_of([word], model)
        self.source, self.target, self.piece = (field.tolist() for field in self.lattice.edges[:3])
        self.best = unigram.viterbi(self.lattice, model)
        self.scores = model.edge_scores(self.lattice.edges.piece)
        self.logs = self.best.scores.min() < LOGS_BELOW

    @cached_property
    def forward(self) -> Floats:
        return unigram.sweep(self.lattice, self.model, np.logaddexp)

    @cached_property
    def backward(self) -> Floats:
        return unigram.sweep(self.lattice.reversed(), self.model, np.logaddexp)

    @cached_property
    def shares(self) -> Floats:
        return unigram_training.posteriors(self.lattice, self.forward, self.backward, self.model)

    def into(self, place: int) -> range:
        return range(*np.searchsorted(self.lattice.edges.target, [place, place + 1]))

    def text(self, edge: int) -> str:
        return self.word[self.source[edge] : self.target[edge]]

    def shown(self, score: float) -> float:
        return float(score) if self.logs else math.exp(score)


class LatticeFacts(WordFacts):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.paths = lru_cache(maxsize=16)(lambda stage, word: Paths(word, self.model_at(stage)))

    def model_at(self, stage: int) -> Unigram:
        model = self.subwords.vocabulary if stage == FINAL else self.subwords.stages[stage].model
        assert isinstance(model, Unigram)
        return model

    def probability_term(self, stage: int, piece: int) -> Term:
        model = self.model_at(stage)
        name = short(model.pieces[piece]) if piece < len(model.pieces) else model.unknown
        return Term(math.exp(model.edge_scores(np.array([piece]))[0]), f"p({name})", ("probability", stage, piece))

    def probability_knob(self, piece: int, step: int = 0) -> Knob:
        model, name = self.model_at(FINAL), self.probability_term(FINAL, piece).name
        return Knob(name, Fork(step, "probability", (model.pieces[piece],), float(np.exp(model.scores[piece]))))

    def probability(self, stage: int, piece: int) -> Fact:
        model, stages, term = self.model_at(stage), self.subwords.stages, self.probability_term(stage, piece)
        fact = Fact(("probability", stage, piece), term.name, term.value)
        if piece == len(model.pieces):
            return fact._replace(note=say("why.penalty"))
        if stage == FINAL:
            fact = fact._replace(knob=self.probability_knob(piece))
            if not stages or model.pieces[piece] in self.subwords.edited:
                return fact._replace(
                    note=say("why.edited" if model.pieces[piece] in self.subwords.edited else "why.given")
                )
            stage, piece = len(stages) - 1, stages[-1].model.pieces.index(model.pieces[piece])
        return fact._replace(expression=self.count_term(stage, piece) / self.mass(stage).term())

    def mass(self, stage: int) -> Fact:
        return Fact(("mass", stage), "Σ c", float(self.subwords.stages[stage].counts.sum()), note=say("why.mass"))

    def count_term(self, stage: int, piece: int) -> Term:
        stages = self.subwords.stages
        stage -= stages[stage].kind == "prune"  # which keeps the counts before it
        name = f"c({short(stages[stage].model.pieces[piece])})"
        return Term(float(stages[stage].counts[piece]), name, ("count", stage, piece))

    def holders(self, piece: str) -> list[int]:
        return [number for number, word in enumerate(self.training.history.words) if piece in word]

    def _uses(self, stage: int, piece: int, words: list[int]) -> Floats:
        """How often each word holds a piece or, after the start, is expected to use it."""
        model = self.model_at(max(stage - 1, 0))
        lattice: Lattice = unigram.lattice_of([self.training.history.words[word] for word in words], model)
        shares = np.ones(len(lattice.edges.piece))
        if stage:
            forward, backward = (unigram.sweep(way, model, np.logaddexp) for way in (lattice, lattice.reversed()))
            shares = unigram_training.posteriors(lattice, forward, backward, model)
        owner = np.searchsorted(lattice.starts, lattice.edges.source, "right") - 1
        return np.bincount(owner, shares * (lattice.edges.piece == piece), len(words)).astype(float)

    def count(self, stage: int, piece: int, skip: int = 0) -> Fact:
        history, term = self.training.history, self.count_term(stage, piece)
        words = self.holders(self.model_at(stage).pieces[piece])
        uses = self._uses(stage, piece, words)
        parts = uses * history.frequencies[words]
        order, terms = np.argsort(-parts, kind="stable")[skip:].tolist(), list[Expression]()
        for at in order[:MOST_WORDS]:
            word = history.words[words[at]]
            frequency = Term(int(history.frequencies[words[at]]), f"f({short(word)})", ("word", words[at]))
            terms.append(frequency * Term(float(uses[at]), "", ("uses", stage, words[at], piece) if stage else None))
        if rest := order[MOST_WORDS:]:
            ref = ("count", stage, piece, skip + MOST_WORDS)
            terms.append(Term(float(parts[rest].sum()), say("name.others", words=len(rest)), ref))
        expression, rule = apply("+", *terms), say("rule.expected" if stage else "rule.occurrences")
        if skip:
            name = say("name.others", words=len(order))
            return Fact(("count", stage, piece, skip), name, float(parts[order].sum()), expression, rule)
        if parts.sum() < unigram_training.LEAST_COUNT:
            expression = apply("max", expression, unigram_training.LEAST_COUNT)
        return Fact(("count", stage, piece), term.name, term.value, expression, rule)

    def uses(self, stage: int, number: int, piece: int) -> Fact:
        word = self.training.history.words[number]
        paths = self.paths(stage - 1, word)
        edges = [edge for edge, other in enumerate(paths.piece) if other == piece]
        shares = [Term(float(paths.shares[edge]), "", ("share", stage - 1, word, edge)) for edge in edges]
        name = say("name.uses", piece=short(paths.text(edges[0])), word=short(word))
        return Fact(("uses", stage, number, piece), name, float(paths.shares[edges].sum()), apply("+", *shares))

    def share(self, stage: int, word: str, edge: int) -> Fact:
        paths = self.paths(stage, word)
        name, note = say("name.share", piece=short(paths.text(edge))), say("why.share", word=short(word))
        fact = Fact(("share", stage, word, edge), name, float(paths.shares[edge]), note=note)
        if paths.logs:
            return fact
        before, after = self.reach(stage, word, paths.source[edge]), self.reach(stage, word, paths.target[edge], 1)
        through = apply("*", before.term(), self.probability_term(stage, paths.piece[edge]), after.term())
        return fact._replace(expression=through / self.reach(stage, word, len(word)).term(), rule=say("rule.share"))

    def reach(self, stage: int, word: str, place: int, backwards: int = 0) -> Fact:
        """The probability of all the cuts of a word's start, or of its end."""
        paths = self.paths(stage, word)
        totals, near, far = (
            (paths.backward, paths.source, paths.target) if backwards else (paths.forward, paths.target, paths.source)
        )

        def term(at: int) -> Term:
            part = short(word[at:] if backwards else word[:at])
            return Term(
                paths.shown(totals[at]),
                f"{'ln ' * int(paths.logs)}P({part})" if part else "1",
                ("reach", stage, word, at, backwards),
            )

        fact = Fact(
            ("reach", stage, word, place, backwards), term(place).name, term(place).value, note=say("why.reach")
        )
        edges = [] if paths.logs else [edge for edge, end in enumerate(near) if end == place]
        ways = [term(far[edge]) * self.probability_term(stage, paths.piece[edge]) for edge in edges]
        return fact._replace(expression=apply("+", *ways), rule=say("rule.reach")) if ways else fact

    def likelihood(self, stage: int) -> Fact:
        value = self.subwords.stages[stage].log_likelihood
        return Fact(("likelihood", stage), "ln L", value, note=say("why.likelihood"))

    def substitutes(self, stage: int, piece: int) -> list[int]:
        return unigram_training.substitutes(self.model_at(stage - 1), np.array([piece]))[1].tolist()

    def instead(self, stage: int, piece: int) -> Fact:
        """ln of the probability of a piece's substitutes, once they have taken over its count."""
        parts, count, pieces = (
            self.substitutes(stage, piece),
            self.count_term(stage, piece),
            self.model_at(stage).pieces,
        )
        total = self.mass(stage - 1).term() + count * (len(parts) - 1)
        expression = apply("+", *(apply("ln", (self.count_term(stage, part) + count) / total) for part in parts))
        cut = short(" ".join(pieces[part] for part in parts), 20)
        note, rule = say("why.loss", parts=cut), say("rule.instead")
        return Fact(("instead", stage, piece), f"ln p′({cut})", evaluate(expression), expression, rule, note)

    def loss(self, stage: int, piece: int) -> Fact:
        losses, count = self.subwords.stages[stage].losses, self.count_term(stage, piece)
        assert losses is not None
        expression = count * (apply("ln", self.probability_term(stage - 1, piece)) - self.instead(stage, piece).term())
        name = say("name.loss", piece=short(self.model_at(stage).pieces[piece]))
        return Fact(("loss", stage, piece), name, float(losses[piece]), expression)

    def best_term(self, word: str, place: int) -> Term:
        paths = self.paths(FINAL, word)
        return Term(paths.shown(paths.best.scores[place]), f"δ{subscript(place)}", ("best", word, place))

    def way(self, word: str, edge: int) -> Fact:
        paths = self.paths(FINAL, word)
        before, piece = self.best_term(word, paths.source[edge]), self.probability_term(FINAL, paths.piece[edge])
        value = paths.shown(paths.best.scores[paths.source[edge]] + paths.scores[edge])
        expression = before + apply("ln", piece) if paths.logs else before * piece
        return Fact(("way", word, edge), say("name.way", piece=short(paths.text(edge))), value, expression)

    def best(self, word: str, place: int) -> Fact:
        paths, term = self.paths(FINAL, word), self.best_term(word, place)
        fact = Fact(("best", word, place), term.name, term.value)
        if not place:
            return fact._replace(note=say("why.start"))
        ways = [way for edge in paths.into(place) if (way := self.way(word, edge).expression)]
        rule = say("rule.best_logs" if paths.logs else "rule.best")
        return fact._replace(expression=apply("max", *ways) if len(ways) > 1 else ways[0], rule=rule)

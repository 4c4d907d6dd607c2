"""The network learning, with the n-gram beside it on held-out text and on one sentence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.meaning.similarity import principal_axes, unit
from tui_nlp.engines.neural.language_model import FIRST_OUTCOME, Model
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import Weights, finish
from tui_nlp.engines.words import ngram_model
from tui_nlp.engines.words.ngram_counts import END, START, UNKNOWN
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import Trainer
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.neural_lm.evaluation import Evaluation
from tui_nlp.lessons.neural_lm.facts import Case, PredictionFacts, case_of
from tui_nlp.lessons.neural_lm.models import TINY, Setup, rival, saved
from tui_nlp.lessons.neural_lm.sentence import Sentence, evidence_for, places_of
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.run import Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Curve,
    Extra,
    Lazy,
    Picture,
    Point,
    Ref,
    Role,
    Row,
    Scatter,
    Series,
    Table,
)

GUESSES = 8
QUICK = 3 * 10**7  # updates × weights; a longer training starts by itself
OVERFITTED = 0.15  # nats above the best held-out loss so far
CLEARLY = 2  # times as probable


class Snapshot(NamedTuple):
    chances: list[float]  # of each word of the sentence
    guesses: list[tuple[int, float]]  # the likeliest outcomes at the watched position
    places: list[list[float]]  # of the mapped words


def take_snapshot(model: Model, stream: Array, at: int, mapped: Sequence[int], weights: Weights) -> Snapshot:
    model = model._replace(weights={name: constant(weight.data.astype(float)) for name, weight in weights.items()})
    p = model.next_word([model.vocabulary.words[word] for word in stream[1 : at + 1]])[FIRST_OUTCOME:]
    rows = unit(model.weights["E"].data[list(mapped)])
    centred = np.pad(rows - rows.mean(axis=0), ((0, 0), (0, 1)))  # a plane needs two dimensions
    return Snapshot(
        np.exp2(-finish(model.scoring(stream))).tolist(),
        [(word, float(p[word])) for word in ngram_model.likeliest(p, GUESSES).tolist()],
        (centred @ principal_axes(centred)).tolist(),
    )


class TrainingRun(LiveRun, PredictionFacts):
    compared = "held_out"

    def __init__(
        self, setup: Setup, trainer: Trainer, sentence: Sentence, position: int | None, groups: Sequence[Sequence[int]]
    ) -> None:
        self.corpus, self.network = setup.corpus, setup.network
        size = sum(array.size for array in trainer.learner.initial.values())
        super().__init__(trainer, hurried=size * setup.schedule.updates > QUICK)
        self.sentence, self.words, self.activation = (
            sentence,
            self.corpus.vocabulary.words,
            self.network.shape.activation,
        )
        self.outcomes, self.tints = (
            self.words[FIRST_OUTCOME:],
            {word: n for n, group in enumerate(groups) for word in group},
        )
        self.rival, self.order = rival(self.corpus, self.network.shape.context), self.network.shape.context + 1
        self.counted = ngram_model.probabilities(self.rival, sentence.stream)
        known = np.where(np.isin(sentence.words, (END, UNKNOWN)), 1, self.counted)
        known[: self.order - 1] += 1  # a word with a whole context shows more
        self.at = sentence.checked(position) if position else int(known.argmin())  # where counts do worst
        self.rival_name = say("rival", order=self.order)
        self.evaluation: Evaluation | None = None
        self.heading = say("heading", words=len(self.outcomes))
        self.remarks = [*sentence.remarks, *self.corpus.remarks]
        self._case: tuple[tuple[int, int], Case] | None = None

    @cached_property
    def rival_loss(self) -> float:
        return float(-np.log(ngram_model.probabilities(self.rival, self.corpus.held_out)).mean())

    def model(self) -> Model:
        return self.network.model(self.trainer.weights(self.trainer.steps))

    @property
    def ready(self) -> int:
        return min(super().ready, len(self) - bool(self.evaluation and not self.evaluation.finished))

    def work(self) -> None:
        if self.evaluation and super().ready == len(self):
            self.evaluation.work()
        else:
            super().work()

    def report(self) -> Report | None:
        return self.evaluation.report(len(self) - 1) if self.evaluation and self.finished else None

    def saved(self) -> bytes:
        if self.trainer.diverged_at(len(self)):
            raise InputError(say("error.diverged"))
        return saved(self.model(), self.corpus.cut)

    def result(self) -> dict[str, Any]:
        last = len(self) - 1
        found = {"perplexity": self.perplexity(last), "ngram_perplexity": math.exp(self.rival_loss)}
        found |= self.evaluation.result() if self.evaluation else {}
        words = {"tokens": [self.words[word] for word in self.sentence.words], "vocabulary": len(self.outcomes)}
        chances = {"probabilities": self.snapshot(last).chances, "ngram_probabilities": self.counted}
        return found | words | chances | super().result()

    def perplexity(self, step: int) -> float:
        loss = self.score(step, "held_out")
        return math.exp(loss) if loss < 709 else math.inf

    def snapshot(self, step: int) -> Snapshot:
        watched = self.sentence.stream, self.at, tuple(self.tints)
        reader = partial(take_snapshot, self.network.model({}), *watched)
        return self.trainer.read(step, (watched[0].tobytes(), *watched[1:]), reader)

    def case(self, step: int, at: int) -> Case:
        if self._case is None or self._case[0] != (step, at):
            weights, sentence = self.trainer.weights(step), self.sentence
            self._case = (step, at), case_of(weights, sentence.contexts[at], sentence.target(at), self.activation)
        return self._case[1]

    def formula(self, index: int) -> Fact:
        return self.explain(("perplexity", index))

    def link(self, index: int) -> Link:
        return Link(say("link"), {"magnify": index, "position": self.at + 1})

    def phrase(self, words: Sequence[int]) -> str:
        return " ".join(self.words[word] for word in words)

    def narration(self, index: int) -> Text:
        if not index:
            return say("tell.start", rival=self.rival_name)
        if self.evaluation and index == len(self) - 1:
            return say("tell.tested", rival=self.rival_name, **self.evaluation.result())
        losses = [self.score(step, "held_out") for step in range(index + 1)]
        best, gram = int(np.argmin(losses)), self.sentence.grams[self.at]
        if self.score(index) > 1.1 * self.score(0):
            return say("tell.overshoot")
        if losses[-1] > losses[best] + OVERFITTED and self.score(index) < min(self.score(best), losses[best]):
            return say("tell.overfit", best=self.perplexity(best), updates=self.updates_done(best))
        ours, theirs = self.snapshot(index).chances[self.at], float(self.counted[self.at])
        seen = len(places_of(self.corpus, gram))
        learned = ours > CLEARLY * max(theirs, self.snapshot(0).chances[self.at])  # more than its frequency gives
        key = "seen" if seen else "generalises" if learned else "unseen"
        values = {"gram": self.phrase(gram), "word": self.words[gram[-1]], "context": self.phrase(gram[:-1])}
        return say(
            f"tell.{key}",
            **values,
            ours=float(f"{ours:.2g}"),
            theirs=float(f"{theirs:.2g}"),
            seen=seen,
            rival=self.rival_name,
        )

    def picture(self, index: int) -> Picture:
        seen = self.snapshot(index)
        left = Column(self._curve(index), self._perplexities(index))
        return Row(left, Column(self._sentence(index, seen), self._guesses(index, seen)), Extra(self._map(index, seen)))

    def y_range(self, name: str) -> tuple[float, float]:
        top = max(self.score(0), self.score(0, "held_out"), self.rival_loss)
        floor = 0 if len(self.corpus.stream) <= TINY else max(math.floor(0.7 * self.rival_loss), 0)
        return floor, math.ceil(2 * top) / 2 if math.isfinite(top) else 10

    def _curve(self, index: int) -> Curve:
        level = Series("", (0, self.trainer.schedule.updates), [self.rival_loss] * 2, Role.PENDING)
        learned = self.series(index, "loss", Role.READ, say("series.training"))
        unseen = self.series(index, "held_out", Role.ACTIVE, say("series.held_out"))
        return self.plot(say("title.loss", rival=self.rival_name), [level, learned, unseen], self.y_range("loss"))

    def _perplexities(self, index: int) -> Bars:
        ours, theirs = self.perplexity(index), math.exp(self.rival_loss)
        role = Role.CHOSEN if ours < theirs else Role.PLAIN
        bars = [
            Bar([Cell(say("network")), Cell(ours, role, ("perplexity", index))], ours, Role.ACTIVE),
            Bar([Cell(self.rival_name), Cell(theirs, ref=("rival_perplexity",))], theirs),
        ]
        return Bars(say("title.perplexity"), bars, (), max(self.perplexity(0), theirs), widths=(7, 6), note_width=0)

    def _sentence(self, index: int, seen: Snapshot) -> Table:
        sentence = self.sentence

        def row(at: int) -> list[Cell]:
            ours, theirs, count = seen.chances[at], self.counted[at], len(places_of(self.corpus, sentence.grams[at]))
            return [
                Cell(
                    float(f"{ours:.2g}"),
                    Role.ACTIVE if at == self.at else Role.PLAIN,
                    ("p", index, at, sentence.target(at)),
                ),
                Cell(float(f"{theirs:.2g}"), Role.READ if at == self.at else Role.PLAIN, ("counted", at)),
                Cell(count, Role.PLAIN if count else Role.AT_RISK, ("seen", at)),
            ]

        labels = [Cell(self.words[word]) for word in sentence.words]
        columns = [Cell(say("network")), Cell(self.rival_name), Cell(say("column.seen"))]
        return Table(say("title.sentence"), columns, labels, Lazy(len(labels), row), (self.at, 0), 7, least_rows=5)

    def _guesses(self, index: int, seen: Snapshot) -> Bars:
        bars = []
        for word, p in seen.guesses:
            role = Role.CHOSEN if word == self.sentence.target(self.at) else Role.PLAIN
            bars.append(
                Bar([Cell(self.outcomes[word], role), Cell(f"{p:.3f}", ref=("p", index, self.at, word))], p, role)
            )
        context = [word for word in self.sentence.contexts[self.at] if word != START] or [START]
        return Bars(say("title.guesses", context=self.phrase(context)[-24:]), bars, widths=(10, 5), note_width=0)

    def _map(self, index: int, seen: Snapshot) -> Scatter:
        points = [
            Point(x, y, Cell(self.words[word], ref=("weight", index, "E", word), tint=tint))
            for (word, tint), (x, y) in zip(self.tints.items(), seen.places, strict=True)
        ]
        return Scatter(say("title.map"), points, (-1.4, 1.4), (-1.4, 1.4), axes=True)

    def score_fact(self, step: int, name: str) -> Fact:
        fact = super().score_fact(step, name)
        count = int((self.corpus.held_out != START).sum())
        return fact._replace(note=say("why.held_out", count=count)) if name == "held_out" else fact

    def why_perplexity(self, ref: Ref, step: int) -> Fact:
        return Fact(
            ref, say("name.perplexity"), self.perplexity(step), apply("exp", self.term("score", step, "held_out"))
        )

    def why_rival_loss(self, ref: Ref) -> Fact:
        return Fact(ref, say("name.rival_loss"), self.rival_loss, note=say("why.rival", order=self.order))

    def why_rival_perplexity(self, ref: Ref) -> Fact:
        return Fact(ref, say("name.perplexity"), math.exp(self.rival_loss), apply("exp", self.term("rival_loss")))

    def why_seen(self, ref: Ref, at: int) -> Fact:
        gram = self.sentence.grams[at]
        lines = evidence_for(self.corpus, gram)
        return Fact(ref, f"C({self.phrase(gram)})", len(lines), note=say("why.seen"), evidence=lines)

    def why_counted(self, ref: Ref, at: int) -> Fact:
        """The note and the evidence are for the longest n-gram that was seen."""
        gram = self.sentence.grams[at]
        part = next((gram[n:] for n in range(len(gram)) if len(places_of(self.corpus, gram[n:]))), gram[-1:])
        lines = evidence_for(self.corpus, part)
        note = say("why.counted" if part == gram else "why.backed_off", gram=self.phrase(part), count=len(lines))
        name = f"P({self.words[gram[-1]]} | {self.phrase(gram[:-1])})"
        return Fact(ref, name, float(self.counted[at]), note=note, evidence=lines)

"""`--bootstrap`: a step for each training on a resampled corpus, and a word's neighbours by their mean cosine."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.meaning.bootstrap import Sampled, average, resample, train_sample
from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import cosines, nearest
from tui_nlp.engines.meaning.skipgram import word_vectors
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.snapshot import NEIGHBOURS
from tui_nlp.lessons.word2vec.trainer import Trainer, read_change
from tui_nlp.lessons.word2vec.vectors_run import as_value
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost, Progress, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.training import BUDGET, work_slice
from tui_nlp.steps.views import Cell, Extra, Ref, Role, Row, Table

SENTENCES_SHOWN, WORDS_SHOWN = 20, 8
CLOSE = 5  # the neighbours that two samples are asked to agree on


class Samples:
    """The trainings, one at each of these learning rates. They are kept, so that another word costs nothing."""

    def __init__(self, trainer: Trainer, rates: tuple[float, ...], kept: str) -> None:
        self.trainer, self.rates, self.done = trainer, rates, list[Sampled]()
        self.job = self._train(kept)

    def _train(self, kept: str) -> Generator[None, None, None]:
        plan = self.trainer.plan
        for number, rate in enumerate(self.rates, 1):
            found = yield from train_sample(plan.with_settings(plan.settings._replace(learning_rate=rate)), number)
            self.done.append(found._replace(weights=(word_vectors(found.weights, kept),)))


_samples = lru_cache(maxsize=2)(Samples)


class BootstrapRun(Run):
    """Sample n is step n. A ref names a sample, or how many samples count, and then a word."""

    forks_depend_on_history = False

    def __init__(self, trainer: Trainer, count: int, kept: str, word: int, forks: Sequence[Fork]) -> None:
        plan, rates = trainer.plan, [trainer.plan.settings.learning_rate] * count
        most = BUDGET // (4 * plan.vocabulary * plan.settings.dimensions * (1 + (kept == "joined")))
        if count > most:
            raise InputError(say("bootstrap.too_many", limit=most))
        for fork in sorted(forks, key=lambda fork: fork.step):
            if fork.change != "learning_rate" or fork.target:
                raise InputError(say("error.fork", change=fork.change, changes=("learning_rate",)))
            rates = [read_change(fork) if number >= fork.step else rate for number, rate in enumerate(rates, 1)]
        self.samples, self.corpus, self.words = _samples(trainer, tuple(rates), kept), plan.corpus, plan.corpus.words
        self.word, self.count, self.seed = word, count, plan.settings.seed
        self.heading = say("bootstrap.heading", model=say(f"model.{plan.name}"))
        self.similarity, self.averaged = lru_cache(maxsize=count)(self._similarity), lru_cache(maxsize=2)(self._average)

    def __len__(self) -> int:
        return self.count + 1

    @property
    def ready(self) -> int:
        return len(self.samples.done) + 1

    def work(self) -> None:
        work_slice(self.samples.job)

    def progress(self) -> Progress:
        return Progress(len(self.samples.done) / self.count, say("bootstrap.progress", number=self.ready))

    def _vectors(self, sample: int) -> Floats:
        return self.samples.done[sample - 1].weights[0]

    def _similarity(self, sample: int) -> Floats:
        return cosines(self._vectors(sample)[self.word], self._vectors(sample)).astype(float)

    def _average(self, samples: int) -> tuple[Floats, Floats]:
        return average(np.array([self.similarity(sample) for sample in range(1, samples + 1)]))

    def _nearest(self, samples: int, count: int) -> list[int]:
        return nearest(self.averaged(samples)[0], count, [self.word])

    def _close(self, sample: int) -> list[int]:
        return nearest(self.similarity(sample), CLOSE, [self.word])

    def step(self, index: int) -> Step:
        ahead = max(index, 1)
        knobs = [Knob(say("knob.learning_rate"), Fork(ahead, "learning_rate", (), self.samples.rates[ahead - 1]))]
        if not index:
            anchor = Anchor(resample, "drawn", lambda: resample(self.corpus, self.seed + 1))
            return Step(self._draws(0), say("bootstrap.start", count=self.count), None, anchor, knobs=knobs)
        fact = self.explain(("mean", index, self._nearest(index, 1)[0]))
        picture = Row(self._cosines(index), Extra(self._draws(index)))
        return Step(
            picture, self._narration(index), fact, Anchor(average, "mean", lambda: self._average(index)), None, knobs
        )

    def _narration(self, index: int) -> Text:
        sample = self.samples.done[index - 1]
        if sample.diverged:
            return say("bootstrap.diverged", number=index)
        if index == 1:
            return say("bootstrap.first", missed=float((sample.times == 0).mean()))
        if index < self.count:
            shared = set(self._close(index)) & set(self._close(index - 1))
            return say("bootstrap.next", number=index, shared=len(shared), count=len(self._close(index)))
        best = self._nearest(index, 1)[0]
        wins = sum(self._close(number)[0] == best for number in range(1, index + 1))
        return say("bootstrap.last", word=self.words[best], wins=wins, count=index)

    def _headings(self, index: int) -> list[Cell]:
        return [Cell(f"#{n}", Role.READ if n == index else Role.PLAIN) for n in range(1, self.count + 1)]

    def _cosines(self, index: int) -> Table:
        words, (mean, deviation), rows = self._nearest(index, NEIGHBOURS), self.averaged(index), []
        for place, word in enumerate(words):
            row = [Cell(f"{mean[word]:.3f}", Role.PLAIN if place else Role.ACTIVE, ("mean", index, word))]
            row.append(Cell(f"±{deviation[word]:.3f}", ref=("deviation", index, word)) if index > 1 else Cell())
            for sample in range(1, index + 1):
                row.append(Cell(round(float(self.similarity(sample)[word]), 2), ref=("cos", sample, word)))
            rows.append(row + [Cell(role=Role.PENDING)] * (self.count - index))
        columns = [Cell(say("name.middle")), Cell(say("bootstrap.deviation")), *self._headings(index)]
        title, labels = say("bootstrap.title", word=self.words[self.word]), [Cell(self.words[word]) for word in words]
        return Table(title, columns, labels, rows, (0, index + 1), 6, heat=(0, 1), least_rows=6)

    def _draws(self, index: int) -> Table:
        """The first sentences, and how often each sample drew them."""
        corpus, rows = self.corpus, []
        first = corpus.sentences[: 1000 * SENTENCES_SHOWN]
        for sentence, start in enumerate(np.flatnonzero(np.diff(first, prepend=-1))[:SENTENCES_SHOWN].tolist()):
            span = slice(start, start + WORDS_SHOWN)
            text = " ".join(self.words[word] for word in corpus.tokens[span][corpus.sentences[span] == first[start]])
            times = [
                Cell(int(self.samples.done[n].times[sentence]), ref=("times", n + 1, sentence)) for n in range(index)
            ]
            rows.append([Cell(text), *times, *[Cell(role=Role.PENDING)] * (self.count - index)])
        labels, rows = [row[0] for row in rows], [row[1:] for row in rows]
        return Table(
            say("bootstrap.draws"), self._headings(index), labels, rows, (0, max(index - 1, 0)), 3, heat=(0, 4)
        )

    def explain(self, ref: Ref) -> Fact:
        kind, number, word = str(ref[0]), int(ref[1]), int(ref[2])
        if kind == "times":
            times = int(self.samples.done[number - 1].times[word])
            return Fact(ref, say("column.times"), times, note=say("bootstrap.why_times"))
        if kind == "cos":
            u, v = (Term(as_value(self._vectors(number)[w]), f"v({self.words[w]})") for w in (self.word, word))
            expression = apply("dot", u, v) / (apply("norm", u) * apply("norm", v))
            return Fact(ref, f"#{number}", float(self.similarity(number)[word]), expression, "u · v / (‖u‖ × ‖v‖)")
        each = [self.explain(("cos", sample, word)).term() for sample in range(1, number + 1)]
        mean, deviation = (float(values[word]) for values in self.averaged(number))
        if kind == "sum":
            return Fact(ref, "Σ cos", mean * number, apply("+", *each))
        if kind == "mean":
            total = self.explain(("sum", number, word)).term()
            name = say("bootstrap.mean", word=self.words[word])
            return Fact(ref, name, mean, total / Term(number, "n"), note=say("bootstrap.why_mean"))
        middle = self.explain(("mean", number, word)).term()
        variance = apply("+", *((cosine - middle) ** 2 for cosine in each)) / max(number - 1, 1)
        return Fact(ref, say("bootstrap.deviation"), deviation, apply("√", variance), "√(Σ (cos − m)² / (n − 1))")

    def result(self) -> dict[str, Any]:
        mean, deviation = self.averaged(self.count)
        neighbours = {
            self.words[word]: {
                "mean": float(mean[word]),
                "deviation": float(deviation[word]),
                "cosines": [float(self.similarity(sample)[word]) for sample in range(1, self.count + 1)],
            }
            for word in self._nearest(self.count, NEIGHBOURS)
        }
        diverged = any(sample.diverged for sample in self.samples.done)
        return {"word": self.words[self.word], "bootstrap": neighbours, "diverged": diverged}

    def saved(self) -> str:
        raise InputError(say("bootstrap.no_model"))

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, BootstrapRun) or not (index := min(index, self.ready - 1, original.ready - 1)):
            return Cost(say("cost.none"))
        word = original._nearest(index, 1)[0]
        ours, theirs = (float(run.averaged(index)[0][word]) for run in (self, original))
        return Cost(say("bootstrap.cost", word=self.words[word], ours=ours, theirs=theirs))

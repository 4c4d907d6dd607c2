"""Training as steps: each is a stretch of updates, and shows the vectors as it leaves them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.skipgram import word_vectors
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.text.prose import SEGMENTED
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.corpus_facts import count_fact, noise_fact, rate_fact, setting_fact
from tui_nlp.lessons.word2vec.evaluation import Evaluation
from tui_nlp.lessons.word2vec.snapshot import Snapshot, take_snapshot
from tui_nlp.lessons.word2vec.trainer import Trainer
from tui_nlp.lessons.word2vec.vectors_run import UNTRAINED, VectorsRun
from tui_nlp.lessons.word2vec.vocabulary import Query
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost, Progress
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Curve, Ref, Role, Series

WATCHING_SECONDS = 15  # how long a small corpus takes under Space
MOST_PHASES = 20
QUICK = 0.3  # seconds; a comparison finishes a training this short, to show where both curves lead
UNLEARNED, OVERSHOOT = 0.97, 1.05  # of the untrained loss


def remarks_on(trainer: Trainer, data: Data) -> list[Text]:
    remarks = [remark for remark in trainer.prose.remarks if not data.remarks or remark == SEGMENTED]
    if data.is_starter:
        remarks.append(say("remark.starter"))
    if trainer.plan.shares_negatives:
        remarks.append(say("remark.shared", block=trainer.plan.block, shared=trainer.plan.shared))
    return remarks


class TrainingRun(VectorsRun):
    forks_depend_on_history = False

    def __init__(self, trainer: Trainer, data: Data, query: Query, test: Data | None, kept: str) -> None:
        super().__init__(trainer.vocabulary, query)
        self.trainer, self.timeline, self.settings = trainer, trainer.timeline, trainer.plan.settings
        self.heading, self.remarks = say(f"model.{trainer.plan.name}"), remarks_on(trainer, data)
        self.kept = kept  # of a word's two vectors
        if kept != "centre":
            self.heading = say(f"kept.{kept}", model=self.heading)
        self.hurried = trainer.plan.per_epoch > 1
        trainer.plan.first_loss()  # GloVe counts its table for this, which no key should wait for
        if test:

            def tables() -> tuple[Floats, Floats]:
                trained, untrained = trainer.timeline.state(trainer.steps), trainer.plan.start()
                return word_vectors(trained, kept), word_vectors(untrained, kept)

            if (test, kept) not in trainer.evaluations:
                trainer.evaluations[test, kept] = Evaluation(test, self.vocabulary, tables)
            self.evaluation = trainer.evaluations[test, kept]
            if self.timeline.ready == len(self):  # so that a cached model opens finished, and is not trained again
                trainer.evaluations[test, kept].finish()

    @property
    def pace(self) -> float:  # type: ignore[override]
        return math.inf if self.hurried else max(self.trainer.steps / WATCHING_SECONDS, 1)

    def __len__(self) -> int:
        return self.trainer.steps + 1

    @property
    def ready(self) -> int:
        testing = self.evaluation is not None and not self.evaluation.finished
        return min(self.timeline.ready, len(self) - testing)

    def prepare(self, index: int) -> None:
        self.timeline.prepare(index)

    def reach(self, index: int = -1, watch: Callable[[Progress], None] | None = None) -> None:
        if index:  # the start is always at hand
            self.prepare(index)
        super().reach(index, watch)

    def work(self) -> None:
        if self.timeline.ready < len(self):
            self.trainer.work()
        elif self.evaluation:
            self.evaluation.work()

    def progress(self) -> Progress:
        if self.timeline.ready == len(self):
            return Progress(self.ready / len(self), say("progress.testing"))
        epoch = self.trainer.epoch(self.timeline.trained + 1)
        return Progress(
            self.timeline.trained / len(self), say("progress.epoch", epoch=epoch, epochs=self.settings.epochs)
        )

    def phases(self) -> Sequence[int]:
        ends = [start - 1 for start in self.trainer.epoch_starts]
        return ends[:: math.ceil(len(ends) / MOST_PHASES)]

    def snapshot(self, step: int) -> Snapshot:
        query, kept = self.query, self.kept  # the timeline keeps this reader, and should not keep the run with it
        return self.timeline.read(
            max(step, 0), (query, kept), lambda state: take_snapshot(word_vectors(state, kept), query)
        )

    def final_vectors(self) -> Floats:
        return word_vectors(self.timeline.state(self.trainer.steps), self.kept)

    def result(self) -> dict[str, Any]:
        diverged = self.trainer.diverged_at(len(self))
        result = {"loss": self.trainer.epoch_losses(), "tokens": len(self.trainer.prose.corpus.tokens)}
        return result | super().result() | {"diverged": diverged is not None}

    def saved(self) -> Any:
        if self.trainer.diverged_at(len(self)):
            raise InputError(say("error.diverged"))
        return super().saved()

    def why_missing(self, word: str) -> Text:
        number = self.vocabulary.number(word)
        if number is None:
            return super().why_missing(word)
        count = int(self.trainer.prose.corpus.counts[number])
        return say("missing.rare", word=word, count=count, least=self.settings.min_count)

    def step(self, index: int) -> Step:
        picture = self.picture(index, self._curve([self._series(index, "", Role.ACTIVE)]))
        ahead, outcome = max(index, 1), self.trainer.outcome(index)
        knobs = [knob for name in self.trainer.changes if (knob := setting_fact(self.trainer, ahead, name).knob)]
        link = Link(say("link"), {"magnify": index}) if outcome.pairs else None
        formula = self.explain(("loss", index)) if outcome.pairs or not index else None
        step = Step(picture, self._narration(index), formula, self._anchor(index), None, knobs, link)
        return step if self.trainer.diverged_at(index) else self.through_lens(step, index)

    def _narration(self, index: int) -> Text:
        trainer, outcome = self.trainer, self.trainer.outcome(index)
        if not index:
            return say(self._own("start", "tell"), words=self.vocabulary.size, dimensions=self.settings.dimensions)
        settings = trainer.plan_at(index).settings
        if (at := trainer.diverged_at(index)) is not None:
            rate = trainer.plan_at(at).rate(trainer.chunks(at).start)
            return say("tell.diverged", epoch=trainer.epoch(at), rate=rate)
        rate, untrained = trainer.plan_at(index).rate(trainer.chunks(index).start), trainer.plan_at(index).first_loss()
        rest: Text = self.nearest_text(index)
        if not outcome.pairs:
            rest = say("tell.no_pairs")
        elif outcome.mean > OVERSHOOT * untrained:
            rest = say("tell.overshoot", untrained=untrained)
        elif index == trainer.steps and self.evaluation:
            return say("tell.tested", summary=self.evaluation.finish().summary(), rest=rest)
        elif outcome.mean > UNLEARNED * untrained:
            rest = say("tell.slow" if trainer.plan.samples_negatives else "tell.hardly")
        elif (seen := self.snapshot(index)).answers and len(self.query.watched) < 2:
            answer = seen.answers["allowed"]
            key = "tell.input_wins" if answer in self.query.analogy else "tell.answer"
            rest = say(key, nearest=rest, question=self.question(), word=self.words[answer])
        if any(fork.step == index for fork in trainer.forks):
            key = "tell.forked" if trainer.plan.samples_negatives else "tell.forked_rate"
            rest = say(key, rate=settings.learning_rate, negatives=settings.negatives)
        where = {"epoch": trainer.epoch(index), "epochs": settings.epochs, "pairs": round(outcome.pairs)}
        return say("tell.step", **where, rate=float(f"{rate:.3g}"), rest=rest)

    def _anchor(self, index: int) -> Anchor:
        plan = self.trainer.plan_at(index)
        if not self.trainer.outcome(index).pairs:
            return Anchor(type(plan).first_loss, "loss", plan.first_loss)
        return Anchor(plan.descent, "return", lambda: self.trainer.train_again(index, self.trainer.chunks(index)))

    def _own(self, name: str, usual: str) -> str:
        """The key of this model's own words for something, if it has any."""
        own = f"{self.trainer.plan.name}.{usual}_{name}"
        return own if own in say else f"{usual}.{name}"

    def _series(self, index: int, name: Text, role: Role, explained: bool = True) -> Series:
        index = min(index, len(self.timeline.outcomes))
        steps = [0, *(step for step, outcome in enumerate(self.timeline.outcomes[:index], 1) if outcome.pairs)]
        start = self.trainer.plan_at(1).first_loss()
        losses = [self.timeline.outcomes[step - 1].mean if step else start for step in steps]
        role = Role.WRONG if self.trainer.diverged_at(index) else role
        return Series(
            name, [self._epochs[step] for step in steps], losses, role, ("loss", steps[-1]) if explained else None
        )

    @cached_property
    def _epochs(self) -> list[float]:
        return [self.trainer.epochs_done(step) for step in range(len(self))]

    def _curve(self, series: Sequence[Series], title: Text = "", height: int = 4) -> Curve:
        forks = self.trainer.forks
        top = max(self.trainer.plan_at(step).first_loss() for step in (0, *(fork.step for fork in forks))) or 1
        bottom = min(top / (2.5 if self.hurried else 5), *(min(line.y) for line in series))  # it seldom has to give way
        ticks = 2 if top > 1 else 20
        y_range = math.floor(ticks * bottom) / ticks, math.ceil(ticks * top) / ticks
        marks, title = [self._epochs[fork.step - 1] for fork in forks], title or say("title.loss")
        return Curve(title, series, (0, self.settings.epochs), y_range, say("axis.epoch"), marks, height)

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, TrainingRun):
            return Cost(say("cost.none"))
        index = min(index, self.ready - 1)
        theirs = original._series(index, say("series.original"), Role.READ, explained=False)
        ours = self._series(index, say("series.fork"), Role.ACTIVE)
        negatives = self.trainer.plan_at(max(index, 1)).settings.negatives
        key = "cost.loss" if negatives == self.settings.negatives else "cost.terms"
        summary = say(
            key, ours=ours.y[-1], theirs=theirs.y[-1], terms=1 + negatives, before=1 + self.settings.negatives
        )
        if (at := self.trainer.diverged_at(index)) is not None:
            summary = say("cost.diverged", epoch=self.trainer.epoch(at), theirs=theirs.y[-1])
        elif index < original.ready and (right := self.snapshot(index).right):
            before = original.snapshot(index).right["allowed"]
            summary = say("cost.analogies", loss=summary, ours=right["allowed"], theirs=before, count=self.asked)
        for run in (original, self) if self.trainer.seconds < QUICK else ():
            run.reach()
        ahead = [run._series(len(run), "", Role.PENDING, explained=False) for run in (original, self)]
        return Cost(
            summary,
            self._curve([*(line._replace(role=Role.PENDING) for line in ahead), theirs, ours], say("title.losses"), 0),
        )

    def vector_fact(self, fact: Fact, step: int, word: int) -> Fact:
        if step in (0, UNTRAINED):
            return fact._replace(note=say("why.random"))
        counted = count_fact(self.trainer, word)
        note = say("why.learned", word=self.words[word], count=counted.value, epoch=self.trainer.epoch(step))
        if self.kept != "centre":
            note = say(f"kept.why_{self.kept}", learned=note)
        return fact._replace(note=note, evidence=counted.evidence)

    def _why_noise(self, ref: Ref, word: int) -> Fact:
        return noise_fact(self.trainer, word)

    def _why_count(self, ref: Ref, word: int) -> Fact:
        return count_fact(self.trainer, word)

    def _why_setting(self, ref: Ref, step: int, name: str) -> Fact:
        return setting_fact(self.trainer, step, name)

    def _why_rate(self, ref: Ref, step: int, chunk: int) -> Fact:
        return rate_fact(self.trainer, step, chunk)

    def _why_loss(self, ref: Ref, step: int) -> Fact:
        if not step:
            value = self.trainer.plan_at(1).first_loss()
            if not self.trainer.plan.samples_negatives:
                return Fact(ref, say("name.loss"), value, note=say(self._own("start", "why")))
            negatives = setting_fact(self.trainer, 1, "negatives").term()
            return Fact(ref, say("name.loss"), value, (Term(1) + negatives) * apply("ln", 2), note=say("why.start"))
        total, pairs = (self.explain((name, step)).term() for name in ("total", "pairs"))
        return Fact(ref, say("name.loss"), self.trainer.outcome(step).mean, total / pairs)

    def _why_total(self, ref: Ref, step: int) -> Fact:
        return Fact(ref, say("name.total"), self.trainer.outcome(step).total, note=say(self._own("total", "why")))

    def _why_pairs(self, ref: Ref, step: int) -> Fact:
        key, pairs = self._own("pairs", "why"), self.trainer.outcome(step).pairs
        key = "why.pairs_shared" if key == "why.pairs" and self.trainer.plan.shares_negatives else key
        value = int(pairs) if pairs.is_integer() else pairs
        return Fact(ref, say("name.pairs"), value, note=say(key, window=self.settings.window))

"""One update that training really made, from its window in the text to the batch that it was added with."""

from __future__ import annotations

from functools import cached_property

from tui_nlp.engines.meaning.magnify import Caught, catch_update, find_sample
from tui_nlp.engines.meaning.negative_sampling import Update, update_pair
from tui_nlp.engines.meaning.skipgram import Plan
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.corpus_facts import (
    count_fact,
    frequency_fact,
    keep_fact,
    noise_fact,
    rate_fact,
    sentence_around,
    setting_fact,
)  # fmt: skip
from tui_nlp.lessons.word2vec.trainer import Trainer, copy_of
from tui_nlp.lessons.word2vec.update_run import Stage, UpdateRun
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Progress
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Picture, Ref, Role, TokenLine, Tokens

WORD_FACTS = {"count": count_fact, "frequency": frequency_fact, "keep": keep_fact, "noise": noise_fact}


class MagnifiedRun(UpdateRun):
    """The window and the negatives follow from the seed alone, so they show while training catches up."""

    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        if training_step > trainer.steps:
            raise InputError(say("error.step", name="magnify", step=training_step, last=trainer.steps))
        self.trainer, self.training_step, self.plan = trainer, training_step, trainer.plan_at(training_step)
        sample = find_sample(self.plan, trainer.chunks(training_step), word)
        if sample is None:
            raise InputError(say("error.no_update", step=training_step))
        corpus, drawn = self.plan.corpus, sample.draws.tolist()
        self.sample, self.centre, self.rows = (
            sample,
            int(corpus.tokens[sample.centre_position]),
            list(dict.fromkeys(drawn)),
        )
        self.centre_word, self.context_words = corpus.words[self.centre], [corpus.words[row] for row in self.rows]
        self.draws, self.weights = [self.rows.index(word) for word in drawn], sample.weights.tolist()
        self.heading = say("heading_magnified", epoch=sample.chunk // self.plan.per_epoch + 1)
        vectors: list[Ref] = [("v", 0), *(("u", 0, row) for row in range(len(self.rows)))]
        self.opening = [Stage(("window",), ()), Stage(("negatives",), vectors)]
        self.closing = [Stage(("batch",), ())]

    @cached_property
    def caught(self) -> Caught:
        return self._catch()

    def _catch(self) -> Caught:
        weights = copy_of(self.trainer.timeline.state(self.training_step - 1))
        return catch_update(weights, self.plan, self.trainer.chunks(self.training_step).start, self.sample)

    @property
    def update(self) -> Update:
        return self.caught.update

    @property
    def ready(self) -> int:
        trained = self.training_step == 1 or self.trainer.timeline.trained >= self.training_step - 1
        return len(self) if trained else 1

    def work(self) -> None:
        self.trainer.work()

    def progress(self) -> Progress:
        return Progress(min(self.trainer.timeline.trained / self.training_step, 1), say("progress.catching_up"))

    def origin(self, fact: Fact, row: int | None) -> Fact:
        counted = count_fact(self.trainer, self.centre if row is None else self.rows[row])
        return fact._replace(note=say("why.so_far"), evidence=counted.evidence)

    def rate(self) -> Fact:
        return rate_fact(self.trainer, self.training_step, self.sample.chunk)

    def explain(self, ref: Ref) -> Fact:
        if ref[0] in WORD_FACTS:
            return WORD_FACTS[str(ref[0])](self.trainer, int(ref[1]))
        return self.rate() if ref[0] == "rate" else super().explain(ref)

    def _why_setting(self, ref: Ref, step: int, name: str) -> Fact:
        return setting_fact(self.trainer, step, name)._replace(knob=None)  # forks are made in the training's own steps

    def _why_batch(self, ref: Ref) -> Fact:
        loss = update_pair(*self.caught.after_batch, self.draws, 0, self.weights).loss
        return Fact(ref, say("name.after_batch"), loss, note=say("why.batch"))

    def label(self, draw: int) -> Cell:
        return super().label(draw)._replace(ref=("noise" if draw else "count", self.rows[self.draws[draw]]))

    def step(self, index: int) -> Step:
        kind, plan, sample = self.stages[index].ref[0], self.plan, self.sample
        anchor = Anchor(Plan.draw, "kept", lambda: plan.draw(sample.chunk))
        narration: Text
        if kind == "window":
            fact = self.explain(("keep", self.centre))
            narration = say("update.window", centre=self.centre_word, word=self.word(0), window=plan.settings.window)
        elif kind == "negatives":
            fact, key = (
                self.explain(("noise", self.rows[self.draws[1]])),
                "shared" if plan.shares_negatives else "negatives",
            )
            narration = say(f"update.{key}", count=len(self.draws) - 1, k=plan.settings.negatives, block=plan.block)
            anchor = Anchor(Plan.draw, "return", anchor.call, occurrence=int(not plan.shares_negatives))
        elif kind == "batch":
            fact, pairs = self.explain(("batch",)), self.caught.batch_pairs
            made = pairs and not self.trainer.outcome(self.training_step - 1).diverged
            narration = (
                say("update.batch", pairs=round(pairs), before=self.update.loss) if made else say("update.refused")
            )
            anchor = Anchor(catch_update, "return", self._catch)
        else:
            return super().step(index)
        return Step(self.picture(index, fact), narration, fact, anchor)

    def picture(self, index: int, fact: Fact | None, *above: Picture) -> Picture:
        return super().picture(index, fact, self._window)

    @cached_property
    def _window(self) -> Tokens:
        corpus, sample, reach = self.plan.corpus, self.sample, self.plan.settings.window
        near = sentence_around(
            self.trainer, sample.centre_position, 4 * reach + abs(sample.centre_position - sample.context_position)
        )
        kept = sorted(set(near) & set(sample.kept.tolist()))
        centre = kept.index(sample.centre_position)
        cells = []
        for position in near:
            word = int(corpus.tokens[position])
            inside = position in kept and abs(kept.index(position) - centre) <= reach
            role = {sample.centre_position: Role.ACTIVE, sample.context_position: Role.CHOSEN}.get(position)
            role = role or (Role.READ if inside else Role.PLAIN if position in kept else Role.MUTED)
            text = corpus.words[word] if position in kept else f"({corpus.words[word]})"
            cells.append(Cell(text, role, ("keep", word)))
        line = int(self.trainer.prose.lines[corpus.sentences[sample.centre_position]])
        return Tokens(say("title.window", line=line), [TokenLine(Cell(), cells, near.index(sample.centre_position))])

"""What every magnified update shares: its step of training, the wait for that step, and its window in the text."""

from __future__ import annotations

from functools import cached_property

from tui_nlp.engines.meaning.magnify import Sample
from tui_nlp.errors import InputError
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
from tui_nlp.lessons.word2vec.trainer import Trainer
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Progress, Run
from tui_nlp.steps.training import State
from tui_nlp.steps.views import Cell, Ref, Role, TokenLine, Tokens

WORD_FACTS = {"count": count_fact, "frequency": frequency_fact, "keep": keep_fact, "noise": noise_fact}


class Magnifier(Run):
    """Step 0 follows from the seed alone, so it shows while training catches up."""

    sample: Sample
    chunk: int

    def __init__(self, trainer: Trainer, training_step: int) -> None:
        if training_step > trainer.steps:
            raise InputError(say("error.step", name="magnify", step=training_step, last=trainer.steps))
        self.trainer, self.training_step, self.plan = trainer, training_step, trainer.plan_at(training_step)

    def take(self, sample: Sample | None) -> Sample:
        if sample is None:
            raise InputError(say("error.no_update", step=self.training_step))
        self.sample = sample
        self.begin_at(sample.chunk)
        return sample

    def begin_at(self, chunk: int) -> None:
        self.chunk, self.heading = chunk, say("heading_magnified", epoch=chunk // self.plan.per_epoch + 1)

    def state_before(self) -> State:
        """The tables as the step began. Copy what is to be kept."""
        return self.trainer.timeline.state(self.training_step - 1)

    @property
    def ready(self) -> int:
        trained = self.training_step == 1 or self.trainer.timeline.trained >= self.training_step - 1
        return len(self) if trained else 1

    def work(self) -> None:
        self.trainer.work()

    def progress(self) -> Progress:
        return Progress(min(self.trainer.timeline.trained / self.training_step, 1), say("progress.catching_up"))

    def rate(self) -> Fact:
        return rate_fact(self.trainer, self.training_step, self.chunk)

    def learned(self, fact: Fact, word: int) -> Fact:
        return fact._replace(note=say("why.step_began"), evidence=count_fact(self.trainer, word).evidence)

    def explain(self, ref: Ref) -> Fact:
        kind, *where = ref
        if kind in WORD_FACTS:
            return WORD_FACTS[str(kind)](self.trainer, int(ref[1]))
        return self.rate() if kind == "rate" else getattr(self, f"_why_{kind}")(ref, *where)

    def _why_setting(self, ref: Ref, step: int, name: str) -> Fact:
        return setting_fact(self.trainer, step, name)._replace(knob=None)  # forks are made in the training's own steps

    @cached_property
    def window(self) -> Tokens:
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

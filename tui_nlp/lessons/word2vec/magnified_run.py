"""One update that training really made, from its window in the text to the batch that it was added with."""

from __future__ import annotations

from functools import cached_property

from tui_nlp.engines.meaning.magnify import Caught, Sample, catch_update, find_sample
from tui_nlp.engines.meaning.negative_sampling import Update, update_pair
from tui_nlp.engines.meaning.skipgram import Plan
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.corpus_facts import count_fact
from tui_nlp.lessons.word2vec.magnifier import Magnifier
from tui_nlp.lessons.word2vec.trainer import Trainer, copy_of
from tui_nlp.lessons.word2vec.update_run import Stage, UpdateRun
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Picture, Ref


class MagnifiedRun(Magnifier, UpdateRun):
    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        super().__init__(trainer, training_step)
        sample = self.take(self.find(word))
        corpus, drawn = self.plan.corpus, sample.draws.tolist()
        self.centre, self.rows = int(corpus.tokens[sample.centre_position]), list(dict.fromkeys(drawn))
        self.centre_word, self.context_words = corpus.words[self.centre], [corpus.words[row] for row in self.rows]
        self.draws, self.weights = [self.rows.index(word) for word in drawn], sample.weights.tolist()
        vectors: list[Ref] = [("v", 0), *(("u", 0, row) for row in range(len(self.rows)))]
        self.opening = [Stage(("window",), ()), Stage(("negatives",), vectors)]
        self.closing = [Stage(("batch",), ())]

    def find(self, word: int | None) -> Sample | None:
        return find_sample(self.plan, self.trainer.chunks(self.training_step), word)

    def drawing(self, negatives: bool = False) -> Anchor:
        """Where the window, or the negatives, were drawn."""
        plan, chunk = self.plan, self.chunk
        if negatives:
            return Anchor(Plan.draw, "return", lambda: plan.draw(chunk), occurrence=int(not plan.shares_negatives))
        return Anchor(Plan.subsampled, "kept", lambda: plan.subsampled(chunk))

    @cached_property
    def caught(self) -> Caught:
        return self._catch()

    def _catch(self) -> Caught:
        weights = copy_of(self.state_before())
        return catch_update(weights, self.plan, self.trainer.chunks(self.training_step).start, self.sample)

    @property
    def update(self) -> Update:
        return self.caught.update

    def origin(self, fact: Fact, row: int | None) -> Fact:
        counted = count_fact(self.trainer, self.centre if row is None else self.rows[row])
        return fact._replace(note=say("why.so_far"), evidence=counted.evidence)

    def _why_batch(self, ref: Ref) -> Fact:
        loss = update_pair(*self.caught.after_batch, self.draws, 0, self.weights).loss
        return Fact(ref, say("name.after_batch"), loss, note=say("why.batch"))

    def label(self, draw: int) -> Cell:
        return super().label(draw)._replace(ref=("noise" if draw else "count", self.rows[self.draws[draw]]))

    def step(self, index: int) -> Step:
        kind, plan, anchor = self.stages[index].ref[0], self.plan, self.drawing()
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
            anchor = self.drawing(negatives=True)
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
        return super().picture(index, fact, self.window)

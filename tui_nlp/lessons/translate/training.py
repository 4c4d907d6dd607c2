"""A translator in training: one sentence's alignment and translation, beside the curves. The last step is the test."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural.encoder_decoder import Design
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.translation import BackTranslator, Model, Translator, batch_loss
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import Source, Trainer, trainer_for
from tui_nlp.lessons.translate import corpus, say
from tui_nlp.lessons.translate.corpus import Recipe
from tui_nlp.lessons.translate.heading import heading_of
from tui_nlp.lessons.translate.one_sentence import Test, Watching
from tui_nlp.lessons.translate.watching import Look, look_at
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Picture, Role, Row, Series, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.lesson import Input

STEPS, MANY_PAIRS = 24, 1_000


@lru_cache(maxsize=8)
def _test(trainer: Trainer, recipe: Recipe, data: Data | None, width: int) -> Test:
    pairs = corpus.pairs_in(data, recipe.swap)[0] if data else corpus.corpus_of(recipe).held_out
    return Test(pairs, partial(_trained, trainer), width)


def _trained(trainer: Trainer) -> Model:
    assert isinstance(trainer.network, Translator)
    return trainer.network.model(trainer.weights(trainer.steps))


class TrainingRun(LiveRun, Watching):
    compared = "bleu"

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        recipe = Recipe(
            given.task, given.train, given.swap, given.pairs, given.back_translate, given.monolingual, given.merges
        )
        self.corpus, self.width = corpus.corpus_of(recipe), given.beam_width
        large = len(self.corpus.pairs) > MANY_PAIRS
        design = Design(given.model, given.width or (64 if large else 32))
        if given.model != "transformer":
            design = design._replace(context=given.context, bilinear=given.bilinear)
        if given.model == "transformer" and design.width % 2:
            raise InputError(say("error.width"))
        self.network = corpus.translator(recipe, design)
        updates, rate = given.updates or corpus.usual_updates(self.network), 0.01 if large else 0.02
        rate = rate if given.learning_rate is None else given.learning_rate
        schedule = Schedule(updates, rate, clip=1, decay=True, warm_up=updates // 20, seed=given.seed)
        self.baseline = trainer_for(self.network, schedule, STEPS) if self.corpus.monolingual else None
        if self.baseline:
            self.network = corpus.back_translator(recipe, design, schedule)
        hurried = bool(large or given.test or given.text)
        # Made-up sources are no part of the weights, so a training with them is not kept.
        source = None if self.baseline else Source("translate", given.train, (*recipe[2:], design))
        super().__init__(trainer_for(self.network, schedule, STEPS, forks, source), hurried)
        self.test = _test(self.trainer, recipe, given.test, self.width)
        self.heading = heading_of(design)
        self.idle_settings = ("context",) if given.model == "transformer" else ()
        self.remarks = [*self.corpus.remarks, *(corpus.pairs_in(given.test, given.swap)[1] if given.test else ())]
        if given.test and (seen := len(set(self.test.pairs) & set(self.corpus.pairs))):
            self.remarks.append(say("remark.seen", count=seen))
        self.subwords, self.design = self.corpus.subwords, design
        self.watch(given)

    @property
    def ready(self) -> int:
        trained = min(trainer.timeline.ready for trainer in (self.trainer, self.baseline) if trainer)
        return min(trained, len(self) - (self.test.done is None))

    def work(self) -> None:
        behind = min(filter(None, (self.trainer, self.baseline)), key=lambda trainer: trainer.timeline.ready)
        if behind.timeline.ready < len(self):
            behind.timeline.work()
        else:
            work_slice(self.test.job)

    def look(self, index: int) -> Look:
        network, source, reference = self.network, self.source, self.reference
        width = self.width if index == len(self) - 1 else 1
        if width > 1:
            return _last_look(self.trainer, self.sentences, width)
        if not index:  # random weights never stop by themselves, and a few of their tokens show enough
            return self._first_look
        return self.trainer.read(index, self.sentences, lambda w: look_at(network.model(w), source, reference, 1))

    @cached_property
    def _first_look(self) -> Look:
        with np.errstate(all="ignore"):
            return look_at(
                self.network.model(self.trainer.weights(0)), self.source, self.reference, 1, len(self.source)
            )

    def picture(self, index: int) -> Picture:
        look, tested = self.look(index), self.test.done if index == len(self) - 1 else None
        main = self._map(index, look) if look.attention else self._forcing(index, look)
        side = tested.bars() if tested and not look.attention and not self.baseline else self._bleu_curve(index)
        more = Row(self.curve(index, ("loss", "held_out")), *[self._forcing(index, look)] * bool(look.attention))
        return Column(Row(main, side), self._made_up(index) or self._lines(look), Extra(more))

    def series(self, index: int, name: str = "loss", role: Role = Role.ACTIVE, label: Text | None = None) -> Series:
        """Held-out scores join the curves with the first step, so that the start need not wait for translations."""
        if index or name == "loss":
            return super().series(index, name, role, label)
        return Series(self.score_name(name) if label is None else label, (), (), role)

    def _bleu_curve(self, index: int) -> Curve:
        series = [self.series(index, "bleu", Role.ACTIVE, say("series.with") if self.baseline else "")]
        if self.baseline:
            scores = [self.baseline.outcome(step).scores["bleu"] for step in range(len(series[0].x))]
            series.append(series[0]._replace(name=say("series.without"), y=scores, role=Role.READ, ref=None))
        return self.plot(say("name.bleu"), series, self.y_range("bleu"))

    def _made_up(self, index: int) -> Tokens | None:
        """One of the pairs that back-translation makes."""
        if not isinstance(self.network, BackTranslator):
            return None
        place = index % len(self.network.monolingual)
        real = self._cells(self.network.monolingual[place])
        made_up = self._cells(self.network.made_up[place]) if self._mixing(index) else []
        lines = [TokenLine(Cell(say("row.real")), real), TokenLine(Cell(say("row.made_up")), made_up)]
        return Tokens("", lines, label_width=8)

    def _mixing(self, index: int) -> bool:
        network = self.network
        return (
            isinstance(network, BackTranslator)
            and self.updates_done(index) > network.first + 1
            and bool(network.made_up)
        )

    def y_range(self, name: str) -> tuple[float, float]:
        return (0, 100 if len(self.corpus.pairs) <= MANY_PAIRS else 30) if name == "bleu" else super().y_range(name)

    def score_name(self, name: str) -> Text:
        return say("name.bleu") if name == "bleu" else super().score_name(name)

    def score_fact(self, step: int, name: str) -> Fact:
        fact = super().score_fact(step, name)
        return fact._replace(note=say("why.bleu", count=len(self.network.held_out))) if name == "bleu" else fact

    def narration(self, index: int) -> Text:
        look, tested = self.look(index), self.test.done
        if not index:
            return say("tell.untrained", pairs=len(self.corpus.pairs), size=len(self.corpus.subwords.tokens))
        if self.baseline:
            values = {"ours": self.score(index, "bleu"), "theirs": self.baseline.outcome(index).scores["bleu"]}
            counts = {"pairs": len(self.corpus.pairs), "count": len(self.corpus.monolingual)}
            return say("tell.mixing" if self._mixing(index) else "tell.real_only", **values, **counts)
        if tested and index == len(self) - 1:
            return self._scored(tested)
        right = int((look.guesses == look.target).sum())
        if not look.attention:
            return say("tell.bottleneck", size=self.network.design.width, right=right, count=len(look.target))
        t, s = divmod(int(look.alignment.argmax()), len(self.source))
        names = {"target": self._names(look.target)[t][:16], "source": self._names(self.source)[s][:16]}
        return say("tell.attention", **names, weight=look.alignment[t, s], mean=look.alignment.max(axis=1).mean())

    def anchor(self, index: int) -> Anchor:
        return Anchor(batch_loss, "loss", lambda: self.trainer.redo(index))

    def saved(self) -> bytes:
        from tui_nlp.lessons.translate.saved import saved

        return saved(_trained(self.trainer))

    def result(self) -> dict[str, Any]:
        found = super().result() | self.outcome() | {"pairs": len(self.corpus.pairs)}
        if self.baseline:
            found["bleu_with"] = self.score(len(self) - 1, "bleu")
            found["bleu_without"] = self.baseline.outcome(len(self) - 1).scores["bleu"]
        return found


@lru_cache(maxsize=8)
def _last_look(trainer: Trainer, sentences: tuple[str, ...], width: int) -> Look:
    """With the beam, which would be too slow for every step."""
    model = _trained(trainer)
    source, *references = model.subwords.encode(sentences)
    return look_at(model, source, references[0] if references else None, width)

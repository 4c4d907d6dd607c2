"""A tiny transformer language model, watched on one sentence as it trains."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.neural.transformer_lm import SMALL, Model, TransformerLm
from tui_nlp.engines.words.ngram_counts import Vocabulary
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.attention import corpus, say
from tui_nlp.lessons.attention.probe import Probe, Probed, Reading, typed_history, unknown_remarks
from tui_nlp.lessons.attention.sizes import TRAINABLE
from tui_nlp.lessons.attention.testing import Tested
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import trainer_for
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Picture

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input

STEPS, USUAL_UPDATES, FILE_UPDATES = 30, 180, 1000


@lru_cache(maxsize=6)
def _network(source: Data | str, config: Config) -> tuple[TransformerLm, corpus.Corpus]:
    text = corpus.made(source) if isinstance(source, str) else corpus.read(source)
    if text.summarises:  # a pair cut in two would leave its summary without its text
        longest, limit = (
            max(map(len, (*text.sentences, *text.held_out))) + 1,
            config.positions or TRAINABLE["positions"],
        )
        if longest > limit:
            raise InputError(say("error.long_pair", found=longest, limit=limit))
        config = config._replace(positions=config.positions or longest)
    return TransformerLm(Vocabulary(text.words), text.sentences, config, text.held_out), text


def _config(given: Input) -> Config:
    for name, limit in TRAINABLE.items():
        if (getattr(given, name) or 0) > limit:
            raise InputError(say("error.too_large", name=name, limit=limit))
    width, heads = given.hidden or SMALL.width, given.heads or SMALL.heads
    if width % heads:
        raise InputError(say("error.heads", heads=heads, width=width))
    config = Config(given.layers or SMALL.layers, width, heads, given.feed_forward or 2 * width)
    return config._replace(
        positions=given.positions or 0, norm=given.norm or "pre", biases=given.biases, tied=given.tied
    )


class LearningRun(LiveRun, Probed, Tested):
    idle_settings = ("causal", "by")

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        self.network, self.corpus = _network(given.train or given.task or "", _config(given))
        updates = given.updates or (FILE_UPDATES if given.train else USUAL_UPDATES)
        schedule = Schedule(updates, given.learning_rate, clip=1.0, decay=True, warm_up=updates // 20, seed=given.seed)
        trainer = trainer_for(self.network, schedule, max(STEPS, min(updates // 10, 500)), forks)
        super().__init__(trainer, hurried=bool(given.test))
        vocabulary, positions = self.network.vocabulary, self.network.config.positions
        chosen = self.take_test(given.test, given.sentence, self.corpus.cut, self.corpus.summarises, positions)
        self.history = self.corpus.opening()[: positions - 1] if chosen is None else chosen
        if given.text.strip():
            self.history = typed_history(given.text, vocabulary, self.corpus.cut, self.corpus.summarises, positions)
        self.compared = "held_out" if self.corpus.held_out else "loss"
        self.heading = say("heading.summariser" if self.corpus.summarises else "heading.model")
        self.remarks = (*self.corpus.remarks, *unknown_remarks(self.history, vocabulary))
        self._probes = lru_cache(maxsize=2)(self._probe)

    def _probe(self, step: int) -> Probe:
        model = self.network.model(self.trainer.weights(step))
        return Probe(model, self.history, step, lambda *target: self.explain(("weight", step, *target)))

    def tested_model(self) -> Model:
        return self.network.model(self.trainer.weights(len(self) - 1))

    def probe(self, step: int) -> Probe:
        return self._probes(step)

    def reading(self, step: int) -> Reading:
        return self.trainer.read(step, tuple(self.history), lambda w: Reading.of(self.network.model(w), self.history))

    def picture(self, index: int) -> Picture:
        curve = self.curve(index, ("loss", "held_out")[: 1 + bool(self.corpus.held_out)])
        return self.reading(index).picture(index, curve)

    def narration(self, index: int) -> Text:
        if not index:
            weights = sum(array.size for array in self.trainer.learner.initial.values())
            key = "tell.untrained_summary" if self.corpus.summarises else "tell.untrained"
            return say(key, weights=weights, sentences=len(self.corpus.sentences))
        told = self.reading(index).narration()
        if not self.corpus.held_out:
            return told
        return say("tell.accuracy", told=told, accuracy=self.score(index, "accuracy"), updates=self.updates_done(index))

    def formula(self, index: int) -> Fact | None:
        return self.explain(("next", index, 0))

    def result(self) -> dict[str, Any]:
        return super().result() | {"words": self.history} | self.reading(len(self) - 1).result() | self.test_result()

    def saved(self) -> bytes:
        from tui_nlp.lessons.attention.saved_run import Saved

        return Saved(self.tested_model(), self.corpus.cut, self.corpus.summarises, " ".join(self.history)).to_bytes()

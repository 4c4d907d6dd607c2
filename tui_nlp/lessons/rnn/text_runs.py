"""A network learning to continue, classify or tag text; and a saved one at work."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

from tui_nlp.engines.neural.recurrent_networks import Tagger, batch_of
from tui_nlp.engines.neural.training import Weights, finish
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import Trainer
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.corpus import TINY, Corpus, Sentence
from tui_nlp.lessons.rnn.evaluation import Evaluation
from tui_nlp.lessons.rnn.models import Trained, saved
from tui_nlp.lessons.rnn.text_panels import picture, verdict, written
from tui_nlp.lessons.rnn.watched import Watched
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.run import Cost, Report
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Picture, Ref, Role

USUAL_LENGTH = 8  # of the held-out sentence that stands in for a text


class Tested(Watched):
    """With a test file, the last step waits until that has been marked."""

    evaluation: Evaluation | None = None

    @property
    def marking(self) -> bool:
        return bool(self.evaluation and not self.evaluation.finished)

    def final_weights(self) -> Weights:
        return self.weights_at(len(self) - 1)

    def report(self) -> Report | None:
        return self.evaluation.report(len(self) - 1) if self.evaluation and self.finished else None

    def labelled(self) -> Iterable[str]:
        assert self.evaluation is not None
        return self.evaluation.labelled()

    def why_tested(self, ref: Ref, name: str) -> Fact:
        assert self.evaluation is not None
        return self.evaluation.fact(name)

    def told(self, index: int) -> Text:
        if self.evaluation and self.evaluation.scores and index == len(self) - 1:
            name, value = next(iter(self.evaluation.scores.items()))
            return say("tell.tested", name=say(f"name.{name}"), value=value, verdict=verdict(self, index))
        return verdict(self, index)

    def answer(self) -> dict[str, Any]:
        found, names = self.passed(len(self) - 1), self.lexicon.outcomes
        result = {"tokens": self.words, "predicted": [names[outcome] for outcome in found.chosen]}
        result |= {"samples": written(self, len(self) - 1)} if self.lexicon.task == "generate" else {}
        return result | (self.evaluation.result() if self.evaluation else {})


class TrainingRun(LiveRun, Tested):
    compared = "held_out"

    def __init__(self, corpus: Corpus, network: Tagger, trainer: Trainer) -> None:
        super().__init__(trainer, hurried=corpus.tokens > TINY)
        self.corpus, self.lexicon, self.network, self.stack = corpus, corpus.lexicon, network, network.shape.stack
        self.remarks = corpus.remarks

    def usual_sentence(self) -> Sentence:
        return min(self.corpus.held_out, key=lambda sentence: abs(len(sentence.words) - USUAL_LENGTH))

    def weights_at(self, step: int) -> Weights:
        return self.trainer.weights(step)

    @property
    def ready(self) -> int:
        return min(super().ready, len(self) - self.marking)

    def work(self) -> None:
        if self.evaluation and super().ready == len(self):
            self.evaluation.work()
        else:
            super().work()

    def picture(self, index: int) -> Picture:
        learned = self.series(index, "loss", Role.READ, say("series.training"))
        unseen = self.series(index, "held_out", Role.ACTIVE, say("series.held_out"))
        return picture(self, index, self.plot(say("title.loss"), [learned, unseen], self.y_range("loss"), 7))

    def formula(self, index: int) -> Fact:
        return self.explain(("perplexity", index) if self.lexicon.task == "generate" else ("score", index, "accuracy"))

    def narration(self, index: int) -> Text:
        return self.told(index) if index else say(f"tell.start_{'crf' if self.has_crf else self.lexicon.task}")

    def score_fact(self, step: int, name: str) -> Fact:
        fact, count = super().score_fact(step, name), sum(len(example.targets) for example in self.network.held_out)
        if name == "accuracy":
            right = round(self.score(step, name) * count)
            note = say("why.accuracy", right=right, count=count)
            return fact._replace(
                name=say("name.held_out_accuracy"),
                expression=apply("/", right, count),
                rule=say("rule.accuracy"),
                note=note,
            )
        return fact._replace(note=say("why.held_out", count=count)) if name == "held_out" else fact

    def perplexity(self, step: int) -> float:
        loss = self.score(step, "held_out")
        return math.exp(loss) if loss < 709 else math.inf

    def why_perplexity(self, ref: Ref, step: int) -> Fact:
        return Fact(
            ref, say("name.perplexity"), self.perplexity(step), apply("exp", self.term("score", step, "held_out"))
        )

    def result(self) -> dict[str, Any]:
        own = {"perplexity": self.perplexity(len(self) - 1)} if self.lexicon.task == "generate" else {}
        return own | self.answer() | super().result()

    def saved(self) -> bytes:
        if self.trainer.diverged_at(len(self)):
            raise InputError(say("error.diverged"))
        return saved(self.lexicon, self.network, self.final_weights())


class LoadedRun(GivenRun, Tested):
    def __init__(self, model: Trained, forks: Sequence[Fork]) -> None:
        super().__init__(model.arrays, forks)
        self.lexicon, self.network, self.stack = model.lexicon, model.network, model.network.shape.stack

    def usual_sentence(self) -> Sentence:
        return Sentence(self.lexicon.vocabulary.words[3:4] or ["<UNK>"])

    def weights_at(self, step: int) -> Weights:
        return self.weights

    def __len__(self) -> int:
        return 1 + bool(self.evaluation)

    @property
    def ready(self) -> int:
        return len(self) - self.marking

    @property
    def pace(self) -> float:  # type: ignore[override]
        return math.inf if self.evaluation else 1.0

    def work(self) -> None:
        if self.evaluation:
            self.evaluation.work()

    def step(self, index: int) -> Step:
        anchor = Anchor(
            Tagger.output, "scores", lambda: finish(self.network.forward(self.weights, batch_of([self.example])))
        )
        return Step(picture(self, index, None), self.told(index), None, anchor)

    def result(self) -> dict[str, Any]:
        return self.answer()

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(verdict(self, 0))

    def saved(self) -> bytes:
        return saved(self.lexicon, self.network, self.weights)

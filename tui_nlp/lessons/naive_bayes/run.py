"""The steps: the priors, the totals, each word on the balance, and the verdict."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.classifying import naive_bayes
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.classifying.testing import Evaluation, Unseen
from tui_nlp.lessons.naive_bayes import picture, say
from tui_nlp.lessons.naive_bayes.models import KIND
from tui_nlp.lessons.naive_bayes.weighing import Weighing
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Ref


class BayesRun(Run):
    forks_depend_on_history = False

    def __init__(self, weighing: Weighing, gold: int | None, unseen: Unseen | None) -> None:
        self.weighing, self.gold, self.unseen = weighing, gold, unseen
        self.classes, self.totals = weighing.classes, weighing.totals_step
        self.heading = say("heading", alpha=weighing.classifier.alpha)
        if weighing.source.corpus is None:  # a loaded model brings its own features
            self.idle_settings = ("binary", "negation")
        if weighing.scheme.recipe.binary:
            self.heading = say("binary_heading", alpha=weighing.classifier.alpha)

    def __len__(self) -> int:
        return self.totals + self.weighing.end + 2

    def phases(self) -> Sequence[int]:
        return sorted({0, 1, self.totals + 1, len(self) - 1})

    def step(self, index: int) -> Step:
        if index <= self.totals:
            return self._counting(index)
        return self._verdict() if index == len(self) - 1 else self._word(index)

    def _knobs(self, *refs: Ref) -> list[Knob]:
        return [knob for ref in refs if (knob := self.explain(ref).knob)]

    def _counting(self, index: int) -> Step:
        weighing, source = self.weighing, self.weighing.source
        shown, texts = picture.counting(weighing, index), int(source.counts.texts.sum())
        estimate = partial(
            Anchor, naive_bayes.estimate, call=partial(naive_bayes.estimate, source.counts, weighing.classifier.alpha)
        )
        if index == 0:
            narration = say("step.start", texts=texts, classes=len(self.classes), features=self._features())
            return Step(shown, narration, anchor=estimate("prior"), knobs=self._knobs(("alpha",)))
        if index < self.totals:
            fact, count = self.explain(("prior", index - 1)), int(source.counts.texts[index - 1])
            key = "step.changed_prior" if weighing.classifier.priors_changed else "step.prior"
            narration = say(key, count=count, texts=texts, label=self.classes[index - 1], prior=fact.value)
            return Step(shown, narration, fact, estimate("prior"), knobs=self._knobs(fact.ref))
        key = "step.totals" if weighing.classifier.alpha else "step.unsmoothed"
        narration = say(key, size=len(source.scheme.vocabulary), alpha=weighing.classifier.alpha)
        fact = self.explain(("denominator", 0))
        return Step(shown, narration, fact, estimate("totals"), knobs=self._knobs(("alpha",)))

    def _features(self) -> Text:
        recipe = self.weighing.scheme.recipe
        if recipe.characters:
            return say("features.characters", n=recipe.characters)
        kinds = {
            "lexicon_only": recipe.lexicon_only,
            "signs": recipe.signs,
            "phrases": recipe.phrases,
            "stop": recipe.stop,
            "negation": recipe.negation,
            "lexicon": recipe.positive or recipe.negative,
            "binary": recipe.binary,
        }
        kind = next((kind for kind, used in kinds.items() if used), "words")
        return say(f"features.{kind}", count=len(recipe.stop), words=tuple(word[:12] for word in recipe.stop[:4]))

    def _word(self, index: int) -> Step:
        weighing, time = self.weighing, index - self.totals
        word, feature, fate = weighing.words[time - 1], weighing.features[time - 1], weighing.fates[time - 1]
        shown = picture.tipping(weighing, time)
        anchor = Anchor(naive_bayes.running, "scores", partial(naive_bayes.running, weighing.model, weighing.counted))
        options = [
            Option(say(f"fork.{choice}"), Fork(index, "word", (word,), choice), chosen=ignores == (fate == "ignored"))
            for choice, ignores in (("count", False), ("ignore", True))
        ]
        decision = Decision(say("fork.question", word=word), options) if fate in ("counted", "ignored") else None
        if fate != "counted":
            return Step(shown, say(f"step.{fate}", word=word), None, anchor, decision, self._knobs(("alpha",)))
        sides = weighing.left, weighing.right
        low, high = sides if weighing.push(time) >= 0 else sides[::-1]
        knobs = self._knobs(*(("likelihood", feature, side) for side in sides), ("alpha",))
        unseen = not weighing.source.counts.features[low, feature]  # then smoothing is the thing to see
        fact = self.explain(("likelihood", feature, low if unseen else high))
        return Step(shown, self._tilt(time, low, high), fact, anchor, decision, knobs)

    def _tilt(self, time: int, low: int, high: int) -> Text:
        weighing = self.weighing
        word, (less, more) = weighing.words[time - 1], sorted(weighing.pan(time))
        before, after = weighing.balance[time - 1 : time + 1].tolist()
        names = {"word": word, "low": self.classes[low], "high": self.classes[high]}
        if not less:
            return say("step.zero", **names)
        if math.isclose(less, more):
            return say("step.even", **names)
        leader = self.classes[weighing.right if after > 0 else weighing.left]
        state = "level" if abs(after) < 1e-9 else "tips" if before * after <= 0 else "leans"
        state = state if math.isfinite(after) else "stuck"
        return say("step.word", **names, ratio=format_number(more / less, 3), state=say(f"state.{state}", label=leader))

    def _verdict(self) -> Step:
        weighing, label = self.weighing, self.weighing.label
        shown = picture.tipping(weighing, weighing.end + 1)
        anchor = Anchor(naive_bayes.posterior, "return", partial(naive_bayes.posterior, weighing.scores[-1]))
        fact, narration = None, say("step.no_label")
        if label is not None:
            key = "tie" if len(weighing.tied) > 1 else "verdict" if len(weighing.counted) else "prior_only"
            narration = say(f"step.{key}", label=self.classes[label], chance=float(weighing.chances[-1, label]))
            fact = self.explain(("posterior", weighing.end, label))
        if self.gold is not None:
            gold = say("step.right" if self.gold == label else "step.wrong", label=self.classes[self.gold])
            narration = say("both", first=narration, second=gold)
        return Step(shown, narration, fact, anchor, knobs=self._knobs(("alpha",), ("prior", label or 0)))

    @cached_property
    def evaluation(self) -> Evaluation:
        assert self.unseen
        scores = naive_bayes.log_joint(self.weighing.model, self.unseen.documents)
        return Evaluation(self.unseen, naive_bayes.posterior(scores), naive_bayes.best(scores))

    def explain(self, ref: Ref) -> Fact:
        return self.evaluation.explain(ref) if ref[0] == "test" else self.weighing.explain(ref)

    def result(self) -> dict[str, Any]:
        weighing, label = self.weighing, self.weighing.label
        counted = list(dict.fromkeys(weighing.counted.tolist()))
        fates = zip(weighing.words, weighing.fates, strict=True)
        return {
            "label": None if label is None else self.classes[label],
            "classes": list(self.classes),
            "vocabulary": len(weighing.scheme.vocabulary),
            "tokens": weighing.source.tokens,
            "prior": weighing.model.prior.tolist(),
            "words": [weighing.scheme.vocabulary[feature] for feature in counted],
            "ignored": list(dict.fromkeys(word for word, fate in fates if fate in ("unknown", "ignored"))),
            "likelihoods": weighing.model.likelihood[:, counted].T.tolist(),
            "joint": np.exp(weighing.scores[-1]).tolist(),
            "log_joint": weighing.scores[-1].tolist(),
            "posterior": None if label is None else weighing.chances[-1].tolist(),
        } | (self.evaluation.result() if self.unseen else {})

    def _outcome(self) -> Text:
        label = self.weighing.label
        if label is None:
            return say("cost.no_label")
        return f"{self.classes[label]} ({self.weighing.chances[-1, label]:.1%})"

    def cost(self, original: BayesRun, index: int) -> Cost:
        key = "cost.same" if self.weighing.label == original.weighing.label else "cost.changed"
        summary = say(key, before=original._outcome(), after=self._outcome())
        if self.unseen and len(self.unseen.gold):
            before, after = (run.evaluation.result()["accuracy"] for run in (original, self))
            summary = say("both", first=summary, second=say("cost.accuracy", before=before, after=after))
        return Cost(summary)

    def report(self) -> Report | None:
        return self.evaluation.report(self._link) if self.unseen else None

    def _link(self, number: int) -> Link:
        """Opens a test text at the word that pushed hardest towards the model's answer."""
        assert self.unseen
        weighing = Weighing(self.weighing.classifier, self.unseen.source.texts[number - 1])
        with np.errstate(invalid="ignore"):
            pushes = np.nan_to_num(np.diff(weighing.balance)) * (1 if weighing.label == weighing.right else -1)
        step = self.totals + 1 + (int(pushes.argmax()) if len(pushes) else 0)
        return Link(say("link.text", number=number), {"sentence": number}, step)

    def labelled(self) -> Iterable[str]:
        return self.evaluation.labelled()

    def saved(self) -> bytes:
        from tui_nlp.lessons.classifying.storing import saved

        arrays = {**self.weighing.source.counts._asdict(), "alpha": np.array(self.weighing.classifier.alpha)}
        return saved(KIND, self.weighing.scheme, arrays)

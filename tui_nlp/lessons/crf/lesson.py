"""The crf lesson: training, if the model comes from a corpus, and then one sentence from features to entities."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.sequences.entities import are_entity_tags, entities_of
from tui_nlp.errors import InputError
from tui_nlp.lessons import card
from tui_nlp.lessons.crf import models, say
from tui_nlp.lessons.crf.chain import Chain, Firing, Frame
from tui_nlp.lessons.crf.facts import Facts
from tui_nlp.lessons.crf.settings import Input
from tui_nlp.lessons.crf.subject import subject_of
from tui_nlp.lessons.crf.walk import Moment, Walk, plan
from tui_nlp.lessons.trellis.changes import CONSTRAINTS, Changes
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.run import Cost, Progress, Report, Run
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Ref, Role

if TYPE_CHECKING:
    from tui_nlp.lessons.crf.evaluation import Evaluation
    from tui_nlp.lessons.crf.learning import Learning

WATCHING_PACE = 2.5
TABLES = {
    "scores": "score",
    "log_forward": "alpha",
    "log_backward": "beta",
    "marginals": "marginal",
    "viterbi": "delta",
}


class CrfRun(Run):
    forks_depend_on_history = False

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        if unknown := [fork.change for fork in forks if fork.change not in ("weight", "learning_rate", *CONSTRAINTS)]:
            raise InputError(say("fork.unknown", change=unknown[0][:30]))
        self.given = given
        self.subject = subject = subject_of(given, [fork for fork in forks if fork.change == "learning_rate"])
        self.trainer, self.remarks, self.moments = subject.trainer, subject.remarks, plan(subject)
        known = self.trainer.features if self.trainer else subject.model.features
        self.firing = Firing(subject.sentence.words, subject.tags, known)
        self.changes = [self.firing.check(fork, subject.tags) for fork in forks if fork.change == "weight"]
        self.constraints = [fork for fork in forks if fork.change in CONSTRAINTS]
        Changes(Frame(subject.sentence, subject.tags), self.constraints)  # which checks them
        self.offset = self.trainer.steps + 1 if self.trainer else 0  # the first step through the sentence
        if self.trainer:
            self.pace = WATCHING_PACE if given.watch else math.inf
        self.idle_settings = () if self.trainer else ("features",)
        self.heading = "" if given.features == "all" else say(f"heading.{given.features}")

    def __len__(self) -> int:
        return self.offset + len(self.moments)

    @property
    def ready(self) -> int:
        trained = self.trainer.timeline.ready if self.trainer else 0
        return trained if trained < self.offset else len(self)

    def work(self) -> None:
        if self.trainer:
            self.trainer.timeline.work()

    def prepare(self, index: int) -> None:
        if self.trainer:
            self.trainer.timeline.prepare(index)

    def progress(self) -> Progress:
        return Progress(min(self.ready / max(self.offset, 1), 1), say("progress"))

    def landing(self) -> int:
        return self.offset

    def phases(self) -> Sequence[int]:
        firsts = {moment.phase: index for index, moment in reversed(list(enumerate(self.moments, self.offset)))}
        return sorted({0, *firsts.values()})

    def index_of(self, moment: Moment) -> int:
        return self.offset + self.moments.index(moment)

    @cached_property
    def learning(self) -> Learning:
        from tui_nlp.lessons.crf.learning import Learning

        assert self.trainer
        return Learning(self.subject, self.trainer, self.firing)

    @cached_property
    def walk(self) -> Walk:
        model = self.subject.model
        weights = self.firing.weights(model.weights, model.moves)
        for row, tag, value in self.changes:
            weights[row, tag] = value
        chain = Chain(self.subject.sentence, self.subject.tags, self.firing, weights, self.constraints)
        return Walk(Facts(chain, self._origin, self._knob), self.subject)

    def _origin(self, fact: Fact, row: int, tag: int) -> Fact:
        if any(change[:2] == (row, tag) for change in self.changes):
            return fact._replace(note=say("why.changed"))
        if self.trainer:
            return self.learning.learned(self.trainer.steps, fact, row, tag)
        return fact._replace(note=say("why.loaded" if self.given.load else "why.typed"))

    def _knob(self, row: int, tag: int) -> Knob:
        """A changed weight shows at the first word that it fires on; a transition's, in the score of the path."""
        fires = (self.firing.rows == row).any(axis=0)
        step = self.index_of(Moment("score", int(fires.argmax())) if fires.any() else Moment("path"))
        target, term = (self.firing.names[row], self.subject.tags[tag]), self.walk.facts.weight_term(row, tag)
        return Knob(term.name, Fork(step, "weight", target, float(self.walk.chain.weights[row, tag])))

    def step(self, index: int) -> Step:
        return (
            self.learning.step(index)
            if index < self.offset
            else self.walk.step(self.moments[index - self.offset], index)
        )

    def explain(self, ref: Ref) -> Fact:
        kind, *place = ref
        if kind == "at":
            return self.learning.facts(place[0]).fact(str(place[1]), *map(int, place[2:]))
        return (
            self.learning.loss(int(place[0])) if kind == "loss" else self.walk.facts.fact(str(kind), *map(int, place))
        )

    def cost(self, original: Any, index: int) -> Cost:
        if index < self.offset and self.trainer:
            index = min(index, self.ready - 1, original.ready - 1)
            series = original.learning.series(index, say("cost.original"), Role.READ)._replace(ref=None)
            summary = say("cost.loss", ours=self.trainer.loss(index), theirs=original.trainer.loss(index))
            return Cost(summary, self.learning.curve(series, self.learning.series(index, say("cost.fork"))))
        ours, theirs = self.walk, original.walk
        if ours.path is None:
            return Cost(say("tell.no_path"))
        shares = {"ours": ours.facts.best_probability().value, "theirs": theirs.facts.best_probability().value}
        moved = [t for t, (new, old) in enumerate(zip(ours.path, theirs.path, strict=True)) if new != old]
        if not moved:
            return Cost(say("cost.same", **shares))
        t = moved[0]
        return Cost(say("cost.moved", n=len(moved), word=ours.word(t), new=ours.path[t], old=theirs.path[t], **shares))

    def result(self) -> dict[str, Any]:
        walk, trainer = self.walk, self.trainer
        chain, facts = walk.chain, walk.facts
        found: dict[str, Any] = self.evaluation.scores() if self.evaluation else {}
        found |= {"states": list(chain.states), "observations": list(chain.hmm.observations), "path": walk.path}
        found |= {
            "path_score": chain.score,
            "path_probability": facts.best_probability().value,
            "log_z": chain.sums.total,
        }
        found |= {name: chain.table(kind).tolist() for name, kind in TABLES.items()}
        if chain.gold:
            found |= {"gold_score": chain.path_score(), "gold_probability": facts.probability().value}
            slopes = (chain.observed - chain.expected).tolist()
            found["gradient"] = dict(zip(self.firing.names[1:], slopes[1:], strict=True))
        if are_entity_tags(chain.states):
            found["entities"] = [list(span) for span in entities_of(walk.path or ())]
        if trainer:
            found |= {"hmm_path": list(walk.hmm_path()), "loss": list(map(trainer.loss, range(trainer.steps + 1)))}
        return found

    @cached_property
    def evaluation(self) -> Evaluation | None:
        if self.given.test is None:
            return None
        from tui_nlp.lessons.crf.evaluation import Evaluation

        return Evaluation(self.subject.model, self.trainer.corpus.hmm if self.trainer else None, self.given.test)

    def report(self) -> Report | None:
        return self._report if self.finished else None

    @cached_property
    def _report(self) -> Report | None:
        return self.evaluation.report(self._link) if self.evaluation else None

    def _link(self, number: int) -> Link:
        """A test sentence, at the features of its first wrong word."""
        assert self.evaluation
        t = self.evaluation.first_error(number)
        return Link(
            say("link.sentence", number=number), {"sentence": number}, self.offset + (0 if t is None else t + 1)
        )

    def saved(self) -> bytes:
        return models.saved(self.subject.model)

    def labelled(self) -> Iterable[str]:
        assert self.evaluation
        return self.evaluation.labelled()


LESSON = Lesson(card(say.package), say, Input, CrfRun, saves="crf.npz", labels=True)

"""A linear probe for tags at each layer, beside the same probe on random tags."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.engines.neural.probes import TagProbe, control_tags, selectivity, tag_scores
from tui_nlp.engines.sequences.entities import are_entity_tags
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import quantity
from tui_nlp.lessons.bert.probing.corpus import Labelled
from tui_nlp.lessons.bert.probing.probe_run import ProbeRun
from tui_nlp.lessons.bert.probing.studies import CONTROL, REAL, TASKS, Study, TagStudy
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Role, Row, Table

MOST_TAGS, BARS = 500, 6


class TagRun(ProbeRun):
    part = "tags"
    kind: type[Study] = TagStudy

    def check(self, data: Data, sentences: Sequence[Labelled]) -> None:
        super().check(data, sentences)
        tags, known = ({tag for s in side for tag in s.tags} for side in (sentences, self.sample.train))
        if len(tags) > MOST_TAGS:
            raise InputError(say("error.many_tags", file=data.name, most=MOST_TAGS))
        if sentences is self.sample.test and not tags & known:
            raise InputError(say("error.other_tags", file=data.name))

    @cached_property
    def answers(self) -> list[Sequence[str]]:
        """For each task, the tags of the sentence on show. A typed one has no real tags."""
        return [self.shown.tags, [self.study.names[tag] for tag in self.study.control(self.shown.words)]]

    def layers(self, stage: int) -> np.ndarray:
        """What the probe of this stage reads of the sentence on show."""
        return self.vectors(stage)[None]

    def scoring(self, stage: int, task: int) -> partial[np.ndarray]:
        probe = TagProbe(*(array.astype(float) for array in self.study.trial(stage, task).probe))
        return partial(tag_scores, probe, self.layers(stage))

    def guesses(self, stage: int, task: int) -> list[int]:
        return self.scoring(stage, task)().argmax(axis=1).tolist()

    def hits(self, stage: int, task: int, number: int) -> list[int]:
        span = slice(*self.study.edges[number : number + 2])
        answers = self.study.targets[task][self.features.first_test :]
        return np.flatnonzero(self.study.trial(stage, task).guesses[span] == answers[span]).tolist()

    def why_input(self, stage: int, task: int, at: int) -> Fact:
        return self.why_vector(stage, at)

    def why_weights(self, stage: int, task: int, tag: int) -> Fact:
        weights = self.study.trial(stage, task).probe.weights[:, tag]
        return quantity(f"w({short(self.study.names[tag])})", weights, note=say("note.learned"))

    def why_bias(self, stage: int, task: int, tag: int) -> Fact:
        return quantity("b", self.study.trial(stage, task).probe.bias[tag], note=say("note.learned"))

    def why_tag(self, stage: int, task: int, at: int, tag: int) -> Fact:
        product = apply("dot", self.term("input", stage, task, at), self.term("weights", stage, task, tag))
        name = f"z({short(self.shown.words[at])}, {short(self.study.names[tag])})"
        return quantity(name, self.scoring(stage, task)()[at, tag], product + self.term("bias", stage, task, tag))

    def guess_row(self, stage: int, task: int) -> list[Cell]:
        names, answers = self.study.names, self.answers[task]

        def role(at: int, tag: int) -> Role:
            return Role.PLAIN if not answers else Role.CHOSEN if names[tag] == answers[at] else Role.WRONG

        guesses = enumerate(self.guesses(stage, task))
        return [Cell(names[tag], role(at, tag), ("tag", stage, task, at, tag)) for at, tag in guesses]

    def _doubtful(self, stage: int, task: int) -> int:
        """The first word that the probe gets wrong, or else the one that it is least sure of."""
        roles, scores = [cell.role for cell in self.guess_row(stage, task)], np.sort(self.scoring(stage, task)())
        return roles.index(Role.WRONG) if Role.WRONG in roles else int(np.ptp(scores[:, -2:], axis=1).argmin())

    def sentence_table(self, stage: int, tried: int, focus: int = -1) -> Table:
        """The answers of each task, and the guesses of the first `tried`."""
        rows, labels, words = [], [], self.shown.words
        for task in TASKS:
            if self.answers[task]:
                rows.append([Cell(tag, Role.MUTED) for tag in self.answers[task]])
                labels.append(Cell(say("name.random" if task else "name.gold")))
            rows.append(self.guess_row(stage, task) if task < tried else [Cell("", Role.PENDING)] * len(words))
            labels.append(Cell(say("name.probe")))
        columns = [Cell(word, Role.READ if at == focus else Role.PLAIN) for at, word in enumerate(words)]
        width = min(max(map(len, self.study.names)), 12)
        return Table("", columns, labels, rows, (0, max(focus, 0)), width, "l", least_rows=4)

    def _bars(self, stage: int, task: int, at: int) -> Bars:
        scores = self.scoring(stage, task)()[at]
        ranked, winner = np.argsort(-scores, kind="stable")[:BARS].tolist(), self.guess_row(stage, task)[at]
        bars = []
        for tag in ranked:
            role = winner.role if tag == ranked[0] else Role.PLAIN
            cells = [
                Cell(short(self.study.names[tag])),
                Cell(f"{scores[tag]:.1f}", role, ("tag", stage, task, at, tag)),
            ]
            bars.append(Bar(cells, max(scores.item(tag), 0), role))
        title = say("title.control_scores" if task else "title.scores", word=short(self.shown.words[at]), layer=stage)
        return Bars(title, bars, widths=(5, 4), note_width=0, height=BARS)

    def why_frequency(self, tag: int) -> Fact:
        count = np.sum(self.study.real[: self.features.first_test] == tag)
        return quantity(self.study.names[tag], count, note=say("note.frequency"))

    def _frequencies(self) -> Bars:
        counts = np.bincount(self.study.real[: self.features.first_test])
        bars = [
            Bar([Cell(short(self.study.names[tag])), self.cell(("frequency", tag))], counts.item(tag))
            for tag in np.argsort(-counts, kind="stable")[:BARS].tolist()
        ]
        return Bars(say("title.frequencies"), bars, widths=(5, 4), note_width=0, height=BARS)

    def _every_layer(self, index: int) -> Table:
        layers, waiting = range(self.features.depth), [Cell("", Role.PENDING)] * len(self.shown.words)
        rows = Lazy(
            len(layers), lambda layer: self.guess_row(layer, REAL) if self.trials(index) > 2 * layer else waiting
        )
        labels, columns = [Cell(str(layer)) for layer in layers], [*map(Cell, self.shown.words)]
        width = min(max(map(len, self.study.names)), 12)
        return Table("", columns, labels, rows, (self.at(index)[0], 0), width, "l", least_rows=min(len(layers), 8))

    def control_anchor(self) -> Anchor:
        return Anchor(control_tags, "tags", partial(self.study.control, self.shown.words))

    def step(self, index: int) -> Step:
        (layer, task), last = self.at(index), index == len(self) - 1
        focus = self._doubtful(layer, task) if index else -1
        picture = Column(
            Row(self.curve(index), self._bars(layer, task, focus) if index else self._frequencies()),
            self.sentence_table(layer, index, focus),
            Extra(Row(self.score_table(index), self._every_layer(index))),
        )
        if not index:
            narration: Text = say("tags.start", count=self.plan.sentences, held=len(self.sample.test))
            return Step(picture, narration, None, self.control_anchor(), knobs=self.knobs(index))
        anchor, formula = Anchor(tag_scores, "scores", self.scoring(layer, task)), self.formula(index)
        if task == CONTROL:
            anchor = Anchor(selectivity, "gap", partial(selectivity, *(self.study.score(layer, t) for t in TASKS)))
        return Step(picture, self.verdict() if last else self.told(index), formula, anchor, knobs=self.knobs(index))

    def entity_f1(self, stage: int) -> float:
        study = self.study
        gold, guessed = study.real[self.features.first_test :], study.trial(stage, REAL).guesses
        tokens = f1.label_pairs(*([study.names[tag] for tag in side.tolist()] for side in (gold, guessed)))
        return float(f1.micro(f1.count(f1.entity_pairs(tokens, study.totals[REAL]))).f)

    def verdict(self) -> Text:
        if not are_entity_tags(self.study.names):
            return super().verdict()
        score, entities = self.study.score(self.best, REAL), self.entity_f1(self.best)
        return say("tags.entities", layer=self.best, score=score, entities=entities)

    def result(self) -> dict[str, Any]:
        layers, tags = range(self.features.depth), [self.study.names[tag] for tag in self.guesses(self.best, REAL)]
        entities = {"f1": [self.entity_f1(layer) for layer in layers]} if are_entity_tags(self.study.names) else {}
        return super().result() | entities | {"words": list(self.shown.words), "tags": tags}

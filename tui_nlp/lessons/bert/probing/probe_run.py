"""What the probes' runs share: their data, training as the steps are wanted, scores by layer, and the report."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.probes import selectivity
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import ExplainedRun, quantity, read_numbers, share, words_of
from tui_nlp.lessons.bert.probing.corpus import LONGEST, Labelled, Sample, features_of, read_labelled, sample_of, split
from tui_nlp.lessons.bert.probing.sentence import read_words
from tui_nlp.lessons.bert.probing.studies import CONTROL, REAL, TASKS, Plan, Study, study_of
from tui_nlp.lessons.bert.texts import is_chinese, model_for
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Evidence, Fact, Term
from tui_nlp.steps.kinds import Integer
from tui_nlp.steps.run import Cost, Item, Progress, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Curve, Lazy, Role, Series, Table

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

BEST_TO_SHOW = (6, 34)  # words without punctuation, and letters
ROLES = (Role.ACTIVE, Role.READ)  # of the real task and the control


class ProbeRun(ExplainedRun):
    """A stage is a layer. Step 0 shows the tasks, steps 1 and 2 try each at layer 0, and then a step tries both."""

    pace = math.inf
    part: str  # names its messages
    labels = "tags"  # the field of a `Labelled` that it learns
    measure, stage_name = "accuracy", "layer"
    kind: type[Study]
    size_name = ""  # of the fork that changes the plan's `size`

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        typed = given.text.strip() if MASK not in given.text else ""
        source = given.train or given.test
        chinese = is_chinese(*(chain(*(s.words for s in read_labelled(source)[:50])) if source else [typed]))
        train = given.train or Data.starter("chinese" if chinese else "english")
        chosen, model = model_for(given.model, chinese)
        self.sample = sample = sample_of(model, train, given.test, given.words)
        for data, sentences in zip((train, given.test or train), sample, strict=True):
            self.check(data, sentences)
        self.shown = self._typed(typed) if typed else self._tested(split(train, given.test)[1], given.sentence)
        self.check(given.test or train, [self.shown] * (not typed))
        self.raw = read_words(chosen, model, self.shown.words)
        usual, allowed = self.sizes(model)
        kinds = {"sentences": Integer(1, len(sample.train)), **({self.size_name: allowed} if self.size_name else {})}
        changes = read_numbers(forks, kinds)
        self.plan = Plan(changes.get("sentences", len(sample.train)), given.seed, changes.get(self.size_name, usual))
        self.features = features_of(model, sample)
        self.study = study_of(self.kind, self.features, self.plan)
        self.heading = say(f"heading.{self.part}", model=chosen.name)
        remarks = [*chosen.remarks, *self._sampled(train, given.test)]
        self.remarks = remarks or [say("remark.starter")] * train.is_starter
        self.wanted_model, self.has_test = chosen.wanted_model, given.test is not None
        self.idle_settings = ("second", "head", "watch")

    def _sampled(self, train: Data, test: Data | None) -> list[Text]:
        used, given = (sum(map(len, sides)) for sides in (self.sample, split(train, test)))
        return [say("remark.sampled", used=used, given=given)] * (used < given)

    def sizes(self, model: Bert) -> tuple[int, Integer]:
        """The plan's usual `size`, and what a fork may make it."""
        return 0, Integer()

    def check(self, data: Data, sentences: Sequence[Labelled]) -> None:
        if bare := next((sentence for sentence in sentences if not getattr(sentence, self.labels)), None):
            raise InputError(say(f"error.no_{self.labels}", file=data.name, line=bare.line))

    def _typed(self, text: str) -> Labelled:
        words = text.split() if is_chinese(text) else words_of(text)
        if len(words) == 1 and is_chinese(text):
            from tui_nlp.engines.sequences.matching import dictionary_of, segment

            [words] = segment(dictionary_of(chain(*(sentence.words for sentence in self.sample.train))), words)
        if not 0 < len(words) <= LONGEST:
            raise InputError(say("error.long", longest=LONGEST))
        return Labelled(words)

    def _tested(self, sentences: Sequence[Labelled], number: int | None) -> Labelled:
        """The one asked for, or else one that fits a small screen."""
        if number is None:
            words, letters = BEST_TO_SHOW
            return min(
                self.sample.test,
                key=lambda s: abs(sum(map(str.isalnum, s.words)) - words) + len("".join(s.words)) // letters,
            )
        if number > len(sentences):
            raise InputError(say("error.no_sentence", number=number, count=len(sentences)))
        if len(sentences[number - 1].words) > LONGEST:
            raise InputError(say("error.long", longest=LONGEST))
        return sentences[number - 1]

    @property
    def top_step(self) -> int:
        return self.features.depth + 1

    def trials(self, index: int) -> int:
        """How many have been made by this step."""
        return min(max(index, 2 * index - 2), self.study.count)

    def __len__(self) -> int:
        return self.top_step + 2

    def phases(self) -> Sequence[int]:
        return sorted({0, 1, self.top_step + 1, len(self) - 1})

    @property
    def ready(self) -> int:
        made = len(self.study.trials)
        return len(self) if made == self.study.count else min(made + 1, made // 2 + 2)

    def work(self) -> None:
        work_slice(self.study.job)

    def progress(self) -> Progress:
        features, trials = self.features, len(self.study.trials) / self.study.count
        label = say("progress", layer=min(features.ready, features.depth - 1), top=features.depth - 1)
        return Progress(1.0 if self.finished else min(0.7 * features.done + 0.3 * trials, 1), label)

    @property
    def best(self) -> int:
        """The stage at which the real task went best; of several, the first."""
        return int(np.argmax(self.study.scores(REAL)))

    def at(self, index: int) -> tuple[int, int]:
        """The stage and the task of a step."""
        return (self.best if index > self.top_step else max(index - 2, 0)), CONTROL if index == 2 else REAL

    def vectors(self, layer: int) -> np.ndarray:
        """Of the sentence on show, as the probe of that layer takes them."""
        return self.features.standardised(layer, self.raw[layer]).astype(float)

    def knobs(self, index: int) -> list[Knob]:
        values = {"sentences": self.plan.sentences, self.size_name: self.plan.size}
        return [Knob(say(f"knob.{name}"), Fork(index, name, (), value)) for name, value in values.items() if name]

    @abstractmethod
    def hits(self, stage: int, task: int, number: int) -> list[int]:
        """The words of a test sentence that a probe got right."""

    def why_vector(self, layer: int, at: int) -> Fact:
        note = say("note.feature", layer=layer)
        return quantity(f"h({short(self.shown.words[at])})", self.vectors(layer)[at], note=note)

    def why_right(self, stage: int, task: int) -> Fact:
        right = self.study.trial(stage, task).right
        some = np.flatnonzero(right).tolist()

        def line(position: int) -> Evidence:
            sentence = self.sample.test[some[position]]
            return Evidence(sentence.line, sentence.words, self.hits(stage, task, some[position]))

        note = say(f"note.right_{self.labels}", count=len(right), learned=self.plan.sentences)
        return quantity(say("name.right"), right.sum(), note=note, evidence=Lazy(len(some), line))

    def why_score(self, stage: int, task: int) -> Fact:
        name = say("name.control" if task else f"name.{self.measure}")
        return share(name, self.term("right", stage, task), self.study.total(task))

    def why_selectivity(self, stage: int) -> Fact:
        value = selectivity(*(self.study.score(stage, task) for task in TASKS))
        return quantity(say("name.selectivity"), value, self.term("score", stage, 0) - self.term("score", stage, 1))

    def why_baseline(self) -> Fact:
        right = Term(self.study.baseline, say("name.right"))
        fact = share(say(f"name.baseline_{self.labels}"), right, self.study.total(REAL))
        return fact._replace(note=say(f"note.baseline_{self.labels}"))

    def series(self, task: int, trials: int, role: Role, name: Text = "") -> Series:
        scores = [round(100 * score, 1) for score in self.study.scores(task, trials)]
        name = name or say("name.control" if task else f"name.real_{self.labels}")
        return Series(name, range(len(scores)), scores, role, ("score", len(scores) - 1, task))

    def plot(self, series: Sequence[Series], last: int = 0) -> Curve:
        lowest = min([50, *chain.from_iterable(line.y for line in series)])
        low, title = 40 if lowest >= 40 else 0, say(f"title.{self.measure}")
        return Curve(title, series, (0, last or self.features.depth - 1), (low, 100), say(f"name.{self.stage_name}"))

    def curve(self, index: int) -> Curve:
        """The legend gives the scores at the step's own layer, which is marked once the curves have passed it."""
        layer, level = self.at(index)[0], [round(100 * self.value("baseline"), 1)] * 2
        name = say("name.scored", name=say(f"name.baseline_{self.labels}"), score=level[0])
        lines = [Series(name, (0, self.features.depth - 1), level, Role.MUTED, ("baseline",))]
        for task in TASKS:
            if (line := self.series(task, self.trials(index), ROLES[task])).y:
                name = say("name.scored", name=line.name, score=line.y[layer])
                lines.append(line._replace(name=name, ref=("score", layer, task)))
        lines.sort(key=lambda line: -line.y[-1])  # the legend runs in the order of the curves
        title = say(f"title.{self.measure}_at", layer=layer) if index else say(f"title.{self.measure}")
        return self.plot(lines)._replace(title=title, marks=[layer] * (index > self.top_step), last_values=False)

    def score_table(self, index: int) -> Table:
        def cell(layer: int, column: int) -> Cell:
            if self.trials(index) <= 2 * layer + bool(column):
                return Cell("", Role.PENDING)
            ref = ("selectivity", layer) if column == 2 else ("score", layer, column)
            now = (layer, column) == self.at(index)
            return Cell(f"{self.value(*ref):.1%}", Role.ACTIVE if now else Role.PLAIN, ref)

        layers, names = range(self.features.depth), (self.measure, "control", "selectivity")
        rows = Lazy(len(layers), lambda layer: [cell(layer, column) for column in range(3)])
        labels = [Cell(say("name.layer_n", layer=layer)) for layer in layers]
        columns = [Cell(say(f"name.{name}")) for name in names]
        return Table("", columns, labels, rows, (self.at(index)[0], 0), width=6, least_rows=6)

    def told(self, index: int) -> Text:
        """A trial's score, against the layer before or the real task."""
        (layer, task), score = self.at(index), self.study.score
        if task == CONTROL:
            gap = 100 * self.value("selectivity", layer)
            return say(f"{self.part}.control" if gap > 0 else "probe.unselective", score=score(layer, task), gap=gap)
        if not layer:
            return say(f"{self.part}.embeddings", score=score(0, REAL), baseline=self.value("baseline"))
        change = 100 * (score(layer, REAL) - score(layer - 1, REAL))
        trend = say("probe.level" if not change else "probe.up" if change > 0 else "probe.down", change=abs(change))
        return say(
            f"{self.part}.layer", layer=layer, score=score(layer, REAL), trend=trend, control=score(layer, CONTROL)
        )

    def formula(self, index: int) -> Fact:
        layer, _ = self.at(index)
        return self.explain(("selectivity", layer) if 1 < index <= self.top_step else ("score", layer, REAL))

    def verdict(self) -> Text:
        layers = range(self.features.depth)
        gaps = [100 * self.value("selectivity", layer) for layer in layers]
        score, baseline = self.study.score(self.best, REAL), self.value("baseline")
        if score <= baseline:
            return say(f"{self.part}.no_better", layer=self.best, score=score, baseline=baseline)
        chosen = {"selective": int(np.argmax(gaps)), "gap": max(gaps)}
        return say(f"{self.part}.end", layer=self.best, score=score, baseline=baseline, **chosen)

    def sizes_result(self) -> dict[str, int]:
        train = [self.sample.train[number] for number in self.study.learning]
        sides = zip(Sample._fields, (train, self.sample.test), strict=True)
        return {f"{name}_words": sum(len(sentence.words) for sentence in side) for name, side in sides}

    def result(self) -> dict[str, Any]:
        real, control = (self.study.scores(task) for task in TASKS)
        by_layer = {self.measure: real, "control": control, "selectivity": list(map(selectivity, real, control))}
        return by_layer | {"best_layer": self.best, "baseline": self.value("baseline")} | self.sizes_result()

    def _item(self, number: int) -> Item:
        sentence, total = self.sample.test[number], self.study.totals[REAL].item(number)
        wrong = total - self.study.trial(self.best, REAL).right.item(number)
        link = partial(Link, say("link.sentence"), {"sentence": sentence.number}, len(self) - 1)
        return Item(sentence.number, " ".join(sentence.words), wrong, say("wrong", wrong=wrong, total=total), link)

    def report(self) -> Report | None:
        if not self.has_test:
            return None
        facts: list[Any] = [*(self.explain(("score", self.best, task)) for task in TASKS), self.explain(("baseline",))]
        scores = [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in facts]
        title = say(f"title.report_{self.stage_name}", stage=self.best, count=len(self.sample.test))
        return Report(title, scores, Lazy(len(self.sample.test), self._item), self.curve(len(self) - 1))

    def cost(self, original: ProbeRun, index: int) -> Cost:
        trials = min(len(self.study.trials), len(original.study.trials), max(self.trials(index), 2)) // 2 * 2
        if not trials:
            return Cost(say("fork.not_yet"))
        stage = self.best if index > self.top_step and trials == self.study.count else trials // 2 - 1
        runs = ((original, Role.PLAIN, "fork.before"), (self, Role.ACTIVE, "fork.after"))
        series = [run.series(REAL, trials, role, say(key))._replace(ref=None) for run, role, key in runs]
        series += [run.series(CONTROL, trials, Role.PENDING)._replace(ref=None) for run, _, _ in runs]
        return Cost(self.change(original, stage), self.plot(series))

    def change(self, original: ProbeRun, stage: int) -> Text:
        (before, control_before), (now, control) = (
            [run.study.score(stage, t) for t in TASKS] for run in (original, self)
        )
        numbers = {"before": before, "now": now, "control_before": control_before, "control": control}
        return say(f"fork.{self.stage_name}", stage=stage, **numbers)

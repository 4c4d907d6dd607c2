"""Fine-tuning against training from scratch: the labels, the race, one text, and the verdict."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.bert_tuning import Whole, class_scores
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.engines.words.wordpiece import as_bert_reads
from tui_nlp.errors import InputError
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.pretraining import UPDATES_FOR_A_FILE
from tui_nlp.lessons.bert.texts import SCREEN, check_changes, is_chinese, place_of, with_masks
from tui_nlp.lessons.bert.tuning import task as tasks
from tui_nlp.lessons.bert.tuning.pictures import Pictures, name_of
from tui_nlp.lessons.bert.tuning.race import ROUNDS, TINY, Race, race_for
from tui_nlp.lessons.classifying.testing import Evaluation
from tui_nlp.lessons.live.given import Explained
from tui_nlp.lessons.pretrained.choosing import choose
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Evidence, Fact, Term, apply, evaluate
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.run import Cost, Progress, Report
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Ref, Role, Row, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

LABEL, RATE = "label", "learning_rate"
BEFORE = 2  # steps before the race: the labels, and the contestants
READING = BEFORE + ROUNDS + 1
MOST_OFFERED, SURE = 6, 1.96  # labels that can be spoiled; standard errors in a 95% margin


def _task(given: Input, seed: int) -> tasks.Task:
    if given.test and not given.train:
        raise InputError(say("error.test_alone"))
    if not given.train:
        return tasks.built_in(is_chinese(given.text), given.labels, seed)
    hints = Hints(given.label_column, given.text_column, given.header)
    return tasks.from_files(given.train, given.test, hints, given.labels, seed)


class TuningRun(Explained):
    idle_settings, pace = ("head", "watch", "second"), 2.0

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        check_changes(forks, (LABEL, RATE))
        self.task = task = _task(given, given.seed)
        if given.sentence and given.sentence > len(task.held_out):
            raise InputError(say("error.sentence", count=len(task.held_out)))
        labels, rate = list(task.labels), given.learning_rate
        for fork in forks:
            if fork.change == RATE:
                rate = Number(0, 0.5).read(fork.value, Origin(None))
            elif str(fork.value) in task.classes:
                labels[place_of(fork, range(len(labels)))] = task.classes.index(str(fork.value))
            else:
                raise InputError(say("error.label", classes=tuple(task.classes[:5])))
        chosen = choose(given.model, "bert", task.chinese)
        real, pretraining = (
            chosen.model if isinstance(chosen.model, Bert) else None,
            given.updates or UPDATES_FOR_A_FILE,
        )
        self.race = race_for(task, tuple(labels), real, rate, pretraining, given.seed)
        others = {seed: _task(given, seed) for seed in range(given.seed + 1, given.seed + given.seeds)}
        self.races = [self.race]
        for seed, other in others.items():
            self.races.append(race_for(other, other.labels, None, rate, pretraining, seed))
        self.name, self.wanted_model, self.heading = (
            chosen.name,
            chosen.wanted_model,
            say("heading.tuning", name=chosen.name),
        )
        self.remarks = [*task.remarks, *(chosen.remarks if chosen.wanted_model else ())]
        self.text = "" if MASK in with_masks(given.text) else given.text.strip()  # a blank is for another part
        self.sentence, self.pictures = given.sentence, Pictures(self.race, self.explain)

    def __len__(self) -> int:
        return READING + 2 + (len(self.races) > 1)

    @property
    def ready(self) -> int:
        if not self.race.over:
            return BEFORE + self.race.played
        return len(self) - (not all(race.over for race in self.races))

    def work(self) -> None:
        work_slice(self._running().job)

    def _running(self) -> Race:
        return next((race for race in self.races if not race.over), self.race)

    def progress(self) -> Progress:
        own = self.race.own
        pretrained = 1.0 if not own or own.model else own.done / own.schedule.updates
        return Progress((bool(own) * pretrained + self.ready / len(self)) / (1 + bool(own)), self._running().doing)

    def phases(self) -> Sequence[int]:
        return 0, BEFORE, READING

    def step(self, index: int) -> Step:
        knobs = [Knob(say("knob.rate"), Fork(max(min(index, READING - 1), 1), RATE, (), self.race.rate))]
        if index < BEFORE:
            call = partial(as_bert_reads, self.task.labelled[0].text)
            step = self._ways() if index else self._labels()
            return step._replace(anchor=Anchor(as_bert_reads, "return", call), knobs=knobs * index)
        if index >= READING:
            step = (self._reading, self._verdict, self._seeds)[index - READING]()
            return step._replace(anchor=Anchor(class_scores, "scores", self.race.contestant("tuned").again))
        number, pictures = index - BEFORE, self.pictures
        picture = Column(Row(pictures.curve(number), pictures.standing(number)), pictures.texts(number))
        values = {name: self.explain(("right", name, number, "held_out")).value for name in ("scratch", "tuned")}
        learned = self.explain(("right", "scratch", number, "labelled")).value
        case = "start" if not number else "learned" if learned == 1 else "going"
        narration = say(f"tell.race.{case}", updates=self.race.updates_by(number), learned=learned, **values)
        anchor = Anchor(Whole.loss, "loss", self.race.contestant("tuned").again)
        return Step(picture, narration, self.explain(("right", "tuned", number, "held_out")), anchor, knobs=knobs)

    def _labels(self) -> Step:
        task, options = self.task, []
        for at, example in enumerate(task.labelled[:MOST_OFFERED]):
            other = task.classes[(self.race.labels[at] + 1) % len(task.classes)]
            name = say("decision.relabel", text=short(example.text, 28), label=short(other, 12))
            options.append(Option(name, Fork(0, LABEL, (at,), other)))
        values = {"count": len(task.labelled), "held_out": len(task.held_out), "classes": len(task.classes)}
        return Step(
            self.pictures.labelled(), say("tell.labels", **values), decision=Decision(say("decision.spoil"), options)
        )

    def _ways(self) -> Step:
        own = len(self.task.unlabelled)
        return Step(self.pictures.ways(), say("tell.ways.own" if own else "tell.ways.usual", count=own))

    @cached_property
    def subject(self) -> tuple[str, int | None, list[Array]]:
        """The text to look at, its right class if that is known, and each contestant's chances for it."""
        race = self.race
        if self.text and not self.sentence:
            return self.text, None, [contestant.read(self.text) for contestant in race.contestants]
        differ = self.race.contestant("scratch").final.argmax(-1) != self.race.contestant("tuned").final.argmax(-1)
        at = self.sentence - 1 if self.sentence else int(differ.argmax())
        return race.task.held_out[at].text, int(race.gold[at]), [each.final[at] for each in race.contestants]

    @cached_property
    def taught(self) -> set[str]:
        return {word for example in self.task.labelled for word in as_bert_reads(example.text).split()}

    def _reading(self) -> Step:
        text, gold, chances = self.subject
        words, pictures = as_bert_reads(text[: tasks.LONGEST_TEXT]).split(), self.pictures
        new = [word for word in dict.fromkeys(words) if word not in self.taught]
        cells = [Cell(short(word, 20), Role.PLAIN if word in self.taught else Role.AT_RISK) for word in words]
        title = say("title.text") if gold is None else say("title.held_out", label=pictures.label(gold).content)
        line = Tokens(title, [TokenLine(Cell(), cells)], wrap=True, width=SCREEN, most_width=136)
        bars = pictures.reading(say("title.says"), [(int(row.argmax()), float(row.max())) for row in chances], gold)
        says = {
            name: pictures.label(int(chances[self.race.names.index(name)].argmax())).content
            for name in ("scratch", "tuned")
        }
        narration = say(
            "tell.reading.new" if new else "tell.reading.known",
            words=tuple(short(word, 10) for word in new[:2]),
            **says,
        )
        return Step(Column(bars, line, Extra(pictures.texts(ROUNDS))), narration, self.explain(("says", "tuned")))

    @cached_property
    def novel(self) -> Array:
        """Which held-out texts have a word that no labelled text has."""
        return np.array([not self.taught.issuperset(as_bert_reads(each.text).split()) for each in self.task.held_out])

    def accuracy(self, name: str) -> float:
        return float(self.race.right(name).mean())

    def _verdict(self) -> Step:
        tuned, scratch = self.race.right("tuned"), self.race.right("scratch")
        wins, losses = int((tuned & ~scratch).sum()), int((scratch & ~tuned).sum())
        case = (
            "level" if abs(wins - losses) <= SURE * math.sqrt(wins + losses) else "ahead" if wins > losses else "behind"
        )
        narration = say(f"tell.verdict.{case}", wins=wins, losses=losses)
        novelty = self.pictures.by_novelty((int((~self.novel).sum()), int(self.novel.sum())))
        picture = Column(self.pictures.verdict(), novelty, Extra(self.pictures.curve(ROUNDS)))
        return Step(picture, narration, self.explain(("final", "tuned", "all")))

    def _seeds(self) -> Step:
        found = {name: [float(race.right(name).mean()) for race in self.races] for name in ("scratch", "tuned")}
        spreads = {name: max(values) - min(values) for name, values in found.items()}
        ahead = sum(ours > theirs for theirs, ours in zip(*found.values(), strict=True))
        narration = say("tell.verdict.seeds", ahead=ahead, count=len(self.races), **spreads)
        return Step(self.pictures.by_seed([race.seed for race in self.races]), narration)

    def why_seeded(self, ref: Ref, name: str, number: int) -> Fact:
        return self._share_right(ref, name, self.races[number].right(name), self.task.held_out)

    def _share_right(self, ref: Ref, name: str, right: Array, examples: Sequence[tasks.Example]) -> Fact:
        label, wrong = say("name.accuracy", name=name_of(name)), np.flatnonzero(~right)
        if not len(right):
            return Fact(ref, label, "–", note=say("why.no_texts"))
        evidence = Lazy(
            len(wrong), lambda at: Evidence(examples[wrong[at]].line, [short(examples[wrong[at]].text, 200)], [0])
        )
        formula = Term(int(right.sum()), say("name.right")) / Term(len(right), say("name.texts"))
        return Fact(ref, label, float(right.mean()), formula, note=say("why.accuracy"), evidence=evidence)

    def why_right(self, ref: Ref, name: str, number: int, part: str) -> Fact:
        race, found = self.race, self.race.contestant(name).rounds[number]
        if part == "labelled":
            return self._share_right(ref, name, found.labelled.argmax(-1) == race.labels, self.task.labelled)
        examples = Lazy(len(race.followed), lambda at: self.task.held_out[race.followed[at]])
        return self._share_right(ref, name, found.held_out.argmax(-1) == race.gold[race.followed], examples)

    def why_final(self, ref: Ref, name: str, part: str) -> Fact:
        rows = np.arange(len(self.race.gold)) if part == "all" else np.flatnonzero(self.novel == (part == "novel"))
        return self._share_right(
            ref, name, self.race.right(name)[rows], Lazy(len(rows), lambda at: self.task.held_out[rows[at]])
        )

    def why_margin(self, ref: Ref, name: str) -> Fact:
        """Half of Wilson's interval, which stays honest near 100%."""
        p, n = Term(self.accuracy(name), "p", ("final", name, "all")), Term(len(self.race.gold), "n")
        z = Term(SURE, "z")
        formula = z * apply("√", n * p * (Term(1) - p) + z**2 / 4) / (n + z**2)
        return Fact(ref, say("name.margin"), evaluate(formula), formula, note=say("why.margin"))

    def why_sure(self, ref: Ref, name: str, number: int, at: int) -> Fact:
        gold = self.race.gold[self.race.followed[at]]
        chance = float(self.race.contestant(name).rounds[number].held_out[at, gold]) * (gold >= 0)
        return Fact(ref, f"P({self.pictures.label(gold).content})", float(chance), note=say("why.head"))

    def why_says(self, ref: Ref, name: str) -> Fact:
        chances = self.subject[2][self.race.names.index(name)]
        label = say("name.says", label=self.pictures.label(int(chances.argmax())).content, name=name_of(name))
        return Fact(ref, label, float(chances.max()), note=say("why.head"))

    @cached_property
    def evaluation(self) -> Evaluation | None:
        final = self.race.contestant("tuned").final
        return self.task.test and Evaluation(self.task.test, final, final.argmax(-1))

    def why_test(self, ref: Ref, *_: object) -> Fact:
        assert self.evaluation
        return self.evaluation.explain(ref)

    def report(self) -> Report | None:
        if not self.evaluation:
            return None
        found = self.evaluation.report(lambda number: Link(say("link.text"), {"sentence": number}, READING))
        scores = [
            (name_of(name), self.pictures.figure("final", name, "all")) for name in (*self.race.names, "majority")
        ]
        return found._replace(title=say("title.report", title=found.title), scores=scores)

    def result(self) -> dict[str, Any]:
        race, (text, _, chances) = self.race, self.subject
        says = {name: self.task.classes[int(row.argmax())] for name, row in zip(race.names, chances, strict=True)}
        accuracies = {name: self.accuracy(name) for name in (*race.names, "majority")}
        found: dict[str, Any] = {
            "model": self.name,
            "labels": len(race.labels),
            "sentences": len(race.gold),
            "text": text,
        }
        if len(self.races) > 1:
            found["by_seed"] = {name: [float(each.right(name).mean()) for each in self.races] for name in TINY}
        return found | {"accuracy": accuracies["tuned"], "accuracies": accuracies, "predicted": says}

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, TuningRun) or not (played := min(self.race.played, original.race.played)):
            return Cost(say("cost.none"))
        number = min(max(index - BEFORE, 0), played - 1)
        theirs = original.pictures.series("tuned", number, say("series.original"), Role.READ)
        ours = self.pictures.series("tuned", number, say("series.fork"), Role.ACTIVE)
        summary = say("cost.tuned", was=theirs.y[-1], now=ours.y[-1], updates=self.race.updates_by(number))
        return Cost(summary, self.pictures.plot([theirs, ours]))

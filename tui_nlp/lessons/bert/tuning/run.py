"""Fine-tuning against training from scratch: the labels, the race, one text, and the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.evaluation.sign_test import sign_test
from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.bert_tuning import Whole, class_scores, new_head
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.engines.words.wordpiece import as_bert_reads
from tui_nlp.errors import InputError
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.pretraining import UPDATES_FOR_A_FILE
from tui_nlp.lessons.bert.texts import SCREEN, check_changes, is_chinese, place_of, with_masks
from tui_nlp.lessons.bert.tuning import task as tasks
from tui_nlp.lessons.bert.tuning.pictures import name_of
from tui_nlp.lessons.bert.tuning.race import LONGEST, ROUNDS, TINY, Race, race_for
from tui_nlp.lessons.bert.tuning.scores import ScoredRun
from tui_nlp.lessons.classifying.testing import Evaluation
from tui_nlp.lessons.pretrained.choosing import choose
from tui_nlp.lessons.pretrained.tiny_bert import SHAPE
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.run import Cost, Progress, Report
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Column, Extra, Ref, Role, Row, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

LABEL, RATE = "label", "learning_rate"
BEFORE = 2  # steps before the race: the labels, and the contestants
READING = BEFORE + ROUNDS + 1
MOST_OFFERED = 6  # labels that can be spoiled
CLEAR = 0.05  # the p-value below which a difference is called clear
PRETRAINING_SHARE = 0.7  # of the progress bar, when the tiny model is not in the cache


def _task(given: Input, seed: int) -> tasks.Task:
    if given.test and not given.train:
        raise InputError(say("error.test_alone"))
    if not given.train:
        return tasks.built_in(is_chinese(given.text), given.labels, seed)
    hints = Hints(given.label_column, given.text_column, given.header)
    return tasks.from_files(given.train, given.test, hints, given.labels, seed)


class TuningRun(ScoredRun):
    idle_settings, pace = ("head", "watch", "second"), 2.0

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        check_changes(forks, (LABEL, RATE))
        task = _task(given, given.seed)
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
        real = chosen.model if isinstance(chosen.model, Bert) else None
        settings = real, rate, given.updates or UPDATES_FOR_A_FILE
        others = {seed: _task(given, seed) for seed in range(given.seed + 1, given.seed + given.seeds)}
        repeats = [race_for(other, other.labels, *settings, seed) for seed, other in others.items()]
        super().__init__([race_for(task, tuple(labels), *settings, given.seed), *repeats])
        self.name, self.wanted_model, self.sentence = chosen.name, chosen.wanted_model, given.sentence
        self.heading = say("heading.tuning", name=chosen.name)
        self._remarks = [*task.remarks, *(chosen.remarks if chosen.wanted_model else ())]
        self.text = "" if MASK in with_masks(given.text) else given.text.strip()  # a blank is for another part

    @property
    def remarks(self) -> list[Text]:  # type: ignore[override]
        """How long a text is in tokens is known only once the tiny model has its vocabulary."""
        cut = max((contestant.cut for contestant in self.race.contestants), default=0)
        return [*self._remarks, *[say("remark.cut", count=cut, limit=LONGEST)] * bool(cut)]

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
        tiny = self.race.tiny
        share = PRETRAINING_SHARE * tiny.done / tiny.schedule.updates
        raced = sum(race.share for race in self.races) / len(self.races)
        return Progress(share + (1 - share) * raced, self._running().doing)

    def phases(self) -> Sequence[int]:
        return 0, BEFORE, READING

    def step(self, index: int) -> Step:
        knobs = [Knob(say("knob.rate"), Fork(max(min(index, READING - 1), 1), RATE, (), self.race.rate))]
        if index < BEFORE:
            return self._ways()._replace(knobs=knobs) if index else self._labels()
        if index >= READING:
            return (self._reading, self._verdict, self._seeds)[index - READING]()
        number, pictures = index - BEFORE, self.pictures
        picture = Column(Row(pictures.curve(number), pictures.standing(number)), pictures.texts(number))
        values = {name: self.explain(("right", name, number, "held_out")).value for name in TINY}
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
        anchor = Anchor(as_bert_reads, "return", partial(as_bert_reads, task.labelled[0].text), occurrence=2)
        decision = Decision(say("decision.spoil"), options)
        return Step(self.pictures.labelled(), say("tell.labels", **values), anchor=anchor, decision=decision)

    def _ways(self) -> Step:
        own = len(self.task.unlabelled)
        anchor = Anchor(new_head, "weights", partial(new_head, SHAPE.width, len(self.task.classes)))
        return Step(self.pictures.ways(), say("tell.ways.own" if own else "tell.ways.usual", count=own), anchor=anchor)

    @cached_property
    def subject(self) -> tuple[str, int | None, list[Array]]:
        """The text to look at, its right class if that is known, and each contestant's chances for it."""
        race = self.race
        if self.text and not self.sentence:
            return self.text, None, [contestant.read(self.text) for contestant in race.contestants]
        differ = self.race.contestant("scratch").final.argmax(-1) != self.race.contestant("tuned").final.argmax(-1)
        at = self.sentence - 1 if self.sentence else int(differ.argmax())
        return race.task.held_out[at].text, int(race.gold[at]), [each.final[at] for each in race.contestants]

    def _reading(self) -> Step:
        text, gold, chances = self.subject
        words, pictures = as_bert_reads(text[: tasks.LONGEST_TEXT]).split(), self.pictures
        new = [word for word in dict.fromkeys(words) if word not in self.taught]
        cells = [Cell(short(word, 20), Role.PLAIN if word in self.taught else Role.AT_RISK) for word in words]
        title = say("title.text") if gold is None else say("title.held_out", label=pictures.label(gold).content)
        line = Tokens(title, [TokenLine(Cell(), cells)], wrap=True, width=SCREEN, most_width=136)
        picked = gold is not None and not self.sentence and chances[0].argmax() != chances[TINY.index("tuned")].argmax()
        heading = say("title.disputed" if picked else "title.says")
        bars = pictures.reading(heading, [(int(row.argmax()), float(row.max())) for row in chances], gold)
        says = {
            name: pictures.label(int(chances[self.race.names.index(name)].argmax())).content
            for name in ("scratch", "tuned")
        }
        narration = say(
            "tell.reading.new" if new else "tell.reading.known",
            words=tuple(short(word, 10) for word in new[:2]),
            **says,
        )
        picture = Column(bars, line, Extra(pictures.texts(ROUNDS)))
        return Step(picture, narration, self.explain(("says", "tuned")), self._head_anchor())

    def _head_anchor(self) -> Anchor:
        return Anchor(class_scores, "scores", self.race.contestant("tuned").again)

    def _against_scratch(self, name: str) -> Text:
        wins, losses, p_value = self.duel(name)
        return say(
            "tell.duel.level" if p_value >= CLEAR else "tell.duel.ahead" if wins > losses else "tell.duel.behind"
        )

    def _verdict(self) -> Step:
        race, pictures = self.race, self.pictures
        narration = say("tell.verdict", frozen=self._against_scratch("frozen"), tuned=self._against_scratch("tuned"))
        details = pictures.details((int((~self.novel).sum()), int(self.novel.sum())))
        picture = Column(pictures.verdict(), details, Extra(pictures.curve(ROUNDS)))
        anchor = Anchor(sign_test, "p_value", partial(sign_test, race.right("tuned"), race.right("scratch")))
        return Step(picture, narration, anchor=anchor)

    def _seeds(self) -> Step:
        scratch = self.by_seed("scratch")
        ahead = {
            name: sum(ours > theirs for ours, theirs in zip(self.by_seed(name), scratch, strict=True))
            for name in ("frozen", "tuned")
        }
        narration = say("tell.seeds", count=len(self.races), low=min(scratch), high=max(scratch), **ahead)
        picture = Column(self.pictures.means(), self.pictures.by_seed([race.seed for race in self.races]))
        return Step(picture, narration, anchor=self._head_anchor())

    def why_says(self, ref: Ref, name: str) -> Fact:
        chances = self.subject[2][self.race.names.index(name)]
        label = say("name.says", label=self.pictures.label(int(chances.argmax())).content, name=name_of(name))
        return Fact(ref, label, float(chances.max()), note=say("why.head"))

    @cached_property
    def evaluation(self) -> Evaluation | None:
        final = self.race.contestant("tuned").final
        return Evaluation(self.task.test, final, final.argmax(-1)) if self.task.test else None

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
        accuracies = {name: float(race.right(name).mean()) for name in (*race.names, "majority")}
        found: dict[str, Any] = {
            "model": self.name,
            "labels": len(race.labels),
            "sentences": len(race.gold),
            "text": text,
        }
        if len(self.races) > 1:
            found["by_seed"] = {name: self.by_seed(name) for name in race.names}
        found["against_scratch"] = {name: self.duel(name)._asdict() for name in race.names if name != "scratch"}
        return found | {"accuracy": accuracies["tuned"], "accuracies": accuracies, "predicted": says}

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, TuningRun) or not (played := min(self.race.played, original.race.played)):
            return Cost(say("cost.none"))
        number = min(max(index - BEFORE, 0), played - 1)
        theirs = original.pictures.series("tuned", number, say("series.original"), Role.READ)
        ours = self.pictures.series("tuned", number, say("series.fork"), Role.ACTIVE)
        summary = say("cost.tuned", was=theirs.y[-1], now=ours.y[-1], updates=self.race.updates_by(number))
        return Cost(summary, self.pictures.plot([theirs, ours]))

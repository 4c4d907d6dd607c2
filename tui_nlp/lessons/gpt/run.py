"""What the parts that run a model share: the model, the text after its forks, the result and the CSV."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.gpt import Gpt
from tui_nlp.engines.words.byte_level import END_OF_TEXT
from tui_nlp.engines.words.token_words import HAN
from tui_nlp.errors import InputError
from tui_nlp.lessons.gpt import say, swapping
from tui_nlp.lessons.gpt.odds import chance
from tui_nlp.lessons.gpt.reading import Reading
from tui_nlp.lessons.pretrained.choosing import choose
from tui_nlp.lessons.pretrained.heads import switching
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.views import Bar, Bars, Cell, Ref, Role, Row

if TYPE_CHECKING:
    from tui_nlp.formats.data import Data
    from tui_nlp.lessons.gpt.baseline import Baseline
    from tui_nlp.lessons.gpt.lesson import Input
    from tui_nlp.lessons.gpt.study import Study

HOTKEYED = {"part", "start_token", "token", "method", "beam_width", "temperature", "seed", "control"}


class GptRun(Run):
    part: str
    uses: Iterable[str] = ()  # of `HOTKEYED`
    changes: Sequence[str] = (switching.CHANGE, swapping.CHANGE)  # that its forks may make
    deep = False
    forks_depend_on_history = False

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        if unknown := [fork.change for fork in forks if fork.change not in self.changes]:
            raise InputError(say("error.fork", change=unknown[0][:30], changes=tuple(self.changes)))
        self.given, self.forks, self.chosen = given, forks, choose(given.model, "gpt2")
        self.model = self.chosen.model if isinstance(self.chosen.model, Gpt) else _tiny()
        self.off = switching.heads_off(forks, self.model.config)
        if given.start_token and END_OF_TEXT not in self.model.tokenizer.ids:
            raise InputError(say("error.no_start", model=self.chosen.name, token=END_OF_TEXT))
        self.opening = END_OF_TEXT * given.start_token  # what GPT-2 saw before each text in training
        text = swapping.swapped(self.opening + self._text(), forks, self.model.tokenizer)
        self.passage = Reading(self.chosen, self.model, text, self.off, deep=self.deep)
        self.heading = say("heading", part=say(f"part.{self.part}"), model=self.chosen.name)
        self.remarks, self.wanted_model = [*self.chosen.remarks], self.chosen.wanted_model
        self.idle_settings = HOTKEYED - {"part", *self.uses}

    def _text(self) -> str:
        given = self.given
        if given.text is None and self.file:
            stimuli, number = self.study.stimuli, given.sentence or 1
            if number > len(stimuli):
                raise InputError(say("error.no_sentence", number=number, last=len(stimuli)))
            return stimuli[number - 1].text
        if given.sentence:
            raise InputError(say("error.sentence"))
        if not (given.text or "").strip():
            raise InputError(say("error.no_text"))
        return given.text or ""

    @property
    def file(self) -> Data | None:
        return self.given.times or self.given.test

    @cached_property
    def study(self) -> Study:
        """The sentences of the file or, without one, the text and its control."""
        from tui_nlp.lessons.gpt.study import study_of

        source = self.file or tuple(text for text in (self.own_text, self.given.control) if text.strip())
        return study_of(self.chosen._replace(remarks=()), self.model, source, self.off, self.opening)

    @property
    def own_text(self) -> str:
        return self.passage.text.removeprefix(self.opening)

    @cached_property
    def baseline(self) -> Baseline:
        from tui_nlp.lessons.gpt.baseline import baseline_of

        return baseline_of(self.given.train, bool(re.search(f"[{HAN}]", self.passage.text)), self.given.order)

    def focus(self) -> int:
        """The token that is followed through the layers."""
        count = len(self.passage.ids)
        if (self.given.token or 0) > count:
            raise InputError(say("error.token", count=count))
        return (self.given.token or count) - 1

    def explain(self, ref: Ref) -> Fact:
        """Practice asks about the text's surprisal in every part."""
        return self.passage.explain(ref) if ref[0] == self.passage.tag else self.explain_own(ref)

    @abstractmethod
    def explain_own(self, ref: Ref) -> Fact:
        """A quantity that only this part has."""

    def result(self) -> dict[str, Any]:
        return {**self.passage.result(), "model": self.chosen.name}

    def labelled(self) -> Iterable[str]:
        return [self.study.csv(self.baseline)]

    def saved(self) -> Iterable[str]:
        return self.labelled()

    def divergence(self, original: Any) -> int | None:
        return min(min((fork.step for fork in self.forks), default=0), len(self) - 1)

    def cost(self, original: Any, index: int) -> Cost:
        """What happens to the next token."""
        ours, theirs = self.passage, original.passage
        now, before = ours.predictions[-1], theirs.predictions[-1]
        new, old = next(iter(now.scores)), next(iter(before.scores))
        values = {"old": theirs.brief(old), "was": before.probability(old), "now": now.probability(new)}
        leader = say("cost.same", **values) if new == old else say("cost.other", new=ours.brief(new), **values)
        summary = say("cost.summary", leader=leader, before=theirs.total().value, after=ours.total().value)
        return Cost(summary, Row(_next(theirs, "original", Role.CHOSEN), _next(ours, "fork", Role.AT_RISK)))


def _next(reading: Reading, title: str, role: Role) -> Bars:
    found = reading.predictions[-1]
    chances = {token: found.probability(token) for token in found.scores}
    bars = [Bar([Cell(reading.brief(token)), chance(p)], p, role) for token, p in chances.items()]
    return Bars(say(f"title.next_{title}"), bars, maximum=1, widths=(11, 5), note_width=0)


def _tiny() -> Gpt:
    from tui_nlp.lessons.gpt.tiny import tiny_gpt

    return tiny_gpt()

"""The learned parser's steps through one sentence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from tui_nlp.engines.neural.search import beam_search as shared_search
from tui_nlp.engines.syntax.search import action_scores, beam_search
from tui_nlp.language import Text
from tui_nlp.lessons.parse import network_facts, network_panels, panels, prose, say
from tui_nlp.lessons.parse.actions import Action, action_fork
from tui_nlp.lessons.parse.decoding import Decoding
from tui_nlp.lessons.parse.run import SHORT, ParseRun
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.forks import Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Arcs, Bar, Bars, Cell, Column, Extra, Picture, Ref, Role, Row


class LearnedRun(ParseRun):
    def __init__(
        self,
        decoding: Decoding,
        forced: Mapping[int, Action],
        side_by_side: bool,
        tagged: bool,
        save: Callable[[], bytes],
    ) -> None:
        """`tagged` says that the tags are the tagger's."""
        super().__init__(decoding.trace, forced, side_by_side)
        self.decoding, self.forced, self.tagged, self._save = decoding, forced, tagged, save
        self.heading = heading(decoding.parser.system, decoding.width, tagged)

    @cached_property
    def with_gold_tags(self) -> Trace | None:
        """The same sentence parsed from its gold tags, where the tagger got any of them wrong."""
        found = self.decoding
        if not self.trace.gold or found.task.tags in ((), tuple(found.tags)):
            return None
        return Decoding(found.parser, found.task, found.task.tags, found.width, {}).trace

    def picture(self, index: int) -> Picture:
        trace, decoding, long = self.trace, self.decoding, self.trace.length > SHORT
        if self.side_by_side:
            return super().picture(index)
        trees = self.trees(index)
        if self.is_end(index) and not trace.gold:
            return Column(trees, Extra(panels.log(trace, index, self.forced, full=True)))
        if self.is_end(index) and trace.gold:
            other = self.with_gold_tags
            gold_tags = [Cell(), *(Cell(tag, Role.MUTED) for tag in trace.task.tags)]
            again = (
                [Extra(_unasked(panels.trees(other, other.last, gold_tags, say("panel.gold_tags"))))] if other else []
            )
            if long or other:
                return Column(Row(trees, *again), self._scores())
        searching = decoding.width > 1
        chances = (network_panels.beam_bars if searching else network_panels.probabilities)(decoding, index)
        side: list[Picture] = [chances, panels.score(trace, index)] if trace.gold else [chances]
        machine = panels.machine(trace, index, self.forced, narrow=long)
        machine = machine._replace(lines=[*machine.lines[:2], network_panels.features_line(decoding, index)], height=3)
        features = network_panels.features(decoding, index)
        if long:
            return Row(trees, Column(machine, *side, Extra(features)))
        record = (
            network_panels.beam_table(decoding, index) if searching else panels.log(trace, index, self.forced, False)
        )
        return Column(Row(trees, Column(*side)), machine, Extra(Row(features, record)))

    def trees(self, index: int) -> Arcs:
        return panels.trees(self.trace, index, network_panels.tags(self.decoding))

    def _scores(self) -> Bars:
        scores, other = panels.score(self.trace, self.trace.last), self.with_gold_tags
        if other is None:
            return scores
        right, count = other.score.labelled, other.length
        cell = Cell(say("panel.las_gold_tags", right=right, count=count), ref=("las_gold_tags",))
        return scores._replace(bars=[*scores.bars, Bar([cell], right, Role.READ)])

    def narration(self, index: int) -> Text:
        if index == 0:
            return prose.joined(say("start.beam" if self.decoding.width > 1 else "start.learned"), self._about_tags())
        if self.is_end(index) and (other := self.with_gold_tags) and not self.side_by_side:
            ours, theirs = self.trace.score.labelled, other.score.labelled
            return prose.joined(
                self._about_tags(), say("end.propagation", ours=ours, theirs=theirs, count=other.length)
            )
        return super().narration(index)

    def _about_tags(self) -> Text:
        found = self.decoding
        if not self.tagged or not found.task.tags:
            return say("tags.predicted" if self.tagged else "tags.gold")
        wrong = [at for at, tag in enumerate(found.tags) if tag != found.task.tags[at]]
        if not wrong:
            return say("tags.all_right")
        first = {"word": self.trace.names[wrong[0] + 1], "tag": found.tags[wrong[0]], "gold": found.task.tags[wrong[0]]}
        return say("tags.wrong", count=len(wrong), **first)

    def comment(self, index: int) -> Text:
        trace, decoding = self.trace, self.decoding
        if index in self.forced:
            return say("verdict.forced", verdict=prose.verdict(trace, index - 1) if trace.gold else "")
        if trace.is_error(index - 1):
            first = not any(map(trace.is_error, range(index - 1)))
            return prose.joined(say("model.leaves" if first else "model.errs"), prose.verdict(trace, index - 1))
        if trace.is_wrong_arc(index - 1):
            return say("model.paying")
        if place := decoding.rounds[index - 1].winner:
            return say("model.behind", place=place + 1)
        ranking = decoding.ranking(index - 1)
        rival = next((output for output in ranking if output != decoding.taken[index - 1]), None)
        if rival is None:
            return say("model.only")
        chance = decoding.probability(index - 1, rival)
        return (
            say("model.rival", action=str(decoding.action(rival)), chance=chance)
            if chance > 1e-3
            else say("model.sure")
        )

    def formula(self, index: int) -> Fact | None:
        if index == 0 or (self.is_end(index) and self.trace.gold):
            return super().formula(index)
        return network_facts.probability(self.decoding, index - 1, self.decoding.taken[index - 1])

    def anchor(self, index: int) -> Anchor:
        found = self.decoding
        if self.is_end(index) and self.trace.gold:
            return super().anchor(index)
        if found.width > 1 and not self.forced:
            search = lambda: list(beam_search(found.parser, found.batch(0), *found.encoded, found.width))  # noqa: E731
            return Anchor(shared_search, "best", search, visit=max(index - 1, 0))
        at = max(index - 1, 0)
        return Anchor(
            action_scores, "log_probabilities", lambda: action_scores(found.parser, found.batch(at), *found.encoded)
        )

    def option(self, index: int, move: int) -> Option:
        option, decoding = super().option(index, move), self.decoding
        if not option.legal:
            return option
        outputs = [output for output in decoding.ranking(index) if decoding.parser.actions.moves[output] == move]
        chance = sum(decoding.probability(index, output) for output in outputs)
        action = self.trace.actions[index] if option.chosen else decoding.action(outputs[0])
        fork = action_fork(index + 1, action, self.steps_before)
        return option._replace(fork=fork, note=say("choice.chance", chance=chance, note=option.note))

    def explain(self, ref: Ref) -> Fact:
        kind, *numbers = ref
        if kind == "las_gold_tags" and self.with_gold_tags:
            return Fact(ref, "LAS", self.with_gold_tags.score.las, note=say("note.gold_tags"))
        if kind in network_facts.FACTS:
            return network_facts.FACTS[str(kind)](self.decoding, *numbers)
        return super().explain(ref)

    def result(self) -> dict[str, Any]:
        if self.whole_file:
            return super().result()
        return super().result() | {"tags": self.decoding.tags, "log_probability": self.decoding.score(self.trace.last)}

    def saved(self) -> bytes:
        return self._save()


def heading(system: str, width: int, tagged: bool) -> Text:
    learned = say("heading.beam", system=system, width=width) if width > 1 else say("heading.learned", system=system)
    return say("heading.tagged", heading=learned) if tagged else learned


def _unasked(trees: Arcs) -> Arcs:
    """Another parse's arcs, without the refs that would name this one's."""
    return trees._replace(
        arcs=[arc._replace(ref=None) for arc in trees.arcs], mirror=(), mirror_title="", arcs_title=""
    )

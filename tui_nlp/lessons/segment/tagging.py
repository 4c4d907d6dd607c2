"""The hidden Markov model's search: the shared Viterbi trellis, with the words that its tags spell."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from tui_nlp.engines.sequences import bmes
from tui_nlp.engines.sequences.units import read_units
from tui_nlp.engines.sequences.viterbi import Indices
from tui_nlp.language import Text
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.hmm import BmesHmm
from tui_nlp.lessons.segment.task import Task, quoted, spelled
from tui_nlp.lessons.trellis.lattice import Lattice
from tui_nlp.lessons.trellis.narration import joined
from tui_nlp.lessons.trellis.picture import Scene
from tui_nlp.lessons.trellis.run import TrellisRun, path_cost
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.views import Cell, Column, Extra, Picture, Role, Row, Table, TokenLine, Tokens

TRAINING_LINES = 4
NEARBY = 64  # units on either side of the one at hand whose words are drawn


class Tagging(TrellisRun):
    def __init__(self, task: Task, forks: Sequence[Fork], logs: bool) -> None:
        self.task, self.hmm = task, BmesHmm(task)
        super().__init__(Lattice(self.hmm, forks, logs))
        path = self.lattice.path
        self.tags = np.full(len(task.pieces), -1) if path is None else path
        self.words = task.words(bmes.word_ends(self.tags))
        if path is None:
            self.remarks = [*self.remarks, say("remark.no_path")]

    def picture(self, scene: Scene) -> Picture:
        trellis = Row(scene.delta(), Extra(scene.psi()))
        if scene.phase == "start":
            taught = [Extra(self._training)] if self.task.segmenter.learned.corpus else []
            return Column(trellis, Row(self._moves(scene), self._legend()), *taught)
        reference = Extra(Row(self._moves(scene), self._legend()))
        return Column(trellis, self._forming(scene), self.below(scene), reference)

    def _moves(self, scene: Scene) -> Table:
        """The transition probabilities, with the ones that this step reads."""

        def cell(source: int, tag: int) -> Cell:
            ref = ("transition", source, tag)
            if not self.hmm.changeable(ref):
                return Cell("–", Role.MUTED, ref)
            read = scene.filling and tag == scene.state and source in scene.sources
            return Cell(f"{self.lattice.changes.probability(ref):.3f}", Role.READ if read else Role.PLAIN, ref)

        tags = range(len(bmes.TAGS))
        columns, labels = [Cell(f"→{tag}") for tag in bmes.TAGS], [Cell(tag) for tag in bmes.TAGS]
        return Table(say("title.moves"), columns, labels, [[cell(i, j) for j in tags] for i in tags], width=5)

    def _legend(self) -> Table:
        counts = [self.hmm.counts.term("state", tag) for tag in range(len(bmes.TAGS))]
        rows = [
            [Cell(say(f"tag.{tag}")), Cell(int(total), ref=count.ref)]
            for tag, count, total in zip(bmes.TAGS, counts, self.hmm.model.counts.emission.sum(axis=1), strict=True)
        ]
        columns = [Cell(say("column.meaning")), Cell(say("column.count"))]
        return Table(say("title.tags"), columns, [Cell(tag) for tag in bmes.TAGS], rows, align="lr")

    @cached_property
    def _training(self) -> Tokens:
        """The first lines of the corpus, each word over its tags."""
        corpus, lines = self.task.segmenter.learned.corpus, []
        assert corpus
        for number, line in zip(corpus.numbers[:TRAINING_LINES], corpus.lines, strict=False):
            words = line.split(maxsplit=NEARBY)[:NEARBY]
            units = read_units(words, self.hmm.model.runs)
            tags = np.split(bmes.tags_of(units.closed), np.cumsum(units.lengths)[:-1])
            chips = [Cell(word, ref=("entry", word), tint=place) for place, word in enumerate(words)]
            lines.append(TokenLine(Cell(number), chips, under=[Cell(_spelling(word), Role.MUTED) for word in tags]))
        return Tokens(say("title.training"), lines, width=76)

    def _known_tags(self, scene: Scene) -> dict[int, int]:
        """The tags of the best path into the cell at hand, or those that the backtrace has settled."""
        if scene.filling:
            return scene.trail if self.lattice.delta[scene.t, scene.state] > -np.inf else {}
        return {t: tag for t in self._nearby(scene) if (tag := scene.traced(t)) is not None}

    def _nearby(self, scene: Scene) -> range:
        return range(max(scene.t - NEARBY, 0), min(scene.t + NEARBY, self.lattice.length))

    def _groups(self, scene: Scene) -> list[tuple[range, str]]:
        """The nearby units grouped into words, each with its tags. A unit with no tag yet stands alone."""
        known, near = self._known_tags(scene), self._nearby(scene)
        last = bmes.word_ends(np.array([known.get(t, -1) for t in near])) | self.task.units.closed[near]
        cuts = sorted({near.start, *(np.flatnonzero(last) + near.start + 1).tolist(), near.stop})
        words = [range(*pair) for pair in pairwise(cuts)]
        return [(word, "".join(bmes.TAGS[known[t]] for t in word if t in known)) for word in words]

    def _text(self, word: range) -> str:
        return "".join(self.task.pieces[word.start : word.stop])

    def _forming(self, scene: Scene) -> Tokens:
        groups = self._groups(scene)
        focus = next(place for place, (word, _) in enumerate(groups) if scene.t in word)

        def chip(place: int, word: range, tags: str) -> Cell:
            active = place == focus and scene.phase != "done"
            role = Role.PENDING if not tags else Role.ACTIVE if active else Role.PLAIN
            return Cell(self._text(word), role, tint=place if scene.filling else len(groups) - place)

        chips = [chip(place, *group) for place, group in enumerate(groups)]
        under = [Cell(quoted(tags), Role.MUTED) for _, tags in groups]
        label = say("label.path" if scene.filling else "label.words")
        return Tokens("", [TokenLine(Cell(label), chips, focus, under)])

    def narration(self, scene: Scene) -> Text:
        if scene.phase == "start":
            return say("hmm.start" if self.task.segmenter.legal else "hmm.start_free", length=self.lattice.length)
        if scene.filling:
            return self._cell_narration(scene) or super().narration(scene)
        if self.lattice.path is None:
            return super().narration(scene)
        if scene.phase == "done":
            return self._closing()
        word, tags = next(group for group in self._groups(scene) if scene.t in group[0])
        usual = super().narration(scene)
        if scene.phase == "end" and self.task.segmenter.legal and scene.t not in self.lattice.changes.forced:
            usual = say("hmm.end", tag=bmes.TAGS[scene.state])
            leader = scene.misleads(scene.t)
            usual = usual if leader is None else joined(usual, say("hmm.cannot_end", leader=bmes.TAGS[leader]))
        return joined(usual, say("hmm.word", word=quoted(self._text(word)))) if tags[0] in "BS" else usual

    def _cell_narration(self, scene: Scene) -> Text:
        """What is particular to segmentation about a cell, if anything is."""
        t, tag, lattice = scene.t, scene.state, self.lattice
        if not lattice.changes.allowed[t, tag] or t in lattice.changes.forced:
            return ""
        if reason := (self.hmm.ruled_out(("start", tag)) if t == 0 else "") or self.hmm.ruled_out(("emission", t, tag)):
            return reason
        if lattice.delta[t, tag] == -np.inf or not t:
            return ""
        ways = lattice.ways_into(t, tag)[scene.sources]
        if len(ways) > 1 and np.isclose(ways[0], ways[1]):
            return ""
        word, _ = next(group for group in self._groups(scene) if t in group[0])
        name, source = bmes.TAGS[tag], bmes.TAGS[scene.sources[0]]
        if not bmes.MAY_FOLLOW[scene.sources[0], tag]:
            return say("hmm.illegal_move", tag=name, source=source)
        meaning = say(f"hmm.as.{name}", unit=self.hmm.word(t), word=quoted(self._text(word)))
        if len(ways) == 1:
            choice = say("hmm.only", source=source)
        else:
            choice = say("hmm.better", source=source, runner=bmes.TAGS[scene.sources[1]])
        return joined(joined(self.hmm.about(t) if tag == 0 else "", meaning), choice)

    @cached_property
    def is_legal(self) -> bool:
        return _spells_words(self.tags)

    def _closing(self) -> Text:
        found = say("hmm.done", tags=_spelling(self.tags), words=spelled(self.words))
        return found if self.is_legal else joined(found, say("hmm.not_legal"))

    def result(self) -> dict[str, Any]:
        tags = self.lattice.path_names()
        tables = {name: table for name, table in super().result().items() if name in ("viterbi", "log_viterbi")}
        return {"tags": tags and "".join(tags), "log_probability": self.lattice.score, **tables}

    def price(self, original: Any) -> Text:
        return path_cost(self.lattice, original.lattice)

    def first_mistake(self) -> int:
        t = self.first_error()
        return len(self) - 1 if t is None else self.tracing_step(t)


def _spelling(tags: Indices) -> str:
    return quoted("".join(bmes.TAGS[tag] for tag in tags[:NEARBY]))


def _spells_words(tags: Indices) -> bool:
    return bool((bmes.tags_of(bmes.word_ends(tags)) == tags).all() and bmes.CLOSES[tags[-1]])

"""A contextual vector by hand: a word is mixed with the mean of its neighbours, once in each sentence."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.meaning.similarity import cosines, unit
from tui_nlp.engines.neural.contextual import blend
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors.vectors import read_vectors
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import ExplainedRun, quantity, read_numbers, two_sentences
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.kinds import Number
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import (
    Cell,
    Column,
    Point,
    Ref,
    Role,
    Row,
    Scatter,
    Segment,
    Table,
    TokenLine,
    Tokens,
)

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

MOST_WORDS, COLUMNS = 40, 4
SENTENCES = (1, 2)  # and 0 stands for the word out of context
PUNCTUATION = ".,;:!?\"'()“”，。！？；："
MOMENTS: list[Ref] = [("mixed", 0), ("cosine", 0, 1), ("cosine", 0, 2)]
MOMENTS += [ref for n in SENTENCES for ref in (("mean", n), ("mixed", n), ("cosine", n, 1), ("cosine", n, 2))]
MOMENTS += [("apart",)]


@lru_cache(maxsize=1)
def _rows(data: Data) -> dict[str, np.ndarray]:
    words, table = read_vectors(data)
    return {word.lower(): row for word, row in reversed(list(zip(words, table, strict=True)))}


class BlendRun(ExplainedRun):
    """Each sentence's first neighbour is its landmark, with which the word is compared."""

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        if given.vectors is None or not given.word.strip():
            raise InputError(say("error.no_vectors"))
        rows, self.word = _rows(given.vectors), given.word.strip().lower()
        if self.word not in rows:
            raise InputError(say("error.no_vector", word=short(self.word), file=given.vectors.name))
        texts = zip(SENTENCES, two_sentences(given, "bank-by-hand"), strict=True)
        self.sentences = {n: [word.strip(PUNCTUATION) or word for word in text.lower().split()] for n, text in texts}
        self.neighbours = {n: [w for w in words if w in rows and w != self.word] for n, words in self.sentences.items()}
        for number, words in self.sentences.items():
            if not self.neighbours[number] or len(words) > MOST_WORDS:
                raise InputError(say("error.neighbours", number=number, most=MOST_WORDS))
        self.words = list(dict.fromkeys([*self.neighbours[1], *self.neighbours[2], self.word]))
        self.given = {word: rows[word].astype(str).astype(float) for word in self.words}  # the decimals as written
        self.weight = read_numbers(forks, {"own_weight": Number(0, 1)}).get("own_weight", given.own_weight)
        self.around = {n: np.stack([self.given[word] for word in words]) for n, words in self.neighbours.items()}
        self.blends = {n: partial(blend, self.given[self.word], self.around[n], self.weight) for n in SENTENCES}
        self.mixed = np.stack([self.given[self.word], *(self.blends[n]() for n in SENTENCES)])
        self.compare = partial(cosines, self.mixed, np.stack([self.around[n][0] for n in SENTENCES]))
        self.heading = say("heading.blend")
        self.idle_settings = ("head", "watch")

    def __len__(self) -> int:
        return len(MOMENTS)

    def phases(self) -> Sequence[int]:
        return (0, *(MOMENTS.index(("mean", n)) for n in SENTENCES), len(self) - 1)

    def name(self, number: int) -> str:
        return short(self.word) + subscript(number) * bool(number)

    def landmark(self, number: int) -> str:
        return short(self.neighbours[number][0])

    def knob(self, index: int) -> Knob:
        return Knob(
            say("knob.own_weight"), Fork(max(index, MOMENTS.index(("mixed", 1))), "own_weight", (), self.weight)
        )

    def why_given(self, word: str) -> Fact:
        return quantity(short(word), self.given[word], note=say("note.given"))

    def why_weight(self) -> Fact:
        return quantity("α", self.weight, note=say("knob.own_weight"), knob=self.knob(0))

    def why_mean(self, number: int) -> Fact:
        terms = [self.term("given", word) for word in self.neighbours[number]]
        name = say("name.mean", number=subscript(number))
        return quantity(name, self.around[number].mean(axis=0), apply("+", *terms) / len(terms))

    def why_mixed(self, number: int) -> Fact:
        if not number:
            return self.why_given(self.word)
        weight = self.term("weight")
        formula = weight * self.term("mixed", 0) + (Term(1) - weight) * self.term("mean", number)
        return quantity(self.name(number), self.mixed[number], formula)

    def why_cosine(self, number: int, landmark: int) -> Fact:
        other = self.neighbours[landmark][0]
        return self.cosine(self.compare()[number, landmark - 1], ("mixed", number), ("given", other))

    def why_apart(self) -> Fact:
        return self.cosine(cosines(self.mixed[1:2], self.mixed[2:]).item(), ("mixed", 1), ("mixed", 2))

    def _role(self, index: int, ref: Ref, read: Sequence[Ref | None]) -> Role:
        at = MOMENTS.index(ref) if ref in MOMENTS else -1
        return Role.PENDING if at > index else Role.ACTIVE if at == index else Role.READ if ref in read else Role.PLAIN

    def _read(self, index: int) -> list[Ref | None]:
        kind, *place = MOMENTS[index]
        numbers = [int(number) for number in place]
        if kind == "mean":
            return [("given", word) for word in self.neighbours[numbers[0]]]
        if kind == "cosine":
            return [("mixed", numbers[0]), ("given", self.neighbours[numbers[1]][0])]
        return [("mixed", 0), ("mean", numbers[0])] if kind == "mixed" else [("mixed", 1), ("mixed", 2)]

    def _map(self, index: int, refs: Sequence[Ref], read: Sequence[Ref | None]) -> Scatter:
        """Each vector's length along the second landmark, and along the first."""
        facts, axes = [self.explain(ref) for ref in refs], unit(np.stack([self.around[n][0] for n in (2, 1)]))
        places = np.array([fact.value for fact in facts]) @ axes.T
        points = [
            Point(x, y, Cell(fact.name, self._role(index, fact.ref, read), fact.ref))
            for fact, (x, y) in zip(facts, places.tolist(), strict=True)
        ]
        moved = [n for n in SENTENCES if MOMENTS.index(("mixed", n)) <= index]
        segments = [Segment(refs.index(("mixed", 0)), refs.index(("mixed", n)), Role.CHOSEN) for n in moved]
        margin = 0.08 * np.ptp(places, axis=0) + 1e-9
        across, up = zip((places.min(axis=0) - margin).tolist(), (places.max(axis=0) + margin).tolist(), strict=True)
        return Scatter(say("title.along", up=self.landmark(1), across=self.landmark(2)), points, across, up, segments)

    def _vectors(self, index: int, refs: Sequence[Ref], read: Sequence[Ref | None]) -> Table:
        facts: list[Any] = [self.explain(ref) for ref in refs]
        roles = [self._role(index, ref, read) for ref in refs]
        rows = [[Cell(x, role, f.ref) for x in f.value[:COLUMNS]] for f, role in zip(facts, roles, strict=True)]
        labels = [Cell(fact.name, Role.MUTED) for fact in facts]
        focus = next((roles.index(role) for role in (Role.ACTIVE, Role.READ) if role in roles), 0)
        return Table("", (), labels, rows, (focus, 0), width=5, least_rows=8)

    def cosine_table(self, index: int, title: Text = "") -> Table:
        refs: list[list[Ref]] = [[("cosine", n, landmark) for n in (0, *SENTENCES)] for landmark in SENTENCES]
        rows = [[self.cell(ref, self._role(index, ref, ()), 3) for ref in row] for row in refs]
        columns = [Cell(self.name(number)) for number in (0, *SENTENCES)]
        return Table(title, columns, [Cell(f"cos {self.landmark(n)}") for n in SENTENCES], rows, width=5)

    def picture(self, index: int) -> Column:
        read, now = self._read(index), 1 + (index >= MOMENTS.index(("mean", 2)))
        given: list[Ref] = [("given", word) for word in self.words[:-1]]
        mixed: list[Ref] = [("mixed", number) for number in (0, *SENTENCES)]

        def chip(word: str) -> Cell:
            if word == self.word:
                return Cell(word, Role.ACTIVE)
            return Cell(word, self._role(index, ("given", word), read) if word in self.given else Role.MUTED)

        lines = [TokenLine(Cell(str(n)), [*map(chip, words)]) for n, words in self.sentences.items()]
        tables = Column(
            self._vectors(index, [*given, mixed[0], ("mean", now), *mixed[1:]], read), self.cosine_table(index)
        )
        return Column(Row(self._map(index, [*mixed, *given], read), tables), Tokens("", lines))

    def _narration(self, kind: str, number: int = 0, landmark: int = 0) -> Text:
        names = {"word": self.name(0), "number": number}
        if kind == "apart":
            return say("blend.apart", cosine=self.value("apart"), **names)
        if kind == "mean":
            return say("blend.mean", neighbours=tuple(map(short, self.neighbours[number][:4])), **names)
        if kind == "mixed":
            return say("blend.mixed" if number else "blend.start", weight=self.weight, **names)
        before, now = (self.value("cosine", n, landmark) for n in (0, number))
        key = "static" if not number else "same" if np.isclose(now, before) else "nearer" if now > before else "further"
        return say(f"blend.{key}", other=self.landmark(landmark), before=before, now=now, **names)

    def step(self, index: int) -> Step:
        kind, *place = MOMENTS[index]
        numbers = [int(number) for number in place]
        anchor = Anchor(cosines, "similarity", self.compare)
        if kind in ("mean", "mixed"):
            anchor = Anchor(blend, "context" if kind == "mean" else "mixed", self.blends[numbers[0] or 1])
        everywhere = all(self.word in words for words in self.sentences.values())
        link = Link(say("link.senses"), {"vectors": None, "part": "senses"}) if kind == "apart" and everywhere else None
        narration, formula = self._narration(str(kind), *numbers), self.explain(MOMENTS[index])
        return Step(self.picture(index), narration, formula, anchor, knobs=[self.knob(index)], link=link)

    def result(self) -> dict[str, Any]:
        static, *moved = self.compare().tolist()
        return {
            "means": [self.value("mean", number) for number in SENTENCES],
            "vectors": self.mixed[1:].tolist(),
            "landmarks": [self.neighbours[number][0] for number in SENTENCES],
            "static_cosines": static,
            "cosines": moved,
            "cosine": self.value("apart"),
        }

    def cost(self, original: BlendRun, index: int) -> Cost:
        last, runs = len(self) - 1, ((original, "fork.before"), (self, "fork.after"))
        summary = say("fork.blend", word=self.name(0), before=original.value("apart"), now=self.value("apart"))
        return Cost(summary, Row(*(run.cosine_table(last, say(key)) for run, key in runs)))

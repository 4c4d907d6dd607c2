"""What trained and loaded vectors share: the map, neighbours and analogy, why their numbers are so, and `--test`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import cosines, unit
from tui_nlp.engines.meaning.skipgram import random_vectors
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.evaluation import Evaluation
from tui_nlp.lessons.word2vec.snapshot import RULES, Snapshot, take_snapshot
from tui_nlp.lessons.word2vec.vocabulary import Query, Vocabulary
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Extra,
    Note,
    Picture,
    Point,
    Ref,
    Role,
    Row,
    Scatter,
    Segment,
    Table,
    View,
)  # fmt: skip

if TYPE_CHECKING:
    from tui_nlp.formats.word_vectors.vectors import Vectors
    from tui_nlp.lessons.word2vec.lens import Lens

UNTRAINED = -1  # in place of a step: the random vectors that training starts from
TARGET = -1  # in place of a word: b − a + c
WORD_WIDTH = 9
MAP_REACH = {"pca": (0.75, 0.65), "analogy": (0.42, 0.31)}  # from the middle, across and up


def as_value(vector: Floats) -> tuple[float, ...]:
    return tuple(vector.tolist())


class VectorsRun(Run):
    evaluation: Evaluation | None = None
    lens: Lens | None = None  # another way to look at the vectors, in the map's place

    def __init__(self, vocabulary: Vocabulary, query: Query) -> None:
        self.vocabulary, self.words, self.query = vocabulary, vocabulary.words, query

    @abstractmethod
    def snapshot(self, step: int) -> Snapshot: ...

    @abstractmethod
    def final_vectors(self) -> Floats: ...

    def why_missing(self, word: str) -> Text:
        return say("missing.word", word=word[:40])

    def vector_fact(self, fact: Fact, step: int, word: int) -> Fact:
        """A word's vector, with the story of where it came from."""
        return fact._replace(note=say("why.random" if step == UNTRAINED else "why.loaded"))

    def report(self) -> Report | None:
        return self.evaluation.report(len(self) - 1) if self.evaluation and self.evaluation.finished else None

    def result(self) -> dict[str, Any]:
        seen, query = self.snapshot(len(self) - 1), self.query
        result: dict[str, Any] = {"vocabulary": self.vocabulary.size}
        result |= self.evaluation.finish().scores if self.evaluation else {}
        result["neighbours"] = dict.fromkeys(query.unknown) | {
            self.words[word]: [(self.words[other], seen.cosine(other, word)) for other in others]
            for word, others in seen.neighbours.items()
        }
        names = {"allowed": "inputs_allowed", "excluded": "inputs_excluded", "no_offset": "inputs_excluded_no_offset"}
        if query.analogy:
            result["analogy"] = {"question": self.question()}
            result["analogy"] |= {names[rule]: self.words[word] for rule, word in seen.answers.items()}
        if seen.right:
            result["analogies_correct"] = {"of": self.asked, **{names[rule]: n for rule, n in seen.right.items()}}
        return result | (self.lens.result(len(self) - 1) if self.lens else {})

    def through_lens(self, step: Step, index: int) -> Step:
        return self.lens.retell(step, index) if self.lens else step

    def _why_lens(self, ref: Ref, *where: Any) -> Fact:
        assert self.lens
        return self.lens.explain(ref)

    _why_costs = _why_lens

    def saved(self) -> Iterable[str]:
        from tui_nlp.formats.word_vectors.vectors import Vectors, write_vectors

        return write_vectors(Vectors(self.words[: self.vocabulary.size], self.final_vectors()))

    @property
    def asked(self) -> int:
        """How many analogies the map's pairs make."""
        return len(self.query.pairs) * (len(self.query.pairs) - 1)

    def question(self) -> str:
        a, b, c = (self.words[word] for word in self.query.analogy)
        return f"{b} − {a} + {c}"

    def picture(self, step: int, *above: View) -> Picture:
        """The map, and beside it whatever goes `above` the neighbours and the analogy."""
        lists = [self.unknown(step, word) for word in self.query.unknown]
        lists += [self._neighbours(step, word) for word in dict.fromkeys(self.query.watched)]
        side: list[Picture] = [*above, lists[0], self._analogy(step)]
        more = [*lists[1:], *([self._scores(step)] if self.evaluation else [])]
        return Row(self.main_view(step), Column(*side), *([Extra(Column(*more))] if more else []))

    def main_view(self, step: int) -> Picture:
        return self.lens.view(step) if self.lens else self._map(step)

    def _map(self, step: int) -> Scatter:
        query, places = self.query, self.snapshot(step).places
        tints = {word: tint for tint, group in enumerate(query.groups) for word in group if len(group) > 1}
        order = list(dict.fromkeys([*query.watched, *query.analogy, *places]))
        roles = dict.fromkeys(query.watched, Role.ACTIVE)
        labels = (Cell(self.words[w], roles.get(w, Role.PLAIN), ("place", step, w), tints.get(w)) for w in order)
        points = [Point(*places[word], label) for word, label in zip(order, labels, strict=True)]
        title, joined = say("title.map"), []
        if query.axes == "analogy":
            joined = [Segment(order.index(a), order.index(b), Role.PLAIN) for a, b in query.pairs]
            title = say("title.plane", a=self.words[query.analogy[0]], c=self.words[query.analogy[2]])
        x, y = MAP_REACH[query.axes]
        if query.axes == "pca" and len(self.snapshot(step).middle) > 50:  # less of each vector lies in any one plane
            x, y = 0.85 * x, 0.85 * y
        return Scatter(title, points, (-x, x), (-y, y), joined, axes=True)

    def unknown(self, step: int, word: str) -> View:
        """In place of the neighbours of a word that is not in the vocabulary."""
        return self._missing(word, 3)

    def _missing(self, word: str, height: int) -> View:
        return Note(say("title.missing"), [Cell(self.why_missing(word), Role.AT_RISK)], 34, height)

    def _neighbours(self, step: int, word: int) -> Bars:
        seen, bars = self.snapshot(step), list[Bar]()
        for other in seen.neighbours[word]:
            cosine = seen.cosine(other, word)
            cells = [Cell(self.words[other]), Cell(f"{cosine:.3f}", ref=("cos", step, other, word))]
            bars.append(Bar(cells, max(cosine, 0), Role.READ))
        title = say("title.neighbours", word=self.words[word])
        return Bars(title, bars, maximum=1, widths=(WORD_WIDTH + 3, 6), note_width=0)

    def _analogy(self, step: int) -> View:
        if self.query.unknown_in_analogy:
            return self._missing(self.query.unknown_in_analogy[0], 4)
        if not self.query.analogy:
            return Note(say("title.analogy"), [Cell(say("missing.analogy"), Role.MUTED)], 34, 4)
        labels, rows = [], []
        for label, at, rule in [*((rule, step, rule) for rule in RULES), ("untrained", UNTRAINED, "excluded")]:
            seen = self.snapshot(at)
            if (word := seen.answers.get(rule)) is None:
                continue
            ref = ("cos", at, word, self.query.analogy[1] if rule == "no_offset" else TARGET)
            row = [Cell(self.words[word], Role.AT_RISK if word in self.query.analogy else Role.PLAIN, ref)]
            if seen.right:
                row.append(Cell(f"{seen.right[rule]}/{self.asked}", ref=("right", at, rule)))
            else:
                row.append(
                    Cell(f"{seen.cosine(word, None if ref[3] == TARGET else self.query.analogy[1]):.3f}", ref=ref)
                )
            labels.append(Cell(say(f"rule.{label}"), ref=("rule", label)))
            rows.append(row)
        title = (
            say("title.all_pairs", question=self.question()) if self.snapshot(step).right else f"{self.question()} ≈"
        )
        return Table(title, (), labels, rows, width=WORD_WIDTH, align="lr", least_rows=4)

    def _scores(self, step: int) -> View:
        assert self.evaluation
        if step < len(self) - 1:
            return Note(self.evaluation.name, [Cell(say("test.later"), Role.MUTED)], 30)
        names, cells = zip(*self.evaluation.finish().cells(), strict=True)
        return Table(self.evaluation.name, (), [Cell(name) for name in names], [[cell] for cell in cells])

    def explain(self, ref: Ref) -> Fact:
        kind, *where = ref
        return getattr(self, f"_why_{kind}")(ref, *where)

    def _why_test(self, ref: Ref, name: str) -> Fact:
        assert self.evaluation
        return self.evaluation.finish().fact(name)

    def _why_rule(self, ref: Ref, rule: str) -> Fact:
        return Fact(ref, say(f"rule.{rule}"), "", note=say(f"why.{rule}"))

    def _why_right(self, ref: Ref, step: int, rule: str) -> Fact:
        note = say("why.right", count=self.asked, pairs=len(self.query.pairs), rule=say(f"why.{rule}"))
        return Fact(ref, say("name.right"), self.snapshot(step).right[rule], note=note)

    def _why_vector(self, ref: Ref, step: int, word: int) -> Fact:
        if word == TARGET:
            a, b, c = (self._unit(step, word) for word in self.query.analogy)
            target = as_value(self.snapshot(step).target)
            return Fact(ref, "q", target, b - a + c, self.question(), say("why.target"))
        fact = Fact(ref, f"v({self.words[word]})", as_value(self.snapshot(step).vectors[word]))
        return self.vector_fact(fact, step, word)

    def _vector(self, step: int, word: int) -> Term:
        return self._why_vector(("vector", step, word), step, word).term()

    def _unit(self, step: int, word: int) -> Expression:
        vector = self._vector(step, word)
        return vector / apply("norm", vector)

    def _why_length(self, ref: Ref, step: int, word: int) -> Fact:
        vector = self._vector(step, word)
        assert isinstance(vector.value, tuple)
        return Fact(ref, f"‖{vector.name}‖", sum(part**2 for part in vector.value) ** 0.5, apply("norm", vector))

    def _why_cos(self, ref: Ref, step: int, word: int, other: int) -> Fact:
        name = f"cos({self.words[word]}, {'q' if other == TARGET else self.words[other]})"
        dot = apply("dot", self._vector(step, word), self._vector(step, other))
        first, second = (self.explain(("length", step, one)).term() for one in (word, other))
        value = self.snapshot(step).cosine(word, None if other == TARGET else other)
        if not first.value or not second.value:
            return Fact(ref, name, value, note=say("why.zero"))
        return Fact(ref, name, value, dot / (first * second), note=say("why.cos"))

    def _why_place(self, ref: Ref, step: int, word: int) -> Fact:
        seen, note = self.snapshot(step), say(f"why.map_{self.query.axes}")
        centred = self._unit(step, word) - Term(as_value(seen.middle), say("name.middle"))
        x, y = (apply("dot", centred, Term(as_value(axis), name)) for axis, name in zip(seen.axes.T, "xy", strict=True))
        expression = x * Term((1.0, 0.0)) + y * Term((0.0, 1.0))
        return Fact(
            ref, say("name.place", word=self.words[word]), seen.places[word], expression, say("rule.place"), note
        )

    def nearest_text(self, step: int) -> Text:
        """One sentence on the first word watched."""
        if not self.query.watched:
            return ""
        seen, word = self.snapshot(step), self.query.watched[0]
        if len(self.query.watched) > 1:
            other = self.query.watched[1]
            return say("tell.two", word=self.words[word], other=self.words[other], cosine=seen.cosine(other, word))
        return say("tell.nearest", word=self.words[word], other=self.words[seen.neighbours[word][0]])


class Loaded:
    """Vectors from a file, with random ones of the same shape as their control."""

    def __init__(self, vectors: Vectors, seed: int) -> None:
        self.table, self.vocabulary = vectors.table, Vocabulary(vectors.words, len(vectors.words))
        self.random = random_vectors(*vectors.table.shape, seed)  # type: ignore[call-arg]
        self.evaluations: dict[Data, Evaluation] = {}


class LoadedRun(VectorsRun):
    def __init__(self, loaded: Loaded, name: str, query: Query, test: Data | None) -> None:
        super().__init__(loaded.vocabulary, query)
        self.heading, self.table = name, loaded.table
        self._snapshots = {0: take_snapshot(loaded.table, query), UNTRAINED: take_snapshot(loaded.random, query)}
        if test:
            if test not in loaded.evaluations:
                loaded.evaluations[test] = Evaluation(test, self.vocabulary, lambda: (loaded.table, loaded.random))
            self.evaluation = loaded.evaluations[test].finish()

    def __len__(self) -> int:
        return 1

    def snapshot(self, step: int) -> Snapshot:
        return self._snapshots[step]

    def final_vectors(self) -> Floats:
        return self.table

    def step(self, index: int) -> Step:
        words, dimensions = self.table.shape
        rest = self.evaluation.summary() if self.evaluation else self.nearest_text(0)
        formula, watched = None, self.query.watched
        if watched:
            other = watched[1] if len(watched) > 1 else self.snapshot(0).neighbours[watched[0]][0]
            formula = self.explain(("cos", 0, watched[0], other))._replace(rule="u · v / (‖u‖ × ‖v‖)")
        anchor = Anchor(cosines, "similarity", lambda: cosines(unit(self.table[list(watched or [0])]), self.table))
        told = say("tell.loaded", words=words, dimensions=dimensions, rest=rest)
        return self.through_lens(Step(self.picture(0), told, formula, anchor), 0)

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.none"))

"""`--test`: agreement with people's similarity scores, or analogies, each beside an untrained control."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import answer_analogies, ranks, spearman, unit
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors.questions import Question, read_questions
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.vocabulary import Vocabulary
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Lazy, Table

PRODUCTS_AT_ONCE = 10**8  # multiplications between two pauses

questions_in = lru_cache(maxsize=2)(read_questions)


def options_for(question: Question) -> dict[str, str]:
    """The settings that put a question on screen."""
    if question.score is not None:
        return {"text": " ".join(question.words)}
    a, b, c, d = question.words
    return {"analogy": f"{b} - {a} + {c}", "text": d}


class Evaluation:
    """Questions with a word that has no vector are left out of the scores, and `coverage` says how many are in."""

    def __init__(self, test: Data, vocabulary: Vocabulary, tables: Callable[[], tuple[Floats, Floats]]) -> None:
        """`tables` gives the trained and the untrained vectors, once work begins."""
        self.name, self.questions, self.vocabulary = test.name, questions_in(test), vocabulary
        self.is_analogy = self.questions[0].score is None
        row_of = {word: vocabulary.find(word) for word in {word for asked in self.questions for word in asked.words}}
        rows = [[row_of[word] for word in asked.words] for asked in self.questions]
        covered = [index for index, words in enumerate(rows) if None not in words]
        self.covered = {index: position for position, index in enumerate(covered)}
        self.rows = np.array([rows[index] for index in covered], int).reshape(-1, len(rows[0]))
        self.scores: dict[str, float] = {}
        self.finished = False
        self._job = self._evaluate(tables)

    def work(self) -> None:
        work_slice(self._job)

    def finish(self) -> Evaluation:
        while not self.finished:
            self.work()
        return self

    def _evaluate(self, tables: Callable[[], tuple[Floats, Floats]]) -> Generator[None, None, None]:
        trained, untrained = map(unit, tables())
        yield
        if self.is_analogy:
            self.answers = yield from self._answer(trained)
            control = yield from self._answer(untrained)
            allowed, excluded, no_offset = (self.answers == self.rows[:, 3]).sum(axis=1).tolist()
            self.right = {"accuracy": excluded, "accuracy_inputs_allowed": allowed, "accuracy_no_offset": no_offset}
            self.right["accuracy_untrained"] = int((control[1] == self.rows[:, 3]).sum())
            self.scores = {name: count / (len(self.rows) or math.nan) for name, count in self.right.items()}
        else:
            human = np.array([self.questions[index].score for index in self.covered])
            self.cosines, chance = (table[self.rows].prod(axis=1).sum(axis=1) for table in (trained, untrained))
            self.rank_gaps = ranks(self.cosines) - ranks(human)
            self.scores = {"spearman": spearman(self.cosines, human), "spearman_untrained": spearman(chance, human)}
        self.scores["coverage"] = len(self.rows) / len(self.questions)
        self.finished = True

    def _answer(self, units: Floats) -> Generator[None, None, Any]:
        answers, size = np.zeros((3, len(self.rows)), int), max(PRODUCTS_AT_ONCE // units.size, 16)
        for start in range(0, len(self.rows), size):
            answers[:, start : start + size] = answer_analogies(units, self.rows[start : start + size, :3])
            yield
        return answers

    def summary(self) -> Text:
        counts = {"file": self.name, "covered": len(self.rows), "questions": len(self.questions)}
        score, control = (self.scores[("accuracy" if self.is_analogy else "spearman") + s] for s in ("", "_untrained"))
        if math.isnan(score):
            return say("test.too_few", **counts)
        return say("test.analogies" if self.is_analogy else "test.similarity", score=score, control=control, **counts)

    def cells(self) -> list[tuple[Text, Cell]]:
        return [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in map(self.fact, self.scores)]  # type: ignore[arg-type]

    def fact(self, name: str) -> Fact:
        value, ref, label, note = self.scores[name], ("test", name), say(f"score.{name}"), say(f"why.{name}")
        if math.isnan(value):
            return Fact(ref, label, "–", note=self.summary())
        if name.startswith("spearman"):
            return Fact(ref, label, value, note=note)
        top, bottom = (
            (len(self.rows), len(self.questions)) if name == "coverage" else (self.right[name], len(self.rows))
        )
        return Fact(ref, label, value, Term(top) / Term(bottom), note=note)

    def report(self, last_step: int) -> Report:
        items = Lazy(len(self.questions), lambda index: self._item(index, last_step))
        return Report(self.summary(), self.cells(), items, self._sections() if self.is_analogy else None)

    def _item(self, index: int, last_step: int) -> Item:
        question, position = self.questions[index], self.covered.get(index)
        text = "{} : {} :: {} : {}".format(*question.words) if self.is_analogy else " – ".join(question.words)
        if position is None:
            word = next(word for word in question.words if self.vocabulary.find(word) is None)
            return Item(index + 1, text, 0, say("item.uncovered", word=word), None)
        if self.is_analogy:
            answer = self.answers[1, position]
            errors = float(answer != self.rows[position, 3])
            summary = say("item.wrong", word=self.vocabulary.words[answer]) if errors else say("item.right")
        else:
            errors = abs(float(self.rank_gaps[position]))
            summary = say("item.pair", human=question.score, cosine=float(self.cosines[position]))
        link = Link(text, {"sentence": index + 1, "magnify": None}, last_step)
        return Item(index + 1, text, errors, summary, lambda: link)

    def _sections(self) -> Table:
        right = (self.answers == self.rows[:, 3]).T.tolist()
        totals: dict[str, list[int]] = {}  # questions, covered, then right under each rule
        for index, question in enumerate(self.questions):
            counts = [1, 1, *right[self.covered[index]]] if index in self.covered else [1, 0, 0, 0, 0]
            totals[question.section] = [
                a + b for a, b in zip(totals.get(question.section, [0] * 5), counts, strict=True)
            ]
        columns = [Cell(say(key)) for key in ("score.coverage", "rule.allowed", "rule.excluded", "rule.no_offset")]
        rows = [
            [Cell(f"{covered}/{size}"), *(Cell(f"{count / covered:.1%}" if covered else "–") for count in rules)]
            for size, covered, *rules in totals.values()
        ]
        return Table(say("title.sections"), columns, [Cell(section or "–") for section in totals], rows)

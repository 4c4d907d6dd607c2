"""All that one picture needs from the vectors. It is small, so one can be kept for every step."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import (
    analogy_axes,
    answer_analogies,
    cosines,
    nearest,
    offset_query,
    pair_questions,
    principal_axes,
    unit,
)  # fmt: skip
from tui_nlp.lessons.word2vec.vocabulary import Query

NEIGHBOURS = 10
RULES = ("allowed", "excluded", "no_offset")


class Snapshot(NamedTuple):
    vectors: dict[int, Floats]  # of every word named below
    places: dict[int, tuple[float, float]]  # on the map
    middle: Floats  # (d,), the map's origin
    axes: Floats  # (d, 2)
    neighbours: dict[int, list[int]]  # of each watched word
    target: Floats  # b − a + c of the analogy
    answers: dict[str, int]  # to it, by rule
    right: dict[str, int]  # how many of the analogies between pairs each rule gets right

    def cosine(self, word: int, other: int | None) -> float:
        """With another word, or with the analogy's target."""
        query = self.target if other is None else self.vectors[other]
        return float(cosines(query.astype(float), self.vectors[word][None].astype(float))[0])


def take_snapshot(table: Floats, query: Query) -> Snapshot:
    mapped = list(dict.fromkeys([*(word for group in query.groups for word in group), *query.analogy, *query.watched]))
    units = unit(table[mapped].astype(float))
    target, asked = np.zeros(table.shape[1]), table[list(query.watched)]
    if query.analogy:
        abc = unit(table[list(query.analogy)].astype(float))
        target = offset_query(abc, np.array([[0, 1, 2]]))[0]
        asked = np.vstack([asked, target.astype(table.dtype), table[query.analogy[1]]])
    similarity = cosines(asked, table)
    neighbours = {word: nearest(row, NEIGHBOURS, [word]) for word, row in zip(query.watched, similarity, strict=False)}
    answers = {}
    if query.analogy:
        inputs = list(query.analogy)
        found = nearest(similarity[-2], 1, []), nearest(similarity[-2], 1, inputs), nearest(similarity[-1], 1, inputs)
        answers = {rule: words[0] for rule, words in zip(RULES, found, strict=True) if words}
    middle = units.mean(axis=0)
    if query.axes == "analogy":
        rungs = {word: rung for rung, group in enumerate(query.groups) for word in group}
        heights = -np.array([rungs.get(word, -1) for word in mapped], float)
        axes = analogy_axes(units - middle, abc[2] - abc[0], heights - heights.mean())
    else:
        axes = principal_axes(units - middle)
    places = {word: (x, y) for word, (x, y) in zip(mapped, ((units - middle) @ axes).tolist(), strict=True)}
    named = {*mapped, *answers.values(), *(word for words in neighbours.values() for word in words)}
    vectors = {word: table[word].copy() for word in named}
    return Snapshot(vectors, places, middle, axes, neighbours, target, answers, _score_pairs(table, query))


def _score_pairs(table: Floats, query: Query) -> dict[str, int]:
    """Only for a small vocabulary, where it costs next to nothing."""
    if not query.pairs or table.size > 100_000:
        return {}
    questions = pair_questions(np.array(query.pairs))
    answers = answer_analogies(unit(table), questions[:, :3])
    return {rule: int((found == questions[:, 3]).sum()) for rule, found in zip(RULES, answers, strict=True)}

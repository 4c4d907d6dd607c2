"""The hidden Markov model's questions: each cell of the trellis, then the tags."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from tui_nlp.engines.sequences import bmes
from tui_nlp.lessons.segment.practice import say
from tui_nlp.lessons.segment.tagging import Tagging
from tui_nlp.lessons.trellis import facts, marking
from tui_nlp.lessons.trellis.lattice import Lattice, leaders
from tui_nlp.lessons.trellis.picture import Scene
from tui_nlp.steps.formula import Operation
from tui_nlp.steps.homework import Pick, Question, Sum
from tui_nlp.steps.views import Cell, Column, Picture, Row, Table, TokenLine, Tokens

MOST_TIES = 64


def part(search: Tagging) -> str:
    return "log_viterbi" if search.lattice.logs else "viterbi"


def questions(search: Tagging, handed_in: Collection[str]) -> Iterator[Question]:
    lattice = search.lattice
    for step, (t, tag) in enumerate(lattice.cells.tolist(), 1):
        fact, slips = facts.delta(lattice, t, tag), {}
        is_live = bool(lattice.delta[t, tag] > -np.inf)
        if is_live and isinstance(fact.expression, Operation):  # its last operand is the emission
            slips["emission-forgotten"] = lattice.product(*fact.expression.operands[:-1])
        yield Sum((part(search), t, tag), fact, step, slips, partial(_cell_picture, search, step, t), is_live)
    if (other := "viterbi" if lattice.logs else "log_viterbi") in handed_in:
        yield from marking.rescaled(lattice, other)
    yield marking.log_probability(lattice, len(search) - 1)
    if lattice.path is not None:
        unfinished = [tag for tag in leaders(lattice.delta[-1]) if lattice.end[tag] == -np.inf]
        yield Pick(
            ("tags",),
            say("name.tags"),
            len(search) - 1,
            best_tags(search),
            [say("hint.tags"), say("hint.last_tag", tag=bmes.TAGS[lattice.path[-1]])],
            slips={"ends-inside-a-word": _paths(lattice, unfinished)},
            read=lambda raw: re.sub(r"[\W_]", "", str(raw)).upper(),
            picture=partial(_pointers, search),
        )


def best_tags(search: Tagging) -> list[str]:
    """Every best path, the engine's first. With no path, each character stands alone."""
    lattice = search.lattice
    return _paths(lattice, leaders(lattice.delta[-1] + lattice.end)) or ["S" * lattice.length]


def _paths(lattice: Lattice, last_tags: Sequence[int]) -> list[str]:
    def into(t: int, tag: int) -> Iterator[str]:
        before = (path for source in leaders(lattice.ways_into(t, tag)) for path in into(t - 1, source)) if t else [""]
        return (path + bmes.TAGS[tag] for path in before)

    return list(islice((path for tag in last_tags for path in into(lattice.length - 1, tag)), MOST_TIES))


def words_of(search: Tagging, tags: str) -> list[str]:
    """No words, if these are not a tag for each character."""
    if len(tags) != search.lattice.length or tags.strip(bmes.TAGS):
        return []
    return search.task.words(bmes.word_ends(np.array([bmes.TAGS.index(tag) for tag in tags])))


def givens(search: Tagging, positions: Sequence[int] | None = None) -> Picture:
    """The start and transition scores, and the emission scores at some positions or at all."""
    lattice, tags = search.lattice, [Cell(tag) for tag in bmes.TAGS]
    positions = range(lattice.length) if positions is None else positions
    moves = [[lattice.cell(score) for score in row] for row in (lattice.start, *lattice.transition)]
    emitted = [[lattice.cell(lattice.emission[t, tag]) for t in positions] for tag in range(len(tags))]
    onward = [Cell(f"→{tag}") for tag in bmes.TAGS]
    return Row(
        Table(say("given.moves", name=lattice.logged("P")), onward, [Cell(say("given.start")), *tags], moves),
        Table(
            say("given.emission", name=lattice.logged("P")),
            [Cell(search.hmm.word(t)) for t in positions],
            tags,
            emitted,
        ),
    )


def _cell_picture(search: Tagging, step: int, t: int) -> Picture:
    return Column(Scene(search.grid, search.moment(step - 1)).delta(), givens(search, [t]))


def _pointers(search: Tagging) -> Picture:
    scene = Scene(search.grid, search.moment(search.filled))
    return Column(scene.delta()._replace(arrows=None), scene.psi())


def tags_picture(search: Tagging) -> Picture:
    tags = [Cell(tag) for tag in best_tags(search)[0]]
    return Tokens(
        say("name.tags"), [TokenLine(Cell(""), [Cell(piece) for piece in search.task.pieces], 0, tags)], 0, True
    )

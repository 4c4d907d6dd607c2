"""A word's lattice as a picture, and the steps of finding the best cut through it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from tui_nlp.engines.words import unigram
from tui_nlp.language import Text
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.lattice_facts import FINAL, LatticeFacts, Paths
from tui_nlp.lessons.subwords.panels import chip
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Lazy, Role, Row, Table, TokenLine, Tokens

SPAN = 12  # characters of a long word whose edges are drawn


def lattice_view(
    paths: Paths, title: Text, edges: Sequence[int], label: Callable[[int], Cell], cell: Callable[[int], Cell]
) -> Table:
    """A row for each edge, drawn under the characters that it covers."""
    places = range(min(paths.source[edge] for edge in edges), max(paths.target[edge] for edge in edges))

    def row(edge: int) -> list[Cell]:
        mark = cell(edge)
        return [mark if paths.source[edge] <= place < paths.target[edge] else Cell() for place in places]

    labels, rows = Lazy(len(edges), lambda at: label(edges[at])), Lazy(len(edges), lambda at: row(edges[at]))
    return Table(title, [Cell(paths.word[place]) for place in places], labels, rows, compact=True)


class Decoding:
    """For each word, a step for each character, and one that traces the best cut back."""

    def __init__(self, facts: LatticeFacts, words: Sequence[str], first: int) -> None:
        self.facts, self.words, self.first = facts, words, first
        self.starts = np.cumsum([0, *(len(word) + 1 for word in words)])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def phases(self) -> Sequence[int]:
        return self.starts[:-1].tolist()

    def step(self, index: int) -> Step:
        number = int(np.searchsorted(self.starts, index, "right")) - 1
        word, place = self.words[number], index - int(self.starts[number]) + 1
        paths = self.facts.paths(FINAL, word)
        return self._traced(paths) if place > len(word) else self._extended(paths, place, self.first + index)

    def trellis(self, paths: Paths, known: int, role: Callable[[int], Role]) -> Table:
        def cell(row: int, place: int) -> Cell:
            if place > known:
                return Cell("", Role.PENDING)
            if row == 0:
                value = paths.shown(paths.best.scores[place])
                return Cell(float(f"{value:.3g}"), role(place), ("best", paths.word, place))
            piece = short(paths.text(paths.best.last_edge[place]), 8) if place else ""
            return Cell(piece, Role.CHOSEN if role(place) is Role.CHOSEN else Role.PLAIN)

        places = len(paths.word) + 1
        columns = Lazy(places, lambda place: Cell(paths.word[place - 1] if place else say("view.start")))
        rows = [Lazy(places, lambda place: cell(0, place)), Lazy(places, lambda place: cell(1, place))]
        title = say("view.best_logs" if paths.logs else "view.best", word=short(paths.word, 20))
        return Table(title, columns, [Cell("δ"), Cell(say("view.last"))], rows, (0, min(known, places - 1)), 8)

    def _lattice(self, paths: Paths, place: int, role: Callable[[int], Role]) -> Table:
        first = (place - 1) // SPAN * SPAN
        edges = range(paths.into(first + 1).start, paths.into(min(first + SPAN, len(paths.word))).stop)

        def label(edge: int) -> Cell:
            return Cell(short(paths.text(edge), 8), role(edge), ("probability", FINAL, paths.piece[edge]))

        def mark(edge: int) -> Cell:
            heavy = role(edge) in (Role.ACTIVE, Role.CHOSEN)
            return Cell("━━" if heavy else "──", Role.CHOSEN if heavy else role(edge))

        view = lattice_view(paths, say("view.lattice"), edges, label, mark)
        return view._replace(focus=(int(paths.best.last_edge[place]) - edges.start, 0), height=8)

    def _extended(self, paths: Paths, place: int, index: int) -> Step:
        facts, word, edges = self.facts, paths.word, paths.into(place)
        winner, sources = int(paths.best.last_edge[place]), {paths.source[edge] for edge in edges}
        scores = paths.best.scores[paths.source[edges.start : edges.stop]] + paths.scores[edges.start : edges.stop]
        bars = []
        for edge, score in zip(edges, scores.tolist(), strict=True):
            piece, role = (
                facts.probability_term(FINAL, paths.piece[edge]),
                Role.CHOSEN if edge == winner else Role.PLAIN,
            )
            cells = [
                Cell(float(f"{piece.value:.3g}"), ref=piece.ref),
                Cell(paths.shown(score), ref=("way", word, edge)),
            ]
            bars.append(Bar([Cell(short(paths.text(edge), 8), role), *cells], math.exp(score - scores.max()), role))
        columns = (say("view.piece"), "p", "δ + ln p" if paths.logs else "δ × p")
        ways = Bars(say("view.ways"), bars, columns, 1, winner - edges.start, (6, 6, 8), note_width=0)
        lattice = self._lattice(
            paths, place, lambda edge: Role.ACTIVE if edge == winner else Role.READ if edge in edges else Role.MUTED
        )
        trellis = self.trellis(
            paths, place, lambda at: Role.ACTIVE if at == place else Role.READ if at in sources else Role.PLAIN
        )
        known = [edge for edge in edges if paths.piece[edge] < len(paths.model.pieces)]
        tied = sum(math.isclose(bar.value, 1, rel_tol=1e-9) for bar in bars) > 1
        case = "unknown" if winner not in known else "only" if len(edges) == 1 else "tied" if tied else "best"
        narration = say(
            f"step.viterbi.{case}", start=short(word[:place], 16), piece=short(paths.text(winner)), ways=len(edges)
        )
        anchor = Anchor(unigram.sweep, "reached", lambda: unigram.viterbi(paths.lattice, paths.model), place - 1, 1)
        options = [
            Option(
                say("decision.without", piece=short(paths.text(edge))),
                Fork(index, "token", (paths.text(edge),), "remove"),
            )
            for edge in known[:6]
        ]
        decision = Decision(say("decision.piece"), options) if options else None
        knobs = [facts.probability_knob(paths.piece[edge], index) for edge in known[:4]]
        return Step(Column(trellis, Row(lattice, ways)), narration, facts.best(word, place), anchor, decision, knobs)

    def _traced(self, paths: Paths) -> Step:
        word, model = paths.word, paths.model
        ends = set(paths.best.path.target.tolist())

        def role(edge: int) -> Role:
            on_path = paths.target[edge] in ends and paths.best.last_edge[paths.target[edge]] == edge
            return Role.CHOSEN if on_path else Role.MUTED

        names = (*model.pieces, model.unknown)
        tokens = [names[piece] for piece in unigram.without_repeated_unknowns(paths.best.path, model).piece.tolist()]
        line = TokenLine(Cell(), Lazy(len(tokens), lambda at: chip(tokens[at], unknown=model.unknown)))
        trellis = self.trellis(paths, len(word), lambda place: Role.CHOSEN if place in ends else Role.PLAIN)
        picture = Column(
            trellis, Row(self._lattice(paths, len(word), role), Tokens(say("view.cut"), [line], wrap=True, width=42))
        )
        share = math.exp(paths.best.scores[-1] - paths.forward[-1])
        narration = say("step.traced", cut=short(" ".join(tokens[:20]), 30), share=share)
        anchor = Anchor(unigram.viterbi, "path", lambda: unigram.viterbi(paths.lattice, model))
        return Step(picture, narration, self.facts.best(word, len(word)), anchor)

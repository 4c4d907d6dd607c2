"""The views of one chain. Tables of words by tags are laid out as the Viterbi lesson's trellis is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import cast

import numpy as np

from tui_nlp.engines.sequences.entities import entities_of
from tui_nlp.engines.sequences.viterbi import Scores
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.chain import START
from tui_nlp.lessons.crf.facts import LETTERS, Facts, abridged
from tui_nlp.lessons.crf.models import parts_of
from tui_nlp.lessons.trellis import picture as trellis
from tui_nlp.lessons.trellis.grid import PENDING, Grid
from tui_nlp.lessons.trellis.lattice import leaders
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Arrow, Bar, Bars, Cell, Lazy, Role, Table, TokenLine, Tokens

Place = tuple[int, int]  # a word and a tag
Span = tuple[str, int, int]
LEAST_ROWS = 5


class ColumnScene(trellis.Scene):
    """Viterbi with many tags, a whole column at a step."""

    def filled(self, t: int, state: int) -> bool:
        return t <= self.t or not self.filling


class Panels:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.chain, self.tags = facts, facts.chain, facts.chain.states
        self.grid = cache(lambda kind: Grid(self.chain, self.chain.table(kind)))

    def table(
        self,
        kind: str,
        focus: Place | None = None,
        filled: Callable[[int, int], bool] = lambda t, tag: True,
        roles: Callable[[int, int], Role] | None = None,
        arrows: Callable[[int], Sequence[Arrow]] | None = None,
    ) -> Table:
        values = self.chain.table(kind)

        def cell(t: int, tag: int) -> Cell:
            role = Role.ACTIVE if (t, tag) == focus and roles is None else roles(t, tag) if roles else Role.PLAIN
            return self.chain.cell(values[t, tag], role, self.facts.ref(kind, t, tag)) if filled(t, tag) else PENDING

        table = self.grid(kind).table(say(f"title.{kind}"), cell, focus, arrows)._replace(least_rows=LEAST_ROWS)
        return table._replace(heat=(0, 1), spaced=False) if kind == "marginal" else table

    def sweep(self, kind: str, t: int, tag: int) -> Table:
        """`alpha` or `beta`, as far as one cell."""
        sign, few = -1 if kind == "beta" else 1, self.chain.few
        read, others = t - sign, range(len(self.tags)) if few else leaders(self._ways(kind, t, tag))[:1]

        def filled(at: int, other: int) -> bool:
            return sign * at < sign * t or (at == t and (other <= tag or not few or not 0 <= read < self.chain.length))

        def role(at: int, other: int) -> Role:
            return Role.ACTIVE if (at, other) == (t, tag) else Role.READ if at == read else Role.PLAIN

        def arrows(at: int) -> list[Arrow]:
            pairs = [(other, tag)[::sign] for other in others] if at == max(t, read) and min(t, read) >= 0 else []
            return [Arrow(source, target, Role.READ) for source, target in pairs]

        return self.table(kind, (t, tag), filled, role, arrows)

    def _ways(self, kind: str, t: int, tag: int) -> Scores:
        edge = t == (self.chain.length - 1 if kind == "beta" else 0)
        return self.chain.table(kind)[t] if edge else self.chain.ways(kind, t, tag)

    def viterbi(self, moment: trellis.Moment) -> Table:
        scene = (trellis.Scene if self.chain.few else ColumnScene)(self.grid("delta"), moment)
        return scene.delta()._replace(title=say("title.delta"), least_rows=LEAST_ROWS)

    def _term(self, term: Term, role: Role = Role.PLAIN) -> Cell:
        return self.chain.cell(cast(float, term.value), role, term.ref)

    def ways(self, kind: str, t: int, tag: int) -> Bars:
        """What a cell weighs, each with a bar as long as its exponential."""
        chain, facts, scores = self.chain, self.facts, self._ways(kind, t, tag)
        if t == (chain.length - 1 if kind == "beta" else 0):
            return self.starts(kind) if kind != "beta" else self.ends("alpha")
        shares = np.exp(scores - np.logaddexp.reduce(scores)) if kind != "delta" else scores
        best = leaders(scores)

        def cells(other: int) -> list[Cell]:
            parts = [self._term(part) for part in facts.parts(kind, t, tag, other)]
            total = chain.cell(scores[other], Role.PLAIN, facts.ref(f"{kind}_way", t, tag, other))
            return [Cell(say("bar.to" if kind == "beta" else "bar.from", tag=self.tags[other])), *parts, total]

        def verdict(other: int) -> tuple[Role, Text]:
            if kind != "delta":
                return Role.READ, f"{shares[other]:.0%}"
            if other not in best:
                return Role.PLAIN, ""
            return (Role.CHOSEN, say("bar.best")) if other == best[0] else (Role.AT_RISK, say("bar.tied"))

        after = subscript(t + 2)
        headings = ("w", f"+ s{after}", f"+ β{after}") if kind == "beta" else (LETTERS[kind] + subscript(t), "+ w")
        first = say("bar.out_of" if kind == "beta" else "bar.into", tag=self.tags[tag])
        return self.grid(kind).candidates((first, *headings, "="), scores, cells, verdict)

    def starts(self, kind: str) -> Bars:
        facts = self.facts

        def cells(tag: int) -> list[Cell]:
            parts = facts.move_term(0, START, tag), facts.term("score", 0, tag), facts.term(kind, 0, tag)
            return [Cell(self.tags[tag]), *map(self._term, parts)]

        headings = say("bar.start"), "w", "+ s₁", "="
        return self.grid(kind).candidates(headings, self.chain.table(kind)[0], cells, lambda _: (Role.PLAIN, ""))

    def ends(self, kind: str) -> Bars:
        """The last column of α, each tag with its share of Z."""
        chain, last = self.chain, self.chain.length - 1
        return self.grid(kind).candidates(
            (say("bar.end"), LETTERS[kind] + subscript(chain.length)),
            chain.table(kind)[last],
            lambda tag: [Cell(self.tags[tag]), self._term(self.facts.term(kind, last, tag))],
            lambda tag: (Role.READ, f"{chain.marginals[last, tag]:.0%}"),
        )

    def weights(self, title: Text, rows: Sequence[int], tags: Sequence[int], lit: Callable[[int, int], bool]) -> Table:
        def row(at: int) -> list[Cell]:
            return [cell(rows[at], tag) for tag in tags]

        def cell(row: int, tag: int) -> Cell:
            role = Role.READ if lit(row, tag) else Role.PLAIN if self.chain.weights[row, tag] else Role.MUTED
            return self._term(self.facts.weight_term(row, tag), role)

        def label(at: int) -> Cell:
            name = self.chain.firing.names[rows[at]]
            words = parts_of(name)[1] or name
            return Cell(name.removesuffix(words) + abridged(words))

        labels = Lazy(len(rows), label)
        return Table(title, [Cell(self.tags[tag]) for tag in tags], labels, Lazy(len(rows), row), width=5)

    def all_weights(self) -> Table:
        rows = range(1, len(self.chain.weights))
        return self.weights(say("title.weights"), rows, range(len(self.tags)), lambda row, tag: False)

    def transitions(self, lit: Callable[[int, int], bool] = lambda row, tag: False, used: Sequence[int] = ()) -> Table:
        """Of many tags, only those `used`."""
        tags = range(len(self.tags)) if self.chain.few else used
        rows = [*map(self.chain.move, (START, *tags)), *self.chain.firing.paired]
        return self.weights(say("title.transitions"), rows, tags, lit)

    def share(self) -> Table:
        """A path's score, ln Z, and the probability that they make."""
        facts = self.facts.path(), self.facts.log_z(), self.facts.probability()
        cells = [Cell(cast(float, fact.value), ref=fact.ref) for fact in facts]
        return Table("", [Cell(fact.name) for fact in facts], (), [cells])

    def firing(self, t: int, tag: int) -> Table:
        """The features of one word. Of many tags and features, the strongest come first."""
        chain, rows, tags = self.chain, self.chain.firing.at(t), list(range(len(self.tags)))
        if not chain.few:
            tags.sort(key=lambda other: -chain.free_emission[t, other])
            rows.sort(key=lambda row: -abs(chain.weights[row, tag]))
        table = self.weights(say("title.firing", word=chain.hmm.word(t)), rows, tags, lambda _, other: other == tag)
        sums = [self._term(self.facts.term("score", t, j), Role.ACTIVE if j == tag else Role.PLAIN) for j in tags]
        labels = [*table.labels, Cell(say("row.sum"))]
        return table._replace(labels=labels, rows=[*table.rows, sums], height=self.most_features + 1)

    @cached_property
    def most_features(self) -> int:
        return int(np.count_nonzero(self.chain.firing.rows, axis=0).max())

    def gradients(self, places: Sequence[Place]) -> Bars:
        def bar(at: int) -> Bar:
            place, facts = places[at], self.facts
            observed, expected = self.chain.observed[place], self.chain.expected[place]
            cells = [
                Cell(facts.label(*place)),
                Cell(round(observed), ref=facts.ref("observed", *place)),
                self.chain.cell(expected, ref=facts.ref("expected", *place)),
                self.chain.cell(observed - expected, Role.PLAIN if at else Role.ACTIVE, facts.ref("gradient", *place)),
            ]
            return Bar(cells, float(observed - expected), Role.READ if at else Role.ACTIVE)

        headings = [say("bar.feature"), say("name.observed"), say("name.expected"), say("bar.gradient")]
        return Bars("", [bar(at) for at in range(len(places))], headings, 1, widths=(26,), height=6, note_width=0)

    def paths(self, paths: Mapping[str, Sequence[str]], focus: int = 0, title: Text = "") -> Table:
        """Rows of tags under the words, marked against the gold ones."""
        gold, length = self.chain.hmm.gold, self.chain.length

        def row(path: Sequence[str]) -> Sequence[Cell]:
            def role(t: int) -> Role:
                return Role.PLAIN if not gold or path is gold else Role.CHOSEN if path[t] == gold[t] else Role.WRONG

            return Lazy(length, lambda t: Cell(path[t], role(t)))

        shown = {**paths, **({"gold": gold} if gold else {})}
        words, width = Lazy(length, lambda t: Cell(self.chain.hmm.word(t))), self.grid("score").name_width
        labels, rows = [Cell(say(f"row.{name}")) for name in shown], [row(path) for path in shown.values()]
        return Table(title, words, labels, rows, (0, focus), width, "l")

    def rivals(self) -> Bars:
        """The best path's share of the probability, beside that of the best paths through other cells."""
        facts, chain = self.facts, self.chain

        def bar(name: Text, score: Fact, share: Fact, role: Role) -> Bar:
            value = cast(float, share.value)
            return Bar([Cell(name), self._term(score.term()), Cell(f"{value:.1%}", ref=share.ref)], value, role)

        bars = [bar(say("bar.best_path"), facts.best(), facts.best_probability(), Role.CHOSEN)]
        for rank, (t, tag, _) in enumerate(chain.rivals):
            name = say("bar.rival", tag=self.tags[tag], word=chain.hmm.word(t))
            bars.append(bar(name, facts.rival(rank), facts.rival_probability(rank), Role.PLAIN))
        return Bars("", bars, ["", say("bar.score"), "P"], maximum=1, note_width=0)

    def spans(self, path: Sequence[str]) -> Tokens:
        """The words, with each entity as one chip."""
        words, cells, under, at = self.chain.hmm.observations, [], [], 0
        for number, (kind, first, last) in enumerate([*entities_of(path), ("", len(words), len(words) - 1)]):
            cells += [Cell(word, Role.MUTED) for word in words[at:first]]
            under += [Cell("", Role.MUTED)] * (first - at)
            if first <= last:
                cells.append(Cell(" ".join(words[first : last + 1]), tint=number))
                under.append(Cell(kind))
            at = last + 1
        return Tokens(say("title.spans"), [TokenLine(Cell(), cells, under=under)], wrap=True)

    def entities(self, path: Sequence[str], lost: Sequence[Span]) -> Table:
        """Each entity that the model, the gold tags or the reader has, and what became of it."""
        words, gold = self.chain.hmm.observations, gold_entities(self.chain.hmm.gold)
        found, rows = entities_of(path), []
        for span in sorted({*found, *(gold or ()), *lost}, key=lambda span: (span[1], -span[2], span[0])):
            key = "lost" if span in lost and span not in found else "missed" if span not in found else "found"
            key = key if key != "found" or gold is None else "right" if span in (*gold, *lost) else "wrong"
            role = {"right": Role.CHOSEN, "found": Role.PLAIN}.get(key, Role.WRONG)
            kind, first, last = span
            text = abridged(" ".join(words[first : last + 1]))
            rows.append([Cell(text), Cell(kind), Cell(f"{first + 1}–{last + 1}"), Cell(say(f"entity.{key}"), role)])
        return Table("", (), (), rows, align="l")


def gold_entities(gold: Sequence[str] | None) -> list[Span] | None:
    try:
        return entities_of(gold) if gold else None
    except ValueError:
        return None

"""The tables of one pass through attention or a block, each with the formula of its cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import transformer
from tui_nlp.engines.neural.attention import LONGEST_WAVE, Attention, attend, sinusoids
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.transformer import Block, Config, Sublayer, Weights
from tui_nlp.language import subscript
from tui_nlp.lessons.attention import say
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

SYMBOLS = {
    "words": "X", "positions": "P", "placed": "X′", "queries": "Q", "keys": "K", "values": "V", "scores": "S",
    "scaled_scores": "S′", "masked": "M", "weights": "A", "output": "Z", "mixed": "O", "first_sum": "R₁",
    "first_norm": "N₁", "hidden": "H", "fed": "F", "second_sum": "R₂", "second_norm": "N₂", "final_norm": "N",
}  # fmt: skip
BY_KEY = ("scores", "scaled_scores", "masked", "weights")  # tables with a column for each token
SAFE_EXPONENT = 50  # past this, a softmax is written with its largest score taken off


class Stage(NamedTuple):
    kind: str  # how it is computed: `Sheet` has a method of this name
    table: Array  # (heads or 1, tokens, columns)
    sources: tuple[str, ...]  # the stages that it reads
    weight: str = ""  # the name of its weights
    anchor: tuple[Callable[..., object], str, int] = (attend, "scores", 0)  # a function, a variable and a visit


class Sheet:
    """Cells have the refs `(*tag, stage, head, row, column)`. `weight(name, *place)` explains a weight."""

    def __init__(self, tag: Ref, words: Sequence[str], weights: Weights, weight: Callable[..., Fact]) -> None:
        self.tag, self.words, self.weights, self.weight = tag, words, weights, weight
        self.stages: dict[str, Stage] = {}
        self.origin: Callable[[int, int], Fact] = lambda row, column: weight("X", row, column)
        self.allowed = np.ones((len(words), len(words)), bool)
        self.scale, self.epsilon = True, Config().epsilon
        self._terms: dict[tuple[str, int, int, int], Term] = {}

    def add(self, name: str, kind: str, table: Tensor | Array, *sources: str, **more: object) -> str:
        array = table.data if isinstance(table, Tensor) else table
        self.stages[name] = Stage(kind, array if array.ndim == 3 else array[None], sources, **more)  # type: ignore[arg-type]
        return name

    def add_positions(self, x: Tensor) -> Tensor:
        waves = sinusoids(*x.shape)
        self.add("positions", "wave", waves, anchor=(sinusoids, "table", 0))
        self.add("placed", "total", x + waves, "words", "positions", anchor=(sinusoids, "table", 0))
        return x + waves

    def add_attention(self, name: str, source: str, found: Attention) -> None:
        for stage, role in {"queries": "query", "keys": "key", "values": "value"}.items():
            anchor = (transformer.multi_head, stage, 0)
            self.add(stage, "linear", getattr(found, stage), source, weight=f"{name}.{role}", anchor=anchor)
        masked = np.where(self.allowed, found.scaled.data, -np.inf)
        self.add("scores", "score", found.scores, "queries", "keys")
        self.add("scaled_scores", "scaled", found.scaled, "scores", anchor=(attend, "scaled", 0))
        self.add("masked", "masked", masked, "scaled_scores", anchor=(attend, "masked", 0))
        shares = "scaled_scores" if self.allowed.all() else "masked"
        self.add("weights", "share", found.weights, shares, anchor=(attend, "weights", 0))
        self.add("output", "blend", found.output, "weights", "values", anchor=(attend, "output", 0))

    def add_mix(self, name: str, mixed: Tensor) -> None:
        self.add(
            "mixed", "linear", mixed, "output", weight=f"{name}.output", anchor=(transformer.mix_heads, "mixed", 0)
        )

    def add_block(self, name: str, stream: str, done: Block, config: Config) -> str:
        """Returns the stage that holds the block's output."""

        def norm(number: int, table: Tensor, source: str) -> str:
            weight, anchor = f"{name}.{('attention', 'feed')[number]}.norm", (transformer.normalise, "normal", number)
            return self.add(
                ("first_norm", "second_norm")[number], "normal", table, source, weight=weight, anchor=anchor
            )

        def leave(number: int, layer: Sublayer, *parts: str) -> str:
            anchor = (transformer.residual, "total", number)
            total = self.add(("first_sum", "second_sum")[number], "total", layer.total, *parts, anchor=anchor)
            return total if pre else norm(number, layer.output, total)

        pre, feed = config.norm == "pre", transformer.feed_forward
        self.add_attention(f"{name}.attention", norm(0, done.attended.input, stream) if pre else stream, done.attention)
        self.add_mix(f"{name}.attention", done.attended.change)
        stream = leave(0, done.attended, stream, "mixed")
        read = norm(1, done.fed.input, stream) if pre else stream
        self.add("hidden", "rectified", done.hidden, read, weight=f"{name}.feed.up", anchor=(feed, "hidden", 0))
        self.add("fed", "linear", done.fed.change, "hidden", weight=f"{name}.feed.down", anchor=(feed, "change", 0))
        return leave(1, done.fed, stream, "fed")

    def joined(self, name: str) -> Array:
        """A stage as one table: its heads side by side or, where columns are tokens, one under another."""
        return np.concatenate(self.stages[name].table, 0 if name in BY_KEY else 1)

    def symbol(self, name: str, head: int) -> str:
        return SYMBOLS[name] + (subscript(head + 1) if len(self.stages[name].table) > 1 else "")

    def label(self, name: str, head: int, row: int, column: int) -> str:
        return f"{self.symbol(name, head)}[{self.words[row]}, {self.words[column] if name in BY_KEY else column + 1}]"

    def term(self, name: str, head: int, row: int, column: int) -> Term:
        place = (name, head, row, column)
        if place not in self._terms:
            value = float(self.stages[name].table[head, row, column])
            own = Term(value, self.label(*place), (*self.tag, *place))
            self._terms[place] = self.origin(row, column).term() if name == "words" else own
        return self._terms[place]

    def row(self, name: str, row: int) -> list[Term]:
        """One token's whole vector, across the heads."""
        heads, _, columns = self.stages[name].table.shape
        return [self.term(name, head, row, column) for head in range(heads) for column in range(columns)]

    def fact(self, name: str, head: int, row: int, column: int) -> Fact:
        if name == "words":
            return self.origin(row, column)
        term, stage = self.term(name, head, row, column), self.stages[name]
        assert term.ref
        return getattr(self, stage.kind)(Fact(term.ref, term.name, term.value), stage, head, row, column)

    def explain(self, ref: Ref) -> Fact:
        name, *place = ref[len(self.tag) :]
        if name not in ("mean", "spread"):
            return self.fact(str(name), *map(int, place))
        source, row = str(place[0]), int(place[1])
        terms, (mean, spread) = self.row(source, row), self.moments(source, row)
        if name == "mean":
            return Fact(ref, mean.name, mean.value, apply("+", *terms) / len(terms), say("rule.mean"))
        variance = apply("+", *((term - mean) ** 2 for term in terms)) / len(terms)
        return Fact(ref, spread.name, spread.value, apply("√", variance + self.epsilon), say("rule.spread"))

    def moments(self, name: str, row: int) -> tuple[Term, Term]:
        """The mean and spread of a row, as layer norm takes them."""
        vector = self.stages[name].table[0, row]
        mean = Term(float(vector.mean()), "μ", (*self.tag, "mean", name, row))
        return mean, Term(float(np.sqrt(vector.var() + self.epsilon)), "σ", (*self.tag, "spread", name, row))

    def products(self, stage: Stage, head: int, row: int, column: int) -> list[tuple[Term, Term]]:
        """The pairs that a linear layer multiplies: a row of its input, and a column of its weights."""
        column += head * stage.table.shape[2]
        inputs = self.row(stage.sources[0], row)
        return [(term, self.weight(stage.weight, at, column).term()) for at, term in enumerate(inputs)]

    def _biased(self, value: Expression, name: str, column: int) -> Expression:
        return value + self.weight(f"{name}.bias", column).term() if f"{name}.bias" in self.weights else value

    def linear(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        total = self._biased(
            dot(self.products(stage, head, row, column)), stage.weight, head * stage.table.shape[2] + column
        )
        rule = say("rule.biased" if f"{stage.weight}.bias" in self.weights else "rule.linear")
        return fact._replace(expression=total, rule=rule)

    def rectified(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        inner = self.linear(fact, stage, head, row, column)
        assert inner.expression
        return fact._replace(expression=apply("max", inner.expression, 0), rule=say("rule.relu", inner=inner.rule))

    def wave(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        rule = f"{('sin', 'cos')[column % 2]}({row} / {LONGEST_WAVE}^({column // 2 * 2}/{stage.table.shape[2]}))"
        return fact._replace(rule=rule, note=say("why.wave"))

    def total(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        return fact._replace(expression=apply("+", *(self.term(name, 0, row, column) for name in stage.sources)))

    def fit(self, head: int, query: int, key: int) -> Expression:
        columns = range(self.size)
        return dot([(self.term("queries", head, query, at), self.term("keys", head, key, at)) for at in columns])

    @property
    def size(self) -> int:
        """Of a query or a key."""
        return self.stages["keys"].table.shape[2]

    def score(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        return fact._replace(
            expression=self.fit(head, row, column), rule=f"q({self.words[row]}) · k({self.words[column]})"
        )

    def scaled(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        score = self.term("scores", head, row, column)
        return fact._replace(expression=score / apply("√", Term(self.size, "d")) if self.scale else score)

    def masked(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        if self.allowed[row, column]:
            return fact._replace(expression=self.term("scaled_scores", head, row, column))
        return fact._replace(note=say("why.masked", query=self.words[row], key=self.words[column]))

    def seen(self, row: int) -> list[int]:
        return np.flatnonzero(self.allowed[row]).tolist()

    def share(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        if not self.allowed[row, column]:
            return fact._replace(expression=apply("exp", self.term("masked", head, row, column)))
        scores = [self.term("scaled_scores", head, row, key) for key in self.seen(row)]
        return fact._replace(
            expression=softmax_of(self.term("scaled_scores", head, row, column), scores), rule="exp(s) / ∑ exp(s)"
        )

    def blended(self, head: int, row: int, column: int, source: str = "values") -> Expression:
        keys = self.seen(row) or [row]
        return dot([(self.term("weights", head, row, key), self.term(source, head, key, column)) for key in keys])

    def blend(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        return fact._replace(expression=self.blended(head, row, column), rule=say("rule.blend"))

    def normal(self, fact: Fact, stage: Stage, head: int, row: int, column: int) -> Fact:
        mean, spread = self.moments(stage.sources[0], row)
        unit = (self.term(stage.sources[0], 0, row, column) - mean) / spread
        if f"{stage.weight}.gain" in self.weights:
            unit = unit * self.weight(f"{stage.weight}.gain", column).term()
        return fact._replace(expression=self._biased(unit, stage.weight, column))


def dot(pairs: Sequence[tuple[Term, Term]]) -> Expression:
    return apply("+", *(a * b for a, b in pairs))


def softmax_of(score: Term, scores: Sequence[Term]) -> Expression:
    top = max(float(term.value) for term in scores)  # type: ignore[arg-type]

    def raised(term: Term) -> Expression:
        return apply("exp", term - top if abs(top) > SAFE_EXPONENT else term)

    return raised(score) / apply("+", *map(raised, scores))

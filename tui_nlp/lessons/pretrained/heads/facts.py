"""Where an attention weight comes from. Layers, heads and tokens count from 0 in refs, and from 1 on screen."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

from tui_nlp.engines.neural.attention import Attention
from tui_nlp.engines.neural.heads import HABITS, Layer, look
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.transformer import Weights
from tui_nlp.language import subscript
from tui_nlp.lessons.pretrained.heads import say
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

MOST_TERMS = 64  # of a sum that is written out
LARGEST_EXPONENT = 30  # past it, the top score is taken off every score, as the engine always does
NAME_ROOM = 10
LETTERS = {"query": "q", "key": "k"}


class HeadFacts:
    """Every ref begins with `tag`, so that a run can pass it on to `explain`, and can hold several texts."""

    def __init__(
        self, labels: Sequence[str], layers: Sequence[Layer], weights: Weights, causal: bool, tag: str = "heads"
    ) -> None:
        self.labels, self.layers, self.parameters, self.causal, self.tag = labels, layers, weights, causal, tag
        self.count, _, self.size = layers[0].queries.shape
        self.look = lru_cache(maxsize=256)(self._look)

    def _look(self, layer: int, head: int, token: int) -> Attention:
        return look(self.layers[layer], head, token, self.causal)

    def row(self, layer: int, head: int, token: int) -> Array:
        """The weights that a token gives to those that it may look at."""
        return self.look(layer, head, token).weights.data[0]

    def name(self, token: int) -> str:
        return short(self.labels[token], NAME_ROOM)

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[1]))(*ref[2:])

    def weight(self, layer: int, head: int, token: int, key: int) -> Fact:
        ref, name = (self.tag, "weight", layer, head, token, key), f"α({self.name(token)}→{self.name(key)})"
        if key >= len(row := self.row(layer, head, token)):
            return Fact(ref, name, 0.0, note=say("why.masked"))
        share = self._exponential(layer, head, token, key) / self.total(layer, head, token).term()
        rule = "exp(score − top) / Σ" if self._top(layer, head, token) else "exp(score) / Σ"
        return Fact(ref, name, float(row[key]), share, rule, say("why.weight", layer=layer + 1, head=head + 1))

    def _top(self, layer: int, head: int, token: int) -> float:
        top = float(self.look(layer, head, token).scaled.data.max())
        return top if abs(top) > LARGEST_EXPONENT else 0.0

    def _exponential(self, layer: int, head: int, token: int, key: int) -> Expression:
        score, top = self.score(layer, head, token, key).term(), self._top(layer, head, token)
        return apply("exp", score - Term(top, "top") if top else score)

    def total(self, layer: int, head: int, token: int) -> Fact:
        scores, top = self.look(layer, head, token).scaled.data[0].tolist(), self._top(layer, head, token)
        value, note = math.fsum(math.exp(score - top) for score in scores), say("why.total", count=len(scores))
        fact = Fact((self.tag, "total", layer, head, token), "Σ", value, note=note)
        if len(scores) > MOST_TERMS:
            return fact
        terms = (self._exponential(layer, head, token, key) for key in range(len(scores)))
        return fact._replace(expression=apply("+", *terms), rule="Σ exp(score − top)" if top else "Σ exp(score)")

    def score(self, layer: int, head: int, token: int, key: int) -> Fact:
        found, place = self.look(layer, head, token), (layer, head, token, key)
        dot = Term(float(found.scores.data[0, key]), "q·k", (self.tag, "dot", *place))
        name, value = f"score({self.name(token)}→{self.name(key)})", float(found.scaled.data[0, key])
        return Fact((self.tag, "score", *place), name, value, dot / apply("√", Term(self.size, "d")))

    def dot(self, layer: int, head: int, token: int, key: int) -> Fact:
        products = (self._product(layer, head, token, key, column) for column in range(self.size))
        ref, value = (self.tag, "dot", layer, head, token, key), self.look(layer, head, token).scores.data[0, key]
        note = say("why.dot", word=self.name(token), key=self.name(key))
        return Fact(ref, "q·k", float(value), apply("+", *products), "Σ qᵢ × kᵢ", note)

    def _product(self, layer: int, head: int, token: int, key: int, column: int) -> Expression:
        return self.term("query", layer, head, token, column) * self.term("key", layer, head, key, column)

    def product(self, layer: int, head: int, token: int, key: int, column: int) -> Fact:
        kept, place = self.layers[layer], (layer, head, token, key, column)
        value = float(kept.queries[head, token, column]) * float(kept.keys[head, key, column])
        return Fact((self.tag, "product", *place), say("name.product"), value, self._product(*place))

    def term(self, role: str, layer: int, head: int, token: int, column: int) -> Term:
        """One number of a query or a key."""
        table = self.layers[layer].queries if role == "query" else self.layers[layer].keys
        ref = (self.tag, "number", role, layer, head, token, column)
        return Term(float(table[head, token, column]), LETTERS[role] + subscript(column + 1), ref)

    def number(self, role: str, layer: int, head: int, token: int, column: int) -> Fact:
        term, place = self.term(role, layer, head, token, column), (role, layer, head * self.size + column)
        total = apply("dot", self.input(layer, token).term(), self.learned(*place).term())
        if (bias := self.parameters.get(f"{layer}.attention.{role}.bias")) is not None:
            total += Term(float(bias.data[place[2]]), "b")
        assert term.ref
        return Fact(term.ref, f"{term.name}({self.name(token)})", term.value, total)

    def input(self, layer: int, token: int) -> Fact:
        vector = tuple(self.layers[layer].inputs[token].tolist())
        note = say("why.input" if layer else "why.embedding", layer=layer, width=len(vector))
        return Fact((self.tag, "input", layer, token), f"x({self.name(token)})", vector, note=note)

    def learned(self, role: str, layer: int, column: int) -> Fact:
        vector = tuple(self.parameters[f"{layer}.attention.{role}"].data[:, column].tolist())
        note = say(f"why.learned.{role}", layer=layer + 1, column=column + 1)
        return Fact((self.tag, "learned", role, layer, column), "w", vector, note=note)

    def habit(self, layer: int, head: int, kind: int) -> Fact:
        name, count = say(f"habit.{HABITS[kind]}"), len(self.labels)
        value = float(self.layers[layer].habits[head, kind])
        fact = Fact((self.tag, "habit", layer, head, kind), name, value, note=say("why.habit"))
        if not 1 < count <= MOST_TERMS:
            return fact
        keys = {token: (token, token - 1, token + 1, 0, count - 1)[kind] for token in range(1, count)}
        terms = [self.weight(layer, head, token, key).term() for token, key in keys.items() if key < count]
        return fact._replace(expression=apply("+", *terms) / Term(count - 1), rule="Σ α / n") if terms else fact

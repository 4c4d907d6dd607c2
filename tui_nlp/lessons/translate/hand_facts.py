"""Where each number of the encoder-decoder that is done by hand comes from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from tui_nlp.engines.neural.encoder_decoder import Design
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words.ngram_counts import END
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref


class HandFacts(GivenRun):
    """Refs are (kind, position, unit or word). Words are rows of E."""

    words: Sequence[str]
    source: list[int]
    target: list[int]
    inputs: list[int]  # what the decoder reads
    size: int
    design: Design
    values: dict[str, Array]  # by kind

    def label(self, word: int) -> str:
        return self.words[word][:12]

    def vector_name(self, kind: str, place: int) -> str:
        return f"{kind}{subscript(place + 1)}"

    def before(self, t: int) -> tuple[str, int]:
        """The state from which the decoder makes its state at `t`."""
        return ("s", t - 1) if t else ("h", len(self.source) - 1)

    def query(self, t: int) -> tuple[str, int]:
        """The state that chooses the context at `t`."""
        return self.before(t) if self.design.context == "state" else ("s", t)

    def name_of(self, name: str, *place: int) -> str:
        return f"E[{self.label(place[0])}, {place[1] + 1}]" if name == "E" else super().name_of(name, *place)

    def number(self, kind: str, t: int, k: int) -> Term:
        """One of the engine's numbers, as an operand."""
        if kind in ("z", "p"):
            name = f"{kind.replace('p', 'P')}({self.label(k + END)})"
        elif kind in ("score", "alpha"):
            name = self.vector_name(kind.replace("alpha", "α"), k)
        else:
            name = f"{self.vector_name(kind, t)}[{k + 1}]"
        return Term(float(self.values[kind][t, k]), name, (kind, t, k))

    def _fact(self, ref: Ref, expression: Expression, rule: Text = "") -> Fact:
        own = self.number(*ref)  # type: ignore[arg-type]
        return Fact(ref, own.name, own.value, expression, rule)

    def state(self, word: int, matrix: str, before: tuple[str, int], k: int, *context: Term) -> Expression:
        """One unit of a plain RNN that reads `word`."""
        parts: list[Expression] = [self.term("weight", 0, "E", word, k)]
        if before[1] >= 0:
            parts += (self.number(*before, j) * self.term("weight", 0, matrix, j, k) for j in range(self.size))
        return apply("tanh", _sum([*parts, *context]))

    def fed_context(self, t: int, k: int) -> list[Term]:
        return [self.number("c", t, k)] if self.design.context == "state" else []

    def mean_of(self, kind: str, t: int, k: int) -> Expression:
        return _sum(self.number(kind, t, i) * self.number("h", i, k) for i in range(len(self.source)))

    def why_h(self, ref: Ref, i: int, k: int) -> Fact:
        return self._fact(ref, self.state(self.source[i], "U_enc", ("h", i - 1), k), "tanh(e + h U_enc)" * bool(i))

    def why_s(self, ref: Ref, t: int, k: int) -> Fact:
        before, context = self.before(t), self.fed_context(t, k)
        rule = f"tanh(e + {before[0]} U_dec{' + c' * len(context)})"
        return self._fact(ref, self.state(self.inputs[t], "U_dec", before, k, *context), rule)

    def why_score(self, ref: Ref, t: int, i: int) -> Fact:
        query, sign = self.query(t), "W" if self.design.bilinear else "·"
        asking = [self.term("query", t, k) if sign == "W" else self.number(*query, k) for k in range(self.size)]
        products = _sum(term * self.number("h", i, k) for k, term in enumerate(asking))
        return self._fact(ref, products, f"{self.vector_name(*query)} {sign} {self.vector_name('h', i)}")

    def why_query(self, ref: Ref, t: int, k: int) -> Fact:
        kind, place = self.query(t)
        products = _sum(self.number(kind, place, j) * self.term("weight", 0, "W", j, k) for j in range(self.size))
        value = float(self.values[kind][place] @ self.arrays["W"][:, k])
        return Fact(ref, f"({self.vector_name(kind, place)} W)[{k + 1}]", value, products)

    def why_power(self, ref: Ref, t: int, i: int) -> Fact:
        score = self.number("score", t, i)
        return Fact(ref, f"exp({score.name})", math.exp(self.values["score"][t, i]), apply("exp", score))

    def why_share(self, ref: Ref, t: int, i: int, k: int) -> Fact:
        alpha, h = self.number("alpha", t, i), self.number("h", i, k)
        value = float(self.values["alpha"][t, i] * self.values["h"][i, k])
        return Fact(ref, f"{alpha.name} {h.name}", value, alpha * h)

    def why_alpha(self, ref: Ref, t: int, i: int) -> Fact:
        powers = [apply("exp", self.number("score", t, j)) for j in range(len(self.source))]
        return self._fact(ref, powers[i] / _sum(powers), "softmax(score)")

    def why_c(self, ref: Ref, t: int, k: int) -> Fact:
        if not self.design.attends:
            return self._fact(ref, self.number("h", len(self.source) - 1, k))
        return self._fact(ref, self.mean_of("alpha", t, k), "Σ α h")

    def why_z(self, ref: Ref, t: int, n: int) -> Fact:
        joined = self.design.context == "output"
        output = (_sum(self.number(kind, t, k) for kind in ("sc" if joined else "s")) for k in range(self.size))
        products = _sum(total * self.term("weight", 0, "E", n + END, k) for k, total in enumerate(output))
        return self._fact(ref, products, "(s + c) · e" if joined else "s · e")

    def why_p(self, ref: Ref, t: int, n: int) -> Fact:
        powers = [apply("exp", self.number("z", t, word)) for word in range(len(self.words) - END)]
        return self._fact(ref, powers[n] / _sum(powers), "softmax(z)")

    def why_loss(self, ref: Ref, t: int) -> Fact:
        powers = _sum(apply("exp", self.number("z", t, n)) for n in range(len(self.words) - END))
        right = self.number("z", t, self.target[t] - END)
        name, value = f"L{subscript(t + 1)}", float(self.values["loss"][t])
        return Fact(ref, name, value, apply("ln", powers) - right, f"ln Σ exp(z) − {right.name}")

    def why_mean(self, ref: Ref) -> Fact:
        total = _sum(self.term("loss", t) for t in range(len(self.target)))
        return Fact(ref, "L", float(self.values["loss"].mean()), total / len(self.target))


def _sum(terms: Iterable[Expression]) -> Expression:
    first, *rest = terms
    return apply("+", first, *rest) if rest else first

"""An encoder-decoder small enough to do by hand: plain RNNs over given weights, under teacher forcing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural import attention, encoder_decoder, recurrent
from tui_nlp.engines.neural.encoder_decoder import Design, decode, encode, word_scores
from tui_nlp.engines.neural.functions import logsumexp
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import finish
from tui_nlp.engines.words.ngram_counts import END, MARKERS, START
from tui_nlp.errors import InputError
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.hand_picture import Scene, both_decoders, picture
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Expression, Fact, Term, apply, terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.lesson import Input

MOST_WORDS, MOST_DIMENSIONS, LONGEST, LARGEST_SCORE = 20, 4, 8, 300


def _checked(given: Input) -> dict[str, Any]:
    words, size = given.words, len(given.embedding[0]) if given.embedding else 0
    if words[: END + 1] != MARKERS[: END + 1] or len(set(words)) != len(words) or len(words) > MOST_WORDS:
        raise InputError(say("error.words", limit=MOST_WORDS))
    tables = {"E": given.embedding, "U_enc": given.encoder_weights, "U_dec": given.decoder_weights}
    options = ("embedding", "encoder_weights", "decoder_weights")
    for option, table, rows in zip(options, tables.values(), (len(words), size, size), strict=True):
        if not 0 < size <= MOST_DIMENSIONS or len(table) != rows or any(len(row) != size for row in table):
            raise InputError(say("error.shape", name=option, rows=rows, limit=MOST_DIMENSIONS))
    for sentence in (given.source, given.target):
        if not 0 < len(sentence) <= LONGEST or not set(sentence) <= set(words[END + 1 :]):
            raise InputError(say("error.pair", limit=LONGEST, words=tuple(word[:12] for word in words[END + 1 :])))
    return tables


class HandRun(GivenRun):
    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(_checked(given), [fork for fork in forks if fork.change != "feed"])
        self.words, self.size = given.words, self.arrays["E"].shape[1]
        if 2 * np.abs(self.arrays["E"]).sum(axis=1).max() > LARGEST_SCORE:
            raise InputError(say("error.large", limit=LARGEST_SCORE // 2))
        self.design, self.attends = Design(given.model, self.size, "rnn"), given.model == "attention"
        self.heading = say(f"heading.{given.model}")
        self.source = [self.words.index(word) for word in given.source]
        self.target = [*(self.words.index(word) for word in given.target), END]
        self.inputs = [START, *self.target[:-1]]
        for fork in (fork for fork in forks if fork.change == "feed"):
            if (
                len(fork.target) != 1
                or fork.target[0] not in range(1, len(self.target))
                or fork.value not in self.words
            ):
                raise InputError(say("error.feed", last=len(self.target) - 1))
            self.inputs[int(fork.target[0])] = self.words.index(str(fork.value))
        self.values = self._forward()
        phases = ("s", "score", "alpha", "c", "z", "loss") if self.attends else ("s", "c", "z", "loss")
        self.scenes = [Scene("start", 0), *(Scene("h", i) for i in range(len(self.source)))]
        self.scenes += [*(Scene(phase, t) for t in range(len(self.target)) for phase in phases), Scene("mean", 0)]

    def _forward(self) -> dict[str, Array]:
        """The trained model's own engine, with every matrix that is not given set to pass its input through."""
        same, given = np.eye(self.size), self.arrays
        arrays = {"words": given["E"], "bias": np.zeros(len(self.words) - END), "mix": np.vstack([same, same])}
        for side, name in (("encoder.", "U_enc"), ("decoder.", "U_dec")):
            arrays |= {f"{side}W_h": same, f"{side}U_h": given[name], f"{side}b_h": np.zeros(self.size)}
        weights = {name: constant(array) for name, array in arrays.items()}
        memory = finish(encode(weights, self.design, np.array([self.source])))
        decoded = finish(decode(weights, self.design, memory, np.array([self.inputs])))
        h, s, z = memory.states.data[0], decoded.states.data[0], word_scores(weights, decoded.output).data[0]
        loss = logsumexp(z).data - z[np.arange(len(z)), np.array(self.target) - END]
        values = {"h": h, "s": s, "c": np.broadcast_to(h[-1], s.shape), "z": z, "loss": loss}
        if found := decoded.attention:
            values |= {"score": found.scores.data[0], "alpha": found.weights.data[0], "c": found.output.data[0]}
        return values

    def __len__(self) -> int:
        return len(self.scenes)

    def phases(self) -> Sequence[int]:
        return [at for at, scene in enumerate(self.scenes) if scene.phase in ("start", "s", "mean")]

    def guess(self, t: int) -> int:
        return int(self.values["z"][t].argmax()) + END

    def label(self, word: int) -> str:
        return self.words[word][:12]

    def focus(self, scene: Scene) -> Ref | None:
        """The number whose formula a step shows."""
        phase, t = scene
        if phase in ("start", "loss", "mean"):
            return {"start": None, "loss": ("loss", t), "mean": ("mean",)}[phase]
        if phase in ("score", "alpha"):
            return phase, t, int(self.values["score"][t].argmax())
        return phase, t, self.target[t] - END if phase == "z" else 0

    def step(self, index: int) -> Step:
        scene, decision = self.scenes[index], None
        fact = self.explain(ref) if (ref := self.focus(scene)) else None
        if scene.phase == "s" and scene.place:
            t, right = scene.place, self.target[scene.place - 1]
            options = [
                Option(self.label(word), Fork(index, "feed", (t,), self.words[word]), "", word == self.inputs[t])
                for word in dict.fromkeys([right, self.guess(t - 1), *range(END + 1, len(self.words))])
            ]
            decision = Decision(say("question.feed"), options)
        knobs = self.knobs(*terms_of(fact.expression)) if fact else []
        return Step(picture(self, index), self._narration(scene), fact, self._anchor(scene), decision, knobs)

    def _narration(self, scene: Scene) -> Text:
        phase, t = scene
        if phase in ("start", "mean"):
            return say(f"hand.{phase}")
        if phase == "h":
            return say("hand.last" if t == len(self.source) - 1 else "hand.h", word=self.label(self.source[t]))
        values = {
            "fed": self.label(self.inputs[t]),
            "right": self.label(self.target[t]),
            "guess": self.label(self.guess(t)),
        }
        if phase == "s":
            phase = "first" if not t else "s" if self.inputs[t] == self.target[t - 1] else "fed"
        elif phase == "c" and not self.attends:
            phase = "bottleneck"
        elif phase == "loss" and self.guess(t) != self.target[t]:
            phase = "missed"
        looked = self.source[int(self.values["score"][t].argmax()) if self.attends else -1]
        return say(f"hand.{phase}", **values, word=self.label(looked), p=float(np.exp(-self.values["loss"][t])))

    def _anchor(self, scene: Scene) -> Anchor:
        phase, t = scene
        if phase in ("start", "h", "s"):
            return Anchor(recurrent.rnn, "h", self._forward, t + len(self.source) * (phase == "s"))
        if phase in ("score", "alpha"):
            return Anchor(attention.attend, "scores" if phase == "score" else "weights", self._forward)
        if phase == "c":
            return Anchor(encoder_decoder.recurrent_decoder, "context", self._forward, occurrence=int(not self.attends))
        return Anchor(word_scores, "scores", self._forward)

    def name_of(self, name: str, *place: int) -> str:
        return f"E[{self.label(place[0])}, {place[1] + 1}]" if name == "E" else super().name_of(name, *place)

    def number(self, kind: str, t: int, k: int) -> Term:
        """One of the engine's numbers, as an operand."""
        names = {"score": f"score{subscript(k + 1)}", "alpha": f"α{subscript(k + 1)}"}
        name = f"z({self.label(k + END)})" if kind == "z" else names.get(kind, f"{kind}{subscript(t + 1)}[{k + 1}]")
        return Term(float(self.values[kind][t, k]), name, (kind, t, k))

    def _fact(self, ref: Ref, expression: Expression, rule: Text = "") -> Fact:
        own = self.number(*ref)  # type: ignore[arg-type]
        return Fact(ref, own.name, own.value, expression, rule)

    def state(self, word: int, matrix: str, before: tuple[str, int], k: int) -> Expression:
        """One unit of a plain RNN that reads `word`."""
        total: Expression = self.term("weight", 0, "E", word, k)
        if before[1] >= 0:
            carried = (self.number(*before, j) * self.term("weight", 0, matrix, j, k) for j in range(self.size))
            total = apply("+", total, *carried)
        return apply("tanh", total)

    def mean_of(self, kind: str, t: int, k: int) -> Expression:
        return _sum(self.number(kind, t, i) * self.number("h", i, k) for i in range(len(self.source)))

    def why_h(self, ref: Ref, i: int, k: int) -> Fact:
        return self._fact(ref, self.state(self.source[i], "U_enc", ("h", i - 1), k), "tanh(e + h U_enc)" * bool(i))

    def why_s(self, ref: Ref, t: int, k: int) -> Fact:
        before = ("s", t - 1) if t else ("h", len(self.source) - 1)
        return self._fact(ref, self.state(self.inputs[t], "U_dec", before, k), f"tanh(e + {before[0]} U_dec)")

    def why_score(self, ref: Ref, t: int, i: int) -> Fact:
        products = _sum(self.number("s", t, k) * self.number("h", i, k) for k in range(self.size))
        return self._fact(ref, products, f"s{subscript(t + 1)} · h{subscript(i + 1)}")

    def why_alpha(self, ref: Ref, t: int, i: int) -> Fact:
        powers = [apply("exp", self.number("score", t, j)) for j in range(len(self.source))]
        return self._fact(ref, powers[i] / _sum(powers), "softmax(score)")

    def why_c(self, ref: Ref, t: int, k: int) -> Fact:
        if not self.attends:
            return self._fact(ref, self.number("h", len(self.source) - 1, k))
        return self._fact(ref, self.mean_of("alpha", t, k), "Σ α h")

    def why_z(self, ref: Ref, t: int, n: int) -> Fact:
        sums = (self.number("s", t, k) + self.number("c", t, k) for k in range(self.size))
        products = _sum(total * self.term("weight", 0, "E", n + END, k) for k, total in enumerate(sums))
        return self._fact(ref, products, "(s + c) · e")

    def why_loss(self, ref: Ref, t: int) -> Fact:
        powers = _sum(apply("exp", self.number("z", t, n)) for n in range(len(self.words) - END))
        right = self.number("z", t, self.target[t] - END)
        name, value = f"L{subscript(t + 1)}", float(self.values["loss"][t])
        return Fact(ref, name, value, apply("ln", powers) - right, f"ln Σ exp(z) − {right.name}")

    def why_mean(self, ref: Ref) -> Fact:
        total = _sum(self.term("loss", t) for t in range(len(self.target)))
        return Fact(ref, "L", float(self.values["loss"].mean()), total / len(self.target))

    def labelled(self) -> Iterable[str]:
        raise InputError(say("error.hand"))

    def saved(self) -> bytes:
        raise InputError(say("error.hand"))

    def result(self) -> dict[str, Any]:
        found = {name: self.values[kind].tolist() for name, kind in RESULTS.items() if kind in self.values}
        guesses = [self.words[self.guess(t)] for t in range(len(self.target))]
        return found | {"loss": float(self.values["loss"].mean()), "predictions": guesses}

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, HandRun):
            return Cost(say("error.hand"))
        summary = say("cost.loss", ours=self.values["loss"].mean(), theirs=original.values["loss"].mean())
        return Cost(summary, both_decoders(original, self, min(index, len(self) - 1)))


RESULTS = {
    "encoder_states": "h", "decoder_states": "s", "scores": "score", "alignment": "alpha", "contexts": "c",
    "logits": "z", "losses": "loss",
}  # fmt: skip


def _sum(terms: Iterable[Expression]) -> Expression:
    first, *rest = terms
    return apply("+", first, *rest) if rest else first

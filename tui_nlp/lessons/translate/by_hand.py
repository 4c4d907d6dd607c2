"""An encoder-decoder small enough to do by hand: plain RNNs over given weights, under teacher forcing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural import attention, recurrent
from tui_nlp.engines.neural.encoder_decoder import Design, decode, encode, look_back, word_scores
from tui_nlp.engines.neural.functions import logsumexp, softmax
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import finish
from tui_nlp.engines.words.ngram_counts import END, MARKERS, START
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.hand_facts import HandFacts
from tui_nlp.lessons.translate.hand_picture import both_decoders, picture
from tui_nlp.lessons.translate.hand_sheet import Scene
from tui_nlp.lessons.translate.heading import heading_of
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import terms_of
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
    tables: dict[str, Any] = {"E": given.embedding, "U_enc": given.encoder_weights, "U_dec": given.decoder_weights}
    if given.score_weights or given.bilinear:
        tables["W"] = given.score_weights or np.eye(size).tolist()
    options = ("embedding", "encoder_weights", "decoder_weights", "score_weights")
    for option, table, rows in zip(options, tables.values(), (len(words), size, size, size), strict=False):
        if not 0 < size <= MOST_DIMENSIONS or len(table) != rows or any(len(row) != size for row in table):
            raise InputError(say("error.shape", name=option, rows=rows, limit=MOST_DIMENSIONS))
    for sentence in (given.source, given.target):
        if not 0 < len(sentence) <= LONGEST or not set(sentence) <= set(words[END + 1 :]):
            raise InputError(say("error.pair", limit=LONGEST, words=tuple(word[:12] for word in words[END + 1 :])))
    return tables


class HandRun(HandFacts):
    idle_settings = ("sentence",)

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(_checked(given), [fork for fork in forks if fork.change != "feed"])
        self.words, self.size = given.words, self.arrays["E"].shape[1]
        if 2 * np.abs(self.arrays["E"]).sum(axis=1).max() > LARGEST_SCORE:
            raise InputError(say("error.large", limit=LARGEST_SCORE // 2))
        if np.abs(self.arrays.get("W", 0)).sum() > LARGEST_SCORE:
            raise InputError(say("error.large_score", limit=LARGEST_SCORE))
        self.design = Design(given.model, self.size, "rnn", context=given.context, bilinear="W" in self.arrays)
        self.heading = heading_of(self.design)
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
        context = [phase for phase in ("score", "alpha", "c") if phase in self.values]
        phases = [*context, "s", "z", "loss"] if self.design.context == "state" else ["s", *context, "z", "loss"]
        self.scenes = [Scene("start", 0), *(Scene("h", i) for i in range(len(self.source)))]
        self.scenes += [*(Scene(phase, t) for t in range(len(self.target)) for phase in phases), Scene("mean", 0)]

    def _forward(self) -> dict[str, Array]:
        """The trained model's own engine, with every matrix that is not given set to pass its input through."""
        same, given = np.eye(self.size), self.arrays
        arrays = {"words": given["E"], "bias": np.zeros(len(self.words) - END), "mix": np.vstack([same, same])}
        for side, name in (("encoder.", "U_enc"), ("decoder.", "U_dec")):
            arrays |= {f"{side}W_h": same, f"{side}U_h": given[name], f"{side}b_h": np.zeros(self.size)}
        arrays["score"] = given.get("W", same)
        if self.design.context == "state":
            arrays["decoder.W_h"] = arrays["mix"]
        weights = {name: constant(array) for name, array in arrays.items()}
        memory = finish(encode(weights, self.design, np.array([self.source])))
        decoded = finish(decode(weights, self.design, memory, np.array([self.inputs])))
        h, s, z = memory.states.data[0], decoded.states.data[0], word_scores(weights, decoded.output).data[0]
        loss = logsumexp(z).data - z[np.arange(len(z)), np.array(self.target) - END]
        values = {"h": h, "s": s, "z": z, "p": softmax(z).data, "loss": loss}
        if self.design.context != "first":
            values["c"] = np.broadcast_to(h[-1], s.shape)
        if found := decoded.attention:
            values |= {"score": found.scores.data[0], "alpha": found.weights.data[0], "c": found.output.data[0]}
        return values

    def __len__(self) -> int:
        return len(self.scenes)

    def phases(self) -> Sequence[int]:
        opening = self.scenes[len(self.source) + 1].phase
        return [at for at, scene in enumerate(self.scenes) if scene.phase in ("start", opening, "mean")]

    def guess(self, t: int) -> int:
        return int(self.values["z"][t].argmax()) + END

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
            losses = self.values["loss"]
            return say(f"hand.{phase}", worst=self.label(self.target[int(losses.argmax())]), loss=losses.max())
        if phase == "h":
            return say("hand.last" if t == len(self.source) - 1 else "hand.h", word=self.label(self.source[t]))
        values: dict[str, object] = {
            "fed": self.label(self.inputs[t]),
            "right": self.label(self.target[t]),
            "guess": self.label(self.guess(t)),
        }
        if phase == "s":
            phase = "first" if not t else "s" if self.inputs[t] == self.target[t - 1] else "fed"
            phase = f"{phase}_state" if self.design.context == "state" and phase != "fed" else phase
        elif phase == "c" and not self.design.attends:
            phase = "bottleneck"
        elif phase == "z" and self.design.context != "output":
            phase = f"z_{self.design.context}"
        elif phase == "score" and self.design.bilinear:
            phase = "bilinear"
        elif phase == "loss" and self.guess(t) != self.target[t]:
            phase = "missed"
        shares = self.values["alpha"][t] if self.design.attends else np.eye(len(self.source))[-1]
        looked, query = self.source[int(shares.argmax())], self.vector_name(*self.query(t))
        values |= {"share": shares.max(), "query": query, "context": self.vector_name("c", t)}
        return say(f"hand.{phase}", **values, word=self.label(looked), p=float(np.exp(-self.values["loss"][t])))

    def _anchor(self, scene: Scene) -> Anchor:
        phase, t = scene
        visit = t if self.design.context == "state" else 0
        if phase in ("start", "h", "s"):
            return Anchor(recurrent.rnn, "h", self._forward, t + len(self.source) * (phase == "s"))
        if phase in ("score", "alpha"):
            return Anchor(attention.attend, "scores" if phase == "score" else "weights", self._forward, visit)
        if phase == "c":
            function, variable = (attention.attend, "output") if self.design.attends else (look_back, "context")
            return Anchor(function, variable, self._forward, visit)
        return Anchor(word_scores, "scores", self._forward)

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
        return Cost(summary, both_decoders(original, self))


RESULTS = {
    "encoder_states": "h", "decoder_states": "s", "scores": "score", "alignment": "alpha", "contexts": "c",
    "logits": "z", "losses": "loss",
}  # fmt: skip

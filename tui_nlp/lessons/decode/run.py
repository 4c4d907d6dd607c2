"""The steps of a decoding: each hypothesis is extended, and then the round is settled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from tui_nlp.engines.neural import decoding, sampling, search
from tui_nlp.engines.neural.decoding import Hypothesis
from tui_nlp.language import Text
from tui_nlp.lessons.decode import say
from tui_nlp.lessons.decode.facts import Facts
from tui_nlp.lessons.decode.picture import picture
from tui_nlp.lessons.decode.trace import Scene, Trace, tail, text_of, tidy
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Progress, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

MOST_OPTIONS = 9


class DecodeRun(Run):
    def __init__(self, trace: Trace) -> None:
        self.trace, self.facts, self.plan = trace, Facts(trace), trace.plan
        self.growth = trace.grow()
        self.heading = say(f"heading.{self.plan.method}", width=self.plan.width, model=trace.source.name)
        unknown = [word[:20] for word in self.plan.prompt if word not in trace.vocabulary.numbers]
        self.remarks: list[Text] = [say("remark.unknown", words=tuple(unknown[:3]))] * bool(unknown and trace.logs)
        if self.plan.method != "sample" and self.plan.sampler != sampling.Sampler():
            self.remarks.append(say("remark.sampling_only"))
        self.remarks += trace.source.remarks

    @property
    def finished(self) -> bool:
        return self.trace.scenes[-1].phase == "end"

    @property
    def ready(self) -> int:
        return len(self) if self.finished else 1

    @property
    def pace(self) -> float:  # type: ignore[override]
        return 1.0 if self.finished else math.inf

    def __len__(self) -> int:
        return len(self.trace.scenes) + (not self.finished)

    def work(self) -> None:
        if self.trace.source.trained:
            next(self.growth, None)
        else:
            self.trace.source.work()

    def progress(self) -> Progress:
        return self.trace.source.progress()

    def landing(self) -> int:
        return 0

    def phases(self) -> Sequence[int]:
        scenes = self.trace.scenes[: self.ready]
        return [at for at, scene in enumerate(scenes) if scene.phase in ("start", "end") or scene[::2] == ("expand", 0)]

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def step(self, index: int) -> Step:
        scene = self.trace.scenes[index]
        narration, formula = getattr(self, f"_{scene.phase}")(scene)
        knobs = []
        if scene.phase == "expand":
            children = self.trace.children(self.trace.growing(scene.depth)[scene.place])[:MOST_OPTIONS]
            knobs = [knob for child in children if (knob := self.facts.next(child.words).knob)]
        decision = self._decision(index, scene) if scene.phase in ("prune", "draw") else None
        return Step(picture(self.trace, scene), narration, formula, self._anchor(scene), decision, knobs)

    def _start(self, scene: Scene) -> tuple[Text, None]:
        return say(f"tell.start.{self.plan.method}", width=self.plan.width), None

    def _expand(self, scene: Scene) -> tuple[Text, Fact]:
        trace, parent = self.trace, self.trace.growing(scene.depth)[scene.place]
        children, count = trace.children(parent), int(np.count_nonzero(trace.next_word(parent.words)))
        key = "only" if count == 1 else "expand" if count == len(children) else "expand_some"
        words = children[0].words
        values = {"count": count, "shown": len(children), "word": tail(words[-1:]), "p": trace.probability(words)}
        return say(f"tell.{key}", parent=tail(self.plan.prompt + parent.words), **values), self.facts.path(words)

    def _prune(self, scene: Scene) -> tuple[Text, Fact]:
        trace, kept = self.trace, self.trace.kept(scene.depth)
        words, last = {h.words for h in kept}, kept[-1]
        dropped = next((h for h in trace.candidates(scene.depth) if h.words not in words), None)
        ended = [h for h in kept if h.ended]
        values = {"kept": tail(kept[0].words), "count": len(kept), "last": tail(last.words)}
        values |= {"dropped": tail(dropped.words), "score": trace.value(dropped)} if dropped else {}
        if forced := next((h for h in kept if h.words in trace.forced), None):
            return say("tell.forced", words=tail(forced.words)), self.facts.path(forced.words)
        if dropped and math.isclose(dropped.score, last.score, abs_tol=1e-9):
            key = "tie"
        elif ended and len(ended) < len(kept):
            key, values = "narrows", {"ended": tail(ended[0].words), "count": len(kept) - len(ended)}
        else:
            key = "all_ended" if ended else "all_fit" if not dropped else "one" if len(kept) == 1 else "prune"
        return say(f"tell.{key}", **values), self.facts.path(kept[0].words)

    def _temper(self, scene: Scene) -> tuple[Text, Fact]:
        words, temperature = self.trace.candidates(scene.depth)[0].words, self.plan.sampler.temperature
        fact = self.facts.tempered(words)
        values = {"t": temperature, "word": tail(words[-1:]), "p": self.trace.probability(words), "q": fact.value}
        return say("tell.cooler" if temperature < 1 else "tell.hotter", **values), fact

    def _cut(self, scene: Scene) -> tuple[Text, Fact]:
        words, (_, top_k, top_p) = self.trace.candidates(scene.depth)[0].words, self.plan.sampler
        key = "top_k" if top_p == 1 else "top_both" if top_k else "top_p"
        values = {"count": len(self.trace.shaped(words[:-1]).kept), "mass": self.facts.mass(words[:-1]).value}
        return say(f"tell.{key}", k=top_k, p=top_p, **values), self.facts.share(words)

    def _draw(self, scene: Scene) -> tuple[Text, Fact]:
        words = self.trace.kept(scene.depth)[0].words
        shaped = self.trace.shaped(words[:-1])
        places = np.flatnonzero(shaped.kept == self.trace.vocabulary.numbers[words[-1]])
        if words in self.trace.forced:
            return say("tell.forced", words=tail(words)), self.facts.share(words)
        low, high = (float(shaped.shares[: places[0] + step].sum()) for step in (0, 1))
        values = {"dart": self.facts.dart(words[:-1]).value, "word": tail(words[-1:]), "low": low, "high": high}
        return say("tell.draw", **values), self.facts.share(words)

    def _end(self, scene: Scene) -> tuple[Text, Fact | None]:
        trace, winner = self.trace, self.trace.ranked()[0]
        if trace.overflow:
            return say("tell.overflow", depth=scene.depth + 1, count=trace.overflow), None
        other = trace.ranked(not self.plan.normalise)[0]
        values = {"best": tail(winner.words, 30), "other": tail(other.words, 30), "length": self.plan.length}
        if not winner.ended:
            key = "cut_off"
        elif other != winner:
            key = "normalised" if self.plan.normalise else "raw"
        else:
            key = self.plan.method if all(h.ended for h in trace.beams[-1]) else "some_cut_off"
        fact = (self.facts.mean if self.plan.normalise else self.facts.path)(winner.words)
        return say(f"tell.end.{key}", **values), fact

    def _decision(self, index: int, scene: Scene) -> Decision:
        trace, kept = self.trace, [h.words for h in self.trace.kept(scene.depth)]
        found = trace.candidates(scene.depth)
        free = [place for place, words in enumerate(kept) if words not in trace.forced]
        taken = {fork.target: words for words, fork in trace.forced.items() if len(words) == scene.depth}
        slots = [(scene.depth, place) for place in range(len(kept))]
        slot = next(slot for slot in (slots if free else taken) if slot not in taken or not free)

        def option(candidate: Hypothesis) -> Option:
            words = candidate.words
            fork = trace.forced.get(words) or Fork(index, "keep", slot, text_of(words))
            note = f"{'ln ' * trace.logs}P = {trace.value(candidate):.4g}"
            return Option(tail(words), fork, note, words in kept, candidate in found[: len(kept)])

        first = max(len(kept) - 3, 0)  # those about the edge of the beam
        return Decision(say("question"), [option(candidate) for candidate in found[first : first + MOST_OPTIONS]])

    def _anchor(self, scene: Scene) -> Anchor:
        trace, visit = self.trace, max(scene.depth - 1, 0)

        def again() -> object:
            return list(islice(trace.engine(), scene.depth or 1))

        if scene.phase == "end" or not self.finished or not trace.beams[1:]:
            return Anchor(decoding.ranked, "order", trace.ranked)
        if self.plan.method != "sample":
            return Anchor(search.beam_search, "best" if scene.phase == "prune" else "candidates", again, visit)
        places: dict[str, tuple[Any, str]] = {
            "temper": (sampling.temper, "tempered"),
            "cut": (sampling.truncate, "kept"),
            "draw": (decoding.sample, "word"),
        }
        return Anchor(*places.get(scene.phase, (decoding.sample, "p")), again, visit)

    def result(self) -> dict[str, Any]:
        trace, depths = self.trace, range(1, len(self.trace.beams))
        winner, finished = trace.ranked()[0], [h for h in trace.beams[-1] if h.ended]
        found: dict[str, Any] = {
            "best": text_of(winner.words),
            "probability": tidy(math.exp(winner.score)),
            "log_probability": winner.score,
            "best_raw": text_of(trace.ranked(False)[0].words),
            "best_normalised": text_of(trace.ranked(True)[0].words),
        }
        found = dict.fromkeys(found) if trace.overflow else found
        found |= {
            "complete": all(h.ended for h in trace.beams[-1]),
            "finished": _probabilities(finished),
            "ln_p_per_token": {text_of(h.words): search.per_token(h.score, len(h.words)) for h in finished},
            "kept_each_step": [_probabilities(trace.kept(depth)) for depth in depths],
            "kept": [text_of(h.words) for depth in depths for h in trace.kept(depth)],
            "candidates": _probabilities([h for depth in depths for h in trace.candidates(depth)]),
        }
        if self.plan.method == "sample":
            shaped = trace.shaped(())
            names = [trace.vocabulary.words[word] for word in shaped.kept]
            found["distribution"] = dict(zip(names, shaped.shares.tolist(), strict=True))
        return found | ({"sequences": found["finished"]} if self.plan.method == "exhaustive" else {})

    def cost(self, original: Any, index: int) -> Cost:
        if not (isinstance(original, DecodeRun) and original.finished and self.finished):
            return Cost(say("training"))
        ours, theirs = self.trace.ranked()[0], original.trace.ranked()[0]
        values = {"ours": tail(ours.words), "p": self.trace.value(ours), "q": original.trace.value(theirs)}
        key = "cost.same" if ours.words == theirs.words else "cost.other"
        return Cost(say(key, theirs=tail(theirs.words), measure="ln P" if self.trace.logs else "P", **values))


def _probabilities(hypotheses: Sequence[Hypothesis]) -> dict[str, float]:
    return {text_of(words): tidy(math.exp(score)) for words, score in hypotheses}

"""One decoding, as the beams that the engine made and the scenes that show them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import decoding
from tui_nlp.engines.neural.decoding import Hypothesis, Words
from tui_nlp.engines.neural.sampling import Sampler, Shaped, reshape
from tui_nlp.engines.neural.search import TIE_DECIMALS, Floats
from tui_nlp.engines.words.ngram_counts import Vocabulary
from tui_nlp.engines.words.ngram_model import likeliest
from tui_nlp.lessons.decode.models import Source, Typed
from tui_nlp.steps.forks import Fork

MOST_BRANCHES = 1_000  # of an exhaustive search
WHOLE_ROW, BRANCHES_SHOWN, CHOICES_SHOWN = 8, 3, 7  # a row this short is shown whole; of a longer one, the likeliest
WHOLE_DEPTH, WHOLE_LEAVES = 4, 12  # a tree up to this size is drawn whole
ROOT = Hypothesis((), 0.0)


class Plan(NamedTuple):
    method: str
    width: int | None
    length: int
    prompt: Words
    sampler: Sampler
    seed: int
    normalise: bool


class Scene(NamedTuple):
    phase: str  # start, expand, prune, temper, cut, draw or end
    depth: int  # how many words the candidates have
    place: int = 0  # the last hypothesis that has been extended


class Trace:
    def __init__(self, source: Source, plan: Plan, forced: Mapping[Words, Fork]) -> None:
        self.source, self.plan, self.forced = source, plan, forced
        self.logs = not isinstance(source, Typed)  # long products of small numbers are shown as sums of logarithms
        self.beams, self.scenes = [[ROOT]], [Scene("start", 0)]
        self.first_step: dict[Words, int] = {}  # at which each hypothesis is extended
        self.overflow = 0  # how many branches, at least, an exhaustive search gave up on
        self.next_word = lru_cache(maxsize=128)(self._next_word)
        self.children = lru_cache(maxsize=4096)(self._children)
        self.shaped = lru_cache(maxsize=8)(self._shaped)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.source.vocabulary

    def _next_word(self, words: Words) -> Floats:
        return self.source.model.next_word(self.plan.prompt + words)

    def _shaped(self, words: Words) -> Shaped:
        return reshape(self.next_word(words), self.plan.sampler)

    def engine(self) -> Iterator[list[Hypothesis]]:
        method, width, length, prompt, sampler, seed, _ = self.plan
        if method == "sample":
            return decoding.sample(self.source.model, sampler, length, prompt, self.forced, seed)
        return decoding.search(self.source.model, width, length, prompt, self.forced)

    def grow(self) -> Iterator[None]:
        """Run the engine, pausing after each word."""
        beams, sampler = self.engine(), self.plan.sampler
        closing = ["prune"] * (self.plan.method != "exhaustive")
        if self.plan.method == "sample":
            closing = ["temper"] * (sampler.temperature != 1) + ["cut"] * (sampler[1:] != Sampler()[1:]) + ["draw"]
        while not self._overflows() and (beam := next(beams, None)):
            depth = len(self.beams)
            for place, parent in enumerate(self.growing(depth)):
                self.first_step[parent.words] = len(self.scenes)
                self.scenes.append(Scene("expand", depth, place))
            self.scenes += [Scene(phase, depth, self.scenes[-1].place) for phase in closing]
            self.beams.append(beam)
            yield
        self.scenes.append(Scene("end", len(self.beams) - 1, MOST_BRANCHES))

    def _overflows(self) -> bool:
        if self.plan.method == "exhaustive" and len(self.beams) <= self.plan.length:
            total = sum(len(self.kept(depth)) for depth in range(1, len(self.beams)))
            for parent in self.growing(len(self.beams)):
                total += int(np.count_nonzero(self.next_word(parent.words)))
                if total > MOST_BRANCHES:
                    self.overflow = total
                    break
        return bool(self.overflow)

    def growing(self, depth: int) -> list[Hypothesis]:
        """The hypotheses that are extended to `depth` words."""
        return [hypothesis for hypothesis in self.beams[depth - 1] if not hypothesis.ended]

    def kept(self, depth: int) -> list[Hypothesis]:
        return [hypothesis for hypothesis in self.beams[depth] if len(hypothesis.words) == depth]

    @cached_property
    def possible(self) -> dict[Words, list[Words]]:
        """Every sentence beginning that a table allows, with its extensions; nothing if they are too many to draw."""
        found, waiting, leaves = dict[Words, list[Words]](), [ROOT.words], 0
        while waiting and not self.logs:
            words = waiting.pop()
            if words[-1:] == (decoding.STOP,) or len(words) == self.plan.length:
                leaves += 1
                continue
            p = self.next_word(words)
            order = sorted(p.nonzero()[0].tolist(), key=lambda word: -p[word])
            found[words] = [(*words, self.vocabulary.words[word]) for word in order]
            waiting += found[words]
            if len(words) >= WHOLE_DEPTH or leaves + len(waiting) > WHOLE_LEAVES:
                return {}
        return found

    def missed(self) -> list[Words]:
        """Forced hypotheses that the search never met, or had no place for."""
        met = {hypothesis.words for beam in self.beams for hypothesis in beam}
        return [words for words in self.forced if words not in met]

    def _children(self, parent: Hypothesis) -> list[Hypothesis]:
        """The extensions that are shown, likeliest first: all that are kept, and the best of the rest."""
        p, names = self.next_word(parent.words), self.vocabulary.words
        most = CHOICES_SHOWN if self.plan.width == 1 else BRANCHES_SHOWN
        count = int(np.count_nonzero(p))
        shown = likeliest(p, count if count <= WHOLE_ROW else most).tolist()
        kept = (h.words[-1] for h in self.kept(len(parent.words) + 1) if h.words[:-1] == parent.words)
        numbers = sorted({*shown, *self.vocabulary.number(kept).tolist()}, key=lambda word: (-p[word], word))
        return [Hypothesis((*parent.words, names[word]), parent.score + math.log(p[word])) for word in numbers]

    def candidates(self, depth: int, place: int = MOST_BRANCHES) -> list[Hypothesis]:
        """The extensions of the hypotheses up to `place`, best first."""
        found = [child for parent in self.growing(depth)[: place + 1] for child in self.children(parent)]
        return sorted(found, key=lambda child: -round(child.score, TIE_DECIMALS))

    def probability(self, words: Words) -> float:
        """Of the last word, given those before it."""
        return float(self.next_word(words[:-1])[self.vocabulary.numbers[words[-1]]])

    def held(self, words: Words) -> Hypothesis:
        return next(hypothesis for hypothesis in self.beams[len(words)] if hypothesis.words == words)

    def score(self, words: Words) -> float:
        """ln P of a hypothesis of the search, or of an extension of one."""
        if not words:
            return 0.0
        return self.held(words[:-1]).score + math.log(self.probability(words))

    def value(self, hypothesis: Hypothesis) -> float:
        """Its score as the screen shows it."""
        return hypothesis.score if self.logs else tidy(math.exp(hypothesis.score))

    def ranked(self, normalise: bool | None = None) -> list[Hypothesis]:
        return decoding.ranked(self.beams[-1], self.plan.normalise if normalise is None else normalise)


def tidy(p: float) -> float:
    """A probability without the noise that its trip through logarithms left in the last digits."""
    return float(f"{p:.12g}")


def text_of(words: Sequence[str]) -> str:
    return " ".join(words)


def tail(words: Sequence[str], room: int = 24) -> str:
    """The last words that fit in about `room` cells."""
    kept = 1
    while kept < len(words) and len(text_of(words[-kept - 1 :]).encode("gb18030", "replace")) <= room:
        kept += 1
    return "… " * (kept < len(words)) + text_of([word[:room] for word in words[-kept:]]) if words else "<s>"

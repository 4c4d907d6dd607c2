"""A run: the steps of training, then those of cutting new text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tui_nlp.engines.words import bpe
from tui_nlp.language import Text
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.chips import readable
from tui_nlp.lessons.bpe.facts import Facts
from tui_nlp.lessons.bpe.learning import Learning
from tui_nlp.lessons.bpe.models import Model
from tui_nlp.lessons.bpe.panels import Panels
from tui_nlp.lessons.bpe.replaying import Replaying
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref, Row

PHASES = 10  # PageDown crosses a long training in about this many jumps


class BpeRun(Run):
    def __init__(self, model: Model, text: str) -> None:
        self.model, self.text, self.tokenizer = model, text, model.tokenizer
        self.replay = bpe.replay(self.tokenizer, text)
        self.facts, self.panels = Facts(model, self.replay), Panels(model, self.replay)
        self.learning = Learning(model.training, self.panels, self.facts) if model.training else None
        self.replaying = Replaying(text, self.panels, self.facts)
        self.replay_start = len(self.learning or ())
        scheme = self.tokenizer.scheme
        self.heading = say("heading.bytes", convention=scheme.convention) if scheme.bytes else scheme.convention
        self.pace = 1.0 if self.replay_start < 60 else 5.0
        remarks = list(model.training.corpus.remarks if model.training else ())
        if model.training and model.training.corpus.starter:
            chinese = model.training.corpus.name.endswith("chinese")
            remarks.append(say("remark.starter", corpus="gsdsimp-dev" if chinese else "shakespeare"))
        if scheme.convention == "textbook" and len(scheme.marker) == 1 and scheme.marker in text:
            remarks.append(say("remark.marker_in_text", marker=scheme.marker))
        self.remarks = remarks

    def __len__(self) -> int:
        return max(self.replay_start + len(self.replaying), 1)

    def step(self, index: int) -> Step:
        if self.learning and index < self.replay_start:
            return self.learning.step(index)
        return self.replaying.step(index - self.replay_start) if len(self.replaying) else self._as_loaded()

    def _as_loaded(self) -> Step:
        count = len(self.tokenizer.merges)
        vocabulary = self.panels.vocabulary(count)._replace(height=8, most_height=16)
        anchor = Anchor(bpe.replay, "return", lambda: bpe.replay(self.tokenizer, ""))
        picture = Row(vocabulary, self.panels.merge_list(count, 1)._replace(focus=(0, 0)))
        return Step(picture, say("step.loaded", merges=count), self.facts.vocabulary(count), anchor)

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def phases(self) -> Sequence[int]:
        end = max(self.replay_start - 1, 0)
        tenths = range(0, end, max((end - 1) // PHASES, 10))
        return sorted({0, *tenths, end, min(self.replay_start, len(self) - 1)})

    @cached_property
    def ids(self) -> list[int]:
        return bpe.encode(self.tokenizer, self.text).tolist()

    def result(self) -> dict[str, Any]:
        tokenizer, training = self.tokenizer, self.model.training
        tokens = [tokenizer.vocabulary[number] for number in self.ids]
        result = {
            "merges": [list(merge) for merge in tokenizer.merges],
            "tokens": tokens,
            "unknown": self.replaying.unknown,
            "vocabulary": len(tokenizer.vocabulary) - 1,
            "end_marker": tokenizer.scheme.marker or None,
        }
        if tokenizer.scheme.bytes:
            result["readable_tokens"] = [readable(token, tokenizer.scheme) for token in tokens]
        if training:
            result["merge_counts"] = training.history.merge_counts
            result["corpus_tokens"] = training.history.totals[-1]
        return result

    def saved(self) -> str:
        from tui_nlp.formats.tokenizer_json import write_tokenizer

        return self.model.file or write_tokenizer(self.tokenizer)

    def divergence(self, original: BpeRun) -> int | None:
        if self.model.training and self.model.training.recounted:
            return 0
        pairs = zip(self.tokenizer.merges, original.tokenizer.merges, strict=False)
        return next((step for step, (ours, theirs) in enumerate(pairs, 1) if ours != theirs), None)

    def cost(self, original: BpeRun, index: int) -> Cost:
        if not self.model.training or not original.model.training:
            return Cost(say("cost.none"))
        ours, theirs = self.model.training.history.totals, original.model.training.history.totals
        if index >= self.replay_start:
            key, now = "cost.text", _against(len(self.ids), len(original.ids))
        else:
            key, now = "cost.corpus", _against(ours[min(index, len(ours) - 1)], theirs[min(index, len(theirs) - 1)])
        return Cost(say(key, now=now, end=_against(ours[-1], theirs[-1])))


def _against(ours: int, theirs: int) -> Text:
    if ours == theirs:
        return say("cost.same", ours=ours)
    return say("cost.more" if ours > theirs else "cost.fewer", ours=ours, theirs=theirs, by=abs(ours - theirs))

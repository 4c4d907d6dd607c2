"""Counting a transformer's parameters, part by part."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.neural.transformer_shapes import block_parts, count_parameters, outer_parts
from tui_nlp.errors import InputError
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.sizes import SizesRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Extra, Picture, Ref, Role, Row, Table

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input

BERT = Config(12, 768, 12, 3072, 30522, 512, 2, "post", embedding_norm=True, pooler=True)
PRESETS = {
    "bert-base": BERT,
    "bert-large": BERT._replace(layers=24, width=1024, heads=16, feed_forward=4096),
    "gpt2": Config(12, 768, 12, 3072, 50257, 1024),
    "gpt3": Config(96, 12288, 96, 49152, 50257, 2048),
}
FIELDS = ("layers", "hidden", "heads", "feed_forward", "vocabulary", "positions", "segments")  # the first of `Config`
BYTES = 4  # of a weight in single precision


class CountRun(SizesRun):
    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        preset = PRESETS[given.preset or "bert-base"]
        usual = dict(zip(FIELDS, preset[:7], strict=True)) | (
            {"feed_forward": 4 * given.hidden} if given.hidden else {}
        )
        super().__init__(
            {name: usual[name] if getattr(given, name) is None else getattr(given, name) for name in FIELDS}, forks
        )
        if given.heads and self.sizes["hidden"] % self.sizes["heads"]:
            raise InputError(say("error.heads", heads=self.sizes["heads"], width=self.sizes["hidden"]))
        if self.sizes["hidden"] % self.sizes["heads"]:  # nobody chose their number, and it changes no count
            self.sizes["heads"] = 1
        sized = Config._make((*self.sizes.values(), *preset[len(FIELDS) :]))
        self.config = sized._replace(norm=given.norm or preset.norm, biases=given.biases, tied=given.tied)
        self.counts, self.inner = count_parameters(self.config), block_parts(self.config)
        self.outer = outer_parts(self.config)
        before = [name for name in self.outer if "embeddings" in name or name == "embedding_layer_norm"]
        after = [name for name in self.outer if name not in before]
        self.parts = [*before, *self.inner, "layer_total", "all_layers", *after, "total"]
        self.heading = given.preset if given.preset and self.config == preset else ""

    def __len__(self) -> int:
        return len(self.parts) + 1

    def why_count(self, ref: Ref, part: str) -> Fact:
        rule = say("rule.parts") if part in ("total", "layer_total") else ""
        return Fact(ref, say(f"count.{part}"), self.counts[part], self._expression(part), rule)

    def _expression(self, part: str) -> Expression:
        if part in ("total", "layer_total"):
            parts = self.inner if part == "layer_total" else [n for n in self.parts if n in (*self.outer, "all_layers")]
            return apply("+", *(self.term("count", name) for name in parts))
        size = {name: self.term("size", name) for name in FIELDS}
        if part == "all_layers":
            return size["layers"] * self.term("count", "layer_total")
        d, f = (
            Term(size[name].value, symbol, size[name].ref) for name, symbol in (("hidden", "d"), ("feed_forward", "f"))
        )

        def linear(inputs: Term, outputs: Term) -> Expression:
            return inputs * outputs + outputs if self.config.biases else inputs * outputs

        norm = Term(2) * d if self.config.biases else d
        return {
            "word_embeddings": size["vocabulary"] * d, "position_embeddings": size["positions"] * d,
            "segment_embeddings": size["segments"] * d, "embedding_layer_norm": norm, "qkv": Term(3) * linear(d, d),
            "attention_output": linear(d, d), "feed_forward": linear(d, f) + linear(f, d), "pooler": linear(d, d),
            "layer_norms": Term(2) * norm, "final_layer_norm": norm, "unembedding": size["vocabulary"] * d,
        }[part]  # fmt: skip

    def picture(self, index: int, asking: bool = False) -> Picture:
        def bar(step: int, part: str) -> Bar:
            label = Cell(say("count.within", part=say(f"count.{part}")) if part in self.inner else say(f"count.{part}"))
            if step > index - asking:
                return Bar([label._replace(role=Role.MUTED), Cell("", Role.PENDING)], 0)
            role = Role.ACTIVE if step == index else Role.PLAIN
            return Bar([label, Cell(self.counts[part], role, ("count", part))], self.counts[part], role)

        total, part = self.counts["total"], self.parts[max(index - 1, 0)]
        bars = [bar(step, name) for step, name in enumerate(self.parts, 1)]
        counted = Bars(
            say("title.parameters"), bars, (), total, max(index - 1, 0), (0, len(f"{total:,}")), note_width=0
        )
        labels = [Cell(say(f"size.{name}")) for name in FIELDS]
        rows = [[Cell(self.sizes[name], ref=("size", name))] for name in FIELDS]
        shapes = (self.inner | self.outer).get(part, {}) if index else {}
        tensors = [[Cell(name), Cell(" × ".join(map(str, shape)))] for name, shape in shapes.items()] or [
            [Cell(), Cell()]
        ]
        listed = Table(say("title.tensors"), (), (), tensors, align="l", width=21)
        return Row(counted, Table(say("title.sizes"), (), labels, rows, least_rows=7), Extra(listed))

    def step(self, index: int) -> Step:
        part, total = self.parts[index - 1], self.counts["total"]
        variable = "inner" if part in self.inner else "outer" if part in self.outer else part
        anchor = Anchor(count_parameters, variable if index else "outer", partial(count_parameters, self.config))
        knobs = [self.knob(name, index) for name in FIELDS if self.sizes[name] > 1 and name != "heads"]
        share = self.counts[part] * (self.config.layers if part in self.inner else 1) / total
        narration = say(
            f"counted.{part if index else 'start'}", **self.sizes, share=share, megabytes=total * BYTES / 1e6
        )
        return Step(
            self.picture(index), narration, self.explain(("count", part)) if index else None, anchor, None, knobs
        )

    def result(self) -> dict[str, Any]:
        rest = {part: self.counts[part] for part in self.parts if part not in self.inner}
        return {**rest, "each_layer": {part: self.counts[part] for part in self.inner}}

    def cost(self, original: Any, index: int) -> Cost:
        ours, theirs = self.counts["total"], original.counts["total"]
        return Cost(say("cost.count", ours=ours, theirs=theirs, ratio=ours / theirs))

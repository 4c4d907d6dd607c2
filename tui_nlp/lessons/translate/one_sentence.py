"""What a model in training and a loaded one share: the watched sentence's panels and facts, and the test."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from tui_nlp.engines.neural.encoder_decoder import Design
from tui_nlp.engines.neural.training import Job
from tui_nlp.engines.neural.translation import Model, Pairs
from tui_nlp.engines.neural.translation_vocabulary import Subwords
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.live.given import Explained
from tui_nlp.lessons.live.trainer import quietly
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.corpus import LONGEST_SENTENCE
from tui_nlp.lessons.translate.watching import Look, Tested, testing
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Report
from tui_nlp.steps.views import Cell, Lazy, Ref, Role, Table, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.lesson import Input

MOST_TESTED, LONGEST_TESTED, WIDEST_MAP = 10_000, 500, 8


class Test:
    """The finished model on the test pairs, worked out a slice at a time."""

    def __init__(self, pairs: Pairs, model: Callable[[], Model], width: int) -> None:
        if len(pairs) > MOST_TESTED or any(len(side) > LONGEST_TESTED for pair in pairs for side in pair):
            raise InputError(say("error.test", pairs=MOST_TESTED, limit=LONGEST_TESTED))
        self.pairs, self.job = pairs, quietly(self._run(model, width))
        self.done: Tested | None = None

    def _run(self, model: Callable[[], Model], width: int) -> Job[None]:
        if self.pairs:
            self.done = yield from testing(model(), self.pairs, width)


class Watching(Explained):
    subwords: Subwords
    design: Design
    test: Test
    width: int  # of the beam

    @abstractmethod
    def look(self, index: int) -> Look: ...

    def watch(self, given: Input) -> None:
        """Choose the sentence: the one typed, the one asked for, or one of a length that fits the screen."""
        pairs, text = self.test.pairs, normalize("NFC", given.text.strip())
        if len(text) > LONGEST_SENTENCE:
            raise InputError(say("error.long", limit=LONGEST_SENTENCE))
        if (given.sentence or 0) > len(pairs):
            raise InputError(say("error.sentence", count=len(pairs)))
        if text:
            self.sentences: tuple[str, ...] = next((pair for pair in pairs if pair[0] == text), (text,))
        elif given.sentence:
            self.sentences = pairs[given.sentence - 1]
        else:
            self.sentences = min(pairs[:20], key=lambda pair: abs(len(pair[0].split()) - (4 if given.train else 6)))
        self.source, *references = self.subwords.encode(self.sentences)
        self.reference = references[0] if references else None

    def _lines(self, look: Look) -> Tokens:
        """The source and the model's own translation, in which tokens that the reference lacks are marked."""
        right = set(look.target.tolist())
        output = [
            self._cells([token], Role.PLAIN if token in right else Role.WRONG)[0] for token in look.output.tolist()
        ]
        lines = [
            TokenLine(Cell(say("row.source")), self._cells(self.source)),
            TokenLine(Cell(say("row.output")), output),
        ]
        return Tokens("", lines, label_width=8)

    def _scored(self, tested: Tested) -> Text:
        right = int(tested.exact.sum())
        return say("tell.tested", width=self.width, bleu=tested.bleu, right=right, count=len(tested.pairs))

    def outcome(self) -> dict[str, Any]:
        look, tested = self.look(len(self) - 1), self.test.done
        scores = (
            {"bleu": tested.bleu, "accuracy": float(tested.exact.mean()), "tested": len(tested.pairs)} if tested else {}
        )
        return {
            **scores,
            "vocabulary": len(self.subwords.tokens),
            "source": self.sentences[0],
            "translation": self.subwords.decode(look.output),
            "alignment": look.alignment.tolist() if look.attention else None,
        }

    def _cells(self, tokens: Iterable[int], role: Role = Role.PLAIN) -> list[Cell]:
        return [Cell(self.subwords.tokens[token].replace("▁", "_"), role) for token in tokens]

    def _names(self, tokens: Iterable[int]) -> list[str]:
        return [self.subwords.tokens[token].rstrip("▁") or "_" for token in tokens]

    def _map(self, index: int, look: Look) -> Table:
        weights, compact = look.alignment, len(self.source) > WIDEST_MAP

        def row(t: int) -> list[Cell]:
            return [Cell(round(w, 1), ref=("alignment", index, t, s)) for s, w in enumerate(weights[t].tolist())]

        columns = [Cell(name[: 1 if compact else 4]) for name in self._names(self.source)]
        labels, rows = [Cell(name) for name in self._names(look.target)], Lazy(len(weights), row)
        return Table(say("title.map"), columns, labels, rows, width=3, heat=(0, 1), compact=compact, least_rows=7)

    def _forcing(self, index: int, look: Look) -> Table:
        right, guesses, rows = self._names(look.target), self._names(look.guesses), []
        for t, before in enumerate(["<s>", *right[:-1]]):
            guess = Cell(guesses[t], Role.CHOSEN if look.guesses[t] == look.target[t] else Role.WRONG)
            chance = Cell(round(float(look.chances[t]), 2), ref=("chance", index, t))
            rows.append([Cell(before, Role.MUTED), Cell(right[t]), chance, guess])
        columns = [Cell(say("row.reads")), Cell(say("row.right")), Cell("P"), Cell(say("row.guess"))]
        return Table(say("title.forcing"), columns, (), rows, width=5, align="llrl", least_rows=7)

    def why_alignment(self, ref: Ref, step: int, t: int, s: int) -> Fact:
        look = self.look(step)
        name, heads = f"α({self._names(look.target)[t]}, {self._names(self.source)[s]})", len(look.attention[0])
        shares = [
            apply("exp", self.term("match", step, h, t, s) - self.term("total", step, h, t)) for h in range(heads)
        ]
        expression = shares[0] if heads == 1 else apply("+", *shares) / heads
        return Fact(ref, name, float(look.alignment[t, s]), expression, note=say("why.heads") if heads > 1 else "")

    def why_total(self, ref: Ref, step: int, head: int, t: int) -> Fact:
        row = self.look(step).attention[2][head, t]
        total = row.max() + math.log(sum(math.exp(score - row.max()) for score in row))
        return Fact(ref, "ln Σ exp(score)", float(total), note=say("why.total"))

    def why_match(self, ref: Ref, step: int, head: int, t: int, s: int) -> Fact:
        queries, _, scores, _ = self.look(step).attention
        product = apply("dot", self.term("vector", step, 0, head, t), self.term("vector", step, 1, head, s))
        scaled = product / apply("√", queries.shape[-1]) if self.design.model == "transformer" else product
        return Fact(ref, "score", float(scores[head, t, s]), scaled)

    def why_vector(self, ref: Ref, step: int, side: int, head: int, place: int) -> Fact:
        vector = tuple(self.look(step).attention[side][head, place].tolist())
        return Fact(ref, "qk"[side], vector, note=say(("why.query", "why.key")[side], place=place + 1))

    def why_chance(self, ref: Ref, step: int, t: int) -> Fact:
        look = self.look(step)
        return Fact(ref, f"P({self._names(look.target)[t]})", float(look.chances[t]), note=say("why.chance"))

    def why_exact(self, ref: Ref, place: int) -> Fact:
        assert self.test.done
        lengths, rows = self.test.done.by_length()[place]
        right, count = int(self.test.done.exact[rows].sum()), int(rows.sum())
        return Fact(ref, say("name.exact"), right / count, Term(right) / count, note=say("why.exact", lengths=lengths))

    def report(self) -> Report | None:
        return self.test.done.report(len(self) - 1) if self.test.done else None

    def labelled(self) -> Iterable[str]:
        if self.test.done is None:
            raise InputError(say("error.nothing_to_translate"))
        return (f"{pair[0]}\t{output}\n" for pair, output in zip(self.test.pairs, self.test.done.outputs, strict=True))

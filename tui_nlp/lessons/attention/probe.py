"""One language model reading one sentence: where its heads look, what it expects, and why."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.neural.attention import causal_mask
from tui_nlp.engines.neural.functions import logsumexp, softmax
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.transformer import embed, top
from tui_nlp.engines.neural.transformer_lm import SEPARATOR, Model
from tui_nlp.engines.words.ngram_counts import MARKERS, START, Vocabulary
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.sheet import Sheet, dot
from tui_nlp.lessons.live.given import Explained
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply, evaluate
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table, TokenLine, Tokens

CANDIDATES, MOST_WRITTEN, MOST_MAPS = 3, 8, 4


def typed_history(text: str, vocabulary: Vocabulary, cut: str, summarises: bool, positions: int) -> list[str]:
    """The words to continue, cut as the training text was."""

    def words_of(part: str) -> list[str]:
        if all(word in vocabulary.numbers for word in part.split()):
            return part.split()
        from tui_nlp.lessons.text.sentences import read_typed

        found = read_typed(part, cut, vocabulary.words[len(MARKERS) :])
        return [found.words[token] for token in found.tokens]

    before, separator, after = text.partition(SEPARATOR)
    words = [*words_of(before), *[SEPARATOR] * bool(separator or summarises), *words_of(after)]
    if len(words) >= positions:
        raise InputError(say("error.context", found=len(words) + 1, limit=positions))
    return words


def unknown_remarks(history: Sequence[str], vocabulary: Vocabulary) -> list[Text]:
    unknown = tuple(short(word) for word in history if word not in vocabulary.numbers)
    return [say("remark.unseen", words=unknown[:3])] if unknown else []


class Candidate(NamedTuple):
    number: int
    spelling: str
    score: float
    probability: float


class Reading(NamedTuple):
    """The little that a picture needs."""

    words: Sequence[str]  # as the model saw them, after <s>
    maps: Array  # (layers, heads, queries, keys)
    candidates: Sequence[Candidate]  # the likeliest next words
    total: float  # ln Σ exp(score), over every word
    written: Sequence[str]

    @classmethod
    def of(cls, model: Model, history: Sequence[str], most_written: int = MOST_WRITTEN) -> Reading:
        blocks, scores = model.read(history)
        probabilities, names = softmax(scores).data, model.vocabulary.words
        ranked = np.argsort(-scores)[:CANDIDATES].tolist()
        best = [Candidate(n, names[n], float(scores[n]), float(probabilities[n])) for n in ranked]
        maps = np.array([done.attention.weights.data for done in blocks])
        written = model.complete(history, min(most_written, model.config.positions - len(history)))
        words = [short(names[n]) for n in (START, *model.vocabulary.number(history))]
        return cls(words, maps, best, float(logsumexp(scores).data), written)

    def result(self) -> dict[str, Any]:
        ranked = [[word, p] for _, word, _, p in self.candidates]
        return {"next": ranked, "written": list(self.written), "weights": self.maps.tolist()}

    def narration(self) -> Text:
        back = self.maps[:, :, -1, : max(len(self.words) - 1, 1)]  # from the last word to those before it
        layer, head, key = map(int, np.unravel_index(back.argmax(), back.shape))
        _, word, _, p = self.candidates[0]
        looking = {"head": f"{layer + 1}.{head + 1}", "key": self.words[key], "share": float(back.max())}
        return say("tell.expects", word=short(word), p=p, **looking)

    def _share(self, step: int, layer: int, head: int, query: int, key: int) -> Cell:
        ref = ("cell", step, layer, "weights", head, query, key)
        return Cell(round(float(self.maps[layer, head, query, key]), 2), ref=ref) if key <= query else Cell()

    def picture(self, step: int, *above: Picture) -> Picture:
        share, count, labels = partial(self._share, step), len(self.words), [*map(Cell, self.words)]
        heads, focus = list(np.ndindex(self.maps.shape[:2])), (count - 1, 0)
        columns = [Cell(f"{layer + 1}.{head + 1}") for layer, head in heads]
        rows = Lazy(count, lambda key: [share(layer, head, count - 1, key) for layer, head in heads])
        looks = Table(say("title.heads", word=self.words[-1]), columns, labels, rows, focus, 4, heat=(0, 1))

        def whole(layer: int, head: int) -> Table:
            cells = Lazy(count, lambda query: Lazy(count, partial(share, layer, head, query)))
            title = say("title.map", layer=layer + 1, head=head + 1)
            return Table(title, labels, labels, cells, focus, heat=(0, 1), compact=True, least_rows=min(count, 11))

        bars = [
            Bar([Cell(short(w)), Cell(round(p, 3), ref=("next", step, n))], p)
            for n, (_, w, _, p) in enumerate(self.candidates)
        ]
        chips = [Cell(short(word), Role.ACTIVE) for word in self.written] or [Cell("</s>", Role.MUTED)]
        label = Cell(say("title.summary" if SEPARATOR in self.words else "title.writes"))
        expected = Bars(say("title.next"), bars, maximum=1, widths=(10, 5), note_width=0)
        side = Column(*above, expected, Tokens("", [TokenLine(label, chips)], width=38))
        first, *others = (whole(*head) for head in heads[:MOST_MAPS])
        return Column(Row(looks, side), Extra(Row(first, *map(Extra, others))))


class Probe:
    """Every table of every layer, in double precision so that each number agrees with its formula."""

    def __init__(self, model: Model, history: Sequence[str], step: int, weight: Callable[..., Fact]) -> None:
        self.model = model._replace(weights={name: constant(w.data.astype(float)) for name, w in model.weights.items()})
        self.step, self.weight, self.tokens = step, cache(weight), np.array([START, *model.vocabulary.number(history)])
        self.blocks, self.scores = self.model.read(history)

    def spelling(self, word: int) -> str:
        return short(self.model.vocabulary.words[word])

    @cached_property
    def sheets(self) -> list[Sheet]:
        (_, weights, config), words, sheets = self.model, [*map(self.spelling, self.tokens)], []
        x = embed(weights, self.tokens, config)
        origin: Callable[[int, int], Fact] = self._embedded
        for layer, done in enumerate(self.blocks):
            sheet = Sheet(("cell", self.step, layer), words, weights, self.weight)
            sheet.allowed, sheet.origin = causal_mask(len(words)), origin
            last = sheet.add_block(str(layer), sheet.add("words", "given", x), done, config)
            x, origin = done.output, partial(sheet.fact, last, 0)
            sheets.append(sheet)
        if config.norm == "pre":
            sheet.add("final_norm", "normal", top(weights, x, config), last, weight="final.norm")
        return sheets

    def _embedded(self, row: int, column: int) -> Fact:
        word = int(self.tokens[row])
        total = self.weight("words", word, column).term() + self.weight("positions", row, column).term()
        name = f"X[{self.spelling(word)}, {column + 1}]"
        return Fact(("cell", self.step, 0, "words", 0, row, column), name, evaluate(total), total)


class Probed(Explained):
    """A run whose every step has a reading, and a probe that is made only when the reader asks why."""

    @abstractmethod
    def reading(self, step: int) -> Reading: ...

    @abstractmethod
    def probe(self, step: int) -> Probe: ...

    def why_cell(self, ref: Ref, step: int, layer: int, *place: Any) -> Fact:
        return self.probe(step).sheets[layer].explain(ref)

    def why_logit(self, ref: Ref, step: int, word: int) -> Fact:
        probe = self.probe(step)
        sheet, table = probe.sheets[-1], "words" if probe.model.config.tied else "unembedding"
        stream = sheet.row(list(sheet.stages)[-1], len(probe.tokens) - 1)
        pairs = [(term, probe.weight(table, word, column).term()) for column, term in enumerate(stream)]
        return Fact(ref, f"z({probe.spelling(word)})", float(probe.scores[word]), dot(pairs), say("rule.logit"))

    def why_total(self, ref: Ref, step: int) -> Fact:
        return Fact(ref, "ln ∑ exp(z)", self.reading(step).total, note=say("why.total"))

    def why_next(self, ref: Ref, step: int, rank: int) -> Fact:
        word = self.reading(step).candidates[rank]
        logit = Term(word.score, f"z({short(word.spelling)})", ("logit", step, word.number))
        return Fact(ref, f"P({short(word.spelling)})", word.probability, apply("exp", logit - self.term("total", step)))

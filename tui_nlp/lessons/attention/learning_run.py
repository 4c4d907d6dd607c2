"""A tiny transformer language model, watched on one sentence as it trains."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tui_nlp.engines.neural.attention import causal_mask
from tui_nlp.engines.neural.functions import logsumexp, softmax
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import Schedule, Weights
from tui_nlp.engines.neural.transformer import Config, embed, top
from tui_nlp.engines.neural.transformer_lm import SEPARATOR, SMALL, Model, TransformerLm
from tui_nlp.engines.words.ngram_counts import START, UNKNOWN, Vocabulary
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.attention import corpus, say
from tui_nlp.lessons.attention.given import short
from tui_nlp.lessons.attention.sheet import Sheet, dot
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import trainer_for
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term, apply, evaluate
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input

STEPS, USUAL_UPDATES, FILE_UPDATES = 30, 180, 1000
LIMITS = {"layers": 4, "hidden": 128, "heads": 8, "feed_forward": 512, "positions": 128}
CANDIDATES, MOST_WRITTEN, MOST_MAPS, USUAL_OPENING = 3, 8, 4, 6


class Reading(NamedTuple):
    """What the model makes of the sentence."""

    maps: Array  # (layers, heads, queries, keys)
    candidates: Sequence[tuple[int, float]]  # the likeliest next words
    written: Sequence[str]


@lru_cache(maxsize=6)
def _network(source: Data | str, config: Config) -> tuple[TransformerLm, corpus.Corpus]:
    text = corpus.made(source) if isinstance(source, str) else corpus.read(source)
    if text.summarises:  # a pair cut in two would leave its summary without its text
        longest, limit = max(map(len, (*text.sentences, *text.held_out))) + 1, config.positions or LIMITS["positions"]
        if longest > limit:
            raise InputError(say("error.long_pair", found=longest, limit=limit))
        config = config._replace(positions=config.positions or longest)
    return TransformerLm(Vocabulary(text.words), text.sentences, config, text.held_out), text


def _config(given: Input) -> Config:
    for name, limit in LIMITS.items():
        if (getattr(given, name) or 0) > limit:
            raise InputError(say("error.too_large", name=name, limit=limit))
    width, heads = given.hidden or SMALL.width, given.heads or SMALL.heads
    if width % heads:
        raise InputError(say("error.heads", heads=heads, width=width))
    config = Config(given.layers or SMALL.layers, width, heads, given.feed_forward or 2 * width)
    return config._replace(
        positions=given.positions or 0, norm=given.norm or "pre", biases=given.biases, tied=given.tied
    )


class LearningRun(LiveRun):
    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        self.network, self.corpus = _network(given.train or given.task or "", _config(given))
        updates = given.updates or (FILE_UPDATES if given.train else USUAL_UPDATES)
        schedule = Schedule(updates, given.learning_rate, clip=1.0, decay=True, warm_up=updates // 20, seed=given.seed)
        super().__init__(trainer_for(self.network, schedule, max(STEPS, min(updates // 10, 500)), forks))
        self.config, self.vocabulary = self.network.config, self.network.vocabulary
        self.history = self._history(given.text)
        self.tokens = np.array([START, *self.vocabulary.number(self.history)])
        self.words = [short(self.vocabulary.words[token]) for token in self.tokens]
        self.compared = "held_out" if self.corpus.held_out else "loss"
        self.heading = say("heading.summariser" if self.corpus.summarises else "heading.model")
        unknown = tuple(
            short(word) for word, token in zip(self.history, self.tokens[1:], strict=True) if token == UNKNOWN
        )
        self.remarks = (*self.corpus.remarks, *([say("remark.unseen", words=unknown[:3])] if unknown else []))
        self.sheets = lru_cache(maxsize=2)(self._sheets)

    def _history(self, text: str) -> list[str]:
        """The typed words, or the opening of a sentence that the model is not trained on."""
        words = list((self.corpus.held_out or self.corpus.sentences)[0])
        words = words[: words.index(SEPARATOR) if self.corpus.summarises else min(len(words) - 1, USUAL_OPENING)]
        if text.strip():
            before, separator, after = text.partition(SEPARATOR)
            words = [*self._cut(before), *separator.split(), *self._cut(after)]
        words += [SEPARATOR] * (self.corpus.summarises and SEPARATOR not in words)
        if len(words) >= self.config.positions:
            if text.strip():
                raise InputError(say("error.context", found=len(words) + 1, limit=self.config.positions))
            return words[: self.config.positions - 1]
        return words

    def _cut(self, text: str) -> list[str]:
        if all(word in self.vocabulary.numbers for word in text.split()):
            return text.split()
        from tui_nlp.lessons.ngram.corpus import read_typed

        found = read_typed(text, self.corpus.cut, self.corpus.words)
        return [found.words[token] for token in found.tokens]

    def _model(self, weights: Weights) -> Model:
        """In double precision, so that a number agrees with its formula."""
        return self.network.model({name: constant(weight.data.astype(float)) for name, weight in weights.items()})

    def _read(self, weights: Weights) -> Reading:
        model = self._model(weights)
        blocks, scores = model.read(self.history)
        probabilities = softmax(scores).data
        best = [(word, float(probabilities[word])) for word in np.argsort(-scores)[:CANDIDATES].tolist()]
        maps = np.array([done.attention.weights.data for done in blocks], np.float32)
        return Reading(maps, best, self.network.model(weights).complete(self.history, MOST_WRITTEN))

    def reading(self, index: int) -> Reading:
        return self.trainer.read(index, tuple(self.history), self._read)

    def _share(self, index: int, maps: Array, layer: int, head: int, query: int, key: int) -> Cell:
        if key > query:
            return Cell()
        return Cell(
            round(float(maps[layer, head, query, key]), 2), ref=("cell", index, layer, "weights", head, query, key)
        )

    def picture(self, index: int) -> Picture:
        maps, candidates, written = self.reading(index)
        share, count, labels = partial(self._share, index, maps), len(self.words), [*map(Cell, self.words)]
        heads = [(layer, head) for layer in range(self.config.layers) for head in range(self.config.heads)]
        columns = [Cell(f"{layer + 1}.{head + 1}") for layer, head in heads]
        rows = Lazy(count, lambda key: [share(*head, count - 1, key) for head in heads])
        looks = Table(say("title.heads", word=self.words[-1]), columns, labels, rows, (count - 1, 0), 4, heat=(0, 1))

        def whole(layer: int, head: int) -> Extra:
            cells = Lazy(count, lambda query: Lazy(count, partial(share, layer, head, query)))
            title = say("title.map", layer=layer + 1, head=head + 1)
            return Extra(
                Table(
                    title, labels, labels, cells, (count - 1, 0), heat=(0, 1), compact=True, least_rows=min(count, 11)
                )
            )

        bars = [
            Bar([Cell(short(self.vocabulary.words[word])), Cell(round(p, 3), ref=("next", index, word))], p)
            for word, p in candidates
        ]
        chips = [Cell(short(word), Role.ACTIVE) for word in written] or [Cell("</s>", Role.MUTED)]
        writes = Tokens(
            "", [TokenLine(Cell(say("title.summary" if self.corpus.summarises else "title.writes")), chips)], width=38
        )
        curve = self.curve(index, ("loss", "held_out")[: 1 + bool(self.corpus.held_out)])
        side = Column(curve, Bars(say("title.next"), bars, maximum=1, widths=(8, 5), note_width=0), writes)
        first, *others = (whole(*head) for head in heads[:MOST_MAPS])
        return Column(Row(looks, side), Extra(Row(first.part, *others)))

    def narration(self, index: int) -> Text:
        if not index:
            weights = sum(array.size for array in self.trainer.learner.initial.values())
            opening = "tell.untrained_summary" if self.corpus.summarises else "tell.untrained"
            return say(opening, weights=weights, sentences=len(self.corpus.sentences))
        maps, ((word, p), *_), _ = self.reading(index)
        back = maps[:, :, -1, : max(len(self.words) - 1, 1)]  # from the last word to those before it
        layer, head, key = map(int, np.unravel_index(back.argmax(), back.shape))
        values = {"head": f"{layer + 1}.{head + 1}", "key": self.words[key], "share": float(maps[layer, head, -1, key])}
        told = say(
            "tell.learning", **values, word=short(self.vocabulary.words[word]), p=p, updates=self.updates_done(index)
        )
        return say("tell.accuracy", told=told, accuracy=self.score(index, "accuracy")) if self.corpus.held_out else told

    def formula(self, index: int) -> Fact | None:
        return self.explain(("next", index, self.reading(index).candidates[0][0]))

    def _sheets(self, step: int) -> tuple[list[Sheet], Array]:
        """Every table of every layer after a step, and the scores of the next word."""
        model, sheets = self._model(self.trainer.weights(step)), list[Sheet]()
        blocks, scores = model.read(self.history)

        def weight(name: str, *place: int) -> Fact:
            return self.explain(("weight", step, name, *place))

        x, origin = embed(model.weights, self.tokens, self.config), partial(self._embedded, step)
        for layer, done in enumerate(blocks):
            sheet = Sheet(("cell", step, layer), self.words, model.weights, weight)
            sheet.allowed, sheet.origin = causal_mask(len(self.words)), origin
            last = sheet.add_block(str(layer), sheet.add("words", "given", x), done, self.config)
            x, origin = done.output, partial(sheet.fact, last, 0)
            sheets.append(sheet)
        if self.config.norm == "pre":
            sheet.add("final_norm", "normal", top(model.weights, x, self.config), last, weight="final.norm")
        return sheets, scores

    def _embedded(self, step: int, row: int, column: int) -> Fact:
        word = self.term("weight", step, "words", int(self.tokens[row]), column)
        position = self.term("weight", step, "positions", row, column)
        ref, name = ("cell", step, 0, "words", 0, row, column), f"X[{self.words[row]}, {column + 1}]"
        return Fact(ref, name, evaluate(word + position), word + position)

    def why_cell(self, ref: Ref, step: int, layer: int, *place: Any) -> Fact:
        return self.sheets(step)[0][layer].explain(ref)

    def why_logit(self, ref: Ref, step: int, word: int) -> Fact:
        sheets, scores = self.sheets(step)
        stream, table = (
            sheets[-1].row(list(sheets[-1].stages)[-1], len(self.words) - 1),
            "words" if self.config.tied else "unembedding",
        )
        pairs = [(term, self.term("weight", step, table, word, column)) for column, term in enumerate(stream)]
        return Fact(ref, f"z({short(self.vocabulary.words[word])})", float(scores[word]), dot(pairs), say("rule.logit"))

    def why_total(self, ref: Ref, step: int) -> Fact:
        total = float(logsumexp(self.sheets(step)[1]).data)
        return Fact(ref, "ln ∑ exp(z)", total, note=say("why.total", count=len(self.vocabulary.words) - 1))

    def why_next(self, ref: Ref, step: int, word: int) -> Fact:
        scores, name = self.sheets(step)[1], short(self.vocabulary.words[word])
        logit = Term(float(scores[word]), f"z({name})", ("logit", step, word))
        return Fact(
            ref, f"P({name})", float(softmax(scores).data[word]), apply("exp", logit - self.term("total", step))
        )

    def result(self) -> dict[str, Any]:
        maps, candidates, written = self.reading(len(self) - 1)
        ranked = [[self.vocabulary.words[word], p] for word, p in candidates]
        return super().result() | {"words": self.history, "next": ranked, "written": written, "weights": maps.tolist()}

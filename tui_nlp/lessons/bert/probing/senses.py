"""One word in two sentences: its vectors start alike and drift apart, layer by layer. A third sentence takes sides."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.meaning.similarity import cosines
from tui_nlp.engines.neural.contextual import word_vectors
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.engines.words.wordpiece import UNKNOWN
from tui_nlp.errors import InputError
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import ExplainedRun, quantity, two_sentences, words_of
from tui_nlp.lessons.bert.probing.sentence import read_words
from tui_nlp.lessons.bert.texts import is_chinese, model_for
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.kinds import Integer, Origin
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Curve,
    Extra,
    Lazy,
    Ref,
    Role,
    Row,
    Series,
    Table,
    TokenLine,
    Tokens,
)

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input

PAIRS = {(0, 1): Role.ACTIVE, (2, 0): Role.READ, (2, 1): Role.PLAIN}  # of sentences, with the colour of each curve
MOST_OPTIONS, NEIGHBOURS, STRIP = 8, 4, 56
STEADY = 0.005  # a cosine that moves less has not moved


def shared_word(sentences: Sequence[Sequence[str]]) -> str:
    """The longest word that every sentence has."""
    others = [{word.lower() for word in words} for words in sentences[1:]]
    shared = [word for word in sentences[0] if word.isalpha() and all(word.lower() in other for other in others)]
    if not shared:
        raise InputError(say("error.nothing_shared"))
    return max(shared, key=len)


def find_word(words: Sequence[str], word: str, number: int) -> tuple[list[str], int]:
    """The sentence with the parts of `word`, such as its Chinese characters, as one; and where it first stands."""
    wanted, lowered = words_of(word.lower()), [part.lower() for part in words]
    for start in range(len(words) * bool(wanted)):
        if lowered[start : (stop := start + len(wanted))] == wanted:
            whole = (" " if " " in word else "").join(words[start:stop])
            return [*words[:start], whole, *words[stop:]], start
    raise InputError(say("error.word_missing", word=short(word), number=number))


def pair_name(pair: tuple[int, int]) -> Text:
    return say("name.pair", first=min(pair) + 1, second=max(pair) + 1)


class SensesRun(ExplainedRun):
    pace = 1.5

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        texts = [*two_sentences(given, "bank"), *[given.third] * bool(given.third.strip())]
        typed = [words_of(text) for text in texts]
        word = given.word.strip() or shared_word(typed)
        found = [find_word(words, word, number) for number, words in enumerate(typed, 1)]
        self.whole, self.places = [words for words, _ in found], [place for _, place in found]
        self.word, self.hidden = short(word), self._hidden(forks)
        self.sentences = [[MASK if at == self.hidden else w for at, w in enumerate(self.whole[0], 1)], *self.whole[1:]]
        chosen, self.model = model_for(given.model, is_chinese(*texts))
        self.layers = [read_words(chosen, self.model, words) for words in self.sentences]
        own = [layers[:, at] for layers, at in zip(self.layers, self.places, strict=True)]
        self.own = np.stack(own, 1, dtype=float)  # (layers + 1, sentences, width)
        self.between = np.stack([cosines(vectors, vectors) for vectors in self.own])
        self.pairs = {pair: role for pair, role in PAIRS.items() if pair[0] < len(texts)}
        self.top = self.model.config.layers
        self.heading = chosen.name
        self.remarks, self.wanted_model = chosen.remarks, chosen.wanted_model
        self.idle_settings = ("head", "watch")

    def _hidden(self, forks: Sequence[Fork]) -> int:
        """The word of the first sentence that is masked, from 1; or 0."""
        hidden = 0
        for fork in forks:
            if fork.change != "hide" or fork.target:
                raise InputError(say("error.fork", change=fork.change[:30], changes=("hide",)))
            hidden = Integer(0, len(self.whole[0])).read(fork.value, Origin())
        return hidden

    def __len__(self) -> int:
        return self.top + 2

    def phases(self) -> Sequence[int]:
        return (0, 1, self.top + 1)

    def _name(self, sentence: int, at: int) -> str:
        return (
            self.word + subscript(sentence + 1) if at == self.places[sentence] else short(self.sentences[sentence][at])
        )

    def why_vector(self, layer: int, sentence: int, at: int) -> Fact:
        note = say("note.vector" if layer else "note.embedding", layer=layer)
        return quantity(self._name(sentence, at), self.layers[sentence][layer, at], note=note)

    def why_between(self, layer: int, first: int, second: int) -> Fact:
        u, v = (("vector", layer, sentence, self.places[sentence]) for sentence in (first, second))
        return self.cosine(self.between[layer, first, second], u, v)

    def _within(self, layer: int, sentence: int) -> np.ndarray:
        return cosines(self.own[layer, sentence, None], self.layers[sentence][layer].astype(float))[0]

    def why_within(self, layer: int, sentence: int, at: int) -> Fact:
        u, v = (("vector", layer, sentence, place) for place in (self.places[sentence], at))
        return self.cosine(self._within(layer, sentence)[at], u, v)

    def _nearest(self, layer: int, sentence: int) -> list[int]:
        """The other words, those most like the word itself first; or the word itself, if it stands alone."""
        ranked, own = np.argsort(-self._within(layer, sentence), kind="stable").tolist(), self.places[sentence]
        return [at for at in ranked if at != own] or [own]

    def _line(self, layer: int, sentence: int) -> TokenLine:
        words = self.sentences[sentence]
        roles = {self._nearest(layer, sentence)[0]: Role.READ, self.places[sentence]: Role.ACTIVE}
        roles |= {self.hidden - 1: Role.AT_RISK} if sentence == 0 else {}
        chips = Lazy(len(words), lambda at: Cell(words[at], roles.get(at, Role.PLAIN)))
        return TokenLine(Cell(str(sentence + 1)), chips, self.places[sentence])

    def _neighbours(self, layer: int, sentence: int) -> Bars:
        near, bars = self._within(layer, sentence).tolist(), list[Bar]()
        for at in self._nearest(layer, sentence)[:NEIGHBOURS]:
            role = Role.PLAIN if bars else Role.READ
            cells = [
                Cell(short(self.sentences[sentence][at])),
                Cell(f"{near[at]:.2f}", role, ("within", layer, sentence, at)),
            ]
            bars.append(Bar(cells, max(near[at], 0), role))
        title = say("title.nearest", word=self._name(sentence, self.places[sentence]))
        return Bars(title, bars, maximum=1, widths=(8, 5), note_width=0)

    def _series(self, layer: int, pair: tuple[int, int], role: Role, name: Text = "") -> Series:
        values = self.between[: layer + 1, pair[0], pair[1]].round(2).tolist()
        name = name or say("name.pair_is", pair=pair_name(pair))
        return Series(name, range(layer + 1), values, role, ("between", layer, *pair))

    def _curve(self, series: Sequence[Series], lowest: float) -> Curve:
        low = min(np.floor(5 * lowest - 0.25).item() / 5, 0.8)
        ranked = sorted(series, key=lambda line: -line.y[-1])  # the legend runs in the order of the curves
        return Curve(say("title.drift", word=self.word), ranked, (0, self.top), (low, 1), say("name.layer"))

    def _table(self, layer: int, active: tuple[int, int]) -> Table:
        def cell(row: int, pair: tuple[int, int]) -> Cell:
            if row > layer:
                return Cell("", Role.PENDING)
            role = Role.ACTIVE if row == layer and pair == active else Role.PLAIN
            return Cell(round(self.between[row][pair].item(), 2), role, ("between", row, *pair))

        rows = [[cell(row, pair) for pair in self.pairs] for row in range(self.top + 1)]
        columns = [Cell(pair_name(pair)) for pair in self.pairs]
        labels = [Cell(say("name.layer_n", layer=row)) for row in range(self.top + 1)]
        return Table("", columns, labels, rows, (layer, 0), width=4, heat=(0, 1), least_rows=min(self.top + 1, 8))

    def _strips(self, layer: int) -> Table:
        refs: list[Ref] = [("vector", layer, sentence, at) for sentence, at in enumerate(self.places)]
        vectors = zip(self.own[layer, :, :STRIP].tolist(), refs, strict=True)
        rows = [[Cell(x, ref=ref) for x in vector] for vector, ref in vectors]
        labels = [Cell(self._name(sentence, at)) for sentence, at in enumerate(self.places)]
        title, limit = say("title.strips", count=len(rows[0])), round(2 * self.own.std().item(), 1)
        return Table(title, (), labels, rows, heat=(-limit, limit), compact=True)

    def _narration(self, index: int) -> Text:
        layer, apart = min(index, self.top), self.between[:, 0, 1].tolist()
        if index > self.top and len(self.pairs) == 1:
            return say("senses.end", word=self.word, start=apart[0], end=apart[-1])
        if index > self.top:
            near, far = sorted(self.between[-1, 2, :2].tolist(), reverse=True)
            key = "senses.side" if near - far >= 10 * STEADY else "senses.no_side"
            return say(key, word=self.word, side=self._side(), near=near, far=far)
        if not layer:
            return say(f"senses.{self._opening()}", word=self.word)
        change = apart[layer] - apart[layer - 1]
        key = "steady" if abs(change) < STEADY else "closer" if change > 0 else "apart"
        first, second = (short(self.sentences[sentence][self._nearest(layer, sentence)[0]]) for sentence in (0, 1))
        return say(f"senses.{key}", layer=layer, word=self.word, change=abs(change), first=first, second=second)

    def _opening(self) -> str:
        tokenizer = self.model.tokenizer
        first, second = (tokenizer.encode(self.sentences[n][self.places[n]]) for n in (0, 1))
        if tokenizer.pieces.ids[UNKNOWN] in first:
            return "unknown"
        if not np.array_equal(first, second):
            return "start_other"
        return "start_same" if np.isclose(self.between[0, 0, 1], 1) else "start"

    def _side(self) -> int:
        return 1 + int(self.between[-1, 2, :2].argmax())

    def _decision(self, index: int) -> Decision:
        others = sorted(range(len(self.whole[0])), key=lambda at: abs(at - self.places[0]))[1 : MOST_OPTIONS + 1]
        labels: dict[int, Text] = {at + 1: say("choice.hide", word=short(self.whole[0][at])) for at in sorted(others)}
        labels[0] = say("choice.hide_none")
        options = [Option(label, Fork(index, "hide", (), at), chosen=at == self.hidden) for at, label in labels.items()]
        return Decision(say("choice.hide_question"), options)

    def step(self, index: int) -> Step:
        layer = min(index, self.top)
        lines = [self._line(layer, sentence) for sentence in range(len(self.sentences))]
        pair = (2, self._side() - 1) if index > self.top and len(self.pairs) > 1 else (0, 1)
        roles = self.pairs | {(0, 1): self.pairs[pair], pair: Role.ACTIVE}
        series = [self._series(layer, *line) for line in roles.items()]
        picture = Column(
            Tokens("", lines),
            Row(self._curve(series, self.between.min()), Extra(self._table(layer, pair))),
            Extra(Column(Row(*(self._neighbours(layer, n) for n in range(len(lines)))), self._strips(layer))),
        )
        anchor = Anchor(cosines, "similarity", partial(cosines, self.own[layer], self.own[layer]))
        if not index:
            anchor = Anchor(word_vectors, "layers", partial(word_vectors, self.model, self.sentences[0]))
        formula = self.explain(("between", layer, *pair))
        return Step(picture, self._narration(index), formula, anchor, self._decision(index))

    def result(self) -> dict[str, Any]:
        third = (
            {"third_cosines": self.between[:, 2, :2].tolist(), "nearer": self._side()} if len(self.pairs) > 1 else {}
        )
        return {"cosines": self.between[:, 0, 1].tolist(), **third}

    def cost(self, original: SensesRun, index: int) -> Cost:
        runs = ((original, Role.PLAIN, "fork.before"), (self, Role.ACTIVE, "fork.after"))
        series = [run._series(self.top, (0, 1), role, say(key))._replace(ref=None) for run, role, key in runs]
        before, now = (run.between[-1, 0, 1].item() for run in (original, self))
        summary = say("fork.senses", word=self.word, before=before, now=now)
        return Cost(summary, self._curve(series, min(original.between.min(), self.between.min())))

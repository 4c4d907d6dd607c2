"""A run: training, cutting the text, and the three methods side by side."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.words import unigram, wordpiece
from tui_nlp.engines.words.bpe import number_words
from tui_nlp.engines.words.unigram import Unigram
from tui_nlp.engines.words.wordpiece_training import merge_scores
from tui_nlp.language import Text
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.facts import WordFacts
from tui_nlp.lessons.subwords.fitting import Fitting
from tui_nlp.lessons.subwords.lattice_facts import FINAL, LatticeFacts
from tui_nlp.lessons.subwords.lattices import Decoding
from tui_nlp.lessons.subwords.matching import Matching
from tui_nlp.lessons.subwords.merging import Merging
from tui_nlp.lessons.subwords.models import Model
from tui_nlp.lessons.subwords.panels import chip, vocabulary_view
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Ref, Role, TokenLine, Tokens

NAMES = {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"}


class Outcome(NamedTuple):
    """What one method makes of the text and of the corpus."""

    tokens: Sequence[str]
    size: int
    corpus_tokens: int


class SubwordsRun(Run):
    def __init__(self, model: Model, text: str, compared: Mapping[str, Outcome]) -> None:
        self.model, self.text, self.compared, self.tokens = model, text, compared, model.tokens_of(text)
        self.words = number_words(text)[0]
        self.facts: WordFacts
        self.learning: Fitting | Merging | None
        self.cutting: Decoding | Matching
        if model.method == "unigram":
            self.facts = facts = LatticeFacts(model)
            self.learning = Fitting(facts) if model.training else None
            self.cutting = Decoding(facts, self.words, self.cutting_start)
        else:
            self.facts = WordFacts(model)
            self.learning = Merging(self.facts) if model.training else None
            self.cutting = Matching(model, self.words, self.cutting_start)
        self.heading = say(f"heading.{model.score}") if model.score else NAMES[model.method]
        self.pace = 1.0 if self.cutting_start < 60 else 5.0

    @property
    def cutting_start(self) -> int:
        return len(self.learning) if self.learning else 1

    def __len__(self) -> int:
        return self.cutting_start + len(self.cutting) + 1

    def phases(self) -> Sequence[int]:
        learning = self.learning.phases() if self.learning else [0]
        return [*learning, *(self.cutting_start + start for start in self.cutting.phases()), len(self) - 1]

    def step(self, index: int) -> Step:
        if index == len(self) - 1:
            return self._outcome()
        if index >= self.cutting_start:
            return self.cutting.step(index - self.cutting_start)
        return self.learning.step(index) if self.learning else self._as_given()

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def _encoding(self) -> Anchor:
        found = self.model.vocabulary
        if isinstance(found, Unigram):
            return Anchor(unigram.encode, "path", lambda: unigram.encode(found, self.text))
        return Anchor(wordpiece.encode, "cuts", lambda: wordpiece.encode(found, self.text))

    def vocabulary(self) -> Tokens | Bars:
        found = self.model.vocabulary
        if not isinstance(found, Unigram):
            return vocabulary_view([t for t in found.tokens if t != found.unknown], self.model.size)._replace(
                height=4, most_height=24
            )
        pieces = np.flatnonzero(np.isfinite(found.scores)).tolist()

        def bar(at: int) -> Bar:
            p, name = math.exp(found.scores[pieces[at]]), chip(found.pieces[pieces[at]])
            return Bar([name, Cell(p, ref=("probability", FINAL, pieces[at]))], p, tint=name.tint)

        bars, tallest = Lazy(len(pieces), bar), float(np.exp(found.scores.max(initial=-np.inf)))
        return Bars(say("view.vocabulary"), bars, (say("view.piece"), "p"), tallest or None, note_width=0)

    def _as_given(self) -> Step:
        narration = say(f"step.given.{self.model.method}", size=self.model.size)
        return Step(self._beside_vocabulary(-1), narration, anchor=self._encoding())

    def _beside_vocabulary(self, index: int) -> Picture:
        """The text before it is cut, at −1, or after."""
        if isinstance(self.cutting, Matching) and self.words:
            return Column(self.cutting.words(index), self.cutting.halves())
        words = TokenLine(Cell(), Lazy(len(self.words), lambda at: Cell(short(self.words[at], 24), Role.MUTED)))
        line = words if index < 0 else self._line(self.model.method, self.tokens)
        return Column(*[Tokens(say("view.text"), [line], wrap=True, width=76)] * bool(self.words), self.vocabulary())

    def _line(self, method: str, tokens: Sequence[str]) -> TokenLine:
        own, unknown = method == self.model.method, self.model.vocabulary.unknown

        def cell(at: int) -> Cell:
            found = chip(tokens[at], unknown=unknown)
            return found if own else found._replace(ref=None)

        return TokenLine(
            Cell(NAMES[method], Role.READ if own and self.compared else Role.PLAIN), Lazy(len(tokens), cell)
        )

    def _outcome(self) -> Step:
        if not self.compared:
            link = Link(say("link.compare"), {"compare": True}, len(self) - 1) if self.model.training else None
            unknown = self.model.vocabulary.unknown
            key = "no_text" if not self.tokens else "done_unknown" if unknown in self.tokens else "done"
            narration = say(f"step.{key}", tokens=len(self.tokens), unknown=unknown)
            return Step(self._beside_vocabulary(len(self.cutting)), narration, None, self._encoding(), link=link)
        lines, bars = [], []
        for name, found in self.compared.items():
            figures = {"size": found.size, "text_tokens": len(found.tokens), "corpus_tokens": found.corpus_tokens}
            cells = [Cell(value, ref=("tally", what, value)) for what, value in figures.items()]
            lines.append(self._line(name, found.tokens))
            bars.append(Bar([lines[-1].label, *cells], found.corpus_tokens, lines[-1].label.role))
        columns: list[Text] = ["", *(say(f"name.{what}") for what in ("size", "text_tokens", "corpus_tokens"))]
        cuts = Tokens(say("view.three"), lines, wrap=len(self.tokens) < 40, airy=True, most_height=5)
        picture = Column(*[cuts] * bool(self.tokens), Bars(say("view.costs"), bars, columns), Extra(self.vocabulary()))
        counts = {name: len(found.tokens) for name, found in self.compared.items()}
        narration = say("step.compared", **counts) if self.tokens else say("step.no_text")
        return Step(picture, narration, anchor=self._encoding())

    def result(self) -> dict[str, Any]:
        model, found = self.model, self.model.vocabulary
        result: dict[str, Any] = {"tokens": self.tokens, "vocabulary": model.size}
        if isinstance(found, Unigram):
            lattice = unigram.lattice_of(self.words, found)
            scores = unigram.viterbi(lattice, found).scores
            order = number_words(self.text)[1]
            result["log_probability"] = float(scores[lattice.starts[1:] - 1][order].sum())
            result["best"] = np.exp(scores[1 : lattice.starts[1]]).tolist() if self.words else []
            result["pieces"] = {p: math.exp(s) for p, s in zip(found.pieces, found.scores, strict=True) if s > -np.inf}
            if model.stages:
                result["log_likelihood"] = [stage.log_likelihood for stage in model.stages if stage.kind == "em"]
        else:
            result["ids"] = [found.ids[token] for token in self.tokens]
            if model.training:
                result["merges"] = [list(merge) for merge in model.training.history.merges]
                result["scores"] = merge_scores(model.training.history, model.score)
        if self.compared:
            result["compared"] = {name: outcome._asdict() for name, outcome in self.compared.items()}
        return result

    def saved(self) -> str:
        from tui_nlp.formats.tokenizer_json.subwords import write_subwords

        return self.model.file or write_subwords(self.model.vocabulary, self.model.reading)

    def cost(self, original: SubwordsRun, index: int) -> Cost:
        ours, theirs = (short(" ".join(run.tokens[:20]), 28) for run in (self, original))
        if self.tokens != original.tokens:
            return Cost(say("cost.other", ours=ours, theirs=theirs, now=len(self.tokens), before=len(original.tokens)))
        now, before = (
            set(found.pieces if isinstance(found := run.model.vocabulary, Unigram) else found.tokens)
            for run in (self, original)
        )
        return Cost(say("cost.same", different=len(now ^ before)))

"""The steps of training WordPiece."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tui_nlp.engines.words import wordpiece_training as engine
from tui_nlp.language import Text
from tui_nlp.lessons.bpe.facts import holders
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.facts import WordFacts, counts_at
from tui_nlp.lessons.subwords.panels import FEW_WORDS, chip, commonest, count_knobs, vocabulary_view, words_view
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Role, Tokens

LEADERS = 8


class Merging:
    def __init__(self, facts: WordFacts) -> None:
        self.facts, self.training, self.score = facts, facts.training, facts.subwords.score
        self.history = self.training.history

    def __len__(self) -> int:
        return len(self.history) + 1

    def phases(self) -> Sequence[int]:
        return range(0, len(self), max(len(self) // 10, 10))

    def words(self, step: int, marked: bool = True) -> Tokens:
        history, title = self.history, say("view.words")
        shown = commonest(history)
        if step and len(history.words) > FEW_WORDS:
            shown = holders(history, step - 1, history.merged[step - 1]).words[:FEW_WORDS].tolist()
            title = say("view.changed")

        def cut(word: int) -> list[Cell]:
            tokens = history.cut(step, word).tokens.tolist()
            new = history.base + step - 1 if step and marked else -1
            start = max(tokens.index(new) - 8, 0) if new in tokens else 0
            shown = tokens[start : start + 50]
            return [chip(history.tokens[token], Role.ACTIVE if token == new else Role.PLAIN) for token in shown]

        return words_view(history, shown, cut, title)

    def _bars(self, step: int, pairs: Sequence[int], taken: int | None) -> Bars:
        """The pairs after `step` merges, with the one that BPE would take marked."""
        counts, bars = counts_at(self.history, step)[0], []
        most = counts.max()
        for pair in pairs:
            score = self.facts.score(step, pair)
            role = Role.PLAIN if pair != taken else Role.AT_RISK if step + 1 in self.training.forced else Role.CHOSEN
            cells = [Cell(term.value, ref=term.ref) for term in self.facts.score_terms(step, pair)]  # type: ignore[arg-type]
            value = float(score.value)  # type: ignore[arg-type]
            cells = [Cell(self.facts.label(pair, 18), role), *cells, Cell(value, ref=score.ref)]
            bars.append(Bar(cells, value, role, say("view.most_frequent") if counts[pair] == most else ""))
        columns = (say("view.pair"), "c(ab)", "c(a)", "c(b)", say("view.score"))
        rows = min(LEADERS + 1, len(self.history.symbols) - len(self.history.words))
        focus = pairs.index(taken) if taken in pairs else 0
        return Bars(say("view.pairs"), bars, columns, None, focus, (14, 5, 5, 5, 7), rows, 13)

    def _candidates(self, step: int, *also: int) -> list[int]:
        counts = counts_at(self.history, step)[0]
        frequent = [int(counts.argmax())] if counts.any() else []
        return list(dict.fromkeys([*engine.leaders(self.history, step, self.score, LEADERS), *also, *frequent]))

    def _anchor(self, step: int) -> Anchor:
        history, training = self.history, self.training

        def call() -> object:
            counts = dict(zip(history.words, history.frequencies.tolist(), strict=True))
            return engine.train(counts, history.base + step, self.score, training.forced)

        if not step:
            return Anchor(engine.train, "spelling", call)
        forced = step in training.forced
        visit = sum(other < step for other in training.forced)
        return Anchor(engine.train, "best", call, visit if forced else step - 1 - visit, 0 if forced else 1)

    def step(self, step: int) -> Step:
        history = self.history
        if not step:
            picture = Column(self.words(0), vocabulary_view(history.tokens, history.base))
            narration = say("step.symbols" if len(history) else "step.no_merges", symbols=history.base)
            return Step(picture, narration, self.facts.total(0), self._anchor(0), knobs=count_knobs(history))
        taken, token = history.merged[step - 1], history.tokens[history.base + step - 1]
        pairs = self._candidates(step - 1, taken)
        bars = self._bars(step - 1, pairs, taken)
        picture = Column(self.words(step), bars, Extra(vocabulary_view(history.tokens, history.base + step, token)))
        best = [math.isclose(bar.value, bars.bars[0].value, rel_tol=engine.TIED) for bar in bars.bars]
        options = [
            Option(
                self.facts.label(pair),
                Fork(step, "merge", value=" ".join(history.parts(pair))),
                say("view.scores", score=bar.value),
                pair == taken,
                is_best,
            )
            for pair, bar, is_best in zip(pairs, bars.bars, best, strict=True)
        ]
        story = self._narration(step, sum(best), best[pairs.index(taken)])
        decision = Decision(say("decision.merge", step=step), options)
        return Step(picture, story, self.facts.score(step - 1, taken), self._anchor(step), decision)

    def _narration(self, step: int, tied: int, is_best: bool) -> Text:
        history = self.history
        taken, counts = history.merged[step - 1], counts_at(history, step - 1)[0]
        names = {"pair": self.facts.label(taken), "token": short(history.tokens[history.base + step - 1])}
        if step in self.training.forced and (tied > 1 or not is_best):
            return say("step.merge.forced", **names)
        if step == len(history) and not counts_at(history, step)[0].any():
            return say("step.merge.last", **names)
        if tied > 1:
            return say("step.merge.tied", **names)
        if counts[taken] == counts.max():
            return say("step.merge.frequent", **names)
        return say("step.merge.bound", other=self.facts.label(int(counts.argmax())), **names)

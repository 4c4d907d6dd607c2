"""The steps of cutting new text: the learned merges that apply to it, earliest first."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.words import bpe
from tui_nlp.language import Text
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.chips import pair_label, readable
from tui_nlp.lessons.bpe.facts import Facts, holders
from tui_nlp.lessons.bpe.panels import WIDTH, Panels, column_view
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Role, Row, Table, TokenLine, Tokens

LISTED_PAIRS = 9
LADDER_ROWS = 14


class Replaying:
    """Step 0 spells the text out, step k makes the kth merge that applies, and one more step sums up."""

    def __init__(self, text: str, panels: Panels, facts: Facts) -> None:
        self.text, self.panels, self.facts, self.tokenizer = text, panels, facts, panels.tokenizer
        self.history, self.ranks, self.order = panels.replay
        self.scheme = self.tokenizer.scheme
        self.unknown = self.history.tokens[len(self.tokenizer.alphabet) : self.history.base]
        self.unknown = [token for token in self.unknown if token in self._final_tokens]
        self.label_width = min(max((cell_len(word[:20]) for word in self.history.words), default=0), 10)
        longest = int(np.diff(self.history.starts).max(initial=0))
        self._short_words = 2 * longest <= LADDER_ROWS + 1 and not self.scheme.bytes
        self.compact = self.label_width + longest * (4 if text.isascii() else 5) > WIDTH

    def __len__(self) -> int:
        return len(self.history) + 2 if self.history.words else 0

    @cached_property
    def _final_tokens(self) -> set[str]:
        cut = self.history.cut(len(self.history), 0, len(self.history.words))
        return {self.history.tokens[token] for token in set(cut.tokens.tolist())}

    def step(self, index: int) -> Step:
        def run() -> object:
            return bpe.replay(self.tokenizer, self.text)

        history, done = self.history, len(self.history)
        if index == 0:
            narration = say("step.replay", text=short(" ".join(self.text[:200].split()), 24))
            return Step(self._picture(0), narration, self.facts.length(0), Anchor(bpe.replay, "spelling", run))
        if index > done:
            return Step(self._picture(done), self._ending(), self.facts.length(done), Anchor(bpe.replay, "return", run))
        rank, pair = self.ranks[index - 1], history.merged[index - 1]
        word = int(holders(history, index - 1, pair).words.min())
        label, joined = pair_label(history.parts(pair), self.scheme), history.totals[index - 1] - history.totals[index]
        narration = say("step.apply", pair=label, step=rank + 1, joined=joined, word=short(history.words[word]))
        anchor = Anchor(bpe.replay, "new_pairs", run, visit=index - 1, occurrence=1)
        return Step(self._picture(index, word), narration, self.facts.length(index), anchor)

    def _ending(self) -> Text:
        ending = say("step.replayed", tokens=self.history.totals[-1], words=len(self.order))
        if not self.unknown:
            return say("step.both", first=ending, second=say("step.all_known"))
        listed = tuple(short(readable(token, self.scheme), 6) for token in self.unknown[:4])
        listed += ("…",) * (len(self.unknown) > 4)
        unseen = say("step.unknown", tokens=listed, unknown=self.tokenizer.vocabulary[-1])
        return say("step.both", first=ending, second=unseen)

    def _picture(self, step: int, word: int | None = None) -> Picture:
        """After `step` merges; `word` is the first that the last of them changed, while that merge is in view."""
        new = "" if word is None else self.history.tokens[self.history.base + step - 1]
        marked = self.ranks[step - 1] + 1 if new else 0 if step else 1
        merges = self.panels.merge_list(len(self.tokenizer.merges), marked, Role.READ if new else Role.PLAIN)
        if word is None:
            word = int(np.diff(self.history.starts).argmax())
        left = Column(self._text(step, word if new else 0, new), self._ladder(step, word, new))
        right = Column(self._candidates(step - bool(new), bool(new)), merges)
        return Row(left, right, Extra(self.panels.rules(replaying=True)))

    def _text(self, step: int, changed: int, new: str) -> Tokens:
        def line(row: int) -> TokenLine:
            word = int(self.order[row])
            return self.panels.chips.line(self.history, step, word, Cell(self.history.words[word][:30]), new, True)

        title, focus = say("view.text", tokens=self.history.totals[step]), int((self.order == changed).argmax())
        lines, rows = Lazy(len(self.order), line), self._rows
        return column_view(title, lines, focus, min(rows, 6), rows, self.label_width, self.compact)._replace(wrap=True)

    @cached_property
    def _rows(self) -> int:
        """About what the text needs before any merge."""
        sizes = np.diff(self.history.starts)[self.order[:14]]
        plain = self.text.isascii()
        per_row = (WIDTH - self.label_width - 5) // (2 if plain else 3) if self.compact else WIDTH
        return min(int((-(-sizes // per_row)).sum()) * (2 if self.scheme.bytes and not plain else 1), 14)

    def _ladder(self, step: int, word: int, new: str) -> Tokens:
        """One word, with a row for each merge that has changed it."""
        history = self.history
        closed = history.closed[history.starts[word] : history.starts[word + 1]]
        stages = [0, *np.unique(closed[closed <= step]).tolist()]

        def line(row: int) -> TokenLine:
            stage = stages[row]
            rank = self.ranks[stage - 1] if stage else 0
            label = Cell(f"#{rank + 1:,}", ref=("rank", rank)) if stage else Cell(say("view.start"))
            return self.panels.chips.line(history, stage, word, label, new if stage == step else "")

        title, lines = say("view.ladder", word=short(history.words[word], 20)), Lazy(len(stages), line)
        width, focus = max(self.label_width, len(f"#{len(self.tokenizer.merges):,}"), 5), len(stages) - 1
        return column_view(title, lines, focus, 7, LADDER_ROWS, width, self.compact)._replace(airy=self._short_words)

    @cached_property
    def _pair_ranks(self) -> np.ndarray:
        """For every pair that the text ever holds, its rank, or one past the last if it was never learned."""
        never, history = len(self.tokenizer.merges), self.history
        learned = (self.tokenizer.ranks.get(history.parts(pair), never) for pair in range(1, len(history.left)))
        return np.array([never, *learned])

    def _candidates(self, step: int, applying: bool) -> Table:
        present = self.history.counts(step).nonzero()[0]
        rows = []
        for pair in present[np.argsort(self._pair_ranks[present], kind="stable")[:LISTED_PAIRS]].tolist():
            rank, label = int(self._pair_ranks[pair]), self.panels.label(self.history.parts(pair))
            if rank == len(self.tokenizer.merges):
                rows.append([Cell(label, Role.MUTED), Cell(say("view.not_learned"), Role.MUTED)])
            else:
                role = Role.CHOSEN if applying and not rows else Role.PLAIN
                rows.append([Cell(label, role), Cell(f"#{rank + 1:,}", ref=("rank", rank))])
        width = self.panels.pair_width
        return Table(say("view.candidates"), (), (), rows, width=width, align="lr", height=LISTED_PAIRS)

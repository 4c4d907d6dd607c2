"""The panels that learning and replaying share: the merge list, the vocabulary and the new text."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from rich.cells import cell_len

from tui_nlp.engines.words.bpe import Replay
from tui_nlp.language import Text
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.chips import Chips, pair_label
from tui_nlp.lessons.bpe.models import Model
from tui_nlp.lessons.text.width import MORE
from tui_nlp.steps.views import Cell, Lazy, Note, Role, Table, TokenLine, Tokens

WIDTH, MOST_WIDTH = 43, 62  # of the left column, at 80 columns and on a large terminal
PAIR_WIDTH = 15
RECENT_TOKENS = 128  # of the vocabulary, beside a merge; the end of training shows it all
GLIMPSED_WORDS = 12  # of the new text, beneath the training words


def column_view(
    title: Text, lines: Sequence[TokenLine], focus: int, rows: int, most_rows: int, label_width: int, compact: bool
) -> Tokens:
    """A view of the left column. Its size never depends on the step, so nothing jumps."""
    view = Tokens(title, lines, focus, width=WIDTH, height=rows, label_width=label_width, compact=compact)
    return view._replace(most_width=MOST_WIDTH, most_height=most_rows)


class Panels:
    def __init__(self, model: Model, replay: Replay) -> None:
        self.model, self.replay, self.tokenizer = model, replay, model.tokenizer
        self.scheme, self.base = self.tokenizer.scheme, len(self.tokenizer.alphabet)
        self.chips = Chips(self.scheme, self.tokenizer.vocabulary, self.base)
        merges = self.tokenizer.merges
        labels = [pair_label(parts, self.scheme, PAIR_WIDTH) for parts in merges[:: len(merges) // 40 + 1]]
        self.pair_width = PAIR_WIDTH if len(merges) > 40 else max([9, *map(cell_len, labels)])

    def label(self, parts: tuple[str, str]) -> str:
        return pair_label(parts, self.scheme, self.pair_width)

    def merge_list(self, count: int, marked: int = 0, role: Role = Role.ACTIVE, most: int = 0) -> Table:
        """The first `count` merges, or the last `most` of those, with merge number `marked` in view."""
        training, digits = self.model.training, len(f"{len(self.tokenizer.merges):,}")

        def row(rank: int) -> list[Cell]:
            number = self.base + rank
            look = role if rank + 1 == marked else Role.PLAIN
            cells = [Cell(self.label(self.tokenizer.merges[rank]), look, ("token", number), rank)]
            return [*cells, Cell(training.history.totals[rank + 1], ref=("total", rank + 1))] if training else cells

        def number(rank: int) -> Cell:
            forced = training and rank + 1 in training.forced
            return Cell(f"{rank + 1:>{digits},}", Role.AT_RISK if forced else Role.PLAIN)

        columns = [Cell(say("view.merge")), *([Cell(say("view.tokens"))] if training else [])]
        ranks = range(max(count - most, 0) if most else 0, count)
        labels, rows = Lazy(len(ranks), lambda at: number(ranks[at])), Lazy(len(ranks), lambda at: row(ranks[at]))
        focus, height = (max((marked or count) - 1 - ranks.start, 0), 0), min(len(self.tokenizer.merges), 16)
        return Table(say("view.merges"), columns, labels, rows, focus, min(self.pair_width, 10), "lr", None, height)

    def vocabulary(self, step: int, new: str = "") -> Tokens:
        size, tokens = self.base + step, self.tokenizer.vocabulary
        first = max(size - RECENT_TOKENS, 0) if new else 0
        cells = Lazy(size - first, lambda at: self.chips.chip(tokens[first + at], new) if at or not first else MORE)
        line = TokenLine(Cell(size, ref=("vocabulary", step)), cells, len(cells) - 1 if step else 0)
        digits, rows = len(f"{len(tokens):,}"), 3 if len(tokens) < 60 else 7
        return column_view(say("view.vocabulary"), [line], 0, 2, rows, digits, compact=True)._replace(wrap=True)

    def glimpse(self, step: int, new: str, compact: bool) -> Tokens:
        """The start of the new text on one line, as the first `step` merges cut it."""
        history, applied = self.replay.history, bisect_left(self.replay.ranks, step)
        cells: list[Cell] = []
        for word in self.replay.order[:GLIMPSED_WORDS].tolist():
            if len(cells) < 60:
                gap = [Cell("·", Role.MUTED)] if cells and not self.scheme.marker else []
                cells += [*gap, *self.chips.line(history, applied, word, Cell(), new).cells]
        focus = next((at for at, cell in enumerate(cells) if cell.role is Role.ACTIVE), 0)
        line = TokenLine(Cell(history.totals[applied], ref=("length", applied)), cells, focus)
        digits = len(f"{history.totals[0]:,}")
        return column_view(say("view.glimpse"), [line], 0, 1, 1, max(digits, 2), compact)

    def rules(self, replaying: bool = False) -> Note:
        convention = self.scheme.convention
        paragraphs: list[Text] = [
            say(f"spelling.{convention}", marker=self.scheme.marker),
            say("view.replay_rule") if replaying else say("view.tie_rule", rule=say(f"tie.{convention}")),
        ]
        cells = [Cell(paragraph, Role.MUTED) for paragraph in paragraphs]
        return Note(say("view.rules", convention=convention), cells, 28, 7)

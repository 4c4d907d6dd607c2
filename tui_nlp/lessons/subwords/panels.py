"""The panels that both methods share: chips, words as they are cut, and the vocabulary."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from zlib import crc32

from tui_nlp.engines.words.bpe_history import History
from tui_nlp.engines.words.wordpiece import CONTINUES
from tui_nlp.language import Text
from tui_nlp.lessons.bpe.facts import count_knob
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.text.width import MORE, short
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.views import Cell, Lazy, Role, TokenLine, Tokens

FEW_WORDS = 12  # of a larger corpus, only so many are shown
MOST_CHIPS = 40  # of one word


def chip(token: str, role: Role = Role.PLAIN, unknown: str = "") -> Cell:
    """A token of several characters keeps one colour wherever it shows."""
    if token == unknown:
        return Cell(token, Role.WRONG, ("entry", token))
    tint = crc32(token[:40].encode()) if len(token.removeprefix(CONTINUES)) > 1 else None
    return Cell(short(token, 24), role, ("entry", token), tint)


def words_view(history: History, words: Sequence[int], cut: Callable[[int], list[Cell]], title: Text) -> Tokens:
    """Training words with their frequencies."""
    lines = []
    for word in words:
        cells = cut(word)
        focus = next((at for at, cell in enumerate(cells) if cell.role is Role.ACTIVE), 0)
        label = Cell(f"×{history.frequencies[word]:,}", ref=("word", word))
        lines.append(TokenLine(label, cells[:MOST_CHIPS] + [MORE] * (len(cells) > MOST_CHIPS), focus))
    rows, digits = min(len(history.words), FEW_WORDS), len(f"×{history.frequencies.max():,}")
    return Tokens(title, lines, width=76, height=rows, most_width=90, label_width=digits)


def commonest(history: History) -> list[int]:
    if len(history.words) <= FEW_WORDS:
        return list(range(len(history.words)))
    return (-history.frequencies).argsort(kind="stable")[:FEW_WORDS].tolist()


def count_knobs(history: History) -> list[Knob]:
    """For the words that repeat. "Why" on any word's frequency reaches its knob too."""
    return [count_knob(history, word) for word in commonest(history)[:9] if history.frequencies[word] > 1]


def vocabulary_view(tokens: Sequence[str], size: int, new: str = "") -> Tokens:
    """The first `size` tokens or, beside a new one, the latest of them."""
    first = max(size - 100, 0) if new else 0
    cells = Lazy(
        size - first, lambda at: chip(token := tokens[first + at], Role.ACTIVE if token == new else Role.PLAIN)
    )
    line = TokenLine(Cell(size, ref=("tally", "size", size)), cells, len(cells) - 1 if new else 0)
    return Tokens(say("view.vocabulary"), [line], wrap=True, width=76, most_width=130, height=2, most_height=8)

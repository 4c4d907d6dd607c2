"""How large the search of arc-standard is, labels aside. ROOT takes one dependent."""

from collections.abc import Sequence
from math import comb, prod

from tui_nlp.engines.syntax.trees import check_tree, is_projective


def sequences(words: int) -> int:
    """Legal sequences of actions: each way of bracketing the words in pairs, with two directions for each arc."""
    arcs = _inner_arcs(words)
    return comb(2 * arcs, arcs) // (arcs + 1) * 2**arcs


def projective_trees(words: int) -> int:
    """The different trees that those sequences build."""
    return comb(3 * _inner_arcs(words) + 1, words - 1) // words


def derivations(heads: Sequence[int]) -> int:
    """The sequences that build one tree. A word may take its left and right dependents in any interleaving."""
    check_tree(heads)
    sides = [(heads[: word - 1].count(word), heads[word:].count(word)) for word in range(1, len(heads) + 1)]
    return prod(comb(left + right, left) for left, right in sides) if is_projective(heads) else 0


def _inner_arcs(words: int) -> int:
    if words < 1:
        raise ValueError("a sentence has at least one word")
    return words - 1

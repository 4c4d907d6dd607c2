"""Context-free grammars, and the trees that they give to sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Word(NamedTuple):
    """A terminal. Any plain string is a nonterminal."""

    text: str

    def __str__(self) -> str:
        return f'"{self.text}"' if "'" in self.text else f"'{self.text}'"


Right: TypeAlias = tuple[str | Word, ...]


class Rule(NamedTuple):
    left: str
    right: Right
    probability: float = 1.0

    def __str__(self) -> str:
        return f"{self.left} → {' '.join(map(str, self.right))}"

    @property
    def unit(self) -> str | None:
        """B, if this is a unit rule A → B."""
        return self.right[0] if len(self.right) == 1 and isinstance(self.right[0], str) else None

    @property
    def is_lexical(self) -> bool:
        return len(self.right) == 1 and isinstance(self.right[0], Word)


class Grammar(NamedTuple):
    start: str
    rules: tuple[Rule, ...]
    weighted: bool = False  # whether its probabilities were given


class Constituent(NamedTuple):
    """A node of a tree. A tree lists its nodes in reading order, each before its children."""

    symbol: str | Word
    parent: int  # its place in that list; -1 for the root
    start: int  # it covers words[start:end]
    end: int
    probability: float = 1.0  # of the rule that expands it


Parse: TypeAlias = Sequence[Constituent]


def children_of(tree: Parse) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in tree]
    for place, node in enumerate(tree[1:], 1):
        children[node.parent].append(place)
    return children


def brackets(tree: Parse) -> str:
    """The tree as `(VP (V eat) (NP fish))`."""
    pieces, open_nodes = list[str](), [-1]
    for place, node in enumerate(tree):
        while open_nodes[-1] != node.parent:
            open_nodes.pop()
            pieces.append(")")
        if isinstance(node.symbol, Word):
            pieces.append(f" {node.symbol.text}")
        else:
            pieces.append(f" ({node.symbol}")
            open_nodes.append(place)
    return "".join(pieces)[1:] + ")" * (len(open_nodes) - 1)

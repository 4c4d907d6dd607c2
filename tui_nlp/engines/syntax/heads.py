"""From constituents to dependencies: each phrase has a head child, on whose word the other children depend.

The way back gives each head one flat phrase, so the round trip loses the layers between.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tui_nlp.engines.syntax.grammar import Constituent, Parse, Word, children_of
from tui_nlp.engines.syntax.trees import check_tree, is_projective

# How the name of a phrase's head child begins. As in Universal Dependencies, a noun heads its preposition.
HEAD_INITIALS = {"S": "VS", "IP": "V", "CP": "SIV", "SBAR": "SV", "PP": "N"}


class Dependencies(NamedTuple):
    heads: list[int]  # for each word, its head counted from 1; 0 for the root
    phrases: list[str]  # for each word, the largest phrase that it heads
    head_words: list[int]  # for each node of the tree, the position of its head word


def head_child(phrase: str, children: Sequence[str], preferred: Sequence[str] = ()) -> int:
    """A preferred child, or one named like the phrase, or one with a fitting initial (VP takes Verb), or the last."""
    for name in (*preferred, phrase):
        if name in children:
            return children.index(name)
    for initial in HEAD_INITIALS.get(phrase, phrase[:1]):
        if found := [place for place, child in enumerate(children) if child.startswith(initial)]:
            return found[-1] if initial == "N" else found[0]
    return len(children) - 1


def dependencies(tree: Parse, preferred: Mapping[str, Sequence[str]] | None = None) -> Dependencies:
    """`preferred` lists, for any phrase, the children that may head it, best first."""
    head_words, children = [node.start for node in tree], children_of(tree)
    heads, phrases = [0] * tree[0].end, [str(tree[0].symbol)] * tree[0].end
    for place in reversed(range(len(tree))):
        if below := children[place]:
            phrase, names = str(tree[place].symbol), [str(tree[child].symbol) for child in below]
            head = below[head_child(phrase, names, (preferred or {}).get(phrase, ()))]
            head_words[place] = head_words[head]
            for child, name in zip(below, names, strict=True):
                if child != head:
                    heads[head_words[child]] = head_words[head] + 1
                    phrases[head_words[child]] = name if children[child] else ""
    return Dependencies(heads, phrases, head_words)


def constituents(words: Sequence[str], heads: Sequence[int], phrases: Sequence[str]) -> Parse:
    """A phrase for each word that has dependents, over all that it leads to. No arcs may cross."""
    check_tree(heads)
    if not len(words) == len(heads) == len(phrases) or not is_projective(heads):
        raise ValueError("give each word a head and a phrase name, in a tree whose arcs do not cross")
    first, last, ancestors = list(range(len(words))), list(range(1, len(words) + 1)), []
    for word in range(len(words)):
        chain = [word]
        while head := heads[chain[-1]]:
            chain.append(head - 1)
            first[head - 1], last[head - 1] = min(first[head - 1], word), max(last[head - 1], word + 1)
        ancestors.append(chain)
    tree, place_of = list[Constituent](), dict[int, int]()
    for word, chain in enumerate(ancestors):
        parent = -1
        for head in reversed(chain if word + 1 in heads or len(words) == 1 else chain[1:]):
            if head not in place_of:
                place_of[head] = len(tree)
                tree.append(Constituent(phrases[head], parent, first[head], last[head]))
            parent = place_of[head]
        tree.append(Constituent(Word(words[word]), parent, word, word + 1))
    return tree

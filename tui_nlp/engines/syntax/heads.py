"""From constituents to dependencies: each phrase has a head child, on whose word the other children depend."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tui_nlp.engines.syntax.grammar import Parse, children_of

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

"""From tags to entities: B-PER begins a person, I-PER continues one, and O is outside any.

E- (or L-) ends an entity, S- (or U-) is one of a single word, and M- is I-. Left out: nested and broken entities,
which one tag a word cannot express.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.tagger import Numbered, number
from tui_nlp.engines.sequences.viterbi import Indices

ENTITY_TAG = re.compile(r"([BIESMLU])(?:[-_](.+))?")


class Entities(NamedTuple):
    types: tuple[str, ...]  # all that the tag set has, in alphabetical order
    kind: Indices  # (entities,): a place in `types`
    first: Indices  # (entities,): positions of tokens
    last: Indices

    def listed(self) -> list[tuple[str, int, int]]:
        spans = zip(self.kind.tolist(), self.first.tolist(), self.last.tolist(), strict=True)
        return [(self.types[kind], first, last) for kind, first, last in spans]


def are_entity_tags(names: Iterable[str]) -> bool:
    """Whether these labels mark spans. Of letters with no type, only B, I and O do: others may be grades."""
    inside = set(names) - {"O"}
    typed = all(len(name) > 2 and ENTITY_TAG.fullmatch(name) for name in inside)
    return typed or ("B" in inside and inside <= {"B", "I"})


def find_entities(tags: Numbered, lengths: ArrayLike, strict: bool = False) -> Entities:
    """A tag that continues nothing opens an entity, unless `strict`: then only a well-formed entity counts."""
    if not are_entity_tags(tags.names) and not set(tags.names) <= set("BIO"):
        raise ValueError("expected tags such as B-PER, I-PER and O")
    sizes = np.asarray(lengths, np.intp)
    if (sizes < 0).any() or sizes.sum() != len(tags.numbers):
        raise ValueError("the lengths must add up to the number of tags")

    def marked(letters: str) -> Indices:
        return np.array([name[0] in letters for name in tags.names], bool)[tags.numbers]

    types = sorted({name[2:] for name in tags.names if name != "O"})
    kind = np.array([-1 if name == "O" else types.index(name[2:]) for name in tags.names], np.intp)[tags.numbers]
    continues = marked("IMEL") & np.roll(marked("BIM"), 1) & (kind == np.roll(kind, 1))  # (tokens,)
    continues[(np.cumsum(sizes) - sizes)[sizes > 0]] = False
    first = np.flatnonzero((kind >= 0) & ~continues)
    last = np.flatnonzero((kind >= 0) & ~np.roll(continues, -1))
    if strict:
        needs_end = any(name[0] in "ESLU" for name in tags.names)
        well_formed = marked("BSU")[first] & (marked("ESLU")[last] | (not needs_end))
        first, last = first[well_formed], last[well_formed]
    return Entities(tuple(types), kind[first], first, last)


def entities_of(tags: Sequence[str], strict: bool = False) -> list[tuple[str, int, int]]:
    """One sentence's entities as (type, first, last), counting from 0."""
    return find_entities(number([tags]), [len(tags)], strict).listed()


def tags_for(spans: Sequence[tuple[str, int, int]], length: int) -> tuple[list[str], list[tuple[str, int, int]]]:
    """BIO tags for these entities, and those that are lost: of two that overlap, only the longer fits."""
    tags, lost = ["O"] * length, []
    for kind, first, last in sorted(spans, key=lambda span: span[1] - span[2]):
        if not 0 <= first <= last < length:
            raise ValueError("an entity lies outside the sentence")
        if set(tags[first : last + 1]) == {"O"}:
            tags[first : last + 1] = [f"B-{kind}"] + [f"I-{kind}"] * (last - first)
        else:
            lost.append((kind, first, last))
    return tags, lost

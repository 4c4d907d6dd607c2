"""A dictionary lemmatizer for English: propose forms in order, and take the first that the lexicon knows.

Left out: the part of speech and the context, without which `saw` and `leaves` each get only one of their lemmas.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tui_nlp.engines.words.porter import ends_double, ends_short, measure

# An ending, and what takes its place. The longer ones come first.
ENDINGS = (
    ("iest", "y"), ("ies", "y"), ("ied", "y"), ("ier", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"),
    ("ing", ""), ("ing", "e"), ("est", ""), ("est", "e"), ("ed", ""), ("ed", "e"), ("er", ""), ("er", "e"),
    ("s", ""), ("es", ""),
)  # fmt: skip


class Lexicon(NamedTuple):
    lemmas: frozenset[str]
    irregular: Mapping[str, str] = {}  # the lemma of each form that the endings do not lead to


class Candidate(NamedTuple):
    kind: str  # "irregular", "itself", "ending", or "undoubled" for an ending and the consonant that it doubled
    stem: str
    ending: str  # what was taken off
    added: str

    @property
    def form(self) -> str:
        return self.stem + self.added


def candidates(word: str, lexicon: Lexicon) -> Iterator[Candidate]:
    if word in lexicon.irregular:
        yield Candidate("irregular", "", word, lexicon.irregular[word])
    yield Candidate("itself", word, "", "")
    for ending, added in ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or not stem:
            continue
        is_bare = not added and ending not in ("s", "es")
        if not (is_bare and measure(stem) == 1 and ends_short(stem)):  # hop would have given hopping, not hoping
            yield Candidate("ending", stem, ending, added)
        if is_bare and ends_double(stem):
            yield Candidate("undoubled", stem[:-1], stem[-1] + ending, "")


def lemmatize(word: str, lexicon: Lexicon) -> str:
    """A word for which the lexicon knows no candidate is left as it is. Both are in lower case."""
    known = (candidate.form for candidate in candidates(word, lexicon) if candidate.form in lexicon.lemmas)
    lemma = next(known, word)
    return lemma


def learn_lexicon(pairs: Iterable[tuple[str, str]]) -> Lexicon:
    """From words with their lemmas. A word is irregular if the endings miss its usual lemma."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, lemma), count in Counter(pairs).items():
        seen[word][lemma] = count
    regular = Lexicon(frozenset(lemma for lemmas in seen.values() for lemma in lemmas))
    usual = {word: max(lemmas, key=lemmas.__getitem__) for word, lemmas in seen.items()}
    return regular._replace(
        irregular={word: lemma for word, lemma in usual.items() if lemmatize(word, regular) != lemma}
    )

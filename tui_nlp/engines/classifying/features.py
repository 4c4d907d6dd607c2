"""Texts as bags of features: words or character n-grams, with NOT_ marks, lexicon features and binary counts.

A stop list takes features away; phrases and signs of spam add some. Left out: stemming, word n-grams and tf-idf.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress, count, repeat
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]

HAN = "\u3400-\u9fff\U00020000-\U000323af"
WORD = r"{letter}+(?:'{letter}+|[\u0300-\u036f\u0900-\u0963]+{letter}*)*"  # accents and vowel signs stay in it
NEGATOR = re.compile(r"not|no|never|cannot|.*n't|不|没|没有|别|未|不是|不太|从不")
POSITIVE, NEGATIVE, NEGATED = "LEX+", "LEX-", "NOT_"
SIGNS = {  # what the words of a text no longer show once they are lower-cased and cut up
    "ALL_CAPS": re.compile(r"\b[A-Z]{3,}\b"),
    "MONEY": re.compile(r"[$£€¥￥]\s?\d|\d\s?[$£€元]"),
    "LINK": re.compile(r"https?://|(?<![/\w])www\.", re.IGNORECASE),
}
END = "END"  # closes a text or a chunk; being in capitals, it is in no lower-cased text


class Recipe(NamedTuple):
    """Which features a text has."""

    binary: bool = False  # count each feature once a text
    negation: bool = False  # mark the words between a negation and the next punctuation
    characters: int = 0  # n, for the character n-grams of each word instead of the word
    positive: tuple[str, ...] = ()  # a lexicon: each of these words also counts as LEX+
    negative: tuple[str, ...] = ()
    spaced: bool = False  # Chinese has spaces between its words; otherwise each character is a word
    stop: tuple[str, ...] = ()  # features to leave out
    lexicon_only: bool = False  # keep LEX+ and LEX-, and no words
    phrases: tuple[str, ...] = ()  # each is a feature of its own, beside its words
    signs: bool = False  # add the features of SIGNS


class Documents(NamedTuple):
    """A sparse matrix with a row for each text. A feature that occurs twice is listed twice."""

    vocabulary: Sequence[str]
    features: Ints  # [occurrences], text after text
    owners: Ints  # [occurrences] the text of each
    size: int  # how many texts
    values: Floats | None = None  # [occurrences], where they are not all 1

    def span(self, start: int, stop: int) -> Documents:
        """Texts `start` to `stop`, numbered from 0 again."""
        part = slice(*self.owners.searchsorted((start, stop)))
        values = None if self.values is None else self.values[part]
        return Documents(self.vocabulary, self.features[part], self.owners[part] - start, stop - start, values)

    def take(self, order: Ints) -> Documents:
        """These texts, in this order."""
        places, owners = _gather(self.owners.searchsorted(np.arange(self.size + 1)), order)
        values = None if self.values is None else self.values[places]
        return Documents(self.vocabulary, self.features[places], owners, len(order), values)

    def names(self) -> list[str]:
        return [self.vocabulary[feature] for feature in self.features.tolist()]


PLAIN = Recipe()


def extract(texts: Iterable[str], recipe: Recipe = PLAIN) -> Documents:
    """The features of every text. What stands between two spaces is cut up once, however often it occurs."""
    if recipe.characters < 0 or (recipe.characters and (recipe.negation or recipe.positive or recipe.negative)):
        raise ValueError("character n-grams need a positive n, and go with neither negation nor a lexicon")
    texts = list(texts)
    chunks, occurrences, text_starts = _number(f"{text.lower()} {END}".split() for text in texts)
    vocabulary, pieces, chunk_starts = _number([_cut(chunks, recipe)])
    places, source = _gather(chunk_starts, occurrences)
    owners = np.repeat(np.arange(len(text_starts) - 1), np.diff(text_starts))[source]
    documents = Documents(vocabulary, pieces[places], owners, len(text_starts) - 1)
    documents = mark_negation(documents) if recipe.negation else documents
    if recipe.stop or recipe.lexicon_only:
        documents = without_stop_words(documents, recipe)
    patterns = {"_".join(["PHRASE", *phrase.lower().split()]): _phrase(phrase) for phrase in recipe.phrases}
    if patterns := patterns | (SIGNS if recipe.signs else {}):
        documents = add_matches(documents, texts, patterns)
    return once_each(documents) if recipe.binary else documents


def _cut(chunks: list[str], recipe: Recipe) -> Iterable[str]:
    """The features of each chunk, followed by END."""
    if n := recipe.characters:
        chunks = [normalize("NFC", chunk) for chunk in chunks]
        padded = (f"_{chunk}_" if n > 1 else chunk for chunk in chunks)
        return chain.from_iterable(
            [*(word[i : i + n] for i in range(max(len(word) - n + 1, 1))), END] for word in padded
        )
    lexicon = {word.lower(): POSITIVE for word in recipe.positive} | {
        word.lower(): NEGATIVE for word in recipe.negative
    }
    if recipe.spaced:
        pattern = WORD.format(letter=r"\w")
    else:  # Chinese words of the lexicon stay whole
        whole = sorted(filter(re.compile(f"[{HAN}]+").fullmatch, lexicon), key=len, reverse=True)
        pattern = "|".join([WORD.format(letter=rf"[^\W{HAN}]"), *whole])
    line = normalize("NFC", f" {END} ".join([*chunks, ""]).replace("’", "'"))
    words = re.findall(rf" ?({END}|[a-z]++(?= )|{pattern}|\S)", line)  # the first two are only short cuts
    return chain.from_iterable((w, lexicon[w]) if w in lexicon else (w,) for w in words) if lexicon else words


def _number(groups: Iterable[Iterable[str]]) -> tuple[list[str], Ints, Ints]:
    """The distinct items, the number of each item, and where each run of items that END closes begins."""
    numbers = defaultdict(count().__next__, {END: -1})
    found = np.fromiter(map(numbers.__getitem__, chain.from_iterable(groups)), np.intp)
    ends = np.flatnonzero(found < 0)
    return list(numbers)[1:], found[found >= 0], np.append(0, ends - np.arange(len(ends)))


def _gather(starts: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """The places of these runs' items, one run after another, and for each place which of `runs` it is from."""
    lengths = np.diff(starts)[runs]
    source = np.repeat(np.arange(len(runs)), lengths)
    return np.arange(len(source)) + (starts[runs] - np.cumsum(lengths) + lengths)[source], source


def mark_negation(documents: Documents) -> Documents:
    """“didn't like it, but” becomes “didn't NOT_like NOT_it , but”."""
    words, features, owners = documents.vocabulary, documents.features, documents.owners
    negates = np.array([bool(NEGATOR.fullmatch(word)) for word in words], bool)[features]
    stops = np.array([not word[0].isalnum() for word in words], bool)[features] | (np.diff(owners, prepend=-1) > 0)
    places = np.arange(len(features))
    last_negation = np.maximum.accumulate(np.where(negates, places, -1))
    last_stop = np.maximum.accumulate(np.where(stops, places, -1))
    negated = ~stops & (np.roll(last_negation, 1) >= last_stop)
    used, features = np.unique(features + len(words) * negated, return_inverse=True)
    names = [NEGATED * (number >= len(words)) + words[number % len(words)] for number in used.tolist()]
    return documents._replace(vocabulary=names, features=features)


def without_stop_words(documents: Documents, recipe: Recipe) -> Documents:
    """With `lexicon_only`, every word is a stop word. One that is marked NOT_ goes too."""
    stop, words = {word.lower() for word in recipe.stop}, (name.removeprefix(NEGATED) for name in documents.vocabulary)
    kept = (word in (POSITIVE, NEGATIVE) or not (recipe.lexicon_only or word in stop) for word in words)
    return restrict(documents, list(compress(documents.vocabulary, kept)))


def commonest(documents: Documents, how_many: int) -> list[str]:
    """A stop list: the most frequent features, and of tied ones those met first."""
    order = np.argsort(-np.bincount(documents.features), kind="stable")
    return [documents.vocabulary[feature] for feature in order[:how_many].tolist()]


def _phrase(phrase: str) -> re.Pattern[str]:
    """Its words in order, in any letter case, and not as parts of longer ones. Spaces in Chinese do not matter."""
    pieces = re.findall(f"[{HAN}]|[^\\s{HAN}]+", phrase)
    if not pieces:
        raise ValueError("a phrase needs at least one word")
    start, end = (r"\b" if letter.isascii() and letter.isalnum() else "" for letter in (pieces[0][0], pieces[-1][-1]))
    return re.compile(start + r"\s*".join(map(re.escape, pieces)) + end, re.IGNORECASE)


def add_matches(documents: Documents, texts: Sequence[str], patterns: Mapping[str, re.Pattern[str]]) -> Documents:
    """A feature for each match of each pattern, after its text's own. A pattern that never matches adds nothing."""
    vocabulary, features, owners = list(documents.vocabulary), [documents.features], [documents.owners]
    for name, pattern in patterns.items():
        if found := [number for number, text in enumerate(texts) for _ in pattern.finditer(text)]:
            features.append(np.full(len(found), len(vocabulary)))
            owners.append(np.array(found))
            vocabulary.append(name)
    order = np.argsort(np.concatenate(owners), kind="stable")
    return Documents(vocabulary, np.concatenate(features)[order], np.concatenate(owners)[order], documents.size)


def once_each(documents: Documents) -> Documents:
    """Keep only a feature's first occurrence in each text."""
    _, first = np.unique(documents.owners * len(documents.vocabulary) + documents.features, return_index=True)
    first.sort()
    return documents._replace(features=documents.features[first], owners=documents.owners[first])


def numbers_in(vocabulary: Sequence[str], documents: Documents) -> Ints:
    """Each occurrence's number in another vocabulary, or -1."""
    numbers = dict(zip(vocabulary, count()))
    return np.fromiter(map(numbers.get, documents.vocabulary, repeat(-1)), np.intp)[documents.features]


def restrict(documents: Documents, vocabulary: Sequence[str]) -> Documents:
    """The texts as a model with this vocabulary sees them: unknown features are dropped."""
    features = numbers_in(vocabulary, documents)
    return Documents(vocabulary, features[features >= 0], documents.owners[features >= 0], documents.size)


def from_matrix(x: Floats, names: Sequence[str]) -> Documents:
    """Examples whose features are numbers already: `x` is [examples, features]."""
    owners, features = np.indices(x.shape).reshape(2, -1)
    return Documents(names, features, owners, len(x), x.ravel())


def dot(documents: Documents, table: Floats) -> Floats:
    """[texts, features] times the transpose of `table` [classes, features], giving [texts, classes]."""
    sums = np.empty((documents.size, len(table)))
    for column, row in enumerate(table):
        terms = row[documents.features] if documents.values is None else row[documents.features] * documents.values
        sums[:, column] = np.bincount(documents.owners, terms, documents.size)
    return sums


def is_spaced(texts: Sequence[str]) -> bool:
    """Whether these texts have spaces between their Chinese words: then few runs of characters are long."""
    sample = "\n".join(texts[:200])
    runs = re.findall(f"[{HAN}]+", sample)
    gaps = len(re.findall(rf"[{HAN}][ \u3000]+(?=[{HAN}])", sample))
    return 4 * gaps > len(runs) and sum(map(len, runs)) <= 3 * len(runs)

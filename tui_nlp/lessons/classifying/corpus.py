"""Labelled texts as features, and the lines behind each count."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.classifying.features import HAN, Documents, Ints, Recipe, commonest, extract, is_spaced
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.formats.labelled.lines import read_labelled
from tui_nlp.language import Text
from tui_nlp.lessons.classifying import say
from tui_nlp.lessons.classifying.settings import TextInput
from tui_nlp.steps.formula import Evidence
from tui_nlp.steps.views import Cell, Lazy

MOST_CLASSES = 200
MOST_PARAMETERS = 20_000_000  # classes times features
POSITIVE_NAMES = ("+", "pos", "positive", "good", "yes", "true", "好评", "正面", "积极", "正", "好", "是")
CHINESE = re.compile(f"[{HAN}]")


class Scheme(NamedTuple):
    """All that a classifier needs to turn a text into numbers, and a number into a label."""

    classes: Sequence[str]
    vocabulary: Sequence[str]
    recipe: Recipe

    def read(self, texts: Sequence[str], binary: bool | None = None) -> Documents:
        """Texts with all their features, known or not."""
        if self.recipe.spaced:
            texts = _with_spaces(texts, self.vocabulary)
        return extract(texts, self.recipe if binary is None else self.recipe._replace(binary=binary))

    def cell(self, label: int) -> Cell:
        return Cell(self.classes[label], tint=label)


def _with_spaces(texts: Sequence[str], vocabulary: Sequence[str]) -> Sequence[str]:
    """A model of Chinese words meets running text: cut it into the longest words that the model knows."""
    running = [at for at, text in enumerate(texts) if CHINESE.search(text) and not is_spaced([text])]
    if not running:
        return texts
    from tui_nlp.engines.sequences.matching import dictionary_of, segment

    dictionary = dictionary_of(word.removeprefix("NOT_") for word in vocabulary)
    cut = dict(zip(running, segment(dictionary, [texts[at] for at in running]), strict=True))
    return [" ".join(cut[at]) if at in cut else text for at, text in enumerate(texts)]


class Corpus:
    """Classes are in alphabetical order, except that of two, one named like “pos” comes second."""

    def __init__(self, data: Data, hints: Hints, recipe: Recipe, spaced: bool | None, stopped: int = 0) -> None:
        self.name, self.source = data.name, read_labelled(data, hints)
        classes = sorted(set(self.source.labels))
        if len(classes) == 2:
            classes.sort(key=lambda name: name.casefold() in POSITIVE_NAMES)
        if not 2 <= len(classes) <= MOST_CLASSES:
            raise InputError(say("error.classes", file=data.name, count=len(classes), limit=MOST_CLASSES))
        recipe = recipe._replace(spaced=is_spaced(self.source.texts) if spaced is None else spaced)
        if stopped:
            plain = extract(self.source.texts, Recipe(characters=recipe.characters, spaced=recipe.spaced))
            recipe = recipe._replace(stop=(*recipe.stop, *commonest(plain, stopped)))
        self.documents = extract(self.source.texts, recipe)
        if not 0 < len(classes) * len(self.documents.vocabulary) <= MOST_PARAMETERS:
            count = len(self.documents.vocabulary)
            raise InputError(say("error.size", file=data.name, count=count, limit=MOST_PARAMETERS // len(classes)))
        self.scheme = Scheme(classes, self.documents.vocabulary, recipe)
        numbers = {name: number for number, name in enumerate(classes)}
        self.labels: Ints = np.array([numbers[label] for label in self.source.labels])

    def remarks(self) -> list[Text]:
        """A label that occurs once among labels that recur is often a slip."""
        counts = np.bincount(self.labels)
        lone = np.flatnonzero(counts[self.labels] == 1).tolist() if (counts > 1).sum() > 1 else []
        found = [say("remark.lone", line=self.source.lines[at], label=self.source.labels[at]) for at in lone[:1]]
        return [*self.source.remarks, *found]

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.documents.features, kind="stable")
        return self.documents.features[order], self.documents.owners[order]

    def holding(self, feature: int) -> Ints:
        """The texts in which a feature occurs."""
        features, owners = self._sorted
        found = owners[slice(*features.searchsorted((feature, feature + 1)))]
        return found[np.diff(found, prepend=-1) > 0]

    def words(self, text: int) -> list[str]:
        return self.documents.span(text, text + 1).names()

    def evidence(self, label: int | None = None, feature: int | None = None) -> Sequence[Evidence]:
        """The lines of a class with a feature marked or, without one, their label."""
        texts = np.arange(len(self.labels)) if feature is None else self.holding(feature)
        texts = texts if label is None else texts[self.labels[texts] == label]

        def line(index: int) -> Evidence:
            text = int(texts[index])
            words = self.words(text)
            wanted = None if feature is None else self.scheme.vocabulary[feature]
            hits = [at for at, word in enumerate(words, 1) if word == wanted] or [0]
            return Evidence(self.source.lines[text], [f"{self.source.labels[text]}:", *words], hits)

        return Lazy(len(texts), line)


_corpus = lru_cache(2)(Corpus)


def corpus_of(given: TextInput) -> tuple[Corpus | None, list[Text]]:
    """The training data (none for a loaded model) and remarks. By default, reviews in the text's language."""
    if sum(source is not None for source in (given.training, given.train, given.load)) > 1:
        raise InputError(say("error.sources"))
    features = given.recipe(), given.spaced, given.stop_commonest
    if given.load:
        return None, [say("remark.loaded")] if given.recipe() != Recipe() or given.stop_commonest else []
    if data := given.training or given.train:
        corpus = _corpus(data, given.hints(), *features)
        return corpus, corpus.remarks()
    sample = given.text or (given.test.text()[:200] if given.test else "")
    path = Path(__file__).with_name("chinese.tsv" if CHINESE.search(sample) else "english.tsv")
    corpus = _corpus(Data.from_lines(path.read_text("utf-8").splitlines()), Hints(), *features)
    return corpus, [say("remark.starter", count=len(corpus.labels))]

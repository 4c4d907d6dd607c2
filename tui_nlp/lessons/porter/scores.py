"""What stemming did to a set of words: how far it shrank them, and whom it merged or parted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

from tui_nlp.engines.words.conflation import Conflation, conflation
from tui_nlp.language import Text
from tui_nlp.lessons.porter import say
from tui_nlp.lessons.porter.corpus import Corpus
from tui_nlp.lessons.porter.picture import brief
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy, Picture, Role, Row, Table

RATES = {"over_stemming": "same_stem", "under_stemming": "same_lemma"}
LISTED, MOST_OF_A_LINE = 200, 200


class Scores:
    def __init__(self, stems: Mapping[str, str], lemmas: Mapping[str, str]) -> None:
        self.stems, self.lemmas = stems, lemmas

    @cached_property
    def judged(self) -> Conflation:
        return conflation(self.stems, self.lemmas)

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The words of each stem."""
        classes: dict[str, list[str]] = {}
        for word, stem in self.stems.items():
            classes.setdefault(stem, []).append(word)
        return classes

    def fact(self, name: str) -> Fact:
        ref, label, note = ("score", name), say(f"score.{name}"), say(f"meaning.{name}")
        if name in RATES:
            pairs, both = self.fact(RATES[name]).term(), self.fact("both").term()
            return Fact(
                ref, label, getattr(self.judged, name), (pairs - both) / pairs if pairs.value else None, note=note
            )
        if name == "kept":
            ratio = self.fact("distinct_stems").term() / self.fact("distinct_words").term()
            return Fact(ref, label, len(self.classes) / len(self.stems), ratio, note=note)
        sizes = {"distinct_words": len(self.stems), "distinct_stems": len(self.classes)}
        return Fact(ref, label, sizes[name] if name in sizes else getattr(self.judged, name), note=note)

    def result(self) -> dict[str, Any]:
        return {
            name: self.fact(name).value
            for name in ("distinct_words", "distinct_stems", *(RATES if self.lemmas else ()))
        }

    def verdict(self, word: str) -> Cell:
        """A word that it is wrongly merged with or parted from or, failing that, one that it joins."""
        stem, lemma = self.stems[word], self.lemmas.get(word)
        if lemma is not None:
            for key, groups, own in (
                ("over", self.judged.merged.get(stem), lemma),
                ("under", self.judged.split.get(lemma), stem),
            ):
                if groups:
                    other = next(words[0] for name, words in groups.items() if name != own)
                    return Cell(say(f"verdict.{key}", word=brief(other)), Role.WRONG if key == "over" else Role.AT_RISK)
        joined = next((other for other in self.classes[stem] if other != word), None)
        role = Role.MUTED if lemma is None else Role.CHOSEN
        return Cell(say("verdict.joins", word=brief(joined)), role) if joined else Cell()

    def report(self, corpus: Corpus) -> Report:
        def item(position: int) -> Item:
            words = corpus.words_of(position + 1, MOST_OF_A_LINE)
            if self.lemmas:
                count = sum(self.stems[word] != self.lemmas.get(word, self.stems[word]) for word in words)
            else:
                count = sum(self.stems[word] != word for word in words)
            summary = say("report.unlike" if self.lemmas else "report.changed", count=count)
            link = sentence_link(position + 1)
            return Item(position + 1, corpus.lines[position][: 10 * MOST_OF_A_LINE], count, summary, link)

        scores = [(say(f"score.{name}"), Cell(value, ref=("score", name))) for name, value in self.result().items()]
        return Report(say("report.title"), scores, Lazy(len(corpus.lines), item), self._breakdown())

    def _breakdown(self) -> Picture:
        if not self.lemmas:
            return _groups(say("report.classes"), self.classes, 6)
        merged, split = (
            {key: [words[0] for words in parts.values()] for key, parts in groups.items()}
            for groups in (self.judged.merged, self.judged.split)
        )
        return Row(_groups(say("report.merged"), merged, 3), _groups(say("report.split"), split, 3))


def sentence_link(number: int) -> Callable[[], Link]:
    return partial(Link, say("report.sentence", number=number), {"sentence": number}, -1)


def _groups(title: Text, groups: Mapping[str, list[str]], most: int) -> Table:
    largest = sorted(groups.items(), key=lambda group: -len(group[1]))[:LISTED]
    rows = [[Cell(" ".join(map(brief, words[:most])) + " …" * (len(words) > most))] for _, words in largest]
    return Table(title, (), [Cell(brief(key)) for key, _ in largest], rows, align="l")

"""Why a word is in the dictionary, or is not."""

from __future__ import annotations

from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.models import Segmenter
from tui_nlp.lessons.segment.task import quoted
from tui_nlp.steps.formula import Evidence, Fact
from tui_nlp.steps.views import Lazy


def entry(segmenter: Segmenter, word: str) -> Fact:
    learned, ref = segmenter.learned, ("entry", word)
    if word not in segmenter.dictionary.words:
        note = say("fact.too_long" if word in learned.words else "fact.no_entry")
        return Fact(ref, quoted(word), say("verdict.missing"), note=note)
    if learned.entries is not None or learned.corpus is None:
        line = learned.words[word]
        evidence = [Evidence(line, [word], [0])] if line else []
        return Fact(ref, quoted(word), say("verdict.listed"), note=say("fact.listed"), evidence=evidence)
    corpus, padded = learned.corpus, f" {word} "
    places = [place for place, line in enumerate(corpus.lines) if word in line and padded in f" {line} "]

    def sentence(position: int) -> Evidence:
        tokens = corpus.lines[places[position]].split()
        return Evidence(corpus.numbers[places[position]], tokens, [t for t, seen in enumerate(tokens) if seen == word])

    evidence_lines = Lazy(len(places), sentence)
    return Fact(ref, f"C({quoted(word)})", learned.word_counts[word], note=say("fact.counted"), evidence=evidence_lines)


def length_fact(word: str, size: int) -> Fact:
    return Fact(("length", word, size), f"|{quoted(word)}|", size, note=say("fact.length"))

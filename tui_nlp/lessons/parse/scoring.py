"""Another parser's output against the gold trees, scored as in the CoNLL 2018 shared task."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from tui_nlp.engines.syntax.alignment import NO_MATCH, Word, align, f1, right_heads
from tui_nlp.engines.syntax.trees import relation
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence
from tui_nlp.formats.data import Data
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.evaluation import breakdown, census, headline, item
from tui_nlp.lessons.parse.sentence import trees
from tui_nlp.lessons.text.difference import first_difference
from tui_nlp.steps.run import Report
from tui_nlp.steps.views import Cell

MULTIWORD_TOKEN = re.compile(r"^(\d+)-(\d+)(?:\t([^\t\n]*)| +(\S+))", re.MULTILINE)
SPACES = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")


class Side:
    """One file's words, numbered straight through from 0, since the two files may end sentences differently."""

    def __init__(self, data: Data) -> None:
        self.name, self.sentences = data.name, trees(data)
        self.firsts = [0, *accumulate(len(sentence.words) for sentence in self.sentences)]
        self.labels = [label for sentence in self.sentences for label in sentence.labels]
        self.heads = [
            first + head - 1 if head else None
            for first, sentence in zip(self.firsts, self.sentences, strict=False)
            for head in sentence.heads or ()
        ]
        self.words: list[Word] = []
        self.text = "".join([self._add(sentence) for sentence in self.sentences])

    def _add(self, sentence: Sentence) -> str:
        """Place a sentence's words in the text, and return its characters."""
        ranges = {int(a): (int(b), form or bare) for a, b, form, bare in MULTIWORD_TOKEN.findall(sentence.block)}
        tokens, number = [], 1
        while number <= len(sentence.words):
            last, form = ranges.get(number, (number, sentence.words[number - 1]))
            token, start = SPACES.sub("", form), self.words[-1].end if self.words else 0
            forms = sentence.words[number - 1 : max(last, number)] if number in ranges else (token,)
            self.words += [Word(part, start, start + len(token), number in ranges) for part in forms]
            tokens.append(token)
            number += len(forms)
        return "".join(tokens)

    def sentence_of(self, word: int) -> int:
        return bisect_right(self.firsts, word) - 1

    def line_at(self, character: int) -> int:
        word = min(bisect_right(self.words, character, key=lambda word: word.end), len(self.words) - 1)
        return self.sentences[self.sentence_of(word)].line


class Scoring:
    def __init__(self, test: Data, predicted: Data) -> None:
        self.gold, self.system = gold, system = Side(test), Side(predicted)
        if gold.text != system.text:
            at = first_difference(gold.text, system.text)
            ours = {"file": system.name, "line": system.line_at(at), "found": system.text[at : at + 20]}
            raise InputError(
                say(
                    "error.other_text",
                    **ours,
                    gold=gold.name,
                    gold_line=gold.line_at(at),
                    wanted=gold.text[at : at + 20],
                )
            )
        self.matches = align(gold.words, system.words)
        self.attached = right_heads(self.matches, gold.heads, system.heads)
        self.labels = ["" if match == NO_MATCH else system.labels[match] for match in self.matches]
        outcomes = zip(self.attached, self.labels, gold.labels, strict=True)
        self.labelled = [head and relation(label) == relation(wanted) for head, label, wanted in outcomes]

    def span(self, number: int) -> range:
        """The gold words of a sentence, counted from 1."""
        return range(*self.gold.firsts[number - 1 : number + 1])

    def result(self) -> dict[str, Any]:
        sizes = len(self.gold.words), len(self.system.words)
        return {
            **census(self.gold.sentences),
            "uas": f1(sum(self.attached), *sizes),
            "las": f1(sum(self.labelled), *sizes),
            "predicted_words": sizes[1],
            "words_f1": f1(sum(match != NO_MATCH for match in self.matches), *sizes),
        }

    def _wrong(self, number: int) -> Sequence[int]:
        return [step for step, word in enumerate(self.span(number), 1) if not self.labelled[word]]

    @cached_property
    def report(self) -> Report:
        result = self.result()
        items = [
            item(number, sentence, len(self._wrong(number)), lambda number: min(self._wrong(number), default=0))
            for number, sentence in enumerate(self.gold.sentences, 1)
        ]
        scores = headline(result)
        if result["words_f1"] < 1:
            scores.insert(2, (say("report.words_f1"), Cell(f"{result['words_f1']:.2%}")))
        title = say("report.predicted", predicted=self.system.name, file=self.gold.name)
        return Report(title, scores, items, breakdown(zip(self.gold.labels, self.labels, self.attached, strict=True)))


scoring = lru_cache(2)(Scoring)

"""A text, counted at each place where the lesson stops, and the lines in which a word was met."""

from __future__ import annotations

import re
import unicodedata
from functools import cached_property, lru_cache
from itertools import islice, pairwise

import numpy as np

from tui_nlp.engines.words import zipf
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.zipf import say
from tui_nlp.steps.formula import Evidence

ONE_BY_ONE, STOPS_A_DECADE = 60, 10  # a short text stops at every token
SAMPLE = 50_000
SHORTEST, LONGEST = 1.15, 3  # the mean length of Chinese words; outside this, its spaces do not mark words
MOST_EVIDENCE, CONTEXT = 50, 60
HAN = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


class Reading:
    def __init__(self, data: Data, unit: str) -> None:
        self.text, self.remarks = unicodedata.normalize("NFC", _plain(data)), list[Text]()
        self.unit = unit if unit != "auto" else "characters" if _unsegmented(self.text) else "words"
        self.remarks += [say("remark.starter")] * data.is_starter
        self.remarks += [say("remark.characters")] * (unit == "auto" and self.unit == "characters")
        self.stream = zipf.read(self.text, self.unit)
        total = len(self.stream.tokens)
        if not total:
            raise InputError(say("error.no_words", source=data.name))
        stops = range(1, total + 1) if total <= ONE_BY_ONE else zipf.log_spaced(1, total, STOPS_A_DECADE).tolist()
        self.stops: list[int] = [0, *stops]
        self.counts = [np.zeros(0, np.int32)]  # at each stop
        for start, end in pairwise(self.stops):
            self.counts.append(zipf.tally(self.stream, end, start).astype(np.int32))
            self.counts[-1][: len(self.counts[-2])] += self.counts[-2]
        self.digits = zipf.first_digits(self.stream.types)

    def number_of(self, word: str) -> int:
        try:
            return self.stream.types.index(zipf.fold(word))
        except ValueError:
            raise InputError(say("error.no_such_word", word=word[:30])) from None

    @cached_property
    def folded(self) -> str:
        return zipf.fold(self.text)

    def evidence(self, word: str, count: int) -> list[Evidence]:
        """The first places of a word."""
        text, token, found = self.folded, zipf.TOKEN[self.unit], list[Evidence]()
        size = f".{{{len(word)}}}"
        if self.unit == "words":
            alone = rf"(?<!\w{size})(?<!\w'{size})(?!'?\w)"
        else:
            alone = rf"(?<!\d{size})(?!\d)" * word[0].isdecimal()
        line, counted = 1, 0
        places = re.finditer(re.escape(word) + alone, text) if len(word) <= CONTEXT else iter(())
        for match in islice(places, 20 * MOST_EVIDENCE):
            at, end = match.span()
            before = text[max(at - CONTEXT, 0) : at].rpartition("\n")[2]
            near = list(token.finditer(before + word + text[end : end + CONTEXT].partition("\n")[0]))
            hits = [
                number for number, other in enumerate(near) if other.span() == (len(before), len(before) + end - at)
            ]
            if hits:
                line, counted = line + text.count("\n", counted, at), at
                found.append(Evidence(line, [other[0] for other in near], hits, " " * (self.unit == "words")))
            if len(found) >= min(count, MOST_EVIDENCE):
                break
        return found


def _plain(data: Data) -> str:
    """The text or, of a treebank, each sentence's words on the line where it starts."""
    text = data.text()
    if not is_conllu(text):
        return text
    lines = {sentence.line: " ".join(sentence.words) for sentence in parse_conllu(text, data.name)}
    return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))


def _unsegmented(text: str) -> bool:
    sample = text.lstrip()[:SAMPLE]
    characters, stretches = len(HAN.findall(sample)), len([*filter(HAN.search, sample.split())])
    segmented = SHORTEST * stretches <= characters <= LONGEST * stretches
    return not segmented and characters > len(re.findall("[A-Za-z]+", sample))


@lru_cache(maxsize=2)
def read_text(data: Data, unit: str) -> Reading:
    return Reading(data, unit)

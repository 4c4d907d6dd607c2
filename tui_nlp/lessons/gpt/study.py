"""Many sentences, each read alone: their surprisal word by word, as a CSV and as a report."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.gpt import Gpt
from tui_nlp.engines.neural.gpt_reading import score_texts
from tui_nlp.engines.neural.heads import switches
from tui_nlp.engines.words.ngram_model import perplexity
from tui_nlp.engines.words.token_words import Word, words_of
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.stimuli.reading import Stimulus, read_stimuli
from tui_nlp.formats.stimuli.writing import as_csv
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.baseline import Baseline, Counted
from tui_nlp.lessons.pretrained.choosing import Chosen
from tui_nlp.lessons.pretrained.heads.switching import Places
from tui_nlp.steps.run import Item, Progress, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Lazy

MOST_CHARACTERS = 5_000_000
COLUMNS = (
    "sentence", "position", "word", "surprisal", "tokens", "ngram_surprisal", "ngram_unknown", "frequency", "length",
    "model",
)  # fmt: skip


class Measured(NamedTuple):
    """One word of one sentence, both counted from 0."""

    sentence: int
    position: int
    word: Word
    bits: float  # NaN for the first, unless a start token comes before it
    counted: Counted
    time: float  # NaN where there is none

    @property
    def length(self) -> int:
        return sum(map(str.isalnum, self.word.text))


class Study:
    """`opening` is the start token that is read before each sentence, or nothing."""

    def __init__(self, chosen: Chosen, model: Gpt, source: Data | tuple[str, ...], off: Places, opening: str) -> None:
        self.chosen, self.model, self.off = chosen, model, off
        self.unpredicted = int(not opening)  # words at the start of each sentence
        self.stimuli = read_stimuli(source) if isinstance(source, Data) else [Stimulus(1, text) for text in source]
        name, most = source.name if isinstance(source, Data) else "text", model.config.positions
        if sum(len(stimulus.text) for stimulus in self.stimuli) > MOST_CHARACTERS:
            raise InputError(say("error.large", file=name, limit=MOST_CHARACTERS))
        self.ids = model.tokenizer.encode_each([opening + stimulus.text for stimulus in self.stimuli])
        for stimulus, ids in zip(self.stimuli, self.ids, strict=True):
            if len(ids) > most:
                raise InputError(say("error.long_line", file=name, line=stimulus.line, tokens=len(ids), most=most))
        self.bits: dict[int, np.ndarray] = {}
        self._job = score_texts(model, self.ids, self.bits, switches(off, model.config))
        self._tokens = sum(map(len, self.ids))

    @property
    def finished(self) -> bool:
        return len(self.bits) == len(self.ids)

    def work(self) -> None:
        work_slice(self._job)

    def progress(self) -> Progress:
        return Progress(sum(len(bits) + 1 for bits in self.bits.values()) / self._tokens, say("scoring"))

    @cached_property
    def words(self) -> list[list[Word]]:
        tokens = self.model.tokenizer.tokens
        spelled = ([tokens[at] for at in ids[1 - self.unpredicted :].tolist()] for ids in self.ids)
        return [words_of(found.text, own, bool(found.times)) for found, own in zip(self.stimuli, spelled, strict=True)]

    @cached_property
    def word_bits(self) -> list[list[float]]:
        while not self.finished:
            self.work()
        rows = ([math.nan] * self.unpredicted + self.bits[place].tolist() for place in range(len(self.ids)))
        pairs = zip(self.words, rows, strict=True)
        return [[math.fsum(bits[word.tokens.start : word.tokens.stop]) for word in words] for words, bits in pairs]

    def measured(self, baseline: Baseline) -> Iterator[Measured]:
        counted = baseline.score([[word.text for word in words] for words in self.words])
        for number, (stimulus, words) in enumerate(zip(self.stimuli, self.words, strict=True)):
            times = stimulus.times if len(stimulus.times) == len(words) else [math.nan] * len(words)
            for place, fields in enumerate(zip(words, self.word_bits[number], counted[number], times, strict=True)):
                yield Measured(number, place, *fields)

    def csv(self, baseline: Baseline) -> str:
        carried = list(dict.fromkeys(name for stimulus in self.stimuli for name in stimulus.columns))
        timed = any(not math.isnan(time) for stimulus in self.stimuli for time in stimulus.times)
        model = self.chosen.name + "".join(f" -{layer + 1}.{head + 1}" for layer, head in sorted(self.off))
        rows: list[Sequence[object]] = [
            [*COLUMNS, *["time"] * timed, *(f"input_{name}" if name.lower() in COLUMNS else name for name in carried)]
        ]
        for row in self.measured(baseline):
            counted, columns = row.counted, self.stimuli[row.sentence].columns
            own = [row.sentence + 1, row.position + 1, row.word.text, _number(row.bits), len(row.word.tokens)]
            own += [_number(counted.bits), int(counted.unknown), counted.frequency, row.length, model]
            rows.append([*own, *[_number(row.time)] * timed, *(columns.get(name) for name in carried)])
        return as_csv(rows)

    @cached_property
    def totals(self) -> dict[str, float | None]:
        by_word = np.array([bits for row in self.word_bits for bits in row[self.unpredicted :]])
        by_token = np.concatenate([self.bits[place] for place in range(len(self.ids))])
        return {
            "sentences": len(self.ids),
            "word_count": sum(map(len, self.words)),
            "token_perplexity": perplexity(by_token) if len(by_token) else None,
            "word_perplexity": perplexity(by_word) if len(by_word) else None,
        }

    def report(self) -> Report:
        """The sentences, by their most surprising word."""

        def item(number: int) -> Item:
            later = self.word_bits[number][self.unpredicted :] or [0.0]
            worst = later.index(max(later)) + 1
            link = partial(Link, say("report.open"), {"sentence": number + 1}, worst)
            return Item(number + 1, self.stimuli[number].text, max(later), say("report.item", bits=max(later)), link)

        scores = [(say(f"report.{name}"), Cell(value)) for name, value in self.totals.items() if value is not None]
        return Report(say("report.title"), scores, Lazy(len(self.ids), item))


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4)


study_of = lru_cache(maxsize=3)(Study)

"""From the input to a network: the pairs, those held out, the shared subwords and the schedule."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from random import Random
from typing import NamedTuple
from unicodedata import normalize

from tui_nlp.engines.neural.encoder_decoder import Design
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.translation import BackTranslator, Pairs, Translator
from tui_nlp.engines.neural.translation_vocabulary import Subwords
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.translate import say
from tui_nlp.lessons.translate.tasks import pairs_of

LONGEST_SENTENCE = 200  # characters
MOST_HELD_OUT, FEWEST_TO_SPLIT, MOST_MONOLINGUAL = 200, 20, 20_000
EPOCHS, FEWEST_UPDATES, MOST_UPDATES = 12, 120, 4_000


class Recipe(NamedTuple):
    task: str
    train: Data | None
    swap: bool
    pairs: int | None
    back_translate: bool
    monolingual: Data | None
    merges: int


class Corpus(NamedTuple):
    pairs: Pairs
    held_out: Pairs
    monolingual: Sequence[str]
    subwords: Subwords
    remarks: Sequence[Text]


@lru_cache(maxsize=4)
def pairs_in(data: Data, swap: bool) -> tuple[Pairs, Sequence[Text]]:
    from tui_nlp.formats.pairs import read_pairs

    pairs, remarks = read_pairs(data)
    return [(target, source) for source, target in pairs] if swap else pairs, remarks


@lru_cache(maxsize=4)
def corpus_of(recipe: Recipe) -> Corpus:
    if recipe.train:
        everything, remarks = pairs_in(recipe.train, recipe.swap)
    else:
        everything, remarks = [(b, a) if recipe.swap else (a, b) for a, b in pairs_of(recipe.task)], ()
    usable = [pair for pair in everything if max(map(len, pair)) <= LONGEST_SENTENCE]
    if not usable:
        raise InputError(say("error.long", limit=LONGEST_SENTENCE))
    if len(usable) < len(everything):
        remarks = (*remarks, say("remark.long", count=len(everything) - len(usable), limit=LONGEST_SENTENCE))
    pairs, held_out = _split(usable)
    if pairs is held_out:
        remarks = (*remarks, say("remark.no_held_out"))
    monolingual = _monolingual(recipe, pairs)
    pairs = pairs[: recipe.pairs]
    subwords = Subwords.learn(chain(chain.from_iterable(pairs), monolingual), recipe.merges)
    return Corpus(pairs, held_out, monolingual, subwords, remarks)


def _split(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """A tenth of the sources is held out, each with all its translations, so that none of them is trained on."""
    sources = list(dict.fromkeys(source for source, _ in pairs))
    if len(sources) < FEWEST_TO_SPLIT:
        return pairs, pairs
    random = Random(0)
    held, mixed = set(random.sample(sources, min(len(sources) // 10, MOST_HELD_OUT))), random.sample(pairs, len(pairs))
    return [pair for pair in mixed if pair[0] not in held], [pair for pair in mixed if pair[0] in held]


def _monolingual(recipe: Recipe, pairs: Pairs) -> list[str]:
    if recipe.monolingual:
        lines = [line for line in normalize("NFC", recipe.monolingual.text()).split("\n") if line.strip()]
    else:
        lines = [target for _, target in pairs[recipe.pairs or len(pairs) :]] if recipe.back_translate else []
    if (recipe.monolingual or recipe.back_translate) and not 0 < len(lines) <= MOST_MONOLINGUAL:
        raise InputError(say("error.monolingual", limit=MOST_MONOLINGUAL))
    if any(len(line) > LONGEST_SENTENCE for line in lines):
        raise InputError(say("error.long", limit=LONGEST_SENTENCE))
    return lines


@lru_cache(maxsize=8)
def translator(recipe: Recipe, design: Design) -> Translator:
    corpus = corpus_of(recipe)
    return Translator(corpus.subwords, design, corpus.pairs, corpus.held_out)


@lru_cache(maxsize=2)
def back_translator(recipe: Recipe, design: Design, schedule: Schedule) -> BackTranslator:
    return BackTranslator(translator(recipe, design), corpus_of(recipe).monolingual, schedule)


def usual_updates(network: Translator) -> int:
    return min(max(EPOCHS * math.ceil(len(network.pairs) / network.batch), FEWEST_UPDATES), MOST_UPDATES)

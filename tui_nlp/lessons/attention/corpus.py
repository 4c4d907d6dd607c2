"""What the live transformer learns from: sentences made by a small grammar, or a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from tui_nlp.engines.neural.transformer_lm import SEPARATOR
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.pairs import read_pairs

MADE, HELD_OUT = 1000, 32  # sentences
USUAL_OPENING = 6  # words
MOST_TOKENS, MOST_WORDS = 1_000_000, 2_000
STAND_IN = "ǂ"  # one letter, so that the separator stays whole however the text is cut
THINGS, COLOURS = ("key", "door", "book", "lamp", "cup"), ("red", "new", "here")
ADJECTIVES, ANIMALS = ("old", "small", "big"), ("dog", "cat", "fox", "owl", "hen", "rat")
NEWS = {  # openings, adjectives, animals, adverbs, verbs and the article
    "summary": (("today", "then"), ADJECTIVES, ANIMALS, ("soon", "slowly"), ("chased", "saw", "fed"), ("the",)),
    "summary-zh": (
        ("昨天", "后来"),
        ("小", "老", "白"),
        ("狗", "猫", "狐狸", "兔子", "鸡", "羊"),
        ("突然", "终于"),
        ("追上", "看见", "找到"),
        ("那只",),
    ),
}


class Corpus(NamedTuple):
    sentences: Sequence[Sequence[str]]
    held_out: Sequence[Sequence[str]]
    words: Sequence[str]
    cut: str = "spaces"
    remarks: Sequence[Text] = ()

    @property
    def summarises(self) -> bool:
        return SEPARATOR in self.sentences[0]

    def opening(self) -> list[str]:
        """The start of a sentence, held out if any is, for the model to continue."""
        return opening_of((self.held_out or self.sentences)[0])


def opening_of(words: Sequence[str]) -> list[str]:
    return list(words[: words.index(SEPARATOR) + 1 if SEPARATOR in words else min(len(words) - 1, USUAL_OPENING)])


def _perhaps(random: Random, words: Sequence[str]) -> list[str]:
    return [random.choice(words)] * random.randrange(2)


def _agreement(random: Random) -> list[str]:
    """The verb agrees with the first noun, and not with the nearer one."""
    plural = random.randrange(2)
    subject = ["the", *_perhaps(random, ADJECTIVES), random.choice(THINGS) + "s" * plural]
    place = ["the", *_perhaps(random, ADJECTIVES), random.choice(THINGS) + "s" * random.randrange(2)]
    return [*subject, random.choice(("near", "by")), *place, ("is", "are")[plural], random.choice(COLOURS)]


def _news(random: Random, task: str) -> list[str]:
    """The summary keeps who did what to whom."""
    openings, adjectives, animals, adverbs, verbs, article = NEWS[task]
    (who, whom), verb = random.sample(animals, 2), random.choice(verbs)
    subject, other = ([*article, *_perhaps(random, adjectives), animal] for animal in (who, whom))
    return [*_perhaps(random, openings), *subject, *_perhaps(random, adverbs), verb, *other, SEPARATOR, who, verb, whom]


def made(task: str) -> Corpus:
    random = Random(task)
    drawn = (tuple(_agreement(random) if task == "agreement" else _news(random, task)) for _ in range(MADE))
    return _divided(list(dict.fromkeys(drawn)))


def read(data: Data) -> Corpus:
    whole = read_whole(data, "auto")
    remarks = [say("remark.starter")] if data.is_starter else []
    remarks += [say("remark.unknown", limit=MOST_WORDS)] if len(whole.words) > MOST_WORDS else []
    return _divided(whole.sentences)._replace(cut=whole.cut, remarks=(*remarks, *whole.remarks))


def read_whole(data: Data, cut: str) -> Corpus:
    """Every sentence or pair of a file, with none held out."""
    from tui_nlp.lessons.text.sentences import read_sentences

    pairs = read_pairs(data)
    if pairs:
        lines = (f" {STAND_IN} ".join(pairs.get(line, ())) for line in range(1, max(pairs) + 1))
        data = Data.from_lines(list(lines), data.name)
    found = read_sentences(data, cut)
    if len(found.tokens) > MOST_TOKENS:
        raise InputError(say("error.tokens", file=data.name, limit=MOST_TOKENS))
    names = [SEPARATOR if pairs and word == STAND_IN else word for word in found.words]
    tokens = map(names.__getitem__, found.tokens.tolist())
    sentences = [list(islice(tokens, length)) for length in found.lengths.tolist() if length]
    if bad := [n for n, words in enumerate(sentences) if pairs and words.count(SEPARATOR) != 1]:
        raise InputError(say("error.pair", file=data.name, line=int(found.lines[bad[0]])))
    return Corpus(sentences, (), names, found.cut, found.remarks)


def _divided(sentences: Sequence[Sequence[str]]) -> Corpus:
    """Up to a tenth is held out, from all through the text."""
    apart = max(len(sentences) // HELD_OUT, 10)
    held_out = sentences[apart - 1 :: apart][:HELD_OUT]
    kept = [each for number, each in enumerate(sentences, 1) if number % apart or number > apart * HELD_OUT]
    return Corpus(kept, held_out, [word for word, _ in Counter(chain.from_iterable(kept)).most_common(MOST_WORDS)])

"""What is scored, under which settings, and what the reader's forks have changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tui_nlp.engines.evaluation import bleu
from tui_nlp.engines.evaluation.meteor import spellings
from tui_nlp.engines.evaluation.tokenizers import plain_words, tokenize
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.bleu import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Integer, Number, Origin

MOST_TOKENS, MOST_CHARACTERS = 2_000, 20_000  # in one line
NUMBERS = {"penalty": Number(0, 1), "beta": Number(0.001, 1000), "gamma": Number(0, 1)}


class Settings(NamedTuple):
    tokenizer: str
    lowercase: bool = False
    order: int | None = None  # None leaves each metric its usual one
    smoothing: str = "none"
    stem: bool = False  # whether BLEU counts stems
    synonyms: tuple[tuple[str, ...], ...] = ()  # METEOR's

    def cased(self, lines: Sequence[str]) -> list[str]:
        return [line.lower() for line in lines] if self.lowercase else list(lines)

    def for_bleu(self, sides: Sequence[Sequence[str]]) -> tuple[list[list[str]], str]:
        """The lines that BLEU counts, and the tokenizer that cuts them."""
        if not self.stem:
            return [self.cased(lines) for lines in sides], self.tokenizer
        cut = [[tokenize(line.lower(), self.tokenizer) for line in lines] for lines in sides]
        [stem] = spellings(word for lines in cut for words in lines for word in words)
        return [[" ".join(stem[word] for word in words) for words in lines] for lines in cut], "none"

    def signature(self, references: int, sentence: bool) -> str:
        lowercase = self.lowercase or self.stem
        usual = bleu.signature(references, self.tokenizer, lowercase, self.order or 4, self.smoothing, sentence)
        return usual + "|stem:porter" * self.stem


class Pair(NamedTuple):
    lines: tuple[str, ...]  # the candidate, then the references
    settings: Settings
    number: int = 1  # of the line, in its files

    def tokens(self, tokenizer: str) -> list[list[str]]:
        return [tokenize(line, tokenizer) for line in self.settings.cased(self.lines)]

    def words(self) -> list[list[str]]:
        return plain_words(self.lines, self.settings.tokenizer)


def check_length(line: str, tokenizer: str, place: Text) -> None:
    if (
        len(line) > MOST_CHARACTERS
        or max(len(tokenize(line, tokenizer)), len(plain_words([line], tokenizer)[0])) > MOST_TOKENS
    ):
        raise InputError(say("error.long", place=place, tokens=MOST_TOKENS, characters=MOST_CHARACTERS))


class Changes(NamedTuple):
    numbers: Mapping[str, float] = {}
    counts: Mapping[tuple[int, int], int] = {}  # the matches given to an n-gram, by its order and its number from 0
    dropped: frozenset[int] = frozenset()  # lines of a corpus, from 0


def read_changes(forks: Sequence[Fork], known: Sequence[str]) -> Changes:
    numbers, counts, dropped = {}, {}, set[int]()
    for fork in forks:
        if fork.change not in known:
            raise InputError(say("error.fork", change=fork.change[:30], changes=tuple(known)))
        match fork.change, fork.target:
            case "count", (int(n), int(gram)):
                counts[n, gram - 1] = Integer(0).read(fork.value, Origin())
            case "weight", (int(line),):
                kept = Integer(0, 1).read(fork.value, Origin())
                dropped = dropped - {line - 1} if kept else dropped | {line - 1}
            case name, () if name in NUMBERS:
                numbers[name] = NUMBERS[name].read(fork.value, Origin())
            case _:
                raise InputError(say("error.target", change=fork.change))
    return Changes(numbers, counts, frozenset(dropped))

"""Files as sentences with their answers, and the lexicon that turns those into numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from tui_nlp.engines.neural.recurrent_lm import shifted
from tui_nlp.engines.neural.recurrent_networks import Example
from tui_nlp.engines.words.ngram_counts import Vocabulary
from tui_nlp.engines.words.split import split_words, tokenize
from tui_nlp.errors import InputError
from tui_nlp.formats.columns.tagged import read_tagged, respelled
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.formats.labelled.lines import read_labelled, write_labelled
from tui_nlp.language import Text
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.text.sentences import read_file, read_typed

MOST_TOKENS, MOST_OUTCOMES, LONGEST = 2_000_000, 200, 200
HELD_OUT_TOKENS, HELD_OUT_EVERY, TINY = 1500, 6, 2500
FEW = 1000  # tokens; in a longer text, the words seen once teach the network what to make of <UNK>
USUAL_VOCABULARY = {"generate": 2000, "classify": 5000, "tag": 10_000}


class Sentence(NamedTuple):
    words: Sequence[str]
    answers: Sequence[str] = ()  # its label, or its tags


class Sentences(NamedTuple):
    sentences: Sequence[Sentence]
    cut: str
    remarks: Sequence[Text] = ()
    write: Callable[[Sequence[str]], Iterable[str]] | None = None  # the file with other answers, given in one row


class Lexicon(NamedTuple):
    task: str
    vocabulary: Vocabulary
    outcomes: Sequence[str]
    cut: str

    def example(self, sentence: Sentence) -> Example:
        """An answer that is missing or unknown counts as the first outcome; compare names to mark it."""
        if self.task == "generate":
            return shifted(self.vocabulary.number(sentence.words).tolist())
        wanted = 1 if self.task == "classify" else len(sentence.words)
        targets = [self.outcomes.index(name) if name in self.outcomes else 0 for name in sentence.answers]
        return Example(self.vocabulary.number(map(str.casefold, sentence.words)).tolist(), targets or [0] * wanted)

    def typed(self, text: str) -> Sentence:
        if self.task == "classify" or (self.task == "tag" and (text.isascii() or self.cut == "characters")):
            return Sentence(
                cut_up(text, self.cut if self.task == "classify" or self.cut == "characters" else "")[:LONGEST]
            )
        found = read_typed(text, self.cut, self.vocabulary.words)
        return Sentence([found.words[token] for token in found.tokens[:LONGEST].tolist()])


def cut_up(text: str, cut: str) -> list[str]:
    ways = {"spaces": str.split, "characters": lambda text: list("".join(text.split())), "auto": tokenize}
    return ways.get(cut, split_words)(text) or ["<UNK>"]


@lru_cache(maxsize=6)
def read(task: str, data: Data, cut: str, hints: Hints, known: Sequence[str] = ()) -> Sentences:
    """A text to continue or to tag is cut into pieces of `LONGEST` tokens, and one to classify is cut short.

    With `known`, a model's outcomes, it is a test file, which may lack answers.
    """
    remarks: Sequence[Text] = ()
    write: Callable[[Sequence[str]], Iterable[str]] | None = None
    if task == "generate":
        text = read_file(data, cut)
        words = map(text.words.__getitem__, text.tokens.tolist())
        found, cut, remarks = [Sentence(list(islice(words, n))) for n in text.lengths.tolist()], text.cut, text.remarks
    else:
        if task == "classify":
            labelled = read_labelled(data, hints, known)
            found = [
                Sentence(cut_up(text, cut), labelled.labels[row : row + 1]) for row, text in enumerate(labelled.texts)
            ]
            remarks, write = labelled.remarks, lambda labels: [write_labelled(labelled, labels)]
        else:
            tagged = read_tagged(data)
            spellings = {tag.casefold(): tag for tag in known}
            tags = (spellings.get(tag.casefold(), tag) for tag in respelled([*chain.from_iterable(tagged.tags)]))
            found, write = [Sentence(words, list(islice(tags, len(words)))) for words in tagged.words], tagged.write
            cut = "characters" if all(len(word) == 1 for words in tagged.words for word in words) else "spaces"
        if not found or not (known or found[0].answers):
            raise InputError(say("error.no_answers", file=data.name))
    if sum(len(sentence.words) for sentence in found) > MOST_TOKENS:
        raise InputError(say("error.tokens", file=data.name, limit=MOST_TOKENS))
    remarks = [remark for remark in remarks if remark not in data.remarks]
    remarks += [say("remark.long", limit=LONGEST)] * any(len(sentence.words) > LONGEST for sentence in found)
    pieces = [
        Sentence(words[start : start + LONGEST], answers[start : start + LONGEST])
        for words, answers in found
        for start in range(0, 1 if task == "classify" else len(words), LONGEST)
    ]
    return Sentences(pieces, cut, remarks, write)


class Corpus:
    """A part to learn from, and a part held out."""

    def __init__(self, task: str, data: Data, cut: str, hints: Hints, most: int | None) -> None:
        sentences, cut, remarks, _ = read(task, data, cut, hints)
        if len(sentences) < 2:
            raise InputError(say("error.one_sentence", file=data.name))
        self.tokens = sum(len(sentence.words) for sentence in sentences)
        every = min(max(HELD_OUT_EVERY, self.tokens // HELD_OUT_TOKENS), len(sentences))
        self.held_out = sentences[every - 1 :: every]
        self.learned = [sentence for number, sentence in enumerate(sentences, 1) if number % every]
        words = chain.from_iterable(sentence.words for sentence in self.learned)
        common = Counter(words if task == "generate" else map(str.casefold, words)).most_common(
            most or USUAL_VOCABULARY[task]
        )
        vocabulary = Vocabulary(word for word, count in common if count > 1 or self.tokens <= FEW)
        answers = tuple(sorted({answer for sentence in sentences for answer in sentence.answers}))
        if task != "generate" and not 2 <= len(answers) <= MOST_OUTCOMES:
            raise InputError(say("error.outcomes", file=data.name, found=len(answers), limit=MOST_OUTCOMES))
        self.lexicon = Lexicon(task, vocabulary, answers or vocabulary.words, cut)
        self.remarks = [*remarks, *[say("remark.starter")] * data.is_starter]

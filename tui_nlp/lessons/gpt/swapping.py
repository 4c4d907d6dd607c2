"""The fork that swaps a word of the text: `Fork(step, "word", (number,), "dog")`, counting from 1."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from tui_nlp.engines.words.byte_level import END_OF_TEXT, ByteLevel
from tui_nlp.engines.words.token_words import Word, words_of
from tui_nlp.errors import InputError
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.names import SPACE
from tui_nlp.lessons.gpt.reading import Reading
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.kinds import Line, Origin

CHANGE, LONGEST_SWAP, MOST_EXPECTED = "word", 200, 4


def swapped(text: str, forks: Iterable[Fork], tokenizer: ByteLevel) -> str:
    """Each swap counts the words of the text as the earlier ones left it."""
    for fork in (fork for fork in forks if fork.change == CHANGE):
        words = words_of(text, [tokenizer.tokens[token] for token in tokenizer.encode(text)])
        number, new = fork.target[0] if len(fork.target) == 1 else 0, Line().read(fork.value, Origin(None)).strip()
        if not (isinstance(number, int) and 1 <= number <= len(words)):
            raise InputError(say("error.swap_place", count=len(words)))
        old = words[number - 1]
        if not new or (len(new) > LONGEST_SWAP and new != old.text):
            raise InputError(say("error.swap_word", limit=LONGEST_SWAP))
        text = text[: old.start] + new + text[old.start + len(old.text) :]
    return text


def _swappable(words: Sequence[Word], number: int) -> int:
    """For the start token, the word after it is offered."""
    return min(number + (words[number].text == END_OF_TEXT), len(words) - 1)


def swap_knob(step: int, words: Sequence[Word], number: int) -> Knob:
    number = _swappable(words, number)
    return Knob(say("swap.knob", word=short(words[number].text)), Fork(step, CHANGE, (number + 1,), words[number].text))


def swap_decision(step: int, reading: Reading, number: int, expected: bool = True) -> Decision:
    """The word itself, those that the model `expected` in its place, and the word in other letter cases."""
    number = _swappable(reading.words, number)
    word, notes = reading.words[number], {}
    if expected and number:
        punctuation = re.sub(r"^.*\w", "", word.text[-20:])
        names = (reading.name(token) for token in reading.leaders(word.tokens.start - 1))
        guesses = [name[1:] + punctuation for name in names if name[0] == SPACE and name[1:].isalpha()]
        notes = dict.fromkeys(guesses[:MOST_EXPECTED], say("swap.expected"))
    if len(word.text) < LONGEST_SWAP / 3:
        notes |= dict.fromkeys([word.text.lower(), word.text.capitalize(), word.text.upper()], say("swap.case"))
    fork = swap_knob(step, reading.words, number).fork
    options = [Option(short(word.text, 24), fork, say("swap.keep"), chosen=True, best=True)]
    options += [Option(short(new, 24), fork._replace(value=new), notes[new]) for new in notes if new != word.text]
    return Decision(say("swap.question", word=short(word.text)), options)

"""The lemmatizer's lexicon: the built-in one, a list, or what a treebank teaches."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tui_nlp.engines.words.lemmatizer import Lexicon, learn_lexicon
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.lessons.porter import say

FIELD = re.compile(r"[^\s,，;；=|\"]+")
LEMMA_NAMES = {"lemma", "lemmas", "词目"}
HEADINGS = {"word", "words", "form", "forms", "词", "单词", "词形", *LEMMA_NAMES}
HEAD = 5  # lines in which a header may stand


class Dictionary(NamedTuple):
    lexicon: Lexicon
    listed: list[str]  # its lemmas in alphabetical order


@lru_cache(maxsize=2)
def read_lexicon(data: Data | None) -> Dictionary:
    data = data or Data.from_file(Path(__file__).with_name("lexicon.txt"))
    text = unicodedata.normalize("NFC", data.text())
    lexicon = _learned(text, data.name) if is_conllu(text) else _listed(text.lower(), data.name)
    if not lexicon.lemmas:
        raise InputError(say("error.no_lemmas", file=data.name))
    return Dictionary(lexicon, sorted(lexicon.lemmas))


def _learned(text: str, name: str) -> Lexicon:
    pairs = (pair for tree in parse_conllu(text, name) for pair in zip(tree.words, tree.lemmas, strict=True))
    return learn_lexicon((word.lower(), lemma.lower()) for word, lemma in pairs if lemma != "_")


def _listed(text: str, name: str) -> Lexicon:
    lemmas, irregular = set[str](), dict[str, str]()
    is_reversed = False
    for number, line in enumerate(text.splitlines(), 1):
        fields = [] if line.lstrip().startswith(("#", "```")) else FIELD.findall(line)
        if len(fields) > 2:
            raise InputError(say("error.lexicon_line", file=name, line=number, count=len(fields)))
        if len(fields) == 2 and number <= HEAD and HEADINGS.issuperset(fields):  # anything above it was a title
            lemmas, irregular, is_reversed = set(), {}, fields[0] in LEMMA_NAMES and fields[1] not in LEMMA_NAMES
            continue
        fields = fields[::-1] if is_reversed else fields
        lemmas.update(fields[-1:])
        if len(set(fields)) == 2:
            irregular.setdefault(*fields)
    return Lexicon(frozenset(lemmas), irregular)

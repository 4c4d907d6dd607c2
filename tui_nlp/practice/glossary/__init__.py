"""The English–Chinese glossary: the field's general terms, and those in each lesson's `glossary.toml`."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tui_nlp import lessons
from tui_nlp.language import Bilingual
from tui_nlp.steps.lesson import Card


class Term(NamedTuple):
    name: Bilingual
    definition: Bilingual
    also: tuple[str, ...]  # abbreviations and other names, in either language
    card: Card | None  # the lesson that teaches it


def terms_in(folder: Path, card: Card | None = None) -> list[Term]:
    path = folder / "glossary.toml"
    tables = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    return [
        Term(Bilingual(english, table["zh"]), Bilingual(**table["means"]), tuple(table.get("also", ())), card)
        for english, table in tables.items()
    ]


@cache
def glossary() -> list[Term]:
    """In English alphabetical order. A lesson's entry replaces a general one of the same English name."""
    terms = terms_in(Path(__file__).parent)
    terms += [term for card in lessons.course() for term in terms_in(card.folder, card)]
    return [term for _, term in sorted({_fold(term.name.en): term for term in terms}.items())]


def search(query: str) -> list[Term]:
    """Terms with every word of the query: those it names, then those whose names hold it, then the rest."""
    wanted = _fold(query)
    words = set(wanted.split())
    found = []
    for term in glossary():
        names, joined, everything = _searched(term)
        if all(word in everything for word in words):
            starts = any(name.startswith(wanted) for name in names)
            found.append(((wanted in names, starts, all(word in joined for word in words)), term))
    return [term for _, term in sorted(found, key=lambda pair: pair[0], reverse=True)]


@cache
def _searched(term: Term) -> tuple[list[str], str, str]:
    names = [_fold(name) for name in (term.name.en, term.name.zh, *term.also)]
    lesson = (term.card.name, term.card.title.en, term.card.title.zh) if term.card else ()
    return names, " ".join(names), _fold(" ".join([*names, term.definition.en, term.definition.zh, *lesson]))


def _fold(text: str) -> str:
    """Without the differences of case, width and hyphens."""
    return re.sub(r"[\s_–-]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()

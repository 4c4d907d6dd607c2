"""Saved classifiers: the scheme in the header, and the model's own arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from tui_nlp.engines.classifying.features import Recipe
from tui_nlp.formats.model_file import Stored, model_bytes
from tui_nlp.lessons.classifying.corpus import MOST_CLASSES, Scheme
from tui_nlp.lessons.classifying.settings import LONGEST_NGRAM

VERSION = 2
SINCE_VERSION_2 = ("stop", "lexicon_only", "phrases", "signs")


def saved(kind: str, scheme: Scheme, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    header = {"classes": list(scheme.classes), "vocabulary": list(scheme.vocabulary), **scheme.recipe._asdict()}
    return model_bytes(Stored(kind, VERSION, header, arrays))


def scheme_of(stored: Stored) -> Scheme:
    """Raises `ValueError` for a damaged header."""
    header = {**stored.header}
    if stored.version == 1:
        header |= {name: getattr(Recipe(), name) for name in SINCE_VERSION_2}
    lists = {name: tuple(header[name]) for name in ("classes", "vocabulary")}
    if not all(isinstance(word, str) and word.encode() for name in ("classes", "vocabulary") for word in lists[name]):
        raise ValueError("expected words")
    recipe = Recipe(**{name: type(default)(header[name]) for name, default in Recipe()._asdict().items()})
    if not (2 <= len(lists["classes"]) <= MOST_CLASSES and lists["vocabulary"] and recipe.characters <= LONGEST_NGRAM):
        raise ValueError("out of range")
    scheme = Scheme(lists["classes"], lists["vocabulary"], recipe)
    scheme.read([""])  # the engine checks the recipe
    return scheme

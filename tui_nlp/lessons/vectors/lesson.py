"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons import card
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.facts import Facts
from tui_nlp.lessons.vectors.model import PARAMETERS, Model, Query, Recipe, forked, known_words, read_query, space_of
from tui_nlp.lessons.vectors.run import VectorsRun
from tui_nlp.lessons.vectors.sources import LARGEST_COUNT, Source, counted, typed_in
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Matrix, Numbers, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

MOST_TEXTS, LONGEST_TEXT = 6, 200  # to compare; words in each
# What describes one table, and another would be wrong to inherit.
ABOUT_A_TABLE = ("text", "compare", "terms", "documents", "words", "contexts", "collection_size", "document_frequency")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", replaces=("compare",))
    compare: str = setting(Line(), "", hotkey="a")
    train: Data | None = setting(File(), None, own_input=True, replaces=("counts", *ABOUT_A_TABLE))
    counts: tuple[tuple[float, ...], ...] | None = setting(Matrix(), None, own_input=True, replaces=("train",))
    terms: tuple[str, ...] = setting(Words(), (), replaces=("words",))
    documents: tuple[str, ...] = setting(Words(), (), replaces=("contexts",))
    words: tuple[str, ...] = setting(Words(), (), replaces=("terms",))
    contexts: tuple[str, ...] = setting(Words(), (), replaces=("documents",))
    method: str | None = setting(Choice("ppmi", "one-hot", "tf-idf"), None, hotkey="m")
    tf: str = setting(PARAMETERS["tf"], "log", hotkey="v")
    idf: str = setting(PARAMETERS["idf"], "log", hotkey="d")
    collection_size: int | None = setting(Integer(1, LARGEST_COUNT), None)
    document_frequency: tuple[float, ...] = setting(Numbers(Integer(0, LARGEST_COUNT)), ())
    add_k: float = setting(PARAMETERS["add_k"], 0.0)
    context_power: float = setting(PARAMETERS["context_power"], 1.0)
    window: int = setting(Integer(1, 10), 2, hotkey="n")
    split: str = setting(Choice("lines", "paragraphs"), "lines")
    tokens: str = setting(Choice("words", "spaces", "characters"), "words")
    top: int = setting(Integer(1, 100), 10, display_only=True)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    source, remarks = _source(given)
    recipe = Recipe(*(getattr(given, name) for name in Recipe._fields[:-1]))
    if given.compare.strip():
        return _compared(Model(space_of(source, forked(source, recipe, forks)), Query(0)), given, remarks)
    query = read_query(source, given.text, given.tokens)
    original = Model(space_of(source, recipe), query)  # a fork steps through the same part of the table
    model = Model(space_of(source, forked(source, recipe, forks)), query) if forks else original
    run = VectorsRun(model, original.excerpt, given.top)
    remarks += _left_out(query.unknown)
    if source.method == "tf-idf" and len(source.names) == 1 and not given.collection_size:
        remarks.append(say("remark.one_document"))
    run.remarks, run.idle_settings = remarks, _idle(source)
    return run


def _compared(model: Model, given: Input, remarks: list[Text]) -> Run:
    from tui_nlp.lessons.vectors.centroids import CentroidRun, Centroids

    typed = [text.strip() for text in re.split(r"[;；|\n]", given.compare) if text.strip()]
    if not 2 <= len(typed) <= MOST_TEXTS:
        raise InputError(say("centroid.count", limit=MOST_TEXTS))
    texts, unknown = zip(*(known_words(model.source, text, given.tokens) for text in typed), strict=True)
    for text, words in zip(typed, texts, strict=True):
        if not 1 <= len(words) <= LONGEST_TEXT:
            raise InputError(say("centroid.length", text=text[:30], found=len(words), limit=LONGEST_TEXT))
    run = CentroidRun(Centroids(Facts(model), texts))
    run.remarks = remarks + _left_out(list(dict.fromkeys(word for words in unknown for word in words)))
    run.idle_settings = _idle(model.source)
    return run


def _left_out(unknown: Sequence[str]) -> list[Text]:
    return [say("remark.unknown", words=tuple(word[:20] for word in unknown[:4]))] if unknown else []


def _idle(source: Source) -> tuple[str, ...]:
    return ("tf", "idf") * (source.method != "tf-idf") + ("window",) * (not source.window)


def _source(given: Input) -> tuple[Source, list[Text]]:
    method = given.method or ("ppmi" if given.contexts else "tf-idf")
    rows, columns = given.terms or given.words, given.documents or given.contexts
    if given.counts is not None:
        if given.train:
            raise InputError(say("error.two_sources"))
        return typed_in(method, given.counts, rows, columns), []
    if rows or given.contexts or given.collection_size or given.document_frequency:
        raise InputError(say("error.needs_counts"))
    language = "chinese" if any("\u3400" <= letter <= "\u9fff" for letter in given.text + given.compare) else "english"
    data = given.train or Data.starter(language)
    source = counted(data, method, given.tokens, given.split, given.window, given.documents)
    assert source.prose
    remarks = [remark for remark in source.prose.remarks if remark not in data.remarks]
    if data.is_starter:
        remarks.append(say("remark.starter", corpus="gsdsimp-dev" if data.name.endswith("chinese") else "ewt-train"))
    return source, remarks


LESSON = Lesson(card(say.package), say, Input, build)

"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.engines.evaluation.bleu import SMOOTHINGS
from tui_nlp.engines.evaluation.tokenizers import TOKENIZERS, choose_tokenizer
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.pretrained import Source
from tui_nlp.lessons import card
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.corpus import Corpus, counted
from tui_nlp.lessons.bleu.corpus_run import CorpusRun
from tui_nlp.lessons.bleu.files import Files, Sentences, Synonyms
from tui_nlp.lessons.bleu.gallery import GalleryRun
from tui_nlp.lessons.bleu.pair import Pair, Settings, check_length, read_changes
from tui_nlp.lessons.bleu.run import WALKS, SentenceRun
from tui_nlp.lessons.bleu.walks.ngrams import NgramWalk
from tui_nlp.lessons.pretrained.choosing import Model
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

FILES, TYPED = ("test", "reference", "sentence", "idf"), ("candidate", "references", "sentence", "gallery")


@dataclass(frozen=True)
class Input:
    candidate: str = setting(Line(), "", own_input=True, replaces=FILES, hotkey="t")
    references: tuple[str, ...] = setting(Sentences(), (), own_input=True, replaces=FILES)
    metric: str = setting(Choice(*WALKS, "bertscore"), "bleu", hotkey="m")
    gallery: bool = setting(Flag(), False, hotkey="v")
    order: int | None = setting(Integer(1, 9), None, hotkey="n")
    smoothing: str = setting(Choice(*SMOOTHINGS), "none", hotkey="k")
    tokenize: str = setting(Choice("auto", *TOKENIZERS), "auto")
    lowercase: bool = setting(Flag(), False)
    stem: bool = setting(Flag(), False, hotkey="z")
    synonyms: tuple[tuple[str, ...], ...] = setting(Synonyms(), (), hotkey="a")
    model: Source | None = setting(Model(), None)
    layer: int | None = setting(Integer(0), None, hotkey="d")
    idf: bool = setting(Flag(), False)
    only: bool = setting(Flag(), False)
    test: Data | None = setting(File(), None, own_input=True, replaces=TYPED)
    reference: tuple[Data, ...] = setting(Files(), (), own_input=True, replaces=TYPED)
    sentence: int | None = setting(Integer(1), None)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    settings = Settings(given.tokenize, given.lowercase, given.order, given.smoothing, given.stem, given.synonyms)
    corpus, whole = None, False
    if given.test or given.reference or given.sentence:
        if given.candidate or given.references or not (given.test and given.reference):
            raise InputError(say("error.two_files"))
        found = counted(given.test, given.reference, settings, (given.metric,) if given.only else tuple(WALKS))
        whole = given.sentence is None and not given.gallery
        dropped = read_changes(forks if whole else (), ["weight"]).dropped
        corpus = Corpus(found, given.metric if given.metric in WALKS else "bleu", dropped)
        pair = corpus.pair(given.sentence or 1)
    else:
        pair = _typed(given, settings)
    if given.gallery:
        return GalleryRun(pair, read_changes(forks, ["gamma"]))
    if given.metric not in WALKS:
        return _with_model(given, forks, pair, corpus)
    if corpus and whole:
        return CorpusRun(corpus)
    walk = WALKS[given.metric]
    changes = read_changes(forks, [*walk.knobs, *["count"] * issubclass(walk, NgramWalk)])
    return SentenceRun(pair, given.metric, changes, corpus)


def _with_model(given: Input, forks: Sequence[Fork], pair: Pair, corpus: Corpus | None) -> Run:
    from tui_nlp.lessons.bleu.bertscore.corpus_run import FileRun
    from tui_nlp.lessons.bleu.bertscore.run import BertScoreRun
    from tui_nlp.lessons.bleu.bertscore.scorer import scorer_for

    if given.idf and not (corpus and corpus.size > 1):
        raise InputError(say("error.idf"))
    idf_from = corpus.counted if corpus and given.idf else None
    chosen, scorer = scorer_for(given.model, pair.settings.tokenizer in ("zh", "char"), given.layer, idf_from)
    if corpus and given.sentence is None:
        return FileRun(corpus, chosen, scorer).begun()
    return BertScoreRun(pair, chosen, scorer, forks, corpus)


def _typed(given: Input, settings: Settings) -> Pair:
    if not given.references:
        raise InputError(say("error.no_reference"))
    if settings.tokenizer == "auto":
        settings = settings._replace(tokenizer=choose_tokenizer(given.references))
    lines = (given.candidate, *given.references)
    for side, line in enumerate(lines):
        check_length(line, settings.tokenizer, say(f"side.{min(side, 1)}"))
    return Pair(lines, settings)


LESSON = Lesson(card(say.package), say, Input, build)

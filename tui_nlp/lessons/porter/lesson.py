"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tui_nlp.engines.words.conflation import usual_lemmas
from tui_nlp.engines.words.porter import STAGES
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.porter import say
from tui_nlp.lessons.porter.corpus import WORD, Corpus, read_corpus
from tui_nlp.lessons.porter.run import PorterRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Origin, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

MOST_WORDS, MOST_OF_A_LINE = 100_000, 1_000
SEPARATORS = re.compile(r"[\s,，、;；]+")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, replaces=("words", "lemmas", "test", "sentence"), hotkey="t")
    words: tuple[str, ...] = setting(Words(), (), own_input=True, replaces=("text", "lemmas", "test", "sentence"))
    method: str = setting(Choice("stem", "lemma"), "stem", hotkey="m")
    lemmas: tuple[str, ...] = setting(Words(), (), hotkey="a")
    lexicon: Data | None = setting(File(), None)
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "words", "lemmas", "sentence"))
    sentence: int | None = setting(Integer(1), None)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    sources = [name for name in ("text", "words", "test") if getattr(given, name)]
    if len(sources) > 1:
        raise InputError(say("error.two_sources", first=sources[0], second=sources[1]))
    if given.test:
        corpus = read_corpus(given.test)
        words = corpus.words_of(given.sentence or 1, MOST_OF_A_LINE + 1)
        shown = words[:MOST_OF_A_LINE]
        run = _run(given, forks, shown, corpus.lemmas, corpus)
        run.remarks = [*run.remarks, *[say("remark.cut", limit=MOST_OF_A_LINE)] * (shown != words)]
        return run
    if given.sentence:
        raise InputError(say("error.no_file"))
    words, lemmas = _listed(given.words) or WORD.findall(_folded(given.text)), _listed(given.lemmas)
    if not 0 < len(words) <= MOST_WORDS:
        raise InputError(say("error.many_words", limit=MOST_WORDS) if words else say("error.no_words"))
    if lemmas and len(lemmas) != len(words):
        raise InputError(say("error.lemmas", words=len(words), lemmas=len(lemmas)))
    return _run(given, forks, words, usual_lemmas(zip(words, lemmas, strict=False)), None)


def _run(
    given: Input, forks: Sequence[Fork], words: Sequence[str], lemmas: Mapping[str, str], corpus: Corpus | None
) -> Run:
    whole = corpus is not None and given.sentence is None
    if given.method == "stem":
        return PorterRun(words, lemmas, _forced(forks, len(words)), corpus, whole)
    from tui_nlp.lessons.porter.lemmatizing import LemmaRun
    from tui_nlp.lessons.porter.lexicon import read_lexicon

    run = LemmaRun(words, lemmas, _taken(forks, len(words)), read_lexicon(given.lexicon), corpus, whole)
    run.remarks = [say("remark.lexicon", count=len(run.listed))] * (given.lexicon is None)
    return run


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _listed(items: Sequence[str]) -> list[str]:
    return [word for word in SEPARATORS.split(_folded(" ".join(items))) if word]


def _forced(forks: Sequence[Fork], count: int) -> dict[int, dict[str, bool]]:
    """For a word's position, whether each forced step applies its rule."""
    forced: dict[int, dict[str, bool]] = {}
    names = tuple(stage.name for stage in STAGES)
    for fork in forks:
        match fork.change, fork.target:
            case "rule", (int(position), stage) if 1 <= position <= count and str(stage) in names:
                applies = Choice("apply", "skip").read(fork.value, Origin()) == "apply"
                forced.setdefault(position - 1, {})[str(stage)] = applies
            case _:
                raise InputError(say("error.fork", count=count, stages=names))
    return forced


def _taken(forks: Sequence[Fork], count: int) -> dict[int, str]:
    """For a word's position, the candidate that it takes as its lemma."""
    taken = {}
    for fork in forks:
        match fork.change, fork.target:
            case "lemma", (int(position),) if 1 <= position <= count:
                taken[position - 1] = _folded(str(fork.value))
            case _:
                raise InputError(say("error.fork_taken", count=count))
    return taken


LESSON = Lesson(card(say.package), say, Input, build, labels=True)

"""The lesson's input, and the run that it leads to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.engines.neural.decoding import STOP, Words
from tui_nlp.engines.neural.sampling import Sampler
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.decode import models, say
from tui_nlp.lessons.decode.run import DecodeRun
from tui_nlp.lessons.decode.table import PROBABILITY, Distribution, Distributions, Entries, Rows
from tui_nlp.lessons.decode.trace import Plan, Trace
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Number, Origin
from tui_nlp.steps.lesson import Lesson, setting

LONGEST_PROMPT = 200
SMOOTHINGS = ("mle", "add-k", "interpolated", "katz", "kneser-ney", "modified-kneser-ney")
SAMPLING = ("temperature", "top_k", "top_p")


@dataclass(frozen=True)
class Input:
    next_token: Rows = setting(Distributions(), (), own_input=True, replaces=("model", "train", "load", "text"))
    otherwise: Entries = setting(Distribution(), ((STOP, 1.0),))
    text: str = setting(Line(), "", hotkey="t")
    method: str | None = setting(Choice("greedy", "beam", "exhaustive", "sample"), None, hotkey="m")
    beam_width: int = setting(Integer(1, 50), 2, hotkey="k", replaces=("method", *SAMPLING))
    normalise: bool = setting(Flag(), False, hotkey="n", display_only=True)
    temperature: float = setting(Number(0, 100), 1.0, hotkey="d", replaces=("method",))
    top_k: int = setting(Integer(0, 10**6), 0, replaces=("method",))
    top_p: float = setting(Number(0, 1), 1.0, replaces=("method",))
    length: int = setting(Integer(1, 100), 12)
    model: str | None = setting(Choice("table", "ngram", *models.NETWORKS), None)
    train: Data | None = setting(File(), None, own_input=True, replaces=("next_token", "load", "text"))
    load: Data | None = setting(File(), None, own_input=True, replaces=("next_token", "train", "model", "text"))
    order: int = setting(Integer(1, 6), 3)
    smoothing: str = setting(Choice(*SMOOTHINGS), "kneser-ney")
    seed: int = setting(Integer(0, 2**32), 0, hotkey="r")


def build(given: Input, forks: Sequence[Fork]) -> DecodeRun:
    sampler = Sampler(given.temperature, given.top_k, given.top_p)
    method = given.method or ("beam" if sampler == Sampler() else "sample")
    width = {"beam": given.beam_width, "exhaustive": None}.get(method, 1)
    kept, changes = _read_forks(forks)
    source = _source(given, changes)
    plan = Plan(method, width, given.length, _prompt(given.text, source), sampler, given.seed, given.normalise)
    run = DecodeRun(Trace(source, plan, kept))
    if source.trained:
        run.reach()
        if missed := run.trace.missed():
            raise InputError(say("error.not_candidate", words=" ".join(missed[0])[:60]))
    return run


def _source(given: Input, changes: dict[tuple[Words, str], float]) -> models.Source:
    kind = given.model or ("table" if given.next_token else "ngram")
    if kind == "table":
        if not given.next_token:
            raise InputError(say("error.no_table"))
        typed = models.Typed(given.next_token, given.otherwise, changes)
        for history, word in changes:
            if word not in typed.table.rows[typed.table.row_for(history)]:
                raise InputError(say("error.not_candidate", words=" ".join((*history, word))[:60]))
        return typed
    if changes:
        raise InputError(say("error.learned"))
    if given.load and kind == "neural":
        return models.SavedNetwork(given.load)
    if given.load and kind != "ngram":
        raise InputError(say("error.load"))
    data = given.train or Data.starter("english")
    return (
        models.Ngram(data, given.order, given.smoothing, given.load) if kind == "ngram" else models.neural(kind, data)
    )


def _prompt(text: str, source: models.Source) -> Words:
    words = [word for word in text.split() if word != "<s>"]
    if words and (source.cut != "spaces" or not text.isascii()) and not set(words) <= set(source.vocabulary.words):
        from tui_nlp.lessons.text.sentences import read_typed

        found = read_typed(text, source.cut, source.vocabulary.words)
        words = [found.words[token] for token in found.tokens.tolist()]
    if len(words) > LONGEST_PROMPT or STOP in words:
        raise InputError(say("error.prompt", limit=LONGEST_PROMPT))
    return tuple(words)


def _read_forks(forks: Sequence[Fork]) -> tuple[dict[Words, Fork], dict[tuple[Words, str], float]]:
    kept, changes = {}, {}
    for fork in forks:
        if fork.change == "keep" and (words := tuple(str(fork.value).split())):
            kept[words] = fork
        elif fork.change == "probability" and len(fork.target) == 2:
            changes[tuple(str(fork.target[0]).split()), str(fork.target[1])] = PROBABILITY.read(
                fork.value, Origin(None)
            )
        else:
            raise InputError(say("error.fork", change=fork.change))
    return kept, changes


LESSON = Lesson(card(say.package), say, Input, build)

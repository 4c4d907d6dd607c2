"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tui_nlp.engines.evaluation.significance import METHODS
from tui_nlp.engines.evaluation.tokenizers import TOKENIZERS
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.bleu.files import Files
from tui_nlp.lessons.significance import say
from tui_nlp.lessons.significance.items import Items, typed_scores
from tui_nlp.lessons.significance.run import OUTPUTS, SignificanceRun
from tui_nlp.lessons.significance.trial import Design, Trial
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Number, Numbers, Origin
from tui_nlp.steps.lesson import Lesson, setting

FILES, TYPED = ("test", "baseline", "reference", "metric", "sentence"), ("a", "b", "copies", "sentence")
SCORES, ALPHA = Numbers(Number(-1e9, 1e9)), Number(1e-6, 0.5)
METRICS = ("accuracy", "f1", "bleu", "chrf")
USUAL_RESAMPLES, FEWEST_BY_DEFAULT, MOST_WORK, MOST_STATISTICS = 10_000, 1_000, 10**9, 3 * 10**7


class Method(Choice):
    def read(self, raw: object, origin: Origin) -> str:
        return super().read(str(raw).lower().replace("randomization", "randomisation"), origin)


@dataclass(frozen=True)
class Input:
    a: tuple[float, ...] = setting(SCORES, (), own_input=True, replaces=FILES, hotkey="t")
    b: tuple[float, ...] = setting(SCORES, (), own_input=True, replaces=FILES)
    method: str = setting(Method(*METHODS), "bootstrap", hotkey="m")
    alternative: str = setting(Choice("two-sided", "greater"), "two-sided", hotkey="a")
    resamples: int | None = setting(Integer(1, 10**6), None, hotkey="n")
    copies: int = setting(Integer(1, 1000), 1, hotkey="k")
    alpha: float = setting(ALPHA, 0.05)
    seed: int = setting(Integer(0, 2**53), 0)
    test: Data | None = setting(File(), None, own_input=True, replaces=TYPED)
    baseline: Data | None = setting(File(), None, own_input=True, replaces=TYPED)
    reference: tuple[Data, ...] = setting(Files(), (), own_input=True, replaces=TYPED)
    metric: str = setting(Choice("unset", *METRICS), "unset")
    tokenize: str = setting(Choice("auto", *TOKENIZERS), "auto")
    sentence: int | None = setting(Integer(1), None, display_only=True)


def build(given: Input, forks: Sequence[Fork]) -> SignificanceRun:
    alpha, agreed = given.alpha, {}
    for fork in forks:
        match fork.change, fork.target:
            case "alpha", ():
                alpha = ALPHA.read(fork.value, Origin())
            case "outputs", (int(item),):
                agreed[item - 1] = OUTPUTS.index(Choice(*OUTPUTS).read(fork.value, Origin())) - 1
            case _:
                raise InputError(say("error.fork", change=fork.change[:30]))
    changed = tuple((item, system) for item, system in agreed.items() if system >= 0)
    trial = _trial(replace(given, sentence=None, alpha=Input.alpha), changed)
    return SignificanceRun(trial, alpha, _item(given.sentence - 1, trial.size) if given.sentence else None)


def _item(item: int, size: int) -> int:
    if not 0 <= item < size:
        raise InputError(say("error.no_item", item=item + 1, count=size))
    return item


@lru_cache(maxsize=4)
def _trial(given: Input, agreed: tuple[tuple[int, int], ...]) -> Trial:
    items = _items(given)
    size, columns = len(items.own) * given.copies, items.paired.a.shape[1]
    most = MOST_WORK // (size * (1 + columns // 40))  # drawing an item costs about as much as adding 40 statistics
    resamples = given.resamples or min(USUAL_RESAMPLES, max(most // 4000 * 1000, FEWEST_BY_DEFAULT))
    if size * columns > MOST_STATISTICS:
        raise InputError(say("error.large", items=size, limit=MOST_STATISTICS // columns))
    if resamples > most:
        raise InputError(say("error.work", items=size, limit=most))
    design = Design(given.method, resamples, given.seed, given.alternative == "two-sided")
    return Trial(items, design, given.copies, {_item(item, size): system for item, system in agreed})


def _items(given: Input) -> Items:
    if not (given.test or given.baseline or given.reference):
        if given.metric not in ("unset", "accuracy"):
            raise InputError(say("error.needs_files", metric=given.metric))
        return typed_scores(given.a, given.b)
    if given.a or given.b or not (given.test and given.baseline and given.reference):
        raise InputError(say("error.three_files"))
    if given.metric == "unset":
        raise InputError(say("error.metric", metrics=METRICS))
    from tui_nlp.lessons.significance.files import read_items

    return read_items((given.test, given.baseline), given.reference, given.metric, given.tokenize)


LESSON = Lesson(card(say.package), say, Input, build)

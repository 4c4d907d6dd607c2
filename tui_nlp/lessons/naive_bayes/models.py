"""Counts from a corpus or a saved file, and the model that they give under the reader's forks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from tui_nlp.engines.classifying import naive_bayes
from tui_nlp.engines.classifying.naive_bayes import Counts, Model
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.classifying.corpus import Corpus, Scheme
from tui_nlp.lessons.naive_bayes import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Number, Origin

KIND = "naive-bayes"
ALPHA, PROBABILITY = Number(0, 10**6), Number(0, 1)
TARGETS = {"alpha": 0, "prior": 1, "likelihood": 2, "word": 1}  # how many parts each kind of fork's target has


class Source:
    """A loaded model has counts, but no corpus behind them."""

    def __init__(self, scheme: Scheme, counts: Counts, alpha: float = 1.0, corpus: Corpus | None = None) -> None:
        self.scheme, self.counts, self.alpha, self.corpus = scheme, counts, alpha, corpus
        self.tokens: list[int] = counts.features.sum(axis=1).tolist()


@lru_cache(2)
def learned(corpus: Corpus) -> Source:
    return Source(corpus.scheme, naive_bayes.count(corpus.documents, corpus.labels), corpus=corpus)


@lru_cache(2)
def loaded(data: Data) -> Source:
    from tui_nlp.formats.model_file import Stored, read_model
    from tui_nlp.lessons.classifying.storing import VERSION, scheme_of

    def restore(stored: Stored) -> Source:
        scheme, counts = scheme_of(stored), Counts(stored.arrays["texts"], stored.arrays["features"])
        shape, alpha = (len(scheme.classes), len(scheme.vocabulary)), float(stored.arrays["alpha"])
        whole = all(part.dtype.kind == "i" and 0 <= part.min() <= part.max() < 2**38 for part in counts)
        if (counts.texts.shape, counts.features.shape) != (shape[:1], shape) or not whole or not counts.texts.all():
            raise ValueError("these are not counts")
        if not 0 <= alpha <= ALPHA.high:
            raise ValueError("alpha is out of range")
        return Source(scheme, counts, alpha)

    return read_model(data.raw(), data.name, KIND, VERSION, restore)


class Classifier:
    """A changed prior rescales the others; a changed likelihood stands alone; an ignored word has likelihood 1."""

    def __init__(self, source: Source, alpha: float, forks: Sequence[Fork]) -> None:
        self.source, self.scheme, self.alpha = source, source.scheme, alpha
        for fork in forks:
            if TARGETS.get(fork.change) != len(fork.target):
                raise InputError(say("error.fork", change=fork.change))
            if fork.change == "alpha":
                self.alpha = ALPHA.read(fork.value, Origin())
        self.model: Model = naive_bayes.estimate(source.counts, self.alpha)
        self.priors_changed = False
        self.changed: set[tuple[int, int]] = set()  # likelihoods, by class and feature
        choices = {}
        for fork in forks:
            if fork.change == "prior":
                self._set_prior(_place(self.scheme.classes, fork.target[0]), PROBABILITY.read(fork.value, Origin()))
            elif fork.change == "likelihood":
                place = _place(self.scheme.classes, fork.target[1]), _place(self.scheme.vocabulary, fork.target[0])
                if (value := PROBABILITY.read(fork.value, Origin())) != self.model.likelihood[place]:
                    self.model.likelihood[place] = value
                    self.changed.add(place)
            elif fork.change == "word":
                if fork.value not in ("count", "ignore"):
                    raise InputError(say("error.fork", change=fork.change))
                choices[_place(self.scheme.vocabulary, fork.target[0])] = fork.value
        self.ignored = {feature for feature, choice in choices.items() if choice == "ignore"}
        self.model.likelihood[:, list(self.ignored)] = 1

    def _set_prior(self, label: int, value: float) -> None:
        prior = self.model.prior
        if value != prior[label]:
            prior[:] = self.source.counts.texts if prior[label] == 1 else prior
            prior[label] = 0
            prior[:] *= (1 - value) / prior.sum()
            prior[label], self.priors_changed = value, True


def _place(names: Sequence[str], name: str | int) -> int:
    if str(name) not in names:
        raise InputError(say("error.fork_target", name=str(name)[:30]))
    return names.index(str(name))

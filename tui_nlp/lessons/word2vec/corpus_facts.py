"""Why the numbers that come from the corpus and the settings are what they are."""

from __future__ import annotations

from functools import cache

import numpy as np

from tui_nlp.engines.meaning.corpus import NOISE_POWER
from tui_nlp.engines.meaning.negative_sampling import Ints
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.trainer import Trainer
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Evidence, Fact, Term, apply
from tui_nlp.steps.views import Lazy

AROUND = 8  # words shown on each side of one in a long sentence
SYMBOLS = {"learning_rate": "η₀", "negatives": "k"}


def sentence_around(trainer: Trainer, position: int, reach: int = AROUND) -> list[int]:
    """The positions near one, within its sentence."""
    sentences = trainer.prose.corpus.sentences
    near = range(max(position - reach, 0), min(position + reach + 1, len(sentences)))
    return [other for other in near if sentences[other] == sentences[position]]


def count_fact(trainer: Trainer, word: int) -> Fact:
    corpus = trainer.prose.corpus

    @cache
    def positions() -> Ints:
        return np.flatnonzero(corpus.tokens == word)

    def line(index: int) -> Evidence:
        position = int(positions()[index])
        near = sentence_around(trainer, position)
        tokens = [corpus.words[token] for token in corpus.tokens[near]]
        return Evidence(int(trainer.prose.lines[corpus.sentences[position]]), tokens, [near.index(position)])

    count = int(corpus.counts[word])
    return Fact(("count", word), f"C({corpus.words[word]})", count, evidence=Lazy(count, line))


def noise_fact(trainer: Trainer, word: int) -> Fact:
    plan = trainer.plan
    total = float((plan.corpus.counts[: plan.vocabulary] ** NOISE_POWER).sum())
    expression = count_fact(trainer, word).term() ** NOISE_POWER / Term(total, f"Σ C(w)^{NOISE_POWER}")
    name = f"P({plan.corpus.words[word]})"
    return Fact(("noise", word), name, float(plan.noise[word]), expression, note=say("why.noise"))


def keep_fact(trainer: Trainer, word: int) -> Fact:
    plan = trainer.plan
    fact = Fact(("keep", word), say("name.keep", word=plan.corpus.words[word]), float(plan.keep[word]))
    if word >= plan.vocabulary:
        return fact._replace(note=say("why.too_rare", least=plan.settings.min_count))
    if not plan.settings.subsample:
        return fact._replace(note=say("why.all_kept"))
    frequency, threshold = frequency_fact(trainer, word).term(), Term(plan.settings.subsample, "t")
    expression = apply("min", 1, (apply("√", frequency / threshold) + 1) * threshold / frequency)
    return fact._replace(expression=expression, note=say("why.keep"))


def frequency_fact(trainer: Trainer, word: int) -> Fact:
    count, total = count_fact(trainer, word), int(trainer.plan.corpus.counts[: trainer.plan.vocabulary].sum())
    value = int(trainer.plan.corpus.counts[word]) / total
    return Fact(("frequency", word), "f", value, count.term() / Term(total, "N"), exact=f"{count.value}/{total}")


def setting_fact(trainer: Trainer, step: int, name: str) -> Fact:
    """A setting as it stands at a step, with the knob that changes it from there on."""
    value = getattr(trainer.plan_at(step).settings, name)
    knob = Knob(say(f"knob.{name}"), Fork(step, name, (), value))
    return Fact(("setting", step, name), SYMBOLS[name], value, note=say(f"option.{name}"), knob=knob)


def rate_fact(trainer: Trainer, step: int, chunk: int) -> Fact:
    plan, start = trainer.plan_at(step), setting_fact(trainer, step, "learning_rate").term()
    done = Term(chunk / plan.chunks, say("name.done"), exact=f"{chunk}/{plan.chunks}")
    return Fact(("rate", step, chunk), "η", plan.rate(chunk), start * (Term(1) - done), note=say("why.rate"))

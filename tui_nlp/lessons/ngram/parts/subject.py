"""The one context that the smoothing and entropy parts look at."""

from __future__ import annotations

import numpy as np

from tui_nlp.engines.words.ngram_counts import START, Floats, Gram, followers
from tui_nlp.errors import InputError
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.run import NgramRun
from tui_nlp.lessons.text.sentences import read_typed
from tui_nlp.lessons.text.width import short

MOST_WATCHED = 12


def subject(run: NgramRun) -> tuple[Gram, list[int]]:
    """The context and words that were asked for; else the text's first unseen n-gram with a seen context."""
    facts, text, given, vocabulary = run.facts, run.text, run.given, run.vocabulary
    for word in given.words:
        if word not in vocabulary.numbers and not vocabulary.unknown:
            raise InputError(say("error.word", word=short(word)))
    watched = [word for word in vocabulary.number(given.words).tolist() if vocabulary.outcomes[word]]
    watched = list(dict.fromkeys(watched))[:MOST_WATCHED]
    if given.context is not None:
        typed, history = given.context.rsplit("<s>", 1)[-1].replace("</s>", " "), [START]
        if typed.strip():
            sentences = read_typed(typed, text.sentences.cut, vocabulary.words)
            history += vocabulary.number(sentences.words)[sentences.tokens].tolist()
        return tuple(history[max(len(history) + 1 - run.model.order, 0) :]), watched
    grams = [text.gram(event) for event in range(min(len(text), 50))]
    gram = min(grams, key=lambda gram: (facts.node(gram[:-1]) < 0, facts.node(gram) >= 0, gram[0] == START))
    return gram[:-1], watched or [gram[-1]] * bool(vocabulary.outcomes[gram[-1]])


def counts_after(run: NgramRun, context: Gram) -> Floats:
    """How often each word of the vocabulary follows a context."""
    nodes, words = followers(run.model.keys, context)
    counts = np.zeros(len(run.vocabulary.words))
    counts[words] = run.facts.counted.levels[len(context)].counts[nodes]
    return counts

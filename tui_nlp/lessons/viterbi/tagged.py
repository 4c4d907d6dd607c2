"""A trained tagger with one sentence, as the model of a trellis: each probability leads to its counts."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.sequences.tagger import RARE, Lookalikes, Tagger, number
from tui_nlp.engines.words.split import split_words
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.text.chinese import HAN, is_chinese
from tui_nlp.lessons.trellis.counts import Corpus, Tally, estimate
from tui_nlp.lessons.trellis.lattice import check_size
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.lessons.viterbi import say
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Ref


def words_of(text: str, tagger: Tagger, train: Data | None) -> list[str]:
    """Typed text as words. Chinese is segmented, unless it was typed with spaces between its words."""
    if not re.search(f"[{HAN}]", text) or re.search(f"[{HAN}]\\s+[{HAN}]", text):
        return split_words(text)
    from tui_nlp.lessons.segment.models import segment_text

    own = train is not None and not train.is_starter and is_chinese(" ".join(tagger.words[:200]))
    return segment_text(text, train if own else None)


class TaggerHmm(Hmm):
    conditional = True

    def __init__(self, tagger: Tagger, corpus: Corpus | None, words: Sequence[str]) -> None:
        check_size(len(words), len(tagger.tags))
        self.tagger, self.states, self.observations = tagger, tagger.tags, tuple(words)
        self.start, self.transition, self.emission = tagger.start, tagger.transition, tagger.emission(words)
        self.tally = Tally(tagger.tags, tagger.words, tagger.counts, corpus)
        self.baseline = [tagger.tags[tag] for tag in tagger.most_frequent(number([words])).tolist()]

    def about(self, t: int) -> Text:
        source, word = self.tagger.source(self.observations[t]), self.word(t)
        if isinstance(source, Lookalikes):
            return say("unseen.shape", word=word, group=_describe(source))
        if source is None:
            return say("unseen.add_k" if self.emission[t].any() else "unseen.none", word=word)
        known = self.tagger.words[source]
        return "" if known == self.observations[t] else say("unseen.lower", word=word, known=known[:20])

    def explain(self, ref: Ref) -> Fact:
        tally, k, outcomes = self.tally, self.tagger.k, len(self.states)
        if ref[0] == "count":
            return tally.explain(ref)
        if ref[0] == "baseline":
            return self._commonest(int(ref[1]))
        if ref[0] == "unseen":
            return self._unseen(int(ref[1]), int(ref[2]))
        if ref[0] == "start":
            part, whole = tally.term("starts", ref[1]), tally.term("sentences")
        elif ref[0] == "transition":
            part, whole = tally.term("pairs", *ref[1:]), tally.term("followed", ref[1])
        else:
            part, whole = self.emitted(int(ref[1]), int(ref[2])), tally.term("state", ref[2])
            k, outcomes = k if self.tagger.unknown == "add-k" else 0, len(self.tagger.words) + 1
        fact = estimate(ref, self.name(ref), self.probability(ref), part, whole, k, outcomes)
        if ref[0] == "emission":
            return fact._replace(note=say("outcomes.words", n=outcomes) if k else self.about(int(ref[1])))
        return fact._replace(note=say("outcomes.tags", n=outcomes)) if k else fact

    def emitted(self, t: int, state: int) -> Term:
        """The count behind an emission probability."""
        source = self.tagger.source(self.observations[t])
        if isinstance(source, int):
            return self.tally.term("emits", state, source)
        count = int(self.tagger.emission_counts([self.observations[t]])[0, state])
        name = f"{self.word(t)}/{self.states[state]}"
        return Term(count, f"C({name})" if source is None else say("unseen.count", name=name), ("unseen", t, state))

    def _commonest(self, t: int) -> Fact:
        """The count that decides the baseline's tag: among the word's own, or for an unseen word among all."""
        word, counts = self.tagger.index.get(self.observations[t]), self.tagger.counts.emission
        tags, term = counts.sum(axis=1) if word is None else counts[:, word], self.tally.term
        leading = [tag for tag in np.argsort(-tags, kind="stable")[:4].tolist() if tags[tag]]
        rivals = [term("state", tag) if word is None else term("emits", tag, word) for tag in leading]
        note = say(
            "baseline.unseen" if word is None else "baseline.seen", word=self.word(t), tag=self.states[leading[0]]
        )
        return Fact(("baseline", t), say("baseline.count"), int(tags.max()), apply("max", *rivals), note=note)

    def _unseen(self, t: int, state: int) -> Fact:
        term, source = self.emitted(t, state), self.tagger.source(self.observations[t])
        fact = Fact(("unseen", t, state), term.name, term.value, note=say("unseen.none", word=self.word(t)))
        if not isinstance(source, Lookalikes):
            return fact
        fact = fact._replace(note=say("unseen.counted", group=_describe(source), rare=RARE, tag=self.states[state]))
        if (corpus := self.tally.corpus) is None:
            return fact
        counted = (corpus.states == state) & np.isin(corpus.symbols, self.tagger.groups[source])
        return fact._replace(evidence=self.tally.evidence(counted))


def _describe(group: Lookalikes) -> Text:
    shape = say(f"shape.{group.shape}")
    return say("shape.ending", shape=shape, suffix=group.suffix) if group.suffix else shape

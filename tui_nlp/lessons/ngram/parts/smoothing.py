"""Smoothing: one context's probability is taken from the words that were seen, and handed out again."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import ngram_smoothing as engine
from tui_nlp.engines.words.ngram import METHODS
from tui_nlp.engines.words.ngram_counts import START, Gram, followers
from tui_nlp.engines.words.ngram_model import distribution, likeliest
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.corpus import read_typed
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.lessons.ngram.tallies import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Role, Row, Table

SEEN, SHOWN, MOST_WATCHED = 3, 5, 12
RAW, TAKE, SHARES, GIVE = range(4)  # the first steps; GIVE is repeated for each word, and the sum comes last
PREDECESSORS = 3


class Smoothing(NgramRun):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.method, self.context, watched = self.facts.how.method, *self._subject()
        nodes, words = followers(self.model.keys, self.context)
        self.counts = np.zeros(len(self.vocabulary.words))
        self.counts[words] = self.facts.counted.levels[len(self.context)].counts[nodes]
        self.seen, self.after = self.counts > 0, distribution(self.model, self.context)
        frequent = likeliest(self.facts.counted.levels[0].counts * ~self.seen * 1.0, SHOWN).tolist()
        others = [*likeliest(self.counts, SEEN if frequent else SHOWN).tolist(), *frequent]
        shown = list(dict.fromkeys([*watched, *others]))[: max(SHOWN, len(watched))]
        self.words = sorted(shown, key=lambda word: (-self.counts[word], word not in watched))
        self.watched, self.before = watched, dict[int, list[str]]()

    def _subject(self) -> tuple[Gram, list[int]]:
        """The context and words that were asked for; else the text's first unseen n-gram with a seen context."""
        facts, text = self.facts, self.text
        for word in self.given.words:
            if word not in self.vocabulary.numbers and not self.vocabulary.unknown:
                raise InputError(say("error.word", word=short(word)))
        watched = [word for word in self.vocabulary.number(self.given.words).tolist() if self.vocabulary.outcomes[word]]
        watched = list(dict.fromkeys(watched))[:MOST_WATCHED]
        if self.given.context is not None:
            typed, history = self.given.context.rsplit("<s>", 1)[-1].replace("</s>", " "), [START]
            if typed.strip():
                sentences = read_typed(typed, text.sentences.cut, self.vocabulary.words)
                history += self.vocabulary.number(sentences.words)[sentences.tokens].tolist()
            return tuple(history[max(len(history) + 1 - self.model.order, 0) :]), watched
        grams = [text.gram(event) for event in range(min(len(text), 50))]
        gram = min(grams, key=lambda gram: (facts.node(gram[:-1]) < 0, facts.node(gram) >= 0, gram[0] == START))
        return gram[:-1], watched or [gram[-1]] * bool(self.vocabulary.outcomes[gram[-1]])

    def __len__(self) -> int:
        return GIVE + len(self.words) + 1

    def phases(self) -> list[int]:
        return [RAW, TAKE, SHARES, GIVE, len(self) - 1]

    def step(self, index: int) -> Step:
        picture = Column(self._words(index), Row(self._mass(index), self._shares(index)), Extra(self._origins(index)))
        narration, formula = self._caption(index)
        options = [
            Option(say(f"method.{method}"), Fork(index, "smoothing", (), method), chosen=method == self.method)
            for method in METHODS
        ]
        link = Link(say("link.estimate"), {"part": "estimate"}) if index == TAKE else None
        decision = Decision(say("ask.smoothing"), options)
        return Step(picture, narration, formula, self._anchor(index), decision, self.facts.knobs(index), link)

    def _anchor(self, index: int) -> Anchor:
        levels, length = self.facts.counted.levels, len(self.context)
        if index == SHARES and "kneser-ney" in self.method and length:
            call = partial(engine.continuation_counts, levels[length - 1], levels[length])
            return Anchor(engine.continuation_counts, "different", call)
        return self.estimating(length + 1, "weight" if index in (TAKE, SHARES) else "probability")

    def _caption(self, index: int) -> tuple[Text, Fact]:
        facts, context = self.facts, self.context
        total, unseen = number(facts.total(*context)), self.vocabulary.size - int(self.seen.sum())
        family = "kneser-ney" if "kneser-ney" in self.method else self.method
        about = say("smooth.after", context=facts.spell(context)) if context else say("smooth.anywhere")
        if index == RAW:
            key = "raw" if total else "raw_unseen"
            narration = say(f"smooth.{key}", about=about, seen=int(self.seen.sum()), unseen=unseen)
            return narration, facts.ratio(*context, self.words[0])
        if index == TAKE:
            is_freed = number(self.pool(TAKE)) > 1e-12 or self.method in ("mle", "stupid-backoff")
            key = "take.all" if not total else f"take.{self.method}" if is_freed else "take.none"
            formula = self.pool(TAKE) if self.method in ("katz", "stupid-backoff") else facts.weight(*context)
            return say(f"smooth.{key}", freed=number(self.pool(TAKE))), formula
        if index == SHARES:
            key = family if context or family in ("mle", "stupid-backoff") else "add-k"
            return say(f"smooth.shares.{key}", size=self.vocabulary.size), self._lower(self._example())
        if index == len(self) - 1:
            key = "sum" if facts.learned.is_distribution else "not_sum"
            return say(f"smooth.{key}", unseen=unseen, mass=self.mass(index, 0).value), self.whole()
        word = self.words[index - GIVE]
        before, after = number(facts.ratio(*context, word)), float(self.after[word])
        key = "zero" if not after else "unseen" if not self.seen[word] else "loses" if after < before else "gains"
        key = "same" if after and abs(after - before) < 1e-12 else key
        return say(f"smooth.{key}", word=facts.spell([word]), before=before, after=after), facts.p(*context, word)

    def _example(self) -> int:
        return next((word for word in self.watched if not self.seen[word]), self.words[-1])

    def _lower(self, word: int) -> Fact:
        if self.method == "stupid-backoff":
            shorter = [(*self.context[start:], word) for start in range(1, len(self.context))]
            return self.facts.ratio(*next((gram for gram in shorter if self.facts.node(gram) >= 0), (word,)))
        return self.facts.lower((*self.context, word))

    def _done(self, index: int) -> list[int]:
        return self.words[: max(index - GIVE + 1, 0)]

    def _words(self, index: int) -> Bars:
        facts, done, bars = self.facts, self._done(index), []
        for row, word in enumerate(self.words):
            gram, is_active = (*self.context, word), row == index - GIVE
            raw, kept, given, p = facts.ratio(*gram), facts.kept(*gram), facts.given(*gram), facts.p(*gram)
            later = Cell("·", Role.PENDING)
            cells = [Cell(facts.spell([word]), Role.ACTIVE if is_active else Role.PLAIN), cell(facts.count(*gram))]
            cells += [cell(raw, Role.MUTED if index else Role.PLAIN), cell(kept) if index else later]
            cells += [cell(given), cell(p, Role.ACTIVE if is_active else Role.PLAIN)] if word in done else [later] * 2
            role = Role.ACTIVE if is_active else Role.PLAIN if self.seen[word] else Role.CHOSEN
            bars.append(Bar(cells, number(p if word in done else kept if index else raw), role))
        columns = [say(f"column.{name}") for name in ("word", "count", "raw", "kept", "given")]
        title = say("score.after", context=facts.spell(self.context)) if self.context else say("score.next")
        tallest = max(self.counts.max() / max(self.counts.sum(), 1), self.after[self.words].max())
        focus = min(max(index - GIVE, 0), len(bars) - 1)
        return Bars(title, bars, [*columns, "P"], float(tallest), focus, (9, 5, 7, 7, 7, 7), note_width=0)

    def _kept(self) -> float:
        """What the seen words keep, all together."""
        if not self.seen.any():
            return 0.0
        if self.method in ("katz", "stupid-backoff"):
            return float(self.after[self.seen].sum())
        return 1 - number(self.facts.weight(*self.context))

    def mass(self, index: int, seen: int) -> Fact:
        """The probability that the seen or the unseen words have at a step."""
        if index == len(self) - 1:
            value = float(self.after @ (self.seen == seen))
        else:
            done = [word for word in self._done(index) if self.seen[word] == seen]
            value = seen * (self._kept() if index else float(self.seen.any()))
            value += sum(number(self.facts.given(*self.context, word)) for word in done)
        name = say("smooth.seen_words" if seen else "smooth.unseen_words")
        return Fact(("part", "mass", index, seen), name, value, note=say("smooth.mass_note"))

    def pool(self, index: int) -> Fact:
        left = apply("-", 1, self.mass(index, 1).term(), self.mass(index, 0).term())
        ref, value = ("part", "pool", index), round(1 - number(self.mass(index, 1)) - number(self.mass(index, 0)), 12)
        if self.method == "stupid-backoff":
            return Fact(ref, say("name.freed"), 0.0, note=say("note.nothing_freed"))
        return Fact(ref, say("name.freed"), value, left if value else Term(0.0))

    def whole(self) -> Fact:
        parts = self.mass(len(self) - 1, 1).term() + self.mass(len(self) - 1, 0).term()
        return Fact(("part", "whole"), "Σ P", float(self.after.sum()), parts)

    def _mass(self, index: int) -> Bars:
        rows = (self.mass(index, 1), Role.PLAIN), (self.pool(index), Role.AT_RISK), (self.mass(index, 0), Role.CHOSEN)
        bars = [Bar([Cell(fact.name), cell(fact)], number(fact), role) for fact, role in rows]
        return Bars(say("smooth.mass"), bars, maximum=1.0, widths=(6, 7), note_width=0)

    def _shares(self, index: int) -> Table:
        """How the freed probability is divided, for the words that matter most."""
        facts, words = self.facts, list(dict.fromkeys([*self.watched, *self.words]))
        continues = bool(self.context) and "kneser-ney" in self.method
        active = self.words[index - GIVE] if GIVE <= index < len(self) - 1 else None
        rows = []
        for word in words:
            shorter, role = (*self.context[1:], word), Role.READ if word == active else Role.PLAIN
            found = [facts.count(*shorter), *[facts.used(*shorter)] * continues]
            row = [
                *map(cell, found),
                cell(self._lower(word), Role.ACTIVE if index == SHARES and word == self._example() else role),
            ]
            rows.append(row if index >= SHARES else [Cell("", Role.PENDING)] * len(row))
        columns = [say("column.count"), *[say("column.different")] * continues, say("column.share")]
        labels, focus = [Cell(facts.spell([word])) for word in words], (words.index(active) if active else 0, 0)
        return Table("", list(map(Cell, columns)), labels, rows, focus, width=5)

    def _origins(self, index: int) -> Table:
        """The different words that come before each word."""
        levels, rows = self.facts.counted.levels, []
        bigrams = levels[1] if len(levels) > 1 else None
        for word in self.words if bigrams else ():
            before = self._predecessors(word)
            rows.append([Cell("  ".join(before), Role.MUTED if index != SHARES else Role.READ)])
        labels = [Cell(self.facts.spell([word])) for word in self.words[: len(rows)]]
        return Table(say("smooth.before") if rows else "", (), labels, rows, align="l", least_rows=len(rows))

    def _predecessors(self, word: int) -> list[str]:
        if word not in self.before:
            bigrams = self.facts.counted.levels[1]
            nodes = np.flatnonzero(bigrams.suffix == word)
            best = nodes[likeliest(bigrams.counts[nodes] * 1.0, PREDECESSORS)].tolist()
            found = [f"{self.facts.spell([bigrams.context[node]])} ×{bigrams.counts[node]}" for node in best]
            self.before[word] = found + ["…"] * (len(nodes) > PREDECESSORS)
        return self.before[word]

    def result(self) -> dict[str, Any]:
        words, context = self.vocabulary.words, self.context
        found: dict[str, Any] = {
            "context": [words[word] for word in context],
            "probability": {words[word]: float(self.after[word]) for word in self.words},
            "backoff_weight": self.facts.weight(*context).value,
            "total": self.whole().value,
        }
        if context and "kneser-ney" in self.method:
            found["p_continuation"] = {words[word]: self._lower(word).value for word in self.words}
        return super().result() | found

    def cost(self, original: Any, index: int) -> Cost:
        before, after = (run.mass(len(run) - 1, 0).value for run in (original, self))
        return Cost(say("cost.smooth", before=before, after=after, text=super().cost(original, index).summary))


start = Smoothing

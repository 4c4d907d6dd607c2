"""Smoothing: one context's probability is taken from the words that were seen, and handed out again."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import ngram_smoothing as engine
from tui_nlp.engines.words.ngram_model import distribution, likeliest
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.chain import brief
from tui_nlp.lessons.ngram.concordance import concordance
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.parts.subject import counts_after, subject
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.formula import Fact, Term, apply, evaluate
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Arrow, Bar, Bars, Cell, Column, Extra, Role, Row, Table, TokenLine, Tokens

SEEN, SHOWN = 3, 5
RAW, TAKE, SHARES, GIVE = range(4)  # the first steps; GIVE is repeated for each word, and the sum comes last
PREDECESSORS, LINES = 6, 4
COLUMNS = ("raw", "kept", "share", "given", "p")


class Smoothing(NgramRun):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.method, self.context, watched = self.facts.how.method, *subject(self)
        self.counts = counts_after(self, self.context)
        self.seen, self.after = self.counts > 0, distribution(self.model, self.context)
        frequent = likeliest(self.facts.counted.levels[0].counts * ~self.seen * 1.0, SHOWN).tolist()
        others = [*likeliest(self.counts, SEEN if frequent else SHOWN).tolist(), *frequent]
        shown = list(dict.fromkeys([*watched, *others]))[: max(SHOWN, len(watched))]
        self.words = sorted(shown, key=lambda word: (-self.counts[word], word not in watched))
        self.watched, self.before = watched, dict[int, list[str]]()

    def __len__(self) -> int:
        return GIVE + len(self.words) + 1

    def phases(self) -> list[int]:
        return [RAW, TAKE, SHARES, GIVE, len(self) - 1]

    def step(self, index: int) -> Step:
        lines = concordance(self.facts, self.context, self._active(index), LINES)
        picture = Column(
            Row(self._flow(index), Extra(Column(self._histogram(RAW), self._histogram(index, is_now=True)))),
            Row(self._mass(index), self._origins(index) if self.model.order > 1 else lines),
            *[Extra(lines)] * (self.model.order > 1),
        )
        narration, formula = self._caption(index)
        link = Link(say("link.estimate"), {"part": "estimate"}) if index == TAKE else None
        decision = self.choose_smoothing(index)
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
        _, kept, _, given, p = self._row(word)
        numbers = {"before": before, "after": after, "kept": kept.value, "given": given.value}
        return say(f"smooth.{key}", word=facts.spell([word]), **numbers), p

    def _example(self) -> int:
        return next((word for word in self.watched if not self.seen[word]), self.words[-1])

    def _lower(self, word: int) -> Fact:
        if self.method == "stupid-backoff":
            shorter = [(*self.context[start:], word) for start in range(1, len(self.context))]
            return self.facts.ratio(*next((gram for gram in shorter if self.facts.node(gram) >= 0), (word,)))
        return self.facts.lower((*self.context, word))

    def _done(self, index: int) -> list[int]:
        return self.words[: max(index - GIVE + 1, 0)]

    def _active(self, index: int) -> int | None:
        return self.words[index - GIVE] if GIVE <= index < len(self) - 1 else None

    def _row(self, word: int) -> list[Fact]:
        facts, gram = self.facts, (*self.context, word)
        return [facts.ratio(*gram), facts.kept(*gram), self._lower(word), facts.given(*gram), facts.p(*gram)]

    def rest(self, column: int) -> Fact:
        """A column's sum over the words that are not shown."""
        whole = float(self.after.sum())
        totals = {"raw": float(self.seen.any()), "kept": self._kept(), "given": whole - self._kept(), "p": whole}
        shown = (self._row(word)[column].term() for word in self.words)
        left = apply("-", Term(totals[COLUMNS[column]], say("column.total")), *shown)
        fact = Fact(("part", "rest", column), say("name.others"), evaluate(left), left, say("rule.others"))
        return fact._replace(value=round(number(fact), 12) + 0.0)

    def _flow(self, index: int) -> Table:
        """Probability flows from the seen words into a pool, and from there to each word by its share."""
        active, is_last, done = self._active(index), index == len(self) - 1, self._done(index)
        later, labels, rows = Cell("", Role.PENDING), [], []
        for word in self.words:
            roles = [Role.PLAIN] * (len(COLUMNS) if word in done else min(index, SHARES) + 1)
            if word == active:
                roles[1:] = Role.READ, Role.READ, Role.PLAIN, Role.ACTIVE
            elif index == SHARES and word == self._example():
                roles[-1] = Role.ACTIVE
            cells = [Cell(brief(fact), role, fact.ref) for fact, role in zip(self._row(word), roles, strict=False)]
            rows.append(cells + [later] * (len(COLUMNS) - len(cells)))
            labels.append(Cell(self.facts.spell([word]), Role.ACTIVE if word == active else Role.PLAIN))
        if others := self.vocabulary.size - len(self.words):
            rests = {column: self.rest(column) for column in (0, 1, 3, 4) if is_last or column <= min(index, TAKE)}
            cells = [Cell(brief(rests[at]), ref=rests[at].ref) if at in rests else later for at in range(len(COLUMNS))]
            rows.append([*cells[:2], Cell(""), *cells[3:]])
            labels.append(Cell(say("sample.others", count=others)))
        pool = self.pool(TAKE)
        role = Role.ACTIVE if index == TAKE else Role.PLAIN if active is None else Role.READ
        rows.append([Cell(""), Cell(brief(pool), role, pool.ref) if index else later, *[Cell("")] * 3])
        labels.append(Cell(pool.name))
        columns = [Cell(say(f"column.{name}")) for name in COLUMNS]
        title = say("score.after", context=self.facts.spell(self.context)) if self.context else say("score.next")
        focus = (0 if active is None else self.words.index(active), 0)
        arrows = partial(self._arrows, index, len(rows) - 1)
        return Table(title, columns, labels, rows, focus, 7, arrows=arrows, least_rows=min(len(rows), SHOWN + 1))

    def _arrows(self, index: int, pool: int, column: int) -> list[Arrow]:
        is_freed, name = number(self.pool(TAKE)) > 0, COLUMNS[column]
        now = index - GIVE if index < len(self) - 1 else None
        givers = [row for row, word in enumerate(self.words) if self.seen[word]]
        givers += [len(self.words)] * (len(givers) < int(self.seen.sum()))
        takers = [row for row, word in enumerate(self.words) if self.facts.given(*self.context, word).value]
        takers += [len(self.words)] * (pool > len(self.words) and self.rest(COLUMNS.index("given")).value != 0)
        if name == "kept" and index >= TAKE:
            role = Role.AT_RISK if index == TAKE else Role.MUTED
            taken = [Arrow(row, pool, role) for row in givers if is_freed]
            return [Arrow(row, row, Role.MUTED) for row in givers] + taken
        if name == "share" and index >= SHARES and is_freed:
            return [Arrow(pool, row, Role.CHOSEN if row == now else Role.MUTED) for row in takers]
        if name in ("given", "p"):
            reached = [row for row in takers if row <= index - GIVE]
            return [Arrow(row, row, Role.CHOSEN if row == now else Role.MUTED) for row in reached]
        return []

    def _histogram(self, index: int, is_now: bool = False) -> Bars:
        bars, done = [], self._done(index)
        for word in self.words:
            raw, kept, _, _, p = self._row(word)
            role = Role.ACTIVE if word == self._active(index) else Role.PLAIN if self.seen[word] else Role.CHOSEN
            bars.append(
                Bar([Cell(self.facts.spell([word]))], number(p if word in done else kept if index else raw), role)
            )
        tallest = max(self.counts.max() / max(self.counts.sum(), 1), self.after[self.words].max())
        return Bars(say("smooth.now" if is_now else "smooth.unsmoothed"), bars, maximum=float(tallest), note_width=0)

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

    def _origins(self, index: int) -> Tokens:
        """The different words that come before each word: what Kneser-Ney's shares count."""
        words = list(dict.fromkeys([*self.watched, *self.words]))
        now = self._example() if index == SHARES else self._active(index)
        role = Role.READ if "kneser-ney" in self.method else Role.PLAIN
        lines = []
        for word in words:
            chips = [Cell(before, role if word == now else Role.MUTED) for before in self._predecessors(word)]
            lines.append(TokenLine(Cell(self.facts.spell([word])), chips))
        focus = 0 if now is None else words.index(now)
        return Tokens(say("smooth.before"), lines, focus, width=40, height=3, most_width=76, most_height=SHOWN)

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

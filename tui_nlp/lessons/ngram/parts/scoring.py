"""Scoring: the chain rule word by word, then cross-entropy and perplexity."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.words import ngram_model as engine
from tui_nlp.engines.words.ngram_counts import START, UNKNOWN, Floats, Gram
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.chain import Chain, brief
from tui_nlp.lessons.ngram.concordance import concordance
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.grid import Grid, grid_pages
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Role, Row, Table

CANDIDATES, LINES = 5, 6
LABEL = 8  # cells for a candidate, which leave the table of counts its room
TOTALS = ("product", "cross_entropy", "perplexity")


class Scoring(NgramRun):
    """Step t scores event t − 1; the three totals follow."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.chain, self.pages, bits = Chain(self.text), grid_pages(self.text), self.text.bits
        self.tallest = max(float(bits[np.isfinite(bits)].max(initial=0)), 1.0)
        self.tallest *= 2 if np.isinf(bits).any() else 1  # only an infinite bar fills its track
        self.widest = max(cell_len(self.text.word(event)) for event in range(min(len(self.text), 64)))

    def __len__(self) -> int:
        return 1 + len(self.text) + len(TOTALS)

    def phases(self) -> list[int]:
        return [0, 1, len(self.text) + 1]

    def step(self, index: int) -> Step:
        text, knobs = self.text, self.facts.knobs(index)
        if index > len(text):
            return self._total(index - len(text) - 1)._replace(knobs=knobs)
        event = max(index - 1, 0)
        gram = text.gram(event)
        p = engine.distribution(self.model, gram[:-1])
        picture = self._picture(index, p)
        if not index:
            narration = say("score.start" if self.model.order > 1 else "score.start_unigram", back=self.model.order - 1)
            return Step(picture, narration, self.facts.size(), self.predicting(gram[:-1]), knobs=knobs)
        link = Link(say("link.smooth"), self._closer(gram)) if self.facts.learned.counted else None
        formula, anchor = text.probability(event), self.estimating(len(gram))
        return Step(picture, self._narration(event), formula, anchor, self._decision(index, gram, p), knobs, link)

    def _closer(self, gram: Gram) -> dict[str, object]:
        words = [self.vocabulary.words[word] for word in gram]
        return {"part": "smooth", "context": " ".join(words[:-1]), "words": words[-1:]}

    def _picture(self, index: int, p: Floats) -> Picture:
        event = max(index - 1, 0)
        chain, gram = self.chain.view(index - 1), self.text.gram(event)
        grid = Grid(self.text, self.pages.of(event), event, index > 0)
        candidates, surprisals = self._candidates(gram, p, index > 0), self._surprisals(index)
        if not self.facts.learned.counted:
            return Column(chain, Row(grid.probabilities(), candidates), Extra(surprisals))
        lines = concordance(self.facts, gram[:-1] if index else (), gram[-1] if index else None, LINES)
        more = Extra(Row(grid.probabilities(), surprisals))
        if not index and len(self.facts.counted.starts) <= LINES:  # first, where the counts come from
            return Column(chain, Row(grid.counts(), lines._replace(width=46, height=LINES + 1)), more)
        return Column(chain, Row(grid.counts(), candidates), more, Extra(lines))

    def _surprisals(self, index: int) -> Bars:
        text, now = self.text, index - 1
        reach = len(text.gram(now)) - 1 if 0 <= now < len(text) else 0

        def bar(event: int) -> Bar:
            if event > now:
                return Bar([Cell(text.word(event), Role.MUTED), *[Cell("·", Role.PENDING)] * 2], 0)
            role = Role.ACTIVE if event == now else Role.READ if event >= now - reach else Role.PLAIN
            bits, is_unknown = float(text.bits[event]), text.stream[text.positions[event]] == UNKNOWN
            ink = Role.WRONG if math.isinf(bits) else Role.ACTIVE if event == now else Role.PLAIN
            cells = [
                Cell(text.word(event), role),
                Cell(float(text.p[event]), ink, ("text", "probability", event)),
                Cell(round(bits, 2), Role.WRONG if math.isinf(bits) else Role.PLAIN, ("text", "surprisal", event)),
            ]
            note = say("forced") if event in text.forced else "<UNK>" if is_unknown else ""
            return Bar(cells, min(bits, self.tallest), ink, note)

        has_notes = bool(text.forced) or (len(text) < 10_000 and bool((text.stream == UNKNOWN).any()))
        columns, focus = (say("column.word"), "P", say("column.bits")), min(max(now, 0), len(text) - 1)
        bars, widths = Lazy(len(text), bar), (self.widest, 8, 5)
        return Bars(say("score.title"), bars, columns, self.tallest, focus, widths, note_width=6 * has_notes)

    def _candidates(self, gram: Gram, p: Floats, revealed: bool) -> Bars:
        words = engine.likeliest(p, CANDIDATES).tolist()
        if revealed and gram[-1] not in words:
            words = [*words[: CANDIDATES - 1], gram[-1]]
        bars = []
        for word in words:
            role = Role.PLAIN if word != gram[-1] or not revealed else Role.CHOSEN if p[word] else Role.WRONG
            figure = Cell(format_number(float(p[word]), 3), ref=("p", *gram[:-1], word))
            bars.append(Bar([Cell(short(self.vocabulary.words[word], LABEL), role), figure], float(p[word]), role))
        if self.vocabulary.size > self.vocabulary.outcomes[words].sum():
            rest = float(np.delete(p, words).sum())
            bars.append(Bar([Cell(say("score.others"), Role.MUTED), Cell(format_number(rest, 3))], rest, Role.MUTED))
        if self.facts.learned.is_distribution:
            spread = Cell(round(engine.entropy(p), 2), Role.MUTED, ("entropy", *gram[:-1]))
            bars.append(Bar([Cell(say("score.entropy"), Role.MUTED), spread], 0, Role.MUTED))
        focus = words.index(gram[-1]) if revealed else 0
        height = CANDIDATES + 2
        title = say("score.next") if len(gram) == 1 else say("score.after", context=self.facts.spell(gram[:-1])[-20:])
        return Bars(title, bars, (), None, focus, (LABEL, 7), height, 0)

    def _narration(self, event: int) -> Text:
        facts, gram, method = self.facts, self.text.gram(event), self.facts.how.method
        words: dict[str, Text] = {"word": self.text.word(event), "context": facts.spell(gram[:-1])}
        words["gram"] = facts.spell(gram)
        bits = round(float(self.text.bits[event]), 2)
        product = self.text.so_far(event)
        key = "product_zero" if not product.value else "product_so_far" if event else "product_first"
        key = "product_underflow" if not product.value and self.text.p[: event + 1].all() else key
        words["then"] = say(f"score.{key}", product=brief(product), bits=bits)
        if not self.vocabulary.outcomes[gram[-1]]:
            return say("score.closed", size=self.vocabulary.size, **words)
        if math.isinf(bits):
            return say("score.zero", **words)
        if gram[-1] == UNKNOWN:
            return say("score.unknown", size=self.vocabulary.size, **words)
        if method == "loaded":
            return say("score.listed" if facts.node(gram) >= 0 else "score.unlisted", **words)
        count, total = number(facts.count(*gram)), number(facts.total(*gram[:-1]))
        if not total:
            key = "undefined" if method == "mle" else "flat" if method == "add-k" else "unseen_context"
        elif not count:
            key = "added" if method == "add-k" else "backed_off"
        else:
            key = "unigram" if len(gram) == 1 else "opens" if gram[-2] == START else "seen"
        return say(f"score.{key}", count=count, total=total, **words)

    def _decision(self, index: int, gram: Gram, p: Floats) -> Decision:
        words = dict.fromkeys([*engine.likeliest(p, CANDIDATES).tolist(), gram[-1]])
        options = [
            Option(
                self.facts.spell([word]),
                Fork(index, "word", (index,), self.vocabulary.words[word]),
                say("option_note", p=float(p[word])),
                chosen=word == gram[-1],
            )
            for word in words
            if self.vocabulary.outcomes[word]
        ]
        return Decision(say("ask.word", place=index), options)

    def _total(self, stage: int) -> Step:
        text, size = self.text, self.vocabulary.size
        totals = [text.product(), text.cross_entropy(), text.perplexity()]
        roles = [Role.ACTIVE if row == stage else Role.PLAIN if row < stage else Role.PENDING for row in range(3)]
        labels = [Cell(say(f"score.row.{name}")) for name in TOTALS]
        rows = [[cell(fact, role)] for fact, role in zip(totals, roles, strict=True)]
        value, worst = number(totals[2]), int(text.bits.argmax())
        model = Bar([Cell(say("score.this_model")), cell(totals[2], Role.ACTIVE)], min(value, 2 * size), Role.ACTIVE)
        bars = [model if stage == 2 else Bar([model.cells[0], Cell("·", Role.PENDING)], 0)]
        bars.append(Bar([Cell(say("score.guessing")), cell(self.facts.size())], size, Role.MUTED))
        choices = Bars(say("score.choices"), bars, widths=(10, 6), note_width=0)
        table = Table(say("score.whole"), (), labels, rows, width=8)
        key = "infinite" if math.isinf(value) and stage else "not_distribution"
        key = key if key == "infinite" or (stage == 2 and not self.facts.learned.is_distribution) else TOTALS[stage]
        words = {"value": totals[stage].value, "events": len(text), "size": size, "word": text.word(worst)}
        anchor = Anchor(
            engine.perplexity, "choices" if stage == 2 else "mean_bits", partial(engine.perplexity, text.bits)
        )
        surprisals = self._surprisals(len(text) + 1 + self.model.order)._replace(focus=worst)
        grid, counted = Grid(text, self.pages.of(worst), worst, False), self.facts.learned.counted
        tables = Row(grid.counts(), grid.probabilities()) if counted else grid.probabilities()
        chain = self.chain.view(len(text) + (stage > 0))
        picture = Column(chain, Row(surprisals, Column(table, choices)), Extra(tables))
        return Step(picture, say(f"score.{key}", **words), totals[stage], anchor)


start = Scoring

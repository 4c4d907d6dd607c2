"""Scoring: the chain rule word by word, then cross-entropy and perplexity."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from tui_nlp.engines.words import ngram_model as engine
from tui_nlp.engines.words.ngram_counts import START, UNKNOWN, Floats, Gram, occurrences
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Extra,
    Lazy,
    Picture,
    Role,
    Row,
    Table,
    TokenLine,
    Tokens,
    View,
)  # fmt: skip

CANDIDATES, LINES = 6, 8
SEARCHED = 300_000  # tokens of the corpus in which the side panel looks for the context
SHOWN_WHOLE = 100  # tokens
TOTALS = ("product", "cross_entropy", "perplexity")


class Scoring(NgramRun):
    """Step t scores event t − 1; the three totals follow."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        bits = self.text.bits
        self.tallest = max(float(bits[np.isfinite(bits)].max(initial=0)), 1.0)
        self.tallest *= 2 if np.isinf(bits).any() else 1  # only an infinite bar fills its track
        self.widest = max(len(self.text.word(event)) for event in range(min(len(self.text), 64)))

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
        picture = self._picture(index, self._candidates(gram, p, index > 0), self._ladder(gram, index > 0), gram)
        if not index:
            narration = say("score.start" if self.model.order > 1 else "score.start_unigram", back=self.model.order - 1)
            return Step(picture, narration, self.facts.size(), self.predicting(gram[:-1]), knobs=knobs)
        link = Link(say("link.smooth"), self._closer(gram)) if self.facts.learned.counted else None
        formula, anchor = text.probability(event), self.estimating(len(gram))
        return Step(picture, self._narration(event), formula, anchor, self._decision(index, gram, p), knobs, link)

    def _closer(self, gram: Gram) -> dict[str, object]:
        words = [self.vocabulary.words[word] for word in gram]
        return {"part": "smooth", "context": " ".join(words[:-1]), "words": words[-1:]}

    def _picture(self, index: int, beside: View, below: View, gram: Gram) -> Picture:
        top = Row(self._surprisals(index), beside)
        if not self.facts.learned.counted:
            return Column(top, below)
        lines = self._lines(gram, index)
        return Column(top, below, Extra(lines)) if index else Column(top, lines)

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
            cells = [Cell(self.facts.spell([word]), role), Cell(float(p[word]), ref=("p", *gram[:-1], word))]
            bars.append(Bar(cells, float(p[word]), role))
        if others := self.vocabulary.size - int(self.vocabulary.outcomes[words].sum()):
            rest = float(np.delete(p, words).sum())
            bars.append(Bar([Cell(say("sample.others", count=others), Role.MUTED), Cell(rest)], rest, Role.MUTED))
        if self.facts.learned.is_distribution:
            spread = Cell(round(engine.entropy(p), 2), Role.MUTED, ("entropy", *gram[:-1]))
            bars.append(Bar([Cell(say("score.entropy"), Role.MUTED), spread], 0, Role.MUTED))
        focus = words.index(gram[-1]) if revealed else 0
        height = CANDIDATES + 2
        title = say("score.next") if len(gram) == 1 else say("score.after", context=self.facts.spell(gram[:-1])[-24:])
        return Bars(title, bars, (), None, focus, (10, 8), height, 0)

    def _ladder(self, gram: Gram, revealed: bool) -> Table:
        """The n-gram and each shorter one, with what the smoothing reads of it."""
        facts, method = self.facts, self.facts.how.method
        is_chain = method in ("katz", "kneser-ney", "modified-kneser-ney", "loaded")
        columns: list[Text] = [] if method == "loaded" else [say("column.count"), say("column.out_of")]
        columns += [say("column.weight"), "P"] if is_chain else [say("column.ratio")]
        labels, rows, is_read = [], [], True
        for start in range(len(gram) if revealed else 0):
            part = gram[start:]
            found = [] if method == "loaded" else [facts.used(*part), facts.used_total(*part[:-1])]
            row = [cell(fact, Role.READ if is_read else Role.MUTED) for fact in found]
            if is_chain:
                row += [cell(facts.weight(*part[:-1]), Role.MUTED) if len(part) > 1 else Cell("")]
            rows.append(
                [*row, cell(facts.p(*part) if is_chain else facts.ratio(*part), Role.PLAIN if is_read else Role.MUTED)]
            )
            labels.append(Cell("· " * facts.continues(part) + facts.spell(part), Role.PLAIN))
            backs_off = method not in ("mle", "add-k") and facts.node(part) < 0
            is_read = is_read and (backs_off or method == "interpolated" or "kneser-ney" in method)
        rows = [[label._replace(role=Role.PLAIN), *row] for label, row in zip(labels, rows, strict=True)]
        headings = [Cell(say("column.ngram", pad=" " * 14)), *map(Cell, columns)]
        return Table("", headings, (), rows, width=8, align="lr", height=self.model.order, least_rows=self.model.order)

    def _lines(self, gram: Gram, index: int) -> Tokens:
        """The context in the corpus, and what followed it there. A corpus of a few lines is shown whole."""
        counted, wanted = self.facts.counted, gram[:-1] or gram
        stream, starts = counted.stream[:SEARCHED], counted.starts.tolist() if len(counted.starts) <= LINES else []
        found = occurrences(stream, wanted)[: 4 * LINES].tolist()
        roles = {at + offset: Role.READ for at in found for offset in range(len(wanted))}
        roles |= {at + len(gram) - 1: Role.CHOSEN for at in found if index and tuple(stream[at:][: len(gram)]) == gram}
        lines = []
        for at in starts if len(stream) < SHOWN_WHOLE and starts else found[:LINES]:
            line = self.facts.line(at, len(wanted))
            first = at - line.hits[0]
            cells = [Cell(token, roles.get(place, Role.MUTED)) for place, token in enumerate(line.tokens, first)]
            lines.append(TokenLine(Cell(str(line.line)), cells, line.hits[0]))
        title = say("score.lines" if found else "score.no_lines", context=self.facts.spell(wanted))
        return Tokens(title, lines, height=3, most_height=LINES, most_width=130, label_width=6)

    def _narration(self, event: int) -> Text:
        facts, gram, method = self.facts, self.text.gram(event), self.facts.how.method
        words = {"word": self.text.word(event), "context": facts.spell(gram[:-1]), "gram": facts.spell(gram)}
        bits = round(float(self.text.bits[event]), 2)
        if not self.vocabulary.outcomes[gram[-1]]:
            return say("score.closed", size=self.vocabulary.size, **words)
        if math.isinf(bits):
            return say("score.zero", **words)
        if gram[-1] == UNKNOWN:
            return say("score.unknown", bits=bits, size=self.vocabulary.size, **words)
        if method == "loaded":
            return say("score.listed" if facts.node(gram) >= 0 else "score.unlisted", bits=bits, **words)
        count, total = number(facts.count(*gram)), number(facts.total(*gram[:-1]))
        if not total:
            key = "undefined" if method == "mle" else "flat" if method == "add-k" else "unseen_context"
        elif not count:
            key = "added" if method == "add-k" else "backed_off"
        else:
            key = "unigram" if len(gram) == 1 else "opens" if gram[-2] == START else "seen"
        return say(f"score.{key}", count=count, total=total, bits=bits, **words)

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
        rows = [
            [Cell(say(f"score.row.{name}")), cell(fact, role), Cell(say(f"score.means.{name}"), Role.MUTED)]
            for name, fact, role in zip(TOTALS, totals, roles, strict=True)
        ]
        value, worst = number(totals[2]), int(text.bits.argmax())
        model = Bar([Cell(say("score.this_model")), cell(totals[2], Role.ACTIVE)], min(value, 2 * size), Role.ACTIVE)
        bars = [model if stage == 2 else Bar([model.cells[0], Cell("·", Role.PENDING)], 0)]
        bars.append(Bar([Cell(say("score.guessing")), cell(self.facts.size())], size, Role.MUTED))
        beside = Bars(say("score.choices"), bars, widths=(10, 8), height=CANDIDATES + 2, note_width=0)
        table = Table("", (), (), rows, width=8, align="lrl", height=self.model.order + 1)
        key = "infinite" if math.isinf(value) and stage else "not_distribution"
        key = key if key == "infinite" or (stage == 2 and not self.facts.learned.is_distribution) else TOTALS[stage]
        words = {"value": totals[stage].value, "events": len(text), "size": size, "word": text.word(worst)}
        anchor = Anchor(
            engine.perplexity, "choices" if stage == 2 else "cross_entropy", partial(engine.perplexity, text.bits)
        )
        picture = self._picture(len(text) + 1 + self.model.order, beside, table, text.gram(worst))
        return Step(picture, say(f"score.{key}", **words), totals[stage], anchor)


start = Scoring

"""A translator in training: one sentence's alignment and translation, beside the curves. The last step is the test."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.encoder_decoder import Design
from tui_nlp.engines.neural.training import Job, Schedule
from tui_nlp.engines.neural.translation import BackTranslator, Translator, batch_loss
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import Trainer, quietly, trainer_for
from tui_nlp.lessons.translate import corpus, say
from tui_nlp.lessons.translate.corpus import LONGEST_SENTENCE, Recipe
from tui_nlp.lessons.translate.watching import Look, Tested, look_at, testing
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Report
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Lazy, Picture, Ref, Role, Row, Table, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.translate.lesson import Input

STEPS, MANY_PAIRS, MOST_TESTED, WIDEST_MAP = 24, 1_000, 10_000, 8


class Test:
    """The trained model on the test pairs, worked out a slice at a time."""

    def __init__(self, trainer: Trainer, recipe: Recipe, data: Data | None, width: int) -> None:
        self.pairs = corpus.pairs_in(data, recipe.swap)[0] if data else corpus.corpus_of(recipe).held_out
        if len(self.pairs) > MOST_TESTED or any(len(side) > 5 * LONGEST_SENTENCE for p in self.pairs for side in p):
            raise InputError(say("error.test", pairs=MOST_TESTED, limit=5 * LONGEST_SENTENCE))
        self.done: Tested | None = None
        self.job = quietly(self._run(trainer, width))

    def _run(self, trainer: Trainer, width: int) -> Job[None]:
        assert isinstance(trainer.network, Translator)
        self.done = yield from testing(trainer.network.model(trainer.weights(trainer.steps)), self.pairs, width)


_test = lru_cache(maxsize=8)(Test)


class TrainingRun(LiveRun):
    compared = "bleu"

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        recipe = Recipe(
            given.task, given.train, given.swap, given.pairs, given.back_translate, given.monolingual, given.merges
        )
        self.corpus, self.width = corpus.corpus_of(recipe), given.beam_width
        large = len(self.corpus.pairs) > MANY_PAIRS
        design = Design(given.model, given.width or (64 if large else 32))
        if given.model == "transformer" and design.width % 2:
            raise InputError(say("error.width"))
        self.network = corpus.translator(recipe, design)
        updates, rate = given.updates or corpus.usual_updates(self.network), 0.01 if large else 0.02
        rate = rate if given.learning_rate is None else given.learning_rate
        schedule = Schedule(updates, rate, clip=1, decay=True, warm_up=updates // 20, seed=given.seed)
        self.baseline = trainer_for(self.network, schedule, STEPS) if self.corpus.monolingual else None
        if self.baseline:
            self.network = corpus.back_translator(recipe, design, schedule)
        hurried = bool(large or given.test or given.text)
        super().__init__(trainer_for(self.network, schedule, STEPS, forks), hurried)
        self.test = _test(self.trainer, recipe, given.test, self.width)
        self.heading = say(f"heading.{given.model}")
        self.remarks = [*self.corpus.remarks, *(corpus.pairs_in(given.test, given.swap)[1] if given.test else ())]
        self.sentences = self._watched(given)
        self.source, *references = self.corpus.subwords.encode(self.sentences)
        self.reference = references[0] if references else None

    def _watched(self, given: Input) -> tuple[str, ...]:
        pairs = self.test.pairs
        if len(given.text) > LONGEST_SENTENCE:
            raise InputError(say("error.long", limit=LONGEST_SENTENCE))
        if given.text.strip():
            return next((pair for pair in pairs if pair[0] == given.text.strip()), (given.text,))
        if (given.sentence or 0) > len(pairs):
            raise InputError(say("error.sentence", count=len(pairs)))
        if given.sentence:
            return pairs[given.sentence - 1]
        return min(pairs[:20], key=lambda pair: abs(len(pair[0].split()) - (4 if given.train else 6)))

    @property
    def ready(self) -> int:
        trained = min(trainer.timeline.ready for trainer in (self.trainer, self.baseline) if trainer)
        return min(trained, len(self) - (self.test.done is None))

    def work(self) -> None:
        behind = min(filter(None, (self.trainer, self.baseline)), key=lambda trainer: trainer.timeline.ready)
        if behind.timeline.ready < len(self):
            behind.timeline.work()
        else:
            work_slice(self.test.job)

    def look(self, index: int) -> Look:
        network, source, reference = self.network, self.source, self.reference
        width = self.width if index == len(self) - 1 else 1
        if width > 1:
            return _last_look(self.trainer, self.sentences, width)
        return self.trainer.read(index, self.sentences, lambda w: look_at(network.model(w), source, reference, 1))

    def _cells(self, tokens: Iterable[int], role: Role = Role.PLAIN) -> list[Cell]:
        return [Cell(self.corpus.subwords.tokens[token].replace("▁", "_"), role) for token in tokens]

    def _names(self, tokens: Iterable[int]) -> list[str]:
        return [self.corpus.subwords.tokens[token].rstrip("▁") or "_" for token in tokens]

    def picture(self, index: int) -> Picture:
        look, tested = self.look(index), self.test.done if index == len(self) - 1 else None
        main = self._map(index, look) if look.attention else self._forcing(index, look)
        side = tested.bars() if tested and not look.attention and not self.baseline else self._bleu_curve(index)
        more = Row(self.curve(index, ("loss", "held_out")), *[self._forcing(index, look)] * bool(look.attention))
        return Column(Row(main, side), self._lines(index, look), Extra(more))

    def _map(self, index: int, look: Look) -> Table:
        weights, compact = look.alignment, len(self.source) > WIDEST_MAP

        def row(t: int) -> list[Cell]:
            return [Cell(round(w, 1), ref=("alignment", index, t, s)) for s, w in enumerate(weights[t].tolist())]

        columns = [Cell(name if compact else name[:4]) for name in self._names(self.source)]
        labels, rows = [Cell(name) for name in self._names(look.target)], Lazy(len(weights), row)
        return Table(say("title.map"), columns, labels, rows, width=3, heat=(0, 1), compact=compact, least_rows=7)

    def _forcing(self, index: int, look: Look) -> Table:
        right, guesses, rows = self._names(look.target), self._names(look.guesses), []
        for t, before in enumerate(["<s>", *right[:-1]]):
            guess = Cell(guesses[t], Role.CHOSEN if look.guesses[t] == look.target[t] else Role.WRONG)
            chance = Cell(round(float(look.chances[t]), 2), ref=("chance", index, t))
            rows.append([Cell(before, Role.MUTED), Cell(right[t]), chance, guess])
        columns = [Cell(say("row.reads")), Cell(say("row.right")), Cell("P"), Cell(say("row.guess"))]
        return Table(say("title.forcing"), columns, (), rows, width=5, align="llrl", least_rows=7)

    def _bleu_curve(self, index: int) -> Curve:
        series = [self.series(index, "bleu", Role.ACTIVE, say("series.with") if self.baseline else "")]
        if self.baseline:
            scores = [self.baseline.outcome(step).scores["bleu"] for step in range(index + 1)]
            series.append(series[0]._replace(name=say("series.without"), y=scores, role=Role.READ, ref=None))
        return self.plot(say("name.bleu"), series, self.y_range("bleu"))

    def _lines(self, index: int, look: Look) -> Tokens:
        output, right = self._cells(look.output[: len(look.target) + 8]), look.target.tolist()
        if self.reference is not None:
            tokens = look.output.tolist()
            output = [
                c._replace(role=Role.PLAIN if t in right else Role.WRONG) for c, t in zip(output, tokens, strict=False)
            ]
        lines = [
            TokenLine(Cell(say("row.source")), self._cells(self.source)),
            TokenLine(Cell(say("row.output")), output),
        ]
        if isinstance(self.network, BackTranslator):
            made_up = self.network.made_up[index % len(self.corpus.monolingual)] if self._mixing(index) else []
            real = self.network.monolingual[index % len(self.corpus.monolingual)]
            lines = [TokenLine(Cell(say("row.real")), self._cells(real))]
            lines.append(TokenLine(Cell(say("row.made_up")), self._cells(made_up)))
        return Tokens("", lines, label_width=8)

    def _mixing(self, index: int) -> bool:
        network = self.network
        return (
            isinstance(network, BackTranslator)
            and self.updates_done(index) > network.first + 1
            and bool(network.made_up)
        )

    def y_range(self, name: str) -> tuple[float, float]:
        return (0, 100 if len(self.corpus.pairs) <= MANY_PAIRS else 30) if name == "bleu" else super().y_range(name)

    def score_name(self, name: str) -> Text:
        return say("name.bleu") if name == "bleu" else super().score_name(name)

    def score_fact(self, step: int, name: str) -> Fact:
        fact = super().score_fact(step, name)
        return fact._replace(note=say("why.bleu", count=len(self.network.held_out))) if name == "bleu" else fact

    def narration(self, index: int) -> Text:
        look, tested = self.look(index), self.test.done
        if not index:
            return say("tell.untrained", pairs=len(self.corpus.pairs), size=len(self.corpus.subwords.tokens))
        if self.baseline:
            values = {"ours": self.score(index, "bleu"), "theirs": self.baseline.outcome(index).scores["bleu"]}
            counts = {"pairs": len(self.corpus.pairs), "count": len(self.corpus.monolingual)}
            return say("tell.mixing" if self._mixing(index) else "tell.real_only", **values, **counts)
        if tested and index == len(self) - 1:
            right = int(tested.exact.sum())
            return say("tell.tested", width=self.width, bleu=tested.bleu, right=right, count=len(tested.pairs))
        right = int((look.guesses == look.target).sum())
        if not look.attention:
            return say("tell.bottleneck", size=self.network.design.width, right=right, count=len(look.target))
        t, s = divmod(int(look.alignment.argmax()), len(self.source))
        names = {"target": self._names(look.target)[t][:16], "source": self._names(self.source)[s][:16]}
        return say("tell.attention", **names, weight=look.alignment[t, s], mean=look.alignment.max(axis=1).mean())

    def anchor(self, index: int) -> Anchor:
        return Anchor(batch_loss, "loss", lambda: self.trainer.redo(index))

    def why_alignment(self, ref: Ref, step: int, t: int, s: int) -> Fact:
        look = self.look(step)
        name, heads = f"α({self._names(look.target)[t]}, {self._names(self.source)[s]})", len(look.attention[0])
        shares = [
            apply("exp", self.term("match", step, h, t, s) - self.term("total", step, h, t)) for h in range(heads)
        ]
        expression = shares[0] if heads == 1 else apply("+", *shares) / heads
        return Fact(ref, name, float(look.alignment[t, s]), expression, note=say("why.heads") if heads > 1 else "")

    def why_total(self, ref: Ref, step: int, head: int, t: int) -> Fact:
        row = self.look(step).attention[2][head, t]
        total = row.max() + math.log(sum(math.exp(score - row.max()) for score in row))
        return Fact(ref, "ln Σ exp(score)", float(total), note=say("why.total"))

    def why_match(self, ref: Ref, step: int, head: int, t: int, s: int) -> Fact:
        queries, _, scores, _ = self.look(step).attention
        product = apply("dot", self.term("vector", step, 0, head, t), self.term("vector", step, 1, head, s))
        scaled = product / apply("√", queries.shape[-1]) if self.network.design.model == "transformer" else product
        return Fact(ref, "score", float(scores[head, t, s]), scaled)

    def why_vector(self, ref: Ref, step: int, side: int, head: int, place: int) -> Fact:
        vector = tuple(self.look(step).attention[side][head, place].tolist())
        return Fact(ref, "qk"[side], vector, note=say(("why.query", "why.key")[side], place=place + 1))

    def why_chance(self, ref: Ref, step: int, t: int) -> Fact:
        look = self.look(step)
        return Fact(ref, f"P({self._names(look.target)[t]})", float(look.chances[t]), note=say("why.chance"))

    def why_exact(self, ref: Ref, place: int) -> Fact:
        assert self.test.done
        lengths, rows = self.test.done.by_length()[place]
        right, count = int(self.test.done.exact[rows].sum()), int(rows.sum())
        return Fact(ref, say("name.exact"), right / count, Term(right) / count, note=say("why.exact", lengths=lengths))

    def report(self) -> Report | None:
        return self.test.done.report(len(self) - 1) if self.test.done else None

    def labelled(self) -> Iterable[str]:
        assert self.test.done
        return (f"{pair[0]}\t{output}\n" for pair, output in zip(self.test.pairs, self.test.done.outputs, strict=True))

    def result(self) -> dict[str, Any]:
        assert self.test.done
        look, subwords = self.look(len(self) - 1), self.corpus.subwords
        found = super().result() | {
            "bleu": self.test.done.bleu,
            "accuracy": float(self.test.done.exact.mean()),
            "pairs": len(self.corpus.pairs),
            "tested": len(self.test.pairs),
            "vocabulary": len(subwords.tokens),
            "source": self.sentences[0],
            "translation": subwords.decode(look.output),
            "alignment": look.alignment.tolist() if look.attention else None,
        }
        if self.baseline:
            found["bleu_with"] = self.score(len(self) - 1, "bleu")
            found["bleu_without"] = self.baseline.outcome(len(self) - 1).scores["bleu"]
        return found


@lru_cache(maxsize=8)
def _last_look(trainer: Trainer, sentences: tuple[str, ...], width: int) -> Look:
    """With the beam, which would be too slow for every step."""
    assert isinstance(trainer.network, Translator)
    source, *references = trainer.network.subwords.encode(sentences)
    model = trainer.network.model(trainer.weights(trainer.steps))
    return look_at(model, source, references[0] if references else None, width)

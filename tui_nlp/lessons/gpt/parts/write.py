"""Generation. The search and its steps are the decoding lesson's; before each round, a step shows the cache."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.neural import gpt_writing
from tui_nlp.engines.neural.decoding import STOP, Words
from tui_nlp.engines.neural.gpt_writing import Writer, tokens_read
from tui_nlp.engines.neural.sampling import Sampler
from tui_nlp.language import Text
from tui_nlp.lessons.decode.run import DecodeRun
from tui_nlp.lessons.decode.trace import Plan, Trace
from tui_nlp.lessons.gpt import say, writing
from tui_nlp.lessons.gpt.lesson import Input, samples
from tui_nlp.lessons.gpt.names import SPACE, names_in_text, text_of
from tui_nlp.lessons.gpt.odds import value_of
from tui_nlp.lessons.gpt.run import GptRun
from tui_nlp.lessons.pretrained.heads.views import figure
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Progress
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Note, Ref, Role, Row, Table, TokenLine, Tokens

USUAL_LENGTH, USUAL_WIDTH, MOST_OPTIONS, MOST_SHOWN = 8, 3, 8, 300
ONE_LINE, CACHE_ROOM = 76, 6  # columns
CACHE = -1  # in place of a step of the search


class WriteRun(GptRun):
    part, changes = "write", (*GptRun.changes, writing.CHANGE)
    forks_depend_on_history = True

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        searches = given.beam_width or given.normalise
        method = given.method or ("sample" if samples(given) else "beam" if searches else "greedy")
        width, self.count = (given.beam_width or USUAL_WIDTH) if method == "beam" else 1, len(self.passage.ids)
        length = min(given.length or USUAL_LENGTH, self.model.config.positions - self.count + 1)
        self.source = writing.Continuation(self.passage)
        self.writer, self.wanted = self.source.writer, writing.forced_tokens(forks, self.source.writer)
        with np.errstate(all="ignore"):
            self.chosen.check_finite(self.writer.scores(()))
        sampler, self.forced = Sampler(given.temperature, given.top_k, given.top_p), dict[Words, Fork]()
        self.plan = Plan(method, width, length, tuple(self.passage.labels), sampler, given.seed, given.normalise)
        self.trace = Trace(self.source, self.plan, self.forced)
        self.search, self.scenes = DecodeRun(self.trace), [(1, CACHE)]
        self.heading = say("heading", part=say(f"method.{method}", width=width), model=self.chosen.name)
        self.remarks = [*[say("remark.room", length=length)] * (length < (given.length or USUAL_LENGTH)), *self.remarks]
        self.short = sum(map(len, self.passage.labels)) + self.count + 7 * length < ONE_LINE
        idle = {"beam": {"seed"}, "greedy": {"seed", "beam_width"}}.get(method, {"beam_width"})
        self.idle_settings = {"token", "control", "start_token", *idle}

    @property
    def finished(self) -> bool:
        return self.search.finished

    @property
    def ready(self) -> int:
        return len(self.scenes)

    @property
    def pace(self) -> float:  # type: ignore[override]
        return 1.0 if self.finished else math.inf

    def __len__(self) -> int:
        """Until it is written, reckon on the cache, each hypothesis and the choice, for every token."""
        return len(self.scenes) if self.finished else self.plan.length * ((self.plan.width or 1) + 2) + 1

    def landing(self) -> int:
        return 0

    def progress(self) -> Progress:
        return Progress((len(self.trace.beams) - 1) / self.plan.length, say("writing"))

    def work(self) -> None:
        """One more token, a hypothesis at a time. A forced one extends whatever has been written by then."""
        depth = len(self.trace.beams)
        unread = [parent.words for parent in self.trace.growing(depth) if parent.words not in self.writer.entries]
        if unread and depth <= self.plan.length:
            self.writer.scores(unread[0])
            return
        for place, parent in enumerate(self.trace.growing(depth), 1):
            if (depth, place) in self.wanted:
                name, fork = self.wanted[depth, place]
                self.forced[(*parent.words, name)] = fork
        self.search.work()
        if self.finished and len(self.scenes) == 1:
            for inner, scene in list(enumerate(self.trace.scenes))[1:]:
                opens = scene.phase == "expand" and scene.depth > 1 and not scene.place
                self.scenes += [(scene.depth, CACHE)] * opens + [(scene.depth, inner)]

    def phases(self) -> Sequence[int]:
        return [index for index, (_, inner) in enumerate(self.scenes) if inner == CACHE]

    def explain_own(self, ref: Ref) -> Fact:
        if ref[0] == "read":
            return self._read(int(ref[1]), bool(ref[2]))
        if ref[0] == "looks":
            weight = self.writer.entry(tuple(map(str, ref[3:]))).attention[int(ref[1]), int(ref[2])]
            return Fact(ref, "α", float(weight), note=say("why.looks", layer=int(ref[1]) + 1))
        return self.source.odds.explain(ref) if ref[0] == "writer" else self.search.explain(ref)

    def step(self, index: int) -> Step:
        depth, inner = self.scenes[index]
        if inner == CACHE:
            return self._cache(depth)
        scene, step = self.trace.scenes[inner], self.search.step(inner)
        if scene.phase == "end":
            return self._end(step)
        settled = scene.phase in ("prune", "draw")
        words = self.trace.kept(depth)[0].words if settled else self.trace.growing(depth)[scene.place].words
        picture = Column(self._so_far(words, Role.CHOSEN if settled else Role.READ), step.picture)
        if not settled:
            return step._replace(picture=picture)
        knob = Knob(say("force.knob"), self._fork(index, words))
        return step._replace(picture=picture, decision=self._decision(index, depth), knobs=[knob])

    def _fork(self, index: int, words: Words) -> Fork:
        place = [parent.words for parent in self.trace.growing(len(words))].index(words[:-1]) + 1
        return Fork(index, writing.CHANGE, (len(words), place), writing.as_typed(words[-1]))

    def _decision(self, index: int, depth: int) -> Decision:
        kept, found = self.trace.kept(depth), self.trace.candidates(depth)
        taken, best = [hypothesis.words for hypothesis in kept], [other.words for other in found[: len(kept)]]
        options = [
            Option(" ".join(words[-1 - (len(kept) > 1) :]), self._fork(index, words), f"ln P = {score:.4g}")._replace(
                chosen=words in taken, best=words in best
            )
            for words, score in found[max(len(kept) - 3, 0) :][:MOST_OPTIONS]
        ]
        return Decision(say("force.question"), options)

    def _tokens(self, words: Words) -> list[str]:
        return [self.model.tokenizer.tokens[token] for token in self.writer.ids([w for w in words if w != STOP])]

    def _labels(self, words: Words) -> list[str]:
        return [*self.passage.labels, *names_in_text(self._tokens(words)), *[STOP] * (STOP in words)]

    def _so_far(self, words: Words, newest: Role) -> Tokens:
        labels = self._labels(words)

        def chip(at: int) -> Cell:
            role = newest if at == len(labels) - 1 else Role.MUTED if at < self.count else Role.PLAIN
            return Cell(labels[at], role)

        line = TokenLine(Cell(), Lazy(len(labels), chip), len(labels) - 1)
        return Tokens("", [line], wrap=True, height=1 if self.short else 2, compact=True)

    def _read(self, predictions: int, cache: bool) -> Fact:
        n, k = Term(self.count, say("name.prompt")), Term(predictions, say("name.predictions"))
        expression = n + k - 1 if cache else n * k + k * (k - 1) / 2
        name, value = say("name.cached" if cache else "name.uncached"), tokens_read(self.count, predictions, cache)
        return Fact(("read", predictions, int(cache)), name, value, expression, note=say("why.read"))

    def _work_done(self, predictions: int) -> Bars:
        facts = {Role.CHOSEN: self._read(predictions, True), Role.WRONG: self._read(predictions, False)}
        bars = [Bar([Cell(f.name), Cell(value_of(f), ref=f.ref)], value_of(f), role) for role, f in facts.items()]
        return Bars("", bars, maximum=tokens_read(self.count, self.plan.length, False), note_width=0)

    def _cache(self, depth: int) -> Step:
        words = self.trace.growing(depth)[0].words
        labels, weights = self._labels(words), self.writer.entry(words).attention

        def heading(at: int) -> Cell:
            role = Role.ACTIVE if at == len(labels) - 1 else Role.READ if words else Role.PLAIN
            return Cell(short(labels[at].removeprefix(SPACE) or SPACE, CACHE_ROOM), role)

        def row(layer: int) -> Lazy[Cell]:
            return Lazy(len(labels), lambda at: figure(weights[layer, at], ("looks", layer, at, *words)))

        layers = [Cell(say("row.layer", layer=layer + 1)) for layer in range(len(weights))]
        table = Table(say("title.cache"), Lazy(len(labels), heading), layers, Lazy(len(weights), row), heat=(0, 0.5))
        table = table._replace(focus=(0, len(labels) - 1), width=CACHE_ROOM, least_rows=5)
        expected = Extra(self.source.odds.bars(say("title.then"), *words, most=6))
        picture = Column(self._so_far(words, Role.ACTIVE), Row(table, expected), self._work_done(depth))
        values = {"token": short(labels[-1]), "count": len(labels) - bool(words), "layers": len(weights)}
        again = partial(self.writer.read_next, words) if words else self.writer.read_prompt
        anchor = Anchor(Writer.read_next if words else Writer.read_prompt, "entry", again)
        return Step(picture, say("tell.cache" if words else "tell.prompt", **values), self._read(depth, True), anchor)

    def written(self) -> str:
        return text_of(self._tokens(self.trace.ranked()[0].words))

    def _end(self, step: Step) -> Step:
        winner = self.trace.ranked()[0]
        words, whole = winner.words, self.own_text[-MOST_SHOWN:] + self.written()
        chances = [
            Cell(round(self.trace.probability(words[: at + 1]), 2), ref=("next", *words[: at + 1]))
            for at in range(len(words))
        ]
        chips = [Cell(label) for label in self._labels(words)[self.count :]]
        tokens = Tokens(say("title.written"), [TokenLine(Cell(), chips, 0, chances)], wrap=True)
        text = Note("", [Cell(line, Role.CHOSEN) for line in whole.split("\n") if line.strip()][-4:], 76)
        cached, uncached = (self._read(len(words), cache).value for cache in (True, False))
        narration: Text = say(
            "tell.ended" if winner.ended else "tell.written", count=len(words), cached=cached, uncached=uncached
        )
        anchor = Anchor(gpt_writing.tokens_read, "count", partial(tokens_read, self.count, len(words)))
        return Step(Column(text, tokens, self._work_done(len(words))), narration, step.formula, anchor)

    def result(self) -> dict[str, Any]:
        winner = self.trace.ranked()[0]
        ids = self.writer.ids(winner.words)
        tokens = [self.model.tokenizer.tokens[token] for token in ids]
        written = {"text": self.written(), "generated": tokens, "generated_ids": ids, "log_probability": winner.score}
        return super().result() | written

    def cost(self, original: Any, index: int) -> Cost:
        if not (self.finished and original.finished):
            return Cost(say("writing"))
        values = {"p": self.trace.ranked()[0].score, "q": original.trace.ranked()[0].score}
        ours, theirs = (short(" ".join(run.written().split()), 50) for run in (self, original))
        return Cost(say("cost.written_same" if ours == theirs else "cost.written", ours=ours, theirs=theirs, **values))


start = WriteRun

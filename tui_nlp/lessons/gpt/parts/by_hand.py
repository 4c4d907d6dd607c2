"""The output layer by hand: scores, softmax and surprisal for each token, then the sum for each word."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.neural.gpt_reading import Prediction, predict_with
from tui_nlp.errors import InputError
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.odds import chance
from tui_nlp.lessons.gpt.run import HOTKEYED
from tui_nlp.lessons.gpt.typed import Typed
from tui_nlp.lessons.pretrained.heads.views import figure
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Picture, Ref, Role, Table

UNKNOWN = Cell(role=Role.PENDING)


class ByHandRun(Run):
    heading, idle_settings, forks_depend_on_history = say("part.by_hand"), HOTKEYED, False

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        self.passage = text = Typed(given, forks)
        self.scenes, closing = [("start", 0, 0)], {word.tokens[-1]: n for n, word in enumerate(text.words) if n}
        for at in range(len(text.ids)):
            self.scenes += [("score", at, token) for token in range(len(text.vocabulary))]
            if at + 1 == len(text.ids):
                self.scenes.append(("next", at, text.leaders(at)[0]))
                break
            self.scenes += [("softmax", at, text.ids[at + 1]), ("surprisal", at, text.ids[at + 1])]
            if (number := closing.get(at + 1)) and len(text.words[number].tokens) > 1:
                self.scenes.append(("word", at, number))

    def __len__(self) -> int:
        return len(self.scenes)

    def phases(self) -> Sequence[int]:
        return [
            index for index, (scene, _, token) in enumerate(self.scenes) if scene in ("start", "score") and not token
        ]

    def explain(self, ref: Ref) -> Fact:
        return self.passage.explain(ref)

    def picture(self, index: int, asking: bool = False) -> Picture:
        """While `asking`, what this step works out is left blank."""
        return Column(self._layer(index, asking), self._text(index - asking, self.scenes[index][1]))

    def _layer(self, index: int, asking: bool) -> Bars:
        text, (scene, at, now), bars = self.passage, self.scenes[index], []
        for token in range(len(text.vocabulary)):
            lit = token == now and scene not in ("start", "word")
            scored = scene != "start" and (scene != "score" or token < now + (not asking))
            shared = scene not in ("start", "score") and not (asking and scene in ("softmax", "next"))
            z, p = text.prediction(at).scores[token], text.prediction(at).probability(token)
            role = Role.ACTIVE if lit and not (asking and scene == "next") else Role.PLAIN
            vector = Cell(written(text.table[token].tolist()), ref=(text.tag, "embedding", token))
            score = figure(z, (text.tag, "score", token, at)) if scored else Cell()
            share = chance(p, (text.tag, "probability", token, at)) if shared else Cell()
            bars.append(Bar([Cell(text.brief(token), role), vector, score, share], p * shared, role))
        title = say("title.layer", token=text.label(at), vector=written(text.vectors[at].tolist()))
        return Bars(title, bars, ("", "e", "z = h · e", "P"), 1, now * (scene != "word"), (6, 6, 9, 6), note_width=0)

    def _text(self, index: int, now: int) -> Table:
        text, done = self.passage, {(scene, at + 1) for scene, at, _ in self.scenes[: index + 1]}
        places = range(len(text.ids))
        vectors = [
            Cell(written(text.vectors[at].tolist()), Role.READ if at == now else Role.PLAIN, (text.tag, "vector", at))
            for at in places
        ]
        chances, bits, sums = ([Cell("–", Role.MUTED), *[UNKNOWN] * len(places[1:])] for _ in range(3))
        for at in places[1:]:
            if ("softmax", at) in done:
                chances[at] = chance(text.prediction(at - 1).probability(text.ids[at]), text.actual(at).ref)
            if ("surprisal", at) in done:
                bits[at] = figure(text.bits[at], (text.tag, "surprisal", at))
        for number, word in enumerate(text.words):
            *early, last = word.tokens
            sums[word.tokens.start : last] = [Cell()] * len(early)
            if not number:
                sums[last] = Cell("–", Role.MUTED)
            elif ("word" if early else "surprisal", last) in done:
                sums[last] = figure(text.word_bits[number], (text.tag, "word", number))
        starts = {word.tokens.start for word in text.words}
        columns = [Cell("+" * (at not in starts) + text.label(at), tint=0) for at in places]
        labels = [Cell("h"), Cell("P"), Cell(say("column.bits")), Cell(say("row.word_bits"))]
        return Table(
            "", columns, labels, [vectors, chances, bits, sums], (0, min(now + 1, len(places) - 1)), 8, least_rows=4
        )

    def fact(self, index: int) -> Fact | None:
        text, (scene, at, token) = self.passage, self.scenes[index]
        if scene in ("surprisal", "word"):
            return text.surprisal(at + 1) if scene == "surprisal" else text.word(token)
        return None if scene == "start" else (text.score if scene == "score" else text.probability)(token, at)

    def step(self, index: int) -> Step:
        text, (scene, at, token), fact = self.passage, self.scenes[index], self.fact(index)
        name = short(text.words[token].text) if scene == "word" else text.brief(token)
        narration = say(f"tell.hand.{scene}", token=text.label(at), name=name, value=fact.value if fact else 0)
        if scene in ("start", "score"):
            anchor = Anchor(predict_with, "scores", partial(predict_with, text.table, text.vectors[at]))
        else:
            method, variable = (
                (Prediction.surprisal, "bits")
                if scene in ("surprisal", "word")
                else (Prediction.probability, "probability")
            )
            anchor = Anchor(
                method, variable, partial(method, text.prediction(at), text.ids[at + 1] if scene == "word" else token)
            )
        return Step(self.picture(index), narration, fact, anchor, knobs=text.knobs(index, at))

    def result(self) -> dict[str, Any]:
        text = self.passage
        scores = [[found.scores[token] for token in range(len(text.vocabulary))] for found in text.predictions]
        return text.result() | {"scores": scores, "best": text.name(text.leaders(len(text.ids) - 1)[0])}

    def saved(self) -> Iterable[str]:
        raise InputError(say("error.no_model"))

    labelled = saved

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.bits", before=original.passage.total().value, after=self.passage.total().value))


def written(vector: Sequence[float]) -> str:
    return f"({', '.join(f'{value + 0.0:g}' for value in vector)})"


start = ByHandRun

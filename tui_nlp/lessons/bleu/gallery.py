"""Ways to fool each metric, made from whatever reference is given."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tui_nlp.engines.evaluation.tokenizers import tokenize
from tui_nlp.errors import InputError
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.pair import Changes, Pair
from tui_nlp.lessons.bleu.run import WALKS, Scores, idle_under, reported_name
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Cell, Column, Role, Table

LONGEST = 1_000  # characters
AUXILIARIES = {"is", "are", "was", "were", "will", "can", "should", "must", "has", "have", "did", "does", "do"}
TAKING_BU = set("是会能在要喜同")  # 不 goes before these


def tricks(candidate: str, reference: str, tokenizer: str) -> Iterator[tuple[str, str, str]]:
    """Each trick's name, the metric that it is aimed at, and its text."""
    chinese = tokenizer in ("zh", "char")
    words, join = (tokenize(reference, tokenizer), "".join) if chinese else (reference.split(), " ".join)
    half = len(words) // 2
    verbs = (at + (not chinese) for at, word in enumerate(words) if word in (TAKING_BU if chinese else AUXILIARIES))
    verb, filler = next(verbs, half), "嗯" if chinese else "um"
    if candidate.strip():
        yield "given", "bleu", candidate
    yield "negated", "bleu", join([*words[:verb], "不" if chinese else "not", *words[verb:]])
    yield "swapped", "bleu", join(words[half:] + words[:half])
    yield "reversed", "rouge-n", join(words[::-1])
    yield (
        "padded",
        "rouge-l",
        join(part for at, word in enumerate(words) for part in [word, filler][: 1 + (at % 3 == 2)]),
    )
    if not chinese:
        yield "glued", "chrf", "".join(words)
        yield "inflected", "meteor", join(word + "s" * (word.isalpha() and word[-1] != "s") for word in words)


class GalleryRun(Run):
    pace = 0.4
    forks_depend_on_history = False

    def __init__(self, pair: Pair, changes: Changes) -> None:
        if max(map(len, pair.lines)) > LONGEST:
            raise InputError(say("error.gallery", limit=LONGEST))
        self.heading, self.idle_settings = say("heading.gallery"), {"metric", *idle_under("bleu")}
        self.tricks = list(tricks(pair.lines[0], pair.lines[1], pair.settings.tokenizer))
        self.scores = [
            Scores(pair._replace(lines=(text, *pair.lines[1:])), ("trick", number), "meteor", changes)
            for number, (_, _, text) in enumerate(self.tricks)
        ]

    def __len__(self) -> int:
        return len(self.tricks)

    def _table(self, index: int) -> Table:
        def cell(row: int, metric: str) -> Cell:
            if row > index:
                return Cell("", Role.PENDING)
            fact: Any = self.scores[row].fact("percent", metric)
            return Cell(
                round(fact.value),
                Role.ACTIVE if (row, metric) == (index, self.tricks[index][1]) else Role.PLAIN,
                fact.ref,
            )

        rows = [[cell(row, metric) for metric in WALKS] for row in range(len(self))]
        columns = [Cell(reported_name(metric)) for metric in WALKS]
        labels = [Cell(say(f"trick.{name}.name")) for name, _, _ in self.tricks]
        return Table(
            say("title.gallery"), columns, labels, rows, (index, 0), width=7, least_rows=7, heat=(0, 100), spaced=True
        )

    def step(self, index: int) -> Step:
        (name, metric, text), scores = self.tricks[index], self.scores[index]
        walk, meteor = scores[metric], scores["meteor"]
        lines = walk.lines(len(walk.moments) - 1)._replace(title=text, wrap=False)
        numbers = {key.replace("-", "_"): round(scores.value("percent", key)) for key in WALKS}
        gamma = meteor.knob("gamma", meteor.value("gamma"))
        options = {"candidate": text, "references": scores.pair.lines[1:], "metric": metric, "gallery": False}
        return Step(
            Column(self._table(index), lines),
            say(f"trick.{name}.tell", **numbers),
            walk.fact("score"),
            walk.anchor(walk.moments[-1]),
            knobs=[Knob(gamma.label, gamma.fork._replace(step=index))],
            link=Link(say("link.walk", metric=walk.name), options),
        )

    def explain(self, ref: Any) -> Fact:
        fact = self.scores[ref[1]].explain(ref)
        return fact._replace(knob=None)

    def result(self) -> dict[str, Any]:
        names = ("bleu", "chrf", "rouge_1", "rouge_l", "meteor")
        found = [scores.result() for scores in self.scores]
        rows = zip(self.tricks, found, strict=True)
        gallery = {name: {"candidate": text} | {key: row[key] for key in names} for (name, _, text), row in rows}
        return (found[0] if "given" in gallery else {}) | {"gallery": gallery}

    def cost(self, original: GalleryRun, index: int) -> Cost:
        before, now = (run.scores[index].value("percent", "meteor") for run in (original, self))
        return Cost(say("fork.cost", name="METEOR", before=before, now=now))

"""One sentence: the walk of the chosen metric, beside the scores of all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tui_nlp.language import Text
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import Facts, quantity
from tui_nlp.lessons.bleu.pair import Changes, Pair
from tui_nlp.lessons.bleu.walks.alignments import MeteorWalk, SubsequenceWalk
from tui_nlp.lessons.bleu.walks.bleu import BleuWalk
from tui_nlp.lessons.bleu.walks.f_scores import ChrfWalk, RougeWalk
from tui_nlp.lessons.bleu.walks.walk import Walk, figures, score_sheet
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Column, Extra, Picture, Ref, Role, Row

if TYPE_CHECKING:
    from tui_nlp.lessons.bleu.corpus import Corpus

WALKS: dict[str, type[Walk]] = {
    "bleu": BleuWalk, "rouge-n": RougeWalk, "rouge-l": SubsequenceWalk, "chrf": ChrfWalk, "meteor": MeteorWalk,
}  # fmt: skip
UNCHANGED = Changes()
USED_BY = {  # the settings with a key that only some metrics heed
    "order": ("bleu", "rouge-n"), "smoothing": ("bleu",), "stem": ("bleu",), "synonyms": ("meteor",),
    "layer": ("bertscore",),
}  # fmt: skip


def idle_under(*metrics: str) -> set[str]:
    return {name for name, users in USED_BY.items() if set(users).isdisjoint(metrics)}


def reported_name(metric: str) -> str:
    """ROUGE-N is reported as ROUGE-1."""
    return WALKS[metric].name.replace("-N", "-1")


class Scores(Facts):
    """Every metric of one pair, each worked out when it is first wanted. Forks change only the metric `forked`."""

    def __init__(self, pair: Pair, prefix: Ref = (), forked: str = "", changes: Changes = UNCHANGED) -> None:
        self.pair, self.prefix, self.forked, self.changes = pair, prefix, forked, changes
        self._walks: dict[str, Walk] = {}

    def __getitem__(self, metric: str) -> Walk:
        if metric not in self._walks:
            changes = self.changes if metric == self.forked else UNCHANGED
            self._walks[metric] = WALKS[metric](self.pair, changes, (*self.prefix, metric))
        return self._walks[metric]

    def explain(self, ref: Any) -> Fact:
        head, *rest = ref[len(self.prefix) :]
        return self[head].fact(*rest) if head in WALKS else self.fact(head, *rest)

    def why_percent(self, metric: str) -> Fact:
        score: Any = self[metric].fact("score")
        if self[metric].scale == 100:
            return score
        return quantity(f"{score.name} %", 100 * score.value, Term(100) * score.term())

    def result(self) -> dict[str, Any]:
        return {name: value for metric in WALKS for name, value in self[metric].result().items()}


class SentenceRun(Run):
    pace = 1.5
    forks_depend_on_history = False

    def __init__(self, pair: Pair, metric: str, changes: Changes, corpus: Corpus | None = None) -> None:
        self.scores, self.corpus = Scores(pair, (), metric, changes), corpus
        self.walk = self.scores[metric]
        self.heading: Text = say("heading.line", metric=self.walk.name, line=pair.number) if corpus else self.walk.name
        self.idle_settings = idle_under(metric)

    def __len__(self) -> int:
        return len(self.walk.moments)

    def phases(self) -> Sequence[int]:
        return self.walk.phases()

    def _board(self, index: int) -> Picture:
        """The other metrics, which show once this one is done."""
        role = Role.PLAIN if index == len(self) - 1 else Role.PENDING
        bars = []
        for metric, kind in WALKS.items():
            fact = self.scores[metric].fact("score") if role is Role.PLAIN else quantity(reported_name(metric), 0)
            bars.append(figures(fact, role, kind.scale))
        return score_sheet(say("title.board"), bars, exact_width=0)

    def step(self, index: int) -> Step:
        walk = self.walk
        moment, lines = walk.moments[index], walk.lines(index)
        if index == len(self) - 1:
            lines = lines._replace(title=say("title.signature", signature=walk.signature()))
        return Step(
            Column(lines, Row(walk.working(index), walk.sheet(index), Extra(self._board(index)))),
            walk.narration(index),
            walk.fact(*moment) if index else None,
            walk.anchor(moment),
            walk.decision(index),
            [walk.knob(name, walk.value(name)) for name in walk.knobs],
        )

    def explain(self, ref: Ref) -> Fact:
        return self.corpus.explain(ref) if self.corpus and ref[0] in ("corpus", "line") else self.scores.explain(ref)

    def result(self) -> dict[str, Any]:
        return self.corpus.result() | {"sentence": self.scores.result()} if self.corpus else self.scores.result()

    def report(self) -> Report | None:
        return self.corpus.report() if self.corpus else None

    def cost(self, original: SentenceRun, index: int) -> Cost:
        pairs = [(original.walk.fact(*entry), self.walk.fact(*entry)) for entry in self.walk.entries()]
        changed = [(before, now) for before, now in pairs if before.value != now.value]
        sheets = (
            run.walk.sheet(index)._replace(title=say(key))
            for run, key in ((original, "fork.before"), (self, "fork.after"))
        )
        if not changed:
            return Cost(say("fork.nothing"), Row(*sheets))
        before, now = changed[-1]
        key = "fork.cost" if changed[-1] == pairs[-1] or isinstance(self.walk, RougeWalk) else "fork.hidden"
        return Cost(say(key, name=now.name, before=before.value, now=now.value), Row(*sheets))

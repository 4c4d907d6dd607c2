"""BERTScore of one sentence: each candidate token's match, each reference token's, F, and what F is worth."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.evaluation import bertscore
from tui_nlp.engines.meaning.similarity import cosines
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons import bleu
from tui_nlp.lessons.bleu.bertscore import pictures, say
from tui_nlp.lessons.bleu.bertscore.corpus_run import FileRun
from tui_nlp.lessons.bleu.bertscore.matching import SIDES, Matching
from tui_nlp.lessons.bleu.bertscore.scorer import Scorer
from tui_nlp.lessons.bleu.bertscore.wiring import links
from tui_nlp.lessons.bleu.corpus import Corpus
from tui_nlp.lessons.bleu.gallery import LONGEST, tricks
from tui_nlp.lessons.bleu.pair import Pair
from tui_nlp.lessons.bleu.run import WALKS, Scores, idle_under
from tui_nlp.lessons.bleu.walks.walk import figures, score_sheet
from tui_nlp.lessons.pretrained.choosing import Chosen
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.kinds import Integer, Origin
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Bars, Cell, Column, Extra, Picture, Role, Row, Table, TokenLine, Tokens

UNRELATED = {False: "prices rose sharply last year", True: "去年物价大幅上涨"}  # by whether it is Chinese
COMPARED = ("bleu", "chrf", "meteor")
RIVALS_ORDER = 2  # up to 4-grams, BLEU would give most short sentences 0
OPTIONS = 4


class Rival(NamedTuple):
    """A sentence that is scored against the same references, to show what the candidate's score means."""

    name: str
    text: str
    matching: Matching
    scores: Scores


def _forced(forks: Sequence[Fork]) -> dict[tuple[int, int], int]:
    forced = {}
    for fork in forks:
        match fork.change, fork.target:
            case "match", (int(side), int(at)):
                forced[side, at] = Integer(0).read(fork.value, Origin())
            case "match", _:
                raise InputError(say("error.match"))
            case _:
                raise InputError(bleu.say("error.fork", change=fork.change[:30], changes=("match",)))
    return forced


class BertScoreRun(Run):
    pace = 1.2
    forks_depend_on_history = False

    def __init__(
        self, pair: Pair, chosen: Chosen, scorer: Scorer, forks: Sequence[Fork], corpus: Corpus | None = None
    ) -> None:
        self.pair, self.chosen, self.scorer, self.corpus = pair, chosen, scorer, corpus
        chosen.check_length(max(map(len, scorer.ids(pair.lines))), scorer.model.config.positions)
        self.order = pair.settings.order or RIVALS_ORDER
        self.rivals = [self._rival(0, "given", pair.lines[0], _forced(forks))]
        self.matching, self.scores = self.rivals[0].matching, Scores(pair, ("own",))
        chosen.check_finite(self.matching.similarity)
        self._add_rivals()
        self.moments: list[tuple[Any, ...]] = [("cosine", 1, 1)]
        for side in SIDES:
            self.moments += [*(("best", side, at) for at in self.matching.counted(side)), ("mean", side)]
        self.moments += [("score",), ("rivals",)]
        self.heading: Text = say("heading.line", model=chosen.name, line=pair.number) if corpus else chosen.name
        self.remarks, self.wanted_model = chosen.remarks, chosen.wanted_model
        self.idle_settings = idle_under("bertscore")

    def _rival(self, number: int, name: str, text: str, forced: dict[tuple[int, int], int] | None = None) -> Rival:
        lines = (text, *self.pair.lines[1:])
        matching = Matching(self.scorer, lines, ("bertscore", number), forced)
        pair = self.pair._replace(lines=lines, settings=self.pair.settings._replace(order=self.order))
        return Rival(name, text, matching, Scores(pair, ("rival", number)))

    def _add_rivals(self) -> None:
        reference, tokenizer = self.pair.lines[1 + self.matching.reference], self.pair.settings.tokenizer
        made = {name: text for name, _, text in tricks("", reference, tokenizer) if len(reference) <= LONGEST}
        made["unrelated"] = UNRELATED[tokenizer == "zh"]
        for name in ("negated", "reversed", "unrelated"):
            fits = name in made and len(self.scorer.ids([made[name]])[0]) <= self.scorer.model.config.positions
            if fits and made[name] != self.pair.lines[0]:
                self.rivals.append(self._rival(len(self.rivals), name, made[name]))

    def __len__(self) -> int:
        return len(self.moments)

    def phases(self) -> Sequence[int]:
        return sorted({0, 1, self.moments.index(("mean", 0)) + 1, len(self) - 2, len(self) - 1})

    def sheet(self, index: int) -> Tokens:
        def cell(moment: tuple[Any, ...]) -> Cell:
            fact, at = self.matching.fact(*moment), self.moments.index(moment)
            if at > index:
                return Cell(say("sheet.waiting", name=fact.name), Role.MUTED)
            role = Role.ACTIVE if at == index else Role.PLAIN
            return Cell(say("sheet.value", name=fact.name, value=fact.value), role, fact.ref)

        return Tokens("", [TokenLine(Cell(), [*map(cell, [("mean", 0), ("mean", 1), ("score",)])])])

    def _others(self) -> Bars:
        bars = [figures(self.scores[metric].fact("score"), Role.PLAIN, kind.scale) for metric, kind in WALKS.items()]
        return score_sheet(say("title.others"), bars, exact_width=0)

    def _rival_table(self) -> Table:
        def row(number: int, rival: Rival) -> list[Cell]:
            facts: list[Any] = [rival.scores.fact("percent", metric) for metric in COMPARED]
            facts.append(rival.matching.fact("percent"))
            roles = [*[Role.PLAIN] * len(COMPARED), Role.PLAIN if number else Role.ACTIVE]
            return [Cell(round(fact.value), role, fact.ref) for fact, role in zip(facts, roles, strict=True)]

        rows = [row(number, rival) for number, rival in enumerate(self.rivals)]
        names = [f"BLEU-{self.order}", *(WALKS[metric].name for metric in COMPARED[1:])]
        columns = [*map(Cell, (*names, "BERTScore"))]
        labels = [Cell(say(f"rival.{rival.name}")) for rival in self.rivals]
        return Table(
            bleu.say("title.gallery"), columns, labels, rows, width=9, heat=(0, 100), spaced=True, least_rows=4
        )

    def _picture(self, index: int) -> Picture:
        matching, (kind, *place) = self.matching, self.moments[index]
        if kind == "rivals":
            named = [(bleu.say("side.1"), self.pair.lines[1 + matching.reference])]
            named += [(say(f"rival.{rival.name}"), rival.text) for rival in self.rivals]
            texts = Table("", (), [Cell(name) for name, _ in named], [[Cell(text)] for _, text in named], align="l")
            return Column(self._rival_table(), texts)
        if kind in ("cosine", "score"):
            spots = [matching.place(side, at) for side in SIDES for at in matching.counted(side)]
            table = pictures.heat(matching, dict.fromkeys(spots, Role.CHOSEN) if index else {})
            drawing = links(matching, 0, len(matching.counted(0)) * bool(index), active=False)
            return Column(Row(table, Extra(drawing)), self.sheet(index), Extra(self._others()))
        side, done = place[0], place[1] if kind == "best" else len(matching.counted(place[0]))
        roles = {matching.place(side, at): Role.CHOSEN for at in range(1, done + 1)}
        roles |= {matching.place(side, done): Role.ACTIVE} if kind == "best" else {}
        bars = pictures.choices(matching, side, done) if kind == "best" else pictures.bests(matching, side)
        table = pictures.heat(matching, roles, matching.place(side, done))
        drawing = links(matching, side, done, kind == "best")
        return Column(Row(drawing, bars), self.sheet(index), Extra(Row(table, self._others())))

    def _tell_best(self, side: int, at: int) -> Text:
        matching, other = self.matching, self.matching.matches[side].item(at)
        names = {"token": matching.token(side, at), "other": matching.token(1 - side, other)}
        if other != matching.greedy[side][at]:
            key = "forced"
        elif other not in matching.counted(1 - side):
            key = "special"
        elif matching.ids[side][at] == matching.ids[1 - side][other]:
            key = "same"
        elif (rival := matching.greedy[1 - side].item(other)) != at and matching.matches[side][rival] == other:
            key = "neighbour" if abs(rival - at) == 1 and self.scorer.layer else "shared"
        else:
            key = "different"
        return say(f"best.{key}", cosine=matching.value("best", side, at), **names)

    def _tell_rivals(self) -> Text:
        scores = {rival.name: round(rival.matching.value("percent")) for rival in self.rivals}
        given, unrelated = scores["given"], scores.get("unrelated", scores["given"])
        key = "alone" if "negated" not in scores else "fooled" if scores["negated"] >= given else "ahead"
        return say(f"rivals.{key}", given=given, unrelated=unrelated, negated=scores.get("negated", 0))

    def _narration(self, kind: str, *place: int) -> Text:
        if kind == "best":
            return self._tell_best(*place)
        if kind == "mean":
            return say(f"step.mean_{place[0]}")
        if kind == "score":
            return say("step.score", score=self.matching.value("score"), bleu=self.scores["bleu"].value("score"))
        return self._tell_rivals() if kind == "rivals" else say("step.start", layer=self.scorer.layer)

    def _anchor(self, kind: str, side: int = 0, *_: int) -> Anchor:
        matching = self.matching
        if kind == "cosine":
            return Anchor(cosines, "similarity", partial(cosines, *matching.vectors))
        if kind == "best":
            match = partial(bertscore.greedy_matches, matching.similarity)
            return Anchor(bertscore.greedy_matches, ("forwards", "backwards")[side], match)
        variable = ("precision", "recall")[side] if kind == "mean" else "f"
        return Anchor(bertscore.score, variable if min(matching.similarity.shape) > 2 else "return", matching.scored)

    def _decision(self, index: int, side: int, at: int) -> Decision:
        matching, found = self.matching, self.matching.choices(side, at)
        options = [
            Option(
                matching.token(1 - side, other),
                Fork(index, "match", (side, at), other),
                say("choice.cosine", cosine=found.item(other)),
                chosen=other == matching.matches[side].item(at),
                best=bool(found[other] == found.max()),
            )
            for other in np.argsort(-found, kind="stable")[:OPTIONS].tolist()
        ]
        return Decision(say("choice.question", token=matching.token(side, at)), options)

    def step(self, index: int) -> Step:
        kind, *place = moment = self.moments[index]
        formula = self.matching.fact(*moment) if 0 < index < len(self) - 1 else None
        negated = next((rival.text for rival in self.rivals if rival.name == "negated"), None)
        link = None
        if kind == "rivals" and negated and not self.corpus:
            link = Link(say("link.negated"), {"candidate": negated})
        decision = self._decision(index, *place) if kind == "best" else None
        return Step(self._picture(index), self._narration(*moment), formula, self._anchor(*moment), decision, link=link)

    def explain(self, ref: Any) -> Fact:
        if ref[0] == "bertscore":
            return self.rivals[ref[1]].matching.fact(*ref[2:])
        if ref[0] in ("own", "rival"):
            scores = self.scores if ref[0] == "own" else self.rivals[ref[1]].scores
            return scores.explain(ref)._replace(knob=None)
        assert self.corpus
        return FileRun(self.corpus, self.chosen, self.scorer).explain(ref)

    def result(self) -> dict[str, Any]:
        matching = self.matching
        own = (
            self.scores.result() | matching.result() | {"bertscore_signature": self.scorer.signature(self.chosen.name)}
        )
        own["best_matches"] = [matching.tokens[1][matching.matches[0][at]] for at in matching.counted(0)]
        return self.corpus.result() | {"sentence": own} if self.corpus else own

    def report(self) -> Report | None:
        """By BERTScore once the whole file has been scored, and until then by BLEU."""
        if not self.corpus:
            return None
        whole = FileRun(self.corpus, self.chosen, self.scorer)
        return whole.report() if whole.finished else self.corpus.report()

    def cost(self, original: BertScoreRun, index: int) -> Cost:
        before, now = (run.matching.value("score") for run in (original, self))
        summary = bleu.say("fork.cost", name="BERTScore", before=before, now=now)
        return Cost(summary if before != now else bleu.say("fork.nothing"))

"""The steps: for each word its measure and every rule whose suffix matches, and then all the stems."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from tui_nlp.engines.words import porter
from tui_nlp.engines.words.conflation import conflation
from tui_nlp.engines.words.porter import STAGES, TIDY, Attempt
from tui_nlp.language import Text
from tui_nlp.lessons.porter import say
from tui_nlp.lessons.porter.corpus import Corpus
from tui_nlp.lessons.porter.picture import anatomy, brief, families, ladder, measure_fact, rules, written
from tui_nlp.lessons.porter.scores import Scores
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Ref, Role, Row, Table

NUMBERED = [stage.name for stage in STAGES if stage is not TIDY]  # tidying counts as part of 1b


def forms(word: str, attempts: Sequence[Attempt]) -> list[str]:
    """The word after each numbered step."""
    after = {attempt.stage.name.rstrip("+"): attempt.after for attempt in attempts}
    return [word := after.get(name, word) for name in NUMBERED]


class PorterRun(Run):
    def __init__(
        self,
        words: Sequence[str],
        lemmas: Mapping[str, str],
        forced: Mapping[int, Mapping[str, bool]],
        corpus: Corpus | None = None,
        whole: bool = False,  # whether the result lists the corpus's words rather than these
    ) -> None:
        self.words, self.forced, self.corpus, self.whole = words, forced, corpus, whole
        self.traces = [porter.trace(word, forced.get(position)) for position, word in enumerate(words)]
        self.stems = [trace[-1].after if trace else word for word, trace in zip(words, self.traces, strict=True)]
        self.starts = [0, *accumulate(1 + len(trace) for trace in self.traces)]
        own = dict(zip(words, self.stems, strict=True)) | {words[position]: self.stems[position] for position in forced}
        self.scores = Scores((corpus.stems if corpus else {}) | own, lemmas)
        self.remarks = [say("remark.english")] * any(not word.isascii() and word.isalpha() for word in words)

    def __len__(self) -> int:
        return self.starts[-1] + 1

    def phases(self) -> Sequence[int]:
        return self.starts

    def step(self, index: int) -> Step:
        position = bisect_right(self.starts, index) - 1
        if position == len(self.words):
            return self._summary()
        word, attempts, done = self.words[position], self.traces[position], index - self.starts[position]
        attempt = attempts[done - 1] if done else None
        stem, suffix = (attempt.rule.stem_of(attempt.before), attempt.rule.suffix) if attempt else (word, "")
        is_done, stage = done == len(attempts), attempt.stage if attempt else STAGES[0]
        steps = Row(ladder(word, attempts, done), rules(stage, attempt), Extra(self._list(position, is_done)))
        tree = families(self.words, self.stems, self.scores.lemmas, say("title.families"), position + is_done)
        picture = Column(steps, anatomy(stem, suffix), Extra(tree))
        ending = say("step.done", stem=brief(self.stems[position])) if is_done else ""
        fact = measure_fact(stem)
        if attempt is None:
            narration = say("step.word", word=brief(word), m=fact.value, ending=ending or say("step.onward"))
            return Step(picture, narration, fact, Anchor(porter.measure, "return", partial(porter.measure, word)))
        anchor = Anchor(porter.trace, "rewritten", partial(porter.trace, word, self.forced.get(position)), done - 1)
        return Step(picture, _narration(attempt, ending), fact, anchor, _decision(index, position, attempt))

    def _list(self, current: int, finished: bool) -> Table:
        def row(position: int) -> list[Cell]:
            known = position < current + finished
            word = Cell(brief(self.words[position]), Role.ACTIVE if position == current else Role.PLAIN)
            applied = [attempt.stage.name for attempt in self.traces[position] if attempt.after != attempt.before]
            found = [Cell(" ".join(applied) or "–", Role.MUTED), Cell(brief(self.stems[position]), tint=2)]
            return [word, *(found if known else [Cell(role=Role.PENDING)] * 2)]

        headings = [Cell(say(f"column.{name}")) for name in ("word", "applied", "stem")]
        return Table(say("title.stems"), headings, (), Lazy(len(self.words), row), (current, 0), 12, "l", spaced=True)

    def _summary(self) -> Step:
        scores, lemmas = self.scores, self.scores.lemmas

        def row(position: int) -> list[Cell]:
            word, stem = self.words[position], self.stems[position]
            forced = any(attempt.applied != attempt.holds for attempt in self.traces[position])
            cells = [Cell(brief(word)), Cell(brief(stem), Role.WRONG if forced else Role.PLAIN, tint=2)]
            return [*cells, *[Cell(brief(lemmas.get(word, "")), Role.MUTED)] * bool(lemmas), scores.verdict(word)]

        headings = [Cell(say(f"column.{name}")) for name in ("word", "stem", *["lemma"] * bool(lemmas), "verdict")]
        table = Table("", headings, (), Lazy(len(self.words), row), width=12, align="l")
        picture = Column(families(self.words, self.stems, lemmas, say("title.families")), table)
        place = say("place.file" if self.corpus else "place.here")
        if not lemmas:
            narration = say("step.shrunk", place=place, words=len(scores.stems), stems=len(scores.classes))
            anchor = Anchor(porter.stem, "return", partial(porter.stem, self.words[-1]))
            return Step(picture, narration, scores.fact("kept"), anchor)
        judged = scores.judged
        over, under = judged.same_stem - judged.both, judged.same_lemma - judged.both
        narration = say("step.judged", place=place, over=over, under=under, right=judged.both)
        anchor = Anchor(conflation, "both", partial(conflation, scores.stems, lemmas))
        return Step(picture, narration, scores.fact("under_stemming" if under > over else "over_stemming"), anchor)

    def explain(self, ref: Ref) -> Fact:
        return measure_fact(str(ref[1])) if ref[0] == "measure" else self.scores.fact(str(ref[1]))

    def result(self) -> dict[str, Any]:
        if self.corpus and self.whole:
            return {"words": [*self.scores.stems], "stems": [*self.scores.stems.values()], **self.scores.result()}
        table = [forms(word, trace) for word, trace in zip(self.words, self.traces, strict=True)]
        changes = {
            word: {name: new for name, old, new in zip(NUMBERED, [word, *row], row, strict=False) if old != new}
            for word, row in zip(self.words, table, strict=True)
        }
        return {
            "words": self.words,
            "stems": self.stems,
            "text": " ".join(self.stems),
            "measures": [porter.measure(word) for word in self.words],
            "forms": table,
            "after_step": changes,
            **self.scores.result(),
        }

    def report(self) -> Report | None:
        return self.scores.report(self.corpus) if self.corpus else None

    def labelled(self) -> Iterable[str]:
        assert self.corpus
        return self.corpus.rewritten(self.corpus.stems)

    def cost(self, original: PorterRun, index: int) -> Cost:
        changed = [position for position, stem in enumerate(self.stems) if stem != original.stems[position]]
        if not changed:
            return Cost(say("fork.same"))
        word, now, before = (brief(side[changed[-1]]) for side in (self.words, self.stems, original.stems))
        counts = {"stems": len(self.scores.classes), "was": len(original.scores.classes)}
        return Cost(say("fork.changed", word=word, now=now, before=before, **counts))


def _narration(attempt: Attempt, ending: Text) -> Text:
    rule, stem = attempt.rule, attempt.rule.stem_of(attempt.before)
    m, condition = porter.measure(stem), rule.condition
    if condition == "always":
        reason = say("reason.always", suffix=rule.suffix)
    else:
        unmeasured = (condition in ("s_or_t", "after_l") and m <= 1) or (condition == "not_short" and m == 0)
        key = "too_short" if unmeasured else f"{condition}.{'yes' if attempt.holds else 'no'}"
        reason = say(f"reason.{key}", stem=brief(stem), m=m, suffix=rule.suffix)
    effect = ("changes" if attempt.applied else "stays") if attempt.applied == attempt.holds else "forced"
    if effect == "changes" and attempt.before == attempt.after:
        effect = "guarded"
    return say(f"step.{effect}", reason=reason, word=brief(attempt.after), ending=ending)


def _decision(index: int, position: int, attempt: Attempt) -> Decision:
    options = []
    for value, applies in (("apply", True), ("skip", False)):
        word = attempt.rule.rewrite(attempt.before) if applies else attempt.before
        fork = Fork(index, "rule", (position + 1, attempt.stage.name), value)
        chosen, best = applies == attempt.applied, applies == attempt.holds
        options.append(Option(say(f"choice.{value}"), fork, brief(word), chosen, best))
    return Decision(say("choice.question", rule=written(attempt.rule)), options)

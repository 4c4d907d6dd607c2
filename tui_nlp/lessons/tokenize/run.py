"""The steps: a token at a time, then each possible end of a sentence, then standard forms and case."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.words import normalizing, sentences, split, word_types
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.tokenize import facts, say
from tui_nlp.lessons.tokenize.passage import ANSWERS, Passage
from tui_nlp.lessons.tokenize.picture import Pictures
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

if TYPE_CHECKING:
    from tui_nlp.lessons.tokenize.corpus import Corpus


class TokenizeRun(Run):
    def __init__(self, passage: Passage, corpus: Corpus | None = None) -> None:
        self.passage, self.corpus, self.pictures = passage, corpus, Pictures(passage)
        self.heading = say(f"style.{passage.recipe.style}")
        self.remarks = corpus.remarks if corpus else ()

    def __len__(self) -> int:
        return self.passage.last + 1

    def phases(self) -> Sequence[int]:
        return sorted({0, *self.passage.starts})

    def step(self, index: int) -> Step:
        passage, moment = self.passage, self.passage.moment(index)
        step = Step(self.pictures.of(index), facts.narration(passage, index))
        if moment.phase in ("start", "cut"):
            start = passage.tokens[max(moment.cut - 1, 0)].start
            anchor = Anchor(split.offers, "taken", partial(split.offers, passage.text, start, passage.recipe.rules))
            if moment.phase == "start":
                return step._replace(anchor=anchor)
            return step._replace(formula=facts.types_fact(passage, index), anchor=anchor, decision=self._rule(index))
        if moment.phase == "end":
            verdict = passage.verdicts[moment.judged - 1]
            anchor = Anchor(sentences.judge, "reason", partial(sentences.judge, passage.spaced, verdict.mark))
            return step._replace(anchor=anchor, decision=self._ending(index, verdict))
        if moment.phase == "normal":
            number = passage.places[moment.normalized - 1]
            before, token, after = ["", *passage.words, ""][number : number + 3]
            call = partial(normalizing.standard_forms, before, token, after, passage.recipe.table)
            anchor, formula = Anchor(normalizing.standard_forms, "forms", call), facts.types_fact(passage, index)
            return step._replace(formula=formula, anchor=anchor, decision=self._form(index, number))
        if moment.phase == "fold":
            visit = list(passage.forms).index(passage.folds[moment.folded - 1])
            anchor = Anchor(word_types.fold_case, "folded", partial(word_types.fold_case, passage.forms), visit, 1)
            return step._replace(formula=facts.types_fact(passage, index), anchor=anchor)
        anchor = Anchor(word_types.type_token_ratio, "ratio", partial(word_types.type_token_ratio, passage.types))
        return step._replace(formula=facts.ratio_fact(passage), anchor=anchor)

    def _rule(self, step: int) -> Decision:
        token = self.passage.tokens[step - 1]
        offers = split.offers(self.passage.text, token.start, self.passage.recipe.rules)
        options = [
            Option(
                say(f"rule.{rule}"),
                Fork(step, "rule", (token.start,), rule),
                short(taken, 40),
                rule == token.rule,
                not place,
            )
            for place, (rule, taken) in enumerate(offers.items())
        ]
        return Decision(say("choice.rule"), options)

    def _ending(self, step: int, verdict: sentences.Verdict) -> Decision | None:
        if verdict.end == len(self.passage.tokens):
            return None
        token, usual = self.passage.tokens[verdict.mark], sentences.QUESTIONS[verdict.reason]
        options = [
            Option(
                say(f"choice.{answer}"),
                Fork(step, "ends", (token.start,), answer),
                "",
                ends == verdict.ends,
                ends == usual,
            )
            for answer, ends in ANSWERS.items()
        ]
        return Decision(say("choice.ends", mark=short(token.text)), options)

    def _form(self, step: int, number: int) -> Decision:
        token, taken = self.passage.tokens[number], self.passage.standard[number]
        options = [
            Option(short(form), Fork(step, "form", (token.start,), form), "", form == taken, not place)
            for place, form in enumerate(self.passage.doubts[number])
        ]
        return Decision(say("choice.form", token=short(token.text)), options)

    def explain(self, ref: Ref) -> Fact:
        return self.corpus.explain(ref) if self.corpus and ref[0] == "file" else facts.explain(self.passage, ref)

    def result(self) -> dict[str, Any]:
        if self.corpus:
            return self.corpus.result()
        passage = self.passage
        return {
            "tokens": passage.words,
            "rules": [token.rule for token in passage.tokens],
            "sentences": [passage.sentence(number) for number in range(len(passage.bounds) - 1)],
            **({"normalized": passage.spelled(len(passage.places))} if passage.recipe.normalize else {}),
            "types": dict(passage.types),
            **self._sizes(),
            "type_token_ratio": word_types.type_token_ratio(passage.types),
        }

    def _sizes(self) -> dict[str, int]:
        passage = self.passage
        return {
            "token_count": len(passage.tokens),
            "type_count": len(passage.types),
            "sentence_count": len(passage.bounds) - 1,
        }

    def cost(self, original: TokenizeRun, index: int) -> Cost:
        before = {f"{name}_before": size for name, size in original._sizes().items()}
        return Cost(say("cost", **self._sizes(), **before))

    def report(self) -> Report | None:
        return self.corpus.report() if self.corpus else None

    def labelled(self) -> Iterable[str]:
        assert self.corpus
        return self.corpus.written()

"""What the parts of the lesson share: the model, the text, the result and the file that `--save` writes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tui_nlp.engines.words import ngram, ngram_model, ngram_smoothing
from tui_nlp.engines.words.ngram_counts import Gram
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.changes import Changes
from tui_nlp.lessons.ngram.facts import Facts
from tui_nlp.lessons.ngram.scored import Scored
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Note, Ref, Role

if TYPE_CHECKING:
    from tui_nlp.lessons.ngram.lesson import Input

ESTIMATORS: dict[str, Callable[..., object]] = {
    "mle": ngram_smoothing.added,
    "add-k": ngram_smoothing.added,
    "interpolated": ngram_smoothing.interpolate,
    "katz": ngram_smoothing.katz,
    "kneser-ney": ngram_smoothing.kneser_ney,
    "modified-kneser-ney": ngram_smoothing.kneser_ney,
    "stupid-backoff": ngram_smoothing.stupid_backoff,
}


class Setup(NamedTuple):
    given: Input
    changes: Changes
    facts: Facts
    text: Scored
    test: Scored | None


def cell(fact: Fact, role: Role = Role.PLAIN) -> Cell:
    assert not isinstance(fact.value, tuple)
    return Cell(fact.value, role, fact.ref)  # type: ignore[arg-type]


class NgramRun(Run):
    """A ref opens with "text", "test" or "part" and the name of a method there, or else names a method of `Facts`."""

    forks_depend_on_history = False

    def __init__(self, setup: Setup) -> None:
        self.given, self.changes, self.facts, self.text, self.test = setup
        self.model, self.vocabulary = self.facts.model, self.facts.vocabulary

    def explain(self, ref: Ref) -> Fact:
        owner = {"text": self.text, "test": self.test, "part": self}.get(str(ref[0]))
        method, *arguments = ref if owner is None else ref[1:]
        return getattr(self.facts if owner is None else owner, str(method))(*arguments)

    def result(self) -> dict[str, Any]:
        learned, text, whole = self.facts.learned, self.text, self.test or self.text
        found: dict[str, Any] = {
            "perplexity": whole.perplexity().value,
            "vocabulary": self.vocabulary.size,
            "mean_bits": whole.cross_entropy().value,
            "events": len(whole),
            "unknown": whole.unknown().value,
            "order": self.model.order,
            "smoothing": learned.how.method,
            "is_distribution": learned.is_distribution,
            "end_marker": self.vocabulary.end_marker,
            "word_types": len(self.vocabulary.words) - 3,
        }
        if learned.counted:
            found["word_tokens"] = len(learned.counted.sentences.tokens)
        if learned.how.weights:
            found["weights"] = list(learned.how.weights[::-1])
        if learned.how.method in ("katz", "modified-kneser-ney"):
            found["discounts"] = [list(estimate.discounts) for estimate in learned.estimates]
        if self.test:
            found["sentences"] = len(self.test.ends)
        if not self.test or self.given.text is not None or self.given.sentence:
            found |= {"probabilities": text.p.tolist(), "bits": text.bits.tolist()}
            found |= {"sentence_probability": text.product().value, "sentence_perplexity": text.perplexity().value}
        return found

    def cost(self, original: NgramRun, index: int) -> Cost:
        before, after = ((run.test or run.text).perplexity().value for run in (original, self))
        if self.text.forced:
            before, after = original.text.perplexity().value, self.text.perplexity().value
        return Cost(say("cost.perplexity", before=before, after=after))

    def report(self) -> Report | None:
        if self.test is None:
            return None
        from tui_nlp.lessons.ngram.evaluation import report_of

        return report_of(self.test)

    def saved(self) -> Iterable[str]:
        from tui_nlp.formats.arpa import write_arpa

        return write_arpa(self.model)

    def estimating(self, length: int, variable: str = "probability") -> Anchor:
        """The statement of this smoothing that estimates n-grams of a length."""
        learned = self.facts.learned
        if learned.counted is None:
            return Anchor(
                ngram_model.probabilities, "p", partial(ngram_model.probabilities, self.model, self.text.stream)
            )
        function = ESTIMATORS[learned.how.method]
        if variable == "weight" and function in (ngram_smoothing.added, ngram_smoothing.stupid_backoff):
            function, variable = (
                (ngram_smoothing.add_k, variable) if function is ngram_smoothing.added else (function, "totals")
            )
        call = partial(ngram.smooth, self.vocabulary, learned.counted.levels, learned.how)
        return Anchor(function, variable, call, length - 1)

    def predicting(self, context: Gram) -> Anchor:
        return Anchor(ngram_model.distribution, "return", partial(ngram_model.distribution, self.model, context))

    def choose_smoothing(self, step: int) -> Decision:
        options = [
            Option(say(f"method.{method}"), Fork(step, "smoothing", (), method), chosen=method == self.facts.how.method)
            for method in ngram.METHODS
        ]
        return Decision(say("ask.smoothing"), options)

    def choose_order(self, step: int) -> Decision:
        options = [
            Option(say("ngram", order=order), Fork(step, "order", (), order), chosen=order == self.model.order)
            for order in sorted({1, 2, 3, 4, self.model.order})
        ]
        return Decision(say("ask.order"), options)


class WithoutCounts(NgramRun):
    """A part that needs the corpus, for a model that was loaded without one."""

    def __len__(self) -> int:
        return 1

    def step(self, index: int) -> Step:
        note = Note(say("loaded.title"), [Cell(say("loaded.note"))], 70)
        return Step(note, say("loaded.narration"), anchor=self.predicting(()))

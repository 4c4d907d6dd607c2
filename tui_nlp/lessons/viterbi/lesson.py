"""The viterbi lesson: one of four methods, on a typed model or a trained tagger."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.lessons import card
from tui_nlp.lessons.trellis import say as trellis_say
from tui_nlp.lessons.trellis.lattice import Lattice
from tui_nlp.lessons.trellis.run import trellis_result
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.decoding import DecodingRun
from tui_nlp.lessons.viterbi.settings import Input
from tui_nlp.lessons.viterbi.subject import Subject, subject_of
from tui_nlp.lessons.viterbi.sum_facts import OWN, SumFacts
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.run import Cost, Progress, Report, Run
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Ref


class HmmRun(Run):
    """The steps of one method, with what all of them share: the result, the test report and the saved model."""

    forks_depend_on_history = False

    def __init__(self, given: Input, subject: Subject, lattice: Lattice, method: Run) -> None:
        self.given, self.subject, self.lattice, self.method = given, subject, lattice, method
        self.heading = "" if given.method == "viterbi" else say(f"method.{given.method}")
        self.remarks = [*subject.remarks, *[trellis_say("underflow")] * lattice.underflows]
        self.pace, self.idle_settings = method.pace, ["logs"] * (given.method == "counting" or lattice.underflows)

    def __len__(self) -> int:
        return len(self.method)

    def step(self, index: int) -> Step:
        return self.method.step(index)

    def explain(self, ref: Ref) -> Fact:
        """Practice marks forward tables under any method, so their refs are known throughout."""
        return self.sums.explain(ref) if ref[0] in OWN else self.method.explain(ref)

    @cached_property
    def sums(self) -> SumFacts:
        return SumFacts(self.lattice)

    def phases(self) -> Sequence[int]:
        return self._phases

    @cached_property
    def _phases(self) -> Sequence[int]:
        return self.method.phases()

    @property
    def ready(self) -> int:
        return self.method.ready

    def work(self) -> None:
        self.method.work()

    def progress(self) -> Progress:
        return self.method.progress()

    def divergence(self, original: Any) -> int | None:
        return self.method.divergence(original.method)

    def cost(self, original: Any, index: int) -> Cost:
        return self.method.cost(original.method, index)

    def result(self) -> dict[str, Any]:
        sums, evaluation = self.sums.sums, self.subject.evaluation
        with np.errstate(over="ignore"):
            summed = {
                "likelihood": float(np.exp(sums.total)),
                "log_likelihood": sums.total,
                "forward": np.exp(sums.alpha).tolist(),
                "backward": np.exp(sums.beta).tolist(),
                "posteriors": None if self.lattice.path is None else self.sums.posteriors.tolist(),
            }
        own = {} if self.given.method == "viterbi" else self.method.result()
        return (evaluation.scores() if evaluation else {}) | trellis_result(self.lattice) | summed | own

    def report(self) -> Report | None:
        return self._report

    @cached_property
    def _report(self) -> Report | None:
        return self.subject.evaluation.report(self._link) if self.subject.evaluation else None

    def _link(self, number: int) -> Link:
        """A test sentence, at the step where the backtrace settles its first wrong tag."""
        given = self.given
        alone = Input(
            train=given.train, load=given.load, test=given.test, sentence=number, k=given.k, unknown=given.unknown
        )
        run = DecodingRun(Lattice(subject_of(alone).hmm))
        error = run.first_error()
        step = len(run) - 1 if error is None else run.tracing_step(error)
        return Link(say("link.sentence", number=number), {"sentence": number, "method": "viterbi"}, step)

    def saved(self) -> bytes:
        from tui_nlp.lessons.viterbi.models import saved

        if self.subject.tagger is None:
            raise InputError(say("error.nothing_to_save"))
        return saved(self.subject.tagger)

    def labelled(self) -> Iterable[str]:
        assert self.subject.evaluation is not None
        return self.subject.evaluation.labelled()


def build(given: Input, forks: Sequence[Fork]) -> Run:
    subject = subject_of(given)
    if given.method == "counting":
        return _counting(given, subject, forks)
    lattice = Lattice(subject.hmm, forks, given.logs)
    if given.method == "forward":
        from tui_nlp.lessons.viterbi.summing import SummingRun

        summing = SummingRun(lattice)
        run = HmmRun(given, subject, lattice, summing)
        run.sums = summing.facts
        return run
    if given.method == "baum-welch":
        from tui_nlp.lessons.viterbi.learning import LearningRun

        return HmmRun(given, subject, lattice, LearningRun(lattice, forks, given.iterations))
    return HmmRun(given, subject, lattice, DecodingRun(lattice))


def _counting(given: Input, subject: Subject, forks: Sequence[Fork]) -> Run:
    from tui_nlp.lessons.viterbi.counting import CountingRun, counted_along_path
    from tui_nlp.lessons.viterbi.tagged import TaggerHmm

    hmm = subject.hmm
    if not isinstance(hmm, TaggerHmm):
        remark = say("remark.counted_gold" if hmm.gold else "remark.counted_path")
        hmm = counted_along_path(hmm, given.k)
        subject = Subject(hmm, [remark], hmm.tagger)
    lattice = Lattice(hmm, forks, given.logs)
    return HmmRun(given, subject, lattice, CountingRun(lattice, hmm, decodes=not given.states))


LESSON = Lesson(card(say.package), say, Input, build, saves="tagger.npz", labels=True)

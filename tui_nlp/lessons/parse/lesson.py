"""Choosing who parses: the oracle, the reader, the learned parser, or another program whose output is scored."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tui_nlp.errors import InputError
from tui_nlp.lessons import card
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.actions import forced_actions
from tui_nlp.lessons.parse.options import ParseInput
from tui_nlp.lessons.parse.run import ParseRun
from tui_nlp.lessons.parse.sentence import numbered, trees
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.run import Run


def build(given: ParseInput, forks: Sequence[Fork]) -> Run:
    forced = forced_actions(forks)
    if given.predicted:
        from tui_nlp.lessons.parse.scoring import scoring
        from tui_nlp.lessons.parse.scoring_run import ScoringRun

        if not given.test or given.train or given.load or forks:
            raise InputError(say("error.predicted_alone"))
        numbered(given.test, given.sentence or 1)
        return ScoringRun(scoring(given.test, given.predicted), given.sentence)
    if given.uses_model:
        from tui_nlp.lessons.parse.learned import learned_run

        return learned_run(given, forced)
    run = ParseRun(Trace(given.task(), given.system, forced), forced, given.side_by_side)
    if given.test:
        from tui_nlp.lessons.parse.evaluation import oracle_evaluation

        trees(given.test)
        run.evaluation = partial(oracle_evaluation, given.test, given.system)
        run.whole_file = given.whole_file and not forks
    return run


LESSON = Lesson(card(say.package), say, ParseInput, build, saves="parser.npz", labels=True)

"""A test set as statistics for each item, and the metric that turns their sum into a score."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.significance import Paired, item_scores
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.significance import say
from tui_nlp.steps.formula import Expression, Term


def mean_formula(term: Callable[[int], Term], sums: np.ndarray) -> Expression | None:
    return term(0) / term(1)


class Items(NamedTuple):
    paired: Paired
    metric: Text
    columns: Sequence[Text]  # the name of each statistic
    own: np.ndarray  # [item, system]: each item's score alone
    formula: Callable[[Callable[[int], Term], np.ndarray], Expression | None] = mean_formula
    texts: Callable[[int], Sequence[str]] | None = None  # an item's reference, A's output and B's
    signature: str = ""


def typed_scores(a: Sequence[float], b: Sequence[float]) -> Items:
    if not a or len(a) != len(b):
        raise InputError(say("error.lengths", a=len(a), b=len(b)))
    right_or_wrong = {*a, *b} <= {0, 1}
    columns = say("column.right" if right_or_wrong else "column.points"), say("column.items")
    metric = say("metric.accuracy" if right_or_wrong else "metric.mean")
    return Items(item_scores(list(a), list(b)), metric, columns, np.column_stack([a, b]))

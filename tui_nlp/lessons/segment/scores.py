"""Span scores of several segmentations against gold, as a table and as facts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from tui_nlp.engines.sequences.spans import Score
from tui_nlp.lessons.segment import say
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Cell, Ref, Role, Table

SYMBOLS = {"precision": "P", "recall": "R", "f1": "F1"}


def score_fact(ref: Ref, score: Score) -> Fact:
    """`ref` is (scope, method, measure), where the measure is a field of `Score`."""
    measure = str(ref[2])
    value = getattr(score, measure)

    def term(other: str) -> Term:
        return score_fact((*ref[:2], other), score).term()

    if measure not in SYMBOLS:
        return Fact(ref, say(f"name.{measure}"), value, note=say(f"fact.{measure}"))
    if measure != "f1":
        whole = "predicted" if measure == "precision" else "gold"
        exact = f"{score.correct}/{getattr(score, whole)}"
        return Fact(ref, SYMBOLS[measure], value, term("correct") / term(whole), exact=exact)
    if not score.correct:
        return Fact(ref, "F1", value, note=say("fact.no_f1"))
    precision, recall = term("precision"), term("recall")
    return Fact(ref, "F1", value, Term(2) * precision * recall / (precision + recall), "2PR / (P + R)")


def score_table(
    scope: str,
    scores: Mapping[str, Score],
    role: Callable[[str, str], Role] = lambda method, measure: Role.PLAIN,
) -> Table:
    def row(method: str) -> Sequence[Cell]:
        return [
            Cell(f"{value:.3f}" if measure in SYMBOLS else value, role(method, measure), (scope, method, measure))
            for measure, value in scores[method]._asdict().items()
        ]

    columns = [Cell(SYMBOLS.get(measure) or say(f"name.{measure}")) for measure in Score._fields]
    return Table("", columns, [Cell(say(f"method.{method}")) for method in scores], list(map(row, scores)), width=6)

"""The panels beside the histogram: the scores, the items with their draws, and p as it settles."""

from __future__ import annotations

import numpy as np

from tui_nlp.lessons.significance import say
from tui_nlp.lessons.significance.trial import SYSTEMS, Trial, tidy
from tui_nlp.steps.views import Bar, Bars, Cell, Curve, Lazy, Note, Role, Series, Table

LONGEST_TEXT, CURVE_POINTS = 400, 120


def scores(trial: Trial, resample: int, known: bool = True, role: Role = Role.PLAIN) -> Table:
    """The real scores, over those of one resample."""

    def row(number: int, last: Role) -> list[Cell]:
        facts = [trial.fact("score", number, 0), trial.fact("score", number, 1), trial.fact("difference", number)]
        figures = [float(f"{fact.value:.{3 if at == 2 else 4}g}") for at, fact in enumerate(facts)]
        return [Cell(figures[at], last if at == 2 else Role.PLAIN, fact.ref) for at, fact in enumerate(facts)]

    drawn = row(resample, role) if resample and known else [Cell("", Role.PENDING)] * 3
    labels = [Cell(say("row.real")), Cell(say("row.resample"))]
    return Table(
        "", [*map(Cell, SYSTEMS), Cell("δ")], labels, [row(0, Role.PLAIN if resample else role), drawn], width=6
    )


def items(trial: Trial, resample: int, focus: int, lit: bool = False) -> Table:
    """Each item's two scores, and what one resample does with it."""
    draws = trial.draws(resample)

    def row(item: int) -> list[Cell]:
        draw, own = int(draws[item]), trial.own[item]
        swap = 0 if trial.bootstrap else draw
        cells = []
        for system in (swap, 1 - swap):
            role = (
                Role.MUTED
                if trial.bootstrap and not draw
                else Role.CHOSEN
                if own[system] > own[1 - system]
                else Role.PLAIN
            )
            role = Role.AT_RISK if item in trial.agreed else role
            cells.append(Cell(tidy(float(f"{own[system]:.3g}")), role, ("own", item, system)))
        if not resample:
            return [*cells, Cell("", Role.PENDING)]
        mark = f"×{draw}" if trial.bootstrap else "↔" if draw else "–"
        return [
            *cells,
            Cell(mark, Role.MUTED if not draw else Role.ACTIVE if lit else Role.PLAIN, ("draw", resample, item)),
        ]

    columns = [*map(Cell, SYSTEMS), Cell(say(f"column.{trial.design.method}"))]
    labels = Lazy(trial.size, lambda item: Cell(say("row.item", item=item + 1)))
    return Table("", columns, labels, Lazy(trial.size, row), (focus, 0), width=5, least_rows=10)


def wins(trial: Trial) -> Bars:
    lead = np.sign(trial.own[:, 0] - trial.own[:, 1])
    counts = {sign: int(np.sum(lead == sign)) for sign in (1, 0, -1)}
    bars = [
        Bar([Cell(say(f"wins.{sign}")), Cell(count, ref=("wins", sign))], count, Role.READ if sign else Role.PLAIN)
        for sign, count in counts.items()
    ]
    return Bars(say("title.wins"), bars, note_width=0)


def outputs(trial: Trial, item: int) -> Note:
    if not trial.items.texts:
        return Note("", [Cell(say("note.hypothesis"), Role.MUTED)], width=40)
    texts = zip((say("row.reference"), *SYSTEMS), trial.texts(item), strict=True)
    lines = [Cell(say("row.text", who=who, text=text[:LONGEST_TEXT])) for who, text in texts]
    return Note(say("row.item", item=item + 1), lines, width=40)


def settling(trial: Trial, done: int, alpha: float) -> Curve:
    """p after each number of resamples, against the level that it must get under."""
    total = max(trial.design.resamples, 2)
    counts = np.geomspace(1, total, CURVE_POINTS).round().astype(int)
    counts = np.array([*dict.fromkeys(counts[counts < done].tolist()), done][: CURVE_POINTS * bool(done)], int)
    p = (np.cumsum(trial.outcome.extreme)[counts - 1] + 1) / (counts + 1)
    level = Series("α", (1, total), (alpha, alpha), Role.MUTED)
    lowest = 10.0 ** np.floor(np.log10(min(alpha, trial.outcome.p_value)))
    series = [Series("p", counts.tolist(), p.tolist(), Role.ACTIVE, ("p", done)), level]
    return Curve(
        say("title.settling"), series, (1, total), (float(lowest), 1), say("name.resamples"), height=11, log=True
    )

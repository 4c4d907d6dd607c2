"""A hidden Markov model as it was typed in: checked, and never renormalised."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.words.split import split_words
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.trellis.lattice import check_size
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.settings import TABLES, Input
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Ref

COMMAS = re.compile(r"[\s,，、]+")
MOST_ROUNDING = 0.03  # by which a row may exceed 1, however many rounded entries it has


class TypedHmm(Hmm):
    def __init__(self, given: Input) -> None:
        if missing := tuple(name for name in TABLES if not getattr(given, name)):
            raise InputError(say("error.missing", names=missing))
        self.states = _names("states", given.states, len(given.start))
        self.symbols = _names("symbols", given.symbols, len(given.emission[0]))
        self.observations = _observations(given.observations or given.text.split(), self.symbols)
        check_size(len(self.observations), len(self.states))
        _check_row(say("place.start"), given.start, "states", self.states)
        for name, columns in (("transition", "states"), ("emission", "symbols")):
            rows = getattr(given, name)
            if len(rows) != len(self.states):
                raise InputError(say("error.rows", table=name, found=len(rows), wanted=len(self.states)))
            for number, (state, row) in enumerate(zip(self.states, rows, strict=True), 1):
                _check_row(say("place.row", table=name, row=number, state=state), row, columns, getattr(self, columns))
        self.start, self.transition = np.array(given.start, float), np.array(given.transition, float)
        self.table = np.array(given.emission, float)  # (states, symbols)
        columns_of = {symbol: column for column, symbol in enumerate(self.symbols)}
        self.emission = self.table.T[[columns_of[symbol] for symbol in self.observations]]

    def remarks(self) -> list[Text]:
        tables = {"start": self.start, "transition": self.transition, "emission": self.table}
        uneven = tuple(name for name, table in tables.items() if not np.allclose(table.sum(axis=-1), 1, atol=1e-6))
        return [say("remark.excerpt", tables=uneven)] if uneven else []

    def explain(self, ref: Ref) -> Fact:
        return Fact(ref, self.name(ref), self.probability(ref), note=say(f"given.{ref[0]}"))


def _names(option: str, typed: Sequence[str], expected: int) -> tuple[str, ...]:
    """Names as listed, or as typed with commas between."""
    with_commas = len(typed) > 1 and all(len(name) > 1 and name[-1] in ",，、" for name in typed[:-1])
    if with_commas or len(typed) == 1 < expected:
        typed = [name for name in COMMAS.split(" ".join(typed)) if name]
    if not typed or not all(name.strip() for name in typed):
        raise InputError(say("error.blank", option=option))
    name, times = Counter(typed).most_common(1)[0]
    if times > 1:
        raise InputError(say("error.twice", option=option, name=name[:30]))
    return tuple(typed)


def _observations(typed: Sequence[str], symbols: Sequence[str]) -> tuple[str, ...]:
    """The symbols, whether typed with spaces, with commas, as a sentence or run together as 313."""
    known, text = set(symbols), " ".join(typed)
    if known.issuperset(typed):
        return tuple(typed)
    for cut in (COMMAS.sub(" ", text).split(), split_words(text), list(text) if len(typed) == 1 else []):
        if cut and known.issuperset(cut):
            return tuple(cut)
    position, found = next((position, name) for position, name in enumerate(typed, 1) if name not in known)
    raise InputError(say("error.symbol", position=position, found=found[:30], symbols=tuple(symbols[:12])))


def _check_row(place: Text, row: Sequence[float], option: str, columns: Sequence[str]) -> None:
    if len(row) != len(columns):
        raise InputError(say("error.ragged", place=place, found=len(row), wanted=len(columns), option=option))
    for column, value in zip(columns, row, strict=True):
        if not 0 <= value <= 1:
            raise InputError(say("error.range", place=place, column=column, value=value))
    if (total := math.fsum(row)) > 1 + 1e-9 and total > 1 + _rounding(row) + 1e-9:
        raise InputError(say("error.sum", place=place, total=f"{total:.10g}"))


def _rounding(row: Sequence[float]) -> float:
    """How much rounding may have added: half of the last decimal place, for each entry."""
    places = next((places for places in range(2, 6) if all(round(value, places) == value for value in row)), 6)
    return min(sum(value > 0 for value in row) * 0.5 * 10.0**-places, MOST_ROUNDING)

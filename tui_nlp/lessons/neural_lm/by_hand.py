"""Checking typed weights, and making the run that they ask for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tui_nlp.errors import InputError
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.neural_lm.lookup_run import LookupRun
from tui_nlp.lessons.neural_lm.pass_run import PassRun, Words
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.run import Run

if TYPE_CHECKING:
    from tui_nlp.lessons.neural_lm.lesson import Input

MOST_ROWS, MOST_COLUMNS = 50, 40


def given_run(given: Input, forks: Sequence[Fork]) -> Run:
    if given.test or given.sentence or given.magnify is not None:
        raise InputError(say("error.by_hand"))
    count, size = _shape("embedding", given.embedding)
    words = given.words or tuple(f"w{row}" for row in range(count))
    if len(set(words)) != len(words) or len(words) != count or count < 2:
        raise InputError(say("error.words", rows=count))
    typed = [_row(word, words) for word in given.text.split()]
    if not given.hidden_weights:
        word = typed[0] if typed else given.index
        if word >= count or len(typed) > 1:
            raise InputError(say("error.index", last=count - 1))
        lookup = LookupRun(given.embedding, words, word, forks)
        lookup.idle_settings = ("position", "context", "activation")
        return lookup
    units, inputs = _shape("hidden_weights", given.hidden_weights)
    if inputs % size:
        raise InputError(say("error.inputs", found=inputs, size=size))
    if _shape("output_weights", given.output_weights) != (count, units):
        raise InputError(say("error.outputs", rows=count, columns=units))
    arrays: dict[str, object] = {"E": given.embedding, "W": given.hidden_weights, "U": given.output_weights}
    for key, name, row, wanted in (
        ("b", "hidden_bias", given.hidden_bias, units),
        ("c", "output_bias", given.output_bias, count),
    ):
        if row and len(row) != wanted:
            raise InputError(say("error.bias", name=name, found=len(row), wanted=wanted))
        arrays[key] = row or (0,) * wanted
    context, position = inputs // size, given.position or len(typed)
    if not context < position <= len(typed):
        raise InputError(say("error.text", context=context, words=words[:12]))
    chosen = Words(words, words, typed[position - 1 - context : position - 1], typed[position - 1])
    run = PassRun(arrays, chosen, given.activation, forks)
    run.idle_settings = ["context"] + ["position"] * (len(typed) == context + 1)
    run.remarks = [say("remark.context", context=context)] * (given.context not in (context, type(given).context))
    return run


def _row(word: str, words: Sequence[str]) -> int:
    found = [row for row, known in enumerate(words) if known.casefold() == word.casefold()]
    if not found:
        raise InputError(say("error.word", word=word[:30], words=tuple(words[:12])))
    return words.index(word) if word in words else found[0]


def _shape(name: str, rows: Sequence[Sequence[float]]) -> tuple[int, int]:
    if not rows or len(rows) > MOST_ROWS or not 0 < len(rows[0]) <= MOST_COLUMNS:
        raise InputError(say("error.size", name=name, rows=MOST_ROWS, columns=MOST_COLUMNS))
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(say("error.ragged", name=name, row=number, found=len(row), wanted=len(rows[0])))
    return len(rows), len(rows[0])

"""Checking typed inputs and weights, and filling in those that were left out."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.recurrent import GATES, Stack
from tui_nlp.errors import InputError
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.gate_run import GateRun
from tui_nlp.steps.forks import Fork

if TYPE_CHECKING:
    from tui_nlp.lessons.rnn.lesson import Input

MOST_POSITIONS, MOST_UNITS, MOST_INPUTS = 50, 4, 8
TIDY = (-1, -0.5, 0.5, 1)


def given_run(given: Input, forks: Sequence[Fork]) -> GateRun:
    inputs = given.inputs or ((1.0,), (0.0,), (-1.0,))
    if len(inputs) > MOST_POSITIONS or not 0 < len(inputs[0]) <= MOST_INPUTS:
        raise InputError(say("error.inputs", rows=MOST_POSITIONS, columns=MOST_INPUTS))
    for number, row in enumerate(inputs, 1):
        if len(row) != len(inputs[0]):
            raise InputError(say("error.ragged", row=number, found=len(row), wanted=len(inputs[0])))
    gates = GATES[given.cell]
    rows = len(given.recurrent_weights or given.input_weights or given.bias)
    width = given.hidden or max(rows // len(gates), 1)
    if width > MOST_UNITS:
        raise InputError(say("error.units", limit=MOST_UNITS))
    stack = Stack(given.cell, width, given.layers, 1 + bool(given.bidirectional))
    arrays = {"x": inputs} | _tidy_weights(stack, len(inputs[0]), Random(given.seed))
    for letter, name, typed, columns in (
        ("W", "input_weights", given.input_weights, len(inputs[0])),
        ("U", "recurrent_weights", given.recurrent_weights, width),
        ("b", "bias", [(value,) for value in given.bias], 1),
    ):
        if typed and (len(typed) != len(gates) * width or any(len(row) != columns for row in typed)):
            wanted = {"rows": len(gates) * width, "columns": columns, "gates": tuple(gates), "units": width}
            raise InputError(say("error.shape", name=name, cell=given.cell.upper(), **wanted))
        for n, gate in enumerate(gates if typed else ""):
            arrays[f"forward1.{letter}_{gate}"] = (given.bias if letter == "b" else typed)[n * width : (n + 1) * width]
    run = GateRun(stack, arrays, given.text.split(), forks)
    drawn = not (run.single and given.input_weights and given.recurrent_weights)
    run.remarks = [say("remark.drawn")] * drawn + [say("remark.labels")] * (
        len(given.text.split()) not in (0, len(inputs))
    )
    return run


def _tidy_weights(stack: Stack, inputs: int, random: Random) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for layer in range(stack.layers):
        sizes = {"W": stack.directions * stack.width if layer else inputs, "U": stack.width}
        for cell in stack.cells(layer):
            for gate in GATES[stack.kind]:
                for letter, size in sizes.items():
                    arrays[f"{cell.prefix}{letter}_{gate}"] = [random.choices(TIDY, k=size) for _ in range(stack.width)]
                arrays[f"{cell.prefix}b_{gate}"] = [0] * stack.width
    return arrays

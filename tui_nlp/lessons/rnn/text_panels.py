"""What a network makes of the watched sentence: its answer, and its units word by word."""

from __future__ import annotations

import numpy as np

from tui_nlp.engines.neural.recurrent_lm import Model
from tui_nlp.language import Text
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.facts import Place
from tui_nlp.lessons.rnn.watched import Watched
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Note, Picture, Role, Row, Table, TokenLine, Tokens

SHOWN = {"keep": {"lstm": "f", "gru": "r"}, "write": {"lstm": "i", "gru": "z"}}
SAMPLES, SAMPLE_LENGTH, GUESSES = 3, 16, 3


def picture(run: Watched, step: int, curve: Picture | None) -> Picture:
    task, parts = run.lexicon.task, [curve] if curve else []
    if task == "generate":
        return Column(
            Row(*parts, units(run, step)), Row(samples(run, step), Extra(guesses(run, step, len(run.words) - 1)))
        )
    if task == "classify":
        return Row(Column(*parts, guesses(run, step, 0)), units(run, step))
    tables = [emissions(run, step), *([transitions(run, step)] if run.has_crf else [])]
    return Column(Row(*parts, units(run, step)), tags(run, step), Extra(Row(*tables)))


def units(run: Watched, step: int) -> Table:
    """The top layer as a heat map. With two directions, the backward units follow the forward ones."""
    stack, name = run.stack, SHOWN.get(run.shown, {}).get(run.stack.kind, "h")

    def cell(t: int, column: int) -> Cell:
        way, unit = divmod(column, stack.width)
        at = Place(step, stack.layers - 1, way, t)
        return Cell(float(run.values(at, name)[unit]), ref=("unit", *at, name, unit))

    def row(t: int) -> Lazy[Cell]:
        return Lazy(len(columns), lambda column: cell(t, column))

    columns = [
        Cell(mark if stack.directions > 1 else "") for mark in "→←"[: stack.directions] for _ in range(stack.width)
    ]
    title = say("title.units", name=say(f"gate.{name}"), symbol=name)
    labels, heat = [Cell(word[:12]) for word in run.words], (-1 if name == "h" else 0, 1)
    return Table(
        title, columns * (stack.directions > 1), labels, Lazy(len(labels), row), heat=heat, compact=True, least_rows=8
    )


def guesses(run: Watched, step: int, row: int) -> Bars:
    p, bars = run.passed(step).probabilities[row], []
    likeliest = np.argsort(-p, kind="stable")[:GUESSES].tolist()
    for outcome in sorted(likeliest) if len(p) <= GUESSES else likeliest:
        role = Role.ACTIVE if outcome == likeliest[0] else Role.PLAIN
        cells = [Cell(run.lexicon.outcomes[outcome][:12]), Cell(f"{p[outcome]:.2f}", role, ("p", step, row, outcome))]
        bars.append(Bar(cells, float(p[outcome]), role))
    title = say("title.next", word=run.words[-1][:12]) if run.lexicon.task == "generate" else say("title.classes")
    return Bars(title, bars, maximum=1, widths=(8, 4), note_width=0)


def written(run: Watched, step: int) -> list[str]:
    """Every step draws with the same random numbers, so only learning changes what is written."""
    model, prompt = Model(run.lexicon.vocabulary, run.network, run.passed(step).weights), run.sentence.words
    prompt, joiner = prompt if run.typed else [], "" if run.lexicon.cut == "characters" else " "
    drawn = model.generate(prompt, np.random.default_rng(run.seed), SAMPLES, SAMPLE_LENGTH)
    return [joiner.join([*prompt[-6:], "▸", *words]) for words in drawn]


def samples(run: Watched, step: int) -> Note:
    return Note(say("title.samples"), [Cell(line) for line in written(run, step)], 44, SAMPLES)


def tags(run: Watched, step: int) -> Tokens:
    gold, under = run.sentence.answers, []
    for t, tag in enumerate(run.passed(step).chosen):
        name = run.lexicon.outcomes[tag]
        under.append(Cell(name, Role.WRONG if gold and gold[t] != name else Role.PLAIN, ("p", step, t, tag), tag))
    return Tokens(say("title.tags"), [TokenLine(Cell(), [*map(Cell, run.words)], under=under)], width=70)


def emissions(run: Watched, step: int) -> Table:
    scores, names = run.passed(step).scores, [*map(Cell, run.lexicon.outcomes)]

    def row(t: int) -> Lazy[Cell]:
        return Lazy(len(names), lambda tag: Cell(round(float(scores[t, tag]), 1), ref=("z", step, t, tag)))

    return Table(
        say("title.emissions"),
        names,
        [*map(Cell, run.words)],
        Lazy(len(scores), row),
        width=5,
        heat=(-6, 6),
        least_rows=6,
    )


def transitions(run: Watched, step: int) -> Table:
    scores, names = run.passed(step).weights["A"].data, [*map(Cell, run.lexicon.outcomes)]

    def row(tag: int) -> Lazy[Cell]:
        return Lazy(len(names), lambda to: Cell(round(float(scores[tag, to]), 1), ref=("weight", step, "A", tag, to)))

    return Table(say("title.transitions"), names, names, Lazy(len(names), row), width=5, heat=(-2, 2), least_rows=6)


def verdict(run: Watched, step: int) -> Text:
    found, task = run.passed(step), run.lexicon.task
    row = int(found.probabilities[np.arange(len(found.chosen)), found.chosen].argmin()) if task == "tag" else -1
    best = found.chosen[row]
    chance = float(found.probabilities[row, best])
    return say(f"tell.{task}", word=run.words[row][:16], answer=run.lexicon.outcomes[best][:16], p=chance)

"""Where the learned parser's probabilities come from."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tui_nlp.engines.syntax.features import FIRST_DEPENDENT, UNKNOWN_ID, WITH_WORD
from tui_nlp.engines.syntax.network import HIDDEN, INPUTS, MARK_SIZE, WORD_SIZE
from tui_nlp.engines.syntax.reachable import best_plan
from tui_nlp.engines.syntax.transitions import ARC_EAGER, NONE
from tui_nlp.language import subscript
from tui_nlp.lessons.parse import prose, say
from tui_nlp.lessons.parse.decoding import Decoding
from tui_nlp.steps.formula import Fact, Term, apply

SUMMED = 4  # actions whose scores the softmax spells out


def place_names(system: str) -> list[str]:
    """The places of `features.places`, in Chen and Manning's notation."""
    pair = ("s₁", "b₁") if system == ARC_EAGER else ("s₁", "s₂")
    sides = [(side, word) for word in pair for side in ("lc", "rc")]
    near = [f"{where}{subscript(n)}" for where in "sb" for n in (1, 2, 3)]
    dependents = [f"{side}{subscript(n)}({word})" for n in (1, 2) for side, word in sides]
    return [*near, *dependents, *(f"{side}₁({side}₁({word}))" for side, word in sides)]


def probability(decoding: Decoding, index: int, output: int) -> Fact:
    gap = score(decoding, index, output).term() - normaliser(decoding, index).term()
    name, value = f"P({decoding.action(output)})", decoding.probability(index, output)
    rule, note = say("name.softmax"), say("note.probability", number=index + 1)
    return Fact(("probability", index, output), name, value, apply("exp", gap), rule, note)


def score(decoding: Decoding, index: int, output: int) -> Fact:
    weights = decoding.parser.weights
    column = Term(tuple(weights.output[:, output].tolist()), "w", ("column", output))
    bias = Term(float(weights.output_bias[output]), "b")
    expression = apply("dot", hidden(decoding, index).term(), column) + bias
    value = float(decoding.reading(index).layers.hidden[0].astype(float) @ weights.output[:, output].astype(float))
    name = say("name.score", action=str(decoding.action(output)))
    return Fact(("score", index, output), name, value + float(weights.output_bias[output]), expression)


def normaliser(decoding: Decoding, index: int) -> Fact:
    ranking, scores = decoding.ranking(index), decoding.reading(index).layers.scores[0].astype(float)
    terms = [apply("exp", score(decoding, index, output).term()) for output in ranking[:SUMMED]]
    rest = (
        [Term(float(np.exp(scores[ranking[SUMMED:]].clip(max=700)).sum()), say("name.others"))]
        if ranking[SUMMED:]
        else []
    )
    value, expression = float(np.logaddexp.reduce(scores[ranking])), apply("ln", apply("+", *terms, *rest))
    return Fact(
        ("normaliser", index), "ln Z", value, expression, "ln ∑ exp(score)", say("note.normaliser", count=len(ranking))
    )


def hidden(decoding: Decoding, index: int) -> Fact:
    units = decoding.reading(index).layers.hidden[0]
    note = say("note.hidden", inputs=INPUTS, units=HIDDEN, active=int(np.count_nonzero(units)))
    return Fact(("hidden", index), "h", tuple(units.tolist()), rule="max(0, x W + b)", note=note)


def column(decoding: Decoding, output: int) -> Fact:
    weights = tuple(decoding.parser.weights.output[:, output].tolist())
    return Fact(("column", output), "w", weights, note=say("note.column", action=str(decoding.action(output))))


def feature(decoding: Decoding, index: int, place: int) -> Fact:
    reading = decoding.reading(index)
    word = reading.places[place]
    if word == NONE:
        note = say("note.absent")
    elif place >= WITH_WORD:
        note = say("note.tag_only", size=MARK_SIZE)
    else:
        unknown = reading.features.words[0, place] == UNKNOWN_ID
        note = say("note.unknown" if unknown else "note.embedded", word=WORD_SIZE, mark=MARK_SIZE)
    meaning = say("note.near" if place < FIRST_DEPENDENT else "note.dependent")
    name, value = place_names(decoding.parser.system)[place], "–" if word == NONE else decoding.trace.names[word]
    return Fact(("feature", index, place), name, value, note=prose.joined(meaning, note))


def hypothesis(decoding: Decoding, index: int, place: int) -> Fact:
    beam = decoding.rounds[index - 1].beam
    value, name = float(beam.scores[0, place]), say("name.hypothesis", step=subscript(index), place=place + 1)
    if index == 1:
        return Fact(("hypothesis", index, place), name, value, note=say("note.hypothesis"))
    before = decoding.rounds[index - 2].beam.scores[0]
    parent = min(int(beam.parents[0, place]), len(before) - 1)
    earlier = say("name.hypothesis", step=subscript(index - 1), place=parent + 1)
    step = Term(value - float(before[parent]), f"ln P({decoding.action(int(beam.actions[0, place]))})")
    expression = Term(float(before[parent]), earlier, ("hypothesis", index - 1, parent)) + step
    return Fact(("hypothesis", index, place), name, value, expression, note=say("note.hypothesis"))


def prospect(decoding: Decoding, index: int, place: int) -> Fact:
    configuration = decoding.rounds[index - 1].beam.batch.configuration(place)
    best = best_plan(decoding.parser.system, configuration, decoding.trace.gold).score
    return Fact(("prospect", index, place), say("name.best", step=subscript(index)), best, note=say("note.best"))


FACTS: dict[str, Callable[..., Fact]] = {
    fact.__name__: fact for fact in (probability, score, normaliser, hidden, column, feature, hypothesis, prospect)
}

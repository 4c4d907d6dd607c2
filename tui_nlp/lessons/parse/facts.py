"""Where the scores of a parse come from."""

from __future__ import annotations

from collections.abc import Callable

from tui_nlp.engines.syntax import derivations
from tui_nlp.engines.syntax.transitions import MOVE_NAMES, NONE, WITH_SWAP
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.parse import prose, say
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Ref


def explain(trace: Trace, ref: Ref) -> Fact:
    kind, *numbers = ref
    return FACTS[str(kind)](trace, *numbers)


def words(trace: Trace) -> Fact:
    return Fact(("words",), say("name.words"), trace.length, note=say("note.words"))


def best(trace: Trace, index: int) -> Fact:
    expression = words(trace).term() - lost(trace, index).term() - conflict(trace, index).term()
    note = say("note.best_swap" if trace.system == WITH_SWAP else "note.best")
    return Fact(("best", index), say("name.best", step=subscript(index)), trace.best(index), expression, note=note)


def lost(trace: Trace, index: int) -> Fact:
    found = trace.damage(index).lost
    note = say("note.lost", arcs=trace.gold_arrows(found)) if found else say("note.none_lost")
    return Fact(("lost", index), say("name.lost"), len(found), note=note)


def conflict(trace: Trace, index: int) -> Fact:
    damage = trace.damage(index)
    note = say("note.conflict", arcs=trace.gold_arrows(damage.at_risk), count=damage.conflict)
    return Fact(
        ("conflict", index),
        say("name.conflict"),
        damage.conflict,
        note=note if damage.conflict else say("note.no_conflict"),
    )


def after(trace: Trace, index: int, move: int) -> Fact:
    if move == trace.moves[index]:
        return best(trace, index + 1)
    note = say("note.after", action=MOVE_NAMES[move], number=index + 1, effect=prose.preview(trace, index, move))
    name = say("name.after", action=MOVE_NAMES[move])
    return Fact(("after", index, move), name, trace.best_after(index, move), note=note)


def cost(trace: Trace, index: int, move: int) -> Fact:
    expression = best(trace, index).term() - after(trace, index, move).term()
    name = say("name.cost", action=MOVE_NAMES[move])
    return Fact(("cost", index, move), name, trace.cost(index, move), expression, note=say("note.cost"))


def right_heads(trace: Trace) -> Fact:
    wrong = [word for word, head in enumerate(trace.heads, 1) if head != trace.gold[word - 1]]
    return Fact(("right_heads",), say("name.right_heads"), trace.score.heads, note=_all_but(trace, wrong))


def right_labels(trace: Trace) -> Fact:
    wrong = [word for word in range(1, trace.length + 1) if not trace.is_right(word)]
    return Fact(("right_labels",), say("name.right_labels"), trace.score.labelled, note=_all_but(trace, wrong))


def _all_but(trace: Trace, wrong: list[int]) -> Text:
    return say("note.missed", arcs=trace.gold_arrows(wrong)) if wrong else say("note.none_missed")


def uas(trace: Trace) -> Fact:
    return Fact(("uas",), "UAS", trace.score.uas, right_heads(trace).term() / words(trace).term(), note=say("note.uas"))


def las(trace: Trace) -> Fact:
    expression = right_labels(trace).term() / words(trace).term()
    return Fact(("las",), "LAS", trace.score.las, expression, note=say("note.las"))


def arc(trace: Trace, word: int) -> Fact:
    """An arc that the parser built."""
    number = trace.built_by[word]
    note: Text = say("note.built", number=number, action=str(trace.actions[number - 1]))
    if trace.gold and trace.is_right(word):
        note = prose.joined(note, say("note.agrees"))
    elif trace.gold:
        gold = f"{trace.arrow(trace.gold[word - 1], word)} {trace.task.labels[word - 1]}".strip()
        note = prose.joined(note, say("note.differs", arc=gold))
    return Fact(("arc", word), say("name.head", word=trace.names[word]), trace.names[trace.heads[word - 1]], note=note)


def gold_arc(trace: Trace, index: int, word: int) -> Fact:
    """A gold arc, and how it stands at step `index`."""
    head, built, damage = trace.gold[word - 1], trace.configurations[index].heads[word - 1], trace.damage(index)
    if built == head:
        note = say("note.gold_built", number=trace.built_by[word])
    elif built != NONE:
        note = say("note.gold_replaced", number=trace.built_by[word], arc=trace.arrow(built, word))
    elif word in damage.lost:
        note = say("note.gold_out_of_reach", head=trace.names[head], word=trace.names[word])
    elif word in damage.at_risk:
        note = say("note.conflict", arcs=trace.gold_arrows(damage.at_risk), count=damage.conflict)
    else:
        note = say("note.gold_safe")
    return Fact(("gold_arc", index, word), say("name.gold_head", word=trace.names[word]), trace.names[head], note=note)


def action(trace: Trace, index: int) -> Fact:
    name = say("name.action", number=index + 1)
    return Fact(("action", index), name, str(trace.actions[index]), note=prose.effect(trace, index))


def search(trace: Trace, what: str) -> Fact:
    """The size of arc-standard's search: one of SEARCH."""
    ref, name, note, length = ("search", what), say(f"search.{what}"), say(f"search.about_{what}"), trace.length
    if what == "strings":
        return Fact(ref, name, _counted(9**length), Term(3) ** (Term(2) * words(trace).term()), note=note)
    counts = {"sequences": derivations.sequences, "trees": derivations.projective_trees}
    count = counts[what](length) if what in counts else derivations.derivations(trace.gold)
    return Fact(ref, name, _counted(count), note=note)


def _counted(count: int) -> float:
    return count if count < 10**7 else float(count)


SEARCH = ("strings", "sequences", "trees", "gold")
FACTS: dict[str, Callable[..., Fact]] = {
    fact.__name__: fact
    for fact in (words, best, lost, conflict, after, cost, right_heads, right_labels, uas, las, arc, gold_arc, action)
} | {"search": search}

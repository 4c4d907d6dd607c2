"""The best tree that a configuration can still reach, and what that means for each gold arc.

It is exact for arc-standard and arc-eager, whether or not gold arcs cross. With SWAP it is the best tree over the
word order that the gold tree asks for: always reachable, but after a wrong move another order may do better.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.syntax.eisner import best_tree
from tui_nlp.engines.syntax.transitions import ARC_EAGER, NONE, WITH_SWAP, Configuration
from tui_nlp.engines.syntax.trees import ROOT, projective_order


class Plan(NamedTuple):
    heads: tuple[int, ...]  # a whole tree, which holds every arc built so far
    order: tuple[int, ...]  # the words of stack and buffer, in the order in which that tree has no crossings
    score: int  # its gold arcs


def best_plan(system: str, configuration: Configuration, gold: Sequence[int], spare: Collection[int] = ()) -> Plan:
    """A reachable tree with the most gold arcs. Of several, one that keeps the fewest of the `spare` words' arcs."""
    stack, buffer, built = configuration
    order, stacked = [*stack[1:], *buffer], len(stack) - 1
    if system == WITH_SWAP:
        order, stacked = _after_swaps(configuration, gold)
    heads = list(built)
    needed = len(gold) if system == ARC_EAGER and stacked else NONE  # the last word may have to head stacked ones
    open_words = order[:stacked] + _attach_sure_arcs(order, stacked, gold, heads, needed)
    if len(open_words) == 1:
        heads[open_words[0] - 1] = ROOT
    elif open_words:
        words = np.array([ROOT, *open_words])
        wanted = np.array([gold[word - 1] for word in open_words])
        worth = np.array([len(words) - (word in spare) for word in open_words], float)
        scores = (words[:, None] == wanted) * worth  # (ROOT and heads, dependents)
        if system == ARC_EAGER:  # no new arc joins two words of the stack, and those that are there stay
            given = np.array([built[word - 1] for word in open_words])
            scores[: stacked + 1, :stacked] = -np.inf
            scores = np.where(given == NONE, scores, np.where(words[:, None] == given, 0, -np.inf))
        positions = best_tree(scores[1:], scores[0], top=0 if system == ARC_EAGER else max(stacked - 1, 0))
        for word, position in zip(open_words, positions, strict=True):
            heads[word - 1] = int(words[position + 1])
    score = sum(head == right for head, right in zip(heads, gold, strict=True))
    return Plan(tuple(heads), tuple(order), score)


def _attach_sure_arcs(order: list[int], stacked: int, gold: Sequence[int], heads: list[int], needed: int) -> list[int]:
    """Attach each complete buffer word that stands next to its gold head, and return the other buffer words.

    Every best tree has those arcs, so the cubic search is left with few words, however long the sentence.
    """
    missing = Counter(gold[word - 1] for word in order)
    kept: list[int] = []
    for word in order[stacked:]:
        kept.append(word)
        while len(kept) > 1:
            left, right = kept[-2:]
            head, dependent = (right, left) if gold[left - 1] == right else (left, right)
            if gold[dependent - 1] != head or missing[dependent] or dependent == needed:
                break
            heads[dependent - 1] = head
            missing[head] -= 1
            kept[-2:] = [head]
    return kept


def _after_swaps(configuration: Configuration, gold: Sequence[int]) -> tuple[list[int], int]:
    """The words as SHIFT and SWAP can sort them towards the gold order, and how many are then still stacked."""
    rank = {word: place for place, word in enumerate(projective_order(gold))}
    stack, buffer = list(configuration.stack[1:]), list(configuration.buffer[::-1])
    stacked = len(stack)
    while True:
        if len(stack) > 1 and stack[-2] < stack[-1] and rank[stack[-2]] > rank[stack[-1]]:
            buffer.append(stack.pop(-2))
            stacked = min(stacked, len(stack))
        elif buffer:
            stack.append(buffer.pop())
        else:
            return stack, stacked


def lost_arcs(system: str, configuration: Configuration, gold: Sequence[int]) -> list[int]:
    """The words whose gold arc no continuation builds."""
    stack, buffer, built = configuration
    stacked, waiting = set(stack), set(buffer)
    headless = min((word for word in stack[1:] if built[word - 1] == NONE), default=len(gold) + 1)
    lost = []
    for word, (head, wanted) in enumerate(zip(built, gold, strict=True), 1):
        gone = wanted not in stacked and wanted not in waiting
        if system == ARC_EAGER:
            strands = word == len(gold) and wanted >= headless  # only the last word is left to head that one
            gone = gone or (wanted in stacked and (word in stacked or strands)) or (wanted == ROOT and ROOT in built)
        if gone if head == NONE else head != wanted:
            lost.append(word)
    return lost


def arcs_at_risk(system: str, configuration: Configuration, gold: Sequence[int], plan: Plan) -> list[int]:
    """The words whose gold arc can still be built, but which some best tree gives up. `plan` is one best tree."""
    lost = set(lost_arcs(system, configuration, gold))
    safe = set(range(1, len(gold) + 1)) - lost
    at_risk: set[int] = set()
    score = plan.score
    while plan.score >= score and (given_up := {word for word in safe if plan.heads[word - 1] != gold[word - 1]}):
        at_risk |= given_up
        safe -= given_up
        plan = best_plan(system, configuration, gold, spare=safe)
    return sorted(at_risk)

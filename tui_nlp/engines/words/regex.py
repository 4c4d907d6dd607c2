"""A backtracking matcher: take the preferred way at every choice, save the other, and go back to it on failure.

It finds what Python's `re` finds, with none of its shortcuts. States never change, so saving one costs nothing, and
both the work to do and the saved choices are linked lists, so nothing recurses.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from tui_nlp.engines.words.regex_syntax import parse, parse_replacement
from tui_nlp.engines.words.regex_tree import (
    Backreference,
    Chain,
    Characters,
    Either,
    Group,
    Node,
    Pattern,
    Place,
    Repeat,
)

STEP_LIMIT = 100_000
Span: TypeAlias = tuple[int, int]
Groups: TypeAlias = tuple[Span | None, ...]  # group 0 is the whole match
Todo: TypeAlias = "tuple[Node | Close | Accept, Todo]"  # the next node, then the rest


class Close(NamedTuple):
    """The end of a group, which remembers how things stood at its beginning."""

    piece: int
    group: Group
    position: int
    saved: Saved | None


class Accept(NamedTuple):
    """The end of the pattern."""

    piece: int
    start: int
    may_be_empty: bool


class State(NamedTuple):
    todo: Todo
    position: int
    groups: Groups
    saved: Saved | None


class Saved(NamedTuple):
    """The way not taken. Its state holds the choices that were saved before it."""

    state: State
    node: Repeat | Either | Group
    way: str  # more, stop, left, right, or absent for a negative lookaround
    step: int
    depth: int


class Move(NamedTuple):
    """One step."""

    kind: str
    node: Node | Close | Accept
    before: State
    after: State | None  # None for a failure


class StepLimitError(ValueError):
    """The search was stopped, so whether there are more matches is not known."""


def moves(pattern: Pattern, text: str, flipped: Container[int] = (), start: int = 0) -> Iterator[Move]:
    """Every step of finding every match. At the steps in `flipped`, counted from 1, choices go the other way."""
    step, may_be_empty = 0, True
    while start <= len(text):
        state = begin(pattern, start, may_be_empty)
        while True:
            step += 1
            move = advance(state, text, step, step in flipped)
            yield move
            if move.after is None and (saved := _left(move)):
                step += 1
                move = backtrack(saved, move.before)
                yield move
            if move.after is None or move.kind == "match":
                break
            state = move.after
        if move.after is None:
            start, may_be_empty = start + 1, True
        else:  # go on from the end of the match, but never find the same empty one twice
            start, may_be_empty = state.position, state.position > start


def begin(pattern: Pattern, start: int, may_be_empty: bool = True) -> State:
    """An attempt from one position: the whole pattern is still to do, and nothing is captured or saved."""
    end: Todo = (Accept(len(pattern.pieces), start, may_be_empty), None)  # type: ignore[assignment]
    state = State((pattern.tree, end), start, (None,) * (pattern.groups + 1), None)
    return state


def advance(state: State, text: str, step: int, flip: bool) -> Move:
    """Unfold the pattern as far as the next thing to test or to choose, and do that."""
    (node, rest), position, _, saved = state
    while True:
        match node:
            case Chain():
                parts, done = node
                node, rest = parts[done], (Chain(parts, done + 1), rest) if done + 1 < len(parts) else rest
            case Characters() | Place() | Backreference():
                return compare(node, rest, state, text)
            case Repeat() if node.done < node.least:
                rest = (node._replace(done=node.done + 1), rest)
                node = node.body
            case Repeat() if node.done >= node.most or node.began == position:  # an empty round ends the loop
                node, rest = rest
            case Repeat():
                return repeat(node, rest, state, text, step, flip)
            case Either():
                return either(node, rest, state, step, flip)
            case Group(kind="capture" | "atomic"):
                rest = (Close(node.closing, node, position, saved), rest)
                node = node.body
            case Group():
                return look_around(node, rest, state, step)
            case Close():
                return close(node, rest, state)
            case Accept():
                return accept(node, state)


def compare(node: Characters | Place | Backreference, rest: Todo, state: State, text: str) -> Move:
    """Compare one piece with the text, and move past whatever it takes."""
    position = state.position
    if isinstance(node, Characters):
        length, fits = 1, position < len(text) and node.accepts(text[position])
    elif isinstance(node, Place):
        length, fits = 0, node.holds(text, position)
    else:
        start, end = span = state.groups[node.number] or (-1, -1)
        wanted, found = text[start:end], text[position : position + end - start]
        length, fits = end - start, wanted.lower() == found.lower() if node.ignore_case else wanted == found
        fits = fits and span != (-1, -1) and len(found) == length  # a group that took no part matches nothing
    after = State(rest, position + length, state.groups, state.saved) if fits else None
    return Move("test", node, state, after)


def repeat(node: Repeat, rest: Todo, state: State, text: str, step: int, flip: bool) -> Move:
    """Greedy tries another round before the rest of the pattern; lazy tries the rest first."""
    _, position, groups, saved = state
    again = (Repeat(node.piece, node.body, node.least, node.most, node.greedy, node.done + 1, position), rest)
    more, stop = State((node.body, again), position, groups, saved), State(rest, position, groups, saved)
    if node.greedy == flip:
        after = _saving(stop, more, node, "more", step)
        return Move("stop", node, state, after)
    if not isinstance(node.body, Characters):
        after = _saving(more, stop, node, "stop", step)
        return Move("more", node, state, after)
    fits = position < len(text) and node.body.accepts(text[position])  # one character is tested at once
    after = _saving(State(again, position + 1, groups, saved), stop, node, "stop", step) if fits else stop
    return Move("take" if fits else "full", node, state, after)


def either(node: Either, rest: Todo, state: State, step: int, flip: bool) -> Move:
    """The left branch goes first. The right gets its turn only if all that follows the left fails."""
    _, branches, bars, done = node
    others = Either(bars[done + 1], branches, bars, done + 1) if done + 1 < len(bars) else branches[-1]
    left, right = state._replace(todo=(branches[done], rest)), state._replace(todo=(others, rest))
    after = _saving(right, left, node, "left", step) if flip else _saving(left, right, node, "right", step)
    return Move("right" if flip else "left", node, state, after)


def _saving(taken: State, other: State, node: Repeat | Either | Group, way: str, step: int) -> State:
    depth = other.saved.depth + 1 if other.saved else 1
    return State(taken.todo, taken.position, taken.groups, Saved(other, node, way, step, depth))


def backtrack(saved: Saved, failed: State) -> Move:
    """Return to the latest saved choice, with the position and the captures as they were then."""
    after = saved.state
    return Move("back", saved.node, failed._replace(saved=saved), after)


def _left(failure: Move) -> Saved | None:
    """The choices that outlive a failure. A negative lookaround that finds its body drops those made inside it."""
    return failure.node.saved if isinstance(failure.node, Close) else failure.before.saved


def look_around(node: Group, rest: Todo, state: State, step: int) -> Move:
    """Try the body here. A negative lookaround saves the rest of the pattern for when the body fails."""
    _, position, groups, saved = state
    negative, onward = node.kind.startswith("not"), state._replace(todo=rest)
    inside = State(
        (node.body, (Close(node.closing, node, position, saved), rest)), position - node.width, groups, saved
    )
    if negative:
        inside = _saving(inside, onward, node, "absent", step)
    after = inside if inside.position >= 0 else onward if negative else None
    return Move("look" if inside.position >= 0 else "no_room", node, state, after)


def close(node: Close, rest: Todo, state: State) -> Move:
    """A capture notes its span. The other groups forget the choices made inside, and a lookaround steps back."""
    group, (_, position, groups, saved) = node.group, state
    if group.kind == "capture":
        groups = (*groups[: group.number], (node.position, position), *groups[group.number + 1 :])
    else:
        position, saved = position if group.kind == "atomic" else node.position, node.saved
    after = None if group.kind.startswith("not") else State(rest, position, groups, saved)
    return Move("close", node, state, after)


def accept(node: Accept, state: State) -> Move:
    """The first way to reach the end of the pattern wins, however much a saved one might have taken."""
    is_new = node.may_be_empty or state.position > node.start
    after = state._replace(groups=((node.start, state.position), *state.groups[1:]), saved=None) if is_new else None
    return Move("match" if is_new else "seen", node, state, after)


class Search(NamedTuple):
    matches: list[Groups]
    steps: int
    stopped: bool  # by the step limit


def search(steps: Iterable[Move], limit: int = STEP_LIMIT, first: bool = False) -> Search:
    """Follow the moves to the end, to the first match, or to the limit."""
    matches: list[Groups] = []
    count = 0
    for count, move in enumerate(steps, 1):
        if count > limit:
            return Search(matches, limit, True)
        if move.kind == "match" and move.after:
            matches.append(move.after.groups)
            if first:
                break
    return Search(matches, count, False)


def expand(replacement: Sequence[str | int], text: str, groups: Groups) -> str:
    """The replacement of one match, with the text of each group that it recalls."""
    return "".join(part if isinstance(part, str) else text[slice(*groups[part] or (0, 0))] for part in replacement)


def replace(replacement: Sequence[str | int], text: str, matches: Iterable[Groups]) -> str:
    """The text with each match replaced."""
    parts, done = [], 0
    for groups in matches:
        start, end = groups[0] or (0, 0)
        parts += [text[done:start], expand(replacement, text, groups)]
        done = end
    return "".join(parts) + text[done:]


def find_spans(pattern: str, text: str, flags: str = "", limit: int = STEP_LIMIT) -> list[Groups]:
    """For each match, its span and then the span of each group."""
    found = search(moves(parse(pattern, flags), text), limit)
    if found.stopped:
        raise StepLimitError(f"no answer within {limit:,} steps")
    return found.matches


def find_all(pattern: str, text: str, flags: str = "", limit: int = STEP_LIMIT) -> list[str]:
    """`find_all("<.*?>", "<b>bold</b>")` is `["<b>", "</b>"]`."""
    return [expand([0], text, groups) for groups in find_spans(pattern, text, flags, limit)]


def substitute(pattern: str, replacement: str, text: str, flags: str = "", limit: int = STEP_LIMIT) -> str:
    r"""`substitute(r"(\w+) \1", r"\1", "the the cat")` is `"the cat"`."""
    parts = parse_replacement(replacement, parse(pattern, flags))
    return replace(parts, text, find_spans(pattern, text, flags, limit))

"""The panels of a step: the trees, the stack and buffer, the score, and the log."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import cast

from rich.cells import cell_len

from tui_nlp.engines.syntax.transitions import MOVE_NAMES, MOVES, NONE, SHIFT, WITH_SWAP
from tui_nlp.language import Text
from tui_nlp.lessons.parse import facts, prose, say
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.views import Arc, Arcs, Bar, Bars, Cell, Lazy, Note, Role, Table, TokenLine, Tokens

SIDE_WIDTH = 26
LOG_WIDTH = 22  # of the log's stack, buffer and action columns
LOG_ROWS = 24
ROOM_BY_HAND = 6  # levels kept free for arcs that the reader has yet to build


def trees(trace: Trace, index: int, tags: Sequence[Cell] = (), title: Text = "") -> Arcs:
    """The arcs built so far and, on the other side of the words, the gold tree."""
    stack, buffer, _ = configuration = trace.configurations[index]
    live, pair = {*stack, *buffer}, trace.pair(configuration) if index < trace.last or not trace.finished else ()
    words = [
        Cell(text, Role.READ if word in pair else Role.PLAIN if word in live or not pair else Role.MUTED)
        for word, text in enumerate(("ROOT", *trace.task.words))
    ]
    built = [
        Arc(trace.heads[word - 1], word, trace.labels[word - 1], _built_role(trace, index, word), ("arc", word))
        for word in sorted(trace.built_by)
    ]
    gold = [
        Arc(head, word, trace.task.labels[word - 1], _gold_role(trace, index, word), ("gold_arc", index, word))
        for word, head in enumerate(trace.gold, 1)
    ]
    return Arcs(
        title,
        words,
        built,
        gold,
        say("panel.gold") if gold else "",
        tags,
        focus=max(pair, default=0) if pair else min(_wrong_words(trace), default=0),
        arcs_title=say("panel.built") if gold else "",
        levels=0 if gold else min(trace.length, ROOM_BY_HAND),
        pinned=stack[1:],
    )


def _wrong_words(trace: Trace) -> list[int]:
    return [word for word in trace.built_by if trace.gold and not trace.is_right(word)]


def _built_role(trace: Trace, index: int, word: int) -> Role:
    if trace.built_by[word] > index:
        return Role.PENDING
    if trace.gold and not trace.is_right(word):
        return Role.WRONG
    return Role.ACTIVE if trace.built_by[word] == index else Role.PLAIN


def _gold_role(trace: Trace, index: int, word: int) -> Role:
    if trace.configurations[index].heads[word - 1] != NONE:
        return Role.CHOSEN if trace.is_right(word) else Role.WRONG
    damage = trace.damage(index)
    return Role.WRONG if word in damage.lost else Role.AT_RISK if word in damage.at_risk else Role.MUTED


def machine(trace: Trace, index: int, forced: Collection[int], narrow: bool) -> Tokens:
    """The stack, the buffer and the actions so far."""
    stack, buffer, _ = configuration = trace.configurations[index]
    pair = trace.pair(configuration) if index < trace.last or not trace.finished else ()
    pushed = index and (trace.moves[index - 1] == SHIFT or len(stack) > len(trace.configurations[index - 1].stack))

    def chip(word: int) -> Cell:
        role = Role.ACTIVE if pushed and word == stack[-1] else Role.READ if word in pair else Role.PLAIN
        return Cell(trace.names[word], role)

    log = Lazy(index, lambda at: logged(trace, at, index, forced, f"{at + 1} "))
    lines = [
        TokenLine(Cell(say("panel.stack")), [chip(word) for word in stack], focus=len(stack) - 1),
        TokenLine(Cell(say("panel.buffer")), Lazy(len(buffer), lambda at: chip(buffer[at]))),
    ]
    if narrow:
        return Tokens("", lines, width=SIDE_WIDTH + 8, most_width=44, height=2)
    return Tokens(
        "",
        [*lines, TokenLine(Cell(say("panel.actions")), log, focus=max(index - 1, 0))],
        width=76,
        most_width=999,
        most_height=5,
        airy=True,
        height=3,
    )


def logged(trace: Trace, at: int, index: int, forced: Collection[int], prefix: str = "") -> Cell:
    """The action after step `at`, as the log shows it at step `index`."""
    text: Text = prefix + str(trace.actions[at])
    role = Role.WRONG if trace.is_error(at) else Role.PLAIN if at + 1 == index else Role.MUTED
    if at + 1 in forced:
        text, role = say("log.forced", action=text), Role.WRONG if role is Role.WRONG else Role.CHOSEN
    return Cell(text, role, ("cost", at, trace.moves[at]) if trace.gold else ("action", at))


def score(trace: Trace, index: int) -> Bars:
    """The best score that is still possible, or at the end the scores themselves."""
    count, digits = trace.length, len(str(trace.length))

    def bar(name: str, right: int, ref: tuple[str | int, ...]) -> Bar:
        role = Role.CHOSEN if right == count else Role.WRONG if name or trace.damage(index).lost else Role.AT_RISK
        return Bar([Cell(f"{name} {right:{digits}}/{count}".strip(), ref=ref)], right, role)

    if index == trace.last:
        bars = [bar("UAS", trace.score.heads, ("uas",)), bar("LAS", trace.score.labelled, ("las",))]
        return Bars(say("panel.scores"), bars, maximum=count, note_width=0)
    title = say("panel.reachable" if trace.system == WITH_SWAP else "panel.best")
    return Bars(title, [bar("", trace.best(index), ("best", index))], maximum=count, note_width=0, height=1)


def damage(trace: Trace, index: int, rows: int) -> Note:
    lost, at_risk, conflict = trace.damage(index)
    lines = []
    if at_risk:
        key = "panel.at_risk" if conflict < len(at_risk) else "panel.must_go"
        lines.append(Cell(say(key, count=conflict), Role.AT_RISK, ("conflict", index)))
        lines += [Cell(f"  {arrow}", Role.AT_RISK) for arrow in trace.gold_arrows(at_risk)]
    if lost:
        lines.append(Cell(say("panel.lost", count=len(lost)), Role.WRONG, ("lost", index)))
        lines += [Cell(f"  {arrow}", Role.WRONG) for arrow in trace.gold_arrows(lost[::-1])]
    calm = Cell(say("panel.none_lost" if index == trace.last else "panel.all_reachable"), Role.MUTED, ("lost", index))
    return Note("", lines or [calm], SIDE_WIDTH, rows - (index == trace.last))


def search(trace: Trace) -> Table:
    """How many ways there are to go, and how few lead to the gold tree."""
    found = [facts.search(trace, what) for what in facts.SEARCH]
    rows = [[Cell(cast(float, fact.value), ref=fact.ref)] for fact in found]
    title = say("search.title", actions=2 * trace.length)
    return Table(title, (), [Cell(fact.name) for fact in found], rows, width=7, least_rows=4)


def controls(trace: Trace, index: int) -> Table:
    """The keys that drive the parser, and what each would do."""
    over = trace.finished and index == trace.last
    illegal = MOVES[trace.system] if over else trace.obstacles(index)
    rows = [
        [
            Cell(f"{key} {MOVE_NAMES[move]}", Role.MUTED if move in illegal else Role.PLAIN),
            Cell("", Role.PENDING) if move in illegal else Cell(prose.preview(trace, index, move), Role.MUTED),
        ]
        for key, move in enumerate(MOVES[trace.system], 1)
    ]
    return Table(say("panel.done" if over else "panel.your_move"), (), (), rows, width=11, align="l", least_rows=4)


def choices(trace: Trace, index: int) -> Table:
    """What each move would have cost, in place of the one just made."""
    legal = trace.legal(index - 1) if index else []
    rows = []
    for move in MOVES[trace.system]:
        cost = trace.cost(index - 1, move) if move in legal else 0
        taken = index and move == trace.moves[index - 1]
        role = (Role.WRONG if cost > 0 else Role.CHOSEN) if taken else Role.PLAIN if move in legal else Role.MUTED
        unpriced = Cell(say("panel.illegal"), Role.MUTED if index else Role.PENDING)
        rows.append(
            [Cell(MOVE_NAMES[move], role), Cell(cost, ref=("cost", index - 1, move)) if move in legal else unpriced]
        )
    return Table(say("panel.choices"), (), (), rows, width=9, align="lr", least_rows=4)


def log(trace: Trace, index: int, forced: Collection[int], full: bool) -> Table:
    """A row for each action so far; if `full`, with the stack and buffer that it found, as textbooks print it."""

    def row(at: int) -> list[Cell]:
        if at >= index:
            return [Cell()] * (3 if full else 1)
        stack, buffer, _ = trace.configurations[at]
        action = logged(trace, at, index, forced)
        return [_listed(trace, stack, True), _listed(trace, buffer, False), action] if full else [action]

    columns = [Cell(say(f"panel.{name}")) for name in ("stack", "buffer", "action")] if full else []
    count = max(index, 1)
    labels = Lazy(count, lambda at: Cell(f"{at + 1:3}" if index else "   "))
    height = min(2 * trace.length, LOG_ROWS)
    return Table("", columns, labels, Lazy(count, row), (count - 1, 0), LOG_WIDTH + 6 * full, "l", height=height)


def _listed(trace: Trace, words: Sequence[int], from_end: bool) -> Cell:
    """As many words as fit in a column of the log: the top of a stack, or the front of a buffer."""
    shown, room = [], LOG_WIDTH + 5
    for word in words[::-1] if from_end else words:
        room -= 1 + cell_len(trace.names[word])
        shown.append(trace.names[word] if room >= 0 else "…")
        if room < 0:
            break
    return Cell(" ".join(shown[::-1] if from_end else shown), Role.MUTED)

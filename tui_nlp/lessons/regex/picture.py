"""The pattern over the text, with a key to its pieces, the saved choices, and the path through the text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from tui_nlp.engines.words import regex
from tui_nlp.engines.words.regex import Saved
from tui_nlp.engines.words.regex_tree import Piece
from tui_nlp.lessons.regex import say
from tui_nlp.lessons.regex.prose import meaning, piece_of, short, way_back
from tui_nlp.lessons.regex.trace import Trace
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Curve,
    Extra,
    Lazy,
    Note,
    Picture,
    Role,
    Row,
    Series,
    Table,
    TokenLine,
    Tokens,
)

TINTED = 100  # characters behind the position that take the colour of their piece
PATH_STEPS = 160  # shown at once
SHOWN_SIZES = 6


class Pictures:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.pieces = trace, trace.pattern.pieces
        self.entries = _entries(self.pieces)
        self.deepest = max((move.before.saved.depth for move in trace.moves if move.before.saved), default=0)

    def of(self, step: int) -> Picture:
        trace = self.trace
        live = 0 < step <= trace.last
        beside = [Extra(self._groups(step if live else 0))] if trace.pattern.groups else []
        if step > trace.last and trace.blew_up and len(trace.growth) > 1:
            below: Picture = self._growth()
        else:
            below = Row(self.key(step if live else 0), self._saved(step if live else 0), *beside)
        return Column(self.tapes(step), below, Extra(self.path(step)))

    def tapes(self, step: int) -> Tokens:
        trace, found = self.trace, self.trace.found_by(step)
        lines = [self._pattern(step), self._text(step) if 0 < step <= trace.last else self._resting(step)]
        matches = Lazy(found, lambda match: self._match(match, step))
        lines.append(TokenLine(Cell(say("line.matches")), matches, found - 1 if step <= trace.last else 0))
        if trace.query.replacement is not None:
            lines.append(self._result(step))
        return Tokens("", lines, 1, width=76, most_width=200, label_width=7, tape=True)

    def _pattern(self, step: int) -> TokenLine:
        now = piece_of(self.trace.move(step)) if 0 < step <= self.trace.last else -1

        def cell(piece: int) -> Cell:
            role = Role.READ if piece == now else Role.PLAIN
            return Cell(short(self.pieces[piece].text, 28), role, ("piece", piece), piece)

        pointers = Lazy(len(self.pieces), lambda piece: Cell("▴" * (piece == now), Role.MUTED))
        return TokenLine(Cell(say("line.pattern")), Lazy(len(self.pieces), cell), max(now, 0), pointers or ())

    def _tape(self, cells: Lazy[Cell], focus: int) -> TokenLine:
        ruler = Lazy(len(cells), lambda position: Cell(str(position) if _numbered(position) else "", Role.MUTED))
        return TokenLine(Cell(say("line.text")), cells, focus, ruler)

    def _character(self, position: int) -> str:
        return short(self.trace.text[position : position + 1]) or " "

    def _text(self, step: int) -> TokenLine:
        """Each character that is taken has the colour of the piece that took it."""
        trace, move = self.trace, self.trace.move(step)
        start, before, now = trace.start(step), move.before.position, trace.state(step).position
        takers = trace.takers(step, TINTED)
        if move.kind == "match":
            marked, role = range(start, max(now, start + 1)), Role.CHOSEN
        elif move.after is None or move.kind == "full":
            marked, role = range(now, now + 1), Role.WRONG
        elif move.kind in ("test", "take") and now > before:
            marked, role = range(before, now), Role.CHOSEN
        else:
            marked, role = range(now, now + 1), Role.ACTIVE

        def cell(position: int) -> Cell:
            character, taker = self._character(position), takers.get(position)
            ref = ("position", taker or step) if taker or position in marked else None
            if position in marked:
                return Cell(character, role, ref)
            if taker:
                return Cell(character, ref=ref, tint=piece_of(trace.move(taker)))
            return Cell(character, Role.MUTED if position < start else Role.PLAIN)

        return self._tape(Lazy(len(trace.text) + 1, cell), marked[-1])

    @cached_property
    def _owners(self) -> dict[int, int]:
        return {place: match for match in range(len(self.trace.matches)) for place in range(*self.trace.span(match))}

    def _resting(self, step: int) -> TokenLine:
        """The text before the search, or after it with its matches."""

        def cell(position: int) -> Cell:
            if step and position in self._owners:
                return Cell(self._character(position), Role.CHOSEN, ("length", self._owners[position]))
            return Cell(self._character(position), Role.MUTED if step else Role.PLAIN)

        focus = self.trace.span(0)[0] if step and self.trace.matches else 0
        return self._tape(Lazy(len(self.trace.text) + 1, cell), focus)

    def _match(self, match: int, step: int) -> Cell:
        role = Role.ACTIVE if self.trace.match_steps[match] == step else Role.CHOSEN
        return Cell(short(self.trace.matched(match), 28) or "“”", role, ("length", match))

    def _result(self, step: int) -> TokenLine:
        """What has been written so far: the text between matches, and each replacement."""
        trace, found = self.trace, self.trace.found_by(step)
        finished = step > trace.last and not trace.stopped

        def cell(part: int) -> Cell:
            match = part // 2
            if part % 2:
                new = regex.expand(trace.query.replacement or (), trace.text, trace.matches[match])
                return Cell(short(new, 28), Role.CHOSEN, ("length", match))
            start, end = trace.span(match - 1)[1] if match else 0, trace.span(match)[0] if match < found else None
            return Cell(short(trace.text[start:end], 28), Role.MUTED)

        return TokenLine(
            Cell(say("line.result")), Lazy(2 * found + finished, cell), max(2 * found - 1, 0) * (not finished)
        )

    def key(self, step: int) -> Table:
        now = piece_of(self.trace.move(step)) if step else -1

        def row(entry: int) -> list[Cell]:
            run = self.entries[entry]
            text = "".join(self.pieces[piece].text for piece in run)
            role = Role.READ if now in run else Role.PLAIN
            return [Cell(short(text, 12), role, ("piece", run[0]), run[0]), Cell(meaning(self.pieces[run[0]]))]

        focus = next((entry for entry, run in enumerate(self.entries) if now in run), 0)
        rows = Lazy(len(self.entries), row)
        return Table(say("panel.key"), (), (), rows, (focus, 0), align="l", height=self._rows)

    @property
    def _rows(self) -> int:
        return min(max(len(self.entries), self.deepest, 3), 9)

    def _saved(self, step: int) -> Note:
        """The newest is on top, since that is where a failure goes back to."""
        trace, rows = self.trace, list[Cell]()
        move = trace.move(step) if step else None
        saved: Saved | None = move and (move.before if move.kind == "back" else trace.state(step)).saved
        title = (
            say("panel.saved_count", count=saved.depth - (move.kind == "back"))
            if move and saved
            else say("panel.saved")
        )
        while move and saved and len(rows) < self._rows:
            taken = move.kind == "back" and not rows
            role = Role.READ if taken else Role.PLAIN if saved.step == step or not rows else Role.MUTED
            row = say(
                "saved.taken" if taken else "saved.row", position=saved.state.position, way=way_back(trace, saved)
            )
            rows.append(Cell(row, role, ("saved", saved.step)))
            saved = saved.state.saved
        return Note(title, rows or [Cell(say("saved.none" if step else "saved.about"), Role.MUTED)], 28, self._rows)

    def _groups(self, step: int) -> Table:
        trace = self.trace
        spans = trace.state(step).groups if step else (None,) * (trace.pattern.groups + 1)

        def row(index: int) -> list[Cell]:
            span = spans[index + 1]
            taken = Cell(short(trace.text[slice(*span)]) or "“”", ref=("group", step, index + 1)) if span else None
            return [taken or Cell(role=Role.PENDING)]

        labels = Lazy(trace.pattern.groups, lambda index: Cell(f"\\{index + 1}"))
        return Table(say("panel.groups"), (), labels, Lazy(len(labels), row), width=16, align="l")

    def path(self, step: int) -> Curve:
        """Position against step: every fall is a backtrack."""
        trace, step = self.trace, min(step, self.trace.last)
        first = max(step - 1, 0) // PATH_STEPS * PATH_STEPS
        steps = range(first, min(first + PATH_STEPS, trace.last) + 1)
        positions = [trace.state(at).position if at else 0 for at in steps]
        so_far = step - first + 1
        series = [
            Series("", steps, positions, Role.PENDING),
            Series(say("name.path"), steps[:so_far], positions[:so_far], Role.READ),
        ]
        heights = (min(positions), max(max(positions), min(positions) + 1))
        return Curve(
            say("panel.path"), series, (first, max(steps[-1], first + 1)), heights, say("name.step"), height=12
        )

    def _growth(self) -> Bars:
        trace = self.trace
        bars = [
            Bar([Cell(short(trace.shortened(size), 22)), Cell(steps, ref=("growth", size))], steps)
            for size, steps in list(trace.growth.items())[-SHOWN_SIZES:]
        ]
        whole = [Cell(short(trace.text, 22), Role.WRONG), Cell(f"> {trace.limit:,}", ref=("limit",))]
        bars.append(Bar(whole, trace.limit, Role.WRONG))
        return Bars(say("panel.growth"), bars, focus=len(bars) - 1, note_width=0)


def _numbered(position: int) -> bool:
    return position < 100 or position % 5 == 0


def _entries(pieces: Sequence[Piece]) -> list[list[int]]:
    """The rows of the key: one for each piece, but only one for a run of plain characters."""
    entries = []
    for plain, run in groupby(range(len(pieces)), lambda at: pieces[at].kind == "literal" and not pieces[at].repeat):
        places = list(run)
        entries += [places] if plain else [[piece] for piece in places]
    return entries

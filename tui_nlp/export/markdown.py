"""Markdown as GitHub reads it: real tables, with each role kept by its marker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from tui_nlp.drawing.canvas import MARKERS
from tui_nlp.drawing.drawer import Viewport
from tui_nlp.drawing.formula import sides
from tui_nlp.drawing.graph import GraphDrawer
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.export import say
from tui_nlp.export.document import Document
from tui_nlp.export.handout import (
    LONGEST_PARAGRAPH,
    WIDEST_CELL,
    bands,
    bar_extents,
    cell_text,
    run_blocks,
    step_blocks,
    writer,
)  # fmt: skip
from tui_nlp.export.text import TALLEST, WIDTH, drawn
from tui_nlp.export.window import PAGE, Window, window
from tui_nlp.language import Text
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import (
    Arc,
    Arcs,
    Bars,
    Cell,
    Curve,
    Graph,
    Note,
    Picture,
    Role,
    Table,
    Tokens,
    Tree,
    View,
    views_of,
)

SPECIAL = re.compile(r"[\\`*_\[<|&$~]|\](?=[(:])|#(?=#*\s*$)")
OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>+=-]))")
WIDEST_TABLE = 110  # a wider one continues below
LONGEST_BAR = 16
MOST_ARROWS = 3  # named in one cell
MOST_WORDS_DRAWN = 12
TALLEST_CURVE = 12


def write(document: Document) -> Iterator[str]:
    return whole(run_blocks(writer("markdown"), document), document.look)


def whole(blocks: Iterable[str], look: Look) -> Iterator[str]:
    """A complete file, which in Markdown is just its blocks."""
    return iter(blocks)


def heading(text: Text, look: Look, level: int = 2) -> str:
    return f"{'#' * level} {escape(look.say(text))}\n\n"


def paragraph(text: Text, look: Look) -> str:
    line = escape(crop(look.say(text), LONGEST_PARAGRAPH).strip())
    return OPENS_BLOCK.sub(r"\1\\", line) + "\n\n" if line else ""


def formula(fact: Fact, look: Look) -> str:
    return "> " + paragraph(" = ".join(sides(fact, look)), look)


def step(shown: Step, look: Look) -> str:
    return step_blocks(writer("markdown"), shown, look)


def picture(shown: Picture, look: Look) -> str:
    return "".join(_view(view, look) for view in views_of(shown))


def escape(text: str) -> str:
    """Text that stays text within a line."""
    return SPECIAL.sub(r"\\\g<0>", text)


def _view(view: View, look: Look) -> str:
    part = window(view)
    match shown := part.view:
        case Table():
            body = _table(shown, part, look)
        case Tokens():
            body = _tokens(shown, part, look)
        case Arcs():
            assert isinstance(view, Arcs)
            body = _arcs(shown, view.words, part, look)
        case Bars():
            body = _bars(shown, look)
        case Graph():
            body = _graph(shown, part, look)
        case Tree():
            assert isinstance(view, Tree)
            body = _drawing(view.part(part.rows.positions), look)
        case Note():
            body = "".join(paragraph(_with_markers(look.say(c.content), c.role, look), look) for c in shown.paragraphs)
        case _:
            body = _drawing(shown, look)
    title, note = (escape(look.say(text)).strip() for text in (view.title, part.note))
    return f"**{title}**\n\n" * bool(title) + body + f"*{note}*\n\n" * bool(note)


def _with_markers(text: str, role: Role, look: Look) -> str:
    opening, closing = (look.say(marker.strip()) for marker in MARKERS[role])
    return opening + text + closing if opening else f"{text} {closing}".rstrip()


def _marked(markup: str, role: Role, look: Look) -> str:
    opening, closing = (look.say(marker.strip()) for marker in MARKERS[role])
    if role is Role.ACTIVE:
        return f"**{opening}{markup}{closing}**"
    return escape(opening) + markup + closing if opening else f"{markup} {escape(closing)}".rstrip()


def _cell(cell: Cell, look: Look) -> str:
    return _marked(escape(cell_text(cell, look)), cell.role, look)


def _word(cell: Cell, look: Look) -> str:
    """Outside a table, a word that is still pending shows."""
    return _cell(cell._replace(role=Role.MUTED) if cell.role is Role.PENDING else cell, look)


def _grid(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """A table whose source is aligned too. The last letter of `align` goes for the remaining columns."""
    count = max(map(len, (header, *rows)))
    lines = [[*row, *[""] * (count - len(row))] for row in (header, *rows)]
    widths = [max(3, *map(width_of, column)) for column in zip(*lines, strict=True)]
    right = [align[min(column, len(align) - 1)] == "r" for column in range(count)]
    lines.insert(1, ["-" * (width - 1) + (":" if flush else "-") for width, flush in zip(widths, right, strict=True)])

    def padded(column: int, text: str) -> str:
        padding = " " * (widths[column] - width_of(text))
        return padding + text if right[column] else text + padding

    return "".join(f"| {' | '.join(map(padded, range(count), line))} |\n" for line in lines) + "\n" if count else ""


def _banded(labels: Sequence[str], columns: Sequence[Sequence[str]], align: str) -> str:
    """Columns, each under its heading, in as many tables as keep them readable."""
    fixed = [labels] if any(labels) else []
    room = WIDEST_TABLE - max(map(width_of, labels), default=0)
    tables = []
    for band in bands([max(map(width_of, column)) + 3 for column in columns], room) if columns or fixed else ():
        header, *rows = zip(*fixed, *columns[band.start : band.stop], strict=True)
        tables.append(_grid(header, rows, "l" * len(fixed) + (align[band.start :] or align[-1])))
    return "".join(tables)


def _table(view: Table, part: Window, look: Look) -> str:
    columns = []
    for offset, position in enumerate(part.columns.positions):
        sources = _arrow_sources(view, part, position, look)
        cells = [_cell(row[offset], look) + sources.get(index, "") for index, row in enumerate(view.rows)]
        columns.append([_word(view.columns[offset], look) if view.columns else "", *cells])
    align = view.align or "r"
    labels = ["", *(_word(label, look) for label in view.labels)]
    return _banded(labels, columns, "l" if view.arrows else align[part.columns.start :] or align[-1])


def _arrow_sources(view: Table, part: Window, column: int, look: Look) -> dict[int, str]:
    """For each row, the rows that its arrows come from, as " ← HOT"."""
    names: dict[int, list[str]] = {}
    arrows = view.arrows(column) if view.arrows and column else ()
    for source, target, role in sorted(arrows, key=lambda arrow: arrow.role not in (Role.ACTIVE, Role.CHOSEN)):
        named = view.labels and source in part.rows.positions
        name = escape(look.say(view.labels[source - part.rows.start].content)) if named else str(source + 1)
        names.setdefault(target - part.rows.start, []).append(_marked(name, role, look))
    arrow, more = escape(look.say(" ← ")), [look.say("…")]
    return {row: arrow + ", ".join(n[:MOST_ARROWS] + more * (len(n) > MOST_ARROWS)) for row, n in names.items()}


def _tokens(view: Tokens, part: Window, look: Look) -> str:
    blocks, dots = [], look.say("…")
    for line, span in zip(view.lines, part.lines, strict=True):
        label, before, after = _word(line.label, look), span.start > 0, span.stop < span.total
        if line.under:
            columns = [[_word(cell, look), _word(tag, look)] for cell, tag in zip(line.cells, line.under, strict=False)]
            blocks.append("\n" + _banded([label, ""], [[dots, ""]] * before + columns + [[dots, ""]] * after, "l"))
        elif label or line.cells:
            chips = [_marked(_code(crop(look.say(c.content), WIDEST_CELL)), c.role, look) for c in line.cells]
            lead = [OPENS_BLOCK.sub(r"\1\\", label.strip()) + ":"] if label else []
            blocks.append(f"- {' '.join(lead + [dots] * before + chips + [dots] * after)}\n")
    return re.sub("\n{3,}", "\n\n", "".join(blocks).strip("\n")) + "\n\n" if blocks else ""


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _code(text: str) -> str:
    padding = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return _fence(text, 1) + padding + (text or " ") + padding + _fence(text, 1)


def _drawing(view: View, look: Look) -> str:
    """The screen's own drawing, for what Markdown has no form."""
    tallest = TALLEST_CURVE if isinstance(view, Curve) else max(TALLEST, PAGE.branches * isinstance(view, Tree))
    lines = "\n".join(drawn(Layout(view._replace(title=""), look), WIDTH, tallest).text()).strip("\n")
    return f"{_fence(lines, 3)}text\n{lines}\n{_fence(lines, 3)}\n\n"


def _arcs(view: Arcs, every_word: Sequence[Cell], part: Window, look: Look) -> str:
    def head_and_label(arc: Arc | None) -> list[str]:
        if arc is None or arc.role is Role.PENDING:
            return ["", ""]
        head = escape(f"{arc.head} {crop(look.say(every_word[arc.head].content), WIDEST_CELL)}")
        return [head, _cell(Cell(arc.label, arc.role), look)]

    header = ["", look.say(say("column.word")), *[look.say(say("column.tag"))] * bool(view.tags)]
    rows = [[str(position), _word(word, look)] for position, word in enumerate(view.words, part.rows.start)]
    for row, tag in zip(rows, view.tags, strict=False):
        row.append(_word(tag, look))
    for arcs, title in [(view.arcs, view.arcs_title), *[(view.mirror, view.mirror_title)] * bool(view.mirror)]:
        head, into = say("column.head"), {arc.dependent: arc for arc in arcs}
        header += [escape(look.say(say("cut.panel", title=title, note=head) if title else head))]
        header += [look.say(say("column.label"))]
        for position, row in enumerate(rows, part.rows.start):
            row += head_and_label(into.get(position))
    return (_drawing(view, look) if part.rows.total <= MOST_WORDS_DRAWN else "") + _grid(header, rows, "rl")


def _graph(view: Graph, part: Window, look: Look) -> str:
    """A row for each node, under the drawing if that is whole."""
    rows = []
    for position, node in enumerate(view.nodes, part.rows.start):
        sources = [_marked(str(edge.source + 1), edge.role, look) for edge in view.edges if edge.target == position]
        figures = [_cell(cell or Cell(), look) for cell in (node.value, node.gradient)]
        rows.append([str(position + 1), _word(node.label, look), ", ".join(sources), *figures])
    header = ["", *(look.say(say(f"column.{name}")) for name in ("node", "inputs", "value", "gradient"))]
    fits = not part.cuts and GraphDrawer(view, look, Viewport()).whole <= WIDTH
    return (_drawing(view, look) if fits else "") + _grid(header, rows, "rllr") if rows else ""


def _bars(view: Bars, look: Look) -> str:
    count = max((len(bar.cells) for bar in view.bars), default=0)
    rows = []
    for bar, (start, end) in zip(view.bars, bar_extents(view), strict=True):
        cells = [_word(cell, look) for cell in bar.cells] + [""] * (count - len(bar.cells))
        length = max(round((end - start) * LONGEST_BAR), end > start)
        blocks = look.say("−" * (bar.value < 0) + "█" * length)
        marked = any(cell.role is bar.role for cell in bar.cells) or bar.note
        note = escape(look.say(bar.note if marked else MARKERS[bar.role][1].strip(" ]›")))
        rows.append([*cells, f"{blocks} {note}".strip()])
    header = [escape(look.say(text)) for text in view.columns]
    return _grid(header, rows, "l" + "r" * (count - 1) + "l") if rows else ""

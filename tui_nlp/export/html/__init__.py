"""One page that works offline. It holds the screen's own drawings as data, and paints them as SVG."""

from __future__ import annotations

import json
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path
from string import Template

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.formula import sides
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.palette import palette
from tui_nlp.drawing.strokes import WEIGHTED_JOINTS
from tui_nlp.drawing.text import Look, crop
from tui_nlp.export import say
from tui_nlp.export.document import Document
from tui_nlp.export.handout import LONGEST_PARAGRAPH
from tui_nlp.export.text import cut_notes, drawn
from tui_nlp.steps.step import Step

FOLDER = Path(__file__).parent
WIDTH, TALLEST = 124, 29
INKS = {ink: number for number, ink in enumerate(palette(dark=True))}
LABELS = ("first", "previous", "next", "last", "play", "theme", "slider", "keys", "no_script")

Stretch = tuple[int, int, str | list[str]]  # a column, an ink, and the cells from there on


def write(document: Document) -> Iterator[str]:
    look = Look(document.look.language)  # a browser has every symbol, so `--ascii` does not apply
    document = document._replace(look=look)
    title, *subtitles = (escape(look.say(part), quote=False) for part in document.title())
    remarks = (escape(look.say(remark)) for remark in document.problem.remarks(document.run))
    head, tail = (FOLDER / "page.html").read_text("utf-8").split("$steps")
    yield Template(head).substitute(
        {key: escape(look.say(say(f"page.{key}"))) for key in LABELS},
        language="zh-Hans" if look.language == "zh" else look.language,
        title=title,
        subtitle="".join(f" · {part}" for part in subtitles),
        remarks="".join(f"<li>{remark}</li>" for remark in remarks),
        style=_theme("dark") + _theme("light") + (FOLDER / "page.css").read_text("utf-8"),
    )
    phases, previous = set(document.run.phases()), dict[object, object]()
    for position, index in enumerate(document.indices):
        step = _step(document.run.step(index), look)
        changes = {key: value for key, value in step.items() if previous.get(key) != value}
        changes |= {"index": index, "title": look.say(document.step_title(index)), "phase": index in phases}
        previous = step
        line = json.dumps(changes, ensure_ascii=False, separators=(",", ":"))
        yield "," * bool(position) + line.replace("<", "\\u003c") + "\n"
    yield tail.replace("$script", (FOLDER / "page.js").read_text("utf-8").replace("$joints", WEIGHTED_JOINTS))


def _step(step: Step, look: Look) -> dict[object, object]:
    """A step's texts, and its rows by number. The page is sent only those that differ from the step before."""
    layout = Layout(step.picture, look)
    canvas = drawn(layout, WIDTH, TALLEST)
    rows = [_runs(canvas, y) for y in range(canvas.height)]
    return {
        **dict(enumerate(rows)),
        "height": max((y + 1 for y, row in enumerate(rows) if row), default=0),
        "width": max((row[-1][0] + len(row[-1][2]) for row in rows if row), default=0),
        "cuts": " ".join(map(look.say, cut_notes(layout))),
        "formula": [crop(side, LONGEST_PARAGRAPH) for side in sides(step.formula, look)] if step.formula else [],
        "narration": crop(look.say(step.narration), LONGEST_PARAGRAPH),
    }


def _runs(canvas: Canvas, y: int) -> list[Stretch]:
    """Cells are one string where each is a single character, and otherwise a list: a wide one is followed by ""."""
    runs: list[Stretch] = []
    start = 0
    for ink, group in groupby(canvas.inks[y]):
        end = start + len(list(group))
        cells = canvas.characters[y][start:end]
        text = "".join(cells)
        if ink != "plain" or text.strip(" "):
            indent = len(text) - len(text.lstrip(" ")) if ink == "plain" else 0
            margin = len(text) - len(text.rstrip(" ")) if ink == "plain" else 0
            cells = cells[indent : len(cells) - margin]
            runs.append((start + indent, INKS[ink], cells if set(map(len, cells)) != {1} else "".join(cells)))
        start = end
    return runs


def _theme(name: str) -> str:
    """The app's palette: a variable for each colour of the page, and a class for each ink."""
    inks, rules = palette(dark=name == "dark"), []
    paper = inks["plain"].split()[-1]
    for ink, style in inks.items():
        *bold, colour, _, behind = style.split()
        extras = ";font-weight:700" * bool(bold) + f";--behind:{behind}" * (behind != paper)
        rules.append(f".{name} .i{INKS[ink]}{{color:{colour}{extras}}}")
    page = {ink: inks[ink].split()[-3] for ink in ("plain", "muted", "pending", "accent", "at_risk", "active.line")}
    page |= {"paper": paper, "raised": inks["band"].split()[-1]}
    variables = ";".join(f"--{key.removesuffix('.line')}:{value}" for key, value in page.items())
    return f".{name}{{color-scheme:{name};{variables}}}\n" + "".join(rules) + "\n"

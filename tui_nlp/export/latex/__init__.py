"""A document for XeLaTeX. Each block stands alone, given the preamble, so it can go into homework or slides."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from tui_nlp.drawing.palette import LIGHT
from tui_nlp.drawing.text import Look, crop
from tui_nlp.export.document import Document
from tui_nlp.export.handout import LONGEST_PARAGRAPH, run_blocks, step_blocks, writer
from tui_nlp.export.latex.maths import formula
from tui_nlp.export.latex.text import escape, plain
from tui_nlp.export.latex.views import picture
from tui_nlp.language import Text
from tui_nlp.steps.step import Step

__all__ = ["formula", "heading", "paragraph", "picture", "step", "whole", "write"]

SECTIONS = ("section", "subsection", "subsubsection")


def write(document: Document) -> Iterator[str]:
    return whole(run_blocks(writer("latex"), document._replace(look=Look(document.look.language))), document.look)


def whole(blocks: Iterable[str], look: Look) -> Iterator[str]:
    """A complete file around the blocks."""
    yield Path(__file__).with_name("preamble.tex").read_text("utf-8").replace("%COLOURS\n", _colours())
    yield "\\begin{document}\n\n"
    yield from blocks
    yield "\\end{document}\n"


def heading(text: Text, look: Look, level: int = 2) -> str:
    return f"\\{SECTIONS[level - 1]}*{{{escape(plain(text, look))}}}\n\n"


def paragraph(text: Text, look: Look) -> str:
    line = escape(crop(plain(text, look), LONGEST_PARAGRAPH).strip())
    return line + "\n\n" if line else ""


def step(shown: Step, look: Look) -> str:
    return step_blocks(writer("latex"), shown, look)


def _colours() -> str:
    """The app's light theme."""
    colours = {name.replace("_", ""): value for name, value in LIGHT._asdict().items() if isinstance(value, str)}
    colours |= {f"tint{number}": value for number, value in enumerate(LIGHT.tints)}
    colours |= {f"paper{number}": value for number, value in enumerate(LIGHT.tint_papers)}
    return "".join(f"\\definecolor{{nlp{name}}}{{HTML}}{{{value[1:].upper()}}}\n" for name, value in colours.items())

"""Fitting text into a picture. A Chinese character is two cells wide."""

from rich.cells import cell_len, set_cell_size

from tui_nlp.steps.views import Cell, Role

MORE = Cell("…", Role.MUTED)


def short(text: str, width: int = 14) -> str:
    """The text, or as much of its start as fits in `width` cells with an ellipsis."""
    if len(text) <= 4 * width and cell_len(text) <= width:
        return text
    return set_cell_size(text[: 4 * width], width - 1).rstrip() + "…"

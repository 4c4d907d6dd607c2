"""A field of text being typed."""

from __future__ import annotations

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import graphemes, visible, width_of
from tui_nlp.steps.kinds import MAX_TEXT

NEW_LINE_KEYS = ("ctrl+n", "ctrl+j", "shift+enter", "alt+enter")


class Editor:
    def __init__(self, text: str = "", multiline: bool = False, limit: int = MAX_TEXT) -> None:
        self.multiline, self.limit = multiline, limit
        self.set(text)

    def set(self, text: str, selected: bool = True) -> None:
        """With the text `selected`, typing replaces it and an arrow key keeps it."""
        self.text, self.at, self.selected = text, len(text), selected and bool(text)

    def insert(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if self.selected:
            self.set("")
        if len(self.text) <= self.limit:  # it may pass the limit once, so that reading the value reports it
            self._splice(self.at, self.at, text if self.multiline else text.strip("\n").replace("\n", " "))

    def _splice(self, start: int, end: int, text: str = "") -> None:
        self.text, self.at = self.text[:start] + text + self.text[end:], start + len(text)

    def _line_bounds(self, at: int) -> tuple[int, int]:
        return self.text.rfind("\n", 0, at) + 1, (self.text + "\n").index("\n", at)

    def press(self, key: str) -> bool:
        """Says whether the key was used."""
        if len(key) == 1 or key == "space" or (self.multiline and key in NEW_LINE_KEYS):
            self.selected &= key not in NEW_LINE_KEYS
            self.insert(key if len(key) == 1 else " " if key == "space" else "\n")
            return True
        start, end = self._line_bounds(self.at)
        before = [grapheme for grapheme, _ in graphemes(visible(self.text[max(self.at - 16, start) : self.at]))]
        after = next(graphemes(visible(self.text[self.at : min(self.at + 16, end)])), ("\n", 0))[0]
        left, right = max(self.at - len(before[-1] if before else "\n"), 0), min(self.at + len(after), len(self.text))
        word = self.text.rfind(" ", start, max(self.at - 1, start)) + 1 or start
        moves = {
            "left": left,
            "right": right,
            "home": start,
            "end": end,
            "ctrl+a": start,
            "ctrl+e": end,
            "ctrl+left": word,
        }
        cuts = {"backspace": (left, self.at), "delete": (self.at, right), "ctrl+w": (word, self.at)}
        cuts |= {"ctrl+u": (start, self.at), "ctrl+k": (self.at, end)}
        if key in moves:
            self.at = moves[key]
        elif key in cuts:
            self._splice(*(0, len(self.text)) if self.selected else cuts[key])
        elif not self.selected and ((key == "up" and start > 0) or (key == "down" and end < len(self.text))):
            other_start, other_end = self._line_bounds(start - 1 if key == "up" else end + 1)
            self.at = min(other_start + self.at - start, other_end)
        else:
            return False
        self.selected = False
        return True

    @property
    def rows(self) -> int:
        return self.text.count("\n") + 1

    def draw(self, pen: Pen, focused: bool = True) -> tuple[int, int]:
        """Draw the part around the caret. Returns the caret's place on the screen."""
        lines, row = self.text.split("\n"), self.text.count("\n", 0, self.at)
        column = self.at - self._line_bounds(self.at)[0]
        editing = focused and not self.selected
        top = max(row - pen.height + 1, 0) if editing else 0
        ink = "selected" if focused and self.selected else "plain.chip" if focused else "plain"
        caret = (0, 0)
        for y, line in enumerate(lines[top : top + pen.height]):
            if focused:
                pen.fill(y, "plain.chip")
            if editing and top + y == row:
                before = visible(line[max(column - pen.width, 0) : column])
                x = pen.put(min(pen.width - 3 - width_of(before), 0), y, before, ink)
                after = visible(line[column : column + pen.width]) + " "
                pen.put(x, y, after, ink)
                pen.put(x, y, next(graphemes(after))[0], "selected")
                caret = (x, y)
            else:
                pen.say(0, y, line[: 2 * pen.width], ink)
        if len(lines) > top + pen.height:
            pen.say_right(pen.height - 1, f" ▾{len(lines) - top - pen.height}", "muted")
        return pen.x + caret[0], pen.y + caret[1]

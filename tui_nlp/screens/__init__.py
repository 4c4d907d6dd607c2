"""The screens. Pages draw on a canvas and answer keys; `app.py` hosts them in Textual."""

import os

from tui_nlp.language import Catalog

# Read when Textual is imported. With the kitty protocol on, Chinese typed through an IME arrives as escape codes.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
for stale in ("COLUMNS", "LINES"):  # if exported, they would hide the terminal's real size and every resize
    os.environ.pop(stale, None)

say = Catalog(__name__)

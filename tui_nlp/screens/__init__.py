"""The screens. Pages draw on a canvas and answer keys; `app.py` hosts them in Textual."""

import os

from tui_nlp.language import Catalog

# Read when Textual is imported. With the kitty protocol on, Chinese typed through an IME arrives as escape codes.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
os.environ.setdefault("TEXTUAL_FPS", "240")  # only changed lines are sent, so a key need not wait for a frame

say = Catalog(__name__)

"""Any layer and head of a GPT-2 or BERT: its heat map and arcs, a weight traced to its q·k, and switching it off."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

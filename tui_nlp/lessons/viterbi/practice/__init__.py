"""Practice: filling in δ and ψ and tracing the path back, or α, β and γ."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

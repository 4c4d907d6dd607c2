"""N-gram language models: counting, scoring, smoothing, sampling, tuning and shrinking."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

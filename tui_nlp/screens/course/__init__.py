"""The course around the lessons: the parts of the map, the reviews and the glossary."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

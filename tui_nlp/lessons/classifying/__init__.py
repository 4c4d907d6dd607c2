"""What the two classifiers share: their input, labelled texts as features, test files and saved models."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

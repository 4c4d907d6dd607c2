"""Working out a CRF's scores and its Z by hand."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

"""What one user has done in the course, kept between launches."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

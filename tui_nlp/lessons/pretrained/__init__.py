"""What the lessons on pretrained models share: choosing a model, and falling back on a tiny one."""

from tui_nlp.language import Catalog

say = Catalog(__name__)

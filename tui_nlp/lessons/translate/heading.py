"""A design in a few words, for the header."""

from tui_nlp.engines.neural.encoder_decoder import Design
from tui_nlp.language import Text
from tui_nlp.lessons.translate import say


def heading_of(design: Design) -> Text:
    if design.context == "first":
        return say("heading.first")
    model = say("heading.bilinear" if design.bilinear and design.attends else f"heading.{design.model}")
    return say("heading.state", model=model) if design.context == "state" else model

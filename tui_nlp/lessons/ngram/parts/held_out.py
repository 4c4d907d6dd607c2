"""Text that the counts have not seen: the test file, or sentences set aside from the corpus."""

from __future__ import annotations

from tui_nlp.engines.words.ngram_counts import Ints
from tui_nlp.engines.words.ngram_tuning import hold_out
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.run import NgramRun


def split(run: NgramRun) -> tuple[Ints, Ints, Text]:
    """The stream to count, the stream to score, and what the second is."""
    stream = run.facts.counted.stream
    if run.test:
        return stream, run.test.stream, say("held_out.test")
    return *hold_out(stream), say("held_out.corpus")

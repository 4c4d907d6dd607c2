"""A context in the corpus, with what followed it there."""

from __future__ import annotations

from tui_nlp.engines.words.ngram_counts import Gram, occurrences
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.facts import Facts
from tui_nlp.steps.views import Cell, Role, TokenLine, Tokens

SEARCHED = 300_000  # tokens of the corpus
WHOLE_TOKENS, WHOLE_LINES = 100, 8  # a corpus up to this size is shown whole
BEFORE = 4  # words shown before the context


def concordance(facts: Facts, context: Gram, word: int | None, rows: int) -> Tokens:
    """`word` is ticked wherever it follows the context."""
    counted, gram = facts.counted, context if word is None else (*context, word)
    stream, is_whole = counted.stream[:SEARCHED], len(counted.stream) < WHOLE_TOKENS
    is_whole = is_whole and len(counted.starts) <= WHOLE_LINES
    found = occurrences(stream, context or gram)[:WHOLE_TOKENS].tolist() if gram else []
    hits = [at for at in found if word is not None and tuple(stream[at : at + len(gram)].tolist()) == gram]
    roles = {at + offset: Role.READ for at in found for offset in range(len(context))}
    roles |= {at + len(context): Role.CHOSEN for at in hits}
    lines = []
    for at in counted.starts.tolist() if is_whole else list(dict.fromkeys([*hits[: rows // 2], *found]))[:rows]:
        line = facts.line(at, max(len(context), 1))
        first = at - line.hits[0]
        cells = [Cell(token, roles.get(place, Role.MUTED)) for place, token in enumerate(line.tokens, first)]
        skipped = max(line.hits[0] - BEFORE, 0)
        lines.append(TokenLine(Cell("" if is_whole else str(line.line)), cells[skipped:], line.hits[0] - skipped))
    focus = int(counted.starts.searchsorted((hits or found or [0])[0], side="right")) - 1 if is_whole else 0
    key = "count.corpus" if not gram else "score.lines" if found else "score.no_lines"
    if key == "score.no_lines" and len(counted.stream) > SEARCHED:
        key = "score.no_early_lines"
    rows = min(rows, len(counted.starts))
    title = say(key, context=facts.spell(context or gram))
    return Tokens(title, lines, focus, width=40, height=min(rows, 3), most_height=rows, most_width=130, compact=True)

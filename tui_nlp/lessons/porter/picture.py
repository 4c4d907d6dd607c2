"""A word's way down the steps, its stem cut into vowel-consonant pairs, and the rules of one step."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tui_nlp.engines.words.porter import STAGES, Attempt, Rule, Stage, measure, pattern
from tui_nlp.language import Text
from tui_nlp.lessons.porter import say
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Cell, Role, Table, TokenLine, Tokens

LONGEST = 20  # letters shown of a word
GROUP = re.compile("V+C+|C+|V+")


def brief(word: str) -> str:
    """Its end, which is what the rules look at."""
    room = LONGEST if word.isascii() else LONGEST // 2
    return word if len(word) <= room else "…" + word[1 - room :]


def written(rule: Rule, arrow: str = " → ") -> Text:
    if rule.condition == "double":
        return say("rule.undouble")
    return f"{'-' + rule.suffix if rule.suffix else 'ε'}{arrow}{'-' + rule.replacement if rule.replacement else 'ε'}"


def groups(stem: str) -> list[tuple[str, str]]:
    """The letters of each part of [C](VC)ᵐ[V], with its kind."""
    found = GROUP.finditer(pattern(stem))
    return [(stem[part.start() : part.end()], "".join(dict.fromkeys(part[0]))) for part in found]


def measure_fact(stem: str) -> Fact:
    pairs = [Term(1, brief(letters)) for letters, kind in groups(stem) if kind == "VC"]
    expression = apply("+", *pairs) if len(pairs) > 1 else None
    note = say("note.measure", kinds=brief(pattern(stem)))
    return Fact(("measure", stem), f"m({brief(stem)})", measure(stem), expression, say("rule.measure"), note)


def outcome(attempt: Attempt) -> Role:
    return Role.WRONG if attempt.applied != attempt.holds else Role.CHOSEN if attempt.applied else Role.MUTED


def ladder(word: str, attempts: Sequence[Attempt], done: int) -> Table:
    """Every step, as far as the first few attempts have taken the word."""
    tried = {attempt.stage: attempt for attempt in attempts[:done]}
    current = STAGES.index(attempts[done - 1].stage) if done else -1
    reached = len(STAGES) if done == len(attempts) else current
    rows = [[Cell(), Cell(brief(word), Role.PLAIN if done else Role.ACTIVE)]]
    for position, stage in enumerate(STAGES):
        if attempt := tried.get(stage):
            role = Role.ACTIVE if position == current else Role.PLAIN if attempt.after != attempt.before else Role.MUTED
            rows.append([Cell(written(attempt.rule), outcome(attempt)), Cell(brief(attempt.after), role)])
        else:
            rows.append([Cell("–", Role.MUTED) if position <= reached else Cell(role=Role.PENDING), Cell()])
    labels = [Cell(), *(Cell(stage.name) for stage in STAGES)]
    width = max(15, len(brief(word)))
    return Table(say("title.ladder"), (), labels, rows, (current + 1, 0), width, "l", least_rows=10)


def anatomy(stem: str, suffix: str) -> Tokens:
    parts, cells, under, count = groups(stem), [], [], 0
    for letters, kind in parts:
        count += kind == "VC"
        cells.append(Cell(letters, tint=2 * (count % 2) if kind == "VC" else None))
        under.append(Cell(kind, Role.PLAIN if kind == "VC" else Role.MUTED, ("measure", stem)))
    if suffix:
        cells.append(Cell(suffix, Role.READ))
        under.append(Cell(say("suffix"), Role.MUTED))
    line = TokenLine(Cell(), cells, len(cells) - 1, under)
    return Tokens(say("title.anatomy", m=count), [line], width=37, height=2, most_width=44)


def rules(stage: Stage, attempt: Attempt | None) -> Table:
    """The rule that was tried stands out, and so do shorter suffixes that match too."""
    rows = []
    for rule in stage.rules:
        tried = attempt is not None and rule == attempt.rule
        matches = attempt is not None and attempt.before.endswith(rule.suffix)
        role = Role.ACTIVE if tried else Role.READ if matches else Role.MUTED
        verdict = Role.MUTED if not (attempt and tried) else Role.CHOSEN if attempt.holds else Role.WRONG
        rows.append([Cell(written(rule), role), Cell(say(f"condition.{rule.condition}"), verdict)])
    focus = stage.rules.index(attempt.rule) if attempt else 0
    title = say("title.rules", stage=stage.name, job=say(f"job.{stage.name.replace('+', '_tidy')}"))
    return Table(title, (), (), rows, (focus, 0), 15, "l", height=20)

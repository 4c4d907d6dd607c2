"""A word's way down the steps, its stem cut into vowel-consonant pairs, and the rules of one step."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from tui_nlp.engines.words.porter import STAGES, Attempt, Rule, Stage, measure, pattern
from tui_nlp.language import Text
from tui_nlp.lessons.porter import say
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Branch, Cell, Role, Table, TokenLine, Tokens, Tree

LONGEST = 20  # letters shown of a word
FAMILY_WORDS, WIDEST_FAMILIES = 40, 76
WIDEST_RULE = 15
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


def job(stage: Stage) -> Text:
    return say(f"job.{stage.name.replace('+', '_tidy')}")


def ladder(word: str, attempts: Sequence[Attempt], done: int) -> Tokens:
    """Every step, as far as the first few attempts have taken the word: where it was cut, and what came of it."""
    tried = {attempt.stage: attempt for attempt in attempts[:done]}
    current = STAGES.index(attempts[done - 1].stage) if done else -1
    reached = len(STAGES) if done == len(attempts) else current
    lines = []
    for position, stage in enumerate(STAGES):
        if attempt := tried.get(stage):
            cells = _cut(attempt, position == current)
        else:
            cells = [
                Cell(say("no_match", job=job(stage)), Role.MUTED)
                if position <= reached
                else Cell(job(stage), Role.PENDING)
            ]
        lines.append(TokenLine(Cell(stage.name, Role.ACTIVE if position == current else Role.PLAIN), cells))
    title = say("title.ladder", word=brief(word))
    return Tokens(title, lines, max(current, 0), width=44, most_width=46, most_height=17, airy=True, tape=True)


def _cut(attempt: Attempt, is_now: bool) -> list[Cell]:
    rule, before = attempt.rule, attempt.before
    stem = before[:-1] if rule.condition == "double" else rule.stem_of(before)
    parts = [Cell(brief(stem), tint=0)] * bool(stem)
    parts += [Cell(before[len(stem) :], Role.READ if is_now else Role.PLAIN, tint=3)] * (stem != before)
    if not attempt.applied:
        return [*parts, Cell(say("stays"), Role.WRONG if attempt.holds else Role.MUTED)]
    role = Role.WRONG if not attempt.holds else Role.ACTIVE if is_now else Role.PLAIN
    return [*parts, Cell("→", Role.MUTED), Cell(brief(attempt.after), role)]


def anatomy(stem: str, suffix: str) -> Tokens:
    """Letter by letter. Each pair of a run of vowels and a run of consonants has a colour."""
    cells, under, count = [], [], 0
    kinds = iter(pattern(stem))
    for letters, kind in groups(stem):
        count += kind == "VC"
        tint = 2 * (count % 2) if kind == "VC" else None
        cells += [Cell(letter, tint=tint) for letter in letters]
        under += [
            Cell(next(kinds), Role.MUTED if tint is None else Role.PLAIN, ("measure", stem), tint) for _ in letters
        ]
    if suffix:
        cells.append(Cell(suffix, Role.READ))
        under.append(Cell(say("suffix"), Role.MUTED))
    line = TokenLine(Cell(), cells, len(cells) - 1, under)
    return Tokens(say("title.anatomy", m=count), [line], width=76, height=2, most_width=130, tape=True)


def families(
    words: Sequence[str], roots: Sequence[str], lemmas: Mapping[str, str], title: Text, done: int | None = None
) -> Tree:
    """As many words as fit, under their stems or lemmas: the latest that are `done`, or else the largest families."""
    places = range(min(len(words), FAMILY_WORDS)) if done is None else range(max(done - FAMILY_WORDS, 0), done)
    gathered: dict[str, dict[str, None]] = {}
    for position in places:
        gathered.setdefault(roots[position], {})[words[position]] = None
    dropping = list(gathered) if done is not None else sorted(gathered, key=lambda root: -len(gathered[root]))[::-1]
    for root in dropping[:-1]:
        if sum(_room(*family) for family in gathered.items()) > WIDEST_FAMILIES:
            del gathered[root]
    branches: list[Branch] = []
    for root, members in gathered.items():
        parent = len(branches)
        is_mixed = len({lemmas[word] for word in members if word in lemmas}) > 1
        branches.append(Branch(Cell(brief(root) or "ε", Role.WRONG if is_mixed else Role.PLAIN, tint=2)))
        branches += [Branch(Cell(brief(word)), parent) for word in members]
    return Tree(title, branches, height=3)


def _room(root: str, members: Iterable[str]) -> int:
    return max(sum(len(brief(word)) + 2 for word in members), len(brief(root)) + 4)


def rules(stage: Stage, attempt: Attempt | None) -> Table:
    """The rule that was tried stands out, and so do shorter suffixes that match too."""
    rows = []
    for rule in stage.rules:
        tried = attempt is not None and rule == attempt.rule
        matches = attempt is not None and attempt.before.endswith(rule.suffix)
        role = Role.ACTIVE if tried else Role.READ if matches else Role.MUTED
        verdict = Role.MUTED if not (attempt and tried) else Role.CHOSEN if attempt.holds else Role.WRONG
        text = written(rule)
        text = text.ljust(WIDEST_RULE) if isinstance(text, str) and role is Role.MUTED else text  # so nothing jumps
        rows.append([Cell(text, role), Cell(say(f"condition.{rule.condition}"), verdict)])
    focus = stage.rules.index(attempt.rule) if attempt else 0
    title = say("title.rules", stage=stage.name, job=job(stage))
    return Table(title, (), (), rows, (focus, 0), 13, "l", height=17)

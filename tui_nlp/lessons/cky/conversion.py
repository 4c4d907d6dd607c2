"""The steps that put a grammar into Chomsky normal form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from tui_nlp.engines.syntax.grammar import Rule, Word
from tui_nlp.engines.syntax.normal_form import COUNT, lift_words, normal_form, remove_units, shorten
from tui_nlp.language import Text, render
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.facts import Facts, short, spelled, written
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import (
    Branch,
    Cell,
    Column,
    Extra,
    Lazy,
    Note,
    Picture,
    Role,
    Row,
    Table,
    TokenLine,
    Tokens,
    Tree,
)

MOST_CLASSES, MOST_WORDS_OF_CLASS = 60, 12


class Conversion:
    """Step 0 shows the grammar. Each rule that must change has a step, and the last shows the normal form."""

    def __init__(self, facts: Facts, measure: int) -> None:
        self.facts, self.measure = facts, measure
        self.normal, self.grammar = facts.normal, facts.grammar
        units = [rule for rules in self.normal.short.values() for rule in rules if rule.unit is not None]
        self.changes = [
            *(("lift", *rewrite) for rewrite in self.normal.lifted),
            *(("shorten", *rewrite) for rewrite in self.normal.shortened),
            *(("unit", rule, ()) for rule in units),
        ]
        self.last_change = {facts.numbers[old[:2]]: step for step, (_, old, _) in enumerate(self.changes, 1)}
        self.call = partial(normal_form, self.grammar)

    def __len__(self) -> int:
        return 1 + len(self.changes) + bool(self.changes)

    @cached_property
    def phrase_rules(self) -> list[int]:
        return [number for number, rule in enumerate(self.grammar.rules) if not rule.is_lexical]

    @cached_property
    def pairs(self) -> list[Rule]:
        """The rules A → B C of the normal form."""
        return [Rule(left, right) for left, rights in self.normal.rules.items() for right in rights if len(right) == 2]

    def _weight(self, rule: Rule) -> list[Cell]:
        if not self.grammar.weighted:
            return []
        number = self.facts.numbers.get(rule[:2])
        return [Cell(rule.probability, ref=None if number is None else ("given", number))]

    def normal_row(self, rule: Rule, role: Role = Role.PLAIN) -> list[Cell]:
        value = self.normal.rules[rule.left][rule.right][self.measure]
        weight = short(value) if self.measure != COUNT else f"×{written(value)}" * (value > 1)
        return [Cell(str(rule), role), Cell(weight, ref=("rule", self.measure, rule.left, *spelled(rule.right)))]

    def normal_rules(self, roles: Mapping[Rule, Role]) -> Table:
        rules = self.pairs
        focus = next((rules.index(rule) for rule in roles if len(rule.right) == 2), 0)
        rows = Lazy(len(rules), lambda at: self.normal_row(rules[at], roles.get(rules[at], Role.PLAIN)))
        return Table(say("title.normal"), (), (), rows, (focus, 0), align="l")

    def _given_rules(self, index: int, active: int | None = None) -> Table:
        def row(at: int) -> list[Cell]:
            number = self.phrase_rules[at]
            last, rule = self.last_change.get(number), self.grammar.rules[number]
            role = Role.PLAIN if last is None else Role.AT_RISK if last > index else Role.CHOSEN
            return [Cell(str(rule), Role.ACTIVE if number == active else role), *self._weight(rule)]

        focus = 0 if active is None else self.phrase_rules.index(active)
        return Table(say("title.rules"), (), (), Lazy(len(self.phrase_rules), row), (focus, 0), align="l")

    @cached_property
    def given_lexicon(self) -> Note:
        words: dict[str, dict[Word, float]] = {}
        for rule in self.grammar.rules:
            if isinstance(word := rule.right[0], Word) and rule.is_lexical:
                words.setdefault(rule.left, {})[word] = rule.probability
        return self._lexicon(words, self.grammar.weighted)

    @cached_property
    def normal_lexicon(self) -> Note:
        words = {
            left: {right[0]: short(w[self.measure]) for right, w in rights.items() if isinstance(right[0], Word)}
            for left, rights in self.normal.rules.items()
        }
        return self._lexicon({left: found for left, found in words.items() if found}, self.measure != COUNT)

    def _lexicon(self, words: Mapping[str, Mapping[Word, float]], weighted: bool) -> Note:
        """Words of the sentence come first, since a large lexicon is cut."""
        used, lines = set(self.facts.forest.words), list[Cell]()
        for left, found in words.items():
            kept = list(found)
            if len(kept) > MOST_WORDS_OF_CLASS:
                kept = sorted(kept, key=lambda word: word.text not in used)[:MOST_WORDS_OF_CLASS]
            items = [word.text + f" [{render(found[word])}]" * weighted for word in kept]
            lines.append(Cell(f"{left} → {' | '.join(items + ['…'] * (len(kept) < len(found)))}"))
        return Note(say("title.lexicon"), lines[:MOST_CLASSES] + [Cell("…")] * (len(lines) > MOST_CLASSES), 46)

    def _over_sentence(self, grammar: Picture) -> Picture:
        cells = [Cell("0", Role.MUTED)]
        for post, word in enumerate(self.facts.forest.words, 1):
            cells += [Cell(word, tint=0), Cell(str(post), Role.MUTED)]
        return Column(grammar, Tokens(say("title.posts"), [TokenLine(Cell(), cells)])) if cells[1:] else grammar

    def step(self, index: int) -> Step:
        anchor = Anchor(normal_form, "rules", self.call)
        if index == 0:
            count = len(self.last_change)
            narration = say("step.grammar", count=count) if count else say("step.already_normal")
            knobs = [self.facts.knob(number) for number in self.phrase_rules[:40] if self.grammar.weighted]
            return Step(
                self._over_sentence(Row(self._given_rules(0), self.given_lexicon)),
                narration,
                anchor=anchor,
                knobs=knobs,
            )
        if index > len(self.changes):
            total = sum(map(len, self.normal.rules.values()))
            narration = say("step.normal", before=len(self.grammar.rules), after=total)
            return Step(self._over_sentence(Row(self.normal_rules({}), self.normal_lexicon)), narration, anchor=anchor)
        return self._change(index)

    def _change(self, index: int) -> Step:
        kind, old, new = self.changes[index - 1]
        number, formula = self.facts.numbers[old[:2]], None
        narration: Text
        rows: Sequence[Sequence[Cell]] = [[Cell(str(rule), Role.CHOSEN), *self._weight(rule)] for rule in new]
        if kind == "lift":
            narration = say("step.lift", word=str(new[1].right[0])[:20], symbol=new[1].left)
            anchor = Anchor(lift_words, "right", lambda: lift_words(old, {r.right: r.left for r in new[1:]}, iter(())))
        elif kind == "shorten":
            pair = " ".join(map(str, new[1].right))
            narration = say("step.shorten", count=len(old.right), symbol=new[1].left, pair=pair)
            anchor = Anchor(shorten, "return", lambda: shorten(old, {r.right: r.left for r in new[1:]}, iter(())))
        else:
            below = str(old.unit)
            copies = [Rule(old.left, right) for right in self.normal.rules[below]]
            rows = Lazy(len(copies), lambda at: self.normal_row(copies[at], Role.CHOSEN))
            narration = say("step.unit", left=old.left, right=below, count=len(copies))
            anchor = Anchor(remove_units, "found", self.call, occurrence=1)
            if self.measure != COUNT:
                formula = self.facts.rule(self.measure, old.left, *spelled(copies[0].right))
        becomes = Table(say("title.becomes", rule=str(old)[:40]), (), (), rows, align="l", height=4)
        if kind == "unit":
            before, after = _shape([old, Rule(below, copies[0].right)]), _shape(copies[:1])
        else:
            before, after = _shape([old]), _shape(new)
        shapes = Row(Tree(say("title.before"), before, width=18, height=5), Tree(say("title.after"), after, height=5))
        picture = Row(self._given_rules(index, number), Column(becomes, shapes), Extra(self.given_lexicon))
        knobs = [self.facts.knob(number, index)] * self.grammar.weighted
        return Step(picture, narration, formula, anchor, knobs=knobs)


def _shape(rules: Sequence[Rule]) -> list[Branch]:
    """The piece of tree that the first rule makes, with the others hung from it."""
    below, branches = {rule.left: rule.right for rule in rules[1:]}, [Branch(Cell(rules[0].left))]
    waiting = [(symbol, 0, True) for symbol in reversed(rules[0].right)]
    while waiting:
        symbol, parent, opens = waiting.pop()
        right = below.get(str(symbol), ()) if opens and isinstance(symbol, str) else ()
        branches.append(Branch(Cell(str(symbol), Role.READ if right else Role.PLAIN), parent))
        waiting += [(child, len(branches) - 1, rules[0].unit is None) for child in reversed(right)]
    return branches

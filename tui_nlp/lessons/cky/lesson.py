"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tui_nlp.engines.syntax.cky import Entry
from tui_nlp.engines.syntax.grammar import Grammar
from tui_nlp.engines.syntax.normal_form import BEST, COUNT, TOTAL
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.grammar import Listing, grammar_of, read_rules, sum_remarks
from tui_nlp.language import Text
from tui_nlp.lessons import card
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.inputs import BySymbol, Lists, Ordinal, Rules, items_of, lexical_rules, words_of
from tui_nlp.lessons.cky.parsing import converted, parsed, tested
from tui_nlp.lessons.cky.run import CkyRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Number, Origin
from tui_nlp.steps.lesson import Lesson, setting

SCORES = {"best": BEST, "total": TOTAL, "count": COUNT}
TYPED_GRAMMAR = ("rules", "lexicon", "start", "heads", "tree")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", replaces=("test", "sentence", "tree"), hotkey="t")
    rules: tuple[str, ...] = setting(Rules(), (), own_input=True, replaces=("grammar", "tree"))
    lexicon: Lists = setting(BySymbol(), (), own_input=True, replaces=("tree",))
    grammar: Data | None = setting(File(), None, own_input=True, replaces=TYPED_GRAMMAR)
    start: str = setting(Line(), "", replaces=("tree",))
    scores: str = setting(Choice(*SCORES), "best", hotkey="m", display_only=True)
    heads: Lists = setting(BySymbol(), (), display_only=True)
    tree: int = setting(Ordinal(), 1, hotkey="n", display_only=True)
    most_trees: int = setting(Integer(1, 10_000), 1000)
    test: Data | None = setting(File(), None, replaces=("text", "sentence", "tree"))
    sentence: int | None = setting(Integer(1), None, replaces=("tree",))


def build(given: Input, forks: Sequence[Fork]) -> CkyRun:
    for fork in forks:
        if fork.change not in ("entry", "probability"):
            raise InputError(say("error.fork", change=fork.change[:30]))
    grammar, remarks = _grammar(given.grammar, given.rules, given.lexicon, given.start.strip())
    grammar = _reweighted(grammar, [fork for fork in forks if fork.change == "probability"])
    normal, results = converted(grammar), tested(grammar, given.test) if given.test else None
    if given.sentence and not results:
        raise InputError(say("error.sentence"))
    words = results.words(given.sentence or 1) if results else words_of(given.text, normal.by_word)
    forest = parsed(grammar, words, _struck([fork for fork in forks if fork.change == "entry"], len(words)))
    if given.tree > max(forest.count, 1) and not forks:
        raise InputError(say("error.tree", count=forest.count))
    first = min(given.tree, max(forest.count, 1)) - 1
    run = CkyRun(
        forest,
        SCORES[given.scores] if grammar.weighted else COUNT,
        range(first, min(first + given.most_trees, forest.count)),
        {phrase: items_of(children) for phrase, children in given.heads},
        results,
    )
    unknown = tuple(word[:20] for word in dict.fromkeys(words) if word not in normal.by_word)
    run.remarks = [*[say("unknown", words=unknown[:6])] * bool(unknown), *remarks, *sum_remarks(grammar)]
    return run


@lru_cache(maxsize=4)
def _grammar(file: Data | None, rules: tuple[str, ...], lexicon: Lists, start: str) -> tuple[Grammar, list[Text]]:
    stored = read_rules(file.text(), file.name) if file else Listing(())
    typed = read_rules("\n".join(rules), "rules")
    return grammar_of([*stored.rules, *typed.rules, *lexical_rules(lexicon)], start or typed.start or stored.start)


def _reweighted(grammar: Grammar, forks: Sequence[Fork]) -> Grammar:
    if not forks:
        return grammar
    rules = {str(rule): rule for rule in grammar.rules}
    for fork in forks:
        name = " ".join(map(str, fork.target)).replace(" -> ", " → ", 1)
        if name not in rules or not grammar.weighted:
            raise InputError(say("error.rule", rule=name[:60]))
        rules[name] = rules[name]._replace(probability=Number(0, 1).read(fork.value, Origin()))
    return grammar._replace(rules=tuple(rules.values()))


def _struck(forks: Sequence[Fork], length: int) -> frozenset[Entry]:
    fates = {}
    for fork in forks:
        match fork.target:
            case (int(start), int(end), str(symbol)) if 0 <= start < end <= length:
                fates[start, end, symbol] = Choice("keep", "strike").read(fork.value, Origin())
            case _:
                raise InputError(say("error.entry", length=length))
    return frozenset(entry for entry, fate in fates.items() if fate == "strike")


LESSON = Lesson(card(say.package), say, Input, build)

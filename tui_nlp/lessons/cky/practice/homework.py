"""The questions: the symbols of each cell, its best probability, and the figures of the whole sentence."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.syntax.cky import join
from tui_nlp.engines.syntax.forest import TIE
from tui_nlp.engines.syntax.grammar import Parse, Rule, Word, brackets
from tui_nlp.engines.syntax.normal_form import BEST, COUNT, TOTAL
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.cky import say as lesson_say
from tui_nlp.lessons.cky.chart import ChartPanel, Span
from tui_nlp.lessons.cky.conversion import Conversion
from tui_nlp.lessons.cky.facts import combined, product
from tui_nlp.lessons.cky.filling import phrase
from tui_nlp.lessons.cky.practice import say
from tui_nlp.lessons.cky.practice.generate import generate
from tui_nlp.lessons.cky.run import CkyRun
from tui_nlp.steps.formula import Expression, Fact
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Role, Table

LONGEST, MOST_TREES = 15, 50
NOTHING, WORDS_FOR_NOTHING = "0", ("0", "∅", "-", "–", "none", "empty", "nothing", "无", "空")
RULES_ACROSS, WIDEST_BLANK = 3, 12
PARTS: dict[str, Shape] = {
    "chart": "named", "best": "named", "parse_count": "whole", "best_probability": "whole", "probability": "whole",
    "trees": "whole", "best_tree": "whole",
}  # fmt: skip


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, CkyRun)
    forest, facts, whole = run.forest, run.facts, (0, len(run.forest.words))
    if not 0 < len(forest.words) <= LONGEST:
        raise InputError(say("length", limit=LONGEST))
    for span in run.filling.spans:
        yield _symbols(run, span, work.chosen)
        if run.weighted and (cell := forest.chart(BEST)[span[0]][span[1]]):
            symbol = max(cell, key=cell.__getitem__)
            fact = facts.entry(BEST, *span, symbol, span[1]) if len(cell) == 1 else facts.cell(BEST, *span, span[1])
            key, step, long = ("best", _name(span)), run.filling.last_step_of(*span), span[1] - span[0] > 1
            slips = _slips(run, BEST, span, symbol) if long else {}
            yield Sum(key, fact, step, slips, partial(_asking, run, BEST, span), long)
    parts = {"parse_count": COUNT} | ({"best_probability": BEST, "probability": TOTAL} if run.weighted else {})
    for part, measure in parts.items():
        fact, slips = facts.whole(measure), {}
        if forest.count:
            fact = _from_ways(run, fact, measure) if measure != BEST else fact
            slips = _slips(run, measure, whole, facts.grammar.start)
        picture = partial(_asking, run, measure, whole)
        yield Sum((part,), fact, run.verdict_step, slips, picture, measure != BEST)
    if forest.count <= MOST_TREES:
        trees = _read_trees(forest.bracketed(range(forest.count)))
        yield Pick(
            ("trees",), say("name.trees"), len(run) - 1, [trees], [say("hint.trees")], read=_read_trees, asked=False
        )
    if run.weighted and forest.count:
        best = _read_trees(brackets(forest.best_tree()))
        tied = [_read_trees(brackets(tree)) for tree in _as_good_as_best(run)]
        right = list(dict.fromkeys([best, *tied]))
        yield Pick(
            ("best_tree",), say("name.best"), len(run) - 2, right, [say("hint.trees")], read=_read_trees, asked=False
        )


def _as_good_as_best(run: CkyRun) -> Iterator[Parse]:
    for number in range(min(run.forest.count, MOST_TREES**2)):
        tree, products = run.facts.tree(number)
        if products[0] >= run.forest.value(BEST) * TIE:
            yield tree


def _from_ways(run: CkyRun, fact: Fact, measure: int) -> Fact:
    """The corner's own working, so that a hint shows the splits."""
    end = len(run.forest.words)
    return fact._replace(expression=run.facts.entry(measure, 0, end, run.facts.grammar.start, end).expression)


def _name(span: Span) -> str:
    return f"{span[0]},{span[1]}"


def _spelled(symbols: Iterable[str]) -> str:
    return " ".join(sorted(set(symbols))) or NOTHING


def _read_symbols(known: Collection[str], raw: object) -> str:
    """In any order and letter case. A table of counts, as `--result` writes, is read by its symbols."""
    typed = " ".join(map(str, raw)) if isinstance(raw, list | tuple | dict) else str(raw)
    folded = {symbol.casefold(): symbol for symbol in known}
    names = [name for name in re.split(r"[\s,，、+;{}()\[\]]+", typed) if name]
    names = [name if name in known else folded.get(name.casefold(), name) for name in names]
    return _spelled(name for name in names if name in known or name.casefold() not in WORDS_FOR_NOTHING)


def _read_trees(raw: object) -> str:
    """Bracketed trees in any order and spacing."""
    typed = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
    trees, depth = [""], 0
    for piece in re.findall(r"[()]|[^\s()]+", typed):
        trees[-1] += piece if piece == ")" or trees[-1][-1:] in "(" else f" {piece}"
        depth += (piece == "(") - (piece == ")")
        trees += [""] * (depth == 0)
    return " ".join(sorted(tree for tree in trees if tree.strip(",;"))) or NOTHING


def _symbols(run: CkyRun, span: Span, chosen: Mapping[Any, str]) -> Pick:
    (start, end), forest = span, run.forest
    chart, splits = forest.chart(), range(start + 1, end)

    def built(halves: Iterable[Sequence[Iterable[str]]]) -> str:
        cells = ([dict.fromkeys(half, 1) for half in pair] for pair in halves)
        return _spelled(found[0] for left, right in cells for found in join(forest.normal, left, right, COUNT))

    pairs = [(chart[start][split], chart[split][end]) for split in splits]
    own = [[chosen["chart", _name(half)].split() for half in ((start, k), (k, end))] for k in splits]
    answer, hints = _spelled(chart[start][end]), list[Text]()
    if splits:
        slips = {"one-split": {built(pairs[:1]), built(pairs[-1:])}}
        slips["either-order"] = {built([*pairs, *(pair[::-1] for pair in pairs)])}
        tried = (f"{'/'.join(left)} + {'/'.join(right)}" for left, right in pairs if left and right)
        hints += [say("hint.splits"), say("hint.pairs", pairs=tuple(tried) or say("hint.no_pairs"))]
    else:
        slips = {"one-class": set(chart[start][end])}
        hints.append(say("hint.word", word=phrase(forest, *span)))
    return Pick(
        ("chart", _name(span)),
        say("name.cell", start=start, end=end),
        run.filling.last_step_of(*span),
        [answer],
        hints,
        slips={name: answers - {answer} for name, answers in slips.items()},
        read=partial(_read_symbols, forest.normal.rules),
        follows={built(own)} - {answer} if splits else (),
        picture=partial(_asking, run, BEST if run.weighted else COUNT, span),
    )


def _slips(run: CkyRun, measure: int, span: Span, symbol: str) -> dict[str, Expression]:
    factors = [run.facts.factors(measure, *span, way) for way in run.forest.ways(*span, measure)[symbol]]
    if measure == COUNT or span[1] - span[0] == 1:
        return {}
    slips = {"no-rule": combined(measure, [product(halves) for _, *halves in factors])}
    if len(factors) > 1 and measure == BEST:
        slips["summed"] = combined(TOTAL, [product(way) for way in factors])
    if measure == TOTAL and run.forest.count > 1:
        slips["best-only"] = run.facts.entry_term(BEST, *span, symbol)
    return slips


def _rules(run: CkyRun, measure: int, lexical: bool) -> Table:
    """The rules of the normal form that make this sentence's words, or those that join two symbols."""
    rules = run.conversion.pairs
    if lexical:
        by_word = run.forest.normal.by_word
        rules = [Rule(a, (Word(word),)) for word in dict.fromkeys(run.forest.words) for a in by_word.get(word, ())]
    conversion = Conversion(run.facts, measure)
    cells = [cell for rule in rules for cell in conversion.normal_row(rule)]
    across = 2 * RULES_ACROSS
    rows = [[*cells[at : at + across], *[Cell()] * across][:across] for at in range(0, len(cells), across)]
    return Table(lesson_say("title.lexicon" if lexical else "title.normal"), (), (), rows, align="l")


def _asking(run: CkyRun, measure: int, span: Span) -> Picture:
    chart = ChartPanel(run.facts, measure).table(span, span[0], {span: Role.ACTIVE})
    return Column(chart, _rules(run, measure, span[1] - span[0] == 1))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, CkyRun)
    measure, length = BEST if run.weighted else COUNT, len(run.forest.words)
    panel = ChartPanel(run.facts, measure)
    panel.shape = (WIDEST_BLANK, [1] * length)  # the finished chart's shape would say which rows are full
    chart = panel.table((0, 0), 0, {})
    text = say("task.weighted" if run.weighted else "task.count", words=" ".join(run.forest.words), length=length)
    parts = ("chart", "best", "parse_count", "probability") if run.weighted else ("chart", "parse_count")
    return Task(text, Column(_rules(run, measure, False), _rules(run, measure, True), chart), parts)


def _from_word_numbers(problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]]:
    """Cells named by their first and last word, counted from 1, in place of fence posts."""

    def renamed(name: str) -> str:
        return re.sub(r"^\d{1,3}(?=,)", lambda first: str(int(first[0]) - 1), name)

    tables = {part: {renamed(n): v for n, v in answer[part].items()} for part in ("chart", "best") if part in answer}
    return problem, {**answer, **tables}


HOMEWORK = Homework(
    say,
    PARTS,
    questions,
    generate,
    task,
    slips=("one-class", "one-split", "either-order", "no-rule", "summed", "best-only"),
    conventions={"word-numbers": Convention(_from_word_numbers, accepted=True)},
    ties_are_natural=True,
)

"""How a parser did on a test file: its scores, its sentences and a breakdown by relation."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from tui_nlp.engines.syntax.oracle import oracle_trees
from tui_nlp.engines.syntax.trees import Attachment, attachment, is_projective, relation, total
from tui_nlp.formats.conllu import Sentence, write_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.sentence import is_tagged, task_of, trees
from tui_nlp.lessons.parse.trace import Trace, oracle_label
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Role, Table


class Parsed(NamedTuple):
    heads: Sequence[int]
    labels: Sequence[str]
    tags: Sequence[str] = ()  # those that the parser read, where they were predicted


class Evaluation:
    """`first_error` gives the step at which to open a sentence. Only sentences with a gold tree are scored."""

    def __init__(
        self, title: Text, sentences: Sequence[Sentence], parses: Sequence[Parsed], first_error: Callable[[int], int]
    ) -> None:
        self.title, self.sentences, self.parses, self.first_error = title, sentences, parses, first_error
        self.scores = [
            attachment(parse.heads, parse.labels, gold.heads, gold.labels) if gold.heads else Attachment(0, 0, 0)
            for gold, parse in zip(sentences, parses, strict=True)
        ]
        self.total = total(self.scores)

    def result(self) -> dict[str, Any]:
        retagged = (pair for pair in zip(self.sentences, self.parses, strict=True) if is_tagged(pair[0]))
        tags = [tag == right for gold, parse in retagged for tag, right in zip(parse.tags, gold.tags, strict=False)]
        return {
            **census(self.sentences),
            "uas": self.total.uas if self.total.words else None,
            "las": self.total.las if self.total.words else None,
            **({"tag_accuracy": sum(tags) / len(tags)} if tags else {}),
        }

    def report(self) -> Report:
        return self._report

    @cached_property
    def _report(self) -> Report:
        items = [
            item(number, sentence, score.words - score.labelled, self.first_error)
            for number, (sentence, score) in enumerate(zip(self.sentences, self.scores, strict=True), 1)
        ]
        return Report(
            self.title, headline(self.result()), items, breakdown(self._words()) if self.total.words else None
        )

    def _words(self) -> Iterator[tuple[str, str, bool]]:
        for gold, parse in zip(self.sentences, self.parses, strict=True):
            for word, head in enumerate(gold.heads or ()):
                yield gold.labels[word], parse.labels[word], parse.heads[word] == head

    def labelled(self) -> Iterable[str]:
        changes = (
            {"head": parse.heads, "deprel": parse.labels} | ({"upos": parse.tags} if parse.tags else {})
            for parse in self.parses
        )
        return write_conllu(self.sentences, changes)


def census(sentences: Sequence[Sentence]) -> dict[str, Any]:
    return {
        "sentences": len(sentences),
        "words": sum(len(sentence.words) for sentence in sentences),
        "non_projective": sum(not is_projective(sentence.heads) for sentence in sentences if sentence.heads),
    }


def headline(result: dict[str, Any]) -> list[tuple[Text, Cell]]:
    scores = [(name.upper(), Cell(f"{result[name]:.2%}")) for name in ("uas", "las") if result[name] is not None]
    counts = [(say(f"report.{name}"), Cell(result[name])) for name in ("sentences", "words", "non_projective")]
    tags = [(say("report.tags"), Cell(f"{result['tag_accuracy']:.2%}"))] if "tag_accuracy" in result else []
    return [*scores, *tags, *counts]


def item(number: int, sentence: Sentence, wrong: int, first_error: Callable[[int], int]) -> Item:
    def link() -> Link:
        return Link(say("report.open"), {"sentence": number}, first_error(number))

    summary = say("report.wrong" if sentence.heads else "report.unscored", wrong=wrong, count=len(sentence.words))
    return Item(number, " ".join(sentence.words), wrong, summary, link)


def breakdown(words: Iterable[tuple[str, str, bool]]) -> Table:
    """A row for each gold relation, the most errors first, from each word's gold label, label and head's rightness."""
    outcomes: defaultdict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for (gold, label, attached), count in Counter(words).items():
        outcomes[relation(gold)][relation(label), attached] += count

    def row(gold: str) -> list[Cell]:
        found = outcomes[gold]
        count, right = found.total(), found[gold, True]
        heads = sum(number for (_, attached), number in found.items() if attached)
        rivals = Counter[str]()
        for (label, _), number in found.items():
            rivals[label] += number * (label not in (gold, ""))
        [(rival, times)] = rivals.most_common(1)
        cells = [Cell(count), Cell(count - right), Cell(f"{heads / count:.1%}"), Cell(f"{right / count:.1%}")]
        return [*cells, Cell(f"{rival} × {times}" if times else "", Role.MUTED)]

    order = sorted(outcomes, key=lambda gold: (outcomes[gold][gold, True] - outcomes[gold].total(), gold))
    columns = [
        Cell(text) for text in (say("report.words"), say("report.errors"), "UAS", "LAS", say("report.taken_for"))
    ]
    return Table(say("report.breakdown"), columns, [Cell(gold) for gold in order], list(map(row, order)), align="rrrrl")


@lru_cache(2)
def oracle_evaluation(test: Data, system: str) -> Evaluation:
    """The ceiling for any parser of this system: what the oracle makes of each tree."""
    sentences = trees(test)
    golds = [sentence.heads or () for sentence in sentences]
    parses = [
        Parsed(heads, [label or "_" for label in map(oracle_label, heads, gold, task_of(sentence).labels)])
        for sentence, gold, heads in zip(sentences, golds, oracle_trees(system, golds), strict=True)
    ]
    title = say("report.oracle", system=system, file=test.name)
    return Evaluation(title, sentences, parses, partial(_first_error, sentences, system))


def _first_error(sentences: Sequence[Sentence], system: str, number: int) -> int:
    return Trace(task_of(sentences[number - 1]), system, {}).first_error()

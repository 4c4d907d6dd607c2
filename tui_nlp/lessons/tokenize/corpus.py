"""A whole file, cut and counted; a treebank also scores the tokens and the sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.words import sentences, split, word_types
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.tokenize import say
from tui_nlp.lessons.tokenize.passage import Recipe
from tui_nlp.lessons.tokenize.treebank import as_conllu, gold_of
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Bar, Bars, Cell, Ref

if TYPE_CHECKING:
    from tui_nlp.engines.sequences.spans import Score

COMMONEST = 20
SHOWN_TOKENS, STEPPED_TOKENS = 60, 5_000  # of one sentence
MEASURES = {"precision": "predicted", "recall": "gold"}  # each with what it divides by


class Corpus:
    def __init__(self, data: Data, recipe: Recipe) -> None:
        self.name, text = data.name, data.text()
        self.gold = gold_of(parse_conllu(text, data.name)) if is_conllu(text) else []
        text = "".join(sentence.text for sentence in self.gold) if self.gold else recipe.prepared(text)
        self.tokens = split.spaced_tokens(text, recipe.rules)
        if not self.tokens:
            raise InputError(say("error.empty_file", file=data.name))
        self.bounds = sentences.boundaries(sentences.verdicts(self.tokens))
        self.types = recipe.types(recipe.forms(self.tokens))
        self.sizes = {"token": len(self.tokens), "type": len(self.types), "sentence": len(self.bounds) - 1}
        is_chinese = any("\u4e00" <= word[0] <= "\u9fff" for word, _ in self.types.most_common(10))
        self.remarks: list[Text] = [say("remark.chinese")] if self.gold and is_chinese else []

    def _words(self, sentence: int, most: int | None = None) -> list[str]:
        start, end = self.bounds[sentence : sentence + 2]
        return list(map(str.lstrip, self.tokens[start : min(end, start + most) if most else end]))

    def excerpt(self, number: int) -> tuple[str, Sequence[str]]:
        """A sentence to step through, and its gold words. One whose end was missed brings the next with it."""
        count = len(self.gold) or self.sizes["sentence"]
        if number > count:
            raise InputError(say("error.sentence", number=number, file=self.name, count=count))
        if not self.gold:
            start, end = self.bounds[number - 1 : number + 1]
            return "".join(self.tokens[start : min(end, start + STEPPED_TOKENS)]).lstrip(), ()
        shown = self.gold[number - 1 : number + (not self._ends_found[number - 1])]
        return "".join(sentence.text for sentence in shown).lstrip(), [word for s in shown for word in s.words]

    @cached_property
    def _units(self) -> dict[str, tuple[list[str], list[str]]]:
        """Our tokens and sentences beside the treebank's, without spaces."""
        words = list(map(str.lstrip, self.tokens))
        ours = ["".join(words[start:end]) for start, end in pairwise(self.bounds)]
        return {
            "token": (words, list(chain.from_iterable(sentence.words for sentence in self.gold))),
            "sentence": (ours, ["".join(sentence.words) for sentence in self.gold]),
        }

    @cached_property
    def _ends_found(self) -> list[bool]:
        ours, theirs = (accumulate(map(len, units)) for units in self._units["sentence"])
        return list(map(set(ours).__contains__, theirs))

    @cached_property
    def scores(self) -> dict[str, Score]:
        if not self.gold:
            return {}
        from tui_nlp.engines.sequences import spans

        return {unit: spans.score(*both) for unit, both in self._units.items()}

    def result(self) -> dict[str, Any]:
        result: dict[str, Any] = {f"{unit}_count": size for unit, size in self.sizes.items()}
        result["type_token_ratio"] = word_types.type_token_ratio(self.types)
        for unit, score in self.scores.items():
            prefix = "" if unit == "token" else "sentence_"
            result |= {prefix + measure: getattr(score, measure) for measure in (*MEASURES, "f1")}
        return result | {"commonest": self.types.most_common(COMMONEST)}

    def explain(self, ref: Ref) -> Fact:
        unit, measure, counted = str(ref[1]), str(ref[2]), say("fact.file", file=self.name)
        if unit == "count":
            return Fact(ref, say("name.count", type=short(measure)), self.types[measure], note=counted)
        if measure == "size":
            return Fact(ref, say(f"name.{unit}s"), self.sizes[unit], note=counted)
        score = self.scores[unit]
        right = Term(score.correct, say("name.correct"))
        sizes = {name: Term(getattr(score, name), say(f"name.{name}")) for name in MEASURES.values()}
        share = (
            right / sizes[MEASURES[measure]]
            if measure in MEASURES
            else Term(2) * right / (sizes["predicted"] + sizes["gold"])
        )
        return Fact(ref, say(f"score.{unit}_{measure}"), getattr(score, measure), share, note=say("fact.score"))

    def report(self) -> Report:
        refs = [("file", unit, "f1") for unit in self.scores] + [("file", unit, "size") for unit in self.sizes]
        scores = [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in map(self.explain, refs)]  # type: ignore[arg-type]
        bars = [
            Bar([Cell(short(word)), Cell(count, ref=("file", "count", word))], count)
            for word, count in self.types.most_common(COMMONEST)
        ]
        items = self._scored_items() if self.gold else list(map(self._item, range(self.sizes["sentence"])))
        return Report(self.name, scores, items, Bars(say("report.commonest"), bars))

    def _item(self, sentence: int) -> Item:
        size = self.bounds[sentence + 1] - self.bounds[sentence]
        text = " ".join(self._words(sentence, SHOWN_TOKENS))
        return Item(sentence + 1, text, 0, say("report.tokens", count=size), partial(_link, sentence + 1, 0))

    def _scored_items(self) -> list[Item]:
        from tui_nlp.engines.sequences import spans

        found = iter(spans.found_in(*self._units["token"][::-1]).tolist())
        whole = spans.found_in(*self._units["sentence"][::-1]).tolist()
        items = []
        for index, sentence in enumerate(self.gold):
            flags = [next(found) for _ in sentence.words]
            missed, first = flags.count(False), flags.index(False) + 1 if False in flags else 0
            summary = say("report.item" if whole[index] else "report.item_bounds", missed=missed)
            text = " ".join(sentence.text.split())
            items.append(Item(index + 1, text, missed + (not whole[index]), summary, partial(_link, index + 1, first)))
        return items

    def written(self) -> Iterator[str]:
        """A sentence a line with spaces between its tokens, in their own case; for a treebank, CoNLL-U."""
        for sentence, (start, end) in enumerate(pairwise(self.bounds)):
            if self.gold:
                yield as_conllu(self.tokens[start:end], "".join(self.tokens[end : end + 1]) or " ")
            else:
                yield " ".join(self._words(sentence)) + "\n"


def _link(number: int, step: int) -> Link:
    return Link(say("report.open"), {"sentence": number}, step)


corpus_of = lru_cache(2)(Corpus)

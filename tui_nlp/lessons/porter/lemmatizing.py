"""Lemmatizing: each word's candidates are looked up in turn, and the lemmas are set beside Porter's stems."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import Any

from tui_nlp.engines.words import lemmatizer, porter
from tui_nlp.engines.words.lemmatizer import Candidate
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.porter import say
from tui_nlp.lessons.porter.corpus import Corpus
from tui_nlp.lessons.porter.lexicon import Dictionary
from tui_nlp.lessons.porter.picture import brief, families
from tui_nlp.lessons.porter.scores import MOST_OF_A_LINE, sentence_link
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Item, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Ref, Role, Row, Table, TokenLine, Tokens

ROWS, PAGE = 4, 7  # candidates to make room for, and lemmas shown around the one that is looked up


class LemmaRun(Run):
    """A step for each candidate that is looked up, and then all the lemmas."""

    def __init__(
        self,
        words: Sequence[str],
        gold: Mapping[str, str],
        forced: Mapping[int, str],
        dictionary: Dictionary,
        corpus: Corpus | None = None,
        whole: bool = False,  # whether the result lists the corpus's words rather than these
    ) -> None:
        self.words, self.gold, self.forced, self.corpus, self.whole = words, gold, forced, corpus, whole
        self.lexicon, self.listed = dictionary
        self.heading, self.lemma = say("lemma.heading"), cache(partial(lemmatizer.lemmatize, lexicon=self.lexicon))
        self.lemmas = [forced.get(position, self.lemma(word)) for position, word in enumerate(words)]
        self.starts = [0, *accumulate(map(self._tried, range(len(words))))]

    def _candidates(self, position: int) -> list[Candidate]:
        return list(lemmatizer.candidates(self.words[position], self.lexicon))

    def _tried(self, position: int) -> int:
        """How many candidates are looked up: as far as the first known one, or the one that a fork takes."""
        forms = [candidate.form for candidate in self._candidates(position)]
        if position in self.forced and self.forced[position] not in forms:
            raise InputError(say("error.fork_lemma", word=brief(self.words[position]), forms=tuple(map(brief, forms))))
        usual = next((count for count, form in enumerate(forms, 1) if form in self.lexicon.lemmas), len(forms))
        return max(usual, forms.index(self.lemmas[position]) + 1)

    def __len__(self) -> int:
        return self.starts[-1] + 1

    def phases(self) -> Sequence[int]:
        return self.starts

    def step(self, index: int) -> Step:
        position = bisect_right(self.starts, index) - 1
        word = self.words[min(position, len(self.words) - 1)]
        anchor = Anchor(lemmatizer.lemmatize, "lemma", partial(lemmatizer.lemmatize, word, self.lexicon))
        if position == len(self.words):
            return self._summary()._replace(anchor=anchor)
        found, now = self._candidates(position), index - self.starts[position]
        is_last = index + 1 == self.starts[position + 1]
        work = Column(self._tries(position, found, now, is_last), self._table(position, position + is_last))
        tree = families(self.words, self.lemmas, self.gold, say("lemma.families"), position + is_last)
        stems = Lazy(len(self.words), lambda other: porter.stem(self.words[other]))
        rival = families(self.words, stems, self.gold, say("title.families"), position + is_last)
        picture = Column(Row(work, self._page(found[now].form)), Extra(tree), Extra(rival))
        narration = self._narration(position, found[now], is_last)
        return Step(picture, narration, anchor=anchor, decision=self._decision(position, found))

    def _narration(self, position: int, candidate: Candidate, is_last: bool) -> Text:
        word, lemma = self.words[position], self.lemmas[position]
        verdict = "taken" if candidate.form in self.lexicon.lemmas else "given_up" if is_last else "unknown"
        if lemma != self.lemma(word) and (is_last or verdict == "taken"):
            verdict = "forced" if is_last else "passed"
        kind = "swap" if candidate.kind == "ending" and candidate.added else candidate.kind
        words = {"word": brief(word), "form": brief(candidate.form), "ending": brief(candidate.ending)}
        tried = say(f"lemma.try.{kind}", added=brief(candidate.added), **words)
        return say(f"lemma.{verdict}", tried=tried, lemma=brief(lemma), stem=brief(porter.stem(word)))

    def _decision(self, position: int, found: Sequence[Candidate]) -> Decision:
        word, options = self.words[position], []
        for form in dict.fromkeys(candidate.form for candidate in found):
            fork = Fork(self.starts[position], "lemma", (position + 1,), form)
            note = say("lemma.known" if form in self.lexicon.lemmas else "lemma.not_known")
            options.append(Option(brief(form), fork, note, form == self.lemmas[position], form == self.lemma(word)))
        return Decision(say("lemma.question", word=brief(word)), options)

    def _tries(self, position: int, found: Sequence[Candidate], now: int, is_last: bool) -> Tokens:
        lines = []
        for row, candidate in enumerate(found):
            parts = [Cell(brief(candidate.stem), tint=0)] * bool(candidate.stem)
            parts += [Cell(brief(candidate.ending), tint=3)] * bool(candidate.ending)
            role = Role.CHOSEN if candidate.form in self.lexicon.lemmas else Role.WRONG
            role = Role.AT_RISK if role is Role.CHOSEN and not (is_last and row == now) else role
            cells = [*parts, Cell("→", Role.MUTED), Cell(brief(candidate.form), role)]
            label: Text = f"-{candidate.ending} → {'-' + candidate.added if candidate.added else 'ε'}"
            label = say(f"lemma.kind.{candidate.kind}") if candidate.kind in ("irregular", "itself") else label
            lines.append(TokenLine(Cell(label, Role.ACTIVE if row == now else Role.PLAIN), cells * (row <= now)))
        title = say("lemma.tries", word=brief(self.words[position]))
        return Tokens(title, lines, now, width=54, height=ROWS, label_width=10)

    def _page(self, form: str) -> Table:
        """The lexicon, open where this form is or would be."""
        at, is_known = bisect_left(self.listed, form), form in self.lexicon.lemmas
        before, after = self.listed[max(at - PAGE, 0) : at], self.listed[at + is_known :][:PAGE]
        cells = [Cell(brief(lemma), Role.MUTED) for lemma in (*before, *after)]
        cells.insert(len(before), Cell(brief(form), Role.CHOSEN) if is_known else Cell("–––", Role.WRONG))
        nearest = sorted(range(len(cells)), key=lambda row: abs(row - len(before)))
        rows, title = [[cell] for cell in cells], say("lemma.lexicon")
        return Table(title, (), (), rows, (len(before), 0), 16, "l", rows_by_weight=lambda _: nearest)

    def _table(self, current: int, done: int) -> Table:
        def row(position: int) -> list[Cell]:
            word, lemma = self.words[position], self.lemmas[position]
            right = self.gold.get(word)
            role = Role.PLAIN if right is None else Role.CHOSEN if right == lemma else Role.WRONG
            cells = [Cell(brief(lemma), role), Cell(brief(porter.stem(word)), Role.MUTED)]
            cells += [Cell(brief(right or ""), Role.MUTED)] * bool(self.gold)
            first = Cell(brief(word), Role.ACTIVE if position == current else Role.PLAIN)
            return [first, *(cells if position < done else [Cell(role=Role.PENDING)] * len(cells))]

        names = ("word", "found", "porter", *["right"] * bool(self.gold))
        headings, focus = [Cell(say(f"column.{name}")) for name in names], (current % len(self.words), 0)
        return Table("", headings, (), Lazy(len(self.words), row), focus, 10, "l")

    def _summary(self) -> Step:
        count = len(self.words)
        picture = Column(families(self.words, self.lemmas, self.gold, say("lemma.families")), self._table(count, count))
        place = say("place.file" if self.corpus else "place.here")
        sizes = {name: self.explain((name,)).value for name in ("distinct_words", "distinct_lemmas", "distinct_stems")}
        fact = self.explain(("accuracy" if self.gold else "distinct_lemmas",))
        return Step(picture, say("lemma.done", place=place, **sizes), fact)

    @cached_property
    def _found(self) -> dict[str, str]:
        """The lemma of each distinct word of the file or the list."""
        found = {word: self.lemma(word) for word in (self.corpus.counts if self.corpus else self.words)}
        return found | {self.words[position]: lemma for position, lemma in self.forced.items()}

    @cached_property
    def _sizes(self) -> dict[str, int]:
        found = self._found
        stems = self.corpus.stems.values() if self.corpus else porter.stems(found)
        sizes = {"distinct_words": len(found), "distinct_lemmas": len({*found.values()})}
        right = sum(found[word] == lemma for word, lemma in self.gold.items())
        return sizes | {"distinct_stems": len({*stems}), "right": right, "judged": len(self.gold)}

    def explain(self, ref: Ref) -> Fact:
        name = str(ref[0])
        fact = Fact(ref, say(f"score.{name}"), self._sizes.get(name, 0), note=say(f"meaning.{name}"))
        if name != "accuracy":
            return fact
        right, judged = (Term(self._sizes[part], say(f"score.{part}"), (part,)) for part in ("right", "judged"))
        return fact._replace(value=self._sizes["right"] / self._sizes["judged"], expression=right / judged)

    def _scores(self) -> list[Fact]:
        names = ("distinct_words", "distinct_lemmas", "distinct_stems", *["accuracy"] * bool(self.gold))
        return [self.explain((name,)) for name in names]

    def result(self) -> dict[str, Any]:
        words, lemmas = ([*self._found], [*self._found.values()]) if self.whole else (self.words, self.lemmas)
        found = {"words": words, "lemmas": lemmas, "stems": porter.stems(words)}
        return found | {str(fact.ref[0]): fact.value for fact in self._scores()}

    def report(self) -> Report | None:
        if (corpus := self.corpus) is None:
            return None

        def item(line: int) -> Item:
            words = corpus.words_of(line + 1, MOST_OF_A_LINE)
            wanted = [self.gold.get(word, self.lemma(word)) for word in words] if self.gold else words
            count = sum(self.lemma(word) != other for word, other in zip(words, wanted, strict=True))
            summary = say("lemma.wrong" if self.gold else "report.changed", count=count)
            return Item(line + 1, corpus.lines[line][: 10 * MOST_OF_A_LINE], count, summary, sentence_link(line + 1))

        scores = [(fact.name, Cell(fact.term().value, ref=fact.ref)) for fact in self._scores()]  # type: ignore[arg-type]
        return Report(say("lemma.report"), scores, Lazy(len(corpus.lines), item))

    def labelled(self) -> Iterable[str]:
        assert self.corpus
        return self.corpus.rewritten(self._found)

    def cost(self, original: LemmaRun, index: int) -> Cost:
        changed = [position for position, lemma in enumerate(self.lemmas) if lemma != original.lemmas[position]]
        if not changed:
            return Cost(say("lemma.same"))
        word, now, before = (brief(side[changed[-1]]) for side in (self.words, self.lemmas, original.lemmas))
        counts = {"lemmas": self._sizes["distinct_lemmas"], "was": original._sizes["distinct_lemmas"]}
        return Cost(say("lemma.changed", word=word, now=now, before=before, **counts))

"""fastText's training, in which a word outside the vocabulary still gets a vector from its n-grams."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from tui_nlp.engines.meaning.fasttext import FastTextPlan, Subwords, character_ngrams, unseen_vector
from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import cosines, nearest
from tui_nlp.language import Text
from tui_nlp.lessons.text.prose import normal_form
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.snapshot import NEIGHBOURS
from tui_nlp.lessons.word2vec.training_run import TrainingRun
from tui_nlp.lessons.word2vec.update_run import component
from tui_nlp.lessons.word2vec.vectors_run import WORD_WIDTH, as_value
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.training import State
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Picture, Ref, Role, TokenLine, Tokens, View


class Guess(NamedTuple):
    pieces: dict[str, Floats]  # the n-grams that training knows
    vector: Floats
    neighbours: list[tuple[int, float, Floats]]  # each with its cosine and its vector


def _guesses(words: tuple[str, ...], subwords: Subwords, state: State) -> list[Guess]:
    found = []
    for word in words:
        known, vector = unseen_vector(word, state[2], subwords)
        similarity = cosines(vector, state[0])
        near = [(row, float(similarity[row]), state[0][row].copy()) for row in nearest(similarity, NEIGHBOURS, [])]
        pieces = {ngram: state[2][subwords.rows_of_ngrams[ngram]].copy() for ngram in known}
        found.append(Guess(pieces, vector, near if known else []))
    return found


class SubwordRun(TrainingRun):
    """`which` is a position among the typed words that are not in the vocabulary."""

    @property
    def subwords(self) -> Subwords:
        assert isinstance(self.trainer.plan, FastTextPlan)
        return self.trainer.plan.subwords

    @property
    def spelled(self) -> tuple[str, ...]:
        return tuple(map(normal_form, self.query.unknown))

    def guess(self, step: int, which: int) -> Guess:
        return self.timeline.read(step, self.spelled, partial(_guesses, self.spelled, self.subwords))[which]

    def unknown(self, step: int, word: str) -> View:
        which = self.query.unknown.index(word)
        if not self.guess(step, which).pieces:
            return super().unknown(step, word)
        bars = [
            Bar(
                [Cell(self.words[row]), Cell(f"{cosine:.3f}", ref=("guess_cos", step, which, rank))],
                max(cosine, 0),
                Role.READ,
            )
            for rank, (row, cosine, _) in enumerate(self.guess(step, which).neighbours)
        ]
        title = say("fasttext.unseen_title", word=word[:20])
        return Bars(title, bars, maximum=1, widths=(WORD_WIDTH + 3, 6), note_width=0)

    def main_view(self, step: int) -> Picture:
        if self.lens or not self.query.unknown:
            return super().main_view(step)
        known = self.guess(step, 0).pieces
        ngrams = sorted(character_ngrams(self.spelled[0]), key=lambda ngram: ngram not in known)
        cells = [Cell(n, ref=("ngram", step, 0, n), tint=0) if n in known else Cell(n, Role.MUTED) for n in ngrams]
        title = say("fasttext.ngrams", known=len(known), count=len(ngrams))
        return Column(super().main_view(step), Tokens(title, [TokenLine(Cell(), cells)], wrap=True, width=38, height=3))

    def step(self, index: int) -> Step:
        step = super().step(index)
        if self.lens or not self.query.unknown or self.trainer.diverged_at(index):
            return step
        guess, word = self.guess(index, 0), self.spelled[0]
        if not guess.pieces:
            return step._replace(narration=say("fasttext.no_ngrams", word=word[:20]))
        other = self.words[guess.neighbours[0][0]]
        told: Text = say("fasttext.unseen", word=word[:20], known=len(guess.pieces), other=other)
        total = Term(float(sum(piece[0] for piece in guess.pieces.values())), "Σ z[1]")
        formula = component(self.explain(("guess", index, 0)))
        formula = formula._replace(expression=total / Term(len(guess.pieces), "n"), rule="")
        anchor = Anchor(
            unseen_vector, "vector", lambda: unseen_vector(word, self.timeline.state(index)[2], self.subwords)
        )
        return step._replace(narration=told, formula=formula, anchor=anchor)

    def result(self) -> dict[str, Any]:
        result = super().result()
        for which, word in enumerate(self.query.unknown):
            near = self.guess(len(self) - 1, which).neighbours
            result["neighbours"][word] = [(self.words[row], cosine) for row, cosine, _ in near] or None
        return result

    def _why_ngram(self, ref: Ref, step: int, which: int, ngram: str) -> Fact:
        return Fact(ref, f"z({ngram})", as_value(self.guess(step, which).pieces[ngram]), note=say("fasttext.why_ngram"))

    def _why_guess(self, ref: Ref, step: int, which: int) -> Fact:
        guess = self.guess(step, which)
        total = apply("+", *(self.explain(("ngram", step, which, ngram)).term() for ngram in guess.pieces))
        name = f"v({self.spelled[which][:20]})"
        return Fact(ref, name, as_value(guess.vector), total / len(guess.pieces), say("rule.mean"))

    def _why_guess_cos(self, ref: Ref, step: int, which: int, rank: int) -> Fact:
        row, cosine, vector = self.guess(step, which).neighbours[rank]
        ours, theirs = self.explain(("guess", step, which)).term(), Term(as_value(vector), f"v({self.words[row]})")
        expression = apply("dot", ours, theirs) / (apply("norm", ours) * apply("norm", theirs))
        return Fact(ref, f"cos({self.spelled[which][:20]}, {self.words[row]})", cosine, expression, note=say("why.cos"))

"""The questions: each WordPiece merge and its score, or each best prefix of a lattice, and then the tokens."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from tui_nlp.engines.words import wordpiece
from tui_nlp.engines.words.wordpiece import CONTINUES, WordPiece
from tui_nlp.engines.words.wordpiece_training import SCORES, leaders
from tui_nlp.errors import InputError
from tui_nlp.lessons.subwords.facts import counts_at
from tui_nlp.lessons.subwords.lattice_facts import FINAL, Paths
from tui_nlp.lessons.subwords.lattices import Decoding
from tui_nlp.lessons.subwords.merging import Merging
from tui_nlp.lessons.subwords.practice import say
from tui_nlp.lessons.subwords.practice.generate import generate
from tui_nlp.lessons.subwords.run import SubwordsRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import apply
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Role, Table

MOST_WORDS, MOST_MERGES, LONGEST_TEXT = 12, 50, 60
MOST_TIES = 200  # tied cuts that are accepted


def _run(work: Work) -> SubwordsRun:
    assert isinstance(work.run, SubwordsRun)
    return work.run


def questions(work: Work) -> Iterator[Question]:
    run = _run(work)
    merging = run.learning if isinstance(run.learning, Merging) else None
    too_large = merging and (len(merging.history.words) > MOST_WORDS or len(merging.history) > MOST_MERGES)
    if too_large or len(run.text) > LONGEST_TEXT or not (run.words or len(merging or ()) > 1):
        raise InputError(say("not_by_hand", words=MOST_WORDS, merges=MOST_MERGES, text=LONGEST_TEXT))
    step = 1
    while merging and step < len(_merging(work)):
        yield _merge(_merging(work), step)
        yield _score(_merging(work), step)  # of the pair that the student took
        step += 1
    run = _run(work)
    if isinstance(run.cutting, Decoding):
        yield from _prefixes(run, run.cutting)
        yield _best_cut(run, run.cutting)
    elif run.words:
        yield _longest_match(run)


def _merging(work: Work) -> Merging:
    learning = _run(work).learning
    assert isinstance(learning, Merging)
    return learning


def _spaced(raw: object) -> str:
    """Tokens written as a list, or with spaces, commas or plus signs between."""
    return " ".join(map(str, raw) if isinstance(raw, list | tuple) else re.sub(r" \+ |[,，] ", " ", str(raw)).split())


def _read_pair(pairs: list[str], raw: object) -> str:
    """The ## may be left out where that is unambiguous."""
    text = _spaced(raw)
    bare = re.sub(r"[#+,，()\s]", "", text)
    same = [pair for pair in pairs if re.sub(r"[#\s]", "", pair) == bare]
    return same[0] if text not in pairs and len(same) == 1 else text


def _merge(merging: Merging, step: int) -> Pick:
    history, counts = merging.history, counts_at(merging.history, step - 1)[0]
    pairs = {" ".join(history.parts(pair)): pair for pair in leaders(history, step - 1, merging.score, 1000)}
    scores = {name: merging.facts.score(step - 1, pair).term() for name, pair in pairs.items()}
    values: list[Any] = [score.value for score in scores.values()]
    best = [name for name, value in zip(pairs, values, strict=True) if math.isclose(value, values[0])]
    leading = tuple(f"{name}: {value:.3g}" for name, value in islice(zip(pairs, values, strict=True), 4))
    return Pick(
        ("merges", step - 1),
        say("name.merge", step=step),
        step,
        list(dict.fromkeys([" ".join(history.merges[step - 1]), *best])),
        [say("hint.merge", rule=say(f"rule.{merging.score}")), say("hint.scores", scores=leading)],
        slips={"most-frequent": [name for name, pair in pairs.items() if counts[pair] == counts.max()]},
        read=partial(_read_pair, list(pairs)),
        fork=lambda answer: Fork(step, "merge", value=answer) if answer in pairs else None,
        picture=partial(merging.words, step - 1, False),
    )


def _score(merging: Merging, step: int) -> Sum:
    pair = merging.history.merged[step - 1]
    both, left, right = merging.facts.score_terms(step - 1, pair)
    slips = {"added-counts": both / (left + right)} if merging.score == "ratio" else {}
    fact = merging.facts.score(step - 1, pair)
    return Sum(("scores", step - 1), fact, step, slips, partial(merging.words, step - 1, False))


def _longest_match(run: SubwordsRun) -> Pick:
    known, tokens, partly = run.model.vocabulary, " ".join(run.tokens), []
    assert isinstance(known, WordPiece)
    for word in run.text.split():
        matches = wordpiece.longest_matches(known, word)
        partly += [
            CONTINUES * (start > 0) + word[start:end] if end > start else known.unknown for start, end in matches
        ]
    return Pick(
        ("tokens",),
        say("name.tokens", text=run.text[:24]),
        len(run) - 1,
        [tokens],
        [say("hint.match"), say("hint.first", token=run.tokens[0][:24])],
        slips={"no-prefix": [tokens.replace(CONTINUES, "")], "partly-unknown": [" ".join(partly)]},
        read=_spaced,
        picture=run.vocabulary,
    )


def _so_far(run: SubwordsRun, decoding: Decoding, known: int) -> Picture:
    """The trellis, and every piece that fits anywhere in the text."""
    paths = decoding.facts.paths(FINAL, run.words[0])
    pieces = {piece: None for word in run.words for piece in decoding.facts.paths(FINAL, word).piece}
    terms = [decoding.facts.probability_term(FINAL, piece) for piece in pieces]
    cells = [Cell(say("given", name=term.name, value=term.value), ref=term.ref) for term in terms]
    rows = [[*cells[start : start + 3], Cell(), Cell()][:3] for start in range(0, len(cells), 3)]
    return Column(decoding.trellis(paths, known, lambda place: Role.PLAIN), Table("", (), (), rows, align="l"))


def _prefixes(run: SubwordsRun, decoding: Decoding) -> Iterator[Sum]:
    word, facts = run.words[0], decoding.facts
    paths = facts.paths(FINAL, word)
    for place in range(1, len(word) + 1) if not paths.logs else ():
        ways = [way for edge in paths.into(place) if (way := facts.way(word, edge).expression)]
        slips = {"summed": apply("+", *ways)} if len(ways) > 1 else {}
        step, picture = run.cutting_start + place - 1, partial(_so_far, run, decoding, place - 1)
        yield Sum(("best", place - 1), facts.best(word, place), step, slips, picture)


def _tied_cuts(paths: Paths, place: int) -> Iterator[list[str]]:
    if not place:
        yield []
    for edge in paths.into(place):
        score = paths.best.scores[paths.source[edge]] + paths.scores[edge]
        if math.isclose(score, paths.best.scores[place], abs_tol=1e-9) and paths.piece[edge] < len(paths.model.pieces):
            yield from ([*start, paths.text(edge)] for start in _tied_cuts(paths, paths.source[edge]))


def _best_cut(run: SubwordsRun, decoding: Decoding) -> Pick:
    cuts, greedy = [list[str]()], []
    for word in run.text.split():
        paths, place = decoding.facts.paths(FINAL, word), 0
        tied = list(islice(_tied_cuts(paths, len(word)), MOST_TIES)) or [run.model.tokens_of(word)]
        cuts = [before + cut for before in cuts for cut in tied][:MOST_TIES]
        while place < len(word):
            end = max(end for start, end in zip(paths.source, paths.target, strict=True) if start == place)
            greedy.append(word[place:end])
            place = end
    return Pick(
        ("tokens",),
        say("name.tokens", text=run.text[:24]),
        len(run) - 1,
        list(dict.fromkeys(map(" ".join, [run.tokens, *cuts]))),
        [say("hint.trace"), say("hint.last", token=run.tokens[-1][:24])],
        slips={"longest-match": [" ".join(greedy)]},
        read=_spaced,
        picture=partial(_so_far, run, decoding, len(run.words[0])),
    )


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, SubwordsRun)
    if isinstance(run.cutting, Decoding):
        return Task(say("task.unigram", text=run.text), run.vocabulary(), ("best", "tokens"))
    if not isinstance(run.learning, Merging):
        return Task(say("task.match", text=run.text), run.vocabulary(), ("tokens",))
    rule, merges = say(f"rule.{run.model.score}"), len(run.learning.history)
    text = say("task.wordpiece", rule=rule, merges=merges, text=run.text)
    return Task(text, run.learning.words(0), ("merges", "scores", "tokens"))


def _under(score: str, problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    if score == problem.value("score") or "scores" not in answer:
        return None
    return dataclasses.replace(problem, values={**problem.values, "score": score}, forks=()), answer


HOMEWORK = Homework(
    say,
    {"merges": "lines", "scores": "list", "best": "list", "tokens": "whole"},
    questions,
    generate,
    task,
    slips=("most-frequent", "added-counts", "no-prefix", "partly-unknown", "summed", "longest-match"),
    conventions={score: Convention(partial(_under, score), accepted=False) for score in SCORES},
    ties_are_natural=True,
)

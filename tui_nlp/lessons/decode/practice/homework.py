"""The questions: each candidate's probability, who stays in the beam, and the answer; or a sampler's distribution."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import partial

from tui_nlp.engines.neural.decoding import Hypothesis
from tui_nlp.engines.neural.search import per_token
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.decode.models import Typed
from tui_nlp.lessons.decode.practice import say
from tui_nlp.lessons.decode.practice.generate import generate
from tui_nlp.lessons.decode.run import DecodeRun
from tui_nlp.lessons.decode.trace import ROOT, tail, text_of
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Term
from tui_nlp.steps.homework import Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Picture, Row, Table

MOST_STEPS, MOST_WORDS = 200, 8


def _run(work: Work) -> DecodeRun:
    assert isinstance(work.run, DecodeRun)
    return work.run


def questions(work: Work) -> Iterator[Question]:
    run = _run(work)
    if (
        run.trace.logs
        or len(run) > MOST_STEPS
        or len(run.trace.vocabulary.words) > MOST_WORDS + 3
        or run.trace.overflow
    ):
        raise InputError(say("too_large", steps=MOST_STEPS, words=MOST_WORDS))
    if run.plan.method == "sample":
        yield from _shares(run)
        return
    depth, named = 1, 0
    while depth < len(_run(work).trace.beams):
        run = _run(work)
        yield from (_candidate(run, h) for parent in run.trace.growing(depth) for h in run.trace.children(parent))
        for place in range(len(run.trace.kept(depth)) * (run.plan.method != "exhaustive")):
            taken = [work.chosen["kept", earlier] for earlier in range(named - place, named)]
            yield _keep(run, depth, taken, named)
            named += 1
        depth += 1
    yield from _answer(_run(work))


def _candidate(run: DecodeRun, candidate: Hypothesis) -> Sum:
    words, facts = candidate.words, run.facts
    last, before = facts.next(words).term(), facts.path(words[:-1]).term()
    slips = {"last-word-only": last, "added": before + last} if len(words) > 1 else {}
    asked = len(words) > 1 and last.value != 1
    picture = partial(_givens, run, run.trace.beams[len(words) - 1])
    return Sum(
        ("candidates", text_of(words)), facts.path(words), run.trace.first_step[words[:-1]], slips, picture, asked
    )


def _keep(run: DecodeRun, depth: int, taken: list[str], number: int) -> Pick:
    trace, step = run.trace, run.trace.first_step[run.trace.growing(depth)[-1].words] + 1
    everyone = trace.candidates(depth)
    left = {text_of(h.words): h for h in everyone if text_of(h.words) not in taken}
    leading = tuple(f"{tail(h.words, 14)}: {trace.value(h):.4g}" for h in list(left.values())[:3])
    return Pick(
        ("kept", number),
        say("name.kept", depth=depth, place=len(taken) + 1),
        step,
        _leaders({text: h.score for text, h in left.items()}),
        [say("hint.kept"), say("hint.leading", scores=leading)],
        sorted(left),
        {text: run.facts.path(h.words).term() for text, h in left.items()},
        {"last-word-only": _leaders({text: trace.probability(h.words) for text, h in left.items()})},
        _read,
        lambda answer: Fork(step, "keep", (depth, len(taken)), answer) if answer in left else None,
        picture=partial(_givens, run, sorted(everyone)),
        asked=len(left) > 1,
    )


def _answer(run: DecodeRun) -> Iterator[Question]:
    finished, facts, normalise = run.trace.ranked(), run.facts, run.plan.normalise
    picture, last = partial(_givens, run, sorted(finished)), len(run) - 1
    for words, _ in sorted(finished):
        slips: dict[str, Expression] = (
            {"end-not-counted": facts.log_of(words) / Term(len(words) - 1)} if words[1:] else {}
        )
        fact = facts.mean(words)._replace(name=say("name.mean", words=tail(words)))
        yield Sum(("ln_p_per_token", text_of(words)), fact, last, slips, picture, normalise)
    raw = {text_of(words): score for words, score in finished}
    merits = {text_of(words): per_token(score, len(words)) for words, score in finished} if normalise else raw
    yield Pick(
        ("best",),
        say("name.best"),
        last,
        _leaders(merits),
        [say("hint.normalised" if normalise else "hint.raw"), say("hint.best", best=tail(finished[0].words))],
        sorted(raw),
        {text_of(words): (facts.mean if normalise else facts.path)(words).term() for words, _ in finished},
        {"not-normalised": _leaders(raw)} if normalise else {},
        _read,
        picture=picture,
        asked=len(finished) > 1,
    )


def _shares(run: DecodeRun) -> Iterator[Sum]:
    step = next(at for at, scene in enumerate(run.trace.scenes) if scene.phase == "draw")
    for words, _ in run.trace.children(ROOT):
        slips = {"not-rescaled": run.facts.before_cut(words)}
        yield Sum(("distribution", words[0]), run.facts.share(words), step, slips, partial(_givens, run, []))


def _leaders(scores: Mapping[str, float]) -> list[str]:
    return [text for text, score in scores.items() if math.isclose(score, max(scores.values()), abs_tol=1e-9)]


def _read(raw: object) -> str:
    words = map(str, raw) if isinstance(raw, list | tuple) else str(raw).split()
    return text_of([word for word in words if word != "<s>"])


def _rules(run: DecodeRun) -> Text:
    if run.plan.method == "sample":
        temperature, top_k, top_p = run.plan.sampler
        return say("rules.sample", t=temperature, k=top_k or "∞", p=top_p)
    choice = say("rules.normalised" if run.plan.normalise else "rules.raw")
    return say(f"rules.{run.plan.method}", width=run.plan.width, choice=choice)


def _table(run: DecodeRun) -> Table:
    assert isinstance(run.trace.source, Typed)
    rows = run.trace.source.table.rows
    words = list(dict.fromkeys(word for row in rows.values() for word in row))
    labels = [Cell(say("otherwise") if key == ("*",) else tail(key)) for key in rows]
    cells = [[Cell(row.get(word, 0)) for word in words] for row in rows.values()]
    return Table(say("title.table"), [Cell(word) for word in words], labels, cells)


def _givens(run: DecodeRun, known: list[Hypothesis]) -> Picture:
    """The table, the rules and what has been worked out so far."""
    top = Column(_table(run), Note("", [Cell(_rules(run))], 44))
    known = [h for h in known if h.words]
    labels, rows = [Cell(tail(h.words)) for h in known], [[Cell(run.trace.value(h))] for h in known]
    return Row(top, Table(say("title.known"), [Cell("P")], labels, rows)) if known else top


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, DecodeRun)
    if run.plan.method == "sample":
        return Task(say("task.sample", rules=_rules(run)), _table(run), ("distribution",))
    parts = ("candidates", *["kept"] * (run.plan.method != "exhaustive"), *["ln_p_per_token"] * run.plan.normalise)
    return Task(say("task.search", rules=_rules(run)), _table(run), (*parts, "best"))


HOMEWORK = Homework(
    say,
    {"candidates": "named", "kept": "lines", "ln_p_per_token": "named", "best": "whole", "distribution": "named"},
    questions,
    generate,
    task,
    slips=("last-word-only", "added", "end-not-counted", "not-normalised", "not-rescaled"),
)

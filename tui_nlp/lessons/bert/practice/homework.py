"""The questions of each part that has some, and the slips that people make in them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from tui_nlp.engines.neural.bert_pretraining import Fate
from tui_nlp.engines.words.bert_tokens import CLS, SEP
from tui_nlp.engines.words.wordpiece import CONTINUES, SPECIAL
from tui_nlp.errors import InputError
from tui_nlp.lessons.bert import say as lesson_say
from tui_nlp.lessons.bert.cutting import Cutting
from tui_nlp.lessons.bert.hand import HandRun
from tui_nlp.lessons.bert.masking import BEFORE, FATES, MaskingRun
from tui_nlp.lessons.bert.practice import say
from tui_nlp.lessons.bert.practice.generate import generate
from tui_nlp.lessons.bert.probing.base import ExplainedRun
from tui_nlp.lessons.bert.probing.questions import questions as probing_questions
from tui_nlp.lessons.bert.reading.embedding import TABLES
from tui_nlp.lessons.bert.reading.run import ReadingRun
from tui_nlp.lessons.bert.texts import SCREEN, token_line
from tui_nlp.steps.formula import Expression, apply, terms_of
from tui_nlp.steps.homework import Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Table, Tokens

MOST_TOKENS = 40


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if isinstance(run, HandRun):
        yield from _input(run.cutting, run.vocabulary())
        yield from _softmax(run) if run.guessing else ()
    elif isinstance(run, ReadingRun):
        yield from _input(run.cutting, run.cutting.near_tokens())
        yield from _numbers(run)
    elif isinstance(run, MaskingRun):
        yield from _recipe(run)
    elif isinstance(run, ExplainedRun) and (probed := list(probing_questions(run))):
        yield from probed
    else:
        raise InputError(say("nothing"))


def _typed(cutting: Cutting) -> Note:
    return Note(lesson_say("title.typed"), [Cell(text) for text in cutting.sentences], SCREEN)


def _input(cutting: Cutting, vocabulary: Tokens) -> Iterator[Pick]:
    tokens, step = cutting.names(cutting.ids.tolist()), len(cutting.cut_words) + 1
    if len(tokens) > MOST_TOKENS:
        raise InputError(say("too_long", limit=MOST_TOKENS))
    slips = {
        "no-specials": [" ".join(token for token in tokens if token not in (CLS, SEP))],
        "no-marks": [" ".join(token.removeprefix(CONTINUES) for token in tokens)],
    }
    words = tuple(cutting.cut_words[:3])
    hints = [say("hint.tokens"), say("hint.cut", words=words) if words else say("hint.whole")]
    yield Pick(
        ("tokens",), say("name.tokens"), step, [" ".join(tokens)], hints, slips=slips,
        read=lambda raw: _read_tokens(raw, tokens, cutting.tokenizer.lower_case),
        picture=lambda: Column(_typed(cutting), vocabulary),
    )  # fmt: skip
    segments = "".join(map(str, cutting.segments))
    first = segments.count("0")
    yield Pick(
        ("segments",), say("name.segments"), step, [" ".join(segments)],
        [say("hint.segments"), say("hint.first", count=first)],
        slips={"sep-in-second": [" ".join(segments.replace("01", "11"))]},
        read=_read_segments, picture=lambda: token_line(tokens)._replace(wrap=True), asked=len(cutting.sentences) > 1,
    )  # fmt: skip


def _read_tokens(raw: object, right: Sequence[str], lower_case: bool) -> str:
    """A list, or tokens between spaces or commas, perhaps pasted with their quotes. [cls] is [CLS]."""
    text = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
    if quoted := re.fullmatch(r"""\s*\[?\s*(['"].+['"])\s*\]?\s*""", text):
        text = " ".join(token for _, token in re.findall(r"""(['"])(.+?)\1""", quoted[1]))
    elif "," not in right:
        text = re.sub("," if "，" in right or "、" in right else "[,，、]", " ", text)
    typed = (
        token.upper() if SPECIAL.fullmatch(token.upper()) else token.lower() if lower_case else token
        for token in text.split()
    )
    return " ".join(typed)


def _read_segments(raw: object) -> str:
    """0 and 1, or A and B, with anything or nothing between."""
    text = str(raw).upper().translate(str.maketrans("AB", "01"))
    return " ".join(re.sub(r"""[\s,，、\[\]()'"]""", "", text))


def _softmax(run: HandRun) -> Iterator[Sum]:
    scores = [run.term("score", at) for at in range(len(run.scores))]
    others = apply("+", *(apply("exp", score) for score in scores[1:]))
    slips = {"others-only": apply("exp", scores[0]) / others}
    slips |= {"no-exp": scores[0] / apply("+", *scores)} if run.scores.sum() else {}
    yield Sum(("probability",), run.explain(("chance", 0)), run.packed + 1, slips, lambda: run.bars(worked=False))
    chance = run.term("chance", 0)
    wrong_logs = {
        "base-ten": -apply("log₁₀", chance),
        "base-two": -apply("log₂", chance),
        "no-minus": apply("ln", chance),
    }
    yield Sum(("loss",), run.explain(("loss",)), run.packed + 2, wrong_logs, run.bars)


def _numbers(run: ReadingRun) -> Iterator[Sum]:
    """One number of the summed embeddings, and the first mask's best guess."""
    step = len(run.cutting.cut_words) + 1 + len(TABLES)
    fact = run.embedding.fact("sum", run.watched, 0)
    yield Sum(("embedding",), fact, step, picture=lambda: _givens(fact.expression))
    if run.filling and run.masks:
        guesses = run.filling.guesses
        best = guesses.probability(0, guesses.best(0))
        yield Sum(("probability",), best, len(run) - len(run.masks), picture=lambda: _givens(best.expression))


def _givens(expression: Expression | None) -> Table:
    terms = terms_of(expression)
    rows = [[Cell(f"{term.value:.6g}")] for term in terms]
    return Table(say("givens"), (), [Cell(term.name) for term in terms], rows)


def _recipe(run: MaskingRun) -> Iterator[Question]:
    if len(run.places) > MOST_TOKENS:
        raise InputError(say("too_long", limit=MOST_TOKENS))
    for row, place in enumerate(run.places):
        die, due = float(run.draws.dice[place]), Fate(run.due[place]).name.lower()
        name, hints = say("name.fate", token=run.token(place), die=die), [say("hint.fate"), lesson_say(f"fate.{due}")]
        picture = Column(run.text(row, place), run.shares())
        yield Pick(("fates", row), name, BEFORE + row, [due], hints, list(FATES), picture=partial(Column, picture))
    mean = run.explain(("mean",))
    yield Sum(("loss",), mean, len(run) - 1, picture=lambda: _givens(mean.expression))


def task(problem: Problem, run: Run) -> Task:
    if not (isinstance(run, HandRun) and run.guessing):
        raise InputError(say("nothing"))
    rows = [[Cell(float(score)) for score in run.scores]]
    scores = Table("", [Cell(token) for token in run.candidates], [Cell(lesson_say("column.score"))], rows)
    givens = Column(_typed(run.cutting), run.vocabulary(), scores)
    return Task(say("task", token=run.candidates[0]), givens, ("tokens", "segments", "probability", "loss"))


HOMEWORK = Homework(
    say,
    {
        "tokens": "whole",
        "segments": "whole",
        "probability": "whole",
        "loss": "whole",
        "embedding": "whole",
        "fates": "list",
        "means": "lines",
        "vectors": "lines",
        "cosines": "table",
        "path": "whole",
        "sentence_uuas": "whole",
        "selectivity": "list",
    },
    questions,
    generate,
    task,
    slips=("no-specials", "no-marks", "sep-in-second", "others-only", "no-exp", "base-ten", "base-two", "no-minus"),
)

"""A talk as a handout: each stop's caption, picture, formula and narration."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.export.document import Document, export
from tui_nlp.export.handout import writer
from tui_nlp.export.text import WIDTH, step_lines
from tui_nlp.language import Text, render
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Progress, Run
from tui_nlp.steps.step import Step
from tui_nlp.talks import say
from tui_nlp.talks.question import question_at
from tui_nlp.talks.talk import Stop, Talk


class Section(NamedTuple):
    heading: Text
    paragraphs: Sequence[Text]
    step: Step


def handout(
    talk: Talk,
    form: str,
    look: Look,
    positions: Sequence[int] | None = None,
    notes: bool = False,
    watch: Callable[[Progress], None] | None = None,
) -> Iterator[str]:
    """The stops at `positions` (by default all) as text, markdown, latex or html; notes only if asked for."""
    sections = []
    for position in range(len(talk.stops)) if positions is None else positions:
        try:
            sections.append(_section(talk.stops[position], position + 1, look, notes, watch))
        except InputError as error:
            raise InputError(say("in_stop", number=position + 1, problem=error.message)) from None
    if form == "text":
        return _text(talk.title, sections, look)
    if form == "html":
        slides, no_input = _Slides(talk.title, sections, look.language), Problem(talk.stops[0].problem.lesson)
        return export(_SlideShow(no_input, slides, range(len(slides)), look), form)
    blocks = writer(form)
    parts = [blocks.heading(talk.title, look, 1)]
    for heading, paragraphs, step in sections:
        parts += [blocks.heading(heading, look), *(blocks.paragraph(text, look) for text in paragraphs)]
        parts.append(blocks.step(step, look))
    return blocks.whole(parts, look)


def _section(stop: Stop, number: int, look: Look, notes: bool, watch: Callable[[Progress], None] | None) -> Section:
    problem, run = stop.problem, stop.problem.run()
    if stop.view == "compare" and problem.step is None:
        problem = problem.at(min(*(fork.step for fork in problem.forks), len(run) - 1))
    trains_by_itself = problem.step is None and run.pace == float("inf")
    run.reach(-1 if trains_by_itself else problem.step or 0, watch)
    index = run.landing() if trains_by_itself else problem.step or 0
    if not -len(run) <= index < len(run):
        raise InputError(say("no_step", step=index, last=len(run) - 1))
    index %= len(run)
    step, texts = run.step(index), [stop.caption]
    if stop.vote is not None and (question := question_at(run, index, step.formula if stop.view == "why" else None)):
        labels = tuple(option.label for option in question.options if option.legal)
        texts += [
            say("question", question=stop.vote or question.text),
            say("options", options=labels) if labels else "",
        ]
    if stop.view == "compare":
        original = problem.original().run()
        original.reach(index, watch)
        cost = run.cost(original, index)
        step = Step(cost.picture or step.picture, cost.summary)
    if notes and stop.note:
        texts.append(say("note", note=stop.note))
    title = Document(problem, run, [index], look).title_line()
    paragraphs = [line for text in texts if text for line in look.lines(text)]
    return Section(say("heading", number=number, title=title), paragraphs, step)


def _text(title: Text, sections: Sequence[Section], look: Look) -> Iterator[str]:
    yield look.say(title) + "\n"
    for heading, paragraphs, step in sections:
        lines = [line for text in paragraphs for line in look.paragraphs(text, WIDTH)]
        yield "\n".join(
            ["", f"== {look.say(heading)} ==", "", *lines, *[""] * bool(lines), *step_lines(step, look), ""]
        )


class _Slides(Run):
    """The sections as the steps of a run, which is what the HTML page steps through."""

    def __init__(self, title: Text, sections: Sequence[Section], language: str) -> None:
        self.heading, self.sections, self.language = title, sections, language

    def __len__(self) -> int:
        return len(self.sections)

    def step(self, index: int) -> Step:
        _, paragraphs, step = self.sections[index]
        return step._replace(narration=" ".join(render(text, self.language) for text in (*paragraphs, step.narration)))

    def phases(self) -> Sequence[int]:
        return range(len(self))

    def _unused(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError

    explain = result = cost = _unused


class _SlideShow(Document):
    def title(self) -> list[Text]:
        return [self.run.heading]

    def step_title(self, index: int) -> Text:
        assert isinstance(self.run, _Slides)
        return self.run.sections[index].heading

"""The search tree, the candidates of one round, and the hypotheses in full."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tui_nlp.engines.neural.decoding import Hypothesis, Words
from tui_nlp.engines.neural.search import per_token
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.decode import say
from tui_nlp.lessons.decode.facts import Facts
from tui_nlp.lessons.decode.models import Ngram, SavedNetwork, Typed
from tui_nlp.lessons.decode.panels import dart_line, model_table, written
from tui_nlp.lessons.decode.trace import CHOICES_SHOWN, ROOT, WHOLE_DEPTH, Scene, Trace, tail
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Branch,
    Cell,
    Column,
    Extra,
    Lazy,
    Picture,
    Role,
    Row,
    Table,
    TokenLine,
    Tokens,
    Tree,
)

TREE_WIDTH, LABEL_ROOM, BAR_ROWS = 46, 12, 8
LEVELS_SHOWN, MOST_ROOTS = 2, 12  # a deeper tree is shown by its last levels


def picture(trace: Trace, scene: Scene) -> Picture:
    search, source = tree(trace, scene), trace.source
    model = [model_table(trace, scene, source)] if isinstance(source, Typed) else []
    if scene.phase == "end":
        answer = written(trace, trace.ranked()[0].words)
        if trace.logs:
            return Column(answer, hypotheses(trace, scene), Extra(search))
        return Column(Row(search, ranking(trace)), Extra(answer), *map(Extra, model))
    if not scene.depth:
        beside: list[Picture] = [Extra(table) for table in model]
        if isinstance(source, Ngram | SavedNetwork) and trace.beams[1:]:  # a network may still be training
            beside = [chances(trace, Scene("expand", 1))]
        return Column(Row(search, *beside), _method(trace))
    if trace.plan.method != "sample":
        first, *rest = *model, hypotheses(trace, scene)
        return Column(Row(search, candidates(trace, scene)), Extra(Row(first, *map(Extra, rest))))
    drawn = trace.kept(scene.depth)[0].words
    line = [dart_line(trace, drawn)] if scene.phase == "draw" and drawn not in trace.forced else []
    return Column(Row(search, chances(trace, scene)), *line, *map(Extra, model or [hypotheses(trace, scene)]))


def _method(trace: Trace) -> Tokens:
    """What one round does, in order."""
    _, width, _, _, (temperature, top_k, top_p), _, _ = trace.plan
    stages = [say("round.extend"), say("round.score"), say("round.keep" if width else "round.all", width=width)]
    if trace.plan.method == "sample":
        stages = [say("round.ask"), *[say("round.temper", t=temperature)] * (temperature != 1)]
        stages += [say("round.cut")] * bool(top_k or top_p < 1) + [say("round.draw")]
    lines = [TokenLine(Cell(str(at + 1)), [Cell(stage, tint=at)]) for at, stage in enumerate(stages)]
    return Tokens(say("round.title"), lines)


def roles(trace: Trace, scene: Scene) -> dict[Words, Role]:
    """What each hypothesis that is still in the running is at this step."""
    found = {h.words: Role.PLAIN for depth in range(scene.depth + 1) for h in trace.beams[depth]}
    if scene.phase == "end":
        winner = trace.ranked()[0].words
        return found | {winner[:depth]: Role.PLAIN for depth in range(len(winner))} | {winner: Role.CHOSEN}
    if scene.phase in ("prune", "draw"):
        return found | {
            h.words: Role.AT_RISK if h.words in trace.forced else Role.CHOSEN for h in trace.kept(scene.depth)
        }
    if scene.depth:
        parents = trace.growing(scene.depth)[: scene.place + 1]
        found |= {child.words: Role.PLAIN for parent in parents for child in trace.children(parent)}
        found |= {child.words: Role.ACTIVE for child in trace.children(parents[-1])} | {parents[-1].words: Role.READ}
        if scene.phase == "cut":
            alive = set(trace.shaped(parents[-1].words).kept.tolist())
            for child in trace.children(parents[-1]):
                if trace.vocabulary.numbers[child.words[-1]] not in alive:
                    del found[child.words]
    return found


def tree(trace: Trace, scene: Scene) -> Tree:
    role_of, branches = roles(trace, scene), list[Branch]()
    small = not trace.logs and len(trace.beams) <= WHOLE_DEPTH + 1 and len(trace.beams[-1]) <= 40
    top = 0 if small else max(scene.depth - LEVELS_SHOWN, 0)
    extended = {h.words for depth in range(top + 1, scene.depth) for h in trace.growing(depth)}
    extended |= {h.words for h in trace.growing(scene.depth)[: scene.place + 1]} if scene.depth else set()
    lit = [words for words, role in role_of.items() if role is not Role.PLAIN]
    heavy = {words[:depth] for words in lit for depth in range(len(words) + 1) if role_of[words] is not Role.ACTIVE}
    line_role, focus = Role.READ if scene.phase in ("expand", "temper", "cut") else Role.CHOSEN, 0

    def add(hypothesis: Hypothesis, parent: int) -> None:
        nonlocal focus
        words, place = hypothesis.words, len(branches)
        role = role_of.get(words, Role.WRONG if len(words) == scene.depth and scene.phase != "end" else Role.MUTED)
        label = tail(trace.plan.prompt + words, LABEL_ROOM) if parent < 0 else tail(words[-1:], LABEL_ROOM)
        label += f" {format_number(trace.value(hypothesis), 3)}" * (parent >= 0)
        line = line_role if words in heavy else Role.MUTED
        branches.append(Branch(Cell(label, role, ("path", *words)), parent, line))
        focus = place if lit and words == lit[0] else focus
        for child in _shown(trace, scene, hypothesis, role_of) if words in extended else ():
            add(child, place)
        if words not in extended:
            add_unexplored(words, place)

    def add_unexplored(words: Words, parent: int) -> None:
        for child in trace.possible.get(words, ()):
            branches.append(Branch(Cell(tail(child[-1:], LABEL_ROOM), Role.PENDING), parent))
            add_unexplored(child, len(branches) - 1)

    for root in _roots(trace, top, lit):
        add(root, -1)
    title = say("title.log_tree" if trace.logs else "title.tree")
    return Tree(
        title, branches, focus, TREE_WIDTH if scene.depth else 0, 0 if trace.possible else BAR_ROWS, sideways=True
    )


def _roots(trace: Trace, top: int, lit: list[Words]) -> list[Hypothesis]:
    roots = trace.kept(top) if top else [ROOT]
    middle = next((place for place, root in enumerate(roots) if lit and root.words == lit[0][:top]), 0)
    return roots[max(middle - MOST_ROOTS // 2, 0) :][:MOST_ROOTS]


def _shown(trace: Trace, scene: Scene, parent: Hypothesis, role_of: dict[Words, Role]) -> Iterator[Hypothesis]:
    """Under a model, branches that were dropped in an earlier round make room for the new ones."""
    recent = not trace.logs or len(parent.words) + 1 == scene.depth
    return (child for child in _offered(trace, scene, parent) if recent or child.words in role_of)


def _offered(trace: Trace, scene: Scene, parent: Hypothesis) -> list[Hypothesis]:
    """A word from far down the list is not shown until it has been drawn."""
    waiting = (
        trace.plan.method == "sample" and scene.phase not in ("draw", "end") and len(parent.words) + 1 == scene.depth
    )
    return trace.children(parent)[: CHOICES_SHOWN if waiting else None]


def candidates(trace: Trace, scene: Scene) -> Bars:
    found = trace.candidates(scene.depth, scene.place) if scene.depth else [ROOT]
    role_of, top = roles(trace, scene), max(h.score for h in found)

    def bar(place: int) -> Bar:
        words, role = found[place].words, role_of.get(found[place].words, Role.MUTED)
        cells = [Cell(tail(words, LABEL_ROOM), role), Cell(trace.value(found[place]), ref=("path", *words))]
        return Bar(cells, math.exp(found[place].score - top), role)

    columns = ("", "ln P" if trace.logs else "P")
    return Bars(say("title.candidates"), Lazy(len(found), bar), columns, 1, 0, (12, 6), BAR_ROWS - 2, 0)


def chances(trace: Trace, scene: Scene) -> Bars:
    """The next word's distribution, before and after what this step does to it."""
    facts, role_of, bars = Facts(trace), roles(trace, scene), []
    for child in _offered(trace, scene, trace.growing(scene.depth)[0]):
        before = facts.before_cut(child.words) if scene.phase == "cut" else facts.next(child.words).term()
        after = {"expand": facts.next, "temper": facts.tempered}.get(scene.phase, facts.share)(child.words).term()
        role = role_of.get(child.words, Role.MUTED)
        shown = [before] if scene.phase == "expand" else [before, after]
        numbers = [Cell(float(f"{term.value:.3g}"), ref=term.ref) for term in shown]
        label = Cell(tail(child.words[-1:], 10), Role.PLAIN if role is Role.ACTIVE else role)
        bars.append(Bar([label, *numbers, Cell()][:3], after.value, role))  # type: ignore[arg-type]
    columns = ("", say("column.before"), say("column.after")) if scene.phase != "expand" else ("", "P", "")
    return Bars(say("title.next"), bars, columns, 1, 0, (6, 5, 5), len(bars), 0)


def ranking(trace: Trace) -> Table:
    """The answers by both measures, in little room."""
    return _table(trace, say("title.finished"), trace.ranked(), True, LABEL_ROOM + 4)


def hypotheses(trace: Trace, scene: Scene) -> Table:
    """The beam as it stands, with those that have ended."""
    if scene.phase == "end":
        order = trace.ranked()
        cut_off = [h for h in trace.beams[-1] if not h.ended and order[0].ended]
        return _table(trace, say("title.all"), order + cut_off, True, 37)
    beam = trace.beams[max(scene.depth - (scene.phase not in ("prune", "draw")), 0)]
    return _table(trace, say("title.beam"), beam, False, 37)


def _table(trace: Trace, title: Text, found: list[Hypothesis], final: bool, room: int) -> Table:
    def label(place: int) -> Cell:
        text = tail(trace.plan.prompt + found[place].words, room)
        return Cell(text, Role.CHOSEN if final and not place else Role.PLAIN)

    def row(place: int) -> list[Cell]:
        words, score = found[place]
        mean = Cell(round(per_token(score, len(words)), 3), ref=("mean", *words)) if words else Cell()
        return [label(place), Cell(trace.value(found[place]), ref=("path", *words)), mean]

    deciding = [Role.ACTIVE if final and side == trace.plan.normalise else Role.MUTED for side in (False, True)]
    columns = [Cell(), Cell("ln P" if trace.logs else "P", deciding[0]), Cell("ln P/n", deciding[1])]
    return Table(title, columns, (), Lazy(len(found), row), align="lr")

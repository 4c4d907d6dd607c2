"""A run that shows every kind of view: ordinary, huge, empty and full of awkward text."""

import math
from fractions import Fraction
from types import SimpleNamespace

from tui_nlp.drawing.text import Look
from tui_nlp.export.document import Document
from tui_nlp.language import Bilingual
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import (
    Arc,
    Arcs,
    Arrow,
    Bar,
    Bars,
    Box,
    Branch,
    Cell,
    Column,
    Curve,
    Diagram,
    Edge,
    Extra,
    Graph,
    Lazy,
    Node,
    Note,
    Point,
    Role,
    Row,
    Scatter,
    Segment,
    Series,
    Table,
    TokenLine,
    Tokens,
    Tree,
    Wire,
)  # fmt: skip

AWKWARD = [
    "[/", "[MASK]", "\x1b[2J", "50% & $x_1$", "<b>", "</script>", "<!--", "a|b", "a\\|b", "`x``", "\\input{x}", "^^5c",
    "**a**", "[a](b)", "a](b)", "&amp;", "# h", "1. x", "--", "''", "~", "*", "\\&", "猫犇", "δ₂✓", "😀", "👩‍💻",
    "Привет", "naïve", "𠀀", "１２",
]  # fmt: skip
ROLES = list(Role)


def every_view(text, role=Role.PLAIN):
    """Each kind of view, with `text` wherever it takes any."""
    cell = Cell(text, role)
    return [
        Table(text, [cell, cell], [cell], [[cell, cell]], arrows=lambda _: [Arrow(0, 0, role)]),
        Tokens(text, [TokenLine(cell, [cell, cell]), TokenLine(cell, [cell], under=[cell])]),
        Arcs(text, [cell, cell], [Arc(0, 1, text, role)], [Arc(1, 0, text)], text, [cell, cell]),
        Bars(text, [Bar([cell], 1, role, text)], [text]),
        Curve(text, [Series(text, [0, 1], [1, 0], role)], (0, 1), (0, 1), text),
        Scatter(text, [Point(0.5, 0.5, cell)], (0, 1), (0, 1)),
        Note(text, [cell]),
        Tree(text, [Branch(cell), Branch(cell, 0, role), Branch(Cell(), 0), Branch(cell, 2), Branch(cell, 2)]),
        Graph(text, [Node(cell, cell, cell), Node(cell, cell)], [Edge(0, 1, role)]),
        Diagram(text, [Box([cell, cell], 0, 0, cell), Box([cell], 1, 1)], [Wire(0, 1, role, "-|", text)]),
    ]


def awkward_step(text, role=Role.PLAIN):
    fact = Fact((), text, 1.0, Term(2.0, text) / Term(2.0, f"P({text} | x)"))
    return Step(Column(*every_view(text, role)), text, fact)


def huge_views(count=3_000, focus=2_000):
    cells = Lazy(count, lambda i: Cell(f"w{i}", Role.ACTIVE if i == focus else Role.PLAIN, tint=i))
    rows = Lazy(count, lambda r: Lazy(count, lambda c: cells[c] if r == focus else Cell((r + c) % 97 / 97)))
    arcs = [Arc(i - 1 if i % 7 else max(i - 50, 0), i, "nmod") for i in range(1, count)]
    lines = Lazy(count, lambda i: TokenLine(Cell(i), cells, focus))
    ys = Lazy(count, lambda i: 1 / (1 + i / 900))
    points = Lazy(count, lambda i: Point(math.sin(i * 1.7), math.cos(i * 2.9), cells[i]))
    return [
        Table("table", cells, cells, rows, (focus, focus), arrows=lambda _: [Arrow(3, focus, Role.READ)]),
        Tokens("tokens", lines, focus),
        Arcs("arcs", cells, arcs, focus=focus),
        Bars("bars", Lazy(count, lambda i: Bar([cells[i], Cell(i % 9)], i % 9 - 2)), focus=focus),
        Curve("curve", [Series("loss", range(count), ys)], (0, count), (0, 1), marks=[100]),
        Scatter("map", points, (-1, 1), (-1, 1), [Segment(0, 1), Segment(0, count - 1)], axes=True),
        Note("note", cells),
        Tree("tree", Lazy(count, lambda i: Branch(cells[i], (i - 1) // 2 * 2 if i else -1)), focus),
        Graph(
            "graph", Lazy(count, lambda i: Node(cells[i], Cell(i))), [Edge(i - 1, i) for i in range(1, count)], focus
        ),
    ]


def empty_views():
    return [
        Table("table", [], [], []),
        Table("", [Cell("a")], [], []),
        Tokens("tokens", [TokenLine(Cell(), [])]),
        Arcs("arcs", [], []),
        Bars("bars", []),
        Bars("", [Bar([], math.nan), Bar([Cell(-math.inf)], -math.inf)]),
        Curve("curve", [Series("", [], []), Series("", [0, 1], [math.nan, math.inf])], (0, 0), (0, 0)),
        Scatter("map", [], (0, 0), (0, 0)),
        Note("note", []),
        Tree("tree", []),
        Graph("graph", [], []),
        Diagram("diagram", [], []),
    ]


def trellis_step():
    rows = [
        [Cell(0.32, Role.READ), Cell(0.0384), Cell(0.0128, Role.PENDING)],
        [Cell(0.02, Role.READ), Cell(0.064, Role.ACTIVE), Cell(0.0032, Role.PENDING)],
    ]
    arrows = {1: [Arrow(0, 0, Role.MUTED), Arrow(0, 1, Role.CHOSEN)]}
    table = Table("δ", [*map(Cell, "313")], [Cell("HOT"), Cell("COLD")], rows, arrows=lambda c: arrows.get(c, []))
    bars = Bars("", [Bar([Cell("HOT"), Cell(0.128)], 0.128, Role.CHOSEN), Bar([Cell("COLD"), Cell(0.01)], 0.01)])
    best = apply("max", Term(0.32, "δ₁(HOT)") * Term(0.4, "A(HOT, COLD)"), Term(0.02, "δ₁(COLD)") * 0.5)
    fact = Fact((), "δ₂(COLD)", 0.064, best * Term(0.5, "B(COLD, 1)", exact="3/6"))
    return Step(Row(table, Extra(bars)), Bilingual("The best way is from “HOT”.", "最优路径来自“HOT”。"), fact)


def formula_steps():
    u, v = Term((0.1, -0.2, 0.3, 0.4, 0.5), "u"), Term((1.0, 2.0, 3.0, 4.0, 5.0), "v′")
    trees = [
        -apply("ln", apply("σ", apply("dot", u, v))) - (Term(1.0) - Term(-2e-7, "η")),
        apply("dot", u, v) / (apply("norm", u) * apply("√", Term(Fraction(1, 3)) ** 2)),
        apply("+", *(Term(12345, f"count({'word' * 9}{i})") / Term(7, "N") for i in range(40))),
    ]
    return [Step(Note("", []), "x" * 300, Fact((), "log₂ P(猫 | <s>)", 1.5e-12, tree)) for tree in trees]


def document_of(steps, language="en", title="Gallery"):
    class Steps(list):
        heading, finished, step = "", True, list.__getitem__

        def phases(self):
            return (0, 2)

        def result(self):
            return {}

    lesson = SimpleNamespace(card=SimpleNamespace(title=title, name="gallery"))
    problem = SimpleNamespace(lesson=lesson, forks=(), title=lambda: "", remarks=lambda _: [title])
    return Document(problem, Steps(steps), range(len(steps)), Look(language))


def gallery():
    words = [Cell(text, ROLES[i % len(ROLES)]) for i, text in enumerate(AWKWARD)]
    return [
        trellis_step(),
        *formula_steps(),
        awkward_step(" ".join(AWKWARD[:4]), Role.ACTIVE),
        awkward_step("猫犇 δ₂ 😀 \\&", Role.WRONG),
        Step(Tokens("", [TokenLine(Cell(), words, under=words)]), " ".join(AWKWARD), Fact((), " ".join(AWKWARD), 1)),
        Step(Arcs("", words, [Arc(i // 3, i, AWKWARD[i]) for i in range(1, len(words))], tags=words), "."),
        Step(Row(*empty_views()), ""),
        Step(Column(*huge_views()), "Huge."),
    ]

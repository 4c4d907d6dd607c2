"""The computation graph: its layers, its drawing and its exports."""

import random

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layers import NODE_ROWS, layers_of
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.export import markdown
from tui_nlp.export.json import view_data
from tui_nlp.steps.views import Cell, Edge, Graph, Node, Role


def graph_of(count, edges, focus=0):
    nodes = [Node(Cell(f"n{n}"), Cell(n, ref=("value", n)), Cell(-n, Role.PENDING)) for n in range(count)]
    return Graph("", nodes, [Edge(*edge) for edge in edges], focus)


def drawn(graph, width=78, height=12):
    canvas = Canvas(width, height, Look())
    Layout(graph, Look()).draw(canvas.pen())
    return canvas


def random_graph(chance, count):
    edges = [(chance.randrange(n), n) for n in range(1, count) for _ in range(chance.randrange(3))]
    return graph_of(count, edges, chance.randrange(count))


def test_a_gradient_travels_back_along_a_heavy_line():
    assert drawn(graph_of(3, [(0, 2), (1, 2, Role.ACTIVE, True)]), 19, 7).text() == [
        " ╭ n0 ─╮",
        " │  0  │─╮",
        " ╰ ∂ · ╯ │ ╭ n2 ─╮",
        "         ┢━│  2  │",
        " ╭ n1 ─╮ ┃ ╰ ∂ · ╯",
        " │  1  │◂┛",
        " ╰ ∂ · ╯",
    ]


def test_edges_run_rightwards_and_nothing_overlaps():
    chance = random.Random(0)
    for _ in range(200):
        graph = random_graph(chance, chance.randint(1, 16))
        layers = layers_of(graph, chance.randrange(2))
        assert all(layers.layer_of[edge.source] < layers.layer_of[edge.target] for edge in graph.edges)
        for at, layer in enumerate(layers.rows):
            reach = {node: NODE_ROWS // 2 * (layers.layer_of[node] == at) for node in layer}
            rows = [row + down for node, row in layer.items() for down in range(-reach[node], reach[node] + 1)]
            assert len(rows) == len(set(rows) & set(range(layers.height)))


def test_the_focus_is_always_in_view():
    chance = random.Random(1)
    for _ in range(40):
        graph = random_graph(chance, chance.choice([5, 40, 300]))
        assert ("value", graph.focus) in [spot.ref for spot in drawn(graph, 38, 7).spots]


def test_exports_keep_the_edges_and_hide_what_is_pending():
    graph = graph_of(3, [(0, 2), (1, 2)])
    assert "|   3 | n2   | 1, 2 |     2 |        · |" in markdown.picture(graph, Look())
    assert [edge[:2] for edge in view_data(graph)["edges"]] == [(0, 2), (1, 2)]

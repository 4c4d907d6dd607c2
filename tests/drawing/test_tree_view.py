"""The tree: upright, on its side and scrolled, and its exports."""

import random

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.export import markdown
from tui_nlp.export.json import view_data
from tui_nlp.steps.views import Branch, Cell, Tree


def tree_of(labels, parents, focus=0):
    cells = [Cell(label, ref=("node", place)) for place, label in enumerate(labels)]
    return Tree("", list(map(Branch, cells, parents)), focus)


def drawn(tree, width=78, height=14):
    canvas = Canvas(width, height, Look())
    Layout(tree, Look()).draw(canvas.pen())
    return canvas


def random_tree(chance, count):
    parents, path = [-1], [0]
    for node in range(1, count):
        del path[max(len(path) - chance.choice([0, 0, 1, 2]), 1) :]
        parents.append(path[-1])
        path.append(node)
    labels = [chance.choice(["S", "Nominal", "名词短语", "鱼"]) for _ in parents]
    return tree_of(labels, parents, chance.randrange(count))


EAT_FISH = tree_of(["VP", "V", "吃", "鱼"], [-1, 0, 1, 0])


def test_wide_characters_keep_their_order_and_line_up_by_cell():
    assert drawn(EAT_FISH, 9, 5).text() == ["   VP", "  ╭─┴──╮", "  V    │", "  │    │", " 吃   鱼"]


def test_a_tree_too_tall_lies_on_its_side():
    assert drawn(EAT_FISH, 20, 2).text() == [" VP ┬ V ─ 吃", "    ╰ 鱼"]


def test_a_sideways_tree_never_stands_up():
    assert drawn(EAT_FISH._replace(sideways=True)).text()[:3] == [" VP ┬ V ─ 吃", "    ╰ 鱼", ""]


def test_a_dendrogram_needs_no_inner_labels():
    tree = tree_of(["", "", "a", "b", "c"], [-1, 0, 1, 1, 0])
    assert drawn(tree, 9, 3).text() == ["  ╭────╮", " ╭┴─╮  │", " a  b  c"]
    assert drawn(tree, 7, 3).text() == ["╭┬ a", "│╰ b", "╰ c"]


def test_labels_never_overlap_and_leaves_stay_in_order():
    chance = random.Random(0)
    for _ in range(150):
        tree = random_tree(chance, chance.randint(1, 25))
        spots = drawn(tree, chance.choice([60, 200]), 50).spots
        cells = [(spot.y, x) for spot in spots for x in range(spot.x, spot.x + spot.width)]
        assert len(spots) == len(tree.branches)
        assert len(cells) == len(set(cells))
        inner = {branch.parent for branch in tree.branches}
        leaves = [(spot.y, spot.x) for spot in spots if spot.ref[1] not in inner]
        assert leaves == sorted(leaves)


def test_the_focus_is_in_view_at_any_depth():
    chance = random.Random(1)
    for _ in range(30):
        tree = random_tree(chance, chance.choice([40, 400, 3000]))
        assert ("node", tree.focus) in [spot.ref for spot in drawn(tree, 60, 7).spots]


def test_exports_keep_the_shape():
    assert [branch.parent for branch in view_data(EAT_FISH)["branches"]] == [-1, 0, 1, 0]
    assert "┴" in markdown.picture(EAT_FISH, Look())

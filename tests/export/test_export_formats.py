"""Every format keeps text as text and bounds a huge step. Markdown is read back with an independent parser."""

import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.export.gallery import AWKWARD, awkward_step, document_of, gallery, huge_views, trellis_step
from tui_nlp.drawing.text import Look, visible
from tui_nlp.export import latex
from tui_nlp.export.document import SUFFIXES, export
from tui_nlp.export.handout import bands, writer
from tui_nlp.export.window import window
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Cell, Note, Role, TokenLine, Tokens


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts += [data] if data.strip() else []


def written(steps, form, **options):
    return "".join(export(document_of(steps, **options), form))


def rendered(markdown):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


@pytest.mark.parametrize("form", SUFFIXES)
@pytest.mark.parametrize(("language", "title"), [("en", "Step 9 of 9"), ("zh", "第 9 步，共 9 步")])
def test_every_view_exports(form, language, title):
    text = written(gallery(), form, language=language)
    assert "\x1b" not in text
    assert len(json.loads(text)["steps"]) == 10 if form == "json" else title in text


def test_markdown_has_real_tables_with_markers():
    page = rendered(written([trellis_step()], "markdown"))
    assert page.tags.count("table") == 2
    assert {"‹0.32›", "[0.064]", " ← HOT ✓", "·"} <= set(page.texts)
    assert "0.0128" not in "".join(page.texts)


@pytest.mark.parametrize("role", [Role.PLAIN, Role.ACTIVE])
@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_markdown(text, role):
    page, harmless = (rendered(written([awkward_step(t, role)], "markdown", title=t)) for t in (text, "QQ"))
    assert page.tags == harmless.tags
    expected = [found.replace("QQ", visible(text)) for found in harmless.texts if "\n" not in found]
    assert [found for found in page.texts if "\n" not in found] == expected


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_html(text):
    page, harmless = (Page(written([awkward_step(t)], "html", title=t)) for t in (text, "QQ"))
    assert page.tags == harmless.tags
    assert page.texts[0] == visible(text)
    assert json.loads(page.texts[-2])[0]["narration"] == visible(text)


def test_the_page_needs_no_network():
    assert "://" not in written(gallery(), "html")


@pytest.mark.parametrize("form", SUFFIXES)
def test_a_huge_view_shows_its_focus_in_bounded_size_and_says_so(form):
    for small, large in zip(huge_views(), huge_views(6_000), strict=True):
        text = written([Step(large, "")], form)
        assert len(text) < 1.3 * len(written([Step(small, "")], form))
        assert "w2000" in text or not hasattr(large, "focus")
        assert "Showing" in text or (form in ("text", "html") and large.title in ("curve", "map"))


def test_json_says_which_part_it_holds():
    table, tokens, arcs, *_ = json.loads(written(gallery(), "json"))["steps"][-1]["views"]
    rows, columns = table["window"]["rows"], table["window"]["columns"]
    assert rows == {"start": 1_950, "stop": 2_050, "total": 3_000}
    assert table["rows"][2_000 - rows["start"]][2_000 - columns["start"]]["role"] == "active"
    assert tokens["lines"][0]["cells"][0]["content"] == f"w{tokens['window']['lines'][0]['start']}"
    assert arcs["words"][0]["content"] == f"w{arcs['arcs'][0]['dependent']}"


def test_short_lines_leave_their_room_to_a_long_one():
    lines = [TokenLine(Cell(), [Cell("a")] * count) for count in (2, 1000, 8)]
    assert [len(line.cells) for line in window(Tokens("", lines)).view.lines] == [2, 390, 8]


def test_latex_keeps_chinese_words_apart():
    assert latex.paragraph("我 看见 a 人", Look()) == "我\\ 看见 a 人\n\n"


def test_bands_are_even():
    assert bands([1] * 11, 10) == [range(6), range(6, 11)]


@pytest.mark.parametrize(
    ("tree", "maths"),
    [
        (Term(1) - (Term(2) - 3), "1 - (2 - 3)"),
        ((Term(1) + 2) * -3, r"(1 + 2) \times (-3)"),
        ((Term(1) + 2) / (Term(3) + 4), r"\frac{1 + 2}{3 + 4}"),
        (Term(-2) ** 2, "(-2)^{2}"),
        (Term(0.25, exact="3/12") * 2e-7, r"\frac{3}{12} \times 2{\times}10^{-7}"),
        (apply("√", 12345), r"\sqrt{12{,}345}"),
        (apply("ln", Term(0.5, "δ₁(HOT)")), r"\ln (\delta _{1}(\text{HOT})) = \ln (0.5)"),
    ],
)
def test_a_formula_becomes_maths(tree, maths):
    assert latex.formula(Fact((), "x", 9, tree), Look()) == f"\\[ x = {maths} = 9 \\]\n\n"


@pytest.mark.parametrize("form", ["markdown", "latex"])
def test_a_handout_is_built_from_the_same_blocks(form):
    blocks, look, step = writer(form), Look(), trellis_step()
    parts = [blocks.heading("Sheet", look, 1), blocks.paragraph("Why?", look), blocks.picture(Note("N", []), look)]
    parts += [blocks.formula(step.formula, look), blocks.step(step, look)]
    assert all(part.endswith("\n\n") for part in parts)
    assert "".join(parts) in "".join(blocks.whole(parts, look))

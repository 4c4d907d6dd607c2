"""docs/lessons.md names only commands, engines, tests and glossary terms that exist, and leaves no lesson out."""

import pkgutil
import re
import shlex
from functools import cache
from typing import NamedTuple

from tests.support import ROOT
from tui_nlp import lessons
from tui_nlp.cli.lesson import lesson_command
from tui_nlp.practice.glossary import search
from tui_nlp.steps.kinds import Choice

TOPICS, TERMS = (ROOT / "docs" / "lessons.md").read_text("utf-8").split("## In the glossary only")
ROW = re.compile(r"\| [^|]+ \| \[`([\w-]+) ?(.*)`\]\((.+)\) \| `([\w.]+)` \| `(.+)::(\w+)` \|")


class Row(NamedTuple):
    chapter: str
    lesson: str
    options: str
    page: str
    engine: str
    file: str
    test: str


def body_lines(text):
    """The rows of a Markdown table, without its header and rule."""
    return [line for line in text.splitlines() if line.startswith("|")][2:]


@cache
def rows():
    found = []
    for section in TOPICS.split("\n## ")[1:]:
        for line in body_lines(section):
            match = ROW.fullmatch(line)
            assert match, f"not a row of the index: {line}"
            found.append(Row(section.partition("\n")[0], *match.groups()))
    return found


@cache
def names_of_tests(file):
    return set(re.findall(r"^(?:async )?def (test_\w+)", (ROOT / "tests" / file).read_text("utf-8"), re.MULTILINE))


def test_every_lesson_is_listed_under_its_chapter_in_the_order_of_the_course():
    listed = list(dict.fromkeys((row.chapter, row.lesson) for row in rows()))
    assert listed == [(lessons.chapters()[card.chapter].en, card.name) for card in lessons.course()]


def test_each_command_links_to_its_lessons_page():
    assert [row for row in rows() if row.page != f"lessons/{row.lesson}.md"] == []
    assert [row for row in rows() if not (ROOT / "docs" / row.page).is_file()] == []


def test_each_commands_options_choices_and_example_exist():
    for name in {row.lesson for row in rows()}:
        lesson = lessons.find_lesson(name)
        command = lesson_command(lesson)
        for row in (row for row in rows() if row.lesson == name):
            given = command.make_context(name, shlex.split(row.options)).params  # refuses an unknown option
            assert given["example"] in (None, *lesson.card.examples, *lesson.card.experiments), row
            for option, setting in lesson.settings.items():
                if isinstance(setting.kind, Choice):
                    assert given[option] in (None, *setting.kind.choices), row


def test_each_engine_imports():
    for row in rows():
        assert callable(pkgutil.resolve_name(f"tui_nlp.engines.{row.engine}")), row


def test_each_test_exists():
    assert [row for row in rows() if row.test not in names_of_tests(row.file)] == []


def test_the_glossary_finds_each_term_first():
    terms = [term for line in body_lines(TERMS) for term in line.split("|")[2].strip().split(", ")]
    assert terms
    assert [[found.name.en for found in search(term)[:1]] for term in terms] == [[term] for term in terms]

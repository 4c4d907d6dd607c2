"""Finding the code blocks of the README and the manual."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELLS = ("console", "sh", "bash", "zsh", "fish", "")
# A published model's name, or the option that takes one, on the pages where it does.
PRETRAINED = re.compile(r"\b(distil)?gpt2\b|\b(distil|ro)?berta?-(base|large)\b")
MODEL_OPTION = re.compile(r"--model\b|^model\s*=\s*[\"']", re.MULTILINE)
PRETRAINED_PAGES = ("gpt", "bert")


class Sample(NamedTuple):
    """A block, or one command of a shell block."""

    page: Path
    line: int
    language: str  # "sh" for a command
    text: str
    shown: tuple[str, ...] = ()  # the lines of output beneath a command
    title: str = ""  # the file that the block is: ```toml title="lesson.toml"

    @property
    def place(self):
        return f"{self.page.parent.name}/{self.page.name}:{self.line}"

    @property
    def needs_pretrained(self):
        return bool(
            PRETRAINED.search(self.text) or (self.page.stem in PRETRAINED_PAGES and MODEL_OPTION.search(self.text))
        )


def samples_of(page):
    """Every block, fenced or indented, except pictures, which are marked as `text`."""
    found = []
    for token in MarkdownIt().parse(page.read_text("utf-8")):
        if token.type in ("fence", "code_block"):
            language, _, rest = token.info.strip().partition(" ")
            block = Sample(page, token.map[0] + 1 + (token.type == "fence"), language, token.content)
            if language in SHELLS:
                found += _commands(block)
            elif language != "text":
                found.append(block._replace(title=rest.removeprefix("title=").strip('"')))
    return found


def _commands(block):
    """With prompts, the other lines are output. Without, every line is a command."""
    prompted = block.text.startswith("$ ")
    commands = []
    for number, line in enumerate(block.text.splitlines(), block.line):
        if commands and commands[-1].text.endswith("\\"):
            commands[-1] = commands[-1]._replace(text=commands[-1].text[:-1] + line)
        elif prompted and not line.startswith("$ "):
            commands[-1] = commands[-1]._replace(shown=(*commands[-1].shown, line))
        elif line.strip() and not line.startswith("#"):
            commands.append(Sample(block.page, number, "sh", line.removeprefix("$ ")))
    return commands

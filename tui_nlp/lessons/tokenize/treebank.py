"""A treebank as running text with its gold tokens, and tokens written back as CoNLL-U."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.formats.conllu import Sentence


class Gold(NamedTuple):
    text: str  # with the spaces or the blank line that part it from the sentence before
    words: list[str]  # which spell the text, less its spaces


def gold_of(sentences: Sequence[Sentence]) -> list[Gold]:
    """Text is rebuilt from the words and their SpaceAfter, so the two cannot disagree."""
    found, gap = [], ""
    for sentence in sentences:
        rows = [
            line.split("\t") if "\t" in line else line.split() for line in sentence.block.split("\n") if line[0] != "#"
        ]
        gap = "\n\n" if "# newpar" in sentence.block or "# newdoc" in sentence.block else gap
        text, words, done = "", list[str](), 0
        for number, form, *columns in (row for row in rows if len(row) > 1):
            first, _, last = number[:15].partition("-")
            if "." in number or int(first) <= done:  # an empty node, or a word inside a multiword token
                continue
            done = int(last or first)
            parts = sentence.words[int(first) - 1 : done]
            words += parts if "".join(parts) == form else [form]  # du, for de le, is not for a tokenizer to undo
            text, gap = text + gap + form, "" if any("SpaceAfter=No" in column for column in columns[7:]) else " "
        if text.strip():
            found.append(Gold(text, ["".join(word.split()) for word in words if word.strip()]))
    return found


def as_conllu(tokens: Sequence[str], following: str) -> str:
    """One sentence. Its tokens, and the token `following` it, carry the spaces before them."""
    lines = ["# newpar"] * (tokens[0].count("\n") > 1) + ["# text = " + " ".join("".join(tokens).split())]
    for number, (token, after) in enumerate(zip(tokens, [*tokens[1:], following], strict=True), 1):
        lines.append("\t".join([str(number), token.lstrip(), *"_" * 7, "_" if after[0].isspace() else "SpaceAfter=No"]))
    return "\n".join(lines) + "\n\n"

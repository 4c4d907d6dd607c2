"""Text as people type it, the model that reads it, and its tokens as a reader sees them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.words.bert_tokens import CLS, MASK, SEP
from tui_nlp.engines.words.wordpiece import CONTINUES, UNKNOWN
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import Source
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.pretrained.choosing import Chosen, choose
from tui_nlp.lessons.text import chinese as chinese_text
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.views import Cell, Lazy, Role, TokenLine, Tokens

BRACKETED = re.compile(r"[\[［【〔<＜]\s*+(\w{4})\s*+[\]］】〕>＞]")
TOKEN_ROOM, SCREEN = 12, 76  # cells


def with_masks(text: str) -> str:
    """[mask], ［MASK］, 【MASK】 and <mask> all become [MASK]."""
    return BRACKETED.sub(lambda at: MASK if unicodedata.normalize("NFKC", at[1]).lower() == "mask" else at[0], text)


def is_chinese(*texts: str) -> bool:
    """Whether these are Chinese together, their masks aside."""
    return chinese_text.is_chinese(" ".join(texts).replace(MASK, " "))


def model_for(named: Source | None, chinese: bool) -> tuple[Chosen, Bert]:
    chosen = choose(named, "bert", chinese)
    if isinstance(chosen.model, Bert):
        return chosen, chosen.model
    from tui_nlp.lessons.pretrained.tiny_bert import tiny_bert

    return chosen, tiny_bert(chinese)


def check_changes(forks: Sequence[Fork], known: Collection[str]) -> None:
    for fork in forks:
        if fork.change not in known:
            raise InputError(say("error.fork", change=short(fork.change, 20), changes=tuple(known)))


def place_of(fork: Fork, places: Collection[int]) -> int:
    """The one number that is a fork's target."""
    if len(fork.target) != 1 or type(fork.target[0]) is not int or fork.target[0] not in places:
        raise InputError(say("error.target", change=fork.change, target=short(str(list(fork.target)), 30)))
    return fork.target[0]


def named(token: str) -> str:
    return short(token, TOKEN_ROOM)


def chip(token: str, role: Role = Role.PLAIN) -> Cell:
    """Unless it has a part to play: BERT's own tokens and the later pieces of a word each have a colour."""
    if role is Role.PLAIN and token == UNKNOWN:
        role = Role.WRONG
    tint = 0 if token == MASK else 1 if token in (CLS, SEP) else 2 if token.startswith(CONTINUES) else None
    return Cell(named(token), role, tint=tint)


def token_line(tokens: Sequence[str], active: int | None = None, title: Text = "") -> Tokens:
    """One line of chips, which scrolls to keep the `active` one in view."""
    cells = Lazy(len(tokens), lambda at: chip(tokens[at], Role.ACTIVE if at == active else Role.PLAIN))
    return Tokens(title, [TokenLine(Cell(), cells, active or 0)], width=SCREEN, most_width=136)

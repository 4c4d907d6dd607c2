"""Small, typed-in layers: checking their numbers, making up those that are missing, and running them."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.attention import causal_mask
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.transformer import Config, Context, block, mix_heads, multi_head
from tui_nlp.errors import InputError
from tui_nlp.language import subscript
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.sheet import Sheet
from tui_nlp.lessons.live.given import GivenRun, weight_name
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Ref

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input, Rows

MOST_WORDS, WIDEST, LONGEST_LABEL = 32, 64, 10
USUAL_WIDTH = 4
NAMES = {  # the engine's names for the matrices
    "0.attention.query": "Wq", "0.attention.key": "Wk", "0.attention.value": "Wv", "0.attention.output": "Wo",
    "0.feed.up": "W1", "0.feed.down": "W2",
}  # fmt: skip
OPTIONS = {"Wq": "w_query", "Wk": "w_key", "Wv": "w_value", "Wo": "w_output", "W1": "w_up", "W2": "w_down"}
TIDY = (-1, -0.5, 0, 0, 0.5, 1)


def words_of(text: str) -> list[str]:
    """Cut at spaces. Text that has none, as Chinese, goes to the tokenizer."""
    if len(words := text.split()) != 1 or text.isascii():
        return words
    from tui_nlp.engines.words.split import tokenize

    return tokenize(text)


def made_up(seed: str, rows: int, columns: int) -> Rows:
    """Tidy numbers, halved for every fourfold rise in the rows, so that a product keeps the size of its input."""
    random, size = Random(seed), 0.5 ** max((rows.bit_length() - 2) // 2, 0)
    return tuple(tuple(size * value for value in random.choices(TIDY, k=columns)) for _ in range(rows))


def _checked(name: str, rows: Rows, height: int, width: int | None = None) -> Rows:
    width = width or len(rows[0])
    if not 0 < width <= WIDEST:
        raise InputError(say("error.wide", name=name, limit=WIDEST))
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(say("error.ragged", name=name, row=number, found=len(row), wanted=width))
    if len(rows) != height:
        raise InputError(say("error.rows", name=name, found=len(rows), wanted=height))
    return rows


def matrices(given: Input, words: Sequence[str], heads: int) -> dict[str, Rows]:
    def matrix(name: str, height: int, usual: int, width: int | None = None) -> Rows:
        if usual > WIDEST:
            raise InputError(say("error.wide", name=name, limit=WIDEST))
        return _checked(name, getattr(given, name) or made_up(f"{given.seed} {name}", height, usual), height, width)

    if not given.x and (given.hidden or 0) > WIDEST:
        raise InputError(say("error.hidden", limit=WIDEST))
    width = len(given.x[0]) if given.x else given.hidden or min(len(given.w_query), WIDEST) or USUAL_WIDTH
    x = _checked("x", given.x or tuple(made_up(f"{given.seed} {word}", 1, width)[0] for word in words), len(words))
    found = {"X": x, "Wq": matrix("w_query", width, len(given.w_key[0]) if given.w_key else width)}
    size = len(found["Wq"][0])
    found |= {"Wk": matrix("w_key", width, size, size), "Wv": matrix("w_value", width, width)}
    value_size = len(found["Wv"][0])
    if size % heads or value_size % heads:
        raise InputError(say("error.heads", heads=heads, width=size if size % heads else value_size))
    if given.block or heads > 1 or given.w_output:
        found["Wo"] = matrix("w_output", value_size, width, width if given.block else None)
    if given.block:
        found["W1"] = matrix("w_up", width, given.feed_forward or min(len(given.w_down) or 2 * width, WIDEST))
        found["W2"] = matrix("w_down", len(found["W1"][0]), width, width)
    return found


class Layer(GivenRun):
    """A run over typed-in numbers. Its forks change a number, or whether one word may look at another."""

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        words = words_of(given.text) or [f"x{subscript(row + 1)}" for row in range(len(given.x))]
        if not 0 < len(words) <= MOST_WORDS:
            raise InputError(say("error.words", limit=MOST_WORDS))
        self.given, self.config = given, Config(heads=given.heads or 1, norm=given.norm or "post")
        self.words = [short(word, LONGEST_LABEL) for word in words]
        self.looks = dict(_look(fork, len(words)) for fork in forks if fork.change != "weight")
        super().__init__(matrices(given, words, self.config.heads), [fork for fork in forks if fork.change == "weight"])
        missing = tuple(name for name, option in OPTIONS.items() if name in self.arrays and not getattr(given, option))
        if missing or not given.x:
            self.remarks = (say("remark.matrices", names=missing) if given.x else say("remark.made_up"),)
        self.sheets: list[Sheet] = []

    def compute(self, order: Sequence[int], positions: bool, sheet_number: int = 0) -> Sheet:
        """Run the layer on the words in this order."""
        given, arrays = self.given, self.arrays
        weights = {long: constant(arrays[name]) for long, name in NAMES.items() if name in arrays}
        sheet = Sheet(("cell", sheet_number), [self.words[row] for row in order], weights, self._weight)
        sheet.origin = lambda row, column: self._weight("X", order[row], column)
        sheet.scale, x = given.scale, constant(arrays["X"][list(order)])
        if given.causal:
            sheet.allowed = causal_mask(len(order))
        for (query, key), allowed in self.looks.items():
            sheet.allowed[order.index(query), order.index(key)] = allowed
        sheet.add("words", "given", x, anchor=(multi_head, "source", 0))
        x, stream = (sheet.add_positions(x), "placed") if positions else (x, "words")
        context = Context(sheet.allowed, scale=given.scale)
        if given.block:
            sheet.add_block("0", stream, block(weights, "0", x, self.config, context), self.config)
            return sheet
        found = multi_head(weights, "0.attention", x, self.config.heads, context)
        sheet.add_attention("0.attention", stream, found)
        if "Wo" in arrays:
            sheet.add_mix("0.attention", mix_heads(weights, "0.attention", found))
        return sheet

    def _weight(self, name: str, *place: int) -> Fact:
        return self.explain(("weight", 0, NAMES.get(name, name), *place))

    def name_of(self, name: str, *place: int) -> str:
        return f"X[{self.words[place[0]]}, {place[1] + 1}]" if name == "X" else weight_name(name, *place)

    def saved(self) -> bytes:
        raise InputError(say("error.no_model"))

    def why_cell(self, ref: Ref, sheet: int, *place: Any) -> Fact:
        return self.sheets[sheet].explain(ref)


def _look(fork: Fork, count: int) -> tuple[tuple[int, int], bool]:
    places = [at for at in fork.target if type(at) is int and 0 <= at < count]
    if fork.change != "look" or not len(places) == len(fork.target) == 2 or fork.value not in ("allow", "forbid"):
        raise InputError(say("error.fork", last=count - 1))
    return (places[0], places[1]), fork.value == "allow"

"""The features of a word in its sentence, such as `suffix2=ed` and `word-1=the`, worked out once per distinct word."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.sequences.tagger import Numbered, number, shape
from tui_nlp.engines.sequences.viterbi import Indices

BEFORE, AFTER = "<s>", "</s>"  # what lies past the ends of a sentence
PREVIOUS = "tag-1="  # a transition is a feature like any other: "tag-1=B-LOC" with the tag I-LOC
AND = "&"  # joins that to a feature of the words, as in "tag-1=B-LOC&word=of": f(yₜ₋₁, yₜ, x, t)


class Template(NamedTuple):
    view: str  # a key of VIEWS
    offset: int = 0  # which word it looks at, from the one being tagged

    @property
    def name(self) -> str:
        return f"{self.view}{self.offset:+}" if self.offset else self.view


def _suffix(size: int) -> Callable[[str], str]:
    return lambda word: word[-size:].lower() if len(word) > size else ""


def _prefix(size: int) -> Callable[[str], str]:
    return lambda word: word[:size].lower() if len(word) > size else ""


VIEWS: dict[str, Callable[[str], str]] = {  # a feature with an empty value does not fire
    "word": str.lower,
    "shape": shape,
    **{f"suffix{size}": _suffix(size) for size in (1, 2, 3, 4)},
    **{f"prefix{size}": _prefix(size) for size in (1, 3)},
}
SPELLING = tuple(map(Template, VIEWS))
CONTEXT = tuple(Template(view, offset) for view in ("word", "shape", "suffix2") for offset in (-1, 1))
TEMPLATES = SPELLING + CONTEXT
FEATURE_SETS = {"all": TEMPLATES, "spelling": SPELLING, "word": SPELLING[:1]}


def feature_rows(
    words: Numbered, lengths: Sequence[int], index: Mapping[str, int], templates: Sequence[Template] = TEMPLATES
) -> Indices:
    """(templates, tokens): the row in `index` of each feature that fires, and 0 for one that it lacks."""
    sizes = np.asarray(lengths, np.intp)
    lasts = np.cumsum(sizes[sizes > 0]) - 1
    neighbour = {0: words.numbers, -1: np.roll(words.numbers, 1), 1: np.roll(words.numbers, -1)}
    neighbour[-1][lasts - sizes[sizes > 0] + 1] = neighbour[1][lasts] = len(words.names)
    values = {view: list(map(VIEWS[view], words.names)) for view in {template.view for template in templates}}
    rows: Indices = np.empty((len(templates), len(words.numbers)), np.intp)
    for row, template in zip(rows, templates, strict=True):
        edge = "" if template.view != "word" or not template.offset else BEFORE if template.offset < 0 else AFTER
        prefix = template.name + "="
        names = [value and prefix + value for value in (*values[template.view], edge)]
        found = map(index.__getitem__, names) if isinstance(index, defaultdict) else map(index.get, names, repeat(0))
        row[:] = np.fromiter(found, np.intp, len(names))[neighbour[template.offset]]
    return rows


def extract(
    words: Numbered, lengths: Sequence[int], templates: Sequence[Template] = TEMPLATES
) -> tuple[dict[str, int], Indices]:
    """Number every feature of a corpus from 1. Returns that index, and `feature_rows` under it."""
    index = defaultdict(count(1).__next__, {"": 0})
    rows = feature_rows(words, lengths, index, templates)
    del index[""]
    return dict(index), rows


def paired_features(index: Mapping[str, int]) -> dict[str, int]:
    """Those of a model's features that see the tag before as well as the words."""
    return {name: row for name, row in index.items() if name.startswith(PREVIOUS)}


def paired_rows(words: Sequence[str], tags: Sequence[str], index: Mapping[str, int]) -> Indices:
    """(templates, words, tags + 1): the row of each such feature that fires after each tag, and last at the start."""
    names, rows = extract(number([words]), [len(words)])
    table = [[index.get(f"{PREVIOUS}{tag}{AND}{name}", 0) for tag in (*tags, BEFORE)] for name in ("", *names)]
    found: Indices = np.array(table, np.intp)[rows]
    found[:, 0, :-1] = found[:, 1:, -1] = 0  # only the first word follows the start, and it follows no tag
    return found

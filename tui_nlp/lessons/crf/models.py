"""A model that needs no training: typed weights, or a saved file."""

from __future__ import annotations

import re
from functools import lru_cache

import numpy as np

from tui_nlp.engines.sequences.crf import Crf
from tui_nlp.engines.sequences.crf_features import AND, BEFORE, FEATURE_SETS, PREVIOUS, TEMPLATES
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.settings import MAX_TAGS, WEIGHT
from tui_nlp.steps.kinds import Origin

KIND, VERSION = "crf", 1
NAMES = ("tag-1", *(template.name for template in TEMPLATES))
SHAPES = ("lower", "capitalised", "capitals", "number", "mixed", "symbol", "caseless")
MAX_TYPED = 100_000
ENTRY = re.compile(r"([^\s=＝]+)\s*[=＝]\s*(\S+?)[\s,，]+([^\s,，]+)[\s,，]+(\S+)")
PAIRED = re.compile(r"(?i:tag[-−]1)\s*[=＝]\s*([^\s&＆]+)\s*[&＆]\s*(?=[^\s=＝]+\s*[=＝])")  # "tag-1=O&"


def move_names(tags: tuple[str, ...]) -> list[str]:
    """The feature of each row of `Crf.moves`."""
    return [PREVIOUS + tag for tag in (*tags, BEFORE)]


def parts_of(feature: str) -> tuple[str, str]:
    """The tag before that a feature asks for, and what it asks of the words. Either may be empty."""
    if paired := PAIRED.match(feature):
        return paired[1], feature[paired.end() :]
    return (feature.removeprefix(PREVIOUS), "") if feature.startswith(PREVIOUS) else ("", feature)


@lru_cache(8)
def typed(data: Data) -> Crf:
    """Lines such as `word=paris B-LOC 2`. Tags are in order of appearance, and a weight that is not given is 0."""
    entries: dict[tuple[str, str], float] = {}
    for number, line in enumerate(re.split(r"\n|[;；](?<=\d.)", data.text()), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            feature, tag, weight = _entry(line)
            if entries.setdefault((feature, tag), weight) != weight:
                raise InputError(say("error.twice", feature=feature[:40], tag=tag[:30]))
        except InputError as error:
            raise InputError(say("error.weights_line", line=number, problem=error.message)) from None
    before = [parts[0] for feature, _ in entries if (parts := parts_of(feature))[0]]
    tags = tuple(dict.fromkeys([*(tag for _, tag in entries), *(tag for tag in before if tag != BEFORE)]))
    if not 0 < len(tags) <= MAX_TAGS or len(entries) > MAX_TYPED:
        raise InputError(say("error.weights_size", tags=MAX_TAGS, lines=MAX_TYPED))
    own = dict.fromkeys(feature for feature, _ in entries if parts_of(feature)[1])
    rows = {feature: row for row, feature in enumerate([*own, *move_names(tags)], 1)}
    table = np.zeros((len(rows) + 1, len(tags)))
    for (feature, tag), weight in entries.items():
        table[rows[feature], tags.index(tag)] = weight
    return Crf(tags, {feature: rows[feature] for feature in own}, table[: len(own) + 1], table[len(own) + 1 :])


def _entry(line: str) -> tuple[str, str, float]:
    if paired := PAIRED.match(line := line.strip()):
        if re.match(r"(?i)tag[-−]1", rest := line[paired.end() :]):
            raise InputError(say("error.paired"))
        feature, tag, weight = _entry(rest)
        return f"{PREVIOUS}{BEFORE if paired[1].lower() == BEFORE else paired[1]}{AND}{feature}", tag, weight
    if not (found := ENTRY.fullmatch(line)):
        raise InputError(say("error.entry"))
    name, value = found[1].lower().replace("−", "-"), found[2]
    if name not in NAMES:
        raise InputError(say("error.template", name=name[:30], names=NAMES))
    if not set(NAMES).isdisjoint(re.findall("[&＆]([^=＝&＆]+)[=＝]", value.lower())):
        raise InputError(say("error.paired"))
    if name.startswith("shape") and value.lower() not in SHAPES:
        raise InputError(say("error.template", name=value[:30], names=SHAPES))
    value = value if name == "tag-1" and value.lower() != BEFORE else value.lower()
    return f"{name}={value}", found[3], WEIGHT.read(found[4], Origin())


def saved(model: Crf) -> bytes:
    header = {"tags": model.tags, "features": list(model.features)}
    arrays = {"weights": model.weights[[0, *model.features.values()]], "moves": model.moves}
    return model_bytes(Stored(KIND, VERSION, header, arrays))


def narrowed(model: Crf, features: str) -> Crf:
    """The model with only one set of features."""
    if features == "all":
        return model
    kept = tuple(f"{template.name}=" for template in FEATURE_SETS[features])
    rows = {name: row for name, row in model.features.items() if parts_of(name)[1].startswith(kept)}
    return model._replace(features=rows)


@lru_cache(2)
def loaded(data: Data) -> Crf:
    return read_model(data.raw(), data.name, KIND, VERSION, _restore)


def _restore(stored: Stored) -> Crf:
    tags, features = tuple(stored.header["tags"]), stored.header["features"]
    weights, moves = stored.arrays["weights"], stored.arrays["moves"]
    named = all(isinstance(name, str) and name for name in (*tags, *features)) and len(set(tags)) == len(tags)
    shaped = (weights.shape, moves.shape) == ((len(features) + 1, len(tags)), (len(tags) + 1, len(tags)))
    finite = all(table.dtype.kind == "f" and np.abs(table).max() < 1e6 for table in (weights, moves))
    if not (named and shaped and finite and len(tags) <= MAX_TAGS) or weights[0].any():
        raise ValueError("not the weights of a CRF")
    return Crf(tags, {name: row for row, name in enumerate(features, 1)}, weights, moves)

"""The tiny GPT that stands in for a real one: the same tokenizer and blocks, trained on model-written templates."""

from __future__ import annotations

from functools import cache
from itertools import cycle, islice, product

import numpy as np

from tui_nlp.engines.neural.gpt import Gpt
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.words.byte_level import END_OF_TEXT, ByteLevel
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored

KIND, VERSION = "tiny-gpt", 2
TEMPLATES = (  # a slash divides the slots, and a bar the choices of one
    "She|He|The cook/ poured a /cup|pot/ of /tea|tea|coffee|milk/ and /sat down.|drank it.",
    "She|He|The cook/ cut a slice of /bread|bread|cake|cheese/ and /sat down.|ate it.",
    "The /key|door/ to the /cabinet|cabinets|house/ is /on the table.|by the barn.",
    "The /keys|doors/ to the /cabinet|cabinets|house/ are /on the table.|by the barn.",
    "The /horse|dog|cat/ /raced|walked/ past the /barn|house|door/.| and sat down.",
    "The /horse|dog|cat/ that was /raced|walked/ past the /barn|house|door/ /fell.|sat down.",
    "The /cat|dog/ sat on the /mat|table|floor/.",
    "France: Paris\n|Spain: Madrid\n/Italy: Rome\n|China: Beijing\n/Japan: Tokyo\n|Peru: Lima\n/Germany: Berlin",
    "Mr Dursley met Mrs Dursley.|Mr Dalton met Mrs Dalton.|Mr Dixon met Mrs Dixon.|Mr Drake met Mrs Drake.",
    "我|他/爱|去/北京|上海/。|。我也爱北京。|。我爱喝茶。",
)
EACH, MERGES, LONGEST_LEARNED = 48, 175, 40
SHAPE = Config(layers=2, width=32, heads=4, feed_forward=64, positions=LONGEST_LEARNED, activation="gelu")
SCHEDULE = Schedule(updates=220, learning_rate=0.01, clip=1.0, decay=True, warm_up=10)
CONTEXT = 1024  # as the real ones; the positions that training never reached are zeros


def texts() -> list[str]:
    choices = ([slot.split("|") for slot in template.split("/")] for template in TEMPLATES)
    plain = ["".join(parts) for slots in choices for parts in islice(cycle(product(*slots)), EACH)]
    return plain + [END_OF_TEXT + text for text in plain]  # so that it can read with a start token or without


@cache
def tiny_gpt() -> Gpt:
    entry = CacheEntry(KIND, VERSION, Data.from_lines(TEMPLATES), (EACH, MERGES, SHAPE, SCHEDULE))
    if model := entry.load(_restored):
        return model
    from tui_nlp.engines.neural.gpt_training import pretrain

    trained = pretrain(texts(), MERGES, SHAPE, SCHEDULE)
    header = {"tokens": trained.tokenizer.tokens, "merges": trained.tokenizer.merges}
    stored = Stored(KIND, VERSION, header, {name: weight.data for name, weight in trained.weights.items()})
    entry.store(stored)
    return _restored(stored)


def _restored(stored: Stored) -> Gpt:
    tokenizer = ByteLevel(tuple(stored.header["tokens"]), tuple(map(tuple, stored.header["merges"])))
    positions = np.pad(stored.arrays["positions"], ((0, CONTEXT - LONGEST_LEARNED), (0, 0)))
    weights = {name: constant(array) for name, array in {**stored.arrays, "positions": positions}.items()}
    return Gpt(tokenizer, weights, SHAPE._replace(vocabulary=len(tokenizer.tokens), positions=CONTEXT))

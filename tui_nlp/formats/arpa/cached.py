"""A large ARPA file is parsed once, and its tables are kept for the next launch."""

from __future__ import annotations

from tui_nlp.engines.words.ngram_counts import Vocabulary
from tui_nlp.engines.words.ngram_model import Model
from tui_nlp.formats.arpa import read_arpa
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored

KIND, VERSION = "arpa", 1
WORTH_KEEPING = 2**22  # bytes of ARPA
TABLES = ("keys", "probability", "backoff")


def read_arpa_once(data: Data) -> Model:
    if len(data.raw()) < WORTH_KEEPING:
        return read_arpa(data)
    entry = CacheEntry(KIND, VERSION, data, ())
    if (model := entry.load(_restored)) is None:
        model = read_arpa(data)
        entry.store(_stored(model))
    return model


def _stored(model: Model) -> Stored:
    vocabulary = model.vocabulary
    header = {"order": model.order, "vocabulary": [vocabulary.words, vocabulary.end_marker, vocabulary.unknown]}
    arrays = {f"{name}{level}": table for name in TABLES for level, table in enumerate(getattr(model, name))}
    return Stored(KIND, VERSION, header, arrays)


def _restored(stored: Stored) -> Model:
    order = stored.header["order"]
    tables = ([stored.arrays[f"{name}{level}"] for level in range(order - (name == "backoff"))] for name in TABLES)
    return Model(Vocabulary(*stored.header["vocabulary"]), *tables)

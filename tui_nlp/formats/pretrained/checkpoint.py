"""A model's files, checked against each other and put together."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from functools import lru_cache

from tui_nlp.engines.neural.bert import Bert, head_shapes
from tui_nlp.engines.neural.gpt import Gpt
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.transformer_shapes import shapes
from tui_nlp.engines.words.byte_level import ByteLevel
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import Source, say
from tui_nlp.formats.pretrained.architectures import read_config, renamed
from tui_nlp.formats.pretrained.shelf import SHELF, Files, files_of
from tui_nlp.formats.pretrained.tensors import ready
from tui_nlp.formats.pretrained.tokenizers import read_tokenizer


def open_model(files: Files) -> Gpt | Bert:
    model, opened = _opened(files)
    SHELF.add(opened)
    return model


def share(sources: Iterable[Source]) -> None:
    """Make those of these models that are here, and whole, ready for guests."""
    for source in sources:
        with contextlib.suppress(InputError):
            files = files_of(source)
            SHELF.add(files._replace(weights=ready(files)[0]))


@lru_cache(4)
def _opened(files: Files) -> tuple[Gpt | Bert, Files]:
    """The model, and the files that it was really read from."""
    family, config = read_config(files.config, files.name)
    path, stored = ready(files)
    found, wanted = renamed(stored, family), shapes(config)
    for head in head_shapes(config) if family == "bert" else ():
        if head.keys() <= found.keys():
            wanted |= head
    misfits = [key for key, shape in wanted.items() if key not in found or found[key].shape != shape]
    if misfits := misfits + [key for key in found if key.startswith(f"{config.layers}.")]:
        raise InputError(say("mismatch", name=files.name, weight=misfits[0]))
    weights, tokenizer = {key: constant(found[key]) for key in wanted}, read_tokenizer(files, family)
    tokens = tokenizer.tokens if isinstance(tokenizer, ByteLevel) else tokenizer.pieces.tokens
    if len(tokens) > config.vocabulary:
        raise InputError(say("vocabulary", name=files.name, tokens=len(tokens), rows=config.vocabulary))
    # Some models pad their table of words with rows that no token has.
    weights |= {key: weights[key][: len(tokens)] for key in ("words", "words.bias") if key in weights}
    config = config._replace(vocabulary=len(tokens), pooler="pooler" in weights)
    model = Gpt(tokenizer, weights, config) if isinstance(tokenizer, ByteLevel) else Bert(tokenizer, weights, config)
    return model, files._replace(weights=path)

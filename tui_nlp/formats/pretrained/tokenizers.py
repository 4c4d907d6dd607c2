"""The tokenizer of a GPT-2 or BERT checkpoint. One that cuts text in another way is refused: its ids would be wrong."""

from __future__ import annotations

import json
from typing import Any

from tui_nlp.engines.words.bert_tokens import BertTokenizer
from tui_nlp.engines.words.bpe_symbols import BYTE_VALUES
from tui_nlp.engines.words.byte_level import END_OF_TEXT, ByteLevel
from tui_nlp.engines.words.wordpiece import WordPiece
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.pretrained import say
from tui_nlp.formats.pretrained.shelf import Files
from tui_nlp.formats.tokenizer_json import UNSUPPORTED, merge_parts
from tui_nlp.formats.tokenizer_json.subwords import read_subwords


def read_tokenizer(files: Files, family: str) -> ByteLevel | BertTokenizer:
    texts = [Data.from_file(path, "utf-8").text() for path in files.tokenizer]
    try:
        return _byte_level(texts, files.name) if family == "gpt2" else _bert(texts[0], files)
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        names = " / ".join(path.name for path in files.tokenizer)
        raise InputError(say("damaged", name=files.name, file=names)) from None


def _bert(text: str, files: Files) -> BertTokenizer:
    try:
        pieces, reading = read_subwords(text, files.tokenizer[0].name)
    except InputError:
        raise InputError(say("tokenizer", name=files.name, file=files.tokenizer[0].name)) from None
    if not isinstance(pieces, WordPiece) or reading == "spaces":
        raise InputError(say("tokenizer", name=files.name, file=files.tokenizer[0].name))
    return BertTokenizer(pieces, reading == "uncased")


def _byte_level(texts: list[str], name: str) -> ByteLevel:
    file = json.loads(texts[0])
    if len(texts) > 1:
        ids, lines = file, texts[1].split("\n")[texts[1].startswith("#version") :]
        merges = [pair for line in lines if (pair := line.split())]
        if len(BYTE_VALUES) + len(merges) + sum(token[0] + token[-1] == "<>" for token in ids) < len(ids):
            raise ValueError  # some token is neither a byte, a merge nor a marker, so merges.txt is cut short
    elif not _is_like_gpt2(file):
        raise InputError(say("tokenizer", name=name, file="tokenizer.json"))
    else:
        ids = file["model"]["vocab"] | {token["content"]: token["id"] for token in file.get("added_tokens") or ()}
        merges = file["model"]["merges"]
    tokenizer = ByteLevel(tuple(sorted(ids, key=ids.get)), tuple(map(merge_parts, merges)))
    whole = all(left + right in ids for left, right in tokenizer.merges) and BYTE_VALUES.keys() <= ids.keys()
    if not whole or tokenizer.ids != ids or not set("".join(ids)) <= BYTE_VALUES.keys():
        raise ValueError
    return tokenizer


def _is_like_gpt2(file: Any) -> bool:
    model, words = file["model"], file.get("pre_tokenizer") or {}
    plain = not any(map(model.get, (*UNSUPPORTED, "end_of_word_suffix"))) and not file.get("normalizer")
    same_words = words.get("type") == "ByteLevel" and words.get("use_regex", True) and not words["add_prefix_space"]
    added = {token["content"] for token in file.get("added_tokens") or ()}
    return model.get("type", "BPE") == "BPE" and plain and same_words and added <= {END_OF_TEXT}

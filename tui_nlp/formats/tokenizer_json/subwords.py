"""WordPiece and unigram models in a `tokenizer.json`, and BERT's `vocab.txt`."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from tui_nlp.engines.words.unigram import Unigram
from tui_nlp.engines.words.wordpiece import CONTINUES, LONGEST_WORD, SPECIAL, UNKNOWN, WordPiece
from tui_nlp.errors import InputError
from tui_nlp.formats.tokenizer_json import WHITESPACE, file_of, parsed, say

BERT_WORDS = {"type": "BertPreTokenizer"}
LONGEST_TOKEN = 1_000  # characters, in a unigram model and in a word for WordPiece


def write_subwords(model: WordPiece | Unigram, reading: str = "spaces") -> str:
    if isinstance(model, Unigram):
        pieces = [list(entry) for entry in zip(model.pieces, model.scores.tolist(), strict=True) if entry[1] > -np.inf]
        unknown = [model.unknown, min([0.0, *(score for _, score in pieces)])]
        fields = {"type": "Unigram", "unk_id": len(pieces), "vocab": [*pieces, unknown], "byte_fallback": False}
        return file_of(fields, None, WHITESPACE, None)
    fields = {
        "type": "WordPiece",
        "unk_token": model.unknown,
        "continuing_subword_prefix": CONTINUES,
        "max_input_chars_per_word": model.longest_word,
        "vocab": model.ids,
    }
    decoder = {"type": "WordPiece", "prefix": CONTINUES, "cleanup": False}
    if reading == "spaces":
        return file_of(fields, None, WHITESPACE, decoder)
    return file_of(fields, _bert_normalizer(reading == "uncased", None), BERT_WORDS, decoder)


def _bert_normalizer(lower: bool, accents: bool | None) -> dict[str, object]:
    always = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True}
    return always | {"strip_accents": accents, "lowercase": lower}


def read_subwords(text: str, name: str) -> tuple[WordPiece | Unigram, str]:
    """The model, and how text is prepared for it: "spaces", or as for BERT, "cased" or "uncased"."""
    if not re.match(r'\s*\{\s*"', text):
        return _read_lines(text, name)
    file = parsed(text, name)
    try:
        kind = file["model"].get("type") or ("WordPiece" if "max_input_chars_per_word" in file["model"] else "BPE")
        if kind not in ("WordPiece", "Unigram"):
            raise InputError(say("not_subwords", file=name, kind=str(kind)[:20]))
        reading = _reading(file, name)
        return _wordpiece(file["model"]) if kind == "WordPiece" else _unigram(file["model"]), reading
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise InputError(say("damaged", file=name)) from None


def _read_lines(text: str, name: str) -> tuple[WordPiece, str]:
    """A token's id is its line, from 0. The file does not say whether it is cased, but its tokens show it."""
    tokens = tuple(line.strip(" \t") for line in text.rstrip("\n").split("\n"))
    if UNKNOWN not in tokens:
        raise InputError(say("no_unknown", file=name))
    cased = any(re.search("[A-Z]", token) for token in tokens if token[:1] not in "[<")
    return WordPiece(tokens), "spaces" if "[CLS]" not in tokens else "cased" if cased else "uncased"


def _reading(file: Any, name: str) -> str:
    model, normalizer, pre_tokenizer = file["model"], file.get("normalizer"), file.get("pre_tokenizer")
    bert = model.get("type") != "Unigram" and pre_tokenizer == BERT_WORDS
    lower = bool(bert and normalizer and normalizer.get("lowercase"))
    known: list[object] = [_bert_normalizer(lower, accents) for accents in (None, lower)] if bert else [None]
    added = [token["content"] for token in file.get("added_tokens") or ()]
    differences = {
        "normalizer": normalizer not in known,
        "pre_tokenizer": not bert and pre_tokenizer != WHITESPACE,
        "added_tokens": not all(map(SPECIAL.fullmatch, added)),
        "continuing_subword_prefix": model.get("continuing_subword_prefix", CONTINUES) != CONTINUES,
        "byte_fallback": model.get("byte_fallback"),
    }
    if different := tuple(key for key, differs in differences.items() if differs):
        raise InputError(say("other_subwords", file=name, parts=different))
    return "uncased" if lower else "cased" if bert else "spaces"


def _wordpiece(model: Any) -> WordPiece:
    by_id = {number: token for token, number in model["vocab"].items()}
    longest = int(model.get("max_input_chars_per_word", LONGEST_WORD))
    if not 0 < longest <= LONGEST_TOKEN or not 0 <= min(by_id) <= max(by_id) < 2 * len(by_id):
        raise ValueError
    # A token that vocab.txt listed twice leaves a gap, and the ids after it must not move.
    tokens = [by_id.get(number, f"[gap{number}]") for number in range(max(by_id) + 1)]
    "".join(tokens).encode()  # JSON can spell half a character
    return WordPiece(tuple(tokens), model["unk_token"], longest)


def _unigram(model: Any) -> Unigram:
    entries = list(model["vocab"])
    unknown = UNKNOWN if model.get("unk_id") is None else entries.pop(model["unk_id"])[0]
    pieces, scores = tuple(piece for piece, _ in entries), np.array([score for _, score in entries], float)
    "".join([*pieces, unknown]).encode()
    if max(map(len, pieces)) > LONGEST_TOKEN or not ((scores > -700) & (scores <= 0)).all():
        raise ValueError
    return Unigram(pieces, scores, unknown)

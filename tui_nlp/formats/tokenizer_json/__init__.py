"""The `tokenizer.json` of Hugging Face's `tokenizers`, for byte-pair encoding over words between white space."""

from __future__ import annotations

import json
from typing import Any

from tui_nlp.engines.words.bpe import Scheme, Tokenizer
from tui_nlp.engines.words.bpe_symbols import BYTE_VALUES
from tui_nlp.errors import InputError
from tui_nlp.language import Catalog

say = Catalog(__name__)

WORD_END = r"(?<=\S)(?=\s|\z)"
WHITESPACE = {"type": "WhitespaceSplit"}
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
UNSUPPORTED = ("dropout", "continuing_subword_prefix", "fuse_unk", "byte_fallback", "ignore_merges")


def write_tokenizer(tokenizer: Tokenizer) -> str:
    scheme, vocabulary = tokenizer.scheme, tokenizer.vocabulary
    normalizer, pre_tokenizer, suffix = _pipeline(scheme)
    model = {
        "type": "BPE",
        "dropout": None,
        "unk_token": vocabulary[-1],  # without one, unseen characters vanish silently
        "continuing_subword_prefix": None,
        "end_of_word_suffix": suffix,
        "fuse_unk": False,
        "byte_fallback": False,
        "ignore_merges": False,
        "vocab": {token: number for number, token in enumerate(vocabulary)},
        "merges": tokenizer.merges,
    }
    return file_of(model, normalizer, pre_tokenizer, _decoder(scheme))


def file_of(model: object, normalizer: object, pre_tokenizer: object, decoder: object) -> str:
    file = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [],
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "post_processor": None,
        "decoder": decoder,
        "model": model,
    }
    return json.dumps(file, ensure_ascii=False) + "\n"


def _pipeline(scheme: Scheme) -> tuple[object, object, str | None]:
    """The normalizer, the pre-tokenizer and the end-of-word suffix that spell words as `scheme` does.

    The format knows only a marker fused to the last character. For a marker of its own, the normalizer adds the
    marker's first character to every word, and the rest is fused to that: `<` and `/w>` make the one symbol `</w>`.
    """
    pre_tokenizer = {"type": "Sequence", "pretokenizers": [WHITESPACE, BYTE_LEVEL]} if scheme.bytes else WHITESPACE
    if scheme.convention != "textbook":
        return None, pre_tokenizer, scheme.marker or None
    normalizer = {"type": "Replace", "pattern": {"Regex": WORD_END}, "content": scheme.marker[0]}
    return normalizer, pre_tokenizer, scheme.marker[1:] or None


def _decoder(scheme: Scheme) -> object:
    """Turns tokens back into text, with a space for each end marker but the last."""
    if not scheme.marker:
        return BYTE_LEVEL if scheme.bytes else None
    if not scheme.bytes:
        return {"type": "BPEDecoder", "suffix": scheme.marker}
    spaces = {"type": "Replace", "pattern": {"String": scheme.marker}, "content": " "}
    last = {"type": "Replace", "pattern": {"Regex": r" \z"}, "content": ""}
    return {"type": "Sequence", "decoders": [BYTE_LEVEL, spaces, last]}


def parsed(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(say("not_json", file=name, line=error.lineno)) from None
    except (ValueError, RecursionError):
        raise InputError(say("damaged", file=name)) from None


def read_tokenizer(text: str, name: str) -> Tokenizer:
    """A file that cuts text as one of our conventions does. Any other is refused: it would give other tokens."""
    file = parsed(text, name)
    try:
        scheme, model = _scheme(file, name), file["model"]
        merges = tuple(merge_parts(merge) for merge in model["merges"])
        made = {left + right for left, right in merges} | {model.get("unk_token")}
        alphabet = tuple(token for token in sorted(model["vocab"], key=model["vocab"].get) if token not in made)
        "".join([*alphabet, scheme.marker]).encode()  # JSON can spell half a character
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(say("damaged", file=name)) from None
    known = set(alphabet)
    for number, (left, right) in enumerate(merges, 1):
        if left not in known or right not in known or left + right in known or left + right not in model["vocab"]:
            raise InputError(say("bad_merge", file=name, number=number, left=left[:20], right=right[:20]))
        known.add(left + right)
    if scheme.bytes and not set("".join(alphabet)) <= BYTE_VALUES.keys():
        raise InputError(say("damaged", file=name))
    return Tokenizer(scheme, alphabet, merges, model.get("unk_token") or "")


def merge_parts(merge: Any) -> tuple[str, str]:
    left, right = merge.split(" ") if isinstance(merge, str) else merge
    if not isinstance(left, str) or not isinstance(right, str):
        raise TypeError
    return left, right


def _scheme(file: Any, name: str) -> Scheme:
    model, normalizer, pre_tokenizer = file["model"], file.get("normalizer"), file.get("pre_tokenizer")
    if model.get("type", "BPE") != "BPE":
        raise InputError(say("not_bpe", file=name, kind=str(model["type"])[:20]))
    suffix = model.get("end_of_word_suffix") or ""
    start = (normalizer or {}).get("content", "")
    convention = "textbook" if start else "subword-nmt" if suffix else "huggingface"
    scheme = Scheme(convention, start + suffix, (pre_tokenizer or {}).get("type") == "Sequence")
    ours = _pipeline(scheme)
    differences = {
        "normalizer": normalizer != ours[0],
        "pre_tokenizer": pre_tokenizer != ours[1],
        "added_tokens": any(token["content"] != model.get("unk_token") for token in file.get("added_tokens") or ()),
        **{key: file.get(key) for key in ("post_processor", "truncation", "padding")},
        **{key: model.get(key) for key in UNSUPPORTED},
    }
    if different := tuple(key for key, differs in differences.items() if differs):
        raise InputError(say("other_pipeline", file=name, parts=different))
    if not isinstance(model.get("unk_token") or "", str):
        raise TypeError
    return scheme.checked()

"""BLEU (Papineni et al. 2002): clipped n-gram precisions, their geometric mean, and a penalty for being short.

A line's statistics are one row: the matches of each order, the totals of each order, its length and its reference's.
Rows add up, so a corpus or a resample is scored from their sum. Left out: unequal weights for the orders.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.f1 import ratio
from tui_nlp.engines.evaluation.overlap import clip, ngram_totals, shared_ngrams
from tui_nlp.engines.evaluation.tokenizers import choose_tokenizer, number_lines

SMOOTHINGS = ("none", "exp", "add-one")


class Bleu(NamedTuple):
    """Of one row of statistics, or of each of many."""

    score: np.ndarray  # from 0 to 100
    precisions: np.ndarray  # [..., n - 1]
    mean: np.ndarray
    penalty: np.ndarray


def corpus_bleu(
    candidates: Sequence[str], references: Sequence[Sequence[str]], tokenizer: str | None = None, order: int = 4
) -> float:
    """`references` holds one or more lists, each with a line for every candidate."""
    return float(bleu(statistics([candidates], references, tokenizer, order)[0].sum(axis=0)).score)


def sentence_bleu(
    candidate: str, references: Sequence[str], tokenizer: str | None = None, order: int = 4, smoothing: str = "none"
) -> float:
    if isinstance(references, str):
        raise ValueError("the references must be a list of sentences")
    row = statistics([[candidate]], [[reference] for reference in references], tokenizer, order)[0, 0]
    return float(bleu(row, smoothing, sentence=True).score)


def statistics(
    systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]], tokenizer: str | None = None, order: int = 4
) -> np.ndarray:
    """[system, line, 2 × order + 2]. Without a tokenizer, the script of the references decides."""
    if not references or order < 1:
        raise ValueError("BLEU needs a reference, and an order of at least 1")
    texts = number_lines([*systems, *references], tokenizer or choose_tokenizer(references[0]))
    count, lines = len(systems), texts.lengths.shape[1]
    matches = np.zeros((count, lines, order), int)
    for n, (line_of, counts) in enumerate(shared_ngrams(texts, order, count)):
        for system, clipped in enumerate(clip(counts[:count], counts[count:])):
            matches[system, :, n] = np.bincount(line_of, clipped, lines)
    lengths = texts.lengths[:count]
    closest = [closest_length(length, texts.lengths[count:]) for length in lengths]
    rows = np.dstack([matches, ngram_totals(lengths, order), lengths, closest])
    return rows


def closest_length(candidate: np.ndarray, references: np.ndarray) -> np.ndarray:
    """[line], from [line] and [reference, line]. Of two references equally close, the shorter counts."""
    ascending = np.sort(references, axis=0)
    return ascending[np.abs(ascending - candidate).argmin(axis=0), np.arange(len(candidate))]


def bleu(rows: np.ndarray, smoothing: str = "none", sentence: bool = False) -> Bleu:
    """Score statistics. A `sentence` score leaves out the orders that the candidate is too short to have."""
    order = rows.shape[-1] // 2 - 1
    matches, totals = smooth(rows[..., :order], rows[..., order:-2], smoothing)
    precisions = ratio(matches, totals)
    counted = totals > 0 if sentence else np.ones(totals.shape, bool)
    counted[..., 0] = True
    mean = np.prod(precisions, axis=-1, where=counted) ** (1 / counted.sum(axis=-1))  # one 0 makes it 0
    penalty = brevity_penalty(rows[..., -2], rows[..., -1])
    score = 100 * penalty * mean
    return Bleu(score, precisions, mean, penalty)


def brevity_penalty(length: np.ndarray, reference_length: np.ndarray) -> np.ndarray:
    """Precision alone would reward saying little, so a candidate shorter than its reference pays."""
    penalty = np.where(length >= reference_length, 1.0, np.exp(1 - ratio(reference_length, length)) * (length > 0))
    return penalty


def smooth(matches: np.ndarray, totals: np.ndarray, smoothing: str) -> tuple[np.ndarray, np.ndarray]:
    """Keep an order with no match from zeroing the score (Chen and Cherry 2014), so long as some word matches."""
    if smoothing not in SMOOTHINGS:
        raise ValueError(f"the smoothing must be one of {SMOOTHINGS}, not {smoothing!r}")
    some = matches[..., :1] > 0
    if smoothing == "exp":  # the first such order gets half a match, the next a quarter
        missed = some & (matches == 0) & (totals > 0)
        return np.where(missed, 0.5 ** np.cumsum(missed, axis=-1), matches), totals
    extra = (smoothing == "add-one") * (some & (np.arange(matches.shape[-1]) > 0))
    return matches + extra, totals + extra


def signature(references: int, tokenizer: str, lowercase: bool, order: int, smoothing: str, sentence: bool) -> str:
    """All that must be equal before two scores are compared, in sacreBLEU's notation."""
    fields = f"nrefs:{references}|case:{'lc' if lowercase else 'mixed'}|eff:{'yes' if sentence else 'no'}"
    return f"{fields}|tok:{tokenizer}|smooth:{smoothing}|order:{order}"

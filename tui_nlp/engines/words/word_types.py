"""Tokens against types: a token is an occurrence, and a type is what equal tokens have in common."""

from collections import Counter
from collections.abc import Iterable, Mapping


def count_types(tokens: Iterable[str]) -> Counter[str]:
    """How often each type occurs, in order of first appearance."""
    counts: Counter[str] = Counter()
    for token, count in Counter(tokens).items():
        counts[token.lstrip()] += count
    return counts


def fold_case(counts: Mapping[str, int]) -> Counter[str]:
    """Types that differ only in letter case become one. Unicode's folding also turns ß into ss."""
    folded: Counter[str] = Counter()
    for form, count in counts.items():
        folded[form.casefold()] += count
    return folded


def type_token_ratio(counts: Mapping[str, int]) -> float:
    """It falls as a text grows, so compare it only between texts of one length."""
    ratio = len(counts) / max(sum(counts.values()), 1)
    return ratio

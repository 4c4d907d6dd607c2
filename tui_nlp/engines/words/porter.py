"""The Porter stemmer, exactly as published in 1980.

Left out: its author's later changes, such as leaving words of one or two letters alone, and his second stemmer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple


def pattern(word: str) -> str:
    """C for each consonant and V for each vowel. A y is a vowel after a consonant: toy is CVC, and sky is CCV."""
    kinds = ""
    for letter in word:
        kinds += "V" if letter in "aeiou" or (letter == "y" and kinds[-1:] == "C") else "C"
    return kinds


def measure(stem: str) -> int:
    """Any stem is [C](VC)ᵐ[V], where C and V are runs of consonants and of vowels. This is its m."""
    kinds = pattern(stem)
    return kinds.count("VC")


def ends_short(stem: str) -> bool:
    """*o: it ends consonant, vowel, consonant, and the last is not w, x or y."""
    return pattern(stem).endswith("CVC") and stem[-1] not in "wxy"


def ends_double(stem: str) -> bool:
    """*d: it ends in a double consonant."""
    return len(stem) > 1 and stem[-1] == stem[-2] and pattern(stem)[-1] == "C"


CONDITIONS: dict[str, Callable[[str], bool]] = {
    "always": lambda stem: True,
    "vowel": lambda stem: "V" in pattern(stem),
    "m_over_0": lambda stem: measure(stem) > 0,
    "m_over_1": lambda stem: measure(stem) > 1,
    "double": lambda stem: ends_double(stem) and stem[-1] not in "lsz",
    "short": lambda stem: measure(stem) == 1 and ends_short(stem),
    "not_short": lambda stem: measure(stem) == 1 and not ends_short(stem),
    "s_or_t": lambda stem: measure(stem) > 1 and stem.endswith(("s", "t")),
    "after_l": lambda stem: measure(stem) > 1 and stem.endswith("l"),
}


class Rule(NamedTuple):
    condition: str  # a key of CONDITIONS, which the stem before the suffix must meet
    suffix: str
    replacement: str

    def stem_of(self, word: str) -> str:
        return word[: len(word) - len(self.suffix)]

    def rewrite(self, word: str) -> str:
        return word[:-1] if self.condition == "double" else self.stem_of(word) + self.replacement


class Stage:
    """One of Porter's steps: a set of rules, of which at most one applies."""

    def __init__(self, name: str, **rewrites: str) -> None:
        self.name = name
        self.rules = [
            Rule(condition, old, new)
            for condition, listed in rewrites.items()
            for old, new in (rewrite.split(">") for rewrite in listed.split())
        ]
        self.suffixes = tuple(sorted(dict.fromkeys(rule.suffix for rule in self.rules), key=len, reverse=True))
        self.rules_for = {suffix: [rule for rule in self.rules if rule.suffix == suffix] for suffix in self.suffixes}


TIDY = Stage("1b+", always="at>ate bl>ble iz>ize", double=">", short=">e")  # only once 1b has cut -ed or -ing
STAGES = (
    Stage("1a", always="sses>ss ies>i ss>ss s>"),
    Stage("1b", m_over_0="eed>ee", vowel="ed> ing>"),
    TIDY,
    Stage("1c", vowel="y>i"),
    Stage(
        "2",
        m_over_0="""ational>ate tional>tion enci>ence anci>ance izer>ize abli>able alli>al entli>ent eli>e ousli>ous
        ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive biliti>ble""",
    ),
    Stage("3", m_over_0="icate>ic ative> alize>al iciti>ic ical>ic ful> ness>"),
    Stage(
        "4",
        m_over_1="al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ou> ism> ate> iti> ous> ive> ize>",
        s_or_t="ion>",
    ),
    Stage("5a", m_over_1="e>", not_short="e>"),
    Stage("5b", after_l="l>"),
)


class Attempt(NamedTuple):
    """A step in which some suffix matched."""

    stage: Stage
    rule: Rule
    holds: bool  # its condition
    applied: bool  # the same, unless it was forced
    before: str
    after: str


def choose(word: str, stage: Stage) -> tuple[Rule, bool]:
    """The rule of the longest suffix, and whether its condition holds. If not, no shorter suffix is tried."""
    for suffix in stage.suffixes:
        if word.endswith(suffix):
            for rule in stage.rules_for[suffix]:
                holds = CONDITIONS[rule.condition](rule.stem_of(word))
                if holds:
                    break
            return rule, holds
    raise ValueError(f"no suffix of step {stage.name} matches {word!r}")


def trace(word: str, forced: Mapping[str, bool] | None = None, stages: Sequence[Stage] = STAGES) -> list[Attempt]:
    """What happens to a lower-case word. `forced` says, by step, whether to apply its rule whatever the condition."""
    attempts: list[Attempt] = []
    needs_tidying = False
    for stage in stages:
        if word.endswith(stage.suffixes) and (stage is not TIDY or needs_tidying):
            rule, holds = choose(word, stage)
            applied = forced.get(stage.name, holds) if forced else holds
            rewritten = rule.rewrite(word) if applied else word
            attempts.append(Attempt(stage, rule, holds, applied, word, rewritten))
            word, needs_tidying = rewritten, applied and rule.suffix in ("ed", "ing")
    return attempts


def stem(word: str) -> str:
    """`stem("Generalizations")` is `"gener"`."""
    attempts = trace(word.lower())
    return attempts[-1].after if attempts else word.lower()


def stems(words: Iterable[str]) -> list[str]:
    """The stem of each word. One that repeats is stemmed once."""
    words = list(words)
    known = {word: stem(word) for word in set(words)}
    return [known[word] for word in words]

import re
import warnings
from itertools import pairwise
from random import Random

import pytest

from tests.support import data_file
from tui_nlp.engines.words.regex import StepLimitError, find_all, find_spans, moves, search, substitute
from tui_nlp.engines.words.regex_syntax import PatternError, parse

ATOMS = [*"aaabbc.", "[ab]", "[^a]", "[a-c]", r"\w", r"\W", r"\d", r"\s", r"[\d ]", "A", "猫", r"\n"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\Z"]
COUNTS = ["*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}"]


def by_re(pattern, text, flags=""):
    found = re.finditer(pattern, text, sum(re.RegexFlag[flag.upper()] for flag in flags))
    return [tuple(None if span == (-1, -1) else span for span in match.regs) for match in found]


def random_pattern(random, depth=2):
    def part():
        roll = random.random()
        if roll < 0.1:
            return random.choice(ANCHORS)
        if roll < 0.15:
            return random.choice(["(?<=", "(?<!"]) + "".join(random.choices(ATOMS, k=random.randint(1, 2))) + ")"
        if roll < 0.45 and depth:
            atom = random.choice(["(", "(", "(", "(?:", "(?=", "(?!", "(?>"]) + random_pattern(random, depth - 1) + ")"
        else:
            atom = random.choice(ATOMS)
        return atom + (random.choice(COUNTS) + random.choice(["", "", "?"]) if random.random() < 0.45 else "")

    branches = random.choice([1, 1, 1, 2, 3])
    return "|".join("".join(part() for _ in range(random.choice([0, 1, 1, 2, 2, 3]))) for _ in range(branches))


@pytest.mark.parametrize(
    ("pattern", "text", "first"),
    [
        ("[a-z]*", "once upon a time", "once"),
        ("[a-z]+?", "once upon a time", "o"),
        ("<.*>", "<b>bold</b>", "<b>bold</b>"),
        ("<.*?>", "<b>bold</b>", "<b>"),
    ],
)
def test_greedy_and_lazy(pattern, text, first):
    assert find_all(pattern, text)[0] == first


@pytest.mark.parametrize("seed", range(3))
def test_matches_groups_and_substitutions_agree_with_re(seed):
    random, matched = Random(seed), 0
    for _ in range(500):
        pattern, flags = random_pattern(random), random.choice(["", "", "i", "m", "s"])
        groups = parse(pattern).groups
        if groups and random.random() < 0.4:
            pattern += rf"\{random.randint(1, groups)}"
        text = "".join(random.choices("aaabbcA1 \n猫", k=random.randint(1, 7)))
        if search(moves(parse(pattern, flags), text), 5_000).stopped:
            continue
        assert find_spans(pattern, text, flags) == by_re(pattern, text, flags), (pattern, text, flags)
        replacement = rf"<\g<{groups}>\n\.>"
        assert substitute(pattern, replacement, text) == re.sub(pattern, replacement, text)
        matched += bool(re.search(pattern, text))
    assert matched > 250


def test_random_strings_are_refused_or_read_as_re_reads_them():
    random, refused = Random(0), 0
    for _ in range(4_000):
        pattern = "".join(random.choices(r"ab1()[]{}^$*+?|\\-,.:=d0", k=random.randint(1, 6)))
        with warnings.catch_warnings(action="ignore"):
            try:
                expected = by_re(pattern, "ab-1{a}]^,b\\")
            except re.error:
                refused += 1
                with pytest.raises(PatternError):
                    parse(pattern)
                continue
        if "(?a" not in pattern:
            assert find_spans(pattern, "ab-1{a}]^,b\\") == expected, pattern
    assert 1_000 < refused < 3_000


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"(?P<w>\w+) (?P=w)", "a the the"),
        (r"(?i)(σ)\1|straße|k", "Σσ ςΣ STRAẞE \u212a"),
        (r"a(?i:b)c", "aBc ABc"),
        (r"a*+a|a++b", "aaab"),
        (r"[\u4e00-\u9fff]+\x21\041", "a中文!!"),
        (r"[]a][^]][a-]", "]x-"),
        (r"(a)|b\1", "b"),
        ("", "ab"),
    ],
)
def test_rarer_syntax(pattern, text):
    assert find_spans(pattern, text) == by_re(pattern, text)


def test_a_catastrophic_pattern_doubles_and_is_stopped():
    steps = [search(moves(parse("^(a+)+$"), "a" * size + "!")).steps for size in (8, 9, 10)]
    assert [round(after / before) for before, after in pairwise(steps)] == [2, 2]
    for pattern in ("^(a+)+$", "(?:(?:){999999999}){999999999}"):
        with pytest.raises(StepLimitError):
            find_all(pattern, "a" * 50 + "!", limit=2_000)


def test_a_long_match_needs_no_recursion():
    assert find_all("(a|b)*c", "ab" * 5_000 + "c") == ["ab" * 5_000 + "c"]
    assert find_all("|".join(["a"] * 900 + ["b"]), "b") == ["b"]
    assert find_all("(" * 50 + "a" + ")" * 50, "a") == ["a"]


@pytest.mark.parametrize(
    ("pattern", "reason", "position"),
    [
        ("a(b", "unclosed_group", 2),
        ("ab)", "unopened_group", 3),
        ("a**", "nothing_to_repeat", 3),
        ("x[z-a]", "bad_range", 3),
        (r"(a\1)", "no_such_group", 3),
        ("(?<=a+)", "varying_lookbehind", 1),
        (r"\p{L}", "bad_escape", 1),
        ("(" * 51, "too_deep", 51),
    ],
)
def test_a_fault_is_named_and_placed(pattern, reason, position):
    with pytest.raises(PatternError) as caught:
        parse(pattern)
    assert (caught.value.reason, caught.value.position) == (reason, position)


def test_a_real_text():
    text = data_file("text/tinyshakespeare.txt").read_text("utf-8")[:15_000]
    for pattern in (r"\b[Tt]he\b", r"(?m)^([\w ]+):$"):
        assert find_spans(pattern, text, limit=10**6) == by_re(pattern, text) != []

"""The Porter stemmer against worked examples, its author's word list and nltk."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import data_file
from tui_nlp.engines.words.conflation import conflation, usual_lemmas
from tui_nlp.engines.words.porter import STAGES, measure, stem, stems, trace

STEMS = """caresses:caress ponies:poni cats:cat feed:feed agreed:agre plastered:plaster motoring:motor sing:sing
conflated:conflat hopping:hop falling:fall filing:file happy:happi sky:sky relational:relat conditional:condit
grasses:grass generalizations:gener oscillators:oscil organization:organ organ:organ numerical:numer numerous:numer
european:european europe:europ analysis:analysi analyzes:analyz noise:nois noisy:noisi sparse:spars sparsity:sparsiti
is:i s: Cats:cat"""
PIECES = [*"abeilostwyz'é", *sorted({rule.suffix for stage in STAGES for rule in stage.rules})]


def test_worked_examples():
    expected = dict(pair.split(":") for pair in STEMS.split())
    assert stems(expected) == list(expected.values())


def test_two_pairs_often_said_to_merge_do_not():
    assert stems(["doing", "doe", "policy", "police"]) == ["do", "doe", "polici", "polic"]


def test_measure():
    assert [measure(word) for word in ("", "tree", "by", "trouble", "ivy", "private", "syzygy")] == [
        0,
        0,
        0,
        1,
        1,
        2,
        2,
    ]


def test_every_word_of_the_reference_list():
    words, expected = (data_file(f"porter/{name}.txt").read_text().splitlines() for name in ("voc", "output"))
    assert len(words) == 42_603
    assert stems(words) == expected


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_agrees_with_nltk_on_invented_words(word):
    peer = pytest.importorskip("nltk.stem.porter").PorterStemmer("ORIGINAL_ALGORITHM")
    assert stem(word) == peer.stem(word)


def test_a_skipped_rule_leaves_nothing_to_mend():
    assert [(attempt.stage.name, attempt.after) for attempt in trace("hopping", {"1b": False})] == [("1b", "hopping")]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xyz")), max_size=8))
def test_conflation_agrees_with_listing_every_pair(labels):
    found = conflation(*({str(word): label[side] for word, label in enumerate(labels)} for side in (0, 1)))
    pairs = [(a[0] == b[0], a[1] == b[1]) for a, b in combinations(labels, 2)]
    assert found[:3] == (sum(a for a, _ in pairs), sum(b for _, b in pairs), sum(a and b for a, b in pairs))
    assert (bool(found.merged), bool(found.split)) == ((True, False) in pairs, (False, True) in pairs)


def test_a_word_takes_its_usual_lemma():
    assert usual_lemmas([("saw", "saw"), ("saw", "see"), ("saw", "see")]) == {"saw": "see"}

"""The dictionary lemmatizer."""

import pytest

from tui_nlp.engines.words.lemmatizer import Lexicon, learn_lexicon, lemmatize

LEXICON = Lexicon(
    frozenset(["sing", "hop", "hope", "fall", "box", "wife", "happy", "big", "us", "use"]), {"sang": "sing"}
)


PAIRS = """sang:sing singing:sing sings:sing sing:sing hopping:hop hoping:hope hoped:hope hopes:hope falling:fall
boxes:box wives:wife happiest:happy bigger:big uses:use blogs:blogs s:s :"""


@pytest.mark.parametrize("pair", PAIRS.split())
def test_inflections_come_off_only_where_a_known_word_is_left(pair):
    word, lemma = pair.split(":")
    assert lemmatize(word, LEXICON) == lemma


def test_a_learned_lexicon_lists_only_what_the_endings_miss():
    pairs = [("cats", "cat"), ("saw", "see"), ("saw", "see"), ("saw", "saw"), ("ran", "run"), ("runs", "run")]
    assert learn_lexicon(pairs) == Lexicon(frozenset(["cat", "see", "saw", "run"]), {"saw": "see", "ran": "run"})

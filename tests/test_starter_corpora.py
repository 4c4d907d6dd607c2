import pytest

from tui_nlp.formats.conllu import read_conllu
from tui_nlp.formats.data import Data

UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
RELATIONS = """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj det discourse expl fixed flat
    iobj mark nmod nsubj nummod obj obl punct root vocative xcomp"""
TAGS_OF_RELATION = {
    "aux": {"AUX"},
    "case": {"ADP", "PART"},
    "cc": {"CCONJ"},
    "cop": {"AUX"},
    "det": {"DET", "PRON"},
    "nummod": {"NUM"},
    "punct": {"PUNCT"},
}


@pytest.fixture(params=["english", "chinese"])
def corpus(request):
    return Data.starter(request.param)


def test_a_corpus_says_who_made_it(corpus):
    assert "model-written and model-labelled" in corpus.text().split("\n")[0]


def test_a_corpus_has_hundreds_of_distinct_sentences(corpus):
    sentences = read_conllu(corpus)
    assert len({sentence.words for sentence in sentences}) == len(sentences) >= 290


def test_every_sentence_is_a_tree(corpus):
    for sentence in read_conllu(corpus):
        assert sentence.heads.count(0) == 1, sentence.words
        ancestors = sentence.heads
        for _ in sentence.words:
            ancestors = [head and sentence.heads[head - 1] for head in ancestors]
        assert not any(ancestors), sentence.words


def test_labels_are_universal_and_fit_their_tags(corpus):
    for sentence in read_conllu(corpus):
        for tag, head, label in zip(sentence.tags, sentence.heads, sentence.labels, strict=True):
            relation = label.partition(":")[0]
            assert tag in UPOS.split(), sentence.words
            assert relation in RELATIONS.split(), sentence.words
            assert tag in TAGS_OF_RELATION.get(relation, {tag}), sentence.words
            assert (head == 0) == (label == "root"), sentence.words

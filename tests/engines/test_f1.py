"""Precision, recall, F and cross-validation against worked figures, scikit-learn and seqeval."""

import random
from itertools import chain

import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.classifying.features import extract
from tui_nlp.engines.evaluation import f1, folds
from tui_nlp.formats.columns.tagged import read_tagged
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.lines import read_labelled


def test_f_is_a_harmonic_mean():
    assert (f1.f_score(0.9, 0.1), f1.f_score(0.9, 0.1, 2)) == pytest.approx((0.18, 0.121622), abs=1e-6)


@pytest.mark.parametrize("beta", [0.5, 1, 2])
def test_scores_are_scikit_learns(beta):
    metrics, chance = pytest.importorskip("sklearn.metrics"), random.Random(beta)
    for size in (1, 2, 5, 9, 60):
        gold, predicted = chance.choices("abcd", k=size), chance.choices("bcde", k=size)
        counts = f1.count(f1.label_pairs(gold, predicted))
        for average, ours in ((None, f1.measures), ("micro", f1.micro), ("macro", f1.macro)):
            theirs = metrics.precision_recall_fscore_support(
                gold, predicted, beta=beta, average=average, zero_division=0
            )
            assert np.array(ours(counts, beta)) == pytest.approx(np.array(theirs[:3]))


@pytest.mark.parametrize("name", ["wnut17-dev.conll", "zh_gsdsimp-ud-dev.iob2"])
@pytest.mark.parametrize("strict", [False, True])
def test_entity_scores_on_real_files_are_seqevals(name, strict):
    metrics, schemes = pytest.importorskip("seqeval.metrics"), pytest.importorskip("seqeval.scheme")
    gold, chance = [list(tags) for tags in read_tagged(Data.from_file(data_file(f"ner/{name}"))).tags], random.Random(0)
    names, lengths = sorted(set(chain(*gold))), list(map(len, gold))
    predicted = [[chance.choice(names) if chance.random() < 0.05 else tag for tag in tags] for tags in gold]
    pairs = f1.entity_pairs(f1.label_pairs([*chain(*gold)], [*chain(*predicted)]), lengths, strict)
    theirs = metrics.classification_report(
        gold, predicted, output_dict=True, **({"mode": "strict", "scheme": schemes.IOB2} if strict else {})
    )
    for average, ours in (("micro avg", f1.micro), ("macro avg", f1.macro)):
        assert list(ours(f1.count(pairs))) == pytest.approx(
            [theirs[average][key] for key in ("precision", "recall", "f1-score")]
        )
    sentences = f1.grouped_counts(pairs, np.repeat(range(len(lengths)), lengths)[pairs.first], len(lengths))
    assert np.array_equal(np.sum(sentences, axis=1), f1.count(pairs))


def test_folds_are_even_and_share_out_each_class():
    labels = np.array([0] * 21 + [1] * 6)
    dealt = folds.deal(labels, 3, seed=1)
    assert np.bincount(dealt * 2 + labels).tolist() == [7, 2] * 3
    assert not np.array_equal(dealt, folds.deal(labels, 3, seed=2))
    with pytest.raises(ValueError, match="k must"):
        folds.deal(labels, 28)


def test_held_out_labels_are_those_of_a_scikit_learn_pipeline():
    pytest.importorskip("sklearn")
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    found = read_labelled(Data.from_file(data_file("classify/sms-spam.tsv")))
    documents, labels = extract(found.texts), f1.label_pairs(found.labels, found.labels).gold
    words, dealt = [[] for _ in labels], folds.deal(labels, 4)
    for owner, word in zip(documents.owners.tolist(), documents.names(), strict=True):
        words[owner].append(word)
    theirs = cross_val_predict(
        make_pipeline(CountVectorizer(analyzer=list), MultinomialNB()), words, labels, cv=PredefinedSplit(dealt)
    )
    assert np.array_equal(folds.held_out_labels(documents, labels, dealt), theirs)

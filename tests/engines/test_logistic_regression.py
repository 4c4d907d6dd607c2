import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import extract, from_matrix, restrict
from tui_nlp.engines.classifying.logistic import Batches, Descent, Model


def blobs(classes, count=60, features=4):
    chance = np.random.default_rng(classes)
    labels = np.arange(count) % classes
    x = chance.normal(size=(count, features))
    x[:, 0] += labels
    return x, from_matrix(x, "abcd"), labels


@pytest.mark.parametrize("classes", [2, 4])
def test_a_step_follows_the_numerical_gradient(classes):
    _, documents, labels = blobs(classes)
    start = Model(*(np.random.default_rng(0).normal(size=part.shape) for part in logistic.zeros(classes, 4)))
    moved = Model(*map(np.copy, start))
    logistic.descend(moved, documents, labels, Descent(1.0, "l2", 0.3))

    def objective():
        return logistic.cross_entropy(logistic.score(start, documents), labels).mean() + 0.15 * (start.weights**2).sum()

    for before, after in zip(start, moved, strict=True):
        for place in np.ndindex(before.shape):
            level = objective()
            before[place] += 1e-7
            slope = (objective() - level) / 1e-7
            before[place] -= 1e-7
            assert before[place] - after[place] == pytest.approx(slope, abs=1e-5)


@pytest.mark.parametrize(("classes", "penalty"), [(2, "l2"), (3, "l2"), (2, "l1")])
def test_it_converges_to_scikit_learns_optimum(classes, penalty):
    from sklearn.linear_model import LogisticRegression

    x, documents, labels = blobs(classes)
    ours = logistic.train(documents, labels, Descent(0.7, penalty, 0.05), epochs=700, batch_size=60)
    peer = LogisticRegression(
        C=1 / (0.05 * 60), l1_ratio=float(penalty == "l1"), solver="saga", tol=1e-9, max_iter=9999
    )
    assert np.allclose(ours.weights, peer.fit(x, labels).coef_, atol=1e-4)
    assert np.array_equal(ours.weights == 0, peer.coef_ == 0)
    assert np.allclose(logistic.probabilities(logistic.score(ours, documents)), peer.predict_proba(x), atol=1e-4)


def test_it_agrees_with_scikit_learn_on_the_sms_file():
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression, SGDClassifier

    lines = data_file("classify/sms-spam.tsv").read_text("utf-8").removesuffix("\n").split("\n")
    names, texts = zip(*(line.split("\t") for line in lines), strict=True)
    labels, documents = (np.array(names) == "spam").astype(int), extract(texts[:4500])
    unseen = restrict(extract(texts[4500:]), documents.vocabulary)

    def matrix(part):
        places = part.owners.astype(np.int32), part.features.astype(np.int32)
        return csr_matrix((np.ones(len(part.features)), places), (part.size, len(part.vocabulary)))

    # Given a dense matrix, scikit-learn takes the very same steps; with a sparse one it slows the bias down.
    few = documents.span(0, 400)
    peer = SGDClassifier(
        "log_loss", alpha=1e-3, learning_rate="constant", eta0=0.05, shuffle=False, max_iter=2, tol=None
    )
    ours = logistic.train(few, labels[:400], Descent(0.05, "l2", 1e-3), epochs=2, seed=None)
    assert np.allclose(ours.weights, peer.fit(matrix(few).toarray(), labels[:400]).coef_, atol=1e-8)

    model = logistic.train(documents, labels[:4500], Descent(logistic.safe_rate(documents, 64)), batch_size=64)
    theirs = LogisticRegression().fit(matrix(documents), labels[:4500]).predict(matrix(unseen))
    assert (logistic.decide(logistic.score(model, unseen)) == theirs).mean() > 0.99


def test_each_epoch_takes_every_text_once_in_any_order_of_asking():
    _, documents, labels = blobs(2)
    batches = Batches(documents, labels, 7, seed=1)
    seen = [batches.order[batches.places(update)].tolist() for update in range(27)]
    assert [sorted(np.concatenate(seen[at : at + 9])) for at in (0, 9, 18)] == [list(range(60))] * 3
    assert [batches.order[batches.places(update)].tolist() for update in (3, 20, 0)] == [seen[3], seen[20], seen[0]]


@pytest.mark.filterwarnings("error")
def test_nothing_overflows():
    z = np.array([[-5000.0], [5000.0]])
    assert logistic.cross_entropy(z, np.array([1, 1])).tolist() == [5000, 0]
    assert logistic.softmax(np.array([[5000.0, 0, 5000]])).tolist() == [[0.5, 0, 0.5]]
    _, documents, labels = blobs(2)
    assert 1e9 < np.abs(logistic.train(documents, labels, Descent(100, "l2", 1)).weights).max() < 1e12

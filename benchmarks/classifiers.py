"""Naive Bayes and logistic regression against scikit-learn. Run as `python -m benchmarks.classifiers`."""

import json
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.classifying import features, logistic, naive_bayes

TOKEN = r"\w+(?:'\w+)*|\S"  # gives scikit-learn the same features
PEERS = {"naive-bayes": ("naive_bayes", "MultinomialNB"), "logistic": ("linear_model", "LogisticRegression")}
PEER_SCRIPT = """
import sys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.{0} import {1}
read = lambda path: zip(*(line.rstrip("\\n").split("\\t", 1) for line in open(path, encoding="utf-8")))
(labels, texts), (gold, unseen) = read(sys.argv[1]), read(sys.argv[2])
counter = CountVectorizer(token_pattern=sys.argv[3])
print({1}().fit(counter.fit_transform(texts), labels).score(counter.transform(unseen), gold))
"""
cpu_seconds = partial(seconds, repeats=5, clock=time.process_time)


def ours(lesson: str, texts: list[str], labels: np.ndarray, unseen: list[str]) -> np.ndarray:
    documents = features.extract(texts)
    tested = features.restrict(features.extract(unseen), documents.vocabulary)
    if lesson == "naive-bayes":
        model = naive_bayes.estimate(naive_bayes.count(documents, labels))
        return naive_bayes.best(naive_bayes.log_joint(model, tested))
    batch_size, epochs = logistic.usual_schedule(documents.size)
    descent = logistic.Descent(logistic.safe_rate(documents, batch_size, labels.max() + 1))
    weights = logistic.train(documents, labels, descent, epochs, batch_size)
    return logistic.decide(logistic.score(weights, tested))


def theirs(lesson: str, texts: list[str], labels: np.ndarray, unseen: list[str]) -> np.ndarray:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB

    counter, model = (
        CountVectorizer(token_pattern=TOKEN),
        MultinomialNB() if lesson == "naive-bayes" else LogisticRegression(),
    )
    return model.fit(counter.fit_transform(texts), labels).predict(counter.transform(unseen))


def engines(name: str, lines: list[str]) -> None:
    """From texts to predictions. Every fifth line is held out."""
    names, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    labels, held = np.unique(names, return_inverse=True)[1], np.arange(len(lines)) % 5 == 0
    job = [text for at, text in enumerate(texts) if at % 5], labels[~held], list(texts[::5])
    for lesson in PEERS:
        jobs = [partial(way, lesson, *job) for way in (ours, theirs)]
        report(f"{lesson}, engine, {name}", cpu_seconds(jobs[0]), "scikit-learn", cpu_seconds(jobs[1]), 2)
        print("  accuracy: {:.4f}, against {:.4f}".format(*((run() == labels[held]).mean() for run in jobs)))


def commands(lines: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.tsv"), Path(folder, "test.tsv")
        for copies in (1, 10):
            train.write_text("\n".join([line for at, line in enumerate(lines) if at % 5] * copies), "utf-8")
            test.write_text("\n".join(lines[::5] * copies), "utf-8")
            for lesson, names in PEERS.items():
                own = whole_command(*TUI_NLP, lesson, "--train", train, "--test", test, "--result")
                peer = whole_command(sys.executable, "-c", PEER_SCRIPT.format(*names), train, test, TOKEN)
                report(f"{lesson}, whole command, SMS ×{copies}", own.cpu_seconds, "scikit-learn", peer.cpu_seconds, 2)
                accuracy = f"accuracy {json.loads(own.output)['accuracy']:.4f}, against {float(peer.output):.4f}"
                print(f"  memory: {own.megabytes:.0f} MB, against {peer.megabytes:.0f} MB; {accuracy}")


def main() -> None:
    from threadpoolctl import threadpool_limits

    lines = corpus("classify/sms-spam.tsv").read_text("utf-8").removesuffix("\n").split("\n")
    commands(lines)  # first, as a child's peak memory counts what its parent held
    import sklearn.linear_model  # noqa: F401  (loads the libraries whose threads are to be limited)

    systems = {name: corpus(f"mt/wmt22.zh-en.{name}.en").read_text("utf-8").splitlines() for name in ("ref.A", "ref.B")}
    warnings.simplefilter("ignore")  # scikit-learn's default of 100 iterations does not always converge
    with threadpool_limits(1):
        engines("SMS", lines)
        engines("which translator", [f"{name}\t{line}" for name, texts in systems.items() for line in texts])


if __name__ == "__main__":
    main()

"""CRF tagging against python-crfsuite, with the same features. Run as `python -m benchmarks.crf`."""

import json
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.sequences import crf, crf_training
from tui_nlp.engines.sequences.crf_features import TEMPLATES, VIEWS
from tui_nlp.formats.columns.tagged import Tagged, read_tagged
from tui_nlp.formats.data import Data

TRAIN, DEV = "ud/en_ewt-ud-train.conllu", "ud/en_ewt-ud-dev.conllu"
TRAINERS = ("ap", "pa", "arow", "l2sgd")
ACCURACY, MOST_EPOCHS = 0.942, 8


def features(words: Sequence[str]) -> list[list[str]]:
    """Ours, worked out for each token as crfsuite's users do."""
    views = {name: list(map(view, words)) for name, view in VIEWS.items()}
    padded = {name: ["<s>" * (name == "word"), *seen, "</s>" * (name == "word")] for name, seen in views.items()}
    columns = [(f"{t.name}=", padded[t.view][1 + t.offset :]) for t in TEMPLATES]
    return [[prefix + values[at] for prefix, values in columns if values[at]] for at in range(len(words))]


def by_crfsuite(train: Tagged, dev: Tagged, algorithm: str, epochs: int) -> tuple[float, float]:
    """Its accuracy, and the seconds of its own training, without the features."""
    import pycrfsuite

    trainer, tagger = pycrfsuite.Trainer(algorithm, {"max_iterations": epochs}, False), pycrfsuite.Tagger()
    for words, tags in zip(train.words, train.tags, strict=True):
        trainer.append(features(words), tags)
    with tempfile.TemporaryDirectory() as folder:
        alone = seconds(lambda: trainer.train(f"{folder}/model"), 1, time.process_time)
        tagger.open(f"{folder}/model")
    return accuracy([tagger.tag(features(words)) for words in dev.words], dev), alone


def accuracy(found: list[list[str]], dev: Tagged) -> float:
    return sum(a == b for a, b in zip(chain(*found), chain(*dev.tags), strict=True)) / sum(map(len, dev.tags))


def read() -> list[Tagged]:
    return [read_tagged(Data.from_file(corpus(name))) for name in (TRAIN, DEV)]


def engines() -> tuple[str, int]:
    (train, dev), scores, timings = read(), [], []

    def ours() -> None:
        scores.append(accuracy(crf.tag(crf_training.train(train.words, train.tags), dev.words), dev))

    own = seconds(ours, 3, time.process_time)
    print(f"  our accuracy {scores[0]:.2%}, target {ACCURACY:.1%}")
    for algorithm in TRAINERS:  # each with the fewest epochs, of 2, 4 and 8, that reach the target
        for epochs in (2, 4, MOST_EPOCHS):
            started = time.process_time()
            score, alone = by_crfsuite(train, dev, algorithm, epochs)
            if score >= ACCURACY:
                timings.append((time.process_time() - started, algorithm, epochs))
                break
        print(f"  {algorithm}, {epochs} epochs: {score:.2%}; {alone:.2f} s of it in crfsuite's trainer", flush=True)
    peer, algorithm, epochs = min(timings)
    report("CRF, features, training and tagging, English", own, f"crfsuite {algorithm}", peer, 4)
    return algorithm, epochs


def main() -> None:
    if len(sys.argv) == 4 and sys.argv[1] == "peer":
        print(by_crfsuite(*read(), sys.argv[2], int(sys.argv[3])))
        return
    ours = whole_command(*TUI_NLP, "crf", "--train", corpus(TRAIN), "--test", corpus(DEV), "--result")
    scores = json.loads(ours.output)
    print(f"  CRF {scores['accuracy']:.2%}, HMM {scores['hmm_accuracy']:.2%}, {ours.megabytes:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            Path(folder, "train").write_bytes(corpus("ner/wnut17-train.conll").read_bytes() * copies)
            used = whole_command(*TUI_NLP, "crf", "--train", Path(folder, "train"), "--epochs", 3, "--result")
            print(f"  W-NUT ×{copies}: {used.cpu_seconds:.2f} s, {used.megabytes:.0f} MB")
    algorithm, epochs = engines()
    peer = whole_command(sys.executable, "-m", "benchmarks.crf", "peer", algorithm, epochs)
    report("CRF, whole command, English", ours.cpu_seconds, f"crfsuite {algorithm}", peer.cpu_seconds, 4)


if __name__ == "__main__":
    main()

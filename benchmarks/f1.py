"""F1 against seqeval and scikit-learn. Run as `python -m benchmarks.f1`."""

import random
import sys
import tempfile
import time
from functools import partial
from itertools import chain
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.classifying.features import extract
from tui_nlp.engines.evaluation import f1, folds
from tui_nlp.formats.columns.tagged import read_tagged
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.lines import read_labelled

ENTITIES, TEXTS = "ner/wnut17-train.conll", "classify/sms-spam.tsv"
SEQEVAL = """
import re, sys
from seqeval.metrics import f1_score
blocks = (re.split(r"\\n\\s*\\n", open(name).read().strip()) for name in sys.argv[1:])
print(f1_score(*([[line.split()[-1] for line in block.split("\\n")] for block in file] for file in blocks)))
"""
CROSS_VALIDATION = """
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
import sys
labels, texts = zip(*(line.split("\\t", 1) for line in open(sys.argv[1])))
print(cross_val_score(make_pipeline(CountVectorizer(), MultinomialNB()), texts, labels, cv=10, scoring="f1_macro"))
"""
cpu_seconds = partial(seconds, clock=time.process_time)


def spoiled(tags: list[str]) -> list[str]:
    chance, names = random.Random(0), sorted(set(tags))
    return [chance.choice(names) if chance.random() < 0.02 else tag for tag in tags]


def commands() -> None:
    tagged = read_tagged(Data.from_file(corpus(ENTITIES)))
    with tempfile.TemporaryDirectory() as folder:
        gold, predicted = Path(folder, "gold"), Path(folder, "predicted")
        for copies in (1, 10):
            gold.write_bytes(corpus(ENTITIES).read_bytes() * copies)
            predicted.write_text("".join(tagged.write(spoiled([*chain(*tagged.tags)]))) * copies, "utf-8")
            ours = whole_command(*TUI_NLP, "f1", "--test", gold, "--predicted", predicted, "--result")
            peer = whole_command(sys.executable, "-c", SEQEVAL, gold, predicted)
            report(f"Entity F1, whole command, W-NUT ×{copies}", ours.cpu_seconds, "seqeval", peer.cpu_seconds, 2)
            print(f"  {ours.megabytes:.0f} MB")
    ours = whole_command(*TUI_NLP, "f1", "--train", corpus(TEXTS), "--result")
    peer = whole_command(sys.executable, "-c", CROSS_VALIDATION, corpus(TEXTS))
    report("10 folds, whole command, SMS", ours.cpu_seconds, "scikit-learn", peer.cpu_seconds, 2)


def engines() -> None:
    from seqeval.metrics import f1_score
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics import precision_recall_fscore_support
    from sklearn.model_selection import cross_val_predict
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    sentences = [list(tags) for tags in read_tagged(Data.from_file(corpus(ENTITIES))).tags]
    gold, lengths = [*chain(*sentences)], list(map(len, sentences))
    predicted = spoiled(gold)
    rest = iter(predicted)
    cut = [[next(rest) for _ in sentence] for sentence in sentences]
    ours = cpu_seconds(lambda: f1.micro(f1.count(f1.entity_pairs(f1.label_pairs(gold, predicted), lengths))))
    report("Entity F1, engine, W-NUT", ours, "seqeval", cpu_seconds(lambda: f1_score(sentences, cut)), 2)
    ours = cpu_seconds(lambda: f1.measures(f1.count(f1.label_pairs(gold, predicted))))
    peer = cpu_seconds(lambda: precision_recall_fscore_support(gold, predicted))
    report("F1 by class, engine, W-NUT", ours, "scikit-learn", peer, 2)
    found = read_labelled(Data.from_file(corpus(TEXTS)))
    labels, model = f1.label_pairs(found.labels, found.labels).gold, make_pipeline(CountVectorizer(), MultinomialNB())
    ours = cpu_seconds(lambda: folds.held_out_labels(extract(found.texts), labels, folds.deal(labels, 10)))
    peer = cpu_seconds(lambda: cross_val_predict(model, found.texts, labels, cv=10))
    report("10 folds, engine, SMS", ours, "scikit-learn", peer, 2)


def main() -> None:
    commands()  # first, as a child's peak memory counts what its parent held
    engines()


if __name__ == "__main__":
    main()

"""CBOW and fastText against gensim, with the same settings and file: `python -m benchmarks.word2vec_models [EPOCHS]`.

gensim has one worker, and times are CPU times. One epoch, the default, shows speed; quality needs five to settle.
"""

import gzip
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.meaning.corpus import number_words
from tui_nlp.engines.meaning.skipgram import Settings, train
from tui_nlp.lessons.word2vec.models import plan_class

TESTS = {"wordsim353.tsv": "spearman", "simlex999.txt": "spearman", "questions-words.txt": "accuracy"}
PEER = """
import sys, time
from gensim.models import FastText, Word2Vec
from gensim.models.word2vec import LineSentence
model, path, epochs, saved = sys.argv[1:]
sentences = list(LineSentence(path))
started = time.process_time()
kind = Word2Vec if model == "cbow" else FastText
trained = kind(sentences, sg=model != "cbow", negative=5, alpha=0.05, sample=0.001, epochs=int(epochs), workers=1)
print(time.process_time() - started)
trained.wv.save_word2vec_format(saved)
"""


def score(vectors: Path, test: str) -> float:
    """Both sides' vectors are scored by the same command."""
    scored = whole_command(*TUI_NLP, "word2vec", "--load", vectors, "--test", corpus(f"wordsim/{test}"), "--result")
    return json.loads(scored.output)[TESTS[test]]


def compare(model: str, epochs: int, folder: Path) -> None:
    path, ours, theirs = corpus("text/english-3m.txt.gz"), folder / "ours.txt", folder / "theirs.txt"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    (tenth := folder / "tenth.txt").write_text("\n".join(lines[::10]))
    options = ("--model", model, "--epochs", epochs, "--save", ours, "--result")
    small, whole = (whole_command(*TUI_NLP, "word2vec", "--train", file, *options) for file in (tenth, path))
    engine = seconds(
        lambda: train(number_words(line.split() for line in lines), Settings(epochs=epochs), plan_class(model)),
        repeats=1,
        clock=time.process_time,
    )
    peer = whole_command(sys.executable, "-c", PEER, model, path, epochs, theirs)
    report(f"{model}, {epochs} epoch(s): engine", engine, "gensim", float(peer.output), 2)
    report(f"{model}, {epochs} epoch(s): whole command", whole.cpu_seconds, "gensim", peer.cpu_seconds, 2)
    growth = f"{small.cpu_seconds:.1f} → {whole.cpu_seconds:.1f} s, {small.megabytes:.0f} → {whole.megabytes:.0f} MB"
    print(f"ten times the text: {growth}; gensim {peer.megabytes:.0f} MB")
    for test in TESTS:
        print(f"{test}: {score(ours, test):.3f}, gensim {score(theirs, test):.3f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for model in ("cbow", "fasttext"):
            compare(model, int(sys.argv[1]) if sys.argv[1:] else 1, Path(folder))


if __name__ == "__main__":
    main()

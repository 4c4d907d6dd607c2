"""Tf-idf search and PPMI neighbours beside scikit-learn and scipy."""

import gzip
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.meaning import sparse, weighting
from tui_nlp.formats.data import Data
from tui_nlp.lessons.text.prose import read_prose

CPU = time.process_time
PEER = """
import sys, numpy as np, scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
WORD = r"[\\w']+"

def search(lines, query):
    model = TfidfVectorizer(token_pattern=WORD)
    return int((model.fit_transform(lines) @ model.transform([query]).T).toarray().argmax())

def neighbour(lines, word):
    cut, numbers, tokens, line_of = CountVectorizer(token_pattern=WORD).build_analyzer(), {}, [], []
    for number, line in enumerate(lines):
        words = [numbers.setdefault(word, len(numbers)) for word in cut(line)]
        tokens += words
        line_of += [number] * len(words)
    tokens, line_of, counts = np.array(tokens), np.array(line_of), 0
    for d in (1, 2):
        same = line_of[d:] == line_of[:-d]
        counts += sp.csr_array((np.ones(same.sum()), (tokens[d:][same], tokens[:-d][same])), (len(numbers),) * 2)
    table = (counts + counts.T).tocoo()
    totals = table.sum(axis=0)
    table.data = np.maximum(np.log2(table.data * totals.sum() / (totals[table.row] * totals[table.col])), 0)
    units = normalize(table.tocsr())
    return list(numbers)[(units @ units[[numbers[word]]].T).toarray().ravel().argsort()[-2]]

if __name__ == "__main__":
    print(globals()[sys.argv[1]](open(sys.argv[2], encoding="utf-8").read().split("\\n"), sys.argv[3]))
"""


def ours(method: str, text: str, word: str) -> list[int]:
    found = read_prose.__wrapped__(Data("text", inline=text), "words", 1)
    words, _, tokens, sentences = found.corpus
    if method == "ppmi":
        vectors = weighting.ppmi(sparse.word_word(tokens, sentences, len(words)))
        return weighting.highest(weighting.cosines(vectors, vectors.row(words.index(word))), 10)
    counts = sparse.term_document(tokens, found.lines[sentences], len(words))
    idf = weighting.inverse_document_frequency(weighting.document_frequency(counts), counts.height, "smooth")
    query = sparse.one_hot(len(words)).row(words.index(word))
    return weighting.highest(weighting.cosines(weighting.tf_idf(counts, idf, "raw"), query), 10)


def main() -> None:
    large = gzip.decompress(corpus("text/english-3m.txt.gz").read_bytes()).decode()
    texts = {
        "sms-spam": corpus("classify/sms-spam.tsv").read_text("utf-8"),
        "a tenth of english-3m": large[: len(large) // 10],
        "english-3m": large,
    }
    cases = [(name, *job) for name in texts for job in (("tf-idf", "search"), ("ppmi", "neighbour"))]
    with tempfile.TemporaryDirectory() as folder:  # first, since a child's peak memory starts from its parent's
        path = Path(folder) / "text.txt"
        for name, method, job in cases:
            path.write_text(texts[name], "utf-8")
            options = ("--train", path, "--method", method, "--text", "house", "--result")
            command = whole_command(*TUI_NLP, "vectors", *options)
            script = whole_command(sys.executable, "-c", PEER, job, path, "house")
            report(f"{method}, {name}, the whole command", command.cpu_seconds, "scikit-learn", script.cpu_seconds, 2)
            print(f"  {command.megabytes:.0f} MB against {script.megabytes:.0f} MB")
    peer = {"__name__": "peer"}
    exec(PEER, peer)  # the same code as the script's
    for name, method, job in cases:
        theirs = seconds(partial(peer[job], texts[name].split("\n"), "house"), 2, CPU)
        mine = seconds(partial(ours, method, texts[name], "house"), 2, CPU)
        report(f"{method}, {name}, from text to matches", mine, "scikit-learn", theirs, 2)


if __name__ == "__main__":
    main()

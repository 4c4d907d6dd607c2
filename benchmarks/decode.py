"""Beam search over a bigram model, against the same search over the model of nltk."""

import heapq
import math
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command

WIDTH, LENGTH, PROMPT = 5, 12, ["I"]


def peer_model(sentences: list[list[str]]) -> object:
    from nltk.lm import MLE
    from nltk.lm.preprocessing import padded_everygram_pipeline

    model = MLE(2)
    model.fit(*padded_everygram_pipeline(2, sentences))
    words = dict.fromkeys(["</s>", *(word for sentence in sentences for word in sentence)])
    model.place = {word: place for place, word in enumerate(words)}  # so that ties go the same way
    return model


def peer_search(model: object) -> float:
    """ln P of the best finished sentence. Only words that were seen after the last one are scored."""
    live, finished = [(0.0, PROMPT)], []
    for _ in range(LENGTH):
        found = (
            (score + math.log(model.score(word, words[-1:])), [*words, word], place)
            for place, (score, words) in enumerate(live)
            for word in model.context_counts((words[-1],))
        )
        best = heapq.nsmallest(WIDTH - len(finished), found, lambda c: (-round(c[0], 10), c[2], model.place[c[1][-1]]))
        kept = [candidate[:2] for candidate in best]
        finished += [pair for pair in kept if pair[1][-1] == "</s>"]
        live = [pair for pair in kept if pair[1][-1] != "</s>"]
    return max(finished or live)[0]


def main() -> None:
    from tui_nlp.engines.neural.decoding import best, search
    from tui_nlp.engines.words.ngram import train

    lines = corpus("mt/wmt22.zh-en.ref.A.en").read_text("utf-8").splitlines()
    sentences = [line.split() for line in lines]
    ours, theirs = train(sentences, 2, "mle"), peer_model(sentences)
    print("ln P:", best(search(ours, WIDTH, LENGTH, PROMPT)).score, "against", peer_search(theirs))
    mine = seconds(lambda: best(search(ours, WIDTH, LENGTH, PROMPT)), clock=time.process_time)
    report("beam search, engine", mine, "nltk", seconds(lambda: peer_search(theirs), clock=time.process_time), 2)
    wide = seconds(lambda: best(search(ours, 10 * WIDTH, LENGTH, PROMPT)), clock=time.process_time)
    print(f"ten times the width: {wide / mine:.1f}× the time")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        path.write_text("\n".join(lines), "utf-8")
        options = ("--train", path, "--order", 2, "--smoothing", "mle", "--text", *PROMPT, "--result")
        whole = whole_command(*TUI_NLP, "decode", *options, "--beam-width", WIDTH)
        peer = whole_command(sys.executable, "-m", "benchmarks.decode", path)
        report("train and search, whole command", whole.cpu_seconds, "nltk", peer.cpu_seconds, 2)
        wider = whole_command(*TUI_NLP, "decode", *options, "--beam-width", 10 * WIDTH)
        print(f"memory: {whole.megabytes:.0f} MB, and {wider.megabytes:.0f} MB at ten times the width")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(peer_search(peer_model([line.split() for line in Path(sys.argv[1]).read_text("utf-8").splitlines()])))
    else:
        main()

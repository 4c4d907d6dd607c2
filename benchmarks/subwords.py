"""WordPiece and the unigram model beside `tokenizers`, each on one thread.

The peer's WordPiece trainer merges by frequency, as BPE does, which is a lighter job than merging by likelihood.
"""

import gzip
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"

import tokenizers

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.words import unigram, unigram_training, wordpiece, wordpiece_training
from tui_nlp.engines.words.bpe import count_words
from tui_nlp.formats.tokenizer_json.subwords import write_subwords

SIZE = 8000
METHODS = {"wordpiece": "WordPiece", "unigram": "Unigram"}
PEER = """
import sys, time, tokenizers
started = time.process_time()
peer = tokenizers.Tokenizer(getattr(tokenizers.models, sys.argv[1])())
peer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
trainer = getattr(tokenizers.trainers, sys.argv[1] + "Trainer")
peer.train([sys.argv[2]], trainer(vocab_size=int(sys.argv[3]), show_progress=False))
print(time.process_time() - started)
peer.save(sys.argv[4])
"""


def once(job: Callable[[], object]) -> tuple[float, object]:
    started = time.process_time()
    outcome = job()
    return time.process_time() - started, outcome


def trained(method: str, text: str) -> wordpiece.WordPiece | unigram.Unigram:
    if method == "wordpiece":
        return wordpiece_training.vocabulary_of(wordpiece_training.train(count_words(text), SIZE))
    return unigram_training.final_model(unigram_training.train(count_words(text), SIZE))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = {"1 MB": corpus("text/tinyshakespeare.txt"), "10 MB": Path(folder) / "large.txt"}
        with gzip.open(corpus("text/english-3m.txt.gz")) as large:
            paths["10 MB"].write_bytes(large.read(10_000_000))
        saved, peer_training = Path(folder) / "tokenizer.json", {}
        for name, path in paths.items():  # first, since a child's peak memory starts from its parent's
            for method, kind in METHODS.items():
                options = ("--train", path, "--method", method, "--size", SIZE, "--save", saved, "--result")
                command = whole_command(*TUI_NLP, "subwords", *options)
                script = whole_command(sys.executable, "-c", PEER, kind, path, SIZE, saved)
                report(f"{kind}, {name}, the whole command", command.cpu_seconds, "tokenizers", script.cpu_seconds, 2)
                print(f"  {command.megabytes:.0f} MB against {script.megabytes:.0f} MB")
                peer_training[name, method] = float(script.output)
        for (name, method), theirs in peer_training.items():
            text = paths[name].read_text("utf-8")
            ours, model = once(partial(trained, method, text))
            report(f"{METHODS[method]} training, {name}", ours, "tokenizers", theirs, 2)
            encode = partial((wordpiece if method == "wordpiece" else unigram).encode, model, text)
            peer = tokenizers.Tokenizer.from_str(write_subwords(model))
            theirs, lines = once(partial(peer.encode_batch_fast, text.split("\n")))
            assert encode().tolist() == [token for line in lines for token in line.ids], "the tokens differ"
            report("  encoding, identical ids", seconds(encode, 2, time.process_time), "tokenizers", theirs, 2)


if __name__ == "__main__":
    main()

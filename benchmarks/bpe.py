"""Byte-pair encoding beside `tokenizers` and sentencepiece, each on one thread.

Set TOKENIZERS_1 to a folder that holds tokenizers 1.0 (`pip install --target`) to time its encoding too.
"""

import gzip
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"

import sentencepiece
import tokenizers

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.engines.words.bpe import Scheme, count_words, encode, tokenizer_of, train
from tui_nlp.engines.words.bpe_symbols import CONVENTIONS
from tui_nlp.formats.tokenizer_json import write_tokenizer
from tui_nlp.lessons import find_lesson
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem import Problem

MERGES = 8000
CPU = time.process_time
PEER_TRAINING = """
import sys, tokenizers
peer = tokenizers.Tokenizer(tokenizers.models.BPE())
peer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
peer.train([sys.argv[1]], tokenizers.trainers.BpeTrainer(vocab_size=int(sys.argv[2]), show_progress=False))
peer.save(sys.argv[3])
"""
PEER_ENCODING = """
import sys, time
sys.path.insert(0, sys.argv[1])
import tokenizers
peer, lines = tokenizers.Tokenizer.from_file(sys.argv[2]), open(sys.argv[3]).read().split("\\n")
peer = peer.compile() if hasattr(peer, "compile") else peer
started = time.process_time()
encoded = peer.encode_batch(lines)
print(time.process_time() - started, sum(len(line.ids) for line in encoded))
"""


def training(name: str, path: Path, folder: Path, target: float | None) -> None:
    def ours() -> tuple[tuple[str, str], ...]:
        return train(count_words(path.read_text("utf-8")), MERGES, Scheme("huggingface")).merges

    size = len(set("".join(path.read_text("utf-8").split()))) + MERGES

    def theirs() -> tokenizers.Tokenizer:
        peer = tokenizers.Tokenizer(tokenizers.models.BPE())
        peer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        peer.train([str(path)], tokenizers.trainers.BpeTrainer(vocab_size=size, show_progress=False))
        return peer

    assert list(map(list, ours())) == json.loads(theirs().to_str())["model"]["merges"], "the merges differ"
    report(f"BPE training, {name}", seconds(ours, 5, CPU), "tokenizers", seconds(theirs, 5, CPU), target)
    options = ("--train", path, "--merges", MERGES, "--convention", "huggingface", "--save", folder / "ours.json")
    command = whole_command(*TUI_NLP, "bpe", *options)
    script = whole_command(sys.executable, "-c", PEER_TRAINING, path, size, folder / "theirs.json")
    report("  the whole command", command.cpu_seconds, "tokenizers", script.cpu_seconds)


def encoding(path: Path, folder: Path) -> None:
    text = path.read_text("utf-8")
    tokenizer, lines = tokenizer_of(train(count_words(text), MERGES, Scheme("huggingface"))), text.split("\n")
    sentencepiece.SentencePieceTrainer.train(
        input=path, model_prefix=folder / "peer", model_type="bpe", vocab_size=MERGES, minloglevel=2, num_threads=1
    )
    peer = sentencepiece.SentencePieceProcessor(str(folder / "peer.model"), num_threads=1)
    ours = seconds(lambda: encode(tokenizer, text), 3, CPU)
    report("BPE encoding, 10 MB", ours, "sentencepiece", seconds(lambda: peer.encode(lines), 2, CPU), 3)
    saved = folder / "tokenizer.json"
    saved.write_text(write_tokenizer(tokenizer), "utf-8")
    for name, place in ((tokenizers.__version__, folder), ("1.0", os.environ.get("TOKENIZERS_1"))):
        if place:
            taken, tokens = whole_command(sys.executable, "-c", PEER_ENCODING, place, saved, path).output.split()
            assert int(tokens) == len(encode(tokenizer, text)), "the tokens differ"
            report("BPE encoding, 10 MB", ours, f"tokenizers {name}", float(taken))


def jumps(name: str, path: Path) -> None:
    """Making a step and drawing it, at random places among 30,000 merges."""
    for convention in CONVENTIONS:
        options = {"train": str(path), "merges": 30_000, "convention": convention, "text": "unhappiest kings"}
        run = Problem(find_lesson("bpe")).with_options(options, Origin()).run()

        def jump(index: int, run: object = run) -> float:
            return seconds(lambda: Layout(run.step(index).picture, Look()).draw(Canvas(78, 14, Look()).pen()), 1, CPU)

        jump(0)  # the picture that the lesson opens on
        times = sorted(1000 * jump(index) for index in [1, 2, *random.Random(0).sample(range(len(run)), 100)])
        verdict = "met" if times[-1] <= 50 else "MISSED"
        print(f"BPE jump, {name}, {convention}: median {times[51]:.1f} ms, worst {times[-1]:.1f} ms  50 ms: {verdict}")


def growth(text: str, folder: Path) -> None:
    for megabytes in (10, 100):
        path = folder / "one-line.txt"
        with path.open("w") as file:
            file.writelines([text.replace("\n", " ")] * (megabytes // 10))
        used = whole_command(*TUI_NLP, "bpe", "--train", path, "--merges", MERGES, "--result")
        print(f"BPE command, {megabytes} MB on one line: {used.cpu_seconds:.2f} s, {used.megabytes:.0f} MB")


def main() -> None:
    plays, novel = corpus("text/tinyshakespeare.txt"), corpus("text/hongloumeng-ch1-30.txt")
    with tempfile.TemporaryDirectory() as name, gzip.open(corpus("text/english-3m.txt.gz"), "rt") as file:
        folder, text = Path(name), file.read(10**7)
        large = folder / "english.txt"
        large.write_text(text, "utf-8")
        growth(text, folder)  # first, since a child process starts with its parent's peak memory
        training("1 MB", plays, folder, 1)
        training("10 MB", large, folder, 2)
        training("unsegmented Chinese", novel, folder, None)
        encoding(large, folder)
        jumps("English", large)
        jumps("Chinese", novel)


if __name__ == "__main__":
    main()

"""Modified Kneser-Ney trigrams against a Counter and KenLM. Run as `python -m benchmarks.ngram`."""

import gzip
import json
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.words.ngram import train
from tui_nlp.engines.words.ngram_model import probabilities

COUNTER_SCRIPT = """
import sys
from collections import Counter
counts = Counter()
for line in open(sys.argv[1], encoding="utf-8"):
    words = ["<s>", *line.split(), "</s>"]
    counts.update(zip(words))
    counts.update(zip(words, words[1:]))
    counts.update(zip(words, words[1:], words[2:]))
"""
KENLM_SCRIPT = """
import sys, kenlm
model, lines = kenlm.Model(sys.argv[1]), open(sys.argv[2], encoding="utf-8").read().splitlines()
print(10 ** -(sum(map(model.score, lines)) / sum(len(line.split()) + 1 for line in lines)))
"""
cpu_seconds = partial(seconds, clock=time.process_time)


def by_counter(sentences: list[list[str]]) -> None:
    counts = Counter()
    for sentence in sentences:
        words = ["<s>", *sentence, "</s>"]
        counts.update(zip(words, strict=False))
        counts.update(zip(words, words[1:], strict=False))  # noqa: RUF007
        counts.update(zip(words, words[1:], words[2:], strict=False))


def commands(folder: Path) -> None:
    """Leaves `model.arpa` in the folder."""
    test, model = folder / "test.txt", folder / "model.arpa"
    for name in ("tenth", "train"):
        ours = whole_command(*TUI_NLP, "ngram", "--train", folder / f"{name}.txt", "--result")
        peer = whole_command(sys.executable, "-c", COUNTER_SCRIPT, folder / f"{name}.txt")
        tokens = json.loads(ours.output)["word_tokens"]
        report(f"Training, whole command, {tokens:,} words", ours.cpu_seconds, "Counter", peer.cpu_seconds)
        print(f"  memory: {ours.megabytes:.0f} MB, against {peer.megabytes:.0f} MB")
    saving = whole_command(*TUI_NLP, "ngram", "--train", folder / "train.txt", "--save", model)
    print(f"Training and writing {model.stat().st_size / 1e6:.0f} MB of ARPA: {saving.cpu_seconds:.1f} s")
    peer = whole_command(sys.executable, "-c", KENLM_SCRIPT, model, test)
    for option, source, note in (
        ("--train", folder / "train.txt", ""),
        ("--load", model, ""),
        ("--load", model, " again"),
    ):
        ours = whole_command(*TUI_NLP, "ngram", option, source, "--test", test, "--result", cache=str(folder / "cache"))
        report(f"Scoring, whole command with {option}{note}", ours.cpu_seconds, "kenlm from ARPA", peer.cpu_seconds)
        perplexity = json.loads(ours.output)["perplexity"]
        print(f"  perplexity {perplexity:.3f}, against {float(peer.output):.3f}; {ours.megabytes:.0f} MB")


def engines(folder: Path) -> None:
    import kenlm

    lines, test = ((folder / name).read_text("utf-8").splitlines() for name in ("train.txt", "test.txt"))
    sentences = [line.split() for line in lines]
    ours, peer = cpu_seconds(partial(train, sentences)), cpu_seconds(partial(by_counter, sentences), 1)
    report("Training, engine", ours, "Counter", peer, 4)
    model, other = train(sentences), kenlm.Model(str(folder / "model.arpa"))
    for name, text in (("held-out text", test), ("the training text", lines)):  # both sides split the lines
        ours = cpu_seconds(lambda text=text: model.perplexity(map(str.split, text)))
        peer = cpu_seconds(lambda text=text: sum(map(other.score, text)))
        report(f"Scoring, engine, {name}", ours, "kenlm", peer, 1)
        numbered = cpu_seconds(partial(probabilities, model, model.vocabulary.stream(map(str.split, text))))
        report("  the same, with our words already numbered", numbered, "kenlm", peer)


def main() -> None:
    lines = gzip.decompress(corpus("text/english-3m.txt.gz").read_bytes()).splitlines(keepends=True)
    kept = [line for number, line in enumerate(lines) if number % 10]
    with tempfile.TemporaryDirectory() as folder:
        for name, part in (("train", kept), ("tenth", kept[::10]), ("test", lines[::10])):
            Path(folder, f"{name}.txt").write_bytes(b"".join(part))
        commands(Path(folder))  # first, as a child's peak memory counts what its parent held
        engines(Path(folder))


if __name__ == "__main__":
    main()

"""The Porter stemmer against nltk's. Run as `python -m benchmarks.porter`."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.words.porter import stems

PEER_SCRIPT = """
import re, sys
from nltk.stem.porter import PorterStemmer
stem = PorterStemmer("ORIGINAL_ALGORITHM").stem
with open(sys.argv[1]) as source, open(sys.argv[2], "w") as target:
    target.writelines(re.sub(r"[\\w']+", lambda match: stem(match[0]), line) for line in source)
"""
FILES = ("porter/voc.txt", "text/tinyshakespeare.txt")
cpu_seconds = partial(seconds, clock=time.process_time)


def commands() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "text.txt"), Path(folder, "stems.txt")
        for name in FILES:
            ours = whole_command(*TUI_NLP, "porter", "--test", corpus(name), "--output", target)
            peer = whole_command(sys.executable, "-c", PEER_SCRIPT, corpus(name), target)
            report(f"Porter, whole command, {name}", ours.cpu_seconds, "nltk", peer.cpu_seconds, 2)
        for copies in (1, 10):
            source.write_bytes(corpus(FILES[1]).read_bytes() * copies)
            used = whole_command(*TUI_NLP, "porter", "--test", source, "--output", target)
            print(f"  Shakespeare ×{copies}: {used.cpu_seconds:.2f} s, {used.megabytes:.0f} MB")


def by_nltk(words: list[str]) -> list[str]:
    from nltk.stem.porter import PorterStemmer

    return list(map(PorterStemmer("ORIGINAL_ALGORITHM").stem, words))


def engines() -> None:
    for name in FILES:
        words = corpus(name).read_text("utf-8").split()
        assert stems(words) == by_nltk(words)
        ours, peer = cpu_seconds(partial(stems, words)), cpu_seconds(partial(by_nltk, words), 2)
        report(f"Porter, engine, {name}", ours, "nltk", peer, 2)


def main() -> None:
    commands()  # first, as a child's peak memory counts what its parent held
    engines()


if __name__ == "__main__":
    main()

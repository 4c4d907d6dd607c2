"""Counting a text and fitting its laws, against nltk. Run as `python -m benchmarks.zipf`."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.words import zipf
from tui_nlp.formats.data import Data

# The peer only counts and ranks; it follows no growth and fits nothing.
PEER_SCRIPT = """
import gzip, sys
from nltk import FreqDist, regexp_tokenize
text = (gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1], "rt").read()
print(FreqDist(regexp_tokenize(text.lower(), sys.argv[2])).most_common()[:30])
"""
PATTERNS = {"words": r"\w+(?:'\w+)*", "characters": r"\w"}
JOBS = {
    "text/tinyshakespeare.txt": "words",
    "text/english-3m.txt.gz": "words",
    "text/hongloumeng-ch1-30.txt": "characters",
}
cpu_seconds = partial(seconds, clock=time.process_time)


def commands() -> None:
    for name, unit in JOBS.items():
        ours = whole_command(*TUI_NLP, "zipf", "--train", corpus(name), "--result")
        peer = whole_command(sys.executable, "-c", PEER_SCRIPT, corpus(name), PATTERNS[unit])
        report(f"Zipf, whole command, {name}", ours.cpu_seconds, "nltk", peer.cpu_seconds, 2)
    with tempfile.TemporaryDirectory() as folder:
        path, line = Path(folder, "text.txt"), corpus("text/tinyshakespeare.txt").read_bytes().replace(b"\n", b" ")
        for copies in (9, 90):
            with path.open("wb") as file:
                file.writelines([line] * copies)
            used = whole_command(*TUI_NLP, "zipf", "--train", path, "--result")
            print(f"  {len(line) * copies / 1e6:.0f} MB on one line: {used.cpu_seconds:.2f} s, {used.megabytes:.0f} MB")


def all_three_laws(text: str, unit: str) -> None:
    stream = zipf.read(text, unit)
    counts = zipf.tally(stream, len(stream.tokens))
    zipf.zipf(counts)
    zipf.heaps(stream, len(stream.tokens))
    zipf.benford(counts, zipf.first_digits(stream.types))


def by_nltk(text: str, unit: str) -> None:
    from nltk import FreqDist, regexp_tokenize

    FreqDist(regexp_tokenize(text.lower(), PATTERNS[unit])).most_common()


def engines() -> None:
    for name, unit in JOBS.items():
        text = Data.from_file(corpus(name)).text()
        ours, peer = (cpu_seconds(partial(job, text, unit), 2) for job in (all_three_laws, by_nltk))
        report(f"Zipf, engine, {name}", ours, "nltk", peer, 2)


def main() -> None:
    commands()  # first, as a child's peak memory counts what its parent held
    engines()


if __name__ == "__main__":
    main()

"""Edit distance over whole files, against nltk. Run as `python -m benchmarks.edit_distance`."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, Usage, corpus, report, seconds, whole_command
from tui_nlp.engines.words.edit_distance import Symbols, distances

PEER_SCRIPT = """
import sys
from nltk import edit_distance
cut = str.split if sys.argv[3] == "words" else str.strip
print(sum(edit_distance(cut(a), cut(b)) for a, b in zip(open(sys.argv[1]), open(sys.argv[2]))))
"""
JOBS = (
    ("words and stems", "porter/voc.txt", "porter/output.txt", "characters"),
    ("English translations", "mt/wmt22.zh-en.hyp.Online-B.en", "mt/wmt22.zh-en.ref.A.en", "words"),
    ("Chinese translations", "mt/wmt22.en-zh.hyp.Online-B.zh", "mt/wmt22.en-zh.ref.A.zh", "characters"),
)
cpu_seconds = partial(seconds, clock=time.process_time)


def command(test: Path, reference: Path, unit: str) -> Usage:
    return whole_command(
        *TUI_NLP, "edit-distance", "--test", test, "--reference", reference, "--unit", unit, "--result"
    )


def commands() -> None:
    for name, test, reference, unit in JOBS:
        ours = command(corpus(test), corpus(reference), unit)
        peer = whole_command(sys.executable, "-c", PEER_SCRIPT, corpus(test), corpus(reference), unit)
        report(f"Edit distance, whole command, {name}", ours.cpu_seconds, "nltk", peer.cpu_seconds, 2)
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "test.txt"), Path(folder, "reference.txt")
        for copies in (1, 10):
            for path, name in zip(paths, JOBS[1][1:3], strict=True):
                path.write_bytes(corpus(name).read_bytes() * copies)
            used = command(*paths, "words")
            print(f"  English translations ×{copies}: {used.cpu_seconds:.2f} s, {used.megabytes:.0f} MB")


def by_nltk(sources: list[Symbols], targets: list[Symbols]) -> list[float]:
    from nltk import edit_distance

    return list(map(edit_distance, sources, targets))


def engines() -> None:
    for name, *files, unit in JOBS:
        cut = str.split if unit == "words" else str.strip
        sides = [[cut(line) for line in corpus(file).read_text("utf-8").split("\n")] for file in files]
        assert distances(*sides).tolist() == by_nltk(*sides)
        ours, peer = cpu_seconds(partial(distances, *sides)), cpu_seconds(partial(by_nltk, *sides), 1)
        report(f"Edit distance, engine, {name}", ours, "nltk", peer, 2)


def main() -> None:
    commands()  # first, as a child's peak memory counts what its parent held
    engines()


if __name__ == "__main__":
    main()

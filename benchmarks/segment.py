"""BMES segmentation against jieba's HMM. Run as `python -m benchmarks.segment`."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.sequences import bmes, combined, matching, spans
from tui_nlp.engines.sequences.units import unspaced

PEER_SCRIPT = """
import sys
from jieba import finalseg
with open(sys.argv[1], encoding="utf-8") as source, open(sys.argv[2], "w", encoding="utf-8") as target:
    target.writelines(" ".join(finalseg.cut(line.strip())) + "\\n" for line in source)
"""
cpu_seconds = partial(seconds, clock=time.process_time)


def by_jieba(lines: list[str]) -> list[list[str]]:
    from jieba import finalseg

    return [list(finalseg.cut(line)) for line in lines]


def engines(train: list[str], dev: list[str], novel: list[str]) -> None:
    model, dictionary = bmes.train(train), matching.dictionary_of(" ".join(train).split())
    print(f"Training on {len(train):,} sentences: {cpu_seconds(lambda: bmes.train(train)):.3f} s")
    raw = [unspaced(line) for line in dev]
    for name, lines in (("GSDSimp train", [*map(unspaced, train)]), ("GSDSimp dev", raw), ("a novel", novel)):
        ours, peer = cpu_seconds(partial(bmes.segment, model, lines), 5), cpu_seconds(partial(by_jieba, lines))
        report(f"BMES, engine, {name}", ours, "jieba's HMM", peer, 20)
    for name, method in (
        ("HMM", partial(bmes.segment, model)),
        ("forward matching", partial(matching.segment, dictionary)),
        ("backward matching", partial(matching.segment, dictionary, backward=True)),
        ("matching and HMM together", partial(combined.segment, model, dictionary)),
    ):
        f1 = spans.score([word for words in method(raw) for word in words], " ".join(dev).split()).f1
        print(f"{name:<28} F1 on GSDSimp dev {f1:.3f}   the novel in {cpu_seconds(partial(method, novel)):.3f} s")


def commands(train: Path, novel: list[str]) -> None:
    """Ours trains as well as cuts; jieba ships its model."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "text.txt"), Path(folder, "words.txt")
        for copies in (1, 10):
            source.write_text("\n".join(novel * copies), "utf-8")
            ours = whole_command(*TUI_NLP, "segment", "--train", train, "--test", source, "--output", target)
            peer = whole_command(sys.executable, "-c", PEER_SCRIPT, source, target)
            report(f"BMES, whole command, the novel ×{copies}", ours.cpu_seconds, "jieba's HMM", peer.cpu_seconds)
            print(f"  memory: {ours.megabytes:.0f} MB, against {peer.megabytes:.0f} MB")


def main() -> None:
    train, dev = corpus("seg/zh_gsdsimp-train.seg.txt"), corpus("seg/zh_gsdsimp-dev.seg.txt")
    novel = corpus("text/hongloumeng-ch1-30.txt").read_text("utf-8").splitlines()
    commands(train, novel)  # first, as a child's peak memory counts what its parent held
    engines(train.read_text("utf-8").splitlines(), dev.read_text("utf-8").splitlines(), novel)


if __name__ == "__main__":
    main()

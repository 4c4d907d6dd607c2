"""Sentence alignment against nltk, and the time, memory and BLEU of training on real pairs."""

import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command

SENTENCES = 200
PEER = """
import sys
from nltk.translate.gale_church import align_blocks
print(align_blocks(*([len(line) - 1 for line in open(path, encoding="utf-8")] for path in sys.argv[1:])))
"""


def alignment(folder: Path) -> None:
    from nltk.translate.gale_church import align_blocks

    from tui_nlp.engines.neural.sentence_alignment import align

    texts = [corpus(f"mt/wmt22.zh-en.ref.{side}.en").read_text("utf-8").splitlines() for side in "AB"]
    source, target = ([len(line) for line in text[:SENTENCES]] for text in texts)
    ours = seconds(lambda: align(source, target), clock=time.process_time)
    report(
        "sentence alignment, engine",
        ours,
        "nltk",
        seconds(lambda: align_blocks(source, target), 1, time.process_time),
        2,
    )
    paths = [folder / side for side in "AB"]
    for path, text in zip(paths, texts, strict=True):
        path.write_text("\n".join(text[:SENTENCES]) + "\n", "utf-8")
    whole = whole_command(*TUI_NLP, "translate", "--source-text", paths[0], "--target-text", paths[1], "--result")
    peer = whole_command(sys.executable, "-c", PEER, *paths)
    report("sentence alignment, whole command", whole.cpu_seconds, "nltk", peer.cpu_seconds, 2)


def training(folder: Path) -> None:
    pairs, tenth = corpus("mt/tatoeba-eng-cmn.tsv"), folder / "tenth.tsv"
    tenth.write_text("\n".join(pairs.read_text("utf-8").splitlines()[::10]), "utf-8")
    for path, model in ((tenth, "attention"), (pairs, "attention"), (pairs, "transformer")):
        done = whole_command(*TUI_NLP, "translate", "--train", path, "--model", model, "--result")
        found = json.loads(done.output)
        print(
            f"{model}, {found['pairs']} pairs, BLEU {found['bleu']:.1f}:",
            f"{done.cpu_seconds:.1f} s, {done.megabytes:.0f} MB",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        alignment(Path(folder))
        training(Path(folder))


if __name__ == "__main__":
    main()

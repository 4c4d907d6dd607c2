"""Paired tests on BLEU against sacrebleu's. Run as `python -m benchmarks.significance`."""

import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.bleu import PAIRS, cpu_seconds, lines_of, sacrebleu_cold, wmt
from benchmarks.measure import TUI_NLP, Usage, report, whole_command
from tui_nlp.engines.evaluation import bleu
from tui_nlp.engines.evaluation.significance import Paired, paired_test

NAMES = ("hyp.Online-B", "hyp.Online-W", "ref.A")
TESTS = (("bootstrap", "bs", 1_000), ("bootstrap", "bs", 10_000), ("randomisation", "ar", 10_000))


def command(files: list[Path], method: str, count: int) -> Usage:
    options = [f"--{name}={file}" for name, file in zip(("test", "baseline", "reference"), files, strict=True)]
    return whole_command(
        *TUI_NLP, "significance", *options, "--metric=bleu", "--method", method, "--resamples", count, "--result"
    )


def commands() -> None:
    a, b, reference = files = [wmt("zh-en", name) for name in NAMES]
    for method, kind, count in TESTS:
        ours = command(files, method, count)
        peer = whole_command(
            sys.executable,
            "-m",
            "sacrebleu",
            reference,
            "-i",
            b,
            a,
            "-m",
            "bleu",
            "-f",
            "text",
            f"--paired-{kind}",
            f"--paired-{kind}-n",
            count,
        )
        report(f"{method} ×{count:,}, whole command, zh-en", ours.cpu_seconds, "sacrebleu", peer.cpu_seconds, 5)
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            for file in files:
                Path(folder, file.name).write_bytes(file.read_bytes() * copies)
            used = command([Path(folder, file.name) for file in files], "bootstrap", 10_000)
            print(f"  zh-en ×{copies}: {used.cpu_seconds:.2f} s, {used.megabytes:.0f} MB")


def by_engine(sides: list[list[str]], method: str, count: int) -> object:
    rows = bleu.statistics(sides[:2], sides[2:]).astype(float)
    return paired_test(Paired(rows[0], rows[1], lambda sums: bleu.bleu(sums).score), method, count)


def by_sacrebleu(sides: list[list[str]], tokenizer: str, kind: str, count: int) -> object:
    from sacrebleu.significance import PairedTest

    scorer = sacrebleu_cold(tokenizer)
    scorer._ref_cache = scorer._cache_references(sides[2:])  # as its own command does
    return PairedTest([("b", sides[1]), ("a", sides[0])], {"BLEU": scorer}, None, kind, count)()


def main() -> None:
    commands()  # first, as a child's peak memory counts what its parent held
    logging.disable()
    for pair, tokenizer in PAIRS.items():
        sides = [lines_of(pair, name) for name in NAMES]
        for method, kind, count in TESTS:
            ours, peer = partial(by_engine, sides, method, count), partial(by_sacrebleu, sides, tokenizer, kind, count)
            report(f"{method} ×{count:,}, engine, {pair}", cpu_seconds(ours), "sacrebleu", cpu_seconds(peer, 1), 5)


if __name__ == "__main__":
    main()

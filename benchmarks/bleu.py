"""BLEU, chrF and ROUGE against sacrebleu and rouge-score. Run as `python -m benchmarks.bleu`."""

import json
import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.evaluation import bleu, chrf, rouge
from tui_nlp.engines.evaluation.tokenizers import plain_words

PAIRS = {"zh-en": "13a", "en-zh": "zh"}
PEER_SCRIPT = """
import sys, sacrebleu
system, reference = (open(name).read().splitlines() for name in sys.argv[1:3])
print(sacrebleu.corpus_bleu(system, [reference]).score)
if sys.argv[3] == "all":
    from rouge_score.rouge_scorer import RougeScorer
    sacrebleu.corpus_chrf(system, [reference])
    list(map(RougeScorer(["rouge1", "rouge2", "rougeL"]).score, reference, system))
"""


def wmt(pair: str, name: str) -> Path:
    return corpus(f"mt/wmt22.{pair}.{name}.{pair[3:]}")


def lines_of(pair: str, name: str) -> list[str]:
    return wmt(pair, name).read_text("utf-8").splitlines()


def cpu_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    return seconds(job, repeats, time.process_time)


def sacrebleu_cold(tokenizer: str) -> Any:
    """A scorer that has not seen the lines: sacrebleu caches what it has tokenized."""
    from sacrebleu.metrics import BLEU
    from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

    scorer = BLEU(tokenize=tokenizer)
    type(scorer.tokenizer).__call__.cache_clear()
    TokenizerRegexp.__call__.cache_clear()
    return scorer


def commands() -> None:
    files = wmt("zh-en", "hyp.Online-B"), wmt("zh-en", "ref.A")
    ours = whole_command(*TUI_NLP, "bleu", "--test", files[0], "--reference", files[1], "--result")
    alone = whole_command(*TUI_NLP, "bleu", "--test", files[0], "--reference", files[1], "--result", "--only")
    both, sacrebleu = (whole_command(sys.executable, "-c", PEER_SCRIPT, *files, which) for which in ("all", "bleu"))
    for job, usage, name, peer in (
        ("Every metric", ours, "sacrebleu and rouge-score", both),
        ("Every metric", ours, "sacrebleu, BLEU alone", sacrebleu),
        ("BLEU with --only", alone, "sacrebleu, BLEU alone", sacrebleu),
    ):
        assert math.isclose(json.loads(usage.output)["bleu"], float(peer.output))
        report(f"{job}, whole command, zh-en", usage.cpu_seconds, name, peer.cpu_seconds, 5)
    with tempfile.TemporaryDirectory() as folder:
        larger = [Path(folder, file.name) for file in files]
        for source, target in zip(files, larger, strict=True):
            target.write_bytes(source.read_bytes() * 10)
        used = whole_command(*TUI_NLP, "bleu", "--test", larger[0], "--reference", larger[1], "--result")
    for copies, usage in ((1, ours), (10, used)):
        print(f"  zh-en ×{copies}: {usage.cpu_seconds:.2f} s, {usage.megabytes:.0f} MB")


def engines(pair: str, tokenizer: str) -> None:
    from rouge_score.rouge_scorer import RougeScorer
    from sacrebleu import corpus_chrf

    system, reference = lines_of(pair, "hyp.Online-W"), lines_of(pair, "ref.B")
    jobs = {
        "BLEU": (
            lambda: bleu.corpus_bleu(system, [reference]),
            lambda: sacrebleu_cold(tokenizer).corpus_score(system, [reference]).score,
            5,
        ),
        "chrF": (lambda: chrf.corpus_chrf(system, [reference]), lambda: corpus_chrf(system, [reference]).score, 2),
    }
    for name, (ours, peer, target) in jobs.items():
        assert math.isclose(ours(), peer())
        report(f"{name}, engine, {pair}", cpu_seconds(ours), "sacrebleu", cpu_seconds(peer), target)

    def rouges() -> object:
        sides = plain_words(system), [plain_words(reference)]
        return rouge.rouge_n(*sides), rouge.rouge_l(*sides)

    if tokenizer == "13a":  # rouge-score deletes Chinese
        scorer = RougeScorer(["rouge1", "rouge2", "rougeL"])
        peer_seconds = cpu_seconds(lambda: list(map(scorer.score, reference, system)))
        report(f"ROUGE-1, 2 and L, engine, {pair}", cpu_seconds(rouges), "rouge-score", peer_seconds, 2)


def main() -> None:
    commands()  # first, as a child's peak memory counts what its parent held
    for pair, tokenizer in PAIRS.items():
        engines(pair, tokenizer)


if __name__ == "__main__":
    main()

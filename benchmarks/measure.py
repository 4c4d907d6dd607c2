"""What the benchmarks share: the corpora, clocks, and one way to report a ratio."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("TUI_NLP_TEST_DATA", Path(__file__).parent.parent.parent / "shared" / "data"))
TUI_NLP = (sys.executable, "-m", "tui_nlp")


def corpus(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"This benchmark needs the corpus {name}. Set TUI_NLP_TEST_DATA to the folder that holds it.")
    return DATA / name


def seconds(job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        started = clock()
        job()
        times.append(clock() - started)
    return min(times)


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def whole_command(*command: object, cache: str = "") -> Usage:
    """Run a program, by default with an empty model cache."""
    with tempfile.TemporaryDirectory() as empty:
        started = time.perf_counter()
        environment = {**os.environ, "XDG_CACHE_HOME": cache or empty}
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - started
    if status:
        sys.exit(f"Failed: {command}")
    return Usage(elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def report(job: str, ours: float, peer_name: str, peer: float, target: float | None = None) -> None:
    verdict = "" if target is None else f"  target {target:g}×: {'met' if peer / ours >= target else 'MISSED'}"
    print(f"{job:<52} {ours:8.3f} s   {peer_name} {peer:.3f} s   {peer / ours:.1f}×{verdict}", flush=True)

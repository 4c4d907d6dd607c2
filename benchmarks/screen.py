"""The screen, through a real pseudo-terminal: launch, key to repaint, bytes, jumps, forks and memory."""

import fcntl
import os
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path
from types import TracebackType

from benchmarks.measure import TUI_NLP, corpus
from tui_nlp import lessons
from tui_nlp.steps.lesson import Card

RIGHT, LEFT, HOME, END = "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[F"
ESCAPES = re.compile(rb"\x1b\[[0-9;?<>$=]*[a-zA-Z]")
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("word " * 60)
Empty().run()
"""
LAUNCHES = 5


class Session:
    """A program on an 80×24 terminal, with an empty home."""

    def __init__(self, *command: object, cache: str = "") -> None:
        self.home = tempfile.TemporaryDirectory()
        self.fd, child = os.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        environment = {f"XDG_{name}_HOME": self.home.name for name in ("CACHE", "DATA", "STATE")}
        environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
        environment["XDG_CACHE_HOME"] = cache or self.home.name
        started, output = time.perf_counter(), b""
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=child, stdout=child, stderr=child, env=os.environ | environment
        )
        os.close(child)
        while len(b"".join(ESCAPES.sub(b"", output).split())) < 150:
            output += self.read(60)
        self.launch = time.perf_counter() - started

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)
        self.home.cleanup()

    def read(self, seconds: float) -> bytes:
        return os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], seconds)[0] else b""

    def drain(self, quiet: float) -> int:
        total = 0
        while data := self.read(quiet):
            total += len(data)
        return total

    def press(self, keys: str, wanted: bytes = b"", patience: float = 0.3) -> tuple[float, int] | None:
        """Milliseconds until the repaint (the one that holds `wanted`) has arrived, and its bytes."""
        sent, output = time.perf_counter(), b""
        os.write(self.fd, keys.encode())
        while not output or wanted not in output:
            if not (data := self.read(30 if wanted else patience)):
                return None
            output += data
        arrived = time.perf_counter()
        while not wanted and (data := self.read(0.02)):
            output, arrived = output + data, time.perf_counter()
        return (arrived - sent) * 1000, len(output)

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def p95(values: list[float]) -> float:
    return sorted(values)[min(int(0.95 * len(values)), len(values) - 1)]


def launch(*command: str, launches: int = LAUNCHES) -> float:
    """Milliseconds to the first picture, at best."""
    times = []
    for _ in range(launches):
        with Session(*command) as session:
            times.append(session.launch)
    return min(times) * 1000


def launches(card: Card) -> None:
    empty = launch(sys.executable, "-c", EMPTY_APP, launches=3)
    ratios = {name: launch(*TUI_NLP, card.name, "--example", name, launches=2) / empty for name in card.examples}
    slowest = max(ratios, key=ratios.__getitem__)
    print(
        f"{card.name:<14} first example {ratios[card.examples[0]]:.2f}×   slowest {ratios[slowest]:.2f}× ({slowest})   "
        f"over 1.6×: {sum(ratio > 1.6 for ratio in ratios.values())} of {len(ratios)}",
        flush=True,
    )


def stepping(title: str, *arguments: object) -> None:
    with Session(*TUI_NLP, *arguments) as session:
        session.drain(0.3)
        session.press(HOME, patience=0.1)
        steps = [found for key in ([RIGHT] * 8 + [LEFT] * 8) * 3 if (found := session.press(key))]
        session.press(END)
        session.drain(0.4)
        jumps = [found[0] for key in (HOME, END) * 3 if (found := session.press(key))]
        idle = session.drain(0.6)
        print(
            f"{title:<34} key p95 {p95([ms for ms, _ in steps]):5.1f} ms   "
            f"median {statistics.median(size for _, size in steps):5.0f} B   "
            f"jump {max(jumps):5.1f} ms   idle {idle} B   {session.megabytes():4.0f} MB",
            flush=True,
        )


def during_training(title: str, *arguments: object) -> None:
    """Switching language changes the key bar, so the repaint that answers the key can be told from the training's."""
    with Session(*TUI_NLP, *arguments) as session:
        delays = []
        for wanted in ("按键", "keys") * 20:
            time.sleep(0.037)
            session.drain(0)
            if found := session.press("L", wanted.encode()):
                delays.append(found[0])
        print(f"{title:<34} key p95 {p95(delays):5.1f} ms during training   {session.megabytes():4.0f} MB", flush=True)


def slowest_fork(name: str) -> float:
    """Milliseconds to rebuild and describe a fork, over every example that needs no training."""
    from tui_nlp.steps.problem_file import example_problem

    lesson, slowest = lessons.find_lesson(name), 0.0
    for example in (*lesson.card.examples, *lesson.card.experiments):
        problem = example_problem(lesson, example)
        run = problem.run()
        for step in (run.step(index) for index in range(0, run.ready, max(run.ready // 7, 1))):
            options = step.decision.options if step.decision else ()
            for fork in [o.fork for o in options if o.legal and not o.chosen][:1] + [k.fork for k in step.knobs][:1]:
                started = time.perf_counter()
                forked = problem.with_fork(fork).run()
                forked.step(min(fork.step, forked.ready - 1))
                slowest = max(slowest, time.perf_counter() - started)
    return slowest * 1000


def main() -> None:
    """With no argument, all parts; otherwise those named: launch, forks, keys, training."""
    parts = sys.argv[1:] or ("launch", "forks", "keys", "training")
    english, plays = corpus("text/english-3m.txt.gz"), corpus("text/tinyshakespeare.txt")
    treebank = corpus("ud/en_ewt-ud-train.conllu")
    if "launch" in parts:
        empty, home = launch(sys.executable, "-c", EMPTY_APP), launch(*TUI_NLP)
        print(f"an empty Textual app {empty:.0f} ms; the map {home / empty:.2f}× that (target 1.6×)")
        for card in lessons.course():
            launches(card)
    if "forks" in parts:
        for card in lessons.course():
            print(f"{card.name:<14} slowest fork {slowest_fork(card.name):.0f} ms", flush=True)
    if "keys" in parts:
        for card in lessons.course():
            stepping(card.name, card.name)
        stepping("viterbi, 10,000 tokens", "viterbi", "--example", "ice-cream", "--observations", "3 1 2 3 1 " * 2000)
        stepping("bpe, 30,000 merges", "bpe", "--train", english, "--merges", 30_000)
        stepping("parse, 75 words", "parse", "--test", corpus("ud/en_ewt-ud-dev.conllu"), "--sentence", 195)
    if "training" in parts:
        trainings = {"word2vec": english, "parse": treebank, "neural-lm": plays, "rnn": plays, "attention": plays}
        for name, path in (trainings | {"translate": corpus("mt/tatoeba-eng-cmn.tsv")}).items():
            during_training(f"{name}, {path.name}", name, "--train", path)


if __name__ == "__main__":
    main()

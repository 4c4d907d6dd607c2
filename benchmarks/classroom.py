"""A class on loopback: how soon followers are painted, and what guests cost. It reads /proc, so it needs Linux."""

import asyncio
import contextlib
import fcntl
import os
import random
import re
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import asyncssh

from benchmarks.measure import TUI_NLP

HOST, CODE = "127.0.0.1", "benchmark"
QUESTION, RIGHT, LEFT, NEXT_STOP = b"\x1b[6n", b"\x1b[C", b"\x1b[D", b"\x1b[6~"
LESSONS = ("viterbi", "parse", "bpe", "word2vec")
TRAINING = 'lesson = "word2vec", train = "starter:english", epochs = 1000, min_count = 1'
TALK = "".join(f'[[stop]]\nproblem = {{ lesson = "{name}" }}\nstep = 0\n' for name in LESSONS)
TALK += f"[[stop]]\nproblem = {{ {TRAINING} }}\nstep = 0\n" + '[[stop]]\nproblem = { lesson = "viterbi" }\n'


class Guest(asyncssh.SSHClientSession):
    """Notes when each frame has arrived whole, and answers it as a terminal would."""

    def __init__(self) -> None:
        self.painted, self.painted_at, self.tail = asyncio.Event(), 0.0, b""

    def connection_made(self, channel: asyncssh.SSHClientChannel) -> None:
        self.channel = channel

    def data_received(self, data: bytes, datatype: object) -> None:
        frames, self.tail = (self.tail + data).count(QUESTION), (self.tail + data)[1 - len(QUESTION) :]
        if frames:
            self.painted_at = time.perf_counter()
            self.painted.set()
            with contextlib.suppress(OSError):
                self.channel.write(b"\x1b[1;1R" * frames)


class Lecture:
    def __init__(self, keyboard: int, process: subprocess.Popen, port: int) -> None:
        self.keyboard, self.process, self.port, self.random = keyboard, process, port, random.Random(0)

    async def join(self) -> Guest:
        """A guest with a size, language and colour depth drawn at random."""
        draw = self.random
        size = draw.randint(80, 220), draw.randint(24, 60)
        variables = {"LANG": draw.choice(("en_US.UTF-8", "zh_CN.UTF-8")), "COLORTERM": draw.choice(("", "truecolor"))}
        anonymous = dict.fromkeys(("known_hosts", "config", "client_keys", "agent_path", "gss_host"))
        connection = await asyncssh.connect(HOST, self.port, username="guest", password=CODE, **anonymous)
        _, guest = await connection.create_session(
            Guest, term_type="xterm-256color", term_size=size, env=variables, encoding=None
        )
        await guest.painted.wait()
        return guest

    async def crowd(self, count: int) -> list[Guest]:
        return await asyncio.gather(*(self.join() for _ in range(count)))

    async def press(self, key: bytes, guests: Sequence[Guest]) -> float:
        """Seconds from the presenter's key until the last follower has the whole frame."""
        for guest in guests:
            guest.painted.clear()
        started = time.perf_counter()
        os.write(self.keyboard, key)
        for guest in guests:
            await asyncio.wait_for(guest.painted.wait(), 30)
        seconds = max(guest.painted_at for guest in guests) - started
        await asyncio.sleep(0.08)
        return seconds

    async def steps(self, name: str, guests: Sequence[Guest], target: float | None = None) -> None:
        used = cpu_seconds(self.process.pid)
        times = [1000 * await self.press(key, guests) for key in [*[RIGHT] * 10, *[LEFT] * 10] * 2]
        used, p95 = (cpu_seconds(self.process.pid) - used) / len(times), statistics.quantiles(times, n=20)[-1]
        figures = f"median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms, server CPU {1000 * used:.0f} ms a step"
        show(name, figures, target and (f"p95 ≤ {target} ms", p95 <= target))

    async def next_stop(self, guests: Sequence[Guest]) -> None:
        await self.press(NEXT_STOP, guests)
        await asyncio.sleep(0.7)


def show(name: str, figures: str, target: tuple[str, bool] | None = None) -> None:
    verdict = f"  target {target[0]}: {'met' if target[1] else 'MISSED'}" if target else ""
    print(f"{name:<52} {figures}{verdict}", flush=True)


def megabytes(pid: int, measure: str = "Rss") -> float:
    return int(re.search(rf"^{measure}: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)[1]) / 1024


def cpu_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / 100


def children(pid: int) -> list[int]:
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


async def leave(guests: Sequence[Guest]) -> None:
    connections = [guest.channel.get_connection() for guest in guests]
    for connection in connections:
        connection.close()
    await asyncio.gather(*(connection.wait_closed() for connection in connections))


@contextlib.asynccontextmanager
async def lecture(folder: Path) -> AsyncIterator[Lecture]:
    """`tui-nlp serve` on a pseudo-terminal of 120×30."""
    (folder / "talk.toml").write_text(TALK)
    keyboard, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 120, 0, 0))
    homes = {f"XDG_{name}_HOME": str(folder) for name in ("STATE", "CACHE", "DATA")}
    process = subprocess.Popen(
        [*TUI_NLP, "serve", str(folder / "talk.toml"), "--port", "0", "--code", CODE, "--lang", "en"],
        **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
        env={**os.environ, **homes, "TERM": "xterm-256color"},
    )
    os.close(terminal)
    try:
        output = b""
        while not (port := re.search(rb"ssh -p (\d+) ", output)):
            output += os.read(keyboard, 1 << 16)
        asyncio.get_running_loop().add_reader(keyboard, os.read, keyboard, 1 << 16)
        yield Lecture(keyboard, process, int(port[1]))
    finally:
        asyncio.get_running_loop().remove_reader(keyboard)
        process.terminate()
        with contextlib.suppress(OSError):
            while os.read(keyboard, 1 << 16):
                pass
        process.wait()


async def measure(room: Lecture) -> None:
    pid = room.process.pid
    await asyncio.sleep(1.5)
    empty, started = megabytes(pid), time.perf_counter()
    guests = await room.crowd(100)
    show("100 guests join at once", f"{time.perf_counter() - started:.1f} s")
    for lesson in LESSONS:
        await room.steps(f"100 followers, {lesson}: last one painted", guests, 100)
        if lesson == LESSONS[0]:
            each = (megabytes(pid) - empty) / 100
            show("Memory of a follower", f"{each:.2f} MB, on {empty:.0f} MB with none", ("≤ 2 MB", each <= 2))
        await room.next_stop(guests)

    *trainers, flooder = await room.crowd(5)
    for guest in trainers:
        guest.channel.write(b"\r")
    await asyncio.sleep(1.5)
    for guest in trainers:
        guest.channel.write(b"G")
    flooder.channel.write(b"\x1b[A" * 1_000_000)
    await room.next_stop(guests)
    await room.steps("100 followers, 4 guests training and 1 flooding", guests, 100)
    await leave([*trainers, flooder])

    for guest in guests[:20]:
        guest.channel.write(b"w")
    await asyncio.sleep(3)
    each = statistics.mean(megabytes(worker, "Pss") for worker in children(children(pid)[0]))
    show("Memory of a guest working alone (PSS)", f"{each:.1f} MB")
    await leave(guests[:20])

    guests = guests[20:] + await room.crowd(220)
    await room.steps("300 followers: last one painted", guests)
    show("Memory with 300 followers", f"{megabytes(pid):.0f} MB")
    await leave(guests)

    sizes = []
    for _ in range(6):
        for _ in range(10):
            await leave(await room.crowd(20))
        await asyncio.sleep(2)
        sizes.append(megabytes(pid))
    figures = " ".join(f"{size:.1f}" for size in sizes) + " MB"
    show("Memory over 1,000 joins and leaves, by 200s", figures, ("flat (within 2 MB)", sizes[-1] - sizes[0] < 2))


def main() -> None:
    async def hold_lecture(folder: Path) -> None:
        async with lecture(folder) as room:
            await measure(room)

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(hold_lecture(Path(folder)))


if __name__ == "__main__":
    main()

"""A process that has imported everything, and forks once for each guest who works alone.

A fork starts in milliseconds and shares most of its memory, where a new interpreter would take 45 MB. It inherits
nothing of the server's: no key, code, note or other guest's state.
"""

from __future__ import annotations

import asyncio
import contextlib
import gc
import importlib
import os
import pkgutil
import select
import signal
import socket
import struct
import sys

ORDER = struct.Struct("Q")  # a worker's number: with a socket it starts that worker, and without one it ends it


def preload() -> None:
    from tui_nlp import lessons, screens

    names = [module.name for module in pkgutil.walk_packages(screens.__path__, "tui_nlp.screens.")]
    names.remove("tui_nlp.screens.app")  # a worker needs no Textual
    names += [f"tui_nlp.lessons.{card.folder.name}.lesson" for card in lessons.course()]
    for name in [*names, "tui_nlp.classroom.study", "charset_normalizer"]:
        with contextlib.suppress(Exception):  # the guest who opens that lesson will be told
            importlib.import_module(name)
    gc.collect()
    gc.freeze()  # or each fork's first collection would copy every page


def become_worker(line: int, *limits: int) -> None:
    from tui_nlp.classroom.confinement import limit_resources
    from tui_nlp.classroom.study import study

    try:
        limit_resources(*limits)
        asyncio.run(study(socket.socket(fileno=line)))
    finally:
        os._exit(0)


def main(orders: socket.socket, *limits: int) -> None:
    """Take orders until the server has gone, and then end every worker."""
    preload()
    workers: dict[int, int] = {}  # process ids by number; one that has not been waited for cannot be reused
    while True:
        with contextlib.suppress(ChildProcessError):
            while ended := os.waitpid(-1, os.WNOHANG)[0]:
                workers = {number: pid for number, pid in workers.items() if pid != ended}
        if not select.select([orders], [], [], 1 if workers else None)[0]:
            continue
        order, lines, _, _ = socket.recv_fds(orders, ORDER.size, 1)
        if not order:
            break
        (number,) = ORDER.unpack(order)
        if lines:
            with contextlib.suppress(OSError):  # with no room for a process, the guest sees the line close
                workers[number] = os.fork()
            if workers.get(number) == 0:
                orders.close()
                become_worker(lines[0], *limits)
            os.close(lines[0])
        elif number in workers:
            os.kill(workers[number], signal.SIGKILL)
    for pid in workers.values():
        os.kill(pid, signal.SIGKILL)
    for pid in workers.values():
        os.waitpid(pid, 0)


if __name__ == "__main__":
    main(socket.socket(fileno=0), *map(int, sys.argv[1:]))

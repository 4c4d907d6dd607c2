"""What a guest's process may do. The desk offers no files to begin with; this holds even if a lesson slips."""

from __future__ import annotations

import contextlib
import os
import resource
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
READS = ("open", "os.listdir", "os.scandir")
FORBIDDEN = (
    "os.chmod", "os.chown", "os.exec", "os.fork", "os.forkpty", "os.link", "os.mkdir", "os.posix_spawn", "os.remove",
    "os.rename", "os.rmdir", "os.symlink", "os.system", "os.truncate", "os.utime", "socket.bind", "socket.connect",
    "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "subprocess.Popen", "webbrowser.open",
)  # fmt: skip


def limit_resources(cpu_seconds: int, memory_bytes: int, niceness: int) -> None:
    os.nice(niceness)
    wanted = {
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_DATA: memory_bytes,
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in wanted.items():
        with contextlib.suppress(ValueError):  # the system's own limit is lower already
            resource.setrlimit(kind, (most, most))


class Confinement:
    """Python may read its own code, the presenter's data and models cached from it. It may not write or connect."""

    def __init__(self) -> None:
        libraries = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
        folders = [*libraries, *site.getsitepackages(), site.getusersitepackages(), str(Path(__file__).parent.parent)]
        folders.append(str(user_cache_path("tui-nlp") / "models"))  # an entry is named by a hash of the data itself
        self._folders = tuple(os.path.realpath(folder) + os.sep for folder in folders)
        self._files: set[str] = set()

    def grant(self, paths: Iterable[Path]) -> None:
        self._files.update(map(os.path.realpath, paths))

    def begin(self) -> None:
        """There is no way back."""
        sys.dont_write_bytecode = True
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in FORBIDDEN or (event in READS and not self._may_read(*arguments)):
            raise PermissionError(1, "Not allowed for a guest")

    def _may_read(self, path: Any, mode: object = None, flags: int = 0) -> bool:
        if isinstance(path, int):  # something that is open already
            return True
        real = os.path.realpath(os.fsdecode(path or "."))
        return not flags & WRITING and (real in self._files or (real + os.sep).startswith(self._folders))

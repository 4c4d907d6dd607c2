"""A program that uses everything but `serve` with what Windows lacks taken away. It writes to the working folder."""

import asyncio
import importlib
import os
import pkgutil
import re
import signal
import socket
import sys

MODULES = ("fcntl", "termios", "tty", "pty", "resource", "pwd", "grp", "syslog")
ATTRIBUTES = {
    os: "fork forkpty nice getuid geteuid getgid setsid killpg chown fchmod mkfifo openpty pread uname sysconf "
    "sched_getaffinity getloadavg statvfs sync O_NONBLOCK O_CLOEXEC O_NOFOLLOW O_DIRECTORY WNOHANG",
    signal: "SIGKILL SIGHUP SIGPIPE SIGALRM SIGWINCH SIGTSTP SIGCONT SIGUSR1 alarm setitimer pthread_sigmask",
    socket: "send_fds recv_fds",
}


def take_away():
    os.environ["TEXTUAL_DRIVER"] = "textual.drivers.headless_driver:HeadlessDriver"  # in place of its Windows driver
    for library in ("filelock", "numpy", "platformdirs"):  # each has a Windows half, which it picks by sys.platform
        importlib.import_module(library)
    sys.modules["filelock"].FileLock = sys.modules["filelock"].SoftFileLock
    sys.modules.update(dict.fromkeys(MODULES))
    for module, names in ATTRIBUTES.items():
        for name in names.split():
            vars(module).pop(name, None)


def tui_nlp(*arguments):
    from tui_nlp.cli.main import run

    sys.argv[1:] = arguments
    try:
        run()
    except SystemExit as ending:
        assert not ending.code, arguments


async def use_the_screen():
    from tui_nlp.drawing.text import Look
    from tui_nlp.practice.progress.store import Progress
    from tui_nlp.screens.app import NlpApp
    from tui_nlp.screens.home import home_of

    app = NlpApp(Look("zh"), True, home_of)
    progress = app.desk.progress = Progress.of_user()
    async with app.run_test() as pilot:
        await pilot.press("enter", "right", "s", "escape", "ctrl+s", "enter")
        while app.desk.busy:
            await pilot.pause(0.01)
    progress.save()
    assert progress.path.exists(), progress.trouble


def main():
    take_away()
    import tui_nlp as package
    from tui_nlp import lessons

    for module in pkgutil.walk_packages(package.__path__, "tui_nlp."):
        if not re.fullmatch(r"tui_nlp\.(classroom\..*|lessons\..*\.lesson)", module.name):  # the lessons run below
            importlib.import_module(module.name)
    tui_nlp("--help")
    for name in lessons.names():
        tui_nlp(name, "--help")
        tui_nlp(name, "--step", "0", "--lang", "zh")
    for form in ("markdown", "latex", "html", "json"):
        tui_nlp("segment", "--print", form)
    tui_nlp("viterbi", "--train", "starter:chinese", "--test", "starter:chinese", "--output", "tagged.conllu")
    tui_nlp("bpe", "--train", "tagged.conllu", "--merges", "5", "--save", "tokenizer.json")
    tui_nlp("bpe", "--load", "tokenizer.json", "--text", "我们", "--result")
    tui_nlp("sheet", "segment", "--count", "1", "--lang", "zh")
    tui_nlp("open", "sheet/problem-01.toml")
    tui_nlp("data", "list", "--lang", "zh")
    asyncio.run(use_the_screen())


if __name__ == "__main__":
    main()

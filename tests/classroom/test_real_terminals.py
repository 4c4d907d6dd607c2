"""The command itself, with the OpenSSH client, tmux and a slow line."""

import asyncio
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from tests.classroom.visitors import CODE, HOST, RESTORED, SlowLine, classroom, openssh, until
from tests.screen import Pty
from tests.support import command
from tui_nlp.screens import pacing


def ssh_guest(port, folder, name, **environment):
    program, asking = openssh(port, folder, name=name)
    return Pty(program=program, **asking, **environment)


def test_a_lecture_over_openssh_from_joining_to_ctrl_c(tmp_path):
    with Pty("serve", "tour", "--port", 0) as presenter:
        card = presenter.sees("this machine only")
        port, code = re.search(r"ssh -p (\d+) name@127\.0\.0\.1", card)[1], re.search(r"Password +(\S+)", card)[1]
        program, asking = openssh(port, tmp_path, code=code)
        with Pty(program=program, **asking) as ann, Pty(program=program, **asking, LC_ALL="zh_CN.UTF-8") as bo:
            ann.sees("what should count as a token?")
            bo.sees("什么才算一个词元")
            presenter.sees("2 here")
            listed = subprocess.check_output(["ssh-keygen", "-lf", tmp_path / "known_hosts"], text=True)
            assert listed.split()[1] in card
            presenter.press("N", "pagedown")
            presenter.sees("Note: If the room")
            ann.sees("0 of 2 voted")
            ann.press("3")
            presenter.sees("1 of 2 voted")
            presenter.press("pagedown")
            ann.sees("forked at step 2")
            bo.sees("票中的")
            bo.press("right")
            bo.sees("自学中")
            presenter.press("q")
            presenter.sees("2 guests are connected")
            presenter.press("ctrl+c")
            assert [end.exit_status() for end in (ann, bo, presenter)] == [0, 0, 0]
            assert all(RESTORED in guest.output and b"Note" not in guest.output for guest in (ann, bo))
            assert b"\x1b[?1049l" in presenter.output
            assert b"The class has ended." in ann.output


@pytest.fixture(scope="module")
def headless():
    environment = {**os.environ, "TUI_NLP_CODE": CODE, "LC_ALL": "C.UTF-8"}
    arguments = [sys.executable, "-m", "tui_nlp", "serve", "--headless", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.search(r"-p (\d+)", server.stdout.readline())[1]
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.wait(20) == 0


def test_openssh_gets_the_app_and_nothing_else(headless, tmp_path):
    def run(*options, after=(), **more):
        program, asking = openssh(headless, tmp_path, *options, **more)
        return subprocess.run([*program, *after], env=os.environ | asking, input="", capture_output=True, text=True)

    assert "exec request failed" in run(after=["touch", str(tmp_path / "made")]).stderr
    assert "subsystem request failed" in run("-s", after=["sftp"]).stderr
    assert "stdio forwarding failed" in run("-W", f"{HOST}:{headless}").stderr
    assert "forwarding failed" in run("-N", "-oExitOnForwardFailure=yes", "-R", f"{HOST}:0:{HOST}:{headless}").stderr
    assert "Permission denied" in run("-oNumberOfPasswordPrompts=1", code="wrong").stderr
    assert not (tmp_path / "made").exists()


def test_tmux_shows_the_app_and_a_guests_session(headless, tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    program, asking = openssh(headless, tmp_path)

    def tmux(*arguments):
        own = ["tmux", "-u", "-f", os.devnull, "-S", "socket"]
        return subprocess.check_output(
            [*own, *arguments], cwd=tmp_path, env=os.environ | asking | {"LC_ALL": "C.UTF-8"}, text=True
        )

    def sees(session, wanted):
        screen = lambda: tmux("capture-pane", "-p", "-t", session)  # noqa: E731
        asyncio.run(until(lambda: wanted in screen(), screen))

    tmux("new-session", "-d", "-s", "guest", "-x", "80", "-y", "24", shlex.join(program))
    try:
        tmux("new-session", "-d", "-s", "plain", "-x", "80", "-y", "24", f"{shlex.quote(sys.executable)} -m tui_nlp")
        for session in ("guest", "plain"):
            sees(session, "Viterbi")
            tmux("send-keys", "-t", session, "C-p", "viterbi", "Enter")
            sees(session, "step 0 of 10")
            tmux("send-keys", "-t", session, *["Right"] * 7)
            sees(session, "step 7 of 10")
    finally:
        tmux("kill-server")


def test_serve_refuses_clearly(tmp_path):
    with socket.create_server((HOST, 0)) as taken:
        cases = {
            "Add --headless": [],
            "Choose another --host or --port": ["--headless", "--port", taken.getsockname()[1]],
            "must not be empty": ["--headless", "--port", 0, "--code", " "],
            "authorised keys": ["--headless", "--port", 0, "--presenter-keys", tmp_path / "none"],
        }
        for wanted, arguments in cases.items():
            done = command("serve", *arguments)
            assert (done.returncode, done.stderr.count("\n")) == (2, 1)
            assert wanted in done.stderr


HELD = 60  # presses, at a keyboard's 30 a second
BACKLOG = 5 * pacing.WINDOW  # bytes: the window and two of this lesson's large frames; unpaced, six times as many wait


async def test_a_held_key_builds_no_backlog_on_slow_lines():
    """Followers and guests alone, with terminals that answer and that do not; and the plain app, as under ssh -t."""

    async def visit(room, alone, answers):
        line = SlowLine()
        proxy = await line.proxy(room.port)
        guest = await room.join(port=proxy.sockets[0].getsockname()[1], answers=answers)
        proxy.close()
        await guest.sees("following")
        if alone:
            guest.press("enter")
            await guest.sees("F follow")
        return line, guest, guest.press if alone else lambda _: None

    async def plain(app, answers):
        line, loop = SlowLine(), asyncio.get_running_loop()
        if answers:
            app.screen.write_process_input = lambda text: loop.call_later(line.DELAY, app.press, text)
        loop.add_reader(app.fd, lambda: line.carry(os.read(app.fd, 1 << 16), app.stream.feed))
        await until(lambda: "step 0 of" in app.text and line.free_at + 2 * line.DELAY < loop.time())
        return line, app, app.press

    async def watch_for_stalls():
        loop = asyncio.get_running_loop()
        while True:
            due = loop.time() + 0.01
            await asyncio.sleep(0.01)
            stalls.append(loop.time() - due)

    lesson, stalls = ("bpe", "--example", "starter", "--step", 0), [0]
    with Pty(*lesson) as answering, Pty(*lesson, SSH_CONNECTION="127.0.0.1 1 127.0.0.1 2") as silent:
        async with classroom("bpe", example="starter", step=0) as room:
            readers = await asyncio.gather(
                *(visit(room, alone, answers) for alone in (False, True) for answers in (False, True)),
                plain(answering, True),
                plain(silent, False),
            )
            watcher = asyncio.create_task(watch_for_stalls())
            for step in range(1, HELD + 1):
                room.presenter.desk.press("right")
                for line, _, press in readers:
                    press("right")
                    line.most_queued *= step > 1  # joining sent a whole screen
                await asyncio.sleep(1 / 30 if step > 1 else 0.6)
            for line, reader, _ in readers:
                await until(lambda reader=reader: f"step {HELD} of" in reader.text, lambda reader=reader: reader.text)
                # While this process stalls, the simulated line stands still, where a real one would carry on.
                assert 0 < line.most_queued < BACKLOG + SlowLine.RATE * max(stalls)
            watcher.cancel()
            for app in (answering, silent):
                asyncio.get_running_loop().remove_reader(app.fd)
                app.screen.write_process_input = lambda text: None
            await asyncio.sleep(SlowLine.DELAY)


async def test_a_pacer_whose_answers_are_lost_goes_on(monkeypatch):
    monkeypatch.setattr(pacing, "PATIENCE", 0.01)
    resumed = asyncio.Event()
    pacer = pacing.Pacer(resumed.set)
    pacer.sent(10)
    pacer.answered()
    pacer.sent(pacing.WINDOW)
    assert not pacer.has_room()
    await resumed.wait()
    assert pacer.has_room()

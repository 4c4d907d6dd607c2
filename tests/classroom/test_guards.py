"""What a guest cannot do, and what one guest cannot do to another."""

import asyncio
import contextlib
import json
import os
import random
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import asyncssh
import pytest

from tests.classroom.visitors import CODE, HOST, classroom, until
from tests.screen import Seat
from tests.support import problem_of
from tui_nlp import lessons
from tui_nlp.classroom import door, limits
from tui_nlp.classroom.wire import encoded, pack_problem, unpack_problem
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.screens.home import show_run
from tui_nlp.steps.kinds import File, Origin
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import example_problem


def workers_of(room):
    """The process ids of the guests' own processes, oldest first."""
    pid = room.room.workers.nursery.pid
    children = Path(f"/proc/{pid}/task/{pid}/children")
    if not children.exists():
        pytest.skip("needs Linux's list of a process's children")
    return [int(child) for child in children.read_text().split()]


def test_the_host_key_is_kept_and_private(tmp_path):
    path = tmp_path / "keys" / "host_key"
    fingerprint = door.host_key(path).get_fingerprint()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o644)
    assert door.host_key(path).get_fingerprint() == fingerprint
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("not a key")
    with pytest.raises(InputError, match="cannot be used as the host key"):
        door.host_key(path)
    assert path.read_text() == "not a key"


async def test_guessing_slows_every_check_but_the_right_code_still_opens(monkeypatch):
    waits = []

    async def wait(seconds):
        waits.append(seconds)

    gate = door.Door()
    assert len({door.Door().code for _ in range(50)}) == 50
    monkeypatch.setattr(door.asyncio, "sleep", wait)
    assert await gate.admits(gate.code.upper().replace("-", " "))
    assert not any([await gate.admits(f"guess{n}") for n in range(door.WRONG_CODES + 1)])
    assert await gate.admits(gate.code)
    assert waits == [door.WRONG_CODE_DELAY] * door.WRONG_CODES + [door.SLOWED_DELAY] * 2
    monkeypatch.setattr(door, "WRONG_CODE_WINDOW", 0)
    assert await gate.admits(gate.code)
    assert len(waits) == door.WRONG_CODES + 2


async def test_a_class_behind_one_address_gets_in_past_its_jokers(monkeypatch):
    monkeypatch.setattr(door, "WRONG_CODE_DELAY", 0.01)
    monkeypatch.setattr(door, "SLOWED_DELAY", 0.05)
    async with classroom(settings={"max_guests": 30}) as room:
        assert [s.getsockname()[0] for s in room.server.listener.sockets] == [HOST]
        refused = await asyncio.gather(*(room.connect(password=f"no{n}") for n in range(25)), return_exceptions=True)
        assert all(isinstance(error, asyncssh.PermissionDenied) for error in refused)
        tries = iter(["a", "b", "c", CODE])

        class Guesser(asyncssh.SSHClient):
            def password_auth_requested(self):
                return next(tries, None)

        with pytest.raises(asyncssh.PermissionDenied):
            await room.connect(password=None, client_factory=Guesser)
        students = await asyncio.gather(*(room.join(f"student{n}", (20, 5)) for n in range(31)))
        await until(lambda: any(b"The room is full" in student.output for student in students))
        assert len(room.room.guests) == 30


async def test_a_guest_gets_no_command_files_or_forwarding(tmp_path):
    reached = []
    async with classroom() as room, await asyncio.start_server(lambda *_: reached.append(1), HOST, 0) as target:
        port, path = target.sockets[0].getsockname()[1], str(tmp_path / "s")
        attempts = [
            lambda ssh: ssh.run(f"touch {tmp_path}/made"),
            lambda ssh: ssh.run("tui-nlp", term_type="xterm"),
            lambda ssh: ssh.start_sftp_client(),
            lambda ssh: ssh.open_connection(HOST, port),
            lambda ssh: ssh.open_unix_connection(path),
            lambda ssh: ssh.forward_remote_port(HOST, 0, HOST, port),
            lambda ssh: ssh.forward_remote_path(path, path),
        ]
        for attempt in attempts:
            with pytest.raises((asyncssh.ChannelOpenError, asyncssh.ChannelListenError)):
                await attempt(await room.connect())
        assert "needs a terminal" in (await (await room.connect()).run()).stdout
        await room.join("]0;[/]" + "x" * 99)
        with pytest.raises(asyncssh.ChannelOpenError):
            await room.connections[-1].create_process(term_type="xterm")
        odd = room.room.enter(next(iter(room.room.guests)).terminal, "\x1b[2J")  # SSH itself refuses such a name
        await room.presenter.sees("␛[2J")
        room.room.leave(odd)
        await room.presenter.sees("]0;[/]xxxxxxxxxxxxxxxxx…")
    assert not reached
    assert not list(tmp_path.iterdir())


async def test_followers_see_none_of_the_presenters_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").mkdir()
    (tmp_path / "exam-answers.txt").write_text("zebra zebra zebra")
    (tmp_path / "private" / "corpus.txt").write_text("banana bandana banana\n" * 3)
    async with classroom("bpe", train="private/corpus.txt", merges=4) as room:
        ann = await room.join()
        await ann.sees("following")
        for keys in ("o", "escape ctrl+s", "escape e", "escape A", "escape ctrl+p", "escape J"):
            await room.presenter.press(keys)
            await asyncio.sleep(0.03)
        await room.presenter.press("right f")
        await ann.sees("Which pair should merge 1 join?")
        ann.press("n")  # on alone, with the presenter's data
        await ann.sees("Enter apply")
        ann.press("3", "enter")
        await ann.sees("F follow")
        ann.press("o", "ctrl+s", "\x14", "A", "A", "e")
        await ann.sees("corpus.txt")
        row = next(y for y, line in enumerate(ann.text.split("\n"), 1) if "corpus.txt" in line)
        ann.press(f"\x1b[<0;40;{row}M")
        ann.paste(str(tmp_path / "exam-answers.txt"))
        assert b"exam-answers" not in ann.output
        ann.press("enter")
        await ann.sees("files cannot be opened here")
        assert not any(secret in ann.output for secret in (b"private", b"zebra", b"sesame", b"talk.toml"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["exam-answers.txt", "private"]


@pytest.mark.parametrize("name", lessons.names())
async def test_a_desk_without_a_folder_offers_and_takes_no_file(name, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    lesson, seat = lessons.find_lesson(name), Seat()
    seat.desk.origin, problem = Origin(None), example_problem(lesson)
    for option, setting in lesson.settings.items():
        for path in (str(tmp_path / "secret.txt"), "data:ewt-dev") if isinstance(setting.kind, File) else ():
            with pytest.raises(InputError, match="files cannot be opened here"):
                problem.with_options({option: path}, seat.desk.origin)
        with contextlib.suppress(InputError):  # "-" may be a label, but never the server's standard input
            assert not isinstance(setting.kind.read("-", seat.desk.origin), Data)
    assert not {"o", "ctrl+s", "A", "ctrl+t"} & {command.keys for command in seat.desk.commands()}
    show_run(seat.desk, problem, problem.run())
    assert not {"o", "ctrl+s", "A", "ctrl+t"} & {command.keys for command in seat.desk.commands()}
    assert seat.desk.progress is None
    seat.desk.stop()
    for example in (*lesson.card.examples, *lesson.card.experiments):
        sent = example_problem(lesson, example)
        arrived = unpack_problem(json.loads(encoded(pack_problem(sent)))[0])
        assert (arrived.forks, arrived.step, arrived.values.keys()) == (sent.forks, sent.step, sent.values.keys())
        for key, value in sent.values.items():
            assert (
                arrived.values[key].text() == value.text() if hasattr(value, "text") else arrived.values[key] == value
            )


CONFINED = """
import os, socket, subprocess, sys
from pathlib import Path
from tui_nlp.classroom.confinement import Confinement
folder, confinement = Path(sys.argv[1]), Confinement()
confinement.grant([folder / "given"])
confinement.begin()
import tui_nlp.export.markdown
print((folder / "given").read_text())
for attempt in (
    (folder / "secret").read_text, (folder / "given").unlink, lambda: (folder / "given").write_text(""),
    (folder / "new").touch, (folder / "new").mkdir, lambda: os.listdir(folder), lambda: os.scandir(folder),
    (Path(tui_nlp.__file__).parent / ".." / "pyproject.toml").read_text, lambda: subprocess.run(["true"]),
    lambda: socket.socket().connect(("127.0.0.1", int(sys.argv[2]))),
):
    try:
        attempt()
    except PermissionError:
        print("refused")
"""


def test_a_guests_process_cannot_reach_files_or_the_network_even_by_mistake(tmp_path):
    (tmp_path / "given").write_text("given")
    (tmp_path / "secret").write_text("secret")
    with socket.create_server((HOST, 0)) as own:
        command = [sys.executable, "-c", CONFINED, str(tmp_path), str(own.getsockname()[1])]
        assert subprocess.check_output(command, text=True).split() == ["given", *["refused"] * 10]


async def test_a_crash_a_flood_and_a_stall_trouble_nobody_else():
    async with classroom("bpe", example="starter", settings={"max_alone": 2}) as room:
        calm, crasher, trainer, flooder, staller = [await room.join(name) for name in ("a", "b", "c", "d", "e")]
        for guest in (crasher, trainer):
            await guest.sees("following")
            guest.press("enter")
            await guest.sees("F follow")
        calm.press("enter")
        await calm.sees("Every place for working alone is taken")
        doomed, frozen = workers_of(room)
        held = Path(f"/proc/{frozen}/limits").read_text()
        assert all(f" {limit} " in held for limit in (limits.CPU_SECONDS, limits.MEMORY_BYTES))
        assert os.getpriority(os.PRIO_PROCESS, frozen) == 19
        os.kill(frozen, signal.SIGSTOP)  # as busy as a process can be
        os.kill(doomed, signal.SIGKILL)
        await crasher.sees("Your work stopped")
        trainer.press("l" * 20_000)
        flooder.channel.write(
            bytes(random.Random(0).choices(b"\x1b\x1b[[<;019~MRu\xff\xe4", k=500_000)).replace(b"u", b"U")
        )
        room.connections[4]._transport.pause_reading()
        calm.press("T")
        for _ in range(40):
            await room.presenter.press("right")
            await asyncio.sleep(0.01)
        await calm.sees("step 40 of")
        assert flooder.channel.get_write_buffer_size() > 300_000  # the flood waits at its sender
        assert room.guest("c").worker._writer.transport.get_write_buffer_size() < 2 * limits.UNSENT_BYTES
        before = len(staller.output)
        room.connections[4]._transport.resume_reading()
        await staller.sees("step 40 of")
        assert len(staller.output) - before < 20_000
        room.connections[2].abort()
        await until(lambda: not workers_of(room))


async def test_a_guest_past_the_cpu_limit_is_stopped_and_can_start_again(monkeypatch, caplog):
    monkeypatch.setattr(limits, "CPU_SECONDS", 1)
    monkeypatch.setattr(limits, "NICENESS", 0)  # or a busy machine would take a minute to give it that second
    async with classroom("bpe") as room:
        endless = problem_of("word2vec", train="starter:english", epochs=1000, min_count=1, step=0)
        show_run(room.presenter.desk, endless, endless.run())
        ann = await room.join()
        await ann.sees("following")
        ann.press("enter")
        await ann.sees("F follow")
        ann.press("end")
        await ann.sees("Your work stopped")
        assert "failed" not in caplog.text
        ann.press("enter")
        await ann.sees("F follow")


async def test_pastes_and_terminals_are_capped():
    async with classroom("bpe") as room:
        ann = await room.join()
        await ann.sees("following")
        ann.press("t")
        await ann.sees("Enter apply")
        ann.paste("q " * limits.LONGEST_PASTE)
        await ann.sees("That paste was dropped")
        ann.press("\x1b[99999999999u")
        await asyncio.sleep(0.02)
        ann.press("escape")
        await ann.sees("F follow")
        before = len(ann.output)
        ann.channel.change_terminal_size(2**31, 2**31)
        await until(lambda: ann.output[before:].endswith(b"\x1b[6n"))
        assert len(ann.output) - before < 60_000
        assert not ann.closed


def test_a_problem_with_several_files_reaches_a_guest(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text(f"the cat sat on {name}\n")
    options = {"test": "a", "reference": {"files": ["b", "c"]}}
    problem = Problem(lessons.find_lesson("bleu")).with_options(options, Origin(tmp_path))
    received = unpack_problem(json.loads(json.dumps(pack_problem(problem))))
    assert received.input_paths() == problem.input_paths()
    assert received.run().result() == problem.run().result()

"""A server on loopback, and guests for it: asyncssh clients, the OpenSSH client, and a slow line."""

import asyncio
import contextlib
import os
import shutil
import time

import asyncssh
import pyte
import pytest

from tests.screen import KEYS, Pty, Seat
from tui_nlp.classroom.presenting import present
from tui_nlp.classroom.server import Server, Settings
from tui_nlp.drawing.text import Look

HOST, CODE = "127.0.0.1", "open-sesame"
RESTORED = b"\x1b[?25h\x1b[?1049l"
KEYS = KEYS | {"ctrl+f": "\x06"}
# Nothing of the user's own: no configuration, keys, agent or known hosts.
ANONYMOUS = {"known_hosts": None, "config": None, "client_keys": None, "agent_path": None, "gss_host": None}


async def until(condition, what=lambda: "", seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"it never happened: {what()}"
        await asyncio.sleep(0.01)


class Student(asyncssh.SSHClientSession):
    """An asyncssh client with a terminal, which may or may not answer questions about its cursor."""

    def __init__(self, size, answers):
        self.screen, self.output, self.closed = pyte.Screen(*size), b"", False
        self.stream = pyte.ByteStream(self.screen)
        if answers:
            self.screen.write_process_input = self.answer

    def answer(self, text):
        with contextlib.suppress(OSError):
            self.channel.write(text.encode())

    def connection_made(self, channel):
        self.channel = channel

    def data_received(self, data, datatype):
        self.output += data
        self.stream.feed(data)

    def connection_lost(self, error):
        self.closed = True

    text = Pty.text

    def press(self, *keys):
        self.channel.write("".join(KEYS.get(key, key) for key in keys).encode())

    def paste(self, text):
        self.press(f"\x1b[200~{text}\x1b[201~")

    async def sees(self, wanted):
        await until(lambda: wanted in self.text, lambda: f"{wanted!r} in\n{self.text}")
        return self.text


class Class:
    """A server, with a presenter at a desk unless it is headless."""

    def __init__(self, server):
        self.server, self.room, self.port, self.connections = server, server.room, server.invitation.port, []

    async def connect(self, name="ann", password=CODE, port=None, **options):
        connection = await asyncssh.connect(
            HOST, port or self.port, username=name, password=password, **ANONYMOUS | options
        )
        self.connections.append(connection)
        return connection

    async def join(self, name="ann", size=(80, 24), env=(), term="xterm-256color", answers=True, **options):
        connection = await self.connect(name, **options)
        _, student = await connection.create_session(
            lambda: Student(size, answers), term_type=term, term_size=size, env=dict(env), encoding=None
        )
        return student

    def guest(self, name):
        return next(guest for guest in self.room.guests if guest.name == name)


@contextlib.asynccontextmanager
async def classroom(lesson=None, talk=None, headless=False, settings=(), **options):
    wanted = Settings(port=0, code=CODE)._replace(**dict(settings))
    async with Server(wanted, Look(), talk if headless else None) as server:
        session = Class(server)
        if not headless:
            session.presenter = Seat(lesson, **options)
            present(session.presenter.desk, server.room, server.invitation, talk)
        try:
            yield session
        finally:
            for connection in session.connections:
                connection.abort()
            await until(lambda: not server.visits)
            if not headless:
                session.presenter.desk.stop()


def openssh(port, folder, *options, name="ann", program="ssh", code=CODE):
    """The command and environment of an OpenSSH client that gives the join code."""
    if not shutil.which(program):
        pytest.skip(f"needs OpenSSH's {program}")
    askpass = folder / f"askpass-{code}"
    askpass.write_text(f"#!/bin/sh\necho {code}\n")
    askpass.chmod(0o700)
    settings = [f"Port={port}", f"UserKnownHostsFile={folder / 'known_hosts'}", "StrictHostKeyChecking=accept-new"]
    settings += ["PubkeyAuthentication=no", "IdentityAgent=none", "SendEnv=LC_ALL", "LogLevel=ERROR"]
    command = [program, "-F", os.devnull, *(f"-o{setting}" for setting in settings), *options, f"{name}@{HOST}"]
    return command, {"SSH_ASKPASS": str(askpass), "SSH_ASKPASS_REQUIRE": "force"}


class SlowLine:
    """64 kbit/s and 200 ms there and back, behind a buffer without limit, as SSH's seem to a sender."""

    RATE, DELAY = 8_000, 0.1

    def __init__(self):
        self.free_at = self.most_queued = 0

    def carry(self, data, deliver):
        loop = asyncio.get_running_loop()
        self.free_at = max(self.free_at, loop.time()) + len(data) / self.RATE
        self.most_queued = max(self.most_queued, (self.free_at - loop.time()) * self.RATE)
        loop.call_at(self.free_at + self.DELAY, deliver, data)

    async def proxy(self, port):
        """A server that passes its connections on to `port`, with this line on the way back."""

        async def copy(reader, writer, line):
            with contextlib.suppress(OSError):
                while data := await reader.read(1 << 16):
                    line.carry(data, lambda data: writer.is_closing() or writer.write(data))
            writer.close()

        async def relay(reader, writer):
            far_reader, far_writer = await asyncio.open_connection(HOST, port)
            await asyncio.gather(copy(reader, far_writer, SlowLine()), copy(far_reader, writer, self))

        return await asyncio.start_server(relay, HOST, 0)

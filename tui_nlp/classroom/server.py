"""Listening for SSH connections, and letting in those who have the code or a presenter's key."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import ipaddress
import resource
import socket
from functools import partial
from pathlib import Path
from typing import NamedTuple

import asyncssh

from tui_nlp.classroom import limits, say
from tui_nlp.classroom.door import Door, host_key, presenter_keys
from tui_nlp.classroom.presenting import Invitation, RemotePresenter
from tui_nlp.classroom.room import Room
from tui_nlp.classroom.terminal import VARIABLES, Occupant, Terminal
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError, reason_of
from tui_nlp.talks.talk import Talk

CIPHERS = ("aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr")  # the cheapest here
KEY_EXCHANGES = "-diffie-hellman-*,rsa*"  # all but those whose arithmetic would hold up the room
INPUT_WINDOW = 32 * 2**10  # bytes that a guest may send ahead
COLLECT_EVERY = 50  # departures
KEEPALIVE_SECONDS = 30  # a connection that misses four is dropped


class Settings(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 2222
    code: str | None = None  # by default, a random one
    address: str | None = None  # the name that the join line gives
    host_key: Path | None = None
    presenter_keys: Path | None = None
    max_guests: int = 500
    max_alone: int = 100


class Visit(asyncssh.SSHServer):
    """One connection. Whatever is not allowed here, such as forwarding, asyncssh refuses by default."""

    def __init__(self, server: Server) -> None:
        self.server, self.tries = server, 0
        self.idle: asyncio.TimerHandle | None = None
        self.terminal: Terminal | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection = conn
        self.server.visits.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.server.see_off(self)
        if self.idle:
            self.idle.cancel()

    def password_auth_supported(self) -> bool:
        return self.tries < limits.TRIES

    async def validate_password(self, username: str, password: str) -> bool:
        self.tries += 1
        return self.tries <= limits.TRIES and await self.server.door.admits(password)

    def auth_completed(self) -> None:
        if len(self.server.visits) > self.server.most_connections:
            self.connection.abort()
        else:  # a connection that never asks for the app would hold a place for ever
            self.idle = asyncio.get_running_loop().call_later(limits.LOGIN_SECONDS, self.connection.abort)

    def session_requested(self) -> Terminal | bool:
        if self.terminal:
            return False
        self.terminal = Terminal(self.server.look, self._seat)
        return self.terminal

    def _seat(self, terminal: Terminal) -> Occupant | None:
        if self.idle:
            self.idle.cancel()
        if self.tries == 0 and self.server.settings.presenter_keys:  # so it was a key that opened the door
            return self.server.seat_presenter(terminal)
        return self.server.room.enter(terminal, self.connection.get_extra_info("username"))


class Server:
    """Use it as `async with Server(settings, look) as server`. Leaving restores every guest's terminal."""

    def __init__(self, settings: Settings, look: Look, talk: Talk | None = None) -> None:
        """`talk` is for a headless server: for its presenter, and for guests while there is none."""
        self.settings, self.look, self.talk = settings, look, talk
        self.door, self.visits = Door(settings.code), set[Visit]()
        self.most_logins = max(settings.max_guests, 100)  # a whole class may be typing the code at once
        self.most_connections = settings.max_guests + self.most_logins + 10
        self.presenter: RemotePresenter | None = None
        self._departures = 0

    async def __aenter__(self) -> Server:
        settings = self.settings
        keys = presenter_keys(settings.presenter_keys) if settings.presenter_keys else None
        key = host_key(settings.host_key)
        _allow_open_files(self.most_connections + settings.max_alone + 100)
        try:
            self.listener = await asyncssh.listen(
                settings.host,
                settings.port,
                backlog=self.most_logins,
                server_factory=partial(Visit, self),
                server_host_keys=[key],
                authorized_client_keys=keys,
                public_key_auth=keys is not None,
                kbdint_auth=False,
                gss_host=None,
                max_startups=self.most_logins,
                max_auth_tries=20,  # an agent may offer many keys before the code is asked for
                login_timeout=limits.LOGIN_SECONDS,
                keepalive_interval=KEEPALIVE_SECONDS,
                agent_forwarding=False,
                accept_env=VARIABLES,
                line_editor=False,
                encoding=None,
                window=INPUT_WINDOW,
                kex_algs=KEY_EXCHANGES,
                encryption_algs=CIPHERS,
                compression_algs=None,
            )
        except (OSError, UnicodeError) as error:
            reason = reason_of(error)
            raise InputError(say("error.listen", host=settings.host, port=str(settings.port), reason=reason)) from None
        self.room = Room(settings.max_guests, settings.max_alone, self.talk)
        self.invitation = self._invitation(key.get_fingerprint())
        return self

    def _invitation(self, fingerprint: str) -> Invitation:
        host, port = self.settings.host, self.listener.get_port()
        bound = [ipaddress.ip_address(listening.getsockname()[0]) for listening in self.listener.sockets]
        reach = "local" if all(address.is_loopback for address in bound) else "open"
        address = self.settings.address or (socket.gethostname() if any(a.is_unspecified for a in bound) else host)
        return Invitation(address, port, self.door.code, fingerprint, say(f"join.{reach}", host=host))

    def see_off(self, visit: Visit) -> None:
        """A closed connection is a reference cycle, too old by now for the usual collections to look at."""
        self.visits.discard(visit)
        self._departures += 1
        if self._departures % COLLECT_EVERY == 0:
            asyncio.get_running_loop().call_soon(gc.collect)

    def seat_presenter(self, terminal: Terminal) -> RemotePresenter:
        if self.presenter:
            self.presenter.move_to(terminal)
        else:
            self.presenter = RemotePresenter(self.room, self.invitation, self.talk, terminal)
        return self.presenter

    async def __aexit__(self, *_: object) -> None:
        self.listener.close()
        terminals = [visit.terminal for visit in self.visits if visit.terminal]
        for terminal in terminals:
            terminal.close(say("farewell.ended"))
        await asyncio.gather(*(t.closing for t in terminals if t.closing), return_exceptions=True)
        for visit in list(self.visits):
            visit.connection.abort()
        await self.room.close()


def _allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))

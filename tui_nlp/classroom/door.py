"""Who gets in, and how they know that they have come to the right place."""

from __future__ import annotations

import asyncio
import hmac
import os
import secrets
import time
import unicodedata
from collections import deque
from pathlib import Path

import asyncssh

from tui_nlp.classroom import say
from tui_nlp.errors import InputError, reason_of
from tui_nlp.formats.writing import write_atomically

ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that looks like something else from the back row
WRONG_CODES, WRONG_CODE_WINDOW = 20, 60.0  # so many in so many seconds slow the door down
WRONG_CODE_DELAY, SLOWED_DELAY = 0.5, 2.0  # seconds


class Door:
    """Guessing makes every check slow, but shuts nobody out: a class shares one address with its jokers."""

    def __init__(self, code: str | None = None) -> None:
        if code is not None and not (code.strip() and code.isprintable()):
            raise InputError(say("error.code"))
        self.random = code is None
        self.code = code or "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(2))
        self._wrong_at: deque[float] = deque(maxlen=WRONG_CODES)

    def _plain(self, code: str) -> bytes:
        code = unicodedata.normalize("NFKC", code).strip()
        return (code.lower().replace("-", "").replace(" ", "") if self.random else code).encode()

    async def admits(self, typed: str) -> bool:
        now = time.monotonic()
        slowed = len(self._wrong_at) == WRONG_CODES and now - self._wrong_at[0] < WRONG_CODE_WINDOW
        right = hmac.compare_digest(self._plain(typed), self._plain(self.code))
        if not right:
            self._wrong_at.append(now)
        if slowed or not right:  # the right code waits too, or a guesser would simply not wait for the refusals
            await asyncio.sleep(SLOWED_DELAY if slowed else WRONG_CODE_DELAY)
        return right


def host_key(path: Path | None = None) -> asyncssh.SSHKey:
    """The server's key, made on first use and readable by its owner alone."""
    from platformdirs import user_state_path

    path = path or user_state_path("tui-nlp") / "host_key"
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            usual = os.umask(0o177)
            try:
                write_atomically(path, asyncssh.generate_private_key("ssh-ed25519").export_private_key())
            finally:
                os.umask(usual)
        key = asyncssh.read_private_key(path)
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
    except (OSError, asyncssh.KeyImportError) as error:
        raise InputError(say("error.host_key", file=str(path), reason=reason_of(error))) from None
    return key


def presenter_keys(path: Path) -> asyncssh.SSHAuthorizedKeys:
    try:
        return asyncssh.read_authorized_keys(str(path))
    except (OSError, ValueError) as error:
        raise InputError(say("error.presenter_keys", file=str(path), reason=reason_of(error))) from None

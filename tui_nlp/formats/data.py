"""Where a lesson's data comes from: a file, standard input, a starter corpus or lines typed in place."""

from __future__ import annotations

import math
import sys
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from tui_nlp.errors import InputError, reason_of
from tui_nlp.formats import say
from tui_nlp.language import Text

MAX_BYTES = 256 * 2**20  # also after gunzip
BEST_GZIP_RATIO = 1032
USUAL_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
STARTER_FOLDER = Path(__file__).parent.parent / "corpora"
STARTER_PREFIX, DOWNLOAD_PREFIX = "starter:", "data:"


@dataclass(frozen=True)
class Data:
    """Text to be read when it is needed. Equal values hold equal text, so a `Data` is a safe cache key."""

    name: str  # as errors and screens show it
    path: Path | None = None
    inline: str | None = None
    encoding: str | None = None
    stamp: tuple[int, int] = (0, 0)  # the file's size and modification time
    remarks: list[Text] = field(default_factory=list, compare=False)  # what reading it brought to light
    by_name: bool = False  # `name` finds it on any machine, so problem files hold that and not its path

    @classmethod
    def from_lines(cls, lines: list[str] | tuple[str, ...], name: str = "input") -> Data:
        return cls(name, inline="\n".join(lines))

    @classmethod
    def from_file(cls, path: Path, encoding: str | None = None, name: str | None = None) -> Data:
        try:
            status = path.stat()
            if status.st_size > MAX_BYTES:
                raise _too_large(path.name)
            if not path.is_file():  # a pipe can be read only once
                return cls._from_bytes(_read_bytes(path, path.name), path.name, encoding)
        except (OSError, ValueError) as error:
            raise _unreadable(str(path), error) from None
        return cls(name or path.name, path.resolve(), None, encoding, (status.st_size, status.st_mtime_ns))

    @classmethod
    def from_stdin(cls, encoding: str | None = None) -> Data:
        return cls._from_bytes(_checked(sys.stdin.buffer.read(MAX_BYTES + 1), "stdin"), "stdin", encoding)

    @classmethod
    def starter(cls, corpus: str) -> Data:
        """A small model-written, model-labelled treebank that ships with the app: `english` or `chinese`."""
        paths = {path.stem: path for path in sorted(STARTER_FOLDER.glob("*.conllu"))}
        if corpus not in paths:
            raise InputError(say("no_starter", name=corpus, names=tuple(paths)))
        return replace(cls.from_file(paths[corpus], "utf-8", STARTER_PREFIX + corpus), by_name=True)

    @classmethod
    def downloaded(cls, corpus: str) -> Data:
        """A public corpus that `tui-nlp data get` has fetched."""
        from tui_nlp.formats.downloads import fetched_path, find

        name = find(corpus).name
        return replace(cls.from_file(fetched_path(name), "utf-8", DOWNLOAD_PREFIX + name), by_name=True)

    @classmethod
    def _from_bytes(cls, raw: bytes, name: str, encoding: str | None) -> Data:
        text, remarks = decode(raw, name, encoding)
        return cls(name, inline=text, remarks=remarks)

    @property
    def is_starter(self) -> bool:
        return self.by_name and self.name.startswith(STARTER_PREFIX)

    def raw(self) -> bytes:
        """All of the bytes, unzipped."""
        return (self.inline or "").encode() if self.path is None else _read_bytes(self.path, self.name)

    def text(self) -> str:
        """All of the text, with `\\n` line ends and no byte-order mark."""
        if self.path is None:
            return self.inline or ""
        text, self.remarks[:] = decode(self.raw(), self.name, self.encoding)
        return text


def decode(raw: bytes, name: str, encoding: str | None) -> tuple[str, list[Text]]:
    """Bytes as text, and a remark if they turned out not to be UTF-8."""
    remarks: list[Text] = []
    if encoding is None:
        from charset_normalizer import from_bytes

        # With no threshold, every encoding that fits is a match. Valid UTF-8 is UTF-8, however odd it looks.
        matches = from_bytes(raw, threshold=math.inf, cp_isolation=USUAL_ENCODINGS, preemptive_behaviour=False)
        match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None or "\0" in (text := str(match)):
            raise InputError(say("not_text", file=name))
        if match.encoding != "utf_8" and not text.isascii():
            remarks.append(say("read_as", file=name, encoding=match.encoding.replace("_", "-").upper()))
    else:
        try:
            text = raw.decode(encoding)
        except UnicodeError:
            raise InputError(say("wrong_encoding", file=name, encoding=encoding)) from None
        except (LookupError, ValueError):
            raise InputError(say("no_encoding", encoding=encoding)) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), remarks


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise _too_large(name)
        with path.open("rb") as file:
            return _checked(file.read(MAX_BYTES + 1), name)
    except OSError as error:
        raise _unreadable(str(path), error) from None


def _checked(raw: bytes, name: str) -> bytes:
    """`raw`, unzipped if it is gzip, once it is known to be within the limit."""
    if raw.startswith(b"\x1f\x8b"):
        import gzip
        import io

        # The last four bytes hold the unzipped size, so most refusals need no unzipping.
        if MAX_BYTES < int.from_bytes(raw[-4:], "little") <= BEST_GZIP_RATIO * len(raw):
            raise InputError(say("gzip_too_large", file=name, limit=MAX_BYTES // 2**20))
        try:
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError(say("bad_gzip", file=name)) from None
    if len(raw) > MAX_BYTES:
        raise _too_large(name)
    return raw


def _too_large(name: str) -> InputError:
    return InputError(say("too_large", file=name, limit=MAX_BYTES // 2**20))


def _unreadable(name: str, error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, FileNotFoundError):
        return InputError(say("missing", file=name))
    return InputError(say("unreadable", file=name, reason=reason_of(error)))

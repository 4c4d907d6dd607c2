"""Nothing outside `serve` needs POSIX or a UTF-8 locale. These imitate Windows; they do not run on it."""

import errno
import io
import json
import locale
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest

from tests.portability import without_posix
from tests.support import ROOT
from tui_nlp.cli import main, serve, terminal


def status_of(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["tui-nlp", *arguments])
    with pytest.raises(SystemExit) as ending:
        main.run()
    return ending.value.code or 0


def test_everything_runs_without_posix_in_a_legacy_code_page(tmp_path):
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", without_posix.__file__],
        cwd=tmp_path,
        env={**os.environ, **legacy, "PYTHONPATH": str(ROOT), "PYTHONWARNINGS": "always::EncodingWarning"},
        capture_output=True,
        check=False,
    )
    errors = done.stderr.decode("cp1252")
    assert done.returncode == 0, errors
    assert not re.findall(r"tui_nlp\S*: EncodingWarning", errors)
    assert "第 0 步" in done.stdout.decode()
    assert len(list(tmp_path.glob("*.toml"))) == 1  # saved from the screen
    assert all(b"\r" not in path.read_bytes() for path in tmp_path.rglob("*.*"))


def test_no_source_outside_the_classroom_names_what_windows_lacks():
    """This reaches the branches that the run above does not."""
    patterns = [rf"^\s*(?:import|from) (?:{'|'.join(without_posix.MODULES)})\b", r"add_signal_handler|\"/(?:tmp|proc)"]
    patterns += [rf"\b{m.__name__}\.(?:{'|'.join(names.split())})\b" for m, names in without_posix.ATTRIBUTES.items()]
    patterns += [r"\.read_text\(\)"]
    posix = re.compile("|".join(patterns), re.MULTILINE)
    sources = [path for path in (ROOT / "tui_nlp").rglob("*.py") if "classroom" not in path.relative_to(ROOT).parts]
    assert {path: found for path in sources if (found := posix.findall(path.read_text("utf-8")))} == {}


def test_serve_says_what_to_do_on_windows(monkeypatch, capsys):
    monkeypatch.setattr(serve, "os", SimpleNamespace(name="nt"))
    assert status_of(monkeypatch, "serve", "--lang", "en") == 2
    assert capsys.readouterr().err == "tui-nlp serve needs Linux or macOS. On Windows, run it under WSL.\n"


def test_on_windows_only_check_expands_wildcards(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.toml").write_text('lesson = "edit-distance"\nsource = "a"\ntarget = "b"\n[answer]\ndistance = 1\n')
    assert status_of(monkeypatch, "edit-distance", "--source", "*.toml", "--target", "a.toml", "--result") == 0
    assert json.loads(capsys.readouterr().out)["distance"] > 0
    assert status_of(monkeypatch, "check", "*.toml") in (0, 1)


def test_a_chinese_windows_speaks_chinese(monkeypatch):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(locale, "setlocale", lambda _: "Chinese (Simplified)_China.936")
    assert terminal.Reader().look.language == "zh"


def test_a_pipe_closed_on_windows_is_no_error(monkeypatch, tmp_path):
    class Closed(io.FileIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed(tmp_path / "out", "w") as pipe:
        stdout = SimpleNamespace(buffer=pipe, fileno=pipe.fileno)
        monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform="win32", stdout=stdout))
        terminal.emit(["more"])
        assert os.path.samestat(os.fstat(pipe.fileno()), os.stat(os.devnull))  # noqa: PTH116

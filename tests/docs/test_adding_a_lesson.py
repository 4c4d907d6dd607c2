"""The walk-through's blocks, written into a copy of the project, are a lesson that passes the shared tests."""

import re
import shlex
import shutil
import subprocess
import sys

from tests.docs.claims import shows
from tests.docs.samples import samples_of
from tests.support import ROOT

MODULES = {"tui-nlp": "tui_nlp", "pytest": "pytest"}


def test_the_page_builds_a_lesson(tmp_path, monkeypatch):
    for folder in ("tui_nlp", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    for sample in samples_of(ROOT / "docs" / "adding-a-lesson.md"):
        if sample.title:
            path = tmp_path / sample.title
            assert not path.exists(), "the page would overwrite a part of the project"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(sample.text, "utf-8")
        else:
            program, *arguments = shlex.split(sample.text)
            command = [sys.executable, "-m", MODULES[program], *arguments]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
            assert done.returncode == 0, done.stdout[-5000:] + done.stderr
            assert shows(sample.shown, done.stdout), done.stdout
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 50

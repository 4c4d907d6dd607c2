"""What tests of every part share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tui_nlp.lessons import problem_of

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("TUI_NLP_TEST_DATA", ROOT.parent / "shared" / "data"))


def data_file(name):
    """A public corpus, which is not part of the project; the test skips without it."""
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs the corpus {name}: set TUI_NLP_TEST_DATA to the folder that holds it")
    return path


def finished_run(lesson, **options):
    run = problem_of(lesson, **options).run()
    run.reach()
    return run


def command(*arguments, stdin=None, **environment):
    """Run tui-nlp as a user would, without a terminal."""
    return subprocess.run(
        [sys.executable, "-m", "tui_nlp", *map(str, arguments)],
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "LC_ALL": "C.UTF-8", **environment},
        check=False,
    )


def result_of(*arguments):
    done = command(*arguments, "--result")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)

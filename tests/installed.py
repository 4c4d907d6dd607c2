"""`python -m tests.installed VENV`: a copy installed there is whole, and runs every lesson away from the checkout."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.screen import Pty
from tests.support import ROOT

EVERY_FIRST_STEP = """
import sys
from tui_nlp import lessons
from tui_nlp.cli.main import cli

assert lessons.FOLDER.is_relative_to(sys.prefix), lessons.FOLDER
for card in lessons.course():
    for example in (*card.examples, *card.experiments):
        cli.main([card.name, "--example", example, "--step", "0"], standalone_mode=False)
    cli.main([card.name, "--step", "1", "--print", "html", "--lang", "zh"], standalone_mode=False)
"""


def output_of(*command, cwd):
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def check_files(venv):
    [packages] = venv.glob("lib/*/site-packages")
    ours = output_of("git", "ls-files", "tui_nlp", cwd=ROOT).splitlines()
    assert [name for name in ours if not (packages / name).exists()] == []


def check_screen(venv, name, title):
    with Pty(name, program=[venv / "bin" / "tui-nlp"], cwd=venv) as terminal:
        terminal.sees(title)
        terminal.press("right", "q")
        assert terminal.exit_status() == 0, terminal.text


def main(venv):
    os.environ |= {f"XDG_{name}_HOME": str(venv / name) for name in ("CACHE", "DATA", "STATE")} | {"LC_ALL": "C.UTF-8"}
    check_files(venv)
    listed = json.loads(output_of(venv / "bin" / "tui-nlp", "list", "--json", cwd=venv))
    with ThreadPoolExecutor(1) as beside:
        steps = beside.submit(output_of, venv / "bin" / "python", "-c", EVERY_FIRST_STEP, cwd=venv)
        for lesson in listed:
            check_screen(venv, lesson["name"], lesson["title"][:12])
    print(f"The installed copy runs {len(listed)} lessons and {steps.result().count('== Step 0')} examples.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

"""`tui-nlp sheet`."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

import click

from tui_nlp.cli import say
from tui_nlp.cli.terminal import current_look, look_options, warn
from tui_nlp.errors import InputError, reason_of
from tui_nlp.formats.writing import write_atomically
from tui_nlp.lessons import find_lesson

MOST_PROBLEMS = 500


@look_options
@click.command("sheet")
@click.argument("lesson")
@click.option("--count", type=click.IntRange(1, MOST_PROBLEMS), metavar="N", default=5)
@click.option("--seed", type=int, metavar="N", default=0)
@click.option("--level", type=click.IntRange(1, 3), metavar="N", default=2)
@click.option("--format", "form", type=click.Choice(["markdown", "latex"], case_sensitive=False), default="markdown")
@click.option("--out", type=click.Path(path_type=Path), metavar="FOLDER", default="sheet")
@click.option("--overwrite", is_flag=True)
def command(lesson: str, count: int, seed: int, level: int, form: str, out: Path, overwrite: bool) -> None:
    from tui_nlp.practice.fresh import fresh_problems
    from tui_nlp.practice.sheet import sheet_files

    look, found = current_look(), find_lesson(lesson)
    problems = list(islice(fresh_problems(found, seed, level, look.language), count))
    edition = f"tui-nlp sheet {found.card.name} --count {count} --seed {seed} --level {level} --lang {look.language}"
    files = {out / name: text for name, text in sheet_files(problems, form, look, edition).items()}
    try:
        # A problem file that differs may hold a student's answers.
        taken = [path for path, text in files.items() if path.exists() and path.read_bytes() != text.encode()]
        if taken and not overwrite:
            raise InputError(say("sheet.exists", file=str(taken[0])))
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(say("sheet.no_folder", folder=str(out), reason=reason_of(error))) from None
    for path, text in files.items():
        write_atomically(path, text)
    warn(say("sheet.written", count=count, folder=str(out)), look)

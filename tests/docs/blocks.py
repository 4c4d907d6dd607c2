"""Running a page's blocks, by their language."""

import ast
import contextlib
import io
import json
import re
import tokenize
import tomllib
from pathlib import Path
from types import SimpleNamespace

from tests.docs import files
from tests.docs.claims import agrees, claim_in
from tests.docs.shell import run_command
from tui_nlp import lessons
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.glossary import terms_in
from tui_nlp.practice.marking import mark_work
from tui_nlp.practice.progress.record import from_json
from tui_nlp.practice.review import questions_of
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem_file import problem_from_table
from tui_nlp.talks.talk import Talk, read_talk_or_problem


def run_sample(sample, names):
    """`names` are those that the page's earlier Python blocks have defined."""
    runners = {"sh": run_command, "toml": _toml, "json": _json, "ini": _service}
    if sample.language == "python":
        _python(sample, names)
    else:
        assert sample.language in runners, f"no way to run {sample.language}; mark a picture as ```text"
        runners[sample.language](sample)


def _python(sample, names):
    """A statement at a time, checking the value that a comment beside it, or on the line beneath, gives."""
    tokens = list(tokenize.generate_tokens(io.StringIO(sample.text).readline))
    comments = {token.start[0]: token for token in tokens if token.type == tokenize.COMMENT}
    files.provide_named_in(sample.text, sample.page.stem)
    for statement in ast.parse(sample.text).body:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            value = _execute(statement, sample.place, names)
        actual, beneath = printed.getvalue() or repr(value), comments.get(statement.end_lineno + 1)
        comment = comments.get(statement.end_lineno) or (beneath if beneath and not beneath.start[1] else None)
        claim = claim_in(comment.string.lstrip("# "), bool(printed.getvalue())) if comment else ""
        if isinstance(statement, ast.Expr) or claim.startswith(tuple("([{'\"")):  # `x = …  # 3 rows` is prose
            assert not claim or agrees(claim, actual), f"{ast.unparse(statement)} gives {actual}, not {claim}"


def _execute(statement, place, names):
    """Returns an expression's value, or what was assigned."""
    if not isinstance(statement, ast.Expr):
        exec(compile(ast.Module([statement], []), place, "exec"), names)
    if isinstance(statement, ast.Expr | ast.Assign):
        return eval(ast.unparse(statement.value if isinstance(statement, ast.Expr) else statement.targets[0]), names)
    return None


def _toml(sample):
    if len(re.findall("^forks =", sample.text, re.MULTILINE)) > 1:  # alternatives, a line each
        for line in sample.text.splitlines():
            _toml(sample._replace(text=line))
        return
    table = tomllib.loads(sample.text)
    tables = [value for value in table.values() if isinstance(value, dict)]
    files.provide_named_in(sample.text, table.get("lesson", sample.page.stem))
    if "lesson" in table or "stop" in table:
        _problem_or_talk(sample.text)
    elif any("ask" in entry for entry in tables):
        _review(sample.text)
    elif any("means" in entry for entry in tables):
        Path("glossary.toml").write_text(sample.text, "utf-8")
        assert all(render(term.definition, "zh") for term in terms_in(Path()))
    elif list(table) == ["forks"]:
        for fork in table["forks"]:
            _fits_an_example(sample.page.stem, {"forks": [fork]})
    else:
        _fits_an_example(sample.page.stem, table)


def _problem_or_talk(text):
    Path("latest.toml").write_text(text, "utf-8")
    found = read_talk_or_problem(Path("latest.toml"))
    for problem in [stop.problem for stop in found.stops] if isinstance(found, Talk) else [found]:
        _open(problem)


def _open(problem):
    run, step = problem.run(), problem.step or 0
    run.reach(step)
    assert -len(run) <= step < len(run), f"there is no step {step}"
    assert render(run.step(step % len(run)).narration)
    if problem.answer:
        assert mark_work(problem).marks


def _fits_an_example(name, keys):
    """Part of a problem file must make sense on top of one of the examples of its page's lesson."""
    refusals = {}
    for example in (*lessons.card(name).examples, *lessons.card(name).experiments):
        try:
            return _open(
                problem_from_table({"lesson": name, "example": example, **keys}, lessons.find_lesson, Origin())
            )
        except InputError as error:
            refusals[example] = str(error)
    raise AssertionError(f"no example takes {keys}: {refusals}")


def _review(text):
    Path("review.toml").write_text(text, "utf-8")
    for question in questions_of.__wrapped__(SimpleNamespace(name="sample", folder=Path())):
        assert question.explanation().zh
        assert question.right or question.accepts(str(question.worked()["answer"]))


def _json(sample):
    if "places" in json.loads(sample.text):
        assert from_json(sample.text.encode()).places


def _service(sample):
    """A systemd unit's command."""
    [command] = re.findall(r"^ExecStart=\S*(tui-nlp .*)", sample.text, re.MULTILINE)
    run_command(sample._replace(text=command))

"""Finding an anchor's statement in the engine's real source, and reading the variables as it leaves them."""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
import textwrap
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

from tui_nlp.steps.step import Anchor


class Listing(NamedTuple):
    name: str  # module and function
    code: str
    first_line: int  # of `code`, in its file
    marked: range  # the statement's lines, in its file


def listing(anchor: Anchor) -> Listing:
    return _listing(anchor.function, anchor.variable, anchor.occurrence)


@cache
def _listing(function: Callable[..., object], variable: str, occurrence: int) -> Listing:
    lines, first_line = inspect.getsourcelines(function)
    code = textwrap.dedent("".join(lines))
    found = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.stmt) and variable in _assigned(node)]
    if occurrence >= len(found):
        raise LookupError(f"{function.__qualname__} does not assign {variable}")
    statement = sorted(found, key=lambda node: node.lineno)[occurrence]
    marked = range(first_line + statement.lineno - 1, first_line + (statement.end_lineno or statement.lineno))
    return Listing(f"{function.__module__}.{function.__qualname__}", code, first_line, marked)


def _assigned(statement: ast.stmt) -> set[str]:
    """The variables that a statement assigns: `x = …`, `x[i] += …`, `x, y = …`, `self.x = …`."""
    if isinstance(statement, ast.Return):
        return {"return"}
    if isinstance(statement, ast.Assign):
        return {name for target in statement.targets for name in _names(target)}
    return _names(statement.target) if isinstance(statement, ast.AugAssign | ast.AnnAssign) else set()


def _names(target: ast.expr) -> set[str]:
    if isinstance(target, ast.Tuple | ast.List):
        return {name for part in target.elts for name in _names(part)}
    if isinstance(target, ast.Subscript | ast.Starred):
        return _names(target.value)
    return {target.attr} if isinstance(target, ast.Attribute) else {getattr(target, "id", "")}


class _Reached(BaseException):
    """Stops the engine once its variables have been read."""


def variables(anchor: Anchor) -> dict[str, Any]:
    """Run the engine up to the anchor, as a debugger would, and return its local variables."""
    code, marked = inspect.unwrap(anchor.function).__code__, listing(anchor).marked
    found: dict[str, Any] = {}
    visits, inside = 0, False

    def follow(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal visits, inside
        was_inside, inside = inside, event != "return" and frame.f_lineno in marked
        if was_inside and not inside:
            visits += 1
            if visits > anchor.visit:
                found.update(frame.f_locals)
                if anchor.variable == "return":
                    found["return"] = argument
                raise _Reached
        return follow

    previous = sys.gettrace()
    sys.settrace(lambda frame, event, argument: follow if frame.f_code is code else None)
    try:
        with contextlib.suppress(_Reached):
            anchor.call()
    finally:
        sys.settrace(previous)
    return found

"""Comparing what a sample gives with what the page says it gives."""

import re

NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATOM = re.compile(rf"{STRING}|{NUMBER}|…|\.\.\.|[^\s,:()\[\]{{}}]+")
VALUE_PART = re.compile(rf"\s*({STRING}|{NUMBER}(?![\w/%])|(?:True|False|None)\b|(?:array)?[(\[{{])")
WRAPPING = re.compile(r"\b(?:array|np\.\w+)(?=\()|, dtype=[^)]+")
ELLIPSES = ("…", "...")


def claim_in(comment, printed):
    """The value that a comment gives, at its start or after a colon; after `print`, also a single word."""
    for text in (comment, comment.partition(": ")[2]):
        if value := _leading_values(text):
            return value
    return comment if printed and len(comment.split()) == 1 else ""


def _leading_values(text):
    """`[1, 2], 3` of `[1, 2], 3, and some prose`."""
    end = start = 0
    while part := VALUE_PART.match(text, start):
        end = _closing(text, part.end()) if part[1][-1] in "([{" else part.end()
        start = end + text.startswith(",", end)
    return text[:end]


def _closing(text, start):
    depth = 1
    for found in re.compile(rf"{STRING}|[()\[\]{{}}]").finditer(text, start):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if not depth:
            return found.end()
    return len(text)


def agrees(claim, actual):
    """Brackets and quotes aside, and with numbers rounded as the claim rounds them. An ellipsis stands for the rest."""
    claimed, found = (ATOM.findall(WRAPPING.sub("", text)) for text in (claim, actual))
    if cut := next((number for number, atom in enumerate(claimed) if atom in ELLIPSES), None):
        claimed, found = claimed[:cut], found[:cut]
    return len(claimed) == len(found) and all(map(_same, claimed, found))


def _same(claimed, found):
    if re.fullmatch(NUMBER, claimed) and re.fullmatch(NUMBER, found):
        digits, _, exponent = claimed.partition("e")
        half_unit = 0.5 * 10 ** (int(exponent or 0) - len(digits.partition(".")[2]))
        return abs(float(claimed) - float(found)) <= half_unit * 1.000001
    return claimed.strip("'\"") == found.strip("'\"")


def shows(shown, output):
    """Whether the output has these lines in this order. An ellipsis stands for any text."""
    remaining = (" ".join(line.split()) for line in output.splitlines())
    patterns = [".*".join(re.escape(part.strip()) for part in " ".join(line.split()).split("…")) for line in shown]
    return all(any(re.fullmatch(pattern, line) for line in remaining) for pattern in patterns if pattern.strip(".*"))

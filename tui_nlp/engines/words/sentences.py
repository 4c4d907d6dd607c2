"""Finding where sentences end, by a short list of questions asked at each mark that might end one.

Tokens carry the spaces before them, as `split.spaced_tokens` gives them.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tui_nlp.engines.words.split import TITLES, spaced_tokens

STOPS = ".!?…。！？"
CLOSERS = "\"'”’)]」』）》"
TITLE = re.compile(rf"(?i:{TITLES})\.|[A-HJ-Z]\.")  # or an initial; I is more often the pronoun
SHORT_FORM = re.compile(r"(?i:etc|inc|corp|co|ltd|no|vol|fig|al|approx|jan|feb|aug|sept?|oct|nov|dec)\.")
# The questions in order, each with whether "yes" ends the sentence.
QUESTIONS = {"paragraph": True, "chinese": True, "title": False, "joined": False, "runs_on": False, "stop": True}


class Verdict(NamedTuple):
    mark: int  # the token in question
    end: int  # the token that would begin the next sentence
    reason: str  # the first question whose answer is yes
    ends: bool


def candidates(tokens: Sequence[str]) -> list[int]:
    """The tokens that end in a stop, or come before a blank line or the end of the text."""
    distinct = set(tokens)
    stops = {token for token in distinct if token[-1] in STOPS}
    openers = {token for token in distinct if token.count("\n") > 1}
    notable, places = stops | openers, {len(tokens) - 1}
    for place in [place for place, token in enumerate(tokens) if token in notable]:
        places.update([place] * (tokens[place] in stops), [place - 1] * (tokens[place] in openers))
    return sorted(places - {-1})


def judge(tokens: Sequence[str], mark: int) -> Verdict:
    """Whether the sentence ends at this mark, with any closing quotes and further stops that touch it."""
    end = mark + 1
    while end < len(tokens) and not tokens[end].strip(STOPS + CLOSERS):
        end += 1
    token, after = tokens[mark], tokens[end] if end < len(tokens) else "\n\n"
    word = (tokens[mark - 1] + token if token == "." and mark else token).lstrip()  # "etc" and "." are "etc."
    is_abbreviation = (token[-1] == "." and len(token.lstrip()) > 1) or bool(
        SHORT_FORM.fullmatch(word)
    )  # or an ellipsis
    answers = {
        "paragraph": after.count("\n") > 1,
        "chinese": token[-1] in "。！？" or (token[-1] in "!?" and "\u3400" <= after[0] <= "\u9fff"),
        "title": bool(TITLE.fullmatch(word)),
        "joined": not after[0].isspace(),
        "runs_on": (is_abbreviation or token[-1] == "…" or end > mark + 1) and not _opens(after.lstrip()),
        "stop": True,
    }
    reason = next(question for question in QUESTIONS if answers[question])
    return Verdict(mark, end, reason, QUESTIONS[reason])


def _opens(word: str) -> bool:
    return word != "" and (word[0].isupper() or word[0] in '"“')


def verdicts(tokens: Sequence[str], forced: Mapping[int, bool] | None = None) -> list[Verdict]:
    """A verdict for each candidate. `forced` overrules the one at a token, unless the text ends there."""
    found: list[Verdict] = []
    for mark in candidates(tokens):
        if not found or mark >= found[-1].end:
            verdict = judge(tokens, mark)
            is_forced = forced and mark in forced and verdict.end < len(tokens)
            found.append(verdict._replace(ends=forced[mark]) if forced and is_forced else verdict)
    return found


def boundaries(found: Sequence[Verdict]) -> list[int]:
    """Sentence i runs from token `boundaries[i]` up to `boundaries[i + 1]`."""
    return [0, *(verdict.end for verdict in found if verdict.ends)]


def split_sentences(text: str) -> list[str]:
    """`split_sentences("Ask Dr. Lee. She knows.")` is `["Ask Dr. Lee.", "She knows."]`."""
    tokens = spaced_tokens(text)
    return ["".join(tokens[start:end]).lstrip() for start, end in pairwise(boundaries(verdicts(tokens)))]

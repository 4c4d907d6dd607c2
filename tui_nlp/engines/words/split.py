"""Cutting typed English into words, as the Universal Dependencies treebanks do.

Left out: abbreviations beyond a few titles, emoticons, and contractions typed with no apostrophe.
"""

import re

_LETTER = r"[\w\u0300-\u036f]"  # combining accents belong to their letter
WORD = re.compile(
    rf"""
      (?:https?://|www\.)\S*[^\s.,;:!?'"’”)\]>]        # a URL, less the punctuation after it
    | [\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+              # an e-mail address
    | (?:[a-z]\.){{2,8}}(?!\w)                         # U.S.  e.g.
    | (?:mrs?|ms|dr|prof|st|jr|vs)\.(?=\s+\w)          # Dr. Lee
    | \d+(?:[.,:/]\d+)+                                # 3.14  1,000  10:30
    | can(?=not\b)
    | {_LETTER}+?(?=n['’]t\b) | n['’]t\b               # do n't  ca n't
    | ['’](?:s|m|d|re|ve|ll)\b                         # Janet 's  we 'll
    | {_LETTER}+(?:['’](?!(?:s|m|d|re|ve|ll)\b){_LETTER}+)*  # a word, o'clock included
    | \.{{2,}} | -{{2,}} | [!?]+
    | \S(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\S)*    # any other sign; an emoji stays whole
    """,
    re.IGNORECASE | re.VERBOSE,
)


def split_words(text: str) -> list[str]:
    """`split_words("Janet won't pay $3.50.")` is `["Janet", "wo", "n't", "pay", "$", "3.50", "."]`."""
    return WORD.findall(text)

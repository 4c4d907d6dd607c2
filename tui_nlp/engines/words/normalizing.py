"""Word normalization: tokens that are written differently, but mean the same, get one standard form.

Left out: telling the meanings of 's and 'd apart by more than the words on either side.
"""

from collections.abc import Mapping, Sequence

CLITICS = {
    "n't": ("not",), "'m": ("am",), "'re": ("are",), "'ve": ("have",), "'ll": ("will",), "'d": ("would", "had"),
    "'s": ("'s", "is", "has", "us"),  # the first is the possessive
}  # fmt: skip
HOSTS = {"ca": "can", "wo": "will", "sha": "shall"}  # what is left of a word once n't is cut off
SUBJECTS = {"he", "she", "it", "that", "there", "here", "what", "who", "where", "when", "why", "how"}
PARTICIPLES = {"been", "got", "had"}


def standard_forms(before: str, token: str, after: str, equivalents: Mapping[str, str]) -> list[str]:
    """What a token may stand for, the best guess first; the token itself is always among them."""
    before, plain, after = (word.lower().replace("’", "'") for word in (before, token, after))
    guess = token
    if token in equivalents:
        guess = equivalents[token]
    elif plain in HOSTS and after == "n't":
        guess = HOSTS[plain]
    elif plain == "'s" and before == "let":
        guess = "us"
    elif plain in ("'s", "'d") and after in PARTICIPLES:
        guess = "has" if plain == "'s" else "had"
    elif plain in CLITICS:
        guess = "is" if plain == "'s" and before in SUBJECTS else CLITICS[plain][0]
    forms = list(dict.fromkeys([guess, *CLITICS.get(plain, ()), token]))
    return forms


def doubtful(tokens: Sequence[str], equivalents: Mapping[str, str]) -> dict[int, list[str]]:
    """By position, the forms of each token that may stand for another."""
    marked = {
        t for t in set(tokens) if t in equivalents or t.lower().replace("’", "'") in CLITICS or t.lower() in HOSTS
    }
    padded = ["", *tokens, ""]
    found = {
        place: standard_forms(padded[place], token, padded[place + 2], equivalents)
        for place, token in enumerate(tokens)
        if token in marked
    }
    return {place: forms for place, forms in found.items() if len(forms) > 1}


def normalize(tokens: Sequence[str], equivalents: Mapping[str, str] = {}) -> list[str]:
    """`normalize(["what", "'s", "U.S."], {"U.S.": "US"})` is `["what", "is", "US"]`."""
    standard = list(tokens)
    for place, forms in doubtful(tokens, equivalents).items():
        standard[place] = forms[0]
    return standard

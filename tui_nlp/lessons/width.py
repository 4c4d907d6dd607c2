"""How wide a text will be, for lessons that cut their pictures into pages."""

import unicodedata


def cells_wide(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text)

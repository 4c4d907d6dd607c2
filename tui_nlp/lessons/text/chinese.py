"""Telling Chinese from other text."""

import re

HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HAN_RUN = f"([{HAN}]+)"
LONGEST_WORDS = 3  # where runs of Chinese characters are longer than this on average, they are not words yet


def is_chinese(text: str) -> bool:
    """Whether it has more Chinese characters than Latin words."""
    return not text.isascii() and sum(map(len, re.findall(HAN_RUN, text))) > len(re.findall("[A-Za-z]+", text))

"""Fresh patterns, each with a short text in which it has something to find."""

from random import Random

from tui_nlp.engines.words.regex import find_all

PATTERNS = {
    1: ("{a}.*{b}", "{a}.*?{b}", "{a}.+{b}", "{a}.+?{b}", "{a}[^{a}]+", "[{a}{b}]+{c}", "{a}.{b}", "[{a}{b}]{{2}}"),
    2: ("({a}|{a}{b}){c}?", "{a}({b}|{c})+?{c}", "({a}{b}?)+{c}", "[^{c}]{{2,3}}{b}", "^.*{a}|{b}{c}", "{a}.*?{b}+$"),
    3: (r"(.)(.*?)\1", r"(.+)\1", r"({a}.*){b}(?={c})", r"(.)(?!\1)[{a}{b}]+", r"(?<={a})(.+?){b}"),
}
ALPHABETS = {"en": ("abc", "xyz", "not"), "zh": ("abc", "上中下", "天地人")}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    while True:
        a, b, c = letters = random.sample(random.choice(ALPHABETS[language]), 3)
        pattern = random.choice(PATTERNS[level]).format(a=a, b=b, c=c)
        text = "".join(random.choices(letters, k=7 + level))
        if 1 <= len(find_all(pattern, text)) <= 4:
            return {"pattern": pattern, "text": text} | ({"replacement": r"<\1>"} if level == 3 else {})

"""Fresh corpora of a few short sentences, with a sentence to score that uses only their words."""

from random import Random

SLOTS = {
    "en": (("cats", "dogs", "we", "they", "birds"), ("see", "like", "chase", "want"), ("fish", "mice", "cats", "dogs")),
    "zh": (("我", "你", "他", "猫", "狗"), ("爱", "看", "找", "追"), ("鱼", "书", "猫", "狗")),
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    """Level 1 is add-one on bigrams, 2 is add-k on bigrams or trigrams, and 3 is Kneser-Ney."""
    slots = [random.sample(words, 2 + (level > 1)) for words in SLOTS[language]]
    rows = [[random.choice(words) for words in slots] for _ in range(level + 2)]
    text = " ".join(random.choice(column) for column in zip(*rows, strict=True))
    problem: dict[str, object] = {"corpus": [" ".join(row) for row in rows], "text": text, "order": 2}
    if level == 3:
        return problem | {"smoothing": "kneser-ney", "discount": random.choice((0.5, 0.75))}
    if level == 2:
        return problem | {"smoothing": "add-k", "k": random.choice((0.5, 0.1)), "order": random.choice((2, 3))}
    return problem | {"smoothing": "add-k", "k": 1}

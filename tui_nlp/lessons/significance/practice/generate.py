"""Fresh test sets: a one-sided bootstrap of five items, then a two-sided one of ten, then randomisation."""

from random import Random


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    size = 5 if level == 1 else 10
    pairs = [(1, 0)] * random.randint(2, size // 3 + 2) + [(0, 1)]
    pairs += random.choices([(1, 1), (0, 0)], k=size - len(pairs))
    random.shuffle(pairs)
    return {
        "a": [a for a, _ in pairs],
        "b": [b for _, b in pairs],
        "method": "randomisation" if level == 3 else "bootstrap",
        "alternative": "greater" if level == 1 else "two-sided",
        "resamples": 4,
        "seed": random.randrange(1000),
    }

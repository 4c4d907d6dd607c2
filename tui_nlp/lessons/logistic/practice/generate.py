"""Fresh problems: two features; then three, with an L2 penalty; then a softmax over three classes."""

from random import Random

NAMES = {"en": ["positive words", "negative words", "has !"], "zh": ["褒义词数", "贬义词数", "含感叹号"]}
TENTHS = [tenth / 10 for tenth in range(-8, 9) if tenth]


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    size, rows = 3 if level == 2 else 2, 3 if level == 3 else 1
    penalty = {"penalty": "l2", "strength": 0.5} if level == 2 else {}
    return {
        "features": NAMES[language][:size],
        "x": [*random.choices([1, 2, 3], k=2), 1][:size],
        "weights": [random.choices(TENTHS, k=size) for _ in range(rows)],
        "bias": random.choices([-0.5, -0.2, 0.2, 0.5], k=rows),
        "y": random.randrange(max(rows, 2)),
        "learning_rate": random.choice([0.2, 0.5]),
        **penalty,
    }

"""Fresh networks of small whole numbers: one context word, then two, then four words and tanh."""

from random import Random

WORDS = {
    "en": ("cats chase mice dogs", "we like tea milk", "birds eat seeds worms"),
    "zh": ("猫 追 老鼠 狗", "我们 喝 茶 水", "鸟 吃 种子 虫"),
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    words = random.choice(WORDS[language]).split()[: 4 if level == 3 else 3]
    context = 1 if level == 1 else 2

    def rows(count: int, size: int, numbers: tuple[float, ...]) -> list[list[float]]:
        return [random.choices(numbers, k=size) for _ in range(count)]

    return {
        "words": words,
        "text": " ".join(words[: context + 1]),
        "embedding": random.sample([[0, 1], [1, 0], [1, 1], [1, -1], [-1, 1], [-1, 0]], len(words)),
        "hidden_weights": rows(2, 2 * context, (-0.5, 0.5, 1) if level > 1 else (-1, 0, 1, 1)),
        "hidden_bias": [1, random.choice((-1, 0, 1))],
        "output_weights": random.sample([[0, 1], [1, 0], [-1, 1], [0.5, -1], [0.5, 0.5], [-0.5, 0]], len(words)),
        "activation": "tanh" if level == 3 else "relu",
    }

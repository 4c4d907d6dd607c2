"""Fresh updates in tenths: one negative, then two, then three dimensions and perhaps a negative drawn twice."""

from random import Random

PAIRS = {
    "en": ("cat purrs", "dog barks", "sun shines", "rain falls", "bird sings", "king rules"),
    "zh": ("猫 鱼", "狗 骨头", "太阳 升起", "下雨 伞", "鸟 飞", "国王 统治"),
}
NOISE = {"en": ("of", "tax", "the", "blue", "soon"), "zh": ("的", "税", "了", "蓝色", "马上")}
TENTHS = [tenth / 10 for tenth in range(-9, 10) if tenth]


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    dimensions = 3 if level == 3 else 2
    negatives = {1: [1], 2: [1, 2], 3: random.choice([[1, 1], [1, 2]])}[level]
    return {
        "words": [*random.choice(PAIRS[language]).split(), *random.sample(NOISE[language], max(negatives))],
        "centre": random.choices([-1, -0.5, 0.5, 1, 2], k=dimensions),
        "context_vectors": [random.choices(TENTHS, k=dimensions) for _ in range(1 + max(negatives))],
        "negatives": negatives,
        "learning_rate": random.choice([0.2, 0.5]),
    }

"""Fresh layers over small whole numbers: two words, then two with a mask or three without, then three with one."""

from random import Random

import numpy as np

SENTENCES = {
    "en": (("birds sing", "rain falls", "cats nap"), ("we like tea", "she reads it", "owls eat mice")),
    "zh": (("鸟 叫", "下 雨", "猫 睡"), ("我 喝 茶", "她 看 书", "猫 吃 鱼")),
}
LEVELS = {1: [(2, False)], 2: [(2, True), (3, False)], 3: [(3, True)]}  # how many words, and whether masked
VECTORS = ([1, 0], [0, 1], [1, 1], [2, 0], [0, 2])
HIGHEST_SCORE = 5  # so that no weight is too small to write down


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    words, causal = random.choice(LEVELS[level])

    def matrix(*numbers: int) -> list[list[int]]:
        while True:
            (a, b), (c, d) = rows = [random.choices(numbers, k=2) for _ in range(2)]
            if a * d != b * c:  # different words get different vectors
                return rows

    while True:
        x, query, key = random.sample(VECTORS, words), matrix(0, 1), matrix(0, 1, 1, 2)
        if (np.array(x) @ query @ (np.array(x) @ key).T).max() <= HIGHEST_SCORE:
            layer = {"x": x, "w_query": query, "w_key": key, "w_value": matrix(0, 1, 2, 3)}
            return {"text": random.choice(SENTENCES[language][words - 2]), **layer, "causal": causal}

"""Fresh output layers, of small whole numbers, over a text with a word of two tokens."""

from random import Random

import numpy as np

TEXTS = {
    "en": ("the cat+s sleep well", "we walk+ed home again", "an un+kind word hurts", "she sing+s very well",
           "two dog+s ran away", "a teach+er came in"),
    "zh": ("我 喜+欢 猫 吗", "他 学+习 很 好", "去 北+京 看 雪", "小 朋+友 来 了"),
}  # fmt: skip
WORDS = {1: 2, 2: 3, 3: 4}
LIKELIEST, LEAST_LIKELY = 0.8, 0.01  # of each token of the text, so that its surprisal is worth working out


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    words = random.choice(TEXTS[language]).split()[: WORDS[level]]
    tokens = "+".join(words).split("+")
    vocabulary, width = random.sample(tokens, len(tokens)), 2 + (level == 3)
    grid = [[entry - 1 for entry in row] for row in np.ndindex(*[3] * width) if set(row) != {1}]
    embeddings = random.sample(grid, len(vocabulary))

    def vector(coming: str | None) -> list[int]:
        while True:
            drawn = [random.randint(-1, 2) for _ in range(width)]
            weights = np.exp(np.array(embeddings) @ drawn)
            if coming is None and (weights == weights.max()).sum() == 1:
                return drawn
            if coming and any(drawn) and LEAST_LIKELY < weights[vocabulary.index(coming)] / weights.sum() < LIKELIEST:
                return drawn

    vectors = [vector(coming) for coming in (*tokens[1:], None)]
    return {"pieces": " ".join(words), "vocabulary": vocabulary, "embeddings": embeddings, "vectors": vectors}

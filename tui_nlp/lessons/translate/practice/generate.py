"""Fresh encoder-decoders in two dimensions. Higher levels have longer sentences and fuller matrices."""

from __future__ import annotations

from random import Random

PHRASES = (("good", "night", "晚", "安"), ("go", "today", "今天", "去"), ("thank", "you", "谢谢", "你"))
VECTORS = ((1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1), (1, 2))


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    phrase = random.choice(PHRASES)
    source, target = phrase[:2], phrase[2 : 3 if level < 3 else 4]

    def matrix() -> list[list[float]]:
        if level == 1:
            return random.choice([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0.5, 0], [0, 0.5]]])
        return [[random.choice([0, 0.5, 1]) for _ in range(2)] for _ in range(2)]

    words = ["<s>", "</s>", *source, *target]
    return {
        "words": words,
        "embedding": [list(vector) for vector in random.sample(VECTORS, len(words))],
        "encoder_weights": matrix(),
        "decoder_weights": matrix(),
        "source": list(source),
        "target": list(target),
    }

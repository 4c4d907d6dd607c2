"""Seeded damage to a valid file."""

import random


def mutations(sample, pieces, count, seed=0):
    """Copies of a string or of bytes with a few stretches cut, repeated or replaced by one of `pieces`."""
    generator = random.Random(seed)
    for _ in range(count):
        damaged = sample
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(damaged) + 1)
            end = start + generator.choice([0, 1, 1, 1, 2, 9])
            piece = generator.choice([*pieces, sample[:0], damaged[start:end] * 2])
            damaged = damaged[:start] + piece + damaged[end:]
        yield damaged

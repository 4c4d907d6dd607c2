"""Fresh graphs over small whole numbers: a tree, then an input with two paths, then a unit with its loss."""

from random import Random

SHAPES = {
    1: (
        "d = {k} * b; e = a + d; L = c * e", "d = a * b; e = c - d; L = {k} * e", "d = a - b; e = d * c; L = e + {k}",
        "d = a + {k}; e = b * c; L = d * e",
    ),
    2: (
        "d = a * b; e = a + c; L = d * e", "d = a - b; e = d ^ 2; f = e + a; L = c * f",
        "d = a * b; e = d + c; f = {k} - a; L = e * f", "d = a + b; e = c - b; f = d * e; L = {k} * f",
    ),
    3: (
        "m = a * b; z = m + c; h = relu(z); e = h - {k}; f = e * a; L = f * h",
        "m = a * b; z = m / {k}; h = sigmoid(z); e = c - h; L = e ^ 2",
        "m = a * b; z = m / 10; h = sigmoid(z); e = h * c; L = e + a",
    ),
}  # fmt: skip
NUMBERS = (-4, -3, -2, -1, 2, 3, 4, 5)


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    values = dict(zip("abc", random.sample(NUMBERS[1:6] if level == 3 else NUMBERS, 3), strict=True))
    return {"text": random.choice(SHAPES[level]).format(k=random.choice((2, 4, 5))), "values": values}

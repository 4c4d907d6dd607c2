"""Fresh tables: tf-idf with counts whose logarithms are tidy, and PPMI with a total of 100."""

from itertools import pairwise
from random import Random

TERMS = {
    "en": ["ship", "king", "storm", "garden", "letter", "market", "river", "sword"],
    "zh": ["轮船", "国王", "风暴", "花园", "书信", "市场", "河流", "宝剑"],
}
WORDS = {
    "en": (["tea", "coffee", "soup"], ["drink", "hot", "cup"]),
    "zh": (["茶", "咖啡", "汤"], ["喝", "热", "杯"]),
}
TOTAL = 100


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    if level == 1:
        return _tf_idf(random, language, 2, 2, (0, 9, 9, 99, 999), (1, 10, 100))
    if level == 2:
        return _ppmi(random, language, 2)
    if random.random() < 0.5:
        return _ppmi(random, language, 3)
    return _tf_idf(random, language, 3, 3, (0, 1, 3, 4, 9, 19, 99), (5, 10, 20, 50, 100, 250))


def _tf_idf(
    random: Random, language: str, terms: int, documents: int, counts: tuple[int, ...], frequencies: tuple[int, ...]
) -> dict[str, object]:
    while True:
        table = [random.choices(counts, k=documents) for _ in range(terms)]
        df = random.sample(frequencies, terms)
        possible = all(sum(map(bool, row)) <= holders for row, holders in zip(table, df, strict=True))
        if possible and all(map(any, zip(*table, strict=True))) and all(map(any, table)):
            names = random.sample(TERMS[language], terms)
            return {"terms": names, "counts": table, "collection_size": 1000, "document_frequency": df}


def _ppmi(random: Random, language: str, size: int) -> dict[str, object]:
    """No ratio is close above 1, where its logarithm would magnify rounding."""
    words, contexts = WORDS[language]
    while True:
        cuts = [0, *sorted(random.choices(range(0, TOTAL + 1, 5 if size == 3 else 2), k=3 * size - 1)), TOTAL]
        cells = [high - low for low, high in pairwise(cuts)]
        table = [cells[start : start + 3] for start in range(0, len(cells), 3)]
        rows, columns = list(map(sum, table)), list(map(sum, zip(*table, strict=True)))
        if not all(rows) or not all(columns):
            continue
        ratios = [[table[i][j] * TOTAL / (rows[i] * columns[j]) for j in range(3)] for i in range(size)]
        if all(max(row) >= 1.5 and not any(0.97 < ratio < 1.5 for ratio in row) for row in ratios):
            return {"words": words[:size], "contexts": contexts, "counts": table}

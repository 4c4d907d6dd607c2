"""Fresh problems: short rhyming words for WordPiece, and small lattices for the unigram model."""

from random import Random

RHYMES = [start + end for start in "bhmp" for end in ("at", "it", "ug", "en")]
WORDS = {
    "en": ["into", "redo", "seat", "unit", "often", "newer", "upset"],
    "zh": ["研究生命", "大学生活", "发展中国", "和平等待", "中国人民币"],
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    if level == 2 or (level == 3 and random.random() < 0.5):
        return _lattice(random, language, level)
    words = random.sample(RHYMES, 3 if level == 1 else 5)
    size = len({word[0] for word in words}) + len({letter for word in words for letter in word[1:]}) + level
    counts = dict(zip(words, random.sample(range(1, 10), len(words)), strict=True))
    text = random.choice(words)[0] + random.choice(words)[1:] + random.choice(["", "", "s", words[0][-1]])
    return {"word_counts": counts, "score": "ratio", "size": size, "text": text}


def _lattice(random: Random, language: str, level: int) -> dict[str, object]:
    word = random.choice([word for word in WORDS[language] if len(word) <= level + 2])
    longer = [word[start : start + size] for size in (2, 3) for start in range(len(word) - size + 1)]
    letters, pieces = list(dict.fromkeys(word)), random.sample(longer, level + 1)
    probabilities = random.choices([0.05, 0.1, 0.12], k=len(letters)) + random.sample(
        [0.002, 0.008, 0.02, 0.04, 0.09], len(pieces)
    )
    return {"vocabulary": letters + pieces, "probabilities": probabilities, "text": word}

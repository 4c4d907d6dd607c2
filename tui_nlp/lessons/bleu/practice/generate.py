"""Fresh sentences: BLEU-2 against one reference, then against two, then BLEU-3. Each repeats a word too often."""

from random import Random

WORDS = {
    "en": (["cat", "dog", "fox", "hen", "owl", "cow"], ["sat", "slept", "hid", "stood"], ["mat", "bed", "box", "hill"]),
    "zh": (["猫", "狗", "鸟", "兔", "马", "羊"], ["坐", "睡", "躲", "站"], ["床", "车", "山", "树"]),
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    (who, other), (did, does), (where, elsewhere) = (random.sample(words, 2) for words in WORDS[language])
    chinese = language == "zh"

    def sentence(*slots: str) -> list[str]:
        return ("小 {} {} 在 小 {} 上" if chinese else "the {} {} on the {} today").format(*slots).split()

    reference = sentence(who, did, where)
    candidate = reference[: random.choice([4, 5, 5, 6] if level < 3 else [5, 6, 7])]
    if random.random() < 0.5:
        candidate[random.randrange(3, len(candidate))] = random.choice([does, elsewhere])
    candidate.insert(random.choice([0, len(candidate)]), random.choice([who, did, reference[0]]))
    references = [reference]
    if level > 1:
        candidate += [who] * random.randrange(3)
        second = sentence(random.choice([who, other]), does, random.choice([where, elsewhere]))
        references.append([*second, *(["玩", "呢"] if chinese else ["as", "usual"])])
    join = ("" if chinese else " ").join
    return {"candidate": join(candidate), "references": [*map(join, references)], "order": 2 if level < 3 else 3}

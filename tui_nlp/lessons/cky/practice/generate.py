"""Fresh sentences under small grammars in normal form. Level 1 counts trees; levels 2 and 3 add probabilities."""

from random import Random

WORDS = {
    "en": {
        "NP": "we they cats kids bears boats nets maps",
        "V": "see like find chase",
        "both": "fish ducks",
        "P": "with near",
    },
    "zh": {
        "NP": "我们 他们 学生 老师 专家 方案 问题 历史",
        "V": "喜欢 支持 了解 修改",
        "both": "研究 报告",
        "P": "和 与",
    },
}
RULES = {
    "en": {"S": ["NP VP"], "VP": ["V NP", "VP PP"], "NP": ["NP PP"], "PP": ["P NP"]},
    "zh": {"S": ["NP VP"], "VP": ["V NP", "V VP"], "NP": ["NP NP", "NP CP"], "CP": ["C NP"]},
}
SHAPES = {
    "en": {
        1: ["NP V NP", "NP V NP P NP", "NP P NP V NP"],
        2: ["NP V NP P NP"],
        3: ["NP V NP P NP", "NP V NP P NP P NP"],
    },
    "zh": {1: ["NP V NP", "NP V NP NP", "NP V V NP"], 2: ["NP V both NP"], 3: ["NP V both NP P NP"]},
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    classes = {name: words.split() for name, words in WORDS[language].items()}
    shape, words = random.choice(SHAPES[language][level]).split(), list[str]()
    rules = {left: list(rights) for left, rights in RULES[language].items()}
    for name in shape:
        name = "both" if name == "V" and level == 1 and random.random() < 0.4 else name
        words.append(random.choice([word for word in classes[name] if word not in words] or classes["V"]))
    linker = "C" if language == "zh" else "P"
    for word in words:
        name = next(name for name, members in classes.items() if word in members)
        for left in {"both": ("V", "NP"), "P": (linker,)}.get(name, (name,)):
            rules.setdefault(left, []).append(f"'{word}'")
    if linker not in rules:
        rules = {left: [r for r in rights if f"{linker}P" not in r] for left, rights in rules.items()}
        del rules[f"{linker}P"]
    if level > 1:
        rules = {left: _weighted(random, rights) for left, rights in rules.items()}
    return {"text": " ".join(words), "rules": [f"{left} -> {' | '.join(rights)}" for left, rights in rules.items()]}


def _weighted(random: Random, rights: list[str]) -> list[str]:
    """Tenths that sum to 1."""
    cuts = [0, *sorted(random.sample(range(1, 10), len(rights) - 1)), 10]
    return [f"{right} [{(cuts[at + 1] - cuts[at]) / 10}]" for at, right in enumerate(rights)]

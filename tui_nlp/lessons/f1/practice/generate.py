"""Fresh problems: one class of two, then averages over three classes, then entities."""

from random import Random

CLASSES = {"en": (["spam", "ham"], ["sport", "money", "art"]), "zh": (["垃圾", "正常"], ["体育", "财经", "文化"])}
TYPES = ("PER", "LOC", "ORG")


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    if level == 3:
        return _entities(random)
    classes = CLASSES[language][level - 1]
    matrix = [[random.randint(1, 9) for _ in classes] for _ in classes]
    for label, row in enumerate(matrix):
        row[label] += random.choice((0, 5, 10)) + 10 * label
    return {"classes": classes, "matrix": matrix, **({"positive": classes[0]} if level == 1 else {})}


def _entities(random: Random) -> dict[str, object]:
    """Four entities, of which the system gets one or two right."""
    gold, predicted = list[str](), list[str]()
    for fate in random.sample(["right", "short", "missed", random.choice(["right", "mistyped", "invented"])], 4):
        kind, other = random.sample(TYPES, 2)
        tags = [f"B-{kind}", f"I-{kind}"][: 2 if fate == "short" else random.randint(1, 2)]
        nothing = ["O"] * len(tags)
        said = {"short": [tags[0], "O"], "missed": nothing, "mistyped": [tag[:2] + other for tag in tags]}
        gold += nothing if fate == "invented" else tags
        predicted += said.get(fate, tags)
    return {"gold": [*gold, "O"], "predicted": [*predicted, "O"]}

"""Fresh little stories whose words repeat."""

from random import Random

NOUNS, VERBS = ("cat", "dog", "fox", "hen", "owl", "rat"), ("saw", "fed", "met", "led", "bit")


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    nouns, verbs, sentences = random.sample(NOUNS, level + 2), random.sample(VERBS, 2), []
    for number in range(level + 1):
        first, second = random.sample(nouns, 2)
        things = f"the {second}"
        if level == 3 and number:
            things = f"{round(10 ** random.uniform(0.3, 3))} {second}{'es' if second == 'fox' else 's'}"
        sentences.append(f"The {first} {random.choice(verbs)} {things}.")
    return {"text": " ".join(sentences)}

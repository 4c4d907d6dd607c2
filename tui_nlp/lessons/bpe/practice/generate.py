"""Fresh word lists, made of word families so that there is something to learn."""

from random import Random

FAMILIES = (
    "low lower lowest", "new news newer newest", "old older oldest", "slow slows slower slowest slowed",
    "fast faster fastest", "last lasts lasted lasting", "tall taller tallest", "talk talks talker talked talking",
    "walk walks walker walked walking", "sing sings singer singing", "rest rests rested resting",
    "test tests tester tested",
)  # fmt: skip
MERGES = {1: 2, 2: 3, 3: 5}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    *words, unseen = random.sample(" ".join(random.sample(FAMILIES, level + 2)).split(), level + 4)
    counts = random.sample(range(1, 10), len(words))
    known = set("".join(words))
    if not known.issuperset(unseen):  # an unseen character would turn the last question into another lesson
        return generate(random, level, language)
    return {"word_counts": dict(zip(words, counts, strict=True)), "merges": MERGES[level], "text": unseen}

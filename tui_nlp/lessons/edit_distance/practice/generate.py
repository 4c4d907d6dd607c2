"""Fresh pairs of words that share some letters."""

from random import Random

WORDS = {
    1: "cat cut act ace tea eat sea set tan ant net ten art rat tar ear are era sun nut use one ton not at an to on",
    2: "lead deal date tale late seat east team meat mate rate tear star rest nest note tone stone least steam dream",
    3: "stream master listen silent garden danger parent planet winter wonder desert resent senate create orange",
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    source, target = random.sample(WORDS[level].split(), 2)
    if set(source).isdisjoint(target):
        return generate(random, level, language)
    insert, delete = random.sample([1, 2], 2) if level == 3 else (1, 1)
    return {"source": source, "target": target, "insert": insert, "delete": delete, "substitute": random.choice([1, 2])}

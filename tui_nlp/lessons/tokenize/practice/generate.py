"""Fresh texts, each with a clitic, a number and a word that comes round again in another case."""

from random import Random

THINGS = ("tea", "cake", "map", "book", "ticket", "soup", "lamp", "hat")
NAMES = ("Lee", "Chen", "Diaz", "Khan", "Rossi")
OPENINGS = ("The {thing} isn't ${price}.", "The {thing} wasn't ${price}!", "The {thing} doesn't cost ${price}.")
SEQUELS = (
    "{title} {name} has the {other}.",
    "{title} {name}'s got the {thing}.",
    "Ask {title} {name} for the {other}.",
)
ENDINGS = ("We'll see www.{other}.org at {hour}:30.", "It's a well-made {thing}, e.g. the U.K. one.")
CHINESE = ("我有{hour}个{other}。", "人人都说{thing}好！")


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    thing, other = random.sample(THINGS, 2)
    parts = [OPENINGS, SEQUELS, ENDINGS + CHINESE * (language == "zh")][:level]
    text = " ".join(random.choice(part) for part in parts) + " Take the {other}." * (level == 1)
    price, hour = f"{random.randint(1, 9)}.{random.choice((25, 50, 99))}", random.randint(2, 9)
    title, name = random.choice(("Dr.", "Mr.", "Ms.")), random.choice(NAMES)
    return {"text": text.format(thing=thing, other=other, price=price, hour=hour, title=title, name=name)}

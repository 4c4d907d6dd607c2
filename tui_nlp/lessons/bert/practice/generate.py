"""Fresh texts with a vocabulary small enough to cut them by eye, and tidy scores for the mask."""

from random import Random

STEMS = ("play", "work", "walk", "talk", "paint", "jump", "call", "help", "look", "wait", "cook", "watch")
ENDINGS = ("ed", "ing", "ers", "s")
NOUNS = ("cat", "dog", "man", "boy", "girl", "cook", "fox", "hen")
SCORES = (-1, -0.5, 0.5, 1, 1.5, 2, 2.5, 3)


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    first, second, absent = random.sample([stem for stem in STEMS if stem not in NOUNS], 3)
    candidates = random.sample(NOUNS, 3 + (level > 2))
    ending = random.choice(ENDINGS)
    known = ["the", ".", first, first[:2], f"##{first[2:]}", "##ed", "##ing", "##er", "##s", *candidates]
    text = (
        f"the {first}ers saw the [MASK]."
        if ending == "ers"
        else f"the [MASK] {'is ' * (ending == 'ing')}{first}{ending}."
    )
    known += {"ers": ["saw"], "ing": ["is"]}.get(ending, [])
    problem: dict[str, object] = {"text": text, "candidates": candidates}
    if level > 1:
        known += [second, "we"]
        problem["second"] = f"we {second}ed." if level == 2 else f"we {second}ed, {absent}ing."
        known += [",", absent[:3]] * (level > 2)
    return problem | {"vocabulary": sorted(set(known)), "scores": random.sample(SCORES, len(candidates))}

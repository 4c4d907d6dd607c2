"""Fresh lists of words: inflections first, then longer chains of suffixes."""

from random import Random

WORDS = {
    1: """ponies classes cats feed agreed speed bring string hopping hoping running filing falling tanned sized happy
    sky cry parties trees rate cease roll jumped shred""",
    2: """hopeful goodness rational national payment agreement element movement adoption opinion formalize electrical
    activate useful dependent effective rhythms systems crying troubled controlling relational""",
    3: """generalizations oscillators conditionally hopefulness sensitivities organizations communicating
    decisiveness nationalism operational statements electricity analogously capitalized symbolizing possibilities""",
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    return {"words": random.sample(WORDS[level].split(), 2 if level == 1 else 3)}

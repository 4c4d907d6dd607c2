"""Fresh problems: three reviews and two words; then five, with a repeat and an unknown word; then binary or α = ½."""

from random import Random

WORDS = {  # good, bad, neutral, and never in training
    "en": ("fun great warm clever", "dull slow weak silly", "film plot cast", "very quite"),
    "zh": ("精彩 有趣 感人 好看", "无聊 沉闷 老套 糟糕", "电影 剧情 演员", "非常 有点"),
}


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    good, bad, neutral, unknown = (words.split() for words in WORDS[language])
    pools = {"pos": good * 2 + neutral + bad[:1], "neg": bad * 2 + neutral + good[:1]}
    labels = ["pos", "neg", *random.choices(list(pools), k=1 if level == 1 else 3)]
    texts = [random.choices(pools[label], k=random.randint(2, 3 + (level > 1))) for label in labels]
    text = random.choices([word for words in texts for word in words], k=2)
    if level > 1:
        text += [random.choice(unknown), text[0]]
    training = [[label, " ".join(words)] for label, words in zip(labels, texts, strict=True)]
    twists: list[dict[str, object]] = [{"binary": True}, {"alpha": 0.5}]
    twist = random.choice(twists) if level == 3 else {}
    return {"text": " ".join(text), "training": training, **twist}

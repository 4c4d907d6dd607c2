"""Fresh models of a few weights, in halves."""

from random import Random

SENTENCES = {
    "en": ["time flies fast", "dogs chase cats", "fish swim well", "plans change daily", "cooks taste soup"],
    "zh": ["学生 研究 历史", "工作 需要 计划", "代表 报告 结果", "领导 组织 活动"],
}
WEIGHTS = (0.5, 1, 1.5, 2)


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    words = random.choice(SENTENCES[language]).split()[: 2 if level == 1 else 3]
    tags = ["N", "V", "A"][: 3 if level == 3 else 2]
    lines = [
        f"word={words[0]} {tag} {weight}" for tag, weight in zip(tags, random.sample(WEIGHTS, len(tags)), strict=True)
    ]
    lines += [f"word={word} {random.choice(tags)} {random.choice(WEIGHTS)}" for word in words[1:]]
    lines.append(f"word-1={words[0]} {random.choice(tags)} {random.choice(WEIGHTS)}")
    lines.append(f"tag-1=<s> N {random.choice(WEIGHTS[:2])}")
    moves = zip(("N V", "V N", f"{tags[-1]} V"), random.sample((0.5, 1, 1.5, -0.5), 3), strict=True)
    lines += [f"tag-1={move} {weight}" for move, weight in moves]
    return {"text": " ".join(words), "tags": [random.choice(tags) for _ in words], "weights": lines}

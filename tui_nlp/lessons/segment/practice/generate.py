"""Fresh problems: overlapping words for maximum matching, and at level 3 a short trellis."""

from random import Random

# A clause as gold cuts it, and the dictionary words that lead one direction of matching astray.
CLAUSES = (
    ("研究 生命 起源", "研究生"),
    ("喜欢 大学 生活", "大学生"),
    ("认识 那个 人", "个人"),
    ("参观 南京市 长江 大桥", "南京 市长"),
    ("说 的 确实 对", "的确"),
    ("把 手 举 起来", "把手"),
    ("知道 学生 会 游泳", "学生会"),
    ("从 马 上 下来", "马上 上下"),
    ("发展 中国 家具", "国家 发展中"),
    ("有 意见 分歧", "有意 见"),
    ("提高 人民 生活", "高人 民生"),
    ("当 中学 老师", "当中"),
    ("讨论 和平 等 问题", "平等"),
    ("检查 白天 鹅 在 哪里", "天鹅 白"),
    ("觉得 球拍 卖 完 了", "拍卖 球"),
    ("研究 甲骨文", "研究生"),
    ("喜欢 巧克力", "喜"),
)
OPENINGS = ("我", "他", "她", "我们", "他们", "老师", "大家", "诸葛亮", "司马相如")
UNLISTED = {"诸葛亮", "司马相如", "甲骨文", "巧克力", "，"}  # never in the dictionary
OTHER_WORDS = ("北京", "汉语", "图书馆", "朋友", "今天", "学习", "电影", "天气", "工作")
SUBJECTS, VERBS = ("我", "他", "她", "我们"), ("爱", "看", "学", "学习", "喜欢")
OBJECTS = ("书", "大学", "汉语", "北京", "大学生", "图书")


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    if level == 3:
        return _trellis(random)
    clauses = random.sample(CLAUSES, level)
    gold = f"{random.choice(OPENINGS)} " + " ， 也 ".join(clause for clause, _ in clauses)
    words = {*gold.split(), *" ".join(traps for _, traps in clauses).split(), *random.sample(OTHER_WORDS, 2)} - UNLISTED
    method = random.choice(("forward", "backward"))
    return {"method": method, "dictionary": sorted(words), "text": gold.replace(" ", ""), "gold": gold}


def _trellis(random: Random) -> dict[str, object]:
    corpus = [" ".join(map(random.choice, (SUBJECTS, VERBS, OBJECTS))) for _ in range(5)]
    gold = " ".join(random.choice(corpus).split()[place] for place in (1, 2))  # words that training has seen
    return {"corpus": corpus, "k": 1, "text": gold.replace(" ", ""), "gold": gold}

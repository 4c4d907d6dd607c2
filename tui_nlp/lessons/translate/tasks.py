"""Built-in tasks: sentence pairs that are made by rule, so that there are as many as we like."""

from __future__ import annotations

from random import Random

PEOPLE = (("I", "我"), ("you", "你"), ("we", "我们"), ("they", "他们"), ("Tom", "Tom"), ("Anna", "Anna"))
VERBS = (("bought", "买了"), ("sold", "卖了"), ("ate", "吃了"), ("cooked", "做了"), ("ordered", "点了"))
THINGS = (("fish", "鱼"), ("rice", "米饭"), ("bread", "面包"), ("noodles", "面条"), ("eggs", "鸡蛋"), ("tofu", "豆腐"))
PLACES = (("in Beijing", "在 北京"), ("in Paris", "在 巴黎"), ("at home", "在 家"), ("at school", "在 学校"))
TIMES = (("today", "今天"), ("yesterday", "昨天"), ("recently", "最近"))
LETTERS, LONGEST = "abcdefgh", 8
PAIRS = 900


def sentence(random: Random) -> tuple[str, str]:
    """English puts place and time last; Chinese puts time, then place, before the verb."""
    who, did, what = (random.choice(part) for part in (PEOPLE, VERBS, THINGS))
    where, when = (random.choice(part) if random.random() < 0.8 else ("", "") for part in (PLACES, TIMES))
    english, chinese = (who[0], did[0], what[0], where[0], when[0]), (who[1], when[1], where[1], did[1], what[1])
    return " ".join(filter(None, english)), " ".join(filter(None, chinese))


def reversal(random: Random) -> tuple[str, str]:
    """Nothing can be guessed, so the whole source has to be remembered."""
    letters = random.choices(LETTERS, k=random.randint(2, LONGEST))
    return " ".join(letters), " ".join(reversed(letters))


TASKS = {"english-chinese": sentence, "reverse": reversal}


def pairs_of(task: str) -> list[tuple[str, str]]:
    random = Random(task)
    return list(dict.fromkeys(TASKS[task](random) for _ in range(PAIRS)))

"""What the tiny BERT reads: passages of two sentences, made from model-written templates.

Both sentences of a passage share a topic, a thing and a mood, so the second can be told from a stranger, and words
of one mood keep the same company.
"""

from __future__ import annotations

import re
from random import Random
from typing import NamedTuple

SLOT = re.compile(r"\{(\w+)\}|\(([^()]+)\)")  # {a list of words}, or (one|of|these)


class Topic(NamedTuple):
    things: str
    events: tuple[str, ...]


class Language(NamedTuple):
    topics: tuple[Topic, ...]
    opinions: tuple[str, ...]  # with several words of one mood
    verdicts: tuple[str, ...]  # with only one
    moods: tuple[str, str]  # words for good things, and for bad ones
    feelings: tuple[str, str]


ENGLISH = Language(
    (
        Topic("river|boat|water", ("we (sat|fished) on the river bank.", "the boat crossed the (river|water).")),
        Topic("loan|cash|money", ("the bank lent (me|us) (money|cash).", "she paid the loan to the bank.")),
        Topic("dog|cat|postman", ("the dog barked at the (postman|cat).", "the cat purred on the (mat|sofa).")),
        Topic("soup|bread|tea", ("(he|she) ate the (soup|bread).", "(he|she) drank the tea.")),
    ),
    ("i {feeling} the {mood}, {mood} {thing}.", "the {thing} was {mood}, i {feeling} it."),
    ("the {thing} was {mood}.", "really {mood} {thing}.", "the {thing} was really {mood}."),
    (
        "good|great|lovely|fine|nice|superb|perfect|wonderful|pleasant|splendid",
        "bad|awful|poor|nasty|dreadful|terrible|horrible|dull|rotten|grim",
    ),
    ("loved", "hated"),
)
CHINESE = Language(
    (
        Topic("河|船|水", ("小船在(河|水)上走。", "我们在河边钓鱼。")),
        Topic("钱|银行|贷款", ("他去银行(取|存)钱。", "银行给她贷款。")),
        Topic("狗|猫|骨头", ("小狗在啃骨头。", "小猫在捉老鼠。")),
        Topic("茶|饭|汤", ("(他|她)想喝(茶|汤)。", "(他|她)想吃(饭|面)。")),
    ),
    ("{thing}又{mood}又{mood}，我很{feeling}。", "{feeling}这{thing}，真{mood}真{mood}。"),
    ("这{thing}很{mood}。", "{thing}真{mood}。", "这{thing}真{mood}。"),
    ("好|棒|美|妙|佳|赞|强|优|乖|香", "差|糟|坏|烂|丑|臭|脏|劣|弱|惨"),
    ("喜欢", "讨厌"),
)


def language_of(chinese: bool) -> Language:
    return CHINESE if chinese else ENGLISH


def filled(template: str, random: Random, **lists: str) -> str:
    return SLOT.sub(lambda slot: random.choice((slot[2] or lists[slot[1]]).split("|")), template)


def passages(chinese: bool, count: int, seed: int = 0) -> list[list[str]]:
    language, random, made = language_of(chinese), Random(seed), []
    for _ in range(count):
        topic, mood = random.choice(language.topics), random.randrange(2)
        templates = [random.choice(random.choice((topic.events, language.opinions))) for _ in range(2)]
        lists = {
            "thing": random.choice(topic.things.split("|")),
            "mood": language.moods[mood],
            "feeling": language.feelings[mood],
        }
        made.append([filled(template, random, **lists) for template in templates])
    return made


def verdicts(chinese: bool, count: int, seed: int = 0) -> list[tuple[str, int]]:
    """Different sentences to classify, each with its mood: 0 and 1 by turns. None of them is in any passage."""
    language, random, made = language_of(chinese), Random(seed), dict[str, int]()
    things = "|".join(topic.things for topic in language.topics)
    while len(made) < count:
        mood = len(made) % 2
        made[filled(random.choice(language.verdicts), random, thing=things, mood=language.moods[mood])] = mood
    return list(made.items())

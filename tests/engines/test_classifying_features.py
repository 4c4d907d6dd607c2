import random
from collections import Counter

import numpy as np
import pytest

from tui_nlp.engines.classifying.features import Recipe, commonest, dot, extract, is_spaced, restrict


def features(text, **recipe):
    return " ".join(extract([text], Recipe(**recipe)).names())


@pytest.mark.parametrize(
    ("text", "recipe", "expected"),
    [
        ("Didn’t LIKE it, END!", {}, "didn't like it , end !"),
        ("didn't like this movie, but I", {"negation": True}, "didn't NOT_like NOT_this NOT_movie , but i"),
        ("cafe\u0301 हिन्दी", {}, "café हिन्दी"),
        ("a b a c b", {"binary": True}, "a b c"),
        (
            "not good. bad",
            {"negation": True, "positive": ("Good",), "negative": ("bad",)},
            "not NOT_good NOT_LEX+ . bad LEX-",
        ),
        ("Hi a", {"characters": 3}, "_hi hi_ _a_"),
        ("很好看iPhone，好", {"positive": ("好看",)}, "很 好看 LEX+ iphone ， 好"),
        ("不 好看，电影", {"spaced": True, "negation": True}, "不 NOT_好看 ， 电影"),
        ("", {"negation": True, "binary": True}, ""),
    ],
)
def test_features_of_one_text(text, recipe, expected):
    assert features(text, **recipe) == expected


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(binary=True, negation=True), Recipe(characters=2)])
def test_texts_do_not_affect_each_other(recipe):
    chance = random.Random(0)
    texts = [" ".join(chance.choices(["not", "a,b", "c", ".", "好的"], k=chance.randrange(5))) for _ in range(80)]
    order = np.array(chance.sample(range(80), 80))
    documents = extract(texts, recipe).take(order)
    assert [documents.span(at, at + 1).names() for at in range(80)] == [
        extract([texts[i]], recipe).names() for i in order
    ]


def test_character_ngrams_are_scikit_learns():
    from sklearn.feature_extraction.text import CountVectorizer

    text = "El niño, a la playa"
    theirs = [
        gram.replace(" ", "_")
        for gram in CountVectorizer(analyzer="char_wb", ngram_range=(4, 4)).build_analyzer()(text)
    ]
    assert Counter(features(text, characters=4).split()) == Counter(theirs)


def test_unknown_features_are_dropped_from_a_product():
    documents = restrict(extract(["b z b", "z", "a"]), ["a", "b"])
    assert dot(documents, np.array([[1.0, 10.0]])).tolist() == [[20], [0], [1]]


def test_spaces_between_chinese_words_are_noticed():
    assert is_spaced(["这 部 电影 很 好看"])
    assert not is_spaced(["这部电影很好看 下次还来", "好看，推荐"])


def test_a_stop_list_and_a_lexicon_alone():
    texts = ["The plot is not the best", "the the end is dull"]
    assert commonest(extract(texts), 2) == ["the", "is"]
    stopped = extract(texts, Recipe(negation=True, stop=("THE", "is")))
    assert stopped.names() == ["plot", "not", "NOT_best", "end", "dull"]
    recipe = Recipe(negation=True, positive=("best",), negative=("dull",), lexicon_only=True)
    alone = extract(texts, recipe)
    assert (alone.names(), alone.owners.tolist()) == (["NOT_LEX+", "LEX-"], [0, 1])


def test_phrases_and_signs_follow_their_texts_own_words():
    texts = ["WIN £5 Act  now", "react now, OK", "see https://www.example.org", "点击 领取 50元"]
    found = extract(texts, Recipe(phrases=("act now", "点击领取", "absent"), signs=True))
    added = [[name for name in found.span(at, at + 1).names() if name[0].isupper()] for at in range(4)]
    assert added == [["PHRASE_act_now", "ALL_CAPS", "MONEY"], [], ["LINK"], ["PHRASE_点击领取", "MONEY"]]
    assert "PHRASE_absent" not in found.vocabulary

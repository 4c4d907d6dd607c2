import itertools
import random
import re

import numpy as np
import pytest

from tui_nlp.engines.sequences import bmes, combined, matching, spans
from tui_nlp.engines.sequences.units import cut, read_units, unspaced
from tui_nlp.engines.sequences.viterbi import log, viterbi

CORPUS = [
    "我 爱 北京 天安门", "他 爱 北京 大学", "我 在 北京 大学 学习", "他 在 图书馆 看书",
    "北京 是 中国 的 首都", "中国 的 首都 是 北京", "我 喜欢 学习 汉语", "她 喜欢 看 书",
    "我们 是 大学生", "图书馆 里 有 很多 书", "他 在 大学 学习 汉语", "我 是 大学生 我 爱 学习",
]  # fmt: skip
MODEL = bmes.train(CORPUS)
DICTIONARY = matching.dictionary_of(" ".join(CORPUS).split())


def decoded(text, legal=True):
    tables, units = bmes.estimate(MODEL, 0.1, legal), read_units([text])
    emission = bmes.emissions(MODEL, tables, units)
    trellis = viterbi(log(tables.start), log(tables.transition), emission, log(tables.end))
    return "".join(bmes.TAGS[tag] for tag in trellis.path), trellis.score


def segmentations(text):
    for cuts in itertools.product(("", " "), repeat=len(text) - 1):
        yield "".join(map("".join, zip(text, (*cuts, ""), strict=True))).split()


def test_training_counts():
    assert (len(DICTIONARY.words), len(MODEL.symbols)) == (24, 33)
    assert MODEL.counts.start.tolist() == [4, 0, 0, 8]
    assert MODEL.counts.emission.sum(axis=1).tolist() == [28, 5, 28, 26]
    assert MODEL.counts.transition.tolist() == [[0, 5, 23, 0], [0, 0, 5, 0], [9, 0, 0, 9], [15, 0, 0, 9]]
    expected = [
        [-5.64897, -1.71715, -0.206557, -5.64897],
        [-3.98898, -3.98898, -0.0571584, -3.98898],
        [-0.704076, -5.21494, -5.21494, -0.704076],
        [-0.479888, -5.49717, -5.49717, -0.986309],
    ]
    assert log(bmes.estimate(MODEL, 0.1, legal=False).transition) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(
    ("legal", "tags", "words", "score"),
    [
        (True, "SSBEBE", "我 爱 北京 大学", -14.7591),
        (True, "SSBMEBEBE", "他 在 图书馆 学习 汉语", -26.2263),
        (True, "BEBEBE", "我们 喜欢 看书", -21.9311),
        (True, "SSBME", "我 是 大学生", -13.2717),
        (True, "SSBE", "我 爱 上海", -17.5855),
        (True, "SSBEBEBE", "他 在 大学 读语 言学", -29.0451),
        (True, "BMESSBES", "图书馆 里 有 很多 书", -28.6364),
        (False, "BEBEBM", "我们 喜欢 看书", -21.4677),
        (False, "SSBEBESB", "他 在 大学 读语 言 学", -28.9728),
    ],
)
def test_worked_decodings(legal, tags, words, score):
    text = words.replace(" ", "")
    assert decoded(text, legal) == (tags, pytest.approx(score, abs=1e-4))
    assert bmes.segment(MODEL, [text], legal=legal) == [words.split()]


def test_no_segmentation_scores_more_than_the_one_found():
    generator, tables = random.Random(1), bmes.estimate(MODEL)
    texts = ["".join(generator.choices("我爱北京大学生图书馆犇", k=generator.randint(1, 7))) for _ in range(40)]

    def probability(words):
        units = read_units([" ".join(words)])
        tags = bmes.tags_of(units.closed)
        emitted = tables.emission[bmes.emission_rows(MODEL, units), tags]
        return tables.start[tags[0]] * tables.transition[tags[:-1], tags[1:]].prod() * emitted.prod()

    for text, words in zip(texts, bmes.segment(MODEL, texts), strict=True):
        assert probability(words) == pytest.approx(max(map(probability, segmentations(text))), rel=1e-9, abs=0)


def test_a_long_text_does_not_underflow():
    tags, score = decoded("我们" * 500)
    assert np.isfinite(score)
    assert tags[-1] in "ES"


def test_an_unseen_first_character_is_a_single():
    assert decoded("犇")[0] == "S"


@pytest.mark.parametrize(
    "words",
    [
        "我 爱 北京 大学", "他 在 图书馆 学习 汉语", "我们 喜欢 看书", "我 是 大学生",
        "我 爱 上 海", "他 在 大学 读 语 言 学", "图书馆 里 有 很多 书",
    ],
)  # fmt: skip
def test_worked_forward_matches(words):
    assert matching.segment(DICTIONARY, [words.replace(" ", "")]) == [words.split()]


def test_the_two_directions_differ():
    dictionary = matching.dictionary_of(["研究", "研究生", "生命", "命", "起源"])
    assert matching.segment(dictionary, ["研究生命起源"]) == [["研究生", "命", "起源"]]
    assert matching.segment(dictionary, ["研究生命起源"], backward=True) == [["研究", "生命", "起源"]]


def test_matching_agrees_with_a_longest_first_regular_expression():
    def by_expression(words, text):
        return re.findall("|".join([*sorted(words, key=len, reverse=True), r"\S"]), text)

    generator = random.Random(2)
    for _ in range(100):
        words = ["".join(generator.choices("甲乙丙", k=generator.randint(1, 4))) for _ in range(8)]
        texts = ["".join(generator.choices("甲乙丙甲乙丙 ", k=generator.randint(0, 12))) for _ in range(3)]
        mirrored = [by_expression([word[::-1] for word in words], text[::-1]) for text in texts]
        dictionary = matching.dictionary_of(words)
        assert matching.segment(dictionary, texts) == [by_expression(words, text) for text in texts]
        assert matching.segment(dictionary, texts, True) == [[word[::-1] for word in line[::-1]] for line in mirrored]


def test_worked_span_scores():
    gold = ["我 爱 北京 大学", "他 在 图书馆 学习 汉语", "我们 喜欢 看 书", "我 是 大学生", "我 爱 上海"]
    texts, words = [unspaced(line) for line in gold], " ".join(gold).split()
    tagged, matched = (
        list(itertools.chain(*lines)) for lines in (bmes.segment(MODEL, texts), matching.segment(DICTIONARY, texts))
    )
    assert spans.score(tagged, words) == pytest.approx((17, 18, 19, 0.944444, 0.894737, 0.918919), abs=1e-6)
    assert spans.score(matched, words) == pytest.approx((16, 19, 19, 0.842105, 0.842105, 0.842105), abs=1e-6)


def test_a_word_is_right_by_its_span_not_its_spelling():
    def span_set(words):
        return set(itertools.pairwise(itertools.accumulate(map(len, words), initial=0)))

    for predicted, gold in itertools.product(segmentations("好好好好好"), repeat=2):
        assert spans.score(predicted, gold).correct == len(span_set(predicted) & span_set(gold))


@pytest.mark.parametrize(
    "run",
    ["iPhone15", "3.14", "1,000", "10:30", "50%", "２０２４", "Wi-Fi", "don't", "C++", "café", "li@example.org",
     "https://example.org/a?b=1", "……", "——", "，", "👨‍👩‍👧", "👍🏽", "🇨🇳"],
)  # fmt: skip
def test_a_run_is_one_word_in_every_method(run):
    text, expected = [f"我爱{run}北京"], [["我", "爱", run, "北京"]]
    assert bmes.segment(MODEL, text) == combined.segment(MODEL, DICTIONARY, text) == expected
    assert matching.segment(DICTIONARY, text) == matching.segment(DICTIONARY, text, backward=True) == expected


def test_a_run_joins_a_word_where_training_shows_it():
    corpus = ["2008年 的 T恤", "1999年 的 书"]
    assert bmes.segment(bmes.train(corpus), ["2024年的书"]) == [["2024年", "的", "书"]]
    assert matching.segment(matching.dictionary_of(["T恤"]), ["T恤和ST恤"], True) == [["T恤", "和", "ST", "恤"]]


def test_every_method_keeps_the_text_and_cuts_at_its_spaces():
    generator = random.Random(3)
    alphabet = [*"我爱北京大学犇a1.,，… \u3000\n\t\x1b\u200d\u0301👍𠮷"]
    lines = ["".join(generator.choices(alphabet, k=generator.randint(0, 12))) for _ in range(300)]
    for sentences in (
        bmes.segment(MODEL, lines),
        bmes.segment(MODEL, lines, k=0),
        bmes.segment(MODEL, lines, legal=False),
        matching.segment(DICTIONARY, lines, backward=True),
        combined.segment(MODEL, DICTIONARY, lines),
    ):
        for line, words in zip(lines, sentences, strict=True):
            assert "".join(words) == "".join(line.split())
            assert set(spans.boundaries(line.split())) <= set(spans.boundaries(words))


def test_together_they_keep_known_words_and_find_new_ones():
    assert combined.segment(MODEL, DICTIONARY, ["我爱上海天安门"]) == [["我", "爱", "上海", "天安门"]]


def test_no_lines_give_no_words():
    assert bmes.segment(MODEL, []) == matching.segment(DICTIONARY, []) == []
    assert cut(read_units(["", " "]), np.zeros(0, bool)) == [[], []]


@pytest.mark.parametrize(
    "nonsense",
    [
        lambda: bmes.train([" "]),
        lambda: bmes.segment(MODEL, "one string"),
        lambda: bmes.estimate(MODEL, k=-1),
        lambda: matching.dictionary_of("one string"),
        lambda: spans.score(["我"], ["他"]),
    ],
)
def test_nonsense_is_refused(nonsense):
    with pytest.raises(ValueError, match=r"\w"):
        nonsense()

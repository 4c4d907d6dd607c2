import re
from random import Random

import pytest

from tests.support import data_file
from tui_nlp.engines.sequences import spans
from tui_nlp.engines.words.sentences import split_sentences
from tui_nlp.engines.words.split import STYLES, offers, scan, spaced_tokens, split_words, tokenize
from tui_nlp.engines.words.word_types import count_types, fold_case, type_token_ratio

FRAGMENTS = [
    *"aB1.,'’-@#$!? \n\u3000猫。👍🏽\u200d\u0301\x1b",
    "n't",
    "'s",
    "Dr.",
    "www.",
    "can",
    "not",
    "U.S.",
    "x.org",
]


@pytest.mark.parametrize(
    ("style", "text", "tokens"),
    [
        ("treebank", "We'RE sure it ISN'T $4.50!", "We 'RE sure it IS N'T $ 4.50 !"),
        ("treebank", "见https://a.org/b，或写信给me@a.org。", "见 https://a.org/b ， 或 写 信 给 me@a.org 。"),
        ("treebank", "我有2个iPhone手机", "我 有 2 个 iPhone 手 机"),
        ("treebank", "👨‍👩‍👧👍🏽🇨🇳🇬🇧1️⃣❤️", "👨‍👩‍👧 👍🏽 🇨🇳 🇬🇧 1️⃣ ❤️"),
        ("treebank", "हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("web", "@ann it's well-known: $1,200.50, 20% #off", "@ann it's well-known : $1,200.50 , 20% #off"),
        ("spaces", " isn't\u3000it? ", "isn't it?"),
    ],
)
def test_rules(style, text, tokens):
    assert tokenize(text, style) == tokens.split(" ")


def test_split_words_leaves_chinese_uncut():
    assert split_words("我爱你。") == ["我爱你", "。"]


@pytest.mark.parametrize("style", STYLES)
def test_the_joined_pattern_is_the_rules_tried_in_turn_and_loses_nothing(style):
    random, rules = Random(0), STYLES[style]
    for _ in range(600):
        text = "".join(random.choices(FRAGMENTS, k=random.randint(0, 9)))
        tokens = scan(text, rules)
        assert [(t.rule, t.text) for t in tokens] == [next(iter(offers(text, t.start, rules).items())) for t in tokens]
        assert [token.text for token in tokens] == tokenize(text, style)
        assert "".join(spaced_tokens(text, rules)) == text.rstrip()
        assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. J. Smith came at 5 p.m. on Friday.", '"Why?" she asked.', "See notes.txt now!"],
        ["We left at 5 p.m.", "It cost $3.50.", "ok then"],
        ["Pens, ink etc. were sold... and gone.", "(So am I.)", "Really?!"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_stops_and_blank_lines_end_sentences():
    assert split_sentences("标题\n \n他说：“好！”我们走吧。") == ["标题", "他说：“好！”", "我们走吧。"]


def test_types():
    counts = count_types(spaced_tokens("Straße STRASSE the The the"))
    assert (len(counts), fold_case(counts), type_token_ratio(counts)) == (4, {"strasse": 2, "the": 3}, 4 / 5)


@pytest.mark.parametrize("options", [{"style": "penn"}, {"without": ("word",)}, {"without": ("nouns",)}])
def test_nonsense_is_refused(options):
    with pytest.raises(ValueError, match="styles are"):
        tokenize("a", **options)


def test_agrees_with_nltk_where_the_conventions_are_the_same():
    """nltk keeps hyphenated words whole and rewrites double quotes, so sentences with those are left out."""
    peer = pytest.importorskip("nltk.tokenize").NLTKWordTokenizer()
    texts = re.findall(r"^# text = (.*)", data_file("ud/en_ewt-ud-dev.conllu").read_text("utf-8"), re.MULTILINE)
    texts = [text for text in texts if re.fullmatch(r"[A-Za-z0-9 ,;$()']+[.?]", text)]
    ours, theirs = ([token for text in texts for token in cut(text)] for cut in (tokenize, peer.tokenize))
    assert len(texts) > 800
    assert spans.score(ours, theirs).f1 > 0.995


def test_agrees_with_nltk_on_clitics_and_prices():
    peer = pytest.importorskip("nltk.tokenize").NLTKWordTokenizer()
    for text in ("They'll say I cannot, but Ann's won't pay $3,000.88 (or 10:30).", "I'd ask Dr. Lee; we've time?"):
        assert tokenize(text) == peer.tokenize(text)

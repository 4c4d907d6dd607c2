"""BLEU, chrF, ROUGE and METEOR against worked examples, their peers and the scores that WMT22 published."""

import csv
import random
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.evaluation import bleu, chrf, meteor, rouge
from tui_nlp.engines.evaluation.tokenizers import TOKENIZERS, choose_tokenizer, plain_words, tokenize

MAT = "the cat is on the mat"
WORKED = [
    (MAT, [6, 5, 4, 3], 1, [1, 1, 1]),
    ("the cat is not on the mat", [6, 4, 2, 0], 1, [0.857143, 0.755929, 0]),
    ("a cat is resting on the mat", [5, 3, 1, 0], 1, [0.714286, 0.597614, 0]),
    ("on the cat the sat mat is", [6, 2, 0, 0], 1, [0.857143, 0.534522, 0]),
    ("the the the the the the", [2, 0, 0, 0], 1, [0.333333, 0, 0]),
    ("the cat", [2, 1, 0, 0], 0.135335, [0.135335, 0.135335, 0]),
    ("on the cat the mat is", [6, 3, 0, 0], 1, [1, 0.774597, 0]),
]


def lines_of(name):
    return data_file(f"mt/wmt22.{name}").read_text("utf-8").removesuffix("\n").split("\n")


def random_lines(chance, count, pieces=("a ", "b ", "c ", "ab", " ")):
    return ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(count)]


@pytest.mark.parametrize(("candidate", "matches", "penalty", "scores"), WORKED)
def test_worked_sentences(candidate, matches, penalty, scores):
    row = bleu.statistics([[candidate]], [[MAT]])[0, 0]
    assert row[:4].tolist() == matches
    assert bleu.bleu(row).penalty == pytest.approx(penalty, abs=1e-6)
    found = [bleu.corpus_bleu([candidate], [[MAT]], order=order) / 100 for order in (1, 2, 4)]
    assert found == pytest.approx(scores, abs=1e-6)


def test_a_corpus_pools_its_counts_and_references_are_not_added_up():
    candidates = [case[0] for case in WORKED[:6]]
    assert bleu.statistics([candidates], [[MAT] * 6])[0].sum(axis=0).tolist() == [27, 15, 7, 3, 35, 29, 23, 18, 35, 36]
    assert bleu.corpus_bleu(candidates, [[MAT] * 6]) == pytest.approx(36.6559, abs=1e-4)
    assert bleu.sentence_bleu("the " * 7, [MAT, "there is a cat on the mat"], order=1) == pytest.approx(200 / 7)


def test_short_and_chinese_sentences():
    assert bleu.sentence_bleu("cats eat fish", ["cats eat fish"]) == 100
    assert bleu.corpus_bleu(["cats eat fish"], [["cats eat fish"]]) == 0
    assert bleu.sentence_bleu("我看见那个人", ["我看见那个狗"]) == pytest.approx(75.98, abs=0.005)
    assert [choose_tokenizer([line]) for line in ("café", "我爱 NLP", "ねこが好き", "")] == ["13a", "zh", "char", "13a"]


@pytest.mark.parametrize(
    ("candidate", "length", "scores"),
    [
        (MAT, 6, [1, 1, 1]),
        ("the mat is on the cat", 4, [1, 0.8, 0.666667]),
        ("a resting cat lies upon the mat", 3, [0.461538, 0.181818, 0.461538]),
    ],
)
def test_worked_rouge(candidate, length, scores):
    sides = [candidate.split()], [[MAT.split()]]
    assert [found.f[0] for found in (*rouge.rouge_n(*sides), rouge.rouge_l(*sides))] == pytest.approx(scores, abs=1e-6)
    table, kept = rouge.common_subsequence(candidate.split(), MAT.split())
    assert table[-1, -1] == len(kept) == length


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_odd_text_is_cut_and_counted_as_sacrebleu_does(tokenizer):
    from sacrebleu.metrics import BLEU

    chance, peer = random.Random(0), BLEU(tokenize=tokenizer)
    pieces = [*"a1..,,-'&( \u3000猫“é。ね\U00020000", "&amp;", "&amp;lt;", "<skipped>"]
    ours, *references = (random_lines(chance, 600, pieces) for _ in range(3))
    assert [tokenize(line, tokenizer) for line in ours] == [peer.tokenizer(line.rstrip()).split() for line in ours]
    found, expected = bleu.statistics([ours], references, tokenizer)[0].sum(axis=0), peer.corpus_score(ours, references)
    assert found.tolist() == [*expected.counts, *expected.totals, expected.sys_len, expected.ref_len]


@pytest.mark.parametrize("smoothing", bleu.SMOOTHINGS)
def test_sentence_scores_agree_with_sacrebleu(smoothing):
    import sacrebleu

    chance = random.Random(1)
    for _ in range(100):
        line, *references = random_lines(chance, chance.randint(2, 4))
        expected = sacrebleu.sentence_bleu(line, references, smoothing.replace("add-one", "add-k")).score
        assert bleu.sentence_bleu(line, references, smoothing=smoothing) == pytest.approx(expected)
        found = chrf.corpus_chrf([line], [[reference] for reference in references])
        assert found == pytest.approx(sacrebleu.sentence_chrf(line, references).score)


def test_every_published_wmt22_score_is_reproduced():
    rows = list(csv.DictReader(data_file("mt/wmt22-published-scores.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 24
    for row in rows:
        pair, (metric, which) = row["pair"], row["metric"].split("-")
        names = which.replace("all", "BA")  # chrF gives a tie to the first reference, and the organisers put B first
        references = [lines_of(f"{pair}.ref.{name}.{pair[3:]}") for name in names]
        system = lines_of(f"{pair}.hyp.{row['system']}.{pair[3:]}")
        found = (bleu.corpus_bleu if metric == "bleu" else chrf.corpus_chrf)(system, references)
        assert found == pytest.approx(float(row["score"]), abs=1e-9), row


def test_rouge_agrees_with_rouge_score_wherever_that_keeps_every_letter():
    scorer = pytest.importorskip("rouge_score.rouge_scorer").RougeScorer(["rouge1", "rouge2", "rougeL"])
    rows = zip(*(lines_of(f"zh-en.{name}.en")[::8] for name in ("hyp.Online-B", "ref.A", "ref.B")), strict=True)
    rows = [row for row in rows if all(letter.isascii() or not letter.isalnum() for letter in "".join(row))]
    ours, *references = map(plain_words, zip(*rows, strict=True))
    found = [*rouge.rouge_n(ours, references), rouge.rouge_l(ours, references)]
    expected = [[score.fmeasure for score in scorer.score_multi(row[1:], row[0]).values()] for row in rows]
    assert len(rows) > 200
    assert np.allclose(np.transpose([each.f for each in found]), expected)


def test_meteor_matches_nltk_and_keeps_a_copied_phrase_in_one_chunk():
    from nltk.stem.porter import PorterStemmer
    from nltk.translate.meteor_score import single_meteor_score

    chance, no_synonyms = random.Random(2), SimpleNamespace(synsets=lambda word: [])
    options = {"stemmer": PorterStemmer("ORIGINAL_ALGORITHM"), "wordnet": no_synonyms}
    for _ in range(200):
        ours, theirs = (
            [word + chance.choice(["", "s"]) for word in chance.sample(["cat", "dog", "run", "eat", "mat", "sun"], 4)]
            for _ in range(2)
        )
        found = meteor.meteor(meteor.statistics([ours], [[theirs]])).score.item()
        assert found == pytest.approx(single_meteor_score(theirs, ours, **options))
        ours, theirs = (chance.choices(["a", "b", "cat", "cats"], k=8) for _ in range(2))
        links = meteor.align(ours, theirs)
        found = meteor.meteor(meteor.statistics([ours], [[theirs]]), gamma=0).score.item()
        assert len(set(links.values())) == len(links)
        assert found == pytest.approx(single_meteor_score(theirs, ours, gamma=0, **options))
        assert len(meteor.chunk_starts(meteor.align(theirs[2:6], theirs))) == 1


def test_meteor_links_every_copy_of_a_word_that_repeats_very_often():
    assert len(meteor.align(["the"] * 300, ["a"] * 300 + ["the", "cat"] * 200)) == 200


@pytest.mark.parametrize(
    "arguments", [(["a"], []), (["a"], ["a"]), (["a"], [["a", "b"]]), ([], [[]]), (["a"], [["a"]], "moses")]
)
def test_nonsense_is_refused(arguments):
    with pytest.raises(ValueError, match=r"reference|lines|tokenizer"):
        bleu.corpus_bleu(*arguments)

import math
import tracemalloc

import numpy as np
import pytest

from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.export.text import step_lines
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors.questions import read_questions
from tui_nlp.lessons.text import prose
from tui_nlp.lessons.word2vec import trainer
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.kinds import Origin

pytestmark = pytest.mark.filterwarnings("error")
LINES = ["the cat sat on the mat", "the dog sat on the rug", "猫 吃 鱼", "狗 吃 肉"]
PAIRS = "# people's scores\nking\tqueen\t9\nman\twoman\t8.5\nking\tnun\t2\nboy\tcrown\t2\nking\tzebra\t1\n"
ANALOGIES = ": family\nMan King Woman Queen\nboy girl son daughter\n: other\nking the man he\nman king zebra queen\n"


def run_of(**options):
    return finished_run("word2vec", **options)


def shown(run, index, language="en"):
    return "\n".join(step_lines(run.step(index), Look(language)))


def sentences_of(text, tokens="words"):
    corpus = prose.read_prose(Data.from_lines([text]), tokens, 1).corpus
    return [[corpus.words[word] for word in corpus.tokens[corpus.sentences == n]] for n in np.unique(corpus.sentences)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Two topics that share no word, long enough to be trained in blocks."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("large") / "topics.txt"
    path.write_text("\n".join(" ".join(f"{'ab'[n % 2]}{w}" for w in rng.integers(150, size=10)) for n in range(4000)))
    return {"train": str(path), "epochs": 3, "dimensions": 16, "text": "a1"}


def test_one_step_worked_example():
    expected = {
        "sigmoids": [0.598688, 0.437823, 0.598688], "loss": 2.00197, "grad_centre": [0.0877343, -0.23648],
        "grad_context": [[-0.401312, -0.200656], [0.437823, 0.218912], [0.598688, 0.299344]],
        "centre_after": [0.956133, 0.61824], "loss_after": 1.5601,
        "context_after": [[0.400656, 0.500328], [-0.518912, -0.00945587], [0.200656, -0.349672]],
    }  # fmt: skip
    given = ["--centre", "1 0.5", "--context-vectors", "0.2 0.4; -0.3 0.1; 0.5 -0.2", "--negatives", "1 2"]
    result = result_of("word2vec", *given, "--positive", 0, "--learning-rate", 0.5)
    for name, value in expected.items():
        np.testing.assert_allclose(result[name], value, rtol=1e-5)


def test_repeated_negative_worked_example():
    expected = {
        "sigmoids": [0.598688, 0.437823, 0.437823], "loss": 1.66489, "grad_centre": [-0.342957, -0.0729602],
        "grad_context": [[-0.401312, -0.200656], [0.875647, 0.437823], [0, 0]], "centre_after": [1.17148, 0.53648],
        "context_after": [[0.400656, 0.500328], [-0.737823, -0.118912], [0.5, -0.2]], "loss_after": 1.05701,
    }  # fmt: skip
    run = run_of(example="repeated-negative")
    for name, value in expected.items():
        np.testing.assert_allclose(run.result()[name], value, rtol=1e-5)
    assert any("drawn 2 times" in shown(run, index) for index in range(len(run)))


def test_the_word_pair_corpus():
    run = run_of(magnify=1)
    corpus, number = run.plan.corpus, run.trainer.vocabulary.number
    assert (corpus.sentences[-1] + 1, len(corpus.words), len(corpus.tokens)) == (738, 83, 2310)
    expected = {
        "the": (378, 0.0960592, 0.0842847), "and": (360, 0.0926077, 0.0865208), "he": (72, 0.0276961, 0.211202),
        "king": (30, 0.0143635, 0.354489), "crown": (12, 0.00722447, 0.631248),
    }  # fmt: skip
    for word, values in expected.items():
        found = [run.explain((kind, number(word))).value for kind in ("count", "noise", "keep")]
        assert found == pytest.approx(values, rel=1e-5)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_training_learns_the_analogies_and_loss_is_a_mean_per_pair(seed):
    result = run_of(seed=seed).result()
    assert len(result["loss"]) == 200
    assert result["loss"][0] == pytest.approx(4.15888, abs=1e-3)
    assert 1.05 < result["loss"][-1] < 1.25
    assert result["neighbours"]["king"][0] == ("queen", pytest.approx(0.945, abs=0.015))
    assert result["analogy"]["inputs_allowed"] == "queen"
    assert set(result["analogies_correct"].values()) == {132}


def test_without_pronouns_only_the_honest_test_notices():
    result = run_of(example="no-pronouns").result()
    assert (result["analogy"]["inputs_allowed"], result["analogy"]["inputs_excluded"]) == ("king", "queen")
    assert result["analogies_correct"]["inputs_excluded"] == 132
    assert result["analogies_correct"]["inputs_allowed"] < 25


def test_the_first_example_is_paced_and_a_large_corpus_is_not(large):
    run = run_of()
    assert (len(run) - 1) / run.pace == pytest.approx(15)
    assert run_of(**large).pace == math.inf


@pytest.mark.parametrize("typed", ["Boy - man + woman", "boy−man+woman", "man : boy :: woman : ?", "man boy woman"])
def test_typing_words_keeps_the_step_and_does_not_retrain(typed):
    problem = problem_of("word2vec", step=90)
    (run := problem.run()).reach()
    changed = problem.with_options({"text": "Monk", "analogy": typed}, Origin())
    assert changed.step == 90
    assert changed.run().trainer is run.trainer
    assert "nearest to monk" in shown(changed.run(), 90)
    assert changed.run().result()["analogy"]["inputs_allowed"] == "girl"


@pytest.mark.parametrize("word", ["[/", "[MASK]", "<b>", "a|b", "$x_1$"])
def test_markup_is_shown_as_typed(word):
    assert f"“{word}” is not in" in shown(run_of(text=word), 3)
    assert f"nearest to {word}" in shown(run_of(train=[f"{word} b c"], tokens="spaces", text=word, epochs=2), 2)


def test_a_fork_keeps_the_past_and_changes_the_future():
    original, forked = run_of(), run_of(forks=[{"step": 50, "change": "negatives", "value": "1"}])
    before, after = original.result()["loss"], forked.result()["loss"]
    assert after[:49] == before[:49]
    assert after[49] < before[49] - 0.3
    assert original.trainer.outcome(80).pairs == forked.trainer.outcome(80).pairs
    assert [line.y[-1] for line in forked.cost(original, 200).picture.series[-2:]] == [before[-1], after[-1]]


@pytest.mark.parametrize("rate", [2, 100])
def test_divergence_is_stopped_and_explained(rate):
    run = run_of(learning_rate=rate)
    assert run.result()["diverged"]
    assert np.isfinite(run.final_vectors()).all()
    assert "diverged in epoch" in shown(run, 200)
    with pytest.raises(InputError, match="diverged"):
        run.saved()
    closer = run_of(learning_rate=rate, magnify=150)
    assert "never added" in shown(closer, len(closer) - 1)


def test_a_large_corpus_shares_negatives_says_so_and_learns(large):
    run = run_of(**large)
    assert "shares 12 negatives" in Look().say(run.remarks[0])
    assert all(word[0] == "a" for word, _ in run.result()["neighbours"]["a1"])
    closer = run_of(**large, magnify=4)
    assert closer.centre_word == "a1"
    assert sum(closer.weights[1:]) == pytest.approx(5 * closer.weights[0])
    assert all(shown(closer, index, "zh") for index in range(len(closer)))


def test_the_second_launch_is_finished_at_once_and_still_rewinds(large):
    first = run_of(**large, seed=9)
    trainer._original.cache_clear()
    second = problem_of("word2vec", **large, seed=9).run()
    assert second.finished
    assert (second.result(), second.timeline.trained) == (first.result(), 0)
    assert problem_of("word2vec", **large, seed=9, test=["a1 a2 9", "a1 b2 1"]).run().finished
    second.reach(4)
    assert shown(second, 4) == shown(first, 4)


def test_saved_vectors_load_here_and_in_gensim_with_the_same_scores(tmp_path):
    gensim = pytest.importorskip("gensim.models")
    path, pairs, analogies = tmp_path / "vectors.txt", tmp_path / "pairs.tsv", tmp_path / "analogies.txt"
    pairs.write_text(PAIRS)
    analogies.write_text(ANALOGIES)
    assert command("word2vec", "--save", path).returncode == 0
    peer = gensim.KeyedVectors.load_word2vec_format(path)
    assert np.array_equal(peer.vectors, run_of().final_vectors())
    ours = run_of(load=str(path), test=str(pairs), text="king").result()
    assert [word for word, _ in ours["neighbours"]["king"]] == [word for word, _ in peer.most_similar("king")]
    assert (ours["spearman"], ours["coverage"]) == pytest.approx((peer.evaluate_word_pairs(pairs)[1][0], 0.8))
    ours = run_of(load=str(path), test=str(analogies)).result()
    assert (ours["accuracy"], ours["coverage"]) == pytest.approx((peer.evaluate_word_analogies(analogies)[0], 0.75))


def test_the_report_opens_each_question():
    problem = problem_of("word2vec", test=ANALOGIES)
    (run := problem.run()).reach()
    items = run.report().items
    assert [(item.errors, item.link is None) for item in items] == [(0, False), (0, False), (1, False), (0, True)]
    assert "girl − boy + son" in shown(problem.following(items[1].link()).run(), 200)


def test_no_covered_question_is_no_score():
    run = run_of(test=["gnu zebra 3"])
    assert (math.isnan(run.result()["spearman"]), run.result()["coverage"]) == (True, 0)
    assert "no score" in shown(run, 200)


@pytest.mark.parametrize(
    "text",
    [
        "cat dog 7.5",
        "Word 1,Word 2,Human\ncat,dog,7.5,,",
        "My pairs\n\ncat;dog;7,5",
        '1,"cat","dog","7.5"',
        "cat\tdog\tN\t7.5",
    ],
)
def test_test_files_as_people_save_them(text):
    assert [question[:2] for question in read_questions(Data.from_lines([text]))] == [(("cat", "dog"), 7.5)]


def test_prose_is_lower_cased_and_cut_at_full_stops():
    assert sentences_of("“The King’s well-known dog,” she said. It cost 3.50--really!\n<unk> Cafe\u0301") == [
        ["the", "king's", "well-known", "dog", "she", "said"], ["it", "cost", "3.50", "really"], ["<unk>", "café"],
    ]  # fmt: skip


def test_unsegmented_chinese_is_cut_and_the_screen_says_so():
    assert sentences_of("我们今天去学校。他喜欢吃苹果") == [
        ["我们", "今天", "去", "学校"],
        ["他", "喜欢", "吃", "苹果"],
    ]
    assert sentences_of("我们 学习 NLP", "characters") == [["我", "们", "学", "习", "nlp"]]
    assert "cut into words" in Look().say(run_of(train=["我们今天去学校"], epochs=1).remarks[0])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "\r\n".join(LINES)),
        ("utf-16", "\n\t\n".join(LINES) + "\n"),
        ("gbk", "\n".join(LINES).replace(" 吃 ", "\u3000吃\u3000")),
    ],
)
def test_files_as_saved_train_like_the_clean_one(tmp_path, encoding, text):
    (tmp_path / "saved.txt").write_bytes(text.encode(encoding))
    assert run_of(train=str(tmp_path / "saved.txt"), epochs=3).result() == run_of(train=LINES, epochs=3).result()


def test_one_endless_line_is_read_whole_in_memory_that_follows_the_tokens(monkeypatch):
    monkeypatch.setattr(prose, "PIECE", 10_000)
    data = Data.from_lines([" ".join(f"word{n % 500}" for n in range(200_000)) + " last"])
    tracemalloc.start()
    corpus = prose.read_prose(data, "words", 1).corpus
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(corpus.tokens), corpus.words[corpus.tokens[-1]]) == (200_001, "last")
    assert peak < 30 * 200_000


def test_real_prose_gives_sensible_neighbours():
    result = run_of(train=str(data_file("text/tinyshakespeare.txt")), text="Romeo", epochs=6).result()
    assert {"juliet", "tybalt", "mercutio"} & {word for word, _ in result["neighbours"]["romeo"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train": [""]}, "no sentence has two words"),
        ({"train": ["one", "word", "each"]}, "no sentence has two words"),
        ({"train": ["a b"], "min_count": 2}, "Lower --min-count"),
        ({"negatives": 0}, "from 1 to 50"),
        ({"model": "elmo"}, "skip-gram"),
        ({"analogy": "king - man"}, "Write it like"),
        ({"magnify": 201}, "ends at step 200"),
        ({"forks": [{"step": 3, "change": "window", "value": 1}]}, "cannot change"),
        ({"forks": [{"step": 3, "change": "learning_rate", "value": "fast"}]}, "not a number"),
        ({"test": ["cat dog 3", "cat dog"]}, "line 2"),
        ({"test": ["cat dog n/a", "cat dog 3"]}, "line 1"),
        ({"test": ["cat dog 3"], "sentence": 2}, "no question 2"),
        ({"load": ["2 2", "a 1 2", "b 1 nan"]}, "line 3"),
        ({"load": ["3 2", "a 1 2", "b 1 3"]}, "promises 3"),
        ({"centre": [1, 2], "context_vectors": [[1, 2], [3]]}, "row 1"),
        ({"centre": [1, 2], "context_vectors": [[1, 2]], "negatives": [4]}, "no row 4"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        problem_of("word2vec", **options).run()


@pytest.mark.parametrize(
    "options",
    [
        {"train": ["a b"], "epochs": 3},
        {"train": ["a b"], "epochs": 3, "subsample": 1e-9},
        {"train": ["a b c"], "epochs": 2, "analogy": "a b c", "axes": "analogy", "learning_rate": 0},
        {"train": ["a b"], "epochs": 2, "analogy": "a a a", "axes": "analogy", "map": "a", "text": "\x1b[2J 😀"},
        {"load": ["a 0 0", "b 0 0"], "test": ["a b 1", "b a 2"]},
        {"centre": [1e6], "context_vectors": [[-1e6]]},
        {"centre": [0, 0], "context_vectors": [[0, 0], [0, 0]]},
    ],
)
def test_odd_input_still_shows_every_step(options):
    run = run_of(**options)
    assert run.result()
    assert all(shown(run, index, language) for index in range(len(run)) for language in ("en", "zh"))


def marked(example, **answer):
    return mark_work(problem_of("word2vec", example=example, answer=answer))


def test_the_result_is_a_right_answer():
    assert marked("repeated-negative", **run_of(example="repeated-negative").result()).first_error is None


def test_moving_the_context_vectors_first_is_named():
    assert marked("one-update", centre_after=[1.13392, 0.707136]).slip == "moved-first"


def test_a_repeated_negative_applied_once_is_named():
    assert marked("repeated-negative", context_after=["", [-0.518912, -0.00945587]]).slip == "repeat-once"


def test_a_step_that_follows_from_a_wrong_gradient_gets_credit():
    marks = marked("one-update", grad_centre=[-0.0877, 0.236], centre_after=[1.044, 0.382])
    assert (marks.slip, [mark.verdict for mark in marks.marks]) == ("gradient-sign", [Verdict.WRONG, Verdict.FOLLOWS])

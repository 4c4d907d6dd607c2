"""The n-gram lesson: its results, its explanations under every smoothing, odd input, practice and keys."""

import dataclasses
import math
from itertools import product

import pytest

from tests.screen import Pty, Seat
from tests.support import data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.formula import formula_lines
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.engines.words.ngram import METHODS
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.lessons.ngram.lesson import PARTS
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate, terms_of
from tui_nlp.steps.source import variables

SAM = ["I am Sam", "Sam I am", "I do not like green eggs and ham"]


def result(**options):
    return finished_run("ngram", **options).result()


def told(run, index):
    return render(run.step(index).narration)


def walk(run, indices, language="en"):
    """Draw steps, and check every formula that their numbers lead to."""
    look, seen = Look(language), set()
    for index in indices:
        step, canvas = run.step(index), Canvas(136, 29, look)
        Layout(step.picture, look).draw(canvas.pen())
        caption = formula_lines(step.formula, look, 76) if step.formula else []
        assert len(caption + wrap(look.say(step.narration), 76)) <= 5, caption
        assert variables(step.anchor)
        refs = [spot.ref for spot in canvas.spots] + ([step.formula.ref] if step.formula else [])
        while refs:
            if (ref := refs.pop()) not in seen:
                seen.add(ref)
                fact = run.explain(ref)
                assert all(max(line.hits) < len(line.tokens) for line in fact.evidence[-1:])
                if fact.expression is not None:
                    assert evaluate(fact.expression) == pytest.approx(fact.value, abs=1e-9), fact
                refs += [term.ref for term in terms_of(fact.expression) if term.ref]


def test_i_am_sam():
    found = result(example="i-am-sam")
    assert found["probabilities"] == pytest.approx([2 / 3, 2 / 3, 1 / 2, 1 / 2])
    assert (found["sentence_probability"], found["perplexity"]) == pytest.approx((1 / 9, 1.73205), rel=1e-5)
    assert result(example="i-am-sam", text="I do")["probabilities"][1] == pytest.approx(1 / 3)
    assert result(example="i-am-sam", text="Sam")["probabilities"][0] == pytest.approx(1 / 3)


def test_surprisal_and_the_corpus():
    found = result(example="add-k")
    assert found["bits"] == pytest.approx(
        [0.609929, 2.01428, 0.634351, 0.0390421, 1.03545, 3.00712, 0.149143], rel=1e-5
    )
    assert (found["mean_bits"], found["perplexity"]) == pytest.approx((1.0699, 2.09929), rel=1e-5)
    assert (found["word_tokens"], found["word_types"], found["vocabulary"]) == (34, 11, 12)


def test_a_unigram_exercise_without_the_end_marker():
    run = finished_run(
        "ngram", corpus=["the cat sat", "the dog sat"], text="the cat sat", order=1, k=1, end_marker=False
    )
    assert run.result()["probabilities"] == pytest.approx([0.3, 0.2, 0.3])
    assert run.result()["perplexity"] == pytest.approx(3.81571, rel=1e-5)
    assert "</s> is not predicted" in render(run.remarks[0])


def test_san_francisco():
    run = finished_run("ngram", example="san-francisco")
    found, words = run.result(), ("San", "Francisco", "glasses")
    assert [found["probability"][word] for word in words] == pytest.approx([0.669118, 0.0220588, 0.0441176], rel=1e-5)
    assert [found["p_continuation"][word] for word in words] == pytest.approx([2 / 17, 1 / 17, 2 / 17])
    assert (found["backoff_weight"], found["perplexity"]) == pytest.approx((0.375, 4.89603), rel=1e-5)
    lines = run.explain(("used", run.vocabulary.numbers["glasses"])).evidence
    assert [(line.line, line.tokens[line.hits[0]]) for line in lines] == [(4, "new"), (5, "reading")]


def test_an_unseen_context():
    run = finished_run("ngram", corpus=["a b", "b c"], text="c a b", order=3, discount=0.1)
    assert run.result()["probabilities"][2] == pytest.approx(0.9333, abs=1e-4)
    assert "Nothing was seen after “c a”" in told(run, 3)


def test_an_unknown_word_is_mapped_or_named():
    run = finished_run("ngram", corpus=["a b"], text="a z", order=2, k=1)
    assert run.result()["probabilities"] == pytest.approx([2 / 5, 1 / 5, 1 / 4])
    assert "“z” is not in the vocabulary, so it is scored as <UNK>, one of the V = 4" in told(run, 2)
    run = finished_run("ngram", corpus=["a b"], text="a z", order=2, k=1, unknown="zero")
    assert run.result()["perplexity"] == math.inf
    assert "“z” is not among the V = 3" in told(run, 2)


def test_stupid_backoff_says_that_it_is_no_distribution():
    run = finished_run("ngram", example="stupid-backoff")
    assert run.result()["total"] == pytest.approx(1.412)
    assert not run.result()["is_distribution"]
    assert "not a distribution" in told(run, len(run) - 1)


@pytest.mark.parametrize("method", METHODS)
def test_every_formula_gives_the_engines_number(method):
    odd = {"example": "add-k", "text": "the cat ate a zebra on the mat"}
    real = {"train": "starter:english", "text": "The dog of the city is in", "context": "in the"}
    for options, part in product((odd, odd | {"order": 1}, odd | {"order": 3}, real), ("score", "smooth", "estimate")):
        run = finished_run("ngram", **options, smoothing=method, part=part)
        walk(run, [*range(1, min(len(run), 8), 1 + (part == "score")), len(run) - 1], "zh" if part == "score" else "en")


@pytest.mark.parametrize("part", PARTS)
def test_the_smallest_and_oddest_corpora(part):
    corpora = (["a"], ["[/ [MASK] \x1b[2J 50% <b> a|b 🙂", "<unk> " + "x" * 200])
    for index, (corpus, order) in enumerate(product(corpora, (1, 2, 5))):
        method = METHODS[(index + len(part)) % len(METHODS)]
        run = finished_run("ngram", corpus=corpus, order=order, smoothing=method, end_marker=index % 2 == 1, part=part)
        walk(run, {0, 1, len(run) // 2, len(run) - 1})
        assert run.result()["vocabulary"] >= 1


@pytest.mark.parametrize(
    "raw",
    [
        "\ufeff" + "\r\n".join(SAM), "\n\t\n".join(SAM).replace(" ", "\u3000"), "text\n" + "\n".join(SAM),
        " ".join(f"<s> {line} </s>" for line in SAM), "\n".join(SAM).encode("utf-16"),
    ],
)  # fmt: skip
def test_files_as_saved(raw, tmp_path):
    (tmp_path / "corpus.txt").write_bytes(raw if isinstance(raw, bytes) else raw.encode())
    assert result(train=str(tmp_path / "corpus.txt"), text="I am Sam") == result(corpus=SAM, text="I am Sam")


def test_a_corpus_on_one_line_is_all_counted():
    line = " ".join(f"w{number * number % 997}" for number in range(100_000))
    for part in ("count", "score", "sweep"):
        run = finished_run("ngram", corpus=[line], part=part)
        assert run.result()["word_tokens"] == 100_000
        assert told(run, len(run) - 1)


def test_running_chinese_is_read_by_character():
    run = finished_run("ngram", train=str(data_file("text/udhr-zh.gb2312.txt")), text="人人有权", part="score")
    assert len(run.result()["bits"]) == 5
    assert run.result()["unknown"] == 0
    assert len(result(corpus=["今天天气很好", "明天天气不好"], text="今天不好")["bits"]) == 5


def test_chinese_typed_without_spaces_is_cut_into_the_corpus_words():
    assert result(example="chinese", text="我在上海学习") == result(example="chinese")


def test_the_sweep_is_what_each_model_scores_on_the_test_file():
    test = ["the dog sat on a mat", "a cat ate the bone"]
    sweep = result(example="add-k", test=test, part="sweep")["sweep"]
    for order in (1, 2, 3, 4):
        assert sweep[f"n={order}"][4] == pytest.approx(
            result(example="add-k", test=test, order=order, k=0.1)["perplexity"]
        )
    assert sweep["kneser-ney"][2] == pytest.approx(
        result(example="add-k", test=test, order=3, discount=0.75)["perplexity"]
    )


def drawn(run, index):
    canvas = Canvas(78, 14, Look())
    Layout(run.step(index).picture, Look()).draw(canvas.pen())
    return [" ".join(row.split()) for row in canvas.text()]


def test_the_chain_multiplies_what_the_table_reads():
    rows = drawn(finished_run("ngram", example="i-am-sam"), 3)
    assert rows[3:5] == ["<s> I ‹am› [Sam] </s>", "2/3 4/9 2/9 ·"]
    assert any(row.startswith("‹am› 0 0 ‹1› 1 0 ‹2›") for row in rows)
    assert "costs 1 bit, and the product is now 2/9" in told(finished_run("ngram", example="i-am-sam"), 3)


def test_a_long_text_turns_pages_and_keeps_the_total_in_view():
    text = "The mayor of the city said that the children will play in the garden . " * 5
    run = finished_run("ngram", train="starter:english", text=text)
    for index in range(1, 76, 6):
        rows = drawn(run, index)
        assert f"[{text.split()[index - 1]}]" in rows[3]
        assert " sum" in rows[7]


def test_cross_entropy_exceeds_entropy_and_a_sample_tends_to_it():
    found = result(example="cross-entropy")
    assert found["entropy"] == pytest.approx(2.5)
    assert found["cross_entropy"] == pytest.approx(-math.log2(3 / 20) / 2 - math.log2(2 / 20) / 2)
    assert found["sample_mean_bits"] == pytest.approx(found["cross_entropy"], abs=0.03)
    assert result(example="cross-entropy", smoothing="mle")["divergence"] == 0
    for method in METHODS:
        run = finished_run("ngram", train="starter:english", part="entropy", context="the", smoothing=method)
        assert run.result()["divergence"] >= 0
    walk(run, (7, 8, 11))


def test_sampling_repeats_by_seed_and_follows_a_forced_word():
    first, again, other = (result(example="i-am-sam", part="sample", seed=seed)["sample"] for seed in (1, 1, 2))
    assert first == again != other
    forks = [{"step": 1, "change": "pick", "target": [1], "value": "green"}]
    assert result(example="i-am-sam", part="sample", forks=forks)["sample"][:5] == [
        "green",
        "eggs",
        "and",
        "ham",
        "</s>",
    ]


def test_the_report_opens_a_sentence_at_its_worst_word():
    problem = problem_of("ngram", example="add-k", test=["the cat sat on the mat", "the cat sat the mat"])
    good, bad = problem.run().report().items
    assert good.errors < bad.errors
    closer = problem.following(bad.link())
    assert "“sat the” was never seen" in told(closer.run(), closer.step)


def test_save_and_load_by_command(tmp_path):
    (tmp_path / "test.txt").write_text("the cat ate a zebra\n")
    test = ("--test", tmp_path / "test.txt")
    trained = result_of("ngram", "--train", "starter:english", *test, "--save", tmp_path / "model.arpa")
    loaded = result_of("ngram", "--load", tmp_path / "model.arpa", *test)
    assert loaded["perplexity"] == pytest.approx(trained["perplexity"], rel=1e-5)
    assert loaded["vocabulary"] == trained["vocabulary"]
    for part in PARTS:
        run = finished_run("ngram", load=str(tmp_path / "model.arpa"), part=part)
        walk(run, range(min(len(run), 3)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " "}, "no words"), ({"corpus": ["<s> </s>"]}, "no words"), ({"sentence": 2}, "Give test"),
        ({"test": ["a"], "sentence": 2}, "from 1 to 1"), ({"weights": [1]}, "needs 2"),
        ({"weights": [0.5, 0.2]}, "sum to 0.7"), ({"part": "smooth", "words": ["emu"]}, "emu"),
        ({"forks": [{"step": 1, "change": "colour"}]}, "cannot change"),
        ({"forks": [{"step": 1, "change": "k", "value": "lots"}]}, "not a number"),
        ({"forks": [{"step": 1, "change": "word", "target": [9], "value": "I"}]}, "from 1 to 4"),
        ({"forks": [{"step": 1, "change": "word", "target": [1], "value": "<s>"}]}, "never predicts"),
    ],
)  # fmt: skip
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        finished_run("ngram", example="i-am-sam", **options)


def marked(**answer):
    problem = problem_of("ngram", corpus=["a b", "a c"], text="a b", order=2, k=1)
    return mark_work(dataclasses.replace(problem, answer=answer))


def test_practice_names_a_slip_and_credits_what_follows():
    assert marked(vocabulary=4, probabilities=["3/6", "2/6", "2/5"], perplexity=2.47).first_error is None
    found = marked(vocabulary=3, probabilities=["3/5", "2/5", "2/4"], perplexity=2.03)
    assert (found.slip, found.tally(Verdict.WRONG), found.tally(Verdict.FOLLOWS)) == ("end-not-in-v", 1, 4)
    assert marked(perplexity=round(math.sqrt(15), 2)).slip == "end-not-in-length"
    assert marked(vocabulary=3, probabilities=["3/5", "2/5"]).convention == "other-end-marker"


async def test_the_hotkey_goes_round_the_parts():
    seat = Seat("ngram", example="add-k")
    titles = "where the probability is", "N(r)", "the text so far", "held-out", "ways to store", "H(p)", "counts: a row"
    for title in titles:
        assert title in await seat.press("m")
    assert "2.099" in await seat.press("m end")


async def test_typed_text_stays_text_and_a_word_can_be_forced():
    seat = Seat("ngram", example="i-am-sam")
    assert "forced" in await seat.press("right right 2")
    assert "Perplexity goes from 1.732 to ∞" in await seat.press("c")
    seat = Seat("ngram", corpus=["[/ [MASK] <b>"], k=1)
    assert all(word in seat.text for word in ("[/", "[MASK]", "<b>"))


def test_a_sentence_typed_in_a_real_terminal():
    with Pty("ngram", "--example", "chinese") as app:
        app.sees("step 0 of")
        app.press("t", "\x15", "他爱上海", "enter")
        app.sees("step 0 of 7")
        app.press("right", "right")
        app.sees("P(爱 | <s> 他)")

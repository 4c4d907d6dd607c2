"""The bleu lesson: its results, files, forks, marking and keys."""

import dataclasses
import math
import random
import tomllib

import pytest

from tests.screen import Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.engines.evaluation.bleu import SMOOTHINGS
from tui_nlp.errors import InputError
from tui_nlp.formats.writing import refuse_to_overwrite
from tui_nlp.language import render
from tui_nlp.lessons import find_lesson
from tui_nlp.lessons.bleu.run import WALKS
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem_file import example_problem, problem_from_table, problem_text

MAT = "the cat is on the mat"
SYSTEM, REFERENCE = ["the cat sat on the mat", "", "我 like it very much"], [MAT, "good morning", "I like it very much"]


def score(candidate, *references, **options):
    return finished_run("bleu", candidate=candidate, references=list(references), **options)


def example(name):
    return example_problem(find_lesson("bleu"), name)


def test_a_short_sentence_has_two_scores_each_named():
    run = score("cats eat fish", "cats eat fish")
    assert [run.result()[name] for name in ("bleu", "sentence_bleu", "corpus_bleu")] == [100, 100, 0]
    assert run.explain(("bleu", "precision", 4)).exact == "0/0"
    assert "As a sentence score this is 100. As a corpus score it is 0" in render(run.step(len(run) - 1).narration)


def test_chinese_is_scored_by_characters_unasked():
    found = result_of("bleu", "--candidate", "我看见那个人", "--references", "我看见那个狗")
    assert found["bleu"] == pytest.approx(75.98, abs=0.005)
    assert (found["rouge_1"], found["rouge_l"]) == pytest.approx((5 / 6, 5 / 6))
    assert "tok:zh" in found["signature"]


def test_the_experiments_show_what_they_say():
    for name, kind in {"repeated": "clipped", "negation": "mean", "short": "score", "no-penalty": "score"}.items():
        assert example(name).run().step(example(name).step).formula.ref[1] == kind, name
    assert example("repeated").run().result()["precisions"][0] == 2 / 6
    assert [round(example("negation").run().result()[name]) for name in ("bleu", "bleu_2")] == [0, 76]
    assert example("no-penalty").run().result()["bleu"] == 100


def test_each_trick_fools_the_metric_it_is_aimed_at():
    found = example("gallery").run().result()["gallery"]
    assert min(found["negated"]["bleu"], found["swapped"]["bleu"]) > 75 > found["given"]["bleu"]
    assert (found["reversed"]["rouge_1"], found["glued"]["chrf"]) == (1, 100)
    assert min(found["padded"]["rouge_l"], found["inflected"]["meteor"]) > 0.85


def test_any_pair_steps_to_the_scores_of_the_corpus_engines():
    chance = random.Random(0)
    for _ in range(10):
        words = ["a", "cat", "Cats", ".", "[/", "猫", "\x1b"]
        candidate, *references = (" ".join(chance.choices(words, k=chance.randrange(n, 6))) for n in (0, 1, 1))
        options = {"smoothing": chance.choice(SMOOTHINGS), "lowercase": chance.random() < 0.5}
        files = {"test": [candidate], "reference": {"files": [[line] for line in references]}}
        pooled = finished_run("bleu", **files, **options).result()
        for metric in WALKS:
            run = score(candidate, *references, metric=metric, **options)
            for step in map(run.step, range(1, len(run))):
                assert render(step.narration, "zh")
                if step.formula.expression:
                    assert evaluate(step.formula.expression) == pytest.approx(step.formula.value)
        found = run.result() | {"bleu": run.result()["corpus_bleu"]}
        names = ("bleu", "chrf", "rouge_1", "rouge_2", "rouge_l", "meteor")
        assert [found[name] for name in names] == pytest.approx([pooled[name] for name in names])


def test_the_command_reproduces_a_published_score_with_its_signature():
    test, first, second = (data_file(f"mt/wmt22.zh-en.{name}.en") for name in ("hyp.Online-B", "ref.A", "ref.B"))
    found = result_of("bleu", "--test", test, "--reference", first, "--reference", second)
    assert (found["bleu"], found["chrf"]) == pytest.approx((33.31616768556108, 59.389055871978144))
    assert found["signature"] == "nrefs:2|case:mixed|eff:no|tok:13a|smooth:none|order:4"


@pytest.mark.parametrize(
    ("encoding", "before", "between", "after"),
    [
        ("utf-8-sig", "", "\r\n", ""),
        ("utf-16", "", "\n", "\n\t\n\n"),
        ("gb18030", "Translation\n", "\n", "\n"),
        ("utf-8", "", "\u3000\n", "\n"),
    ],
)
@pytest.mark.parametrize("which", ["test", "reference"])
def test_files_as_saved_keep_an_empty_translation_in_place(tmp_path, which, encoding, before, between, after):
    clean = {"test": SYSTEM, "reference": REFERENCE}
    (tmp_path / "saved").write_bytes((before + between.join(clean[which]) + after).encode(encoding))
    found = finished_run("bleu", **clean | {which: str(tmp_path / "saved")}).result()
    assert found == finished_run("bleu", **clean).result()
    assert (found["sentences"], found["matches"][0], found["reference_length"]) == (3, 9, 13)


def test_several_reference_files_are_saved_edited_and_protected(tmp_path):
    paths = [tmp_path / name for name in "ab"]
    for path in paths:
        path.write_text("\n".join(REFERENCE))
    problem = problem_of("bleu", test=SYSTEM, reference=[str(path) for path in paths])
    kind, value = problem.lesson.settings["reference"].kind, problem.value("reference")
    assert kind.read(kind.show(value), Origin()) == value
    table = tomllib.loads(problem_text(problem, tmp_path))
    assert table["reference"] == {"files": ["a", "b"]}
    assert problem_from_table(table, find_lesson, Origin(tmp_path)).values == problem.values
    with pytest.raises(InputError):
        refuse_to_overwrite(paths[1], problem.input_paths())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"candidate": "a"}, "nothing to compare"),
        ({"test": SYSTEM}, "Give both"),
        ({"test": ["a", "b"], "reference": REFERENCE}, "2 lines but input has 3"),
        ({"test": ["a"], "reference": [" "]}, "no text"),
        ({"test": SYSTEM, "reference": REFERENCE, "sentence": 4}, "no line 4"),
        ({"candidate": "a " * 2001, "references": "a"}, "longer than 2,000"),
        (
            {
                "candidate": "a",
                "references": "a",
                "forks": [{"step": 1, "change": "count", "target": [1, 2], "value": 1}],
            },
            "not there",
        ),
        ({"candidate": "a", "references": "a", "forks": [{"step": 1, "change": "gamma", "value": 1}]}, "cannot change"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        finished_run("bleu", **options)


def marks(**answer):
    problem = problem_of("bleu", candidate="the the cat", references=["the cat sat down"], order=2)
    return mark_work(dataclasses.replace(problem, answer=answer))


def test_a_slip_is_named_and_what_follows_from_it_gets_credit():
    found = marks(matches=[3, 1], totals=[3, 2], bleu=round(100 * math.exp(1 - 4 / 3) * math.sqrt(1 / 2), 1))
    assert (found.slip, found.marks[-1].verdict) == ("no-clipping", Verdict.FOLLOWS)
    assert marks(bleu=round(100 * math.sqrt(1 / 3), 1)).slip == "no-penalty"
    assert marks(bleu=0.414, rouge_1="4/7", lcs_length=2).first_error is None


def test_of_two_equally_close_references_the_shorter_counts():
    assert score("a b c", "a b c d", "a b").result()["brevity_penalty"] == 1


async def test_lifting_the_clipping_and_browsing_a_corpus_by_keys():
    seat = Seat("bleu", candidate="the the the the the the", references=[MAT], order=1)
    assert "min(6, 2) = 2" in await seat.press("right")
    assert "BLEU goes from 33.33 to 100" in await seat.press("2 end c")
    assert "Signature nrefs:1" in await seat.press("escape end")
    seat = Seat("bleu", test=SYSTEM, reference=REFERENCE, step=0)
    await seat.press("b")
    assert "BLEU, line 2" in await seat.press("enter")


def test_without_a_terminal_a_corpus_ends_on_its_signature():
    assert "eff:no|tok:13a" in command("bleu", "--example", "corpus", "--step", -1).stdout


def test_stems_let_bleu_match_an_inflected_word():
    options = {"order": 2, "stem": True}
    assert score("The cats walked", "the cat walks", order=2).result()["bleu"] == 0
    found = score("The cats walked", "the cat walks", **options).result()
    assert (found["bleu"], found["signature"].endswith("stem:porter")) == (100, True)
    assert (
        finished_run("bleu", test=["The cats walked"], reference=["the cat walks"], **options).result()["bleu"] == 100
    )


def test_meteor_links_synonyms_last_and_through_their_stems():
    options = {"metric": "meteor", "synonyms": "Film = movie, picture=movie; kid=child"}
    run = score("films film pictures", "film movies movie", **options)
    assert [render(run.step(index).narration).endswith("third pass.") for index in (1, 2, 3)] == [False, True, True]
    assert run.result()["alignment"][1] == [1, 0]
    pooled = finished_run("bleu", test=["films film pictures"], reference=["film movies movie"], **options)
    assert pooled.result()["meteor"] == run.result()["meteor"]
    with pytest.raises(InputError, match="“movie” is not a group"):
        score("a", "a", synonyms="movie film")


def test_only_leaves_out_the_other_metrics():
    every = finished_run("bleu", test=SYSTEM, reference=REFERENCE).result()
    for metric, kept in {"bleu": set(), "chrf": {"chrf"}, "rouge-n": {"rouge_1", "rouge_2"}}.items():
        run = finished_run("bleu", test=SYSTEM, reference=REFERENCE, metric=metric, only=True)
        left_out = {"chrf", "rouge_1", "rouge_2", "rouge_l", "meteor"} - kept
        assert run.result() == {name: value for name, value in every.items() if name not in left_out}
        assert len(run.report().scores) == 1 + bool(kept)

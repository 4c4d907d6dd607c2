"""The Porter lesson: results, files, keys and marking."""

import pytest

from tests.screen import Pty, Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work

TREEBANK = [
    f"{number}\t{word}\t{lemma}\tX\t_\t_\t_\t_\t_\t_"
    for number, (word, lemma) in enumerate(
        zip(["Ran", "runs", "run", "news", "new", "."], ["run", "run", "run", "news", "new", "."], strict=True), 1
    )
]


def result(**options):
    return finished_run("porter", **options).result()


def test_the_command_gives_stems_and_the_steps_that_changed_them():
    found = result_of("porter", "--words", "relational, Generalizations hopping agreed")
    assert found["stems"] == ["relat", "gener", "hop", "agre"]
    assert found["after_step"] == {
        "relational": {"2": "relate", "5a": "relat"},
        "generalizations": {"1a": "generalization", "2": "generalize", "3": "general", "4": "gener"},
        "hopping": {"1b": "hop"},
        "agreed": {"1b": "agree", "5a": "agre"},
    }


def test_running_text():
    found = result(text="This was an accurate copy, complete in all things: 'names' and heights and soundings.")
    assert found["text"] == "thi wa an accur copi complet in all thing name and height and sound"


def test_an_accent_stays_with_its_letter():
    assert result(text="cafe\u0301s")["stems"] == result(test=["cafe\u0301s"])["stems"] == ["café"]


def test_the_reference_list_is_written_back_as_its_stems(tmp_path):
    assert command("porter", "--test", data_file("porter/voc.txt"), "--output", tmp_path / "out.txt").returncode == 0
    assert (tmp_path / "out.txt").read_text() == data_file("porter/output.txt").read_text()


def test_every_step_of_real_words_has_its_sentence():
    run = finished_run("porter", words=data_file("porter/voc.txt").read_text().split()[::40])
    assert all(render(run.step(index).narration, "zh") for index in range(len(run)))


def test_a_treebank_is_judged_by_pairs_and_written_with_stems():
    run = finished_run("porter", test=TREEBANK)
    assert (run.result()["over_stemming"], run.result()["under_stemming"]) == (1 / 2, 2 / 3)
    assert "4\tnews\tnew\t" in "".join(run.labelled())


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", " \r\n\t\r\n"), ("gbk", "　")])
def test_files_as_saved(tmp_path, encoding, end):
    (tmp_path / "words.txt").write_bytes(end.join(["Cats", "ponies", "我们喜欢学习"]).encode(encoding))
    assert result(test=str(tmp_path / "words.txt"))["stems"] == ["cat", "poni", "我们喜欢学习"]


def test_a_file_with_no_line_breaks_is_stemmed_whole():
    run = finished_run("porter", test=["cats running " * 20_000 + "ponies"])
    assert "".join(run.labelled()) == "cat run " * 20_000 + "poni"
    assert "first 1,000 words" in render(run.remarks[0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "?!"}, "no words"),
        ({"text": "a", "words": ["b"]}, "not both"),
        ({"words": ["a", "b"], "lemmas": ["a"]}, "one lemma for each"),
        ({"test": ["a"], "sentence": 2}, "no sentence 2"),
        (
            {"words": ["a"], "forks": [{"step": 1, "change": "rule", "target": [2, "1a"], "value": "skip"}]},
            "from 1 to 1",
        ),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        result(**options)


def test_the_lemmatizer_finds_words_where_the_stemmer_finds_stems():
    found = result(example="lemmatizer")
    assert found["lemmas"] == ["sing", "sing", "hope", "hop", "study", "news", "see", "blogs"]
    assert found["stems"] == ["sing", "sang", "hope", "hop", "studi", "new", "saw", "blog"]
    forks = [{"step": 0, "change": "lemma", "target": [1], "value": "saw"}]
    assert result(method="lemma", words=["saw", "saws"], lemmas=["saw", "saw"], forks=forks)["accuracy"] == 1
    with pytest.raises(InputError, match="only one of its candidates: see, saw"):
        result(method="lemma", words=["saw"], forks=[forks[0] | {"value": "sea"}])


@pytest.mark.parametrize(
    "lexicon",
    [
        ["sang sing", "dog"],
        ["Form,Lemma", "", '"Sang","sing"', "DOG,"],
        ["My words", "lemma;form", "sing;sang", "dog"],
        ["# mine", "sang\tsing", "dog dog"],
    ],
)
def test_a_lexicon_as_people_write_it(lexicon):
    assert result(method="lemma", words=["sang", "dogs", "cats"], lexicon=lexicon)["lemmas"] == ["sing", "dog", "cats"]


def test_a_lexicon_from_a_treebank_lemmatizes_it():
    run = finished_run("porter", method="lemma", test=TREEBANK, lexicon=TREEBANK)
    assert run.result()["accuracy"] == 1
    assert run.report().items[0].errors == 0
    assert "\tRan\trun\t" in "".join(run.labelled())
    with pytest.raises(InputError, match="holds no lemmas"):
        result(method="lemma", words=["a"], lexicon="starter:english")


async def test_a_sentence_opens_with_its_stems_beside_its_lemmas():
    seat = Seat("porter", test=TREEBANK)
    assert "over-stemming" in seat.text
    screen = await seat.press("enter")
    assert "merged with new" in screen
    assert "apart from runs" in screen


async def test_markup_is_shown_as_typed():
    screen = await Seat("porter", words=["[/", "[mask]", "\x1b[2j", "<b>", "a|b"]).press("end")
    assert all(word in screen for word in ("[/", "[mask]", "␛[2j", "<b>", "a|b"))


def test_a_digit_overrules_a_condition_in_a_real_terminal():
    with Pty("porter", "--words", "sing", "--step", 1) as terminal:
        terminal.sees("has no vowel")
        terminal.press("1")
        assert "“s”" in terminal.sees("overrules")


@pytest.mark.parametrize(
    ("word", "form", "slip"),
    [("feed", "fe", "shorter-suffix"), ("hopping", "hopp", "not-mended"), ("sing", "s", "tested-whole-word")],
)
def test_a_slip_is_named_and_the_stem_follows_from_it(word, form, slip):
    found = mark_work(problem_of("porter", words=[word], answer={"forms": [[word, form]], "stems": [form]}))
    assert (found.first_error.key, found.slip) == (("forms", 0, 1), slip)
    assert found.marks[-1].verdict is Verdict.FOLLOWS

import dataclasses
import re
from itertools import accumulate, pairwise
from random import Random

import pytest

from tests.engines.test_tokenizer import FRAGMENTS
from tests.screen import Pty, Seat
from tests.support import data_file, finished_run, problem_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import parse_conllu
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate


def result(**options):
    return finished_run("tokenize", **options).result()


def marks(text, **answer):
    return mark_work(dataclasses.replace(problem_of("tokenize", text=text), answer=answer))


def row(number, form, misc="_"):
    return "\t".join([number, form, *"_" * 7, misc])


def test_the_first_example_by_hand():
    found = result(example="tea")
    assert " ".join(found["tokens"]) == "The tea is n't $ 3.50 . Dr. Lee paid the bill ."
    assert found["sentences"] == ["The tea isn't $3.50.", "Dr. Lee paid the bill."]
    assert (found["token_count"], found["type_count"], found["types"]["the"]) == (13, 11, 2)
    assert result(example="tea", fold_case=False)["type_count"] == 12


def test_forks_change_a_token_and_a_sentence():
    word = {"step": 3, "change": "rule", "target": [8], "value": "word"}
    assert result(example="tea", forks=[word])["tokens"][2:4] == ["isn't", "$"]
    assert result(example="wrong-stop")["sentence_count"] == 2
    goes_on = {"step": 9, "change": "ends", "target": [14], "value": "no"}
    assert result(example="wrong-stop", forks=[goes_on])["sentence_count"] == 1


def test_every_step_of_any_text_draws_and_explains_itself():
    random = Random(1)
    texts = ["x" + "".join(random.choices(FRAGMENTS, k=7)) for _ in range(40)]
    for text in [*texts, "[/", "[MASK]", "\x1b[2J", "50% & $x_1$", "<b> a|b", "İ i̇ ß SS", ". . .\n\n!"]:
        run = finished_run("tokenize", text=text, style=random.choice(["treebank", "web", "spaces"]))
        for index in range(len(run)):
            step, look = run.step(index), Look(("en", "zh")[index % 2])
            canvas = Canvas(136, 29, look)
            Layout(step.picture, look).draw(canvas.pen())
            assert look.say(step.narration)
            assert "\x1b" not in "".join(canvas.text())
            for fact in (run.explain(spot.ref) for spot in canvas.spots):
                assert fact.expression is None or evaluate(fact.expression) == fact.value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " "}, "nothing to cut"),
        ({"without": "word"}, "is not one of"),
        ({"test": [""]}, "holds no text"),
        ({"test": ["One. Two."], "sentence": 3}, "no sentence 3"),
        ({"forks": [{"step": 1, "change": "rule", "target": [0], "value": "emoji"}]}, "can take no token"),
        ({"forks": [{"step": 1, "change": "ends", "target": [0], "value": "yes"}]}, "only at a stop"),
        ({"forks": [{"step": 1, "change": "rule"}]}, "expected change"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        result(**options)


def test_multiword_tokens_and_empty_nodes_are_scored_by_their_text():
    rows = [("1-2", "can't"), ("1", "ca"), ("2", "n't"), ("2.1", "be"), ("3-4", "du"), ("3", "de"), ("4", "le")]
    found = result(test=[*(row(*fields) for fields in rows), row("5", "go", "SpaceAfter=No"), row("6", ".")])
    assert (found["token_count"], found["f1"], found["sentence_f1"]) == (5, 1, 1)


def test_output_keeps_case_and_puts_a_sentence_on_each_line():
    lines = ["It isn't", "late. Go"]
    assert "".join(finished_run("tokenize", test=lines).labelled()) == "It is n't late .\nGo\n"
    assert result(test=lines, lines=True)["sentence_count"] == 3


def test_scores_on_a_real_treebank_agree_with_a_count_of_the_output():
    def span_set(text):
        words = ["".join(word.split()) for sentence in parse_conllu(text, "") for word in sentence.words]
        return set(pairwise(accumulate(map(len, words), initial=0)))

    path = data_file("ud/en_ewt-ud-dev.conllu")
    run = finished_run("tokenize", test=str(path))
    found, gold = span_set("".join(run.labelled())), span_set(path.read_text("utf-8"))
    assert run.result()["f1"] == pytest.approx(2 * len(found & gold) / (len(found) + len(gold)))
    assert run.result()["f1"] > 0.97
    assert run.result()["sentence_f1"] > 0.83


def test_slips_are_named_and_counts_follow_from_the_students_tokens():
    text = "The tea isn't $3.50. Take the tea."
    assert marks(text, tokens="The tea isn 't $ 3.50 . Take the tea .").slip == "cut-at-apostrophe"
    assert marks(text, type_count=9).slip == "case-kept"
    assert marks(text, sentence_count=3).slip == "every-dot"
    found = marks(text, tokens=text.split(), token_count=7, type_count=6)
    assert [mark.verdict for mark in found.marks] == [Verdict.WRONG, Verdict.FOLLOWS, Verdict.FOLLOWS]
    assert found.slip == "spaces-only"


async def test_the_browser_opens_a_sentence_at_its_first_wrong_token():
    seat = Seat("tokenize", test=[row("1", "An"), row("2", "e-mail")])
    await seat.sees("1 missed", 3)
    assert "has “e-mail”" in " ".join((await seat.press("enter")).split())


def test_forcing_a_rule_in_a_terminal():
    with Pty("tokenize", "--step", 3) as terminal:
        terminal.sees("3 types in 3 tokens")
        terminal.press("2")
        terminal.sees("Forced: the word rule takes “isn't”")
        terminal.press("c")
        assert "Tokens 13 → 12" in terminal.sees("Tokens 13")


def test_normalizing_merges_types_and_a_clitic_can_be_read_otherwise():
    found = finished_run("tokenize", example="normalize").result()
    assert " ".join(found["normalized"]) == "What is Ann 's plan ? She will not tour the USA , as the USA is not hers ."
    plain = finished_run("tokenize", example="normalize", normalize=False).result()
    assert (plain["type_count"], found["type_count"], found["tokens"]) == (18, 16, plain["tokens"])
    text = "Let's go: she’s been, he'd been, Ann's gone."
    forks = [{"step": 1, "change": "form", "target": [text.rindex("'")], "value": "has"}]
    words = finished_run("tokenize", text=text, normalize=True, forks=forks).result()["normalized"]
    assert " ".join(words) == "Let us go : she has been , he had been , Ann has gone ."
    whole = finished_run("tokenize", test=["It isn't US.", "It is not USA."], normalize=True, equivalents="US = USA")
    assert whole.result()["type_count"] == 5
    with pytest.raises(InputError, match="no pair"):
        finished_run("tokenize", equivalents=["USA"])

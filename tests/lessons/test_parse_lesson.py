"""The parse lesson as its users meet it."""

import dataclasses
import random

import pytest

from tests.screen import Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.export.text import step_lines
from tui_nlp.formats.conllu import parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import render
from tui_nlp.lessons.parse import models
from tui_nlp.practice.marking import Verdict, mark_work

TRAINED = {"train": "starter:english", "epochs": 4}
BOOK_ME = (
    "SHIFT SHIFT RIGHT-ARC(iobj) SHIFT SHIFT SHIFT LEFT-ARC(compound) LEFT-ARC(det) RIGHT-ARC(obj) RIGHT-ARC(root)"
)


def text_of(run, index, language="en"):
    return " ".join(" ".join(step_lines(run.step(index), Look(language))).split())


def conllu(*rows):
    """Rows of `id form head label`, or `range form`; "" ends a sentence."""
    cells = [[*row.split(), "_", "_"] for row in rows]
    return [
        f"{c[0]}\t{c[1]}\t_\tX\t_\t_\t{c[2]}\t{c[3]}\t_\t_" if row else "" for row, c in zip(rows, cells, strict=True)
    ]


@pytest.mark.parametrize(
    ("options", "actions"),
    [
        ({"example": "book-me"}, BOOK_ME),
        (
            {"example": "wo-kanjian"},
            "SHIFT SHIFT LEFT-ARC(nsubj) SHIFT SHIFT LEFT-ARC(det) RIGHT-ARC(obj) RIGHT-ARC(root)",
        ),
        (
            {"words": "小猫 吃 鱼", "heads": "2 0 2", "labels": "nsubj root obj"},
            "SHIFT SHIFT LEFT-ARC(nsubj) SHIFT RIGHT-ARC(obj) RIGHT-ARC(root)",
        ),
        (
            {"words": "这 书 很 好", "heads": "2 4 4 0", "labels": "det nsubj advmod root"},
            "SHIFT SHIFT LEFT-ARC(det) SHIFT SHIFT LEFT-ARC(advmod) LEFT-ARC(nsubj) RIGHT-ARC(root)",
        ),
        (
            {"example": "houston"},
            "SHIFT SHIFT SHIFT LEFT-ARC(det) SHIFT SHIFT LEFT-ARC(case) RIGHT-ARC(nmod) RIGHT-ARC(obj) RIGHT-ARC(root)",
        ),
        (
            {"example": "houston", "system": "arc-eager"},
            "RIGHT-ARC(root) SHIFT LEFT-ARC(det) RIGHT-ARC(obj) SHIFT LEFT-ARC(case) RIGHT-ARC(nmod)",
        ),
        (
            {"example": "harmless-shift"},
            "SHIFT SHIFT SHIFT SHIFT LEFT-ARC(det) RIGHT-ARC(obj) LEFT-ARC(nsubj) RIGHT-ARC(root)",
        ),
    ],
)
def test_worked_derivations(options, actions):
    result = finished_run("parse", **options).result()
    assert (result["actions"], result["uas"], result["las"]) == (actions.split(), 1, 1)


def test_each_choice_has_its_cost_or_the_rule_against_it():
    run = finished_run("parse", example="book-me")
    assert [(option.legal, render(option.note)) for option in run.step(1).decision.options][1:] == [
        (False, "ROOT cannot be a dependent"),
        (False, "ROOT takes its one dependent only once the buffer is empty"),
    ]
    options = run.step(2).decision.options
    assert [option.label for option in options] == ["SHIFT", "LEFT-ARC", "RIGHT-ARC"]
    notes = [render(option.note).partition(":")[0] for option in options]
    assert notes == ["costs 1 gold arc", "costs 3 gold arcs", "costs nothing"]


def test_a_fatal_shift_drops_the_score_at_once_and_loses_its_arc_later():
    run = finished_run("parse", example="fatal-shift")
    assert "drops from 5 to 4 of 5" in text_of(run, 3)
    assert run.trace.damage(3) == ([], [2, 3, 5], 1)
    assert run.trace.damage(8) == ([2], [], 0)
    assert "UAS 4/5" in text_of(run, 10)


def test_errors_stack_and_a_forced_label_counts():
    result = finished_run("parse", example="houston", force=["8:right-arc(obl)", "9:RIGHT_ARC(iobj)"]).result()
    assert (result["uas"], result["las"]) == (1, 0.6)
    assert finished_run("parse", example="book-me", force=["3:SHIFT", "5:RIGHT-ARC"]).result()["uas"] == 0.6


def test_crossing_arcs_are_named_and_the_best_tree_is_built():
    options = {"words": "A hearing is scheduled on it", "heads": "2 4 4 0 6 2"}
    run = finished_run("parse", **options)
    assert "arc-standard cannot derive" in render(run.remarks[0])
    assert "ROOT → scheduled crosses hearing → it" in text_of(run, 0)
    assert run.result()["uas"] == 5 / 6
    assert finished_run("parse", **options, system="swap").result()["uas"] == 1


@pytest.mark.parametrize(("system", "uas"), [("arc-standard", 7 / 8), ("arc-eager", 7 / 8), ("swap", 1)])
def test_only_swap_derives_the_hearing_on_the_issue(system, uas):
    tree = {"heads": [2, 4, 4, 0, 7, 7, 2, 4], "labels": "det nsubj aux root case det nmod obl"}
    run = finished_run("parse", words="a hearing is scheduled on the issue today", **tree, system=system)
    assert (run.result()["uas"], run.result()["las"]) == (uas, uas)
    assert ("crosses hearing → issue" in text_of(run, 0)) == (system != "swap")


def test_driving_by_hand_grows_the_run():
    assert len(finished_run("parse", text="Cats sleep")) == 1
    run = finished_run("parse", text="Cats sleep", force="1:SHIFT 2:SHIFT 3:LEFT-ARC(nsubj)")
    assert (len(run), run.result()["heads"], run.result()["labels"]) == (4, [2, None], ["nsubj", None])
    assert [option.legal for option in run.step(3).decision.options] == [False, False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "a b c", "heads": "2 1 0"}, r"a \(1\), b \(2\) form a cycle"),
        ({"words": "a b c", "heads": "0 1 0"}, r"a \(1\), c \(3\) all have the head 0"),
        ({"words": "a b", "heads": "0 9"}, r"the head of b \(2\) is 9"),
        ({"words": "a b", "heads": "0"}, "1 given for 2 words"),
        ({"text": " "}, "no sentence"),
        ({"text": "a " * 301}, "limit is 300"),
        ({"force": "2:LEFT-ARC"}, "Action 2 cannot be LEFT-ARC: ROOT cannot be a dependent"),
        ({"force": "3:SWAP"}, "arc-standard has no such action"),
        ({"force": "11:SHIFT"}, "ends after 10"),
        ({"force": "0:SHIFT"}, "count from 1"),
        ({"force": "3:JUMP"}, "not an action"),
        ({"text": "a b", "force": "2:SHIFT"}, "no oracle to fill the gap"),
        ({"forks": [{"step": 1, "change": "merge"}]}, "does not fit"),
        ({"test": ["just text"]}, "no CoNLL-U"),
        ({"test": conllu("1 a 0 root"), "sentence": 2}, "has no sentence 2"),
        ({"test": conllu("1 a 0 root", "", "1 b 1 dep")}, "line 3: Not a tree"),
        ({"predicted": conllu("1 a 0 root")}, "give it with test"),
        ({"test": conllu("1 cat 0 root"), "predicted": conllu("1 cot 0 root")}, "has “ot” where .* has “at”"),
        ({**TRAINED, "text": "a b", "force": "1:LEFT-ARC"}, "Action 1 cannot be LEFT-ARC"),
        ({**TRAINED, "text": "a b", "force": "7:SHIFT"}, "ends after 4"),
        ({"load": ["not a model"], "text": "a"}, "not a model"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        problem_of("parse", **options).run()


def test_a_multiword_token_is_not_a_word_and_survives_output():
    lines = conllu("1-2 can't", "1 ca 3 aux", "2 n't 3 advmod", "3 go 0 root", "3.1 go")
    assert len(finished_run("parse", test=lines, sentence=1).result()["actions"]) == 6
    run = finished_run("parse", test=lines)
    assert run.result() == {"sentences": 1, "words": 3, "non_projective": 0, "uas": 1, "las": 1}
    assert "".join(run.labelled()) == "\n".join(lines) + "\n\n"


@pytest.mark.parametrize("system", ["arc-standard", "arc-eager", "swap"])
@pytest.mark.parametrize("learned", [{}, TRAINED, {**TRAINED, "beam": 3, "tagging": "predicted"}])
def test_odd_words_and_random_errors_never_break_a_step(system, learned):
    chance = random.Random(system)
    for length in (1, 4, 11):
        words = chance.choices(["[/", "[MASK]", "\x1b[2J", "50% & $x_1$", "猫", "👩‍👩‍👧", "{x}", "w" * 60], k=length)
        heads = [chance.randrange(1, word) if word > 1 else 0 for word in range(1, length + 1)]
        problem = problem_of("parse", words=words, heads=heads, tags=["X"] * length, system=system, **learned)
        run = original = finished_run("parse", **problem.values | ({"train": TRAINED["train"]} if learned else {}))
        first = run.landing() if learned else 0
        for _ in range(2):
            options = run.step(chance.randrange(first, len(run) - 1)).decision.options
            problem = problem.with_fork(chance.choice([option for option in options if option.legal]).fork)
            run = problem.run()
        for index in range(first, len(run), 1 + length // 5):
            step, canvas = run.step(index), Canvas(136, 29, Look())
            Layout(step.picture, Look()).draw(canvas.pen())
            assert "\x1b" not in "".join(canvas.text())
            assert render(step.narration, "zh")
            assert all(run.explain(spot.ref).name for spot in canvas.spots[::5])
            assert render(run.cost(original, index).summary)


def test_both_words_of_a_long_arc_stay_in_view():
    run = finished_run("parse", example="long")
    for index in range(1, len(run) - 1, 3):
        canvas = Canvas(78, 14, Look())
        Layout(run.step(index).picture, Look()).draw(canvas.pen())
        rows = "\n".join(canvas.text())
        assert all(
            f"{word}‹{run.trace.task.words[word - 1]}›" in rows
            for word in run.trace.configurations[index].stack[1:][-2:]
        )


def test_the_learned_parser_steps_as_it_scores():
    for beam in (1, 3):
        whole = finished_run("parse", **TRAINED, test="starter:english", beam=beam)
        written = parse_conllu("".join(whole.labelled()), "output")
        for found in sorted(whole.report().items, key=lambda item: -item.errors)[:3]:
            run = finished_run("parse", **TRAINED, test="starter:english", beam=beam, sentence=found.number)
            assert tuple(run.result()["heads"]) == written[found.number - 1].heads
            assert "leaves the gold path" in text_of(run, found.link().step)


def test_a_forced_action_steers_the_learned_parser():
    original = finished_run("parse", example="book-me", **TRAINED)
    forked = finished_run("parse", example="book-me", **TRAINED, force="3:LEFT-ARC(made-up)")
    assert forked.result()["actions"][2] == "LEFT-ARC(made-up)"
    assert forked.result()["log_probability"] < original.result()["log_probability"]
    assert "You forced it" in text_of(forked, forked.divergence(original))


def test_a_saved_parser_tags_and_parses_as_before(tmp_path):
    trained = finished_run("parse", **TRAINED, text="The dog didn't see a zorblat.", system="arc-eager")
    (tmp_path / "parser.npz").write_bytes(trained.saved())
    loaded = finished_run("parse", load=str(tmp_path / "parser.npz"), text="The dog didn't see a zorblat.").result()
    assert loaded.items() <= trained.result().items()
    assert loaded["words"] == ("The", "dog", "did", "n't", "see", "a", "zorblat", ".")


def test_a_second_launch_finds_the_training_in_the_cache():
    first = models.Learning(Data.starter("chinese"), "swap", 1, 5)
    assert not first.finished
    first.finish()
    second = models.Learning(Data.starter("chinese"), "swap", 1, 5)
    assert second.finished
    assert (second.checks, second.plan) == (first.checks, first.plan)


def test_typed_chinese_is_segmented_tagged_and_parsed():
    result = finished_run("parse", text="我喜欢猫。", learned=True, epochs=4).result()
    assert (result["words"], result["heads"]) == (("我", "喜欢", "猫", "。"), [2, 0, 2, 2])


def test_other_tokenisation_is_scored_by_aligned_words():
    gold = conllu("1-2 can't", "1 ca 3 aux", "2 n't 3 advmod", "3 go 0 root", "4 home 3 advmod")
    ours = conllu("1 can't 2 aux", "2 go 0 root", "3 home 2 obj")
    run = finished_run("parse", test=gold, predicted=ours)
    assert [run.result()[name] for name in ("uas", "las", "words_f1")] == [4 / 7, 2 / 7, 4 / 7]
    assert "No predicted word matches “ca”" in text_of(run, 1)
    assert "It counts for UAS alone" in text_of(run, 4)


def recut(sentences, chance):
    """The same text with multiword tokens left whole, some neighbours joined, and some heads and labels spoiled."""
    for sentence in sentences:
        rows = [
            line.split("\t") for line in sentence.block.split("\n") if line[0] != "#" and "." not in line.split("\t")[0]
        ]
        if chance.random() < 0.5:
            spoiled = [
                [*row[:7], "dep" if row[6] != "_" and chance.random() < 0.2 else row[7], *row[8:]] for row in rows
            ]
            yield from ("\t".join(row) for row in spoiled)
        else:
            tokens, covered = [], 0
            for number, form, *_ in rows:
                if int(number.split("-")[0]) > covered:
                    tokens[len(tokens) :] = [tokens.pop() + form if tokens and chance.random() < 0.1 else form]
                    covered = int(number.split("-")[-1])
            yield from conllu(*(f"{at} {form.replace(' ', '')} {at - 1} dep" for at, form in enumerate(tokens, 1)))
        yield ""


@pytest.mark.parametrize("name", ["la_circse-ud-dev", "zh_gsdsimp-ud-dev"])
def test_scores_equal_those_of_the_conll_2018_script(name, tmp_path):
    udeval = pytest.importorskip("udtools.udeval")
    gold, ours = data_file(f"ud/{name}.conllu"), tmp_path / "ours.conllu"
    ours.write_text("\n".join(recut(parse_conllu(gold.read_text("utf-8"), name), random.Random(0))) + "\n", "utf-8")
    expected = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, ours)))
    result = finished_run("parse", test=str(gold), predicted=str(ours)).result()
    assert [result["uas"], result["las"], result["words_f1"]] == [expected[key].f1 for key in ("UAS", "LAS", "Words")]
    assert result["words_f1"] < 1


def test_the_command_forces_an_action_in_a_treebank(tmp_path):
    treebank = data_file("ud/zh_gsdsimp-ud-dev.conllu")
    assert result_of("parse", "--test", treebank, "--sentence", 12, "--force", "4:SHIFT")["actions"][3] == "SHIFT"
    refused = command("parse", "--save", tmp_path / "parser.npz")
    assert (refused.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "no learned parser" in refused.stderr


def marked(example, **answer):
    return mark_work(dataclasses.replace(problem_of("parse", example=example), answer=answer))


def test_any_derivation_is_marked_right():
    actions = "SHIFT SHIFT SHIFT SHIFT LEFT-ARC RIGHT-ARC(obj) left-arc RIGHT-ARC"
    assert (
        marked("wo-kanjian", actions=actions, heads=[2, 0, 4, 2], labels="nsubj root det obj", uas=1).first_error
        is None
    )
    eager = "RIGHT-ARC SHIFT LEFT-ARC RIGHT-ARC SHIFT LEFT-ARC RIGHT-ARC REDUCE REDUCE REDUCE"
    assert marked("houston", actions=eager).convention == "arc-eager"


@pytest.mark.parametrize(
    "actions",
    [
        "S S L S S L R R",
        "1. SHIFT; 2. SHIFT; 3. LEFT ARC (nsubj); SHIFT; SHIFT; Left Arc; RIGHT ARC; RIGHT ARC",
        "SH -> SH -> LA:nsubj -> SH -> SH -> LEFT-ARC_det -> RA-obj -> RightArc(root)",
        "移进，移进，左弧，移进，移进，左弧，右弧，右弧",
    ],
)
def test_actions_and_heads_as_students_write_them(actions):
    found = marked("wo-kanjian", actions=actions, heads="看见 ROOT 人 看见")
    assert (found.first_error, found.left_out) == (None, 0)
    assert marked("wo-kanjian", actions="SH SH LA:obj").first_error.key == ("actions", 2)


def test_commas_between_typed_labels_are_not_part_of_them():
    run = problem_of("parse", words="I go", heads="2, 0", labels="nsubj, root").run()
    assert run.result()["labels"] == ["nsubj", "root"]


def test_slips_are_named_and_what_follows_from_them_is_credited():
    assert marked("wo-kanjian", actions="SHIFT SHIFT RIGHT-ARC(nsubj)").slip == "mirrored"
    assert marked("wo-kanjian", actions="SHIFT SHIFT LEFT-ARC(obj)").first_error.key == ("actions", 2)
    actions = "SHIFT SHIFT SHIFT LEFT-ARC RIGHT-ARC SHIFT SHIFT LEFT-ARC RIGHT-ARC RIGHT-ARC"
    found = marked("houston", actions=actions, heads=[0, 3, 1, 5, 1], uas=0.8)
    assert (found.slip, found.first_error.key, found.tally(Verdict.WRONG)) == ("too-early", ("actions", 4), 1)


async def test_forcing_comparing_and_undoing_from_the_keyboard():
    seat = Seat("parse")
    assert "at risk, 1 must go" in await seat.press("right right 1")
    assert "cost 1 gold arc" in await seat.press("c")
    assert "5/5" in await seat.press("escape u")


async def test_a_typed_sentence_is_driven_by_hand():
    seat = Seat("parse")
    await seat.press("t")
    assert "your move" in await seat.type("Cats sleep")
    assert "the tree is complete" in await seat.press("1 1 2 3")


def test_scores_may_be_percentages():
    assert [marked("book-me", uas=score).first_error is None for score in (100, 1, "100%", 80)] == [True] * 3 + [False]


def test_a_wrong_label_is_answered_with_the_right_one():
    error = marked("book-me", actions="SHIFT SHIFT RIGHT-ARC(obj)").first_error
    assert (error.given, error.expected) == ("RIGHT-ARC(obj)", "RIGHT-ARC(iobj)")


def test_new_words_do_not_inherit_an_examples_tree():
    found = finished_run("parse", example="book-me", words="we like our new teacher").result()
    assert (found["uas"], found["actions"]) == (None, [])


def test_the_start_counts_the_search():
    run = finished_run("parse", example="wo-kanjian")
    assert [run.explain(("search", what)).value for what in ("strings", "sequences", "trees", "gold")] == [
        3**8,
        40,
        30,
        2,
    ]
    assert "6,561" in "".join(step_lines(run.step(0), Look()))

"""The CKY lesson: textbook answers, grammars as people write them, forks, marking and keys."""

import dataclasses
import math

import pytest

from tests.screen import Pty, Seat
from tests.support import command, finished_run, problem_of, result_of
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.export.document import SUFFIXES, Document, export
from tui_nlp.export.text import step_lines
from tui_nlp.language import render
from tui_nlp.lessons import find_lesson
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.source import variables

NORMAL_RULES = [
    "S -> NP VP | X1 VP | Verb NP | X2 PP | Verb PP | VP PP",
    "X1 -> Aux NP",
    "NP -> Det Nominal",
    "Nominal -> Nominal Noun | Nominal PP",
    "VP -> Verb NP | X2 PP | Verb PP | VP PP",
    "X2 -> Verb NP",
    "PP -> Preposition NP",
]
VERBS = "book include prefer"
FOLDED_WORDS = {"S": VERBS, "VP": VERBS, "Nominal": "book flight meal money", "NP": "I she me Houston NWA"}
CHART = {
    "0,1": {"Nominal": 1, "Noun": 1, "S": 1, "VP": 1, "Verb": 1}, "1,2": {"Det": 1}, "2,3": {"Nominal": 1, "Noun": 1},
    "3,4": {"Preposition": 1}, "4,5": {"NP": 1, "ProperNoun": 1}, "1,3": {"NP": 1}, "3,5": {"PP": 1},
    "0,3": {"S": 1, "VP": 1, "X2": 1}, "2,5": {"Nominal": 1}, "1,5": {"NP": 1}, "0,5": {"S": 3, "VP": 3, "X2": 1},
}  # fmt: skip
COUNTS = {
    "book": 1, "I prefer a meal": 1, "does she prefer a flight": 1, "book the flight from Houston to NWA": 5,
    "I book a flight from Houston to NWA on NWA": 7, "the flight": 0, "flight the book": 0,
}  # fmt: skip
CHINESE = "# 文法\nS -> NP VP [1.0]\nVP -> V '鱼' [0.5] | V [0.5]\nNP -> '我们' [1.0]\nV -> '吃' [1.0]\n"


def example(name, **options):
    return example_problem(find_lesson("cky"), name).with_options(options, Origin())


def solved(**options):
    return finished_run("cky", **options).result()


def test_the_textbook_sentence_has_its_three_trees():
    flight, through = "(Nominal (Noun flight))", "(PP (Preposition through) (NP (ProperNoun Houston)))"
    result = result_of("cky", "--example", "houston")
    assert result["parse_count"] == 3
    assert sorted(result["trees"]) == [
        f"(S (VP (VP (Verb book) (NP (Det the) {flight})) {through}))",
        f"(S (VP (Verb book) (NP (Det the) (Nominal {flight} {through}))))",
        f"(S (VP (Verb book) (NP (Det the) {flight}) {through}))",
    ]


def test_the_textbook_chart_and_counts_hold_in_both_forms_of_the_grammar():
    lexicon = dict(example("houston").value("lexicon")) | FOLDED_WORDS
    for changes in ({}, {"rules": NORMAL_RULES, "lexicon": lexicon}):
        assert example("houston", **changes).run().result()["chart"] == CHART
        run = example("houston", test=list(COUNTS), **changes).run()
        assert run.result()["parse_counts"] == list(COUNTS.values())
    assert max(run.report().items, key=lambda item: item.errors).text == "the flight"


@pytest.mark.parametrize(
    "saved",
    [
        CHINESE.encode("utf-8-sig"),
        CHINESE.replace("\n", "\r\n\t\r\n").encode("utf-16"),
        CHINESE.replace(" ", "\u3000").rstrip().encode("gbk"),
        CHINESE.replace(" -> ", "→").replace("'鱼'", "“鱼”").replace(" |", "\n  |").encode(),
        CHINESE.replace("'", "").replace("0.5", "1/2").replace(" |", " \\\n|").encode(),
        f"%start S\nV -> '吃' [1.0]  # again\n{CHINESE}".encode(),
    ],
)
def test_a_grammar_as_saved_gives_the_same_result(saved, tmp_path):
    (tmp_path / "g.cfg").write_bytes(saved)
    result = solved(grammar=str(tmp_path / "g.cfg"), text="我们吃鱼")
    assert (result["trees"], result["probability"]) == (["(S (NP 我们) (VP (V 吃) 鱼))"], 0.5)


@pytest.mark.parametrize(
    "lexicon",
    [{"N": "a [0.25] b [3/4]"}, {"N": {"a": 0.25, "b": "3/4"}}, {"N": ["a [0.25]", "b [0.75]"]}, "N: a[0.25], b[0.75]"],
)
def test_a_lexicon_may_be_written_in_several_ways(lexicon):
    assert solved(rules="S -> N N [1]", lexicon=lexicon, text="A b")["probability"] == 0.1875


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rules": ["S -> A 'a'", "A -> 'b' |"]}, "line 2: A has an empty right side"),
        ({"rules": "S -> ε"}, "empty right side"),
        ({"rules": "S -> S | 'a'"}, "S → S form a cycle"),
        ({"rules": "My grammar\nS -> 'a'"}, "line 1: “My grammar” is not a rule"),
        ({"rules": "S -> 'a"}, "never closed"),
        ({"rules": "S -> 'a' [0.5] | 'b'"}, "has no probability"),
        ({"rules": "S -> 'a' [2]"}, "not a probability"),
        ({"rules": "S -> 'a' [0.5] | 'a' [0.4]"}, "another probability"),
        ({"rules": "S -> 'a'", "start": "T"}, "start symbol T"),
        ({"rules": "S -> 'a'", "text": "a " * 151}, "limit is 150"),
        ({"rules": "S -> 'a'", "text": "a", "tree": 2}, "has 1 parse"),
        ({"rules": "S -> 'a'", "forks": [{"step": 0, "change": "entry", "target": [0, 9, "S"]}]}, "target"),
        ({"rules": "# nothing yet"}, "no rules"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        solved(**options)


def test_an_unknown_word_is_named():
    run = example("forks", text="she eats rice").run()
    assert (run.result()["parse_count"], run.result()["trees"]) == (0, [])
    assert "“rice”" in render(run.step(len(run) - 1).narration)


@pytest.mark.parametrize("text", ["", "a", "zzz", "a a a"])
def test_every_step_of_a_tiny_input_can_be_shown(text):
    run = finished_run("cky", rules="S -> S S [0] | T [0]; T -> 'a' [1]", text=text)
    for step in map(run.step, range(len(run))):
        assert step_lines(step, Look("zh"))
        assert variables(step.anchor)


def test_a_tree_past_any_float_is_opened_by_its_number():
    count = math.comb(78, 39) // 40
    run = finished_run("cky", rules="S -> S S [0.5] | 'a' [1e-10]", text="a " * 40, tree=str(count))
    result = run.result()
    assert (result["parse_count"], result["trees"]) == (count, ["(S " * 39 + "(S a)" + " (S a))" * 39])
    assert result["log_probability"] == pytest.approx(math.log(count * 0.5**39) - 400 * math.log(10))
    assert all("e-" in "".join(step_lines(run.step(len(run) - back), Look())) for back in (3, 4, 5))


def test_markup_stays_text_in_every_export():
    words = ["[/", "[MASK]", "\x1b[2J", "50%", "$x_1$", "<b>", "a|b"]
    problem = problem_of("cky", rules="S -> " + " ".join(f"'{word}'" for word in words), text=" ".join(words))
    run = problem.run()
    assert run.result()["trees"] == [f"(S {' '.join(words)})"]
    written = {form: "".join(export(Document(problem, run, [len(run) - 2], Look()), form)) for form in SUFFIXES}
    assert all(word.replace("\x1b", "␛") in written["text"] for word in words)
    assert not any("\x1b" in text for text in written.values())
    assert written["html"].count("<b>") == 1  # the page's own heading
    assert r"\u003cb" in written["html"]
    assert r"50\%" in written["latex"]


def test_the_source_view_stops_at_the_split_on_screen():
    found = variables(example("forks").run().step(27).anchor)
    assert (found["start"], found["split"], found["end"]) == (0, 2, 5)


def test_the_experiments_show_what_they_say():
    assert example("strike").run().result()["parse_count"] == 1
    assert example("interrupted").run().result()["parse_count"] == 0
    heads = [example(name).run().result()["heads"][-1] for name in ("probabilities", "bones", "flip")]
    assert heads == [2, 2, 3]
    assert example("many").run().result()["parse_count"] == 4862


def marked(name, **answer):
    return mark_work(dataclasses.replace(example(name), answer=answer))


def test_the_result_is_a_right_answer():
    result = example("probabilities").run().result()
    parts = ("chart", "best", "parse_count", "probability", "best_probability", "best_tree")
    assert not marked("probabilities", trees=result["trees"][::-1], **{p: result[p] for p in parts}).first_error
    assert marked("probabilities", trees=result["trees"][:1]).first_error


def test_slips_are_named_and_followed_through():
    eats, fish, with_forks = 0.8, 0.3, 0.1
    by_noun, by_verb = 0.7 * eats * (0.2 * fish * with_forks), 0.3 * (0.7 * eats * fish) * with_forks
    found = marked("probabilities", best={"1,5": by_noun + by_verb, "0,5": 0.3 * (by_noun + by_verb)})
    assert (found.slip, [mark.verdict for mark in found.marks]) == ("summed", [Verdict.WRONG, Verdict.FOLLOWS])
    found = marked("probabilities", chart={"2,3": "v", "1,3": "none"})
    assert (found.slip, [mark.verdict for mark in found.marks]) == ("one-class", [Verdict.WRONG, Verdict.FOLLOWS])


def test_either_of_two_tied_trees_is_the_best():
    for tree in ("(S (S a) (S (S a) (S a)))", "(S(S(S a)(S a))(S a))"):
        problem = problem_of("cky", rules="S -> S S [0.4] | 'a' [0.6]", text="a a a", answer={"best_tree": tree})
        assert not mark_work(problem).first_error


def test_a_cycle_ends_the_command_with_one_line():
    done = command("cky", "--rules", "S -> A | 'a'; A -> S", "--text", "a", "--result")
    assert (done.returncode, done.stderr.count("\n"), "cycle" in done.stderr) == (2, 1, True)


async def test_a_typed_sentence_is_parsed_on_screen():
    seat = Seat("cky")
    await seat.press("t ctrl+u")
    await seat.type("fish fish fish")
    assert "“fish” heads the sentence" in " ".join((await seat.press("end left")).split())
    assert "VP✗" in await seat.press("right")


def test_a_chinese_tree_keeps_its_word_order_in_a_real_terminal():
    with Pty("cky", "--example", "hunter") as terminal:
        terminal.sees("step 0")
        terminal.press("G", "h", "h")
        terminal.sees("Parse 2 of 2")
        assert ["咬死", "了", "猎人", "的", "狗"] in [line.split() for line in terminal.text.split("\n")]

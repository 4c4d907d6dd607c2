"""The bpe lesson: its steps, its explanations, its forks, and tokenizer.json."""

import json
import random

import pytest

from tests.support import command, finished_run, problem_of, result_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.formula import formula_lines
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.engines.words.bpe_symbols import CONVENTIONS
from tui_nlp.errors import InputError
from tui_nlp.export.text import step_lines
from tui_nlp.language import render
from tui_nlp.steps.formula import evaluate, terms_of
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.watching import watching

LINES = ["the cat sat on the mat", "猫 吃 鱼，熊猫吃竹子", "<b> a</b> [UNK] [UNK] w> 50% naïve 🙂🙂 aaaa", "the hat"]
NEW = "that\u3000猫吃狗 </w> </b>x_y [UNK] 🙃 aaaaa a\x1cb\xa0c\u2028 é\n"


def run_of(**options):
    return finished_run("bpe", **options)


def shown(run, index, language="en"):
    return " ".join(" ".join(step_lines(run.step(index), Look(language))).split())


def test_a_tie_is_marked_and_its_rule_named():
    run = run_of()
    text = shown(run, 1)
    assert "e + r✓ 9" in text
    assert "r + _? 9" in text
    assert "f(newer) + f(wider) = 6 + 3 = 9" in text
    assert "2 pairs tie at 9; e + r wins as the first one met" in text
    assert [option.best for option in run.step(1).decision.options[:3]] == [True, True, False]
    assert run.result()["tokens"] == ["low", "er_"]


def test_the_link_leads_to_the_replay_which_names_each_merge():
    run = run_of()
    start = run.step(3).link.step
    assert "To cut “lower”" in shown(run, start)
    assert "l + o was learned first, as merge 5" in shown(run, start + 3)
    assert "1 word is cut into 2 tokens" in shown(run, len(run) - 1)


def test_pairs_run_out():
    run = run_of(word_counts={"ab": 1}, merges=9)
    assert "no pairs left" in shown(run, len(run) - 1)
    assert run.result()["merges"] == [["a", "b"], ["ab", "_"]]


@pytest.mark.parametrize("convention", ["textbook", "huggingface"])
def test_the_step_explains_overlapping_pairs(convention):
    run = run_of(word_counts={"aaaa": 1}, convention=convention)
    assert "counted 3 times but merged 2 times" in shown(run, 1)
    assert [term.value for term in terms_of(run.explain(("joined", 1)).expression)] == [3, 1]


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_bytes_show_as_bytes_of_their_character(convention):
    run = run_of(word_counts={"猫a": 1}, text="猫a 狗", bytes=True, convention=convention)
    words = run.step(0).picture.parts[0].parts[0].lines[0]
    assert [cell.content for cell in words.cells[:3]] == ["E7", "8C", "AB"]
    assert [cell.content for cell in words.under[:4]] == ["猫", "猫", "猫", ""]
    assert not any("�" in shown(run, index) for index in range(len(run)))
    assert "[E7·8C]" in shown(run, 1) or convention != "textbook"
    assert run.result()["readable_tokens"][1:3] == ["E7", "8B"]


def test_an_unseen_character_is_named_and_not_dropped():
    run = run_of(example="unseen")
    assert (run.result()["tokens"], run.result()["unknown"]) == (["new", "[UNK]", "_"], ["猫"])
    assert "never saw 猫" in shown(run, len(run) - 1)


def test_why_leads_from_a_count_to_the_lines_of_the_corpus():
    run = run_of(train=["other then", "", "the cat bathe the", "a the"], merges=1)
    word = run.explain(terms_of(run.step(1).formula.expression)[0].ref)
    assert (word.name, word.value) == ("f(the)", 3)
    assert [(line.line, line.hits) for line in word.evidence] == [(3, [0, 3]), (4, [1])]


def test_a_long_sum_opens_a_few_words_at_a_time():
    run = run_of(train=[" ".join(f"ab{letter}" for letter in "cdefghijklmn")], merges=1)
    fact, words = run.step(1).formula, []
    while fact:
        assert evaluate(fact.expression) == fact.value
        terms = terms_of(fact.expression)
        words += [term.name for term in terms if term.ref[0] == "word"]
        fact = run.explain(terms[-1].ref) if terms[-1].ref[0] == "pair" else None
    assert len(set(words)) == 12


def test_a_corpus_on_one_line_is_used_whole_and_its_evidence_is_short(tmp_path):
    (tmp_path / "line.txt").write_text("some words again " * 50_000 + "zzzz")
    run = run_of(train=str(tmp_path / "line.txt"), merges=100)
    assert ["zzzz", "_"] in run.result()["merges"]
    evidence = run.explain(("word", 1)).evidence
    assert len(evidence) == 200
    assert all(line.line == 1 and len(line.tokens) < 50 for line in evidence)


def test_new_text_keeps_the_model_and_the_forks():
    problem = problem_of("bpe", example="runner-up")
    again = problem.with_options({"text": "wider"}, Origin()).run()
    assert again.model is problem.run().model
    assert again.result()["merges"][0] == ["r", "_"]


@pytest.mark.parametrize(("text", "corpus"), [("the teachers", "english"), ("我们喜欢学习", "chinese")])
def test_text_alone_trains_on_a_starter_corpus(text, corpus):
    run = run_of(text=text)
    assert run.model.training.corpus.name == f"starter:{corpus}"
    assert "".join(run.result()["tokens"]).replace("_", " ").strip() == text
    assert "weak" in render(run.remarks[0])


def test_the_experiments_show_what_they_promise():
    problem = problem_of("bpe", example="greedy")
    forked, original = problem.run(), problem.original().run()
    assert forked.divergence(original) == 1
    assert render(forked.cost(original, 1).summary) == (
        "Tokens here: 49 against 48, 1 more. At the end: 40 against 42, 2 fewer."
    )
    assert "Forced: t + h (10) is merged where h + a (11) was due" in shown(forked, 1)
    tied = run_of(example="runner-up")
    assert tied.model.training.history.totals == run_of().model.training.history.totals
    assert "er" not in tied.tokenizer.vocabulary


def test_a_frequency_can_be_forked():
    run = run_of(forks=[{"step": 0, "change": "count", "target": ["low"], "value": "50"}])
    assert run.result()["merges"][0] == ["l", "o"]
    assert "it was 5" in render(run.explain(("word", 0)).note)


def test_the_default_marker_avoids_the_corpus():
    assert run_of(train=["snake_case"]).result()["end_marker"] == "</w>"
    assert run_of(train=["snake_case </w>"]).result()["end_marker"] == "</w1>"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"train": [" ", ""]}, "no words"),
        ({"word_counts": {}}, "no words"),
        ({"word_counts": {"new york": 1}}, "holds a space"),
        ({"word_counts": {"a": 1}, "train": ["a"]}, "Both word_counts and train"),
        ({"end_marker": ""}, "1 to 12 characters"),
        ({"end_marker": "▁", "bytes": True}, "ASCII"),
        ({"end_marker": "w"}, "occurs in the word “low”"),
        ({"forks": [{"step": 1, "change": "merge", "value": "l w"}]}, "not neighbours"),
        ({"forks": [{"step": 9, "change": "merge", "value": "e s"}]}, "from 1 to 8"),
        ({"forks": [{"step": 0, "change": "merge", "value": "e r"}]}, "from 1 to 8"),
        ({"forks": [{"step": 1, "change": "merge", "value": 3}]}, "not understood"),
        ({"forks": [{"step": 0, "change": "count", "target": ["high"], "value": 1}]}, "not understood"),
        ({"forks": [{"step": 0, "change": "count", "target": ["low"], "value": "x"}]}, "not a number"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        run_of(**options)


def test_markup_is_shown_as_typed():
    words = ["[/", "[MASK]", "\x1b[2J", "$x_1$", "<b>", "a|b"]
    text = shown(run_of(train=[" ".join(words)], merges=0), 0)
    assert all(word.replace("\x1b", "␛") in text for word in words)


@pytest.mark.parametrize("seed", range(12))
def test_odd_input_draws_and_explains(seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices(["a", "a", "猫", "🙂", "\x1b", "[/", "e\u0301", " ", "x" * 40], k=seed * 3))

    options = {"convention": CONVENTIONS[seed % 3], "bytes": seed % 2 == 1, "merges": seed}
    run = run_of(train=["a" + text()], text=text(), **options)
    look = Look("en" if seed % 4 < 2 else "zh")
    for step in map(run.step, range(len(run))):
        canvas = Canvas(78, 14, look)
        Layout(step.picture, look).draw(canvas.pen())
        assert "�" not in "".join(canvas.text())
        assert len(formula_lines(step.formula, look, 76) + wrap(look.say(step.narration), 76)) <= 5
        assert all(run.explain(spot.ref).ref == spot.ref for spot in canvas.spots[::7])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_as_saved_give_the_same_merges(encoding, tmp_path):
    lines = ["我们 喜欢 学习 自然 语言 处理", "学生 们 喜欢 老师", "老师 也 喜欢 学习"]
    saved = "\r\n\t\r\n".join(lines).replace(" ", "\u3000", 2)
    (tmp_path / "words.txt").write_bytes(saved.encode(encoding))
    assert run_of(train=str(tmp_path / "words.txt")).result() == run_of(train=lines).result()


@pytest.mark.parametrize("use_bytes", [False, True])
@pytest.mark.parametrize(
    ("convention", "marker"),
    [("textbook", "_"), ("textbook", "</w>"), ("subword-nmt", "</w>"), ("subword-nmt", "$"), ("huggingface", "_")],
)
def test_tokenizers_and_load_cut_as_we_do(convention, marker, use_bytes, tmp_path):
    text = f"{NEW} {' '.join(LINES)}"
    run = run_of(train=LINES, text=text, merges=60, convention=convention, end_marker=marker, bytes=use_bytes)
    path = tmp_path / "tokenizer.json"
    path.write_text(run.saved(), "utf-8")
    again = run_of(load=str(path), text=text)
    assert again.result().items() <= run.result().items()
    assert again.saved() == run.saved()
    assert all(shown(again, index) for index in (0, 1, len(again) - 1))
    peer = pytest.importorskip("tokenizers").Tokenizer.from_file(str(path))
    encoded = peer.encode(text)
    assert (encoded.tokens, encoded.ids) == (run.result()["tokens"], run.ids)
    assert run_of(load=[peer.to_str()], text=text).result() == again.result()
    if convention != "huggingface":
        assert peer.decode(peer.encode("the 熊猫 sat").ids) == "the 熊猫 sat"


def test_a_plain_file_from_tokenizers_loads(tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    peer = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    peer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    peer.train_from_iterator(LINES, tokenizers.trainers.BpeTrainer(special_tokens=["<unk>"], show_progress=False))
    peer.save(str(tmp_path / "t.json"))
    assert run_of(load=str(tmp_path / "t.json"), text=NEW).result()["tokens"] == peer.encode(NEW).tokens
    cut_short = run_of(load=str(tmp_path / "t.json"), merges=2)
    assert "has 2 merges" in shown(cut_short, 0)
    assert len(json.loads(cut_short.saved())["model"]["merges"]) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version"', "version", "line 1: not valid JSON"),
        ('"type": "BPE"', '"type": "WordPiece"', "WordPiece model"),
        ("WhitespaceSplit", "Metaspace", "pre_tokenizer"),
        ('["e", "r"]', '["e", "x"]', "merge 1"),
        ('"merges"', '"other"', "damaged"),
    ],
)
def test_a_file_that_would_cut_differently_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        run_of(load=[run_of().saved().replace(old, new)])


def test_a_mangled_file_loads_or_is_refused():
    chance, good, refused = random.Random(0), run_of(bytes=True).saved(), 0
    for _ in range(150):
        file = json.loads(good)
        table = chance.choice([file, file["model"], file["normalizer"], file["model"]["vocab"]])
        table[chance.choice([*table, "猫", ""])] = chance.choice(
            [None, 3, "猫", "\ud800", [], [[1, 2]], {"a": {}}, True]
        )
        try:
            run = run_of(load=[json.dumps(file)], text="lower 猫")
            assert shown(run, len(run) - 1) + json.dumps(run.result(), ensure_ascii=False).encode().decode()
        except InputError:
            refused += 1
    assert refused > 50


def test_a_loaded_file_says_when_it_overrules_an_option():
    file = [run_of(convention="subword-nmt").saved()]
    assert run_of(load=file).remarks == run_of(load=file, convention="subword-nmt").remarks == []
    assert "loaded file decides" in render(run_of(load=file, bytes=True).remarks[0])


def test_the_command_saves_and_loads(tmp_path):
    path = tmp_path / "tokenizer.json"
    assert command("bpe", "--example", "sennrich", "--save", path).returncode == 0
    assert result_of("bpe", "--load", path, "--text", "lowest")["tokens"] == ["low", "est</w>"]


@pytest.mark.parametrize(
    "counts", [[["low", 5], ["newer", 6]], ["low 5", "newer:6"], "{'low': 5, 'newer': 6}", '"low": 5, "newer": 6']
)
def test_word_counts_as_a_list_or_a_pasted_dictionary(counts):
    assert problem_of("bpe", word_counts=counts).value("word_counts") == (("low", 5), ("newer", 6))


def test_another_corpus_keeps_the_number_of_merges():
    problem = problem_of("bpe", train=["low lower"], merges=2).with_options({"train": ["newer wider"]}, Origin())
    assert len(problem.run().result()["merges"]) == 2


@pytest.mark.parametrize(
    "table",
    [
        "low,5\nlowest,2\nnewer,1000",
        "My words\r\nword;count\r\n\r\nlow;5\r\nlowest;2\r\n;\r\nnewer;1000\r\nTotal;1007\r\n",
        '"low","5"\n"lowest","2"\n"newer","1,000"\n合计,1007', "      5 low\n      2 lowest\n   1000 newer\n",
        "low\t3\nlowest\t2\nnewer\t1000\nlow\t2\nnever\t0",
    ],
)  # fmt: skip
def test_a_table_of_counts_is_read_as_counts(table, tmp_path):
    (tmp_path / "counts.csv").write_bytes(table.encode())
    run = finished_run("bpe", train=str(tmp_path / "counts.csv"))
    assert run.model.training.corpus.counts == {"low": 5, "lowest": 2, "newer": 1000}


def test_a_table_is_read_by_its_header_and_refused_at_a_bad_row():
    table = ["rank;Freq;Word", "1;1.200;new", "2;5.0;low"]
    assert finished_run("bpe", train=table).model.training.corpus.counts == {"new": 1200, "low": 5}
    for lines in ([*table, "3;n/a;wide"], ["a 1", "b 2", "c 3", "d ?", "e 5"]):
        with pytest.raises(InputError, match="line 4"):
            finished_run("bpe", train=lines)


def test_only_a_true_total_is_left_out():
    for typed, words in (("a:2 b:3 total:5", 2), ("a:2 b:3 total:4", 3), ("a:2 b:3 c:5", 3)):
        assert len(finished_run("bpe", word_counts=typed).model.training.corpus.counts) == words
    assert "in" in finished_run("bpe", train=["room 1", "room 2", "we met in 1999"]).model.training.corpus.counts


def test_training_reports_its_progress():
    heard = []
    with watching(heard.append):
        finished_run("bpe", train="starter:english", merges=513)
    assert [progress.done for progress in heard] == [256 / 513, 512 / 513]

"""Problem files as people type and save them, read for a lesson that takes every kind of value."""

import dataclasses
from types import SimpleNamespace

import pytest

from tests.formats.mutations import mutations
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Counts, File, Flag, Line, Matrix, Numbers, Origin, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.problem_file import problem_text, read_problem


@dataclasses.dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True)
    states: tuple = setting(Words(), (), own_input=True)
    start: tuple = setting(Numbers(), (), own_input=True)
    table: tuple = setting(Matrix(), (), own_input=True)
    word_counts: tuple = setting(Counts(), (), own_input=True)
    system: str = setting(Choice("arc-standard", "swap"), "swap", own_input=True)
    bytes: bool = setting(Flag(), False, own_input=True)
    train: Data | None = setting(File(), None, own_input=True)


CLEAN = """\
lesson = "demo"
version = 1
text = "我们 喜欢 猫"
states = ["HOT", "COLD"]  # it's “weather”, 1/3
start = ["1/4", 0.75]
table = [
  [0.5, 0.5],
  [1, 0],
]
word_counts = {low = 5, "新" = 6}
system = "arc-standard"
bytes = true
train = "data/train/new.txt"
step = 2
forks = [{step = 1, change = "forbid", target = [1, "HOT"]}]

[answer]
path = ["HOT"]
"""
TYPED = {
    "title": ("lesson", "Homework 3: the weather\n\nlesson"),
    "fence": (CLEAN, f"```toml\n{CLEAN}```\n"),
    "curly quotes": ('"HOT", "COLD"', "“HOT”, ‘COLD’"),
    "full-width punctuation": (' = ["HOT", "COLD"]', '\u3000＝ ［"HOT"，"COLD"］'),
    "bare words": ('"HOT", "COLD"', "HOT, COLD"),
    "bare phrase": ('"我们 喜欢 猫"', "我们 喜欢 猫"),
    "bare fraction": ('"1/4", 0.75', "1/4, .75"),
    "percent": ("0.75", "75%"),
    "numbers without brackets": ('["1/4", 0.75]', "1/4 3/4"),
    "numbers with commas": ('["1/4", 0.75]', "1/4, 0.75  # π"),
    "rows as on paper": ("[\n  [0.5, 0.5],\n  [1, 0],\n]", "\n\n.5 .5\n1\t0\n"),
    "rows from the key's line on": ("[\n  [0.5, 0.5],\n  [1, 0],\n]", ".5, .5\n        1, 0"),
    "rows in their own brackets": ("[\n  [0.5, 0.5],\n  [1, 0],\n]", "\n[0.5, 0.5]\n[1, 0]"),
    "no comma between rows": ("0.5],", "0.5]"),
    "counts as typed": ('{low = 5, "新" = 6}', "low:5, 新:6"),
    "a Chinese key": ('"新"', "新"),
    "a key with a space": ("word_counts", "word counts"),
    "full-width table": ("[answer]", "【answer】"),
    "plural": ("[answer]", "[answers]"),
    "work beneath a sheet's blanks": ("[answer]", '[answer]\n# rows\nv = """\n\n"""\npath = ""\n\n[answer]'),
    "python true": ("true", "True"),
    "key case": ("word_counts", "Word-Counts"),
    "table case": ("[answer]\npath", "[Answer]\nPath"),
    "fork key case": ("change", "Change"),
    "choice": ("arc-standard", "Arc Standard"),
    "backslashes that are escapes": ("data/train/new", "data\\train\\new"),
    "backslashes that are not": ("data/train/new", ".\\data\\train\\new"),
    "doubled backslashes": ("data/train/new", "data\\\\train\\\\new"),
}
LESSON = Lesson(SimpleNamespace(name="demo", examples=(), experiments=()), None, Input, None)


@pytest.fixture
def read(tmp_path):
    (tmp_path / "data/train").mkdir(parents=True)
    (tmp_path / "data/train/new.txt").write_text("a b")

    def read(text, encoding="utf-8"):
        (tmp_path / "p.toml").write_bytes(text.encode(encoding))
        return read_problem(tmp_path / "p.toml", lambda _: LESSON)

    return read


def test_a_version_1_file_opens_whole(read):
    problem = read(CLEAN)
    assert Input(**problem.values) == Input(
        "我们 喜欢 猫", ("HOT", "COLD"), (0.25, 0.75), ((0.5, 0.5), (1, 0)), (("low", 5), ("新", 6)), "arc-standard",
        True, problem.value("train"),
    )  # fmt: skip
    assert problem.value("train").text() == "a b"
    assert (problem.step, problem.forks, problem.answer) == (2, (Fork(1, "forbid", (1, "HOT")),), {"path": ["HOT"]})


@pytest.mark.parametrize("slip", TYPED)
def test_a_slip_with_one_meaning_is_mended(read, slip):
    typed = CLEAN.replace(*TYPED[slip])
    assert typed != CLEAN
    assert read(typed) == read(CLEAN)


@pytest.mark.parametrize("text", ["don't stop, she said", "play ##ing", "C# is 3 = 3", "two\nlines"])
def test_unquoted_text_is_kept_whole(read, text):
    assert read(CLEAN.replace('"我们 喜欢 猫"', f"{text}  # a comment")).value("text") == text


def test_a_saved_matrix_has_a_row_a_line(read, tmp_path):
    assert "table = [\n    [0.5, 0.5],\n    [1.0, 0.0],\n]" in problem_text(read(CLEAN), tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_saved_on_windows_reads(read, encoding):
    saved = read(CLEAN.replace("\n", "\r\n"), encoding)
    assert saved == read(CLEAN)
    assert bool(saved.file_remarks) == (encoding != "utf-8-sig")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bytes = true", "bytes: true", "line 12: cannot read “bytes: true”"),
        ('lesson = "demo"', 'text: cat\nlesson = "demo"', "line 1: cannot read"),
        ('"HOT", "COLD"', "HOT COLD", "line 4: cannot read"),
        ("0.75]", "0.75", "line 6: .* closing ]"),
        ('"arc-standard"', '"arc-standard', "line 11: .* never closed"),
        ("[\n  [0.5, 0.5],\n  [1, 0],\n]", "\n.5 .5\n1 0\nbytes: no", "line 9: cannot read “bytes: no”"),
        ("step = 2", "step = 2\nstep = 3", "line 15: .* second time"),
        ("step = 2", "step = 2\nStep = 3", "“step” is set twice"),
        ("step = 2", "step = " + "[" * 5000, "nested too deeply"),
        ("step = 2", 'save = "x"', "cannot set “save”"),
        ("version = 1", "version = 2", "Upgrade"),
        ("states", "state", "Try states"),
        ("0.75", '"three"', "start: “three” is not a number"),
        ("new.txt", "old.txt", "old.txt: no such file"),
    ],
    ids=lambda part: part[:20],
)
def test_a_fault_names_its_cause(read, old, new, message):
    with pytest.raises(InputError, match=f"^p.toml.*{message}"):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize("name", ["data:x", "starter:english", "-", "~"])
def test_a_file_with_a_special_name_is_saved_as_a_path(tmp_path, name):
    (tmp_path / name).write_text("mine")
    written = File().write(Data.from_file(tmp_path / name), tmp_path)
    assert File().read(written, Origin(tmp_path, stdin=True)).text() == "mine"


def test_data_on_one_long_line_reopens(tmp_path):
    data = Data.from_lines(["word " * 100_000])
    assert File().read(File().write(data, tmp_path), Origin(None)) == data


def test_damage_is_refused_or_saves_and_reopens_the_same(read, tmp_path):
    pieces = [*"\"'“”[]{}=,.#\n\\ -0é\x1b", '"""', "nan", "1e999", "1979-05-27", "[[a]]", "9" * 400, "\\u0000"]
    opened = 0
    for text in mutations(CLEAN, pieces, 700):
        try:
            problem = read(text)
        except InputError as error:
            assert str(error).startswith("p.toml")
            continue
        opened += 1
        assert read(problem_text(problem, tmp_path)) == problem
    assert opened > 50


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        (Counts(), " low:5, a:b = 2，新：6\nlow 1 ", (("low", 6), ("a:b", 2), ("新", 6))),
        (Words(), 'in "New York" " a " "x"', ("in", "New York", '"', "a", '"', '"x"')),
        (Matrix(), "[[1/2, .5], [1, 0]]", ((0.5, 0.5), (1, 0))),
    ],
)
def test_typed_values(kind, typed, value):
    assert kind.read(typed, Origin()) == value


def test_a_word_without_a_count_is_named():
    with pytest.raises(InputError, match="“newer” has no count"):
        Counts().read("low:5 newer wider:3", Origin())

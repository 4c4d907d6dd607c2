import csv
import io

import pytest

from tests.support import data_file
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.formats.labelled.lines import read_labelled, write_labelled

PAIRS = [
    ("pos", 'a fine, "warm" film'),
    ("neg", "dull; far too long"),
    ("pos", "很好看，推荐"),
    ("neg", '"nothing happens, twice'),
    ("pos", "great fun"),
]


def read(text, known=(), **hints):
    return read_labelled(Data("file", inline=text), Hints(**hints), known)


def pairs(found):
    return list(zip(found.labels, found.texts, strict=True))


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("top", [[], [("Label", "Text")], [("My reviews",), (), ("标签", "评论")]])
@pytest.mark.parametrize("quoted", [True, False])
def test_every_layout_reads_the_same_and_is_written_back(separator, order, top, quoted):
    rows, buffer = [row[::order] for row in [*top, *PAIRS]], io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    found = read(buffer.getvalue() if quoted else "\n".join(map(separator.join, rows)))
    assert pairs(found) == PAIRS
    again = read(write_labelled(found, ["neg"] * 5), known=("pos", "neg"))
    assert (again.texts, again.labels, again.rows.separator) == (found.texts, ["neg"] * 5, separator)


@pytest.mark.parametrize(
    "text",
    [
        "id,text,label,date\n1,so good,+,2020\n2,so bad,-,2021\n",
        ",label,text\n0,+,so good\n1,-,so bad",
        "+ so good\n\n- so bad",
        "__label__+ so good\n__label__- so bad",
        "sep=;\n+;so good;;\n;;;\n-;so bad;;",
    ],
)
def test_other_columns_and_separators(text):
    assert pairs(read(text)) == [("+", "so good"), ("-", "so bad")]


def test_a_stray_quote_swallows_no_lines_and_a_quoted_text_may_span_them():
    assert read('a\t"one two\nb\tthree four\na\tfive six"').texts == ['"one two', "three four", 'five six"']
    found = read('a,"one\ntwo"\nb,three four\nA,five six\na,seven')
    assert (found.texts[0], found.lines, found.labels) == ("one\ntwo", [1, 3, 4, 5], ["a", "b", "a", "a"])


def test_what_is_ambiguous_is_refused_until_an_option_settles_it():
    with pytest.raises(InputError, match="--label-column"):
        read("cat\tpet\noak\ttree")
    assert read("cat\tpet\noak\ttree", label_column="last").labels == ["pet", "tree"]
    text = "mood\twords\n" + "up\tso good\ndown\tso bad\nup\tvery nice\ndown\tvery dull\n"
    with pytest.raises(InputError, match=r"line 1.*--no-header"):
        read(text)
    assert [len(read(text, header=header).texts) for header in (True, False)] == [4, 5]


def test_a_test_file_may_have_no_labels_but_not_other_ones():
    found = read("well, it was fine\nno, not at all", known=("pos", "neg"))
    assert write_labelled(found, ["pos", "neg"]) == "pos\twell, it was fine\nneg\tno, not at all\n"
    with pytest.raises(InputError, match="not those of the training data"):
        read("1\ta b\n0\tc d\n1\te f\n0\tg h", known=("pos", "neg"))


def test_one_label_typed_in_several_ways_is_one():
    assert set(read("ham\ta b\nham\tc d\nHam.\te f\nｈａｍ\tg h\n1\ti j\n1.0\tk l").labels) == {"ham", "1"}


def test_a_line_without_a_label_is_named():
    with pytest.raises(InputError, match="line 3"):
        read("a\tone two\nb\tthree four\nfive six\na\tseven eight")


def test_the_sms_file_keeps_its_quotes():
    path = data_file("classify/sms-spam.tsv")
    lines = [line.split("\t", 1) for line in path.read_text("utf-8").removesuffix("\n").split("\n")]
    assert pairs(read_labelled(Data.from_file(path))) == [(label, text.strip()) for label, text in lines]


@pytest.mark.parametrize("totals", ["Total,4", "Total,", "TOTAL: 4 rows", ",Grand total,2.5", "合计,4条"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_row_of_totals_is_no_example_but_is_written_back(totals, order):
    examples = [("1", "great fun"), ("0", "too long"), ("1", "very warm"), ("0", "a dull plot")]
    found = read("".join(",".join(row[::order]) + "\n" for row in examples) + totals)
    assert (pairs(found), len(found.remarks)) == (examples, 1)
    assert write_labelled(found, "0000").splitlines()[-1] == totals.rstrip(",")


def test_the_word_total_can_be_a_text_or_a_label():
    assert pairs(read("great fun,1\ntoo long,0\nso warm,1\ntotal,0"))[-1] == ("0", "total")
    assert pairs(read("total,all 12 of them\ndate,on May 5\ndate,next week\ntotal,12"))[-1] == ("total", "12")

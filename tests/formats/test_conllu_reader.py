import csv
import io
import re

import pytest

from tests.formats.mutations import mutations
from tests.support import data_file
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu, read_conllu, write_conllu
from tui_nlp.formats.data import Data

CLEAN = """\
# text = I can't, "go"
1\tI\tI\tPRON\tPRP\tCase=Nom|Person=1\t6\tnsubj\t_\t_
2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_
2\tca\tcan\tAUX\tMD\t_\t6\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t6\tadvmod\t_\t_
4\t,\t,\tPUNCT\t,\t_\t6\tpunct\t_\t_
5\t"\t"\tPUNCT\t``\t_\t6\tpunct\t_\t_
6\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\t_
6.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t6:conj\t_

1\t猫\t猫\tNOUN\tNN\t_\t0\troot\t_\t_

"""
TREES = [(("I", "ca", "n't", ",", '"', "go"), (6, 6, 6, 6, 6, 0)), (("猫",), (0,))]


def from_spreadsheet(delimiter, **dialect):
    saved = io.StringIO()
    rows = [[*line.split("\t"), *[""] * 9][:10] for line in CLEAN.splitlines()]
    csv.writer(saved, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return saved.getvalue()


SAVED = {
    "clean": CLEAN,
    "no final newline": CLEAN.rstrip(),
    "tab on the blank line": CLEAN.replace("\n\n", "\n\t\n"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "spaces for tabs": CLEAN.replace("\t", "   "),
    "padded cells": CLEAN.replace("\t", " \t "),
    "indented": " " + CLEAN.replace("\n", "\n  "),
    "eight columns": re.sub(r"(\t[^\t\n]+){2}\n", "\n", CLEAN),
    "title and header": "Homework 2\n\nID\tFORM\tLEMMA\tUPOS\tXPOS\tFEATS\tHEAD\tDEPREL\tDEPS\tMISC\n" + CLEAN,
    "numbered title": "2024 treebank\n" + CLEAN,
    "spreadsheet tabs": from_spreadsheet("\t"),
    "spreadsheet commas": from_spreadsheet(","),
    "spreadsheet semicolons": from_spreadsheet(";"),
    "all quoted": from_spreadsheet(",", quoting=csv.QUOTE_ALL),
    "all quoted tabs": from_spreadsheet("\t", quoting=csv.QUOTE_ALL),
}
# The format's own invalid files that are refused, with the line. The rest break only rules that no lesson needs.
REFUSED = {
    "columns-format": 4, "duplicate-id": 5, "empty-field": 4, "empty-head": 4, "id-starting-from-2": 9,
    "id-with-extra-0": 4, "invalid-line": 5, "invalid-word-id": 4, "invalid-word-interval": 5, "nan-id": 9,
    "nonsequential-id": 5, "tanl-broken": 16, "word-id-sequence-2": 4, "word-id-sequence": 5, "extra-field": 4,
    "invalid-range-format": 5,
}  # fmt: skip


@pytest.mark.parametrize("way", SAVED)
def test_a_treebank_reads_however_it_was_saved(way):
    sentences = parse_conllu(SAVED[way], "t")
    assert is_conllu(SAVED[way])
    assert [(sentence.words, sentence.heads) for sentence in sentences] == TREES
    assert [sentence[:6] for sentence in sentences] == [sentence[:6] for sentence in parse_conllu(CLEAN, "t")]
    assert "猫" in SAVED[way].split("\n")[sentences[1].line - 1]


@pytest.mark.parametrize("text", ["the cat sat\n", "1 in 5 of all the 3 cats sat on a mat\n", "1,2,3,4,5,6,7,8,9,10\n"])
def test_plain_lines_are_not_a_treebank(text):
    assert not is_conllu(text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2-3", "2-Mar", "line 3: .* into a date"),
        ("1\tI\t", "I\t", "line 4: expected word 1"),
        ("1\tI\tI\t", "1 I\t", "line 2: "),
        ("\n\n1", "\n1", "line 10: expected word 7"),
        ("\t6\taux", "\t_\taux", "line 4: the head"),
        ("\tMD\t_\t6\taux", "", "line 4: 6 columns"),
    ],
)
def test_a_fault_names_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_conllu(CLEAN.replace(old, new), "t")


def test_writing_keeps_ranges_comments_and_empty_nodes():
    changes = [{}, {"head": [7], "upos": ["X"]}]
    assert "".join(write_conllu(parse_conllu(CLEAN, "t"), changes)) == CLEAN.replace("NOUN\tNN\t_\t0", "X\tNN\t_\t7")


def test_the_formats_own_files_read_whole_or_name_their_line():
    paths = sorted(data_file("conllu-cases").rglob("*.conllu"))
    assert len(paths) == 86
    for path in paths:
        if path.stem in REFUSED:
            with pytest.raises(InputError, match=f"line {REFUSED[path.stem]}:"):
                read_conllu(Data.from_file(path))
            continue
        rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if re.match(r"\d+\t", line)]
        sentences = read_conllu(Data.from_file(path))
        read = [word for s in sentences for word in zip(range(1, 999), s.words, s.heads, strict=False)]
        assert read == [(int(row[0]), row[1].strip(), int(row[6])) for row in rows], path.name


@pytest.mark.parametrize("way", ["clean", "spreadsheet commas", "all quoted tabs", "title and header"])
def test_damage_is_read_consistently_or_refused_with_a_line(way):
    for text in mutations(SAVED[way], [*'\t\n #_-.,"019²٣\x1b\x0c', "9" * 5000], 500):
        try:
            sentences = parse_conllu(text, "t")
        except InputError as error:
            assert re.match(r"t, line \d+: ", str(error))
            continue
        assert all(len(s.words) == len(s.labels) == len(s.heads or s.words) for s in sentences)
        written = "".join(write_conllu(sentences, [{"deprel": ["dep"] * len(s.words)} for s in sentences]))
        assert [s.heads for s in parse_conllu(written, "t")] == [s.heads for s in sentences]

"""Tagged sentences as people save them."""

import re
from itertools import chain

import pytest

from tests.support import data_file
from tui_nlp.engines.sequences.entities import entities_of
from tui_nlp.errors import InputError
from tui_nlp.formats.columns.tagged import parse_tagged, read_tagged
from tui_nlp.formats.data import Data

CLEAN = "北京\tB-ORG\n大学\tI-ORG\n,\tO\n\n#\tO\n#学生\tO\n在\tO\n上海\tB-LOC\n"
WORDS = [["北京", "大学", ","], ["#", "#学生", "在", "上海"]]
TAGS = [["B-ORG", "I-ORG", "O"], ["O", "O", "O", "B-LOC"]]
WAYS = {
    "no final newline": CLEAN.rstrip(),
    "tab on the blank line": CLEAN.replace("\n\n", "\n\t\n"),
    "spaces": CLEAN.replace("\t", "  "),
    "full-width spaces": CLEAN.replace("\t", "\u3000").replace("\n\n", "\n\u3000\n\n"),
    "header": "Word\tTag\n" + CLEAN,
    "title and header": "My data\n\nToken\tNER\n" + CLEAN,
    "lower case": CLEAN.replace("I-ORG", "i-org").replace("在\tO", "在\to"),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "comments": "# text = 北京大学\n" + CLEAN.replace("\n\n", "\n\n# note\n"),
    "conll-2003": "-DOCSTART- -X- -X- O\n\n" + CLEAN.replace("\t", " NN B-NP "),
    "csv": "word,tag\n" + CLEAN.replace(",", '","').replace("\t", ",").replace("\n\n", "\n,\n"),
    "tag first": re.sub("(.+)\t(.+)", r"\2\t\1", CLEAN),
    "quoted": re.sub("(.+)\t(.+)", r'"\1"\t"\2"', CLEAN),
    "slashes": "北京/B-ORG 大学/I-ORG ,/O\n#/O #学生/O 在/O 上海/B-LOC",
}


def plain(found):
    return [list(words) for words in found.words], [list(tags) for tags in found.tags]


@pytest.mark.parametrize("way", WAYS)
def test_layouts_read_alike_and_are_written_back(way):
    found = parse_tagged(WAYS[way], "f")
    assert plain(found) == (WORDS, TAGS)
    assert plain(parse_tagged("".join(found.write(["B-X"] * 7)), "f")) == (WORDS, [["B-X"] * 3, ["B-X"] * 4])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "f").write_bytes(CLEAN.replace("\n", "\r\n").encode(encoding))
    assert plain(read_tagged(Data.from_file(tmp_path / "f"))) == (WORDS, TAGS)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("wnut17-train.conll", (3394, 62730, 1975)),
        ("wnut17-dev.conll", (1009, 15733, 836)),
        ("zh_gsdsimp-ud-dev.iob2", (500, 12663, 753)),
    ],
)
def test_real_files(name, sizes):
    data = Data.from_file(data_file(f"ner/{name}"))
    found = read_tagged(data)
    tags = list(chain(*found.tags))
    assert (len(found.words), len(tags), len(entities_of(tags))) == sizes
    assert "".join(found.write(tags)) == data.text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\t\n", "no words"),
        (CLEAN + "alone\n", "line 9: 1 column"),
        ("a/X b/Y\nc/X\nd e/X", "line 3"),
        ("a\tX\nb\t_", "“b”"),
    ],
)
def test_faults_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_tagged(text, "f")


@pytest.mark.parametrize("text", ["cafe\u0301\tNOUN\nshut\tADJ\n", "cafe\u0301/NOUN shut/ADJ\n"])
def test_a_combining_accent_gives_the_same_word(text):
    assert parse_tagged(text, "f").words == [["caf\xe9", "shut"]]


def test_a_header_alone_is_no_sentence():
    with pytest.raises(InputError, match="has no words"):
        parse_tagged("word\ttag\n", "f")

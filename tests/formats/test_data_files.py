import gzip

import pytest

from tui_nlp.errors import InputError
from tui_nlp.formats import data as module
from tui_nlp.formats.data import MAX_BYTES, Data

CHINESE = "我们 喜欢 自然 语言\n今天 天气 很 好\n"


@pytest.fixture
def saved(tmp_path):
    def save(raw, encoding=None):
        (tmp_path / "file.txt").write_bytes(raw)
        return Data.from_file(tmp_path / "file.txt", encoding)

    return save


@pytest.mark.parametrize("text", ["", "猫", "é", "δ₂", "\x1b[2J 猫", "😀", "½", "§±×", "¿é?", "ǎ ǐ", "£1.50", "België"])
def test_valid_utf8_is_utf8_however_short_or_odd(saved, text):
    data = saved(text.encode())
    assert (data.text(), data.remarks) == (text, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_reads_however_it_was_saved(saved, encoding, newline, pack):
    data = saved(pack(CHINESE.replace("\n", newline).encode(encoding)))
    assert data.text() == CHINESE
    assert bool(data.remarks) == (not encoding.startswith("utf-8"))


def test_other_encodings(saved):
    assert saved("Le garçon a mangé une pâtisserie.".encode("cp1252")).text() == "Le garçon a mangé une pâtisserie."
    assert saved("我們".encode("big5"), "big5").text() == "我們"


@pytest.mark.parametrize(
    ("raw", "encoding", "message"),
    [
        (bytes(range(256)), None, "not text"),
        ("no mark".encode("utf-16-le"), None, "--encoding"),
        (b"\xff", "utf-8", "not valid utf-8"),
        (b"a", "klingon", "no encoding called"),
        (b"a", "a\0", "no encoding called"),
        (gzip.compress(CHINESE.encode(), mtime=0)[:-9], None, "cut short"),
    ],
    ids=str,
)
def test_what_is_not_text_is_refused(saved, raw, encoding, message):
    with pytest.raises(InputError, match=message):
        saved(raw, encoding).text()


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        Data.from_file(tmp_path / "huge")


@pytest.mark.parametrize("members", [1, 20])
def test_the_limit_holds_after_unzipping(saved, monkeypatch, members):
    monkeypatch.setattr(module, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="larger than the limit"):
        saved(gzip.compress(b"a" * (20_000 // members)) * members).text()


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        Data.from_file(tmp_path / "absent")
    with pytest.raises(InputError, match="cannot be read"):
        Data.from_file(tmp_path)

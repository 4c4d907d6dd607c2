import io
import os
import zipfile

import numpy as np
import pytest

from tests.formats.mutations import mutations
from tui_nlp.errors import InputError
from tui_nlp.formats import model_cache, model_file
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored, model_bytes, read_model

STORED = Stored("tagger", 2, {"words": ["猫", "\x1b"]}, {"weights": np.arange(6.0).reshape(2, 3)})
RESTORED = (["猫", "\x1b"], [[0, 1, 2], [3, 4, 5]])
RAW = model_bytes(STORED)


def restore(stored):
    return stored.header["words"], stored.arrays["weights"].reshape(2, 3).tolist()


def read(raw, kind="tagger", version=2):
    return read_model(raw, "m.npz", kind, version, restore)


def with_member(name, content):
    """The file with one member replaced, and checksums that hold."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(RAW)) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return buffer.getvalue()


def test_a_model_opens_in_its_own_and_later_versions():
    assert read(RAW) == read(RAW, version=3) == RESTORED


@pytest.mark.parametrize(("options", "message"), [({"kind": "parser"}, "a tagger model"), ({"version": 1}, "Upgrade")])
def test_the_wrong_model_is_named(options, message):
    with pytest.raises(InputError, match=message):
        read(RAW, **options)


def test_a_pickle_is_never_loaded():
    np.save(pickled := io.BytesIO(), np.arange(6).astype(object))
    with pytest.raises(InputError, match="not a model"):
        read(with_member("weights.npy", pickled.getvalue()))


def test_the_size_limit_holds(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        read(RAW)


def test_a_damaged_archive_is_refused_or_unchanged():
    for raw in mutations(RAW, [b"\0", b"\xff", b"\x08", b"\x0c", b"\x0e", b"\x01"], 800):
        try:
            assert read(raw) == RESTORED
        except InputError as error:
            assert str(error).startswith("m.npz")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("member", ["_header.npy", "weights.npy"])
def test_a_damaged_member_never_crashes(member):
    content = zipfile.ZipFile(io.BytesIO(RAW)).read(member)
    for damaged in mutations(content, [b"(", b"'", b'"', b"9", b"-", b"[", b"O", b"\xff", b"\n", b"9" * 30], 500):
        try:
            assert len(read(with_member(member, damaged))) == 2
        except InputError as error:
            assert str(error).startswith("m.npz")


@pytest.fixture
def entry(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    return lambda text="a b", parameters=1, version=2: CacheEntry(
        "tagger", version, Data.from_lines([text]), parameters
    )


def test_the_cache_is_keyed_by_content_parameters_and_version(entry):
    assert entry().load(restore) is None
    entry().store(STORED)
    assert entry().load(restore) == RESTORED
    assert [other.load(restore) for other in (entry("a c"), entry(parameters=2), entry(version=3))] == [None] * 3


def test_a_damaged_or_unwritable_cache_is_a_miss(entry, tmp_path):
    (tmp_path / "cache").touch()
    entry().store(STORED)
    assert entry().load(restore) is None
    (tmp_path / "cache").unlink()
    entry().store(STORED)
    entry().path.write_bytes(RAW[:100])
    assert entry().load(restore) is None


def test_the_model_used_longest_ago_goes_first(entry, monkeypatch):
    monkeypatch.setattr(model_cache, "MOST_BYTES", 2 * len(RAW))
    for when, text in enumerate("ab"):
        entry(text).store(STORED)
        os.utime(entry(text).path, (when, when))
    entry("a").load(restore)
    entry("c").store(STORED)
    assert [entry(text).path.exists() for text in "abc"] == [True, False, True]

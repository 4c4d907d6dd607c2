import os

import pytest

from tui_nlp.errors import InputError
from tui_nlp.formats.writing import refuse_to_overwrite, write_atomically


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path / "old"


@pytest.mark.parametrize("content", ["猫\n", "猫\n".encode(), ["猫", "\n"]])
def test_writing_replaces_the_content_and_keeps_the_mode(old, content):
    old.chmod(0o600)
    write_atomically(old, content)
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == ("猫\n".encode(), 0o600)
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    ("failure", "seen"), [(OSError(28, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_leaves_the_old_file_whole(old, failure, seen):
    def chunks():
        yield "new"
        raise failure

    with pytest.raises(seen):
        write_atomically(old, chunks())
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_a_link_is_written_through(old):
    (link := old.with_name("link")).symlink_to(old)
    write_atomically(link, "new")
    assert (link.is_symlink(), old.read_text()) == (True, "new")


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, "new")
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


@pytest.mark.parametrize("name", ["absent/file", "", "x" * 300])
def test_an_impossible_destination_is_named(tmp_path, name):
    with pytest.raises(InputError, match="cannot be written"):
        refuse_to_overwrite(tmp_path / name, [])
        write_atomically(tmp_path / name, "new")


def test_an_input_is_protected_under_any_name(old):
    (other := old.with_name("other")).hardlink_to(old)
    refuse_to_overwrite(old.with_name("new"), [old])
    with pytest.raises(InputError, match="is an input"):
        refuse_to_overwrite(other, [old.with_name("gone"), old])

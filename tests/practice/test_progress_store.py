"""The progress file: what it keeps, and what it survives."""

import json
import subprocess
import sys
import threading

import pytest
from filelock import FileLock

from tests.support import problem_of
from tui_nlp import lessons
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.progress import store
from tui_nlp.practice.progress.record import Done
from tui_nlp.practice.progress.store import Progress
from tui_nlp.steps.problem_file import example_problem

VERSION_1 = """{"version": 1, "last": "bpe", "answers": {"bpe/first-merge": true, "retired/question": false},
"lessons": {"bpe": {"finished": true, "problems": 2, "right": 7, "asked": 9, "level": 1},
            "retired": {"finished": false, "problems": 0, "right": 0, "asked": 0, "level": 0}},
"own": {}, "places": {"bpe": {"step": 2, "example": "",
                   "problem": {"lesson": "bpe", "version": 1, "word_counts": {"hat": 5}, "merges": 2}}}}"""
WRITER = """
import sys, pathlib
from tui_nlp.practice.progress.store import Progress
progress = Progress(pathlib.Path(sys.argv[1]))
for _ in range(int(sys.argv[2])):
    progress.practised("bpe", 1, 2, None)
    progress.save()
    print(flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tui-nlp" / "progress.json"


def written(path, content):
    path.parent.mkdir()
    path.write_bytes(content)
    return Progress(path)


def practise(progress):
    progress.practised("bpe", 3, 4, 2)
    progress.save()


def test_version_1_opens_whole_and_keeps_what_this_release_does_not_know(path):
    progress = written(path, VERSION_1.encode())
    assert progress.left_off("bpe").run().result()["merges"] == [["h", "a"], ["ha", "t"]]
    practise(progress)
    record = Progress(path).record
    assert record.lessons == {"bpe": Done(True, 3, 10, 13, 1), "retired": Done()}
    assert (record.last, record.answers["retired/question"], record.places["bpe"].step) == ("bpe", False, 2)


@pytest.mark.parametrize("name", lessons.names())
def test_every_example_is_found_as_it_was_left(name, path):
    lesson, progress = lessons.find_lesson(name), Progress(path)
    for example in (*lesson.card.examples, *lesson.card.experiments):
        problem = example_problem(lesson, example)
        progress.visited(problem, 1, False)
        progress.save()
        assert Progress(path).left_off(name) == problem.at(1)


def test_a_file_is_found_again_from_another_folder_until_it_is_gone(path, tmp_path, monkeypatch):
    (tmp_path / "语料.txt").write_text("hat hat cat")
    monkeypatch.chdir(tmp_path)
    problem, progress = problem_of("bpe", train="语料.txt"), Progress(path)
    progress.visited(problem, 0, False)
    progress.save()
    monkeypatch.chdir(path.parent)
    assert Progress(path).left_off("bpe").input_paths() == problem.input_paths()
    (tmp_path / "语料.txt").unlink()
    with pytest.raises(InputError, match="语料"):
        Progress(path).left_off("bpe")


def test_huge_piped_input_is_not_copied(path):
    progress = Progress(path)
    progress.visited(problem_of("bpe", train="some words\n" * 100_000), 0, False)
    progress.save()
    assert path.stat().st_size < 1000
    with pytest.raises(InputError, match="too large"):
        progress.left_off("bpe")


def test_a_change_is_written_later_by_another_thread_and_only_once(path, monkeypatch):
    writers, done = [], threading.Event()
    monkeypatch.setattr(store, "SAVE_DELAY", 0.05)
    monkeypatch.setattr(store, "write_atomically", lambda *_: (writers.append(threading.current_thread()), done.set()))
    progress, problem = Progress(path), problem_of("bpe")
    progress.save()
    assert not path.parent.exists()
    progress.visited(problem, 1, False)
    assert done.wait(20)
    progress.visited(problem, 1, False)
    progress.save()
    assert len(writers) == 1
    assert writers[0] is not threading.current_thread()


def writer(path, saves):
    return subprocess.Popen([sys.executable, "-c", WRITER, path, str(saves)], stdout=subprocess.PIPE)


def test_two_copies_lose_nothing_of_each_other(path):
    for process in [writer(path, 30), writer(path, 30)]:
        process.communicate()
    assert Progress(path).record.lessons["bpe"] == Done(False, 60, 60, 120)


def test_a_kill_leaves_a_whole_file_and_no_stale_lock(path):
    with writer(path, 10**6) as process:
        for _ in range(5):
            process.stdout.readline()
        process.kill()
    progress = Progress(path)
    before = progress.record.lessons["bpe"].problems
    practise(progress)
    assert (Progress(path).record.lessons["bpe"].problems, progress.trouble) == (before + 1, "")
    assert before >= 5


def test_what_a_held_lock_delays_is_saved_next_time(path, monkeypatch):
    monkeypatch.setattr(store, "LOCK_PATIENCE", 0.01)
    progress = written(path, VERSION_1.encode())
    with FileLock(path.with_suffix(".lock")):
        practise(progress)
    assert "not being saved" in render(progress.trouble)
    progress.save()
    assert (Progress(path).record.lessons["bpe"].problems, progress.trouble) == (3, "")


def test_a_folder_that_cannot_be_written_keeps_progress_for_the_sitting(path):
    path.parent.touch()  # unlike a read-only folder, this stops root too
    progress = Progress(path)
    practise(progress)
    assert progress.record.lessons["bpe"].problems == 1
    assert all(str(path) in render(progress.trouble, language) for language in ("en", "zh"))


DAMAGE = [b"", b"\xff\x00", b"[]", b"[" * 100_000, VERSION_1[:90].encode(), VERSION_1.replace("7", '"7"').encode()]


@pytest.mark.parametrize("content", DAMAGE, ids=range(len(DAMAGE)))
def test_a_damaged_file_is_set_aside_each_time(content, path):
    practise(written(path, content))
    path.write_text("again")
    progress = Progress(path)
    practise(progress)
    practise(progress)
    assert "damaged" in render(progress.trouble)
    assert [aside.read_bytes() for aside in sorted(path.parent.glob("*damaged*"))] == [content, b"again"]
    assert Progress(path).record.lessons["bpe"].problems == 2


def test_a_later_version_is_left_alone_even_if_it_arrives_meanwhile(path):
    progress, later = written(path, VERSION_1.encode()), json.dumps({"version": 2, "anything": []})
    path.write_text(later)
    for copy in (progress, Progress(path)):
        practise(copy)
        assert "later" in render(copy.trouble)
    assert path.read_text() == later
    assert not list(path.parent.glob("*damaged*"))

"""Guests use the presenter's pretrained model, and no other."""

from pathlib import Path

import pytest

from tests import checkpoints
from tests.classroom.visitors import classroom
from tui_nlp.formats.pretrained.shelf import SHELF


@pytest.fixture(autouse=True)
def empty_shelf(monkeypatch):
    monkeypatch.setattr(SHELF, "models", {})


async def test_a_guest_maps_the_presenters_model_and_cannot_name_another(tmp_path):
    folder, other = checkpoints.write_gpt2(tmp_path / "ours"), checkpoints.write_gpt2(tmp_path / "other")
    async with classroom("gpt", model=str(folder), text="The cat sat") as room:
        ann = await room.join("ann")
        await ann.sees("following")
        ann.press("enter")
        await ann.sees("F follow")
        ann.press("t", "\x15", "zebra crossing", "enter")
        await ann.sees("z    e    b")
        assert "· ours" in ann.text
        nursery = room.room.workers.nursery.pid
        if (children := Path(f"/proc/{nursery}/task/{nursery}/children")).exists():
            maps = Path(f"/proc/{children.read_text('utf-8').split()[0]}/maps").read_text("utf-8")
            assert [line.split()[1] for line in maps.splitlines() if str(folder) in line] == ["r--s"]

        fields = list(room.presenter.desk.page.problem.lesson.settings)
        ann.press("e", *["tab"] * fields.index("model"), "\x15")
        ann.paste(str(other))
        ann.press("enter")
        await ann.sees("cannot name another")
        assert str(folder).encode() not in ann.output

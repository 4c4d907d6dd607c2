"""A class follows, breaks away, votes and comes back."""

import asyncio
from pathlib import Path

import asyncssh

from tests.classroom.visitors import RESTORED, classroom, until
from tui_nlp.talks.talk import read_talk

CHINESE = {"LANG": "zh_CN.UTF-8"}


async def test_guests_follow_in_their_own_language_size_and_colours():
    async with classroom("viterbi") as room:
        presenter = room.presenter
        assert f"ssh -p {room.port} name@127.0.0.1" in presenter.text
        assert "this machine only" in presenter.text
        ann = await room.join("ann", env={"COLORTERM": "truecolor"})
        bo = await room.join("bo", (133, 37), CHINESE, term="xterm")
        await presenter.sees("2 here")
        await presenter.press("right right right")
        assert "code open-sesame" in presenter.text
        await bo.sees("第 3 / 10 步")
        assert (await ann.sees("step 3 of 10")).split("\n")[:-1] == presenter.text.split("\n")[:-1]
        assert b"38;2;" in ann.output
        assert b"38;" not in bo.output
        late = await room.join("late", (70, 20))
        await late.sees("at least 80×24")
        late.screen.resize(24, 80)
        late.channel.change_terminal_size(80, 24)
        await late.sees("step 3 of 10")
        ann.press("L")
        await ann.sees("第 3 / 10 步")
        assert "step 3 of 10" in presenter.text
        ann.press("q")
        await until(lambda: ann.closed)
        assert RESTORED in ann.output
        await presenter.sees("2 here")
        await asyncio.sleep(0.2)
        idle = len(late.output)
        await asyncio.sleep(0.3)
        assert len(late.output) == idle


async def test_a_guest_breaks_away_forks_practises_and_is_called_back():
    async with classroom("parse", step=2) as room:
        ann, bo = await room.join("ann"), await room.join("bo")
        await ann.sees("following")
        ann.press("enter")
        await ann.sees("F follow")
        ann.press("1")
        await ann.sees("forked at step 3")
        await room.presenter.sees("2 here, 1 alone")
        await room.presenter.press("right right")
        assert "forked" not in await bo.sees("step 4 of 10")
        assert "forked at step 3" in ann.text
        ann.press("F")
        assert "forked" not in await ann.sees("step 4 of 10")
        ann.press("F")
        await ann.sees("forked at step 3")
        bo.press("right")
        await bo.sees("step 5 of 10")
        assert "2 called back" in await room.presenter.press("B")
        await ann.sees("step 4 of 10")
        await bo.sees("step 4 of 10")
        await room.presenter.press("ctrl+p b p e enter")
        await bo.sees("Byte-pair")
        bo.press("p")
        await bo.sees("Practi")
        bo.press("ctrl+f")
        await until(lambda: not room.guest("bo").alone)


async def test_a_guest_called_back_in_the_middle_of_a_word_loses_nothing():
    async with classroom("bpe") as room:
        ann = await room.join()
        await ann.sees("following")
        ann.press("t")
        await ann.sees("Enter apply")
        ann.press("unfinished")
        await ann.sees("unfinished")
        ann.press(" ")
        await room.presenter.press("B")
        await ann.sees("called back")
        ann.press("quiz", "enter", "ctrl+f")
        await ann.sees("unfinished")


async def test_the_room_votes_on_a_decision_and_one_key_plays_it():
    async with classroom("parse", step=2) as room:
        ann, bo, cy = [await room.join(name) for name in ("ann", "bo", "cy")]
        await cy.sees("following")
        cy.press("enter")
        await cy.sees("F follow")
        await room.presenter.press("V")
        await cy.sees("A vote is open")
        cy.press("F")
        await cy.sees("What should action 3 be?")
        ann.press("3", "1")  # the later vote counts
        bo.press("7")
        await bo.sees("from 1 to 3")
        bo.press("1")
        cy.press("3")
        await ann.sees("your vote: SHIFT")
        for reader in (room.presenter, cy):
            rows = [line.split()[:4] for line in (await reader.sees("3 of 3 voted")).split("\n") if "%" in line]
            assert rows == [["1", "SHIFT", "2", "67%"], ["3", "RIGHT-ARC", "1", "33%"]]
        await room.presenter.press("enter")
        assert "Going on with “SHIFT”, which got 2 of 3 votes" in await bo.sees("forked at step 3")


async def test_the_room_votes_on_a_cell_without_seeing_it():
    async with classroom("viterbi", step=4) as room:
        guests = [await room.join(name) for name in ("ann", "bo", "cy", "di")]
        assert "0.064" not in await room.presenter.press("w V")
        for guest, answer in zip(guests, ("0.064", "0.32*0.4*0.5", "0.069", "1/2"), strict=True):
            assert "0.064" not in (await guest.sees("What is δ₂(COLD)?")).split("voted")[0]
            guest.press(answer, "enter")
        await room.presenter.sees("4 of 4 voted")
        guests[3].press("q")  # the vote leaves with its voter
        await room.presenter.sees("3 of 3 voted")
        guests[2].press("[/]", "enter")
        await guests[2].sees("[/]")
        await room.presenter.press("enter")
        screen = await guests[0].sees("δ₂(COLD) = 0.064")
        assert [line.split()[:3] for line in screen.split("\n") if "%" in line] == [
            ["0.064", "✓", "2"],
            ["0.069", "1", "33%"],
        ]


async def test_the_rooms_number_for_a_given_becomes_a_fork():
    async with classroom("viterbi", step=1) as room:
        ann = await room.join()
        await room.presenter.press("w 2 V")
        await ann.sees("Your answer")
        ann.press("0.1", "enter")
        await room.presenter.sees("1 of 1 voted")
        await room.presenter.press("enter")
        await ann.sees("forked")
        assert [fork.value for fork in room.presenter.desk.page.problem.forks] == [0.1]


async def test_a_headless_server_offers_its_talk_and_takes_a_presenter_by_key(tmp_path):
    key, stranger = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    key.write_public_key(tmp_path / "presenters")
    settings = {"presenter_keys": tmp_path / "presenters"}
    async with classroom(talk=read_talk(Path("tour")), headless=True, settings=settings) as room:
        ann = await room.join("ann")
        await ann.sees("1/14")
        ann.press("N", "pagedown")
        await ann.sees("Show of hands")
        impostor = await room.join("presenter", client_keys=[stranger])
        await impostor.sees("1/14")
        assert room.room.stage.desk is None
        teacher = await room.join("teacher", password=None, client_keys=[key])
        await teacher.sees("open-sesame")
        await ann.sees("A presenter is here")
        teacher.press("right", "N")
        await teacher.sees("Note: Characters")
        ann.press("F")
        await ann.sees("step 1 of")
        assert "ctrl+s" not in [command.keys for command in room.room.stage.desk.commands()]
        again = await room.join("teacher", password=None, client_keys=[key])
        await again.sees("step 1 of")
        await until(lambda: teacher.closed)
        room.connections[-1].abort()
        await ann.sees("Nobody is presenting")
        again = await room.join("teacher", password=None, client_keys=[key])
        await ann.sees("step 1 of")
        again.press("q")
        await ann.sees("Nobody is presenting")
        ann.press("enter")
        await ann.sees("2/14")
        for guest in (ann, impostor):
            assert b"Note" not in guest.output
            assert b"sesame" not in guest.output
        assert b"Characters" not in room.room.packed_talk

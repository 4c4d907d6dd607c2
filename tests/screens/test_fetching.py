"""Public corpora in the open-file dialog, from the local server of the download tests."""

from tests.formats.test_downloads import offer, server  # noqa: F401
from tests.screen import Seat


async def test_terms_are_shown_before_the_download_and_the_file_then_opens(offer, server):  # noqa: F811
    seat = Seat("bpe")
    await seat.press("o")
    screen = await seat.type("data:cats")
    assert "CC0" in screen
    assert "The cats" in screen
    assert server.requests == 0
    await seat.press("enter")
    await seat.sees("Use data:cats as")
    assert "mat" in await seat.press("1")


async def test_a_failed_download_names_its_cause(offer):  # noqa: F811
    offer("wrong")
    seat = Seat("bpe")
    await seat.press("o")
    await seat.type("data:cats")
    await seat.press("enter")
    assert "checksum" in await seat.sees("That did not work")

"""The README's recording: scenes of the app, a frame for each key."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from gallery.painting import captioned, in_one_palette, picture_of
from gallery.sitting import app, press

KEY_CAPS = {"right": "→", "left": "←", "up": "↑", "down": "↓", "enter": "Enter", "tab": "Tab", "end": "End"}


class Beat(NamedTuple):
    caption: str
    keys: str
    seconds: float = 0.6  # that each frame stays
    rest: float = 1.8  # that the last does


EPOCHS = "right right*2 right*11 " + "right*4 " * 7 + "right*9 " * 4 + "end"  # slowest where the map unfolds
SCENES = {
    "parse --step 5": [
        Beat("Step an algorithm forwards…", "right right right right right", 0.7, 1.2),
        Beat("…and backwards", "left*2 left*2 left*2 left*2", 0.25, 0.8),
        Beat("Force a wrong move", "f 1", 1.6, 1.6),
        Beat("Watch the damage, beside the right run", "c right*2 right*2 end", 0.8, 2.2),
    ],
    "viterbi": [
        Beat("Fill a trellis, cell by cell", "right right right right right right", 0.55, 1),
        Beat("Ask why a number is what it is", "w enter", 2.2, 1.8),
    ],
    "bpe --step 1": [
        Beat("Byte-pair encoding, merge by merge", "right right right", 0.7, 1),
        Beat("In English, or in Chinese  中英双语", "L right right", 1.2, 1.6),
    ],
    "word2vec --step 0": [Beat("Watch word vectors learn", EPOCHS, 0.25, 2.2)],
    "": [Beat("A whole course, from regex to transformers", "down*2 down*3 down*7 down*5 down*9", 0.8, 1.8)],
}


def frames() -> Iterator[tuple[Image.Image, float]]:
    for arguments, beats in SCENES.items():
        with app(arguments) as terminal:
            for beat in beats:
                words = beat.keys.split()
                for number, word in enumerate(words, 1):
                    press(terminal, word)
                    key = word.partition("*")[0]
                    image = captioned(picture_of(terminal.screen), KEY_CAPS.get(key, key), beat.caption)
                    yield image, beat.rest if number == len(words) else beat.seconds


def record(path: Path) -> None:
    images, seconds = zip(*frames(), strict=True)
    first, *rest = in_one_palette(images)
    first.save(path, save_all=True, append_images=rest, duration=[round(s * 1000) for s in seconds], loop=0)

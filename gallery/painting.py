"""A terminal's cells as a picture, and pictures in one small palette."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyte
from PIL import Image, ImageDraw
from rich.cells import cell_len

from gallery.glyphs import HEIGHT, WIDTH, mask
from tui_nlp.drawing.palette import DARK

MARGIN = 12  # pixels
CAPTION_HEIGHT = 56
CAPTION_PAPER = "#0a0c11"


def picture_of(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            ink, paper = _colour(cell.fg, DARK.plain), _colour(cell.bg, DARK.paper)
            if cell.data:  # the right half of a wide character has none
                _put(image, column * WIDTH, row * HEIGHT, cell.data, ink, paper, cell.bold)
    framed = Image.new("RGB", (image.width + 2 * MARGIN, image.height + 2 * MARGIN), image.getpixel((0, HEIGHT)))
    framed.paste(image, (MARGIN, MARGIN))
    return framed


def _colour(name: str, default: str) -> str:
    return default if name == "default" else f"#{name}"


def _put(image: Image.Image, x: int, y: int, text: str, ink: str, paper: str, bold: bool) -> int:
    """Draw one character. Returns where the next begins."""
    shape = mask(text, bold, max(cell_len(text), 1))
    box = (x, y, x + shape.width, y + HEIGHT)
    image.paste(paper, box)
    image.paste(ink, box, shape)
    return box[2]


def captioned(picture: Image.Image, key: str, caption: str) -> Image.Image:
    """The picture over a strip that shows the key just pressed, and what it is for."""
    image = Image.new("RGB", (picture.width, picture.height + CAPTION_HEIGHT), CAPTION_PAPER)
    image.paste(picture)
    x, y = MARGIN + 2 * WIDTH, picture.height + (CAPTION_HEIGHT - HEIGHT) // 2
    if key:
        ImageDraw.Draw(image).rounded_rectangle((x, y - 5, x + 7 * WIDTH, y + HEIGHT + 5), 7, DARK.accent)
        _write(image, x + (7 - cell_len(key)) * WIDTH // 2, y, key, CAPTION_PAPER, DARK.accent)
    _write(image, x + 9 * WIDTH, y, caption, "#ffffff", CAPTION_PAPER)
    return image


def _write(image: Image.Image, x: int, y: int, text: str, ink: str, paper: str) -> None:
    for character in text:
        x = _put(image, x, y, character, ink, paper, bold=True)


def in_one_palette(images: Sequence[Image.Image], size: int = 255) -> list[Image.Image]:
    """The commonest colours stay exact and the rest take the nearest, with no dithering, which would not compress."""
    counts: Counter[tuple[int, ...]] = Counter()
    for image in images:
        counts.update({colour: count for count, colour in image.getcolors(2**24)})
    colours = np.array([colour for colour, _ in counts.most_common()])
    packing, nearest = np.array([1 << 16, 1 << 8, 1]), np.zeros(1 << 24, np.uint8)
    nearest[colours @ packing] = ((colours[:, None] - colours[:size]) ** 2).sum(axis=2).argmin(axis=1)
    paletted = [Image.fromarray(nearest[np.asarray(image) @ packing]) for image in images]
    for image in paletted:
        image.putpalette(colours[:size].astype(np.uint8).tobytes())
    return paletted

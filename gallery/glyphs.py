"""A character as a mask of one or two cells. Lines, blocks and dots are drawn, so that neighbours join exactly."""

import unicodedata
from functools import cache

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, BASELINE = 12, 24, 19  # of a cell, in pixels
ZOOM = 4  # shapes are drawn this much larger, then reduced, which smooths them
SHADES = 7  # of smoothing; few, so that a picture fits a palette
# A file, its face and its size. The first that has a character draws it.
FONTS = {
    False: [("DejaVuSansMono.ttf", 0, 20), ("DejaVuSans.ttf", 0, 18), ("NotoSansCJK-Regular.ttc", 2, 21)],
    True: [("DejaVuSansMono-Bold.ttf", 0, 20), ("DejaVuSans-Bold.ttf", 0, 18), ("NotoSansCJK-Bold.ttc", 2, 21)],
}
SIDES = {"UP": "u", "DOWN": "d", "LEFT": "l", "RIGHT": "r", "VERTICAL": "ud", "HORIZONTAL": "lr"}
THICKNESS = {"LIGHT": 2, "HEAVY": 4}
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # by bit: a column and a row
EVEN_SHADES = {"░": 56, "▒": 120, "▓": 190, "█": 255}


@cache
def mask(text: str, bold: bool, cells: int) -> Image.Image:
    if text in EVEN_SHADES:
        return Image.new("L", (WIDTH, HEIGHT), EVEN_SHADES[text])
    large = Image.new("L", (WIDTH * ZOOM, HEIGHT * ZOOM))
    drawn = any(shape(ImageDraw.Draw(large), text[0], *large.size) for shape in (_lines, _block, _braille))
    image = large.reduce(ZOOM) if drawn else _letter(text, bold, cells)
    return image.point(lambda level: round(level * SHADES / 255) * 255 // SHADES)


@cache
def _font(file: str, face: int, size: int) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(file, size, face)
    except OSError:
        raise SystemExit(f"The gallery needs {file}. On Debian: fonts-dejavu and fonts-noto-cjk.") from None


def _letter(text: str, bold: bool, cells: int) -> Image.Image:
    fonts = [_font(*font) for font in FONTS[bold]]
    having = (font for font in fonts if bytes(font.getmask(text[0])) != bytes(font.getmask("\U0010ffff")))
    font, room = next(having, fonts[0]), WIDTH * cells
    image = Image.new("L", (max(room, round(font.getlength(text))), HEIGHT))
    ImageDraw.Draw(image).text((image.width // 2, BASELINE), text, 255, font, anchor="ms")
    return image.resize((room, HEIGHT), Image.Resampling.LANCZOS)


def _arms(name: str) -> dict[str, int]:
    """The thickness towards each side, from a name such as DOWN LIGHT AND RIGHT HEAVY."""
    arms, thickness = {}, 0
    for words in map(str.split, name.split(" AND ")):
        thickness = next((THICKNESS[word] for word in words if word in THICKNESS), thickness)
        arms |= {side: thickness * ZOOM for word in words for side in SIDES.get(word, "")}
    return arms


def _lines(draw: ImageDraw.ImageDraw, character: str, width: int, height: int) -> bool:
    name = unicodedata.name(character, "")
    if not name.startswith("BOX DRAWINGS") or {"DOUBLE", "DASH", "DIAGONAL"} & set(name.split()):
        return False
    arms, x, y = _arms(name), width // 2, height // 2
    reach = max(arms.values()) // 2
    if "ARC" in name:  # one corner of a rounded rectangle that lies mostly outside the cell
        left, right = (x - reach, 3 * width) if "r" in arms else (-2 * width, x + reach - 1)
        top, bottom = (y - reach, 3 * height) if "d" in arms else (-2 * height, y + reach - 1)
        draw.rounded_rectangle((left, top, right, bottom), x + reach, outline=255, width=2 * reach)
        return True
    for side, thickness in arms.items():
        half = thickness // 2
        left, right = {"l": (0, x + reach), "r": (x - reach, width)}.get(side, (x - half, x + half))
        top, bottom = {"u": (0, y + reach), "d": (y - reach, height)}.get(side, (y - half, y + half))
        draw.rectangle((left, top, right - 1, bottom - 1), 255)
    return True


def _block(draw: ImageDraw.ImageDraw, character: str, width: int, height: int) -> bool:
    if "▁" <= character <= "▇":
        box = (0, 1 - (ord(character) - ord("▀")) / 8, 1, 1)
    elif "▉" <= character <= "▏":
        box = (0, 0, (ord("▐") - ord(character)) / 8, 1)
    else:
        box = {"▀": (0, 0, 1, 0.5), "▐": (0.5, 0, 1, 1), "▔": (0, 0, 1, 0.125), "▕": (0.875, 0, 1, 1)}.get(character)
    if box:
        draw.rectangle((box[0] * width, box[1] * height, box[2] * width - 1, box[3] * height - 1), 255)
    return bool(box)


def _braille(draw: ImageDraw.ImageDraw, character: str, width: int, height: int) -> bool:
    if not "⠀" <= character <= "⣿":
        return False
    for bit, (column, row) in enumerate(BRAILLE_DOTS):
        if ord(character) >> bit & 1:
            draw.circle(((column + 0.5) * width / 2 - 0.5, (row + 0.5) * height / 4 - 0.5), width / 5.5, 255)
    return True

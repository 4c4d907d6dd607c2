"""The colour of every ink. Each role has one meaning and one colour across all lessons."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import NamedTuple

from tui_nlp.drawing.canvas import TINTS
from tui_nlp.drawing.heat import SHADES


class Colours(NamedTuple):
    paper: str
    raised: str  # behind bars, chips and dialogs
    plain: str
    muted: str
    pending: str
    accent: str
    active: str
    read: str
    chosen: str
    wrong: str
    at_risk: str
    tints: tuple[str, ...]
    tint_papers: tuple[str, ...]
    heat: tuple[str, ...] = ()  # the far ends of a heat map: above zero, and below


DARK = Colours(
    paper="#14171f", raised="#262c3a", plain="#dfe3ec", muted="#929bb0", pending="#59627a", accent="#a9b4ff",
    active="#ffd166", read="#63c7f5", chosen="#74dc9b", wrong="#ff7d85", at_risk="#ffa35c",
    tints=("#8fb8ff", "#f0a6d8", "#86dcd0", "#d9c98c", "#c3a6f7", "#b5d68f"),
    tint_papers=("#26395c", "#4d2c46", "#1f4645", "#484226", "#3b2f5c", "#324526"),
    heat=("#a79bff", "#e8955a"),
)  # fmt: skip
LIGHT = Colours(
    paper="#fdfcf8", raised="#e9e7df", plain="#1f2430", muted="#5d6577", pending="#9ba1ae", accent="#4a48c4",
    active="#946200", read="#0a6aa6", chosen="#15773c", wrong="#c2202e", at_risk="#b84e00",
    tints=("#1f4fa8", "#9c2a76", "#0b6b62", "#6f5b08", "#6535b5", "#40680f"),
    tint_papers=("#d7e4fc", "#f9d9ee", "#cdefe9", "#f2e8bd", "#e6daFA", "#dcefc4"),
    heat=("#4338b8", "#a84a0c"),
)  # fmt: skip
HIGHLIGHTER = "#1a1500 on #ffd166"
CUBE, GREYS = (0, 95, 135, 175, 215, 255), range(8, 239, 10)  # the levels of colours 16 to 231, and of 232 to 255


def _inks(colours: Colours, highlight: str, chip: str) -> dict[str, str]:
    c = colours
    inks = {name: getattr(c, name) for name in ("plain", "muted", "pending", "read", "chosen", "wrong", "at_risk")}
    inks["active"] = c.active
    inks |= {f"{name}.{part}": colour for name, colour in inks.items() for part in ("line", "bar")}
    inks |= {f"{name}.chip": f"{inks[name]} {chip}" for name in ("plain", "read", "chosen", "wrong", "at_risk")}
    inks |= {f"tint{n}": c.tints[n] for n in range(TINTS)}
    inks |= {f"tint{n}.chip": f"{c.tints[n]} {c.tint_papers[n]}" for n in range(TINTS)}
    return inks | {
        "active": f"bold {highlight}", "active.chip": f"bold {highlight}", "active.line": f"bold {c.active}",
        "muted.chip": c.muted, "pending.chip": c.pending, "plain.line": c.muted, "plain.bar": c.pending,
        "heading": f"bold {c.plain}", "accent": f"bold {c.accent}", "accent.line": c.accent, "rule": c.pending,
        "band": f"{c.muted} {chip}", "band.heading": f"bold {c.plain} {chip}", "band.accent": f"bold {c.accent} {chip}",
        "band.warning": f"bold {c.at_risk} {chip}",
    }  # fmt: skip


def _heat(colours: Colours) -> dict[str, str]:
    """Each shade as a background, under text in whichever of black and white reads better, and as a fill."""
    inks: dict[str, str] = {}
    for shade in range(-SHADES, SHADES + 1):
        part = 0.1 + 0.9 * abs(shade) / SHADES if shade else 0.04
        ends = zip(bytes.fromhex(colours.paper[1:]), bytes.fromhex(colours.heat[shade < 0][1:]), strict=True)
        mixed = bytes(round(near + (far - near) * part) for near, far in ends)
        luminance = sum(weight * (level / 255) ** 2.2 for weight, level in zip((0.21, 0.72, 0.07), mixed, strict=True))
        text = colours.muted if not shade else "#000000" if luminance > 0.18 else "#ffffff"
        inks |= {f"heat{shade}": f"{text} on #{mixed.hex()}", f"heat{shade}.fill": f"#{mixed.hex()} on #{mixed.hex()}"}
    return inks


def _patterned_heat(above: str, below: str) -> dict[str, str]:
    """With few colours or none, the pattern of a shade does the work."""
    inks = {"heat0": "dim", "heat0.fill": "dim"}
    for shade in range(1, SHADES + 1):
        inks |= {f"heat{shade}": "", f"heat{shade}.fill": above, f"heat{-shade}": "", f"heat{-shade}.fill": below}
    return inks


@cache
def _nearest_of_256(colour: str) -> str:
    """Most guests have only these, since ssh does not pass COLORTERM on. Rich's own choice turns slate into navy."""
    rgb = bytes.fromhex(colour[1:])
    red, green, blue = (min(range(6), key=lambda n: abs(CUBE[n] - level)) for level in rgb)
    candidates = {16 + 36 * red + 6 * green + blue: (CUBE[red], CUBE[green], CUBE[blue])}
    candidates |= {number: (grey,) * 3 for number, grey in enumerate(GREYS, 232)}
    return f"color({min(candidates, key=lambda number: math.dist(candidates[number], rgb))})"


@cache
def palette(dark: bool, depth: str = "truecolor") -> dict[str, str]:
    """Rich style definitions by ink, for a `depth` of "truecolor", "256", "16" or "none"."""
    if depth == "256":
        exact = palette(dark).items()
        return {ink: re.sub(r"#\w{6}", lambda found: _nearest_of_256(found[0]), style) for ink, style in exact}
    if depth == "truecolor":
        c = DARK if dark else LIGHT
        inks = _inks(
            c._replace(tint_papers=tuple(f"on {paper}" for paper in c.tint_papers)), HIGHLIGHTER, f"on {c.raised}"
        )
        inks |= _heat(c)
        return {ink: style if " on " in style else f"{style} on {c.paper}" for ink, style in inks.items()} | {
            "selected": f"bold {c.paper} on {c.accent}"
        }
    if depth == "16":  # the terminal's own colours, on its own background
        tints = ("blue", "magenta", "cyan") * 2
        c = Colours(
            "", "", "default", "default", "dim", "magenta", "yellow", "cyan", "green", "red", "yellow", tints,
            ("reverse",) * TINTS,
        )  # fmt: skip
        inks = _inks(c, "black on yellow", "underline") | _patterned_heat("magenta", "red")
    else:
        c = Colours("", "", "", "", "dim", "", "", "", "bold", "bold", "bold", ("",) * TINTS, ("underline",) * TINTS)
        inks = _inks(c, "reverse", "underline") | _patterned_heat("", "")
    return inks | {ink: "reverse" for ink in inks if ink.startswith("band")} | {"selected": "bold reverse"}

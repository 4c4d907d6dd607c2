"""Any text as LaTeX that prints it: nothing in it runs, and no character goes missing."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from tui_nlp.drawing.canvas import TINTS
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.export.handout import WIDEST_CELL
from tui_nlp.steps.views import Cell, Role

WIDE = "\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\U00020000-\U0003fffd"
GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon varphi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = {c: f"\\{name}" for c, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", GREEK_NAMES.split(), strict=True)}
OPERATORS = {
    "×": r"\times", "·": r"\cdot", "÷": r"\div", "−": "-", "±": r"\pm", "≈": r"\approx", "≤": r"\le", "≥": r"\ge",
    "≠": r"\ne", "∈": r"\in", "∝": r"\propto", "→": r"\rightarrow", "←": r"\leftarrow", "↔": r"\leftrightarrow",
    "⇒": r"\Rightarrow", "↑": r"\uparrow", "↓": r"\downarrow", "⊙": r"\odot",
}  # fmt: skip
SYMBOLS = {
    "∞": r"\infty", "√": r"\surd", "∇": r"\nabla", "∂": r"\partial", "∑": r"\sum", "∏": r"\prod", "‖": r"\|",
    "⟨": r"\langle", "⟩": r"\rangle", "′": r"{}^{\prime}", "∅": r"\emptyset", "▸": r"\blacktriangleright",
    "◂": r"\blacktriangleleft", "▾": r"\blacktriangledown", "▴": r"\blacktriangle", "│": "|",
}  # fmt: skip
MATHS = GREEK | OPERATORS | SYMBOLS
COMMANDS = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}", '"': r"\textquotedbl{}", "<": r"\textless{}", ">": r"\textgreater{}",
    "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "✓": r"$\checkmark$", "✗": r"$\boldsymbol{\times}$",
    "␣": r"\textvisiblespace{}", "‹": r"\guilsinglleft{}", "›": r"\guilsinglright{}", "•": r"\textbullet{}",
    "–": r"\textendash{}", "\xa0": "~",
}  # fmt: skip
# xeCJK would set these at full width, which is right only in Chinese.
WESTERN = {
    "“": r"\textquotedblleft{}", "”": r"\textquotedblright{}", "‘": r"\textquoteleft{}", "’": r"\textquoteright{}",
    "…": r"\dots{}", "—": r"\textemdash{}",
}  # fmt: skip
CONTROL_NAMES = "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC"
COMMANDS |= {
    chr(0x2400 + code): rf"\nlpcode{{{name}}}"
    for code, name in enumerate(f"{CONTROL_NAMES} FS GS RS US SP DEL".split())
}
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵗᵏ"
LATIN = "À-ÖØ-öø-ÿĀ-ďĒ-ēĘ-ěĞğĪīİıŁ-ńŇňŌōŐ-œŘ-śŞ-ťŪūŮ-űŸ-ž"  # what Latin Modern has beyond ASCII
CHINESE_PUNCTUATION = "，。、；：？！（）《》「」『』【】．\u3000"
KNOWN = re.escape("".join([*MATHS, *COMMANDS, *WESTERN, SUBSCRIPTS, SUPERSCRIPTS]))
PIECE = re.compile(
    f"(?P<sub>[{SUBSCRIPTS}]{{1,8}})|(?P<super>[{SUPERSCRIPTS}]{{1,8}})|(?P<rare>[^ -~{LATIN}{WIDE}{KNOWN}]{{1,8}})|."
)
LONGEST_UNBROKEN = 24
BETWEEN_CHINESE = re.compile(f"(?<=[{WIDE}]) [{WIDE}]")
HAS_CHINESE = re.compile(f"[{WIDE}]")


def plain(value: object, look: Look) -> str:
    """Text in the reader's language. LaTeX has every symbol, so `--ascii` does not apply."""
    return Look(look.language).say(value)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    western = {} if _is_chinese(text) else WESTERN
    written, unbroken = [], 0
    for match in PIECE.finditer(text):
        piece = match[0]
        unbroken = 0 if piece == " " or HAS_CHINESE.match(piece) else unbroken + len(piece)
        if unbroken > LONGEST_UNBROKEN or (match["rare"] and unbroken > len(piece) > 3):
            written.append(r"\allowbreak{}")
        if piece in "-," and text.startswith(piece, match.end()):  # or the pair would become a ligature
            written.append(piece + r"\mbox{}")
        elif piece == " " and BETWEEN_CHINESE.match(text, match.start()):  # xeCJK would drop it, and join two words
            written.append("\\ ")
        elif match["sub"] or match["super"]:
            written.append(rf"\text{match.lastgroup}script{{{escape(unicodedata.normalize('NFKC', piece))}}}")
        else:
            written.append(western.get(piece) or _character(piece))
    return re.sub("  +", r"\\quad{}", "".join(written))


def _is_chinese(text: str) -> bool:
    """Whether the sentence is Chinese, and not an English one about a Chinese word."""
    return "。" in text or 2 * len(HAS_CHINESE.findall(text)) > len(re.findall("[A-Za-z]", text))


def _character(piece: str) -> str:
    if piece in COMMANDS:
        return COMMANDS[piece]
    if piece in MATHS:
        return f"${MATHS[piece]}$"
    if piece in WESTERN or piece in CHINESE_PUNCTUATION or re.fullmatch(f"[ -~{LATIN}]", piece):
        return piece
    if len(piece) == 1 and "一" <= piece <= "鿿" and piece.encode("gb2312", "ignore"):  # all in the Fandol fonts
        return piece
    return rf"\nlpglyphs{{{piece}}}"


def colour(role: Role) -> str:
    """The name of the role's colour, which is also that of its macro."""
    return "nlp" + role.replace("_", "")


def marked(markup: str, role: Role) -> str:
    return markup if role is Role.PLAIN else f"\\{colour(role)}{{{markup}}}"


def words_of(cell: Cell, look: Look) -> str:
    return crop(plain(cell.content, look), WIDEST_CELL)


def cell_markup(cell: Cell, look: Look) -> str:
    text = escape(words_of(cell, look))
    if not isinstance(cell.content, str):
        text = re.sub(r"^-(?=[\d$])", r"\\textminus{}", text)
    if cell.tint is not None and cell.role is Role.PLAIN:
        return rf"\textcolor{{nlptint{cell.tint % TINTS}}}{{{text}}}"
    return marked(text, cell.role)


def cell_width(cell: Cell, look: Look) -> float:
    """About how wide a cell prints with its markers, in widths of a digit."""
    text = words_of(cell, look)
    return width_of(text) + 0.45 * sum(map(str.isupper, text)) + 2 * (cell.role not in (Role.PLAIN, Role.MUTED))

"""`python -m gallery [FOLDER]`: a picture of every lesson and of the main pages, their index, and the recording."""

import sys
from pathlib import Path
from typing import NamedTuple

from gallery.painting import in_one_palette, picture_of
from gallery.recording import record
from gallery.sitting import app, press
from tests.support import ROOT
from tui_nlp import lessons


class Shot(NamedTuple):
    name: str
    caption: str  # Markdown
    arguments: str
    keys: str = ""
    size: tuple[int, int] = (80, 24)


PAGES = [
    Shot("map", "The course map", "", "down*5"),
    Shot("why", "`w` follows a number to its origin", "viterbi --step 5", "w"),
    Shot("compare", "`c` sets a forced error beside the original", "parse --example fatal-shift", "c end"),
    Shot("practice", "`p` asks you for the next step, with hints", "viterbi --step 2", "p ? ?"),
    Shot("source", "`s` shows the engine, with its variables", "viterbi --step 4", "s"),
    Shot("chinese", "`L` switches to Chinese", f"segment --step {lessons.card('segment').preview}", "L"),
    Shot("light", "`T` switches to light colours", "cky --step -1", "T"),
    Shot("large", "A large terminal shows more panels", "word2vec --step 100", size=(140, 40)),
]


def sections() -> dict[str, list[Shot]]:
    found = {"In every lesson": PAGES}
    for card in lessons.course():
        caption = f"[{card.title.en}](../docs/lessons/{card.name}.md): {card.question.en}"
        shot = Shot(card.name, caption, f"{card.name} --step {card.preview}")
        found.setdefault(lessons.chapters()[card.chapter].en, []).append(shot)
    return found


def take(shot: Shot, folder: Path) -> None:
    with app(shot.arguments, shot.size) as terminal:
        press(terminal, shot.keys)
        [image] = in_one_palette([picture_of(terminal.screen)])
    image.save(folder / f"{shot.name}.png", optimize=True)


def index(shots_by_title: dict[str, list[Shot]]) -> str:
    lines = [
        "# Gallery",
        "",
        "`make gallery` takes these and the [recording](recording.gif) from the real app, and writes this page.",
        "It needs the DejaVu and Noto Sans CJK fonts (on Debian, `fonts-dejavu` and `fonts-noto-cjk`).",
    ]
    for title, shots in shots_by_title.items():
        cells = [f"![{shot.name}]({shot.name}.png)<br>{shot.caption}" for shot in shots]
        rows = [" | ".join([*cells, ""][start : start + 2]) for start in range(0, len(cells), 2)]
        lines += ["", f"## {title}", "", "| | |", "|---|---|", *(f"| {row} |" for row in rows)]
    return "\n".join(lines) + "\n"


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    found = sections()
    for shot in (shot for shots in found.values() for shot in shots):
        print(shot.name, flush=True)
        take(shot, folder)
    (folder / "README.md").write_text(index(found), "utf-8")
    record(folder / "recording.gif")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "assets")

"""The exports in the programs that they are for. Each test skips without its program."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.export.gallery import AWKWARD, document_of, gallery, trellis_step
from tui_nlp.drawing.text import Look
from tui_nlp.export import latex
from tui_nlp.export.document import export

BROWSER_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]  # fmt: skip
READER = """<script>
const seen = [], note = () => seen.push(["position", "narration", "picture"].map((id) => byId(id).textContent));
for (const key of ["ArrowLeft", "ArrowRight", "End", "ArrowLeft", "Home", "PageDown", "t"]) {
  document.dispatchEvent(new KeyboardEvent("keydown", { key }));
  note();
}
byId("next").click();
note();
byId("slider").value = 6;
byId("slider").dispatchEvent(new Event("input"));
note();
document.title = JSON.stringify(seen);
</script>"""


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}, which is not installed")


def run(*arguments, folder=None):
    return subprocess.run(arguments, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=120)


def need_from_tex(*files):
    if len(run(program("kpsewhich"), *files).stdout.splitlines()) < len(files):
        pytest.skip(f"needs {', '.join(files)} from TeX Live")


def compiled(pieces, folder):
    """The text of the PDF, once XeLaTeX has set it with every glyph and within the page."""
    xelatex, pdftotext = program("xelatex"), program("pdftotext")
    need_from_tex("xeCJK.sty", "tikz-dependency.sty", "pgfplots.sty", "adjustbox.sty", "FandolSong-Regular.otf")
    (folder / "steps.tex").write_text("".join(pieces), "utf-8")
    done = run(xelatex, "-interaction=nonstopmode", "-halt-on-error", "steps.tex", folder=folder)
    assert done.returncode == 0, done.stdout[-1500:]
    assert re.findall("Missing character.*|Overfull.*", (folder / "steps.log").read_text("utf-8", "replace")) == []
    return run(pdftotext, "-raw", "steps.pdf", "-", folder=folder).stdout


def test_every_view_compiles_and_text_stays_text(tmp_path):
    typed = [text for text in AWKWARD if text.isascii() and text.isprintable()] + ["猫犇", "naïve"]
    *opening, end = export(document_of(gallery(), "zh"), "latex")
    printed = compiled([*opening, *(latex.paragraph(f"A{text}Z", Look()) for text in typed), end], tmp_path)
    assert [text for text in typed if f"A{text}Z".replace(" ", "") not in printed.replace(" ", "")] == []
    assert "最优路径来自" in printed


def test_a_step_can_be_pasted_into_slides(tmp_path):
    need_from_tex("beamer.cls", "pzdr.tfm")
    preamble = re.search(r"% ---- To use.*% ---- Copy up to here", "".join(latex.whole([], Look())), re.DOTALL)[0]
    frame = f"\\begin{{frame}}\n{latex.step(trellis_step(), Look())}\\end{{frame}}"
    slides = f"\\documentclass{{beamer}}\n{preamble}\n\\begin{{document}}{frame}\\end{{document}}"
    assert "[0.064]" in compiled([slides], tmp_path)


def test_the_page_steps_in_a_browser(tmp_path):
    page = tmp_path / "steps.html"
    page.write_text("".join(export(document_of(gallery()), "html")).replace("</body>", READER), "utf-8")
    done = run(program("chromium"), *BROWSER_FLAGS, f"--user-data-dir={tmp_path}/user", "--dump-dom", page.as_uri())
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout)[1]))
    assert [position for position, _, _ in seen] == [f"Step {n} of 9" for n in (0, 1, 9, 8, 0, 2, 2, 3, 6)]
    assert "[0.064]" in seen[0][2]
    assert "</script> <!-- a|b" in seen[-1][1]
    assert "</script>" in seen[-1][2]

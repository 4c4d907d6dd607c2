"""Every command and code sample of the README and the manual runs, and gives what its page says."""

import re
import socket
import traceback

import pytest

from tests.docs import files
from tests.docs.blocks import run_sample
from tests.docs.samples import PAGES, samples_of
from tests.support import ROOT
from tui_nlp.formats import downloads, pretrained

OWN_TEST = ("adding-a-lesson",)  # its blocks are the files of one lesson, which test_adding_a_lesson.py builds


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def cases():
    """A page's samples run in order and in one folder. With a pretrained model's, the others run again."""
    for page in PAGES:
        samples = samples_of(page) if page.stem not in OWN_TEST else []
        if offline := [sample for sample in samples if not sample.needs_pretrained]:
            yield pytest.param(offline, id=name_of(page))
        if len(offline) < len(samples):
            yield pytest.param(samples, id=f"{name_of(page)}-pretrained", marks=pytest.mark.pretrained)


@pytest.fixture
def folder(tmp_path, monkeypatch, request):
    """An empty working folder, in which downloads are small stand-ins."""

    def stand_in(name, watch=None):
        return files.provide(downloads.find(name).name, "", tmp_path)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setattr(downloads, "fetch", stand_in)
    monkeypatch.setattr(downloads, "fetched_path", stand_in)
    if not request.node.get_closest_marker("pretrained"):
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("the sample needs the network"))
    return tmp_path


def use_real_models(request, text):
    """Those that the text names are in the hub's cache, as they are for a reader who has fetched them."""
    for name in set(re.findall(r"[\w-]+", text)) & set(pretrained.KNOWN):
        cache = request.getfixturevalue("real_model")(name).parents[2]
        request.getfixturevalue("monkeypatch").setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))


def failures_of(samples):
    failures, names = [], {"__name__": "__main__"}
    for sample in samples:
        try:
            run_sample(sample, names)
        except AssertionError as error:
            failures.append(f"{sample.place}: {sample.text.splitlines()[0]}\n  {error}")
        except Exception:
            failures.append(f"{sample.place}: {traceback.format_exc(-2)}")
    return failures


@pytest.mark.parametrize("samples", list(cases()))
def test_samples_run(samples, folder, request):
    if request.node.get_closest_marker("pretrained"):
        use_real_models(request, " ".join(sample.text for sample in samples))
    if failures := failures_of(samples):
        pytest.fail("\n".join(failures), pytrace=False)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("```python\n[1, 2]  # [1, 2], a list\n```", "```python\n[1, 2]  # [1, 2, 3], a list\n```"),
        ("```python\n5 / 9  # 0.556\n```", "```python\n5 / 9  # 0.555\n```"),
        ("```python\nprint('e')  # e\n```", "```python\nprint('e')  # c\n```"),
        ("```python\nx = 'a b'.split()  # words: ['a', 'b']\n```", "```python\nx = []  # words: ['a', 'b']\n```"),
        ("    tui-nlp bpe --merges 2", "    tui-nlp bpe --mergers 2"),
        ("```console\n$ tui-nlp --version\ntui-nlp, …\n```", "```console\n$ tui-nlp --version\nnlp, …\n```"),
        ('```toml\nlesson = "bpe"\nstep = 1\n```', '```toml\nlesson = "bpe"\nstep = 999\n```'),
        ("```sh\nmake test\n```", "```sh\nmake tests\n```"),
        ("```sh\nmake run\n```", "```ruby\nputs 1\n```"),
    ],
)
def test_a_wrong_sample_is_caught(right, wrong, folder):
    page = folder / "page.md"
    page.write_text(f"{right}\n\nBut not:\n\n{wrong}\n", "utf-8")
    first, second = samples_of(page)
    assert failures_of([first]) == []
    assert len(failures_of([second])) == 1


@pytest.mark.parametrize("page", [*PAGES, ROOT / "assets" / "README.md"], ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

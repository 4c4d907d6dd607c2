"""Asking for a model, fetching it and using it offline, against a hub of our own on this machine."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from tests import checkpoints
from tests.screen import Pty, Seat
from tests.support import command
from tui_nlp.cli.main import cli
from tui_nlp.errors import InputError
from tui_nlp.formats import pretrained
from tui_nlp.formats.pretrained import hub

WEIGHTS = "GET model.safetensors"


class Hub(BaseHTTPRequestHandler):
    """Every model is the same tiny GPT-2, but for those whose names say otherwise."""

    def do_HEAD(self):
        repository, _, file = self.path.partition("/resolve/")
        name = file.partition("/")[2]
        self.server.asked.append(f"{self.command} {name}")
        there = name and (self.server.folder / name).exists() and "absent" not in repository
        body = (self.server.folder / name).read_bytes() if there else b""
        if "llama" in repository:
            body = body.replace(b'"gpt2"', b'"llama"')
        self.send_response(200 if there else 404)
        self.send_header("X-Error-Code", "RepoNotFound" if "absent" in repository else "EntryNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as running:
        running.folder, running.asked = checkpoints.write_gpt2(tmp_path / "published"), []
        address = f"http://127.0.0.1:{running.server_port}"
        settings = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub"), "no_proxy": "127.0.0.1"}
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", settings["HF_HUB_CACHE"])
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_a_model_is_sized_first_fetched_with_progress_and_then_needs_no_network(server):
    offer, seen = hub.offer("someone/cats"), []
    assert WEIGHTS not in server.asked
    assert offer.size == sum(path.stat().st_size for path in server.folder.iterdir())
    offer.fetch(lambda done, size: seen.append(done / size))
    assert seen == sorted(seen)
    assert seen[-1] == 1
    server.asked.clear()
    assert pretrained.load("someone/cats").config.layers == checkpoints.LAYERS
    assert hub.offer("someone/cats").is_fetched()
    assert not server.asked


def test_a_cancelled_download_leaves_no_model_and_can_be_begun_again(server):
    def watch(done, size):
        if WEIGHTS in server.asked:
            raise InputError("cancelled")

    with pytest.raises(InputError, match="cancelled"):
        hub.offer("gpt2").fetch(watch)
    assert hub.cached("gpt2") is None
    assert hub.offer("gpt2").fetch().is_dir()


@pytest.mark.parametrize(("name", "message"), [("x/absent", "no public model"), ("x/llama", "model_type is “llama”")])
def test_a_model_that_could_not_run_is_refused_before_its_weights_are_fetched(server, name, message):
    with pytest.raises(InputError, match=message):
        hub.offer(name)
    assert WEIGHTS not in server.asked


def test_without_the_network_the_message_says_what_to_do(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"cannot reach .* copy the model's folder"):
        hub.offer("gpt2").fetch()


def test_a_script_never_downloads_unasked_nor_gets_the_stand_ins_numbers(server):
    arguments = ("gpt", "--model", "cats", "--text", "The cat", "--result")
    refused = command(*arguments)
    assert (refused.returncode, refused.stdout, server.asked) == (2, "", [])
    assert "tui-nlp data get model:cats" in refused.stderr
    assert "--model cats" in CliRunner().invoke(cli, ["data", "get", "model:cats"]).stderr
    assert json.loads(CliRunner().invoke(cli, arguments).stdout)["surprisal"][0] is None


async def test_the_stand_in_is_labelled_and_one_key_replaces_it(server):
    seat = Seat("gpt", text="The cat sat")
    assert "Tiny stand-in model" in seat.text
    assert "354.2 MB" in await seat.press("D")
    assert "Tiny stand-in model" in await seat.press("escape")
    assert not server.asked
    await seat.press("D enter")
    await seat.sees("· distilgpt2")
    assert "stand-in" not in seat.text
    assert seat.desk.page.problem.value("text") == "The cat sat"


async def test_without_the_extra_the_key_says_what_to_install(monkeypatch):
    monkeypatch.setattr(pretrained, "EXTRA", ("a_package_that_is_missing",))
    seat = Seat("gpt")
    assert 'pip install ".[pretrained]"' in seat.text
    assert "data get distilgpt2" in " ".join((await seat.press("D")).replace("│", " ").split())


def test_a_model_named_on_the_command_line_is_offered_over_the_stand_in(server):
    with Pty("gpt", "--model", "gpt2", "--text", "The cat sat") as terminal:
        terminal.sees("549.5 MB")
        assert not server.asked
        terminal.press("enter")
        terminal.sees("· gpt2")
        assert WEIGHTS in server.asked

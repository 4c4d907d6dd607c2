"""Downloads, against a server of our own on this machine."""

import gzip
import hashlib
import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support import command, data_file
from tui_nlp.cli.main import cli
from tui_nlp.errors import InputError
from tui_nlp.formats import downloads
from tui_nlp.steps.kinds import File, Origin

BODY = "猫 sat on the mat\n".encode() * 10_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        way = self.path.split("/")[1]
        body = {"wrong": BODY[::-1], "long": BODY * 2, "zipped": gzip.compress(BODY)}.get(way, BODY)
        self.send_response(404 if way == "gone" else 200)
        self.send_header("Content-Length", str(len(body)))
        if way == "zipped":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if way == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.handle_error = lambda *_: None  # a client that hangs up
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def offer(server, monkeypatch, tmp_path):
    """Replace the whole catalogue with one file of the local server's."""

    def offer(way="whole", port=server.server_port):
        url, checksum = f"http://127.0.0.1:{port}/{way}/cats.txt", hashlib.sha256(BODY).hexdigest()
        entry = downloads.Download("cats", "About cats", len(BODY), "CC0", "The cats", url, checksum)
        monkeypatch.setattr(downloads, "catalogue", lambda: [entry])

    server.requests = 0
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "folder", lambda: tmp_path / "data")
    offer()
    return offer


@pytest.mark.parametrize("way", ["whole", "zipped"])
def test_a_file_is_fetched_once_with_progress(offer, server, way, capfd):
    offer(way)
    seen = []
    assert not downloads.is_fetched("cats")
    assert downloads.fetch("cats", lambda *progress: seen.append(progress)).read_bytes() == BODY
    assert (seen[0], seen[-1]) == ((0, len(BODY)), (len(BODY), len(BODY)))
    assert seen == sorted(seen)
    assert downloads.is_fetched("cats")
    downloads.fetch("data:Cats")
    assert server.requests == 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("way", "cause"), [("cut", "connection broke"), ("wrong", "checksum"), ("long", "checksum"), ("gone", "error 404")]
)
def test_a_failure_names_its_cause_and_keeps_nothing(offer, way, cause):
    offer(way)
    with pytest.raises(InputError, match=cause):
        downloads.fetch("cats")
    assert list(downloads.folder().iterdir()) == []


def test_no_network_says_how_to_fetch_by_hand(offer):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        offer(port=closed.getsockname()[1])
        with pytest.raises(InputError, match=r"cannot reach 127.0.0.1.*save it as .*cats.txt"):
            downloads.fetch("cats")


@pytest.mark.parametrize("reason", [ValueError, OSError, KeyboardInterrupt])
def test_the_watcher_cancels(offer, reason):
    def watch(done, size):
        if done:
            raise reason("stop")

    with pytest.raises(reason, match="stop"):
        downloads.fetch("cats", watch)
    assert list(downloads.folder().iterdir()) == []


def test_a_damaged_copy_is_replaced(offer):
    downloads.fetch("cats").write_bytes(BODY[:10])
    assert not downloads.is_fetched("cats")
    assert downloads.fetch("cats").read_bytes() == BODY


def test_a_cache_that_cannot_be_written_is_named(offer):
    downloads.folder().touch()
    with pytest.raises(InputError, match="cannot be saved in"):
        downloads.fetch("cats")


def test_a_download_stands_for_a_file(offer, server, tmp_path):
    with pytest.raises(InputError, match="tui-nlp data get cats"):
        File().read("data:cats", Origin())
    assert server.requests == 0
    downloads.fetch("cats")
    data = File().read("data:cats", Origin(encoding="gbk"))
    assert (data.text(), File().write(data, tmp_path), File().show(data)) == (BODY.decode(), "data:cats", "data:cats")
    with pytest.raises(InputError, match="files cannot be opened here"):
        File().read("data:cats", Origin(folder=None))
    with pytest.raises(InputError, match="no download called"):
        File().read("data:../cats", Origin())


def test_get_shows_the_terms_and_prints_the_path(offer):
    done = CliRunner().invoke(cli, ["data", "get", "cats"])
    assert Path(done.stdout.strip()).read_bytes() == BODY
    assert all(part in done.stderr for part in ("CC0", "The cats", "data:cats"))
    assert "downloaded" in CliRunner().invoke(cli, ["data", "list"]).stdout


def test_the_catalogue_is_pinned_and_credited():
    listed = json.loads(command("data", "list", "--json", "--lang", "zh").stdout)
    assert len(listed) == 12
    for entry in listed:
        assert re.fullmatch("sha256:[0-9a-f]{64}|md5:[0-9a-f]{32}", entry["checksum"])
        assert entry["url"].startswith("https://")
        assert all([entry["licence"], entry["credit"], not entry["about"].isascii()])


@pytest.mark.parametrize(
    ("name", "file"), [("ewt-dev", "ud/en_ewt-ud-dev.conllu"), ("shakespeare", "text/tinyshakespeare.txt")]
)
def test_pins_match_the_corpora(name, file):
    raw, download = data_file(file).read_bytes(), downloads.find(name)
    assert (len(raw), f"sha256:{hashlib.sha256(raw).hexdigest()}") == (download.size, download.checksum)

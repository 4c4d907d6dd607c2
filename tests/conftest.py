import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE as USERS_HUB_CACHE
from hypothesis import settings
from hypothesis.internal.conjecture import providers

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever of our modules are loaded, so examples would vary with the test order.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """Keep caches and progress out of the real user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CACHE", "DATA", "CONFIG", "STATE"):
            patch.setenv(f"XDG_{name}_HOME", str(tmp_path_factory.mktemp(name.lower())))
        for name in ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
            patch.delenv(name, raising=False)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", os.environ["XDG_CACHE_HOME"] + "/huggingface/hub")
        yield


@pytest.fixture(scope="session")
def real_model():
    """The folder of a real model, downloaded into the user's own cache. Only for tests marked `pretrained`."""
    from huggingface_hub import snapshot_download

    from tui_nlp.formats.pretrained import KNOWN

    files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    return lambda name: Path(snapshot_download(KNOWN[name].repository, allow_patterns=files, cache_dir=USERS_HUB_CACHE))


@pytest.fixture(autouse=True)
def private_progress(tmp_path_factory, monkeypatch):
    """No test resumes another's place in the course."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))

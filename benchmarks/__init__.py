"""Speed, measured beside the peers. Run one with `python -m benchmarks.<name>`."""

import compileall
import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
compileall.compile_dir(Path(__file__).parent.parent / "tui_nlp", quiet=1)  # as an installed package is

"""Speed, measured beside the peers. Run one with `python -m benchmarks.<name>`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

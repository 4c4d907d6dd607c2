"""Run every benchmark, or those named, one after another."""

import subprocess
import sys
from pathlib import Path

available = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef main(" in path.read_text("utf-8"))
for name in sys.argv[1:] or available:
    print(f"\n== {name} ==", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

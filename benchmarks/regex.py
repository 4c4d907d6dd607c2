"""The teaching matcher beside `re`, which is written in C and sets no target. Run as `python -m benchmarks.regex`."""

import re
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.words.regex import moves, search
from tui_nlp.engines.words.regex_syntax import parse

PATTERN = r"\b[Tt]he\b"
PEER_SCRIPT = "import re, sys; print(sum(len(re.findall(sys.argv[1], line)) for line in open(sys.argv[2])))"
cpu_seconds = partial(seconds, repeats=1, clock=time.process_time)


def main() -> None:
    lines = corpus("text/tinyshakespeare.txt").read_text("utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "text.txt")
        for count in (len(lines) // 10, len(lines)):
            source.write_text("\n".join(lines[:count]), "utf-8")
            ours = whole_command(*TUI_NLP, "regex", "--pattern", PATTERN, "--test", source, "--result")
            peer = whole_command(sys.executable, "-c", PEER_SCRIPT, PATTERN, source)
            report(f"Regex, whole command, {count:,} lines", ours.cpu_seconds, "re", peer.cpu_seconds)
            print(f"  memory: {ours.megabytes:.0f} MB, against {peer.megabytes:.0f} MB")
    pattern, compiled = parse(PATTERN), re.compile(PATTERN)
    engine = cpu_seconds(lambda: [search(moves(pattern, line)) for line in lines])
    report("Regex, engine, Shakespeare", engine, "re", cpu_seconds(lambda: [*map(compiled.findall, lines)]))
    stopped = cpu_seconds(lambda: search(moves(parse("^(a+)+$"), "a" * 50 + "!")))
    print(f"A catastrophic pattern is stopped after {stopped:.3f} s")


if __name__ == "__main__":
    main()

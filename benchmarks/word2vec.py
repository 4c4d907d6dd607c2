"""Skip-gram against gensim, with the same settings and the same file: `python -m benchmarks.word2vec`.

gensim takes most of the time. Its runs with one and two workers give both the engine's and the whole command's figures.
"""

import gzip
import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, Usage, corpus, report, seconds, whole_command
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.engines.meaning.corpus import number_words
from tui_nlp.engines.meaning.skipgram import Settings, train
from tui_nlp.lessons import find_lesson
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.run import Run

TESTS = ("wordsim/wordsim353.tsv", "wordsim/simlex999.txt")
PEER = """
import json, sys, time
from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence
path, options, *tests = sys.argv[1:]
sentences = list(LineSentence(path))
started = time.perf_counter()
model = Word2Vec(sentences, sg=1, negative=5, alpha=0.05, **json.loads(options))
seconds = time.perf_counter() - started
print(json.dumps([seconds, *(model.wv.evaluate_word_pairs(test)[1][0] for test in tests)]))
"""


def peer(path: Path, *tests: Path, **options: object) -> Usage:
    return whole_command(sys.executable, "-c", PEER, path, json.dumps(options), *tests)


def word_pairs(folder: Path) -> None:
    problem = example_problem(find_lesson("word2vec"))
    sentences = [sentence.split() for sentence in problem.value("train").text().split(".")[:-1]] * 3
    (path := folder / "pairs.txt").write_text("\n".join(map(" ".join, sentences)))
    theirs = peer(path, vector_size=32, window=2, epochs=200, min_count=1, shrink_windows=False, workers=1)
    ours = seconds(lambda: train(number_words(sentences), Settings(32, 2, 5, 200, min_count=1)))
    report("word pairs, 200 epochs: engine", ours, "gensim", json.loads(theirs.output)[0], 3)
    report(
        "word pairs: whole command", whole_command(*TUI_NLP, "word2vec", "--result").seconds, "gensim", theirs.seconds
    )


def english(folder: Path) -> None:
    path, tests = corpus("text/english-3m.txt.gz"), [corpus(name) for name in TESTS]
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    (tenth := folder / "tenth.txt").write_text("\n".join(lines[::10]))
    small, whole = (
        whole_command(*TUI_NLP, "word2vec", "--train", file, "--epochs", 5, "--test", tests[0], "--result")
        for file in (tenth, path)
    )
    peers = {workers: peer(path, *tests, workers=workers) for workers in (1, 2)}
    numbered = number_words(line.split() for line in lines)
    ours = seconds(lambda: train(numbered, Settings()), repeats=1)
    for workers, target in ((1, 5), (2, 2)):
        name = f"gensim, {workers} worker(s)"
        report("english-3m: engine", ours, name, json.loads(peers[workers].output)[0], target)
        report("english-3m: whole command", whole.seconds, name, peers[workers].seconds)
    growth = f"{small.seconds:.1f} → {whole.seconds:.1f} s, {small.megabytes:.0f} → {whole.megabytes:.0f} MB"
    print(f"ten times the text: {growth}")
    problem = Problem(find_lesson("word2vec")).with_options({"train": str(path)}, Origin())
    responsiveness(problem)
    for test, theirs in zip(tests, json.loads(peers[1].output)[1:], strict=True):
        score = problem.with_options({"test": str(test)}, Origin()).run().result()["spearman"]
        verdict = "met" if score > theirs - 0.03 else "MISSED"
        print(f"{test.name}: {score:.3f}, gensim {theirs:.3f}  target no more than 0.03 below: {verdict}")


def responsiveness(problem: Problem) -> None:
    """What a key may have to wait for: a slice of training, a step back, and a replay for a newly typed word."""

    def show(run: Run, index: int) -> None:
        Layout(run.step(index).picture, Look()).draw(Canvas(78, 14, Look()).pen())

    run, slices = problem.run(), []
    show(run, 0)
    while not run.finished:
        slices.append(seconds(run.work, repeats=1))
    back = [seconds(lambda index=index: show(run, index), 1) for index in reversed(range(len(run)))]
    typed = problem.with_options({"text": "ship"}, Origin()).run()
    replays = [seconds(lambda index=index: show(typed, index), 1) for index in range(len(run) - 1, len(run) - 13, -1)]
    slice_ms = 1000 * sorted(slices)[len(slices) * 95 // 100]
    print(f"slice of training, p95: {slice_ms:.1f} ms; slowest step back: {1000 * max(back):.1f} ms")
    print(f"slowest replay: {1000 * max(replays):.0f} ms  target 300: {'met' if max(replays) <= 0.3 else 'MISSED'}")
    for step in (2, len(run) // 2, 3 * len(run) // 4):
        forked = problem.with_fork(Fork(step, "learning_rate", (), 0.03), discard_later=False)
        forked.run().reach()
        typed = forked.with_options({"text": "sea"}, Origin()).run()
        slowest = max(seconds(partial(show, typed, len(run) - back), 1) for back in range(1, 8))
        print(f"slowest replay in a fork at step {step} of {len(run) - 1}: {1000 * slowest:.0f} ms  target 300")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        word_pairs(Path(folder))
        english(Path(folder))


if __name__ == "__main__":
    main()

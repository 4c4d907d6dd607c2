"""Viterbi and the tagger against hmmlearn: `python -m benchmarks.viterbi`."""

import gc
import json
import logging
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.engines.sequences.baum_welch import Tables, baum_welch
from tui_nlp.engines.sequences.counting import add_k
from tui_nlp.engines.sequences.tagger import number, train
from tui_nlp.engines.sequences.viterbi import best_paths, log
from tui_nlp.formats.conllu import read_conllu
from tui_nlp.formats.data import Data
from tui_nlp.lessons import find_lesson
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import example_problem

PEER_SCRIPT = """
import sys, conllu, numpy as np
from hmmlearn.hmm import CategoricalHMM
train, test = ([[(w["form"], w["upos"]) for w in s if isinstance(w["id"], int)]
                for s in conllu.parse_incr(open(name, encoding="utf-8"))] for name in sys.argv[1:])
words, tags = ({name: n for n, name in enumerate({pair[side] for s in train for pair in s})} for side in (0, 1))
tables = [np.full(shape, 0.1) for shape in (len(tags), (len(tags), len(tags)), (len(tags), len(words) + 1))]
for s in train:
    tables[0][tags[s[0][1]]] += 1
    for (_, a), (_, b) in zip(s, s[1:]):
        tables[1][tags[a], tags[b]] += 1
    for word, tag in s:
        tables[2][tags[tag], words[word]] += 1
model = CategoricalHMM(len(tags))
model.startprob_, model.transmat_, model.emissionprob_ = (t / t.sum(-1, keepdims=True) for t in tables)
path = model.predict([[words.get(word, len(words))] for s in test for word, _ in s], [len(s) for s in test])
print(np.mean(path == [tags[tag] for s in test for _, tag in s]))
"""
cpu_seconds = partial(seconds, repeats=7, clock=time.process_time)


def peer_of(model: Tables, **options: float) -> CategoricalHMM:
    peer = CategoricalHMM(len(model.start), n_features=model.emission.shape[1], init_params="", **options)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = model
    return peer


def engines(path: Path) -> str:
    """Returns 10,000 words of the treebank."""
    sentences = read_conllu(Data.from_file(path))
    words, lengths = [sentence.words for sentence in sentences], [len(sentence.words) for sentence in sentences]
    tagger, seen = train(words, [sentence.tags for sentence in sentences]), number(words).numbers
    model = Tables(tagger.start, tagger.transition, add_k(tagger.counts.emission))
    peer = peer_of(model)

    def ours(times: int = 1) -> np.ndarray:
        scores = log(model.start), log(model.transition), log(model.emission.T)
        return best_paths(*scores, np.tile(lengths, times), observations=np.tile(seen, times)).states

    theirs = partial(peer.predict, seen[:, None], lengths)
    our_time, their_time = np.min([[cpu_seconds(job, repeats=2) for job in (ours, theirs)] for _ in range(8)], axis=0)
    report(f"Viterbi, {len(seen):,} words, engine", our_time, "hmmlearn", their_time, 3)
    print(f"  words tagged differently: {np.count_nonzero(ours() != theirs())}")
    print(f"  ten times the words: {cpu_seconds(lambda: ours(10), repeats=2) / our_time:.1f}× the time")
    part = seen[:1000]
    learning = cpu_seconds(lambda: list(islice(baum_welch(model, part), 5)), repeats=2)
    fitting = cpu_seconds(lambda: peer_of(model, n_iter=5, tol=0).fit(part[:, None]), repeats=2)
    report("Baum-Welch, 5 rounds on 1,000 words, engine", learning, "hmmlearn", fitting)
    return " ".join(tagger.words[word] for word in seen[:10_000])


def commands(path: Path, test: Path) -> None:
    ours = whole_command(*TUI_NLP, "viterbi", "--train", path, "--test", test, "--result")
    peer = whole_command(sys.executable, "-c", PEER_SCRIPT, path, test)
    report("Train and test a tagger, whole command", ours.cpu_seconds, "conllu + hmmlearn", peer.cpu_seconds, 2)
    result = json.loads(ours.output)
    print(f"  accuracy {result['accuracy']:.2%}, baseline {result['baseline_accuracy']:.2%}, {ours.megabytes:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        larger = Path(folder) / "larger.conllu"
        larger.write_bytes(test.read_bytes() * 10)
        small, large = (
            whole_command(*TUI_NLP, "viterbi", "--train", f, "--test", f, "--result") for f in (test, larger)
        )
    for name, usage in (("the test file", small), ("ten times that", large)):
        print(f"  trained and tested on {name}: {usage.cpu_seconds:.2f} s, {usage.megabytes:.0f} MB")


def screen(path: Path, words: str) -> None:
    lesson = find_lesson("viterbi")
    gc.freeze()  # or a collection would be timed walking scikit-learn's objects, which the app never loads
    for method in ("viterbi", "forward"):
        options = {"train": str(path), "observations": words.split(" "), "method": method}
        problem = Problem(lesson).with_options(options, Origin())
        run, jumps = problem.run(), []
        for index in range(0, len(run), len(run) // 100):
            started = time.process_time()
            Layout(run.step(index).picture, Look()).draw(Canvas(136, 29, Look()).pen())
            jumps.append(time.process_time() - started)
        building = cpu_seconds(problem.run, repeats=1)
        print(f"10,000 words, {method}: built in {building:.2f} s; slowest jump {max(jumps) * 1000:.1f} ms (target 50)")
    slowest = max(cpu_seconds(example_problem(lesson, name).run, repeats=2) for name in lesson.card.examples)
    print(f"Slowest example to build again, as a fork does: {slowest * 1000:.1f} ms (target 100)")


if __name__ == "__main__":
    logging.disable()  # hmmlearn warns of a small sample at every fit
    treebank = corpus("ud/en_ewt-ud-train.conllu")
    commands(treebank, corpus("ud/en_ewt-ud-dev.conllu"))
    screen(treebank, engines(treebank))

"""CKY over files of sentences, against nltk's chart and Viterbi parsers. Run as `python -m benchmarks.cky`."""

import json
import math
import random
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.syntax.forest import Forest
from tui_nlp.engines.syntax.normal_form import BEST, NormalForm, normal_form
from tui_nlp.formats.grammar import grammar_of, read_rules

ATTACHMENTS = """
S -> NP VP [1.0]
VP -> V NP [0.5] | V NP PP [0.2] | VP PP [0.3]
NP -> Det N [0.5] | N [0.3] | NP PP [0.2]
PP -> P NP [1.0]
Det -> 'the' [0.6] | 'a' [0.4]
N -> 'fish' [0.4] | 'boat' [0.3] | 'saw' [0.3]
V -> 'saw' [0.5] | 'fish' [0.5]
P -> 'in' [0.5] | 'with' [0.5]
"""
PEER_SCRIPT = """
import sys, nltk
parser = nltk.ViterbiParser(nltk.PCFG.fromstring(open(sys.argv[1]).read()))
print(sum(bool(list(parser.parse(line.split()))) for line in open(sys.argv[2])))
"""
Sentences = list[list[str]]
cpu_seconds = partial(seconds, clock=time.process_time)


def attachment_sentences(count: int) -> Sentences:
    chance = random.Random(0)

    def noun_phrase() -> list[str]:
        return [*chance.choice([[], ["the"], ["a"]]), chance.choice(["fish", "boat", "saw"])]

    return [
        [*noun_phrase(), "saw", *noun_phrase(), *(w for _ in range(n % 5) for w in ("in", *noun_phrase()))]
        for n in range(count)
    ]


def treebank_job() -> tuple[str, Sentences]:
    """A grammar over tags, read off dependency trees: each word with its dependents is a phrase."""
    rules, sentences = Counter[tuple[str, str]](), []
    for block in corpus("ud/en_ewt-ud-dev.conllu").read_text("utf-8").strip().split("\n\n")[:500]:
        rows = [row for row in (line.split("\t") for line in block.split("\n")) if row[0].isdigit()]
        sentences.append([row[3] for row in rows])
        for head in rows:
            family = [
                f"'{row[3]}'" if row is head else f"{row[3]}P" for row in rows if row is head or row[6] == head[0]
            ]
            rules.update([(f"{head[3]}P", " ".join(family)), *[("S", f"{head[3]}P")] * (head[6] == "0")])
    totals = Counter[str]()
    for (left, _), count in rules.items():
        totals[left] += count
    lines = [f"{left} -> {right} [{count / totals[left]:.8f}]" for (left, right), count in rules.items()]
    return "\n".join(["%start S", *lines]), [tags for tags in sentences if 5 <= len(tags) <= 10][:12]


def converted(rules: str) -> NormalForm:
    listing = read_rules(rules, "rules")
    return normal_form(grammar_of(listing.rules, listing.start)[0])


def best(rules: str, sentences: Sentences) -> list[float]:
    normal = converted(rules)
    forests = (Forest(normal, words) for words in sentences)
    return [float(forest.value(BEST)) for forest in forests if forest.best_tree()]


def best_by_nltk(rules: str, sentences: Sentences, found: list[float]) -> None:
    import nltk

    parser = nltk.ViterbiParser(nltk.PCFG.fromstring(rules))
    found[:] = [next(parser.parse(words)).prob() for words in sentences]


def every_tree(rules: str, sentences: Sentences) -> int:
    normal = converted(rules)
    forests = (Forest(normal, words) for words in sentences)
    return sum(len(forest.bracketed(range(forest.count))) for forest in forests)


def every_tree_by_nltk(rules: str, sentences: Sentences) -> int:
    import nltk

    parser = nltk.ChartParser(nltk.PCFG.fromstring(rules))
    return sum(len(list(parser.parse(words))) for words in sentences)


def compare(name: str, rules: str, sentences: Sentences) -> None:
    theirs: list[float] = []
    peer = cpu_seconds(partial(best_by_nltk, rules, sentences, theirs), 1)
    assert all(map(math.isclose, best(rules, sentences), theirs))
    report(f"CKY best tree, engine, {name}", cpu_seconds(partial(best, rules, sentences)), "nltk", peer, 2)
    with tempfile.TemporaryDirectory() as folder:
        grammar, test = Path(folder, "grammar.pcfg"), Path(folder, "test.txt")
        grammar.write_text(rules)
        test.write_text("\n".join(map(" ".join, sentences)))
        ours = whole_command(*TUI_NLP, "cky", "--grammar", grammar, "--test", test, "--result")
        script = whole_command(sys.executable, "-c", PEER_SCRIPT, grammar, test)
    assert json.loads(ours.output)["parsed"] == int(script.output)
    report(f"CKY best tree, whole command, {name}", ours.cpu_seconds, "nltk", script.cpu_seconds, 2)


def growth() -> None:
    normal = converted("S -> S S | 'a'")
    for length in (15, 150):
        taken = cpu_seconds(lambda length=length: Forest(normal, ["a"] * length).count, 1)
        tracemalloc.start()
        count = Forest(normal, ["a"] * length).count
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"  {length} words, {count:.3g} parses: {taken:.4f} s, {peak / 2**20:.2f} MB")
    for count in (100, 1000):
        print(f"  {count} sentences: {cpu_seconds(partial(best, ATTACHMENTS, attachment_sentences(count)), 1):.3f} s")


def main() -> None:
    sentences = attachment_sentences(300)
    assert every_tree(ATTACHMENTS, sentences[:20]) == every_tree_by_nltk(ATTACHMENTS, sentences[:20])
    ours, peer = (cpu_seconds(partial(job, ATTACHMENTS, sentences)) for job in (every_tree, every_tree_by_nltk))
    report("CKY every tree, engine, 300 sentences", ours, "nltk", peer, 2)
    compare("300 sentences", ATTACHMENTS, sentences)
    compare("treebank grammar", *treebank_job())
    growth()


if __name__ == "__main__":
    main()

"""The learned parser beside UDPipe 1, and its scores beside the CoNLL 2018 script: `python -m benchmarks.parse`."""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.syntax.oracle import derive, oracle_trees
from tui_nlp.engines.syntax.search import parse
from tui_nlp.engines.syntax.transitions import SHIFT
from tui_nlp.formats.conllu import read_conllu
from tui_nlp.formats.data import Data
from tui_nlp.lessons.parse.models import loaded

PEER_MODEL = Path(tempfile.gettempdir()) / "tui-nlp-benchmark-ewt.udpipe"
PEER_SENTENCES = 2_000  # UDPipe's speed follows its network, which is of the default size, not its training
SHORT_EPOCHS = 1.1
PEER_SCRIPT = """
import sys, ufal.udpipe as udpipe
model = udpipe.Model.load(sys.argv[1])
pipeline = udpipe.Pipeline(model, "conllu", udpipe.Pipeline.NONE, sys.argv[4], "conllu")
open(sys.argv[3], "w").write(pipeline.process(open(sys.argv[2]).read()))
"""
PEER_OPTIONS = {"as it comes": "", "greedy": "beam_search=1"}  # by default UDPipe keeps a beam of 5


def peer_sentences(path: Path) -> list:
    import ufal.udpipe as udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), []
    reader.setText(path.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def peer_model(train: Path) -> Path:
    import ufal.udpipe as udpipe

    if not PEER_MODEL.exists():
        sentences = udpipe.Sentences(peer_sentences(train)[:PEER_SENTENCES])
        method, error = "morphodita_parsito", udpipe.ProcessingError()
        PEER_MODEL.write_bytes(udpipe.Trainer.train(method, sentences, [], "none", "none", "iterations=1", error))
    return PEER_MODEL


def scored(job: str, test: Path, folder: Path, *options: object, target: tuple[float, int] | None = None) -> None:
    """Train and test through the command, and have the shared task's script score what it wrote."""
    from udtools import udeval

    output = folder / "output.conllu"
    usage = whole_command(*TUI_NLP, "parse", *options, "--test", test, "--output", output, "--result")
    ours = json.loads(usage.output)
    theirs = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (test, output)))
    agrees = all(abs(ours[name.lower()] - theirs[name].f1) < 1e-12 for name in ("UAS", "LAS"))
    verdict = ""
    if target:
        las, allowed = target
        met = ours["las"] >= las and usage.seconds <= allowed
        verdict = f"  target {las:.0%} in {allowed} s: {'met' if met else 'MISSED'}"
    print(
        f"{job:<44} {usage.seconds:6.1f} s ({usage.cpu_seconds:.1f} CPU) {usage.megabytes:4.0f} MB  "
        f"UAS {ours['uas']:.2%} LAS {ours['las']:.2%}  script {'agrees' if agrees else 'DISAGREES'}{verdict}",
        flush=True,
    )


def part(path: Path, chosen: slice, destination: Path) -> Path:
    blocks = path.read_text("utf-8").strip().split("\n\n")[chosen]
    destination.write_text("\n\n".join(blocks) + "\n\n", "utf-8")
    return destination


def parsing_speed(model: Path, train: Path, dev: Path, folder: Path) -> None:
    import ufal.udpipe as udpipe

    parser, peer = loaded(Data.from_file(model))[0], udpipe.Model.load(str(peer_model(train)))
    sentences, theirs = read_conllu(Data.from_file(dev)), peer_sentences(dev)
    words, tags = [found.words for found in sentences], [found.tags for found in sentences]
    clock = time.process_time
    greedy, beam = (seconds(partial(parse, parser, words, tags, width), 3, clock) for width in (1, 5))
    for mode, options in PEER_OPTIONS.items():
        other = seconds(lambda options=options: [peer.parse(sentence, options) for sentence in theirs], 3, clock)
        report("Parse English dev, engine (CPU)", greedy, f"UDPipe {mode}", other, 2)
        if not options:
            report("Parse English dev, beam of 5, engine (CPU)", beam, f"UDPipe {mode}", other)
    for name, test in (("dev", dev), ("train, 8 times as long", train)):
        usage = whole_command(*TUI_NLP, "parse", "--load", model, "--test", test, "--output", folder / "ours")
        for mode, options in PEER_OPTIONS.items():
            other = whole_command(sys.executable, "-c", PEER_SCRIPT, PEER_MODEL, test, folder / "theirs", options)
            report(f"Parse English {name}, command (CPU)", usage.cpu_seconds, f"UDPipe {mode}", other.cpu_seconds, 2)


def oracle_speed(train: Path) -> None:
    golds = [sentence.heads for sentence in read_conllu(Data.from_file(train))]
    for count in (len(golds) // 10, len(golds)):
        taken = seconds(lambda count=count: oracle_trees("arc-standard", golds[:count]), 1, time.process_time)
        print(f"{f'Oracle over {sum(map(len, golds[:count])):,} words (CPU)':<52} {taken:8.3f} s")
    gold = next(gold for gold in golds if len(gold) == 75)
    number = 1 + next(at for at, move in enumerate(derive("arc-standard", 75, gold).moves) if move != SHIFT)
    taken = seconds(lambda: derive("arc-standard", 75, gold, {number: SHIFT}), 3, time.process_time)
    print(f"{'A forced SHIFT in 75 words, and all that follows (CPU)':<52} {taken:8.3f} s")


def main() -> None:
    train, dev = corpus("ud/en_ewt-ud-train.conllu"), corpus("ud/en_ewt-ud-dev.conllu")
    chinese, latin = corpus("ud/zh_gsdsimp-ud-dev.conllu"), corpus("ud/la_circse-ud-train.conllu")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, short = folder / "parser.npz", ("--epochs", SHORT_EPOCHS)
        tenth = part(train, slice(None, None, 10), folder / "tenth.conllu")
        scored(f"English, a tenth, {SHORT_EPOCHS} epochs", dev, folder, "--train", tenth, *short)
        scored(f"English, {SHORT_EPOCHS} epochs", dev, folder, "--train", train, *short, target=(0.83, 10))
        scored("English, default", dev, folder, "--train", train, "--save", model, target=(0.85, 60))
        scored("English, beam of 8", dev, folder, "--load", model, "--beam", 8)
        scored("English, the tagger's tags", dev, folder, "--load", model, "--tagging", "predicted")
        last = part(chinese, slice(400, None), folder / "last.conllu")
        scored("Chinese, 400 trees against 100", last, folder, "--train", part(chinese, slice(400), folder / "first"))
        for system in ("arc-standard", "swap"):
            scored(
                f"Latin, {system}", corpus("ud/la_circse-ud-dev.conllu"), folder, "--train", latin, "--system", system
            )
        parsing_speed(model, train, dev, folder)
    oracle_speed(train)


if __name__ == "__main__":
    main()

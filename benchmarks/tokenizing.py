"""Tokens, sentences and types against nltk. Run as `python -m benchmarks.tokenizing`.

nltk's `word_tokenize` is Punkt followed by its treebank tokenizer. Punkt runs here without its downloaded model.
"""

import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.words import sentences, split, word_types

PEER_SCRIPT = """
import sys
from collections import Counter
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
words, text = NLTKWordTokenizer(), open(sys.argv[1], encoding="utf-8").read()
print(len(Counter(w.casefold() for s in PunktSentenceTokenizer().tokenize(text) for w in words.tokenize(s))))
"""
cpu_seconds = partial(seconds, clock=time.process_time)


def ours(text: str) -> object:
    tokens = split.spaced_tokens(text)
    return sentences.verdicts(tokens), word_types.fold_case(word_types.count_types(tokens))


def by_nltk(text: str) -> object:
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    words, found = NLTKWordTokenizer(), PunktSentenceTokenizer().tokenize(text)
    return Counter(word.casefold() for sentence in found for word in words.tokenize(sentence))


def main() -> None:
    play = corpus("text/tinyshakespeare.txt").read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "text.txt")
        for copies in (1, 10):
            source.write_text(play * copies, "utf-8")
            mine = whole_command(*TUI_NLP, "tokenize", "--test", source, "--result")
            peer = whole_command(sys.executable, "-c", PEER_SCRIPT, source)
            report(f"Tokenize, whole command, Shakespeare ×{copies}", mine.cpu_seconds, "nltk", peer.cpu_seconds, 2)
            print(f"  memory: {mine.megabytes:.0f} MB, against {peer.megabytes:.0f} MB")
    lines = corpus("ud/en_ewt-ud-train.conllu").read_text("utf-8").splitlines()
    web = " ".join(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
    for name, text in (("Shakespeare", play), ("web text", web)):
        times = [cpu_seconds(partial(job, text)) for job in (ours, by_nltk)]
        report(f"Tokenize, engine, {name}", times[0], "nltk", times[1], 2)


if __name__ == "__main__":
    main()

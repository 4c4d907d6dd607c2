"""Every lesson through the screen, the command and the Python API, on a small and a large input.

The inputs are not those of the examples or of the other benchmarks, wherever there is a choice: Dutch, Latin, a Chinese
novel and news text. `python -m benchmarks.interfaces parse cky` times only those lessons. It prints a Markdown table.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import TUI_NLP, corpus, whole_command
from benchmarks.screen import HOME, LEFT, RIGHT, Session, p95
from tui_nlp import lessons

API = """
import json, sys, time
from tui_nlp.lessons import find_lesson, problem_of
find_lesson(sys.argv[1])
started = time.perf_counter()
run = problem_of(sys.argv[1], **json.loads(sys.argv[2])).run()
run.reach()
run.result()
print(time.perf_counter() - started)
"""
SENTENCE = "The old ferry left the harbour before dawn"
CHINESE = "渡船在天亮之前离开了港口"
GRAMMAR = """S -> NP VP
NP -> NP PP | Det N
VP -> V NP | VP PP
PP -> P NP
Det -> 'the'
N -> 'ferry' | 'harbour' | 'fog'
V -> 'left'
P -> 'in'
"""


def inputs(folder: Path) -> dict[str, tuple[dict[str, object], dict[str, object], str]]:
    """For each lesson: the options of a small input, those of a large one, and what the large one is."""

    def written(name: str, text: str) -> Path:
        (folder / name).write_text(text, "utf-8")
        return folder / name

    novel, dutch = corpus("text/hongloumeng-ch1-30.txt"), corpus("ud/nl_alpino-ud-dev.conllu")
    latin = {"train": corpus("ud/la_circse-ud-train.conllu"), "test": corpus("ud/la_circse-ud-dev.conllu")}
    names = ("ref.A", "ref.B", "hyp.Online-B", "hyp.Online-W")
    english, chinese = ([corpus(f"mt/wmt22.{way}.{n}.{way[3:]}") for n in names] for way in ("zh-en", "en-zh"))
    lines = [path.read_text("utf-8").splitlines() for path in english]
    news = written("news.txt", "\n".join(line for part in lines for line in part))
    rows = [f"{label}\t{line}" for label, part in (("human", lines[0]), ("machine", lines[2])) for line in part]
    labelled = {"train": written("train.tsv", "\n".join(rows[::2])), "test": written("test.tsv", "\n".join(rows[1::2]))}
    entities, grammar = corpus("ner/zh_gsdsimp-ud-train.iob2"), written("grammar.cfg", GRAMMAR)
    source = corpus("mt/wmt22.en-zh.src.en").read_text("utf-8").splitlines()
    pairs = map("\t".join, zip(source, chinese[0].read_text("utf-8").splitlines(), strict=True))
    text, on_news, small_news = {"text": SENTENCE}, {"train": news}, written("small.txt", "\n".join(lines[0][:20]))
    scored, passage = {"test": chinese[2], "reference": chinese[0]}, " ".join(" ".join(lines[1]).split()[:350])
    a_megabyte, treebank, texts = "1.2 MB of news", "Latin treebank", "1,875 texts, twice"
    return {
        "regex": ({"pattern": r"\b\w+r\b", **text}, {"pattern": r"\b\w+ing\b", "test": news}, a_megabyte),
        "tokenize": (text, {"test": news}, a_megabyte),
        "zipf": (text, {"train": novel}, "0.6 MB novel"),
        "porter": (text, {"test": news}, a_megabyte),
        "edit-distance": ({"source": "harbour", "target": "armour"}, scored, "2,037 lines"),
        "bpe": ({"word_counts": "ferry:4 merry:3 fern:2"}, {"train": novel, "merges": 4000}, "0.6 MB novel"),
        "subwords": ({"word_counts": "ferry:4 merry:3 fern:2"}, {**on_news, "size": 4000}, a_megabyte),
        "ngram": (text, {**on_news, "test": english[0]}, a_megabyte),
        "naive-bayes": (text, labelled, texts),
        "logistic": (text, labelled, texts),
        "viterbi": (text, latin, treebank),
        "segment": (
            {"text": CHINESE},
            {"train": corpus("seg/zh_gsdsimp-train.seg.txt"), "test": novel},
            "0.6 MB novel",
        ),
        "crf": (text, latin, treebank),
        "parse": ({**text, "learned": True}, {"train": dutch, "test": dutch}, "Dutch treebank"),
        "cky": (
            {"grammar": grammar, "text": "the ferry left the harbour in the fog"},
            {"grammar": grammar, "text": "the ferry left the harbour" + " in the fog" * 15},
            "50 words",
        ),
        "f1": (
            {"gold": "a b a c b", "predicted": "a b b c a"},
            {"test": entities, "predicted": entities},
            "3,997 sentences",
        ),
        "bleu": ({"candidate": SENTENCE, "references": "An old ferry left port before dawn"}, scored, "2,037 lines"),
        "significance": (
            {"a": "1 1 0 1 1 0 1", "b": "1 0 0 1 0 0 1"},
            {**scored, "baseline": chinese[3], "metric": "bleu"},
            "2,037 lines",
        ),
        "vectors": ({"train": small_news}, on_news, a_megabyte),
        "word2vec": ({"train": small_news}, on_news, a_megabyte),
        "backprop": (
            {"text": "(a*b + c)^2", "values": "a=2 b=-1 c=5"},
            {"example": "xor", "updates": 5000},
            "5,000 updates",
        ),
        "neural-lm": ({"train": small_news}, on_news, a_megabyte),
        "rnn": ({"train": small_news}, latin, treebank),
        "attention": (text, on_news, a_megabyte),
        "translate": ({"text": "I like tea."}, {"train": written("pairs.tsv", "\n".join(pairs))}, "2,037 pairs"),
        "decode": ({"train": small_news}, {**on_news, "beam_width": 8, "length": 40}, a_megabyte),
        "gpt": ({**text, "model": "distilgpt2"}, {"text": passage, "model": "distilgpt2"}, "350 words"),
        "bert": ({**text, "model": "bert-base-uncased"}, {"text": passage, "model": "bert-base-uncased"}, "350 words"),
    }


def timed(name: str, options: dict[str, object], cache: str) -> list[str]:
    """Launch and key p95 on screen, the command with `--result`, the API after its imports, and the most memory."""
    arguments = [f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in options.items()]
    with Session(*TUI_NLP, name, *arguments, "--step", 0, cache=cache) as session:
        session.drain(0.2)
        session.press(HOME, patience=0.05)
        keys = [found[0] for key in ([RIGHT] * 5 + [LEFT] * 5) * 2 if (found := session.press(key, patience=0.5))]
    command = whole_command(*TUI_NLP, name, *arguments, "--result", cache=cache)
    api = whole_command(sys.executable, "-c", API, name, json.dumps(options, default=str), cache=cache)
    cells = session.launch, command.seconds, float(api.output)
    launch, whole, inside = (f"{seconds:.2f}" if seconds < 10 else f"{seconds:.0f}" for seconds in cells)
    return [launch, f"{p95(keys):.0f}", whole, inside, f"{command.megabytes:.0f}"]


def main() -> None:
    from huggingface_hub.constants import HF_HUB_CACHE

    os.environ |= {"HF_HUB_CACHE": HF_HUB_CACHE, "OPENBLAS_NUM_THREADS": "1"}
    print("| Lesson | Launch | Key | Command | API | Large input | Launch | Key | Command | API | MB |", flush=True)
    print("|---" * 11 + "|")
    with tempfile.TemporaryDirectory() as folder:
        table = inputs(Path(folder))
        for name in sys.argv[1:] or [card.name for card in lessons.course()]:
            small, large, about = table[name]
            cache = folder if "model" in small else ""  # otherwise empty, so that every model is trained afresh
            if cache:
                whole_command(*TUI_NLP, name, "--model", small["model"], "--result", cache=cache)
            row = [f"`{name}`", *timed(name, small, cache)[:4], about, *timed(name, large, cache)]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

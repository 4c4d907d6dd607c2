"""GPT-2 and BERT from launch to attention maps, against transformers with torch. Needs `make test-pretrained` first."""

import os
import sys
import tempfile

from benchmarks.measure import TUI_NLP, Usage, corpus, report, whole_command
from benchmarks.screen import Session
from tui_nlp.formats import pretrained
from tui_nlp.formats.pretrained import hub

PYTHON_WITH_TORCH = os.environ.get("PYTHON_WITH_TORCH", sys.executable)
THEIRS = """
import sys, torch, transformers
folder, text = sys.argv[1:]
kind = transformers.GPT2LMHeadModel if "gpt2" in folder else transformers.BertForMaskedLM
model = kind.from_pretrained(folder, attn_implementation="eager")
tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
with torch.no_grad():
    found = model(**tokens, output_attentions=True)
print(found.attentions[-1].shape, found.logits[0, -1].argmax())
"""
OURS = """
import sys
from tui_nlp.engines.neural import bert, gpt
from tui_nlp.formats.pretrained import load
model, text = load(sys.argv[1]), sys.argv[2]
if "gpt2" in sys.argv[1]:
    blocks = list(gpt.read(model, model.tokenizer.encode(text)))
    scores = gpt.next_scores(model, blocks[-1].output)
else:
    blocks = list(bert.read(model, *model.tokenizer.pack(text)))
    scores = bert.word_scores(model, blocks[-1].output)
print(blocks[-1].attention.weights.shape, scores.data[-1].argmax())
"""


def best(cache: str, *command: object) -> Usage:
    return min(whole_command(*command, cache=cache) for _ in range(3))


def compare(title: str, seconds: float, megabytes: float, theirs: Usage) -> None:
    report(title, seconds, "transformers", theirs.seconds, 10)
    print(
        f"{'':<52} {megabytes:6.0f} MB   of {theirs.megabytes:.0f} MB   {megabytes / theirs.megabytes:.0%} (target 60%)"
    )


def main() -> None:
    from huggingface_hub.constants import HF_HUB_CACHE

    os.environ["HF_HUB_CACHE"] = HF_HUB_CACHE  # the runs below have another home
    paragraph = " ".join(corpus("text/tinyshakespeare.txt").read_text("utf-8").split()[5000:5150])
    for name in pretrained.KNOWN:
        folder, lesson = hub.offer(name).fetch(), "gpt" if "gpt2" in name else "bert"
        with tempfile.TemporaryDirectory() as cache:
            first = whole_command(sys.executable, "-c", OURS, name, "a", cache=cache)
            print(f"{name}: the very first launch took {first.seconds:.2f} s and {first.megabytes:.0f} MB")
            for size, text in (("a sentence", "The keys to the cabinet are on the table."), ("150 words", paragraph)):
                theirs = best(cache, PYTHON_WITH_TORCH, "-c", THEIRS, folder, text)
                arguments = (*TUI_NLP, lesson, "--model", name, "--text", text)
                for way, command in (
                    ("API", (sys.executable, "-c", OURS, name, text)),
                    ("command", (*arguments, "--result")),
                ):
                    ours = best(cache, *command)
                    compare(f"  {size}, {way}", ours.seconds, ours.megabytes, theirs)
                launches = []
                for _ in range(3):
                    with Session(*arguments, cache=cache) as session:
                        launches.append((session.launch, session.megabytes()))
                compare(f"  {size}, screen", *min(launches), theirs)


if __name__ == "__main__":
    main()

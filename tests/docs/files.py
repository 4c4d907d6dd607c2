"""Small stand-ins for the files and downloads that samples name, made from the starter corpora."""

import random
import re
from functools import cache
from pathlib import Path
from string import ascii_lowercase

from tui_nlp.formats.conllu import read_conllu
from tui_nlp.formats.data import Data

# Words that samples ask about, so that the stand-ins have them too.
ASKED = "the king and queen saw a ship at sea , as did he , she , a man , woman , doctor , nurse , engineer or teacher"
GRAMMAR = "S -> NP VP [1]\nNP -> 'she' [0.5] | 'tea' [0.5]\nVP -> V NP [1]\nV -> 'likes' [1]\n"


@cache
def sentences(language="english"):
    return read_conllu(Data.starter(language))[:20]


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def treebank(language="english"):
    return lines(sentence.block.strip() + "\n" for sentence in sentences(language))


def english():
    return [" ".join(sentence.words) for sentence in sentences()]


def chinese():
    return [" ".join(sentence.words) for sentence in sentences("chinese")]


def prose():
    return lines([*english(), *[ASKED, "Good morrow , my lord pilot , a free ringtone"] * 5])


def translations(name):
    """The same sentences in every file, each file dropping other words."""
    chance = random.Random(name)
    return lines(" ".join(word for word in line.split() if chance.random() < 0.9) or line for line in english())


def entities():
    def row(word, tag):
        return f"{word}\t{'B-PER' if tag == 'PROPN' else 'B-THING' if tag == 'NOUN' else 'O'}\n"

    return lines("".join(map(row, sentence.words, sentence.tags)) for sentence in sentences())


def labelled(row="{}\t{}"):
    return lines(row.format(("ham", "spam")[number % 2], line) for number, line in enumerate(english()))


def wordpieces():
    return lines(["[UNK]", *ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase), "un", "##ness"])


def vectors():
    chance, words = random.Random(0), sorted(set(prose().lower().split()))
    return lines([f"{len(words)} 4", *(" ".join([w, *(f"{chance.gauss():.3f}" for _ in range(4))]) for w in words)])


# The first pattern to match "LESSON NAME" gives the file's text.
MAKERS = {
    r"gsdsimp-dev|zh.*\.conllu$": lambda name: treebank("chinese"),
    r"ewt-|latin-|\.conllu$": lambda name: treebank(),
    r"ner-train|wnut17|\.(iob2?|bio|conll)$": lambda name: entities(),
    r"wordsim": lambda name: lines(["king\tqueen\t8.5", "ship\tsea\t7", "king\tsea\t1", "doctor\tnurse\t7.5"]),
    r"analogies": lambda name: lines([": family", "man woman king queen", "he she man woman"]),
    r"glove|vectors\.txt$|\.vec$": lambda name: vectors(),
    r"\.p?cfg$": lambda name: GRAMMAR,
    r"^cky .*\.txt$": lambda name: lines(["she likes tea", "tea likes"]),
    r"^translate .*\.tsv$": lambda name: lines(map("\t".join, zip(english(), chinese(), strict=True))),
    r"sms-spam|\.tsv$": lambda name: labelled(),
    r"\.csv$": lambda name: labelled('{},"{}"'),
    r" vocab\.txt$": lambda name: wordpieces(),
    r"^segment .*\.(txt|utf8)$|\.zh$": lambda name: lines(chinese()),
    r"\.en$": translations,
    r"accounts": lambda name: lines(f"paid {round(1.07**power, 2)}" for power in range(1, 200)),
    r"shakespeare|text8|\.txt$": lambda name: prose(),
}


def provide(name, lesson, folder=Path()):
    """Make the file if there is a maker for it and no earlier sample has written it. Returns its path."""
    path = folder / name
    maker = next((maker for pattern, maker in MAKERS.items() if re.search(pattern, f"{lesson} {name}")), None)
    if maker and not path.exists():
        path.write_text(maker(name), "utf-8")
    return path


def provide_named_in(text, lesson):
    """Make the files that a sample names."""
    for name in re.findall(r"(?<![\w:./-])[\w-]+(?:\.\w+)+", text):
        provide(name, lesson)

"""One text, cut into tokens and sentences and counted, with the step at which each thing happens."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tui_nlp.engines.words import normalizing, sentences, split, word_types
from tui_nlp.errors import InputError
from tui_nlp.lessons.tokenize import say
from tui_nlp.steps.forks import Fork

ANSWERS = {"yes": True, "no": False}


class Recipe(NamedTuple):
    style: str
    rules: split.Rules
    fold_case: bool
    lines: bool  # whether every line break ends a sentence
    normalize: bool
    equivalents: tuple[str, ...]  # each is "form=standard"

    @property
    def table(self) -> dict[str, str]:
        return dict(pair.split("=") for pair in self.equivalents)

    def forms(self, tokens: Sequence[str]) -> Counter[str]:
        """The types before case is folded."""
        words = normalizing.normalize(list(map(str.lstrip, tokens)), self.table) if self.normalize else tokens
        return word_types.count_types(words)

    def prepared(self, text: str) -> str:
        text = text.replace("\r\n", "\n")
        return text.replace("\n", "\n\n") if self.lines else text

    def types(self, forms: Counter[str]) -> Counter[str]:
        return word_types.fold_case(forms) if self.fold_case else forms


class Moment(NamedTuple):
    """What a step is about, and how much of each phase has been done by its end."""

    phase: str  # start, cut, end, normal, fold or done
    cut: int
    judged: int
    normalized: int
    folded: int


class Passage:
    def __init__(self, text: str, recipe: Recipe, forks: Sequence[Fork], gold: Sequence[str] = ()) -> None:
        self.text, self.recipe = recipe.prepared(text), recipe
        if not text.strip():
            raise InputError(say("error.no_text"))
        self.forced_rules, self.forced_ends, self.forced_forms = _read(forks)
        self.tokens = split.scan(self.text, recipe.rules, self.forced_rules)
        self.words = [token.text for token in self.tokens]
        self.spaced = [self.text[a:b] for a, b in pairwise([0, *(token.end for token in self.tokens)])]
        numbers = {token.start: number for number, token in enumerate(self.tokens)}
        overruled = {numbers.get(start, -1): ends for start, ends in self.forced_ends.items()}
        self.verdicts = sentences.verdicts(self.spaced, overruled)
        self.bounds = sentences.boundaries(self.verdicts)
        self._check(numbers, overruled)
        self.doubts = normalizing.doubtful(self.words, recipe.table) if recipe.normalize else {}
        self.standard = self._standard(numbers)
        self.places = list(self.standard)
        self.forms = word_types.count_types(self.spelled(len(self.places)))
        self.types = recipe.types(self.forms)
        self.folds = [form for form in self.forms if form != form.casefold()] if recipe.fold_case else []
        firsts = {word: number for number, word in reversed(list(enumerate(self.words)))}
        self.seen = [0, *accumulate(firsts[word] == number for number, word in enumerate(self.words))]  # types by token
        sizes = [1, len(self.tokens), len(self.verdicts), len(self.places), len(self.folds)]
        self.starts = list(accumulate(sizes))  # of the phases
        self.gold = self._against(gold)

    def _check(self, numbers: dict[int, int], overruled: dict[int, bool]) -> None:
        for start, rule in self.forced_rules.items():
            if start not in numbers or self.tokens[numbers[start]].rule != rule:
                raise InputError(say("error.fork_rule", rule=rule[:20], position=start))
        if not overruled.items() <= {(verdict.mark, verdict.ends) for verdict in self.verdicts}:
            raise InputError(say("error.fork_end"))

    def _standard(self, numbers: dict[int, int]) -> dict[int, str]:
        """The form that each doubtful token takes."""
        standard = {number: forms[0] for number, forms in self.doubts.items()}
        for start, form in self.forced_forms.items():
            if form not in self.doubts.get(numbers.get(start, -1), ()):
                raise InputError(say("error.fork_form", form=form[:20], position=start))
            standard[numbers[start]] = form
        return standard

    def spelled(self, normalized: int) -> list[str]:
        """The tokens, once the first few doubtful ones have their standard form."""
        words = self.words.copy()
        for number in self.places[:normalized]:
            words[number] = self.standard[number]
        return words

    def _against(self, gold: Sequence[str]) -> dict[int, Sequence[str]]:
        """For each token that the treebank does not have, the treebank's words that overlap it."""
        theirs, wrong = [0, *accumulate(map(len, gold))], dict[int, Sequence[str]]()
        for number, (start, end) in enumerate(pairwise([0, *accumulate(map(len, self.words))]) if gold else ()):
            overlapping = gold[bisect_right(theirs, start) - 1 : bisect_right(theirs, end - 1)]
            if list(overlapping) != [self.words[number]]:
                wrong[number] = overlapping
        return wrong

    @property
    def last(self) -> int:
        return self.starts[-1]

    def moment(self, step: int) -> Moment:
        phase = ("start", "cut", "end", "normal", "fold", "done")[bisect_right(self.starts, step)]
        return Moment(phase, *(min(max(step + 1 - start, 0), end - start) for start, end in pairwise(self.starts)))

    def counts(self, step: int) -> Counter[str]:
        """Each type with its count, as they stand after a step."""
        moment = self.moment(step)
        if not moment.folded:
            is_final = moment.cut == len(self.words) and moment.normalized == len(self.places)
            return self.forms if is_final else Counter(self.spelled(moment.normalized)[: moment.cut])
        done, counts = set(self.folds[: moment.folded]), Counter[str]()
        for form, count in self.forms.items():
            counts[form.casefold() if form in done else form] += count
        return counts

    def sentence(self, number: int) -> str:
        return " ".join("".join(self.spaced[self.bounds[number] : self.bounds[number + 1]]).split())


def _read(forks: Sequence[Fork]) -> tuple[dict[int, str], dict[int, bool], dict[int, str]]:
    """Forced rules, sentence ends and standard forms, each by the position in the text of its token."""
    rules, ends, forms = {}, {}, {}
    for fork in forks:
        match fork.change, fork.target, fork.value:
            case "rule", [int(position)], str(rule):
                rules[position] = rule
            case "ends", [int(position)], str(answer) if answer in ANSWERS:
                ends[position] = ANSWERS[answer]
            case "form", [int(position)], str(form):
                forms[position] = form
            case _:
                raise InputError(say("error.fork"))
    return rules, ends, forms

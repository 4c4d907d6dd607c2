"""Where each number comes from. A ref holds the words of its hypothesis."""

from __future__ import annotations

import math

from tui_nlp.engines.neural.decoding import Words
from tui_nlp.engines.neural.sampling import dart
from tui_nlp.engines.neural.search import per_token
from tui_nlp.lessons.decode import say
from tui_nlp.lessons.decode.models import Typed
from tui_nlp.lessons.decode.trace import Trace, tail, text_of, tidy
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

MOST_TERMS = 12  # of a sum that is written out
NAME_ROOM = 14


class Facts:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "entry" and isinstance(self.trace.source, Typed):
            return self.trace.source.entry(int(ref[1]), str(ref[2]))
        words = tuple(map(str, ref[1:]))
        fact = getattr(self, str(ref[0]))(words)
        return (
            self.trace.source.origin(fact, self.trace.plan.prompt + words[:-1], words[-1]) if ref[0] == "next" else fact
        )

    def next(self, words: Words) -> Fact:
        """P(last word | the others). `explain` adds its origin, which may mean reading the corpus."""
        trace, history = self.trace, self.trace.plan.prompt + words[:-1]
        name, p = f"P({tail(words[-1:])} | {tail(history, NAME_ROOM)})", trace.probability(words)
        fork = Fork(trace.first_step[words[:-1]], "probability", (text_of(history), words[-1]), p)
        return Fact(("next", *words), name, p, knob=Knob(name, fork) if isinstance(trace.source, Typed) else None)

    def path(self, words: Words) -> Fact:
        """The score of a hypothesis, as the tree shows it."""
        trace, name = self.trace, f"{'ln ' * self.trace.logs}P({tail(words, NAME_ROOM)})"
        if not words:
            return Fact(("path",), name, 0.0 if trace.logs else 1.0, note=say("why.start"))
        last = self.next(words).term()
        expression: Expression = apply("ln", last) if trace.logs else last
        if len(words) > 1:
            before = self._path_term(words[:-1])
            expression = before + expression if trace.logs else before * expression
        return Fact(("path", *words), name, self._path_term(words).value, expression)

    def _path_term(self, words: Words) -> Term:
        score, logs = self.trace.score(words), self.trace.logs
        return Term(
            score if logs else tidy(math.exp(score)), f"{'ln ' * logs}P({tail(words, NAME_ROOM)})", ("path", *words)
        )

    def log_of(self, words: Words) -> Expression:
        term = self._path_term(words)
        return term if self.trace.logs else apply("ln", term) if term.value else Term(self.trace.score(words))

    def mean(self, words: Words) -> Fact:
        value, length = per_token(self.trace.score(words), len(words)), Term(len(words), say("name.length"))
        return Fact(("mean", *words), say("name.mean"), value, self.log_of(words) / length, note=say("why.mean"))

    def power(self, words: Words) -> Expression:
        return self.next(words).term() ** (Term(1) / Term(self.trace.plan.sampler.temperature, "T"))

    def powers(self, words: Words) -> Fact:
        """The sum that temperature divides by, after these words."""
        p, names = self.trace.next_word(words), self.trace.vocabulary.words
        total = float((p ** (1 / self.trace.plan.sampler.temperature)).sum())
        fact = Fact(("powers", *words), "Z", total, note=say("why.powers"))
        if len(possible := p.nonzero()[0]) > MOST_TERMS:
            return fact
        return fact._replace(
            expression=apply("+", *(self.power((*words, names[n])) for n in possible)), rule="Σ P^(1/T)"
        )

    def tempered(self, words: Words) -> Fact:
        trace, name = self.trace, f"q({tail(words[-1:])})"
        value = float(trace.shaped(words[:-1]).tempered[trace.vocabulary.numbers[words[-1]]])
        fact = Fact(("tempered", *words), name, value)
        if not trace.plan.sampler.temperature or (total := self.powers(words[:-1])).value < 1e-300:  # type: ignore[operator]
            return fact._replace(note=say("why.frozen"))
        return fact._replace(expression=self.power(words) / total.term())

    def before_cut(self, words: Words) -> Term:
        whole = self.trace.plan.sampler.temperature == 1 and math.isclose(self.trace.next_word(words[:-1]).sum(), 1)
        return (self.next(words) if whole else self.tempered(words)).term()

    def mass(self, words: Words) -> Fact:
        """What the words that survive the cut hold between them."""
        shaped, names = self.trace.shaped(words), self.trace.vocabulary.words
        total = float(shaped.tempered[shaped.kept].sum())
        fact = Fact(("mass", *words), say("name.mass"), total, note=say("why.mass", count=len(shaped.kept)))
        if len(shaped.kept) > MOST_TERMS:
            return fact
        return fact._replace(expression=apply("+", *(self.before_cut((*words, names[n])) for n in shaped.kept)))

    def share(self, words: Words) -> Fact:
        """The chance that the last word is drawn."""
        shaped, name = self.trace.shaped(words[:-1]), say("name.share", word=tail(words[-1:]))
        found = shaped.shares[shaped.kept == self.trace.vocabulary.numbers[words[-1]]]
        if not len(found):
            return Fact(("share", *words), name, 0.0, note=say("why.cut"))
        return Fact(("share", *words), name, float(found[0]), self.before_cut(words) / self.mass(words[:-1]).term())

    def dart(self, words: Words) -> Fact:
        seed = self.trace.plan.seed
        return Fact(("dart", *words), say("name.dart"), dart(seed, len(words)), note=say("why.dart", seed=seed))

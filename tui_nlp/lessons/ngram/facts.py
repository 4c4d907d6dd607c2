"""Where a probability comes from, under each smoothing."""

from __future__ import annotations

from typing import Any

import numpy as np

from tui_nlp.engines.words.ngram_counts import Gram, followers
from tui_nlp.engines.words.ngram_model import distribution, entropy, likeliest, probabilities
from tui_nlp.engines.words.ngram_smoothing import counts_of_counts
from tui_nlp.language import subscript
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.tallies import Tallies, remembered
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply, evaluate

PARAMETERS = {"add-k": "k", "kneser-ney": "discount", "stupid-backoff": "factor"}
SYMBOLS = {"k": "k", "discount": "D", "factor": "α"}


def number(fact: Fact) -> Any:
    return fact.value


class Facts(Tallies):
    def knobs(self, step: int) -> list[Knob]:
        """The parameters of this smoothing."""
        found = [self.mix(length) for length in range(len(self.how.weights))]
        found += [self.parameter(PARAMETERS[self.how.method])] if self.how.method in PARAMETERS else []
        return [Knob(fact.name, fact.knob.fork._replace(step=step)) for fact in found if fact.knob]

    def parameter(self, name: str) -> Fact:
        value = getattr(self.how, name)
        knob = Knob(SYMBOLS[name], Fork(1, name, (), value))
        return Fact(("parameter", name), SYMBOLS[name], value, note=say(f"note.{name}"), knob=knob)

    def mix(self, length: int) -> Fact:
        name, value = f"λ{subscript(length)}", self.how.weights[length]
        knob = Knob(name, Fork(1, "weight", (length,), value))
        return Fact(("mix", length), name, value, note=say("note.mix", length=length), knob=knob)

    def uniform(self) -> Fact:
        size = self.vocabulary.size
        return Fact(("uniform",), "1/V", 1 / size, Term(1) / self.size().term(), exact=f"1/{size}")

    @remembered
    def p(self, *gram: int) -> Fact:
        """The last word's probability after the others."""
        method, value = self.how.method, float(probabilities(self.model, np.array(gram))[-1])
        symbol = "S" if method == "stupid-backoff" else "Pcont" if self.continues(gram) and self.order > 1 else "P"
        fact = Fact(("p", *gram), self.name(symbol, gram), value)
        if not self.vocabulary.outcomes[gram[-1]]:
            return fact._replace(note=say("note.closed"))
        if method == "loaded":
            return self._loaded(fact, gram)
        if method in ("mle", "add-k"):
            return self._added(fact, gram)
        if method == "interpolated":
            return self._mixed(fact, gram)
        if method == "stupid-backoff":
            return self._stupid(fact, gram)
        if not number(self.used_total(*gram[:-1])):
            note = say("note.unseen_context", context=self.spell(gram[:-1]))
            return fact._replace(expression=self.lower(gram).term(), note=note)
        kept, given = self._kept(gram), self._given(gram)
        if kept is not None and given is not None:
            return fact._replace(expression=kept + given, rule=self._kneser_ney_rule(gram))
        if "kneser-ney" in method and not any(self.learned.estimates[len(gram) - 1].discounts):
            fact = fact._replace(exact=f"{self.used(*gram).value}/{self.used_total(*gram[:-1]).value}")
        return fact._replace(expression=given if kept is None else kept)

    def lower(self, gram: Gram) -> Fact:
        is_uniform = len(gram) == 1 or self.how.method in ("mle", "add-k")
        return self.uniform() if is_uniform else self.p(*gram[1:])

    def _kneser_ney_rule(self, gram: Gram) -> str:
        return f"max(c − D, 0) / total + λ × {self.lower(gram).name}"

    def _loaded(self, fact: Fact, gram: Gram) -> Fact:
        if self.node(gram) >= 0:
            return fact._replace(note=say("note.loaded"))
        return fact._replace(expression=self.weight(*gram[:-1]).term() * self.p(*gram[1:]).term())

    def _added(self, fact: Fact, gram: Gram) -> Fact:
        count, total = self.count(*gram).term(), self.total(*gram[:-1]).term()
        if self.how.method == "add-k" and self.how.k:
            k = self.parameter("k").term()
            expression = (count + k) / (total + k * self.size().term())
            exact = "/".join(f"{evaluate(side):.0f}" for side in expression.operands) if self.how.k % 1 == 0 else ""
            return fact._replace(expression=expression, exact=exact)
        if total.value:
            return fact._replace(expression=count / total, exact=f"{count.value}/{total.value}")
        return fact._replace(expression=self.uniform().term(), note=say("note.undefined"))

    def _mixed(self, fact: Fact, gram: Gram) -> Fact:
        longest = self.order if self.is_whole(gram) else len(gram)
        lengths = [length for length in range(1, longest + 1) if number(self.total(*gram[-length:-1]))]
        parts = {0: self.uniform()} | {length: self.ratio(*gram[-length:]) for length in lengths}
        weights = {length: self.mix(length).term() for length in reversed(parts) if self.how.weights[length]}
        if not weights:
            return fact._replace(expression=parts[lengths[-1]].term())
        mixture = apply("+", *(weight * parts[length].term() for length, weight in weights.items()))
        if len(lengths) == self.order:
            return fact._replace(expression=mixture, rule="Σ λ × f")
        return fact._replace(expression=mixture / self.mix_sum(lengths[-1]).term(), rule="Σ λ × f / Σ λ")

    def mix_sum(self, longest: int) -> Fact:
        total = apply("+", *(self.mix(length).term() for length in range(longest + 1)))
        return Fact(("mix_sum", longest), "Σ λ", evaluate(total), total, note=say("note.mix_sum"))

    def _stupid(self, fact: Fact, gram: Gram) -> Fact:
        seen = next(gram[start:] for start in range(len(gram)) if self.node(gram[start:]) >= 0)
        ratio, dropped = self.ratio(*seen).term(), 0 if self.is_whole(seen) else self.order - len(seen)
        factor: Expression = self.parameter("factor").term()
        return fact._replace(expression=(factor**dropped if dropped > 1 else factor) * ratio if dropped else ratio)

    def _kept(self, gram: Gram) -> Expression | None:
        """What an n-gram keeps of its own count, in a context that was seen."""
        method, count, total = self.how.method, self.used(*gram).term(), self.used_total(*gram[:-1]).term()
        assert isinstance(count.value, int)
        if "kneser-ney" in method:
            is_discounted = count.value and any(self.learned.estimates[len(gram) - 1].discounts)
            return (count - self.discount(len(gram), count.value).term() if is_discounted else count) / total
        if not count.value:
            return None
        if method == "add-k":
            return count / (total + self.parameter("k").term() * self.size().term())
        if method == "interpolated":
            return (Term(1) - self.weight(*gram[:-1]).term()) * self.ratio(*gram).term()
        if method != "katz" or not number(self.weight(*gram[:-1])):
            return count / total
        estimate = self.learned.estimates[len(gram) - 1]
        if estimate.totals[self.node(gram[:-1])] > number(self.total(*gram[:-1])):
            return count / (total + 1)
        if estimate.guessed:
            return (count - self.parameter("discount").term()) / total
        return self.share(len(gram), count.value).term() * count / total

    def _given(self, gram: Gram) -> Expression | None:
        """What it gets of the probability that was freed."""
        method, is_seen = self.how.method, bool(number(self.count(*gram)))
        if method == "stupid-backoff":
            return None if is_seen else self.p(*gram).expression
        if (method == "katz" and is_seen) or (is_seen and not number(self.weight(*gram[:-1]))):
            return None
        return self.weight(*gram[:-1]).term() * self.lower(gram).term()

    @remembered
    def kept(self, *gram: int) -> Fact:
        expression = self._kept(gram) if number(self.total(*gram[:-1])) else None
        value, note = evaluate(expression) if expression else 0.0, "" if expression else say("note.keeps_nothing")
        return Fact(("kept", *gram), say("name.kept", word=self.spell(gram[-1:])), value, expression, note=note)

    @remembered
    def given(self, *gram: int) -> Fact:
        expression = self._given(gram)
        value, note = evaluate(expression) if expression else 0.0, "" if expression else say("note.gets_nothing")
        return Fact(("given", *gram), say("name.given", word=self.spell(gram[-1:])), value, expression, note=note)

    @remembered
    def weight(self, *context: int) -> Fact:
        """What the shorter context is multiplied by."""
        method, node = self.how.method, self.node(context)
        name = ("α" if method in ("katz", "loaded") else "λ") + f"({self.spell(context)})" * bool(context)
        weights = self.learned.estimates[len(context)].weight if self.learned.counted else None
        weights = self.model.backoff[len(context) - 1] if weights is None else weights
        fact = Fact(("weight", *context), name, float(weights[node]) if node >= 0 else 1.0)
        if method == "loaded" and node >= 0:
            return fact._replace(note=say("note.loaded"))
        if node < 0 or not (total := self.used_total(*context).term()).value:
            return fact._replace(note=say("note.unseen_context", context=self.spell(context)))
        if not fact.value or method == "stupid-backoff":
            return fact._replace(note=say("note.nothing_freed"))
        if method == "add-k":
            added = self.parameter("k").term() * self.size().term()
            return fact._replace(expression=added / (total + added))
        if method == "interpolated":
            below = self.mix_sum(len(context)).term()
            is_whole = self.is_whole((*context, 1))
            return fact._replace(expression=below if is_whole else below / self.mix_sum(len(context) + 1).term())
        if method == "katz":
            return fact._replace(expression=self.freed(*context).term() / self.unseen(*context).term())
        classes = range(1, len(self.learned.estimates[len(context)].discounts) + 1)
        taken = [self.discount(len(context) + 1, c).term() * self.kinds(c, *context).term() for c in classes]
        rule = "Σ D(c) × words(c) / total" if len(taken) > 1 else ""
        return fact._replace(expression=(apply("+", *taken) if rule else taken[0]) / total, rule=rule)

    def kinds(self, times: int, *context: int) -> Fact:
        """How many words follow a context with one size of discount."""
        estimate = self.learned.estimates[len(context)]
        found = counts_of_counts(estimate.counts[followers(self.model.keys, context)[0]])
        is_last = times == len(estimate.discounts)
        value, label = int(found[times:].sum() if is_last else found[times]), f"{times}{'+' * is_last}"
        name = f"N{subscript(times)}{'₊' * is_last}({' '.join([*self.spell(context).split(), '·'])})"
        return Fact(("kinds", times, *context), name, value, note=say("note.kinds", times=label))

    def freed(self, *context: int) -> Fact:
        nodes, _ = followers(self.model.keys, context)
        estimate = self.learned.estimates[len(context)]
        kept = Term(float(estimate.probability[nodes] @ (estimate.counts[nodes] > 0)), say("name.all_kept"))
        return Fact(("freed", *context), say("name.freed"), evaluate(Term(1) - kept), Term(1) - kept)

    def unseen(self, *context: int) -> Fact:
        nodes, words = followers(self.model.keys, context)
        lower = distribution(self.model, context[1:]) if context else self.vocabulary.outcomes / self.vocabulary.size
        seen = Term(float(lower[words] @ (self.counted.levels[len(context)].counts[nodes] > 0)), say("name.seen_below"))
        name, left = say("name.unseen_below"), Term(1) - seen
        return Fact(("unseen", *context), name, evaluate(left), left, note=say("note.unseen_below"))

    def discount(self, length: int, times: int) -> Fact:
        if self.how.method == "kneser-ney":
            return self.parameter("discount")
        estimate, times = self.learned.estimates[length - 1], min(times, 3)
        fact = Fact(
            ("discount", length, times), f"D{subscript(times)}{'₊' * (times == 3)}", estimate.discounts[times - 1]
        )
        if estimate.guessed:
            return fact._replace(note=say("note.usual_discount"))
        one, two, this, following = (self.frequency(length, r).term() for r in (1, 2, times, times + 1))
        expression = Term(times) - Term(times + 1) * (one / (one + Term(2) * two)) * following / this
        return fact._replace(expression=expression, rule="r − (r + 1) × Y × N(r + 1) / N(r)", note=say("note.y"))

    def turing(self, length: int, times: int) -> Fact:
        this, following = (self.frequency(length, r).term() for r in (times, times + 1))
        ref, name, expression = ("turing", length, times), f"{times}*", Term(times + 1) * following / this
        if not this.value:
            return Fact(ref, name, 0.0, note=say("note.no_turing", times=times))
        return Fact(ref, name, evaluate(expression), expression, rule="(r + 1) × N(r + 1) / N(r)")

    def share(self, length: int, times: int) -> Fact:
        shares = self.learned.estimates[length - 1].discounts
        ref, name, top = ("share", length, times), f"d({times})", len(shares)
        if times > top:
            return Fact(ref, name, 1.0, note=say("note.trusted", top=top))
        tail = Term(top + 1) * self.frequency(length, top + 1).term() / self.frequency(length, 1).term()
        expression = (self.turing(length, times).term() / times - tail) / (Term(1) - tail)
        return Fact(ref, name, shares[times - 1], expression, "(r*/r − t) / (1 − t)", say("note.tail", top=top + 1))

    def entropy(self, *context: int) -> Fact:
        p = distribution(self.model, context)
        words = likeliest(p, 3)
        terms = [self.p(*context, word).term() for word in words.tolist()]
        rest = Term(entropy(np.delete(p, words)), say("name.others"))
        expression = apply("+", *(term * -apply("log₂", term) for term in terms), rest)
        return Fact(("entropy", *context), "H", entropy(p), expression, "Σ P × −log₂ P", say("note.entropy"))

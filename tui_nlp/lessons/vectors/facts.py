"""Why each number is what it is: from a cosine to the weights, from a weight to the counts, and on to the corpus."""

from __future__ import annotations

import math

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.sparse import from_dense
from tui_nlp.engines.meaning.weighting import term_frequency
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.geometry import MOST_TERMS, Geometry
from tui_nlp.lessons.vectors.model import SEARCH, Model
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

TF_RULES = {"log": "log₁₀(count + 1)", "raw": "count", "relative": "count / length", "binary": "1 or 0"}
TF_RULES |= {"sublinear": "1 + ln(count)"}
IDF_RULES = {"log": "log₁₀(N / df)", "smooth": "ln((1 + N) / (1 + df)) + 1", "plus-one": "log₁₀(N / (df + 1))"}
IDF_RULES |= {"none": "1"}


def whole(value: float) -> float:
    """A count as an integer, where it is one."""
    return int(value) if value == int(value) else float(value)


def log10(operand: Expression) -> Expression:
    return apply("log₁₀", operand)


class Facts(Geometry):
    def __init__(self, model: Model) -> None:
        self.model, self.space, self.source, self.recipe = model, model.space, model.source, model.space.recipe

    def row(self, kind: str, vector: int) -> Floats:
        return self.model.row(kind, vector)

    def name(self, vector: int, width: int = 16) -> str:
        return "q" if vector == SEARCH else short(self.source.names[vector], width)

    def word(self, dimension: int, width: int = 12) -> str:
        return short(self.source.dimensions[dimension], width)

    def _cell(self, vector: int, dimension: int) -> str:
        pair = self.name(vector), self.word(dimension)
        return ", ".join(pair[:: -1 if self.model.method == "tf-idf" else 1])

    def count_knob(self, vector: int, dimension: int, step: int = 0) -> Knob | None:
        if vector == SEARCH:
            return None
        target = (self.source.names[vector], self.source.dimensions[dimension])
        count = whole(self.model.row("counts", vector)[dimension])
        fork = Fork(step, "count", target[:: -1 if self.model.method == "tf-idf" else 1], count)
        return Knob(f"count({self._cell(vector, dimension)})", fork)

    def parameter_knob(self, name: str, step: int = 0) -> Knob:
        return Knob(say(f"knob.{name}"), Fork(step, name, (), float(getattr(self.recipe, name))))

    def parameter(self, name: str) -> Fact:
        symbol, value = "k" if name == "add_k" else "α", whole(getattr(self.recipe, name))
        return Fact(("parameter", name), symbol, value, note=say(f"option.{name}"), knob=self.parameter_knob(name))

    def count(self, vector: int, dimension: int, with_lines: bool = True) -> Fact:
        value = whole(self.model.row("counts", vector)[dimension])
        fact = Fact(("count", vector, dimension), f"count({self._cell(vector, dimension)})", value)
        if vector == SEARCH:
            return fact._replace(note=say("why.typed"))
        if any(change[:2] == (vector, dimension) for change in self.recipe.recounted):
            note = say("why.recounted", original=whole(self.source.counts.row(vector)[dimension]))
        elif self.source.prose or self.model.method == "one-hot":
            note = say(f"why.count.{self.model.method}", window=self.source.window)
        else:
            note = say("why.given")
        evidence = self.source.evidence(vector, dimension) if with_lines else ()
        return fact._replace(note=note, evidence=evidence, knob=self.count_knob(vector, dimension))

    def _count(self, vector: int, dimension: int) -> Term:
        return self.count(vector, dimension, with_lines=False).term()

    def size(self, vector: int, skip: int = 0) -> Fact:
        """All the counts of one vector."""
        shown, rest, total = self._sum(("size", vector), self.model.row("counts", vector), skip)
        expression = apply("+", *(self._count(vector, dimension) for dimension in shown), *rest) if shown else Term(0)
        name = say("name.rest") if skip else f"Σ({self.name(vector)})"
        return Fact(("size", vector, skip), name, whole(total), expression, "Σ count")

    def stored(self) -> Fact:
        counts = self.space.counts
        cells = Term(counts.height, say("name.vectors")) * Term(counts.width, say("name.dimensions"))
        share = Term(len(counts.values), say("name.filled")) / cells
        return Fact(("stored",), say("name.density"), len(counts.values) / (counts.height * counts.width), share)

    def documents(self) -> Fact:
        note = say("why.given" if self.recipe.collection_size else "why.documents")
        return Fact(("documents",), "N", self.space.size, note=note)

    def df(self, term: int, with_lines: bool = True) -> Fact:
        given = bool(self.recipe.document_frequency)
        evidence = self.source.holders(term) if with_lines and not given else ()
        note = say("why.df_given" if given else "why.df", term=self.word(term))
        return Fact(("df", term), f"df({self.word(term)})", whole(self.space.df[term]), note=note, evidence=evidence)

    def idf(self, term: int) -> Fact:
        variant, size, df = self.recipe.idf, self.documents().term(), self.df(term, with_lines=False).term()
        fact = Fact(("idf", term), f"idf({self.word(term)})", float(self.space.idf[term]), rule=IDF_RULES[variant])
        if variant == "none" or (variant == "log" and not df.value):
            return fact._replace(rule="", note=say("why.no_idf" if variant == "none" else "why.nowhere"))
        if variant == "smooth":
            return fact._replace(expression=apply("ln", (Term(1) + size) / (Term(1) + df)) + 1)
        return fact._replace(expression=log10(size / (df + 1 if variant == "plus-one" else df)))

    def tf_of(self, vector: int) -> Floats:
        counts = from_dense([self.model.row("counts", vector)])
        return counts._replace(values=term_frequency(counts, self.recipe.tf)).row(0)

    def tf(self, vector: int, term: int) -> Fact:
        variant, count = self.recipe.tf, self._count(vector, term)
        fact = Fact(("tf", vector, term), f"tf({self._cell(vector, term)})", float(self.tf_of(vector)[term]))
        if variant == "log":
            return fact._replace(expression=log10(count + 1))
        if variant == "raw" or not count.value:
            return fact._replace(expression=count)
        if variant == "relative":
            return fact._replace(expression=count / self.size(vector).term())
        if variant == "binary":
            return fact._replace(expression=apply("/", count, count), rule="1", note=say("why.binary"))
        return fact._replace(expression=Term(1) + apply("ln", count))

    def _smoothed(self, raw: Term, cells: int) -> Expression:
        k = self.parameter("add_k").term()
        return raw if not k.value else raw + (k if cells == 1 else k * cells)

    def total(self) -> Fact:
        counts, margins = self.space.counts, self.space.margins
        fact = Fact(("total",), "N", whole(self.space.total), note=say("why.total"))
        if counts.height > MOST_TERMS * 2:
            return fact
        rows = (Term(whole(margins.words[v]), f"Σ({self.name(v)})", ("word_total", v)) for v in range(counts.height))
        return fact._replace(expression=apply("+", *rows), rule="Σ (count + k)" if self.recipe.add_k else "Σ count")

    def word_total(self, vector: int) -> Fact:
        fact = self.size(vector)
        if self.recipe.add_k:
            expression = self._smoothed(fact.term(), self.space.counts.width)
            fact = Fact((), f"Σ′({self.name(vector)})", whole(self.space.margins.words[vector]), expression)
        return fact._replace(ref=("word_total", vector))

    def context_total(self, context: int) -> Fact:
        counts, value = self.space.counts, whole(self.space.margins.contexts[context])
        fact = Fact(("context_total", context), f"Σ({self.word(context)})", value, note=say("why.context_total"))
        if counts.height > MOST_TERMS * 2:
            return fact
        cells = [self._count(vector, context) for vector in range(counts.height)]
        added = [self.parameter("add_k").term() * counts.height] if self.recipe.add_k else []
        return fact._replace(expression=apply("+", *cells, *added), rule="Σ (count + k)" if added else "Σ count")

    def _share(self, ref: Ref, name: Text, part: Expression, count: float) -> Fact:
        total = Term(whole(self.space.total), "N", ("total",))
        if not total.value:
            return Fact(ref, name, 0.0, note=say("why.nothing"))
        exact = f"{whole(count)}/{total.value}" if isinstance(whole(count) + whole(self.space.total), int) else ""
        return Fact(ref, name, count / self.space.total, part / total, exact=exact)

    def joint(self, word: int, context: int) -> Fact:
        count = float(self.model.row("counts", word)[context]) + self.recipe.add_k
        part = self._smoothed(self._count(word, context), 1)
        return self._share(("joint", word, context), f"P({self._cell(word, context)})", part, count)

    def p_word(self, word: int) -> Fact:
        count = float(self.space.margins.words[word])
        part = Term(whole(count), f"Σ({self.name(word)})", ("word_total", word))
        return self._share(("p_word", word), f"P({self.name(word)})", part, count)

    def p_context(self, context: int) -> Fact:
        margins, part, ref = self.space.margins, self.context_total(context).term(), ("p_context", context)
        if self.recipe.context_power == 1 or not self.space.total:
            return self._share(ref, f"P({self.word(context)})", part, float(margins.contexts[context]))
        expression = part ** self.parameter("context_power").term() / self.flattened().term()
        return Fact(ref, f"Pα({self.word(context)})", float(margins.context_probability[context]), expression)

    def flattened(self) -> Fact:
        totals, power = self.space.margins.contexts, self.parameter("context_power").term()
        fact = Fact(("flattened",), "Z", float((totals**self.recipe.context_power).sum()), note=say("why.flattened"))
        if len(totals) > MOST_TERMS * 2:
            return fact
        parts = (self.context_total(context).term() ** power for context in range(len(totals)))
        return fact._replace(expression=apply("+", *parts), rule="Σ Σ(c)^α")

    def expected_of(self, word: int, context: int) -> float:
        return float(self.space.margins.words[word] * self.space.margins.context_probability[context])

    def expected(self, word: int, context: int) -> Fact:
        expression = self.total().term() * self.p_word(word).term() * self.p_context(context).term()
        name, value = say("name.expected"), self.expected_of(word, context)
        return Fact(("expected", word, context), name, value, expression, note=say("why.expected"))

    def ratio(self, word: int, context: int) -> Expression:
        return self.joint(word, context).term() / (self.p_word(word).term() * self.p_context(context).term())

    def pmi_of(self, word: int, context: int) -> float:
        seen = float(self.model.row("counts", word)[context]) + self.recipe.add_k
        return math.log2(seen / self.expected_of(word, context)) if seen else -math.inf

    def pmi(self, word: int, context: int) -> Fact:
        fact = Fact(("pmi", word, context), f"PMI({self._cell(word, context)})", self.pmi_of(word, context))
        if not self.expected_of(word, context):
            return fact._replace(note=say("why.nothing"))
        return fact._replace(expression=apply("log₂", self.ratio(word, context)))

    def weight(self, vector: int, dimension: int) -> Fact:
        ref, value = ("weight", vector, dimension), float(self.model.row("weights", vector)[dimension])
        if self.model.method == "one-hot":
            return self.count(vector, dimension)._replace(ref=ref)
        if self.model.method == "tf-idf":
            expression = self.tf(vector, dimension).term() * self.idf(dimension).term()
            return Fact(ref, f"w({self._cell(vector, dimension)})", value, expression, "tf × idf")
        name, pmi = f"PPMI({self._cell(vector, dimension)})", self.pmi(vector, dimension)
        rule = "max(0, log₂(P(w, c) / (P(w) × P(c))))" if pmi.expression else ""
        return Fact(ref, name, value, apply("max", 0, pmi.expression or pmi.term()), rule)

    def entry(self, kind: str, vector: int, dimension: int) -> Term:
        if kind == "counts":
            return self._count(vector, dimension)
        value = float(self.model.row(kind, vector)[dimension])
        return Term(value, f"w({self._cell(vector, dimension)})", ("weight", vector, dimension))

    def summed(self, document: int) -> Fact:
        """The score of a search that only adds up weights."""
        weights = [self.entry("weights", document, term) for term in dict.fromkeys(self.model.query.terms)]
        name, value = f"Σ w({self.name(document)})", float(self.model.summed[document])
        return Fact(("summed", document), name, value, apply("+", *weights), say("view.summed_rule"))

"""The pictures: the training lines being counted, and then the balance."""

from __future__ import annotations

import math

from tui_nlp.language import format_number
from tui_nlp.lessons.classifying.panels import chance_bars, signed
from tui_nlp.lessons.naive_bayes import say
from tui_nlp.lessons.naive_bayes.weighing import Weighing
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table, TokenLine, Tokens

LONGEST_FRACTION = 6  # characters; beyond it a decimal is easier to read
SHOWN_WORDS = 40  # of a training line


def figure(weighing: Weighing, ref: Ref, role: Role = Role.PLAIN) -> Cell:
    fact = weighing.explain(ref)
    if 0 < len(fact.exact) <= LONGEST_FRACTION:
        return Cell(fact.exact, role, ref)
    assert isinstance(fact.value, int | float)
    return Cell(format_number(fact.value, 3), role, ref)


def training_lines(weighing: Weighing, label: int | None = None, feature: int = -1) -> list[Tokens]:
    """The training texts with one class's labels or one feature lit. Of a long file, only those that hold it."""
    corpus = weighing.source.corpus
    if corpus is None:
        return []
    word = weighing.scheme.vocabulary[feature] if feature >= 0 else None
    narrowed = word is not None and len(corpus.labels) > 12
    texts = corpus.holding(feature) if narrowed else range(len(corpus.labels))

    def line(row: int) -> TokenLine:
        text = int(texts[row])
        words, own = corpus.words(text), int(corpus.labels[text])
        hit = words.index(word) if word in words else 0
        start = max(hit - SHOWN_WORDS // 2, 0)
        cells = [Cell(found, Role.READ if found == word else Role.PLAIN) for found in words[start:][:SHOWN_WORDS]]
        name = weighing.scheme.cell(own)._replace(role=Role.READ if own == label else Role.PLAIN)
        return TokenLine(name, cells, hit - start)

    title = say("panel.holding", word=word) if narrowed else say("panel.training")
    height = min(len(corpus.labels), 6)
    return [
        Tokens(title, Lazy(len(texts), line), width=40, height=height, most_width=90, most_height=len(corpus.labels))
    ]


def class_table(weighing: Weighing, step: int) -> Table:
    """Texts, priors and totals by class, as far as `step` has worked them out."""

    def row(label: int) -> list[Cell]:
        def role(due: int, now: Role = Role.ACTIVE) -> Role:
            return Role.PENDING if step < due else now if step == due else Role.PLAIN

        totals = weighing.totals_step
        roles = {"texts": role(label + 1, Role.READ), "prior": role(label + 1), "tokens": role(totals)}
        cells = [figure(weighing, (kind, label), shown) for kind, shown in roles.items()]
        return [
            *cells,
            figure(weighing, ("vocabulary",), role(totals)),
            figure(weighing, ("denominator", label), role(totals)),
        ]

    count = len(weighing.classes)
    columns = [Cell(say(f"column.{name}")) for name in ("texts", "prior", "tokens", "vocabulary", "denominator")]
    focus = (min(max(step - 1, 0), count - 1), 0)
    return Table(say("panel.classes"), columns, Lazy(count, weighing.scheme.cell), Lazy(count, row), focus, width=7)


def text_line(weighing: Weighing) -> Tokens:
    cells = Lazy(len(weighing.words), lambda at: Cell(weighing.words[at]))
    return Tokens("", [TokenLine(Cell(say("panel.text"), Role.MUTED), cells)])


def counting(weighing: Weighing, step: int) -> Picture:
    label = step - 1 if step < weighing.totals_step else None
    return Column(class_table(weighing, step), *training_lines(weighing, label), text_line(weighing))


def balance(weighing: Weighing, now: int, active: bool) -> Bars:
    """A row for the priors and one for each word. The bar is the sum of the pushes so far."""
    sides = weighing.left, weighing.right

    def row(time: int) -> Bar:
        word = weighing.words[time - 1] if time else say("panel.prior")
        if time > now:
            return Bar([Cell(word, Role.MUTED)], 0)
        value, lit = float(weighing.balance[time]), active and time == now
        tint, fate = sides[value > 0], weighing.fates[time - 1] if time else "counted"
        total = Cell(signed(value), Role.ACTIVE if lit else Role.PLAIN, ("balance", time))
        if fate != "counted":
            name = Cell(word, Role.WRONG if fate == "ignored" else Role.ACTIVE if lit else Role.MUTED)
            return Bar([name, Cell(), Cell(), Cell(say(f"fate.{fate}"), Role.MUTED), total], value, tint=tint)
        feature, cells = weighing.features[time - 1] if time else -1, []
        for side in sides:
            changed = (side, feature) in weighing.classifier.changed if time else weighing.classifier.priors_changed
            role = Role.AT_RISK if changed else Role.READ if lit else Role.PLAIN
            cells.append(figure(weighing, ("likelihood", feature, side) if time else ("prior", side), role))
        push = weighing.push(time)
        tipped = Cell(signed(push), ref=("push", time), tint=sides[push > 0] if push and not math.isnan(push) else None)
        return Bar([Cell(word, Role.ACTIVE if lit else Role.PLAIN), *cells, tipped, total], value, tint=tint)

    names = [weighing.classes[side] for side in sides]
    columns = [
        "",
        *(f"P(w|{name})" if len(name) < 6 else name for name in names),
        say("column.push"),
        say("column.sum"),
    ]
    title = say("panel.balance" if len(weighing.classes) == 2 else "panel.best_two")
    return Bars(
        title,
        Lazy(weighing.end + 1, row),
        columns,
        weighing.reach,
        now,
        widths=(6, 7, 7, 7, 6),
        note_width=0,
        sides=[weighing.scheme.cell(side) for side in sides],
    )


def count_table(weighing: Weighing, time: int) -> Table:
    """The counts behind the word just weighed, or at the end each class's whole score."""
    feature, count = weighing.features[time - 1] if 0 < time <= weighing.end else -1, len(weighing.classes)
    if time > weighing.end:
        kinds = ("joint", "score") if weighing.is_short else ("score",)
        columns = [Cell(say(f"column.{kind}")) for kind in kinds]
        rows = Lazy(count, lambda label: [figure(weighing, (kind, weighing.end, label)) for kind in kinds])
    else:
        columns = [Cell(say(f"column.{kind}")) for kind in ("count", "denominator")]
        rows = Lazy(
            count,
            lambda label: [
                figure(weighing, ("count", feature, label)) if feature >= 0 else Cell("–", Role.MUTED),
                figure(weighing, ("denominator", label)),
            ],
        )
    return Table("", columns, Lazy(count, weighing.scheme.cell), rows, width=13 if len(columns) > 1 else 28)


def tipping(weighing: Weighing, time: int) -> Picture:
    """The balance after `time` words; one more is the verdict."""
    done, now = time > weighing.end, min(time, weighing.end)
    chances = chance_bars(
        say("panel.posterior"),
        weighing.classes,
        weighing.chances[now].tolist(),
        lambda label: ("posterior", now, label),
        weighing.label if done else None,
    )
    lines = training_lines(weighing, feature=-1 if done or not now else weighing.features[now - 1])
    return Column(balance(weighing, now, not done), Row(count_table(weighing, time), chances), *map(Extra, lines))

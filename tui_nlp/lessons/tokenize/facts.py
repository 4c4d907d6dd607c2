"""What each step says, and where its numbers come from."""

from __future__ import annotations

from tui_nlp.engines.words import split, word_types
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.tokenize import say
from tui_nlp.lessons.tokenize.passage import Passage
from tui_nlp.lessons.tokenize.pieces import WIDEST_TOKEN
from tui_nlp.steps.formula import Evidence, Fact, Term
from tui_nlp.steps.views import Lazy, Ref

CONTEXT = 12  # tokens on each side of one that was counted


def narration(passage: Passage, step: int) -> Text:
    moment = passage.moment(step)
    match moment.phase:
        case "start":
            return say("step.start", count=len(passage.text.split()))
        case "cut":
            return _cut(passage, moment.cut - 1)
        case "end":
            return _end(passage, moment.judged - 1)
        case "normal":
            return _normal(passage, step)
        case "fold":
            form = passage.folds[moment.folded - 1]
            joins = len(passage.counts(step)) < len(passage.counts(step - 1))
            return say("step.fold_joins" if joins else "step.fold", form=short(form), folded=short(form.casefold()))
    sizes = {"tokens": len(passage.tokens), "types": len(passage.types), "sentences": len(passage.bounds) - 1}
    return say("step.done", **sizes)


def _both(first: Text, second: Text) -> Text:
    return say("step.and", first=first, second=second)


def _cut(passage: Passage, number: int) -> Text:
    token, word = passage.tokens[number], short(passage.words[number], WIDEST_TOKEN)
    offers = split.offers(passage.text, token.start, passage.recipe.rules)
    usual = next(iter(offers))
    if token.rule != usual:
        due = short(offers[usual], WIDEST_TOKEN)
        return say("step.forced_rule", rule=say(f"rule.{token.rule}"), token=word, usual=due)
    is_host = token.rule == "clitic" and not any(mark in token.text for mark in "'’")
    said = say("cut.host" if is_host else f"cut.{token.rule}", token=word)
    if number in passage.gold:
        return _both(said, say("step.gold", words=short(" ".join(passage.gold[number]), 30)))
    if passage.seen[number + 1] == passage.seen[number]:
        return _both(said, say("step.seen"))
    return said


def _end(passage: Passage, number: int) -> Text:
    verdict = passage.verdicts[number]
    mark = short(passage.words[verdict.mark])
    if verdict.end == len(passage.words):
        return say("end.last")
    if passage.tokens[verdict.mark].start in passage.forced_ends:
        return say("end.forced_yes" if verdict.ends else "end.forced_no", mark=mark)
    return say(f"end.{verdict.reason}", mark=mark, next=short(passage.words[verdict.end]))


def _normal(passage: Passage, step: int) -> Text:
    number = passage.places[passage.moment(step).normalized - 1]
    token, form, forms = passage.words[number], passage.standard[number], passage.doubts[number]
    plain = token.lower().replace("’", "'")
    key = "forced" if form != forms[0] else "listed" if token in passage.recipe.table else "spelled"
    if key == "spelled" and plain in ("'s", "'d"):
        key = "possessive" if form == "'s" else "guessed"
    before = short(passage.words[number - 1]) if number else ""
    said = say(f"normal.{key}", token=short(token), form=short(form), before=before)
    return _both(said, say("normal.fewer")) if len(passage.counts(step)) < len(passage.counts(step - 1)) else said


def types_fact(passage: Passage, step: int) -> Fact:
    """The number of types after a step, from the number before it."""
    ref, moment = ("types", step), passage.moment(step)
    if moment.phase == "start":
        return Fact(ref, say("name.types"), 0, note=say("fact.nothing_yet"))
    if moment.phase in ("end", "done"):  # the number is that of the last step which could change it
        is_unchanged = moment.phase == "end" or not (passage.folds or passage.places)
        return types_fact(passage, moment.cut if is_unchanged else step - 1)._replace(ref=ref)
    if moment.phase == "cut":
        before, now = passage.seen[step - 1 : step + 1]
        expression = Term(before, say("name.before"), ("types", step - 1)) + Term(now - before, say("name.new"))
    else:
        before, now = len(passage.counts(step - 1)), len(passage.counts(step))
        earlier = Term(before, say("name.before"), ("types", step - 1))
        change = Term(abs(now - before), say("name.new" if now > before else "name.merged"))
        expression = earlier + change if now > before else earlier - change
    return Fact(ref, say("name.types"), now, expression, note=narration(passage, step))


def ratio_fact(passage: Passage) -> Fact:
    types = Term(len(passage.types), say("name.types"), ("types", passage.last))
    ratio = types / Term(len(passage.tokens), say("name.tokens"), ("tokens",))
    return Fact(
        ("ratio",), say("name.ratio"), word_types.type_token_ratio(passage.types), ratio, note=say("fact.ratio")
    )


def _count_fact(passage: Passage, step: int, name: str) -> Fact:
    moment = passage.moment(step)
    done = set(passage.folds[: moment.folded])
    words = passage.spelled(moment.normalized)[: moment.cut]
    places = [number for number, word in enumerate(words) if name == (word.casefold() if word in done else word)]

    def evidence(index: int) -> Evidence:
        place, first = places[index], max(places[index] - CONTEXT, 0)
        line = passage.text.count("\n", 0, passage.tokens[place].start) // (1 + passage.recipe.lines) + 1
        return Evidence(line, passage.words[first : place + CONTEXT + 1], [place - first])

    return Fact(
        ("count", step, name), say("name.count", type=short(name)), len(places), evidence=Lazy(len(places), evidence)
    )


def explain(passage: Passage, ref: Ref) -> Fact:
    match ref:
        case ("token", int(number)):
            name = say("name.token", number=number + 1)
            return Fact(ref, name, f"“{short(passage.words[number], 40)}”", note=_cut(passage, number))
        case ("types", int(step)):
            return types_fact(passage, step)
        case ("count", int(step), str(name)):
            return _count_fact(passage, step, name)
        case ("tokens",):
            return Fact(ref, say("name.tokens"), len(passage.tokens), note=say("fact.tokens"))
        case ("chunks",):
            return Fact(ref, say("name.chunks"), len(passage.text.split()), note=say("fact.chunks"))
        case ("sentences",):
            marks = Term(len(passage.verdicts), say("name.marks"))
            passed = Term(sum(not verdict.ends for verdict in passage.verdicts), say("name.passed"))
            return Fact(ref, say("name.sentences"), len(passage.bounds) - 1, marks - passed, note=say("fact.sentences"))
    return ratio_fact(passage)

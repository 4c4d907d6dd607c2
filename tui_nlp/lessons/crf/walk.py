"""The steps through one sentence: features, a path's score, Z, marginals, counts, Viterbi, entities and the HMM."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.sequences import crf, forward, viterbi
from tui_nlp.engines.sequences.entities import are_entity_tags, entities_of, find_entities
from tui_nlp.engines.sequences.tagger import Tagger
from tui_nlp.language import Text
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.chain import START
from tui_nlp.lessons.crf.facts import Facts, abridged
from tui_nlp.lessons.crf.models import parts_of
from tui_nlp.lessons.crf.panels import Panels
from tui_nlp.lessons.crf.subject import Subject
from tui_nlp.lessons.trellis import narration as trellis_narration
from tui_nlp.lessons.trellis import picture as trellis
from tui_nlp.lessons.trellis.lattice import FEW_STATES, leaders
from tui_nlp.lessons.trellis.narration import joined
from tui_nlp.lessons.trellis.run import cell_decision
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Arrow, Column, Extra, Picture, Role, Row

MOST_KNOBS = 6
MOST_TAGS_SPELLED = 8


class Moment(NamedTuple):
    phase: str  # a method of `Walk`
    t: int = 0
    tag: int | None = None  # None where a step takes a whole column


def plan(subject: Subject) -> list[Moment]:
    """It depends on no weight, so the number of steps is known before training."""
    words, tags, gold = range(len(subject.sentence.words)), subject.tags, subject.sentence.gold
    cells: Sequence[int | None] = range(len(tags)) if len(tags) <= FEW_STATES else [None]
    moments = [Moment("start"), *(Moment("score", t) for t in words), Moment("path")]
    moments += [Moment("alpha", t, tag) for t in words for tag in cells] + [Moment("total")]
    moments += [Moment("beta", t, tag) for t in words[-2::-1] for tag in cells] + [Moment("marginal")]
    moments += [Moment("counts", t) for t in words] if gold and set(gold) <= set(tags) else []
    moments += [Moment("delta", t, tag) for t in words for tag in cells] + [Moment("best")]
    return moments + [Moment("entities")] * are_entity_tags(tags) + [Moment("beside")] * bool(subject.trainer)


def no_arrows(t: int) -> Sequence[Arrow]:
    """Keeps the columns where the next steps, which have arrows, will put them."""
    return ()


class Walk:
    def __init__(self, facts: Facts, subject: Subject) -> None:
        self.facts, self.subject, self.chain, self.panels = facts, subject, facts.chain, Panels(facts)
        self.tags, self.word = subject.tags, facts.chain.hmm.word
        self.path = self.chain.path_names()

    def step(self, moment: Moment, index: int) -> Step:
        phase, t, tag = moment
        if phase not in ("alpha", "beta", "delta"):
            return getattr(self, f"_{phase}")(t)
        by = self.chain.table("marginal" if phase == "beta" else phase)
        step = getattr(self, f"_{phase}")(t, tag := int(viterbi.winner(by[t])) if tag is None else tag)
        return step._replace(decision=cell_decision(self.chain, index, t, tag)) if phase == "delta" else step

    def _knobs(self, places: Sequence[tuple[int, int]]) -> list[Knob]:
        return [knob for place in places[:MOST_KNOBS] if (knob := self.facts.knob(*place))]

    def _sums(self) -> object:
        return forward.forward_backward(*self.chain.arguments)

    def _scoring(self) -> Anchor:
        return Anchor(crf.emission_scores, "scores", lambda: self.chain.log_table("emission"))

    def _decoding(self) -> object:
        return viterbi.viterbi(*self.chain.scores)

    def _spelled(self, path: Sequence[str]) -> str:
        return " ".join(path[:MOST_TAGS_SPELLED]) + " …" * (len(path) > MOST_TAGS_SPELLED)

    def _paths(self) -> Text:
        tags, words = len(self.tags), self.chain.length
        return f"{tags**words:,}" if words * np.log10(tags) < 9 else f"{tags}^{words}"

    def _moves_into(self, t: int) -> list[int]:
        """The rows of the weights that any move into word t adds."""
        return [row for before in (range(len(self.tags)) if t else [START]) for row in self.chain.moves(t, before)]

    def _with_pairs(self, text: Text, t: int, tag: int) -> Text:
        """Where the words change a move into this cell, that is what there is to say."""
        rows = [row for row in self._moves_into(t) if row in self.chain.firing.paired and self.chain.weights[row, tag]]
        if not rows:
            return text
        (before, feature), weight = parts_of(self.chain.firing.names[rows[0]]), float(self.chain.weights[rows[0], tag])
        names = {"before": before, "tag": self.tags[tag], "word": self.word(t)}
        return say("tell.paired", feature=abridged(feature), weight=weight, **names)

    def _beside_transitions(self, main: Picture, rows: Sequence[int], tags: Sequence[int]) -> Picture:
        lit = self.panels.transitions(lambda row, tag: row in rows and tag in tags)
        return Row(main, Extra(lit)) if self.chain.few else main

    def _start(self, _: int) -> Step:
        picture = Row(self.panels.table("score", filled=lambda t, tag: False), self.panels.all_weights())
        text = say("tell.start", words=self.chain.length, tags=len(self.tags), paths=self._paths())
        return Step(picture, text, None, self._scoring())

    def _score(self, t: int) -> Step:
        chain, rows = self.chain, self.chain.firing.at(t)
        tag = int(viterbi.winner(chain.free_emission[t]))
        small = chain.few and self.panels.most_features < 5
        scores = self.panels.table("score", (t, tag), lambda at, _: at <= t, arrows=no_arrows if small else None)
        rows.sort(key=lambda row: -chain.weights[row, tag])
        text: Text = say("tell.no_features", word=self.word(t))
        if rows:
            names = {"tag": self.tags[tag], "feature": abridged(chain.firing.names[rows[0]])}
            text = say("tell.score", n=len(rows), word=self.word(t), **names)
            if self.subject.trainer and not chain.firing.rows[0, t]:
                text = say("tell.unseen", word=self.word(t), **names)
        knobs = self._knobs([(row, other) for row in rows for other in (range(len(self.tags)) if chain.few else [tag])])
        picture = (Column if small else Row)(scores, self.panels.firing(t, tag))
        return Step(picture, text, self.facts.score(t, tag), self._scoring(), knobs=knobs)

    def _path(self, _: int) -> Step:
        chain, path = self.chain, self.chain.shown_path
        places = chain.moves_along(path)
        scores = self.panels.table(
            "score",
            roles=lambda t, tag: Role.READ if path[t] == tag else Role.PLAIN,
            arrows=lambda t: [Arrow(path[t - 1], path[t], Role.READ)] if t else [],
        )
        taken = set(places)
        picture = Column(scores, self.panels.transitions(lambda row, tag: (row, tag) in taken, sorted(set(path))))
        text = say("tell.path" if chain.gold else "tell.some_path", path=self._spelled([self.tags[j] for j in path]))
        anchor = Anchor(crf.path_score, "score", chain.path_score)
        return Step(picture, text, self.facts.path(), anchor, knobs=self._knobs(list(dict.fromkeys(places))))

    def _leader(self, kind: str, t: int, tag: int) -> dict[str, object]:
        ways = self.chain.ways(kind, t, tag)
        share = float(np.exp(ways.max() - np.logaddexp.reduce(ways)))
        return {"tag": self.tags[tag], "word": self.word(t), "other": self.tags[ways.argmax()], "share": share}

    def _alpha(self, t: int, tag: int) -> Step:
        table = self._beside_transitions(self.panels.sweep("alpha", t, tag), self._moves_into(t), [tag])
        first = say("tell.first_alpha", tag=self.tags[tag], word=self.word(t))
        text = self._with_pairs(say("tell.alpha", **self._leader("alpha", t, tag)) if t else first, t, tag)
        anchor = Anchor(forward.forward, "alpha", self._sums, max(t - 1, 0), 2 if t else 1)
        knobs = self._knobs([(row, tag) for row in self._moves_into(t)])
        return Step(
            Column(table, self.panels.ways("alpha", t, tag)), text, self.facts.alpha(t, tag), anchor, None, knobs
        )

    def _total(self, _: int) -> Step:
        last, share = self.chain.length - 1, self.facts.probability()
        table = self.panels.table("alpha", roles=lambda t, _: Role.READ if t == last else Role.PLAIN, arrows=no_arrows)
        picture = Column(table._replace(focus=(table.focus[0], last)), self.panels.ends("alpha"), self.panels.share())
        text = say("tell.total", paths=self._paths(), share=share.value)
        return Step(picture, text, self.facts.log_z(), Anchor(forward.forward_backward, "total", self._sums))

    def _beta(self, t: int, tag: int) -> Step:
        rows = self.chain.moves(t + 1, tag)
        table = self._beside_transitions(self.panels.sweep("beta", t, tag), rows, range(len(self.tags)))
        anchor = Anchor(forward.backward, "beta", self._sums, self.chain.length - 2 - t, 2)
        text = say("tell.beta", **self._leader("beta", t, tag))
        return Step(Column(table, self.panels.ways("beta", t, tag)), text, self.facts.beta(t, tag), anchor)

    def _marginal(self, _: int) -> Step:
        chain = self.chain
        t = int(chain.marginals.max(axis=1).argmin())
        tag = int(chain.marginals[t].argmax())

        def read(kind: str) -> Picture:
            return self.panels.table(kind, (t, tag), roles=lambda *at: Role.READ if at == (t, tag) else Role.PLAIN)

        picture = Column(self.panels.table("marginal", (t, tag)), Extra(Row(read("alpha"), read("beta"))))
        text = say("tell.marginal", word=self.word(t), tag=self.tags[tag], share=float(chain.marginals[t, tag]))
        anchor = Anchor(forward.posteriors, "gamma", lambda: forward.posteriors(chain.sums))
        return Step(picture, text, self.facts.marginal(t, tag), anchor)

    def _counts(self, t: int) -> Step:
        chain, path = self.chain, self.chain.shown_path
        rivals = [tag for tag in np.argsort(-chain.marginals[t], kind="stable").tolist() if tag != path[t]][:1]
        rows = [*chain.firing.at(t)[:1], *chain.moves(t, path[t - 1] if t else START), *chain.firing.at(t)[1:]]
        places = [(row, tag) for row in rows for tag in (path[t], *rivals)]
        gradient = self.facts.gradient(*places[0])
        slope = float(chain.observed[places[0]] - chain.expected[places[0]])
        counts = {"observed": round(chain.observed[places[0]]), "expected": float(chain.expected[places[0]])}
        key = "tell.settled" if abs(slope) < 0.01 else "tell.raise" if slope > 0 else "tell.lower"
        picture = Column(self.panels.table("marginal", (t, path[t])), self.panels.gradients(places))
        anchor = Anchor(crf.state_counts, "counts", lambda: crf.state_counts(chain.firing.rows, chain.marginals))
        text = say(key, feature=self.facts.label(*places[0]), **counts)
        return Step(picture, text, gradient, anchor, knobs=self._knobs(places))

    def _delta(self, t: int, tag: int) -> Step:
        chain, names = self.chain, {"tag": self.tags[tag], "word": self.word(t)}
        table = self.panels.viterbi(trellis.Moment("cell", t, tag))
        text: Text = say("tell.first_delta", **names)
        if chain.delta[t, tag] == -np.inf:
            text = trellis_narration.dead_cell(chain, t, tag)
        elif t:
            best = leaders(chain.ways_into(t, tag))
            text = say("tell.tied_delta" if len(best) > 1 else "tell.delta", other=self.tags[best[0]], **names)
        top = self._beside_transitions(table, self._moves_into(t), [tag])
        anchor = Anchor(viterbi.fill, "delta", self._decoding, max(t - 1, 0), 2 if t else 1)
        return Step(Column(top, self.panels.ways("delta", t, tag)), text, self.facts.delta(t, tag), anchor)

    def first_error(self) -> int | None:
        gold = self.subject.sentence.gold
        return next((t for t, tag in enumerate(gold or ()) if not self.path or self.path[t] != tag), None)

    def _best(self, _: int) -> Step:
        chain, t, gold = self.chain, self.first_error(), self.subject.sentence.gold
        anchor = Anchor(viterbi.viterbi, "path", self._decoding)
        if self.path is None or chain.path is None:
            return Step(self.panels.viterbi(trellis.Moment("done", 0, 0)), say("tell.no_path"), None, anchor)
        table = self.panels.viterbi(trellis.Moment("done", t or 0, int(chain.path[t or 0])))
        text: Text = say("tell.best", path=self._spelled(self.path))
        if gold and t is not None:
            text = say("tell.wrong", word=self.word(t), tag=self.path[t], gold=gold[t])
        elif gold:
            text = joined(text, say("tell.right"))
        paths, rivals = self.panels.paths({"crf": self.path}, t or 0), self.panels.rivals()
        small = chain.few and chain.length <= 3  # the trellis leaves room beside it
        picture = Column(Row(table, paths), rivals) if small else Column(table, paths, Extra(rivals))
        return Step(picture, text, self.facts.best_probability(), anchor)

    def _entities(self, _: int) -> Step:
        if (path := self.path) is None:
            return self._best(0)
        words, lost, found = self.subject.sentence.words, self.subject.sentence.lost, entities_of(path)
        text: Text = say("tell.entities", n=len(found))
        if lost:
            kind, first, last = lost[0]
            text = say("tell.nested", words=abridged(" ".join(words[first : last + 1])), kind=kind[:20])
        elif ill_formed := sorted(set(found) - set(entities_of(path, strict=True)), key=lambda span: span[1]):
            text = say("tell.ill_formed", tag=path[ill_formed[0][1]], word=self.word(ill_formed[0][1]))
        spans, entities = self.panels.spans(path), self.panels.entities(path, lost)
        table = self.panels.viterbi(trellis.Moment("done", 0, self.tags.index(path[0])))
        picture = Column(Row(table, Extra(self.panels.paths({"crf": path}))), spans, entities)
        return Step(picture, text, None, Anchor(find_entities, "first", lambda: entities_of(path)))

    def hmm_path(self) -> Sequence[str]:
        assert self.subject.trainer
        return self.subject.trainer.corpus.hmm.tag([self.subject.sentence.words])[0]

    def _beside(self, _: int) -> Step:
        if (path := self.path) is None:
            return self._best(0)
        other = self.hmm_path()
        apart = [t for t, pair in enumerate(zip(path, other, strict=True)) if pair[0] != pair[1]]
        t = apart[0] if apart else 0
        text = say("tell.apart", word=self.word(t), hmm=other[t], crf=path[t]) if apart else say("tell.alike")
        firing = self.panels.firing(t, self.tags.index(path[t]))
        picture = Column(self.panels.paths({"crf": path, "hmm": other}, t, say("title.beside")), firing)
        return Step(picture, text, None, Anchor(Tagger.decode, "emission", self.hmm_path))

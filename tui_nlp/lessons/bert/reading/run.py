"""A text through BERT: WordPiece, the embeddings, each layer, and then the heads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert_pretraining import FOLLOWS
from tui_nlp.engines.words.bert_tokens import MASK
from tui_nlp.engines.words.wordpiece import UNKNOWN
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.cutting import Cutting
from tui_nlp.lessons.bert.reading.answers import Filling, Pairing, hiding
from tui_nlp.lessons.bert.reading.embedding import STAGES, Embedding
from tui_nlp.lessons.bert.reading.overview import compared, overview
from tui_nlp.lessons.bert.reading.passes import EMBEDDING, TOKEN, changed_ids, pass_of, tables_left_out
from tui_nlp.lessons.bert.texts import check_changes, is_chinese, model_for, named, with_masks
from tui_nlp.lessons.pretrained.heads import steps as head_steps
from tui_nlp.lessons.pretrained.heads import switching
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

if TYPE_CHECKING:
    from tui_nlp.lessons.bert.lesson import Input


class ReadingRun(Run):
    forks_depend_on_history = False

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        first, second = with_masks(given.text), with_masks(given.second)
        if not first.strip():
            raise InputError(say("error.no_text"))
        check_changes(forks, (TOKEN, EMBEDDING, switching.CHANGE))
        self.chosen, model = model_for(given.model, is_chinese(first, second))
        self.heading, self.wanted_model, self.model = self.chosen.name, self.chosen.wanted_model, model
        self.cutting, self.paired = Cutting(model.tokenizer, first, second), bool(second.strip())
        self.chosen.check_length(len(self.cutting.ids), model.config.positions)
        ids, off = changed_ids(model, self.cutting.ids, forks), switching.heads_off(forks, model.config)
        self.tokens, typed = self.cutting.names(ids), self.cutting.names(self.cutting.ids.tolist())
        self.masks = [place for place, both in enumerate(zip(self.tokens, typed, strict=True)) if MASK in both]
        self._check(given)
        self.done = pass_of(model, ids, tuple(self.cutting.segments.tolist()), tables_left_out(forks), off)
        self.chosen.check_finite(self.done.top)
        self.head, self.watched = given.head, self._watched(given.watch)
        self.embedding = Embedding(self.done, self.tokens, self.watched)
        self.heads = head_steps.Heads(self.tokens, self.done.layers, model.weights, causal=False, off=off)
        unmet = self.cutting.cut_words[0] if self.cutting.cut_words and not self.chosen.model else ""
        self.pairing = Pairing(self.done, self.tokens, unmet) if self.paired and model.pairs_sentences else None
        self.filling = Filling(self.done, self.tokens, self.masks, self.watched, unmet) if model.fills_masks else None
        answers = [found.log_total for found in self.filling.guesses.found] if self.filling else []
        self.chosen.check_finite(np.array([*answers, *(self.done.next_scores if self.pairing else ())]))
        self.remarks = [*self.chosen.remarks, *self._remarks()]
        self.script: list[Callable[[int], Step]] = [self._start]
        self.starts = [0]
        self._write_script()

    def _check(self, given: Input) -> None:
        config, name = self.model.config, self.chosen.name
        if self.masks and not self.model.fills_masks:
            raise InputError(say("error.no_masked_head", name=name))
        if self.paired and config.segments < 2:
            raise InputError(say("error.one_segment", name=name))
        if given.head and given.head > config.heads:
            raise InputError(say("error.head", name=name, heads=config.heads))

    def _remarks(self) -> list[Text]:
        remarks: list[Text] = [say("remark.no_next_head", name=self.chosen.name)] * (self.paired and not self.pairing)
        unknown = self.tokens.count(UNKNOWN)
        return remarks + [say("remark.unknown", count=unknown)] * bool(unknown)

    def _watched(self, wanted: str) -> int:
        """The token named or numbered; or else the first mask, [CLS] for a pair, or the longest token."""
        inner = range(1, len(self.tokens) - 1)
        if not (wanted := with_masks(wanted).strip()):
            longest = max(inner, key=lambda place: len(self.tokens[place]), default=0)
            return self.masks[0] if self.masks else 0 if self.paired else longest
        if wanted.isdecimal() and len(wanted) < 5 and int(wanted) < len(self.tokens):
            return int(wanted)
        spellings = [wanted.lower(), *self.cutting.names(self.model.tokenizer.encode(wanted)[:1].tolist())]
        for spelling in spellings:
            for place, token in enumerate(self.tokens):
                if token.lower() == spelling.lower():
                    return place
        raise InputError(say("error.watch", token=named(wanted), last=len(self.tokens) - 1))

    def _write_script(self) -> None:
        cutting, filling, pairing = self.cutting, self.filling, self.pairing
        cuts = [_fixed(cutting.cut_step, number) for number in range(len(cutting.cut_words))]
        self._phase(_fixed(cutting.words_step), *cuts, self._pack)
        self._phase(*(partial(self.embedding.step, stage=stage) for stage in STAGES))
        layers = [partial(self._layer, layer=layer) for layer in range(self.model.config.layers)]
        self._phase(layers[0], *(partial(self._trace, stage=stage) for stage in head_steps.STAGES))
        if layers[1:]:
            self._phase(*layers[1:])
        if pairing:
            self._phase(_fixed(pairing.step))
        if filling and self.masks:
            self._phase(*(partial(filling.mask_step, row=row) for row in range(len(self.masks))))
            self.script.insert(self.starts[-1], _fixed(filling.lens_step))
        elif filling and not pairing:
            self._phase(filling.echo_step)

    def _phase(self, *steps: Callable[[int], Step]) -> None:
        self.starts.append(len(self.script))
        self.script += steps

    def _start(self, index: int) -> Step:
        model, done = self.model, self.done
        picture = overview(self.tokens, self.watched, model.config.layers, bool(self.pairing))
        case = "mask" if done.masks else "pair" if self.pairing else "plain"
        anchor = Anchor(bert.read, "stream", partial(bert.read, done.model, done.ids, done.segments))
        return Step(
            picture, say(f"tell.start.{case}", width=model.config.width, layers=model.config.layers), anchor=anchor
        )

    def _pack(self, index: int) -> Step:
        places = sorted(range(len(self.tokens)), key=lambda place: abs(place - self.watched))
        decision = hiding(index, self.tokens, sorted(places[:11])) if self.filling else None
        return self.cutting.pack_step(self.done.ids.tolist(), self.watched)._replace(decision=decision)

    def _head_in(self, layer: int) -> int:
        off = [head for at, head in self.done.off if at == layer]
        return self.head - 1 if self.head else min(off) if off else self.heads.liveliest(layer, self.watched)

    def _layer(self, index: int, layer: int) -> Step:
        return self.heads.head_step(index, layer, self._head_in(layer), self.watched)

    def _trace(self, index: int, stage: str) -> Step:
        return self.heads.trace_step(index, 0, self._head_in(0), self.watched, stage)

    def __len__(self) -> int:
        return len(self.script)

    def phases(self) -> Sequence[int]:
        return self.starts

    def step(self, index: int) -> Step:
        return self.script[index](index)

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "id":
            return self.cutting.id_fact(ref, self.done.ids[int(ref[1])])
        if ref[0] == "kind":
            return self.cutting.kind_fact(ref)
        owners: dict[object, Any] = {"embed": self.embedding, "heads": self.heads, "next": self.pairing}
        return (self.filling.guesses if self.filling and ref[0] == "guess" else owners[ref[0]]).explain(ref)

    def result(self) -> dict[str, Any]:
        found = {"model": self.chosen.name, "tokens": self.tokens, "ids": self.done.ids.tolist()}
        found |= {"segments": self.done.segments.tolist(), "masked": self.filling.masked() if self.filling else []}
        return found | ({"follows": float(self.done.next_chances[FOLLOWS])} if self.pairing else {})

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, ReadingRun) or original.model is not self.model:
            return Cost(say("cost.none"))
        if self.filling and original.filling:
            shared = [place for place in (*self.done.masks, *self.masks) if place in original.filling.places]
            if shared and (original.masks or not self.pairing):
                ours, theirs = (filling.places.index(shared[0]) for filling in (self.filling, original.filling))
                return compared(self.filling.guesses, ours, original.filling.guesses, theirs)
        if self.pairing:
            was, now = (float(run.done.next_chances[FOLLOWS]) for run in (original, self))
            return Cost(say("cost.next", was=was, now=now))
        ours, theirs = self.done.top[self.watched], original.done.top[self.watched]
        moved = float(((ours - theirs) ** 2).sum() / max((theirs**2).sum(), 1e-12)) ** 0.5
        return Cost(say("cost.moved", token=named(self.tokens[self.watched]), moved=moved))


def _fixed(make: Callable[..., Step], *arguments: object) -> Callable[[int], Step]:
    """A step that has no need of its own number."""
    return lambda _: make(*arguments)

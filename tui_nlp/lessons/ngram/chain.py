"""The text as a chain: each link carries one word's probability, and the product grows beneath."""

from __future__ import annotations

from collections.abc import Callable

from rich.cells import cell_len

from tui_nlp.engines.words.ngram_counts import START
from tui_nlp.language import format_number
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.scored import Scored
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Arc, Arcs, Cell, Role

BLOCK = 32  # events; a page never crosses from one block to the next, so a long text costs no more than a short
WIDEST_CHAIN = 76
FORCED = "*"  # after the probability of a word that a fork put in
SHOWN_CONTEXT = 2  # words before a page's first link


class Pages:
    """The text's events, cut into stretches that each fit the screen."""

    def __init__(self, events: int, fits: Callable[[range], bool]) -> None:
        self.events, self.fits, self.known = events, fits, dict[int, range]()

    def of(self, event: int) -> range:
        start = event // BLOCK * BLOCK
        last = min(start + BLOCK, self.events)
        while event not in self.known:
            if start not in self.known:
                end = next((end for end in range(start + 1, last) if not self.fits(range(start, end + 1))), last)
                self.known |= dict.fromkeys(range(start, end), range(start, end))
            start = self.known[start].stop
        return self.known[event]


def brief(fact: Fact) -> str:
    """As a fraction of counts where that is short, and otherwise to three figures."""
    assert isinstance(fact.value, float)
    return fact.exact if 0 < len(fact.exact) <= 7 else format_number(fact.value, 3)


class Chain:
    def __init__(self, text: Scored) -> None:
        self.text = text
        self._pages = Pages(len(text), lambda events: self._width(events) <= WIDEST_CHAIN)
        self._figures: dict[int, tuple[str, str]] = {}

    def view(self, now: int) -> Arcs:
        """Events before `now` are done. It is −1 at the start, and the number of events for the whole product."""
        text = self.text
        event = min(max(now, 0), len(text) - 1)
        events = self._pages.of(event)
        places = self._places(events)
        here = int(text.positions[event])
        window = range(here + 1 - len(text.gram(event)), here) if now == event else range(0)
        words, arcs, tags = [], [], []
        for place in places:
            other = self._event(place)
            is_done = other is not None and other <= now
            role = Role.READ if place in window else Role.PLAIN if is_done else Role.MUTED
            words.append(Cell(self._word(place), Role.ACTIVE if other == now else role))
            if other is None:
                tags.append(Cell(""))
                continue
            factor, product = self._figure(other)
            role = Role.PENDING if not is_done else Role.WRONG if not text.p[other] else Role.PLAIN
            is_whole = now == len(text) == other + 1
            tag = Cell(product, Role.ACTIVE if is_whole else role, ("text", "so_far", other))
            tags.append(tag if is_done else Cell("·".center(len(product)), Role.PENDING))
            if other in events:
                role = Role.ACTIVE if other == now and role is Role.PLAIN else role
                label = factor + FORCED * (other in text.forced)
                arc = Arc(len(words) - 2, len(words) - 1, label, role, ("text", "probability", other))
                arcs.append(arc if is_done else Arc(*arc[:2], "?".center(len(label), "─"), Role.MUTED))
        title = say("score.chain_forced" if text.forced else "score.chain")
        if len(events) < len(text):
            title = say("score.chain_part", first=events.start + 1, last=events.stop, events=len(text))
        return Arcs(title, words, arcs, tags=tags, focus=here - places.start)

    def _places(self, events: range) -> range:
        """The positions in the stream of these events and of the context of the first."""
        context = min(max(len(self.text.gram(events.start)) - 1, 1), SHOWN_CONTEXT)
        return range(int(self.text.positions[events.start]) - context, int(self.text.positions[events[-1]]) + 1)

    def _event(self, place: int) -> int | None:
        return None if self.text.stream[place] == START else int(self.text.positions.searchsorted(place))

    def _word(self, place: int) -> str:
        return "<s>" if (event := self._event(place)) is None else self.text.word(event)

    def _figure(self, event: int) -> tuple[str, str]:
        if event not in self._figures:
            self._figures[event] = brief(self.text.factor(event)), brief(self.text.so_far(event))
        return self._figures[event]

    def _width(self, events: range) -> int:
        """Words stand side by side, but far enough apart for the label of the link between them."""
        middle = end = 0
        for place in self._places(events):
            event = self._event(place)
            factor, product = ("", "") if event is None else self._figure(event)
            width = max(cell_len(self._word(place)), len(product)) + 2
            link = len(factor) + 4 + len(FORCED) * (event in self.text.forced) if event in events else 0
            middle = max(end + width // 2, middle + link)
            end = middle + (width + 1) // 2
        return end

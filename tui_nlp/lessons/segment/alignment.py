"""Several segmentations of one text, drawn so that every character stands under itself."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

from tui_nlp.engines.sequences import spans
from tui_nlp.language import Text
from tui_nlp.lessons.segment import say
from tui_nlp.steps.views import Cell, Lazy, Role, TokenLine, Tokens

GAP = 3  # cells between the words of two chips
JOINER = "·" * GAP  # stretches a word over a cut that another segmentation makes
BAND_WIDTH = 64  # cells of words in a band, which fits beside the labels on the smallest screen


class Alignment:
    """The segmentations by name. They are folded into bands, at cuts that they all make."""

    def __init__(self, segmentations: Mapping[str, Sequence[str]]) -> None:
        self.segmentations = segmentations
        self.text = "".join(next(iter(segmentations.values())))
        self.cuts: dict[str, list[int]] = {
            name: spans.boundaries(words).tolist() for name, words in segmentations.items()
        }
        sets = [set(cuts) for cuts in self.cuts.values()]
        self.any_cut, shared = sorted(set.union(*sets)), sorted(set.intersection(*sets))
        self.disputes: list[tuple[int, int]] = []  # the stretches between shared cuts that not all take as one word
        places = {cut: place for place, cut in enumerate(self.any_cut)}
        self.bands, used = [0], 0
        for start, stop in pairwise(shared):
            parts = places[stop] - places[start]
            if parts > 1:
                self.disputes.append((start, stop))
            width = GAP * parts + (stop - start) * (1 if self.text[start:stop].isascii() else 2)
            if used and used + width > BAND_WIDTH:
                self.bands.append(start)
                used = 0
            used += width
        self.bands.append(len(self.text))

    def _parts(self, start: int, stop: int) -> list[str]:
        """A stretch, cut wherever any segmentation cuts it."""
        cuts = self.any_cut[bisect_left(self.any_cut, start) : bisect_right(self.any_cut, stop)]
        return [self.text[left:right] for left, right in pairwise(cuts)]

    def words_in(self, name: str, stretch: tuple[int, int]) -> Sequence[str]:
        return self.segmentations[name][slice(*(bisect_left(self.cuts[name], edge) for edge in stretch))]

    def _line(self, name: str, band: int, judged: bool) -> TokenLine:
        cuts, gold = self.cuts[name], self.cuts.get("gold")
        first, last = (bisect_left(cuts, edge) for edge in self.bands[band : band + 2])

        def chip(place: int) -> Cell:
            start, stop = cuts[first + place : first + place + 2]
            if not judged:
                return Cell(JOINER.join(self._parts(start, stop)))
            having = [other for other in self.cuts.values() if _has_word(other, start, stop)]
            if gold is not None:
                role = Role.PLAIN if _has_word(gold, start, stop) else Role.WRONG
            else:
                role = Role.PLAIN if len(having) == len(self.cuts) else Role.AT_RISK
            tint = bisect_left(gold or self.any_cut, start)
            return Cell(JOINER.join(self._parts(start, stop)), role, ("entry", self.text[start:stop]), tint)

        return TokenLine(Cell(say(f"method.{name}")), Lazy(last - first, chip))

    def view(self, title: Text, judged: bool = True) -> Tokens:
        """It opens at the first stretch on which the segmentations differ. If `judged`, wrong words are marked."""
        names = list(self.segmentations)
        rows = len(names) + 1  # with a blank one between bands

        def line(index: int) -> TokenLine:
            band, row = divmod(index, rows)
            return self._line(names[row], band, judged) if row < len(names) else TokenLine(Cell(""), [])

        band = bisect_right(self.bands, self.disputes[0][0]) - 1 if self.disputes else 0
        return Tokens(title, Lazy(rows * (len(self.bands) - 1) - 1, line), band * rows + len(names) - 1, width=76)


def _has_word(cuts: Sequence[int], start: int, stop: int) -> bool:
    place = bisect_left(cuts, start)
    return list(cuts[place : place + 2]) == [start, stop]

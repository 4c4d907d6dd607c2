"""The fork that switches a head off: `Fork(step, "head", (layer, head), "off")`, counting both from 1."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from tui_nlp.engines.neural.transformer import Config
from tui_nlp.errors import InputError
from tui_nlp.lessons.pretrained.heads import say
from tui_nlp.steps.forks import Decision, Fork, Option

CHANGE, WHOLE_LAYER = "head", "all"
Places = frozenset[tuple[int, int]]


def heads_off(forks: Iterable[Fork], config: Config) -> Places:
    """The layers and heads, counted from 0, that are left off. Forks of other kinds are passed over."""
    off: set[tuple[int, int]] = set()
    for fork in forks:
        if fork.change == CHANGE:
            places = _places(fork, config)
            off = off | places if str(fork.value).lower() == "off" else off - places
    return frozenset(off)


def _places(fork: Fork, config: Config) -> Places:
    layer, head = map(str, fork.target) if len(fork.target) == 2 else ("", "")
    heads = [number for number in range(config.heads) if head in (str(number + 1), WHOLE_LAYER)]
    layers = [number for number in range(config.layers) if layer == str(number + 1)]
    if not (layers and heads and str(fork.value).lower() in ("on", "off")):
        raise InputError(say("error.fork", layers=config.layers, heads=config.heads))
    return frozenset((layers[0], number) for number in heads)


def switch(step: int, layer: int, head: int, off: Collection[tuple[int, int]]) -> Decision:
    """1 leaves the head on, 2 switches it off, and 3 switches off its whole layer's attention."""
    fork, is_off = Fork(step, CHANGE, (layer + 1, head + 1)), (layer, head) in off
    options = [
        Option(say("switch.on"), fork._replace(value="on"), chosen=not is_off, best=True),
        Option(say("switch.off"), fork._replace(value="off"), say("switch.off_note"), chosen=is_off),
        Option(say("switch.layer"), Fork(step, CHANGE, (layer + 1, WHOLE_LAYER), "off")),
    ]
    return Decision(say("switch.question", layer=layer + 1, head=head + 1), options)

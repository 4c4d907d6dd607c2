"""The lesson's input."""

from dataclasses import dataclass
from functools import partial

from tui_nlp.engines.sequences.tagger import UNKNOWN
from tui_nlp.formats.data import Data
from tui_nlp.lessons.trellis.changes import constraint
from tui_nlp.steps.kinds import Choice, File, Flag, Forks, Integer, Line, Matrix, Names, Number, Numbers, Words
from tui_nlp.steps.lesson import setting

TABLES = ("states", "symbols", "start", "transition", "emission")
METHODS = ("viterbi", "forward", "counting", "baum-welch")
LARGEST_K = 1000
_TYPED = (*TABLES, "observations")
_TRAINED = ("train", "load", "test", "sentence", "k", "unknown")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, replaces=("observations", "gold", "sentence"), hotkey="t")
    states: tuple[str, ...] = setting(Names(), (), own_input=True, replaces=(*_TRAINED, "gold"))
    symbols: tuple[str, ...] = setting(Names(), (), own_input=True)
    start: tuple[float, ...] = setting(Numbers(), ())
    transition: tuple[tuple[float, ...], ...] = setting(Matrix(), ())
    emission: tuple[tuple[float, ...], ...] = setting(Matrix(), ())
    observations: tuple[str, ...] = setting(Words(), (), replaces=("text", "gold", "sentence"))
    gold: tuple[str, ...] = setting(Names(), ())
    method: str = setting(Choice(*METHODS), "viterbi", hotkey="m")
    logs: bool = setting(Flag(), False, hotkey="n", display_only=True)
    train: Data | None = setting(File(), None, own_input=True, replaces=(*_TYPED, "load", "gold"))
    load: Data | None = setting(File(), None, own_input=True, replaces=(*_TYPED, "train", "gold"))
    test: Data | None = setting(File(), None, own_input=True, replaces=(*_TYPED, "text", "gold", "sentence"))
    sentence: int | None = setting(Integer(1), None, replaces=("text", "observations", "gold"))
    k: float | None = setting(Number(0, LARGEST_K), None)
    unknown: str | None = setting(Choice(*UNKNOWN), None)
    iterations: int = setting(Integer(1, 1000), 20)
    force: tuple[()] = setting(Forks("POSITION:STATE", partial(constraint, "force")), ())
    forbid: tuple[()] = setting(Forks("POSITION:STATE", partial(constraint, "forbid")), ())

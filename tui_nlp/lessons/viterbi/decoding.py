"""The Viterbi trellis as this lesson shows it: with the model's tables beside it."""

from __future__ import annotations

from tui_nlp.lessons.trellis.lattice import Lattice
from tui_nlp.lessons.trellis.picture import Scene
from tui_nlp.lessons.trellis.run import TrellisRun
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.parameters import Parameters
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Cell, Extra, Lazy, Picture, Ref, Role, Row, Table


class DecodingRun(TrellisRun):
    def __init__(self, lattice: Lattice) -> None:
        super().__init__(lattice)
        self.parameters = Parameters(lattice)

    def picture(self, scene: Scene) -> Picture:
        moves: list[Ref] = []
        if scene.filling:
            moves = [("transition", i, scene.state) for i in scene.sources] if scene.t else [("start", scene.state)]
        elif scene.phase == "back":
            moves = [("transition", scene.state, scene.traced(scene.t + 1) or 0)]
        emission = (scene.t, scene.state) if scene.filling else None
        return self.parameters.around(Row(scene.delta(), Extra(scene.psi())), self.below(scene), moves, emission)

    def below(self, scene: Scene) -> Picture:
        """Under a tagger's paths stands the baseline, which looks at no context."""
        shown, hmm = super().below(scene), self.lattice.hmm
        if not isinstance(shown, Table) or hmm.baseline is None:
            return shown
        tags, path = hmm.baseline, self.lattice.path_names() or ()

        def cell(t: int) -> Cell:
            if t == len(tags):
                return Cell()
            return Cell(tags[t], Role.MUTED if tags[t] == path[t] else Role.AT_RISK, ("baseline", t))

        labels, rows = [*shown.labels, Cell(say("baseline.row"))], [*shown.rows, Lazy(len(tags) + 1, cell)]
        return shown._replace(labels=labels, rows=rows, least_rows=len(rows))

    def step(self, index: int) -> Step:
        """Where an unseen word has killed every path, Enter shows the same column with smoothing."""
        step, lattice = super().step(index), self.lattice
        t = lattice.reached
        if t < lattice.length and index >= self.filled and lattice.hmm.about(t) and not lattice.hmm.emission[t].any():
            return step._replace(link=Link(say("link.smooth"), {"unknown": "shape"}, lattice.step_of(t, 0)))
        return step

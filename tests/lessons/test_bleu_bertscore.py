"""BERTScore: the engine against a plain version and the bert-score package's figures, and its part of the lesson."""

import dataclasses
import math

import numpy as np
import pytest

from tests.checkpoints import write_bert
from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.engines.evaluation.bertscore import bertscore
from tui_nlp.engines.neural.bert import read
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import load
from tui_nlp.language import render
from tui_nlp.lessons.bleu.bertscore.wiring import links
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.views import Role

MAT, PARAPHRASE, NEGATION = "the cat is on the mat", "a cat is resting on the mat", "the cat is not on the mat"
FILES = {
    "test": [PARAPHRASE, "a dog plays outside", "rain is falling"],
    "reference": [MAT, "the dog is in the garden", "it is raining"],
}
NAMES = ("bertscore", "bertscore_precision", "bertscore_recall")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_bert(path := tmp_path_factory.mktemp("bert"))
    return path


def scored(folder, **options):
    return finished_run("bleu", metric="bertscore", model=str(folder), **options)


def plainly(model, candidate, reference, layer, weight=lambda token: 1):
    def vectors(text):
        ids = model.tokenizer.pack(text)[0]
        return list(zip(ids, list(read(model, ids))[layer - 1].output.data, strict=True))

    def mean_best(ours, theirs):
        best = [max(u @ v / math.sqrt((u @ u) * (v @ v)) for _, v in theirs) for _, u in ours[1:-1]]
        return np.average(best, weights=[weight(token) for token, _ in ours[1:-1]])

    p, r = mean_best(vectors(candidate), vectors(reference)), mean_best(vectors(reference), vectors(candidate))
    return 2 * p * r / (p + r), p, r


def test_the_engine_and_the_steps_agree_with_a_plain_version(folder):
    model, references = load(folder), ["it is raining", MAT]
    expected = max(plainly(model, PARAPHRASE, reference, 1) for reference in references)
    assert bertscore(model, PARAPHRASE, references, layer=1) == pytest.approx(expected, abs=1e-5)
    found = scored(folder, candidate=PARAPHRASE, references=references, layer=1).result()
    assert [found[name] for name in NAMES] == pytest.approx(expected, abs=1e-5)
    assert bertscore(model, MAT, [MAT]) == pytest.approx((1, 1, 1))


def test_a_file_gets_the_mean_of_its_lines_weighed_by_idf(folder):
    model = load(folder)
    having = [set(model.tokenizer.encode(line)) for line in FILES["reference"]]

    def idf(token):
        return math.log(4 / (1 + sum(token in line for line in having)))

    lines = [plainly(model, *pair, 1, idf) for pair in zip(*FILES.values(), strict=True)]
    run = scored(folder, **FILES, idf=True, layer=1)
    assert [run.result()[name] for name in NAMES] == pytest.approx(np.mean(lines, axis=0), abs=1e-5)
    assert [1 - item.errors for item in run.report().items] == pytest.approx([f for f, _, _ in lines], abs=1e-5)
    second = scored(folder, **FILES, idf=True, layer=1, sentence=2).result()["sentence"]
    assert second["bertscore"] == pytest.approx(lines[1][0], abs=1e-5)
    without = scored(
        folder, **FILES, idf=True, layer=1, forks=[{"step": 0, "change": "weight", "target": 1, "value": 0}]
    )
    assert without.result()["bertscore"] == pytest.approx((lines[1][0] + lines[2][0]) / 2, abs=1e-5)


@pytest.mark.parametrize(("candidate", "reference"), [("", "a"), ("a", "\x1b"), ("[/ [SEP] 猫", "a")])
def test_odd_sentences_step_to_the_end(folder, candidate, reference):
    run = scored(folder, candidate=candidate, references=[reference])
    assert all(render(run.step(index).narration, "zh") for index in range(len(run)))
    assert (run.result()["bertscore"] == 0) == (len(candidate) < 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"candidate": "a", "references": "a", "layer": 40}, "no layer 40"),
        ({"candidate": "a", "references": "a", "idf": True}, "file of references"),
        ({"candidate": "a " * 600, "references": "a"}, "602 tokens"),
        ({"test": ["a", "a " * 600], "reference": ["a", "a"]}, "Line 2 has 602 tokens"),
        (
            {"candidate": "a", "references": "a", "forks": [{"step": 1, "change": "match", "target": [0, 2]}]},
            "number|there",
        ),
    ],
)
def test_bad_input_names_its_cause(folder, options, cause):
    with pytest.raises(InputError, match=cause):
        scored(folder, **options)


def test_the_other_metrics_open_no_model(tmp_path):
    assert "bertscore" not in finished_run("bleu", candidate="a", references="a", model=str(tmp_path)).result()


def test_swapped_directions_are_named_and_f_follows(folder):
    problem = problem_of("bleu", candidate="a", references=[MAT], metric="bertscore", model=str(folder), layer=0)
    _, _, recall = (problem.run().result()[name] for name in NAMES)
    found = mark_work(dataclasses.replace(problem, answer=dict.fromkeys(NAMES, round(recall, 4))))
    assert (found.slip, found.marks[-1].verdict) == ("other-direction", Verdict.FOLLOWS)


async def test_forcing_a_match_by_keys(folder):
    seat = Seat("bleu", candidate="the cat", references=[MAT], metric="bertscore", model=str(folder))
    assert "You matched" in await seat.press("right 2")
    assert "BERTScore goes from" in await seat.press("c")
    assert "another subject" in await seat.press("escape end")


@pytest.mark.parametrize("candidate", [PARAPHRASE, "mat the on is cat the", "the dog sat by the river bank " * 4])
def test_wires_join_each_token_to_its_match_and_only_wires_to_one_token_overlap(folder, candidate):
    matching = scored(folder, candidate=candidate, references=[MAT + " by the river"]).matching
    for side, at in [(own, place) for own in (0, 1) for place in matching.counted(own)]:
        drawing = links(matching, side, at, active=True)
        ends = [drawing.boxes[end].cells for w in drawing.wires if w.role is Role.ACTIVE for end in w[:2]]
        assert ends[0][0].content == matching.token(side, at)
        assert ends[-1][0].content in (matching.token(1 - side, matching.matches[side][at]), "…")
        onwards, owners = {wire.source: wire.target for wire in drawing.wires}, {}
        for wire in drawing.wires:
            source, target = (drawing.boxes[end] for end in wire[:2])
            level = target if wire.route else source
            rows, columns = (range(*sorted(pair)) for pair in zip(source[1:3], target[1:3], strict=True))
            for piece in [*(("|", row, source.column) for row in rows), *(("-", level.row, c) for c in columns)]:
                goal = onwards.get(wire.target, wire.target)
                assert owners.setdefault(piece, goal) == goal


def test_the_rivals_are_compared_by_bigrams_and_the_result_keeps_its_bleu(folder):
    run = scored(folder, candidate=PARAPHRASE, references=[MAT])
    table = run.step(len(run) - 1).picture.parts[0]
    assert (table.columns[0].content, [row[0].content for row in table.rows[:2]]) == ("BLEU-2", [60, 76])
    assert run.result()["bleu"] == 0


@pytest.mark.pretrained
def test_the_real_model_gives_the_scores_of_the_bert_score_package(real_model):
    """Those of bert-score 0.3.12, with model_type="bert-base-uncased" and its other defaults."""
    folder = real_model("bert-base-uncased")
    assert bertscore(load(folder), PARAPHRASE, [MAT]) == pytest.approx((0.831971, 0.817566, 0.846892), abs=1e-5)
    assert bertscore(load(folder), NEGATION, [MAT]) == pytest.approx((0.921407, 0.899402, 0.944515), abs=1e-5)
    found = scored(folder, **FILES, idf=True).result()
    assert [found[name] for name in NAMES] == pytest.approx((0.692521, 0.679183, 0.707501), abs=1e-5)

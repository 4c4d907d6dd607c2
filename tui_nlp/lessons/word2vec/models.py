"""The models by name. Each is imported only when it is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import Any, NamedTuple

from tui_nlp.engines.meaning.skipgram import Plan


class Model(NamedTuple):
    plan: str  # a class in tui_nlp.engines.meaning
    magnifier: str  # a class in this lesson


MODELS = {
    "skip-gram": Model("skipgram.Plan", "magnified_run.MagnifiedRun"),
    "cbow": Model("cbow.CbowPlan", "mean_runs.CbowRun"),
    "fasttext": Model("fasttext.FastTextPlan", "mean_runs.FastTextRun"),
    "glove": Model("glove.GlovePlan", "glove_run.GloveRun"),
    "softmax": Model("softmax.SoftmaxPlan", "softmax_runs.SoftmaxRun"),
    "hierarchical": Model("softmax.HierarchicalPlan", "softmax_runs.HierarchicalRun"),
}


def _imported(package: str, path: str) -> Any:
    module, name = path.split(".")
    return getattr(import_module(f"{package}.{module}"), name)


def plan_class(model: str) -> type[Plan]:
    return _imported("tui_nlp.engines.meaning", MODELS[model].plan)


def magnifier_class(model: str) -> Any:
    return _imported("tui_nlp.lessons.word2vec", MODELS[model].magnifier)

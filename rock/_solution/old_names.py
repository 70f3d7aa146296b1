"""Until the pages and exports have moved to `fitting` and `wording`."""

from importlib import import_module
from typing import Any

from rock._solution import fitting, wording
from rock._solution.solution import derived


def old_attribute(solution: Any, name: str) -> Any:
    if name == "estimator":
        return _estimator(solution)
    if name == "model":
        return getattr(solution.estimator, "best_estimator_", solution.estimator)
    getters: dict[str, Any] = {
        "title": wording.title_of,
        "subtitle": wording.subtitle_of,
        "sample_note": wording.sample_note_of,
        "warnings": wording.warnings_of,
        "is_repeatable": fitting.is_repeatable,
        "scores": lambda own: own.contingency,
        "file_scores": lambda own: own.file_contingency,
        "recut": lambda own: lambda k: fitting.recut(own, k),
        "model_as": lambda own: lambda _: own.model,
    }
    if name not in getters:
        raise AttributeError(name)
    return getters[name](solution)


@derived
def _estimator(solution: Any) -> Any:
    return import_module("rock._api.run").Run(solution).estimator

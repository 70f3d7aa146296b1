"""A solution's clustering as a study holds it, and back again without clustering."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
from msgspec.structs import asdict

from rock._base.errors import RockError
from rock._base.messages import Message, Setting
from rock._cluster.clustering import Clustering
from rock._cluster.history import History, Merges
from rock._cluster.learned_rules import RuleWithExceptions
from rock._cluster.parameters import Parameters
from rock._cluster.rules import CentroidRule
from rock._cluster.similarity.expert import checked_table
from rock._data.dataset import Dataset
from rock._solution.methods import METHODS
from rock._solution.solution import Fitted, Solution
from rock._solution.stored_rules import restored_rule, stored_rule
from rock._store.format import Format, to_plain
from rock._store.model import StoredRuleWithExceptions
from rock._store.result import (
    StoredHistory,
    StoredMerges,
    StoredResult,
    StoredSetting,
    StoredSteps,
    are_rows,
    result_from_format_1,
)

_RESULT = Format("study", StoredResult, [result_from_format_1], "Use another copy, or save it again.")


def plain_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """An expert's tables become nested dicts, which the method takes as well."""
    return {name: _plain(name, value) for name, value in parameters.items()}


def stored_solution(solution: Solution) -> dict[str, Any]:
    """All but the rows, the labels and the names, as plain JSON values."""
    clustering, given = solution.clustering, plain_parameters(solution.parameters)
    rule: Any
    try:
        rule, steps = stored_rule(clustering.rule), _stored_steps(clustering)
    except RockError:  # A rule that cannot be saved is found again by fitting.
        rule, steps = None, None
    warnings = [
        [part if isinstance(part, str) else StoredSetting(**vars(part)) for part in Message(warning).parts]
        for warning in clustering.warnings
    ]
    chosen = plain_parameters(clustering.parameters._as_dict())
    return to_plain(
        StoredResult(
            solution.method, given, chosen, int(clustering.seed), clustering.weighted, warnings, rule, steps
        )
    )


def restored_solution(dataset: Dataset, plain: dict[str, Any], labels: np.ndarray) -> Solution:
    with _RESULT.checking():
        stored = _RESULT.convert(plain if "steps" in plain else result_from_format_1(plain), StoredResult)
        clustering = Clustering(
            labels,
            restored_rule(stored.rule) if stored.rule else CentroidRule.of_clusters(dataset.items, labels),
            _parameters(stored),
            seed=stored.seed,
            warnings=tuple(Message(*map(_message_part, parts)) for parts in stored.warnings),
            weighted=stored.weighted,
        )
        if clustering.rule.n_clusters != clustering.n_clusters:
            raise ValueError("a rule does not match its clusters")
        if stored.steps:
            clustering = _with_steps(clustering, stored.steps)
        return Solution.of(dataset, Fitted(stored.method, stored.parameters, clustering))


def _stored_steps(clustering: Clustering) -> StoredSteps | None:
    """A method's own details have no stored form, so such a method runs again for them."""
    if clustering.sample is None or clustering.details is not None:
        return None
    merges = exact = None
    if own := clustering.merges:
        merges = StoredMerges(
            StoredHistory(**_transposed(vars(own.history))), own.rows, own.state, own.min_size
        )
    if clustering.exact_rule:
        exact = cast(StoredRuleWithExceptions, stored_rule(clustering.exact_rule))
    return StoredSteps(clustering.sample, merges, exact)


def _with_steps(clustering: Clustering, steps: StoredSteps) -> Clustering:
    merges = exact = None
    if own := steps.merges:
        merges = Merges(History(**_transposed(asdict(own.history))), own.rows, own.state, own.min_size)
    positions = (steps.sample, merges.rows) if merges else (steps.sample,)
    if not all(rows.ndim == 1 and are_rows(rows, len(clustering.labels)) for rows in positions):
        raise ValueError("a sample does not match its rows")
    if steps.exact_rule:
        exact = cast(RuleWithExceptions, restored_rule(steps.exact_rule))
    return replace(clustering, sample=steps.sample, merges=merges, exact_rule=exact)


def _transposed(history: dict[str, Any]) -> dict[str, Any]:
    return history | {name: np.ascontiguousarray(history[name].T) for name in ("pairs", "sizes")}


def _parameters(stored: StoredResult) -> Parameters:
    if stored.method not in METHODS:
        raise ValueError(f"it names the method {stored.method!r}, which this release lacks")
    requested = METHODS[stored.method].configured(stored.parameters)
    if stored.chosen is None:
        return requested
    chosen = METHODS["rock" if stored.method == "auto" else stored.method].parameter_class(**stored.chosen)
    chosen._check()
    return chosen


def _message_part(part: str | StoredSetting) -> str | Setting:
    return part if isinstance(part, str) else Setting(**asdict(part))


def _plain(name: str, value: Any) -> Any:
    if callable(value):
        raise RockError(f"{name} is a function of your own, which cannot be written down with the result.")
    if isinstance(value, Mapping):
        return {str(column): checked_table(column, table).to_dict() for column, table in value.items()}
    if isinstance(value, np.floating):
        return float(str(value))  # Through its text, so that a float32 means the decimal that was typed.
    return value.item() if isinstance(value, np.generic) else value

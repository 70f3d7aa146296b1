"""A run as plain JSON types, and back again without clustering."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._base.messages import Message, Setting
from rock._cluster.auto import AutoRock
from rock._cluster.estimator import Estimator
from rock._cluster.history import cluster_sizes
from rock._cluster.rock import Rock
from rock._cluster.rules import DAMAGE
from rock._cluster.similarity.expert import checked_table
from rock._data.dataset import Dataset
from rock._solution.methods import METHODS
from rock._solution.solution import Fitted, Solution
from rock._solution.stored_rules import restored_rule, stored_rule
from rock._store.format import to_plain
from rock._store.model import MODEL, AnyRule, rule_from_format_2


def plain_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """An expert's tables become nested dicts, which the estimator takes as well."""
    return {name: _plain(name, value) for name, value in parameters.items()}


def run_to_dict(solution: Solution) -> dict[str, Any]:
    """All but the rows, the labels and the names."""
    stored = {
        "method": solution.method,
        "parameters": plain_parameters(solution.parameters),
        "seed": int(solution.estimator.seed_),
        "warnings": [
            [part if isinstance(part, str) else asdict(part) for part in Message(warning).parts]
            for warning in solution.estimator.warnings_
        ],
    }
    if solution.model is not solution.estimator:
        stored["chosen"] = plain_parameters(solution.model.get_params())
    with suppress(RockError):  # A rule that cannot be saved is found again by fitting.
        stored["assignment"] = to_plain(stored_rule(solution.model.rule_))
    return stored


def run_from_dict(dataset: Dataset, stored: Mapping[str, Any], labels: np.ndarray) -> Solution:
    """What was not stored, such as the merge history, is fitted when it is first asked for."""
    try:
        check_choice("method", stored["method"], METHODS)
        estimator = METHODS[stored["method"]].estimator(stored["parameters"])
        results = {
            "labels_": labels,
            "n_clusters_": len(cluster_sizes(labels)),
            "seed_": int(stored["seed"]),
            "warnings_": [Message(*map(_message_part, parts)) for parts in stored["warnings"]],
        }
        if plain := rule_from_format_2(stored["rule"]) if "rule" in stored else stored.get("assignment"):
            results["rule_"] = rule = restored_rule(MODEL.convert(plain, AnyRule))
            if rule.n_clusters != results["n_clusters_"]:
                raise ValueError("its rule does not match its clusters")
        if isinstance(estimator, AutoRock):
            chosen: Estimator = Rock(**stored["chosen"]).restored(dataset, results)
            results |= {"best_estimator_": chosen, "best_params_": dict(stored["chosen"])}
        return Solution.of(
            dataset,
            Fitted(stored["method"], dict(stored["parameters"]), estimator.restored(dataset, results)),
        )
    except DAMAGE as error:
        raise RockError("A stored result is damaged, or from a newer release: ", error) from error


def _message_part(part: Any) -> str | Setting:
    return (
        part if isinstance(part, str) else Setting(str(part["name"]), part["value"], bool(part["of_method"]))
    )


def _plain(name: str, value: Any) -> Any:
    if callable(value):
        raise RockError(f"{name} is a function of your own, which cannot be written down with the result.")
    if isinstance(value, Mapping):
        return {str(column): checked_table(column, table).to_dict() for column, table in value.items()}
    if isinstance(value, np.floating):
        return float(str(value))  # Through its text, so that a float32 means the decimal that was typed.
    return value.item() if isinstance(value, np.generic) else value

"""The saved model: one JSON file with all that labelling new rows needs. See docs/model-format.md."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rock._analysis.naming import names_of
from rock._analysis.pooling import for_others
from rock._analysis.private_values import private_items
from rock._base.checks import check_number, shown
from rock._base.envelope import checksum, envelope, refuse_newer
from rock._base.errors import RockError
from rock._base.files import PathLike
from rock._base.untrusted_json import NotJson, load_json
from rock._cluster.rules import DAMAGE, stored_rule
from rock._data.items import Vocabulary
from rock._data.sampling import draw_sample
from rock._data.settings import Settings
from rock._model.agreement import general_rule
from rock._model.concealing import Concealed, concealed
from rock._model.model import Model
from rock._model.simulation import Simulation, columns_of_items
from rock._solution.solution import Solution, derived
from rock.projected._rules import LikelihoodRatioRule

FORMAT = 3

_REMEDY = "Save it again from the Clusters page, or with rock cluster --save."


def model_of(solution: Solution, names: Sequence[str] | None = None) -> Model:
    """`names` has one name for each cluster. The vocabulary has the items of all rows."""
    parts = _concealed(solution)
    return Model(
        solution.method,
        {name: _plain(value) for name, value in solution.model.get_params().items()},
        _checked_names(names_of(for_others(solution)) if names is None else names, solution.n_clusters),
        parts.settings,
        parts.vocabulary,
        parts.rule,
        _agreement(solution),
        parts.aliases,
        _simulation(solution),
    )


def model_bytes(solution: Solution, names: Sequence[str] | None = None) -> bytes:
    """A run as the content of a model's file."""
    solution.model.rule_.to_dict()  # Refuses a similarity that cannot be saved, before any work.
    model = model_of(solution, names)
    body = {
        "method": model.method,
        "parameters": model.parameters,
        "names": model.names,
        "agreement": model.agreement,
        "settings": json.loads(model.settings.to_json()),
        "items": model.vocabulary.to_dict(),
        "rule": model.rule.to_dict(),
        "aliases": model.aliases,
        "simulation": model.simulation and model.simulation.to_dict(),
    }
    return (
        json.dumps(envelope("model", FORMAT, body), separators=(",", ":"), allow_nan=False).encode() + b"\n"
    )


def parse_model(data: bytes) -> Model:
    version, body = _checked_body(data)
    try:
        rule = stored_rule(rule_of_format_1(body["rule"]) if version == 1 else body["rule"])
        agreement = None if version == 1 else body["agreement"]
        vocabulary, simulation = Vocabulary.from_dict(body["items"]), body.get("simulation")
        aliases = {name: dict(own) for name, own in body.get("aliases", {}).items()}
        return Model(
            str(body["method"]),
            dict(body["parameters"]),
            _checked_names(body["names"], rule.n_clusters),
            Settings.from_json(json.dumps(body["settings"])),
            vocabulary,
            rule,
            None if agreement is None else check_number("The model's agreement", agreement, 0, 1),
            {
                name: {key: value and str(value) for key, value in own.items()}
                for name, own in aliases.items()
            },
            None if simulation is None else Simulation.from_dict(simulation, len(vocabulary)),
        )
    except RockError:
        raise
    except DAMAGE as error:
        raise RockError(
            f"The model has a part that this release cannot read ({type(error).__name__}: {error}). "
            f"Upgrade ROCK if a newer one wrote it. Otherwise: {_REMEDY}"
        ) from error


def read_model_file(path: PathLike) -> bytes:
    """A file that cannot be a model is refused unread, as it may be the large file of rows."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(1 << 12)
            return start + file.read() if b"{" in start[:16] else start
    except OSError as error:
        raise RockError(f"Could not open the model {path}: {error.strerror}. Check the name.") from error


@derived
def _agreement(solution: Solution) -> float | None:
    share = solution.estimator.held_out_agreement(solution.dataset)
    return None if share is None else round(share, 6)


@derived
def _concealed(solution: Solution) -> Concealed:
    private = private_items(replace(solution.dataset, items=solution.dataset.items.take(_sampled(solution))))
    return concealed(solution.dataset, solution.estimator.rule_to_save(), private)


@derived
def _simulation(solution: Solution) -> Simulation | None:
    dataset, rule = solution.dataset, general_rule(solution.estimator.rule_to_save())
    if dataset.layout not in ("table", "matrix") or _agreement(solution) is None:
        return None
    columns = columns_of_items(dataset.items.vocabulary, dataset.settings)
    rows = _sampled(solution)
    return Simulation.checked(
        dataset.items.take(rows), solution.labels[rows], solution.n_clusters, rule, columns
    )


def _sampled(solution: Solution) -> np.ndarray:
    """The rows that a streamed file has at hand too, so that it gives the same model."""
    size = solution.estimator.get_params().get("sample_size")
    return np.sort(draw_sample(len(solution.dataset), size, solution.estimator.seed_))


def _checked_body(data: bytes) -> tuple[int, Any]:
    try:
        top = load_json(data, "The model")
    except NotJson as error:
        if b'"rock_model"' in data[:100]:
            raise RockError(f"The model is damaged or cut off: it is not whole JSON. {_REMEDY}") from error
        top = None
    if not isinstance(top, dict) or type(version := top.get("rock_model")) is not int or version < 1:
        raise RockError(
            "This is not a saved ROCK model. Save one from the Clusters page, or with rock cluster --save."
        )
    refuse_newer("model", version, FORMAT)
    if top.get("sha256") != checksum(top.get("model")):
        raise RockError(f"The model is damaged or was edited: its checksum does not match. {_REMEDY}")
    return version, top.get("model")


def _checked_names(names: Any, n_clusters: int) -> tuple[str, ...]:
    listed = () if isinstance(names, str | Mapping) or not isinstance(names, Iterable) else tuple(names)
    if len(listed) != n_clusters or not all(isinstance(name, str) for name in listed):
        raise RockError(
            f"names must be a list of {n_clusters:,} texts, one for each cluster, not {shown(names)}."
        )
    return listed


def rule_of_format_1(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The same rule, under the names of format 2."""
    kind, parts = stored["kind"], stored["parts"]
    if stored["family"] == "projected":
        kind = LikelihoodRatioRule.kind if kind == "likelihood" else kind
        return parts | {"kind": kind, "numbers": parts["clusters"], "schema": parts | {"format_1": True}}
    if kind == "neighbours":
        return parts | {
            "kind": kind,
            "representatives": {"items": parts["items"], "rows": parts["representatives"]},
        }
    return parts | {"kind": kind, "vocabulary": parts["items"], "places_blank_rows": True}


def _plain(parameter: Any) -> Any:
    """Parameters are kept for people to read; labelling needs only the rule."""
    if isinstance(parameter, np.generic):
        parameter = parameter.item()
    if isinstance(parameter, Mapping):
        return "expert"
    is_plain = parameter is None or isinstance(parameter, str | int | float)
    return parameter if is_plain else str(parameter)

"""The saved model: one JSON file with all that labelling new rows needs. See docs/stored-formats.md."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import asdict

from rock._analysis.naming import names_of
from rock._analysis.pooling import for_others, private_items
from rock._base.checks import shown
from rock._base.errors import RockError
from rock._base.files import PathLike
from rock._data.sampling import draw_sample
from rock._data.settings import Settings
from rock._model.agreement import general_rule
from rock._model.concealing import Concealed, concealed
from rock._model.model import Model
from rock._model.simulation import Simulation, columns_of_items
from rock._solution.fitting import held_out_agreement, rule_to_save
from rock._solution.solution import Solution, derived
from rock._solution.stored_rules import restored_rule, restored_vocabulary, stored_rule, stored_vocabulary
from rock._store.model import MODEL, StoredModel, StoredSimulation


def model_of(solution: Solution, names: Sequence[str] | None = None) -> Model:
    """`names` has one name for each cluster. The vocabulary has the items of all rows."""
    parts = _concealed(solution)
    return Model(
        solution.method,
        {name: _plain(value) for name, value in solution.clustering.parameters._as_dict().items()},
        _checked_names(names_of(for_others(solution)) if names is None else names, solution.n_clusters),
        parts.settings,
        parts.vocabulary,
        parts.rule,
        _agreement(solution),
        parts.aliases,
        _simulation(solution),
    )


def model_bytes(solution: Solution, names: Sequence[str] | None = None) -> bytes:
    """A solution as the content of a model's file."""
    solution.clustering.rule.check_storable()  # Before any work.
    model = model_of(solution, names)
    stored = StoredModel(
        method=model.method,
        parameters=model.parameters,
        names=model.names,
        agreement=model.agreement,
        settings=json.loads(model.settings.to_json()),
        items=stored_vocabulary(model.vocabulary),
        rule=stored_rule(model.rule),
        aliases={name: dict(own) for name, own in model.aliases.items()},
        simulation=StoredSimulation(**vars(model.simulation)) if model.simulation else None,
    )
    return MODEL.write(stored) + b"\n"


def parse_model(data: bytes) -> Model:
    stored = MODEL.read(data)
    with MODEL.checking():
        rule = restored_rule(stored.rule)
    if len(stored.names) != rule.n_clusters:
        raise MODEL.damaged("its names do not match its clusters")
    return Model(
        stored.method,
        stored.parameters,
        stored.names,
        Settings.from_json(json.dumps(stored.settings)),
        restored_vocabulary(stored.items),
        rule,
        stored.agreement,
        stored.aliases,
        Simulation(**asdict(stored.simulation)) if stored.simulation else None,
    )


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
    share = held_out_agreement(solution)
    return None if share is None else round(share, 6)


@derived
def _concealed(solution: Solution) -> Concealed:
    private = private_items(solution.dataset, _sampled(solution))
    return concealed(solution.dataset, rule_to_save(solution), private)


@derived
def _simulation(solution: Solution) -> Simulation | None:
    dataset, rule = solution.dataset, general_rule(rule_to_save(solution))
    if dataset.layout not in ("table", "matrix") or _agreement(solution) is None:
        return None
    columns = columns_of_items(dataset.items.vocabulary, dataset.settings)
    rows = _sampled(solution)
    return Simulation.checked(
        dataset.items.take(rows), solution.labels[rows], solution.n_clusters, rule, columns
    )


def _sampled(solution: Solution) -> np.ndarray:
    """The rows that a streamed file has at hand too, so that it gives the same model."""
    size = solution.origin.requested.sample_size
    return np.sort(draw_sample(len(solution.dataset), size, solution.clustering.seed))


def _checked_names(names: Any, n_clusters: int) -> tuple[str, ...]:
    listed = () if isinstance(names, str | Mapping) or not isinstance(names, Iterable) else tuple(names)
    if len(listed) != n_clusters or not all(isinstance(name, str) for name in listed):
        raise RockError(
            f"names must be a list of {n_clusters:,} texts, one for each cluster, not {shown(names)}."
        )
    return listed


def _plain(parameter: Any) -> Any:
    """Parameters are kept for people to read; labelling needs only the rule."""
    if isinstance(parameter, np.generic):
        parameter = parameter.item()
    if isinstance(parameter, Mapping):
        return "expert"
    is_plain = parameter is None or isinstance(parameter, str | int | float)
    return parameter if is_plain else str(parameter)

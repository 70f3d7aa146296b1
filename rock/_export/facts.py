"""What a reader needs in order to trust or repeat a result. The exports share it."""

from collections.abc import Mapping, Sequence
from numbers import Real
from types import FunctionType
from typing import Any

from rock import __version__
from rock._analysis.pooling import for_others
from rock._analysis.tables import weights_note
from rock._analysis.verdict import verdict
from rock._base.messages import unnamed, worded
from rock._base.wording import counted, fixed, named, percent, quoted
from rock._data.dataset import Dataset
from rock._data.items import BASKET
from rock._data.settings import WEIGHT
from rock._export.told_notes import told_notes
from rock._io.summary import headline, storage
from rock._solution.methods import METHODS, ROCK
from rock._solution.solution import Solution

Facts = list[tuple[str, str]]

_PARAMETER_NAMES = {"n_clusters": "k", "random_state": "seed", "min_cluster_size": "minimum cluster size"}
_ON_MONEY = (
    *("converted currencies", "money left out"),
    *("cancelled orders", "netted returns", "netted discounts", "netted refunds"),
)
_MISSING_CELLS = {
    "skip": "Give no item.",
    "value": "Are a value of their own.",
    "pairwise": "Rows are compared only on the attributes that both have.",
}


def result_facts(solution: Solution) -> Facts:
    scores = solution.scores
    facts = [
        ("Rows", f"{scores.rows:,}"),
        ("Clusters", f"{solution.n_clusters:,}"),
        (
            "Rows clustered" if solution.dataset.weights is None else "Share clustered",
            percent(scores.share_clustered),
        ),
    ]
    if scores.purity is not None and scores.ari is not None:
        facts += [("Purity", fixed(scores.purity, 3)), ("Adjusted Rand index", fixed(scores.ari, 3))]
    return facts


def method_facts(solution: Solution) -> Facts:
    """For automatic settings, those that were chosen."""
    parameters = {name: value for name, value in solution.model.get_params().items() if value is not None}
    settings = [
        f"{_PARAMETER_NAMES.get(name, name.replace('_', ' '))} {_setting(value)}"
        for name, value in sorted(parameters.items(), key=lambda pair: pair[0] not in ("n_clusters", "theta"))
    ]
    facts = [("Method", solution.title), ("Settings", ", ".join(settings))]
    facts += [("Sample", solution.sample_note)] if solution.sample_note else []
    facts += [] if solution.dataset.weights is None else [("Weights", _weights(solution))]
    return [*facts, ("Program", f"ROCK {__version__}")]


def method_story(solution: Solution, second_opinions: Sequence[str] = ()) -> Facts:
    """The method for a client, who needs no digest and no notes on the file."""
    dataset = solution.dataset
    held_back = [dataset.schema[name].title if name in dataset.schema else name for name in dataset.held_back]
    forming = [
        attribute.title for attribute in dataset.items.vocabulary.described if attribute.name != BASKET
    ]
    items = counted(len(dataset.items.vocabulary), "item")
    facts = dict(method_facts(solution))
    if measure := next((note for note in dataset.notes if note.kind == "measure"), None):
        how = [note for note in dataset.notes if note.kind == "item lookup"]
        forming, items = [], " ".join([measure, *how]).removesuffix(".")
    told = [
        ("Data", f"{dataset.name}: {headline(dataset)}."),
        (
            "Formed by",
            f"{counted(len(forming), 'column')}, such as {named(forming[:3])}." if forming else f"{items}.",
        ),
        ("Described by", f"{named(held_back, 6)}." if held_back else ""),
        ("Money", " ".join(worded(note, unnamed) for note in dataset.notes if note.kind in _ON_MONEY)),
        ("Weights", facts.get("Weights", "")),
        ("Method", f"{solution.title}. {_how(solution)}"),
        ("Sample", facts.get("Sample", "")),
        ("Evidence", " ".join([*verdict(solution).figures, *second_opinions])),
        ("Settings", f"{facts['Settings']}. {facts['Program']}."),
    ]
    return [(topic, detail) for topic, detail in told if detail]


def _how(solution: Solution) -> str:
    if METHODS[solution.method].family != ROCK:
        return METHODS[solution.method].summary
    merging = "Rows that share many similar rows are merged into clusters (Guha, Rastogi and Shim, 1999)."
    refining = " A latent class model then moves each row to the cluster in which its answers are likeliest."
    return merging + refining if solution.refined else merging


def _weights(solution: Solution) -> str:
    own = (column.name for column in solution.dataset.columns if column.role == WEIGHT)
    column = next(own, str(solution.dataset.settings.join_weight))
    return f"The weight is {quoted(column)}; counts of rows are unweighted. {weights_note(solution)}"


def data_facts(dataset: Dataset) -> Facts:
    """For the analyst, with every note."""
    return _reading(dataset, [worded(note, unnamed) for note in dataset.notes], unlisted=())


def data_facts_for_others(solution: Solution) -> Facts:
    """Where each column is a series, the columns' names are those of the rows."""
    return _reading(solution.dataset, told_notes(for_others(solution)), unlisted=("series",))


def _reading(dataset: Dataset, notes: list[str], unlisted: tuple[str, ...]) -> Facts:
    facts = [("File", dataset.name), ("Read as", f"{headline(dataset)}. {storage(dataset)}")]
    by_role: dict[str, list[str]] = {}
    for column in dataset.columns:
        by_role.setdefault(column.role, []).append(column.name)
    for role, names in by_role.items():
        which = "" if role in unlisted else f": {named(names, 30)}"
        facts.append((role.capitalize(), counted(len(names), "column") + which))
    if dataset.table is not None and dataset.missing_markers:
        facts.append(("Missing cells", _MISSING_CELLS[dataset.settings.missing_cells]))
    facts += [("Notes", " ".join(notes))] if notes else []
    return [*facts, ("Digest", f"{dataset.digest} (SHA-256 over the file and how it was read)")]


def _setting(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"by an expert's table for {named(list(map(str, value)))}"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, FunctionType):
        return value.__name__
    if not isinstance(value, str | Real):  # The text of a table or an object could hold the data's values.
        return type(value).__name__
    return f"{value:,}" if isinstance(value, int) else str(value)

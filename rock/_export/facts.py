"""What a reader needs in order to trust or repeat a result. The exports share it."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from types import FunctionType
from typing import Any

from rock import __version__
from rock._analysis.pooling import for_others, people_of, untold_items
from rock._analysis.tables import weights_note
from rock._base.messages import unnamed, worded
from rock._base.wording import counted, fixed, named, percent, quoted
from rock._data.counts import FEWEST_PEOPLE
from rock._data.dataset import Dataset
from rock._data.filters import is_common
from rock._data.items import BASKET
from rock._data.kinds import Use
from rock._data.notes import Note
from rock._io.summary import headline, storage
from rock._solution.methods import GIVEN, METHODS, ROCK
from rock._solution.solution import Solution
from rock._solution.wording import column_weights_of, level_or_pattern, sample_note_of, title_of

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
_HIDDEN = "(not shown)"
_HIDDEN_LIST = re.compile(rf"({re.escape(_HIDDEN)})(?:(?:, | and )(?:\1|[\d,]+ more))+")
_WITH_A_NUMBER = ("weight", "doubtful decimal")
_NAMES_OF_PARTS = ("sheet", "table", "key")
# These list batteries, currencies or the columns of a second file, which are nobody's answers.
_WITH_HARMLESS_NAMES = (
    *("scales", "set aside", "joined columns", "personal not held back"),
    *("several currencies", "money left out", "amounts as written"),
)


def row_noun(solution: Solution) -> str:
    """What a client calls one row."""
    dataset = solution.dataset
    if dataset.purchases and dataset.settings.reads_sales:
        return dataset.purchases.row
    if dataset.layout != "table":
        is_sale = re.search(
            "(?i)order|transaction|invoice|receipt|basket", str(dataset.settings.order_column)
        )
        return "basket" if dataset.layout == "baskets" or is_sale else "record"
    asked = sum(one.is_scale or len(one.title.split()) > 3 for one in dataset.schema.values())
    return "respondent" if 3 * asked >= len(dataset.schema) or dataset.weights is not None else "record"


def result_facts(solution: Solution) -> Facts:
    scores = solution.contingency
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
    parameters = {
        name: value for name, value in solution.clustering.parameters._as_dict().items() if value is not None
    }
    settings = [
        f"{_PARAMETER_NAMES.get(name, name.replace('_', ' '))} {_setting(value)}"
        for name, value in sorted(parameters.items(), key=lambda pair: pair[0] not in ("n_clusters", "theta"))
    ]
    facts = [("Method", title_of(solution)), ("Settings", ", ".join(settings) or "none")]
    facts += [("What counts", counts)] if (counts := _what_counts(solution)) else []
    facts += [("Base", base_in_words(solution.dataset))] if solution.dataset.filters else []
    if dropped := solution.dataset.settings.drop_items:
        facts.append(("Items left out", f"{named(dropped, 30)}."))
    if solution.edits:
        numbering = "Clusters are numbered as they were at each step."
        facts.append(("Edited by hand", " ".join([*solution.edits_in_words, numbering])))
    facts += [("Sample", note)] if (note := sample_note_of(solution)) else []
    facts += [] if solution.dataset.weights is None else [("Weights", _weights(solution))]
    return [*facts, ("Program", f"ROCK {__version__}")]


def base_in_words(dataset: Dataset) -> str:
    """How the filters led to these rows. Values that could point to a person are not told."""
    assert dataset.base
    steps, personal = [], {column.name for column in dataset.columns if column.is_personal}
    for each, count in zip(dataset.filters, dataset.base.counts, strict=True):
        is_harmless = each.column not in personal and is_common(dataset.whole, each)
        steps += [f"{count:,} ({each.reason(with_values=is_harmless)})"] if count else []
    start = f"The file has {counted(len(dataset.whole), dataset.row_noun)}."
    return f"{start} Excluded, in turn: {'; '.join(steps) or 'none'}. That leaves {len(dataset):,}."


def method_story(solution: Solution) -> Facts:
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
        ("Base", facts.get("Base", "")),
        ("Items left out", facts.get("Items left out", "")),
        (
            "Profiled on" if solution.method == GIVEN else "Formed by",
            f"{counted(len(forming), 'column')}, such as {named(forming[:3])}." if forming else f"{items}.",
        ),
        ("Held back", f"{named(held_back, 6)}: these only describe the segments." if held_back else ""),
        (
            "Money in the whole file" if dataset.filters else "Money",
            " ".join(worded(note, unnamed) for note in dataset.notes if note.kind in _ON_MONEY),
        ),
        ("Weights", facts.get("Weights", "")),
        ("Method", f"{title_of(solution)}. {_how(solution)}"),
        ("What counts", facts.get("What counts", "")),
        ("Edited by hand", facts.get("Edited by hand", "")),
        ("Sample", facts.get("Sample", "")),
        ("Program", f"{facts['Program']}."),
    ]
    return [(topic, detail) for topic, detail in told if detail]


def _what_counts(solution: Solution) -> str:
    return f"{level_or_pattern(solution)} {column_weights_of(solution.dataset)}".strip()


def _how(solution: Solution) -> str:
    if METHODS[solution.method].family != ROCK:
        return METHODS[solution.method].summary
    merging = "Rows that share many similar rows are merged into clusters (Guha, Rastogi and Shim, 1999)."
    refining = " A latent class model then moves each row to the cluster in which its answers are likeliest."
    return merging + refining if solution.refined else merging


def _weights(solution: Solution) -> str:
    own = (column.name for column in solution.dataset.columns if column.role == Use.WEIGHT)
    column = next(own, str(solution.dataset.settings.join_weight))
    return f"The weight is {quoted(column)}; counts of rows are unweighted. {weights_note(solution)}"


def data_facts(dataset: Dataset) -> Facts:
    """For the analyst, with every note."""
    notes = [note for note in dataset.notes if note.kind != "recodes in use"]  # That is among the warnings.
    return _reading(dataset, [worded(note, unnamed) for note in notes], unlisted=())


def data_facts_for_others(solution: Solution) -> Facts:
    """Where each column is a series, the columns' names are those of the rows."""
    return _reading(solution.dataset, _told_notes(for_others(solution)), unlisted=("series",))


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
    facts += [("Notes on the whole file" if dataset.filters else "Notes", " ".join(notes))] if notes else []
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


def _told_notes(solution: Solution) -> list[str]:
    """The reader's notes for others. They name no row, and quote only what is known to be harmless."""
    dataset = solution.dataset
    harmless = {*dataset.sheets, *dataset.schema, *dataset.item_levels}
    harmless |= {column.name for column in dataset.columns if column.role != "series"}
    for counts in filter(None, (solution.counts, solution.held_back_counts)):
        harmless.update(counts.items.vocabulary.values[~untold_items(solution, counts)])
    # Where one person can have many rows, a tally of cells says nothing of people.
    fewest = FEWEST_PEOPLE if people_of(solution).persons is None else math.inf
    return [_without_cells(note, harmless, fewest) for note in dataset.notes if not _is_of_one_row(note)]


def _is_of_one_row(note: Note) -> bool:
    """Whether it says where a line or row stands, or gives one row's number."""
    return bool(note.facts.lines) or "first" in note.facts.about or note.kind in _WITH_A_NUMBER


def _without_cells(note: Note, harmless: set[str], fewest: float) -> str:
    facts, told = note.facts, worded(note, unnamed)
    rare = [text for text, cells in facts.tally.items() if cells < fewest]
    particulars = [part for name, part in facts.about.items() if name not in _NAMES_OF_PARTS]
    names = () if note.kind in _WITH_HARMLESS_NAMES else facts.names
    hidden = set(_texts([names, rare, particulars])) - harmless - {facts.column}
    for text in sorted((text for text in hidden if quoted(text) in told), key=len, reverse=True):
        told = re.sub(rf"{re.escape(quoted(text))}(?: \([\d,]+\))?", _HIDDEN, told)
    return _HIDDEN_LIST.sub(_HIDDEN, told)


def _texts(parts: Iterable[object]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Mapping):
            yield from _texts(part.items())
        elif isinstance(part, list | tuple | set | frozenset):
            yield from _texts(part)
        else:
            yield str(part)

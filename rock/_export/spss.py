"""The rows as an SPSS file: the variables with their labels, and the cluster as one more."""

import re
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rock._analysis.naming import names_of
from rock._base.errors import RockError
from rock._base.files import scratch_folder
from rock._base.wording import counted, quoted
from rock._data.dataset import ColumnReport, Dataset
from rock._data.schema import Attribute
from rock._export.numbers import Numbers, numbers_by_column
from rock._export.rows import CLUSTER, added_columns
from rock._io.formats.labelled import stored_file
from rock._solution.scores import OUTLIERS
from rock._solution.solution import Solution

# SPSS's limits, in bytes of UTF-8.
_LONGEST_NAME, _LONGEST_VALUE_LABEL, _LONGEST_WORDING, _LONGEST_TEXT = 64, 120, 255, 32_767
_RESERVED = ("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with")
_MOST_CODED = 200
_FREE_TEXT_ROLES = ("left out", "id", "multi-select", "sequence")


def spss_bytes(solution: Solution, probabilities: np.ndarray | None = None) -> bytes:
    """A file of SPSS, Stata or SAS keeps its codes and labels. Any other gets codes for its categories."""
    import pyreadstat

    file = _SavFile()
    dataset = solution.dataset
    stored = (
        stored_file(dataset.files[0].content, dataset.settings.stated("encoding")) if dataset.files else None
    )
    if stored is not None and len(table := stored.table) == len(dataset.original):
        file.add_stored(table, stored.sav_options())
    else:
        _add_typed(file, dataset)
    added = added_columns(dataset, solution.labels, names_of(solution), probabilities)
    labels = dict(enumerate(names_of(solution))) | ({-1: OUTLIERS} if solution.scores.outliers else {})
    file.add(CLUSTER, added[CLUSTER].astype(float), "Cluster", labels=labels, form="F8.0")
    for (name, cells), cluster in zip(added.iloc[:, 2:].items(), names_of(solution), strict=False):
        file.add(name, cells, f"Probability of: {cluster}", measure="scale", form="F8.4")
    with scratch_folder() as folder:
        path = Path(folder) / "rows.sav"
        try:
            pyreadstat.write_sav(pd.DataFrame(file.columns), path, row_compress=True, **file.options)
        except (pyreadstat.PyreadstatError, pyreadstat.ReadstatError) as error:
            raise RockError(
                f"Could not write the SPSS file: {error}. Check the free space, or export CSV."
            ) from error
        return path.read_bytes()


class _SavFile:
    """Collects variables, and the arguments of ``pyreadstat.write_sav`` that describe them."""

    def __init__(self) -> None:
        self.columns: dict[str, Any] = {}
        self.options: dict[str, Any] = defaultdict(dict)
        self._taken = set(_RESERVED)

    def add_stored(self, table: pd.DataFrame, options: dict[str, Any]) -> None:
        names = {
            old: self._new_name(f"{old}_original" if old.casefold() == CLUSTER else old) for old in table
        }
        self.columns = {names[old]: cells for old, cells in table.items()}
        for option, value in options.items():
            by_variable = isinstance(value, dict)
            self.options[option] = {names[old]: part for old, part in value.items()} if by_variable else value
        for name, labels in self.options["variable_value_labels"].items():
            self.options["variable_value_labels"][name] = _short_labels(labels)

    def add(
        self,
        name: str,
        cells: Any,
        wording: str,
        *,
        labels: dict[int, str] | None = None,
        measure: str = "",
        form: str = "",
        missing: list[Any] | None = None,
    ) -> None:
        self.columns[name := self._new_name(name)] = cells
        given = {
            "column_labels": _cut(wording, _LONGEST_WORDING),
            "variable_value_labels": _short_labels(labels or {}),
            "variable_measure": measure or ("nominal" if labels else ""),
            "variable_format": form,
            "missing_ranges": missing,
        }
        for option, value in given.items():
            if value:
                self.options[option][name] = value

    def _new_name(self, wanted: str) -> str:
        """One that SPSS allows, and that differs from the others in more than its case."""
        stem = re.sub(r"[^\w.@#$]+", "_", wanted).rstrip(".")
        stem = stem if stem[:1].isalpha() or stem[:1] == "@" else f"v{stem}"
        endings = (f"_{number}" if number > 1 else "" for number in count(1))
        names = (_cut(stem, _LONGEST_NAME - len(ending)).rstrip(".") + ending for ending in endings)
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name


def _add_typed(file: _SavFile, dataset: Dataset) -> None:
    reports = {column.name: column for column in dataset.columns}
    numeric = numbers_by_column(dataset)
    for own_name, typed in dataset.original.items():
        name = f"{own_name}_original" if own_name.casefold() == CLUSTER else own_name
        cells, column = typed.fillna(""), reports.get(own_name, ColumnReport(name, "left out", "", 0, 0, ()))
        attribute, wording = dataset.schema.get(own_name), column.label or own_name
        markers = {*dataset.missing_markers, *(attribute.missing_codes if attribute else ())}
        texts = [text for text in cells.unique() if text]
        longest = max((len(text.encode()) for text in texts), default=0)
        if longest > _LONGEST_TEXT:
            raise RockError(
                f"An SPSS cell holds {counted(_LONGEST_TEXT, 'byte')}, and one in {quoted(name)} has "
                f"{longest:,}. Export CSV instead, which has no such limit."
            )
        if own_name in numeric:
            measure = "ordinal" if column.order else "nominal" if column.role == "category" else "scale"
            _add_numbers(file, name, cells, numeric[own_name], wording, measure)
        elif column.role in _FREE_TEXT_ROLES or len(texts) > _MOST_CODED or longest > _LONGEST_VALUE_LABEL:
            file.add(name, cells.to_numpy(object), wording)
        else:
            codes_of = _codes(texts, _points(attribute, column.order or ()), markers)
            blanks = [code for text, code in codes_of.items() if text.strip() in markers]
            file.add(
                name,
                cells.map(codes_of).to_numpy(float, na_value=np.nan),
                wording,
                labels={code: text for text, code in codes_of.items()},
                measure="ordinal" if column.order else "nominal",
                form="F8.0",
                missing=[{"lo": min(blanks), "hi": max(blanks)}] if blanks else None,
            )


def _add_numbers(
    file: _SavFile, name: str, cells: pd.Series, column: Numbers, wording: str, measure: str
) -> None:
    """An answer in words, such as ``refused``, gets a labelled missing code below all the numbers."""
    numbers = column.numbers
    words = cells.str.strip().where(np.isnan(numbers) & ~column.is_missing)
    below = int(min(0, np.floor(np.nanmin(numbers)))) - 1
    labels = {below - place: text for place, text in enumerate(sorted(words.dropna().unique()))}
    missing: list[Any] = np.unique(numbers[column.is_missing & ~np.isnan(numbers)]).tolist()
    # SPSS declares three codes as missing, or a range and one. More become empty cells.
    if len(missing) > (1 if labels else 3) or np.isin(numbers[~column.is_missing], missing).any():
        numbers, missing = np.where(column.is_missing, np.nan, numbers), []
    whole = bool((numbers[~np.isnan(numbers)] % 1 == 0).all())
    if labels:
        coded = words.map({text: code for code, text in labels.items()}).to_numpy(float, na_value=np.nan)
        numbers = np.where(np.isnan(coded), numbers, coded)
        missing.insert(0, {"lo": min(labels), "hi": below})
    form = "F8.0" if whole else ""
    file.add(name, numbers, wording, labels=labels, measure=measure, form=form, missing=missing)


def _points(attribute: Attribute | None, order: tuple[str, ...]) -> dict[str, int]:
    """A scale's own whole numbers, so that its means are those of the profile. Or else its places."""
    points = attribute.points if attribute and attribute.order == order else {}
    is_whole = points and all(point % 1 == 0 for point in points.values())
    return {text: int(points[text]) if is_whole else place for place, text in enumerate(order, 1)}


def _codes(texts: list[str], points: dict[str, int], markers: set[str]) -> dict[str, int]:
    """Other answers follow a scale's points, and missing markers are negative and below them."""
    missing = sorted(text for text in texts if text.strip() in markers)
    others = sorted(set(texts).difference(points, missing))
    lowest, highest = min([0, *points.values()]), max([0, *points.values()])
    following = {text: highest + place for place, text in enumerate(others, 1)}
    return points | following | {text: lowest - place for place, text in enumerate(missing, 1)}


def _short_labels(labels: dict[Any, str]) -> dict[Any, str]:
    return {code: _cut(text, _LONGEST_VALUE_LABEL) for code, text in labels.items()}


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")

"""The rows as an SPSS file: the variables with their labels, and the cluster as one more."""

import re
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rock._analysis.naming import names_of
from rock._base.errors import RockError
from rock._base.files import scratch_folder
from rock._base.wording import counted, quoted
from rock._data.dataset import Dataset
from rock._data.kinds import Labels, Numbers, Use
from rock._export.columns import exported_columns
from rock._export.rows import CLUSTER, EXCLUDED, added_columns, text_cells
from rock._io.formats.labelled import stored_file
from rock._solution.contingency import OUTLIERS
from rock._solution.solution import Solution

# SPSS's limits, in bytes of UTF-8.
_LONGEST_NAME, _LONGEST_VALUE_LABEL, _LONGEST_WORDING, _LONGEST_TEXT = 64, 120, 255, 32_767
_RESERVED = ("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with")


def spss_bytes(solution: Solution, probabilities: np.ndarray | None = None) -> bytes:
    """A file of SPSS, Stata or SAS keeps its codes and labels. Any other gets codes for its categories."""
    import pyreadstat

    file = _SavFile()
    dataset = solution.dataset
    stored = stored_file(dataset.files[0].content, dataset.settings.encoding) if dataset.files else None
    if stored is not None and len(table := stored.table) == len(dataset.original):
        file.add_stored(_stored_table(table, dataset), stored.sav_options())
    else:
        _add_typed(file, dataset)
    added = added_columns(dataset, solution.labels, names_of(solution), probabilities)
    labels = dict(enumerate(names_of(solution))) | ({-1: OUTLIERS} if solution.contingency.outliers else {})
    file.add(CLUSTER, added[CLUSTER].astype(float), "Cluster", labels=labels, form="F8.0")
    for (name, cells), cluster in zip(
        added.filter(like="probability").items(), names_of(solution), strict=False
    ):
        file.add(name, cells, f"Probability of: {cluster}", measure="scale", form="F8.4")
    if EXCLUDED in added:
        codes, reasons = pd.factorize(added[EXCLUDED])
        cells, why = pd.Series(codes + 1.0).mask(codes < 0), dict(enumerate(reasons, 1))
        file.add("excluded", cells, "Excluded because", labels=why, form="F8.0")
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


def _stored_table(stored: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """With the weights that were used."""
    for column, weights in exported_columns(dataset, Use.WEIGHT):
        if isinstance(weights, Numbers) and column.name in stored and stored[column.name].dtype == float:
            own = stored[column.name]  # It has more digits than the text that was read.
            stored[column.name] = own.where(np.isclose(own, weights.numbers), weights.numbers)
    return stored


def _add_typed(file: _SavFile, dataset: Dataset) -> None:
    for column, exported in exported_columns(dataset):
        name = f"{column.name}_original" if column.name.casefold() == CLUSTER else column.name
        cells, wording = dataset.original[column.name].fillna(""), column.wording or column.name
        longest = pc.max(pc.binary_length(text_cells(cells))).as_py() or 0
        if longest > _LONGEST_TEXT:
            raise RockError(
                f"An SPSS cell holds {counted(_LONGEST_TEXT, 'byte')}, and one in {quoted(name)} has "
                f"{longest:,}. Export CSV instead, which has no such limit."
            )
        if isinstance(exported, Numbers):
            _add_numbers(file, name, cells, exported, wording)
        elif exported is None or longest > _LONGEST_VALUE_LABEL:
            file.add(name, cells.to_numpy(object), wording)
        else:
            _add_labels(file, name, exported, wording)


def _add_labels(file: _SavFile, name: str, column: Labels, wording: str) -> None:
    missing = [{"lo": min(column.missing), "hi": max(column.missing)}] if column.missing else None
    file.add(
        name,
        column.codes,
        wording,
        labels=column.labels,
        measure=column.measure,
        form="F8.0",
        missing=missing,
    )


def _add_numbers(file: _SavFile, name: str, cells: pd.Series, column: Numbers, wording: str) -> None:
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
    file.add(name, numbers, wording, labels=labels, measure=column.measure, form=form, missing=missing)


def _short_labels(labels: dict[Any, str]) -> dict[Any, str]:
    return {code: _cut(text, _LONGEST_VALUE_LABEL) for code, text in labels.items()}


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")

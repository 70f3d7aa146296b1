"""Saved reading settings. `rock.Settings` documents the fields and checks their values.

Every field is written out. People also write these files by hand, so a field may be left out or given in a
short form. The defaults here belong to the format, and never follow those of `rock.Settings`.
"""

from typing import Any

from rock._store.format import Format, Stored

Reference = str | int | None
References = Reference | list[str | int]
Texts = str | list[str] | None
Values = References
"""A cell's text, or a code as the whole number that it is."""
Pairs = dict[str, str | int] | list[tuple[str | int, str | int]] | None


class StoredColumn(Stored, frozen=True):
    name: Reference = None
    role: str | None = None
    reason: str = ""
    keep_case: bool | None = None
    spellings: Texts = None
    bins: int | None = None
    binning: str | None = None
    edges: float | list[float] | None = None
    separator: str | None = None
    length: int | None = None
    label: str | None = None
    order: Values = None
    battery: str | None = None
    missing: Values = None
    codes: Pairs = None
    rename: Pairs = None
    not_missing: Values = None
    options: Values = None
    stray_codes: Values = None
    is_personal: bool = False
    tick: str | None = None
    unticked: str | None = None
    kind: str | None = None
    span: tuple[float, float] | None = None
    undirected: bool = False
    unit: str | None = None
    brackets: str | None = None
    pool: str | None = None


class StoredSettings(Stored, frozen=True):
    class_column: Reference = None
    header: bool | None = None
    layout: str | None = None
    ignore: References = None
    separator: str | None = None
    encoding: str | None = None
    sheet: Reference = None
    skip_rows: int | None = None
    footer_rows: int | None = None
    header_rows: int | None = None
    decimal: str | None = None
    missing: Texts = None
    missing_cells: str | None = "skip"
    keep_case: bool | None = False
    bins: int | None = 4
    binning: str | None = "quantile"
    order_column: Reference = None
    item_column: Reference = None
    presence_only: bool | None = None
    series_in: str | None = None
    classes_column: Reference = None
    columns: list[StoredColumn] | dict[str, StoredColumn | str] | None = None
    spellings: Texts = None
    complete: bool | None = False
    assumed: Texts = None
    origin: str | None = None
    weight: Reference = None
    hold_back: References = None
    id_column: Reference = None
    use: References = None
    stray_missing: bool | None = True
    seen_columns: Texts = None
    request: "StoredSettings | None" = None
    customer_column: Reference = None
    amount_column: Reference = None
    quantity_column: Reference = None
    price_column: Reference = None
    date_column: Reference = None
    measure: str | None = None
    item_level: Reference = None
    summed: References = None
    averaged: References = None
    item_groups: list[tuple[str, list[str]]] | None = None
    usual_shares: list[tuple[str, float]] | None = None
    weight_is_count: bool | None = False
    currency_column: Reference = None
    rates: dict[str, float] | list[tuple[str, float]] | None = None
    discount_column: Reference = None
    discount_unit: str | None = None
    line_discount_column: Reference = None
    refund_column: Reference = None
    refund_unit: str | None = None
    status_columns: References = None
    netting: bool | None = True
    day_first: bool | None = None
    item_name_column: Reference = None
    join_weight: Reference = None
    cancelled_values: Texts = None
    credit_notes: bool | None = None
    orange_as_text: bool | None = False
    missing_labels_as_answers: bool | None = False
    drop_items: Texts = None
    column_weights: dict[str, float] | list[tuple[str | int, float]] | None = None


_REASONS_IN_FORMAT_2 = {
    "an id or name": "id",
    "a date or time": "timestamp",
    "dates written as numbers": "serial_date",
    "the same in every row": "constant",
    "most values occur only once": "unique_values",
    "recorded by the tool, not answered": "paradata",
    "also given as one column for each answer": "also_as_ticks",
    "also given as one column": "also_whole",
    "not in the settings": "not_saved",
    "people's names": "names",
    "e-mail or network addresses": "email",
    "telephone or personal numbers": "telephone",
    "postal addresses": "postal",
    "free text": "free_text",
    "another text for each person": "of_a_person",
    "always ": "sequence",
    "several answers": "several_answers",
    "cells that are no number": "partly_text",
    "named like a weight, but has gaps": "weight_with_gaps",
    "named like a weight": "weight_name",
    "perhaps a weight": "possible_weight",
    "another weight": "spare_weight",
    "the weight in the file": "declared_weight",
    "the file's weight": "declared_weight",
    "a class in the file": "declared_class",
    "no attribute in the file": "declared_other",
    "every value has a label": "labelled",
    "a list in the file": "list",
    "not text, numbers or a list of them": "nested",
    "the index of a DataFrame": "index",
    "the number of items": "item_count",
    "does not hold ticks": "no_ticks",
    "does not hold prices": "no_prices",
    "names the steps": "step_names",
    "neither the order nor the item": "not_of_order",
    "no part of a sale": "not_of_sale",
}
"""By the start of the sentence. The first that fits counts."""


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """It knew the id only by the reason for leaving it out, and split no column that was held back."""
    columns = _listed(old)
    ids = (column["name"] for column in columns if column.get("reason") == "an id or name")
    whole = [c | {"separator": None} if c.get("role") == "held back" else c for c in columns]
    return old | {"id_column": next(ids, None)} | ({"columns": whole} if whole else {})


def _from_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """It left out its defaults, gave reasons as sentences, and kept how format 1 had read some cells."""
    new = {"stray_missing": False, "netting": False, "join_weight": ""} | old
    if columns := _listed(old):
        new["columns"] = [column | {"reason": _reason_code(column.get("reason", ""))} for column in columns]
    if isinstance(request := old.get("request"), dict) and "request" not in request:
        new["request"] = _from_format_2(request)
    if old.get("complete"):
        spellings = (text for column in columns for text in column.get("spellings") or ())
        new["missing_labels_as_answers"] = any(text.endswith(" (missing)") for text in spellings)
        new["orange_as_text"] = old.get("separator") is not None
    return new


def _listed(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The columns that a release wrote. Those by name were written by hand, and need no change."""
    return columns if isinstance(columns := settings.get("columns"), list) else []


def _reason_code(sentence: str) -> str:
    codes = (code for start, code in _REASONS_IN_FORMAT_2.items() if sentence.startswith(start))
    return next(codes, sentence) if sentence else ""


FORMAT = Format(
    "settings",
    StoredSettings,
    [_from_format_1, _from_format_2],
    "Save the settings again from the Data page or with rock inspect --save-settings.",
    title="file of settings",
    sealed=False,
)

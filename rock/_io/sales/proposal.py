"""Moved."""

from rock._io.infer.sales.parts import (
    NETS,
    customers_in_table,
    is_put_away,
    possible_customers_note,
    settle,
    with_kind,
    with_statuses_and_names,
    with_summaries,
)

__all__ = [
    "NETS",
    "customers_in_table",
    "is_put_away",
    "possible_customers_note",
    "settle",
    "with_kind",
    "with_statuses_and_names",
    "with_summaries",
]

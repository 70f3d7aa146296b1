"""Moved."""

from rock._io.apply.sales.cells import amounts_in, values_in

__all__ = ["amounts_in", "values_in"]

"""Moved."""

from rock._io.infer.sales.lookups import Lookup

__all__ = ["Lookup"]

"""Moved."""

from rock._io.apply.sales.statuses import marked, nothing_left

__all__ = ["marked", "nothing_left"]

"""Moved."""

from rock._io.sales.reading import by_category

__all__ = ["by_category"]

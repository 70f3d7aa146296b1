"""Moved."""

from rock._io.sales.reading import whole

__all__ = ["whole"]

"""The bundled data sets, and generators of data with known clusters."""

from rock.datasets._catalogue import load, names
from rock.datasets._generators import make_baskets, make_table

__all__ = ["load", "make_baskets", "make_table", "names"]

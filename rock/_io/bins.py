"""Moved to `rock._data.bins`. This goes when nothing imports it."""

import sys

from rock._data import bins
from rock._data.bins import *  # noqa: F403

sys.modules[__name__] = bins

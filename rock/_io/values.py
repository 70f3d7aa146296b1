"""Moved to `rock._data.values`. This goes when nothing imports it."""

import sys

from rock._data import values
from rock._data.values import *  # noqa: F403

sys.modules[__name__] = values

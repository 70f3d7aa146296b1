"""Moved to `rock._data.limits`. This goes when nothing imports it."""

import sys

from rock._data import limits
from rock._data.limits import *  # noqa: F403

sys.modules[__name__] = limits

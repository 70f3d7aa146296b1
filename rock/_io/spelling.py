"""Moved to `rock._data.spelling`. This goes when nothing imports it."""

import sys

from rock._data import spelling
from rock._data.spelling import *  # noqa: F403

sys.modules[__name__] = spelling

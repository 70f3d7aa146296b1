"""Moved to `rock._data.lexicon`. This goes when nothing imports it."""

import sys

from rock._data import lexicon
from rock._data.lexicon import *  # noqa: F403

sys.modules[__name__] = lexicon

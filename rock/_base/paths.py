"""Where the entry script, the pages and the bundled data are, in a checkout or an install."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATASETS = APP_ROOT / "datasets"

"""Where the entry script, the pages and the bundled data are, and where studies are kept."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATASETS = APP_ROOT / "datasets"

LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")
"""This computer's names for itself. .streamlit/config.toml allows these hosts alone."""

STUDIES_VARIABLE, NO_SAVE_VARIABLE = "ROCK_STUDIES", "ROCK_NO_SAVE"


def studies_folder() -> Path | None:
    """None if nothing is to be kept on disk."""
    import platformdirs

    if os.environ.get(NO_SAVE_VARIABLE):
        return None
    return Path(os.environ.get(STUDIES_VARIABLE) or platformdirs.user_data_path("rock", False) / "studies")

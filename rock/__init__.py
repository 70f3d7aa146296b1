"""Clustering of categorical data by shared neighbours.

The names listed here, ``rock.projected`` and ``rock.datasets`` are public, and keep working in later
releases. Whatever begins with an underscore, and any attribute that the reference does not list, may change.
Each name is imported on first use, so that the command line starts at once.

Work runs on all cores. ``NUMBA_NUM_THREADS`` sets another number, and labels do not depend on it. The first
use compiles the kernels and keeps them on disk; ``NUMBA_CACHE_DIR`` says where, if the install is read-only.
``OPENBLAS_NUM_THREADS=1`` spares the processor, and the command line and the dashboard set it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.1.0"

_HOMES = {
    "Rock": "rock._estimators.methods",
    "AutoRock": "rock._estimators.methods",
    "Centroid": "rock._estimators.methods",
    "LatentClass": "rock._estimators.methods",
    "read": "rock._io",
    "cluster": "rock._api.run",
    "from_labels": "rock._api.run",
    "compare": "rock._api.run",
    "sweep": "rock._analysis.sweep",
    "Run": "rock._api.run",
    "save_model": "rock._api.stored",
    "load_model": "rock._api.stored",
    "load_study": "rock._api.stored",
    "Model": "rock._model.model",
    "Dataset": "rock._data.dataset",
    "Settings": "rock._data.settings",
    "RockError": "rock._base.errors",
    "RockWarning": "rock._base.errors",
    "watch_progress": "rock._base.progress",
}
_SUBMODULES = ("datasets", "projected")

__all__ = [
    "AutoRock",
    "Centroid",
    "Dataset",
    "LatentClass",
    "Model",
    "Rock",
    "RockError",
    "RockWarning",
    "Run",
    "Settings",
    "cluster",
    "compare",
    "from_labels",
    "load_model",
    "load_study",
    "read",
    "save_model",
    "sweep",
    "watch_progress",
]

if TYPE_CHECKING:
    from rock import datasets as datasets
    from rock import projected as projected
    from rock._analysis.sweep import sweep
    from rock._api.run import Run, cluster, compare, from_labels
    from rock._api.stored import load_model, load_study, save_model
    from rock._base.errors import RockError, RockWarning
    from rock._base.progress import watch_progress
    from rock._data.dataset import Dataset
    from rock._data.settings import Settings
    from rock._estimators.methods import AutoRock, Centroid, LatentClass, Rock
    from rock._io import read
    from rock._model.model import Model
else:

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return import_module(f"rock.{name}")
        if name in _HOMES:
            return vars(import_module(_HOMES[name]))[name]
        raise AttributeError(f"module 'rock' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, "__version__"]

"""Saving and opening models and studies."""

from collections.abc import Sequence

from rock._api.run import Run
from rock._base.errors import RockError
from rock._base.files import PathLike, write_whole
from rock._model.file import model_bytes, parse_model, read_model_file
from rock._model.model import Model
from rock._study.file import open_study


def load_model(path: PathLike) -> Model:
    """Open a model that `rock.save_model`, ``rock cluster --save`` or the dashboard wrote.

    No code in the file is run. A damaged or newer file raises `RockError`.
    """
    return parse_model(read_model_file(path))


def save_model(run: Run, path: PathLike, names: Sequence[str] | None = None) -> None:
    """Save a result, so that `rock.load_model` or ``rock label`` can label new rows with it.

    The file is JSON and holds no code. It appears whole or not at all.

    Parameters
    ----------
    run : Run
        From `rock.cluster`.
    path : str or path
    names : sequence of str, optional
        One name for each cluster. By default they are proposed from the values that set each apart.
    """
    if not isinstance(run, Run):
        raise RockError(
            f"A model is saved from what rock.cluster returns, not from a {type(run).__name__}: "
            "it also holds how the file was read. Use rock.cluster(rock.read(path), ...)."
        )
    write_whole(path, lambda: model_bytes(run.solution, names))


def load_study(path: PathLike | bytes, *, pin: int | str | None = None) -> Run:
    """Open a study, and return the result that it shows, with its data and its clusters' names.

    The labels are the stored ones: nothing is clustered. The file is data, and runs no code.

    Parameters
    ----------
    path : str, path or bytes
        From `Run.save`, ``rock cluster --study`` or the dashboard. A study's folder will do too.
    pin : int or str, optional
        Return this pinned run instead, by its name or counted from 1.

    Raises
    ------
    RockError
        If the study is damaged, too large, or from a newer release.
    """
    opened = open_study(path, pin)
    return Run(opened.solution, opened.study)

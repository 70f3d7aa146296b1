"""Python code and a command line that each repeat a solution exactly."""

import csv
import io
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import PurePath
from typing import Any, NamedTuple

from rock._analysis.bands import written
from rock._base.errors import RockError
from rock._data.dataset import SourceFile
from rock._data.filters import POOR, Filter
from rock._data.quality import FLAGS
from rock._data.settings import Column, Settings, without_defaults
from rock._io import read
from rock._io.editing import stated_alone
from rock._solution.methods import GIVEN, METHODS, flag_of
from rock._solution.solution import MOVE, SPLIT, Edit, Solution, derived
from rock._solution.stored import plain_parameters
from rock.datasets._catalogue import BUNDLED

_LINE_LENGTH = 88
# Any other choice goes into a file of settings, which has them all.
_READING_FLAGS = {"class_column": "--class", "layout": "--layout"}

Choices = dict[str, Any]


class Recipe(NamedTuple):
    """`files` are those that `code` needs in its folder, by name, besides the user's own data."""

    code: str
    files: dict[str, bytes]


def python_recipe(solution: Solution, bundled: str | None = None) -> Recipe:
    """Code that leaves the labels in ``labels``. `bundled` is the data's name in the catalogue."""
    loaded = BUNDLED[bundled] if bundled and not _other_files(solution) else None
    stated, start = _few_choices(solution), loaded.settings if loaded else Settings()
    files = {} if loaded else _needed_files(solution, bundled)
    arguments = [repr(loaded.name if loaded else solution.dataset.name)]
    if stated is None:
        files |= _settings_file(solution)
        arguments.append(
            f"rock.Settings.from_json(Path({_beside(solution, 'settings.json')!r}).read_bytes())"
        )
    elif start.columns and start.columns != stated.columns:
        arguments.append(f"rock.Settings({', '.join(_arguments(_choices(stated, Settings())))})")
    else:
        arguments += _arguments(_choices(stated, start))
    arguments += [f"{file.role}={_name_of(solution, file)!r}" for file in _other_files(solution)]
    parameters = [f"{name}={_python(value)}" for name, value in _parameters(solution).items()]
    lines = [
        *(["from pathlib import Path", ""] if stated is None else []),
        "import rock",
        "",
        _call("data = rock.datasets.load" if loaded else "data = rock.read", arguments),
        *_filtering(solution.dataset.filters),
        _call("result = rock.from_labels", ["data", *map(repr, _parameters(solution).values())])
        if solution.method == GIVEN
        else _call("result = rock.cluster", ["data", repr(solution.method), *parameters]),
        *map(_editing, solution.edits),
        *(f"result = result.with_bands({ {name: list(starts)} })" for name, starts in solution.bands),
        "labels = result.labels  # A cluster for each row, or -1 for an outlier.",
    ]
    return Recipe("\n".join(lines) + "\n", files)


def command_recipe(solution: Solution, bundled: str | None = None) -> Recipe:
    """A command for a POSIX shell that writes the labelled rows."""
    files, parameters = _needed_files(solution, bundled), _parameters(solution)
    words = ["rock", "cluster", _path(solution.dataset.name)]
    stated = _few_choices(solution)
    options = None if stated is None else _reading_options(_choices(stated, Settings()))
    if options is None:
        files |= _settings_file(solution)
        options = _option("--settings", _beside(solution, "settings.json"))
    words += options
    for file in _other_files(solution):
        words += _option(f"--{file.role}", _name_of(solution, file))
    words += _filter_options(solution.dataset.filters)
    if solution.method == GIVEN:
        if "column" not in parameters:
            raise RockError("A command can take segments only from a column, and these came as a list.")
        words += _option("--clusters-from", parameters.pop("column"))
    elif solution.method != ("rock" if "theta" in parameters else "auto"):
        words += ["--method", solution.method]
    if isinstance(parameters.get("similarity"), Mapping):
        files[_beside(solution, "expert.csv")] = _expert_file(parameters.pop("similarity"))
        words += _option("--expert", _beside(solution, "expert.csv"))
    for name, value in parameters.items():
        words += _parameter_option(name, value)
    for edit in solution.edits:
        words += _edit_option(edit)
    for name, starts in solution.bands:
        words += _option("--bands", f"{name}={written(starts).replace(' ', '')}")
    return Recipe(shlex.join([*words, "-o", _path(_beside(solution, "clusters.csv"))]), files)


def output_name(data_name: str, ending: str) -> str:
    """``survey.csv.gz`` gives ``survey-clusters.csv``, which is never the data's own name."""
    path = PurePath(data_name)
    stem = PurePath(path.stem).stem if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path.stem
    return f"{stem}-{ending}"


@derived
def _few_choices(solution: Solution) -> Settings | None:
    """What the user stated, if reading the files by that alone is seen to give the same data."""
    dataset = solution.dataset
    if (stated := stated_alone(dataset.settings)) is None or not dataset.files:
        return None
    others: dict[str, Any] = {file.role: file.content for file in _other_files(solution)}
    try:
        again = read(dataset.files[0].content, stated, name=dataset.name, **others)
    except RockError:
        return None
    return stated if again.digest == dataset.whole.digest else None


def _filtering(filters: Sequence[Filter]) -> list[str]:
    lines = []
    for is_poor, group in groupby(filters, lambda each: each.kind == POOR):
        if not is_poor:
            lines += [f"data = data.{each.kind}({ {each.column: each.wanted} })" for each in group]
        else:
            flags = [each.column for each in group]
            lines.append(f"data = data.drop_poor({'' if flags == list(FLAGS) else flags})")
    return lines


def _filter_options(filters: Sequence[Filter]) -> list[str]:
    words = []
    for is_poor, group in groupby(filters, lambda each: each.kind == POOR):
        if not is_poor:
            words += [word for each in group for word in _option(f"--{each.kind}", each.as_text())]
        else:
            flags = [each.column for each in group]
            words += ["--drop-poor"] if flags == list(FLAGS) else ["--drop-flagged", ",".join(flags)]
    return words


def _editing(edit: Edit) -> str:
    arguments = [str(list(edit.clusters))]
    if edit.kind == SPLIT:
        arguments = [str(edit.clusters[0]), f"into={max(edit.rows) + 1}"]
    elif edit.kind == MOVE:
        arguments = [str(list(edit.rows)), f"to={edit.clusters[0]}"]
    return _call(f"result = result.{edit.kind}", arguments)


def _edit_option(edit: Edit) -> list[str]:
    value, what = (
        ",".join(map(str, edit.clusters)),
        {SPLIT: "cluster", MOVE: "rows"}.get(edit.kind, "clusters"),
    )
    if edit.kind == SPLIT:
        value += f":{max(edit.rows) + 1}"
    elif edit.kind == MOVE:
        value = f"{','.join(map(str, edit.rows))}:{value}"
    return _option(f"--{edit.kind}-{what}", value)


def _beside(solution: Solution, ending: str) -> str:
    return output_name(solution.dataset.name, ending)


def _choices(stated: Settings, start: Settings) -> Choices:
    """Where `stated` differs from `start`. Columns come as `rock.read` takes them."""
    mine, theirs = asdict(stated), asdict(start)
    choices = {name: value for name, value in mine.items() if value != theirs[name]}
    if "column_weights" in choices:
        choices["column_weights"] = dict(stated.column_weights)
    if "columns" in choices:
        choices["columns"] = {column.name: _column_choices(column) for column in stated.columns}
    return choices


def _column_choices(column: Column) -> Choices:
    choices = {name: value for name, value in without_defaults(column).items() if name != "name"}
    return choices | {name: dict(choices[name]) for name in ("rename", "codes") if name in choices}


def _arguments(choices: Choices) -> list[str]:
    return [f"{name}={_python(_short_columns(name, value))}" for name, value in choices.items()]


def _needed_files(solution: Solution, bundled: str | None) -> dict[str, bytes]:
    data = {solution.dataset.name: solution.dataset.files[0].content} if bundled else {}
    return data | {_name_of(solution, file): file.content for file in _other_files(solution)}


def _other_files(solution: Solution) -> tuple[SourceFile, ...]:
    """Each one's role is its keyword in `rock.read`, and its flag."""
    return solution.dataset.files[1:]


def _name_of(solution: Solution, file: SourceFile) -> str:
    return _beside(solution, f"{file.role}{PurePath(file.name).suffix or '.csv'}")


def _settings_file(solution: Solution) -> dict[str, bytes]:
    return {_beside(solution, "settings.json"): solution.dataset.settings.to_json().encode()}


def _parameters(solution: Solution) -> dict[str, Any]:
    """In plain types. Defaults are left out, but for k and theta, which a reader looks for."""
    defaults, parameters = METHODS[solution.method].defaults(), plain_parameters(solution.parameters)
    if parameters.get("random_state", 0) is None:
        parameters["random_state"] = solution.clustering.seed
    return {
        name: value
        for name, value in parameters.items()
        if value != defaults[name] or (name in ("n_clusters", "theta") and value is not None)
    }


def _short_columns(name: str, value: Any) -> Any:
    if name != "columns":
        return value
    return {column: own["role"] if list(own) == ["role"] else own for column, own in value.items()}


def _python(value: Any) -> str:
    return repr(list(value) if isinstance(value, tuple) else value)


def _call(start: str, arguments: list[str]) -> str:
    line = f"{start}({', '.join(arguments)})"
    return (
        line if len(line) <= _LINE_LENGTH else f"{start}(\n" + "".join(f"    {a},\n" for a in arguments) + ")"
    )


def _reading_options(choices: Choices) -> list[str] | None:
    """None if a choice has no option here, or a value would not come through a command line unharmed."""
    if not all(
        name in _READING_FLAGS and value != "--" and str(value).isprintable()
        for name, value in choices.items()
    ):
        return None
    return [word for name, value in choices.items() for word in _option(_READING_FLAGS[name], value)]


def _parameter_option(name: str, value: Any) -> list[str]:
    if name == "sample_size" and value is None:
        value = "all"
    if (flag := flag_of(name)) and value is not None:
        return _option(flag, value)
    is_word = isinstance(value, str) and value.isalpha() and value.lower() not in ("true", "false", "none")
    return ["--set", f"{name}={value if is_word else repr(value)}"]


def _option(flag: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag if value else f"--no-{flag[2:]}"]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _expert_file(tables: Mapping[str, Mapping[str, Mapping[str, float]]]) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    for attribute, table in tables.items():
        writer.writerow([attribute, *table])
        writer.writerows([value, *alike.values()] for value, alike in table.items())
    return text.getvalue().encode()

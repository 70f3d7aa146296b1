"""What a user's program can see of a release."""

import contextlib
import hashlib
import inspect
import io
import json
import re

import openpyxl

import rock
from rock._cli import main
from tests.promises.inputs import measurements, survey

MEMBERS = {
    "Rock": ["fit", "fit_predict", "predict", "predict_proba", "recut"],
    "AutoRock": ["fit", "fit_predict", "predict", "predict_proba", "recut"],
    "Centroid": ["fit", "fit_predict", "predict", "recut"],
    "Settings": ["changed", "stated", "to_json", "from_json"],
    "Model": ["predict"],
    "Run": [
        "with_names",
        "profile",
        "plot",
        "stability",
        "export",
        "report",
        "slides",
        "typing_tool",
        "save",
    ],
}
_SYMBOLS = "-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def public_callables():
    names = {f"rock.{name}": getattr(rock, name) for name in rock.__all__}
    for module in (rock.projected, rock.datasets):
        names |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    for owner, members in MEMBERS.items():
        names |= {f"rock.{owner}.{name}": getattr(getattr(rock, owner), name) for name in members}
    return names


def signature(function):
    """Each parameter's name, kind and default. Users do not construct results or exceptions."""
    made_by_us = function in (rock.Run, rock.Model, rock.Dataset, rock.RockError, rock.RockWarning)
    if made_by_us or not callable(function):
        return []
    parameters = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in parameters]


def printed(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        main([str(argument) for argument in arguments])
    return text.getvalue()


def flags(command):
    return sorted(
        set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", printed(*command.split(), "--help").split("\n\n")[0]))
    )


def load(name):
    return rock.read(measurements(0).encode()) if name == "projected" else rock.datasets.load(name)


def as_text(labels):
    return "".join(_SYMBOLS[label + 1] for label in labels)


def items_of(data):
    labels = data.items.vocabulary.labels
    return ["|".join(labels[data.items.of_row(row)]) for row in range(len(data))]


def outputs(folder):
    """The keys of each command's JSON, and the columns of each export."""
    file, model = folder / "survey.csv", folder / "model.json"
    file.write_text(survey(0), encoding="utf-8")
    cluster = ("cluster", file, "--class", "town", "-k", 3, "--json")
    objects = {
        "cluster": printed(*cluster, "--theta", 0.2, "--save", model, "-o", folder / "rows.csv"),
        "cluster auto": printed(*cluster, "-o", folder / "rows.xlsx"),
        "cluster harp": printed(*cluster, "--method", "harp"),
        "inspect": printed("inspect", file, "--json"),
        "sweep": printed("sweep", file, "--class", "town", "--theta", "0.2", "-k", "2", "--json"),
        "sweep auto": printed("sweep", file, "--class", "town", "--theta", "auto", "-k", "2", "--json"),
        "label": printed("label", model, file, "-o", folder / "labelled.csv", "--json"),
    }
    found = {}
    for command, text in objects.items():
        found[command] = list(top := json.loads(text))
        found |= {f"{command}: {key}": list(top[key]) for key in ("parameters",) if key in top}
        found |= {f"{command}: {key}": list(top[key][0]) for key in ("columns", "runs") if key in top}
    columns = {
        name: (folder / name).read_text("utf-8").splitlines()[0].split(",")
        for name in ("rows.csv", "labelled.csv")
    }
    for sheet in openpyxl.load_workbook(folder / "rows.xlsx"):
        columns[f"sheet {sheet.title}"] = [cell.value for cell in sheet[1]]
    return found, columns


def shown(run):
    """What a study must bring back of a run."""
    return {
        "method": run.method,
        "labels": as_text(run.labels),
        "names": {str(number): name for number, name in run.given_names.items()},
        "items": hashlib.sha256(json.dumps(items_of(run.dataset)).encode()).hexdigest(),
        "weights": None if run.dataset.weights is None else run.dataset.weights.tolist(),
        "parameters": {name: repr(value) for name, value in run.estimator.get_params().items()},
    }

"""A study's manifest. Contents are parts beside it, named by their SHA-256. See docs/stored-formats.md."""

import json
from collections.abc import Callable
from functools import partial
from importlib import resources
from typing import Any, Literal

from rock._store.format import Format, Stored

Parameters = dict[str, Any]


class StoredFile(Stored, frozen=True):
    role: str
    name: str
    content: str


class StoredFilter(Stored, frozen=True):
    kind: Literal["keep", "drop", "poor"]
    column: str
    values: tuple[str, ...]
    low: float | None
    high: float | None


class StoredReading(Stored, frozen=True):
    files: list[StoredFile]
    settings: str
    filters: list[StoredFilter]


class StoredEdit(Stored, frozen=True):
    """`rows` is a part."""

    kind: Literal["merge", "split", "move", "order"]
    clusters: tuple[int, ...]
    rows: str


class StoredRequest(Stored, frozen=True):
    method: str
    parameters: Parameters


class StoredSolution(Stored, frozen=True):
    """`row_ids`, `labels` and `clustering` are parts. Format 1 had no `row_ids`."""

    reading: StoredReading
    request: StoredRequest
    row_ids: str | None
    labels: str
    clustering: str


class StoredKept(Stored, frozen=True):
    id: int
    solution: StoredSolution
    name: str
    edits: list[StoredEdit]


class StoredChoices(Stored, frozen=True):
    automatic: bool
    n_clusters: int | None
    rival: str
    expert: dict[str, dict[str, dict[str, float]]] | None
    parameters: Parameters


class StoredProjected(Stored, frozen=True):
    method: str
    other: str
    beside: str
    n_clusters: int
    unlimited: list[str]
    parameters: dict[str, Parameters]


class StoredBrief(Stored, frozen=True):
    """`template` is a part."""

    title: str
    describe_by: tuple[str, ...]
    template: str | None
    template_name: str


class StoredCorrection(Stored, frozen=True):
    question: str
    column: str | None
    answers: tuple[tuple[str, str], ...]
    reverse: bool
    accept: bool


class StoredWave(Stored, frozen=True):
    """`options` is a part."""

    name: str
    files: list[StoredFile]
    options: str
    column: str
    value: str
    period: Literal["", "year", "half-year", "quarter", "month"]
    corrections: list[StoredCorrection]


class StoredStudy(Stored, frozen=True):
    title: str
    bundled: str | None
    reading: StoredReading
    choices: StoredChoices
    projected: StoredProjected
    other: StoredRequest | None
    focus: str
    shown: dict[str, StoredSolution]
    earlier: list[StoredSolution]
    kept: list[StoredKept]
    names: dict[str, dict[int, str]]
    bands: dict[str, list[float]]
    edits: dict[str, list[StoredEdit]]
    checked: list[str]
    brief: StoredBrief
    waves: list[StoredWave]
    parts: list[str]


def _from_format_1(read_part: Callable[[str], bytes], body: dict[str, Any]) -> dict[str, Any]:
    """It left out every parameter that was at its default, and had one k for every page."""
    defaults = json.loads(resources.files(__package__).joinpath("defaults_of_format_1.json").read_bytes())

    def solution(run: dict[str, Any]) -> dict[str, Any]:
        stored = FORMAT.load(read_part(run["method"]))
        parameters = defaults[stored["method"]] | stored["parameters"]
        return {
            "reading": run["reading"] | {"filters": []},
            "request": {"method": stored["method"], "parameters": parameters},
            "row_ids": None,
            "labels": run["labels"],
            "clustering": run["method"],
        }

    choices, projected, focus = body["choices"], body["projected"], body["focus"]
    kinds = {projected["beside"]: "beside", focus: "other"} | {k: k for k in ("rock", "rival", "projected")}
    shown = {kinds[kind]: solution(run) for kind, run in body["shown"].items() if kind in kinds}
    own = {name: choices.pop(name, None) for name in ("automatic", "n_clusters", "rival", "expert")}
    choices.pop("parameters", None)
    # Its pages gave a rival the order of scales whatever was stored.
    shared = defaults["rock"] | {"drop_outliers": False, "use_order": True} | choices
    shown_k = shown["projected"]["request"]["parameters"]["n_clusters"] if "projected" in shown else None
    changed = {projected["method"]: {}, "traditional": {}} | projected.pop("changed")
    return {name: body[name] for name in ("title", "bundled", "names", "parts")} | {
        "reading": body["reading"] | {"filters": []},
        "edits": {},
        "bands": {},
        "choices": own
        | {"automatic": bool(own["automatic"]), "rival": own["rival"] or "centroid"}
        | {"parameters": _without_k(shared)},
        "projected": projected
        | {
            "n_clusters": own["n_clusters"] or shown_k or 2,
            "unlimited": [method for method, given in changed.items() if "n_clusters" in given],
            "parameters": {method: _without_k(defaults[method] | given) for method, given in changed.items()},
        },
        "other": shown["other"]["request"] if "other" in shown else None,
        "focus": kinds[focus],
        "shown": shown,
        "earlier": list(shown.values()),
        "kept": [
            {"id": id_, "solution": solution(run), "name": "", "edits": []}
            for id_, run in enumerate(body["pins"], start=1)
        ],
        "checked": [],
        "waves": [],
        "brief": {"title": "", "describe_by": [], "template": None, "template_name": ""},
    }


def _without_k(parameters: Parameters) -> Parameters:
    return {name: value for name, value in parameters.items() if name != "n_clusters"}


def study_format(read_part: Callable[[str], bytes]) -> Format[StoredStudy]:
    """A migration may look into the parts."""
    migrations = [partial(_from_format_1, read_part)]
    return Format("study", StoredStudy, migrations, remedy="Use another copy, or save it again.")


FORMAT = study_format(dict[str, bytes]().__getitem__)
"""For writing, and for reading a part."""

"""A study as a JSON manifest and the parts that it names by their digests. See docs/studies.md."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from typing import Any, Self

import numpy as np

from rock._base.caching import cached_while_alive
from rock._base.checks import check_choice
from rock._base.envelope import checksum, envelope, refuse_newer
from rock._base.errors import RockError
from rock._base.untrusted_json import NotJson, load_json
from rock._cluster.rules import DAMAGE
from rock._data.dataset import Dataset, SourceFile
from rock._data.settings import Settings
from rock._solution.methods import METHODS
from rock._solution.solution import Solution, derived
from rock._solution.stored import run_from_dict, run_to_dict
from rock._study.choices import Choices
from rock._study.study import (
    LABEL_TYPE,
    MOST_PINS_IN_ALL,
    PROJECTED,
    RIVAL,
    ROCK,
    ProjectedChoices,
    Source,
    Study,
    label_bytes,
)
from rock.datasets._catalogue import BUNDLED

FORMAT = 2
MANIFEST = "study.json"
MOST_MANIFEST_BYTES = 10_000_000

_UNDECIDED = ("title", "shown", "parts", "defaults")
Parts = dict[str, bytes]
"""Contents by their SHA-256."""


class Damaged(RockError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The study is damaged or cut off: {cause}. Use another copy, or save it again.")


@dataclass(frozen=True)
class Packed:
    """The same content stands in a study's file and in its folder."""

    body: dict[str, Any]
    parts: Parts

    @classmethod
    def of(cls, study: Study) -> Self:
        parts: Parts = {}

        def reading(dataset: Dataset) -> dict[str, Any]:
            entry, own = _reading_entry(dataset)
            parts.update(own)
            return entry

        def run_entry(solution: Solution) -> dict[str, Any]:
            entry, own = _run_entry(solution)
            parts.update(own)
            return entry | {"reading": reading(solution.dataset)}

        projected = study.projected
        shown = {
            kind: solution
            for kind, solution in study.shown.items()
            if solution.dataset.digest == study.dataset.digest
        }
        body = {
            "title": study.title or study.source.name,
            "bundled": study.source.bundled,
            "reading": reading(study.dataset),
            "choices": study.choices.to_dict(),
            "projected": vars(projected)
            | {"changed": {m: own for m, own in projected.changed.items() if own}},
            "focus": study.focus if study.focus in (ROCK, RIVAL, PROJECTED, *shown) else ROCK,
            "shown": {kind: run_entry(solution) for kind, solution in shown.items()},
            "pins": [run_entry(solution) for solution in study.pins],
            "names": study.names,
            "defaults": {name: method.defaults() for name, method in METHODS.items()},
        }
        # Through JSON, so that later changes to the study do not reach into this copy.
        return cls(json.loads(json.dumps(body | {"parts": sorted(parts)})), parts)

    @classmethod
    def gathered(cls, manifest: bytes, read_part: Callable[[str], bytes]) -> Self:
        body, parts = read_manifest(manifest), {}
        with _damage_refused():
            for digest in dict.fromkeys(body["parts"]):
                if len(bytes.fromhex(digest)) != hashlib.sha256().digest_size:
                    raise Damaged("a part has no valid name")
                parts[digest] = read_part(digest)
                if _digest(parts[digest]) != digest:
                    raise Damaged("a part does not match its checksum")
        return cls(body, parts)

    def manifest(self) -> bytes:
        return manifest_of(self.body)

    def study(self) -> Study:
        """Reads the data again, and clusters nothing."""
        with _damage_refused():
            return _Unpacker(self).study()


def manifest_of(body: Mapping[str, Any]) -> bytes:
    return json.dumps(envelope("study", FORMAT, body), indent=1).encode()


def read_manifest(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_MANIFEST_BYTES:
        raise Damaged("its list of contents is larger than any that ROCK writes")
    with _damage_refused():
        top = load_json(content, "The study")
        if type(version := top["rock_study"]) is not int or version < 1:
            raise Damaged("it has no format number")
        refuse_newer("study", version, FORMAT)
        if top["sha256"] != checksum(top["study"]):
            raise Damaged("its checksum does not match")
        _text(top["study"]["title"])
        return _from_format_1(top["study"]) if version == 1 else top["study"]


def _from_format_1(body: dict[str, Any]) -> dict[str, Any]:
    """It left out every parameter that was at its default, and did not say what those were."""
    defaults = json.loads(resources.files(__package__).joinpath("defaults_of_format_1.json").read_bytes())
    # Its pages gave a rival the order of scales whatever was stored, which is the default now.
    choices = {name: value for name, value in defaults["rock"].items() if name != "n_clusters"}
    return body | {"defaults": defaults, "choices": choices | {"drop_outliers": False} | body["choices"]}


def revision(body: Mapping[str, Any]) -> str:
    """A digest of what the user decided. Results follow from that, and a title changes nothing."""
    return checksum({key: value for key, value in body.items() if key not in _UNDECIDED})


class _Unpacker:
    def __init__(self, packed: Packed) -> None:
        self._body, self._parts = packed.body, packed.parts
        self._datasets: dict[str, Dataset] = {}

    def study(self) -> Study:
        body = self._body
        if len(body["pins"]) > MOST_PINS_IN_ALL or len(body["shown"]) > len(METHODS):
            raise Damaged("it lists more runs than a study can hold")
        choices, projected = Choices.from_dict(body["choices"]), self._projected()
        names = {
            key: {int(number): _text(name) for number, name in given.items()}
            for key, given in body["names"].items()
        }
        dataset = self._dataset(body["reading"])
        source = Source.of(dataset.files, self._bundled(dataset))
        study = Study(source, dataset, choices, body["title"], projected, body["focus"], names=names)
        study.shown = {kind: study.named(self._run(entry)) for kind, entry in body["shown"].items()}
        study.pins = [study.named(study.scored(self._run(entry))) for entry in body["pins"]]
        if study.focus not in (ROCK, RIVAL, PROJECTED, *study.shown):
            raise Damaged("it lacks the result that it shows")
        return study

    def _bundled(self, dataset: Dataset) -> str | None:
        """Once a release bundles other bytes under that name, these are the study's own data."""
        entry = BUNDLED.get(self._body["bundled"])
        return entry.name if entry and entry.content() == dataset.files[0].content else None

    def _projected(self) -> ProjectedChoices:
        projected = ProjectedChoices(**self._body["projected"])
        for method in {projected.method, projected.other, projected.beside, *projected.changed}:
            if parameters := self._former_defaults(method) | projected.changed.get(method, {}):
                projected.changed[method] = parameters
            METHODS[method].estimator(parameters)
        return projected

    def _dataset(self, reading: Mapping[str, Any]) -> Dataset:
        if (key := checksum(reading)) not in self._datasets:
            files = [
                SourceFile(_text(file["role"]), _text(file["name"]), self._parts[file["content"]])
                for file in reading["files"]
            ]
            self._datasets[key] = Source.of(files).read(Settings.from_json(self._parts[reading["settings"]]))
        return self._datasets[key]

    def _run(self, entry: Mapping[str, Any]) -> Solution:
        dataset = self._dataset(entry["reading"])
        labels = np.frombuffer(self._parts[entry["labels"]], LABEL_TYPE).astype(np.intp)
        if len(labels) != len(dataset) or not -1 <= labels.min() <= labels.max() < len(labels):
            raise Damaged("its clusters do not match its rows")
        stored = load_json(self._parts[entry["method"]], "The study")
        stored["parameters"] = self._former_defaults(stored["method"]) | stored["parameters"]
        return run_from_dict(dataset, stored, labels)

    def _former_defaults(self, method: str) -> dict[str, Any]:
        """Those that held when the study was saved, and have changed since."""
        check_choice("method", method, METHODS)
        now = METHODS[method].defaults()
        return {name: value for name, value in self._body["defaults"][method].items() if value != now[name]}


@cached_while_alive
def _reading_entry(dataset: Dataset) -> tuple[dict[str, Any], Parts]:
    """Cached, since a study is packed at every click and its files may be large."""
    parts: Parts = {}
    files = [
        {"role": file.role, "name": file.name, "content": _add(parts, file.content)} for file in dataset.files
    ]
    return {"files": files, "settings": _add(parts, dataset.settings.to_json().encode())}, parts


@derived
def _run_entry(solution: Solution) -> tuple[dict[str, Any], Parts]:
    parts: Parts = {}
    method = json.dumps(run_to_dict(solution), separators=(",", ":")).encode()
    return {"labels": _add(parts, label_bytes(solution)), "method": _add(parts, method)}, parts


def _add(parts: Parts, content: bytes) -> str:
    parts[digest := _digest(content)] = content
    return digest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise Damaged("a name in it is no text")
    return value


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except NotJson as error:
        raise Damaged("a part of it is not whole JSON") from error
    except RockError:
        raise
    except DAMAGE as error:
        raise Damaged("a part of it is missing or of the wrong kind") from error

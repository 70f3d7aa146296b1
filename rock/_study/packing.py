"""A study to and from its stored form: a manifest, and the parts that it names by their digests."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np

from rock._base.caching import cached_while_alive
from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._data.dataset import SourceFile
from rock._data.filters import Filter
from rock._data.settings import Settings
from rock._export.pages import Brief
from rock._solution.methods import GIVEN, METHODS, compared_defaults
from rock._solution.solution import Edit, Solution
from rock._store.format import checksum
from rock._store.study import (
    FORMAT,
    StoredBrief,
    StoredChoices,
    StoredCorrection,
    StoredEdit,
    StoredFile,
    StoredFilter,
    StoredKept,
    StoredProjected,
    StoredReading,
    StoredRequest,
    StoredSolution,
    StoredStudy,
    StoredWave,
    study_format,
)
from rock._study import actions
from rock._study.cache import Cache
from rock._study.choices import TRADITIONAL, Choices, K, ProjectedChoices, Request
from rock._study.study import (
    KINDS,
    LABEL_TYPE,
    ROCK,
    Reading,
    Result,
    Source,
    Study,
    digest_of,
    restored,
    row_ids_of,
)
from rock._tracking.wave import Correction, Wave, together
from rock.datasets._catalogue import BUNDLED

MANIFEST = "study.json"
MOST_MANIFEST_BYTES = 10_000_000

_PART_NAME = re.compile("[0-9a-f]{64}")

Parts = dict[str, bytes]
"""Contents by their SHA-256."""


@dataclass(frozen=True)
class Packed:
    """The same content stands in a study's file and in its folder."""

    body: StoredStudy
    parts: Parts

    @classmethod
    def of(cls, study: Study, shown: Mapping[str, Solution], title: str = "") -> Self:
        """`shown` has the results that the study asks for, by kind, as far as they are known."""
        packer, choices, projected = _Packer(), study.choices, study.projected
        shared = {name: choices[name] for name in compared_defaults() if name != K}
        tuned = sorted({projected.method, TRADITIONAL, *projected.parameters})
        body = StoredStudy(
            title=title or study.reading.source.name,
            bundled=study.reading.source.bundled,
            reading=packer.reading(study.reading),
            choices=StoredChoices(
                choices.automatic,
                choices.n_clusters,
                choices.rival,
                dict(choices.expert or {}) or None,
                shared,
            ),
            projected=StoredProjected(
                projected.method,
                projected.other,
                projected.beside,
                projected.n_clusters,
                sorted(projected.unlimited),
                {
                    method: {
                        n: v for n, v in projected.request(method).complete().parameters.items() if n != K
                    }
                    for method in tuned
                },
            ),
            other=_stored_request(study.other) if study.other else None,
            focus=study.focus,
            shown={kind: packer.solution(Result.of(each, study.reading)) for kind, each in shown.items()},
            earlier=[packer.solution(each) for each in study.earlier[-actions.MOST_KEPT :]],
            kept=[
                StoredKept(
                    id_, packer.solution(result), study.titles.get(id_, ""), packer.edits(result.edits)
                )
                for id_, result in study.kept.items()
            ],
            names={key: dict(given) for key, given in study.names.items()},
            bands={name: list(starts) for name, starts in study.bands},
            edits={key: packer.edits(edits) for key, edits in study.edits.items()},
            checked=list(study.checked),
            brief=packer.brief(study.brief),
            waves=[packer.wave(wave) for wave in study.waves],
            parts=sorted(packer.parts),
        )
        return cls(body, packer.parts)

    @classmethod
    def showing(
        cls,
        solution: Solution,
        pins: Sequence[tuple[Solution, str]] = (),
        like: Study | None = None,
        **fields: Any,
    ) -> Self:
        """It is handed over `like` the study that the solution came from, but for any `fields` of its own."""
        study = actions.keep_all(Study.showing(solution), pins)
        if like:
            rivals = {
                name: like.choices[name]
                for name in compared_defaults().keys() - METHODS[ROCK].defaults().keys()
            }
            study = replace(
                study,
                choices=study.choices.changed(**rivals),
                checked=like.checked,
                brief=like.brief,
                waves=like.waves,
            )
        return cls.of(replace(study, **fields), {study.focus: solution.parent})

    @classmethod
    def gathered(cls, manifest: bytes, read_part: Callable[[str], bytes]) -> Self:
        body = read_manifest(manifest, read_part)
        with FORMAT.checking():
            return cls(body, {name: _checked_part(read_part, name) for name in dict.fromkeys(body.parts)})

    def manifest(self) -> bytes:
        return FORMAT.write(self.body, indent=1)

    def titled(self, title: str) -> Self:
        return replace(self, body=msgspec.structs.replace(self.body, title=title))

    def unpacked(self, cache: Cache) -> tuple[Study, dict[str, Result]]:
        """The study, and what it showed by kind. It reads the data again, and clusters nothing."""
        with FORMAT.checking():
            return _Unpacker(self, cache).study()


def read_manifest(content: bytes, read_part: Callable[[str], bytes]) -> StoredStudy:
    if len(content) > MOST_MANIFEST_BYTES:
        raise FORMAT.damaged("its list of contents is larger than any that ROCK writes")
    return study_format(lambda name: _checked_part(read_part, name)).read(content)


def title_in(manifest: bytes) -> str:
    """For a list of studies. It checks nothing else, and every format has the title in one place."""
    with FORMAT.checking():
        return FORMAT.convert(FORMAT.load(manifest)["study"]["title"], str)


def revision(body: StoredStudy) -> str:
    """A digest of what the user decided. Results follow from that, and a title changes nothing."""
    return checksum(
        msgspec.to_builtins(
            msgspec.structs.replace(body, title="", shown={}, earlier=[], parts=[]), str_keys=True
        )
    )


class _Packer:
    def __init__(self) -> None:
        self.parts: Parts = {}

    def reading(self, reading: Reading) -> StoredReading:
        stored, parts = _packed_reading(reading)
        self.parts |= parts
        return stored

    def wave(self, wave: Wave) -> StoredWave:
        names = [_name_of_part(file) for file in wave.files]
        self.parts |= {name: file.content for name, file in zip(names, wave.files, strict=True)}
        files = [StoredFile(file.role, file.name, name) for name, file in zip(names, wave.files, strict=True)]
        options = _add(self.parts, wave.options.to_json().encode())
        corrections = [StoredCorrection(**vars(each)) for each in wave.corrections]
        period: Any = wave.period
        return StoredWave(wave.name, files, options, wave.column, wave.value, period, corrections)

    def brief(self, brief: Brief) -> StoredBrief:
        template = _add(self.parts, brief.template) if brief.template else None
        return StoredBrief(brief.title, brief.describe_by, template, brief.template_name)

    def edits(self, edits: Sequence[Edit]) -> list[StoredEdit]:
        stored: list[Any] = [(e.kind, e.clusters, np.array(e.rows, LABEL_TYPE).tobytes()) for e in edits]
        return [StoredEdit(kind, clusters, _add(self.parts, rows)) for kind, clusters, rows in stored]

    def solution(self, result: Result) -> StoredSolution:
        row_ids, labels, clustering = (
            _add(self.parts, part) for part in (result.row_ids, result.labels, result.clustering)
        )
        reading, request = self.reading(result.reading), _stored_request(result.request)
        return StoredSolution(reading, request, row_ids, labels, clustering)


class _Unpacker:
    def __init__(self, packed: Packed, cache: Cache) -> None:
        self._body, self._parts, self._cache = packed.body, packed.parts, cache
        self._readings: dict[str, Reading] = {}

    def study(self) -> tuple[Study, dict[str, Result]]:
        body = self._body
        if max(len(body.kept), len(body.earlier)) > actions.MOST_KEPT or not body.shown.keys() <= set(KINDS):
            raise FORMAT.damaged("it lists more runs than a study can hold")
        study = Study(
            self._reading(body.reading),
            self._choices(body.choices),
            self._projected(body.projected),
            other=_request(body.other).brief() if body.other else None,
            names=body.names,
            bands=tuple((name, tuple(sorted(set(own)))) for name, own in body.bands.items() if own),
            titles={each.id: each.name for each in body.kept if each.name},
            edits={key: self._edits(edits) for key, edits in body.edits.items()},
            checked=tuple(body.checked),
            brief=self._brief(body.brief),
            waves=together((), map(self._wave, body.waves)),
        )
        shown = {kind: self._result(study, each) for kind, each in body.shown.items()}
        kept = {
            each.id: replace(self._result(study, each.solution), edits=self._edits(each.edits))
            for each in body.kept
        }
        # Edits that do not fit are refused now, and not when a page first shows them.
        for result in kept.values():
            self._cache.kept(study, result)
        for result in shown.values():
            self._cache.edited(study, self._cache.restored(study, result))
        known = {repr(body.shown[kind]): result for kind, result in shown.items()}
        earlier = [known.get(repr(each)) or self._result(study, each) for each in body.earlier]
        stored = tuple(dict.fromkeys([*shown.values(), *earlier]))
        study = replace(study, kept=kept, stored=stored, lasting=frozenset(earlier))
        return actions.focus_on(study, body.focus), shown

    def _wave(self, stored: StoredWave) -> Wave:
        if [file.role for file in stored.files[:1]] != ["data"]:
            raise FORMAT.damaged("a wave has no data")
        files = tuple(SourceFile(file.role, file.name, self._parts[file.content]) for file in stored.files)
        options = Settings.from_json(self._parts[stored.options])
        corrections = tuple(Correction(**msgspec.structs.asdict(each)) for each in stored.corrections)
        return Wave(
            stored.name, files, None, options, stored.column, stored.value, stored.period, corrections
        )

    def _brief(self, stored: StoredBrief) -> Brief:
        template = self._parts[stored.template] if stored.template else b""
        return Brief(stored.title, stored.describe_by, template, stored.template_name)

    def _edits(self, stored: Sequence[StoredEdit]) -> tuple[Edit, ...]:
        return tuple(
            Edit(each.kind, each.clusters, tuple(np.frombuffer(self._parts[each.rows], LABEL_TYPE).tolist()))
            for each in stored
        )

    def _choices(self, stored: StoredChoices) -> Choices:
        start = Choices(stored.automatic, stored.n_clusters, stored.rival, stored.expert)
        return start.changed(**stored.parameters).checked()

    def _projected(self, stored: StoredProjected) -> ProjectedChoices:
        chosen = ProjectedChoices(
            stored.method, stored.other, stored.beside, stored.n_clusters, frozenset(stored.unlimited)
        )
        for method, parameters in stored.parameters.items():
            chosen = chosen.with_parameters(method, parameters)
        return chosen.checked()

    def _reading(self, stored: StoredReading) -> Reading:
        if (key := repr(stored)) not in self._readings:
            source = Source.of([SourceFile(f.role, f.name, self._parts[f.content]) for f in stored.files])
            # Once a release bundles other bytes under that name, these are the study's own data.
            if (entry := BUNDLED.get(self._body.bundled or "")) and entry.content() == source.content:
                source = replace(source, bundled=entry.name)
            settings = Settings.from_json(self._parts[stored.settings])
            filters = [Filter(**msgspec.structs.asdict(each)) for each in stored.filters]
            self._readings[key] = self._cache.read(source, settings, filters)
        return self._readings[key]

    def _result(self, study: Study, stored: StoredSolution) -> Result:
        reading = self._reading(stored.reading)
        dataset = self._cache.dataset(reading)
        if stored.row_ids is not None and self._parts[stored.row_ids] != row_ids_of(dataset):
            raise RockError(
                "The study's file now gives other rows than those that were clustered, so its labels would "
                "not fit. Open it with the release of ROCK that saved it."
            )
        content = self._parts[stored.clustering]
        solution = restored(
            dataset, _request(stored.request), self._parts[stored.labels], FORMAT.load(content)
        )
        # One of format 1 is written anew.
        result = Result.of(solution, reading, content if stored.row_ids else b"")
        self._cache.hold(result, study.named(solution))
        return result


def _stored_request(request: Request) -> StoredRequest:
    return StoredRequest(request.method, dict(request.complete().parameters))


def _request(stored: StoredRequest) -> Request:
    check_choice("method", stored.method, [*METHODS, GIVEN])
    return Request(stored.method, stored.parameters)


@cached_while_alive
def _packed_reading(reading: Reading) -> tuple[StoredReading, Parts]:
    """Cached, since its files may be large."""
    parts: Parts = {}
    files = [StoredFile(file.role, file.name, _add(parts, file.content)) for file in reading.source.files]
    filters = [StoredFilter(**vars(each)) for each in reading.filters]
    return StoredReading(files, _add(parts, reading.settings.to_json().encode()), filters), parts


@cached_while_alive
def _name_of_part(file: SourceFile) -> str:
    """Cached, since many waves may share one large file."""
    return digest_of(file.content)


def _add(parts: Parts, content: bytes) -> str:
    parts[name := digest_of(content)] = content
    return name


def _checked_part(read_part: Callable[[str], bytes], name: str) -> bytes:
    if not _PART_NAME.fullmatch(name):
        raise FORMAT.damaged("a part has no valid name")
    try:
        content = read_part(name)
    except (KeyError, FileNotFoundError) as error:
        raise FORMAT.damaged("a part of it is missing") from error
    if digest_of(content) != name:
        raise FORMAT.damaged("a part does not match its checksum")
    return content

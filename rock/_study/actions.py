"""Everything that a user can do to a study. Each action returns another study, or raises `RockError`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rock._analysis.bands import changed_bands
from rock._analysis.naming import names_of
from rock._base.checks import check_choice, check_integer
from rock._base.errors import RockError
from rock._base.wording import counted, quoted
from rock._data.dataset import Dataset
from rock._solution.methods import GIVEN, METHODS
from rock._solution.names import distinct, tidy
from rock._solution.solution import Edit, Solution
from rock._study.choices import Choices, K, Request
from rock._study.study import (
    BESIDE,
    KINDS,
    OTHER,
    PROJECTED,
    ROCK,
    Reading,
    Result,
    Source,
    Study,
    digest_of,
    partition_key,
    short_key,
)
from rock._tracking.wave import Wave, together

MOST_PINS = 12
"""On one set of rows."""
MOST_KEPT = 60
MOST_CHECKED = 8


def read_as(study: Study, reading: Reading) -> Study:
    """Another reading of the same file. No k stays above the number of rows."""
    if not reading.source.has_data_of(study.reading.source):
        raise RockError("A study holds one file. Upload another to begin a study of it.")
    choices, projected, rows = study.choices, study.projected, reading.n_rows
    return replace(
        study,
        reading=reading,
        choices=replace(choices, n_clusters=choices.n_clusters and min(choices.n_clusters, rows)),
        projected=replace(projected, n_clusters=min(projected.n_clusters, rows)),
    )


def use_choices(study: Study, choices: Choices) -> Study:
    if choices.checked().n_clusters not in (None, study.choices.n_clusters):
        _check_k(study, choices.n_clusters)
    return replace(study, choices=choices)


def choose(study: Study, **changes: Any) -> Study:
    """Change settings of ROCK or its rival."""
    return use_choices(study, study.choices.changed(**changes))


def choose_projected(study: Study, **changes: Any) -> Study:
    """Change the projected method, what stands beside it, or its k."""
    if K in changes:
        _check_k(study, changes[K])
    return replace(study, projected=replace(study.projected, **changes).checked())


def tune_projected(study: Study, changes: Mapping[str, Any]) -> Study:
    """Change parameters of the chosen projected method."""
    return replace(study, projected=study.projected.with_parameters(study.projected.method, changes))


def reset_projected(study: Study) -> Study:
    defaults = METHODS[study.projected.method].defaults()
    return tune_projected(study, defaults | {K: study.projected.n_clusters})


def set_k(study: Study, kind: str, k: int) -> Study:
    """The k of that kind of result, and of the one that stands beside it."""
    _check_k(study, k)
    if kind == PROJECTED:
        return tune_projected(choose_projected(study, n_clusters=k), {K: k})
    if kind == BESIDE:
        return choose_projected(study, n_clusters=k)
    if kind == OTHER and study.other:
        if study.other.method == GIVEN:
            raise RockError("Given segments have no other k. Merge or split them instead.")
        return replace(study, other=Request(study.other.method, {**study.other.parameters, K: k}).brief())
    return choose(study, n_clusters=k)


def focus_on(study: Study, kind: str) -> Study:
    check_choice("focus", kind, [each for each in KINDS if each != OTHER or study.other])
    return replace(study, focus=kind)


def name_cluster(study: Study, solution: Solution, number: int, name: str) -> Study:
    """An empty name brings the proposal back. One that another cluster shows, even as such, is refused."""
    solution, key = study.named(solution), partition_key(solution)
    if name.strip():
        solution.with_names(dict(enumerate(names_of(solution))) | {number: name})
    names = {**study.names, key: solution.with_names({number: name}).given_names}
    return replace(study, names={key: given for key, given in names.items() if given})


def set_bands(study: Study, dataset: Dataset, changes: Mapping[str, Any]) -> Study:
    return replace(study, bands=changed_bands(study.bands, dataset, changes))


def edit(study: Study, solution: Solution, change: Callable[..., Solution], *arguments: Any) -> Study:
    """`change` is one of `rock._solution.edits`. The clusters that it leaves alone keep their names."""
    edited = change(study.named(solution), *arguments)
    names = {partition_key(edited): edited.given_names} if edited.given_names else {}
    study = replace(study, names={**study.names, **names})
    return _with_edits(study, partition_key(edited.parent), edited.edits)


def discard_edits(study: Study, solution: Solution) -> Study:
    return _with_edits(study, partition_key(solution.parent), ())


def take_segments(study: Study, reading: Reading, column: str) -> Study:
    """Show a column's values as the clusters. In `reading`, that column forms none."""
    return replace(read_as(study, reading), other=Request(GIVEN, {"column": column}), focus=OTHER)


def check(study: Study, solution: Solution) -> Study:
    """Ask for second opinions: the other methods' results, and each cluster's stability."""
    if study.is_checked(solution):
        return study
    return replace(study, checked=(*study.checked, short_key(solution.parent))[-MOST_CHECKED:])


def set_brief(study: Study, **changes: Any) -> Study:
    """Change the title, the describing columns or the template of the report and the slides."""
    return replace(study, brief=replace(study.brief, **changes))


def put_waves(study: Study, waves: Sequence[Wave], old: Wave | None = None) -> Study:
    """Add waves, or put them in the place of an `old` one. A new file replaces a wave of its name."""
    place = study.waves.index(old) if old in study.waves else len(study.waves)
    before, after = study.waves[:place], study.waves[place + 1 :]
    if not all(wave.name for wave in waves):
        raise RockError("A wave needs a name.")
    if old in study.waves and (taken := {w.name for w in waves} & {w.name for w in (*before, *after)}):
        raise RockError(f"Another wave is already called {quoted(min(taken))}. Give each its own name.")
    return replace(study, waves=together(before, [*(wave.held() for wave in waves), *after]))


def keep(study: Study, solution: Solution, title: str = "") -> Study:
    if study.is_kept(solution):
        return study
    if solution.dataset.digest != study.reading.digest:
        raise RockError("This result is of an earlier reading of the file. Run it again to pin it.")
    return _keep(study, solution, title)


def keep_all(study: Study, titled: Iterable[tuple[Solution, str]]) -> Study:
    """Solutions of this file, each with a reading of its own. A name that is in use gets a number."""
    for solution, title in titled:
        if not (files := solution.dataset.files) or files[0].content != study.reading.source.content:
            raise RockError(f"A study holds one file, and {quoted(title)} is a result on another.")
        if not study.is_kept(solution):
            names = {partition_key(solution): solution.given_names} if solution.given_names else {}
            study = replace(study, names={**names, **study.names})
            study = _keep(study, solution, distinct([*study.titles.values(), title])[-1])
    return study


def _keep(study: Study, solution: Solution, title: str) -> Study:
    if len(study.kept) >= MOST_KEPT:
        raise RockError(f"This study holds {MOST_KEPT} pins, with those on other rows. Unpin one first.")
    if len(study.pins) >= MOST_PINS:
        raise RockError(f"{MOST_PINS} runs are pinned. Unpin one first.")
    new_id = max(study.kept, default=0) + 1
    source = replace(
        Source.of(solution.dataset.files, study.reading.source.bundled), name=study.reading.source.name
    )
    reading = (
        study.reading
        if solution.dataset.digest == study.reading.digest
        else Reading.of(source, solution.dataset)
    )
    study = replace(study, kept={**study.kept, new_id: Result.of(solution, reading)})
    return name_kept(study, new_id, title)


def name_kept(study: Study, kept_id: int, title: str) -> Study:
    """Without a name, a kept solution goes by its settings."""
    _kept(study, kept_id)
    title, others = tidy(title), {id_: each for id_, each in study.titles.items() if id_ != kept_id}
    if title.casefold() in map(str.casefold, others.values()):
        raise RockError(f"Another solution is already called {quoted(title)}. Give each its own name.")
    return replace(study, titles=others | ({kept_id: title} if title else {}))


def discard(study: Study, kept_id: int) -> Study:
    study = name_kept(study, kept_id, "")
    return replace(study, kept={id_: each for id_, each in study.kept.items() if id_ != kept_id})


def reopen(study: Study, kept_id: int) -> Study:
    """Make a kept solution the open one, with the reading that it was made on."""
    result = _kept(study, kept_id)
    study = _with_edits(study, digest_of(result.labels), result.edits)
    if result.request.method not in ("auto", ROCK):
        return replace(read_as(study, result.reading), other=result.request.brief(), focus=OTHER)
    choices = study.choices.asking_for(result.request)
    return replace(read_as(study, result.reading), choices=choices, focus=ROCK)


def side_effects(before: Study, after: Study) -> list[str]:
    """What another reading also did, which the user must be told."""
    said, rows = [], after.reading.n_rows
    if max(before.choices.n_clusters or 0, before.projected.n_clusters) > rows < before.reading.n_rows:
        said.append(f"k is now {rows:,}, since there are no more rows than that.")
    if hidden := len(before.pins.keys() & after.kept.keys() - after.pins.keys()):
        said.append(
            f"The rows have changed, which hides {counted(hidden, 'pinned run')}. "
            "Restore the earlier settings to see them."
        )
    if rows != before.reading.n_rows and (after.names or after.edits):
        said.append("Other rows give other clusters. Your names and edits come back with the earlier rows.")
    return said


def _with_edits(study: Study, key: str, edits: tuple[Edit, ...]) -> Study:
    return replace(study, edits={each: own for each, own in {**study.edits, key: edits}.items() if own})


def _kept(study: Study, kept_id: int) -> Result:
    if kept_id not in study.kept:
        raise RockError("That run is no longer pinned.")
    return study.kept[kept_id]


def _check_k(study: Study, k: Any) -> None:
    check_integer("k", k, 1, study.reading.n_rows)

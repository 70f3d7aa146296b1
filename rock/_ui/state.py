"""One visitor's open study, and the actions on it. No action undoes an earlier choice without a notice."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import streamlit as st

from rock._base.errors import Question, RockError
from rock._base.wording import counted
from rock._cluster.base import check_rows
from rock._data.dataset import Dataset
from rock._data.settings import Settings
from rock._plots.style import Legend
from rock._solution.solution import Solution
from rock._study.choices import Choices, Request
from rock._study.shelf import Place
from rock._study.store import Key, RunStore, run_key
from rock._study.study import MOST_PINS as MOST_PINS
from rock._study.study import MOST_PINS_IN_ALL, Study, partition_key
from rock._study.study import PROJECTED as PROJECTED
from rock._study.study import RIVAL as RIVAL
from rock._study.study import ROCK as ROCK
from rock._study.study import Source as Source
from rock._teaching.paper import EXPERIMENTS
from rock._ui import messages, sharing
from rock._ui.progress import attempt
from rock._ui.sharing import bundled_source as bundled_source
from rock.datasets._catalogue import BUNDLED

Kept = TypeVar("Kept")

FIRST_DATA = "votes"
UPLOAD = "upload"


@dataclass(frozen=True)
class Refusal:
    """A file that could not be read. It is kept so that the visitor can answer, or correct the reading.

    `afresh` says that it is to begin a study, even if the open one is of the same file.
    """

    source: Source
    settings: Settings
    error: RockError
    afresh: bool = False

    def read_by(self, settings: Settings) -> None:
        open_data(self.source, settings, afresh=self.afresh)


@dataclass(eq=False)
class Session(Study):
    """A study while it is open.

    `restored` has the results that came from its file, which win over what would be computed.
    `outdated` has the kinds of result that the settings no longer give, since a run failed or was stopped.
    `second_opinions` has the runs that the visitor asked to check, with what was found.
    `labelling` has the files and the result of the section that labels new rows.
    `place` and `saved_body` say where it was last saved, and with what content.
    """

    own_runs: RunStore = field(default_factory=RunStore)
    restored: list[Solution] = field(default_factory=list)
    outdated: set[str] = field(default_factory=set)
    page_states: dict[type, Any] = field(default_factory=dict)
    second_opinions: WeakKeyDictionary[Solution, list[str]] = field(default_factory=WeakKeyDictionary)
    labelling: dict[str, Any] = field(default_factory=dict)
    refusal: Refusal | None = None
    experiment_asked: bool = False
    asks_for_columns: bool = False
    place: Place | None = None
    saved_body: dict[str, Any] | None = None
    save_problem: str | None = None
    saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_saved(self) -> bool:
        return self.place is not None and not self.save_problem

    @property
    def store(self) -> RunStore:
        private = not sharing.is_shared(self.source) or self.choices.expert
        return self.own_runs if private else sharing.RUNS

    def run_for(self, request: Request) -> Solution:
        wanted = run_key(self.dataset, *request)
        for solution in (*self.shown.values(), *self.pins, *self.restored):
            if _key(solution) == wanted:
                return self.named(solution)
        store = self.store
        with sharing.in_turn((id(store), wanted)):
            return self.named(store.get(self.dataset, *request))


@dataclass
class Visit:
    """What outlasts a change of data.

    `parked` has the last study of each entry under Data set. `page` is the one being drawn, if any.
    """

    parked: dict[str, Session] = field(default_factory=dict)
    studies_opened: int = 0
    page: str = ""
    lists_all_studies: bool = False


def visit() -> Visit:
    return st.session_state.setdefault("visit", Visit())


def has_session() -> bool:
    return "session" in st.session_state


def session() -> Session:
    if not has_session():
        source, settings = bundled_source(FIRST_DATA)
        switch_to(Session(source, sharing.read(source, settings), first_choices(source)))
    return st.session_state.session


def switch_to(new: Session) -> None:
    """Make this the study of every page. The one from before is found again as it was left."""
    if has_session():
        old = session()
        old.own_runs, old.page_states, old.labelling, old.refusal = RunStore(), {}, {}, None
    parked, entry = visit().parked, new.source.bundled or UPLOAD
    if entry == UPLOAD and (replaced := parked.get(entry, new)) is not new and not replaced.is_saved:
        messages.notify(f"This takes the place of {replaced.source.name}, which was not saved.")
    parked[entry] = st.session_state.session = new
    visit().studies_opened += 1


def choose_data(entry: str) -> None:
    """An entry under Data set: a bundled name, or `UPLOAD`."""
    if parked := visit().parked.get(entry):
        switch_to(parked)
    else:
        open_data(*bundled_source(entry), afresh=True)


def open_data(source: Source, settings: Settings, *, afresh: bool = False) -> bool:
    """Read the open file anew, or begin a study of another. If it is refused, everything stays as it was."""
    try:
        dataset = _read(source, settings)
    except RockError as error:
        session().refusal = Refusal(source, settings, error.with_traceback(None), afresh)
        return False
    if afresh or not has_session() or not source.has_data_of(session().source):
        switch_to(Session(source, dataset, first_choices(source), asks_for_columns=not source.bundled))
    else:
        _use_reading(source, dataset)
    return True


def read_by(settings: Settings) -> None:
    open_data(session().source, settings)


def reread(source: Source, settings: Settings) -> None:
    """For an edit of the open file. One that is refused raises `RockError`, and changes nothing."""
    try:
        _use_reading(source, _read(source, settings))
    except Question as question:
        session().refusal = Refusal(source, settings, question)
        raise


@messages.reporting
def edit_reading(change: Callable[..., Settings], *arguments: object, **choices: object) -> None:
    """Read the open file by ``change(settings, ...)``, or say why not."""
    now = session()
    reread(now.source, change(now.dataset.settings, *arguments, **choices))


def run_experiment(name: str) -> None:
    """The paper's data and settings. Corrections to that data stay in a study of their own."""
    earlier = visit().parked.get(name)
    if earlier and sharing.is_as_bundled(earlier.source, earlier.dataset):
        switch_to(earlier)
    else:
        open_data(*bundled_source(name), afresh=True)
        if earlier:
            messages.notify(
                "The experiment reads the data as the paper did, without your changes to columns."
            )
    now = session()
    now.choices, now.experiment_asked = Choices.starting_from(EXPERIMENTS[name].parameters), True


def first_choices(source: Source) -> Choices:
    return Choices.starting_from(BUNDLED[source.bundled].start if source.bundled else {})


def choose(**changes: Any) -> None:
    session().choices = replace(session().choices, **changes)


def page_state(kind: type[Kept]) -> Kept:
    """The one instance of a page's own class, for as long as the data is read in the same way."""
    states = session().page_states
    if kind not in states:
        states[kind] = kind()
    return states[kind]


def result(kind: str, request: Callable[[], Request]) -> Solution | None:
    """Compute or recall a run on the current data, with progress and a Stop button.

    If it fails or is stopped, this says why, and returns the last run of that kind, marked as old.
    """
    now = session()
    try:
        asked = request()
    except RockError as error:
        messages.show_error(error)
        return _old_result(kind)
    if not (solution := attempt(kind, (now.dataset.digest, asked), lambda: now.run_for(asked))):
        return _old_result(kind)
    before = now.shown.get(kind)
    if before and partition_key(before) in now.names and partition_key(solution) not in now.names:
        messages.notify("These are other clusters. Your names come back with the earlier settings.")
    now.shown[kind] = solution
    now.outdated.discard(kind)
    return solution


def is_current(solution: Solution) -> bool:
    """Whether the controls, as they stand, give this result."""
    now = session()
    return all(solution is not now.shown.get(kind) for kind in now.outdated)


def rock_run() -> Solution | None:
    return result(ROCK, session().choices.request)


def rival_run(beside: Solution) -> Solution | None:
    if not is_current(beside):
        return _old_result(RIVAL, announce=False)
    return result(RIVAL, lambda: session().choices.rival_request(beside))


def focused_run() -> Solution | None:
    """The result that the Clusters page explains, brought up to date."""
    now = session()
    if now.focus not in (ROCK, RIVAL):
        return result(now.focus, lambda: now.request(now.focus))
    solution = rock_run()
    return rival_run(solution) if solution and now.focus == RIVAL else solution


def legend(solution: Solution) -> Legend:
    """The same on every page. Of two results that stand side by side, one lends the other its colours."""
    now = session()
    beside = now.projected.beside
    lenders = {RIVAL: ROCK} | ({PROJECTED: ROCK} if beside == ROCK else {beside: PROJECTED})
    lender = next((now.shown.get(lenders[kind]) for kind in lenders if now.shown.get(kind) is solution), None)
    return Legend.of(solution, lender if lender and now.has_rows_of(lender) else None)


def explain(kind: str) -> None:
    """Open the Clusters page on the last result of that kind."""
    session().focus, session().asks_for_columns = kind, False
    st.switch_page("pages/clusters.py")


def name_cluster(solution: Solution, number: int, name: str) -> None:
    now = session()
    now.name_cluster(solution, number, name)
    if solution in now.second_opinions:
        for renamed in now.shown.values():
            if renamed.estimator is solution.estimator:
                now.second_opinions[renamed] = now.second_opinions[solution]


def pins() -> list[Solution]:
    """Those of the current rows. Any others come back with the reading that they were made on."""
    now = session()
    return [solution for solution in now.pins if now.has_rows_of(solution)]


def is_pinned(solution: Solution) -> bool:
    return _key(solution) in map(_key, session().pins)


def pin(solution: Solution) -> None:
    if len(session().pins) >= MOST_PINS_IN_ALL:
        messages.notify(
            f"This study holds {MOST_PINS_IN_ALL} pins, with those on other rows. Unpin one first."
        )
    elif not is_pinned(solution) and len(pins()) < MOST_PINS:
        session().pins.append(solution)


def unpin(*solutions: Solution) -> None:
    now, keys = session(), set(map(_key, solutions))
    now.pins = [solution for solution in now.pins if _key(solution) not in keys]


def reopen(pinned: Solution) -> None:
    """Make a pinned run the open one, with the reading that it was made on."""
    now = session()
    if pinned.dataset.digest != now.dataset.digest:
        if not open_data(Source.of(pinned.dataset.files, now.source.bundled), pinned.dataset.settings):
            return
        messages.notify("The columns are now read as they were when this run was pinned.")
    now.choices, now.focus = now.choices.asking_for(pinned), ROCK


def _read(source: Source, settings: Settings) -> Dataset:
    with st.spinner("Reading the data"):
        dataset = sharing.read(source, settings)
    check_rows(dataset.items)
    return dataset


def _key(solution: Solution) -> Key:
    return run_key(solution.dataset, solution.method, solution.parameters)


def _old_result(kind: str, *, announce: bool = True) -> Solution | None:
    """A result on another reading is not shown at all: its rows and items may not be those of the page."""
    now = session()
    now.outdated.add(kind)
    if (solution := now.shown.get(kind)) is None or solution.dataset.digest != now.dataset.digest:
        return None
    if announce:
        st.warning(
            "This is an old result, from before the last change of settings. It cannot be exported.",
            icon=":material/history:",
        )
    return solution


def _use_reading(source: Source, dataset: Dataset) -> None:
    now = session()
    pins_before = len(pins())
    if now.refusal and not now.refusal.afresh:  # Another upload goes on waiting for its answer.
        now.refusal = None
    if dataset.digest != now.dataset.digest:
        now.own_runs, now.page_states = RunStore(), {}
    now.use_reading(source, dataset)
    if (now.choices.n_clusters or 0) > len(dataset):
        choose(n_clusters=len(dataset))
        messages.notify(f"k is now {len(dataset):,}, since there are no more rows than that.")
    if (hidden := pins_before - len(pins())) > 0:
        messages.notify(
            f"The rows have changed, which sets aside {counted(hidden, 'pinned run')} until you change back."
        )

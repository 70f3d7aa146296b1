"""One visitor's open study. Pages read it, and their callbacks change it through `dispatch` alone."""

import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

import streamlit as st

from rock._base.errors import Question, RockError
from rock._base.paths import studies_folder
from rock._base.wording import listed
from rock._data.settings import Settings
from rock._plots.style import Legend
from rock._solution.methods import METHODS
from rock._solution.solution import Solution
from rock._study import actions
from rock._study import session as sessions
from rock._study.address import bundled_study, new_study
from rock._study.cache import Cache, is_as_bundled
from rock._study.cache import bundled_source as bundled_source
from rock._study.choices import Choices, Request
from rock._study.shelf import Place, Shelf
from rock._study.study import BESIDE, PROJECTED, Reading, Study, id_of, partition_key
from rock._study.study import RIVAL as RIVAL
from rock._study.study import ROCK as ROCK
from rock._study.study import Source as Source
from rock._teaching.paper import EXPERIMENTS
from rock._ui import browser, messages, progress

Arguments = ParamSpec("Arguments")
Kept = TypeVar("Kept")

FIRST_DATA = "votes"
UPLOAD = "upload"

_STUDIES_WITH_STEPS = 8

_NO_COOKIE = (
    "This study is not saved. ROCK knows your studies by a cookie, which this browser or this host does not "
    "pass on, so you would never get them back. To keep the study, download it in the sidebar."
)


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
class Session(sessions.Session):
    """With what the pages show around the study, which is neither saved nor undone."""

    refusal: Refusal | None = None
    save_problem: str | None = None
    experiment_asked: bool = False

    @property
    def is_saved(self) -> bool:
        return self.place is not None and not self.save_problem


@dataclass(eq=False)
class Visit:
    """One tab. All that is large is here and can be dropped, so that a closed tab holds only its studies.

    `parked` has the last study of each entry under Data set. `page` is the one being drawn, if any.
    `steps` has those to undo and redo in the saved studies that were left last, by where each was saved.
    `callbacks` has those of the last whole run, and of any run since.
    """

    cache: Cache = field(default_factory=Cache)
    parked: dict[str, Session] = field(default_factory=dict)
    steps: dict[Place, tuple[tuple[sessions.Step, ...], ...]] = field(default_factory=dict)
    studies_opened: int = 0
    page: str = ""
    lists_all_studies: bool = False
    labelling: dict[str, Any] = field(default_factory=dict)
    downloads: list[Any] = field(default_factory=list)
    callbacks: set[Callable[..., object]] = field(default_factory=set)
    countdown: threading.Timer | None = None

    def let_go(self) -> None:
        self.cache.clear()
        self.labelling, self.downloads, self.callbacks = {}, [], set()


def visit() -> Visit:
    return st.session_state.setdefault("visit", Visit())


def held(callback: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """For a widget's callback that refers to data or a result, which Streamlit would keep alive."""
    visit().callbacks.add(call := partial(callback, *arguments))
    return partial(_call_if_held, weakref.ref(call))


def _call_if_held(reference: Callable[[], Callable[[], object] | None]) -> None:
    if call := reference():
        call()


def has_session() -> bool:
    return "session" in st.session_state


def session() -> Session:
    if not has_session():
        begin(bundled_study(FIRST_DATA, visit().cache))
    return st.session_state.session


def study() -> Study:
    return session().study


def shelf() -> Shelf | None:
    """This visitor's studies, or None if none can be kept."""
    root, key = studies_folder(), browser.key()
    if root is None or key is None:
        return None
    return Shelf.of_account(root) if browser.is_of_account() else Shelf.of_browser(root, key)


@messages.reporting
def dispatch(
    doing: str,
    action: Callable[Concatenate[Study, Arguments], Study],
    /,
    *arguments: Arguments.args,
    **named: Arguments.kwargs,
) -> None:
    """Apply an action and save, or say why it was refused. `doing` completes "Undo …"."""
    before = study()
    with progress.action():
        session().apply(doing, action, *arguments, **named)
    for notice in actions.side_effects(before, study()):
        messages.notify(notice)
    save()


def undo() -> None:
    if (now := session()).past:
        messages.notify(f"Undid {now.past[-1].doing}.")
        now.undo()
        _settle()


def redo() -> None:
    if (now := session()).future:
        messages.notify(f"Redid {now.future[-1].doing}.")
        now.redo()
        _settle()


def save() -> None:
    """A failure is kept in the session, and tried again."""
    now, own = session(), shelf()
    if not own or not now.is_worth_keeping:
        now.save_problem = _NO_COOKIE if studies_folder() and now.is_worth_keeping else None
        return
    earlier = now.place
    try:
        now.save(own)
        now.save_problem = None
    except RockError as error:
        now.save_problem = messages.worded(error)
    if earlier and now.place and now.place.id != earlier.id:
        messages.notify("Another tab has changed this study, so this tab goes on in a copy. Both are kept.")


def begin(new: Study) -> None:
    switch_to(Session(new, visit().cache))


def switch_to(new: Session) -> None:
    """Make this the study of every page. The one from before is found again as it was left."""
    here, entry = visit(), new.source.bundled or UPLOAD
    if has_session():
        (left := session()).refusal = None
        if left.place and left.is_saved:
            here.steps.pop(left.place, None)
            latest = [*here.steps.items(), (left.place, (left.past, left.future))]
            here.steps = dict(latest[-_STUDIES_WITH_STEPS:])
    # If another tab has changed the study, its place has another revision, and the steps are not its own.
    if new.place in here.steps and not (new.past or new.future):
        new.past, new.future = here.steps[new.place]
    if entry == UPLOAD and (replaced := here.parked.get(entry, new)) is not new and not replaced.is_saved:
        messages.notify(f"This takes the place of {replaced.source.name}, which was not saved.")
    here.parked[entry] = st.session_state.session = new
    here.studies_opened, here.labelling = here.studies_opened + 1, {}
    here.cache.trim(new.study)


def choose_data(entry: str) -> None:
    """An entry under Data set: a bundled name, or `UPLOAD`."""
    if parked := visit().parked.get(entry):
        switch_to(parked)
    else:
        open_data(*bundled_source(entry), afresh=True)


def open_data(source: Source, settings: Settings, *, afresh: bool = False) -> bool:
    """Read the open file anew, or begin a study of another. If it is refused, everything stays as it was."""
    try:
        reading = _read(source, settings)
    except RockError as error:
        session().refusal = Refusal(source, settings, error.with_traceback(None), afresh)
        return False
    if afresh or not has_session() or not source.has_data_of(session().source):
        begin(new_study(reading))
    else:
        first = bundled_source(source.bundled)[1] if source.bundled else Settings()
        _use_reading(*((reading, "“Start again”") if settings == first else (_with_filters(reading), "")))
    return True


def read_by(settings: Settings) -> None:
    open_data(session().source, settings)


def reread(source: Source, settings: Settings) -> None:
    """For an edit of the open file. One that is refused raises `RockError`, and changes nothing."""
    try:
        _use_reading(_with_filters(_read(source, settings)))
    except Question as question:
        session().refusal = Refusal(source, settings, question.with_traceback(None))
        raise


@messages.reporting
def edit_reading(change: Callable[..., Settings], *arguments: object, **choices: object) -> None:
    """Read the open file by ``change(settings, ...)``, or say why not."""
    now = session()
    reread(now.source, change(now.dataset.settings, *arguments, **choices))


def run_experiment(name: str) -> None:
    """The paper's data and settings. Corrections to that data stay in a study of their own."""
    earlier = visit().parked.get(name)
    if earlier and is_as_bundled(earlier.study.reading):
        switch_to(earlier)
    else:
        open_data(*bundled_source(name), afresh=True)
        if earlier:
            messages.notify(
                "The experiment reads the data as the paper did, without your changes to columns."
            )
    dispatch("the paper's settings", actions.use_choices, Choices.starting_from(EXPERIMENTS[name].parameters))
    session().experiment_asked = True


def set_k(kind: str, k: int) -> None:
    dispatch(f"setting k to {k:,}", actions.set_k, kind, k)


def explain(kind: str) -> None:
    """Open the Clusters page on that kind of result. Call it where a button was pressed."""
    focus_on(kind)
    st.switch_page("pages/clusters.py")


def focus_on(kind: str) -> None:
    dispatch("the choice of result", actions.focus_on, kind)


def page_state(kind: type[Kept]) -> Kept:
    """The one instance of a page's own class for this reading of the data."""
    return visit().cache.thing(study().reading, kind, kind)


class _Drawn(dict[str, Solution]):
    """The last result of each kind that a page has shown. One on another reading is never shown."""


def result(kind: str) -> Solution | None:
    """Compute or recall that kind of result, with progress and a Stop button.

    If it fails or is stopped, this says why, and returns the last result of that kind, marked as old.
    """
    now, drawn = session(), page_state(_Drawn)
    try:
        request = _request(kind)
    except RockError as error:
        messages.show_error(error)
        return _old_result(kind)
    if request is None:
        return drawn.get(kind)
    work, title = partial(now.cache.solution, now.study, request), METHODS[request.method].title
    if not (solution := progress.attempt(kind, (now.study.reading.digest, request), work, title=title)):
        return _old_result(kind)
    names, before = now.study.names, drawn.get(kind)
    if before and partition_key(before) in names and partition_key(solution) not in names:
        messages.notify("These are other clusters. Your names come back with the earlier settings.")
    if before and partition_key(before) in now.study.edits.keys() - {partition_key(solution)}:
        messages.notify("These are other clusters. Your edits come back with the earlier settings.")
    drawn[kind] = solution
    return solution


def focused_result() -> Solution | None:
    """The result that the Clusters page explains, with any edits by hand."""
    focus = study().focus
    found = None if focus == RIVAL and not result(ROCK) else result(focus)
    return found and session().cache.edited(study(), found)


def is_current(solution: Solution) -> bool:
    """Whether the controls, as they stand, give this result."""
    return id_of(solution.parent) in map(id_of, session().shown.values())


def legend(solution: Solution) -> Legend:
    """The same on every page. Of two results that stand side by side, one lends the other its colours."""
    shown = page_state(_Drawn) | session().shown
    lenders = {RIVAL: ROCK} | (
        {PROJECTED: BESIDE} if study().projected.beside == ROCK else {BESIDE: PROJECTED}
    )
    kind = next((kind for kind in lenders if kind in shown and id_of(shown[kind]) == id_of(solution)), None)
    return Legend.of(solution, shown.get(lenders[kind]) if kind else None)


def _request(kind: str) -> Request | None:
    """None for the rival while ROCK's own result is old."""
    if kind != RIVAL:
        return study().request(kind)
    beside = session().shown.get(ROCK)
    return study().choices.rival_request(beside) if beside else None


def _old_result(kind: str) -> Solution | None:
    if solution := page_state(_Drawn).get(kind):
        st.warning(
            "This is an old result, from before the last change of settings. It cannot be exported.",
            icon=":material/history:",
        )
    return solution


def _read(source: Source, settings: Settings) -> Reading:
    with progress.action(f"Reading {source.name}"):
        return visit().cache.read(source, settings)


def _with_filters(reading: Reading) -> Reading:
    """Another reading keeps those of the open one, as far as they still apply."""
    for each in study().reading.filters:
        try:
            reading = visit().cache.filtered(reading, [*reading.filters, each])
        except RockError as error:
            messages.notify(f"The filter “{each.reason()}” is removed. {messages.worded(error)}")
    return reading


def _use_reading(reading: Reading, doing: str = "") -> None:
    now = session()
    before = {column.name: column for column in now.dataset.columns}
    after = now.cache.dataset(reading).columns
    changed = [column.name for column in after if before.get(column.name, column) != column]
    what = listed(changed) if 0 < len(changed) < len(after) else "how the file is read"
    dispatch(doing or f"the change to {what}", actions.read_as, reading)
    _settle()


def _settle() -> None:
    now = session()
    if now.refusal and not now.refusal.afresh:  # Another upload goes on waiting for its answer.
        now.refusal = None
    save()

"""A visitor who works any control on any page, at random."""

import random
import re

import pytest

import rock
from rock._ui.clusters_page import view
from rock._ui.sweep_page.plan import Plan
from tests.studies.samples import questionnaire
from tests.ui.visitor import Visitor

PAGES = ("compare", "data", "clusters", "sweep", "projected")
TABS = (view.OVERVIEW, view.PROFILE, view.DETAILS, view.MAP, view.HAND_OVER, view.MORE)
# These leave the study, or take long.
AVOIDED = re.compile(
    "Data set|Votes|Mushrooms|Figure 1|Try an example|Read it|Check stability"
    "|Which other|From, to|Thetas|In steps|Report|Slides"
)
FLAG_OR_ARGUMENT = re.compile(r"--[a-z]|\b[a-z]+_[a-z]+\b|\b[a-z]+=\S")


def work_a_control(visitor, rng):
    """Returns what was done."""
    kinds = ("button", "button_group", "multiselect", "number_input", "radio", "selectbox", "slider")
    controls = [each for kind in (*kinds, "text_input", "toggle") for each in visitor.app.get(kind)]
    control = rng.choice([each for each in controls if not each.disabled and not AVOIDED.match(each.label)])
    proto = control.proto
    # AppTest wants a choice's value, and knows only its words. So they are sent as a browser sends them.
    states = visitor.app._tree.get_widget_states()
    [state] = [each for each in states.widgets if each.id == control.id]
    match control.type:
        case "button":
            state.trigger_value = True
        case "toggle":
            state.bool_value = not control.value
        case "text_input":
            state.string_value = rng.choice(["", "r3", "Early birds", "*agree*"])
        case "number_input":
            value = proto.min + proto.step * rng.randint(0, 5)
            state.double_value = min(value, proto.max) if proto.has_max else value
        case "slider":
            steps = range(round((proto.max - proto.min) / proto.step) + 1)
            ends = sorted(rng.sample(steps, len(state.double_array_value.data)))
            state.double_array_value.data[:] = [round(proto.min + proto.step * end, 6) for end in ends]
        case "multiselect":
            state.string_array_value.data[:] = sorted(
                {*state.string_array_value.data} ^ {rng.choice(control.options)}
            )
        case "button_group":
            state.string_array_value.data[:] = [rng.choice(control.options)]
        case _:
            state.string_value = rng.choice(control.options)
    visitor.app._run(states)
    return f"{control.label}: {' '.join(str(state).split()[2:])}"


def check(visitor):
    """Each result that is on offer is what the library makes of the controls."""
    app, study = visitor.app, visitor.session
    assert not app.exception, (app.exception[0].value, app.exception[0].stack_trace[-3:])
    assert not FLAG_OR_ARGUMENT.search(visitor.said()), visitor.said()
    title = app.title[0].value
    kind = "projected" if "own attributes" in title else study.focus if "each cluster is" in title else "rock"
    if title == "Data" or kind in study.outdated or kind == "rival":
        return
    method, parameters = study.choices.request() if kind == "rock" else study.request(kind)
    expected = rock.cluster(study.source.read(study.dataset.settings), method, **parameters)
    assert study.shown[kind].labels.tolist() == expected.labels.tolist()


def work_of(study):
    pins = [pin.labels.tolist() for pin in study.pins]
    return study.dataset.digest, study.choices, study.projected.method, study.focus, study.names, pins


@pytest.mark.parametrize("seed", range(2))
def test_no_action_breaks_a_page_and_neither_a_visit_nor_a_reload_changes_the_work(seed, pages=5):
    rng, visitor = random.Random(seed), Visitor({"data": "figure-1"}).upload("s.csv", questionnaire())
    for page in rng.sample(PAGES * (pages // len(PAGES)), pages):
        before = work_of(visitor.session)
        if rng.random() < 0.3:
            print("reload")
            visitor = visitor.reloaded()
        visitor.app.session_state[view.TAB_KEY] = tab = rng.choice(TABS)
        visitor.session.page_states[Plan] = Plan(table_ks=(2, 4), thetas=(0.4, 0.5), step=0.1)
        print(page, tab)
        assert work_of(visitor.go_to(page).session) == before
        for _ in range(4):
            print(work_a_control(visitor, rng))
            check(visitor)

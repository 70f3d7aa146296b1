"""One visitor's tour: every page with every layout, and the controls that correct a reading or a run."""

import numpy as np
import pandas as pd
import pytest

from rock.datasets import make_table
from tests.reading.samples import csv, survey, text, workbook
from tests.ui import tour

RNG = np.random.default_rng(0)
PRICES = pd.DataFrame(100 + RNG.normal(size=(40, 8)).cumsum(axis=0).round(2)).add_prefix("fund ")
FILES = {
    "table": "colour,size\n" + "red,big\nblue,small\nred,\n" * 12,
    "baskets": "milk,bread\nmilk,bread,jam\nbeer\nbeer,nuts,crisps\n" * 9,
    "long": "order id,item\n" + "".join(f"{n},{item}\n" for n in range(30) for item in ("ab", "cde")[n % 2]),
    "matrix": "milk,bread,jam,beer,nuts,tea\n" + "1,0,0,0,0,1\n0,1,1,0,0,0\n0,0,0,1,0,0\n0,0,0,0,1,0\n" * 9,
    "series": PRICES.set_axis(pd.date_range("2020-01-01", periods=40, name="date")).to_csv(),
}
LAYOUTS = ["table", *(pytest.param(layout, marks=pytest.mark.slow) for layout in list(FILES)[1:])]


@pytest.fixture(scope="module")
def app():
    return tour.start()


def keyed(widgets, key):
    return next(each for each in widgets if (each.key or "").partition("--")[0] == key)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_page_draws_every_layout_and_drawing_changes_no_study(app, layout):
    tour.upload(app, f"{layout}.csv", FILES[layout].encode())
    session = app.session_state.session
    study = session.study
    assert session.dataset.layout == layout
    for page in ("data", "basis", "clusters", "sweep", "projected", "learn", "compare"):
        assert tour.visit(app, page) == []
    assert session.study is study and not session.past
    assert session.shown["rock"].dataset is session.dataset


def test_a_sheet_is_picked_and_cells_are_pasted(app):
    tour.visit(app, "data")
    tour.upload(app, "book.xlsx", workbook(Cover=[["About"]], Spring=survey(), Autumn=survey(25)))
    keyed(app.selectbox, "read-sheet").set_value("Autumn").run()
    assert len(app.session_state.session.dataset) == 25
    keyed(app.text_area, "pasted").set_value(text(survey(12), "\t"))
    tour.widget(app.button, "Read it").click().run()
    assert len(app.session_state.session.dataset) == 12


def test_an_unclear_reading_waits_for_its_columns_and_is_undone_in_one_step(app):
    tour.visit(app, "data")
    tour.upload(app, "s.csv", csv([list("abc"), *[list("xpk"), list("yqk"), list("xql"), list("zpm")] * 3]))
    for name, value in {"layout": "long", "order_column": "c", "item_column": "b"}.items():
        keyed(app.selectbox, f"read-{name}").set_value(value).run()
    session = app.session_state.session
    assert (session.dataset.layout, len(session.dataset)) == ("long", 3)
    app.button(key="undo").click().run()
    assert (session.dataset.layout, len(session.dataset)) == ("table", 12)


def test_a_wrong_setting_keeps_the_last_result(app):
    tour.widget(app.selectbox, "Data set").set_value("votes").run()
    tour.visit(app, "compare")
    tour.widget(app.selectbox, "How two rows are compared").set_value("expert").run()
    assert "Upload an expert's table" in app.error[0].value
    assert [metric.value for metric in app.metric[:4]] == ["2", "86%", "0.927", "0.522"]

    def use_table(cell):
        content = f"crime,no,yes\nno,1,{cell}\nyes,0.9,1\n".encode()
        tour.widget(app.file_uploader, "The expert's table").set_value(("t.csv", content, "text/csv")).run()

    use_table(0.2)
    assert "not symmetric" in app.error[0].value
    use_table(0.9)
    assert not app.error
    assert app.metric[1].value != "86%"


def test_moving_theta_leaves_automatic_and_keeps_its_other_settings(app):
    tour.visit(app, "compare")
    tour.upload(app, "s.csv", make_table(90, 3)[0].to_csv(index=False).encode())
    session = app.session_state.session
    found = session.shown["rock"].clustering.parameters._as_dict()
    assert tour.widget(app.slider, "Theta").value == found["theta"]
    tour.widget(app.slider, "Theta").set_value(0.41).run()
    assert session.shown["rock"].clustering.parameters._as_dict() == found | {"theta": 0.41}


def test_one_visitor_never_sees_another_s_data(app):
    tour.upload(app, "private.csv", FILES["table"].encode())
    assert "private.csv" in tour.widget(app.selectbox, "Data set").options
    assert "private.csv" not in tour.widget(tour.start().selectbox, "Data set").options

"""The tour: every page with every layout, in one session that keeps switching data."""

import numpy as np
import pandas as pd
import pytest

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


@pytest.fixture(scope="module")
def app():
    return tour.start()


@pytest.mark.parametrize(
    "layout", ["table", *(pytest.param(each, marks=pytest.mark.slow) for each in list(FILES)[1:])]
)
def test_every_page_draws_every_layout(app, layout):
    tour.upload(app, f"{layout}.csv", FILES[layout].encode())
    session = app.session_state.session
    assert session.dataset.layout == layout
    for page in ("data", "clusters", "sweep", "projected", "compare"):
        assert tour.visit(app, page) == []
    assert session.shown["rock"].dataset is session.dataset


def test_a_wrong_setting_keeps_the_last_result(app):
    tour.widget(app.selectbox, "Data set").set_value("votes").run()
    tour.visit(app, "compare")
    tour.widget(app.selectbox, "Similarity").set_value("expert").run()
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
    tour.widget(app.selectbox, "Data set").set_value("zoo").run()
    tour.visit(app, "compare")
    session = app.session_state.session
    found = session.shown["rock"].clustering.parameters.as_dict()
    assert tour.widget(app.slider, "Theta").value == found["theta"]
    tour.widget(app.slider, "Theta").set_value(0.41).run()
    now = session.shown["rock"].clustering.parameters.as_dict()
    assert {name: now[name] for name in found} == found | {"theta": 0.41}


def test_one_visitor_never_sees_another_s_data(app):
    tour.upload(app, "private.csv", FILES["table"].encode())
    assert "private.csv" in tour.widget(app.selectbox, "Data set").options
    assert "private.csv" not in tour.widget(tour.start().selectbox, "Data set").options

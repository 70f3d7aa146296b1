"""The section that labels new rows shows what the command prints."""

import pytest

import rock
from rock._base.wording import rounded
from rock._ui.clusters_page.view import TAB_KEY
from tests.defaults.test_labelling_new_rows import aisles, order_lines, survey
from tests.ui.visitor import Visitor


@pytest.fixture
def upload(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCK_STUDIES", str(tmp_path))
    app = Visitor(page="clusters").app

    def uploaded(label, what):
        if isinstance(what, rock.Run):
            rock.save_model(what, tmp_path / "model.json")
        content = (
            (tmp_path / "model.json").read_bytes()
            if isinstance(what, rock.Run)
            else what.to_csv(index=False).encode()
        )
        app.session_state[TAB_KEY], app.session_state["label-fold"] = "Hand over", True
        app.run()
        next(box for box in app.file_uploader if box.label.startswith(label)).set_value(
            ("file", content, "text/plain")
        )
        app.session_state[TAB_KEY], app.session_state["label-fold"] = "Hand over", True
        assert not app.run().exception
        return app

    return uploaded


def counts(app):
    return next(table.value for table in app.dataframe if "Name" in table.value)


def test_shares_and_agreement_of_an_uploaded_model(upload):
    table = survey(600, 1)
    upload("A model", run := rock.cluster(rock.read(table, weight="w"), n_clusters=3))
    app = upload("New rows", table)
    assert counts(app)["Share, weighted"].tolist() == rounded(100 * run.solution.contingency.shares).tolist()
    app = upload("New rows", table.drop(columns=["w", "q0", "q1", "q2"]))
    assert "Share, unweighted" in counts(app)
    assert "the uploaded model" in app.warning[-1].value and "about" in app.warning[-1].value


def test_a_newer_lookup_and_rates(upload):
    parts = {f"{part}_column": part for part in ("order", "customer", "item", "amount")}
    data = rock.read(order_lines().assign(currency="EUR"), layout="long", items=aisles(100), **parts)
    upload("A model", run := rock.cluster(data, n_clusters=3))
    app = upload("New rows", new := order_lines(600).assign(currency="EUR"))
    assert any("of the spend" in warning.value for warning in app.warning)
    app = upload("A newer file", aisles(600))
    assert not any("of the spend" in warning.value for warning in app.warning)
    assert counts(app)["Rows"].tolist() == [*run.solution.contingency.sizes, 0]
    app = upload("New rows", new.assign(currency=["EUR", "JPY"] * 450))
    for box in (box for box in app.number_input if box.label in ("EUR", "JPY")):
        box.set_value(1.0)
    next(button for button in app.button if button.label == "Use these rates").click()
    app.session_state[TAB_KEY], app.session_state["label-fold"] = "Hand over", True
    assert counts(app.run())["Rows"].tolist() == [*run.solution.contingency.sizes, 0]

"""A share that moved through how the wave was collected is no change, and one that people moved still is."""

import json

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import rock
from tests.tracking.surveys import survey

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rock.RockWarning")]

PARTS = {f"{part}_column": part for part in ("order", "customer", "item", "amount", "date")}
AISLES = pd.DataFrame(
    {"item": [f"p{n}" for n in range(12)], "aisle": np.repeat(["bread", "fruit", "wine"], 4)}
)


def year_of_lines(year, shares=(0.4, 0.3, 0.3)):
    """Those who keep to the last aisle come a tenth as often, so a short period misses many of them."""
    rng = np.random.default_rng(year)
    kinds = rng.choice(3, 900, p=shares)
    customers = np.repeat(np.arange(900), rng.poisson(np.where(kinds == 2, 3, 30)))
    days = pd.to_timedelta(rng.integers(365, size=len(customers)), unit="D") + pd.Timestamp(year, 1, 1)
    items = [f"p{n}" for n in 4 * kinds[customers] + rng.integers(4, size=len(customers))]
    lines = {"order": np.arange(len(customers)), "customer": customers + 1000 * year, "item": items}
    return pd.DataFrame(lines).assign(amount=5, date=days.strftime("%Y-%m-%d"))


@pytest.fixture(scope="module")
def shop():
    return rock.cluster(rock.read(year_of_lines(2024), layout="long", items=AISLES, **PARTS), n_clusters=3)


def marked(tracking):
    return [p <= 0.05 for p in tracking.waves[0].p_values]


def moved(tracking):
    return np.abs(np.subtract(tracking.waves[0].shares, tracking.waves[0].reference_shares)).max()


def test_a_short_period_is_no_change(shop, tmp_path):
    tracking = shop.track({"winter": year_of_lines(2025).query("date < '2025-03'")})
    assert moved(tracking) > 0.1 and not any(marked(tracking)) and tracking.changes.empty
    assert "59 days" in tracking.warnings[0]
    assert None in json.loads(json.dumps(tracking.to_dict(), allow_nan=False))["waves"][0]["p_values"]
    tracking.export(tmp_path / "waves.xlsx")
    assert pd.read_excel(tmp_path / "waves.xlsx", engine="calamine")["p"].isna().any()
    tracking.slides(tmp_path / "waves.pptx")
    slide = next(each for each in Presentation(tmp_path / "waves.pptx").slides if each.name == "shares-0")
    tables = [shape.table for shape in slide.shapes if getattr(shape, "has_table", False)]
    cells = "".join(cell.text for table in tables for cell in table.iter_cells())
    assert "(" in cells and not {"▲", "▼"} & set(cells)


def test_an_equal_period_is_tested_despite_a_stray_date_and_more_trips(shop):
    lines = year_of_lines(2025, (0.65, 0.3, 0.05))
    lines.loc[0, "date"] = "1900-01-01"
    tracking = shop.track({"next": lines})
    assert sum(marked(tracking)) == 2 and not tracking.warnings


def test_new_codes_are_no_change_and_a_few_hide_none(shop):
    def recoded(lines, which):
        return lines.assign(item=lines["item"].mask(which, lines["item"] + "b"))

    lines = year_of_lines(2025)
    lines = recoded(lines, lines["item"].isin(AISLES["item"][8:]) & (lines["customer"] % 3 > 0))
    tracking = shop.track({"next": lines})
    assert moved(tracking) > 0.1 and not any(marked(tracking))
    newer = pd.concat([AISLES, recoded(AISLES, np.ones(12, bool))])
    assert min(shop.track({"next": lines}, items=newer).waves[0].p_values) > 0.05
    lines = year_of_lines(2025, (0.6, 0.1, 0.3))
    assert sum(marked(shop.track({"next": recoded(lines, lines.index % 200 == 0)}))) == 2


def test_a_filter_that_cannot_be_applied_is_no_change_until_it_is_accepted(first, second):
    is_out = (np.array(first.attrs["groups"]) == 0) & (first.index % 3 > 0)
    data = rock.read(first.assign(buys=np.where(is_out, "no", "yes")), hold_back=["region", "age", "buys"])
    run = rock.cluster(data.keep({"buys": ["yes"]}), "latent-class", n_clusters=3)
    tracking = run.track({"all": second})
    assert moved(tracking) > 0.15 and not any(marked(tracking))
    assert any("accept='buys'" in said for said in tracking.warnings)
    assert any(marked(run.track({"all": second}, accept="buys")))


def test_speeders_that_cannot_be_told_are_no_change(first, second):
    is_fast = (np.array(first.attrs["groups"]) == 0) & (first.index % 2 == 0)
    times = {"Duration (in seconds)": np.where(is_fast, 30, 600 + first.index)}
    data = rock.read(first.assign(**times), ignore=list(times)).drop_poor(["speeder"])
    run = rock.cluster(data, "latent-class", n_clusters=3)
    assert not any(marked(run.track({"untimed": second})))
    assert any(marked(run.track({"untimed": second}, accept="speeder")))


def test_a_weight_that_the_study_lacks_is_no_change_until_it_is_named(first):
    run = rock.cluster(rock.read(first.drop(columns="weight")), "latent-class", n_clusters=3)
    wave = survey(600, 2, first_id=1000)
    wave["weight"] *= np.where(np.array(wave.attrs["groups"]) == 0, 2, 0.5)
    tracking = run.track({"weighted": wave})
    assert moved(tracking) > 0.15 and not any(marked(tracking))
    assert any(marked(run.track({"weighted": wave}, weight="weight")))

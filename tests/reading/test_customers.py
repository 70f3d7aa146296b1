"""Order lines as customers: money, lookups, the commercial profile, streaming and saved models."""

import io
import json
import re
import runpy
import shlex

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from sklearn.metrics import adjusted_rand_score, silhouette_score

import rock
from benchmarks.customers import generated
from rock._analysis.describing import describe
from rock._analysis.members import typical_table
from rock._analysis.row_map import row_map
from rock._cli import main
from rock._export import recipes
from rock._io import summary
from rock._io.sales import editing
from rock._io.streaming import sources, stream

SMALL = b"""customer,order,item,quantity,price,date,age
ann,1,tea,2,1.50,01/02/2024,30
bob,2,beer,6,2.00,13/02/2024,41
ann,3,jam,1,4.00,20/02/2024,30
,4,tea,1,1.50,20/02/2024,
cy,5,tea,1,1.50,03/02/2024,52
cy,C6,tea,-1,1.50,04/02/2024,52
ann,3,tea,1,1.50,20/02/2024,30
bob,C7,beer,-2,2.00,19/02/2024,41
"""
CATALOGUE = pd.DataFrame(
    {
        "sku": [f"p{n}" for n in range(36)],
        "aisle": [f"a{n // 3}" for n in range(36)],
        "floor": list("xy" * 18),
    }
)


def shoppers(seed=0, customers=150):
    """Three tastes, and a tenfold spread of activity."""
    random = np.random.default_rng(seed)
    tastes = np.arange(customers) % 3
    who = np.repeat(np.arange(customers), (30 * 10 ** random.random(customers)).astype(int))
    favoured = tastes[who] * 6 + random.integers(6, size=len(who))
    items = np.where(random.random(len(who)) < 0.45, favoured, random.integers(36, size=len(who)))
    lines = pd.DataFrame(
        {
            "customer_id": who,
            "order_id": who * 100 + random.integers(9, size=len(who)),
            "product": [f"p{item}" for item in items],
            "amount": random.integers(-20, 900, len(who)) / 100,
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(90, size=len(who)), "D"),
        }
    )
    return lines.sample(frac=1, random_state=seed), tastes


@pytest.fixture(scope="module")
def run():
    details = pd.DataFrame({"customer_id": range(140), "region": list("NS" * 70)})
    return rock.cluster(
        rock.read(shoppers()[0], customer_column="customer_id", items=CATALOGUE, join=details)
    )


def kinds(dataset):
    return {note.kind: note.facts for note in dataset.notes}


def test_orders_stay_the_rows_until_customers_are_chosen():
    orders = rock.read(SMALL, layout="long")
    assert len(orders) == 5 and kinds(orders)["possible customers"].column == "customer"
    customers = rock.read(SMALL, editing.with_part(orders.settings, "customer_column", "customer"))
    assert list(customers.row_names) == ["cy", "ann", "bob"]
    assert len(rock.read(SMALL, editing.with_part(customers.settings, "customer_column", None))) == 5


def test_returns_are_netted_and_every_line_is_accounted_for():
    data = rock.read(SMALL, customer_column="customer")
    bought = data.purchases
    assert (bought.spend.tolist(), bought.unplaced) == ([0, 8.5, 8], 1.5)
    assert (bought.trips.tolist(), bought.recency.tolist()) == ([1, 2, 1], [17, 0, 7])
    assert kinds(data)["unplaced lines"].count == kinds(data)["rows without purchases"].count == 1
    present = rock.read(SMALL, customer_column="customer", measure="presence").items
    assert [list(present.vocabulary.values[present.of_row(row)]) for row in range(3)] == [
        [],
        ["jam", "tea"],
        ["beer"],
    ]


def test_a_held_back_number_is_summed_or_averaged():
    def numbers(name, **choices):
        return rock.read(SMALL, hold_back=[name], **choices).held_back_numbers[name].tolist()

    assert numbers("price", customer_column="customer") == [3, 7, 4]
    assert numbers("quantity", customer_column="customer", averaged=["quantity"])[2] == 2
    assert numbers("age", customer_column="customer", summed=["age"]) == [104, 90, 82]
    assert numbers("price", layout="long")[2] == 5.5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"4.00", b"free", "no number on line 4, as in “free”"),
        (b"2.00,13/02/2024,41\nann,3,jam,1,4.00", "$2,13/02/2024,41\nann,3,jam,1,€4".encode(), "currencies"),
    ],
)
def test_bad_amounts_are_refused(old, new, message):
    with pytest.raises(rock.RockError, match=message):
        rock.read(SMALL.replace(old, new), customer_column="customer")


def lines_with(**columns):
    base = {"customer": list("abab"), "order": [1, 2, 3, 4], "item": ["tea", "jam", "jam", "ham"]}
    content = pd.DataFrame(base | columns).to_csv(index=False).encode()
    return rock.read(content, customer_column="customer")


@pytest.mark.parametrize(
    ("amounts", "total"),
    [
        (["1.50 USD", "USD 2", "(0.50 USD)", "1,000.00 USD"], "USD\u00a01,003.00"),
        (["R$ 1.50", "R$ 2", "0.50-", "1000"], "R$1,003.00"),
        (["1,50 €", "2 €", "(0,50 €)", "1.000,00 €"], "€1,003.00"),
    ],
)
def test_amounts_may_carry_one_currency(amounts, total):
    data = lines_with(amount=amounts)
    assert data.purchases.spend.tolist() == [1, 1002]
    assert kinds(data)["rows of lines"]["money"] == total


def test_doubtful_money_is_never_added_in_silence():
    with pytest.raises(rock.RockError, match="currencies EUR and USD"):
        lines_with(amount=["1 USD", "2 EUR", "3 USD", "4 USD"])
    with pytest.raises(rock.RockError, match="no number on lines 2, 3 and 4"):
        lines_with(amount=["free", "gift", "tbd", "4"])
    with pytest.raises(rock.RockError, match="currencies EUR and USD"):
        lines_with(amount=[1, 2, 3, 4], currency=["usd", "EUR", "USD", ""])
    totals = lines_with(order=[1, 2, 1, 2], total=[7.5, 4, 7.5, 4])
    assert totals.purchases.spend is None and kinds(totals)["order total"].column == "total"


@pytest.mark.parametrize(
    "dates",
    [
        ["1/5/24 8:26", "1/13/24 9:00 PM", "1/10/24 0:00", "1/6/24 0:00"],
        [45296.3, 45304.9, 45301, 45297],
        [1704443160, 1705179600, 1704844800, 1704499200],
        [1704443160000, 1705179600000, 1704844800000, 1704499200000],
        [20240105, 20240113, 20240110, 20240106],
    ],
)
def test_recency_is_in_days_however_dates_are_written(dates):
    assert lines_with(InvoiceDate=dates).purchases.recency.tolist() == [3, 0]


def test_large_spend_stays_a_number_in_the_workbook(tmp_path):
    data = lines_with(amount=["123456789012.34", "123725.45", "1", "1"])
    assert data.original.spend.tolist() == ["123456789013.34", "123726.45"]
    rock.cluster(data, n_clusters=1).export(tmp_path / "out.xlsx")
    cells = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object).spend
    assert cells.tolist() == [123456789013.34, 123726.45]


def test_a_level_needs_its_lookup_and_a_lookup_its_header():
    with pytest.raises(rock.RockError, match="needs a file of items"):
        rock.read(SMALL, customer_column="customer", item_level="kind")
    with pytest.raises(rock.RockError, match="no header"):
        rock.read(SMALL, customer_column="customer", items=b"tea,drink\njam,food\nbeer,drink\n")


def test_lookups_count_unmatched_and_repeated_keys():
    lookup = b"item,kind\nTea,drink\nbeer,drink\nbeer,food\n"
    for data in (
        rock.read(SMALL, customer_column="customer", items=lookup),
        rock.read(b"tea,jam\nbeer\njam,beer,tea\n", items=lookup),
    ):
        assert kinds(data)["unmatched items"].names == ("jam",)
        assert kinds(data)["repeated keys"].names == ("beer",)
        assert list(data.purchases.categories) == ["drink", "(no category)"]
    for role in ("items", "join"):
        with pytest.raises(rock.RockError, match="no matching key"):
            rock.read(SMALL, customer_column="customer", **{role: b"key,kind\nx,y\nz,w\n"})


def test_visits_without_money_count_by_trips():
    data = rock.read(
        b"patient,visit,diagnosis\n1,a,flu\n1,a,flu\n1,b,flu\n1,b,gout\n2,c,gout\n", customer_column="patient"
    )
    assert data.settings.measure == "trips"
    assert data.items.numbers["flu, share of records"] == pytest.approx([2 / 3, 0])
    assert describe(rock.cluster(data, n_clusters=1).solution, 0)[:2] == (
        "2 patients (100%)",
        ["They make 1.5 visits (everyone: 1.5).", "No category stands out."],
    )


def test_sales_without_orders_offer_their_customers():
    lines = shoppers()[0].drop(columns="order_id").assign(store="a", till=1, clerk="b").head(2000)
    table = rock.read(lines)
    assert len(table) == lines.customer_id.nunique()
    assert kinds(table)["possible customers"].column == "customer_id"
    settings = editing.with_part(table.settings, "customer_column", "customer_id")
    assert rock.read(lines, settings).purchases.spend.sum() == pytest.approx(lines.amount.sum())


def test_planted_tastes_are_found_and_named(run):
    assert run.n_clusters == 3 and adjusted_rand_score(shoppers()[1], run.labels) > 0.9
    assert {frozenset(name.split(", ")) for name in run.names} == {
        frozenset({f"a{n}", f"a{n + 1}"}) for n in (0, 2, 4)
    }


def test_light_shoppers_form_no_cluster_of_their_own():
    lines, tastes = generated(106, 4, 1000, 40)
    run = rock.cluster(rock.read(lines, customer_column="customer"))
    assert run.n_clusters == 4 and adjusted_rand_score(tastes, run.labels) > 0.9


def test_customers_are_shown_by_their_purchases_and_not_by_bins(run):
    typical = typical_table(run.solution, 0, 1).iloc[0]
    lines = shoppers()[0].merge(CATALOGUE, left_on="product", right_on="sku")
    spend = lines[lines.customer_id == int(typical["Row"])].groupby("aisle").amount.sum()
    assert typical["Largest shares"].startswith(f"{spend.idxmax()} ({spend.max() / spend.sum():.0%})")
    assert summary.cells_per_column(run.dataset) == len(lines)
    buyers = (lines.groupby(["aisle", "customer_id"]).amount.sum() > 0).groupby("aisle").sum()
    assert dict(summary.commonest_items(run.dataset, 12)) == buyers.to_dict()
    assert silhouette_score(row_map(run.solution).places, run.labels) > 0.6


def test_codes_go_by_their_names_and_a_model_needs_no_lookup_for_that(tmp_path):
    lines, catalogue = shoppers()[0], CATALOGUE.assign(name=[f"thing {n // 2}" for n in range(36)])

    def clustered(level):
        data = rock.read(lines, customer_column="customer_id", items=catalogue, item_level=level)
        return rock.cluster(data, n_clusters=3)

    by_aisle, by_code = clustered("aisle"), clustered("sku")
    told = " ".join(describe(by_aisle.solution, by_aisle.labels[0]).sentences)
    spend = lines[by_aisle.labels[lines.customer_id] == by_aisle.labels[0]].groupby("product").amount.sum()
    share = spend[["p0", "p1"]].sum() / spend[["p0", "p1", "p2"]].sum()
    assert re.search(rf"thing 0 \({share:.0%}[^)]*\) and thing 1 \({1 - share:.0%}", told)
    assert re.search(r"[Tt]hing [012] \(p[0-5]\)", by_code.names[by_code.labels[0]])
    rock.save_model(by_code, tmp_path / "model.json")
    assert (rock.load_model(tmp_path / "model.json").predict(lines) == by_code.labels).all()


def test_the_online_retailer_adds_up(shared):
    path = shared / "files" / "online-retail.csv.gz"
    lines, data = pd.read_csv(path), rock.read(path, customer_column="CustomerID")
    spend = (lines.Quantity * lines.UnitPrice).groupby(lines.CustomerID).sum()
    assert data.purchases.spend == pytest.approx(spend[data.row_names.astype(int)].to_numpy(), abs=1e-6)
    assert kinds(data)["netted returns"].count == 807


def test_the_profile_is_what_pandas_computes(run):
    lines = shoppers()[0].merge(CATALOGUE, left_on="product", right_on="sku")
    lines["cluster"] = run.labels[lines.customer_id]
    table = run.profile().set_index(["Column", "Answer"])[[*run.names, "Everyone"]].sort_index()
    revenue = lines.groupby("cluster").amount.sum()
    assert table.loc["(sales)", "Revenue"].to_numpy().ravel().tolist() == [
        *revenue.round(2),
        round(revenue.sum(), 2),
    ]
    shares = lines[lines.aisle == "a0"].groupby("cluster").amount.sum() / revenue
    index = 100 * shares / (lines[lines.aisle == "a0"].amount.sum() / revenue.sum())
    assert table.loc["(category indices)", "a0"].to_numpy().ravel()[:3] == pytest.approx(index)


def test_exports_have_customers_money_and_items(run, tmp_path):
    run.export(tmp_path / "out.xlsx")
    sheets = pd.read_excel(tmp_path / "out.xlsx", None, engine="calamine")
    assert len(sheets["Rows"]) == 150 and "region" in sheets["Rows"]
    assert sheets["Sales"].Revenue.iloc[-1] == round(shoppers()[0].amount.sum(), 2)
    run.slides(tmp_path / "out.pptx")
    assert "sales" in [slide.name for slide in Presentation(tmp_path / "out.pptx").slides]
    run.report(tmp_path / "out.html")
    assert "Led by p" in (tmp_path / "out.html").read_text()
    with pytest.raises(rock.RockError, match="saved model"):
        run.typing_tool(tmp_path / "tool.xlsx")


def test_a_model_labels_new_lines_without_the_lookup_and_a_study_keeps_it(run, tmp_path):
    rock.save_model(run, tmp_path / "model.json")
    model, (later, tastes) = rock.load_model(tmp_path / "model.json"), shoppers(seed=1)
    assert (model.predict(shoppers()[0]) == run.labels).all()
    assert adjusted_rand_score(tastes, model.predict(later.drop(columns="date"))) > 0.9
    run.save(tmp_path / "study")
    pd.testing.assert_frame_equal(rock.load_study(tmp_path / "study").profile(), run.profile())


def test_streamed_lines_give_what_whole_ones_do(tmp_path, monkeypatch, capsys):
    lines = shoppers()[0].astype({"customer_id": "Int64"})
    lines.iloc[::50, 0] = None
    header, *rows = lines.to_csv(index=False).splitlines()
    rows[5000:5000] = ["", header]
    (path := tmp_path / "lines.csv").write_text("\n".join([header, *rows, "Total,,,99999,"]))
    monkeypatch.setattr(sources, "CHUNK_BYTES", 40_000)
    monkeypatch.setattr("rock._io.streaming.sales._PART_BYTES", 100_000)
    monkeypatch.setattr("rock._io.streaming.sales._BATCH_LINES", 3_000)
    results = []
    for flag in ("--no-stream", "--stream"):
        main(
            [
                "cluster",
                str(path),
                "--customer-column",
                "customer_id",
                "-k",
                "3",
                "--json",
                flag,
                "-o",
                str(tmp_path / "out.csv"),
            ]
        )
        results.append((json.loads(capsys.readouterr().out), (tmp_path / "out.csv").read_text()))
        monkeypatch.setattr(stream.Reading, "whole", None)
    assert results[0] == results[1] and len(pd.read_csv(io.StringIO(results[0][1]))) == 150
    facts = results[0][0]
    total = sum(facts["amounts"]) + facts["outlier_amount"] + facts["unplaced_amount"]
    assert total == pytest.approx(lines.amount.sum(), abs=0.001)


def test_snippets_repeat_the_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shoppers()[0].to_csv("lines.csv", index=False)
    items = CATALOGUE.to_csv(index=False).encode()
    run = rock.cluster(
        rock.read("lines.csv", customer_column="customer_id", measure="trips", items=items), n_clusters=4
    )
    python, command = (write(run.solution) for write in (recipes.python_recipe, recipes.command_recipe))
    for name, content in (python.files | command.files | {"again.py": python.code.encode()}).items():
        (tmp_path / name).write_bytes(content)
    assert (runpy.run_path("again.py")["labels"] == run.labels).all()
    main(shlex.split(command.code)[1:])
    assert (pd.read_csv("lines-clusters.csv").cluster == run.labels).all()

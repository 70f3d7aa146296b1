"""The public files open, with no option, with the counts that their sources give."""

import pytest

from rock import read
from tests.reading.samples import roles

# layout, rows, columns, and missing cells where the source gives them
TABLES = {
    "house-votes-84.data": ("table", 435, 17, 392),
    "agaricus-lepiota.data": ("table", 8124, 23, 2480),
    "zoo.data": ("table", 101, 18, 0),
    "soybean-small.data": ("table", 47, 36, 0),
    "breast-cancer-wisconsin.data": ("table", 699, 11, 16),
    "car.data": ("table", 1728, 7, 0),
    "splice.data": ("table", 3190, 3, 0),
    "adult-test.csv": ("table", 16281, 15, 2203),
    "groceries_item_categories.csv": ("table", 169, 3, 0),
    "sp500_sectors.csv": ("table", 452, 3, 0),
    "brown-selected.tab": ("table", 186, 81, 214),
    "tissue_gene_expression.csv": ("table", 189, 502, 0),
    "StarWars.csv": ("table", 1186, 38, None),
    "amazon_behavior_survey.csv": ("table", 602, 23, None),
    "gss_spending.csv": ("table", 2348, 19, None),
    "vote.arff": ("table", 435, 17, 392),
    "soybean.arff": ("table", 683, 36, 2337),
    "supermarket.arff": ("matrix", 4627, 217, None),
    "medical.arff": ("matrix", 978, 1494, 0),
    "zoo.tab": ("table", 101, 18, 0),
    "heart_disease.tab": ("table", 303, 14, 6),
    "Spotify_data.xlsx": ("table", 520, 20, 0),
    "survey.sav": ("table", 439, 135, 622),
    "employee.sav": ("table", 474, 9, None),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(shared, name):
    dataset = read(shared / "files" / name)
    layout, rows, columns, missing = TABLES[name]
    assert (dataset.layout, len(dataset), len(dataset.columns)) == (layout, rows, columns)
    assert missing in (None, sum(column.missing for column in dataset.columns))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("groceries.csv", (9835, 169, 43367)),
        ("retail.dat.gz", (88162, 16470, 908576)),
        ("BreadBasket_DMS.csv", (9531, 95)),
    ],
)
def test_baskets(shared, name, counts):
    matrix = read(shared / "files" / name).items.matrix
    assert (*matrix.shape, matrix.nnz)[: len(counts)] == counts


def test_votes_with_their_class(shared):
    votes = read(shared / "files" / "house-votes-84.data", header=False, class_column=1)
    assert votes.items.matrix.shape == (435, 32)
    assert votes.classes.value_counts().to_dict() == {"democrat": 267, "republican": 168}


def test_prices_with_their_sectors(shared):
    prices = read(
        shared / "files" / "sp500_prices_2003_2008.csv.gz", classes=shared / "files" / "sp500_sectors.csv"
    )
    assert (prices.table.shape, prices.classes.nunique(), prices.classes.count()) == ((452, 1257), 10, 452)
    unchanged = prices.items.counts[prices.items.vocabulary.values == "No change"].sum()
    assert round(unchanged / prices.table.size, 3) == 0.011


@pytest.mark.parametrize(
    ("name", "role", "count"),
    [
        ("Spotify_data.xlsx", "multi-select", 4),
        ("amazon_behavior_survey.csv", "multi-select", 1),
        ("adult-test.csv", "number", 5),
        ("adult-test.csv", "held back", 1),
        ("breast-cancer-wisconsin.data", "category", 10),
        ("splice.data", "sequence", 1),
    ],
)
def test_roles(shared, name, role, count):
    assert list(roles(read(shared / "files" / name)).values()).count(role) == count

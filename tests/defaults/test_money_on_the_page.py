"""The dashboard offers a way on from each question about money."""

import pytest

from tests.defaults.test_money import as_csv, in_two_currencies, sales
from tests.ui.visitor import Visitor


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCK_STUDIES", str(tmp_path / "studies"))


def with_customers(lines):
    visitor = Visitor({"data": "figure-1"}, page="data").upload("lines.csv", as_csv(lines))
    return visitor.go_to("data").set("Customer", "Customer")


def give_rates(visitor):
    visitor.control("EUR").set_value(1.0)
    visitor.control("JPY").set_value(1 / 160)
    return visitor.click("Use these rates")


def spend(visitor):
    return visitor.session.dataset.purchases.spend.sum()


def test_rates_settle_two_currencies_and_outlast_other_choices():
    lines, gross = in_two_currencies()
    visitor = with_customers(lines)
    assert "EUR and JPY" in visitor.said() and visitor.session.dataset.purchases is None
    assert spend(give_rates(visitor)) == pytest.approx(gross.sum())
    assert spend(visitor.set("Quantity", "").set("Quantity", "Quantity").reloaded()) == pytest.approx(
        gross.sum()
    )
    assert visitor.set("Customer", "").session.dataset.purchases.row == "order"


def test_money_can_be_left_out_and_brought_back():
    lines, gross = in_two_currencies()
    visitor = with_customers(lines).click("Leave the money out")
    assert visitor.session.dataset.purchases.spend is None
    assert spend(give_rates(visitor)) == pytest.approx(gross.sum())


def test_a_discounts_unit_and_the_order_of_dates_can_be_stated():
    lines = sales()[0].eval("Price = Price + 100").assign(Discount=10, Date="01/03/2024")
    lines.loc[lines.Order > 1100, "Date"] = "02/03/2024"
    visitor, gross = with_customers(lines), (lines.Price * lines.Quantity).sum()
    assert visitor.session.dataset.purchases.is_gross and visitor.session.dataset.purchases.recency is None
    assert spend(visitor.set("The discount is", "percent")) == pytest.approx(0.9 * gross)
    assert visitor.set("Dates", True).session.dataset.purchases.recency.max() == 1
    assert spend(visitor.set("Discount", "")) == pytest.approx(gross)

"""Money on order lines adds up to what was earned: whole, streamed, and by saved settings."""

import json

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import rock
from rock._cli import main


def sales(seed=0, orders=240):
    """Each product has one price. `gross` is the truth, and is not written to the file."""
    random = np.random.default_rng(seed)
    order = np.repeat(np.arange(orders), random.integers(1, 5, orders))
    product = random.integers(12, size=len(order))
    lines = pd.DataFrame(
        {
            "Order": 1000 + order,
            "Customer": [f"c{n}" for n in random.integers(40, size=orders)[order]],
            "Product": [f"p{n}" for n in product],
            "Quantity": random.integers(1, 4, len(order)),
            "Price": (2.49 + 1.7 * product).round(2),
        }
    )
    return lines, (lines.Quantity * lines.Price).round(2)


def as_csv(lines):
    return lines.to_csv(index=False).encode()


def read(lines, settings=None, **choices):
    return rock.read(as_csv(lines), settings, **{"customer_column": "Customer"} | choices)


def facts(data):
    return {note.kind: note.facts for note in data.notes}


def assert_earned(data, lines, earned):
    expected = pd.Series(earned).groupby(lines.Customer).sum()[data.row_names]
    assert data.purchases.spend == pytest.approx(expected.to_numpy(), abs=0.001)
    assert not data.purchases.is_gross


def on_first_lines(lines, values):
    return pd.Series(values, lines.index).where(~lines.Order.duplicated())


def in_two_currencies(seed=0):
    lines, gross = sales(seed)
    yen = lines.Order % 5 == 0
    return lines.assign(
        Price=lines.Price * np.where(yen, 160, 1), Currency=np.where(yen, "JPY", "EUR")
    ), gross


RATES = {"EUR": 1, "JPY": 1 / 160}


def test_two_currencies_stop_the_reading_until_they_have_rates_or_money_is_left_out():
    lines, gross = in_two_currencies()
    with pytest.raises(rock.RockError, match=r"EUR and JPY.*rates.*measure='trips'"):
        read(lines)
    converted = read(lines, rates=RATES)
    assert_earned(converted, lines, gross)
    assert converted.purchases.currency == "EUR"
    for measure in ("trips", "presence"):
        data = read(lines, measure=measure)
        assert data.purchases.spend is None and "spend" not in data.original
        assert facts(data)["money left out"].names == ("EUR", "JPY")


def test_a_currency_may_be_a_symbol_or_stand_on_an_orders_first_line_alone():
    lines, gross = in_two_currencies()
    assert_earned(
        read(lines.assign(Currency=on_first_lines(lines, lines.Currency)), rates=RATES), lines, gross
    )
    marked = lines.Currency.map({"EUR": "€", "JPY": "¥"}) + lines.Price.map("{:.2f}".format)
    marked = lines.drop(columns="Currency").assign(Price=marked)
    assert_earned(read(marked, rates={"€": 1, "¥": 1 / 160}), lines, gross)
    with pytest.raises(rock.RockError, match="name no currency"):
        read(lines.assign(Currency=lines.Currency.where(lines.Order != 1001)), rates=RATES)


def test_one_currency_is_named_and_saved_settings_stop_at_a_second():
    lines, gross = sales()
    data = read(lines.assign(Currency="CHF"))
    assert facts(data)["rows of lines"]["money"] == f"CHF\u00a0{gross.sum():,.2f}"
    mixed = in_two_currencies(1)[0]
    for settings in (data.settings, read(lines).settings):
        with pytest.raises(rock.RockError, match="EUR and JPY"):
            read(mixed, rock.Settings.from_json(settings.to_json()))
    with pytest.raises(rock.RockError, match="no rate for “USD”"):
        read(mixed.replace("EUR", "USD"), read(mixed, rates=RATES).settings)


def test_amounts_that_are_converted_already_need_no_rates():
    lines, gross = in_two_currencies()
    assert_earned(read(lines.drop(columns="Price").assign(**{"Amount (EUR)": gross})), lines, gross)
    assert_earned(read(lines.drop(columns="Price").assign(Amount=gross), ignore=["Currency"]), lines, gross)


def test_a_return_takes_the_sign_of_its_quantity():
    lines, gross = sales()
    signs = np.where(lines.Order % 7 == 0, -1, 1)
    lines = lines.assign(Quantity=lines.Quantity * signs)
    assert_earned(read(lines.drop(columns="Price").assign(Amount=gross)), lines, gross * signs)
    assert_earned(read(lines.assign(Price=lines.Price * signs)), lines, gross * signs)


def discounted(form):
    """Lines with discounts in one of the forms that shops write, and what each line earned."""
    lines, gross = sales()
    rate = pd.Series(np.array([0, 0, 0.1, 0.15, 0.3])[lines.Order % 5])
    off = (gross * rate).round(2)
    of_order = off.groupby(lines.Order).transform("sum").round(2)
    amounts = lines.drop(columns="Price")
    coupon = np.where(lines.Order % 3 == 0, 2.0, 0)
    less_coupon = gross - coupon * gross / gross.groupby(lines.Order).transform("sum")
    totals = (less_coupon.groupby(lines.Order).transform("sum") + 4.9).round(2)
    each = (lines.Price * rate).round(2)
    return {
        "amount": (lines.assign(Discount=off), gross - off),
        "negative amount": (lines.assign(Discounts=-off), gross - off),
        "per unit": (lines.assign(Discount=each), gross - each * lines.Quantity),
        "fraction": (lines.assign(Discount=rate), gross * (1 - rate)),
        "percent": (lines.assign(Discount=(100 * rate).round()), gross * (1 - rate)),
        "per cent signs": (lines.assign(Discount=rate.map("{:.0%}".format)), gross * (1 - rate)),
        "order, first line": (lines.assign(Discount=on_first_lines(lines, of_order)), gross - off),
        "order, every line": (lines.assign(Discount=of_order), gross - off),
        "coupon, by totals": (lines.assign(Discount=coupon, Shipping=4.9, Total=totals), less_coupon),
        "gross amounts": (amounts.assign(Amount=gross, Discount=off), gross - off),
        "net amounts": (amounts.assign(Amount=(gross - off).round(2), Discount=off), gross - off),
        "net beside prices": (lines.assign(Total=(gross - off).round(2), Discount=rate), gross - off),
        "net sales, rates": (amounts.assign(Sales=gross * (1 - rate), Discount=rate), gross * (1 - rate)),
        "net prices": (lines.assign(Price=lines.Price - each, Discount=each), gross - each * lines.Quantity),
    }[form]


@pytest.mark.parametrize(
    "form",
    [
        *("amount", "negative amount", "per unit", "fraction", "percent", "per cent signs"),
        *("order, first line", "order, every line", "coupon, by totals"),
        *("gross amounts", "net amounts", "net beside prices", "net sales, rates", "net prices"),
    ],
)
def test_a_discount_is_subtracted_once(form):
    lines, earned = discounted(form)
    data = read(lines)
    assert_earned(data, lines, earned)
    # So few lines would not show the unit.
    few = lines.Order == 1012
    assert_earned(read(lines[few], rock.Settings.from_json(data.settings.to_json())), lines[few], earned[few])


@pytest.mark.parametrize("holds_them", [True, False])
def test_discounts_on_lines_and_on_orders_are_each_subtracted_once(holds_them):
    lines, gross = sales()
    own, coupon = 0.5 * (lines.index % 4 == 0), 1.25 * (lines.Order % 3 == 0)
    of_lines = pd.Series(own).groupby(lines.Order).transform("sum")
    total = (gross.groupby(lines.Order).transform("sum") - of_lines - coupon).round(2)
    fields = {"Discount Amount": coupon + of_lines * holds_them, "Total": total}
    lines = lines.assign(**{name: on_first_lines(lines, figures) for name, figures in fields.items()})
    lines["Lineitem discount"] = own
    assert_earned(read(lines), lines, on_first_lines(lines, total).fillna(0))
    assert_earned(read(lines.assign(**{"Discount Amount": 0})), lines, gross - own)


def test_one_of_two_kinds_of_discount_is_not_passed_off_as_all():
    lines, gross = sales()
    both = {"retail_disc": (gross * 0.1 * (lines.Order % 2)).round(2), "coupon_disc": 0.5 * (lines.Order % 3)}
    assert read(lines.assign(**both)).purchases.is_gross
    twice = {"Discount Amount": both["retail_disc"], "Discount %": 10 * (lines.Order % 2)}
    assert_earned(read(lines.assign(**twice)), lines, gross - both["retail_disc"])


def test_a_discount_that_begins_late_is_found():
    lines, gross = sales(orders=1200)
    off = (gross * 0.2 * (lines.index > 2500)).round(2)
    assert_earned(read(lines.assign(Discount=off)), lines, gross - off)


def test_money_is_called_gross_while_a_discounts_unit_is_unknown(tmp_path):
    lines = sales()[0]
    lines = lines.assign(Price=lines.Price + 100, Discount=np.array([0, 5, 10])[lines.index % 3])
    gross = lines.Price * lines.Quantity
    data = read(lines)
    assert data.purchases.spend.sum() == pytest.approx(gross.sum()) and "gross amounts" in facts(data)
    assert "gross spend" in data.original and "spend" not in data.original
    run = rock.cluster(data, n_clusters=2)
    assert "Gross revenue" in set(run.profile().Answer) and "Revenue" not in set(run.profile().Answer)
    run.report(tmp_path / "report.html")
    assert "gross of discounts" in (tmp_path / "report.html").read_text()
    assert_earned(read(lines, discount_unit="percent"), lines, gross * (1 - lines.Discount / 100))


def test_half_a_unit_off_cheap_lines_is_not_taken_for_half_their_price():
    lines = sales()[0]
    assert read(lines.assign(Discount=0.5 * (lines.index % 3 == 0))).purchases.is_gross


def shop(layout, seed=0):
    """Of ten orders, one is voided, one cancelled, one refunded and one refunded by 1.50."""
    lines, gross = sales(seed)
    fate, total = lines.Order % 10, gross.groupby(lines.Order).transform("sum").round(2)
    refund = np.select([fate == 2, fate == 3], [total + 5, 1.5], 0).round(2)
    earned = np.where(fate < 3, 0, gross - np.where(fate == 3, 1.5 * gross / total, 0))
    if layout == "first lines":
        status = np.array(["voided", "paid", "refunded", "partially_refunded", *["paid"] * 6])[fate]
        fields = {
            "Financial Status": status,
            "Cancelled at": np.where(fate == 1, "2025-03-01 10:00:00 +0100", None),
            "Refunded Amount": refund,
            "Total": total + 5,
            "Currency": "EUR",
        }
        lines = lines.assign(**{name: on_first_lines(lines, own) for name, own in fields.items()})
    else:
        status = np.array(["wc-failed", "Cancelled", *["Completed"] * 8])[fate]
        lines = lines.assign(**{"Order Status": status, "Order Refund Amount": refund})
    return lines, pd.Series(earned), gross[fate < 3]


@pytest.mark.parametrize("layout", ["first lines", "every line"])
def test_cancelled_orders_are_left_out_and_partial_refunds_subtracted(layout):
    lines, earned, lost = shop(layout)
    for data in (
        read(lines),
        read(lines.sample(frac=1, random_state=0)),
        read(lines, read(sales()[0]).settings),
    ):
        assert_earned(data, lines, earned)
        assert facts(data)["cancelled orders"]["money"].endswith(f"{lost.sum():,.2f}")
        assert facts(data)["netted refunds"]["money"].endswith("36.00")
        assert data.purchases.trips.sum() == 240 * 0.7
    present = read(lines, measure="presence")
    assert present.items.matrix.nnz == len(lines[earned > 0].drop_duplicates(["Customer", "Product"]))
    orders = read(lines, customer_column=None, price_column="Price")
    assert len(orders) == 240 * 0.7 and orders.purchases.spend.sum() == pytest.approx(earned.sum())
    assert ((orders.row_of_line >= 0) == (earned > 0)).all()


def test_a_shops_own_export_is_netted_and_its_cancelled_orders_are_no_baskets():
    lines, earned, _ = shop("first lines")
    names = {"Order": "Name", "Product": "Lineitem name", "Quantity": "Lineitem quantity"}
    export = lines.rename(columns=names | {"Price": "Lineitem price"})
    assert_earned(read(export), lines, earned)
    assert set(rock.read(as_csv(export)).row_names) == set(lines.Order[earned > 0].astype(str))


def test_a_voided_line_leaves_its_order_and_a_credit_note_counts_once():
    lines, gross = sales()
    void = lines.index % 9 == 0
    assert_earned(read(lines.assign(Status=np.where(void, "Void", ""))), lines, gross * ~void)
    assert_earned(read(lines.assign(Cancelled=np.where(void, "yes", "no"))), lines, gross * ~void)
    back = lines[void].assign(Order=lambda own: own.Order + 9000, Quantity=lambda own: -own.Quantity)
    both = pd.concat([lines.assign(Status="completed"), back.assign(Status="refunded")])
    assert_earned(read(both), lines, gross * ~void)
    mixed = lines.assign(Quantity=lines.Quantity.mask(lines.Order.duplicated(), -1))
    fate = np.where(lines.Order % 4 == 0, "cancelled", "paid")
    assert_earned(read(mixed.assign(Status=fate)), lines, mixed.Quantity * mixed.Price * (fate == "paid"))
    refund = (gross * void / 2).round(2)
    assert_earned(read(lines.assign(Refund=refund)), lines, gross - refund)


def answers_to(lines, **choices):
    with pytest.raises(rock.RockError) as raised:
        read(lines, **choices)
    return list(raised.value.answers.values())


@pytest.mark.parametrize(
    ("heading", "undone", "standing"),
    [
        ("Status", "Cancelled - out of stock", "Complete"),
        ("Order Status", "Refund", "Complete"),
        ("Status", "Return", "Sale"),
        ("State", "canceled", "complete"),
        ("Return Status", "Returned", "Not Returned"),
        ("Order Cancelled", "TRUE", "FALSE"),
        ("Storniert", "ja", "nein"),
        ("Estado del pedido", "Cancelado", "Entregado"),
        ("v7", "Annulée", "Livrée"),
    ],
)
def test_a_status_is_known_by_its_values(heading, undone, standing):
    lines, gross = sales()
    stands = lines.Order % 7 > 0
    data = read(lines.assign(**{heading: np.where(stands, standing, undone)}))
    assert_earned(data, lines, gross * stands)
    assert data.purchases.net_of == ("cancelled orders",)


@pytest.mark.parametrize(
    ("heading", "some", "others"),
    [
        ("Subscription Status", "Cancelled", "Active"),
        ("Journey", "Return", "Single"),
        ("Status", "Return requested", "Shipped"),
        ("Style", "Draft", ""),
        ("Payment Method", "Credit note", "Cash"),
        ("Refundable", "1", "0"),
        ("Size", "TOP", "CUP"),
    ],
)
def test_other_columns_undo_nothing_and_nothing_is_claimed(heading, some, others):
    lines, gross = sales()
    data = read(lines.assign(**{heading: np.where(lines.Order % 7 > 0, others, some)}))
    assert_earned(data, lines, gross)
    assert data.purchases.net_of == ()


def test_an_unclear_status_is_asked_about():
    lines, gross = sales()
    stands = lines.Order % 7 > 0
    table = lines.assign(Stage=np.where(stands, "Gold", "Cancelled"))
    for answer, earned in zip(answers_to(table), (gross * stands, gross), strict=True):
        assert_earned(read(table, **answer), lines, earned)
    table = lines.assign(Stage=np.where(stands, "A", "Z"))
    assert {"cancelled_values": ("Z",)} in answers_to(table, status_columns=["Stage"])
    data = read(table, status_columns=["Stage"], cancelled_values=["Z"])
    assert_earned(read(table, rock.Settings.from_json(data.settings.to_json())), lines, gross * stands)


@pytest.mark.parametrize("heading", ["Transaction Type", "Status"])
def test_positive_returns_beside_their_sales_are_subtracted(heading):
    lines, gross = sales()
    back = lines.Order % 7 == 0
    notes = lines[back].assign(Order=lines.Order + 9000, **{heading: "Return"})
    data = read(pd.concat([lines.assign(**{heading: "Sale"}), notes]))
    assert_earned(data, lines, gross * ~back)
    assert data.purchases.net_of == ("returns",) and data.purchases.trips.sum() == 240
    assert read(notes, data.settings).purchases.spend.sum() == pytest.approx(-gross[back].sum())


def test_returns_without_their_sales_are_asked_about():
    lines, gross = sales()
    back = lines.Order % 7 == 0
    table = lines.assign(Type=np.where(back, "Refund", "Sale"))
    for answer, sign in zip(answers_to(table), (-1, 0), strict=True):
        assert_earned(read(table, **answer), lines, gross * np.where(back, sign, 1))


@pytest.mark.parametrize("heading", ["Returned Quantity", "Qty Refunded", "Returned"])
def test_units_that_came_back_are_subtracted(heading):
    lines = sales()[0]
    back = np.minimum(lines.Quantity, 2) * (lines.Order % 7 == 0)
    assert_earned(read(lines.assign(**{heading: back})), lines, lines.Price * (lines.Quantity - back))


def test_coupons_and_reduced_prices_are_discounts():
    lines, gross = sales()
    paid = (lines.Price * np.array([1, 0.9, 0.8])[lines.index % 3]).round(2)
    earned = (paid * lines.Quantity).round(2)
    for columns in (
        {"Coupon Amount": (gross - earned).round(2)},
        {"Discounted Price": paid},
        {"Discounted Price": earned},
        {"Amount": gross, "Discounted Price": paid},
    ):
        assert_earned(read(lines.assign(**columns)), lines, earned)


def test_two_discounts_that_apply_together_are_both_subtracted():
    lines, gross = sales()
    store, coupon = ((gross * rate * (lines.Order % 2)).round(2) for rate in (0.1, 0.05))
    table = lines.assign(store_discount=store, coupon_discount=coupon)
    for data in (read(table), read(table, read(table).settings)):
        assert_earned(data, lines, gross - store - coupon)
    rates = lines.assign(store_discount=0.1 * (lines.Order % 2), coupon_discount=0.05 * (lines.Order % 2))
    assert read(rates).purchases.is_gross


@pytest.mark.parametrize("heading", ["Presentment Currency", "Waluta", "v7"])
def test_currencies_are_known_by_their_codes(heading):
    lines, gross = in_two_currencies()
    lines = lines.assign(**{heading: lines.Currency, "Currency": "EUR"})
    assert {"ignore": (heading,)} in answers_to(lines)
    assert_earned(read(lines, rates=RATES), lines, gross)


def test_a_symbol_and_its_code_are_one_currency():
    lines, gross = in_two_currencies()
    lines["Currency"] = lines.Currency.mask((lines.Currency == "EUR") & (lines.Order % 2 == 0), "€")
    assert_earned(read(lines, rates=RATES), lines, gross)
    euros = lines[lines.Currency != "JPY"]
    assert read(euros).purchases.spend.sum() == pytest.approx(gross[euros.index].sum())


def test_held_back_sums_leave_out_cancelled_lines_and_an_age_stays():
    lines = sales()[0]
    stands = (lines.Order % 7 > 0) & (lines.Customer != "c3")
    lines = lines.assign(Status=np.where(stands, "paid", "cancelled"), age=lines.Customer.str[1:] + ".5")
    data = read(lines, hold_back=["Quantity", "age"])
    units = (lines.Quantity * stands).groupby(lines.Customer).sum()
    assert data.held_back_numbers["Quantity"].tolist() == units[data.row_names].tolist()
    assert data.held_back_numbers["age"].tolist() == [int(name[1:]) + 0.5 for name in data.row_names]


def test_a_customer_on_an_orders_first_line_has_all_its_lines():
    lines, gross = sales()
    known = lines.Order % 7 > 0
    data = read(lines.assign(Customer=on_first_lines(lines, lines.Customer).where(known)))
    assert_earned(data, lines, gross * known)
    assert data.purchases.unplaced == pytest.approx(gross[~known].sum())
    next_day = lines.assign(Customer=None, Date="2024-01-02")
    data = read(pd.concat([lines.assign(Date="2024-01-01"), next_day]))
    assert data.purchases.unplaced == pytest.approx(gross.sum())


def test_a_saved_model_nets_a_second_file(tmp_path):
    def with_discounts(seed):
        lines, earned, _ = shop("every line", seed)
        off = (lines.Quantity * lines.Price * 0.2 * (lines.Order % 10 > 6)).round(2)
        return lines.assign(Discount=off), earned - off

    rock.save_model(rock.cluster(read(with_discounts(0)[0]), n_clusters=2), tmp_path / "model.json")
    lines, earned = with_discounts(1)
    lines.to_csv(tmp_path / "later.csv", index=False)
    main(
        ["label", str(tmp_path / "model.json"), str(tmp_path / "later.csv"), "-o", str(tmp_path / "out.csv")]
    )
    spend = pd.read_csv(tmp_path / "out.csv").set_index("Customer").spend
    assert spend.to_dict() == pytest.approx(earned.groupby(lines.Customer).sum().to_dict(), abs=0.001)
    with pytest.raises(rock.RockError, match="EUR and JPY"):
        rock.load_model(tmp_path / "model.json").predict(in_two_currencies()[0])


def test_streamed_lines_are_netted_as_whole_ones_are(tmp_path, monkeypatch, capsys):
    lines, earned, _ = shop("first lines")
    lines = lines.assign(Discount=(lines.Quantity * lines.Price * 0.1 * (lines.Order % 10 > 7)).round(2))
    yen = lines.Order % 10 == 5
    lines = lines.assign(Price=lines.Price * np.where(yen, 160, 1), Currency=lines.Currency.mask(yen, "JPY"))
    lines["Customer"] = on_first_lines(lines, lines.Customer).where(lines.Order % 7 > 0)
    lines.sample(frac=1, random_state=0).to_csv(path := tmp_path / "lines.csv", index=False)
    monkeypatch.setattr("rock._io.streaming.sources.CHUNK_BYTES", 2_000)
    monkeypatch.setattr("rock._io.streaming.sales._PART_BYTES", 5_000)
    monkeypatch.setattr("rock._io.streaming.sales._BATCH_LINES", 100)
    results = []
    for flag in ("--no-stream", "--stream"):
        options = ["--rates", "EUR=1", "--rates", "JPY=0.00625", "-o", str(tmp_path / "out.csv"), flag]
        main(["cluster", str(path), "--customer-column", "Customer", "-k", "2", "--json", *options])
        results.append((json.loads(capsys.readouterr().out), (tmp_path / "out.csv").read_text()))
    assert results[0][1] == results[1][1]
    assert results[0][0] == results[1][0]
    found = results[0][0]
    total = sum(found["amounts"]) + found["outlier_amount"] + found["unplaced_amount"]
    assert total == pytest.approx(earned.sum() - lines.Discount.sum(), abs=0.011)


def test_settings_of_the_last_release_take_amounts_as_written_until_told_otherwise():
    lines, earned, _ = shop("every line")
    old = json.loads(read(lines, netting=False).settings.to_json())
    old = {name: value for name, value in old.items() if name not in ("netting", "join_weight", "request")}
    settings = rock.Settings.from_json(json.dumps(old | {"rock_settings": 2}))
    data = read(lines, settings)
    assert data.purchases.spend.sum() == pytest.approx(sales()[1].sum()) and data.purchases.is_gross
    netted = read(lines, settings, netting=True)
    assert_earned(netted, lines, earned)
    assert read(lines, netted.settings, netting=False).purchases.spend.sum() == data.purchases.spend.sum()


@pytest.mark.parametrize("marker", ["NaN", "n/a", "null", "-"])
def test_a_missing_price_is_nothing_however_it_is_written(marker):
    lines, gross = sales()
    data = read(lines.assign(Price=lines.Price.astype(str).mask(lines.index == 7, marker)))
    assert_earned(data, lines, gross * (lines.index != 7))
    assert facts(data)["lines without amount"].count == 1


def dated(days, form):
    lines = sales(orders=len(days))[0]
    days = pd.Series(pd.to_datetime(days)[lines.Order - 1000])
    recency = (days.max() - days.groupby(lines.Customer).max()).dt.days
    return lines.assign(Date=days.dt.strftime(form)), recency


def assert_recency(data, recency):
    assert data.purchases.recency.tolist() == recency[data.row_names].tolist()


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_saved_settings_keep_the_order_of_day_and_month(form):
    first = read(dated(["2024-01-02", "2024-01-25"], form)[0])
    lines, recency = dated(["2024-03-01", "2024-03-02", "2024-04-02"], form)
    assert_recency(read(lines, rock.Settings.from_json(first.settings.to_json())), recency)
    unsettled = read(lines)
    assert unsettled.purchases.recency is None and facts(unsettled)["doubtful dates"]["day_first"] is None
    assert_recency(read(lines, day_first=form.startswith("%d")), recency)
    lines, recency = dated(["2024-03-01", "2024-03-20"], form[3:6] + form[:3] + "%Y")
    assert_recency(read(lines, first.settings), recency)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize(
    "days",
    [
        pd.date_range("2024-03-01", "2024-03-11"),
        [f"2024-{month:02}-{day:02}" for month in (2, 3, 4) for day in (2, 5, 9)],
        pd.date_range("2023-01-01", "2024-12-01", freq="MS"),
    ],
)
def test_the_rows_show_the_order_of_day_and_month(days, form):
    lines, recency = dated(days, form)
    assert_recency(read(lines), recency)


def test_lines_without_orders_or_dates_say_nothing_of_visits(tmp_path):
    lines = sales()[0].rename(columns={"Customer": "patient", "Product": "diagnosis"})[
        ["patient", "diagnosis"]
    ]
    run = rock.cluster(read(lines, customer_column="patient"), n_clusters=2)
    run.slides(tmp_path / "slides.pptx")
    run.export(tmp_path / "rows.xlsx")
    shapes = [shape for slide in Presentation(tmp_path / "slides.pptx").slides for shape in slide.shapes]
    sheets = pd.read_excel(tmp_path / "rows.xlsx", None, engine="calamine")
    texts = [shape.element.xml for shape in shapes] + [sheet.to_csv() for sheet in sheets.values()]
    said = " ".join([*texts, *run.dataset.notes, run.profile().to_csv()]).lower()
    assert "visit" not in said and "how often they come" not in said and " trip" not in said


def members():
    keys = [f"c{n}" for n in range(38)]
    return pd.DataFrame(
        {"Customer": keys, "town": ["Ash", "Elm"] * 19, "weighting": np.linspace(0.4, 1.6, 38)}
    )


@pytest.mark.parametrize(("name", "choices"), [("weighting", {}), ("factor", {"weight": "factor"})])
def test_a_weight_in_the_joined_file_is_the_weight(name, choices):
    details = members().rename(columns={"weighting": name})
    data = read(sales()[0], join=details, **choices)
    expected = details.set_index("Customer")[name].reindex(data.row_names).fillna(1.0)
    assert data.weights == pytest.approx(expected.to_numpy()) and list(data.held_back) == ["town"]
    assert read(sales()[0], data.settings, join=details).weights == pytest.approx(data.weights)
    alone = read(sales(1)[0], data.settings)
    assert alone.weights is None and "lacking weight" in facts(alone)
    assert read(sales()[0], join=details, join_weight="").weights is None


def test_a_joined_weight_may_have_any_scale_and_a_doubtful_one_is_asked_about():
    lines, details = sales()[0], members()
    assert read(lines, join=details.eval("weighting = weighting * 41000")).weights is not None
    kilograms = details.drop(columns="weighting").assign(weight=np.linspace(55, 95, 38).round(1))
    with pytest.raises(rock.RockError, match="may be a sampling weight"):
        read(lines, join=kilograms)
    assert list(read(lines, join=kilograms, join_weight="").held_back) == ["town", "weight"]


def test_a_joined_weight_gets_no_slide_and_lasts_in_every_file(tmp_path):
    run = rock.cluster(read(sales()[0], join=members()), n_clusters=2)
    run.slides(tmp_path / "slides.pptx")
    assert not any("weighting" in s.shapes.title.text for s in Presentation(tmp_path / "slides.pptx").slides)
    run.report(tmp_path / "report.html")
    assert "The weight is “weighting”" in (tmp_path / "report.html").read_text()
    run.save(tmp_path / "study")
    assert rock.load_study(tmp_path / "study").dataset.weights == pytest.approx(run.dataset.weights)


def test_shares_of_sales_are_weighted_and_revenue_is_the_files():
    lines, gross = sales()
    run = rock.cluster(read(lines, join=members(), weight="weighting"), n_clusters=2)
    rows = pd.DataFrame({"weight": run.dataset.weights, "cluster": run.labels}, run.dataset.row_names)
    lines = lines.assign(gross=gross).join(rows, on="Customer").eval("weighted = gross * weight")
    own, table = lines[lines.cluster == 0], run.profile().set_index(["Column", "Answer"])[run.names[0]]
    expected = {
        ("(sales)", "Share of customers"): rows.weight[rows.cluster == 0].sum() / rows.weight.sum(),
        ("(sales)", "Share of revenue"): own.weighted.sum() / lines.weighted.sum(),
        ("(sales)", "Revenue"): own.gross.sum(),
        ("(sales)", "Basket value"): own.weighted.sum() / own.drop_duplicates("Order").weight.sum(),
        ("(category shares)", "p5"): own.weighted[own.Product == "p5"].sum() / own.weighted.sum(),
    }
    assert {key: table.to_dict()[key] for key in expected} == pytest.approx(expected)


def test_no_note_or_setting_names_a_customer():
    lines = sales()[0]
    lines["Customer"] += "@example.org"
    lines["Billing Name"] = [
        f"Maria Zyx{'abcdefghij'[n % 10]}{'klmn'[n // 10]}" for n in lines.Customer.factorize()[0]
    ]
    details = lines.drop_duplicates("Customer")[["Customer"]].head(30)
    details = details.assign(phone=[f"+44 7700 9001{n // 3:02}" for n in range(30)], town=["Ash", "Elm"] * 15)
    joined = read(lines, join=pd.concat([details, details.head(2)]), hold_back=["Billing Name"])
    orders = rock.read(as_csv(lines), hold_back=["Billing Name", "Customer"])
    assert {"rows without details", "repeated keys"} <= set(facts(joined))
    assert list(joined.held_back) == ["town"] and not list(orders.held_back)
    for data in (joined, orders):
        said = repr([*data.notes, *(note.facts for note in data.notes), data.settings.to_json()])
        assert "@" not in said and "Zyx" not in said and "7700" not in said


def coded_lines():
    lines = sales()[0]
    lines = lines.assign(StockCode=lines.Product.str[1:].astype(int) + 21000).drop(columns="Product")
    names = "Thing " + (lines.StockCode - 21000).map(dict(enumerate("ABCDEFGHIJKL")))
    lookup = pd.DataFrame({"StockCode": np.arange(12) + 21000, "aisle": list("xyz" * 4)})
    return lines.assign(Description=names.mask(lines.index == 0, "damaged")), lookup


@pytest.mark.parametrize("customer", ["Customer", None])
def test_a_lookup_without_descriptions_keeps_the_products_names(customer):
    lines, lookup = coded_lines()
    data = read(lines, items=lookup, customer_column=customer)
    names = [f"Thing {letter}" for letter in "ABCDEFGHIJKL"]
    assert sorted(data.purchases.items[data.purchases.items != "(no item)"]) == names
    assert set(names) <= set(rock.read(as_csv(lines), data.settings).purchases.items)


def test_a_newer_lookup_adds_to_the_categories_that_settings_remember():
    lines, lookup = coded_lines()
    settings = read(lines[lines.StockCode < 21009], items=lookup.head(9)).settings
    assert read(lines, settings).purchases.is_new.sum() == 3
    newer = read(lines, settings, items=lookup.tail(3).assign(aisle=list("XYZ")))
    whole = read(lines, items=lookup).purchases
    assert "unmatched items" not in facts(newer) and newer.settings.usual_shares == settings.usual_shares
    assert list(newer.purchases.categories) == list(whole.categories)
    assert (newer.purchases.by_category != whole.by_category).nnz == 0


def test_products_that_had_no_category_keep_none_under_a_fuller_lookup():
    lines, lookup = coded_lines()
    first = read(lines, items=lookup.head(9))
    again = read(lines, first.settings, items=lookup)
    assert again.settings == first.settings and not again.purchases.is_new.any()
    assert (again.purchases.by_category != first.purchases.by_category).nnz == 0

"""The same lines and answers are read alike, however they were written down."""

import json

import numpy as np
import pandas as pd
import pytest

import rock
from rock import RockError, Settings, read
from tests.reading.samples import csv, item_sets, roles, workbook

HEADERS = [
    ("Beleg", "Ware", "Menge", "Einzelpreis", "Betrag", "Kunde", "Tag", "Pos", "Gruppe"),
    ("Чек", "Товар", "Количество", "Цена", "Сумма", "Покупатель", "Дата", "Строка", "Отдел"),
    ("伝票番号", "商品名", "数量", "単価", "金額", "顧客", "日付", "行", "分類"),
    tuple(f"V{n}" for n in range(1, 10)),
]
PARTS = ("order", "item", "quantity", "price", "amount", "customer", "day", "line", "group")


def till(seed=0, orders=150):
    """Three kinds of orders, each from its own ten products."""
    rng = np.random.default_rng(seed)
    prices, lines = rng.permutation(np.arange(30) * 0.37 + 1.05).round(2), []
    for order in range(orders):
        customer = f"K{order % 3}{rng.integers(15):02}"
        for line, item in enumerate(order % 3 * 10 + rng.choice(10, rng.integers(2, 7), replace=False), 1):
            count, day = int(rng.integers(1, 5)), f"2031-03-{order // 6 + 1:02}"
            money = (count, prices[item], round(count * prices[item], 2))
            lines.append((order, item, *money, customer, day, line, "ABCDEF"[item // 5]))
    return pd.DataFrame(lines, columns=PARTS)


def written_at_random(lines, rng):
    """The file, and what it calls each order and each item."""

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    order = one_of(
        lambda n: n + 1, lambda n: 70_001 + 3 * n, lambda n: f"R-{n:04}", lambda n: f"{n * 7919:x}-0"
    )
    item = one_of(
        lambda n: f"{'abcdef'[n % 6]}{'vwxyz'[n // 6]} tea", lambda n: f"P{n}", lambda n: 400_100 + 17 * n
    )
    table = lines.assign(order=lines.order.map(order), item=lines.item.map(item))
    table = one_of(table, table.sample(frac=1, random_state=rng), table.sort_values("item", kind="stable"))
    kept = rng.permutation([*PARTS[:2], *(part for part in PARTS[2:] if rng.random() < 0.6)])
    language = rng.integers(len(HEADERS))
    table = table[kept].rename(columns=dict(zip(PARTS, HEADERS[language], strict=True)))
    form = one_of("comma", "semicolon", "workbook", "later sheet")
    if form in ("comma", "semicolon"):
        marks = {"sep": ";", "decimal": ","} if form == "semicolon" else {}
        encoding = one_of("utf-8", "utf-16", ("cp1252", "cp1251", "cp932", "ascii")[language])
        return table.to_csv(index=False, **marks).encode(encoding), order, item
    heads = [["no", "note"], *([order(n), f"till {n % 2}"] for n in lines.order.unique().tolist())]
    sheets = {"first": heads} if form == "later sheet" else {}
    return workbook(**sheets, lines=[list(table), *table.astype(object).to_numpy().tolist()]), order, item


@pytest.mark.parametrize(
    "seed", [n if n < 12 else pytest.param(n, marks=pytest.mark.slow) for n in range(120)]
)
def test_order_lines_give_the_same_rows_however_they_are_written(seed):
    lines = till(seed)
    data, order, item = written_at_random(lines, np.random.default_rng(seed))
    expected = {str(order(n)): {str(item(i)) for i in own} for n, own in lines.groupby("order").item}
    dataset = read(data)
    assert dict(zip(dataset.row_names, item_sets(dataset), strict=True)) == expected
    assert item_sets(read(data, Settings.from_json(dataset.settings.to_json()))) == item_sets(dataset)


@pytest.mark.parametrize("money", [("price", "amount"), ("price",), ("amount",)])
def test_money_is_found_under_any_headers(money):
    lines = till()
    table = lines[["order", "customer", "line", "item", "quantity", *money]]
    dataset = read(table.rename(columns=dict(zip(PARTS, HEADERS[0], strict=True))), customer_column="Kunde")
    assert dataset.purchases.spend.sum() == pytest.approx(lines.amount.sum())
    assert (dataset.settings.order_column, dataset.settings.item_column) == ("Beleg", "Ware")


def answers(count, questions):
    rng = np.random.default_rng(1)
    brands = [f"brand {letter}" for letter in rng.choice(list("abcdefghijklmnopqrst"), count)]
    scales = {f"q{n}": rng.choice(["low", "middle", "high"], count) for n in range(questions)}
    return pd.DataFrame({"favourite": brands, **scales})


@pytest.mark.parametrize(
    "table",
    [
        answers(300, 1).assign(who=np.repeat(np.arange(100) + 5000, 3), wave=[1, 2, 3] * 100),
        answers(300, 6).assign(home=np.sort(np.random.default_rng(0).integers(5000, 5100, 300))),
        answers(300, 0).assign(age=np.sort(np.random.default_rng(0).integers(18, 80, 300))),
        pd.DataFrame({"subject": np.repeat(range(40), 15), "stimulus": list("abcdefghijklmno") * 40}),
        answers(300, 2)
        .assign(customer_id=np.random.default_rng(0).integers(250, size=300), stars=[2, 3, 3] * 100)
        .rename(columns={"favourite": "product"}),
    ],
    ids=["panel", "households", "sorted by age", "every stimulus", "customers' ratings"],
)
def test_surveys_whose_ids_repeat_stay_tables(table):
    assert read(table).layout == "table"


def in_doubt():
    return answers(300, 2).assign(home=np.sort(np.random.default_rng(0).integers(5000, 5100, 300)))


def test_divided_evidence_is_a_question_that_each_answer_settles():
    with pytest.raises(RockError) as asked:
        read(table := in_doubt())
    rows = [len(read(table, **choices)) for choices in asked.value.answers.values()]
    assert rows == [table.home.nunique(), len(table)]


def stays(code):
    rng = np.random.default_rng(0)
    lists = [[code(n) for n in rng.choice(60, rng.integers(1, 8), replace=False)] for _ in range(300)]
    rows = (
        [n, "fm"[n % 2], ["east", "west"][n % 3 > 0], *own, *[""] * (7 - len(own))]
        for n, own in enumerate(lists, 1)
    )
    return lists, csv([["stay", "sex", "ward", *(f"dx{n:02}" for n in range(1, 8))], *rows])


@pytest.mark.parametrize("code", [lambda n: f"J{n:02}", lambda n: str(4001 + 7 * n)])
def test_codes_spread_over_columns_are_one_set(code, tmp_path):
    lists, data = stays(code)
    dataset = read(data)
    found = [{item[7:] for item in row if item.startswith("dx01 = ")} for row in item_sets(dataset)]
    assert found == list(map(set, lists)) and len(dataset.items.vocabulary) == 64
    run = rock.cluster(dataset, "rock", n_clusters=2, theta=0.2, refine=True)
    rock.save_model(run, tmp_path / "model")
    (tmp_path / "stays.csv").write_bytes(data)
    assert list(rock.load_model(tmp_path / "model").predict(tmp_path / "stays.csv")) == list(run.labels)


def choices(write):
    rng = np.random.default_rng(0)
    ticks = [sorted(rng.choice(list("ABCDE"), rng.integers(1, 4), replace=False).tolist()) for _ in range(80)]
    return ticks, pd.DataFrame({"q": list(map(write, ticks)), "pet": ["cat", "dog"] * 40}).to_csv(index=False)


@pytest.mark.parametrize(
    "write",
    [
        *(mark.join for mark in ("┋", "/ ", " + ", "、", "\n", "")),
        *(
            repr,
            json.dumps,
            lambda own: "{" + ", ".join(own) + "}",
            lambda own: "【" + "】【".join(own) + "】",
        ),
    ],
)
def test_answers_are_split_at_any_mark_and_out_of_any_brackets(write):
    ticks, text = choices(write)
    found = [{item[4:] for item in row if item.startswith("q = ")} for row in item_sets(read(text.encode()))]
    assert found == list(map(set, ticks))
    assert item_sets(read(f"{text}Other,cat\n".encode()))[-2:] == [
        item_sets(read(text.encode()))[-1],
        {"q = Other", "pet = cat"},
    ]


def test_write_ins_do_not_hide_a_multi_select():
    own = [f'"so {n}, and then {n}, or {n}x",cat\n' for n in range(25)]
    text = choices(", ".join)[1]
    assert roles(read((text + text.partition("\n")[2] * 3 + "".join(own)).encode()))["q"] == "multi-select"


def test_baskets_may_nearly_all_hold_one_item():
    lines = [[f"item {n % 7}", *[f"item {n % 7 + 1}"] * (n % 20 == 5)] for n in range(200)]
    assert item_sets(read(csv(lines))) == list(map(set, lines))


@pytest.mark.parametrize(
    "texts",
    [
        ["0-5", "5-10", "10-15", "15-20", "20-25", "more"],
        ["food", "food/fruit", "food/fruit/pear", "food/fruit/fig", "food/bread", "food/fruit/plum"],
        ["A/A", "A/G", "G/G", "A/T", "G/T", "T/T", "G/A", "T"],
        ["A", "B", "AB", "O"],
    ],
)
def test_ranges_paths_and_genotypes_stay_whole(texts):
    assert (
        roles(read(pd.DataFrame({"q": texts * 10, "pet": ["cat", "dog"] * 5 * len(texts)})))["q"]
        == "category"
    )


@pytest.mark.parametrize("unit", [" mm", "kg", " m²", "歳", " km/h"])
def test_a_shared_unit_leaves_numbers(unit):
    plain = pd.DataFrame(
        {"size": np.random.default_rng(0).normal(50, 9, 60).round(1), "pet": ["a", "b"] * 30}
    )
    dataset = read(plain.assign(size=plain["size"].astype(str) + unit))
    assert item_sets(dataset) == item_sets(read(plain))
    assert {note.kind for note in dataset.notes} == {"units", *(note.kind for note in read(plain).notes)}


@pytest.mark.parametrize("last", [["Nominal", *["Ordinal"] * 4], ["Итого", 2.93, 3.1, 2.75, 3.02]])
def test_a_last_line_that_is_no_person_is_skipped(last):
    rng = np.random.default_rng(0)
    lines = [["sex", "a", "b", "c", "d"], *(["fm"[n % 2], *rng.integers(1, 6, 4)] for n in range(40))]
    assert len(read(csv([*lines, last]))) == 40
    assert len(read(csv([*lines, ["f", 1, "refused", "refused", 3]]))) == 41


def test_group_names_above_a_header_change_nothing():
    rng = np.random.default_rng(0)
    lines = [[*(f"q{n}" for n in range(11)), "q0"], *rng.integers(1, 6, (40, 12)).tolist()]
    groups = ["About you", *[""] * 5, "Shopping", *[""] * 5]
    assert item_sets(read(csv([groups, *lines]))) == item_sets(read(csv(lines)))


def test_a_fence_and_a_line_of_tags_are_no_rows():
    header, rows = ["place", "water"], [["ns"[n % 2], "wtr"[n % 3]] for n in range(60)]
    fenced, tagged = (
        b"```\n" + csv([header, *rows]) + b"```\n",
        csv([header, ["#adm1+name", "#status"], *rows]),
    )
    assert item_sets(read(fenced)) == item_sets(read(tagged)) == item_sets(read(csv([header, *rows])))


@pytest.mark.parametrize("other", ["income", "sex"])
def test_people_of_one_household_are_not_the_lines_of_an_order(other):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {
            "household": np.repeat(np.arange(1_000, 1_200), 3),
            "occupation": rng.choice([f"trade {letter}" for letter in "abcdefghijklmnopqrstuvwx"], 600),
            "age": rng.integers(18, 80, 600),
            "income": rng.integers(10_000, 90_000, 600),
            "sex": rng.choice(["F", "M"], 600),
        }
    )[["household", "occupation", "age", other]]
    assert len(read(people.to_csv(index=False).encode())) == 600


def test_cells_written_as_formulas_are_their_text():
    lines = [["a", "b"], *([n % 3, "xy"[n % 2]] for n in range(20))]
    assert item_sets(read(csv([[f'="{cell}"' for cell in line] for line in lines]))) == item_sets(
        read(csv(lines))
    )


ANSWERS = {
    "cp1251": ["Полностью согласен", "Скорее не согласен", "Затрудняюсь ответить"],
    "cp1250": ["Zdecydowanie się zgadzam", "Trudno powiedzieć", "Właściwie żadna"],
    "cp932": ["非常に満足している", "あまり満足していない", "無回答"],
    "cp1252": ["Très satisfait", "Plutôt déçu", "Ça dépend"],
}


@pytest.mark.parametrize("encoding", ANSWERS)
def test_the_encoding_is_found_however_late_it_shows_and_is_then_pinned(encoding):
    top, texts = "q,pet\n" + f"{'x' * 500},cat\n" * 2_200, ANSWERS[encoding]
    dataset = read((top + "".join(f"{text},dog\n" for text in texts)).encode(encoding))
    assert list(dataset.original["q"][-3:]) == texts
    later = f"q,pet\n{texts[0][:6].strip()},cat\nx,dog\n"
    for data in (later.encode(encoding), later.encode()):
        assert read(data, dataset.settings).original["q"][0] == texts[0][:6].strip()


@pytest.mark.parametrize("word", ["Très satisfait", "España", "Müller", "São Paulo", "£5", "Sí"])
def test_a_single_western_accent_is_read_as_western(word):
    data = ("q,pet\n" + "x,cat\n" * 30 + f"{word},dog\n").encode("cp1252")
    assert read(data).original["q"].iloc[-1] == word


@pytest.mark.parametrize("encoding", ANSWERS)
def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing(encoding):
    data = ("q,pet\n" + f"{ANSWERS[encoding][0]},cat\n" * 30).encode() + b"M\xfcller,dog\n"
    with pytest.raises(rock.RockError, match="Line 32 is not utf-8"):
        read(data)


def test_an_old_stata_file_may_hold_utf8(tmp_path):
    table = pd.DataFrame({"town": pd.Series(["N__mes", "Lyon"] * 3, dtype=object), "n": [1, 2, 3] * 2})
    table.to_stata(tmp_path / "old.dta", write_index=False, version=114)
    data = (tmp_path / "old.dta").read_bytes().replace(b"N__mes", "Nîmes".encode())
    assert read(data).table["town"][0] == read(data, read(data).settings).table["town"][0] == "Nîmes"

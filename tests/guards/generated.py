"""Surveys and sales, each written down in a way that its seed chooses, with what its cells truly mean."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import rock

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
TOKEN = "xqzv"
"""It stands in every personal cell, and nowhere else."""
PHONE = "7946 0"
NUMBER_FORMS = {
    "plain": lambda x: f"{x:.2f}",
    "money": lambda x: f"${x * 100:,.2f}",
    "percent": lambda x: f"{x:.0f}%",
    "bare": lambda x: f"{x / 100:.5f}".removeprefix("0"),
    "exponent": lambda x: f"{x:.3e}",
}
FIRST_NAMES = [
    ["Amara", "Ben", "Chloe", "Dev", "Elin", "Femi", "Greta"],
    ["Анна", "Борис", "Вера", "Глеб", "Дарья", "Егор", "Жанна"],  # noqa: RUF001
]


@dataclass
class Case:
    """`meanings` turns a column of the exported text into its values, with NaN for a missing one."""

    name: str
    table: pd.DataFrame
    choices: dict
    meanings: dict = field(default_factory=dict)
    beside: dict = field(default_factory=dict)
    earned: pd.Series | None = None

    def write(self, folder):
        self.table.to_csv(folder / self.name, index=False)
        for role, table in self.beside.items():
            table.to_csv(folder / f"{role}.csv", index=False)

    def read(self, folder):
        self.write(folder)
        return rock.read(folder / self.name, **self.choices, **{r: folder / f"{r}.csv" for r in self.beside})


def number(cells):
    return pd.to_numeric(cells.str.replace(r"[$,%]", "", regex=True), errors="coerce")


def people(rng, count):
    """Personal columns, under headers that do not always say what they are."""
    first, letters = FIRST_NAMES[rng.integers(2)], np.array(list("aeioulmnrst"))
    families = [TOKEN.capitalize() + "".join(rng.choice(letters, 4)) for _ in range(count)]
    columns = {
        "name": [f"{rng.choice(first)} {family}" for family in families],
        "email": [f"{family.lower()}@example.org" for family in families],
        "phone": [f"+44 20 {PHONE}{n:03}" for n in range(count)],
        "address": [f"{1 + n % 90} {family} Road, Flat {1 + n % 7}" for n, family in enumerate(families)],
        "comment": [
            f"I wish that {family} would not shout at us" * (n % 4 == 0) for n, family in enumerate(families)
        ],
        "prize": [f"{family.lower()}@example.net" * (n % 23 == 0) for n, family in enumerate(families)],
    }
    plain = rng.random() < 0.5
    return pd.DataFrame(
        {name if plain else f"V{90 + j}": cells for j, (name, cells) in enumerate(columns.items())}
    )


def survey(seed, rows=240):
    rng = np.random.default_rng([20, seed])
    group, table, meanings = rng.choice(3, rows, p=[0.5, 0.3, 0.2]), {}, {}

    def leaning(question):
        return np.where((group + question) % 3 == 0, 0.85, 0.25) + rng.normal(0, 0.13, rows)

    for q in range(4):
        table[f"view_{q + 1}"] = np.array(AGREEMENT)[np.rint(4 * leaning(q)).clip(0, 4).astype(int)]
        meanings[f"view_{q + 1}"] = lambda cells: cells.map(dict(zip(AGREEMENT, range(1, 6), strict=True)))
    stray = rng.choice([-9, 99, 999])
    for q in range(3):
        points = np.rint(10 * leaning(q)).clip(0, 10).astype(int)
        table[f"rating_{q + 1}"] = np.where(rng.random(rows) < 0.05, stray, points).astype(str)
        meanings[f"rating_{q + 1}"] = lambda cells: number(cells).mask(number(cells) == stray)
    as_text = rng.random() < 0.7
    for q, option in enumerate(["Bus", "Tram", "Bike"]):
        table[f"travel_{q + 1}"] = np.where(
            leaning(q) > rng.random(rows), *((option, "") if as_text else "10")
        )
        meanings[f"travel_{q + 1}"] = lambda cells: (~cells.isin(["", "0"])).astype(float)
    for name in ("budget", "outlay"):
        form = NUMBER_FORMS[rng.choice(list(NUMBER_FORMS))]
        table[name] = np.array([form(x) for x in (20 + 20 * group + rng.uniform(0, 35, rows))], object)
        table[name][rng.random(rows) < 0.04] = rng.choice(["", "NA"])
        meanings[name] = number
    table["region"] = np.array(["North", "South", "West"], object)[np.where(rng.random(rows) < 0.6, group, 0)]
    table["region"][rng.integers(rows)] = f"{TOKEN}shire"

    weights = rng.uniform(0.3, 2.5, rows) * np.where(group == 2, 0.5, 1) * rng.choice([1, 1, 5200])
    table["weight"] = weights.round(rng.choice([1, 5])).astype(str).astype(object)
    table["weight"][: rng.integers(2)] = ""
    meanings["weight"] = lambda cells: number(cells).fillna(number(cells).mean())

    visits = rng.choice([1, 2, 6])
    personal = people(rng, rows // visits).iloc[rng.permutation(rows) // visits].reset_index(drop=True)
    held_back = ["region", "outlay", *(personal.columns[:2] if rng.random() < 0.5 else ())]
    table = pd.concat([personal, pd.DataFrame(table)], axis=1)
    return Case("survey.csv", table, {"hold_back": held_back}, meanings)


def sales(seed, customers=60):
    """`earned` is what each customer paid in the end."""
    rng = np.random.default_rng([21, seed])
    personal, lines = people(rng, customers), []
    returns, discounts, statuses = rng.choice(["signed", "unsigned"]), rng.random() < 0.7, rng.random() < 0.7
    for order in range(5 * customers):
        customer = order % customers
        odds = np.where(np.arange(15) % 3 == customer % 3, 8.0, 1)
        cancelled = statuses and order >= customers and rng.random() < 0.08
        for item in rng.choice(15, 3, replace=False, p=odds / odds.sum()):
            quantity, price = -1 if rng.random() < 0.05 else int(rng.integers(1, 4)), 2.49 + item
            discount = round(0.2 * quantity * price, 2) * (discounts and quantity > 0 and order % 2)
            line = {
                "Order": 5000 + order,
                "Customer": personal.iat[customer, 1],
                "Date": f"{1 + order // 30 * 3:02}/03/2025",
                "Product": f"product {item}",
                "Quantity": quantity,
                **({"Price": price} if returns == "signed" else {"Amount": round(abs(quantity) * price, 2)}),
                **({"Discount": discount} if discounts else {}),
                **({"Status": "cancelled" if cancelled else "completed"} if statuses else {}),
            }
            lines.append(line | {"net": 0 if cancelled else quantity * price - discount})
    table = pd.DataFrame(lines)
    earned = table.pop("net").groupby(table["Customer"]).sum()
    members = personal.rename(columns={personal.columns[1]: "Customer"}).assign(
        tier=["gold", "plain"] * (customers // 2)
    )
    return Case("sales.csv", table, {"customer_column": "Customer"}, {}, {"join": members[4:]}, earned)

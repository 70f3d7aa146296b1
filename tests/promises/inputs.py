"""Small files of every layout, from which a release's settings, models and studies are recorded."""

import numpy as np
import pandas as pd

import rock

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def _csv(table):
    return pd.DataFrame(table).to_csv(index=False, lineterminator="\n")


def survey(seed, rows=60):
    """Three groups, in columns of every role."""
    rng = np.random.default_rng(seed)
    lines = ["id,pet,drinks,age,q1,q2,q3,code,town"]
    for row in range(rows):
        group = row % 3
        pet = ("Cat", "dog", "fish", "cat", "?")[group if rng.random() < 0.8 else rng.integers(5)]
        drinks = ";".join(rng.permutation(["tea", "milk", "wine", "beer"][group : group + 3])[:2])
        answers = np.clip(1 + 2 * group + rng.integers(-1, 2, 3), 1, 5)
        code = "".join(rng.choice(list("ACGT"), 12))
        age = 20 + 15 * group + rng.integers(15)
        lines.append(",".join(map(str, [row + 1, pet, drinks, age, *answers, code, "NSW"[group]])))
    return "\n".join(lines) + "\n"


def measurements(seed, rows=120):
    table, _ = rock.projected.make_projected(
        "numeric", n_rows=rows, n_attributes=6, relevant=3, n_classes=2, random_state=seed
    )
    return table.drop(columns="class").round(3).to_csv(index=False, lineterminator="\n")


def baskets(seed):
    made, _ = rock.datasets.make_baskets(40, n_clusters=2, random_state=seed)
    return "".join(",".join(f"item {item}" for item in sorted(basket)[:6]) + "\n" for basket in made)


def order_lines(seed):
    lines = enumerate(baskets(seed).splitlines(), 100)
    return "order,item\n" + "".join(f"{n},{item}\n" for n, basket in lines for item in basket.split(","))


def matrix(seed):
    ticks = np.random.default_rng(seed).random((30, 8)) < 0.25
    return "a,b,c,d,e,f,g,h\n" + "".join(",".join(str(int(tick)) for tick in row) + "\n" for row in ticks)


def prices(seed):
    walks = 50 * np.exp(np.random.default_rng(seed).normal(0, 0.01, (12, 9)).cumsum(axis=0))
    lines = (f"2020-01-{day + 1:02}," + ",".join(f"{p:.2f}" for p in row) for day, row in enumerate(walks))
    return "date," + ",".join("ABCDEFGHI") + "\n" + "\n".join(lines) + "\n"


def questionnaire(seed, rows=90):
    """Scales, sliders with a stray code, tick boxes, a whole-number weight, and people who answer twice."""
    rng, group = np.random.default_rng(seed), np.arange(rows) % 3
    table = {"name": [f"Ada Sample{row // 2}" for row in range(rows)]}
    for q in range(5):
        table[f"q1_{q + 1}"] = AGREEMENT[np.clip(2 * ((group + q) % 3) + rng.integers(-1, 2, rows), 0, 4)]
    for q in range(2):
        sliders = (20 + 25 * group + rng.integers(0, 30, rows)).tolist()
        table[f"slider{q + 1}"] = np.where(rng.random(rows) < 0.08, 999, sliders)
    for q, option in enumerate(["Bus", "Tram", "Bike"]):
        table[f"travel_{q + 1}"] = np.where(rng.random(rows) < np.where(group == q, 0.8, 0.2), option, "")
    table["region"] = rng.choice(["North", "South", "West"], rows)
    return _csv(table | {"weight": rng.choice([0.5, 1, 1.5], rows)})


def sales(seed):
    """Order lines with days before months, two currencies, unsigned returns, discounts and refunds."""
    rng, lines = np.random.default_rng(seed), []
    for order in range(120):
        customer = order % 30
        odds = np.where(np.arange(12) % 3 == customer % 3, 6.0, 1)
        for item in rng.choice(12, 3, replace=False, p=odds / odds.sum()):
            quantity = -1 if rng.random() < 0.05 else int(rng.integers(1, 4))
            lines.append(
                {
                    "Order": 1000 + order,
                    "Customer": f"C{customer:02}",
                    "Date": f"{1 + order % 28:02}/{1 + order // 28:02}/2024",
                    "Product": f"P{item:02}",
                    "Quantity": quantity,
                    "Amount": abs(quantity) * (2.5 + item),
                    "Discount": 0.5 * (order % 2),
                    "Currency": "GBP" if customer == 7 else "EUR",
                    "Status": "cancelled" if order % 40 == 3 else "paid",
                }
            )
    return _csv(lines)


def products(seed):
    return _csv({"Product": [f"P{n:02}" for n in range(12)], "Aisle": [f"aisle {n % 4}" for n in range(12)]})


def members(seed):
    return _csv({"Customer": [f"C{n:02}" for n in range(30)], "Tier": ["gold", "plain"] * 15})


def sectors(seed):
    return _csv({"name": list("ABCDEFGHI"), "sector": ["oil", "food", "banks"] * 3})

"""Small files of each kind, and ways to look at what was read."""

import io
import random

import numpy as np
import xlsxwriter

ITEMS = ["milk", "bread", "butter", "green tea", "jam", "eggs", "café", "rice", "soap", "beer", "salt", "oil"]


def survey(rows=40):
    """A header and rows: an id, two categories, a scale, a number and a multi-select."""
    rng = random.Random(0)
    body = [
        [
            f"R{i:03}",
            rng.choice(["red", "blue", "café"]),
            rng.choice(["Yes", "No", "None"]),
            str(rng.randint(1, 5)),
            f"{rng.uniform(5, 3000):.2f}",
            "|".join(rng.sample(["bus", "car", "bike"], rng.randint(1, 2))),
        ]
        for i in range(rows)
    ]
    return [["respondent", "colour", "owner", "rating", "price", "travel"], *body]


def baskets(count=60):
    rng = random.Random(0)
    return [rng.sample(ITEMS, rng.randint(1, 5)) for _ in range(count)]


def walks(steps=40, series=5):
    return np.round(50 * np.exp(np.random.default_rng(0).normal(0, 0.02, (steps, series)).cumsum(axis=0)), 2)


def text(lines, separator=",", end="\n"):
    return "".join(separator.join(map(str, line)) + end for line in lines)


def csv(lines, separator=","):
    return text(lines, separator).encode()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line)
    return file.getvalue()


def item_sets(dataset):
    labels = dataset.items.vocabulary.labels
    return [set(labels[dataset.items.of_row(row)]) for row in range(len(dataset))]


def roles(dataset):
    return {column.name: column.role for column in dataset.columns}


def notes(dataset):
    return " ".join(dataset.notes)


def facts(dataset, kind):
    """Those of the first note of this kind, or None."""
    return next((note.facts for note in dataset.notes if note.kind == kind), None)

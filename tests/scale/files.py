"""Generated files, sorted by class so that no part of one is like the whole."""

import gzip
import io
from functools import cache

import numpy as np

from rock.datasets import make_baskets, make_table

ROWS = 1500


@cache
def survey(rows=ROWS, seed=0):
    """Has an id, numbers that depend on the class, a multi-select, and spellings that change midway."""
    table, classes = make_table(rows, 3, n_attributes=6, noise=0.15, random_state=seed)
    order, rng = np.argsort(classes, kind="stable"), np.random.default_rng(seed)
    table, classes = table.iloc[order].reset_index(drop=True), classes[order]
    late = np.arange(rows) > rows // 3
    table.insert(0, "number", np.arange(1, rows + 1))
    table["income"] = (rng.lognormal(classes + 3, 0.4)).round(2)
    table["town"] = np.where(rng.random(rows) < 0.5, "Zürich", np.where(late, "bern", "Bern"))
    # Most different cells spell it Tea, and most rows tea.
    table["drinks"] = rng.choice(
        ["tea", "Tea;milk", "milk;juice", "juice;Tea", "milk"], rows, p=[0.6] + [0.1] * 4
    )
    table.loc[rng.random(rows) < 0.05, "a1"] = "?"
    table.loc[rows - 40 : rows - 31, "a2"] = [f"rare {number}" for number in range(10)]
    table["kind"] = [f"kind {number}" for number in classes]
    return table


@cache
def baskets(rows=ROWS):
    drawn, classes = make_baskets(rows, 4)
    return [(f"kind {classes[row]}", drawn[row]) for row in np.argsort(classes, kind="stable")]


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def parquet(table):
    table.to_parquet(file := io.BytesIO(), row_group_size=400)
    return file.getvalue()


def _with_line_breaks():
    remarks = [f'said "no, {row}"\nand then\n\nleft the room' if row % 2 else "" for row in range(ROWS)]
    return csv(survey().assign(remark=remarks)).replace(",v5,", ',5" disk,')


def _untidy():
    lines = csv(survey()).splitlines()
    lines[900] = lines[900].rpartition(",")[0]
    lines[700:700] = ["", lines[0], ",,,"]
    return "Customer survey\nExported on Monday\n\n" + "\n".join(lines) + "\n\nSource: head office\n"


def _named_baskets():
    def item(number, row):
        return f"{'Item' if row < ROWS // 3 else 'item'} {number}"

    lines = ([kind, *(item(number, row) for number in items)] for row, (kind, items) in enumerate(baskets()))
    return "".join(",".join(line) + "\n" for line in lines)


def _padded_baskets():
    lines = [[str(item) for item in items] + [""] * (20 - len(items)) for _, items in baskets()]
    lines[:600] = [line[:5] + [""] * 15 for line in lines[:600]]
    return "".join(",".join(line) + "\n" for line in [[f"item {j + 1}" for j in range(20)], *lines])


def _matrix():
    lines = [[f"thing {j}" for j in range(70)]]
    lines += [[str(int(j in items)) for j in range(70)] for _, items in baskets()]
    return "".join(",".join(line) + "\n" for line in lines)


KIND = ("--class", "kind")
SAVED = {
    "plain": (lambda: csv(survey()), KIND),
    "gzip": (lambda: gzip.compress(csv(survey()).encode()), KIND),
    "utf-16": (lambda: csv(survey(), sep="\t").replace("\n", "\r\n").encode("utf-16"), KIND),
    "windows": (lambda: ("sep=;\n" + csv(survey(), sep=";", decimal=",")).encode("cp1252"), KIND),
    "marked": (lambda: "\ufeff" + csv(survey(), quoting=1).replace("\n", "\r").rstrip("\r"), KIND),
    "line breaks": (_with_line_breaks, KIND),
    "untidy": (_untidy, KIND),
    "indented": (lambda: "".join(f",,{line}\n" for line in csv(survey()).splitlines()), KIND),
    "no header": (lambda: csv(survey(), header=False), ("--class", "11", "--missing-cells", "value")),
    "skipped": (lambda: "a,b\n" * 300 + csv(survey()), ("--skip-rows", "300", "--footer-rows", "250")),
    "parquet": (lambda: parquet(survey().assign(drinks=survey()["drinks"].str.split(";"))), KIND),
    "baskets": (_named_baskets, ("--class", "1")),
    "numbered baskets": (
        lambda: "".join(f"{n} {' '.join(map(str, items))} \n" for n, (_, items) in enumerate(baskets(), 1)),
        (),
    ),
    "padded baskets": (_padded_baskets, ()),
    "matrix": (_matrix, ()),
}


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path

"""Writes the review's comparison and the gene expression results into docs/quality.md.

Run: python -m benchmarks.projected_quality [brown-selected.tab tissue_gene_expression.csv]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.preprocessing import scale

from benchmarks.harness import markdown_table, write_section
from rock._base.wording import rounded
from rock._solution.contingency import agreement
from rock._teaching.review import FASTDOC_K, K, compare
from rock.projected import Harp, Proclus, error_rate, outlier_rate

SEEDS = range(5)


def read_yeast(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Orange's format has two more header lines."""
    table = pd.read_csv(path, sep="\t", skiprows=[1, 2], na_values="?")
    return table.drop(columns=["function", "gene"]), table["function"]


def read_tissues(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(path, index_col="rownames")
    return table.drop(columns="y").rename(columns=lambda name: name.removeprefix("x.")), table["y"]


def gene_expression(title: str, table: pd.DataFrame, classes: pd.Series) -> str:
    k, filled = classes.nunique(), table.fillna(table.mean())
    harp = Harp(k).fit(table)
    proclus = [Proclus(k, random_state=seed).fit(table) for seed in SEEDS]
    results = {
        "HARP": [harp.labels_],
        "HARP, `outlier_cut=None`": [Harp(k, outlier_cut=None).fit_predict(table)],
        "PROCLUS": [each.labels_ for each in proclus],
    }
    for suffix, numbers in {"": filled, ", standardised": scale(filled)}.items():
        results[f"Ward{suffix}"] = [AgglomerativeClustering(k).fit_predict(numbers)]
        results[f"k-means{suffix}"] = [
            KMeans(k, n_init=10, random_state=seed).fit_predict(numbers) for seed in SEEDS
        ]

    codes = pd.factorize(classes)[0]
    scores = []
    for method, runs in results.items():
        figures = [
            (agreement(codes, run), error_rate(classes, run), outlier_rate(run), run.max() + 1)
            for run in runs
        ]
        index, error, outliers, clusters = np.mean(figures, axis=0)
        scores.append((method, f"{index:.2f}", f"{error:.1f}", f"{outliers:.1f}", f"{clusters:g}"))
    return "\n\n".join(
        [
            f"### {title}: {len(table)} rows, {table.shape[1]} attributes, {k} classes",
            markdown_table(["Method", "Adjusted Rand index", "Error %", "Outliers %", "Clusters"], scores),
        ]
    )


def side_by_side(comparison: pd.DataFrame) -> pd.DataFrame:
    """`compare`'s result as the review lays it out: "error / outliers", with a column for each set."""
    cells: dict[tuple[str, str, str], dict[str, str]] = {}
    for name, method, run, error, outliers, clusters, their_error, their_outliers in comparison.to_numpy():
        run = "one run" if method == "HARP" else run
        count = "" if clusters == K else f" ({rounded(clusters, 1):g} clusters)"
        cells.setdefault((method, run, "ours"), {})[name] = f"{error:.1f} / {outliers:.1f}{count}"
        if not np.isnan(their_error):
            count = f" ({FASTDOC_K} clusters)" if method == "FastDOC" else ""
            cells.setdefault((method, run, "published"), {})[name] = (
                f"{their_error} / {their_outliers}{count}"
            )
    table = pd.DataFrame(list(cells.values()), columns=comparison["set"].unique()).fillna("–")
    return pd.concat([pd.DataFrame(list(cells), columns=["Method", "Run", "Figures"]), table], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yeast", nargs="?", type=Path, help="brown-selected.tab")
    parser.add_argument("tissues", nargs="?", type=Path, help="tissue_gene_expression.csv")
    arguments = parser.parse_args()
    if arguments.yeast and not arguments.tissues:
        parser.error("give both gene expression files, or neither")
    if arguments.yeast:
        sets = {"Yeast genes": read_yeast(arguments.yeast), "Human tissues": read_tissues(arguments.tissues)}
        write_section(
            "quality.md", "genes", "\n\n".join(gene_expression(name, *data) for name, data in sets.items())
        )
    table = side_by_side(compare())
    write_section("quality.md", "review", markdown_table(list(table), table.to_numpy().tolist()))


if __name__ == "__main__":
    main()

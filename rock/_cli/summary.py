"""Prints a result, for people or as JSON."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from rock._analysis.class_tables import WEIGHTED_CELLS, purity_table
from rock._analysis.commercial import Commercial, commercial_of
from rock._analysis.naming import names_of
from rock._analysis.profile_table import profile_of
from rock._analysis.tables import titles_of, weights_note
from rock._base.wording import counted, fixed, percent
from rock._cli.terminal import printable, tell
from rock._cluster.rock import Rock
from rock._solution.scores import Scores, cluster_label
from rock._solution.solution import Solution
from rock.projected._estimator import Projected


def print_run(solution: Solution, warnings: Sequence[str], *, as_json: bool, **more: Any) -> None:
    parameters = {
        name: "expert" if isinstance(value, Mapping) else value
        for name, value in solution.model.get_params().items()
    }
    facts: dict[str, Any] = {"method": solution.method, "parameters": parameters, **more}
    if isinstance(solution.model, Rock):
        facts["criterion"] = solution.model.criterion_
    if isinstance(solution.model, Projected):
        facts["selected_attributes"] = [
            list(map(str, names)) for names in solution.model.selected_attributes_
        ]
    commercial = commercial_of(solution)
    if commercial and (revenue := commercial.revenue) is not None:
        facts["amounts"] = revenue[: solution.n_clusters].tolist()
        facts["outlier_amount"] = float(revenue[solution.n_clusters : -1].sum())
        facts["unplaced_amount"] = commercial.unplaced
    heading = f"{solution.title} ({solution.subtitle})" if solution.subtitle else solution.title
    _print_scores(heading, solution.file_scores, facts, warnings, as_json=as_json)
    if as_json:
        return
    for number, names in enumerate(facts.get("selected_attributes", ())):
        print(f"Attributes of cluster {number}: {printable(', '.join(titles_of(solution, names)))}")
    if commercial:
        print(f"\n{_sales_table(solution, commercial)}\n\n{commercial.reconciliation}")
    if note := weights_note(solution):
        print(f"\n{note}")


def _sales_table(solution: Solution, commercial: Commercial) -> str:
    """Headings take two lines, and names stand last, so that the figures fit a terminal."""
    profile = profile_of(solution)
    figures = {
        line.label.rpartition(" ")[::2]: map(line.text, range(len(line.figures)))
        for line in commercial.sales.lines
    }
    table = pd.DataFrame(figures, [*map(cluster_label, profile.numbers), profile.headings[-1]])
    lines = table.to_string(sparsify=False).splitlines()
    for place, name in enumerate(names_of(solution), table.columns.nlevels):
        lines[place] += f"  {printable(name)}"
    return "\n".join(lines)


def _print_scores(
    heading: str, scores: Scores, facts: Mapping[str, Any], warnings: Sequence[str], *, as_json: bool
) -> None:
    for warning in warnings:
        tell(f"Warning: {printable(warning)}")
    if as_json:
        print(json.dumps({"rows": scores.rows, **facts, **json_counts(scores), "warnings": list(warnings)}))
        return
    count = len(scores.sizes)
    print(f"{heading}: {counted(count, 'cluster')} in {scores.rows:,} rows\n")
    print(purity_table(scores).rename(columns=printable).to_string(), end="\n\n")
    if scores.totals is not None:
        print(WEIGHTED_CELLS, end="\n\n")
    figures = [
        (
            "Rows clustered" if scores.totals is None else "Share clustered",
            scores.share_clustered,
            partial(percent, places=1),
        ),
        ("Purity", scores.purity, partial(fixed, places=3)),
        ("Adjusted Rand index", scores.ari, partial(fixed, places=3)),
        ("Criterion", facts.get("criterion"), partial(fixed, places=1)),
    ]
    for name, value, form in figures:
        if value is not None:
            print(f"{name:<20}{form(value)}")


def json_counts(scores: Scores) -> dict[str, Any]:
    counts: dict[str, Any] = {
        "sizes": scores.sizes.tolist(),
        "shares": scores.shares[:-1].tolist(),
        "outliers": scores.outliers,
    }
    if scores.classes is not None:
        clusters = scores.classes.iloc[:-1].to_dict("records")
        counts["classes"] = [{name: rows for name, rows in cluster.items() if rows} for cluster in clusters]
        counts |= {"purity": scores.purity, "ari": scores.ari}
    return counts

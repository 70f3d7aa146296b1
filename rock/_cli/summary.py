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
from rock._analysis.projected_profiles import subspaces_of
from rock._analysis.tables import titles_of, weights_note
from rock._analysis.tree import merges_of
from rock._base.wording import counted, fixed, percent
from rock._cli.terminal import printable, tell
from rock._cluster.rock import criterion
from rock._solution.contingency import Contingency, cluster_label
from rock._solution.fitting import rock_parameters
from rock._solution.methods import ROCK
from rock._solution.solution import Solution
from rock._solution.wording import column_weights_of, is_centred, level_or_pattern, subtitle_of, title_of


def print_run(solution: Solution, warnings: Sequence[str], *, as_json: bool, **more: Any) -> None:
    parameters = {
        name: "expert" if isinstance(value, Mapping) else value
        for name, value in solution.clustering.parameters._as_dict().items()
    }
    facts: dict[str, Any] = {"method": solution.method, "parameters": parameters, **more}
    if solution.family == ROCK and not solution.edits:
        facts["criterion"] = criterion(merges_of(solution), rock_parameters(solution))
    if (subspaces := subspaces_of(solution)) is not None:
        facts["selected_attributes"] = [list(map(str, names)) for names in subspaces]
    commercial = commercial_of(solution)
    if commercial and (revenue := commercial.revenue) is not None:
        facts["amounts"] = revenue[: solution.n_clusters].tolist()
        facts["outlier_amount"] = float(revenue[solution.n_clusters : -1].sum())
        facts["unplaced_amount"] = commercial.unplaced
    heading = (
        f"{title_of(solution)} ({subtitle_of(solution)})" if subtitle_of(solution) else title_of(solution)
    )
    _print_table(heading, solution.file_contingency, facts, warnings, as_json=as_json)
    if as_json:
        return
    for number, names in enumerate(facts.get("selected_attributes", ())):
        print(f"Attributes of cluster {number}: {printable(', '.join(titles_of(solution, names)))}")
    if commercial:
        print(f"\n{_sales_table(solution, commercial)}\n\n{commercial.reconciliation}")
    if basis := level_or_pattern(solution):
        print(f"\n{basis} For the other, add {'--no-centre' if is_centred(solution) else '--centre'}.")
    for note in filter(None, (column_weights_of(solution.dataset), weights_note(solution))):
        print(f"\n{printable(note)}")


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


def _print_table(
    heading: str, table: Contingency, facts: Mapping[str, Any], warnings: Sequence[str], *, as_json: bool
) -> None:
    for warning in warnings:
        tell(f"Warning: {printable(warning)}")
    if as_json:
        print(json.dumps({"rows": table.rows, **facts, **json_counts(table), "warnings": list(warnings)}))
        return
    count = len(table.sizes)
    print(f"{heading}: {counted(count, 'cluster')} in {table.rows:,} rows\n")
    print(purity_table(table).rename(columns=printable).to_string(), end="\n\n")
    if table.totals is not None:
        print(WEIGHTED_CELLS, end="\n\n")
    figures = [
        (
            "Rows clustered" if table.totals is None else "Share clustered",
            table.share_clustered,
            partial(percent, places=1),
        ),
        ("Purity", table.purity, partial(fixed, places=3)),
        ("Adjusted Rand index", table.ari, partial(fixed, places=3)),
        ("Criterion", facts.get("criterion"), partial(fixed, places=1)),
    ]
    for name, value, form in figures:
        if value is not None:
            print(f"{name:<20}{form(value)}")


def json_counts(table: Contingency) -> dict[str, Any]:
    counts: dict[str, Any] = {
        "sizes": table.sizes.tolist(),
        "shares": table.shares[:-1].tolist(),
        "outliers": table.outliers,
    }
    if table.classes is not None:
        clusters = table.classes.iloc[:-1].to_dict("records")
        counts["classes"] = [{name: rows for name, rows in cluster.items() if rows} for cluster in clusters]
        counts |= {"purity": table.purity, "ari": table.ari}
    return counts

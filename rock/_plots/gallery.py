"""The figures of a solution by name, for the library and for files."""

import plotly.graph_objects as go

from rock._analysis import class_tables, tables
from rock._analysis.naming import names_of
from rock._analysis.profile_table import profile_of
from rock._analysis.row_map import row_map
from rock._analysis.separation import attribute_separation
from rock._analysis.tree import has_history, truncated_tree
from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._base.wording import named, quoted
from rock._plots import profiles, results, structure
from rock._plots.style import Legend
from rock._solution.solution import Solution
from rock._solution.wording import title_of

KINDS = ("sizes", "profile", "battery", "separation", "frequencies", "map", "dendrogram")

TELLING_ITEMS, _ATTRIBUTES, _MOST_CLASSES = 18, 12, 12


def plot(solution: Solution, kind: str, *, battery: str | None = None) -> go.Figure:
    """A new figure on each call, under the clusters' names. One that this solution lacks is refused."""
    check_choice("kind", kind, KINDS)
    if kind in ("separation", "frequencies") and solution.n_clusters < 2:
        raise RockError(
            f"A plot of {kind} needs two clusters or more, and this result has {solution.n_clusters}."
        )
    drawn = _figure(solution, kind, battery).update_layout(template="plotly_white")
    # Plotly picks a cell's text colour without regard to the cell's opacity.
    return drawn.update_traces(textfont_color="#333333", selector={"type": "heatmap"})


def _figure(solution: Solution, kind: str, battery: str | None) -> go.Figure:
    legend = Legend.of(solution.with_names(names_of(solution)))
    match kind:
        case "sizes":
            return sizes(solution, legend)
        case "profile":
            return profiles.profile_map(profile_of(solution))
        case "battery":
            return _battery(solution, battery)
        case "separation":
            return profiles.separation_bars(attribute_separation(solution).head(_ATTRIBUTES))
        case "frequencies":
            items = tables.separating_items([solution], TELLING_ITEMS)
            return results.frequency_map(*tables.item_shares(solution, items), legend)
        case "map":
            return structure.map_of_rows(
                solution, row_map(solution), names_of(solution), by_class=False, named=False, legend=legend
            )
    if solution.edits:
        before = _figure(solution.parent, kind, battery)
        return before.update_layout(title="The clusters before they were edited by hand", margin_t=48)
    if not has_history(solution) or not (tree := truncated_tree(solution)).roots:
        raise RockError(f"{title_of(solution)} left no history of merges here, so there is no dendrogram.")
    return structure.dendrogram(tree, legend)


def sizes(solution: Solution, legend: Legend) -> go.Figure:
    counts = class_tables.class_counts(solution.contingency, most_classes=_MOST_CLASSES)
    shares = class_tables.class_shares(solution.contingency, most_classes=_MOST_CLASSES)
    return results.sizes(
        counts, by_class=solution.contingency.classes is not None, shares=shares, legend=legend
    )


def _battery(solution: Solution, wanted: str | None) -> go.Figure:
    profile = profile_of(solution)
    if not (batteries := profile.batteries):
        raise RockError("This data has no battery: no two questions were read as sharing their answers.")
    for name, questions in batteries.items():
        if wanted in (None, name, *(question.attribute.name for question in questions)):
            return profiles.battery_chart(profile, questions, Legend(palette=Legend.of(solution).palette))
    raise RockError(f"No battery is called {quoted(str(wanted))}. Choose from {named(list(batteries))}.")

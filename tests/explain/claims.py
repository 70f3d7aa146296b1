"""Works out from a data set's own cells whether a name is true, with none of the code that made it."""

import re

import numpy as np
import pandas as pd

from rock._analysis.naming import proposals
from rock._data.schema import Attribute


def holding(data, claim):
    """bool (rows,)."""
    kind, column, values = claim
    if kind in ("favours", "mostly"):
        amounts = pd.DataFrame(data.purchases.by_category.toarray(), columns=data.purchases.categories)
        own, total = amounts[list(values)].sum(axis=1), amounts.sum(axis=1)
        usual = own @ data.items.row_weights / (total @ data.items.row_weights)
        return (total > 0) & (own > total * (0.5 if kind == "mostly" else usual))
    if kind in ("up to", "over"):
        sold = data.purchases.by_item if data.settings.reads_sales else data.items.matrix
        return ((sold > 0).sum(axis=1) > int(values[0])) == (kind == "over")
    if kind == "skips":
        cells = data.table[[name for name in data.table if data.table[name].nunique() > 1]]
        return cells[[name for name in cells if not _attribute(data, name).is_set]].isna().mean(axis=1) > 0.5
    if kind == "flat":
        scales = [attribute for attribute in data.schema.values() if attribute.is_scale]
        points = pd.DataFrame(
            {
                each.name: data.table[each.name]
                .astype(object)
                .map(dict(zip(each.order, np.linspace(0, 1, len(each.order)), strict=True)))
                for each in scales
            }
        )
        spread = points.std(axis=1, ddof=0).fillna(0)
        return (points.count(axis=1) >= 5) & (spread < spread.median() / 2 - 1e-9)
    if kind == "same":
        return _repeats(data, values)
    return _has_any(data, column, values) == (kind == "any")


def _attribute(data, name):
    return data.schema.get(name, Attribute(name))


def _has_any(data, column, values):
    if data.table is None or column not in data.table or _attribute(data, column).is_set:
        labels = [f"{column} = {value}" if column else value for value in values]
        return (
            data.items.matrix[:, np.flatnonzero(np.isin(data.items.vocabulary.labels, labels))].sum(axis=1)
            > 0
        )
    cells = data.table[column]
    if not _attribute(data, column).is_number:
        return cells.isin(values)
    holds = pd.Series(False, cells.index)
    for value in values:
        low, high = (re.search(rf"{word} (\S+)", value) for word in ("over", "to"))
        if low or high:
            holds |= cells.between(
                float(low[1]) if low else -np.inf, float(high[1]) if high else np.inf, "right"
            )
        elif value not in _attribute(data, column).order:  # A text among the numbers.
            holds |= cells.isna() & data.original[column].eq(value).to_numpy()
    return holds


def _repeats(data, values):
    batteries = {}
    for name, cells in data.table.items():
        if (attribute := _attribute(data, name)).is_scale and len(attribute.order) > 2:
            batteries.setdefault(attribute.battery or attribute.order, []).append(cells)
        elif attribute.is_number and cells.max() in (10, 100):
            batteries.setdefault(cells.max(), []).append(cells.map("{:g}".format, na_action="ignore"))
    given = same = 0
    for answers in (pd.concat(own, axis=1) for own in batteries.values() if len(own) >= 5):
        counts = {one: answers.eq(one).sum(axis=1) for one in values or answers.stack().dropna().unique()}
        given, same = given + answers.count(axis=1), same + pd.DataFrame(counts).max(axis=1)
    return (given >= 5) & (10 * same >= 9 * given)


def check_names(run):
    """Returns, for each name that claims something, the share of its cluster for which that holds."""
    names, weights, shares = proposals(run.solution), run.dataset.items.row_weights, []
    assert [name.text for name in names] == run.names
    assert len({name.casefold() for name in run.names}) == run.n_clusters
    assert max(map(len, run.names), default=0) <= 40
    for number, name in enumerate(names):
        if not name.claims:
            assert re.match("Broad mix|Set apart by rare values|All clustered rows", name.text)
            continue
        holds = np.all([np.asarray(holding(run.dataset, claim), bool) for claim in name.claims], axis=0)
        own, others = (
            np.average(holds[rows], weights=weights[rows])
            for rows in (run.labels == number, run.labels != number)
        )
        assert own > max(0.5, others), (name, own, others)
        shares.append(own)
    return shares

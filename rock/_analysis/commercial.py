"""The commercial profile: each cluster's money, trips and categories, and the items behind those.

Shares and means are weighted. Revenue is not, so that it adds up to the file.
Figures are by group, as in `questions`.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from rock._analysis import value_tables
from rock._analysis.pooling import People, fewest_to_tell, people_of
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import brief
from rock._analysis.tabulating import Tabulator
from rock._base.bidi import isolated, without_overrides
from rock._base.wording import counted, fixed, listed, percent, rounded
from rock._data.counts import Counts, ratio
from rock._data.items import incidence
from rock._data.purchases import NO_CATEGORY, NO_ITEM, Purchases, in_cents
from rock._data.schema import Attribute
from rock._solution.solution import Solution, derived

SALES, REACH, SHARES, INDICES = "(sales)", "(category reach)", "(category shares)", "(category indices)"
CATEGORY, HAVE_IT, EVERYONE_HAS, INDEX, DETAIL = "Category", "Have it", "Everyone has it", "Index", "Detail"

_MOST_CELLS = 500_000
_LEAST_INDEX = 110
_FEWEST_BUYERS = 0.1
"""Of a cluster. One wholesaler's order says nothing of the others."""
_WEAKEST_TOLD, _SMALLEST_PART = 0.02, 0.03
"""Of a group's strongest category, and of a category's largest item."""
_DRILLED = 2
_LEADING_ITEMS, _LONGEST_NAME = 3, 50
_FULL_SHADE_INDEX = 4  # As a multiple of everyone's share.


@dataclass(frozen=True, eq=False)
class Commercial:
    """What under `fewest` people bought is never named."""

    bought: Purchases
    counts: Counts
    people: People
    fewest: int = 1

    @property
    def revenue_label(self) -> str:
        return self._label("revenue")

    def _label(self, figure: str) -> str:
        return self.bought.called(figure).capitalize()

    @property
    def _share_label(self) -> str:
        return f"Share of {self.bought.called('revenue')}"

    @cached_property
    def _members(self) -> sparse.csr_array:
        """(groups, rows), with everyone last."""
        groups, rows = self.counts.groups, np.arange(len(self.counts.groups))
        n_groups = len(self.counts.sizes) - (self.counts.sizes[-1] == 0)
        places = np.append(groups, np.full(len(rows), n_groups)), np.tile(rows, 2)
        return sparse.csr_array((np.ones(2 * len(rows)), places), (n_groups + 1, len(rows)))

    @cached_property
    def _weighted(self) -> sparse.csr_array:
        weights = self.counts.items.weights
        return self._members if weights is None else sparse.csr_array(self._members * weights)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self._members.sum(axis=1).astype(np.int64)

    @cached_property
    def revenue(self) -> np.ndarray | None:
        """To the cent, and adding up to everyone's."""
        if self.bought.spend is None:
            return None
        parts = in_cents((self._members @ self.bought.spend)[:EVERYONE])
        return np.append(parts, parts.sum().round(2))

    @cached_property
    def _spend(self) -> np.ndarray:
        """The weighted revenue, from which shares and means follow."""
        return self._weighted @ np.asarray(self.bought.spend)

    @property
    def unplaced(self) -> float | None:
        """The money on lines without a row, rounded so that it adds up with everyone's."""
        if self.bought.spend is None or self.revenue is None:
            return None
        total = in_cents(np.array([self.bought.spend.sum() + self.bought.unplaced]))[0]
        return round(float(total - self.revenue[EVERYONE]), 2)

    @cached_property
    def _by_category(self) -> sparse.csr_array:
        return self._weighted @ self.bought.by_category

    @cached_property
    def _buyers(self) -> sparse.csr_array:
        return self._members @ (self.bought.by_category > 0)

    @cached_property
    def _reach(self) -> sparse.csr_array:
        """(groups, categories): the weighted share of the rows that have any."""
        return self._share_with(self.bought.by_category)

    def _share_with(self, amounts: sparse.csr_array) -> sparse.csr_array:
        held = self._weighted @ (amounts > 0)
        totals = np.repeat(self._weighted.sum(axis=1), np.diff(held.indptr))
        return sparse.csr_array(
            (ratio(held.data, totals, 0).round(12), held.indices, held.indptr), held.shape
        )

    def reach(self, group: int) -> np.ndarray:
        """The share of a group's rows that have each category."""
        return self._reach[[group]].toarray()[0]

    @property
    def have(self) -> str:
        return "have" if self.bought.spend is None else "bought"

    @cached_property
    def headcounts(self) -> np.ndarray:
        """The people in each group: fewer than its rows where one customer placed several of the orders."""
        return self.people.among(
            np.ones(len(self.counts.groups), bool), self.counts.groups, len(self.sizes) - 1
        )

    @cached_property
    def _people_buying(self) -> sparse.csr_array:
        bought = self.bought.by_category > 0
        by_group = self.people.holding(bought, self.counts.groups, len(self.sizes) - 1)
        return sparse.vstack([by_group, sparse.csr_array(self.people.in_all(bought)[None])], format="csr")

    def shares(self, group: int) -> np.ndarray:
        """Each category's part of a group's spend or purchases. NaN where those come to nothing."""
        totals = self._by_category[[group]].toarray()[0]
        return ratio(totals, np.maximum(totals.sum(), 0))

    @cached_property
    def is_told_by_spend(self) -> bool:
        """Where money goes on what most rows buy, they differ in how much. Else it is in what they buy."""
        return self.revenue is not None and bool(self.shares(EVERYONE) @ self.reach(EVERYONE) > 0.5)

    def standing_out(self, group: int, most: int, weakest: float = _WEAKEST_TOLD) -> list[tuple[int, float]]:
        """Categories that are both distinctive and large, with the share times the logarithm of the index.

        The share is at most the members' mean share, which one large order cannot raise by much.
        """
        shares, buyers = self.shares(group), self._buyers[[group]].toarray()[0]
        lift = ratio(shares, np.maximum(self.shares(EVERYONE), 0), 0)
        tells = (100 * lift >= _LEAST_INDEX) & (buyers >= _FEWEST_BUYERS * self.sizes[group])
        tells &= self._people_buying[[EVERYONE]].toarray()[0] >= self.fewest
        tells &= ~np.isin(self.bought.categories, [NO_ITEM, NO_CATEGORY])
        found = np.flatnonzero(tells)
        reach = np.sqrt(buyers[found] / self.sizes[group])
        members, amounts = self._weighted[[group]], self.bought.by_category.maximum(0)
        typical = ratio(members.toarray()[0], members.sum() * amounts.sum(axis=1), 0) @ amounts
        strengths = (np.minimum(shares, typical)[found] * np.log(lift[found]) * reach).round(9)
        order = np.argsort(-strengths, kind="stable")[:most]
        return [
            (int(found[at]), float(strengths[at]))
            for at in order
            if strengths[at] >= weakest * strengths[order[0]]
        ]

    def category(self, category: int) -> str:
        return brief(without_overrides(self.bought.categories[category]), _LONGEST_NAME)

    def leading_items(self, group: int, category: int) -> list[tuple[str, float, float]]:
        """A category's largest items, their parts of it and their reach. Those of one name are one."""
        items = np.flatnonzero(self.bought.category_of == category)
        codes, names = pd.factorize(self.bought.items[items])
        totals = np.bincount(codes, self._by_item[[group]].toarray()[0][items])
        of_name = incidence(np.arange(len(items)), codes, (len(items), len(names)))
        held = (self.bought.by_item[:, items] > 0).astype(np.int32) @ of_name
        buyers, reach = self.people.in_all(held > 0), self._share_with(held)[[group]].toarray()[0]
        whole, totals = totals[totals > 0].sum(), totals * (buyers >= self.fewest)
        largest = np.argsort(-totals, kind="stable")[:_LEADING_ITEMS]
        order = [at for at in largest if totals[at] > max(0, _SMALLEST_PART * totals[largest[0]])]
        return [(without_overrides(names[at]), float(totals[at] / whole), float(reach[at])) for at in order]

    @cached_property
    def _by_item(self) -> sparse.csr_array:
        return self._weighted @ self.bought.by_item

    def drill_down(self, group: int, category: int) -> str:
        """A sentence to follow one on the category. Empty without a lookup, or if it would only repeat it."""
        if not self.bought.level or not (items := self.leading_items(group, category)):
            return ""
        if len(items) == 1 and self.bought.categories[category].startswith(items[0][0]):
            return ""
        parts = [
            f"{isolated(brief(name, _LONGEST_NAME))} "
            f"({percent(share)} of it; {percent(reach)} {self.have} it)"
            for name, share, reach in items
        ]
        return f" Led by {listed(parts)}."

    def category_table(self, group: int, most: int) -> pd.DataFrame:
        """The categories that stand out in a group, with the items behind each."""
        found = [category for category, _ in self.standing_out(group, most, weakest=0)]
        shares, overall = self.shares(group)[found], self.shares(EVERYONE)[found]
        table = {
            CATEGORY: [without_overrides(name) for name in self.bought.categories[found]],
            HAVE_IT: self.reach(group)[found],
            EVERYONE_HAS: self.reach(EVERYONE)[found],
            value_tables.SHARE: shares,
            value_tables.EVERYONE: overall,
            INDEX: rounded(100 * shares / overall),
        }
        if self.bought.level:
            table[DETAIL] = [self.drill_down(group, category).strip() for category in found]
        return pd.DataFrame(table)

    @cached_property
    def sales(self) -> Question:
        bought, row, lines = self.bought, self.bought.row, list[Line]()
        level = np.zeros(len(self.sizes))

        def mean(label: str, numbers: np.ndarray, places: int) -> Line:
            return replace(
                Tabulator(self.counts, self.people).number_lines(numbers)[0], label=label, places=places
            )

        totals = self._weighted.sum(axis=1)
        of_rows = totals / totals[EVERYONE]
        lines.append(Line(f"Share of {row}s", "share", of_rows, self.sizes, level))
        if bought.spend is not None and (revenue := self.revenue) is not None:
            shares = ratio(self._spend, self._spend[EVERYONE])
            lines.append(Line(self._share_label, "share", shares, self.sizes, shares - of_rows))
            lines.append(Line(self.revenue_label, "sum", revenue, self.sizes, level, places=2))
            lines.append(mean(self._label(f"spend per {row}"), bought.spend, 2))
        if bought.trips is not None:
            lines.append(mean(bought.terms.frequency.capitalize(), bought.trips, 1))
            if self.revenue is not None:
                values = ratio(self._spend, self._weighted @ bought.trips)
                contrast = _shading(ratio(values, values[EVERYONE]))
                lines.append(
                    Line(self._label(bought.terms.trip_value), "mean", values, self.sizes, contrast, places=2)
                )
        if bought.recency is not None:
            lines.append(mean(bought.terms.recency.capitalize(), bought.recency, 0))
        counted_in = row if bought.trips is None else bought.terms.trip
        title = f"{counted_in.capitalize()}s" if bought.spend is None else "Sales"
        title += f" ({bought.currency})" if bought.currency and bought.spend is not None else ""
        return Question(Attribute(SALES, "set"), title, tuple(lines), self.sizes)

    @cached_property
    def categories(self) -> tuple[Question, Question, Question]:
        """Each category's reach, its share and its index, with the largest first."""
        overall = self._by_category[[EVERYONE]].toarray()[0]
        sold = np.flatnonzero(self._by_category.count_nonzero(axis=0))
        shown = sold[np.argsort(-overall[sold], kind="stable")][: _MOST_CELLS // len(self.sizes)]
        shares = ratio(self._by_category[:, shown].T.toarray(), np.maximum(self._by_category.sum(axis=1), 0))
        buyers = self._buyers[:, shown].T.toarray().astype(np.int64)
        people = self._people_buying[:, shown].T.toarray()
        lifts = ratio(shares, np.maximum(shares[:, EVERYONE, None], 0))
        gaps, shading = shares - shares[:, EVERYONE, None], _shading(lifts)
        names = list(enumerate(map(without_overrides, self.bought.categories[shown])))
        reach = self._reach[:, shown].T.toarray()
        of_reach = tuple(
            Line(name, "share", reach[i], buyers[i], reach[i] - reach[i, EVERYONE], counted=people[i])
            for i, name in names
        )
        of_shares = tuple(
            Line(
                name,
                "share",
                shares[i],
                buyers[i],
                gaps[i],
                places=_places(shares[i, EVERYONE]),
                counted=people[i],
            )
            for i, name in names
        )
        of_indices = tuple(
            Line(name, "index", 100 * lifts[i], buyers[i], shading[i], places=0, counted=people[i])
            for i, name in names
        )
        title, unlisted = f"Share of {self.bought.basis}", len(sold) - len(shown)
        return (
            Question(
                Attribute(REACH, "set"),
                f"{self.bought.row.capitalize()}s who {self.have} it",
                of_reach,
                self.sizes,
            ),
            Question(Attribute(SHARES, "set"), title, of_shares, self.sizes, unlisted=unlisted),
            Question(
                Attribute(INDICES, "set"),
                f"Index of {self.bought.basis} (everyone: 100)",
                of_indices,
                self.sizes,
            ),
        )

    def sentences(self, group: int, most: int) -> list[str]:
        shares, overall = self.shares(group), self.shares(EVERYONE)
        said = list[str]()
        for at, _ in self.standing_out(group, most):
            own, usual = (percent(share, _places(overall[at])) for share in (shares[at], overall[at]))
            said.append(
                f"{isolated(self.category(at))}: {percent(self.reach(group)[at])} {self.have} it (everyone: "
                f"{percent(self.reach(EVERYONE)[at])}). It is {own} of their {self.bought.basis} (everyone: "
                f"{usual}), index {fixed(100 * shares[at] / overall[at])}."
                + (self.drill_down(group, at) if len(said) < _DRILLED else "")
            )
        return [*self._worth(group), *(said or ["No category stands out."])]

    def _worth(self, group: int) -> list[str]:
        bought, terms, said = self.bought, self.bought.terms, []
        lines = {line.label: line for line in self.sales.lines}
        if self.revenue is not None:
            own, usual = map(bought.money, ratio(self._spend, self._weighted.sum(axis=1))[[group, EVERYONE]])
            said.append(
                f"They bring {lines[self._share_label].text(group)} of {bought.called('revenue')}, and spend "
                f"{own} each{' gross' if bought.is_gross else ''} (everyone: {usual})."
            )
        if trips := lines.get(terms.frequency.capitalize()):
            habits = f"They make {trips.text(group)} {terms.trip}s (everyone: {trips.text(EVERYONE)})"
            if (days := lines.get(terms.recency.capitalize())) and not np.isnan(days.figures[group]):
                last = counted(rounded(days.figures[group]), "day")
                habits += f", the last {last} ago (everyone: {days.text(EVERYONE)})"
            said.append(f"{habits}.")
        return said

    @property
    def reconciliation(self) -> str:
        """How the table's money comes to the file's."""
        bought = self.bought
        if self.unplaced is None or self.revenue is None:
            return f"A {bought.terms.purchase} is one item or category on one {bought.terms.trip}."
        total = self.revenue[EVERYONE] + self.unplaced
        money = (
            f"Money is net of {listed(bought.net_of)}" if bought.net_of else "Money is as the lines state it"
        )
        money += f"{' but' if bought.net_of else ','} gross of discounts" if bought.is_gross else ""
        if bought.unplaced:
            money += f". With {bought.money(self.unplaced)} on lines that have no {bought.row}, it"
        sum_ = bought.money(total)
        sum_ = f"the file's {sum_}" if bought.is_whole else f"{sum_} for the {bought.row}s that are in"
        said = f"{money}{'' if bought.unplaced else ', and'} adds up to {sum_}."
        if self.counts.items.weights is None:
            return said
        return f"{said} Shares and means are weighted, and {self.revenue_label.lower()} is not."


@derived
def purchases_of(solution: Solution) -> Commercial | None:
    """For any data that knows its purchases, baskets with a file of items too."""
    if (bought := solution.dataset.purchases) is None:
        return None
    return Commercial(bought, solution.counts, people_of(solution), fewest_to_tell(solution))


def commercial_of(solution: Solution) -> Commercial | None:
    """For customers, and for orders with money."""
    return purchases_of(solution) if solution.dataset.settings.reads_sales else None


def _places(usual: float) -> int:
    """“1% against 1%” would not show an index of 140."""
    return 1 if usual >= 0.01 else 2


def _shading(lifts: np.ndarray) -> np.ndarray:
    bounded = np.clip(lifts, 1 / _FULL_SHADE_INDEX, _FULL_SHADE_INDEX)
    return np.log(bounded) / np.log(_FULL_SHADE_INDEX) / 2

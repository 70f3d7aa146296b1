"""What the nine methods share: reading the data, numbering the clusters, warning and predicting."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rock._base.checks import check_integer
from rock._base.errors import RockError
from rock._cluster.cross_validation import cross_validated, matched
from rock._cluster.estimator import Estimator
from rock._data.sampling import sample_keys
from rock._projected.rules import TableRule
from rock._projected.statistics import relevance, strongest_first
from rock._projected.table import Table, read_table


class Projected(Estimator):
    """A method implements `_find`, which builds its labelling rule and passes it to `_adopt`."""

    rule_: TableRule
    sample_size: int | None
    scale: str | None

    _why_no_baskets: ClassVar[str] = ""
    _to_find_more: str = "The data may hold no more."

    def held_out_agreement(self, data: Any) -> float | None:
        table = self._table(data)

        def label_all(seen: np.ndarray) -> np.ndarray:
            draft = self._draft()
            draft.seed_, draft.n_features_in_ = self.seed_, table.n_given
            draft._find(table.take(seen))
            return matched(draft.rule_.label_points(table.columns), self.labels_, seen)

        return cross_validated(self.labels_, label_all)

    def _fit(self, data: Any, sample_weight: Any, weights_are_counts: bool) -> None:
        table = self._table(data)
        if self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1, len(table))
        if table.encoding.baskets and self._why_no_baskets:
            refusal = f"{type(self).__name__.upper()} cannot cluster baskets or sparse input"
            raise RockError(f"{refusal}: {self._why_no_baskets}. Use ROCK or HARP.")
        self.warnings_ += table.notes
        self.n_features_in_ = table.n_given
        self._find(table)
        if not self.n_clusters_:
            self._warn(f"No cluster was found. {self._to_find_more}")
        elif self.n_clusters_ < (self.n_clusters or 0):
            found = f"Found {self.n_clusters_} of the {self.n_clusters} clusters asked for. "
            self._warn(found + self._to_find_more)

    def _table(self, data: Any) -> Table:
        return read_table(data, scale=self.scale, missing=self.get_params().get("missing", "ignore"))

    @abstractmethod
    def _find(self, table: Table) -> None: ...

    def _notes_on(self, data: Any, points: np.ndarray) -> list[str]:
        return self.rule_.encoding.notes_on(data, points)

    def _adopt(
        self, rule: TableRule, table: Table, selected: np.ndarray, strength: np.ndarray | None = None
    ) -> np.ndarray:
        """Label all rows by `rule`, number the clusters by falling size and set the shared results.

        `selected` (bool) and `strength` have the shape (the rule's clusters, attributes). The
        strength orders the selected attributes, and is their relevance unless given.
        Returns the rule's own number for each final cluster; empty clusters are gone.
        """
        found = rule.label_points(table.columns)
        sizes = np.bincount(found[found >= 0], minlength=len(selected))
        order = strongest_first(sizes, sizes > 0)
        renumbered = np.full(len(selected) + 1, -1)
        renumbered[order] = np.arange(len(order))

        self.rule_ = replace(rule, numbers=renumbered[rule.numbers])
        self.labels_ = renumbered[found]
        self.n_clusters_ = len(order)
        self.relevance_ = pd.DataFrame(relevance(table, self.labels_, len(order)), columns=table.names)
        strengths = self.relevance_.to_numpy() if strength is None else strength[order]
        self.selected_attributes_ = [
            [table.names[j] for j in strongest_first(*pair)]
            for pair in zip(strengths, selected[order], strict=True)
        ]
        return order

    def _for_other_clusters(self, fresh: Self, data: Any) -> dict[str, Any]:
        """The stored rule knows its attributes."""
        table, used = self._table(data), self.rule_.attributes_used()
        strengths = relevance(table, self.labels_, self.n_clusters_)
        return super()._for_other_clusters(fresh, data) | {
            "relevance_": pd.DataFrame(strengths, columns=table.names),
            "selected_attributes_": [
                [table.names[j] for j in strongest_first(own, used[self.rule_.numbers == number].any(axis=0))]
                for number, own in enumerate(strengths)
            ],
        }

    def _warn(self, template: str) -> None:
        self.warnings_.append(self._worded(template))

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self.seed_)

    def _sample(self, table: Table) -> Table:
        """The rows to search on, whose positions are kept as `sample_indices_`."""
        self._check_sample_size(self.sample_size)
        self.sample_indices_ = table.sample(self.sample_size, sample_keys(self.seed_))
        return table.take(self.sample_indices_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._why_no_baskets
        return tags

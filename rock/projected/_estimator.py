"""What the nine methods share: reading the data, numbering the clusters, warning and predicting."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from rock._base.checks import check_choice, check_integer
from rock._base.errors import RockError, RockWarning
from rock._data.partitions import is_partitioned, label_partitions
from rock.projected._rules import Rule
from rock.projected._statistics import relevance, strongest_first
from rock.projected._table import Table, read_table


class Projected(ClusterMixin, BaseEstimator):
    """A method implements `_find`, which builds its labelling rule and passes it to `_adopt`."""

    n_clusters: Any
    scale: str | None
    missing: str = "ignore"

    _needs_k: ClassVar[bool] = True
    _to_find_more = "The data may hold no more; ask for fewer."

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters and their attributes.

        Parameters
        ----------
        X : DataFrame, 2-D array, `rock.Dataset` or baskets
            Numeric columns are numbers; text, boolean and category columns are categories.
        y : ignored
        """
        self._fit_silently(X)
        _warn(self.warnings_)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row, or -1. Columns are matched by name.

        The rows that were fitted get `labels_` again. A Dask DataFrame gives a lazy Dask Series.
        """
        check_is_fitted(self, "rule_")
        if is_partitioned(X):
            return label_partitions(self.rule_.label, X)
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] != self.n_features_in_:
            raise RockError(
                f"The array has {X.shape[1]:,} columns, and {self.n_features_in_:,} were fitted. "
                "Give the same columns in the same order, or use DataFrames, whose columns match by name."
            )
        labels = self.rule_.label(X)
        _warn(self.rule_.schema.notes_on(X))
        return labels

    def _fit_silently(self, data: Any) -> Self:
        """`fit` for callers that show `warnings_` themselves."""
        check_choice("scale", self.scale, ("minmax", None))
        check_choice("missing", self.missing, ("ignore", "category"))
        table = read_table(data, scale=self.scale, missing=self.missing)
        if self._needs_k or self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1, len(table))
        # A copy does the work, so that a stopped or refused fit leaves the last result whole.
        draft = type(self)(**self.get_params())
        draft.warnings_ = list(table.notes)
        draft.n_features_in_ = table.n_given
        draft._find(table)
        if not draft.n_clusters_:
            draft.warnings_.append(f"No cluster was found. {draft._to_find_more}")
        elif draft.n_clusters_ < (self.n_clusters or 0):
            found = f"Found {draft.n_clusters_} of the {self.n_clusters} clusters asked for."
            draft.warnings_.append(f"{found} {draft._to_find_more}")
        self.__dict__.update({name: value for name, value in vars(draft).items() if name.endswith("_")})
        return self

    def _find(self, table: Table) -> None:
        raise NotImplementedError

    def _adopt(
        self, rule: Rule, table: Table, selected: np.ndarray, strength: np.ndarray | None = None
    ) -> np.ndarray:
        """Label all rows by `rule`, number the clusters by falling size and set the shared results.

        `selected` (bool) and `strength` have the shape (the rule's clusters, attributes). The
        strength orders the selected attributes, and is their relevance unless given.
        Returns the rule's own number for each final cluster; empty clusters are gone.
        """
        found = rule.label_columns(table.columns)
        sizes = np.bincount(found[found >= 0], minlength=len(selected))
        order = strongest_first(sizes, sizes > 0)
        renumbered = np.full(len(selected) + 1, -1)
        renumbered[order] = np.arange(len(order))

        self.rule_: Rule = replace(rule, clusters=renumbered[rule.clusters])
        self.labels_: np.ndarray = renumbered[found]
        self.n_clusters_ = len(order)
        self.relevance_ = pd.DataFrame(relevance(table, self.labels_, len(order)), columns=table.names)
        strengths = self.relevance_.to_numpy() if strength is None else strength[order]
        self.selected_attributes_ = [
            [table.names[j] for j in strongest_first(*pair)]
            for pair in zip(strengths, selected[order], strict=True)
        ]
        return order

    def _generator(self) -> np.random.Generator:
        seed = self.random_state
        return np.random.default_rng(None if seed is None else check_integer("random_state", seed, 0))

    def _sample(self, table: Table, rng: np.random.Generator) -> Table:
        """The rows to search on, whose positions are kept as `sample_indices_`."""
        if self.sample_size is not None:
            check_integer("sample_size", self.sample_size, max(2, self.n_clusters or 0))
        self.sample_indices_ = table.sample(self.sample_size, rng)
        return table.take(self.sample_indices_)

    def _refuse_baskets(self, table: Table, reason: str) -> None:
        if table.schema.baskets:
            name = type(self).__name__.upper()
            raise RockError(f"{name} cannot cluster baskets: {reason}. Use ROCK or HARP.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags


def _warn(sentences: list[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, RockWarning, stacklevel=3)

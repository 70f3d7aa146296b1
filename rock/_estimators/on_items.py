"""The base of the estimators for categorical data, whose methods cluster a sample and label the rest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from rock._base.errors import RockError
from rock._base.wording import counted, named
from rock._cluster.assignment import probabilities, rule_for_rest
from rock._cluster.clustering import Clustering, NotRepeatableError
from rock._cluster.continuous import with_numbers_as_in
from rock._cluster.history import History, Merges
from rock._cluster.rules import LikelihoodRule, Rule
from rock._cluster.sample import cut_again, encoded, similarity_of
from rock._cluster.similarity.sets import ItemSimilarity
from rock._data.items import BASKET, Items
from rock._data.mistaken_forms import mistaken_form
from rock._data.sampling import drawn_seed
from rock._data.schema import Schema
from rock._estimators.base import Estimator, checked_weights, warn


class NoProbabilitiesError(RockError, AttributeError):
    """scikit-learn asks whether an estimator has `predict_proba` before it calls it."""


class OnItems(Estimator):
    def recut(self, n_clusters: int | None) -> Self:
        """A fitted copy for another k, equal to a fresh fit.

        No link or merge is computed again, unless another parameter was changed since the fit.
        """
        check_is_fitted(self)
        parameters, function = self._parameters(n_clusters=n_clusters), self._method.function
        changed = {name for name, old in self._fitted_with.items() if not _same(old, getattr(self, name))}
        if changed <= {"n_clusters"}:
            clustering = cut_again(function, self._clustering, parameters)
        elif "similarity" in changed and not (self._compares_items() and isinstance(self._fitted, Items)):
            raise RockError("The new similarity needs the rows in another form. Call fit again.")
        else:
            clustering = function(self._fitted, parameters, drawn_seed(parameters.random_state))
        warn(clustering.warnings)
        other = type(self)(**self.get_params(deep=False) | {"n_clusters": n_clusters})
        return other._set_result(clustering, self._input)

    @property
    def _fitted(self) -> Any:
        """All fitted rows, encoded."""
        return self._clustering.work.population

    def _compares_items(self) -> bool:
        return isinstance(similarity_of(self._parameters()), ItemSimilarity)

    def _weighed(self, data: Any, sample_weight: Any, are_counts: bool) -> Items | None:
        if not self._compares_items():
            return None
        items = encoded(data, self._parameters())[1]
        return replace(
            items, weights=checked_weights(sample_weight, len(items)), weights_are_counts=are_counts
        )

    def _count_features(self, data: Any, clustering: Clustering) -> int:
        """A table's columns, or the different items of baskets."""
        points = clustering.work.population
        if (isinstance(data, pd.DataFrame | np.ndarray) or sparse.issparse(data)) and data.ndim == 2:
            return data.shape[1]
        if not isinstance(points, Items):
            return super()._count_features(points, clustering)
        vocabulary = points.vocabulary
        return len(vocabulary) if vocabulary.attributes == (BASKET,) else len(vocabulary.attributes)

    def _notes_on_form(self, data: Any, clustering: Clustering) -> list[str]:
        return mistaken_form(data) if isinstance(clustering.work.population, Items) else []

    def _notes_on(self, data: Any, points: Any) -> list[str]:
        if not isinstance(points, Items):
            return []
        fitted, notes = self._fitted.vocabulary, []
        lacking = [name for name in fitted.attributes if name not in points.vocabulary.attributes]
        if len(lacking) == len(fitted.attributes):
            raise RockError(
                "The new rows share no column with the fitted ones. Give them in the same form "
                "(a table with the same column names, or baskets)."
            )
        if lacking:
            columns = counted(len(lacking), "fitted column")
            notes.append(f"The rows lack {columns}, taken as empty: {named(lacking, 10)}.")
        if len(unseen := points.unseen_by(fitted)):
            examples = ", ".join(f"{label!r} ({count:,})" for label, count in unseen.head(3).items())
            notes.append(
                f"{unseen.sum():,} cells hold values that were not seen in fitting, such as {examples}."
            )
        return notes

    def _rule_for_rest(self) -> Rule:
        return rule_for_rest(self._clustering)

    def _points_of(self, data: Any) -> Any:
        return self.rule_.points(with_numbers_as_in(self._schema(), data))

    def _labeller(self) -> Callable[[Any], np.ndarray]:
        return partial(_label, self._rule_for_rest(), self._schema())

    def _schema(self) -> Schema:
        return self._fitted.vocabulary.schema if isinstance(self._fitted, Items) else {}


class Hierarchical(OnItems):
    @property
    def history_(self) -> History:
        return self._merges().history

    @property
    def history_rows_(self) -> np.ndarray:
        return self._merges().rows

    def _merges(self) -> Merges:
        check_is_fitted(self)
        if self._clustering.merges is None:
            raise NotRepeatableError
        return self._clustering.merges


class WithProbabilities(OnItems):
    @property
    def predict_proba(self) -> Callable[[Any], np.ndarray]:
        """``predict_proba(X)``: each row's probability of each cluster, of shape (n, n_clusters_).

        The highest is that of the cluster that `predict` gives. An outlier's are all 0. ROCK needs `refine`.
        """
        if not getattr(self, "refine", True):
            raise NoProbabilitiesError("Only refined clusters have probabilities. Set refine=True.")

        def predict_proba(X: Any) -> np.ndarray:
            check_is_fitted(self)
            if not isinstance(self.rule_, LikelihoodRule):
                raise NoProbabilitiesError("These clusters were fitted without refinement. Call fit again.")
            return probabilities(self.rule_, self._new_points(X))

        return predict_proba


def _label(rule: Rule, schema: Schema, data: Any) -> np.ndarray:
    return rule.label(with_numbers_as_in(schema, data))


def _same(old: Any, new: Any) -> bool:
    """Tables and arrays are the same only if they are one object."""
    return old is new or (np.isscalar(old) and np.isscalar(new) and old == new)

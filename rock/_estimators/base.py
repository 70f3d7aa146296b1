"""What every estimator shares. A subclass also inherits its method's parameters, and names the method."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from rock._base.checks import check_switch
from rock._base.errors import RockError, RockWarning
from rock._cluster.clustering import UNWEIGHTED, Clustering, Method, NotRepeatableError
from rock._cluster.parameters import Parameters
from rock._cluster.rules import Rule
from rock._data.dataset import Dataset
from rock._data.items import Vocabulary
from rock._data.partitions import is_partitioned, label_partitions
from rock._data.sampling import drawn_seed
from rock._data.settings import Settings
from rock._model.frames import as_model_reads
from rock._model.model import Model

ESTIMATORS: dict[Callable[..., Clustering], type["Estimator"]] = {}
"""Every one that has been imported, by its method's function."""


class Input(NamedTuple):
    """What was fitted: its number of features and, for a Dataset, how it was read and the items it gave."""

    n_features: int
    reading: tuple[Settings, Vocabulary] | None


class Estimator(ClusterMixin, BaseEstimator):
    """The base of every estimator. They follow scikit-learn, with cloning, pickling and pipelines.

    A numeric column with many different values is continuous, and is binned as in a file. Use
    ``astype("category")`` for a long list of codes. Categories are compared as text, so 1, 1.0 and "1" are
    one value. Only `rock.read` and `rock.cluster` also find roles, scales and missing codes.

    Attributes
    ----------
    labels_ : clusters from 0 by falling size. -1 marks an outlier, such as a row without any known value.
    n_clusters_, n_features_in_ : the number of clusters that were found, and of columns that were given.
    seed_ : the seed that was used. With ``random_state=None``, each fit draws a new one.
    warnings_ : the sentences that were also raised as `RockWarning`.
    """

    _method: ClassVar[Method]

    # The parameters' dataclass is a frozen value, and an estimator is not.
    __setattr__, __delattr__ = object.__setattr__, object.__delattr__
    __eq__, __hash__ = object.__eq__, object.__hash__

    labels_: np.ndarray
    n_clusters_: int
    n_features_in_: int
    rule_: Rule
    seed_: int
    warnings_: list[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "_method" in vars(cls):
            ESTIMATORS[cls._method.function] = cls

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, weights_are_counts: bool = False) -> Self:
        """Cluster the rows of `X`. If that fails or is cancelled, the last result stays whole.

        Parameters
        ----------
        X : DataFrame, 2-D array, list of sets or lists, sparse matrix, or Dataset
            A DataFrame or array is a table, in which continuous columns are numbers, and only NaN and
            None are missing. A list holds baskets. A sparse matrix's non-zero cells are the items.
        y : ignored
        sample_weight : array of shape (n,), optional
            Sampling weights, whose scale does not matter. They replace the weights of a Dataset.
        weights_are_counts : bool, default False
            `sample_weight` says how many people gave each row, and the result is that of the repeated rows.
        """
        if check_switch("weights_are_counts", weights_are_counts) and sample_weight is None:
            raise RockError(
                "weights_are_counts says what sample_weight means. Give that too, or leave it out."
            )
        parameters = self._parameters()
        weighed = None if sample_weight is None else self._weighed(X, sample_weight, weights_are_counts)
        data = X if weighed is None else weighed
        clustering = self._method.function(data, parameters, drawn_seed(parameters.random_state))
        notes = [*self._notes_on_form(X, clustering), *clustering.warnings]
        if sample_weight is not None and (weighed is None or not (clustering.weighted or weights_are_counts)):
            checked_weights(sample_weight, len(clustering.labels))
            notes.append(UNWEIGHTED)
        self._set_result(clustering, self._input_of(X, clustering))
        self.warnings_ = notes
        warn(notes)
        return self

    def fit_predict(self, X: Any, y: Any = None, **kwargs: Any) -> np.ndarray:
        """Fit, and return `labels_`. Further arguments go to `fit`."""
        return self.fit(X, **kwargs).labels_

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row, or -1. Columns are matched by name.

        The rows that were fitted get `labels_` again, but for ROCK as in the paper, which keeps the
        paper's rule. After fitting a Dataset, rows are read as its file was, with its bins, spellings and
        missing markers. A Dask DataFrame gives a lazy Series.
        """
        check_is_fitted(self)
        if is_partitioned(X):
            model = self._model(self._rule_for_rest())
            return model.predict(X) if model else label_partitions(self._labeller(), X)
        return self._rule_for_rest().label_points(self._new_points(X))

    @property
    def sample_indices_(self) -> np.ndarray:
        check_is_fitted(self)
        if self._clustering.sample is None:
            raise NotRepeatableError
        return self._clustering.sample

    @classmethod
    def _of(cls, parameters: Parameters, clustering: Clustering, data: Any) -> Self:
        """An estimator that holds what its method made of `data`."""
        estimator = cls(**parameters._as_dict())
        return estimator._set_result(clustering, estimator._input_of(data, clustering))

    def _set_result(self, clustering: Clustering, given: Input) -> Self:
        self._clustering, self._input, self._fitted_with = clustering, given, self.get_params(deep=False)
        self.labels_, self.n_clusters_, self.rule_ = clustering.labels, clustering.n_clusters, clustering.rule
        self.seed_, self.warnings_ = clustering.seed, [*clustering.warnings]
        self.n_features_in_ = given.n_features
        return self

    def _input_of(self, data: Any, clustering: Clustering) -> Input:
        # Labels need no weight, so a faulty one must not stop them.
        is_read = isinstance(data, Dataset)
        reading = (data.settings.changed(weight=None), data.items.vocabulary) if is_read else None
        return Input(self._count_features(data, clustering), reading)

    def _model(self, rule: Rule) -> Model | None:
        """One that reads rows as the fitted Dataset was read, if it was one."""
        reading, names = self._input.reading, tuple(map(str, range(self.n_clusters_)))
        return Model(self._method.name, {}, names, *reading, rule) if reading else None

    def _parameters(self, **changes: Any) -> Any:
        kind = self._method.parameter_class
        parameters = kind(**{name: getattr(self, name) for name in kind._declared()} | changes)
        parameters._check()
        return parameters

    def _new_points(self, data: Any) -> Any:
        """Rows in the form that the rule takes, with a warning for whatever it does not know."""
        if isinstance(data, pd.DataFrame | Dataset | list) and (model := self._model(self.rule_)):
            data = as_model_reads(model, data)
        points = self._points_of(data)
        if isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] != self.n_features_in_:
            raise RockError(
                f"The array has {data.shape[1]:,} columns, and {self.n_features_in_:,} were fitted. "
                "Give the same columns in the same order, or use DataFrames, whose columns match by name."
            )
        warn(self._notes_on(data, points), stacklevel=4)
        return points

    def _weighed(self, data: Any, sample_weight: Any, are_counts: bool) -> Any:
        """The data with these weights, or None if its form holds none."""

    def _count_features(self, data: Any, clustering: Clustering) -> int:
        is_table = isinstance(data, pd.DataFrame | np.ndarray) or sparse.issparse(data)
        return data.shape[1] if is_table and data.ndim == 2 else 1

    def _notes_on_form(self, data: Any, clustering: Clustering) -> list[str]:
        """What seems mistaken in the rows that were fitted."""
        return []

    def _notes_on(self, data: Any, points: Any) -> list[str]:
        """What is new or lacking in rows that are to be labelled."""
        return []

    def _rule_for_rest(self) -> Rule:
        return self.rule_

    def _points_of(self, data: Any) -> Any:
        return self.rule_.points(data)

    def _labeller(self) -> Callable[[Any], np.ndarray]:
        """What labels a user's rows, without the fitted ones that the estimator holds."""
        return self.rule_.label

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.categorical = inputs.string = inputs.sparse = True
        return tags


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    try:
        weights = np.array(sample_weight, float)
    except (TypeError, ValueError) as error:
        raise RockError("sample_weight must hold numbers, one for each row.") from error
    if weights.shape != (n_rows,):
        raise RockError(
            f"sample_weight has the shape {weights.shape}. Give one number for each of {n_rows:,} rows."
        )
    if len(wrong := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise RockError(
            f"sample_weight is {weights[wrong[0]]} at position {wrong[0]}. Give each row 0 or more."
        )
    if not weights.any():
        raise RockError("Every weight in sample_weight is zero. Give some rows a weight above 0.")
    return weights


def warn(sentences: Iterable[str], stacklevel: int = 3) -> None:
    for sentence in sentences:
        warnings.warn(sentence, RockWarning, stacklevel=stacklevel)

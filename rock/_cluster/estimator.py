"""The contract that every method meets. See docs/architecture.md for how to add one."""

import inspect
import sys
import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from string import Formatter
from typing import TYPE_CHECKING, Any, Self, get_args

import numpy as np

from rock._base.checks import check_switch
from rock._base.errors import RockError, RockWarning
from rock._base.messages import Message, Setting
from rock._cluster.parameters import Parameter
from rock._cluster.rules import Rule
from rock._data.partitions import is_partitioned, label_partitions
from rock._data.sampling import drawn_seed

UNWEIGHTED = (
    "The weights do not shape these clusters, since this method counts every row once. "
    "Automatic settings, refined ROCK, k-means and Ward use them."
)


class NotRepeatableError(RockError):
    """What is asked for was not stored, and fitting again would give it for other clusters."""


class _UntilScikitLearn:
    """Stands in for scikit-learn's base classes, which take two seconds to import."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: vars(self)[name] for name in sorted(inspect.signature(type(self)).parameters)}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params():
            raise RockError(f"Invalid parameter {min(unknown)!r} for estimator {type(self).__name__}.")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        join_scikit_learn(import_it=True)
        return repr(self)

    def __sklearn_tags__(self) -> Any:
        join_scikit_learn(import_it=True)
        return super(Estimator, self).__sklearn_tags__()  # type: ignore[misc]


class Estimator(_UntilScikitLearn, metaclass=ABCMeta):
    """A method is a dataclass whose fields declare its parameters, and whose `_fit` sets the results.

    In a program that uses scikit-learn, this is a `ClusterMixin` and a `BaseEstimator`.
    """

    n_clusters: Any

    labels_: np.ndarray
    n_clusters_: int
    n_features_in_: int
    rule_: Rule
    seed_: int
    warnings_: list[str]

    def __setattr__(self, name: str, value: Any) -> None:
        join_scikit_learn()
        super().__setattr__(name, value)

    @classmethod
    def declared(cls) -> dict[str, Parameter]:
        """The parameters by name, in the order of their declaration."""
        return _declared(cls)

    def as_dict(self) -> dict[str, Any]:
        return self.get_params()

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
        warn(self.fit_silently(X, sample_weight, weights_are_counts).warnings_)
        return self

    def fit_predict(self, X: Any, y: Any = None, **kwargs: Any) -> np.ndarray:
        """Fit, and return `labels_`. Further arguments go to `fit`."""
        return self.fit(X, **kwargs).labels_

    def fit_silently(self, data: Any, sample_weight: Any = None, weights_are_counts: bool = False) -> Self:
        """`fit` for callers that show `warnings_` themselves."""
        check_switch("weights_are_counts", weights_are_counts)
        if weights_are_counts and sample_weight is None:
            raise RockError(
                "weights_are_counts says what sample_weight means. Give that too, or leave it out."
            )
        draft = self._draft()
        draft._fit(data, sample_weight, weights_are_counts)
        if sample_weight is not None and not draft.is_weighted():
            checked_weights(sample_weight, len(draft.labels_))
            draft.warnings_.append(UNWEIGHTED)
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        vars(self).update(vars(draft), _restored_on=None, _fresh=None)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row, or -1. Columns are matched by name.

        The rows that were fitted get `labels_` again, but for ROCK as in the paper, which keeps the
        paper's rule. A Dask DataFrame gives a lazy Series.
        """
        self._check_fitted()
        if is_partitioned(X):
            return label_partitions(self._labeller(), X)
        return self.rule_for_rest().label_points(self._new_points(X))

    def chosen(self) -> "Estimator":
        """The fitted estimator that did the clustering: itself, unless it only chose another's settings."""
        return self

    def rule_for_rest(self) -> Rule:
        """What labels the rows outside a sample, and those given to `predict`."""
        return self.rule_

    def rule_to_save(self) -> Rule:
        """One that gives every fitted row its cluster again."""
        return self.rule_

    def restored(self, data: Any, results: Mapping[str, Any]) -> Self:
        """With some results from an earlier fit to `data`. Any other is fitted when it is first asked for."""
        self.check_parameters()
        vars(self).update(results, _restored_on=data)
        return self

    def is_repeatable(self) -> bool:
        """False for a stored result that fitting no longer gives, as one of an earlier release may be."""
        self._complete()
        return vars(self).get("_fresh") is None

    def _complete(self) -> None:
        """Fit what a restored result lacks. Nothing that belongs to other clusters is taken over."""
        if (data := vars(self).get("_restored_on")) is None:
            return
        fresh = self._draft()
        fresh.seed_ = self.seed_
        fresh._fit(data, None, False)
        same = np.array_equal(fresh.labels_, self.labels_)
        parts = vars(fresh) if same else self._for_other_clusters(fresh, data) | {"_fresh": fresh}
        vars(self).update(parts | vars(self), _restored_on=None)

    def _for_other_clusters(self, fresh: Self, data: Any) -> dict[str, Any]:
        """The results that hold for the stored clusters, though the `fresh` fit found others."""
        return {"n_features_in_": fresh.n_features_in_}

    if not TYPE_CHECKING:  # A type checker would accept any misspelt attribute.

        def __getattr__(self, name: str) -> Any:
            if (name.startswith("_") or name.endswith("_")) and not name.startswith(("__", "_repr")):
                self._complete()
                if name not in vars(self) and hasattr(vars(self).get("_fresh"), name):
                    raise NotRepeatableError(
                        "This result was saved by an earlier release, and clustering again gives other "
                        "clusters. Change a setting, or cluster again, to see how rows were merged."
                    )
            return object.__getattribute__(self, name)

    def check_parameters(self) -> None:
        for name, parameter in self.declared().items():
            parameter.check("n_clusters (k)" if name == "n_clusters" else name, vars(self)[name])

    @abstractmethod
    def _fit(self, data: Any, sample_weight: Any, weights_are_counts: bool) -> None:
        """Set `labels_`, `n_clusters_`, `n_features_in_` and `rule_`, and add to `warnings_`."""

    @abstractmethod
    def _notes_on(self, data: Any, points: Any) -> list[str]:
        """What is new or lacking in rows that are to be labelled."""

    @abstractmethod
    def held_out_agreement(self, data: Any) -> float | None:
        """How often a rule like the saved one, made without some fitted rows, gives them their clusters."""

    def is_weighted(self) -> bool:
        """Whether the weights that it was fitted with shaped the clusters."""
        return self._uses_weights()

    def _uses_weights(self) -> bool:
        """Whether the method takes sampling weights."""
        return False

    def _labeller(self) -> Callable[[Any], np.ndarray]:
        """What labels a user's rows, without the fitted ones that the estimator holds."""
        return self.rule_for_rest().label

    def _points_of(self, data: Any) -> Any:
        return self.rule_.points(data)

    def _draft(self, **changes: Any) -> Self:
        """An unfitted copy with checked parameters and a seed."""
        draft = object.__new__(type(self))
        vars(draft).update({name: vars(self)[name] for name in self.declared()} | changes)
        draft.check_parameters()
        draft.seed_, draft.warnings_ = drawn_seed(vars(draft).get("random_state", 0)), []
        return draft

    def _new_points(self, data: Any) -> Any:
        """Rows in the form that the rule takes, with a warning for whatever it does not know."""
        points = self._points_of(data)
        if isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] != self.n_features_in_:
            raise RockError(
                f"The array has {data.shape[1]:,} columns, and {self.n_features_in_:,} were fitted. "
                "Give the same columns in the same order, or use DataFrames, whose columns match by name."
            )
        warn(self._notes_on(data, points), stacklevel=4)
        return points

    def _worded(self, template: str) -> Message:
        """With each ``{parameter}`` under its control's label, to which a front end may add its own name."""
        parts: list[str | Setting] = []
        for text, name, _, _ in Formatter().parse(template):
            parts.append(text)
            if name:
                label = self.declared()[name].label
                parts += [label if len(label) == 1 else f"“{label}”", Setting(name, of_method=True)]
        return Message(*parts)

    def _error(self, template: str) -> RockError:
        return RockError(self._worded(template))

    def _check_sample_size(self, size: int | None) -> None:
        if size and (self.n_clusters or 0) > size:
            cause = f"is {self.n_clusters:,}, but the sample has only {size:,} rows."
            raise self._error("{n_clusters} " + cause + " Lower k, or raise {sample_size}.")

    def _check_fitted(self) -> None:
        if "labels_" not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet. Call fit first.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.categorical = inputs.string = inputs.sparse = True
        return tags


def join_scikit_learn(*, import_it: bool = False) -> None:
    """Give every estimator scikit-learn's base classes, once a program has paid for importing them."""
    if Estimator.__base__ is _UntilScikitLearn and (import_it or sys.modules.get("sklearn")):
        from sklearn.base import BaseEstimator, ClusterMixin

        Estimator.__bases__ = (ClusterMixin, BaseEstimator)
        Estimator.__init_subclass__()  # This makes set_fit_request, for routing weights through a pipeline.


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


@cache
def _declared(estimator: type) -> dict[str, Parameter]:
    hints = (pair for owner in reversed(estimator.__mro__) for pair in inspect.get_annotations(owner).items())
    return {name: part for name, hint in hints for part in get_args(hint) if isinstance(part, Parameter)}


join_scikit_learn()

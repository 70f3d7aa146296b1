"""The steps that every method for categorical data takes: sample, cluster, label the rest."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rock._base.checks import shown
from rock._base.errors import RockError
from rock._base.wording import counted, named
from rock._cluster.continuous import with_numbers_as_in, with_numbers_found
from rock._cluster.cross_validation import cross_validated, matched
from rock._cluster.estimator import Estimator, checked_weights, warn
from rock._cluster.history import History, cluster_sizes, default_min_size, renumbered
from rock._cluster.learned_rules import RememberingRule, faithful_rule
from rock._cluster.rules import CentroidRule, Rule
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.expert import Expert
from rock._cluster.similarity.sets import ItemSimilarity, Jaccard
from rock._data.counts import cross_counts
from rock._data.items import BASKET, Items
from rock._data.mistaken_forms import mistaken_form
from rock._data.sampling import MOST_PEOPLE_LISTED, draw_people, draw_sample, people_at, plain_seed
from rock._data.schema import Schema


class Clusterer(Estimator):
    """A subclass clusters `_sample`, whose rows are in the order of their ranks.

    Where weights are counts, `_sample` holds the repeated rows, and `_sample_rows` repeats their positions.
    """

    sample_size: int | None
    random_state: int | None

    _faithful: list[RememberingRule]  # Empty until needed. `predict` may fill it, but must set no attribute.

    def recut(self, n_clusters: int | None) -> Self:
        """A fitted copy for another k, equal to a fresh fit.

        No link or merge is computed again, unless another parameter was changed since the fit.
        """
        warn((other := self.recut_silently(n_clusters)).warnings_)
        return other

    def recut_silently(self, n_clusters: int | None) -> Self:
        """`recut` for results that nobody asked for by name."""
        self._check_fitted()
        other = self._draft(n_clusters=n_clusters)
        changed = {name for name, old in self._fitted_with.items() if not _same(old, vars(self)[name])}
        same_rows = self.is_repeatable() and len(np.unique(self._sample_rows)) == len(self.sample_indices_)
        if changed <= {"n_clusters"} and same_rows:
            other = copy.copy(self).set_params(n_clusters=n_clusters)
            other._check_data(other._points)
            other._finish()
        else:
            similarity = other._choose_similarity(self._points)
            on_items = isinstance(similarity, ItemSimilarity) and isinstance(self._points, Items)
            if "similarity" in changed and not on_items:
                raise RockError("The new similarity needs the rows in another form. Call fit again.")
            other.n_features_in_ = self.n_features_in_
            other._fit_points(similarity, self._points)
        return other

    def chosen(self) -> "Clusterer":
        return self

    def rule_for_rest(self) -> Rule:
        return self.rule_ if self.chosen()._follows_the_paper() else self.rule_to_save()

    def rule_to_save(self) -> Rule:
        """Made on first use, since most results are never saved."""
        model = self.chosen()
        if not isinstance(model._sample, Items):
            return self.rule_
        if not model._faithful:
            model._faithful.append(model._faithful_rule())
        return model._faithful[0]

    def held_out_agreement(self, data: Any) -> float | None:
        model, rule = self.chosen(), self.rule_to_save()
        general = rule.general if isinstance(rule, RememberingRule) else rule
        sample, labels = model._sample, model.labels_[model._sample_rows]

        def label_all(seen: np.ndarray) -> np.ndarray:
            clusters = np.setdiff1d(labels[seen], -1)
            without_gaps = np.where(labels[seen] < 0, -1, np.searchsorted(clusters, labels[seen]))
            if refitted := general.refitted(sample.take(seen), without_gaps):
                return renumbered(refitted.label_points(sample), clusters)
            return matched(model._refit(sample.take(seen), without_gaps).label_points(sample), labels, seen)

        return cross_validated(labels, label_all)

    def is_weighted(self) -> bool:
        return self._uses_weights() or _has_counts(self._points)

    def _labeller(self) -> Callable[[Any], np.ndarray]:
        return partial(_label, self.rule_for_rest(), self._schema())

    def _points_of(self, data: Any) -> Any:
        return self.rule_.points(with_numbers_as_in(self._schema(), data))

    def _schema(self) -> Schema:
        return self._points.vocabulary.schema if isinstance(self._points, Items) else {}

    def _refit(self, points: Any, labels: np.ndarray) -> Rule:
        """The method's rule for some of the sampled rows. A method may start from their `labels`."""
        draft = self._draft(random_state=self.seed_)
        draft._fit_points(self._similarity, points)
        return draft.rule_

    def _follows_the_paper(self) -> bool:
        """If so, the rows outside a sample get the method's own rule, however well that suits."""
        return False

    def _for_other_clusters(self, fresh: Self, data: Any) -> dict[str, Any]:
        """The encoded rows, of which any sample serves, and what follows from the parameters."""
        kept = {
            name: part for name, part in vars(fresh).items() if name[0] == "_" or name in ("theta_", "f_")
        }
        return super()._for_other_clusters(fresh, data) | kept | {"_faithful": []}

    def _faithful_rule(self) -> RememberingRule:
        if not self.is_repeatable():
            general = faithful_rule(self.rule_, self._sample, self.labels_[self._sample_rows]).general
            return RememberingRule.of(general, self._points, self.labels_)
        sampled, rest = (
            self.labels_[self._sample_rows],
            np.delete(np.arange(len(self.labels_)), self.sample_indices_),
        )
        if not len(rest):
            return faithful_rule(self.rule_, self._sample, sampled)
        # The method's own rule has labelled the rest, and those labels must come back too.
        return RememberingRule.of(self.rule_, self._sample, sampled).forgetting(self._points.take(rest))

    def _fit(self, data: Any, sample_weight: Any, weights_are_counts: bool) -> None:
        similarity = self._choose_similarity(data)
        points = points_to_fit(similarity, data)
        if sample_weight is not None and isinstance(points, Items):
            weights = checked_weights(sample_weight, len(points))
            points = replace(points, weights=weights, weights_are_counts=weights_are_counts)
        self.n_features_in_ = _count_features(data, points)
        self._fit_points(similarity, points)
        if isinstance(points, Items):
            self.warnings_ = [*mistaken_form(data), *self.warnings_]

    def _fit_points(self, similarity: Similarity, points: Any) -> None:
        self._check_data(points)
        drawn = draw_sample(len(points), self.sample_size, self.seed_)
        if _has_counts(points):  # First the lines, as a streamed file must, and then the people on them.
            drawn = drawn[self._people_among(points.take(drawn))]
        self.sample_indices_ = np.unique(drawn)
        self._points, self._fitted_with = points, {name: vars(self)[name] for name in self.declared()}
        self._use_rows(similarity, drawn[similarity.order(points.take(drawn))])
        self._finish()

    def _people_among(self, lines: Items) -> np.ndarray:
        if lines.n_people < max(2, self.n_clusters or 2):
            raise RockError(
                f"The counts add up to {lines.n_people:,}, too few to cluster. If they are sampling weights, "
                "do not call them counts."
            )
        if self.sample_size is None and lines.n_people > MOST_PEOPLE_LISTED:
            raise self._error(
                f"The counts add up to {lines.n_people:,}, too many to cluster. Set {{sample_size}}."
            )
        return draw_people(lines, self.sample_size, self.seed_)

    def _part_of_sample(self, size: int | None) -> np.ndarray:
        """Only rows of items are ranked. Others may still be in the order in which they were simulated."""
        seed = plain_seed(self.seed_) if isinstance(self._sample, Items) else self.seed_
        return draw_sample(len(self._sample), size, seed)

    def _use_rows(self, similarity: Similarity, rows: np.ndarray) -> None:
        points = self._points
        sample = people_at(points, rows) if isinstance(points, Items) else points.take(rows)
        if isinstance(sample, Items) and not self._uses_weights():
            sample = replace(sample, weights=None)
        self._sample_rows, self._sample = rows, sample
        self._similarity = similarity.fitted(self._sample)
        self._prepare()

    def _finish(self) -> None:
        """Rows without any value are outliers. If they would make up a cluster, start again without them."""
        (sampled, rule), blank = self._partition(), self._blank_rows()
        sizes = cluster_sizes(sampled)
        if (2 * cluster_sizes(sampled[blank], len(sizes)) > sizes).any():
            if (filled := np.count_nonzero(~blank)) < max(2, self.n_clusters or 2):
                raise RockError(
                    f"Only {counted(filled, 'row holds', 'rows hold')} any value, too few to cluster. "
                    "Use more columns, or a lower k."
                )
            self._use_rows(self._similarity, self._sample_rows[~blank])
            self._label_all(*self._partition())
        else:
            self._label_all(np.where(blank, -1, sampled), rule)

    def _choose_similarity(self, data: Any) -> Similarity:
        return Jaccard()

    def _blank_rows(self) -> np.ndarray:
        sample = self._sample
        return sample.sizes == 0 if isinstance(sample, Items) else np.zeros(len(sample), bool)

    def _check_data(self, points: Any) -> None:
        check_rows(points)
        self.check_cluster_count(len(points))

    def check_cluster_count(self, n_rows: int) -> None:
        k = self.n_clusters or 0
        if k > n_rows:
            raise self._error(
                f"{{n_clusters}} is {shown(int(k))}, but there are only {n_rows:,} rows. Lower it."
            )
        self._check_sample_size(self.sample_size)

    def _notes_on(self, data: Any, points: Any) -> list[str]:
        if not isinstance(points, Items):
            return []
        fitted, notes = self._points.vocabulary, []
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

    def _prepare(self) -> None:
        """The work that does not depend on k."""

    @abstractmethod
    def _partition(self) -> tuple[np.ndarray, Rule]:
        """The sampled rows' clusters, and the rule for other rows."""

    def _label_all(self, sampled: np.ndarray, rule: Rule) -> Self:
        if counts := _has_counts(self._points):
            sampled, rule = _copies_together(self._sample_rows, sampled, rule)
        labels = np.full(len(self._points), -1)
        labels[self._sample_rows] = sampled
        faithful = None
        if len(self.sample_indices_) < len(labels):
            if isinstance(self._sample, Items) and not self._follows_the_paper():
                faithful = faithful_rule(rule, self._sample, sampled)
            rest = np.flatnonzero(labels < 0)
            labels[rest] = (faithful or rule).label_points(self._points.take(rest))
        sizes = np.bincount(labels + 1, self._points.weights if counts else None)[1:]
        self.number_by_size(labels, sizes, rule, faithful)
        missed = self.n_clusters not in (None, self.n_clusters_)
        found = f"Found {counted(self.n_clusters_, 'cluster')}"
        self.warnings_ = [f"{found}, not {self.n_clusters:,}: {self._why_not_k()}"] if missed else []
        return self

    def number_by_size(
        self, labels: np.ndarray, sizes: np.ndarray, rule: Rule, faithful: RememberingRule | None
    ) -> np.ndarray:
        """Set the results, with the largest cluster first. Returns the new number of each cluster."""
        self.rule_, numbers = rule.by_size(sizes)
        self.labels_, self.n_clusters_ = renumbered(labels, numbers), len(sizes)
        self._faithful = [faithful.with_numbers(numbers)] if faithful else []
        return numbers

    def _why_not_k(self) -> str:
        return "the rows do not differ enough to fill that many. Try a lower k."


class Hierarchical(Clusterer):
    """A method that keeps its whole merge history, and cuts it at k."""

    min_cluster_size: int | None

    @abstractmethod
    def _merge(self, points: Any) -> History: ...

    def _prepare(self) -> None:
        self.history_, self.history_rows_ = self._merge(self._sample), self._sample_rows

    def _cut(self) -> np.ndarray:
        self.min_cluster_size_ = self.min_cluster_size or default_min_size(self.history_.n_rows)
        self.state_ = self.history_.state_for(self.n_clusters, self.min_cluster_size_)
        return self.history_.labels(self.state_, self.min_cluster_size_)

    def _partition(self) -> tuple[np.ndarray, Rule]:
        labels = self._cut()
        return labels, CentroidRule.of_clusters(self._sample, labels)

    def _why_not_k(self) -> str:
        if self.n_clusters_ > self.n_clusters:
            return "the outlier step passes over that count. Switch it off, or try a lower k."
        return (
            f"at no point of the merging are there more with at least {self.min_cluster_size_:,} rows. "
            "Try a lower k, or a smaller minimum cluster size."
        )


def points_to_fit(similarity: Similarity, data: Any) -> Any:
    """A user's rows in the similarity's form. Among items, a table's continuous columns are numbers."""
    if isinstance(similarity, ItemSimilarity):
        data = with_numbers_found(data, similarity.tables if isinstance(similarity, Expert) else ())
    return similarity.points(data)


def _label(rule: Rule, schema: Schema, data: Any) -> np.ndarray:
    return rule.label(with_numbers_as_in(schema, data))


def _has_counts(points: Any) -> bool:
    return isinstance(points, Items) and points.weights_are_counts and points.weights is not None


def _copies_together(rows: np.ndarray, labels: np.ndarray, rule: Rule) -> tuple[np.ndarray, Rule]:
    """A row has one label, so its copies go where most of them are. That can empty a cluster."""
    lines, n_clusters = np.unique(rows, return_inverse=True)[1], int(labels.max()) + 1
    most = cross_counts(lines, labels)[:-1].argmax(axis=1)
    labels = np.where(most < n_clusters, most, -1)[lines]
    filled = cluster_sizes(labels, n_clusters) > 0
    numbers = np.where(filled, np.cumsum(filled) - 1, -1)
    return renumbered(labels, numbers), replace(rule, numbers=renumbered(rule.numbers, numbers))


def check_rows(points: Any) -> None:
    if len(points) < 2:
        raise RockError(f"Clustering needs at least 2 rows, and the data has {len(points)}.")
    if isinstance(points, Items) and not points.matrix.nnz:
        raise RockError("The data holds no values to cluster on. Use at least one column that has some.")


def _count_features(data: Any, points: Any) -> int:
    """A table's columns, or the different items of baskets."""
    if isinstance(data, pd.DataFrame | np.ndarray | sparse.sparray | sparse.spmatrix) and data.ndim == 2:
        return data.shape[1]
    if not isinstance(points, Items):
        return points.shape[1] if isinstance(points, pd.DataFrame) else 1
    vocabulary = points.vocabulary
    return len(vocabulary) if vocabulary.attributes == (BASKET,) else len(vocabulary.attributes)


def _same(old: Any, new: Any) -> bool:
    return old is new or (not isinstance(old, Mapping) and old == new)

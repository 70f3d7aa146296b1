"""HARP: merge rows from the bottom up, then let each row choose its cluster."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from rock._cluster.parameters import (
    ClusterCount,
    Number,
    SampleSize,
)
from rock._projected.statistics import total_spreads
from rock._projected.table import Table
from rock.projected._estimator import Projected
from rock.projected._harp.assigning import Assigner
from rock.projected._harp.merging import before_last_merges, merge
from rock.projected._parameters import (
    Missing,
    Scale,
    Seed,
)

_SPARE_CLUSTERS = 2
# Fewer rows fit their own description so well that their likelihood proves nothing.
_LEAST_ROWS = 5


@dataclass(eq=False, repr=False)
class Harp(Projected):
    """Hierarchical projected clustering that finds how many attributes each cluster has.

    Two clusters may merge only if their union is tight on enough attributes, and both demands
    loosen step by step. After Yip, Cheung and Ng (2004); the formulas are a reconstruction.
    Time grows with attributes × `sample_size`², and memory with `sample_size`².

    Parameters
    ----------
    n_clusters : int
    min_relevance : float
        A cluster selects the attributes of at least this relevance, and always its best one.
    outlier_cut : float or None
        A row whose best score is no higher is an outlier. None gives every row a cluster.
    sample_size : int or None
        With more rows, a random sample is merged and all rows are then assigned.
    random_state : int or None
        Used only for the sample.
    scale : {"minmax", None}
        Makes no difference here, as each attribute is measured against its own spread.
    missing : {"ignore", "category"}
        Whether a missing cell of a categorical attribute is left out, or is a value of its own.

    Attributes
    ----------
    labels_ : ndarray of shape (rows,)
        Clusters are numbered from 0 by falling size, and -1 marks an outlier.
    n_clusters_ : int
    selected_attributes_ : list of list
        The column names of each cluster's attributes, strongest first.
    relevance_ : DataFrame of shape (clusters, attributes)
        1 - the cluster's spread / the spread of all rows.
    scores_ : ndarray of shape (rows,)
        The log of how much likelier each row is in its best cluster than among all rows.
    merges_ : DataFrame
        Each merge in order: the two clusters, named by their first rows; the level; the score; the size.
    sample_indices_ : ndarray
        The rows that were merged.
    warnings_ : list of str

    Examples
    --------
    >>> from rock.projected import Harp, make_projected
    >>> table, planted = make_projected("mixed")
    >>> Harp(5).fit(table.drop(columns="class")).n_clusters_
    5
    """

    _to_find_more = "Lower {outlier_cut} to leave fewer rows out."

    n_clusters: ClusterCount = 2
    _: KW_ONLY
    min_relevance: Annotated[
        float, Number("Least relevance", "A cluster selects attributes this relevant.", low=0, high=1)
    ] = 0.3
    outlier_cut: Annotated[
        float | None,
        Number(
            "Outlier cut", "Higher leaves more rows out.", low=-1e6, high=1e6, step=1, unset="No outliers"
        ),
    ] = -2.0
    sample_size: SampleSize = 2000
    random_state: Seed = 0
    scale: Scale = "minmax"
    missing: Missing = "ignore"

    def _find(self, table: Table) -> None:
        cut = None if self.outlier_cut is None else float(self.outlier_cut)
        sample, totals = self._sample(table), total_spreads(table)
        groups, merges = merge(sample, totals, self.n_clusters)

        assigner = Assigner(table, totals, self.min_relevance, cut)
        best = assigner.settle(sample, groups)
        # The last merges join impure clusters, and can fuse two real ones while a third is still in pieces.
        # So the rows also choose among a few more clusters, and the likelier outcome is kept.
        other = assigner.thin_out(
            sample, before_last_merges(groups, merges, _SPARE_CLUSTERS), self.n_clusters
        )
        sizes = np.bincount(other.groups + 1, minlength=self.n_clusters + 1)[1:]
        if sizes.min() >= _LEAST_ROWS and assigner.likelihood(other.scores) > assigner.likelihood(
            best.scores
        ):
            best = other
        if len(sample) < len(table) and best.groups.max() >= 0:
            groups = np.full(len(table), -1)
            groups[self.sample_indices_] = best.groups
            best = assigner.settle(table, groups)

        order = self._adopt(best.rule, table, best.rule.selected, best.relevance)
        # The relevance that did the selecting, in case the last round still moved a row.
        self.relevance_ = pd.DataFrame(best.relevance[order], columns=table.names)
        self.scores_ = best.rule.scores(table.columns).max(axis=0)
        rows = {side: self.sample_indices_[merges[side].to_numpy(int)] for side in ("first", "second")}
        self.merges_ = merges.assign(**rows)

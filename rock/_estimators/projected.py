"""The projected methods as scikit-learn estimators, which `rock.projected` makes public."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rock._cluster.clustering import Clustering
from rock._cluster.parameters import Parameters
from rock._estimators.base import Estimator, Input
from rock._projected import PROJECTED_METHODS, selection
from rock._projected.clique import CliqueParameters, MafiaParameters
from rock._projected.doc import DocParameters, FastDocParameters
from rock._projected.enclus import EnclusParameters
from rock._projected.harp import HarpParameters
from rock._projected.hypergraph import HypergraphParameters
from rock._projected.orclus import OrclusParameters
from rock._projected.proclus import ProclusParameters
from rock._projected.regions import SubspaceCluster
from rock._projected.rules import TableRule

_METHODS = {method.name: method for method in PROJECTED_METHODS}


class Projected(Estimator):
    """Each field of the method's details is a fitted attribute."""

    _takes_baskets: ClassVar[bool] = True

    rule_: TableRule
    relevance_: pd.DataFrame
    selected_attributes_: list[list[Hashable]]

    @classmethod
    def _of(cls, parameters: Parameters, clustering: Clustering, data: Any) -> Self:
        return super()._of(parameters, replace(clustering, details=selection(data, clustering)), data)

    def _set_result(self, clustering: Clustering, given: Input) -> Self:
        for name, value in vars(clustering.details).items():
            setattr(self, f"{name}_", value)
        return super()._set_result(clustering, given)

    def _count_features(self, data: Any, clustering: Clustering) -> int:
        return selection(data, clustering).n_features_in

    def _notes_on(self, data: Any, points: np.ndarray) -> list[str]:
        return self.rule_.encoding.notes_on(data, points)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_baskets
        return tags


class Harp(Projected, HarpParameters):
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

    _method = _METHODS["harp"]

    scores_: np.ndarray
    merges_: pd.DataFrame


class Proclus(Projected, ProclusParameters):
    """Fast k-medoids clustering in which each medoid measures distance on its own attributes.

    After Aggarwal, Procopiuc, Wolf, Yu and Park (1999). Each round costs rows × clusters × attributes.

    Parameters
    ----------
    n_clusters : int
    n_dims : float, "all" or None
        The mean number of attributes of a cluster, at least 2. None is half of them. "all", with
        the classic variant, is the review's traditional baseline.
    variant : {"improved", "classic"}
        The improved variant measures each attribute against its spread in all rows, moves the
        centres to their members' medians, and has a tighter radius for outliers.
    n_init : int
        The number of random starts. The one with the lowest score is kept.
    patience : int
        A start ends after this many rounds without gain.
    sample_size : int or None
        With more rows, the search runs on a random sample and all rows are then assigned.
    random_state : int or None
    scale : {"minmax", None}
        Whether numbers are first scaled to lie from 0 to 1.
    missing : {"ignore", "category"}
        Whether a missing cell of a categorical attribute is left out, or is a value of its own.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, sample_indices_, warnings_
        As in `Harp`.
    centres_ : DataFrame of shape (clusters, attributes)
        In the original units.
    score_ : float
        The mean distance of a row to its cluster's centroid. Comparable only for the same `n_dims`.
    """

    _method = _METHODS["proclus"]

    centres_: pd.DataFrame
    score_: float


class Orclus(Projected, OrclusParameters):
    """Clusters in which attributes are correlated. For numeric tables only.

    It starts from many centres and merges them, while each keeps fewer and fewer of the directions
    in which its members vary least. After Aggarwal and Yu (2000). A start costs about
    `k0` × rows × attributes² + `k0`² × attributes³. A missing cell is filled with its attribute's mean.

    Parameters
    ----------
    n_clusters : int
    n_dims : int or None
        The number of directions of every cluster. None is half the number of attributes.
    variant : {"improved", "classic"}
        The classic variant merges the pair whose union is thinnest, and stops on reaching k. The
        improved one merges the pair that adds least to `score_`, then reassigns rows until they settle.
    k0 : int or None
        The number of centres to start from. None is 15 for each cluster, or one for every 5 rows.
    alpha : float
        The share of the centres that survives each round.
    n_init : int
        The number of random starts. The one with the lowest score is kept.
    outliers : bool
        Leave out rows that are farther from their centre than another centre is. This can discard
        most of the data.
    random_state : int or None
    scale : {"minmax", None}
        Whether numbers are first scaled to lie from 0 to 1.

    Attributes
    ----------
    labels_, n_clusters_, relevance_, warnings_
        As in `Harp`.
    selected_attributes_ : list of list
        The `n_dims` attributes that weigh most in each cluster's directions.
    components_ : ndarray of shape (clusters, attributes, n_dims)
        Each cluster's thin directions, after scaling.
    centres_ : DataFrame of shape (clusters, attributes)
        In the original units.
    score_ : float
        The mean squared distance of a row to its centre, along the cluster's directions.
    sparsity_ : float
        A cluster's variance along its directions over that of all rows, averaged. Near 0 is good.
    """

    _method = _METHODS["orclus"]
    _takes_baskets = False

    components_: np.ndarray
    centres_: pd.DataFrame
    score_: float
    sparsity_: float


class Doc(Projected, DocParameters):
    """Monte Carlo search for box-shaped clusters, one at a time.

    A trial draws a few rows and takes the attributes on which they are all near a pivot row. The
    best box is removed and the search repeats. Its clusters are pure, but one stray cell makes a
    row an outlier. After Procopiuc, Jones, Agarwal and Murali (2002).

    Parameters
    ----------
    n_clusters : int or None
        None goes on until no box is found.
    w : float
        Half the width of a box, on the scaled range. Categories must be equal.
    alpha : float
        The least share of the rows that a cluster holds.
    beta : float
        Above 0 and below 0.5. One more attribute is worth keeping only this share of the rows.
    max_iter : int
        The most trials for each pivot.
    sample_size : int or None
        With more rows, the search runs on a random sample and all rows are then assigned.
    random_state : int or None
    scale : {"minmax", None}
        Whether numbers are first scaled to lie from 0 to 1.
    missing : {"ignore", "category"}
        Whether a missing cell of a categorical attribute is in no box, or is a value of its own.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, sample_indices_, warnings_
        As in `Harp`.
    pivots_ : DataFrame of shape (clusters, attributes)
        The row in the middle of each box.
    boxes_ : DataFrame
        The ``low`` and ``high`` of each ``cluster`` on each selected ``attribute``, in the original units.
    score_ : float
        The log of the boxes' total quality, rows × (1 / `beta`) ^ attributes. Higher is better.
    trials_needed_ : float
        The trials for each pivot that DOC's guarantee of success needs. A lower `max_iter` voids it.
    """

    _method = _METHODS["doc"]

    pivots_: pd.DataFrame
    boxes_: pd.DataFrame
    trials_needed_: float
    score_: float


class FastDoc(Projected, FastDocParameters):
    """`Doc` with one pass over the rows for each pivot.

    It keeps the trial with the most attributes whatever its size, so its clusters come out small
    and a class may take several. After Procopiuc, Jones, Agarwal and Murali (2002).

    Parameters
    ----------
    n_clusters, w, alpha, beta, max_iter, sample_size, random_state, scale, missing
        As in `Doc`.
    d0 : int or None
        A pivot's trials stop once one has this many attributes. None is all of them.
    min_size : int or None
        The fewest of the searched rows that a cluster holds. None is a quarter of `alpha`'s share,
        and at least 5.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, pivots_, boxes_, score_, trials_needed_
        As in `Doc`.
    sample_indices_, warnings_
        As in `Harp`.
    """

    _method = _METHODS["fastdoc"]

    pivots_: pd.DataFrame
    boxes_: pd.DataFrame
    trials_needed_: float
    score_: float


class Clique(Projected, CliqueParameters):
    """Finds every dense region of a grid in every subspace, and describes each by a rule.

    The regions overlap, so `labels_` comes from walking down them by how much denser they are than
    chance. After Agrawal, Gehrke, Gunopulos and Raghavan (1998). The cost is exponential in `max_dims`.

    Parameters
    ----------
    n_clusters : int or None
        The most clusters in `labels_`.
    n_bins : int
        The number of equal intervals of a numeric attribute. Each category is an interval.
    density : float
        A unit is dense if it holds more than this share of the rows.
    max_dims : int
        The most attributes of a region.
    prune : bool
        Drop the subspaces that cover few rows, by minimum description length. It can lose real clusters.
    max_units : int
        Past this many dense units, the search keeps its last complete level and warns.
    scale : {"minmax", None}
        Makes no difference here, as the grid spans each attribute's range.
    missing : {"ignore", "category"}
        Whether a missing cell of a categorical attribute is in no unit, or is a value of its own.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, warnings_
        As in `Harp`.
    subspace_clusters_ : sequence
        Every region, the most surprising first. Each has its ``attributes``, its ``rule`` as text,
        the positions of its ``members``, and the ``label`` to which it gave rows, or -1.
    """

    _method = _METHODS["clique"]

    subspace_clusters_: Sequence[SubspaceCluster]


class Enclus(Projected, EnclusParameters):
    """Chooses subspaces by entropy, then finds the dense regions in them as `Clique` does.

    A subspace's interest is the sum of its attributes' entropies less its own, in bits, and its
    gain is what that adds to its best subset. After Cheng, Fu and Zhang (1999); the details are a
    reconstruction. Each subspace costs one pass over the rows.

    Parameters
    ----------
    n_clusters, density, scale, missing
        As in `Clique`.
    n_bins : int or None
        None grows with the rows, from 2 to 10.
    omega : float or None
        Subspaces of this entropy or more are dropped. None is three quarters of log2(rows).
    epsilon : float
        The interest or gain that a subspace must exceed to be reported.
    mode : {"interesting", "significant"}
        Report by gain and go on extending; or report by interest and extend only the others.
    max_dims : int
        The most attributes of a subspace.
    max_subspaces : int
        How many of the reported subspaces are searched for regions.
    max_candidates : int
        A level that would take the subspaces tried past this many is not begun, with a warning.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, subspace_clusters_, warnings_
        As in `Clique`.
    subspaces_ : DataFrame
        The reported subspaces by falling interest: ``attributes``, ``entropy``, ``interest``, ``gain``
        and ``bias``, the interest that chance alone gives, which has been subtracted.
    """

    _method = _METHODS["enclus"]

    subspace_clusters_: Sequence[SubspaceCluster]
    subspaces_: pd.DataFrame


class Mafia(Projected, MafiaParameters):
    """Finds dense regions as `Clique` does, on intervals fitted to each attribute's histogram.

    Only regions that are not the shadow of one on more attributes are reported. After Nagesh, Goil
    and Choudhary (1999); the details are a reconstruction.

    Parameters
    ----------
    n_clusters, max_dims, max_units, scale, missing
        As in `Clique`.
    alpha : float or None
        A unit is dense if it holds this many times the rows that its widest interval would hold of
        evenly spread data. None is 1.5, or 1.1 if any attribute is categorical.
    beta : float
        Neighbouring windows join if their heights differ by at most this share of the greater.
    n_windows : int or None
        The number of windows of a numeric attribute. None is one for every 25 rows, from 5 to 100.
    bins_per_window : int or None
        A window is as high as its tallest bin. None is one for every 5,000 rows, from 1 to 5.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, subspace_clusters_, warnings_
        As in `Clique`.
    edges_ : dict
        The ends of each numeric attribute's intervals, in the original units.
    """

    _method = _METHODS["mafia"]
    _takes_baskets = False

    subspace_clusters_: Sequence[SubspaceCluster]
    edges_: dict[Hashable, np.ndarray]


class Hypergraph(Projected, HypergraphParameters):
    """Splits the items (attribute = value) so that few strong association rules span two parts.

    Each row then joins the part of whose items it holds the greatest share. An item can serve one
    cluster only. After Han, Karypis, Kumar and Mobasher (1997). Needs the ``hypergraph`` extra.
    Mining dominates the cost, with up to items ^ `max_len` itemsets.

    Parameters
    ----------
    n_clusters : int
    min_support : float or None
        The least share of the rows that holds an itemset. None is 0.5 / `n_clusters`.
    max_len : int
        The most items of an itemset.
    min_weight : float
        The least mean confidence of an itemset's rules.
    imbalance : float
        How much larger than the mean a part may be.
    max_edges : int
        Only this many of the heaviest itemsets are kept.
    min_score : float
        A row that holds no greater share of any part's items is an outlier.
    n_bins : int
        The number of equal intervals of a numeric attribute.
    max_candidates : int
        An itemset length that would take the itemsets tried past this many is not mined, with a warning.
    sample_size : int or None
        With more rows, a random sample is mined and all rows are then assigned.
    random_state : int or None
        Used only for the sample.
    scale, missing
        As in `Clique`.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, sample_indices_, warnings_
        As in `Harp`.
    items_ : list of list of str
        Each cluster's items.
    fitness_ : ndarray of shape (clusters,)
        The weight of the itemsets inside a part, over that of all that touch it.
    cut_ : float
        The weight of the itemsets that span parts.
    """

    _method = _METHODS["hypergraph"]

    items_: list[list[str]]
    fitness_: np.ndarray
    cut_: float

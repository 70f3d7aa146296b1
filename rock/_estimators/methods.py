"""An estimator for each method for categorical data."""

from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from rock._base.caching import cached_while_alive
from rock._cluster.auto import AutoParameters
from rock._cluster.baselines import CentroidParameters, KMeansParameters, LinkageParameters, WardParameters
from rock._cluster.clustering import Clustering
from rock._cluster.latent_class import LatentClassParameters
from rock._cluster.rock import RockParameters, criterion
from rock._cluster.structure import measure_structure
from rock._estimators.base import Input
from rock._estimators.on_items import Hierarchical, OnItems, WithProbabilities
from rock._solution.methods import METHODS

_structure = cached_while_alive(measure_structure)


class Rock(WithProbabilities, Hierarchical, RockParameters):
    """Merge the clusters whose rows share the most neighbours (Guha, Rastogi and Shim, ICDE 1999).

    For a largest connected group of c rows, memory is at most 6.25 c² bytes. Counting links takes
    c³ / 128 word operations, and merging is close to quadratic. Without sampling, the order of
    rows and of named columns does not change the partition.

    Parameters
    ----------
    n_clusters : int, default 2
        k. The result is the last state of the merge history with at least k clusters that count.
        There are more if links run out first, and fewer if no state has k; both give a RockWarning.
    theta : float from 0 to 1, default 0.5
        Two rows are neighbours when their similarity is at least this, taken as the decimal typed.
    goodness : {"paper", "balanced"}, default "paper"
        What the links between two clusters are divided by: the paper's estimate from their sizes,
        or the product of their volumes (all the links of their rows), which resists snowballing.
    f : float from 0 to 10, optional
        A cluster of n rows is expected to give each of them n ** f neighbours.
        The default is (1 - theta) / (1 + theta).
    min_cluster_size : int, optional
        Smaller clusters do not count towards k, and their rows are outliers. The default is 5,
        or n // 50 (at least 1) for fewer than 250 rows. With 1 this is the paper's algorithm.
    similarity : str, dict or callable, default "jaccard"
        "jaccard"; "ordered" (Jaccard in which near answers and near numbers are near); "pairwise"
        (Jaccard on the columns that both rows have); "matching"; "l1" or "l2" on numeric columns;
        "precomputed" (`X` is a square matrix); a function of two rows;
        or an expert's tables, as {column: square DataFrame of how alike its values are}.
    refine : bool, default False
        Start `LatentClass` from the cut, which moves rows, outliers too, to their most likely
        cluster. Only a clear background of random rows stays out. Refinement uses the order of scales
        and numbers, and sampling weights; merging counts every respondent once.
    sample_size : int or None, default 10_000
        Above this many rows, cluster a sample and label the rest. None clusters all rows.
    random_state : int or None, default 0
        Seeds the sample and the representatives that label further rows.
    merge_size : int, optional
        Merge only this many of the sampled rows. Refinement still uses them all.
    response_style : bool, default False
        Let refinement cluster on how readily people use the ends of a scale, besides what they think.
    leave_one_out : bool, default True
        Refinement judges each row by clusters fitted without it, which helps where most values are rare.
    centre : bool, optional
        Standardise each row's ratings by its own mean and spread, so that clusters differ in pattern alone.
    factors : int, optional
        Scales and numbers may correlate within a cluster through this many factors. By default, none.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks an outlier.
    n_clusters_ : int
    criterion_ : float
        The paper's criterion function, over the clusters of the cut before any refinement.
    sample_indices_ : ndarray
        The rows that were clustered rather than labelled.

    Examples
    --------
    >>> import rock
    >>> votes = rock.datasets.load("votes")
    >>> model = rock.Rock(n_clusters=2, theta=0.73).fit(votes)
    >>> [int((model.labels_ == cluster).sum()) for cluster in (0, 1, -1)]
    [206, 166, 63]
    """

    _method = METHODS["rock"]

    @property
    def criterion_(self) -> float:
        return criterion(self._merges(), RockParameters(**self._clustering.parameters._as_dict()))


class AutoRock(WithProbabilities, AutoParameters):
    """Choose ROCK's settings, and k if none is given, by how likely they make the rows.

    It builds a balanced merge history of up to 2,000 rows at each of several thetas, and keeps the
    cut whose clusters fit best. It only chooses: ``Rock(**best_params_)`` gives the same labels.

    Parameters
    ----------
    n_clusters : int, optional
        k. If None, it is the one from 2 to 30 after which the held-out likelihood levels off.
    refine : bool, default True
        As in `Rock`.
    sample_size : int or None, default 10_000
        Above this many rows, refine on a sample and label the rest.
    random_state : int or None, default 0
        Seeds the sample.
    response_style : bool, default False
        As in `Rock`.
    centre : bool, optional
        As in `Rock`. If None, ratings are centred where a general lean would hide their pattern.
    factors : int, optional
        As in `Rock`. If None, there are factors where they fit better and leave gaps between the clusters.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks an outlier.
    n_clusters_ : int
    best_params_ : dict
        The chosen arguments of `Rock`.
    best_estimator_ : Rock
    has_structure_ : bool
        Whether the data has more structure than with each column shuffled. Computed on first use.
        Clusters are returned either way.

    Examples
    --------
    >>> import rock
    >>> table, _ = rock.datasets.make_table(600, n_clusters=4)
    >>> model = rock.AutoRock().fit(table)
    >>> model.n_clusters_, model.has_structure_
    (4, True)
    """

    _method = METHODS["auto"]

    best_params_: dict[str, Any]
    best_estimator_: Rock

    @property
    def has_structure_(self) -> bool:
        check_is_fitted(self)
        return _structure(self._fitted).found

    def _set_result(self, clustering: Clustering, given: Input) -> Self:
        self.best_params_ = clustering.parameters._as_dict()
        self.best_estimator_ = Rock(**self.best_params_)._set_result(clustering, given)
        return super()._set_result(clustering, given)


class LatentClass(WithProbabilities, LatentClassParameters):
    """Latent class analysis: a mixture in which each cluster has its own distribution of answers.

    It is fitted by expectation maximisation with split-and-merge moves, and is what refines the cut of
    `Rock` and `AutoRock`. Without `factors`, attributes are independent within a cluster. Categories have
    frequencies, and scales and numbers have normal scores. A round takes time in proportion to the
    filled cells times k. Without sampling, nothing is random.

    Parameters
    ----------
    n_clusters : int, default 2
        k. If the rows do not fill that many clusters, there are fewer, with a RockWarning.
    init : array of shape (n,), optional
        A whole number for each row: the cluster that it starts in, or -1 for none. Too many or too few
        clusters are first merged or split to k. By default, one cluster is split until there are k.
    sample_size : int or None, default 10_000
        Above this many rows, fit a sample and label the rest. None fits all rows.
    random_state : int or None, default 0
        Seeds the sample.
    response_style : bool, default False
        Cluster on how readily people use the ends of a scale, besides what they think.
    leave_one_out : bool, default True
        Judge each row by clusters fitted without it, which helps where most values are rare.
    centre : bool, optional
        Standardise each row's ratings by its own mean and spread, so that clusters differ in pattern alone.
    factors : int, optional
        Scales and numbers may correlate within a cluster through this many factors. By default, none.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks a blank row, or one of a clear background of random rows.
    n_clusters_ : int
    sample_indices_ : ndarray
        The rows that were fitted rather than labelled.

    Examples
    --------
    >>> import rock
    >>> table, _ = rock.datasets.make_table(600, n_clusters=4)
    >>> rock.LatentClass(4).fit(table).predict_proba(table).shape
    (600, 4)
    """

    _method = METHODS["latent-class"]


class Centroid(Hierarchical, CentroidParameters):
    """Merge the two clusters whose centroids are nearest, with one 0/1 column per item.

    Memory is at most 6 n² bytes for n sampled rows (8 n² with weights), and time is close to quadratic.

    Parameters
    ----------
    n_clusters : int, default 2
        k. The history is cut by merge order, since centroid distances can fall after a merge.
    drop_outliers : bool, default False
        The paper's outlier step: rows that are still alone when a third of the clusters remain.
    min_cluster_size : int, optional
        Smaller clusters do not count towards k, and their rows are outliers. The default is 5,
        or n // 50 (at least 1) for fewer than 250 rows.
    sample_size : int or None, default 10_000
        Above this many rows, cluster a sample and give other rows their nearest centroid.
    random_state : int or None, default 0
        Seeds the sample.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks an outlier.
    n_clusters_ : int
    sample_indices_ : ndarray
        The rows that were clustered rather than labelled.

    Examples
    --------
    >>> import rock
    >>> rock.Centroid().fit_predict([{1, 2, 3, 5}, {2, 3, 4, 5}, {1, 4}, {6}]).tolist()
    [0, 0, 1, 1]
    """

    _method = METHODS["centroid"]


class SingleLink(Hierarchical, LinkageParameters):
    _method = METHODS["single"]


class GroupAverage(Hierarchical, LinkageParameters):
    _method = METHODS["average"]


class Ward(Hierarchical, WardParameters):
    _method = METHODS["ward"]


class KMeans(OnItems, KMeansParameters):
    _method = METHODS["kmeans"]

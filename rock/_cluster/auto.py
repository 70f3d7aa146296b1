"""ROCK with its settings chosen from the data."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from rock._base.threads import one_blas_thread
from rock._cluster.candidates import Candidate, centred_if_better
from rock._cluster.choosing_k import Suggestion
from rock._cluster.clustering import Clustering
from rock._cluster.history import Merges
from rock._cluster.latent_class import fit_latent_classes
from rock._cluster.mixture import Mixture
from rock._cluster.parameters import (
    Centre,
    Factors,
    OpenClusterCount,
    Parameters,
    Refine,
    ResponseStyle,
    SampleSize,
    Seed,
)
from rock._cluster.rock import RockParameters, labelled, why_not_k
from rock._cluster.sample import ORDERED_IF_ANY, Sample, fit_on_sample
from rock._cluster.search import NEIGHBOUR_SHARES, SHARES_BEFORE_REFINING, Search
from rock._cluster.similarity.ordered import Ordered

_MERGE_ROWS = 2000
_MERGE_ROWS_PER_CLUSTER = 20


@dataclass(frozen=True)
class AutoParameters(Parameters):
    similarity = ORDERED_IF_ANY

    n_clusters: OpenClusterCount = None
    refine: Refine = True
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    _: KW_ONLY
    response_style: ResponseStyle = False
    centre: Centre = None
    factors: Factors = None


def automatic(data: Any, parameters: AutoParameters, seed: int) -> Clustering:
    """The result's `parameters` are those with which `rock` gives the same labels."""
    with one_blas_thread():
        return fit_on_sample(_partition, data, parameters, seed, weighted=True, why_not_k=why_not_k)


def suggest_k(sample: Sample, parameters: AutoParameters) -> Suggestion:
    """The k that is used when none is given, and why."""
    return _search(sample, parameters, _MERGE_ROWS).suggestion


def _search(sample: Sample, parameters: AutoParameters, size: int) -> Search:
    if size not in sample.searches:
        mixture = Mixture(
            sample.points,
            response_style=parameters.response_style,
            centre=bool(parameters.centre),
            leave_one_out=True,
        )
        plain, factors = Candidate(mixture, None), parameters.factors if parameters.refine else 0
        if parameters.centre is None and parameters.refine:
            plain = centred_if_better(plain) or plain
        if factors is not None:
            plain = Candidate(plain.mixture, factors)
        shares = SHARES_BEFORE_REFINING if parameters.refine else NEIGHBOUR_SHARES
        sample.searches[size] = Search(
            sample.similarity, plain, sample.part(size), shares, forced=bool(factors)
        )
    return sample.searches[size]


def _partition(sample: Sample, parameters: AutoParameters) -> Clustering:
    size = max(_MERGE_ROWS, _MERGE_ROWS_PER_CLUSTER * (parameters.n_clusters or 0))
    search = _search(sample, parameters, size)
    k = int(parameters.n_clusters or suggest_k(sample, parameters).k)
    best = search.best(k) if parameters.refine else search.best_cut(k)
    mixture, fit = search.model(k) if parameters.refine else (search.mixture, None)
    chosen = RockParameters(
        n_clusters=k,
        theta=best.theta,
        goodness="balanced",
        min_cluster_size=best.min_size,
        similarity="ordered" if isinstance(sample.similarity, Ordered) else "jaccard",
        refine=parameters.refine,
        sample_size=parameters.sample_size,
        random_state=sample.seed,
        merge_size=size if size < len(sample.points) else None,
        response_style=parameters.response_style,
        centre=bool(mixture.scoring.centred),
        factors=mixture.factors,
    )
    merges = Merges.cut_at(search.histories[best.theta], sample.rows[search.merged], k, best.min_size)
    if not parameters.refine:
        return labelled(sample, search.merged, merges, chosen)
    return Clustering(*fit_latent_classes(mixture, best.cut, k, fit), chosen, merges=merges)

"""Every method by name. An entry here puts it on the pages and on the command line."""

from typing import Any

from rock._cluster import baselines
from rock._cluster.auto import AutoParameters, automatic
from rock._cluster.clustering import PROJECTED as PROJECTED
from rock._cluster.clustering import RIVAL as RIVAL
from rock._cluster.clustering import ROCK as ROCK
from rock._cluster.clustering import Method as Method
from rock._cluster.latent_class import LatentClassParameters, latent_class
from rock._cluster.parameters import Parameter
from rock._cluster.rock import RockParameters, rock
from rock._projected import PROJECTED_METHODS
from rock._solution.given import GIVEN as GIVEN
from rock._solution.given import GIVEN_METHOD

_ON_ITEMS = (
    Method(
        "auto", "ROCK, automatic", "ROCK with settings chosen from the data.", ROCK, AutoParameters, automatic
    ),
    Method("rock", "ROCK", "Merges clusters whose rows share many neighbours.", ROCK, RockParameters, rock),
    Method(
        "centroid",
        "Centroid baseline",
        "Merges the clusters whose average rows are nearest.",
        RIVAL,
        baselines.CentroidParameters,
        baselines.centroid,
    ),
    Method(
        "single",
        "Single link",
        "Merges the clusters that hold the most similar pair of rows, by Jaccard.",
        RIVAL,
        baselines.LinkageParameters,
        baselines.single_link,
    ),
    Method(
        "average",
        "Group average",
        "Merges the clusters whose rows are most similar on average, by Jaccard.",
        RIVAL,
        baselines.LinkageParameters,
        baselines.group_average,
    ),
    Method(
        "kmeans",
        "k-means",
        "Moves rows to the nearest of k centres.",
        RIVAL,
        baselines.KMeansParameters,
        baselines.k_means,
    ),
    Method(
        "ward",
        "Ward",
        "Merges the clusters whose union adds the least variance.",
        RIVAL,
        baselines.WardParameters,
        baselines.ward,
    ),
    Method(
        "latent-class",
        "Latent classes",
        "Fits a mixture in which each cluster has its own distribution of answers.",
        RIVAL,
        LatentClassParameters,
        latent_class,
        {"init": None},
    ),
)


class _Methods(dict[str, Method]):
    """Given segments are found by their name too, but they cluster nothing, so no list offers them."""

    def __missing__(self, name: str) -> Method:
        return {GIVEN: GIVEN_METHOD}[name]

    def __contains__(self, name: object) -> bool:
        return name == GIVEN or super().__contains__(name)


METHODS = _Methods()
RIVALS: dict[str, Method] = {}


def register(*methods: Method) -> None:
    METHODS.update({method.name: method for method in methods})
    RIVALS.update({method.name: method for method in methods if method.family == RIVAL})


register(*_ON_ITEMS, *PROJECTED_METHODS)


def compared_parameters() -> dict[str, Parameter]:
    """Those of ROCK and its rivals, which share any that have one name. Each has a flag."""
    declared: dict[str, Parameter] = {}
    for method in _compared():
        declared |= {name: each for name, each in method.parameters().items() if name not in declared}
    return declared


def compared_defaults() -> dict[str, Any]:
    """Where they differ, ROCK's."""
    return {name: value for method in reversed(_compared()) for name, value in method.defaults().items()}


def flag_of(name: str) -> str | None:
    """None for a parameter that only ``--set`` reaches."""
    if parameter := compared_parameters().get(name):
        return parameter.flag or f"--{name.replace('_', '-')}"
    return None


def _compared() -> list[Method]:
    return [METHODS["rock"], METHODS["auto"], *RIVALS.values()]
